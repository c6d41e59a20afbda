description: How often each router logged that a link went down, by five minutes.
sql: |
  SELECT time_bucket(INTERVAL 5 MINUTE, logged_at) AS slot, router,
         count(*) FILTER (event = 'UPDOWN') AS flaps
  FROM syslog
  GROUP BY ALL
time: slot
partition: 5m
