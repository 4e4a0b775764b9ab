"""What a recording of Flink cannot show of the functions: many rows, limits and messages."""

import hashlib
import json
import re
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

import pytest

from tools.environment import ROOT

# More rows than DuckDB passes to a function at once.
NUMBERS = """WITH d(n) AS (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9),
    t AS (SELECT a.n + 10 * b.n + 100 * c.n + 1000 * e.n AS n FROM d a, d b, d c, d e)"""


def test_arguments_that_change_from_row_to_row(lake):
    rows = lake.values(f"""{NUMBERS}, u AS (
            SELECT n, CAST(n AS STRING) AS s, CAST(n / 100 % 10 AS STRING) AS digit FROM t)
        SELECT n, REGEXP_REPLACE(s, digit || '+', '-'), REGEXP_EXTRACT_ALL(s, '[1-4]', 0),
            JSON_VALUE(JSON_OBJECT(s VALUE n, 'x' VALUE NULL), '$.' || digit), SHA2(s, 224),
            ARRAY_DISTINCT(ARRAY_APPEND(SPLIT(s, ''), NULLIF(digit, '0'))),
            CONVERT_TZ('2024-01-01 00:00:00', 'UTC', 'GMT+' || digit)
        FROM u ORDER BY n""")
    assert len(rows) == 10000
    for n, *values in rows:
        text, digit = str(n), str(n // 100 % 10)
        assert values == [
            re.sub(f"{digit}+", "-", text),
            re.findall("[1-4]", text),
            text if text == digit else None,
            hashlib.sha224(text.encode()).hexdigest(),
            list(dict.fromkeys([*text, None if digit == "0" else digit])),
            f"2024-01-01 0{digit}:00:00",
        ]


def test_a_double_is_rounded_by_its_shortest_spelling(lake):
    rows = lake.values(f"""{NUMBERS} SELECT x, digits, ROUND(x, digits), TRUNCATE(x, digits) FROM (
        SELECT (n - 5000) * POWER(7, n % 11) / 2000 AS x, n % 7 - 1 AS digits FROM t)""")
    assert len(rows) == 10000
    for x, digits, *rounded in rows:
        unit = Decimal(1).scaleb(-digits)
        ways = [ROUND_HALF_UP, ROUND_DOWN]
        assert rounded == [float(Decimal(repr(x)).quantize(unit, way)) for way in ways]


def test_random_functions_differ_from_row_to_row(lake):
    assert lake.values(f"""{NUMBERS} SELECT COUNT(DISTINCT RAND()), COUNT(DISTINCT RAND(1)),
        COUNT(DISTINCT RAND_INTEGER(7)), COUNT(DISTINCT UUID()), COUNT(DISTINCT NOW())
        FROM t""") == [(10000, 10000, 7, 10000, 1)]


def test_an_earlier_condition_protects_a_function_that_can_fail(lake):
    assert lake.values("""SELECT CARDINALITY(a) = 1 AND ELEMENT(a) = 1,
            s IS JSON AND JSON(s) = '[]'
        FROM (VALUES (ARRAY[1], '[ ]'), (ARRAY[1, 2], '[')) t(a, s)
        ORDER BY s""") == [(False, False), (True, True)]


def test_a_column_named_like_a_constant_wins(lake):
    assert lake.values("SELECT pi, unknown FROM (VALUES (3, 'x')) t(pi, unknown)") == [(3, "x")]


def test_a_string_is_continued_only_on_another_line(lake):
    assert lake.values("SELECT 'a' -- and\n  'b', E'\\x41'\r\n'\\101'") == [("ab", "AA")]
    assert "but found a string" in lake.error("SELECT 'a' 'b'")


def test_deep_and_long_json(lake):
    nested = "REPEAT('[', {0}) || REPEAT(']', {0})"
    numbers = json.dumps(list(range(5000)))
    assert lake.values(f"""SELECT ({nested.format(1000)}) IS JSON, ({nested.format(10**6)}) IS JSON,
        JSON_VALUE('{numbers}', '$[-1]'), JSON_VALUE('[1e99999999999999999999]', '$.x')""") == [
        (True, False, "4999", None)
    ]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("REPEAT('ab', 2000000000)", "REPEAT cannot make a text of more than"),
        ("REGEXP(REPEAT('a', 50) || '!', '^(a+)+$')", "a regular expression cannot be matched"),
        ("REGEXP('a', '(?<=a*)b')", "a regular expression is not supported"),
        ("JSON_VALUE('[1]', '$.sum()')", "the JSON path '$.sum()' is not supported"),
        ("JSON_VALUE('{}', '$.a' ERROR ON ERROR)", "finds no suitable value at '$.a' in '{}'"),
        ("TO_TIMESTAMP('1', 'VV')", "VV is not supported in a format"),
        ("LAG(1) IGNORE NULLS OVER (ORDER BY 1)", "IGNORE NULLS is not supported for LAG"),
        ("DATEDIFF(CURRENT_DATE, CURRENT_DATE)", "use TIMESTAMPDIFF"),
        ("VAR_POP(12345678901234567890.5)", "the squares for a variance do not fit"),
    ],
)
def test_what_is_unsupported_or_too_large_is_named(lake, expression, message):
    assert message in lake.error(f"SELECT {expression}")


def test_the_reference_names_every_function(lake):
    words = set(re.findall(r"\w+", (ROOT / "docs" / "functions.md").read_text()))
    names = {name for (name,) in lake.values("SHOW FUNCTIONS")}
    assert {"YEAR", "JSON_OBJECTAGG", "SPLIT"} <= names <= words
