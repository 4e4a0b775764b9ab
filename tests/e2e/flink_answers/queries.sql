-- Aggregates
SELECT COUNT(*), COUNT(name), COUNT(DISTINCT name), COUNT(1) FROM staff
SELECT COUNT(DISTINCT dept, age) FROM staff
SELECT SUM(age), SUM(pay), SUM(score), AVG(age), AVG(pay), AVG(score), MIN(name), MAX(name), MAX(hired) FROM staff
SELECT SUM(ti), AVG(ti), SUM(si), AVG(l), SUM(f), AVG(f), SUM(w), AVG(w), MIN(b), MAX(b) FROM nums
SELECT COUNT(*), SUM(age), AVG(pay), MIN(name), LISTAGG(name), STDDEV_POP(age), ARRAY_AGG(age), COLLECT(age) FROM staff WHERE id < 0
SELECT STDDEV_POP(age), STDDEV_SAMP(age), VAR_POP(age), VAR_SAMP(age), STDDEV(age), VARIANCE(age) FROM staff
SELECT STDDEV_POP(pay), STDDEV_SAMP(pay), VAR_POP(pay), VAR_SAMP(pay) FROM staff
SELECT dept, STDDEV_POP(score), STDDEV_SAMP(score), VAR_POP(score), VAR_SAMP(score), VAR_SAMP(age), STDDEV_POP(CAST(age AS BIGINT)) FROM staff GROUP BY dept
SELECT dept, SUM(DISTINCT pay), AVG(DISTINCT age), COUNT(*) FILTER (WHERE age > 30), SUM(age) FILTER (WHERE pay > 1200) FROM staff GROUP BY dept
SELECT dept, LISTAGG(name), LISTAGG(name, ' | '), FIRST_VALUE(pay), LAST_VALUE(pay) FROM staff GROUP BY dept
SELECT dept, ARRAY_SORT(ARRAY_AGG(pay)), ARRAY_SORT(ARRAY_AGG(pay IGNORE NULLS)) FROM staff GROUP BY dept
SELECT ARRAY_SORT(ARRAY_AGG(DISTINCT age)) FROM staff
SELECT dept, COLLECT(name) FROM staff GROUP BY dept
SELECT dept, JSON_ARRAYAGG(pay), JSON_ARRAYAGG(name NULL ON NULL) FROM staff GROUP BY dept
SELECT dept, JSON_OBJECTAGG(KEY CAST(id AS STRING) VALUE score), JSON_OBJECTAGG(CAST(id AS STRING) VALUE pay ABSENT ON NULL) FROM staff GROUP BY dept
SELECT JSON_ARRAYAGG(JSON_OBJECT('n' VALUE name)) FROM staff WHERE id < 3
SELECT JSON_OBJECTAGG(KEY name VALUE id) FROM staff WHERE name = 'ann'
SELECT JSON_ARRAYAGG(id), JSON_OBJECTAGG(KEY name VALUE id) FROM staff WHERE id < 0
SELECT PERCENTILE(age, 0.5), PERCENTILE(pay, ARRAY[0.25, 0.9]), PERCENTILE(score, 0.3, id) FROM staff
SELECT APPROX_COUNT_DISTINCT(name) FROM staff
SELECT SUM(CASE WHEN age > 30 THEN 1 ELSE 0 END) * 100 / COUNT(*), SUM(pay) / COUNT(*), ROUND(AVG(pay), 1), SUM(pay * age), SUM(1.5) FROM staff
SELECT dept, SUM(pay) FROM staff GROUP BY dept HAVING COUNT(*) > 1 AND MIN(age) < 30
SELECT YEAR(hired), age / 10, COUNT(*) FROM staff GROUP BY YEAR(hired), age / 10
SELECT dept, name, COUNT(*), GROUPING(dept), GROUPING(dept, name), GROUPING_ID(dept, name) FROM staff GROUP BY ROLLUP (dept, name)
SELECT dept, age > 30, SUM(age) FROM staff GROUP BY CUBE (dept, age > 30)
SELECT dept, name, MAX(age), GROUP_ID() FROM staff GROUP BY GROUPING SETS ((dept), (name), ())
SELECT MAX(n) FROM (SELECT COUNT(*) AS n FROM staff GROUP BY dept)
SELECT name, COUNT(*) FROM staff
SELECT dept AS d, COUNT(*) FROM staff GROUP BY d
SELECT DISTINCT name, dept FROM staff
-- Order
SELECT id, pay FROM staff ORDER BY pay, id
SELECT id, pay FROM staff ORDER BY pay DESC, id
SELECT id, name FROM staff ORDER BY name NULLS LAST, id DESC
SELECT id, hired FROM staff ORDER BY 2 DESC NULLS FIRST, 1 LIMIT 3
SELECT name AS n FROM staff ORDER BY age + id DESC LIMIT 2 OFFSET 1
SELECT id FROM staff ORDER BY id OFFSET 2 ROWS FETCH NEXT 2 ROWS ONLY
SELECT dept, COUNT(*) AS n FROM staff GROUP BY dept ORDER BY n DESC, dept
-- Joins
SELECT * FROM staff JOIN depts ON staff.dept = depts.dept
SELECT s.id, d.title FROM staff s LEFT JOIN depts d ON s.dept = d.dept AND s.age > 30
SELECT s.id, d.title FROM staff s RIGHT JOIN depts d ON s.dept = d.dept
SELECT dept, id, title FROM staff FULL JOIN depts USING (dept)
SELECT * FROM staff NATURAL JOIN depts
SELECT s.id, d.title FROM staff s JOIN depts d ON s.dept IS NOT DISTINCT FROM d.dept
SELECT a.id, b.id FROM staff a, staff b WHERE a.age < b.age AND a.dept = b.dept
SELECT id, e FROM lists CROSS JOIN UNNEST(a) AS u (e)
SELECT id, k, v FROM lists, UNNEST(mp) AS u (k, v)
SELECT id, e FROM lists LEFT JOIN UNNEST(sa) AS u (e) ON TRUE
SELECT id, e, place FROM lists CROSS JOIN UNNEST(b) WITH ORDINALITY AS u (e, place)
SELECT id, part FROM words CROSS JOIN UNNEST(SPLIT(s, ',')) AS u (part)
-- Subqueries and sets
SELECT id FROM staff WHERE dept IN (SELECT dept FROM depts)
SELECT id FROM staff WHERE dept NOT IN (SELECT dept FROM depts)
SELECT title FROM depts d WHERE NOT EXISTS (SELECT 1 FROM staff s WHERE s.dept = d.dept)
SELECT id FROM staff s WHERE pay >= (SELECT AVG(pay) FROM staff WHERE dept = s.dept)
SELECT title, (SELECT COUNT(*) FROM staff s WHERE s.dept = d.dept) FROM depts d
SELECT id FROM staff WHERE age > ALL (SELECT age FROM staff WHERE dept = 20)
SELECT (SELECT age FROM staff)
WITH big AS (SELECT * FROM staff WHERE age > 30) SELECT dept, COUNT(*) FROM big GROUP BY dept
SELECT dept FROM staff UNION SELECT dept FROM depts
SELECT age FROM staff UNION ALL SELECT pay FROM staff
SELECT dept FROM staff INTERSECT SELECT dept FROM depts
SELECT dept FROM staff EXCEPT ALL SELECT dept FROM depts
SELECT dept FROM staff INTERSECT ALL SELECT dept FROM staff WHERE age > 30
SELECT 'a' AS x UNION ALL SELECT 'bcd'
SELECT 1 AS x UNION ALL SELECT 'a'
VALUES (1, 'a'), (2.5, 'bcd')
SELECT * FROM (VALUES (1, CAST(NULL AS STRING)), (2, 'b')) AS v (n, s) WHERE s IS NULL
-- Windows
SELECT id, ROW_NUMBER() OVER (PARTITION BY dept ORDER BY pay DESC, id), RANK() OVER (ORDER BY age), DENSE_RANK() OVER (ORDER BY age DESC) FROM staff
SELECT id, PERCENT_RANK() OVER (ORDER BY age), CUME_DIST() OVER (ORDER BY id), NTILE(3) OVER (ORDER BY id) FROM staff
SELECT id, CUME_DIST() OVER (ORDER BY age) FROM staff
SELECT id, LAG(pay) OVER (ORDER BY id), LEAD(age, 2) OVER (ORDER BY id) FROM staff
SELECT id, LAG(age, 1, 0) OVER (PARTITION BY dept ORDER BY id) FROM staff
SELECT id, SUM(pay) OVER (ORDER BY age), AVG(age) OVER (PARTITION BY dept), COUNT(*) OVER () FROM staff
SELECT id, SUM(age) OVER w, MIN(name) OVER w, AVG(pay) OVER w FROM staff WINDOW w AS (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)
SELECT id, COUNT(*) OVER (ORDER BY age RANGE BETWEEN 10 PRECEDING AND CURRENT ROW) FROM staff WHERE age > 0
SELECT id, FIRST_VALUE(pay) OVER (PARTITION BY dept ORDER BY id DESC), LAST_VALUE(pay) OVER (PARTITION BY dept ORDER BY id) FROM staff
SELECT id, LISTAGG(name) OVER (ORDER BY id), VAR_POP(age) OVER (PARTITION BY dept), STDDEV_SAMP(score) OVER (ORDER BY id) FROM staff
SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY dept ORDER BY age DESC) AS place FROM staff) WHERE place <= 2
SELECT id FROM staff QUALIFY ROW_NUMBER() OVER (PARTITION BY name ORDER BY id DESC) = 1
SELECT dept, SUM(pay) / SUM(SUM(pay)) OVER () FROM staff GROUP BY dept
