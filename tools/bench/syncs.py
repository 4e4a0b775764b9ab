"""`silt sync` beside MySQL's own tools and Flink CDC."""

import os
import shutil
from pathlib import Path

from tools.bench import flink_cdc
from tools.bench.backlog import TRANSACTION_ROWS, Backlog, make_backlog
from tools.bench.checks import ask, check_lake, count_lines, expect, mysql_digest
from tools.bench.measure import Command, Cost, measure
from tools.bench.results import Work
from tools.bench.setting import Bench
from tools.bench.shapes import BUCKETS, ORDERS, Shape
from tools.environment import SILT
from tools.mysql_server import MySQLServer

ROWS, LIMIT_MIB = 2_000_000, 400
SYNC, MYSQL, MYSQLBINLOG = "silt sync", "mysql --quick", "mysqlbinlog -v"


class Syncs:
    """A table in MySQL. Each run starts from an empty lake, or from the lake `copied`."""

    def __init__(self, server: MySQLServer, shape: Shape, rows: int, directory: Path) -> None:
        self.server, self.shape, self.rows, self.directory = server, shape, rows, directory
        self.warehouse, self.copied = directory / "warehouse", directory / "copied"
        self.query = f"SELECT * FROM shop.{shape.name} ORDER BY {shape.key}"
        shape.create_in_mysql(server, "shop", rows)
        self.expected = mysql_digest(server, self.query)

    def reset(self) -> None:
        shutil.rmtree(self.warehouse, ignore_errors=True)
        if self.copied.exists():
            shutil.copytree(self.copied, self.warehouse)
            os.sync()

    def sync(self) -> Cost:
        self.reset()
        sync: Command = [SILT, "sync", self.server.url("shop"), self.warehouse, "--once"]
        cost = measure([*sync, "--table-conf", f"bucket={BUCKETS}"])
        check_lake(self.warehouse, self.query, self.expected)
        return cost

    def fall_behind(self) -> Backlog:
        self.warehouse.rename(self.copied)
        backlog = make_backlog(self.server, self.shape, self.rows, self.directory / "rows")
        self.expected = mysql_digest(self.server, self.query)
        return backlog

    def run_flink(self, start: flink_cdc.Position, last_key: str) -> Cost:
        self.reset()
        name, key = self.shape.name, self.shape.key
        lookup = f"SELECT {key} FROM shop.{name} WHERE {key} = {last_key}"
        return flink_cdc.measure_job(
            flink_cdc.job(self.server, self.shape, self.warehouse, start),
            self.warehouse / "shop.db" / name,
            lambda: bool(ask(self.warehouse, lookup)),
        )


def first_copy(bench: Bench, syncs: Syncs, work: Work) -> None:
    """What `mysql` prints here is what Silt's table is checked against."""
    select: Command = [*syncs.server.client(), "--quick", "--batch", "-e", syncs.query]
    for _ in bench.runs(5 if syncs.shape is ORDERS else 3):
        work.add(SYNC, syncs.sync())
        if bench.has_peers:
            work.add(MYSQL, measure(select))
    work.within(MYSQL, "wall_seconds", 1)


def catch_up(bench: Bench, syncs: Syncs, backlog: Backlog, work: Work) -> None:
    decode: Command = [
        *syncs.server.program("mysqlbinlog"),
        *("--no-defaults", "-v", "--base64-output=decode-rows"),
        *(syncs.server.data_directory / name for name in backlog.files),
    ]
    for _ in bench.runs(5 if syncs.shape is ORDERS else 3):
        work.add(SYNC, syncs.sync())
        if bench.has_peers:
            work.add(MYSQLBINLOG, measure(decode))
    work.figure("Silt's memory", work.median(SYNC, "peak_mib"), "MiB", at_most=LIMIT_MIB)
    if not bench.has_peers:
        return
    decoded = count_lines(decode, b"### INSERT ", b"### UPDATE ")
    expect("the count of what mysqlbinlog decodes", decoded, syncs.rows // 2 * 2)
    work.beats(MYSQLBINLOG, "wall_seconds", 5)

    runs, start_up = bench.runs(3 if syncs.shape is ORDERS else 1), f"{flink_cdc.NAME}'s start-up"
    for _ in runs:
        work.add(start_up, syncs.run_flink(backlog.before_last, backlog.last_key))
    for _ in runs:
        cost = syncs.run_flink(backlog.start, backlog.last_key)
        check_lake(syncs.warehouse, syncs.query, syncs.expected)
        work.add(flink_cdc.NAME, cost.without(work.typical(start_up)))
    work.beats(flink_cdc.NAME, "wall_seconds", 10)
    work.beats(flink_cdc.NAME, "peak_mib", 5)


def run(bench: Bench, shape: Shape) -> None:
    rows, of = max(bench.scaled(round(ROWS * shape.share)), 2), f"({shape.description})"
    with bench.mysql("--default-time-zone=+00:00", version=flink_cdc.MYSQL) as server:
        syncs = Syncs(server, shape, rows, bench.directory)
        with bench.work(f"First copy of {rows:,} rows {of}") as work:
            first_copy(bench, syncs, work)
        note = (
            f"Half are updates, in transactions of {TRANSACTION_ROWS} rows. Flink CDC's start-up, "
            "until it has committed one transaction, is taken off its times."
        )
        with bench.work(f"Catching up {rows:,} changes {of}", note) as work:
            catch_up(bench, syncs, syncs.fall_behind(), work)
