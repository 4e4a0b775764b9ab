"""Paimon's readers get MySQL's rows from a table that Silt synced."""

import pytest

from harness import Lake, silt

pytestmark = pytest.mark.every_peer

DATABASE = "interop"
AS_TEXT = """
    SELECT id, name, CAST(price AS CHAR), weight, CAST(born AS CHAR), CAST(seen AS CHAR),
           LOWER(HEX(photo)), code, visits, note
    FROM items ORDER BY id
"""


def values(key, turn):
    return (
        f"({key}, '货物 {key} 🙂', {key}.{turn:02}, {key} / 8, '1969-12-{1 + key % 28}', "
        f"'2024-02-29 12:00:{turn:02}.{key:06}', x'00ff{key % 256:02x}', 'c', {turn})"
    )


@pytest.fixture(scope="module", params=["sync", "mysql_sync_table"])
def synced(request, mysql84, tmp_path_factory):
    """A lake and MySQL's rows, after updates, deletes, compactions and changes of the schema."""
    lake = Lake(tmp_path_factory.mktemp("synced"))
    if request.param == "sync":  # fixed buckets
        command = ["sync", mysql84.url(DATABASE), lake.path, "--table-conf", "bucket=2"]
    else:  # dynamic buckets
        source = {
            "hostname": mysql84.host,
            "port": mysql84.port,
            "username": mysql84.user,
            "password": mysql84.password,
            "database-name": DATABASE,
            "table-name": "items",
        }
        command = ["mysql_sync_table", "--warehouse", lake.path, "--database", DATABASE]
        command += ["--table", "items", "--table_conf", "dynamic-bucket.target-row-num=400"]
        command += [f"--mysql_conf={key}={value}" for key, value in source.items()]

    def change(*statements):
        mysql84.execute(*statements, database=DATABASE)
        silt(*command, "--once")

    mysql84.execute(f"DROP DATABASE IF EXISTS {DATABASE}", f"CREATE DATABASE {DATABASE}")
    change(
        "CREATE TABLE items (id BIGINT PRIMARY KEY, name VARCHAR(40), price DECIMAL(10, 2), "
        "weight DOUBLE, born DATE, seen DATETIME(6), photo BLOB, code CHAR(2), visits INT)",
        "INSERT INTO items VALUES " + ", ".join(values(key, 0) for key in range(600)),
    )
    for turn in range(1, 8):
        change(
            f"INSERT INTO items VALUES {values(1000 + turn, turn)}",
            f"UPDATE items SET price = price + 1, name = NULL WHERE id % 11 = {turn}",
            f"DELETE FROM items WHERE id % 50 = {turn}",
        )
    change(
        "ALTER TABLE items ADD COLUMN note VARCHAR(20), MODIFY visits BIGINT",
        "UPDATE items SET note = 'late', visits = 5000000000 WHERE id % 9 = 0",
        "UPDATE items SET id = id + 5000 WHERE id % 13 = 0",
        "DELETE FROM items WHERE id % 17 = 0",
    )
    kinds = [snapshot["commitKind"] for snapshot in lake.snapshots("items", DATABASE)]
    assert "COMPACT" in kinds
    return lake, mysql84.execute(AS_TEXT, database=DATABASE)


def as_tuples(rows):
    return sorted((tuple(row.values()) for row in rows), key=lambda row: row[0])


def test_a_batch_read_gives_mysqls_rows(synced, reader):
    lake, expected = synced
    assert len(expected) > 400
    assert as_tuples(reader.read(lake, f"{DATABASE}.items")) == expected


def test_a_streaming_read_adds_up_to_mysqls_rows(synced, java):
    lake, expected = synced
    rows = {}
    for change in java.follow(lake, f"{DATABASE}.items"):
        if change.pop("op").startswith("+"):
            rows[change["id"]] = change
        else:
            rows.pop(change["id"], None)
    assert as_tuples(rows.values()) == expected
