CREATE MACRO is_known_status(status) AS status IN ('placed', 'shipped', 'returned');
CREATE MACRO kept_orders() AS TABLE FROM orders WHERE status <> 'returned';
