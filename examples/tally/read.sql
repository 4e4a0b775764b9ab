SET 'execution.runtime-mode' = 'batch';
SELECT * FROM tally;
SET 'execution.runtime-mode' = 'streaming';
SELECT * FROM tally;   -- until Ctrl-C
