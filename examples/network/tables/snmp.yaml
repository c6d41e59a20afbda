description: Simulated SNMP polls of each interface, about every 10 seconds. The counter has 32 bits, so it wraps.
files: "feeds/snmp/{poller}_*.csv"
columns:
  polled_at: timestamp
  router: text
  iface: text
  octets: bigint
  cpu: double
time: polled_at
partition: 5m
lateness: 1m
settle: 0s
keep: 7d
rollup: {after: 1d, to: 1d}
checks:
  sane_cpu: {assert: "cpu BETWEEN 0 AND 100", by: [router]}
  polled_once: {key: [polled_at, router, iface]}
