CREATE TEMPORARY TABLE letters (letter STRING)
WITH ('connector' = 'datagen', 'fields.letter.length' = '1', 'rows-per-second' = '100');  -- hex digits, as in Flink
CREATE TABLE tally (letter STRING PRIMARY KEY NOT ENFORCED, n BIGINT);
SET 'execution.checkpointing.interval' = '1 s';
INSERT INTO tally SELECT letter, COUNT(*) FROM letters GROUP BY letter;
