"""Silt alone at ten times the rows: the time for each row, and the memory."""

import os
import shutil
import subprocess
from collections.abc import Callable

from tools.bench import library, syncs
from tools.bench.library import COMMITS, Sums
from tools.bench.measure import Cost, measure, program
from tools.bench.setting import Bench
from tools.bench.shapes import ORDERS

FACTOR, SLOWER, LARGER = 10, 1.3, 1.1
Steps = dict[str, Cost]


def library_steps(bench: Bench, rows: int, commits: int) -> Steps:
    """The rows come through a pipe, since a file of them would push the table out of the cache."""
    warehouse, pipe, steps = bench.directory / "lake", bench.directory / "pipe", {}
    os.mkfifo(pipe)
    ORDERS.create_in_lake(warehouse)
    for step, changes in (("Inserts", range(rows)), ("Upserts", range(rows, 2 * rows))):
        with subprocess.Popen(ORDERS.generator("batches", pipe, rows, changes, commits)) as feeder:
            try:
                steps[step] = measure([program("lake"), "rows", warehouse, ORDERS.name, pipe])
            finally:
                feeder.kill()
        sums = Sums.after(ORDERS, rows, changes.stop)
        sums.check(warehouse, ORDERS)
    steps["A merged scan"] = sums.scan([program("lake")], warehouse, ORDERS)
    shutil.rmtree(warehouse)
    pipe.unlink()
    return steps


def sync_steps(bench: Bench, rows: int) -> Steps:
    with bench.mysql() as server:
        table = syncs.Syncs(server, ORDERS, rows, bench.directory)
        steps = {"First copy": table.sync()}
        table.fall_behind()
        steps["Catching up"] = table.sync()
    shutil.rmtree(table.copied)
    return steps


def compare(bench: Bench, rows: int, runs: int, steps: Callable[[int], Steps]) -> None:
    small = [steps(rows) for _ in bench.runs(runs)]
    large = [steps(FACTOR * rows) for _ in bench.runs(1)]
    names = f"{rows:,} rows", f"{FACTOR * rows:,} rows"
    for step in small[0]:
        with bench.work(f"{step}, at {FACTOR} times the rows") as work:
            for name, results in zip(names, (small, large), strict=True):
                for result in results:
                    work.add(name, result[step])
            before, after = map(work.typical, names)
            for what, growth, limit in (
                ("wall time a row", after.wall_seconds / before.wall_seconds / FACTOR, SLOWER),
                ("CPU a row", after.cpu_seconds / before.cpu_seconds / FACTOR, SLOWER),
                ("memory", after.peak_mib / before.peak_mib, LARGER),
            ):
                work.figure(what, growth, "x", at_most=limit)


def of_library(bench: Bench) -> None:
    """Commits stay of one size, so there are ten times as many."""
    base = bench.scaled(library.ROWS)
    compare(bench, base, 3, lambda rows: library_steps(bench, rows, COMMITS * rows // base))


def of_sync(bench: Bench) -> None:
    compare(bench, max(bench.scaled(syncs.ROWS), 2), 1, lambda rows: sync_steps(bench, rows))
