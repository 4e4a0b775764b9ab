"""Expressions give Flink's values and types, also where DuckDB alone would give others."""

import pytest


def check(lake, cases, settings=""):
    """Evaluates every expression in one statement."""
    [values] = lake.values(f"{settings} SELECT {', '.join(cases)}")
    assert dict(zip(cases, values, strict=True)) == cases


def test_arithmetic(lake):
    check(
        lake,
        {
            "7 / 2": 3,
            "-7 / 2": -3,
            "7 / -2": -3,
            "-7 % 3": -1,
            "MOD(7, -3)": 1,
            "7.0 / 2": "3.500000000000",
            "2 / 3.0": "0.666667",
            "7e0 / 2": 3.5,
            "1e0 / 0": "Infinity",
            "5.5e0 % 2": 1.5,
            "5.5 % 2": "1.5",
            "1.5 * 2.25": "3.375",
            "0.1 + 0.25": "0.35",
            "999999999999999999 * 1.5": "1499999999999999998.5",
            "CAST(1.5 AS DECIMAL(38, 18)) * CAST(2.5 AS DECIMAL(38, 18))": "3.750000",
            "CAST(1 AS DECIMAL(38, 10)) - CAST(0.0000000005 AS DECIMAL(38, 10))": "1.000000000",
            "1 + 2 * 3 - -4": 11,
            "CAST(1 AS DECIMAL(38, 0)) > 0.5": True,
            "1 + NULL": None,
            "-9223372036854775808": -(2**63),
            "ROUND(1.005e0, 2)": 1.01,
            "ROUND(-2.5)": "-3",
            "ROUND(125, -1)": 130,
            "ROUND(1.2345, 2)": "1.23",
            "FLOOR(-1.5)": "-2",
            "CEIL(1.2e0)": 2.0,
            "ABS(-1.50)": "1.50",
            "SQRT(-1)": "NaN",
            "LOG(E())": 1.0,
            "POWER(2, 10)": 1024.0,
        },
    )


@pytest.mark.parametrize("largest", [2**63 - 1, 2**63, 10**30])
def test_products_of_decimals_are_exact_on_both_sides_of_64_bits(lake, largest):
    factors = [largest, -largest - 1, 7, 0, None]
    literals = ["NULL" if x is None else f"'{x}'" for x in factors]
    rows = ", ".join(f"({i}, CAST({x} AS DECIMAL(31, 0)))" for i, x in enumerate(literals))
    products = lake.values(f"""
        WITH t(i, x) AS (VALUES {rows})
        SELECT a.x * b.x, a.x * -3 FROM t a, t b ORDER BY a.i, b.i""")

    def product(x, y):
        return None if x is None or y is None or abs(x * y) >= 10**38 else str(x * y)

    assert products == [(product(x, y), product(x, -3)) for x in factors for y in factors]


def test_texts_of_every_length_reach_duckdb_as_they_are(lake):
    texts = [("abcdefghijklm" * 2)[:size] + end for size in range(20) for end in ("", "é")]
    texts += texts[::-1]
    rows = ", ".join(f"({i}, CAST('{text}' AS STRING))" for i, text in enumerate(texts))
    query = f"WITH t(i, s) AS (VALUES {rows}) SELECT s, COUNT(*) FROM t GROUP BY s ORDER BY s"
    assert lake.values(query) == [(text, 2) for text in sorted(set(texts))]


def test_result_types(lake):
    types = {
        "1": "INT",
        "-2147483648": "INT",
        "2147483648": "BIGINT",
        "1.50": "DECIMAL(3, 2)",
        "1e0": "DOUBLE",
        "'abc'": "CHAR(3)",
        "CAST(1 AS TINYINT) + CAST(1 AS SMALLINT)": "SMALLINT",
        "1 + 1.5": "DECIMAL(12, 1)",
        "1.5 * 1.5": "DECIMAL(5, 2)",
        "CAST(1 AS FLOAT) + 1.5": "DOUBLE",
        "CASE WHEN TRUE THEN 'a' ELSE 'bcd' END": "VARCHAR(3)",
        "COALESCE(NULL, 1, 2.5)": "DECIMAL(11, 1)",
        "TIMESTAMP '2024-01-01 00:00:00.12'": "TIMESTAMP(2)",
        "CURRENT_TIMESTAMP": "TIMESTAMP_LTZ(3)",
        "MAP['a', ARRAY[1]]": "MAP<CHAR(1) NOT NULL, ARRAY<INT NOT NULL> NOT NULL>",
        "CHAR_LENGTH('a')": "INT",
        "YEAR(CURRENT_DATE)": "BIGINT",
    }
    check(lake, {f"TYPEOF({expression})": f"{name} NOT NULL" for expression, name in types.items()})


CASTS = [
    ("2.9", "INT", 2),
    ("-2.9e0", "INT", -2),
    ("1e30", "INT", 2**31 - 1),
    ("300", "TINYINT", 44),
    ("1.25", "DECIMAL(2, 1)", "1.3"),
    ("123.4", "DECIMAL(2, 1)", None),
    ("1", "DECIMAL(20, 2)", "1.00"),
    ("0.1", "DOUBLE", 0.1),
    ("'12'", "BIGINT", 12),
    ("'abcdef'", "VARCHAR(3)", "abc"),
    ("'a'", "CHAR(3)", "a  "),
    ("'é'", "BYTES", "c3a9"),
    ("TRUE", "STRING", "TRUE"),
    ("1e10", "STRING", "1.0E10"),
    ("ARRAY[1, NULL]", "STRING", "[1, NULL]"),
    ("ARRAY[1.9, NULL]", "ARRAY<INT>", [1, None]),
    ("ROW(1, 2)", "ROW<a STRING, A DOUBLE>", {"a": "1", "A": 2.0}),
    ("TIMESTAMP '1969-12-31 23:59:59.999999999'", "TIMESTAMP(3)", "1969-12-31 23:59:59.999"),
    ("TIMESTAMP '1969-12-31 23:59:59.9'", "DATE", "1969-12-31"),
    ("TIMESTAMP '0001-01-01 00:00:00.5'", "TIMESTAMP(9)", "0001-01-01 00:00:00.500000000"),
    ("DATE '2024-02-29'", "TIMESTAMP(0)", "2024-02-29 00:00:00"),
]


def test_casts_of_constants_and_of_columns_agree(lake):
    expected = [tuple(value for _, _, value in CASTS)]
    constants = ", ".join(f"CAST({source} AS {to})" for source, to, _ in CASTS)
    assert lake.values(f"SELECT {constants}") == expected
    sources = ", ".join(f"{source} AS c{i}" for i, (source, _, _) in enumerate(CASTS))
    columns = ", ".join(f"CAST(c{i} AS {to})" for i, (_, to, _) in enumerate(CASTS))
    assert lake.values(f"SELECT {columns} FROM (SELECT {sources})") == expected


def test_try_cast_gives_null_only_for_the_values_that_fail(lake):
    query = "SELECT TRY_CAST(s AS INT) FROM (VALUES '1', 'x', NULL, '3') t(s) ORDER BY s"
    assert lake.values(query) == [(None,), (1,), (3,), (None,)]


def test_text(lake):
    check(
        lake,
        {
            "'a' || NULL": None,
            "CONCAT('a', NULL)": None,
            "CONCAT('a', 'b', 1)": "ab1",
            "CONCAT_WS('-', 'a', NULL, 'b')": "a-b",
            "'it''s \\n'": "it's \\n",
            "U&'\\0000\\D83D\\DE00'": "\0😀",
            "'a\u00a0b'' --'": "a\u00a0b' --",
            "CHAR_LENGTH('数据😀')": 3,
            "SUBSTRING('héllo' FROM 2 FOR 3)": "éll",
            "SUBSTRING('hello', 0, 2)": "he",
            "SUBSTR('hello', -2)": "lo",
            "LEFT('hello', -1)": "",
            "RIGHT('héllo', 4)": "éllo",
            "LPAD('a', 4, 'xy')": "xyxa",
            "RPAD('abc', 2, 'x')": "ab",
            "REPLACE('aXbX', 'X', '')": "ab",
            "REPLACE('ab', '', '-')": "-a-b-",
            "REVERSE('hé')": "éh",
            "TRIM(' a ')": "a",
            "TRIM(LEADING 'x' FROM 'xax')": "ax",
            "POSITION('b' IN 'ab')": 2,
            "UPPER('straße')": "STRASSE",
            "'abc' LIKE 'a_%'": True,
            "'a%' NOT LIKE 'a!%' ESCAPE '!'": False,
            "REGEXP_EXTRACT('abc', '[0-9]+')": None,
            "MD5('a')": "0cc175b9c0f1b6a831c399e269772661",
            "HEX(255)": "FF",
        },
    )


def test_logic_and_collections(lake):
    check(
        lake,
        {
            "GREATEST(1, NULL)": None,
            "LEAST(2, 1.5)": "1.5",
            "NULLIF(1, 1)": None,
            "IF(1 > 2, 'a', 'bc')": "bc",
            "CASE 2 WHEN 1, 2 THEN 'low' ELSE 'high' END": "low",
            "1 IN (2, NULL)": None,
            "(1, NULL) = (1, 2)": None,
            "(1, 2) IN ((3, 4), (1, 2))": True,
            "NULL IS NOT DISTINCT FROM NULL": True,
            "NOT 1 = 2 AND 2 BETWEEN SYMMETRIC 3 AND 1": True,
            "ARRAY[1, 2][2]": 2,
            "ARRAY[1, 2][3]": None,
            "MAP['a', 1, 'a', 2]": [["a", 2]],
            "MAP['a', 1, 'bc', 2]['bc']": 2,
            "MAP_KEYS(MAP[1, 'a'])": [1],
            "CARDINALITY(ARRAY[NULL])": 1,
            "ARRAY_CONTAINS(ARRAY[1, 2], 2.5)": False,
            "CAST(ROW(1, 'x') AS ROW<a INT, b STRING>).b": "x",
        },
    )


def test_dates_and_times(lake):
    check(
        lake,
        {
            "DATE '2024-01-31' + INTERVAL '1' MONTH": "2024-02-29",
            "DATE '2024-03-01' - 2 * INTERVAL '1' DAY": "2024-02-28",
            "TIME '01:00:00' - INTERVAL '2' HOUR": "23:00:00",
            "TIMESTAMP '2024-01-01 00:00:00.000000001' + INTERVAL '1 02:03:04.5' DAY TO SECOND": (
                "2024-01-02 02:03:04.500000001"
            ),
            "TIMESTAMPADD(YEAR, 1, DATE '2024-02-29')": "2025-02-28",
            "TIMESTAMPDIFF(DAY, TIMESTAMP '2024-01-01 12:00:00', DATE '2024-01-03')": 1,
            "DAYOFWEEK(DATE '2024-02-25')": 1,
            "EXTRACT(SECOND FROM TIME '01:02:03.9')": 3,
            "FLOOR(TIMESTAMP '2024-02-29 12:34:56.789' TO HOUR)": "2024-02-29 12:00:00.000",
            "DATE_FORMAT(TIMESTAMP '2024-02-29 13:04:05', 'EEE d MMM yy ''at'' h:mm a')": (
                "Thu 29 Feb 24 at 1:04 PM"
            ),
            "TO_DATE('nonsense')": None,
            "DATE '2024-02-29' > '2024-02-28'": True,
            "TIMESTAMP '2024-01-01 00:00:00' = '2024-01-01 00:00:00.5'": False,
            "TIMESTAMP '9999-12-31 23:59:59.999999999' > TIMESTAMP '9999-12-31 23:59:59.999'": True,
            "NOW() = CURRENT_TIMESTAMP": True,
        },
    )


def test_instants_follow_the_sessions_zone(lake):
    cases = {
        "TO_TIMESTAMP_LTZ(0, 3)": "1970-01-01 08:00:00.000",
        "HOUR(TO_TIMESTAMP_LTZ(0, 3))": 8,
        "FLOOR(TO_TIMESTAMP_LTZ(0, 3) TO DAY)": "1970-01-01 00:00:00.000",
        "TO_TIMESTAMP_LTZ(0, 3) = TIMESTAMP '1970-01-01 08:00:00'": True,
        "FROM_UNIXTIME(60)": "1970-01-01 08:01:00",
    }
    check(lake, cases, "SET 'table.local-time-zone' = 'Asia/Shanghai';")


def test_an_earlier_condition_protects_a_later_one(lake):
    # Enough rows for DuckDB to start reordering conditions by their cost.
    rows = """WITH d(n) AS (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9), t AS (
        SELECT a.n + 10 * b.n + 100 * c.n AS x, e.n * f.n * g.n AS y
        FROM d a, d b, d c, d e, d f, d g LIMIT 1000000)"""
    assert lake.values(
        f"""{rows} SELECT COUNT(*) FROM t WHERE y <> 0 AND x / y > 900;
        {rows} SELECT COUNT(*) FROM (SELECT x / y AS q FROM t WHERE y <> 0) WHERE q > 900;
        SELECT k = 'text' OR CAST(v AS INT) > 1 FROM (VALUES ('text', 'a'), ('int', '2')) t(k, v)"""
    ) == [(99,), (99,), (True,), (True,)]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("1 / 0", "division by zero"),
        ("1.5 % 0", "division by zero"),
        ("2147483647 + 1", "out of range"),
        ("CAST('x' AS INT)", "column 13: 'x' does not fit the type INT"),
        ("CAST(1 AS TIMESTAMP)", "TO_TIMESTAMP_LTZ"),
        ("1 = 'a'", "= is not supported on (INT, CHAR(1))"),
        ("IF(1, 2)", "IF is not supported on (INT, INT)"),
        ("CASE WHEN TRUE THEN 1 ELSE 'a' END", "CASE mixes INT and CHAR(1)"),
        ("DATE '2023-02-29'", "2023-02-29"),
        ("DATE '2024-01-01' + INTERVAL 'x' DAY", "'x' is not an interval of DAY"),
        ("ARRAY[1][0]", "count from 1"),
        ("DATE_FORMAT(NOW(), 'ii')", "ii is not supported"),
        ("uper('a')", "did you mean UPPER?"),
        ("read_text('notes.txt')", "the function READ_TEXT is unknown or not supported"),
        ("(SELECT a FROM (VALUES 1, 2) t(a))", "more than one row"),
    ],
)
def test_what_has_no_answer_is_an_error(lake, expression, message):
    assert message in lake.error(f"SELECT {expression}")
