"""Java's tables with the options that Silt itself would not choose."""

import json
import os
import random

import pytest

from every_type import by_id, create

COLUMNS = {"day": ("INT NOT NULL", []), "n": ("BIGINT", []), "note": ("STRING", [])}
KEYED = {"key": ["day", "id"], "partition": ["day"]}
APPEND = {"key": [], "partition": ["day"]}
TWO = {"bucket": "2"}
VECTORS = TWO | {"deletion-vectors.enabled": "true"}

# Keys, options, and what the refusal to write names.
TABLES = {
    "thin": (KEYED, TWO | {"data-file.thin-mode": "true", "metadata.stats-mode": "none"}, None),
    "dense_stats": (KEYED, TWO | {"fields.n.stats-mode": "none"}, None),
    "paths": (
        KEYED,
        {"data-file.path-directory": "data", "data-file.prefix": "rows-"}
        | {"file.suffix.include.compression": "true", "partition.legacy-name": "false"},
        None,
    ),
    "per_level": (
        KEYED,
        TWO | {"file.format.per.level": "0:avro,5:orc", "metadata.stats-mode.per.level": "0:none"},
        None,
    ),
    "file_index": (
        KEYED,
        VECTORS
        | {"file-index.bloom-filter.columns": "note", "file-index.bitmap.columns": "n"}
        | {"file-index.in-manifest-threshold": "1 b"},
        None,
    ),
    "parquet_v2": (
        APPEND,
        {"parquet.writer.version": "v2", "parquet.enable.dictionary": "false"},
        None,
    ),
    "orc_vectors": (
        KEYED,
        VECTORS | {"file.format": "orc", "deletion-vectors.bitmap64": "true"},
        None,
    ),
    "bucketed_append": (APPEND, TWO | {"bucket-key": "id"}, None),
    "orc_lzo": (APPEND, {"file.format": "orc", "file.compression": "lzo"}, "'file.compression'"),
    "mod": (KEYED, {"bucket": "3", "bucket-function.type": "mod"}, "'bucket-function.type'"),
    "row_tracking": (APPEND, {"row-tracking.enabled": "true"}, "'row-tracking.enabled'"),
    "index_beside_data": (
        KEYED,
        {"deletion-vectors.enabled": "true", "index-file-in-data-file-dir": "true"},
        "'index-file-in-data-file-dir'",
    ),
}


def history(has_key):
    """Three commits with updates and, where there is a key, deletes."""
    chance = random.Random(7)
    for commit in range(3):
        yield [
            {"id": n, "day": n % 2, "n": chance.randrange(9), "note": f"c{commit}"}
            | ({"op": "-D"} if has_key and commit and n % 5 == commit else {})
            for n in chance.sample(range(40), 25)
        ]


def in_order(rows):
    return sorted(rows, key=lambda row: (row["id"], row["note"], row["n"]))


def assert_same_rows(lake, java):
    rows = in_order(java.read(lake, "default.t"))
    filters = {
        "TRUE": rows,
        "id IN (4, 7, 8, 11)": [row for row in rows if row["id"] in (4, 7, 8, 11)],
        "note = 'c1'": [row for row in rows if row["note"] == "c1"],
        "n > 6 AND `day` = 1": [row for row in rows if row["n"] > 6 and row["day"] == 1],
    }
    script = ";".join(f"SELECT * FROM t WHERE {where} ORDER BY id, note, n" for where in filters)
    assert lake.rows(script) == [row for found in filters.values() for row in found]
    return rows


@pytest.mark.parametrize("name", TABLES)
def test_silt_reads_what_java_reads_and_writes_or_refuses(lake, current_java, name):
    keys, options, refusal = TABLES[name]
    create(current_java, lake, "t", COLUMNS, options, **keys)
    for commit, rows in enumerate(history(bool(keys["key"]))):
        current_java.write(lake, "default.t", rows, compact=commit == 1 and bool(keys["key"]))
    rows = assert_same_rows(lake, current_java)
    assert len(rows) > 20

    insert = "INSERT INTO t VALUES (99, 1, 7, 'silt')"
    if refusal:
        assert refusal in lake.error(insert)
    else:
        lake.sql(f"{insert}; CALL sys.compact('default.t')")
        rows.append({"id": 99, "day": 1, "n": 7, "note": "silt"})
    for file in lake.path.rglob("*"):
        os.utime(file, (0, 0))
    lake.sql(
        """CALL sys.expire_snapshots(`table` => 'default.t', retain_max => 1, retain_min => 1);
        CALL sys.remove_orphan_files(`table` => 'default.t')"""
    )
    assert assert_same_rows(lake, current_java) == rows


def test_snapshots_order_the_versions_of_a_key(lake, current_java):
    options = {"bucket": "1", "sequence.snapshot-ordering": "true", "write-only": "true"}
    create(current_java, lake, "t", COLUMNS, options)
    for rows in history(True):
        current_java.write(lake, "default.t", rows)
    assert_same_rows(lake, current_java)
    current_java.write(lake, "default.t", compact=True, options={"write-only": "false"})
    current_java.write(lake, "default.t", next(history(True))[:9])
    assert_same_rows(lake, current_java)


def test_postponed_rows_are_not_seen_yet(lake, current_java):
    create(current_java, lake, "t", COLUMNS, {"bucket": "-2"})
    current_java.write(lake, "default.t", next(history(True)))
    assert list(lake.table_path("t").glob("bucket-postpone/*"))
    assert assert_same_rows(lake, current_java) == []
    assert "postponed buckets" in lake.error("INSERT INTO t VALUES (1, 1, 1, 'a')")


def test_a_key_that_moves_between_partitions(lake, current_java):
    create(current_java, lake, "t", COLUMNS, {"bucket": "1"}, partition=["day"])
    rows = next(history(True))
    current_java.write(lake, "default.t", rows)
    moved = [rows[0] | {"op": "-D"}, rows[0] | {"day": 5}]
    current_java.write(lake, "default.t", moved)
    assert moved[1] in assert_same_rows(lake, current_java)
    assert "cross-partition upsert" in lake.error("INSERT INTO t VALUES (1, 1, 1, 'a')")


def test_files_outside_the_table_are_refused(lake, current_java, tmp_path):
    options = {"data-file.external-paths": (tmp_path / "outside").as_uri()}
    options["data-file.external-paths.strategy"] = "round-robin"
    create(current_java, lake, "t", COLUMNS, options, key=[])
    current_java.write(lake, "default.t", next(history(False)))
    assert "outside the table ('data-file.external-paths')" in lake.error("SELECT * FROM t")


def test_data_files_of_another_format_are_refused(lake, current_java):
    create(
        current_java, lake, "t", COLUMNS, {"file.format": "csv", "file.compression": "none"}, key=[]
    )
    current_java.write(lake, "default.t", next(history(False)))
    assert ".csv is not supported" in lake.error("SELECT * FROM t")


def test_files_without_their_partition_column(lake, current_java):
    """As after a migration from Hive. Here the column gets another name behind the files' back."""
    create(current_java, lake, "t", COLUMNS, {}, **APPEND)
    current_java.write(lake, "default.t", [{"id": 1, "day": 7}, {"id": 2, "day": 8}])
    table = lake.table_path("t")
    schema = table / "schema/schema-0"
    schema.write_text(json.dumps(json.loads(schema.read_text())).replace('"day"', '"dt"'))
    for directory in table.glob("day=*"):
        directory.rename(table / directory.name.replace("day", "dt"))
    rows = lake.rows("SELECT * FROM t ORDER BY id")
    assert [row["dt"] for row in rows] == [7, 8]
    assert by_id(current_java.read(lake, "default.t")) == rows


def test_rows_that_spark_deleted_from_a_table_without_a_key_stay_deleted(lake, current_java):
    create(current_java, lake, "t", COLUMNS, {"deletion-vectors.enabled": "true"}, key=[])
    for position, rows in enumerate(history(False)):
        current_java.write(lake, "default.t", rows)
        current_java.call("AppendDeletes", lake, "default.t", position=position)
    current_java.write(lake, "default.t", next(history(False)))
    rows = assert_same_rows(lake, current_java)
    assert len(rows) == 100 - 6
    assert lake.values("SELECT COUNT(*) FROM t") == [(len(rows),)]

    lake.sql("INSERT INTO t VALUES (99, 1, 7, 'silt'); CALL sys.compact('default.t')")
    assert "COMPACT" in [snapshot["commitKind"] for snapshot in lake.snapshots("t")]
    assert assert_same_rows(lake, current_java)[:-1] == rows
