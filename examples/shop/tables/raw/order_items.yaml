description: The lines of each order.
files: "feeds/items/*.csv"
columns:
  order_id: int
  product_id: int
  quantity: int
checks:
  known_product: {references: {columns: product_id, table: products}}
