description: Paths that lost over 1% of their probes. It waits for the safe edge, so a row here is final.
sql: SELECT slot, ingress, egress, loss FROM path_5m WHERE loss > 0.01
time: slot
partition: 5m
refresh: safe
