description: The step in each country's count from the day before.
sql: |
  SELECT today.day, today.country, today.confirmed - yesterday.confirmed AS cases
  FROM country_daily today
  JOIN country_daily yesterday
    ON yesterday.country = today.country AND yesterday.day = today.day - INTERVAL 1 DAY
time: day
partition: 1d
checks:
  counts_never_fall: {assert: "cases >= 0", by: [country]}
