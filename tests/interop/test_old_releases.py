"""Tables from Paimon 0.5 to 0.8, whose defaults and metadata differ from today's."""

import pytest

from conditions import check_pruning
from every_type import COLUMNS, by_id, create, rows_of, without
from peers import JavaPaimon

ROWS = rows_of(COLUMNS)


@pytest.fixture(
    scope="module", params=["0.5.0-incubating", "0.6.0-incubating", "0.7.0-incubating", "0.8.2"]
)
def old(request):
    peer = JavaPaimon(request.param, main="OldPeer")
    yield peer
    peer.close()


def reads_new_manifests(peer):
    """0.5 takes a manifest's fields by position, and fails on those that were added since."""
    return not peer.version.startswith("0.5")


@pytest.mark.parametrize("key", [["id"], []], ids=["key", "append"])
def test_silt_and_an_old_release_take_turns_with_default_options(lake, old, current_java, key):
    create(old, lake, "t", COLUMNS, {}, key=key)
    old.write(lake, "default.t", ROWS[:8])
    assert lake.rows("SELECT * FROM t ORDER BY id") == ROWS[:8]
    check_pruning(lake, "t", seed=2, count=30)

    create(current_java, lake, "more", COLUMNS, {"bucket": "1"})
    current_java.write(lake, "default.more", ROWS)
    lake.sql(
        f"""ALTER TABLE t SET ('snapshot.time-retained' = '2 h');
        INSERT INTO t SELECT * FROM more WHERE id >= {4 if key else 8}"""
    )
    assert {file.suffix for file in lake.table_path("t").glob("bucket-*/*")} == {".orc"}
    peer = old if reads_new_manifests(old) else current_java
    assert by_id(peer.read(lake, "default.t")) == ROWS

    extra = ROWS[0] | {"id": 99}
    peer.write(lake, "default.t", [extra], compact=bool(key))
    assert lake.rows("SELECT * FROM t ORDER BY id") == [*ROWS, extra]
    assert by_id(current_java.read(lake, "default.t")) == [*ROWS, extra]


@pytest.mark.parametrize("name", ["orc", "parquet", "avro"])
def test_deletes_and_partitions_of_an_old_release(lake, old, current_java, name):
    columns = {"day": ("DATE NOT NULL", []), "note": ("STRING", [])}
    options = {"bucket": "2", "file.format": name}
    create(old, lake, "t", columns, options, key=["day", "id"], partition=["day"])
    rows = [{"id": n, "day": f"2024-01-0{1 + n % 2}", "note": "old"} for n in range(10)]
    old.write(lake, "default.t", rows)
    # These releases do not count a file's deletes, and this partition's file holds nothing else.
    deletes = [rows[0], {"id": 50, "day": "2024-01-03"}]
    old.write(lake, "default.t", [row | {"op": "-D"} for row in deletes])
    assert lake.rows("SELECT * FROM t ORDER BY id") == rows[1:]
    assert lake.values("SELECT COUNT(*) FROM t") == [(9,)]
    if name == "avro":
        return

    lake.sql(";".join(f"INSERT INTO t VALUES (1, DATE '2024-01-02', 'v{n}')" for n in range(7)))
    assert "COMPACT" in [snapshot["commitKind"] for snapshot in lake.snapshots("t")]
    peer = old if reads_new_manifests(old) else current_java
    assert by_id(peer.read(lake, "default.t")) == [rows[1] | {"note": "v6"}, *rows[2:]]


@pytest.mark.parametrize("name", ["parquet", "avro"])
def test_the_types_of_an_old_release_in_its_other_formats(lake, old, name):
    """Their Parquet has no nested types; their Avro no nanoseconds, and only texts as map keys."""
    nested = [column for column, (kind, _) in COLUMNS.items() if not isinstance(kind, str)]
    columns = without(*(nested if name == "parquet" else ["wall9", "instant9", "names"]))
    if name == "avro" and old.version < "0.7":  # nor instants
        del columns["instant3"], columns["instant6"]
    create(old, lake, "t", columns, {"file.format": name})
    old.write(lake, "default.t", rows_of(columns))
    assert lake.rows("SELECT * FROM t ORDER BY id") == rows_of(columns)
    check_pruning(lake, "t", seed=1, count=30)


@pytest.mark.parametrize("old", ["0.8.2"], indirect=True)
def test_deletion_vectors_of_the_first_release_that_has_them(lake, old):
    create(old, lake, "t", {"n": ("INT", [])}, {"bucket": "1", "deletion-vectors.enabled": "true"})
    old.write(lake, "default.t", [{"id": n, "n": 0} for n in range(2000)])
    old.write(lake, "default.t", [{"id": 1, "n": 1}, {"id": 2, "op": "-D"}])
    assert list(lake.table_path("t").glob("index/*"))
    lake.sql("DELETE FROM t WHERE id = 3")
    rows = [{"id": n, "n": int(n == 1)} for n in range(2000) if n not in (2, 3)]
    assert lake.rows("SELECT * FROM t ORDER BY id") == rows
    assert by_id(old.read(lake, "default.t")) == rows
