"""A job that keeps running: how soon a change shows, how its commits age, and what idling costs."""

import contextlib
import ctypes
import json
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tools import orders
from tools.bench.checks import check_lake, expect, mysql_digest
from tools.bench.measure import BenchError, Command, measure_output, peak_mib, program
from tools.bench.setting import Bench
from tools.environment import SILT
from tools.mysql_server import MySQLServer

ROWS, LOAD_SECONDS = 1_000_000, 40
CHANGES_PER_SECOND, TRANSACTION_ROWS = 10_000, 100
# So that snapshots expire, and the whole table is compacted, within so short a run.
HASTE = ["snapshot.time-retained=10s", "compaction.max-size-amplification-percent=20"]
AGE_COMMITS, TIMED_COMMITS, TURNS = 10_000, 1000, 10
ROWS_PER_COMMIT, KEYS = 10, 10_000  # as in commits.c
AGING_TABLES = {
    "key table": ", PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '2')",
    "append table": ") PARTITIONED BY (`day`)",
}
IDLE_TABLES, IDLE_SECONDS = 500, 10  # a sync writes its report once in that time
PATIENCE_SECONDS = 120


class Job:
    """Silt in the background."""

    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        self.process, self._log = process, log

    def until(self, condition: Callable[[], object], pause_seconds: float = 0.02) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise BenchError(f"the job has ended or is stuck:\n{self._log.read_text()[-2000:]}")
            time.sleep(pause_seconds)

    def until_following(self) -> None:
        self.until(lambda: "following" in self._log.read_text())

    def cpu_seconds(self) -> float:
        """To the nanosecond, where /proc counts hundredths of a second."""
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(clock)):
            raise BenchError("the job has ended")
        return time.clock_gettime(clock.value)


Running = contextlib.AbstractContextManager[Job]


@contextlib.contextmanager
def running(*arguments: str | Path) -> Iterator[Job]:
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen([SILT, *arguments], stdin=subprocess.DEVNULL, stdout=log, stderr=log) as p,
    ):
        try:
            yield Job(p, Path(log.name))
            expect("the status of the running job", p.poll(), None)
        finally:
            p.terminate()


def sql(warehouse: Path, script: str) -> list[str]:
    command: Command = [SILT, "sql", "--warehouse", warehouse, "--format", "csv", "-e", script]
    return measure_output(command)[1].splitlines()


# From MySQL's commit until a reader can see it


def transactions(rows: int, count: int) -> list[tuple[str, str]]:
    """No key changes twice, so a snapshot's count of rows tells which of these it holds."""
    half = TRANSACTION_ROWS // 2
    updated = random.Random(1).sample(range(1, rows + 1), count * half)
    return [
        (
            f"INSERT INTO orders SELECT orderkey + {rows}, custkey, order_status, total_price, "
            "order_date, order_priority, clerk, ship_priority, comment "
            f"FROM orders WHERE orderkey BETWEEN {first + 1} AND {first + half}",
            "UPDATE orders SET order_status = 'F', total_price = total_price + 1 "
            f"WHERE orderkey IN ({','.join(map(str, updated[first : first + half]))})",
        )
        for first in range(0, len(updated), half)
    ]


def make_changes(server: MySQLServer, load: list[tuple[str, str]]) -> list[float]:
    """By the clock, whatever Silt does. Gives the time at which each COMMIT was sent."""
    times = []
    with server.connect("shop") as connection, connection.cursor() as cursor:
        connection.autocommit(False)
        start = time.monotonic()
        for number, statements in enumerate(load):
            due = start + number * TRANSACTION_ROWS / CHANGES_PER_SECOND
            time.sleep(max(0, due - time.monotonic()))
            for statement in statements:
                cursor.execute(statement)
            times.append(time.monotonic())
            connection.commit()
    return times


@dataclass
class Watcher:
    """Looks for a table's next snapshot every millisecond or so."""

    directory: Path
    next_id: int
    compactions: int = 0

    def watch(self, job: Job, count: int) -> list[float]:
        """The time at which each of so many transactions was first seen."""
        times: list[float] = []
        while len(times) < count:
            path = self.directory / f"snapshot-{self.next_id}"
            job.until(path.exists, 0.001)
            snapshot, now = json.loads(path.read_text()), time.monotonic()
            self.next_id += 1
            if snapshot["commitKind"] == "COMPACT":
                self.compactions += 1
                continue
            whole, rest = divmod(snapshot["deltaRecordCount"], TRANSACTION_ROWS)
            expect(f"the part of a transaction in {path}", rest, 0)
            times += [now] * whole
        return times


def snapshot_ids(directory: Path) -> list[int]:
    return sorted(int(path.name.partition("-")[2]) for path in directory.glob("snapshot-*"))


def latency(bench: Bench, server: MySQLServer) -> None:
    rows, warehouse = bench.scaled(ROWS), bench.directory / "latency"
    load = transactions(rows, bench.scaled(LOAD_SECONDS * CHANGES_PER_SECOND // TRANSACTION_ROWS))
    title = f"From MySQL's commit until visible, at {CHANGES_PER_SECOND:,} changes a second"
    note = (
        f"{len(load):,} transactions, half inserts and half updates, on {rows:,} rows in "
        f"2 buckets, with --interval 100ms and {' and '.join(HASTE)}."
    )
    with bench.work(title, note) as work:
        orders.create(server, "shop", rows)
        options = [f"--table-conf={option}" for option in ("bucket=2", *HASTE)]
        sync: Command = ["sync", server.url("shop"), warehouse, *options]
        measure_output([SILT, *sync, "--once"])
        directory = warehouse / "shop.db" / "orders" / "snapshot"
        watcher = Watcher(directory, snapshot_ids(directory)[-1] + 1)
        with running(*sync, "--interval", "100ms") as job, ThreadPoolExecutor(1) as pool:
            job.until_following()
            cpu_before = job.cpu_seconds()
            changing = pool.submit(make_changes, server, load)
            seen, sent = watcher.watch(job, len(load)), changing.result()
            cpu, peak = job.cpu_seconds() - cpu_before, peak_mib(job.process.pid)
        query = "SELECT * FROM shop.orders ORDER BY orderkey"
        check_lake(warehouse, query, mysql_digest(server, query))
        delays = [1000 * (end - start) for start, end in zip(sent, seen, strict=True)]
        work.figure("median", statistics.median(delays), "ms")
        p99 = statistics.quantiles(delays, n=100, method="inclusive")[-1]
        work.figure("p99", p99, "ms", at_most=300)
        work.figure("longest", max(delays), "ms")
        rate = (len(load) - 1) * TRANSACTION_ROWS / (sent[-1] - sent[0])
        work.figure("changes a second that MySQL made", rate, at_least=0.99 * CHANGES_PER_SECOND)
        work.figure("Silt's share of a core", 100 * cpu / (seen[-1] - sent[0]), "%")
        work.figure("peak memory", peak, "MiB")
        work.figure("compactions committed", watcher.compactions)
        work.figure("snapshots expired", snapshot_ids(directory)[0] - 1)


# Commits to an old table


class Committer:
    """One writer of a new table, in a process of its own."""

    def __init__(self, stack: contextlib.ExitStack, warehouse: Path, definition: str) -> None:
        self.warehouse, self.times_ms, self.has_key = warehouse, list[float](), "KEY" in definition
        sql(warehouse, f"CREATE TABLE t (id BIGINT, `day` INT, note STRING{definition}")
        command: Command = [program("commits"), warehouse, "default", "t"]
        self._process = stack.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )

    def commit(self, count: int) -> None:
        assert self._process.stdin and self._process.stdout
        print(count, file=self._process.stdin, flush=True)
        times_us = self._process.stdout.readline().split()
        expect("the count of commits", len(times_us), count)
        self.times_ms += [int(time_us) / 1000 for time_us in times_us]

    def check(self) -> None:
        self._process.communicate()
        expect("the writer's status", self._process.returncode, 0)
        written = range(len(self.times_ms) * ROWS_PER_COMMIT)
        kept = written[-KEYS:] if self.has_key else written
        answer = sql(self.warehouse, "SELECT COUNT(*), SUM(CAST(`day` AS BIGINT)) FROM t")[-1]
        expect("the rows and their days", answer, f"{len(kept)},{sum(n // 100 for n in kept)}")


def aging(bench: Bench) -> None:
    age, turn = bench.scaled(AGE_COMMITS), bench.scaled(TIMED_COMMITS // TURNS)
    title = f"Commit time after {age:,} commits"
    note = (
        f"Means of {turn * TURNS:,} commits of {ROWS_PER_COMMIT} rows, to a new table and an old "
        "one in turns. No snapshot expires. The append table gains a partition every 10 commits."
    )
    with bench.work(title, note) as work, contextlib.ExitStack() as stack:
        new, old = (
            [Committer(stack, bench.directory / f"{era} {k}", d) for k, d in AGING_TABLES.items()]
            for era in ("new", "old")
        )
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda committer: committer.commit(age), old))
        for kind, *pair in zip(AGING_TABLES, new, old, strict=True):
            for committer in pair * TURNS:
                committer.commit(turn)
            for committer in pair:
                committer.check()
            first, last = (statistics.mean(each.times_ms[-turn * TURNS :]) for each in pair)
            work.figure(f"{kind}, first commits", first, "ms")
            work.figure(f"{kind}, last commits", last, "ms")
            work.figure(f"{kind}, last over first", last / first, "x", at_most=1.3)


# Idling


def idle_sync(server: MySQLServer, lake: Path, tables: int) -> Running:
    database = f"idle{tables}"
    orders.create(server, database, 10)
    copy = "CREATE TABLE t{} (PRIMARY KEY (orderkey)) SELECT * FROM orders"
    server.execute(f"USE {database}", *map(copy.format, range(1, tables)))
    return running("sync", server.url(database), lake)


def idle_query(lake: Path) -> Running:
    sql(lake, "CREATE TABLE n (custkey BIGINT PRIMARY KEY NOT ENFORCED, n BIGINT)")
    script = (
        "SET 'execution.runtime-mode' = 'streaming';"
        "INSERT INTO n SELECT custkey, COUNT(*) FROM idle1.orders GROUP BY custkey"
    )
    return running("sql", "--warehouse", lake, "-e", script)


def idling(bench: Bench, server: MySQLServer) -> None:
    count, lake = max(2, bench.scaled(IDLE_TABLES)), bench.directory / "idle"
    with bench.work("CPU while nothing changes") as work, contextlib.ExitStack() as stack:
        one = stack.enter_context(idle_sync(server, lake, 1))
        one.until_following()
        query = stack.enter_context(idle_query(lake))
        query.until(lambda: sql(lake, "SELECT SUM(n) FROM n")[-1] == "10", 0.2)
        many = stack.enter_context(idle_sync(server, lake, count))
        many.until_following()
        jobs = {
            "a sync of one table": one,
            f"a sync of {count} tables": many,
            "a streaming query of a table": query,
        }
        start, before = time.monotonic(), [job.cpu_seconds() for job in jobs.values()]
        time.sleep(IDLE_SECONDS)
        for (name, job), used in zip(jobs.items(), before, strict=True):
            share = (job.cpu_seconds() - used) / (time.monotonic() - start)
            work.figure(f"{name}, share of a core", 100 * share, "%", at_most=0.5)


def run(bench: Bench) -> None:
    with bench.mysql() as server:
        latency(bench, server)
        idling(bench, server)
    aging(bench)
