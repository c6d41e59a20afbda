description: Delay and loss of each MPLS path, by five minutes.
sql: |
  SELECT time_bucket(INTERVAL 5 MINUTE, probed_at) AS slot, ingress, egress,
         round(avg(delay_ms), 1) AS delay_ms, sum(lost) / sum(sent) AS loss
  FROM mpls_probes
  GROUP BY ALL
time: slot
partition: 5m
target: 30s
