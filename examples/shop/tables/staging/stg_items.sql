/*--- view: true ---*/
SELECT order_id, product_id, category, to_dollars(quantity * price_cents) AS amount
FROM order_items JOIN products USING (product_id)
