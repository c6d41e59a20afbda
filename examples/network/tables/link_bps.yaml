description: Bits per second on each interface, from the step between two polls, across counter wraps.
sql: |
  SELECT polled_at, router, iface, cpu, round(octets * 8 / seconds) AS bps
  FROM (
    SELECT polled_at, router, iface, cpu,
           (octets - lag(octets) OVER w + 4294967296) % 4294967296 AS octets,
           epoch(polled_at - lag(polled_at) OVER w) AS seconds
    FROM snmp
    WINDOW w AS (PARTITION BY router, iface ORDER BY polled_at))
  WHERE seconds BETWEEN 1 AND 20 -- in a longer gap the counter may have wrapped twice
time: polled_at
partition: 5m
target: 30s
checks:
  within_capacity: {assert: "bps <= 2.5e9", by: [router, iface]}
