USE CATALOG `test`;
SET 'execution.checkpointing.interval' = '10s';
SET 'execution.checkpointing.min-pause' = '10s';
CREATE TEMPORARY TABLE sales_feed (
    orderkey BIGINT, custkey BIGINT, order_status VARCHAR(100), total_price DOUBLE,
    order_date DATE, order_priority VARCHAR(100), clerk VARCHAR(100), ship_priority INT,
    comment VARCHAR(100), PRIMARY KEY (orderkey) NOT ENFORCED)
WITH ('connector' = 'mysql', 'hostname' = '127.0.0.1', 'port' = '3306', 'username' = 'cdc',
      'password' = '${secret_values.shop_pw}', 'database-name' = 'shop', 'table-name' = 'sales_\d+',
      'server-time-zone' = 'Asia/Shanghai');
CREATE TABLE IF NOT EXISTS sales AS TABLE sales_feed;   -- creates the table and starts a job that follows schema changes
