"""Paimon reads what UPDATE and DELETE leave, and follows their changes."""

import pytest

KEY = ", PRIMARY KEY (p, id) NOT ENFORCED"


def create(lake, key, options):
    lake.sql(f"""CREATE TABLE t (p INT, id INT, s STRING{key}) PARTITIONED BY (p) WITH ({options});
        INSERT INTO t VALUES (0, 1, 'a'), (0, 2, 'b'), (0, 3, 'c'), (1, 4, 'd')""")


def change(lake):
    lake.sql("""UPDATE t SET s = s || '!' WHERE id = 2; DELETE FROM t WHERE s = 'c';
        DELETE FROM t WHERE p = 1""")


def read(reader, lake):
    return sorted((row["id"], row["s"]) for row in reader.read(lake, "default.t"))


@pytest.mark.parametrize(
    ("key", "options"),
    [
        ("", "'bucket' = '-1'"),
        (KEY, "'bucket' = '-1'"),
        (KEY, "'bucket' = '1', 'deletion-vectors.enabled' = 'true'"),
    ],
)
def test_paimon_reads_the_rows(lake, reader, key, options):
    create(lake, key, options)
    change(lake)
    assert read(reader, lake) == [(1, "a"), (2, "b!")]


@pytest.mark.parametrize(
    ("options", "delete"),
    [
        ("'sequence.field' = 's'", True),
        (
            "'merge-engine' = 'partial-update', 'partial-update.remove-record-on-delete' = 'true'",
            True,
        ),
        ("'merge-engine' = 'partial-update'", False),
    ],
)
def test_java_merges_the_changes_alike(lake, current_java, options, delete):
    create(lake, KEY, f"'bucket' = '1', {options}")
    lake.sql("UPDATE t SET s = s || '!' WHERE id = 2" + "; DELETE FROM t WHERE id > 2" * delete)
    expected = [(1, "a"), (2, "b!"), (3, "c"), (4, "d")][: 2 if delete else 4]
    assert read(current_java, lake) == expected
    current_java.write(lake, "default.t", compact=True)
    assert lake.values("SELECT id, s FROM t ORDER BY id") == expected


def test_java_starts_an_aggregate_afresh_after_a_delete(lake, current_java):
    lake.sql("""CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, s INT)
            WITH ('merge-engine' = 'aggregation', 'fields.s.aggregate-function' = 'sum',
                'aggregation.remove-record-on-delete' = 'true');
        INSERT INTO t VALUES (1, 10), (2, 20), (3, 30); DELETE FROM t WHERE s < 30;
        INSERT INTO t VALUES (1, 1), (3, 3)""")
    assert read(current_java, lake) == [(1, 1), (3, 33)]


@pytest.mark.parametrize("producer", ["none", "input", "lookup", "full-compaction"])
def test_java_follows_the_changes(lake, java, producer):
    forced = "'delete.force-produce-changelog' = 'true'"
    create(lake, KEY, f"'bucket' = '1', 'changelog-producer' = '{producer}', {forced}")
    first = lake.snapshots("t")[-1]["id"] + 1
    change(lake)
    changes = [(row["op"], row["id"], row["s"]) for row in java.follow(lake, "default.t", first)]
    expected = [("-U", 2, "b"), ("+U", 2, "b!"), ("-D", 3, "c"), ("-D", 4, "d")]
    assert changes == expected[producer == "none" :]


@pytest.mark.parametrize("key", [[], ["id"]])
def test_silt_changes_javas_table_and_java_goes_on(lake, java, key):
    fields = [
        {"id": 0, "name": "id", "type": "INT NOT NULL"},
        {"id": 1, "name": "s", "type": "STRING"},
    ]
    options = {"bucket": "1", "deletion-vectors.enabled": "true"} if key else {}
    schema = {"version": 3, "id": 0, "fields": fields, "highestFieldId": 1, "partitionKeys": []}
    java.do("create", lake, "default.t", schema=schema | {"primaryKeys": key, "options": options})
    java.write(lake, "default.t", [{"id": n, "s": "old"} for n in (1, 2, 3)])
    lake.sql("UPDATE t SET s = 'new' WHERE id = 1; DELETE FROM t WHERE id = 2")
    java.write(lake, "default.t", [{"id": 4, "s": "next"}])
    expected = [(1, "new"), (3, "old"), (4, "next")]
    assert read(java, lake) == lake.values("SELECT * FROM t ORDER BY id") == expected
