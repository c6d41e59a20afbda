/*---
description: One row for each order, with its total.
time: ordered_at
partition: 1d
columns:
  subtotal: In dollars, before tax.
  total: In dollars, with tax.
checks:
  one_row_per_order: {key: order_id}
  known_status: {assert: is_known_status(status)}
---*/
SELECT order_id, customer_id, ordered_at, status, coalesce(sum(amount), 0) AS subtotal, with_tax(subtotal) AS total
FROM stg_orders LEFT JOIN stg_items USING (order_id)
GROUP BY order_id, customer_id, ordered_at, status
