-- For MySQL, while the job runs.
ALTER TABLE shop.sales_1 ADD COLUMN quantity BIGINT;
UPDATE shop.sales_1 SET quantity = 5 WHERE orderkey = 1;
ALTER TABLE shop.sales_2 ADD COLUMN quantity BIGINT;
UPDATE shop.sales_2 SET quantity = 8 WHERE orderkey = 4;
