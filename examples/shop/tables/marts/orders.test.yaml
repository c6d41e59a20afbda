adds tax to the sum of the items:
  given:
    stg_orders: [{order_id: 1, status: placed}]
    stg_items: [{order_id: 1, amount: 10}, {order_id: 1, amount: 2.50}]
  expect:
    - {order_id: 1, subtotal: 12.50, total: 15}

keeps an order whose items have not arrived:
  given:
    stg_orders: [{order_id: 1, status: placed}]
  expect:
    - {order_id: 1, total: 0}
