"""The actions' startup modes, and taking over a table that holds rows already."""

import contextlib
import time

import pytest

from actions import binlog_end, command, run
from harness import silt, wait_for
from sync_harness import Source
from sync_load import gtid_mode
from tools.mysql_server import MySQLServer

TABLE = "CREATE TABLE t (id INT PRIMARY KEY, n INT)"
MODE, OFFSET = "scan.startup.mode", "scan.startup.specific-offset."


def hand_over(source, rows="(1, 1), (2, 2)"):
    """Gives MySQL and the lake the same rows, and the lake one more, as another writer would."""
    source.execute(TABLE, f"INSERT INTO t VALUES {rows}")
    source.lake.sql(
        f"CREATE DATABASE {source.name}; USE {source.name};"
        "CREATE TABLE t (id INT, n INT, PRIMARY KEY (id) NOT ENFORCED);"
        f"INSERT INTO t VALUES {rows}, (99, 99)"
    )
    return binlog_end(source)


@pytest.fixture(scope="module")
def own_server():
    """One whose binlog the tests may purge."""
    with MySQLServer("5.7") as server:
        yield server


def purge(source):
    def is_purged():
        source.execute(f"PURGE BINARY LOGS TO '{binlog_end(source)[OFFSET + 'file']}'")
        return len(source.execute("SHOW BINARY LOGS")) == 1

    source.execute("FLUSH BINARY LOGS")
    wait_for(is_purged, "the last reader to leave the old files")


def test_a_table_is_taken_over_from_an_offset_and_keeps_rows_that_silt_did_not_write(source):
    conf = hand_over(source)
    source.execute(
        "UPDATE t SET n = 5 WHERE id = 1",
        "FLUSH BINARY LOGS",
        "ALTER TABLE t ADD INDEX (n)",
        "CREATE TABLE IF NOT EXISTS t (other INT)",
        "DELETE FROM t WHERE id = 2",
    )
    log = run(source, table="t", conf=conf)
    assert "without a copy" in log and "copying" not in log
    assert source.lake_values() == [(1, 5), (99, 99)]

    source.execute("INSERT INTO t VALUES (3, 3)", "ALTER TABLE t ADD m INT DEFAULT 7")
    log = run(source, table="t", conf=conf)
    assert "without a copy" not in log and "again" not in log
    assert source.lake_values() == [(1, 5, 7), (3, 3, 7), (99, 99, 7)]

    source.execute("TRUNCATE t", "INSERT INTO t VALUES (4, 4, 4)")
    assert "only adds and updates" in run(source, table="t", conf=conf)
    assert [key for key, *_ in source.lake_values()] == [1, 3, 4, 99]


def test_a_delete_during_a_reread_reaches_a_table_that_was_taken_over(source84):
    conf = hand_over(source84)
    source84.fill("t", 600, "n + 100, 0")
    flags = ["--interval", "50ms", "--copy-rate", "400"]
    running = source84.launch(command(source84, *flags, table="t", conf=conf))
    running.until_logged("following")
    source84.execute("ALTER TABLE t MODIFY n SMALLINT")
    running.until_logged("only adds and updates")
    source84.execute("DELETE FROM t WHERE id IN (1, 699)", "UPDATE t SET id = 3 WHERE id = 2")
    running.until_logged("copied")
    keys = [(key,) for key in (3, *range(99, 699))]
    running.until(lambda: source84.lake_values(columns="id") == keys, "the deletes")
    running.stop()


def test_a_cascade_is_reported_where_a_copy_could_not_make_up_for_it(source84):
    source84.execute(
        "CREATE TABLE p (id INT PRIMARY KEY)",
        "CREATE TABLE t (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES p (id) ON DELETE CASCADE)",
        "INSERT INTO p VALUES (1), (2)",
        "INSERT INTO t VALUES (1), (2)",
    )
    name = source84.name
    source84.lake.sql(
        f"CREATE DATABASE {name}; CREATE TABLE {name}.t (id INT, PRIMARY KEY (id) NOT ENFORCED);"
        f"INSERT INTO {name}.t VALUES (1), (2)"
    )
    run(source84, table="t")
    source84.execute("DELETE FROM p WHERE id = 1", "DELETE FROM t WHERE id = 2")
    assert "foreign keys" in run(source84, table="t", status=1)
    assert source84.lake_values() == [(1,)]


def test_an_offset_inside_a_transaction_means_its_start(source):
    conf = hand_over(source)
    source.execute("BEGIN", "INSERT INTO t VALUES (3, 3)", "INSERT INTO t VALUES (4, 4)", "COMMIT")
    file, start = conf[OFFSET + "file"], conf[OFFSET + "pos"]
    events = source.execute(f"SHOW BINLOG EVENTS IN '{file}' FROM {start}")
    for change, message in [
        ({OFFSET + "pos": start + 1}, "no event starts at"),
        ({OFFSET + "pos": 2**40}, "ends at"),
        ({OFFSET + "file": "other.000001"}, "no binlog file other.000001"),
    ]:
        assert message in run(source, table="t", conf=conf | change, status=1)
    inside = {OFFSET + "pos": events[-2][1], OFFSET + "skip-events": 2}
    assert "skip-events" in run(source, table="t", conf=conf | inside)
    assert [key for key, _ in source.lake_values()] == [1, 2, 3, 4, 99]


def test_an_offset_after_a_compressed_transaction_leaves_that_out(source84):
    source84.execute(TABLE, "SET binlog_transaction_compression = ON", "INSERT INTO t SET id = 1")
    conf = binlog_end(source84)
    run(source84, table="t", into="idle", conf=conf)
    source84.execute("SET binlog_transaction_compression = ON", "INSERT INTO t SET id = 2")
    run(source84, table="t", conf=conf)
    assert source84.lake_values("idle") == [] and source84.lake_values() == [(2, None)]


@pytest.mark.parametrize(
    "change",
    [
        ["ALTER TABLE t MODIFY n INT FIRST"],
        ["CREATE TABLE u (n INT, id INT PRIMARY KEY)", "RENAME TABLE t TO old, u TO t"],
    ],
)
def test_rows_from_before_a_change_of_columns_are_not_misread(source84, change):
    conf = hand_over(source84)
    source84.execute("INSERT INTO t VALUES (3, 30)", *change)
    after = binlog_end(source84)
    source84.execute("INSERT INTO t (id, n) VALUES (4, 40)")
    error = run(source84, table="t", conf=conf, status=1)
    assert f"at {after[OFFSET + 'file']}:{after[OFFSET + 'pos']}, once" in error
    run(source84, table="t", conf=after)
    assert source84.lake_values() == [(1, 1), (2, 2), (4, 40), (99, 99)]


def test_a_change_before_any_row_is_passed_over(source84):
    conf = hand_over(source84)
    source84.execute("ALTER TABLE t ADD m INT FIRST", "INSERT INTO t VALUES (7, 3, 3)")
    assert "starts after the ALTER TABLE" in run(source84, table="t", conf=conf)
    assert source84.lake_values() == [(1, 1, None), (2, 2, None), (3, 3, 7), (99, 99, None)]


def test_latest_offset_misses_nothing_after_its_first_start(source):
    source.execute(TABLE, "INSERT INTO t VALUES (1, 1)")
    conf = {MODE: "latest-offset"}
    running = source.launch(command(source, "--interval", "1h", conf=conf))
    running.until_logged("following")
    running.kill()
    source.execute(
        "INSERT INTO t VALUES (2, 2)", "CREATE TABLE u LIKE t", "INSERT INTO u VALUES (3, 3)"
    )
    assert "copying" not in run(source, conf=conf)
    assert (source.lake_values(), source.lake_values("u")) == ([(2, 2)], [(3, 3)])
    source.execute("TRUNCATE t")
    run(source, conf=conf)
    assert source.lake_values() == []


def test_snapshot_copies_and_ends(source84):
    source84.execute(TABLE, "INSERT INTO t VALUES (1, 1)")
    silt(*command(source84, table="t", conf={MODE: "snapshot"}))
    source84.assert_equal()


def test_earliest_offset_takes_what_the_binlog_has(own_server, lake):
    with Source(own_server, lake) as source:
        source.execute(TABLE, "INSERT INTO t VALUES (1, 1)")
        early = binlog_end(source)
        purge(source)
        source.execute(
            "INSERT INTO t VALUES (2, 2)",
            "CREATE TABLE altered LIKE t",
            "INSERT INTO altered VALUES (1, 1)",
            "ALTER TABLE altered ADD m INT FIRST",
        )
        assert "no binlog file" in run(source, conf=early, status=1)
        log = run(source, conf={MODE: "earliest-offset"})
        assert "altered was created and then altered after the start, so it is copied" in log
        assert source.lake_values() == [(2, 2)]
        source.assert_equal("altered")

        source.execute("CREATE TABLE late LIKE t", "INSERT INTO late VALUES (1, 1)")
        assert "new to this sync are copied" in run(source, conf=early)
        source.assert_equal("late")


def test_timestamp_starts_with_that_second(own_server, lake):
    def at(time_ms):
        return {MODE: "timestamp", "scan.startup.timestamp-millis": time_ms}

    with Source(own_server, lake) as source:
        purge(source)
        source.execute(TABLE, "INSERT INTO t VALUES (1, 1)")
        second = int(time.time()) + 1
        wait_for(lambda: time.time() > second + 0.1, "the next second")
        source.execute("INSERT INTO t VALUES (2, 2)", "FLUSH LOGS", "INSERT INTO t VALUES (3, 3)")
        assert "goes back to" in run(source, conf=at(1000), status=1)
        assert "still to come" in run(source, conf=at(second * 10**6), status=1)
        run(source, conf=at(second * 1000 + 50))
        assert source.lake_values() == [(2, 2), (3, 3)]


def test_a_gtid_set_names_the_offset(source):
    is_mariadb = source.server.is_mariadb
    has_gtids = is_mariadb or source.execute("SELECT @@gtid_mode") == [("ON",)]
    with contextlib.nullcontext() if has_gtids else gtid_mode(source.server, "ON"):
        hand_over(source)
        variable = "gtid_binlog_pos" if is_mariadb else "gtid_executed"
        [(executed,)] = source.execute(f"SELECT @@global.{variable}")
        source.lake.sql(f"DELETE FROM {source.lake_name('t')} WHERE id = 1")
        source.execute("DELETE FROM t WHERE id = 2", "FLUSH LOGS", "INSERT INTO t VALUES (3, 3)")
        conf = {MODE: "specific-offset", OFFSET + "gtid-set": executed + "00"}
        assert "lacks transactions" in run(source, table="t", conf=conf, status=1)
        run(source, table="t", conf=conf | {OFFSET + "gtid-set": executed})
        assert source.lake_values() == [(3, 3), (99, 99)]
