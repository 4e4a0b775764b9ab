"""Queries by a new process: `silt sql`, and Flink with Paimon."""

import subprocess
from collections import Counter
from decimal import Decimal
from pathlib import Path

from tools.bench import jvm
from tools.bench.checks import expect, silt_sql
from tools.bench.measure import CORES, measure, measure_output, program
from tools.bench.results import Work
from tools.bench.setting import Bench
from tools.bench.shapes import ORDERS

FLINK = "Flink with Paimon"
NOTE = "Both times are of the whole process, start-up included."
OPTIONS = {
    "execution.runtime-mode": "batch",
    "parallelism.default": str(CORES),
    "pipeline.object-reuse": "true",
}
TINY_ROWS = 100


def compare(bench: Bench, work: Work, query: str, lakes: list[Path], lines: list[str]) -> None:
    """The first warehouse is Silt's, and the last is Flink's."""
    for _ in bench.runs(9):
        cost, output = measure_output(silt_sql(lakes[0], query))
        expect("Silt's answer", sorted(output.splitlines()[1:]), sorted(lines))
        work.add("silt sql", cost)
    for _ in bench.peer_runs(3):
        command = jvm.sql(jvm.flink(), bench.directory, OPTIONS, *jvm.use_lake(lakes[-1]), query)
        cost, output = measure_output(command)
        expect("Flink's answer", sorted(output.splitlines()), sorted(lines))
        work.add(FLINK, cost)


def group_by(bench: Bench, ours: Path, theirs: Path) -> None:
    """On orders that have been checked."""
    cents: Counter[bytes] = Counter()
    scan = silt_sql(ours, "SELECT custkey, total_price FROM orders")
    for line in subprocess.check_output(scan).replace(b".", b"").split()[1:]:
        customer, _, price = line.partition(b",")
        cents[customer] += int(price)
    lines = [f"{key.decode()},{Decimal(total).scaleb(-2)}" for key, total in cents.items()]
    query = "SELECT custkey, SUM(total_price) FROM orders GROUP BY custkey"
    with bench.work("SUM(total_price) GROUP BY custkey", NOTE) as work:
        compare(bench, work, query, [ours, theirs], lines)
        work.beats(FLINK, "wall_seconds", 15)


def tiny(bench: Bench) -> None:
    warehouse, file, rows = bench.directory / "lake", bench.directory / "rows", range(TINY_ROWS)
    ORDERS.create_in_lake(warehouse)
    subprocess.run(ORDERS.generator("batches", file, TINY_ROWS, rows), check=True)
    measure([program("lake"), "rows", warehouse, ORDERS.name, file])
    counts = Counter(
        line.split("\t")[2] for line in ORDERS.text(file, rows).read_text().splitlines()
    )
    query = "SELECT order_status, COUNT(*) FROM orders GROUP BY order_status"
    with bench.work(f"A query on a table of {TINY_ROWS} rows", NOTE) as work:
        compare(bench, work, query, [warehouse], [f"{key},{n}" for key, n in counts.items()])
        work.beats(FLINK, "wall_seconds", 40)
