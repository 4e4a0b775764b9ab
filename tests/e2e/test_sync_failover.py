"""A sync moves from a primary to its replica by GTID, or says why it cannot."""

import contextlib
import json
import os

import pytest

from harness import silt, wait_for
from proxy import Proxy
from replication import two_servers
from sync_harness import Source
from sync_load import (
    ACCOUNTS,
    binlog_end,
    in_background,
    open_accounts,
    purge_old_binlogs,
    reset_binlog,
    transfer,
)
from tools.mysql_server import free_port

VERSIONS = os.environ.get("SILT_SERVERS", "8.4,mariadb").split(",")
# For tests in which the kind of GTID plays little part.
on_one_by_default = pytest.mark.parametrize(
    "both", VERSIONS if "SILT_SERVERS" in os.environ else VERSIONS[:1], indirect=True
)


@pytest.fixture(scope="module", params=VERSIONS)
def both(request):
    with two_servers(request.param) as pair:
        yield pair


@pytest.fixture
def pair(both):
    both.link()
    return both


@pytest.fixture
def source(pair, lake):
    with Source(pair.primary, lake) as source:
        yield source


def create(source, *tables):
    for table in tables:
        source.execute(
            f"CREATE TABLE {table} (id INT PRIMARY KEY, n INT)",
            f"INSERT INTO {table} VALUES (0, 0)",
        )


def stored_position(source, table="t"):
    states = [s["properties"] for s in source.snapshots(table) if s.get("properties")]
    [state] = [json.loads(text) for text in states[-1].values() if '"streams"' in text]
    return state["streams"][0]["position"]


def as_set(gtids):
    """MySQL prints all the tags of a UUID after it."""
    found = set()
    for part in gtids.replace("\n", "").split(","):
        origin, *pieces = part.split(":")
        tag = ""
        found |= {(origin,)}
        for piece in pieces:
            tag = tag if piece[0].isdigit() else piece
            found |= {(origin, tag, piece)}
    return found


def test_each_table_continues_from_its_own_position(pair, source):
    # Without a key, a row that came twice would be there twice.
    source.execute("CREATE TABLE t (n INT)", "CREATE TABLE u (n INT)")

    def write(n):
        prefix = ["DO 0"]
        if pair.is_mariadb:
            prefix = [f"SET gtid_domain_id = {n % 2}"]
        elif source.server.version in ("8.4", "9"):
            prefix = [f"SET gtid_next = 'AUTOMATIC:tag_{n % 2}'"]
        source.execute(*prefix, *(f"INSERT INTO t VALUES ({n})" for _ in range(150)))
        source.execute(f"INSERT INTO u VALUES ({n})", f"INSERT INTO t VALUES ({n})")

    write(1)
    source.execute("FLUSH BINARY LOGS")
    write(2)
    source.sync()
    assert as_set(stored_position(source)["gtids"]) == as_set(pair.executed(pair.primary))
    write(3)
    source.sync("--tables", "t")
    assert as_set(stored_position(source)["gtids"]) == as_set(pair.executed(pair.primary))
    pair.catch_up()
    pair.replica.execute("FLUSH BINARY LOGS")
    source.execute("ALTER TABLE u ADD m INT", "ALTER TABLE u DROP m")
    write(4)
    pair.catch_up()
    pair.promote(source)
    write(5)
    log = source.sync()
    assert "2 tables continue by GTID" in log and "copying" not in log and "again" not in log
    source.assert_equal("t")
    source.assert_equal("u")
    write(6)
    assert "new server" not in source.sync()
    source.assert_equal("t")
    assert as_set(stored_position(source)["gtids"]) == as_set(pair.executed(pair.replica))


@on_one_by_default
def test_a_live_sync_follows_its_address_there_and_back(pair, source):
    open_accounts(source)
    with Proxy(pair.primary) as proxy:
        source.url = proxy.url(source.name)
        running = source.start()
        with in_background(source, transfer):
            for count, server in enumerate([pair.replica, pair.primary, pair.replica], 1):
                wanted = source.snapshots()[-1]["id"] + 3
                running.until(lambda n=wanted: source.snapshots()[-1]["id"] >= n, "more commits")
                proxy.server = server
                pair.catch_up()
                proxy.cut()
                running.until(lambda n=count: running.log.count("by GTID") == n, "the failover")
                totals = source.lake_values(columns="COUNT(*), SUM(balance)")
                assert totals == [(ACCOUNTS, ACCOUNTS * 100)]
        source.await_equal(running)
        log = running.stop()
    assert log.count("1 table continues by GTID") == 3 and log.count("copying") == 1, log


@on_one_by_default
def test_the_set_stays_exact_when_the_reader_goes_back_for_a_copy(pair, source):
    pair.pause()
    create(source, "t", "u")
    source.fill("u", 300, "n + 1, n")
    source.sync("--tables", "t")

    def write(cursor, r):
        cursor.execute(f"UPDATE {r.choice('tu')} SET n = n + 1 WHERE id = 0")

    with in_background(source, write):
        running = source.start("--copy-rate", "1000")
        running.until_logged(f"copied {source.name}.u")
    source.execute("UPDATE t SET n = -1")
    source.await_equal(running)
    running.stop()
    assert as_set(stored_position(source)["gtids"]) == as_set(pair.executed(pair.primary))


def test_a_replica_that_was_behind(pair, source):
    create(source, "t")
    pair.catch_up()
    pair.pause()
    source.execute("INSERT INTO t VALUES (1, 1)")
    source.sync()
    pair.promote(source)
    source.execute("INSERT INTO t VALUES (2, 2)", "INSERT INTO t VALUES (3, 3)")
    assert "again: the new server lacks transactions that the lake has" in source.sync()
    assert source.lake_values() == [(0, 0), (2, 2), (3, 3)]


def test_a_replica_that_is_catching_up_is_waited_for(pair, source):
    create(source, "t")
    pair.catch_up()
    with pair.replica.connect(source.name) as holder:
        holder.query("BEGIN")
        holder.query("SELECT * FROM t FOR UPDATE")
        source.execute("UPDATE t SET n = 1")
        source.sync()
        source.url = pair.replica.url(source.name)
        running = source.launch(source.sync_command("--once"))
        running.until_logged("waiting for it")
    assert "1 table continues by GTID" in running.wait(0)


@pytest.mark.parametrize("is_needed", [True, False])
def test_a_replica_that_has_purged(pair, source, is_needed):
    create(source, "t")
    source.sync()
    if is_needed:
        source.execute("INSERT INTO t VALUES (1, 1)")
    pair.catch_up()
    pair.promote(source)
    source.execute("FLUSH BINARY LOGS")
    purge_old_binlogs(pair.replica)
    source.execute("INSERT INTO t VALUES (2, 2)")
    log = source.sync()
    assert ("again: the new server has purged" in log) == ("again" in log) == is_needed
    source.assert_equal()


def test_a_replica_with_transactions_of_its_own(pair, source):
    create(source, "t", "early", "late", "clash")
    pair.catch_up()
    pair.on_replica(source, "INSERT INTO early VALUES (1, 1)", "UPDATE clash SET n = 1")
    source.execute("UPDATE clash SET n = 2", "UPDATE late SET n = 2")
    pair.catch_up()
    pair.on_replica(source, "UPDATE late SET n = 3")
    source.execute("UPDATE t SET n = 4")
    source.sync()
    pair.catch_up()
    pair.promote(source)
    log = source.sync()
    assert "3 tables continue" in log and "clash again: the new server has its changes in" in log
    for table in ("t", "early", "late", "clash"):
        source.assert_equal(table)


def test_xa_that_is_prepared_on_one_and_committed_on_the_other(pair, source):
    create(source, "t")
    source.sync()
    source.execute("XA START 'Zz'", "INSERT INTO t VALUES (1, 1)", "XA END 'Zz'", "XA PREPARE 'Zz'")
    source.execute("INSERT INTO t VALUES (2, 2)")
    source.sync()
    pair.catch_up()
    pair.promote(source)
    pair.primary.execute("XA ROLLBACK 'Zz'")
    source.execute("XA COMMIT 'Zz'")
    assert "again" not in source.sync()
    assert source.lake_values() == [(0, 0), (1, 1), (2, 2)]


@on_one_by_default
def test_a_copy_starts_over(pair, source):
    create(source, "t")
    source.fill("t", 3000, "n + 1, n")
    pair.catch_up()
    pair.pause()
    source.execute("INSERT INTO t VALUES (-1, -1)")
    running = source.launch(source.sync_command("--interval", "10ms", "--copy-rate", "300"))
    running.until_logged("copying")
    running.until(lambda: "progress" in str(source.snapshots()), "a saved copy")
    running.kill()
    pair.promote(source)
    log = source.sync()
    assert "the server changed while it was being read" in log and "an earlier run" not in log
    source.assert_equal()


def test_the_same_gtids_for_other_transactions(pair, source):
    create(source, "t")
    source.execute("SET timestamp = 1000000000", "INSERT INTO t VALUES (1, 1)")
    source.sync()
    source.execute(f"DROP DATABASE {source.name}")
    pair.catch_up()
    pair.link()
    pair.primary.execute(f"CREATE DATABASE {source.name}")
    create(source, "t")
    source.execute("INSERT INTO t VALUES (2, 2)")
    pair.catch_up()
    pair.promote(source)
    log = source.sync(status=1 if pair.is_mariadb else 0)
    assert "other transactions under the same GTIDs" in log
    if pair.is_mariadb:
        assert "silt reread" in log and source.lake_values() == [(0, 0), (1, 1)]
        silt("reread", source.lake.path, f"{source.name}.t")
        source.sync()
    source.assert_equal()


@pytest.mark.parametrize("last", ["INSERT INTO t VALUES (1)", "CREATE TABLE u LIKE t"])
def test_an_unrelated_server_is_refused(pair, source, last):
    create(source, "t")
    source.sync()
    pair.catch_up()
    pair.promote(source)
    source.execute(f"DROP DATABASE {source.name}")
    reset_binlog(pair.replica)
    # To MariaDB this makes it a twin, with the same GTIDs.
    source.server.execute("SET GLOBAL server_id = 1")
    try:
        source.server.execute(f"CREATE DATABASE {source.name}")
        source.execute("CREATE TABLE t (id INT PRIMARY KEY)", "SET timestamp = 1000000000", last)
        error = source.sync(status=1)
    finally:
        source.server.execute("SET GLOBAL server_id = 2")
    assert "from another MySQL server" in error and "fix: check the address" in error
    assert source.lake_values() == [(0, 0)]


def test_the_same_data_at_another_port(pair, source):
    if not pair.is_mariadb:
        pytest.skip("only MariaDB's name depends on its port")
    source.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    source.sync()
    pair.pause()
    pair.primary.port = free_port()
    pair.primary.restart()
    source.url = pair.primary.url(source.name)
    source.execute("INSERT INTO t VALUES (1)")
    assert "1 table continues by GTID" in source.sync()
    source.assert_equal()


@on_one_by_default
def test_a_reset_under_a_live_sync(pair, source):
    create(source, "t")
    pair.pause()
    running = source.start()
    source.execute("SET sql_log_bin = 0", "DELETE FROM t")
    if pair.is_mariadb:  # it resets nothing while there are readers
        running.stop()
    began = source.execute("SELECT NOW()")
    wait_for(lambda: source.execute("SELECT NOW()") != began, "the next second")
    wait_for(lambda: try_reset(pair.primary), "the reset")
    source.fill("t", 500, "n + 1, n")
    running = source.start() if pair.is_mariadb else running
    source.await_equal(running)
    assert "again: the binlog" in running.stop()


def try_reset(server):
    with contextlib.suppress(Exception):
        reset_binlog(server)
        return True


@on_one_by_default
def test_a_restore_from_a_backup(pair, source):
    create(source, "t", "u")
    pair.pause()
    source.sync()
    primary = pair.primary
    source.execute("FLUSH BINARY LOGS")
    name, size = binlog_end(primary)
    source.execute("SET sql_log_bin = 0", "CREATE TABLE backup LIKE t")
    source.execute("SET sql_log_bin = 0", "INSERT INTO backup SELECT * FROM t")
    source.execute("INSERT INTO t VALUES (1, 1)")
    source.sync("--tables", "t")
    # As a snapshot of the disk would be: the same file, begun at the same time, but shorter.
    source.execute("SET sql_log_bin = 0", "DROP TABLE t", "RENAME TABLE backup TO t")
    primary.stop()
    os.truncate(primary.data_directory / name, size)
    primary.restart()
    source.execute("INSERT INTO t VALUES (2, 2)", "INSERT INTO u VALUES (2, 2)")
    log = source.sync()
    assert "t again: the binlog ends before the saved position" in log and "u again" not in log
    source.assert_equal("t")
    source.assert_equal("u")
