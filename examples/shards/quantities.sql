USE CATALOG `test`;
SET 'execution.runtime-mode' = 'batch';
select * from sales where quantity is not null;
