"""Nothing is lost or doubled: by kills, rivals, concurrent writes or a binlog that is gone."""

import json
import random
import signal
import threading
import time

import pytest

from harness import wait_for
from sync_harness import VERSIONS, Source
from sync_load import (
    ACCOUNTS,
    binlog_end,
    gtid_mode,
    in_background,
    open_accounts,
    purge_old_binlogs,
    reset_binlog,
    setting,
    transfer,
)
from tools.mysql_server import MySQLServer


def assert_consistent(source):
    totals = source.lake_values(columns="COUNT(*), SUM(balance)")
    assert totals in ([(0, None)], [(ACCOUNTS, ACCOUNTS * 100)])


def test_every_commit_is_a_state_of_the_source_despite_writes_and_kills(source):
    open_accounts(source)
    chunks = {"scan.incremental.snapshot.chunk.size": 100}
    command = source.action_command("--interval", "20ms", **chunks)
    r = random.Random(3)
    with in_background(source, transfer):
        running = source.launch(command)
        running.until_logged("copying")
        for _ in range(6):
            running.kill()
            assert_consistent(source)
            wanted = source.snapshots()[-1]["id"] + r.randint(1, 8)
            running = source.launch(command)
            running.until(lambda n=wanted: source.snapshots()[-1]["id"] >= n, "more commits")
        running.until_logged("following")
    source.await_equal(running)
    running.stop()


def test_a_resumed_sync_writes_each_change_once(source84):
    source84.execute("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY)")
    running = source84.start()
    with in_background(source84, lambda cursor, _: cursor.execute("INSERT INTO t VALUES ()")):
        for _ in range(4):
            wanted = source84.snapshots()[-1]["id"] + 2
            running.until(lambda n=wanted: source84.snapshots()[-1]["id"] >= n, "more commits")
            running.kill()
            running = source84.start()
    source84.await_equal(running)
    assert "copying" not in running.stop()
    appended = [s["deltaRecordCount"] for s in source84.snapshots() if s["commitKind"] == "APPEND"]
    assert [(sum(appended),)] == source84.execute("SELECT COUNT(*) FROM t")


def test_random_ddl_and_kills_end_in_equality(source):
    source.execute("CREATE TABLE t (id INT PRIMARY KEY, c0 INT)")
    source.fill("t", 500, "n, n")
    r, columns = random.Random(11), ["c0"]
    running = source.start()
    for step in range(1, 41):
        old, new = r.choice(columns), f"c{step}"
        change = r.choice(["add", "default", "rename", "widen", "drop"][: 4 + (len(columns) > 1)])
        clause = {
            "add": f"ADD {new} SMALLINT AFTER {old}",
            "default": f"ADD {new} INT DEFAULT {step} FIRST",
            "rename": f"CHANGE {old} {new} BIGINT",
            "widen": f"MODIFY {old} BIGINT FIRST",
            "drop": f"DROP {old}",
        }[change]
        columns += [new] if change in ("add", "default", "rename") else []
        columns = [c for c in columns if c != old or change not in ("rename", "drop")]
        source.execute(
            f"ALTER TABLE t {clause}",
            f"UPDATE t SET {r.choice(columns)} = {step} WHERE id % 9 = {step % 9}",
        )
        if step % 8 == 0:
            running.kill()
            running = source.launch(source.sync_command("--interval", "20ms"))
    source.await_equal(running)


def test_a_table_that_is_being_altered_is_found(mysql57, lake):
    with Source(mysql57, lake) as source:
        source.execute("CREATE TABLE t (id INT PRIMARY KEY)")
        alter = "ALTER TABLE t FORCE, ALGORITHM = COPY"
        with in_background(source, lambda cursor, _: cursor.execute(alter)):
            for _ in range(15):
                source.sync()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_commits_and_exits_with_0(source84, number):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    running = source84.launch(source84.sync_command("--interval", "1h"))
    running.until_logged("following")
    # Each warning shows that the row before it has been read.
    source84.execute(
        "INSERT INTO t VALUES (1)", "SET binlog_format = 'STATEMENT'", "CREATE TABLE u (id INT)"
    )
    running.until_logged(f"copied {source84.name}.u")
    source84.execute(
        "INSERT INTO t VALUES (2)", "SET binlog_format = 'STATEMENT'", "INSERT INTO u VALUES (1)"
    )
    running.until_logged("logs statements")
    running.stop(number)
    source84.assert_equal()


def test_a_stop_does_not_wait_for_a_blocked_read(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)")
    running = source84.start()
    with source84.server.connect(source84.name) as holder:
        holder.query("LOCK TABLES t WRITE")
        holder.query("TRUNCATE t")
        waiting = "SELECT 1 FROM information_schema.PROCESSLIST WHERE STATE LIKE '%metadata lock'"
        running.until(lambda: source84.execute(waiting), "the sync to wait for the lock")
        running.stop()
    source84.sync()
    assert source84.lake_values() == []


def test_a_second_run_takes_over_and_the_first_exits_with_1(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    first = source84.start()
    second = source84.start()
    assert "newer run" in first.wait(1)
    source84.execute("INSERT INTO t VALUES (1)")
    source84.await_equal(second)


def test_xa_that_was_prepared_before_the_start(source):
    source.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    with source.server.connect(source.name) as connection:
        for statement in (
            "XA START 'a'",
            "INSERT INTO t VALUES (1)",
            "XA END 'a'",
            "XA PREPARE 'a'",
        ):
            connection.query(statement)
        source.sync()
        assert source.lake_values() == []
        connection.query("XA COMMIT 'a'")
    assert "XA transaction" in source.sync()
    assert source.lake_values() == [(1,)]


def test_a_table_that_someone_else_altered_is_read_again(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1)")
    source84.sync()
    folder = source84.lake.table_path("t", source84.name) / "schema"
    renamed = (folder / "schema-0").read_text().replace('"n"', '"m"')
    (folder / "schema-1").write_text(json.dumps({**json.loads(renamed), "id": 1}))
    assert "its columns changed after its last commit" in source84.sync()
    source84.assert_equal()


@pytest.fixture(scope="module", params=VERSIONS)
def own_server(request):
    """For tests that change the whole server."""
    with MySQLServer(request.param, ["--sync-binlog=1", "--loose-gtid-mode=OFF"]) as server:
        yield server


@pytest.fixture
def own(own_server, lake):
    with Source(own_server, lake) as source:
        source.execute("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY)")
        yield source


@pytest.fixture
def not_mariadb(own):
    if own.server.is_mariadb:
        pytest.skip("MariaDB has no such setting")


@pytest.mark.usefixtures("not_mariadb")
@pytest.mark.parametrize("mode", ["OFF", "ON"])
def test_a_commit_that_is_logged_but_not_yet_visible_is_not_lost(own, mode):
    with gtid_mode(own.server, mode):
        with setting(own.server, "binlog_group_commit_sync_delay", 1000000):
            before = binlog_end(own.server)
            writer = threading.Thread(target=own.execute, args=["INSERT INTO t VALUES (1)"])
            writer.start()
            wait_for(lambda: binlog_end(own.server) != before, "the row to be logged")
            own.sync()
            writer.join()
        assert own.lake_values() == [(1,)]
        own.execute("INSERT INTO t VALUES (2)")
        assert "copying" not in own.sync()
        own.assert_equal()


@pytest.mark.usefixtures("not_mariadb")
def test_the_copy_starts_although_commits_are_always_in_flight(own):
    def insert(cursor, r):
        time.sleep(r.random() / 20)
        cursor.execute("INSERT INTO t VALUES ()")

    with (
        setting(own.server, "binlog_group_commit_sync_delay", 100000),
        in_background(own, insert, count=6),
    ):
        wait_for(lambda: own.execute("SELECT 1 FROM t"), "the first commits")
        running = own.start()
    own.await_equal(running)


def test_rotation_and_checksums_that_are_switched_off(own):
    running = own.start()
    with setting(own.server, "binlog_checksum", "NONE"):
        own.execute("INSERT INTO t VALUES (1)", "FLUSH BINARY LOGS", "INSERT INTO t VALUES (2)")
        own.await_equal(running)
        running.stop()
        own.execute("INSERT INTO t VALUES (3)")
    own.execute("INSERT INTO t VALUES (4)")
    assert "copying" not in own.sync()
    own.assert_equal()


def test_a_quiet_table_keeps_up_with_the_binlog_without_snapshots(own):
    own.sync()
    running = own.start()
    snapshots = own.snapshots()
    own.execute(
        "FLUSH BINARY LOGS", "CREATE TABLE u (id INT PRIMARY KEY)", "INSERT INTO u VALUES (1)"
    )
    own.await_equal(running, "u")
    running.stop()
    assert own.snapshots() == snapshots
    purge_old_binlogs(own.server)
    assert "copying" not in own.sync()


@pytest.mark.parametrize("how", ["purge", "reset"])
def test_a_binlog_that_is_gone_is_made_up_for_by_reading_again(own, how):
    own.execute("INSERT INTO t VALUES (1), (2)")
    own.sync()
    own.execute("DELETE FROM t WHERE id = 1", "FLUSH BINARY LOGS")
    if how == "purge":
        purge_old_binlogs(own.server)
    else:
        reset_binlog(own.server)
    own.execute("INSERT INTO t VALUES (3)")
    assert "again: the binlog" in own.sync()
    own.assert_equal()


def test_a_damaged_event_is_caught_by_its_checksum(own):
    own.sync()
    own.execute("INSERT INTO t VALUES (0x41424344)")
    path = own.server.data_directory / binlog_end(own.server)[0]
    with path.open("r+b") as file:
        file.seek(file.read().rindex(b"DCBA"))
        file.write(b"X")
    error = own.sync(status=1)
    assert "fails its checksum" in error and "PURGE BINARY LOGS" in error
    assert own.lake_values() == []
    own.execute("FLUSH BINARY LOGS")
    purge_old_binlogs(own.server)
    own.sync()
    own.assert_equal()


@pytest.mark.usefixtures("not_mariadb")
def test_a_server_without_an_id_is_refused(own):
    own.execute("SET GLOBAL server_id = 0")
    try:
        error = own.sync(status=1)
    finally:
        own.execute("SET GLOBAL server_id = 1")
    assert "server_id is 0" in error and not own.lake.path.exists()


def test_a_sync_outlasts_a_restart_of_the_server(own):
    running = own.start()
    own.execute("INSERT INTO t VALUES (1)")
    own.server.restart()
    own.execute("INSERT INTO t VALUES (2)")
    own.await_equal(running)
    log = running.stop()
    assert "trying again" in log and "the source is back" in log and log.count("copying") == 1


@pytest.mark.parametrize(
    ("name", "value"), [("binlog_format", "MIXED"), ("binlog_row_image", "MINIMAL")]
)
def test_a_binlog_without_whole_rows_is_refused(own, name, value):
    with setting(own.server, name, value):
        error = own.sync(status=1)
    assert f"{name} is {value}" in error and f"fix: run SET GLOBAL {name}" in error
    assert not own.lake.path.exists()
