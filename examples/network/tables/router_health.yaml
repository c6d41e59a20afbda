description: Traffic, link flaps and the worst outgoing path of each router, side by side.
sql: |
  SELECT r.slot, r.router, r.mbps, r.peak_cpu,
         coalesce(f.flaps, 0) AS flaps, p.worst_delay_ms, p.worst_loss
  FROM router_5m r
  LEFT JOIN flaps_5m f ON f.slot = r.slot AND f.router = r.router
  LEFT JOIN (SELECT slot, ingress, max(delay_ms) AS worst_delay_ms, max(loss) AS worst_loss
             FROM path_5m GROUP BY ALL) p ON p.slot = r.slot AND p.ingress = r.router
time: slot
partition: 5m
priority: 10
target: 1m
