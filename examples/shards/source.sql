-- For MySQL, with binlog_format=ROW.
CREATE DATABASE shop;
CREATE TABLE shop.sales_1 (
    orderkey BIGINT PRIMARY KEY, custkey BIGINT, order_status VARCHAR(100), total_price DOUBLE,
    order_date DATE, order_priority VARCHAR(100), clerk VARCHAR(100), ship_priority INT,
    comment VARCHAR(100));
CREATE TABLE shop.sales_2 LIKE shop.sales_1;
INSERT INTO shop.sales_1 VALUES
    (1, 10, 'O', 100.5, '2024-01-02', '1-URGENT', 'Clerk#1', 0, 'by air'),
    (3, 20, 'F', 40, '2024-01-03', '5-LOW', 'Clerk#2', 0, NULL);
INSERT INTO shop.sales_2 VALUES
    (2, 10, 'O', 7.25, '2024-01-02', '2-HIGH', 'Clerk#1', 1, 'gift'),
    (4, 30, 'P', 12, '2024-01-04', '5-LOW', 'Clerk#3', 0, NULL);
