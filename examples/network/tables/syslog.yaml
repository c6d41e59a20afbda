description: Simulated messages of the routers.
files: "feeds/syslog/*.log"
format: lines
pattern: '^(?<logged_at>\S+) (?<router>\S+) %(?<facility>\w+)-(?<severity>\d)-(?<event>\w+): (?<message>.*)$'
columns:
  logged_at: timestamp
  router: text
  facility: text
  severity: int
  event: text
  message: text
time: logged_at
partition: 5m
lateness: 1m
settle: 0s
keep: 7d
