description: Traffic and load of each router, by five minutes.
sql: |
  SELECT time_bucket(INTERVAL 5 MINUTE, polled_at) AS slot, router,
         round(avg(bps) * count(DISTINCT iface) / 1e6) AS mbps, max(cpu) AS peak_cpu
  FROM link_bps
  GROUP BY ALL
time: slot
partition: 5m
target: 30s
