"""Writes that go on while a sync runs, and changes to a whole server."""

import contextlib
import random
import threading

from harness import wait_for

ACCOUNTS = 20000


@contextlib.contextmanager
def in_background(source, work, count=1):
    """Calls work(cursor, random) again and again, on each of `count` connections."""
    done, failures = threading.Event(), []

    def loop(seed):
        r = random.Random(seed)
        try:
            with source.server.connect(source.name) as connection, connection.cursor() as cursor:
                while not done.is_set():
                    work(cursor, r)
        except Exception as error:
            failures.append(error)

    threads = [threading.Thread(target=loop, args=(seed,)) for seed in range(count)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()
    assert not failures


def open_accounts(source):
    source.execute("CREATE TABLE t (id INT PRIMARY KEY, balance INT)")
    source.fill("t", ACCOUNTS, "n, 100")


def transfer(cursor, r):
    """Keeps the count and the total. Keys also move, to and from both ends of the table."""
    a, b, c = (r.randrange(1, ACCOUNTS) for _ in range(3))
    cursor.execute("BEGIN")
    cursor.execute(f"UPDATE t SET balance = balance - 7 WHERE id IN ({a}, -{a})")
    cursor.execute(f"UPDATE t SET id = -id WHERE id IN ({c}, -{c})")
    cursor.execute(f"UPDATE t SET balance = balance + 7 WHERE id IN ({b}, -{b})")
    cursor.execute("COMMIT")


def binlog_end(server):
    statement = "SHOW BINARY LOG STATUS" if server.version in ("8.4", "9") else "SHOW MASTER STATUS"
    return server.execute(statement)[0][:2]


def reset_binlog(server):
    is_renamed = server.version in ("8.4", "9")
    server.execute("RESET BINARY LOGS AND GTIDS" if is_renamed else "RESET MASTER")


def purge_old_binlogs(server):
    def is_purged():  # A file stays while a reader that has left is still thought to be on it.
        server.execute(f"PURGE BINARY LOGS TO '{binlog_end(server)[0]}'")
        return len(server.execute("SHOW BINARY LOGS")) == 1

    wait_for(is_purged, "the purge")


@contextlib.contextmanager
def gtid_mode(server, mode):
    steps = ["OFF", "OFF_PERMISSIVE", "ON_PERMISSIVE", "ON"] if mode == "ON" else ["OFF"]
    server.execute("SET GLOBAL enforce_gtid_consistency = ON")
    server.execute(*(f"SET GLOBAL gtid_mode = {step}" for step in steps))
    try:
        yield
    finally:
        server.execute(*(f"SET GLOBAL gtid_mode = {step}" for step in reversed(steps)))
        server.execute("SET GLOBAL enforce_gtid_consistency = OFF")


@contextlib.contextmanager
def setting(server, name, value):
    [(before,)] = server.execute(f"SELECT @@GLOBAL.{name}")
    server.execute(f"SET GLOBAL {name} = {value}")
    try:
        yield
    finally:
        server.execute(f"SET GLOBAL {name} = {before!r}")
