description: Cumulative counts of the world.
sql: |
  SELECT day, count(*) AS countries, sum(confirmed) AS confirmed, sum(deaths) AS deaths
  FROM country_daily
  GROUP BY ALL
time: day
partition: 1d
