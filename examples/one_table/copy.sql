CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = 'lake');
use catalog lake;
CREATE TABLE staff_copy (id BIGINT, name STRING, pay DOUBLE, PRIMARY KEY (id) NOT ENFORCED);
CREATE TEMPORARY TABLE staff_feed (id INT, name STRING, pay DECIMAL(10, 2), PRIMARY KEY(id) NOT ENFORCED)
WITH ('connector' = 'mysql-cdc', 'hostname' = '127.0.0.1', 'port' = '3306', 'username' = 'cdc',
      'password' = 'change-me', 'database-name' = 'campus', 'table-name' = 'staff');
insert into staff_copy select * from staff_feed;   -- prints a job id; the prompt returns
SET 'sql-client.execution.result-mode' = 'tableau';
RESET 'execution.checkpointing.interval';
SET 'execution.runtime-mode' = 'batch';
select * from staff_copy;
