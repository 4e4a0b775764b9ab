"""A bank in MySQL that is always busy, the jobs that follow it, and the audit of what they wrote.

Each transaction moves money in `t`, adds a row to `entries` and one to `notes`, which has no key.
So every snapshot of `t` holds all the money, and a change that is applied twice shows in the
changelog of `entries` and in the rows of `notes`."""

import collections
import contextlib
import itertools
import json
import os
import random
import signal
import threading
import urllib.parse

import pymysql
import pytest

from harness import silt, wait_for
from mysql_sql import declare, start

ACCOUNTS = 3000
EXPIRING = {"snapshot.num-retained.min": 3, "snapshot.num-retained.max": 3}


def seeded(seed):
    """SILT_FIRST_SEED shifts every test to other faults."""
    seed += int(os.environ.get("SILT_FIRST_SEED", 0))
    print(f"seed {seed}")
    return random.Random(seed)


def is_paused(running):
    flags = os.WSTOPPED | os.WNOHANG | os.WNOWAIT
    return os.waitid(os.P_PID, running.process.pid, flags) is not None


def pause(running):
    running.process.send_signal(signal.SIGSTOP)
    running.until(lambda: is_paused(running), "the pause")


class Bank:
    """Works while it is entered, on whichever server its source has, and outlasts outages."""

    def __init__(self, source, r, ddl_every=0):
        self.source, self.ddl_every = source, ddl_every
        self.r = random.Random(r.random())
        self.transactions = self.ddl_statements = 0
        self.rebuilds = (
            False  # whether DDL may change the key, which empties the table for a moment
        )
        self._done, self._failure = threading.Event(), None
        source.execute(
            "CREATE TABLE t (id INT PRIMARY KEY, balance INT)",
            "CREATE TABLE entries (id INT AUTO_INCREMENT PRIMARY KEY, memo VARCHAR(900))",
            "CREATE TABLE notes (n INT)",
        )
        source.fill("t", ACCOUNTS, "n + 1, 100")

    def __enter__(self):
        self._done.clear()
        self._thread = threading.Thread(target=self._work)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()
        assert not self._failure

    def await_work(self, count=5):
        wanted = self.transactions + count
        wait_for(lambda: self._failure or self.transactions >= wanted, "more transactions")

    def _work(self):
        while not self._done.wait(0.02):
            try:
                with self.source.server.connect(self.source.name) as link, link.cursor() as cursor:
                    while not self._done.wait(0.01):  # leaves the cores to the job
                        self._transfer(cursor)
                        if self.ddl_every and not self.r.randrange(self.ddl_every):
                            self._alter(cursor)
            except Exception as error:
                outages = (1053, 1317, 2003, 2006, 2013)
                if not isinstance(error, pymysql.OperationalError) or error.args[0] not in outages:
                    self._failure = error
                    return

    def _transfer(self, cursor):
        payer, payee, mover = (f"id IN ({n}, -{n})" for n in self.r.sample(range(1, ACCOUNTS), 3))
        cursor.execute("BEGIN")
        cursor.execute(f"UPDATE t SET balance = balance - 7 WHERE {payer}")
        cursor.execute(f"INSERT entries (memo) VALUES (REPEAT('m', {self.r.randrange(900)}))")
        cursor.execute(f"UPDATE t SET id = -id WHERE {mover}")
        cursor.execute(f"INSERT notes VALUES ({self.r.randrange(5)})")
        cursor.execute(f"UPDATE t SET balance = balance + 7 WHERE {payee}")
        cursor.execute("COMMIT")
        self.transactions += 1

    def _alter(self, cursor):
        cursor.execute("SHOW COLUMNS FROM t")
        types = {name: kind for name, kind, *_ in cursor.fetchall()}
        extras = sorted(set(types) - {"id", "balance"})
        self.ddl_statements += 1
        new = f"c{self.ddl_statements}"
        clauses = [f"ADD {new} SMALLINT", f"ADD {new} INT DEFAULT 7 FIRST"] * (len(extras) < 4)
        if extras:
            old = self.r.choice(extras)
            # The last two are met by reading the table again.
            clauses += [f"DROP {old}", f"CHANGE {old} {new} BIGINT", f"MODIFY {old} SMALLINT"]
            clauses += [f"MODIFY {old} VARCHAR(9)"]
        if self.rebuilds:
            clauses += [f"MODIFY id {'INT' if 'big' in types['id'] else 'BIGINT'}"]
        cursor.execute(f"ALTER TABLE t {self.r.choice(clauses)}")
        if extras and old in self._columns(cursor):
            cursor.execute(f"UPDATE t SET {old} = {self.r.randrange(99)} WHERE id % 50 = 1")

    @staticmethod
    def _columns(cursor):
        cursor.execute("SHOW COLUMNS FROM t")
        return [name for name, *_ in cursor.fetchall()]


class Job:
    """What follows a bank into the lake's tables `entries` and `money`, in any number of runs."""

    money = totals = None  # the table, and the expressions for its count of accounts and their sum

    def __init__(self, bank, options=None):
        self.bank, self.source, self.lake = bank, bank.source, bank.source.lake
        self.options = {"changelog-producer": "input", "num-sorted-run.compaction-trigger": 3}
        self.options |= options or {}
        self.connection = {}  # options of the connector
        self.audited = 0  # how many snapshots
        self._last_audited, self.has_had_money = 0, False
        self._keep_changelog()

    def path(self, table=None):
        return self.lake.table_path(table or self.money, self.source.name)

    def connect_through(self, proxy, tls="disabled"):
        timeouts = {"read-timeout": "1s", "connect-timeout": "1s"}
        self.connection = {"port": proxy.port, "ssl-mode": tls, **timeouts}
        query = urllib.parse.urlencode({"ssl-mode": tls, **timeouts})
        self.source.url = f"{proxy.url(self.source.name)}?{query}"

    def _keep_changelog(self):
        """However fast snapshots expire, the audit needs those of `entries`."""
        folder = self.path("entries") / "consumer"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "consumer-audit").write_text(json.dumps({"nextSnapshot": 1}))

    def snapshot_ids(self, table=None):
        files = (self.path(table) / "snapshot").glob("snapshot-*")
        return sorted(int(file.name.removeprefix("snapshot-")) for file in files)

    def latest(self, table=None):
        return max(self.snapshot_ids(table), default=0)

    def await_commits(self, running, count=3):
        wanted = self.latest() + count
        running.until(lambda: self.latest() >= wanted, "more commits")

    def has_money(self):
        with contextlib.suppress(FileNotFoundError):
            latest = self.path() / "snapshot" / f"snapshot-{self.latest()}"
            return json.loads(latest.read_text())["totalRecordCount"] > 0

    def await_entries(self, running):
        """Until the lake has a transaction that is yet to come."""
        self.bank.await_work(2)
        [(wanted,)] = self.source.execute("SELECT MAX(id) FROM entries")
        query = f"SELECT id FROM {self.source.lake_name('entries')} WHERE id = {wanted}"
        seen = 0

        def has_arrived():
            nonlocal seen
            before, seen = seen, self.latest("entries")
            return (
                seen != before and self.lake.sql(query, "--format", "jsonl", status=(0, 1)).stdout
            )

        running.until(has_arrived, "new entries")

    def start(self, **options):
        """Launches a run, and waits until it has committed changes."""
        running = self.launch(**options)
        self.await_following(running)
        self.await_entries(running)
        running.until(self.has_money, "the copy")
        return running

    def audit_snapshots(self):
        """Each that is new since the last call has all the money. No run may be expiring them."""
        ids = [n for n in self.snapshot_ids() if n > self._last_audited]
        query = f"SELECT {self.totals} FROM {self.source.lake_name(self.money)}"
        queries = [f"{query} /*+ OPTIONS('scan.snapshot-id' = '{n}') */;" for n in ids]
        # An argument may have 128 KiB.
        scripts = ("".join(some) for some in itertools.batched(queries, 500))
        found = [row for script in scripts for row in self.lake.values(script)]
        for n, (count, total) in zip(ids, found, strict=True):
            may_be_empty = not self.has_had_money or self.bank.rebuilds
            if count or not may_be_empty:
                assert (count, total) == (ACCOUNTS, ACCOUNTS * 100), f"snapshot {n}"
            self.has_had_money |= bool(count)
            self._last_audited = n
        self.audited += len(ids)

    def audit_changelog(self):
        hint = f"'incremental-between' = '0,{self.latest('entries')}'"
        table = self.source.lake_name("entries$audit_log")
        changes = self.lake.values(f"SELECT rowkind, id FROM {table} /*+ OPTIONS({hint}) */")
        counts = collections.Counter(changes)
        counts.subtract(("+I", n) for (n,) in self.source.execute("SELECT id FROM entries"))
        assert {change: count for change, count in counts.items() if count} == {}

    def finish(self, running=None, is_each_change_kept=True):
        """Once the bank rests: lets a run catch up, stops it, and audits everything."""
        running = running or self.launch()
        self.await_equal(running)
        log = running.stop()
        self.audit_snapshots()
        if is_each_change_kept:
            self.audit_changelog()
        self.verify()
        return log


class Sync(Job):
    money, totals = "t", "COUNT(*), SUM(balance)"
    tables = ("t", "entries", "notes")

    def launch(self, *flags, **options):
        conf = [f"--table-conf={key}={value}" for key, value in self.options.items()]
        command = self.source.sync_command("--interval", "20ms", *conf, *flags)
        return self.source.launch(command, **options)

    def await_following(self, running):
        running.until_logged("following")

    def await_equal(self, running):
        self.await_following(running)
        for table in self.tables:
            self.source.await_equal(running, table)

    def verify(self):
        assert self.source.verify()[-1] == "3 tables: 3 equal"

    def status(self, **options):
        return json.loads(silt("status", self.lake.path, "--json", **options).stdout)


class Query(Job):
    """A named SQL job with state: it sums the accounts by branch, and copies the entries."""

    money, totals = "branches", "SUM(accounts), SUM(total)"
    tables = ("branches", "entries")
    by_branch = "SELECT MOD(ABS(id), 50), COUNT(*), SUM(balance) FROM t GROUP BY MOD(ABS(id), 50)"

    def launch(self, **options):
        source, key = self.source, "PRIMARY KEY NOT ENFORCED"
        conf = ", ".join(f"'{name}' = '{value}'" for name, value in self.options.items())
        conf = f"WITH ('bucket' = '1', {conf})"
        script = f"""
            SET 'execution.checkpointing.interval' = '20 ms'; SET 'pipeline.name' = 'books';
            CREATE DATABASE IF NOT EXISTS {source.name}; USE {source.name};
            CREATE TABLE IF NOT EXISTS branches (id BIGINT {key}, accounts BIGINT, total BIGINT)
                {conf};
            CREATE TABLE IF NOT EXISTS entries (id INT {key}, memo STRING) {conf};
            {declare(source, f"id BIGINT {key}, balance BIGINT", "t", "t", self.connection)}
            {declare(source, f"id INT {key}, memo STRING", "entries", "feed", self.connection)}
            EXECUTE STATEMENT SET BEGIN
                INSERT INTO branches {self.by_branch};
                INSERT INTO entries SELECT * FROM feed;
            END"""
        return start(source, script, **options)

    def await_following(self, running):
        running.until_logged("Job ID")

    def await_equal(self, running):
        running.until_logged("Job ID")
        self.source.await_equal(running, "entries")
        expected = sorted(tuple(map(int, row)) for row in self.source.execute(self.by_branch))
        running.until_equal(lambda: self.source.lake_values(self.money), expected)

    def verify(self):
        """`silt verify` knows only the tables of a sync."""


JOBS = {"sync": Sync, "query": Query}
each_job = pytest.mark.parametrize(
    "kind", ["sync", pytest.param("query", marks=pytest.mark.thorough)]
)
