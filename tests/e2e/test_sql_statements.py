"""Catalogs, tables, settings and INSERT."""

import json

import pytest

from harness import parse_lines, silt


def test_a_session_without_a_warehouse_starts_as_flinks_does(tmp_path):
    script = f"""
        SHOW CURRENT CATALOG; SHOW CURRENT DATABASE;
        CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = '{tmp_path}/w');
        use catalog lake; SHOW CATALOGS; SHOW CURRENT DATABASE;
        CREATE TABLE t (a INT); INSERT INTO t VALUES (1);
        SET 'sql-client.execution.result-mode' = 'tableau';
        RESET 'execution.checkpointing.interval';
        SET 'execution.runtime-mode' = 'BATCH'; SELECT * FROM t;
        RESET; DELETE FROM t"""
    result = silt("sql", "--format", "jsonl", "-e", script, status=1)
    assert parse_lines(result.stdout) == [
        {"current catalog name": "default_catalog"},
        {"current database name": "default_database"},
        {"catalog name": "default_catalog"},
        {"catalog name": "lake"},
        {"current database name": "default"},
        {"a": 1},
    ]
    assert "fix: SET 'execution.runtime-mode' = 'batch';" in result.stderr


def test_create_catalog_makes_the_default_database_but_reading_makes_nothing(lake, tmp_path):
    assert lake.values("SHOW DATABASES; SHOW TABLES") == [("default",)]
    assert not lake.path.exists()
    lake.sql(f"CREATE CATALOG c WITH ('type' = 'paimon', 'warehouse' = 'file://{tmp_path}/c')")
    assert (tmp_path / "c" / "default.db").is_dir()


def test_databases_and_tables_are_listed_and_used(lake):
    assert lake.values("""
        CREATE DATABASE shop; CREATE DATABASE IF NOT EXISTS shop;
        CREATE TABLE shop.sales_1 (a INT); CREATE TABLE paimon.shop.Stock (a INT);
        CREATE TABLE IF NOT EXISTS shop.sales_1 (b INT);
        SHOW DATABASES; SHOW TABLES FROM shop LIKE 's%s__'; SHOW TABLES IN shop NOT ILIKE 'sA%';
        USE shop; SHOW TABLES
    """) == [("default",), ("shop",), ("sales_1",), ("Stock",), ("Stock",), ("sales_1",)]


def test_one_statement_joins_two_catalogs(lake, tmp_path):
    assert lake.values(f"""
        CREATE CATALOG other WITH ('type' = 'paimon', 'warehouse' = '{tmp_path}/other');
        CREATE TABLE t (a INT); CREATE TABLE other.default.t (a INT);
        INSERT INTO t VALUES (1), (2); INSERT INTO other.default.t SELECT a + 1 FROM t;
        SELECT x.a FROM t x JOIN other.`default`.t y ON x.a = y.a
    """) == [(2,)]


DEFINITION = """CREATE TABLE `paimon`.`default`.`t` (
  `id` BIGINT NOT NULL COMMENT 'it''s the key',
  `day` DATE NOT NULL,
  `at` TIMESTAMP_LTZ(3),
  `r` ROW<`a b` ARRAY<INT NOT NULL>, `m` MAP<STRING, DECIMAL(10, 0)>>,
  PRIMARY KEY (`id`, `day`) NOT ENFORCED
)
COMMENT '表'
PARTITIONED BY (`day`)
WITH (
  'bucket' = '2'
)"""


def test_a_definition_is_stored_described_and_shown(lake):
    lake.sql("""create table t (
        id bigint comment 'it''s the key', day date, at timestamp(3) with local time zone,
        r row(`a b` integer not null array, m map<string, numeric>),
        constraint pk primary key (id, day) not enforced
    ) comment '表' partitioned by (day) with ('bucket' = '2', 'connector' = 'paimon')""")
    schema = json.loads((lake.table_path("t") / "schema" / "schema-0").read_text())
    assert (schema["primaryKeys"], schema["partitionKeys"]) == (["id", "day"], ["day"])
    assert lake.values("SHOW CREATE TABLE t") == [(DEFINITION,)]
    assert lake.rows("DESCRIBE t")[0] == {
        "name": "id",
        "type": "BIGINT",
        "null": False,
        "key": "PRI(id, day)",
        "extras": None,
        "watermark": None,
        "comment": "it's the key",
    }
    assert lake.values("SHOW COLUMNS FROM t LIKE 'a%'") == [
        ("at", "TIMESTAMP_LTZ(3)", True, None, None, None, None)
    ]


def texts(*values):
    return [(f"'{value}'", value) for value in values]


def numbers(*values):
    return [(repr(value), value) for value in values]


EXTREMES = {
    "BOOLEAN": [("FALSE", False), ("TRUE", True)],
    "TINYINT": numbers(-128, 127),
    "SMALLINT": numbers(-32768, 32767),
    "INT": numbers(-(2**31), 2**31 - 1),
    "BIGINT": numbers(-(2**63), 2**63 - 1),
    "FLOAT": [("-3.4028235e38", -3.4028235e38), ("'NaN'", "NaN")],
    "DOUBLE": [("4.9e-324", 5e-324), ("'-Infinity'", "-Infinity")],
    "DECIMAL(4, 4)": [("-.9999", "-0.9999"), ("0.0001", "0.0001")],
    "DECIMAL(9, 2)": [("-9999999.99", "-9999999.99"), ("1", "1.00")],
    "DECIMAL(18, 0)": texts("-" + "9" * 18, "9" * 18),
    "DECIMAL(38, 10)": [(n, n) for n in ("-" + "9" * 28 + "." + "9" * 10, "0.0000000001")],
    "CHAR(5)": texts("", "ab "),
    "STRING": texts("数据湖😀" * 9, "twelve bytes"),
    "BYTES": [("x''", ""), ("x'00ff'", "00ff")],
    "DATE": texts("0001-01-01", "9999-12-31"),
    "TIME(3)": texts("00:00:00.000", "23:59:59.999"),
    "TIMESTAMP(0)": texts("0001-01-01 00:00:00", "9999-12-31 23:59:59"),
    "TIMESTAMP(3)": texts("1969-12-31 23:59:59.999", "2024-02-29 00:00:00.000"),
    "TIMESTAMP(6)": texts("0001-01-01 00:00:00.000001", "9999-12-31 23:59:59.999999"),
    "TIMESTAMP(9)": texts("0001-01-01 00:00:00.000000001", "9999-12-31 23:59:59.999999999"),
    "TIMESTAMP_LTZ(9)": texts("1969-12-31 23:59:59.999999999", "9999-12-31 23:59:59.999999999"),
    "ARRAY<TIME(0)>": [("ARRAY[]", []), ("ARRAY[NULL, TIME '01:02:03']", [None, "01:02:03"])],
    "MAP<STRING, ARRAY<INT>>": [("MAP[]", []), ("MAP['a', ARRAY[1]]", [["a", [1]]])],
    "ROW<a INT, b DATE>": [
        ("ROW(NULL, NULL)", {"a": None, "b": None}),
        ("(1, '2024-01-01')", {"a": 1, "b": "2024-01-01"}),
    ],
}


@pytest.mark.parametrize("key", ["", "PRIMARY KEY NOT ENFORCED"])
def test_every_type_keeps_its_extremes(lake, key):
    columns = ", ".join(f"c{i} {name}" for i, name in enumerate(EXTREMES))
    rows = [*zip(*EXTREMES.values(), strict=True), [("NULL", None)] * len(EXTREMES)]
    values = ", ".join(f"({i}, {', '.join(sql for sql, _ in row)})" for i, row in enumerate(rows))
    assert lake.values(f"""
        CREATE TABLE t (id INT {key}, {columns}); CREATE TABLE copy (id INT {key}, {columns});
        INSERT INTO t VALUES {values}; INSERT INTO copy SELECT * FROM t;
        SELECT * FROM copy ORDER BY id
    """) == [(i, *(value for _, value in row)) for i, row in enumerate(rows)]


def test_an_instant_is_written_and_read_in_the_sessions_zone(lake):
    lake.sql("""SET 'table.local-time-zone' = 'America/New_York';
        CREATE TABLE t (at TIMESTAMP_LTZ(0));
        INSERT INTO t VALUES (TIMESTAMP '2024-07-01 08:00:00')""")
    assert lake.values("SELECT * FROM t") == [("2024-07-01 12:00:00",)]
    assert lake.values("SELECT * FROM t", env={"TZ": "Asia/Tokyo"}) == [("2024-07-01 21:00:00",)]


def test_insert_takes_column_lists_and_partitions_and_casts(lake):
    assert lake.values("""
        CREATE TABLE t (day DATE, id BIGINT, pay DOUBLE, note VARCHAR(2)) PARTITIONED BY (day);
        INSERT INTO t (note, id, day) VALUES ('not cut', 1, '2024-01-01');
        INSERT INTO t PARTITION (day = '2024-01-02') SELECT 2, 1.50, NULL;
        INSERT INTO t PARTITION (day = DATE '2024-01-03') (id) (SELECT MAX(id) + 1 FROM t);
        SELECT * FROM t ORDER BY id
    """) == [
        ("2024-01-01", 1, None, "not cut"),
        ("2024-01-02", 2, 1.5, None),
        ("2024-01-03", 3, None, None),
    ]


def test_the_last_row_of_a_key_wins_and_an_insert_is_one_commit(lake):
    assert lake.values("""
        CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING) WITH ('bucket' = '2');
        INSERT INTO t VALUES (1, 'a'), (2, 'b'), (1, 'c');
        INSERT INTO t SELECT id + 1, v || '!' FROM t;
        SELECT * FROM t ORDER BY id
    """) == [(1, "c"), (2, "c!"), (3, "b!")]
    assert [snapshot["commitKind"] for snapshot in lake.snapshots("t")] == ["APPEND", "APPEND"]


@pytest.mark.parametrize(
    ("insert", "message"),
    [
        ("VALUES (1, 1, NULL), (NULL, 2, NULL)", "cannot put NULL into the column `id`"),
        ("VALUES (1, 1, ARRAY[NULL])", "cannot put NULL into the column `l`"),
        ("VALUES (1, 300, NULL)", "'300' does not fit the type TINYINT"),
        ("SELECT a, a * 100, NULL FROM (VALUES 1, 2) v(a)", "'200' does not fit the type TINYINT"),
        ("VALUES (1, 1, NULL), (2)", "1 value is given for 3 columns"),
        ("SELECT 1, 2", "2 values are given for 3 columns"),
        ("VALUES (1, 1, 1)", "cannot put INT into the column `l`"),
        ("(n) VALUES (1)", "the column `id` needs a value"),
        ("(id, id) VALUES (1, 1)", "`id` is given twice"),
        ("(ID) VALUES (1)", "did you mean `id`?"),
        ("PARTITION (n = 1) VALUES (1, NULL)", "not partitioned by `n`"),
    ],
)
def test_an_insert_that_fails_changes_nothing(lake, insert, message):
    table = "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, n TINYINT, l ARRAY<INT NOT NULL>)"
    assert message in lake.error(f"{table}; INSERT INTO t {insert}")
    assert [file.name for file in lake.path.rglob("*") if file.is_file()] == ["schema-0"]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE TABLE t (a INT); CREATE TABLE t (a INT)", "exists"),
        ("CREATE TABLE t (a INT, a INT)", "column 24: the column `a` is declared twice"),
        ("CREATE TABLE t (name INT, PRIMARY KEY (nmae) NOT ENFORCED)", "did you mean `name`?"),
        ("CREATE TABLE t (a INT PRIMARY KEY)", "NOT ENFORCED"),
        ("CREATE TABLE t (a DECIMAL(39, 0))", "38"),
        ("CREATE TABLE t (a INT) WITH ('connector' = 'datagen')", "TEMPORARY"),
        ("CREATE TABLE t (a INT) WITH ('k' = '1', 'k' = '2')", "'k' is given twice"),
        ("CREATE TABLE `../t` (a INT)", "../t"),
        ("CREATE TABLE shop.t (a INT)", "there is no database `shop`"),
        ("USE CATALOG default_catalog; CREATE TABLE t (a INT); TABLE t", "CREATE CATALOG"),
        ("CREATE CATALOG c WITH ('type' = 'hive')", "type 'hive' is not supported"),
        ("CREATE CATALOG c WITH ('type' = 'paimon')", "needs the option 'warehouse'"),
        ("USE CATALOG paimom", "did you mean `paimon`?"),
        ("SET 'execution.runtime-mode' = 'fast'", "neither 'batch' nor 'streaming'"),
        ("SET 'table.local-time-zone' = 'Mars/Olympus'", "Mars/Olympus"),
    ],
)
def test_a_wrong_statement_says_why(lake, script, message):
    assert message in lake.error(script)


def test_a_setting_is_honoured_or_said_not_to_be(lake):
    script = """SET table.local-time-zone=Asia/Tokyo; SET 'table.local-timezone' = 'UTC';
        SET 'fs.secret' = 'hunter2'; RESET 'table.local-timezone'; SET"""
    result = lake.sql(script, "--format", "jsonl")
    assert parse_lines(result.stdout) == [
        {"key": "execution.runtime-mode", "value": "batch"},
        {"key": "fs.secret", "value": "******"},
        {"key": "table.local-time-zone", "value": "Asia/Tokyo"},
    ]
    assert "has no effect in Silt; did you mean 'table.local-time-zone'?" in result.stderr
    assert "hunter2" not in result.stderr


def test_a_system_table_that_cannot_be_read_says_why(lake):
    lake.sql("CREATE TABLE t (a INT); INSERT INTO t VALUES 1; INSERT INTO t VALUES 2")
    assert lake.values("SELECT snapshot_id FROM `t$SNAPSHOTS`") == [(1,), (2,)]
    assert "did you mean $snapshots?" in lake.error("DESCRIBE `t$snapshot`")
    hint = "/*+ OPTIONS('incremental-between' = '1,2') */"
    assert "cannot be read incrementally" in lake.error(f"SELECT * FROM `t$files` {hint}")
    (lake.table_path("t") / "snapshot" / "snapshot-1").write_text("{")
    assert "snapshot-1" in lake.error("SELECT * FROM `t$snapshots`")


def test_a_missing_table_is_sought_in_the_whole_warehouse(lake):
    for name in ("orders", "shop.orders"):
        assert f"{lake.path} holds no NAME.db" in lake.error(f"SELECT * FROM {name}")
    lake.sql("CREATE DATABASE shop; CREATE TABLE shop.orders (id INT)")
    assert "did you mean `shop`.`orders`?" in lake.error("SELECT * FROM orders")
