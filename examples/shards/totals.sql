SET 'execution.runtime-mode' = 'batch';
select custkey, sum(total_price) from `test`.`default`.`sales` group by custkey;
