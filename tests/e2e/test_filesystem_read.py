"""Reading files: as people save them, as other programs write them, and in trees."""

import gzip
import os

import pytest

from files import declare, duckdb, error, put, read_each, run, values

CSV, JSON = "'format' = 'csv'", "'format' = 'json'"
COLUMNS = "id INT, full_name STRING, price DECIMAL(10, 2), sold DATE"
ROWS = [[1, "Ann Lée", "1234.50", "2024-01-02"], [2, "Bo, Jr.", "3.25", "2024-03-15"]]
HEADER = "id,full_name,price,sold\n"
BODY = '1,Ann Lée,1234.50,2024-01-02\n2,"Bo, Jr.",3.25,2024-03-15\n'
SEMICOLONS = "1;Ann Lée;1234.50;2024-01-02\n2;Bo, Jr.;3.25;2024-03-15\n"
LINES = (
    '{"id": 1, "full_name": "Ann Lée", "price": 1234.5, "sold": "2024-01-02"}\n'
    '{"id": 2, "full_name": "Bo, Jr.", "price": 3.25, "sold": "2024-03-15"}\n'
)


def test_files_as_people_save_them_give_the_same_rows(tmp_path):
    csv = [
        BODY,
        "\ufeff" + (HEADER + BODY).replace("\n", "\r\n"),
        BODY.replace("\n", "\r").strip(),
        "\n" + BODY.replace("\n", "\n  \n\n"),
        '"ID","Full Name","Price","Sold"\n' + BODY,
        HEADER.replace(",", ";") + SEMICOLONS,
        HEADER.replace(",", "\t") + SEMICOLONS.replace(";", "\t"),
        "sep=;\n" + SEMICOLONS,
        ",sold,note,price,full_name,id\n0,2024-01-02,,1234.5,Ann Lée,1\n"
        '1,2024-03-15,x,3.25,"Bo, Jr.",2',
        (HEADER + BODY).replace("\n", ",\n"),
        "id, full_name, price, sold\n1, Ann Lée, 1234.50, 2024-01-02\n"
        '2, "Bo, Jr.", 3.25, 2024-03-15\n',
        '1.0,Ann Lée, 1.2345E+3 ,2024/1/2\n+2,"Bo, Jr.",3.245,2024-03-15 00:00:00\n',
    ]
    json = [
        "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        "[\n" + LINES.replace("\n", ",\n", 1).replace(', "', ',\n  "') + "]",
        LINES.replace('"id": 1', '"id": "1", "other": [{"id": 5}]').replace("3.25", '"3.25"'),
    ]
    cases = [(COLUMNS, CSV, text) for text in csv] + [(COLUMNS, JSON, text) for text in json]
    cases += [
        (COLUMNS, f"{CSV}, 'csv.ignore-parse-errors' = 'true'", HEADER + BODY),
        (COLUMNS, f"{CSV}, 'csv.include-header' = 'true'", "编号,姓名,价格,日期\n" + BODY),
        (COLUMNS, f"{CSV}, 'csv.trim-spaces' = 'true'", BODY.replace(",A", " ,  A")),
    ]
    assert read_each(tmp_path, cases) == ([ROWS] * len(cases), "")


def test_what_is_passed_over_or_may_be_a_mistake_is_said(tmp_path):
    ignoring = f"{JSON}, 'json.ignore-parse-errors' = 'true'"
    cases = [
        (COLUMNS, CSV, "Sales,,,\n\n" + HEADER + BODY, ROWS, "line 3: this is the header"),
        (COLUMNS, CSV, SEMICOLONS, ROWS, "is read with 'csv.field-delimiter' = ';'"),
        (COLUMNS, CSV, BODY + ",,,\n,,,\n", ROWS, "line 3: this row has no value"),
        (COLUMNS, CSV, "id,who,price,sold\n" + BODY, ROWS, "another name for the column `full_"),
        ("word STRING", CSV, "Word\nx\n", [["x"]], "line 1: this is the column's name"),
        ("a STRING, n INT", CSV, " x ,1\n y,2", [[" x ", 1], [" y", 2]], "the spaces around ' x '"),
        (COLUMNS, JSON, LINES.replace('"id"', '"ID"'), ROWS, 'the key "ID" is read as `id`'),
        (COLUMNS, ignoring, '{"id": 7,\n' + LINES + "{", ROWS, "any others are ignored"),
    ]
    rows, warnings = read_each(tmp_path, [case[:3] for case in cases])
    assert rows == [case[3] for case in cases]
    for case, warning in zip(cases, warnings.splitlines(), strict=True):
        assert case[4] in warning


def test_a_first_row_is_data_where_that_is_stated_or_flink_wrote_it(tmp_path):
    stated = put(tmp_path / "stated", "a,b\n")
    flinks = put(tmp_path / "part-dbaedda5-9e59-453a-a7b7-1e6141ab1d62-task-0-file-0", "a,b\n")
    script = declare("a STRING, b STRING", stated, f"{CSV}, 'csv.include-header' = 'false'")
    script += declare("a STRING, b STRING", flinks, name="u")
    assert values(script + "SELECT * FROM t UNION ALL SELECT * FROM u") == [["a", "b"]] * 2


REFUSED = {
    "semicolons": (CSV, SEMICOLONS + BODY, "line 1: '1;Ann", "set 'csv.field-delimiter' = ';'"),
    "day first": (CSV, BODY + "3,x,1,01/02/2024", "line 3: column `sold`: '01/02/2024'", "TO_DATE"),
    "decimal comma": (CSV, HEADER + '1,"x\ny",1,\n2,x,"1,5",', "line 4: column `price`", "comma"),
    "thousands": (CSV, BODY + "1.000,x,1,", "line 3: column `id`: '1.000' is not", "declare"),
    "overflow": (CSV, BODY + "3,x,123456789,", "'123456789' is not a value", "a type that holds"),
    "total": (CSV, BODY + "Total,,1237.75,", "line 3: column `id`: 'Total'", "csv.null-literal"),
    "other header": (CSV, "No,Who,Cost,Day\n" + BODY, "line 1: column `id`", "csv.include-header"),
    "short header": (CSV, "id,price,sold\n1,2,\n", "lacks the column `full_name`", "name the"),
    "header below": (CSV, BODY + HEADER, "line 3: it is a header, but", "remove the header"),
    "open quote": (CSV, BODY + '3,"x,1,\n4,y,1,\n', "line 3: a quote is never closed", "double"),
    "long row": (CSV, "1,Bo, Jr.,3,2024-01-02", "has 5 fields, but the table has 4", "put quotes"),
    "latin-1": (CSV, BODY.encode("latin-1"), "'Ann L\\xE9e' is not UTF-8", "save the file as"),
    "utf-16": (CSV, BODY.encode("utf-16"), ": it is in UTF-16", "save the file as UTF-8"),
    "no key": (CSV, ",x,1,", "line 1: column `id`: a value is missing", "without NOT NULL"),
    "huge": (CSV, BODY + '3,"' + "x" * 2**24, "line 3: the record is over the limit", "a quote"),
    "fraction": (JSON, '\n{"id": 1.5}', "line 2: `id`: '1.5' is not a value", "DOUBLE"),
    "syntax": (JSON, LINES + "{\n'id': 3}", "line 3: a key in double quotes", "JSON object"),
    "cut array": (JSON, '[{"id": 1},', "a ] is expected at the file's end", "JSON object"),
    "deep": (JSON, '{"x": ' + "[" * 10**5, "over the limit of 256 levels", "JSON object"),
    "missing": (
        f"{JSON}, 'json.fail-on-missing-field' = 'true'",
        '{"id": 1}',
        '"full_name"',
        "add",
    ),
    "not parquet": ("'format' = 'parquet'", BODY, "not a parquet file", "check the table's"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_in_doubt_is_refused_whichever_columns_are_read(tmp_path, case):
    options, content, cause, cure = REFUSED[case]
    path = put(tmp_path / "sales", content)
    columns = COLUMNS.replace("INT", "INT NOT NULL")
    message = error(declare(columns, path, options) + "SELECT COUNT(*) FROM t").splitlines()
    assert str(path) in message[0] and cause in message[0]
    assert cure in message[-1]


def test_instants_take_their_own_zone_or_else_the_sessions(tmp_path):
    times = ["2024-01-02 08:00:00", "2024-01-02T00:00:00Z", "2024-01-01 18:30:00.0009-05:30"]
    path = put(tmp_path / "times", "\n".join(times))
    script = declare("at_ TIMESTAMP_LTZ(3)", path) + "SELECT * FROM t"
    assert values(script, env={"TZ": "Asia/Shanghai"}) == [["2024-01-02 08:00:00.000"]] * 3
    assert "declare the column as TIMESTAMP_LTZ" in error(script.replace("_LTZ", ""))


def test_a_tree_is_read_in_order_with_its_partitions_and_metadata(tmp_path):
    root = tmp_path / "a table"
    put(root / "_d=2024-01-02/k=a%2Fb/f2.gz", gzip.compress(b"1\n") + gzip.compress(b"2\n"))
    duckdb(f"COPY (SELECT 3) TO '{root}/_d=2024-01-02/k=a%2Fb/f10.csv.zst' (HEADER false)")
    put(root / "_d=19725/k=x/deeper/part-dbaedda5-9e59-453a-a7b7-1e6141ab1d62-0", "4\n")
    last = put(root / "_d=__DEFAULT_PARTITION__/k=__HIVE_DEFAULT_PARTITION__/f", "5\n")
    os.utime(last, (1700000000.5, 1700000000.5))
    for passed in ["README", "_SUCCESS", "_d=2024-01-02/k=y/.f", "_d=2024-01-02/k=y/_tmp/f"]:
        put(root / passed, "not a number\n")
    columns = (
        "k STRING, p STRING METADATA FROM 'file.path' VIRTUAL, n INT, _d DATE, "
        "`file.name` STRING METADATA, `file.size` INT METADATA, "
        "`file.modification-time` TIMESTAMP_LTZ(3) METADATA"
    )
    script = declare(columns, f"file://{root}", partition="_d, k")
    assert values(
        script + "SELECT n, _d, k FROM t ORDER BY n; SELECT * FROM t WHERE n = 5;"
        "SELECT n FROM t /*+ OPTIONS('source.path.regex-pattern' = '.*/(f1.*|deeper)') */ "
        "ORDER BY n"
    ) == [
        *([n, "2024-01-02", "a/b"] for n in (1, 2, 3)),
        [4, "2024-01-03", "x"],
        [5, None, None],
        [None, str(last), 5, None, "f", 2, "2023-11-14 22:13:20.500"],
        [3],
        [4],
    ]
    assert "README is passed over" in run(script + "SELECT n FROM t").stderr


def test_what_is_no_table_of_files_is_refused(tmp_path):
    def refusal(path):
        return error(declare("n INT", path) + "SELECT * FROM t")

    assert "*.csv does not exist" in (message := refusal(tmp_path / "*.csv"))
    assert "source.path.regex-pattern" in message
    assert "cut short" in refusal(put(tmp_path / "f.gz", gzip.compress(b"1\n" * 99)[:-9]))
    os.mkfifo(tmp_path / "pipe")
    assert "is a pipe or a device" in refusal(tmp_path / "pipe")
    (tmp_path / "loop").mkdir()
    (tmp_path / "loop" / "again").symlink_to(".")
    assert "limit of 32 levels" in refusal(tmp_path / "loop")


def test_duckdbs_parquet_is_matched_by_name_and_converted_where_it_fits(tmp_path):
    path = tmp_path / "f.parquet"
    duckdb(
        f"""COPY (SELECT 7::BIGINT AS "ID", 4294967295::UINTEGER AS u, 18446744073709551615::UBIGINT
        AS uu, 1.5::DECIMAL(4, 1) AS d, TIMESTAMP_NS '1969-12-31 23:59:59.123456789' AS ns,
        TIMESTAMPTZ '2024-01-02 00:00:00Z' AS tz, TIME '01:02:03.456789' AS t, NULL AS nothing,
        [{{'b': 'x', 'a': 1}}, NULL] AS l, MAP {{'k': 2}} AS m, INTERVAL 1 DAY AS i) TO '{path}'"""
    )

    def select(columns):
        return declare(columns, path, "'format' = 'parquet'") + "SELECT * FROM t"

    columns = (
        "m MAP<STRING, BIGINT>, id INT, u BIGINT, uu DECIMAL(20, 0), d DECIMAL(9, 2), "
        "ns TIMESTAMP(3), tz TIMESTAMP(0), t TIME(3), nothing DATE, l ARRAY<ROW<a DOUBLE>>, z INT"
    )
    (row,) = values(select(columns), env={"TZ": "Asia/Shanghai"})
    assert row[:6] == [[["k", 2]], 7, 2**32 - 1, str(2**64 - 1), "1.50", "1969-12-31 23:59:59.123"]
    assert row[6:] == ["2024-01-02 08:00:00", "01:02:03.456", None, [{"a": 1.0}, None], None]
    assert "column `u`: '4294967295' does not fit the type INT" in error(select("u INT"))
    assert "stored as DECIMAL(4, 1), which does not fit INT" in error(select("d INT"))
    assert "column `i`: it is stored as Interval" in error(select("i BYTES"))
    assert "has none of the table's columns" in error(select("z INT"))
