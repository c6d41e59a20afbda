description: Cumulative counts of each country, under one name where the reports use several.
sql: |
  SELECT file_time AS day,
         CASE WHEN country = 'Mainland China' THEN 'China'
              WHEN country IN ('Republic of Korea', 'Korea, South') THEN 'South Korea'
              WHEN country = 'Iran (Islamic Republic of)' THEN 'Iran'
              WHEN country = 'UK' THEN 'United Kingdom'
              ELSE trim(country) END AS country,
         sum(confirmed) AS confirmed, sum(deaths) AS deaths
  FROM reports
  GROUP BY 1, 2
time: day
partition: 1d
