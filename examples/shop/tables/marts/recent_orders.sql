/*---
view: true
description: The orders of the last 24 hours.
---*/
FROM orders WHERE ordered_at > now() - INTERVAL 1 DAY
