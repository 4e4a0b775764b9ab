"""Silt follows what Java writes, and each goes on from the other's consumer."""

import contextlib
import json

import pytest

from mysql_sql import STREAMING, Script

T = "default.t"
KEEP_ONE = {"snapshot.num-retained.min": "1", "snapshot.num-retained.max": "1"}


def create(lake, producer):
    options = f"'bucket' = '2', 'changelog-producer' = '{producer}'"
    lake.sql(f"CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v INT) WITH ({options})")


def rows(*changes):
    return [dict(zip(("op", "id", "v"), change, strict=True)) for change in changes]


def by_key(changes):
    return sorted(changes, key=lambda change: change[1])


@pytest.mark.parametrize("producer", ["none", "input", "lookup", "full-compaction"])
def test_a_stream_has_javas_changes(java, lake, producer):
    create(lake, producer)
    compact = producer == "full-compaction"
    java.write(lake, T, rows(("+I", 1, 1), ("+I", 2, 2)))
    java.write(lake, T, compact=compact)
    # Until their compaction, these rows are in no computed changelog.
    java.write(lake, T, rows(("-U", 1, 1), ("+U", 1, 3)), options={"write-only": "true"})
    with contextlib.closing(Script(lake, "SELECT * FROM t")) as query:
        query.until(lambda: len(query.changes) == 2, "the first read")
        first = [(row["op"], row["id"], row["v"]) for row in java.do("follow", lake, T)]
        assert sorted(row[1:] for row in query.changes) == sorted(row[1:] for row in first)
        last = rows(("-U", 1, 3), ("+U", 1, 4), ("-D", 2, 2), ("+I", 3, 5), ("+I", 4, 6))
        java.write(lake, T, last)
        java.write(lake, T, compact=compact)
        query.until_folded((1, 4), (3, 5), (4, 6))
    theirs = by_key((row["op"], row["id"], row["v"]) for row in java.follow(lake, T))
    log = "SELECT * FROM t$audit_log /*+ OPTIONS('scan.snapshot-id' = '1') */"
    with contextlib.closing(Script(lake, log)) as query:
        query.until_equal(lambda: by_key(change[1:] for change in query.changes), theirs)


def test_consumers_are_shared_with_java(java, lake):
    create(lake, "input")
    consumer = {"consumer-id": "reader"}
    for key in 1, 2:
        java.write(lake, T, rows(("+I", key, 0)))
    java.call("Upkeep", lake, T, chore="consume", snapshot=2, options=consumer)
    file = lake.table_path("t") / "consumer" / "consumer-reader"
    script = "SELECT * FROM t /*+ OPTIONS('consumer-id' = 'reader') */"
    with contextlib.closing(Script(lake, script)) as query:
        query.until(lambda: json.loads(file.read_text())["nextSnapshot"] == 3, "the consumer")
        query.until_folded((2, 0))
    for key in 3, 4:
        java.write(lake, T, rows(("+I", key, 0)))
    assert java.call("Upkeep", lake, T, chore="expire", options=KEEP_ONE) == 2
    assert [row["id"] for row in java.do("follow", lake, T, options=consumer)] == [3, 4]


def test_a_read_ends_at_javas_watermark(current_java, lake):
    create(lake, "none")
    for key in 1, 2:
        current_java.write(lake, T, rows(("+I", key, 0)))
        current_java.call("Upkeep", lake, T, chore="commit", watermark=key * 10)
    current_java.write(lake, T, rows(("+I", 3, 0)))
    hint = "OPTIONS('scan.snapshot-id' = '1', 'scan.bounded.watermark' = '15')"
    assert [row["id"] for row in lake.rows(f"{STREAMING} SELECT * FROM t /*+ {hint} */")] == [1, 2]
