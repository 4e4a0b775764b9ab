"""The reading of a whole table: in the background, at a rate, and from where it was killed."""

import json
import re

import pytest

from sync_load import in_background

ROWS = 3000
SLOWLY = ["--interval", "10ms", "--copy-rate", "1500"]
STALLED = ["--interval", "10ms", "--copy-rate", "100"]

KEYS = {
    "dense": ("k INT", "k", "n"),
    "sparse": ("k BIGINT", "k", "n * n * n - 1000000"),
    "descending": ("a INT, k INT", "a, k DESC", "n % 3, n"),
    "caseless": (
        "k VARCHAR(9) COLLATE utf8mb4_general_ci",
        "k",
        "CONCAT(ELT(n % 3 + 1, 'é', 'E', '_'), n)",
    ),
    "float": ("k FLOAT", "k", "n / 7 + 1"),
    "labels and bits": ("a SET('z', 'a'), k BIT(13)", "a, k", "n % 4, n"),
    "prefix": ("k BLOB", "k(9)", "UNHEX(MD5(CONCAT(n)))"),
}


def saved_bound(source):
    """How far the last commit says that the copy has got."""
    snapshots = source.snapshots() if source.lake.table_path("t", source.name).exists() else []
    state = snapshots[-1].get("properties", {}).get("silt.state") if snapshots else None
    return state and json.loads(state)["streams"][0].get("progress")


def copied_rows(log):
    return int(re.search(r"copied \S+\.t: (\d+) rows", log)[1])


@pytest.mark.parametrize("kind", KEYS)
def test_a_killed_copy_resumes_at_its_chunk(source84, kind):
    columns, key, values = KEYS[kind]
    source84.execute(f"CREATE TABLE t ({columns}, n INT, PRIMARY KEY ({key}))")
    source84.fill("t", ROWS, f"{values}, n")
    threads = "1" if kind in ("sparse", "descending") else "3"  # one reads in pages
    running = source84.launch(source84.sync_command(*SLOWLY, "--copy-threads", threads))
    running.until(lambda: saved_bound(source84), "a chunk to be saved")
    running.kill()
    assert source84.lake_values() == []
    source84.execute("DELETE FROM t WHERE n % 10 = 0", "UPDATE t SET n = -n WHERE n % 10 = 1")
    log = source84.sync()
    assert "from where an earlier run stopped" in log and copied_rows(log) < ROWS * 0.9
    source84.assert_equal()


@pytest.fixture
def big(source):
    source.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT)", "CREATE TABLE u (id INT PRIMARY KEY)"
    )
    source.fill("t", ROWS * 10, "n, n")
    return source


def test_a_slow_copy_holds_up_neither_other_tables_nor_ddl(big):
    running = big.launch(big.sync_command(*STALLED, "--copy-threads", "3"))
    running.until(lambda: saved_bound(big), "a chunk to be saved")
    sessions = "SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE USER = 'cdc'"
    running.until(lambda: big.execute(sessions)[0][0] >= 3 + 2, "three readers")
    big.execute("INSERT INTO u VALUES (1)")
    big.await_equal(running, "u")
    # This would time out if a transaction or a statement of the copy lasted.
    big.execute("SET lock_wait_timeout = 20", "ALTER TABLE t ADD m INT DEFAULT 1, DROP n")
    running.until_logged("again")
    assert f"copied {big.name}.t" not in running.stop()
    big.sync()
    big.assert_equal()


def test_ddl_while_the_copy_is_down_starts_it_over(big):
    running = big.launch(big.sync_command(*STALLED))
    running.until(lambda: saved_bound(big), "a chunk to be saved")
    running.stop()
    # The definition ends up as it was, and the rows do not.
    big.execute("ALTER TABLE t DROP n", "ALTER TABLE t ADD n INT")
    big.sync()
    big.assert_equal()


def test_a_copy_whose_files_were_removed_starts_over(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    source84.fill("t", ROWS, "n")
    running = source84.launch(source84.sync_command(*STALLED))
    running.until(lambda: saved_bound(source84), "a chunk to be saved")
    running.stop()
    for file in source84.lake.table_path("t", source84.name).glob("bucket-*/*"):
        file.unlink()
    assert copied_rows(source84.sync()) == ROWS
    source84.assert_equal()


def test_a_table_without_a_key_keeps_its_duplicates_under_writes_and_kills(source):
    source.execute("CREATE TABLE t (a INT, b VARCHAR(5))")
    source.fill("t", ROWS, "n % 50, IF(n % 3, 'x', NULL)")

    def shuffle(cursor, r):
        cursor.execute("BEGIN")
        gone = cursor.execute(f"DELETE FROM t WHERE a = {r.randrange(50)} LIMIT 2")
        cursor.executemany("INSERT INTO t VALUES (%s, 'X')", [r.randrange(50)] * gone)
        cursor.execute(f"UPDATE t SET b = NULL WHERE a = {r.randrange(50)} LIMIT 3")
        cursor.execute("COMMIT")

    with in_background(source, shuffle):
        for _ in range(3):
            running = source.start()
            wanted = source.snapshots()[-1]["id"] + 2
            running.until(lambda n=wanted: source.snapshots()[-1]["id"] >= n, "more commits")
            running.kill()
            assert "again" not in running.log
            assert source.lake_values(columns="COUNT(*)") == [(ROWS,)]
    source.sync()
    source.assert_equal()


def test_an_xa_transaction_that_is_undecided_across_a_restart(source):
    source.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    source.sync()
    with source.server.connect(source.name) as connection:
        for statement in "XA START 'b'", "INSERT INTO t VALUES (1)", "XA END 'b'", "XA PREPARE 'b'":
            connection.query(statement)
        source.execute("INSERT INTO t VALUES (2)")
        source.sync()
        assert source.lake_values() == [(2,)]
        connection.query("XA COMMIT 'b'")
    assert "again" not in source.sync()
    assert source.lake_values() == [(1,), (2,)]
