"""datagen, print and blackhole, and the checking of any connector's options."""

import datetime
import re

import pytest

from files import error, run, values
from harness import silt


def table(columns, connector, options="", name="t"):
    pairs = [pair.split("=") for pair in f"connector={connector} {options}".split()]
    listed = ", ".join(f"'{key}' = '{value}'" for key, value in pairs)
    return f"CREATE TEMPORARY TABLE {name} ({columns}) WITH ({listed});"


def test_datagen_keeps_to_its_options():
    columns = (
        "i TINYINT, d DECIMAL(5, 2), x DOUBLE, s STRING, v VARCHAR(3), c CHAR(2), n BIGINT, "
        "ts TIMESTAMP(3), r ROW<a ARRAY<INT>>, m MAP<BOOLEAN, BYTES>"
    )
    options = """number-of-rows=1000 fields.i.min=-1 fields.i.max=1 fields.d.min=-2.5
        fields.d.max=1e9 fields.x.min=1 fields.x.max=2 fields.v.var-len=true fields.n.null-rate=0.25
        fields.ts.max-past=1d fields.r.a.length=2 fields.r.a.element.min=7 fields.r.a.element.max=7
        fields.m.value.length=1"""
    start = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=1, seconds=1)
    rows = values(table(columns, "datagen", options) + "SELECT * FROM t")
    i, d, x, s, v, c, n, ts, r, m = zip(*rows, strict=True)
    assert len(rows) == 1000 and set(i) == {-1, 0, 1}
    assert -2.5 <= min(map(float, d)) < 100 < max(map(float, d)) <= 999.99
    assert 1 <= min(x) < 1.1 and 1.9 < max(x) <= 2
    assert len(set(s)) == 1000 and all(re.fullmatch("[0-9a-f]{100}", text) for text in s)
    assert set(map(len, v)) == {1, 2, 3} and set(map(len, c)) == {2}
    assert 150 < n.count(None) < 350
    assert f"{start:%F %T}" < min(ts) < f"{start + datetime.timedelta(hours=2):%F %T}"
    assert all(row == {"a": [7, 7]} for row in r)
    assert {tuple(sorted(key for key, _ in row)) for row in m} == {(False,), (True,), (False, True)}


def test_print_spells_values_as_java_does():
    columns = (
        "s STRING, b BOOLEAN, d DECIMAL(12, 10), ts TIMESTAMP(3), i TIMESTAMP_LTZ(3), t TIME, "
        "x BYTES, a ARRAY<INT>, m MAP<STRING, DOUBLE>, r ROW<n INT>, z INT"
    )
    script = table(columns, "print", "print-identifier=out")
    script += table("n INT", "print", "standard-error=true", "e")
    script += """INSERT INTO t SELECT 'a', TRUE, 0, TIMESTAMP '2024-01-02 03:04:00',
        TIMESTAMP '2024-01-02 03:04:00.5', TIME '10:15:00', x'00ff', ARRAY[1, 2], MAP['k', 1e7],
        ROW(1), CAST(NULL AS INT); INSERT INTO e VALUES (5)"""
    result = run(script)
    assert result.stdout == (
        "out> +I[a, true, 0E-10, 2024-01-02T03:04, 2024-01-02T03:04:00.500Z, 10:15, [0, -1], "
        "[1, 2], {k=1.0E7}, +I[1], null]\n"
    )
    assert "+I[5]" in result.stderr.splitlines()


def test_print_shows_every_change_and_blackhole_takes_them():
    script = table(
        "n INT", "datagen", "fields.n.kind=sequence fields.n.start=1 fields.n.end=3", "s"
    )
    script += table("k INT, c BIGINT", "print") + table("c BIGINT", "blackhole", name="b")
    script += "INSERT INTO b SELECT COUNT(*) FROM s;"
    script += "INSERT INTO t SELECT MOD(n, 2), COUNT(*) FROM s GROUP BY MOD(n, 2)"
    lines = silt("sql", "--format", "jsonl", "-e", script).stdout.splitlines()
    assert lines == ["+I[1, 1]", "+I[0, 1]", "-U[1, 1]", "+U[1, 2]"]


@pytest.mark.parametrize(
    "connector, options, expected",
    [
        ("kafka", "", "the connector 'kafka' is not supported"),
        ("datagne", "", "did you mean 'datagen'?"),
        ("datagen", "number-of-row=1", "did you mean 'number-of-rows'?"),
        ("datagen", "fields.m.max=1", "did you mean 'fields.n.max'?"),
        ("datagen", "fields.n.max=1e10", "must be a whole number from -2147483648 to"),
        ("datagen", "fields.n.kind=sequence fields.n.start=1", "'fields.n.end' is missing"),
        ("datagen", "fields.s.length=2000000000", "over the limit of 64 MiB"),
        ("datagen", "rows-per-second=${secret_values.pw}", "'${secret_values.pw}': must be"),
        ("datagen", "", "give it 'number-of-rows'"),
        ("print", "", "only writes"),
        ("filesystem", "format=csv", "the option 'path' is missing"),
        ("filesystem", "path=x format=avro", "must be 'csv', 'json', 'raw', 'parquet' or 'orc'"),
        ("filesystem", "path=x format=csv csv.field-delimeter=;", "mean 'csv.field-delimiter'?"),
        ("filesystem", "path=${secret_values.pw} format=csv", "must be free of secrets"),
    ],
)
def test_a_wrong_option_is_named(connector, options, expected):
    script = table("n INT, s STRING", connector, options) + "SELECT * FROM t"
    message = error(script, env={"SILT_SECRET_PW": "hunter2"})
    assert expected in message and "hunter2" not in message


def test_an_option_that_only_tunes_flink_gets_one_warning():
    script = table("n INT", "datagen", "number-of-rows=1 scan.parallelism=4") + "SELECT * FROM t"
    assert run(script).stderr.count("'scan.parallelism' only tunes Flink") == 1
