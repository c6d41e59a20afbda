description: Each region by the hour, with routers placed by the inventory of that day.
sql: |
  SELECT date_trunc('hour', h.slot) AS hour, i.region,
         round(avg(h.mbps) * count(DISTINCT h.router)) AS mbps,
         sum(h.flaps) AS flaps, max(h.worst_delay_ms) AS worst_delay_ms
  FROM router_health h
  JOIN inventory i ON i.router = h.router AND i.day = h.slot::DATE
  GROUP BY ALL
time: hour
refresh: 30s
target: 5m
