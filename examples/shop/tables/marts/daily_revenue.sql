/*---
description: Revenue by the day of the order. A return corrects that day.
time: day
partition: 1d
columns:
  revenue: In dollars, with tax.
---*/
SELECT ordered_at::DATE AS day, count(*) AS order_count, sum(total) AS revenue
FROM kept_orders()
GROUP BY ALL
