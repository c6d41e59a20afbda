description: Simulated probes of each MPLS path, every 10 seconds.
files: "feeds/mpls/*.json"
format: json
columns:
  probed_at: timestamp
  ingress: text
  egress: text
  delay_ms: double
  sent: int
  lost: int
time: probed_at
partition: 5m
lateness: 1m
settle: 0s
keep: 7d
checks:
  plausible_delay: {assert: "delay_ms < 1000", by: [ingress, "date_trunc('hour', probed_at)"]}
