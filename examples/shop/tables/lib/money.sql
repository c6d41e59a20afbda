CREATE MACRO tax_rate() AS 0.20;
CREATE MACRO to_dollars(cents) AS CAST(cents * 0.01 AS DECIMAL(18, 2));
CREATE MACRO with_tax(amount, rate := tax_rate()) AS CAST(amount * (1 + rate) AS DECIMAL(18, 2));
