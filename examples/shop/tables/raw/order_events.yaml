description: One row for each change of an order's status.
files: "feeds/orders/*.csv"
columns:
  order_id: int
  customer_id: int
  ordered_at: timestamp
  updated_at: {type: timestamp, description: When the order got this status.}
  status: text
time: updated_at
partition: 1d
