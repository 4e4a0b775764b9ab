"""Silt's travels, incremental reads and pruned scans of Java's tables, against Java's own."""

import json
import random

import pytest

from conditions import check_pruning
from harness import Lake

MODES = ["auto", "diff"]


def assert_same_reads(java, lake, reads):
    """Each read is a table and its options. As in Flink, a batch query drops retractions."""
    queries = []
    for n, (table, options) in enumerate(reads):
        hints = ", ".join(f"'{key}' = '{value}'" for key, value in options.items())
        queries.append(f"SELECT {n} AS read_, * FROM `{table}` /*+ OPTIONS({hints}) */")
    actual = [[] for _ in reads]
    for row in lake.rows(";".join(queries)):
        actual[row.pop("read_")].append(json.dumps(row, sort_keys=True))
    assert any(actual)
    for (table, options), got in zip(reads, actual, strict=True):
        rows = java.call("ReadView", lake, f"default.{table}", options=options)
        expected = [json.dumps(row, sort_keys=True) for row in rows if row.pop("op")[0] == "+"]
        assert sorted(got) == sorted(expected), (table, options)


def between(start, end, mode="auto"):
    return {"incremental-between": f"{start},{end}", "incremental-between-scan-mode": mode}


@pytest.mark.parametrize(
    "table",
    [
        "pk_basic",
        "schema_evolved",
        "changelog_lookup",
        "deletion_vectors",
        "first_row",
        "partial_update",
        "aggregation",
        "append_only",
    ],
)
def test_views_of_each_snapshot_and_of_the_changes_between(golden, current_java, table):
    lake = Lake(golden / "1.3.1" / "warehouse")
    last = lake.snapshots(table)[-1]["id"]
    log = f"{table}$audit_log"
    reads = [(table, {"scan.mode": "compacted-full"})]
    reads += [(name, {"scan.snapshot-id": n}) for name in (log, f"{table}$ro") for n in (2, last)]
    # Where rows are combined or deleted in place, Java's difference is not that of the rows.
    modes = ["auto"] if table in ("partial_update", "aggregation", "deletion_vectors") else MODES
    reads += [(log, between(1, last, mode)) for mode in modes]
    reads += [(table, between(last - 2, last, mode)) for mode in ("delta", "changelog")]
    assert_same_reads(current_java, lake, reads)


def test_tags_and_times(golden, current_java):
    lake = Lake(golden / "1.3.1" / "warehouse")
    times = [snapshot["timeMillis"] for snapshot in lake.snapshots("tagged")]
    choices = [between("v1", "v2"), {"scan.version": "v1"}, {"scan.timestamp-millis": times[1]}]
    choices += [
        {"incremental-between-timestamp": f"{start},{end}", "incremental-between-scan-mode": mode}
        for start, end in [(0, times[1]), (times[1], times[2] + 1), (times[0], times[2] - 1)]
        for mode in ("delta", "diff")
    ]
    reads = [(table, options) for table in ("tagged", "tagged$audit_log") for options in choices]
    assert_same_reads(current_java, lake, reads)


TYPES = {
    "id": "INT NOT NULL",
    "p": "STRING NOT NULL",
    "unseen": "INT",
    "n": "INT",
    "f": "DOUBLE",
    "s": "STRING",
    "c": "CHAR(3)",
    "d": "DATE",
    "at_": "TIMESTAMP(6)",
    "price": "DECIMAL(20, 2)",
}


@pytest.mark.parametrize(("file_format", "key"), [("parquet", ["p", "id"]), ("orc", [])])
def test_pruning_by_javas_statistics_loses_no_row(lake, java, file_format, key):
    """A column without statistics makes those of the others dense, from Paimon 1.0 on."""
    fields = [{"id": n, "name": name, "type": t} for n, (name, t) in enumerate(TYPES.items())]
    options = {"file.format": file_format, "fields.unseen.stats-mode": "none", "write-only": "true"}
    schema = {
        "version": 3,
        "id": 0,
        "fields": fields,
        "highestFieldId": len(fields) - 1,
        "partitionKeys": ["p"],
        "primaryKeys": key,
        "options": options,
    }
    java.do("create", lake, "default.t", schema=schema)
    dice = random.Random(5)

    def row(turn):
        near = turn * 4 + dice.randrange(5)
        values = {
            "unseen": -near,
            "n": near,
            "f": dice.choice([near + 0.5, "NaN", -0.0]),
            "s": dice.choice(["", "sixteen letters:😀"]) + str(near),
            "c": dice.choice(["a", "a ", "abc"]),
            "d": f"{1490 + near * 30}-03-01",
            "at_": f"1970-01-01 00:00:{near:02}.000{near:03}",
            "price": f"{near - 9}.25",
        }
        present = {name: value for name, value in values.items() if dice.random() < 0.8}
        return {"id": near, "p": dice.choice("xy")} | dict.fromkeys(values) | present

    for turn in range(5):
        if turn == 3:
            java.do("alter", lake, "default.t", change="retype", column="n", type="BIGINT")
        java.write(lake, "default.t", [row(turn) for _ in range(5)])
    check_pruning(lake, "t", seed=6, count=50)


@pytest.mark.parametrize(
    ("type_", "values"),
    [
        ("CHAR(3)", ["a", "a ", "b"]),
        (
            "TIMESTAMP(3)",
            ["1500-01-01 00:00:00.000", "1969-12-31 23:59:59.999", "2024-01-01 00:00:00.000"],
        ),
    ],
)
def test_keys_and_partitions_that_orc_alters(lake, current_java, type_, values):
    """Java reads a partition column from the manifest, and a key as the file has it."""
    fields = [{"id": n, "name": name, "type": f"{type_} NOT NULL"} for n, name in enumerate("pk")]
    schema = {"version": 3, "id": 0, "fields": fields, "highestFieldId": 1, "partitionKeys": ["p"]}
    schema |= {"primaryKeys": ["p", "k"], "options": {"file.format": "orc", "bucket": "3"}}
    current_java.do("create", lake, "default.t", schema=schema)
    current_java.write(lake, "default.t", [{"p": value, "k": value} for value in values])
    assert_same_reads(current_java, lake, [("t", {"scan.snapshot-id": 1})])
    check_pruning(lake, "t", seed=1, count=30)
