description: The product catalogue. A new version of the file replaces it.
files: feeds/products.csv
columns:
  product_id: int
  name: text
  category: text
  price_cents: {type: int, description: The price before tax.}
checks:
  one_row_per_product: {key: product_id}
