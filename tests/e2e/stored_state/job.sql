SET 'execution.runtime-mode' = 'streaming';
SET 'pipeline.name' = 'stored';
EXECUTE STATEMENT SET BEGIN
INSERT INTO totals
SELECT s, COUNT(*), SUM(n), MIN(n), AVG(CAST(n AS DOUBLE)), COUNT(DISTINCT n) FROM t GROUP BY s;
INSERT INTO best
SELECT r.s, r.id, g.c
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY s ORDER BY n DESC) AS place FROM t) r
JOIN (SELECT s, COUNT(*) AS c FROM t GROUP BY s) g ON r.s = g.s
WHERE place = 1;
INSERT INTO windows
SELECT SECOND(window_end), SUM(n) FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)
GROUP BY window_start, window_end;
END;
