leaves out returned orders:
  given:
    orders:
      - {ordered_at: 2025-03-01 09:00, status: shipped, total: 12}
      - {ordered_at: 2025-03-01 10:00, status: returned, total: 30}
  expect:
    - {day: 2025-03-01, order_count: 1, revenue: 12}
