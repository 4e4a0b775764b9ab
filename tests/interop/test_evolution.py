"""Java Paimon and Silt each read, and go on with, the tables that the other has altered."""

import json

import pytest

from peers import JavaError


def by_id(rows):
    return sorted(rows, key=lambda row: row["id"])


def assert_both_read(java, lake, expected, table="t"):
    assert by_id(java.read(lake, f"default.{table}")) == expected
    assert by_id(lake.rows(f"SELECT * FROM {table}")) == expected


@pytest.mark.parametrize("key", ["", "PRIMARY KEY NOT ENFORCED"])
def test_paimon_reads_what_silt_has_altered(lake, java, key):
    lake.sql(f"""
        CREATE TABLE old (id INT {key}, a INT NOT NULL, b STRING, c STRING);
        INSERT INTO old VALUES (1, 10, 'b1', 'c1');
        ALTER TABLE old ADD (d DATE COMMENT 'a day' FIRST, e ARRAY<INT> AFTER a);
        ALTER TABLE old DROP b; ALTER TABLE old RENAME c TO b; ALTER TABLE old ADD c STRING;
        ALTER TABLE old MODIFY a BIGINT COMMENT 'wide' AFTER b; ALTER TABLE old RENAME TO t;
        INSERT INTO t VALUES ('2024-01-01', 2, ARRAY[1], 'b2', 5000000000, 'c2')""")
    assert java.call("Schemas", lake, "default.t") == [
        ["d", "DATE", "a day"],
        ["id", "INT NOT NULL" if key else "INT", None],
        ["e", "ARRAY<INT>", None],
        ["b", "STRING", None],
        ["a", "BIGINT", "wide"],
        ["c", "STRING", None],
    ]
    rows = [
        {"d": None, "id": 1, "e": None, "b": "c1", "a": 10, "c": None},
        {"d": "2024-01-01", "id": 2, "e": [1], "b": "b2", "a": 5000000000, "c": "c2"},
        {"d": None, "id": 3, "e": None, "b": "b3", "a": None, "c": "c3"},
    ]
    java.write(lake, "default.t", rows[2:], compact=bool(key))
    assert_both_read(java, lake, rows)


def test_silt_reads_and_writes_what_java_has_altered(lake, java):
    lake.sql("CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, a INT, b STRING, c STRING)")
    java.write(lake, "default.t", [{"id": 1, "a": 10, "b": "b1", "c": "c1"}])
    for change in [
        ["drop", "b"],
        ["rename", "c", "b"],
        ["add", "c", "INT"],
        ["retype", "a", "BIGINT"],
        ["first", "b"],
    ]:
        java.call("Schemas", lake, "default.t", changes=[change])
    lake.sql("ALTER TABLE t ADD d INT; INSERT INTO t VALUES ('b2', 2, 5000000000, 7, 8)")
    rows = [
        {"b": "c1", "id": 1, "a": 10, "c": None, "d": None},
        {"b": "b2", "id": 2, "a": 5000000000, "c": 7, "d": 8},
    ]
    assert_both_read(java, lake, rows)


# The old type, a value of it, the new type, and the value then.
LOSSLESS = [
    ("TINYINT", "-128", "SMALLINT", -128),
    ("SMALLINT", "-32768", "FLOAT", -32768.0),
    ("INT", "2147483647", "DOUBLE", 2147483647.0),
    ("INT", "-2147483648", "DECIMAL(12, 2)", "-2147483648.00"),
    ("BIGINT", "9223372036854775807", "DECIMAL(19, 0)", "9223372036854775807"),
    ("BIGINT", "-5", "STRING", "-5"),
    ("FLOAT", "0.1", "DOUBLE", 0.10000000149011612),
    ("DOUBLE", "1e10", "STRING", "1.0E10"),
    ("DECIMAL(4, 2)", "-99.99", "DECIMAL(30, 10)", "-99.9900000000"),
    ("DECIMAL(9, 0)", "999999999", "INT", 999999999),
    ("DECIMAL(12, 10)", "0.00000001", "STRING", "0.0000000100"),
    ("BOOLEAN", "TRUE", "STRING", "true"),
    ("CHAR(3)", "'ab'", "VARCHAR(3)", "ab"),
    ("VARCHAR(2)", "'数据湖'", "VARCHAR(3)", "数据湖"),
    ("BINARY(2)", "x'00ff'", "BYTES", "00ff"),
    ("DATE", "'1969-12-31'", "TIMESTAMP(0)", "1969-12-31 00:00:00"),
    ("DATE", "'2024-02-29'", "STRING", "2024-02-29"),
    ("TIME(3)", "'01:02:03.400'", "STRING", "01:02:03.4"),
    ("TIMESTAMP(3)", "'2024-01-01 01:02:03.400'", "STRING", "2024-01-01 01:02:03.400"),
    ("TIMESTAMP(3)", "'1969-12-31 23:59:59.999'", "TIMESTAMP(9)", "1969-12-31 23:59:59.999000000"),
    ("TIMESTAMP_LTZ(0)", "'2024-01-01 01:02:03'", "TIMESTAMP_LTZ(3)", "2024-01-01 01:02:03.000"),
]


def create_with_one_row(lake, cases):
    columns = ", ".join(f"c{i} {case[0]}" for i, case in enumerate(cases))
    values = ", ".join(case[1] for case in cases)
    lake.sql(f"CREATE TABLE t (id INT, {columns}); INSERT INTO t VALUES (1, {values})")


def test_both_cast_alike_after_each_change_of_type_that_silt_makes(lake, java):
    create_with_one_row(lake, LOSSLESS)
    changes = ", ".join(f"c{i} {case[2]}" for i, case in enumerate(LOSSLESS))
    lake.sql(f"ALTER TABLE t MODIFY ({changes})")
    assert_both_read(java, lake, [{"id": 1} | {f"c{i}": c[3] for i, c in enumerate(LOSSLESS)}])


LOSSY = [
    ("BIGINT", "7", "INT"),
    ("BIGINT", "9007199254740993", "DOUBLE"),
    ("INT", "16777217", "FLOAT"),
    ("INT", "12345", "VARCHAR(3)"),
    ("INT", "2", "BOOLEAN"),
    ("INT", "1700000000", "TIMESTAMP(3)"),
    ("BIGINT", "-1", "TIMESTAMP(0) WITH LOCAL TIME ZONE"),
    ("BOOLEAN", "TRUE", "INT"),
    ("DOUBLE", "-2.9", "INT"),
    ("DOUBLE", "0.1", "FLOAT"),
    ("DOUBLE", "1.005", "DECIMAL(5, 2)"),
    ("DECIMAL(6, 3)", "-1.555", "DECIMAL(4, 2)"),
    ("DECIMAL(6, 3)", "-1.955", "INT"),
    ("STRING", "'数据湖'", "VARCHAR(2)"),
    ("CHAR(2)", "'ab'", "CHAR(4)"),
    ("STRING", "'12'", "INT"),
    ("STRING", "'1.255'", "DECIMAL(4, 2)"),
    ("STRING", "'true'", "BOOLEAN"),
    ("STRING", "'2024-02-29'", "DATE"),
    ("STRING", "'2024-02-29 01:02:03.456'", "TIMESTAMP(3)"),
    ("STRING", "'é'", "BYTES"),
    ("BYTES", "x'6162'", "STRING"),
    ("BYTES", "x'01'", "BINARY(3)"),
    ("TIMESTAMP(6)", "'2024-02-29 01:02:03.456789'", "TIMESTAMP(3)"),
    ("TIMESTAMP(3)", "'2024-02-29 01:02:03.456'", "DATE"),
    ("TIMESTAMP(3)", "'2024-02-29 01:02:03.456'", "TIME(3)"),
    ("TIMESTAMP(3)", "'2024-02-29 01:02:03.456'", "BIGINT"),
    ("TIMESTAMP(3)", "'1969-12-31 23:59:58.500'", "INT"),
    ("TIMESTAMP(3)", "'2024-02-29 01:02:03.456'", "TIMESTAMP(3) WITH LOCAL TIME ZONE"),
    ("TIMESTAMP_LTZ(3)", "'2024-02-29 01:02:03.450'", "STRING"),
    ("TIME(3)", "'01:02:03.456'", "TIMESTAMP(3)"),
    ("ARRAY<BOOLEAN>", "ARRAY[TRUE, NULL]", "STRING"),
    ("MAP<STRING, INT>", "MAP['a', 1, 'b', NULL]", "STRING"),
    ("ROW<a INT, b ARRAY<DATE>>", "ROW(NULL, ARRAY[DATE '2024-01-01'])", "STRING"),
]


def test_both_cast_alike_after_the_changes_that_only_java_makes(lake, current_java):
    create_with_one_row(lake, LOSSY)
    changes = [["retype", f"c{i}", case[2]] for i, case in enumerate(LOSSY)]
    current_java.call("Schemas", lake, "default.t", changes=changes)
    assert lake.rows("SELECT * FROM t") == current_java.read(lake, "default.t")


def test_java_has_no_cast_between_times_so_silt_refuses_that_change(lake, current_java):
    create_with_one_row(lake, [("TIME(0)", "'01:02:03'")])
    assert "Java Paimon could no longer read it" in lake.error("ALTER TABLE t MODIFY c0 TIME(3)")
    with pytest.raises(JavaError, match="cannot be converted"):
        current_java.call("Schemas", lake, "default.t", changes=[["retype", "c0", "TIME(3)"]])


NESTED = """CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, r ROW<a INT, b STRING, c ROW<x INT>>,
    l ARRAY<ROW<a INT, b INT>>, m MAP<STRING, ROW<a INT>>) WITH ('file.format' = '{}');
    INSERT INTO t VALUES (1, (1, 'b', ROW(2)), ARRAY[(3, 4), NULL], MAP['k', ROW(5)]),
        (2, NULL, NULL, NULL)"""


@pytest.mark.parametrize("file_format", ["parquet", "orc"])
def test_nested_fields_that_java_has_changed_are_found_by_id(lake, current_java, file_format):
    lake.sql(NESTED.format(file_format))
    changes = [
        ["drop", "r.b"],
        ["add", "r.b", "STRING"],
        ["retype", "r.a", "BIGINT"],
        ["rename", "r.c.x", "y"],
        ["drop", "l.element.a"],
        ["rename", "l.element.b", "a"],
        ["add", "l.element.b", "INT"],
        ["add", "m.value.z", "DATE"],
        ["retype", "m.value.a", "DOUBLE"],
    ]
    for change in changes:
        current_java.call("Schemas", lake, "default.t", changes=[change])
    lake.sql("INSERT INTO t (id, r) VALUES (3, (5000000000, ROW(6), 'new'))")
    rows = [
        {
            "id": 1,
            "r": {"a": 1, "c": {"y": 2}, "b": None},
            "l": [{"a": 4, "b": None}, None],
            "m": [["k", {"a": 5.0, "z": None}]],
        },
        {"id": 2, "r": None, "l": None, "m": None},
        {"id": 3, "r": {"a": 5000000000, "c": {"y": 6}, "b": "new"}, "l": None, "m": None},
    ]
    assert_both_read(current_java, lake, rows)


def test_java_reads_nested_fields_that_silt_has_changed(lake, current_java):
    lake.sql(f"""{NESTED.format("parquet")};
        ALTER TABLE t MODIFY (r ROW<a BIGINT, c ROW<w INT, x INT>>, l ARRAY<ROW<a INT>>);
        ALTER TABLE t MODIFY (l ARRAY<ROW<a INT, b INT>>, m MAP<STRING, ROW<a STRING, z DATE>>)""")
    first = {
        "id": 1,
        "r": {"a": 1, "c": {"w": None, "x": 2}},
        "l": [{"a": 3, "b": None}, None],
        "m": [["k", {"a": "5", "z": None}]],
    }
    assert_both_read(current_java, lake, [first, {"id": 2, "r": None, "l": None, "m": None}])


def test_java_merges_by_the_options_of_renamed_columns(lake, current_java):
    lake.sql("""
        CREATE TABLE t (k INT PRIMARY KEY NOT ENFORCED, g INT, n INT, v STRING) WITH (
            'bucket' = '3', 'bucket-key' = 'k', 'merge-engine' = 'partial-update',
            'fields.g.sequence-group' = 'n,v', 'fields.n.aggregate-function' = 'sum');
        INSERT INTO t VALUES (1, 5, 10, 'new');
        ALTER TABLE t RENAME k TO id; ALTER TABLE t RENAME g TO version;
        ALTER TABLE t RENAME n TO total; INSERT INTO t VALUES (1, 4, 1, 'old')""")
    current_java.write(lake, "default.t", [{"id": 1, "version": 3, "total": 100, "v": "older"}])
    assert_both_read(current_java, lake, [{"id": 1, "version": 5, "total": 111, "v": "new"}])
    current_java.call("Schemas", lake, "default.t", changes=[["set", "write-only", "true"]])
    schema = json.loads((lake.table_path("t") / "schema" / "schema-4").read_text())
    assert schema["options"]["fields.version.sequence-group"] == "total,v"


def test_pypaimon_reads_an_altered_table(lake, pypaimon):
    lake.sql("""
        CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, a INT, b STRING, c STRING)
            WITH ('bucket' = '1');
        INSERT INTO t VALUES (1, 10, 'b', 'c');
        ALTER TABLE t DROP b; ALTER TABLE t RENAME c TO b; ALTER TABLE t ADD c INT FIRST;
        ALTER TABLE t MODIFY a BIGINT; INSERT INTO t VALUES (7, 2, 5000000000, 'b2')""")
    assert by_id(pypaimon.read(lake, "default.t")) == [
        {"c": None, "id": 1, "a": 10, "b": "c"},
        {"c": 7, "id": 2, "a": 5000000000, "b": "b2"},
    ]
