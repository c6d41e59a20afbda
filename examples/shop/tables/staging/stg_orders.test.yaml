keeps the newest status of an order:
  given:
    order_events:
      - {order_id: 1, updated_at: 2025-03-02 08:00, status: Shipped}
      - {order_id: 1, updated_at: 2025-03-01 09:00, status: Placed}
  expect:
    - {order_id: 1, status: shipped}
