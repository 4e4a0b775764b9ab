"""How many requests a sync and a query make of a remote store."""

import collections
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Self

from tools import orders
from tools.bench.checks import expect
from tools.bench.measure import BenchError
from tools.bench.results import Work
from tools.bench.setting import Bench
from tools.environment import SILT
from tools.mysql_server import MySQLServer
from tools.stores import StoreServer
from tools.stores.hdfs import HdfsServer
from tools.stores.minio import MinIO

ROWS, COMMITS, IDLE_SECONDS = 200_000, 40, 60
ENVIRONMENT = {**os.environ, "SILT_DEBUG": "1", "AWS_EC2_METADATA_DISABLED": "true"}
QUERIES = {
    "a lookup by key": "SELECT * FROM orders WHERE orderkey = 7",
    "a sum over all rows": "SELECT SUM(total_price) FROM orders",
}


def report(work: Work, name: str, log: str, divisor: float = 1) -> None:
    methods = collections.Counter(re.findall(r"debug: HTTP \d+ for (\w+)", log))
    parts = ", ".join(f"{count / divisor:.3g} {method}" for method, count in methods.most_common())
    work.figure(f"{name} ({parts})", methods.total() / divisor)


class Sync:
    """Runs from its first commit until the block ends."""

    def __init__(self, command: list[str]) -> None:
        self._file = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(command, stderr=self._file, env=ENVIRONMENT)

    def __enter__(self) -> Self:
        self.until_hints(1)
        while "following" not in self.log:
            self._pause()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.terminate()
        self._process.wait()
        self._file.close()

    @property
    def log(self) -> str:
        return Path(self._file.name).read_text()

    def hints(self) -> int:
        return len(re.findall(r"HTTP 20\d for PUT \S+/snapshot/\S*LATEST", self.log))

    def until_hints(self, count: int) -> None:
        while self.hints() < count:
            self._pause()

    def _pause(self) -> None:
        if self._process.poll() is not None:
            raise BenchError(f"the sync has ended:\n{self.log[-2000:]}")
        time.sleep(0.02)


def count_syncs(work: Work, server: MySQLServer, command: list[str], idle_seconds: int) -> None:
    with Sync([*command, "--interval", "200ms"]) as sync:
        start = len(sync.log)
        for commit in range(COMMITS):
            before = sync.hints()
            update = f"UPDATE orders SET ship_priority = 1 WHERE orderkey % 1000 = {commit}"
            server.execute(update, database="requests")
            sync.until_hints(before + 1)
            time.sleep(0.5)  # for the compaction that it may start
        report(work, "a commit, with its share of upkeep", sync.log[start:], COMMITS)
    with Sync(command) as sync:
        start = len(sync.log)
        time.sleep(idle_seconds)
        report(work, "a minute without changes", sync.log[start:], idle_seconds / 60)


def count(bench: Bench, work: Work, server: MySQLServer, store: StoreServer) -> None:
    location, options = store.warehouse("requests")
    flags = [f"--catalog-conf={key}={value}" for key, value in options.items()]
    url = server.url("requests")
    sync = [str(SILT), "sync", url, location, *flags, "--table-conf", "bucket=2"]
    count_syncs(work, server, sync, bench.scaled(IDLE_SECONDS))

    def ask(*queries: str) -> subprocess.CompletedProcess[str]:
        script = ";".join(["USE requests", *queries])
        command = [str(SILT), "sql", "--warehouse", location, *flags, "--format=csv", "-e", script]
        return subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=True)

    updated = ask("SELECT SUM(ship_priority) FROM orders").stdout.split()[-1]
    expect("the count of updated rows", int(updated), COMMITS * ROWS // 1000)
    for name, query in QUERIES.items():
        first, both = ask(query).stderr, ask(query, query).stderr
        report(work, f"{name}, whole process", first)
        again = "\n".join(both.splitlines()[first.count("\n") :])
        report(work, f"{name}, again in that session", again)


def run(bench: Bench) -> None:
    with bench.mysql() as server:
        for name, kind in (("MinIO", MinIO), ("HDFS", HdfsServer)):
            orders.create(server, "requests", ROWS)
            title = f"Requests to {name}, for {ROWS:,} rows in 2 buckets"
            with kind() as store, bench.work(title) as work:
                count(bench, work, server, store)
            server.execute("DROP DATABASE requests")
