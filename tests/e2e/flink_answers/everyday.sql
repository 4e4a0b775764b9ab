-- Everyday expressions, nested as people nest them.
FROM staff
CONCAT(name, ' (', CAST(age AS STRING), ')')
COALESCE(name, '') || '/' || COALESCE(CAST(hired AS STRING), '-')
CASE WHEN age < 20 THEN 'teen' WHEN age BETWEEN 20 AND 39 THEN 'young' ELSE 'older' END
CHAR_LENGTH(CASE WHEN age < 30 THEN 'a' ELSE 'bcd' END)
CONCAT(IF(age < 30, 'a', 'bcd'), '|')
CONCAT(CAST(ROUND(pay / 12 * 100, 2) AS STRING), '%')
CAST(pay / age AS DECIMAL(10, 4))
CAST(pay * score AS DECIMAL(12, 2))
CAST(pay AS INT) / 7
CAST(pay * 100 AS BIGINT) % 100
CAST(pay / 3 AS STRING)
CAST(score / 3 AS STRING)
CAST(score * 10000000 AS STRING)
CAST(CAST(pay AS FLOAT) AS STRING)
CAST(CAST(pay AS DOUBLE) * 1.1 AS DECIMAL(10, 2))
ROUND(pay, -2)
ROUND(age, -1)
ROUND(score / 3, 3)
ROUND(CAST(age AS DOUBLE) / id * 100) / 100
ROUND(pay / NULLIF(age - 31, 0), 2)
TRUNCATE(pay / 7, 1)
FLOOR(pay / 500) * 500
CEIL(age / 10.0)
CEIL(score) - FLOOR(score)
ABS(pay - 1500) / 1500
-pay + 0.005
pay * (1 - 0.15) * (1 + 0.08)
pay / 100 / 100 / 100
pay % 7
MOD(pay, 0.3)
POWER(1 + 0.05, id) * pay
SQRT(POWER(age - 30, 2) + POWER(score, 2))
LOG10(pay)
SIGN(pay - 1000.5)
GREATEST(pay - 1000, 0)
LEAST(score, 2)
COALESCE(pay, score, 0)
IFNULL(pay, 0.001)
IFNULL(score, 0) + IFNULL(age, 0)
NULLIF(pay, 1000.5)
NULLIF(name, 'ann')
IF(pay IS NULL, 0, pay)
IF(age > 30, pay, pay * 1.075)
IF(name = 'ann', hired, DATE '2000-01-01')
CAST(age > 30 AS INT)
CAST(age > 30 AS STRING)
CAST(age - 31 AS BOOLEAN)
pay IN (1000.5, 1500)
score IN (1.5, 8)
name NOT IN ('ann', 'Bo')
LOWER(name) LIKE '%o'
TIMESTAMPDIFF(YEAR, hired, DATE '2024-06-01')
TIMESTAMPDIFF(MONTH, hired, DATE '2024-01-15') % 12
CAST(REPLACE(CAST(hired AS STRING), '-', '') AS INT)
SUBSTRING(CAST(hired AS STRING), 1, 7)
hired + INTERVAL '90' DAY
LPAD(CAST(id AS STRING), 6, '0') || RPAD(name, 4, '*')
MOD(HASH_CODE(name), 4)
JSON_OBJECT('id' VALUE id, 'pay' VALUE pay, 'hired' VALUE hired, 'score' VALUE score ABSENT ON NULL)
JSON_ARRAY(id, name, pay NULL ON NULL)
JSON_STRING(ROW(id, name))
CAST(ROW(id, name, pay, hired) AS STRING)
CAST(ROW(id, pay) AS ROW<a BIGINT, b STRING>)
MAP['name', name, 'age', CAST(age AS STRING)]
ARRAY[age, id, 0][2]
PRINTF('%-5s|%8s|%3d', name, pay, age)
BIN(age) || HEX(age)
FROM words
CONCAT(LEFT(s, 3), '****', RIGHT(s, 4))
SUBSTRING(s, CHAR_LENGTH(s) - 2)
SUBSTRING(s, 1, INSTR(s, ',') - 1)
SUBSTRING(s, 0, 3)
SUBSTR(s, -3, 2)
REVERSE(SPLIT_INDEX(REVERSE(s), ',', 0))
SPLIT(s, ',')[CARDINALITY(SPLIT(s, ','))]
ARRAY_JOIN(ARRAY_DISTINCT(SPLIT(TRIM(s), ',')), ';')
ARRAY_CONTAINS(SPLIT(s, ','), 'b')
NULLIF(TRIM(v), '')
REPEAT('*', CHAR_LENGTH(v))
REGEXP_REPLACE(s, '^\s+|\s+$', '')
REGEXP_REPLACE(s, '[^a-zA-Z0-9]', '')
REGEXP_REPLACE(s, '\W+', '-')
REGEXP_REPLACE(s, '\\s', '')
REGEXP_EXTRACT(s, 'k2=([^,]*)', 1)
REGEXP_EXTRACT(s, '[^,]+$')
REGEXP_EXTRACT(s, '(\d*)', 1)
REGEXP_COUNT(s, '\b')
REGEXP(s, '^\s*$')
UPPER(c) = UPPER(v)
CONCAT(c, '|')
TRIM(TRAILING ',c ' FROM s)
s LIKE '%世界%'
s LIKE '%,%,%'
s LIKE 'k_=%100%'
s LIKE '%'
s NOT LIKE ''
CAST(v AS CHAR(2)) || '|'
UPPER(SUBSTRING(MD5(s), 9, 16))
MAP_KEYS(STR_TO_MAP(v, ',', ':'))
JSON_QUOTE(s)
FROM times
DATE_FORMAT(ts, 'yyyy-MM-dd') = CAST(dt AS STRING)
DATE_FORMAT(lz, 'yyyy-MM-dd HH:mm')
DATE_FORMAT(ts, 'HH:mm') || '~' || DATE_FORMAT(ts + INTERVAL '10' MINUTE, 'HH:mm')
DATE_FORMAT(ts, 'yyyyMMddHHmmssSSS')
DATE_FORMAT(ts, 'yyyy-MM-DD')
DATE_FORMAT(ts, 'YYYY-MM-dd hh:mm:ss')
DATE_FORMAT(ts, 'E')
DATE_FORMAT(TIMESTAMPADD(DAY, -1, ts), 'yyyyMMdd')
DATE_FORMAT(CAST(ts AS STRING), 'yyyy-MM-dd')
CAST(DATE_FORMAT(ts, 'yyyy-MM-dd HH:00:00') AS TIMESTAMP(3))
CAST(us AS TIMESTAMP(0))
CAST(CAST(us AS TIMESTAMP(3)) AS STRING)
CAST(CAST(dt AS TIMESTAMP(3)) AS STRING)
CAST(TO_TIMESTAMP(s) AS STRING)
CAST(TO_TIMESTAMP_LTZ(epoch, 0) AS STRING)
CAST(TO_TIMESTAMP_LTZ(epoch, 3) AS DATE)
CAST(ts + INTERVAL '1' DAY AS STRING)
CAST(FLOOR(ts TO HOUR) AS STRING)
CAST(TIMESTAMPADD(HOUR, 8, dt) AS STRING)
CAST(dt + INTERVAL '8' HOUR AS STRING)
FROM_UNIXTIME(epoch - MOD(epoch, 300))
FROM_UNIXTIME(epoch + 8 * 3600, 'yyyy-MM-dd HH')
FROM_UNIXTIME(epoch, 'YYYY-ww')
FROM_UNIXTIME(UNIX_TIMESTAMP(s) / 60 * 60, 'HH:mm')
UNIX_TIMESTAMP(CAST(dt AS STRING), 'yyyy-MM-dd') * 1000
1000 * UNIX_TIMESTAMP(CAST(ts AS STRING)) + EXTRACT(MILLISECOND FROM ts)
TIMESTAMPDIFF(SECOND, ts, us) / 3600.0
TIMESTAMPDIFF(DAY, TO_TIMESTAMP(s), ts)
TIMESTAMPDIFF(HOUR, CAST(lz AS TIMESTAMP(3)), ts)
TIMESTAMPADD(DAY, -1, TIMESTAMPADD(MONTH, 1, FLOOR(dt TO MONTH)))
DAYOFWEEK(ts) IN (1, 7)
MOD(DAYOFWEEK(dt) + 5, 7) + 1
HOUR(ts) * 60 + MINUTE(ts)
MINUTE(ts) / 15
LAST_DAY(ts)
dt >= CAST(ts AS DATE) - INTERVAL '7' DAY
TO_DATE(CAST(us AS STRING))
TO_DATE(DATE_FORMAT(ts, 'yyyyMM') || '01', 'yyyyMMdd')
TO_TIMESTAMP(CAST(dt AS STRING) || ' ' || CAST(tm AS STRING))
CONVERT_TZ(DATE_FORMAT(ts, 'yyyy-MM-dd HH:mm:ss'), 'UTC', 'Asia/Shanghai')
JSON_OBJECT('ts' VALUE ts, 'lz' VALUE lz)
COALESCE(ts, TIMESTAMP '1999-01-01 00:00:00')
FROM docs
TRY_CAST(JSON_VALUE(j, '$.a') AS BIGINT)
COALESCE(JSON_VALUE(j, '$.e.f'), 'none')
JSON_VALUE(j, '$.c[2].d') = 'true'
JSON_VALUE(JSON_QUERY(j, '$.e'), '$.f')
JSON_QUERY(j, '$[*].a')
JSON_OBJECT('raw' VALUE j, 'c' VALUE JSON_QUERY(j, '$.c'))
FROM spelled
COALESCE(TRY_CAST(s AS INT), -1)
TRY_CAST(TRIM(s) AS DECIMAL(6, 1))
CASE WHEN IS_DIGIT(s) THEN CAST(s AS BIGINT) END
FROM lists
a[CARDINALITY(a)]
CAST(a AS ARRAY<STRING>)
CAST(mp AS MAP<STRING, DOUBLE>)
JSON_STRING(sa)
SELECT dept, CAST(SUM(pay) AS DOUBLE) / COUNT(*), ROUND(SUM(pay) / COUNT(DISTINCT name), 2), CAST(AVG(pay) AS STRING) FROM staff WHERE dept > 0 GROUP BY dept
SELECT COUNT(*) FILTER (WHERE age > 30) * 1.0 / COUNT(*), ROUND(100.0 * COUNT(pay) / COUNT(*), 1), AVG(IF(age > 30, 1.0, 0.0)) FROM staff
SELECT COALESCE(SUM(pay), 0), IFNULL(MAX(age), -1), COUNT(DISTINCT name) FROM staff WHERE age > 100
SELECT dept, SUM(CASE WHEN age > 30 THEN pay ELSE 0 END), MAX(CASE WHEN name = 'ann' THEN score END), MIN(hired) FROM staff GROUP BY dept
SELECT CASE WHEN age < 30 THEN 'young' ELSE 'old' END AS band, COUNT(*) FROM staff GROUP BY CASE WHEN age < 30 THEN 'young' ELSE 'old' END
SELECT COALESCE(CAST(dept AS STRING), 'all'), SUM(pay) FROM staff WHERE dept IS NOT NULL GROUP BY ROLLUP (dept)
SELECT id, pay - LAG(pay) OVER (ORDER BY id), ROUND(AVG(pay) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW), 2) FROM staff
SELECT id, RANK() OVER (ORDER BY pay DESC), DENSE_RANK() OVER (PARTITION BY dept ORDER BY score) FROM staff
SELECT id, TIMESTAMPDIFF(DAY, LAG(hired) OVER (ORDER BY hired, id), hired) FROM staff
SELECT id, SUM(score) OVER (ORDER BY hired DESC), MAX(name) OVER (PARTITION BY dept) FROM staff
SELECT d.title, COUNT(s.id), COALESCE(SUM(s.pay), 0) FROM depts d LEFT JOIN staff s ON s.dept = d.dept GROUP BY d.title ORDER BY 2 DESC, 1
SELECT id FROM staff WHERE (dept, pay) IN (SELECT dept, MAX(pay) FROM staff GROUP BY dept)
SELECT name, COUNT(*) FROM staff GROUP BY name HAVING COUNT(DISTINCT age) > 1 OR name IS NULL
SELECT name FROM staff ORDER BY name DESC LIMIT 4
SELECT id FROM staff ORDER BY CASE WHEN dept = 20 THEN 0 ELSE 1 END, hired DESC, id
SELECT 'total' AS k, SUM(pay) AS v FROM staff UNION ALL SELECT 'n', COUNT(*) FROM staff
SELECT FLOOR(ts TO DAY), COUNT(*), MAX(us), MIN(lz), MAX(tm) FROM times GROUP BY FLOOR(ts TO DAY)
SELECT window_start, window_end, COUNT(*) FROM TABLE(TUMBLE(TABLE times, DESCRIPTOR(ts), INTERVAL '7' DAY)) GROUP BY window_start, window_end
SELECT word, COUNT(*) FROM words, UNNEST(SPLIT(LOWER(s), ',')) AS t (word) WHERE word <> '' GROUP BY word
SELECT dept, CARDINALITY(COLLECT(DISTINCT name)), COLLECT(name)['ann'] FROM staff GROUP BY dept
SELECT s.id, t.n FROM staff s, LATERAL (SELECT COUNT(*) AS n FROM staff o WHERE o.dept = s.dept) t WHERE s.dept = 10
SELECT * FROM (SELECT dept, age, pay FROM staff) PIVOT (SUM(pay) FOR dept IN (10 AS a, 20 AS b))
-- Empty, negative and missing arguments.
FROM words
s LIKE '%\_%'
s LIKE '%.%'
s LIKE '%[a-z]%'
s LIKE 'abc%abc'
s LIKE 'abca%cabc'
s LIKE '%%b%'
s SIMILAR TO '%(World|世界)%'
POSITION(v IN s FROM n)
LOCATE(v, s, -1)
INSTR(s, '')
LPAD(s, -1, '*')
LPAD(s, 0, '*')
RPAD(s, n, v)
RIGHT(s, 0)
TRIM(BOTH '' FROM v)
LTRIM(s, p)
SPLIT_INDEX(s, v, 1)
REGEXP_EXTRACT(s, p)
REGEXP_REPLACE(s, '', '-')
REGEXP_REPLACE(s, ',', p)
REGEXP_INSTR(s, p)
TRANSLATE(s, 'aa', 'xy')
INITCAP(LOWER(s) || '.x')
CONCAT_WS(NULLIF(p, ''), s, NULLIF(v, ''))
UNHEX(v)
HEX(n)
CHR(n)
LEAST(s, p, v)
IS_ALPHA(v) OR IS_DIGIT(v)
FROM nums
MOD(i, -3) + MOD(-i, 3)
ROUND(d, -1)
ROUND(f, 1)
ROUND(l, -3)
TRUNCATE(i, -2)
TRUNCATE(d, n)
POWER(i, n)
POWER(d, 0.5)
LOG(n, ABS(i))
EXP(i)
d / i
CAST(d / i AS STRING)
CAST(d * 100 AS INT)
CAST(l AS FLOAT) / 1024 / 1024
CAST(l / 1024.0 / 1024 AS DECIMAL(18, 2))
CAST(w * m AS STRING)
CAST(m - m AS STRING)
CAST(w - w AS STRING)
FLOOR(d / 0.5) * 0.5
SELECT LISTAGG(v, ''), COUNT(DISTINCT UPPER(v)), MAX(v), MIN(s) FROM words
SELECT AVG(n), AVG(CAST(n AS DECIMAL(5, 1))), SUM(DISTINCT ABS(i)), AVG(m * m) FROM nums WHERE id <> 4
SELECT id, SUM(age) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) FROM staff
