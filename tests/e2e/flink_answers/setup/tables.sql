CREATE TABLE nums (id INT, b BOOLEAN, ti TINYINT, si SMALLINT, i INT, n INT, l BIGINT, f FLOAT,
    d DOUBLE, m DECIMAL(10, 2), w DECIMAL(38, 18));
INSERT INTO nums VALUES
    (1, TRUE, 7, 300, 7, 2, 10000000000, 1.5, 2.5E0, 12.35, 1.000000000000000001),
    (2, FALSE, -7, -300, -7, -3, -10000000007, -2.25, -2.5E0, -12.35, -123456789.987654321),
    (3, TRUE, 0, 0, 0, 1, 0, 0, 0E0, 0, 0),
    (4, FALSE, 11, 155, 40000, 5, 123456789012345, 1234.5, 1.005E0, 99999999.99, 0.5),
    (5, TRUE, -1, 1, 255, -1, -1, 0.125, 1.2345678E10, 0.05, 99999999999.5),
    (6, CAST(NULL AS BOOLEAN), CAST(NULL AS TINYINT), CAST(NULL AS SMALLINT), CAST(NULL AS INT),
     CAST(NULL AS INT), CAST(NULL AS BIGINT), CAST(NULL AS FLOAT), CAST(NULL AS DOUBLE),
     CAST(NULL AS DECIMAL(10, 2)), CAST(NULL AS DECIMAL(38, 18)));

CREATE TABLE words (id INT, s STRING, p STRING, v VARCHAR(10), c CHAR(3), y BYTES, n INT);
INSERT INTO words VALUES
    (1, 'Hello, World', 'o', 'abc', 'abc', x'48690a', 2),
    (2, '', '', '', 'a  ', x'', 0),
    (3, '  a,b,,c  ', ',', ' x ', 'xyz', x'00ff', -2),
    (4, '你好,世界 straße É', '世', '数据', '数据库', x'e4bda0', 3),
    (5, 'k1=v1,k2=v2_100%', 'k', 'ABC', 'ABC', x'41', 20),
    (6, 'abcabc', CAST(NULL AS STRING), 'b', 'bca', x'6162', 1),
    (7, CAST(NULL AS STRING), 'a', CAST(NULL AS VARCHAR(10)), CAST(NULL AS CHAR(3)),
     CAST(NULL AS BYTES), CAST(NULL AS INT));

CREATE TABLE times (id INT, dt DATE, tm TIME, ts TIMESTAMP(3), us TIMESTAMP(6),
    lz TIMESTAMP_LTZ(3), n INT, epoch BIGINT, s STRING);
INSERT INTO times VALUES
    (1, DATE '2024-02-29', TIME '13:04:05', TIMESTAMP '2024-02-29 13:04:05.678',
     TIMESTAMP '2024-03-31 23:59:59.999999', TIMESTAMP '2024-03-10 07:30:00.250', 1, 1709211845,
     '2024-02-29 13:04:05'),
    (2, DATE '1970-01-01', TIME '00:00:00', TIMESTAMP '1970-01-01 00:00:00',
     TIMESTAMP '1970-01-01 00:00:00.000001', TIMESTAMP '1970-01-01 00:00:00', 0, 0,
     '1970-01-01 00:00:00'),
    (3, DATE '2021-01-03', TIME '23:59:59', TIMESTAMP '2020-12-31 23:59:59.999',
     TIMESTAMP '2021-01-31 12:00:00.123456', TIMESTAMP '2020-12-31 18:00:00', -13, -86401,
     '2021-1-3 4:5:6'),
    (4, DATE '2000-12-31', TIME '12:00:00', TIMESTAMP '2023-07-01 00:00:00',
     TIMESTAMP '1999-05-15 06:07:08.5', TIMESTAMP '2023-11-05 06:15:00', 400, 4102444800,
     '2023-07-01 10:20:30.456'),
    (5, CAST(NULL AS DATE), CAST(NULL AS TIME), CAST(NULL AS TIMESTAMP(3)),
     CAST(NULL AS TIMESTAMP(6)), CAST(NULL AS TIMESTAMP_LTZ(3)), CAST(NULL AS INT),
     CAST(NULL AS BIGINT), CAST(NULL AS STRING));

CREATE TABLE lists (id INT, a ARRAY<INT>, b ARRAY<INT>, sa ARRAY<STRING>, mp MAP<STRING, INT>,
    r ROW<x INT, y STRING>, n INT);
INSERT INTO lists VALUES
    (1, ARRAY[3, 1, 2, 1], ARRAY[1, 5], ARRAY['b', 'a', 'b'], MAP['a', 1, 'b', 2], ROW(1, 'one'),
     1),
    (2, ARRAY[2, NULL, -4, NULL], ARRAY[NULL, 2], ARRAY['é', NULL, ''],
     MAP['a', CAST(NULL AS INT)], ROW(CAST(NULL AS INT), '二'), 2),
    (3, ARRAY[7], CAST(NULL AS ARRAY<INT>), ARRAY['x'], MAP['z', 26],
     ROW(3, CAST(NULL AS STRING)), CAST(NULL AS INT)),
    (4, CAST(NULL AS ARRAY<INT>), ARRAY[9], CAST(NULL AS ARRAY<STRING>),
     CAST(NULL AS MAP<STRING, INT>), CAST(NULL AS ROW<x INT, y STRING>), -1);

CREATE TABLE spelled (id INT, s STRING);
INSERT INTO spelled VALUES
    (1, '12'),
    (2, ' -7 '),
    (3, '3.99'),
    (4, '1e3'),
    (5, ''),
    (6, 'abc'),
    (7, 'true'),
    (8, '2024-02-29'),
    (9, '2024-2-9 1:2:3.456789'),
    (10, '2023-02-30'),
    (11, '10:20'),
    (12, '99999999999'),
    (13, '+.5'),
    (14, '2024-02-29T10:00:00'),
    (15, '1.5f'),
    (16, '0x10'),
    (17, 'inf'),
    (18, '2024-03'),
    (19, '1,000'),
    (20, CAST(NULL AS STRING));

CREATE TABLE docs (id INT, j STRING);
INSERT INTO docs VALUES
    (1, '{"a": 1, "b": "x\ty", "c": [1, 2.50, {"d": true}], "e": {"z": null, "f": "é"}}'),
    (2, '[{"a": 1}, {"a": "2"}, {"b": 3}]'),
    (3, '"text"'),
    (4, '{"a": null, "c": []}'),
    (5, 'not json'),
    (6, ''),
    (7, '{"a": 12345678901234567890, "b": 1e3, "a b": -0.10}'),
    (8, CAST(NULL AS STRING));

CREATE TABLE urls (id INT, u STRING);
INSERT INTO urls VALUES
    (1, 'https://ann:pw@example.com:8443/a/b.html?k=1&q=x%20y&k=2#top'),
    (2, 'http://example.com'),
    (3, 'HTTP://Example.com?q='),
    (4, 'example.com/path'),
    (5, 'file:/tmp/数据.txt'),
    (6, 'ftp://[::1]:21/pub/'),
    (7, 'jdbc:mysql://db/x'),
    (8, CAST(NULL AS STRING));

CREATE TABLE staff (id INT, name STRING, dept INT, pay DECIMAL(8, 2), age INT, score DOUBLE,
    hired DATE);
INSERT INTO staff VALUES
    (1, 'ann', 10, 1000.50, 31, 1.5E0, DATE '2020-01-15'),
    (2, 'Bo', 10, 2000.25, 24, 2.5E0, DATE '2021-06-01'),
    (3, '陈', 20, 1500.00, 45, CAST(NULL AS DOUBLE), DATE '2019-12-31'),
    (4, 'dee', 20, CAST(NULL AS DECIMAL(8, 2)), 31, -4E0, CAST(NULL AS DATE)),
    (5, CAST(NULL AS STRING), CAST(NULL AS INT), 700.10, CAST(NULL AS INT), 0.25E0,
     DATE '2021-06-01'),
    (6, 'ann', 10, 1000.50, 58, 8E0, DATE '2023-03-05'),
    (7, 'fay', 40, 3.33, 19, 1.5E0, DATE '2020-01-20');

CREATE TABLE depts (dept INT, title STRING);
INSERT INTO depts VALUES
    (10, 'sales'),
    (20, '研发'),
    (30, 'empty'),
    (CAST(NULL AS INT), 'none');
