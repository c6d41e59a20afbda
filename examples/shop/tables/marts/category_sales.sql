/*--- description: Sales by category before tax, with returns. ---*/
SELECT category, sum(amount) AS amount FROM stg_items GROUP BY category
