"""Paimon reads the tables that `silt sql` writes."""

import pytest


def by_id(rows):
    return sorted(rows, key=lambda row: row["id"])


@pytest.mark.parametrize("options", ["'bucket' = '3'", "'dynamic-bucket.target-row-num' = '4'"])
def test_upserts_and_compactions(lake, reader, options):
    lake.sql(
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, note STRING, price DECIMAL(20, 2)) "
        f"WITH ({options}, 'manifest.merge-min-count' = '3', 'snapshot.num-retained.min' = '2', "
        "'snapshot.num-retained.max' = '6')"
    )
    expected, statements = {}, []
    for turn in range(12):
        rows = {key: (f"turn {turn}", f"{key}.50") for key in range(turn, turn + 9)}
        values = ", ".join(f"({key}, '{note}', {price})" for key, (note, price) in rows.items())
        statements.append(f"INSERT INTO t VALUES {values}")
        expected |= rows
    lake.sql(";".join(statements))

    assert "COMPACT" in [snapshot["commitKind"] for snapshot in lake.snapshots("t")]
    assert by_id(reader.read(lake, "default.t")) == [
        {"id": key, "note": note, "price": price} for key, (note, price) in sorted(expected.items())
    ]


def test_a_large_first_file_is_lifted_and_not_written_again(lake, reader):
    expected = {key: f"note {key * 7919 % 10007}" for key in range(5000)}
    lake.sql(
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, note STRING) "
        "WITH ('bucket' = '1', 'target-file-size' = '256 kb');"
        "INSERT INTO t VALUES " + ", ".join(str(row) for row in expected.items())
    )
    files = "SELECT file_path, level FROM `t$files` ORDER BY level"
    [(first, _)] = lake.values(files)
    lake.sql(
        "DELETE FROM t WHERE id = 0;"
        + ";".join(f"INSERT INTO t VALUES ({key}, 'new')" for key in (1, 2, 3))
    )
    del expected[0]
    expected |= dict.fromkeys((1, 2, 3), "new")

    (_, newer_level), oldest = lake.values(files)
    assert (newer_level, oldest) == (4, (first, 5))
    assert by_id(reader.read(lake, "default.t")) == [
        {"id": key, "note": note} for key, note in expected.items()
    ]


@pytest.mark.parametrize("options", ["'bucket' = '7'", "'dynamic-bucket.target-row-num' = '10'"])
def test_java_finds_each_key_where_silt_put_it(lake, java, options):
    lake.sql(
        "CREATE TABLE t (id STRING, n BIGINT, note STRING, PRIMARY KEY (id, n) NOT ENFORCED) "
        f"WITH ({options})"
    )
    keys = [("k" * (n % 13) + str(n), n) for n in range(50)]
    lake.sql("INSERT INTO t VALUES " + ", ".join(f"('{k}', {n}, 'silt')" for k, n in keys))
    rows = by_id({"id": k, "n": n, "note": "java"} for k, n in keys)
    java.write(lake, "default.t", rows)

    assert by_id(java.read(lake, "default.t")) == rows
    assert by_id(lake.rows("SELECT * FROM t")) == rows


@pytest.mark.parametrize("options", ["'bucket' = '2'", "'dynamic-bucket.target-row-num' = '3'"])
def test_java_goes_on_after_overwrites_and_dropped_partitions(lake, java, options):
    values = ", ".join(f"({key % 3}, {key}, 'old')" for key in range(18))
    lake.sql(f"""CREATE TABLE t (p INT, id INT, v STRING, PRIMARY KEY (p, id) NOT ENFORCED)
        PARTITIONED BY (p) WITH ({options}); INSERT INTO t VALUES {values};
        ALTER TABLE t DROP PARTITION (p = 0);
        INSERT OVERWRITE t SELECT p, id, 'new' FROM t WHERE p = 1 AND id > 4""")
    rows = [{"p": key % 3, "id": key, "v": "old"} for key in range(2, 18, 3)]
    rows += [{"p": 1, "id": key, "v": "new"} for key in range(7, 18, 3)]
    assert by_id(java.read(lake, "default.t")) == by_id(rows)

    rows = [{"p": key % 3, "id": key, "v": "java"} for key in range(18)]
    java.write(lake, "default.t", rows)
    assert by_id(java.read(lake, "default.t")) == by_id(lake.rows("TABLE t")) == rows
    lake.sql("TRUNCATE TABLE t")
    assert java.read(lake, "default.t") == []


def test_java_writes_to_buckets_that_silt_has_rescaled(lake, java):
    values = ", ".join(f"({key}, 'silt')" for key in range(20))
    lake.sql(f"""CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING) WITH ('bucket' = '2');
        INSERT INTO t VALUES {values}; ALTER TABLE t SET ('bucket' = '5');
        INSERT OVERWRITE t TABLE t""")
    rows = [{"id": key, "v": "java"} for key in range(20)]
    java.write(lake, "default.t", rows)
    assert by_id(java.read(lake, "default.t")) == by_id(lake.rows("TABLE t")) == rows
