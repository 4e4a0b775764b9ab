"""Flink CDC's connector for MySQL into Paimon's sink, as one SQL job in one JVM."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from tools.bench import jvm
from tools.bench.measure import CORES, BenchError, Command, Cost, cpu_seconds, peak_mib
from tools.bench.shapes import Shape
from tools.mysql_server import MySQLServer, die_with_parent

NAME = "Flink CDC"
MYSQL = "8.0"  # to start at an offset it sends SHOW MASTER STATUS, which 8.4 has dropped
Position = tuple[str, int]

# Silt's commit interval, a writer for each core, and the usual settings for throughput.
OPTIONS = {
    "execution.checkpointing.interval": "1 s",
    "execution.checkpointing.max-concurrent-checkpoints": "3",
    "parallelism.default": str(CORES),
    "pipeline.object-reuse": "true",
    "table.exec.sink.upsert-materialize": "NONE",
    "restart-strategy.type": "none",
}
SOURCE_OPTIONS = {
    "connector": "mysql-cdc",
    "server-time-zone": "UTC",
    "jdbc.properties.useSSL": "false",
    "jdbc.properties.allowPublicKeyRetrieval": "true",
    "debezium.database.ssl.mode": "disabled",
    "debezium.max.batch.size": "8192",
    "debezium.max.queue.size": "32768",
    "debezium.poll.interval.ms": "10",
}
POLL_SECONDS, IDLE_SECONDS, IDLE_CORES, LIMIT_SECONDS = 0.05, 1, 0.3, 1800


def job(server: MySQLServer, shape: Shape, warehouse: Path, start: Position) -> Command:
    options = {
        **SOURCE_OPTIONS,
        "hostname": server.host,
        "port": server.port,
        "username": server.user,
        "password": server.password,
        "database-name": "shop",
        "table-name": shape.name,
        "scan.startup.mode": "specific-offset",
        "scan.startup.specific-offset.file": start[0],
        "scan.startup.specific-offset.pos": start[1],
    }
    pairs = ", ".join(f"'{key}' = '{value}'" for key, value in options.items())
    columns = f"{shape.definitions}, PRIMARY KEY ({shape.key}) NOT ENFORCED"
    return jvm.sql(
        jvm.flink_cdc(),
        warehouse.parent,
        OPTIONS,
        *jvm.use_lake(warehouse),
        f"CREATE TEMPORARY TABLE changes ({columns}) WITH ({pairs})",
        f"INSERT INTO shop.{shape.name} SELECT * FROM changes",
    )


class Commits:
    """Those that a table gets from now on."""

    def __init__(self, table: Path) -> None:
        self.folder = table / "snapshot"
        self.next = 1 + max(int(file.name.partition("-")[2]) for file in self.folder.glob("sn*"))

    def have_new_rows(self) -> bool:
        found = False
        while (file := self.folder / f"snapshot-{self.next}").exists():
            snapshot = json.loads(file.read_text())
            found |= snapshot["commitKind"] == "APPEND" and snapshot["deltaRecordCount"] > 0
            self.next += 1
        return found


def measure_job(command: Command, table: Path, has_caught_up: Callable[[], bool]) -> Cost:
    """From the JVM's start to its last commit of rows. The job itself never ends.

    `has_caught_up` is asked only while the JVM is idle, so that it takes no time from it.
    """
    commits, log, cost = Commits(table), table.parents[2] / "flink.log", None
    start = since = time.monotonic()
    with log.open("w") as output:
        process = subprocess.Popen(
            command, stdout=output, stderr=output, preexec_fn=die_with_parent
        )
    try:
        cpu_before = 0.0
        while process.poll() is None and time.monotonic() < start + LIMIT_SECONDS:
            has_rows, now, cpu = commits.have_new_rows(), time.monotonic(), cpu_seconds(process.pid)
            if has_rows:
                cost = Cost(now - start, cpu, peak_mib(process.pid))
            if now >= since + IDLE_SECONDS:
                if cost and cpu - cpu_before < IDLE_CORES * (now - since) and has_caught_up():
                    if not commits.have_new_rows():
                        return cost
                    cost = Cost(time.monotonic() - start, cpu, peak_mib(process.pid))
                since, cpu_before = now, cpu
            time.sleep(POLL_SECONDS)
        raise BenchError(f"Flink CDC did not catch up:\n{log.read_text()[-4000:]}")
    finally:
        process.kill()
        process.wait()
