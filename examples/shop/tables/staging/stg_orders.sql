/*---
view: true
description: The current state of each order.
---*/
SELECT order_id, customer_id, ordered_at, lower(status) AS status
FROM order_events
QUALIFY row_number() OVER (PARTITION BY order_id ORDER BY updated_at DESC) = 1
