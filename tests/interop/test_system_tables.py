"""Silt's system tables have the columns and rows of Java Paimon's."""

import json
import re

import pytest

from harness import Lake, parse_lines

SYSTEM_TABLES = [
    "snapshots",
    "schemas",
    "options",
    "files",
    "partitions",
    "buckets",
    "manifests",
    "tags",
    "consumers",
]


def comparable(row):
    row = dict(row)
    if row.get("options"):  # in the order of a Java HashMap
        row["options"] = sorted(json.loads(row["options"]).items())
    for name in ("min_value_stats", "max_value_stats"):  # Java prints a byte array's address
        if name in row:
            row[name] = re.sub(r"(c_\w*(?:binary|bytes)\w*)=[^,}]*", r"\1", row[name])
    return json.dumps(row)


def assert_same_system_tables(java, lake, table, names=SYSTEM_TABLES):
    script = "".join(f"SELECT * FROM `{table}${name}`; VALUES ('end');" for name in names)
    *outputs, _ = lake.sql(script, "--format", "jsonl").stdout.split('{"EXPR$0":"end"}\n')
    for name, output in zip(names, outputs, strict=True):
        expected = java.read(lake, f"default.{table}${name}")
        assert sorted(map(comparable, parse_lines(output))) == sorted(map(comparable, expected)), (
            name
        )


@pytest.mark.parametrize(
    ("version", "table"),
    [
        ("1.3.1", "all_types"),
        ("1.3.1", "append_null_partition"),
        ("1.3.1", "changelog_lookup"),
        ("1.3.1", "deletion_vectors"),
        ("1.3.1", "orc_format"),
        ("1.3.1", "pk_partitioned"),
        ("1.3.1", "schema_evolved"),
        ("1.3.1", "tagged"),
        ("0.9.0", "deletion_vectors"),
        ("0.9.0", "pk_basic"),
    ],
)
def test_tables_that_java_wrote(golden, current_java, version, table):
    assert_same_system_tables(current_java, Lake(golden / version / "warehouse"), table)


def test_a_table_that_silt_wrote_and_altered(lake, current_java):
    lake.sql("""
        CREATE TABLE t (day DATE, open BOOLEAN, id INT, at TIMESTAMP(3), n INT, note STRING,
            PRIMARY KEY (day, open, id, at) NOT ENFORCED
        ) COMMENT '表' PARTITIONED BY (day, open) WITH ('bucket' = '2')""")
    assert_same_system_tables(current_java, lake, "t")
    lake.sql("""
        INSERT INTO t VALUES ('2024-01-01', TRUE, 1, '2024-01-01 10:00:00', 5, 'a'),
            ('2024-01-01', TRUE, 2, '2024-01-01 10:00:00.120', NULL, 'a text that is cut short'),
            ('1969-12-31', FALSE, 3, '1969-12-31 23:59:59', -1, NULL);
        ALTER TABLE t ADD price DECIMAL(10, 2) COMMENT 'new' FIRST;
        ALTER TABLE t MODIFY n DOUBLE; ALTER TABLE t RENAME note TO remark;
        ALTER TABLE t SET ('fields.remark.stats-mode' = 'none');
        INSERT INTO t VALUES (1.5, '2024-01-01', TRUE, 1, '2024-01-01 10:00:00', 1e10, 'b')""")
    current_java.do("tag", lake, "default.t", name="first", snapshot=1)
    assert_same_system_tables(current_java, lake, "t")


def test_the_columns_have_javas_types(lake, current_java):
    lake.sql("CREATE TABLE t (a INT)")
    ours = lake.rows("".join(f"DESCRIBE `t${name}`;" for name in SYSTEM_TABLES))
    assert [(row["name"], row["type"] + " NOT NULL" * (not row["null"])) for row in ours] == [
        (column, type_name)
        for name in SYSTEM_TABLES
        for column, type_name, _ in current_java.call("Schemas", lake, f"default.t${name}")
    ]


def test_files_of_an_earlier_snapshot(golden, current_java):
    lake = Lake(golden / "1.3.1" / "warehouse")
    for table, key, value in [("schema_evolved", "snapshot-id", "2"), ("tagged", "tag-name", "v1")]:
        ours = lake.rows(f"SELECT * FROM `{table}$files` /*+ OPTIONS('scan.{key}' = '{value}') */")
        theirs = current_java.read(lake, f"default.{table}$files", options={f"scan.{key}": value})
        assert sorted(map(comparable, ours)) == sorted(map(comparable, theirs)) != []
