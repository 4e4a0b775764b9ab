"""Silt's library beside Paimon's Java API: inserts, upserts and a scan, then whole queries."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tools.bench import jvm, queries
from tools.bench.checks import ask, expect
from tools.bench.measure import Command, Cost, measure, measure_output, program
from tools.bench.results import Work
from tools.bench.setting import Bench
from tools.bench.shapes import ORDERS, Shape

ROWS, COMMITS, RUNS = 5_000_000, 10, 3
BY_ROWS, BY_ARROW, JAVA = "libsilt, by rows", "libsilt, by Arrow batches", "Java Paimon"
NET = "Java's start-up is taken off its times. Silt's are of the whole process."


@dataclass
class Sums:
    """What scans of a table must print."""

    quick: str
    thorough: str

    @classmethod
    def after(cls, shape: Shape, keys: int, changes: int) -> "Sums":
        command = shape.generator("sums", Path("/dev/stdout"), keys, range(changes))
        return cls(*subprocess.check_output(command, text=True).split())

    def check(self, warehouse: Path, shape: Shape) -> None:
        _, output = measure_output([program("lake"), "check", warehouse, shape.name])
        expect(f"the checksum of {warehouse}", output.strip(), self.thorough)

    def scan(self, reader: Command, warehouse: Path, shape: Shape) -> Cost:
        cost, output = measure_output([*reader, "scan", warehouse, shape.name])
        expect(f"the scan of {warehouse}", output.strip(), self.quick)
        return cost


def live_files(warehouse: Path, shape: Shape) -> tuple[int, int, int]:
    """Their count, rows and bytes."""
    totals = "COUNT(*), SUM(record_count), SUM(file_size_in_bytes)"
    (line,) = ask(warehouse, f"SELECT {totals} FROM `{shape.name}$files`")
    count, rows, size = map(int, line.split(","))
    return count, rows, size


def link_data(source: str, target: str) -> None:
    """Other files are copied, since Java writes its hints in place."""
    (os.link if source.endswith(".parquet") else shutil.copyfile)(source, target)


class Library:
    """Each step leaves a warehouse for each writer, named like `inserts-java`."""

    def __init__(self, bench: Bench, shape: Shape) -> None:
        self.bench, self.shape, self.rows = bench, shape, bench.scaled(round(ROWS * shape.share))
        self.other_runs = RUNS if shape is ORDERS else 1  # of all but the first program
        self.start_up: dict[str, Cost] = {}
        shape.create_in_lake(bench.directory / "empty")

    def lake(self, step: str, writer: str) -> Path:
        return self.bench.directory / (step if step == "empty" else f"{step}-{writer}")

    def generate(self, step: str, changes: range, commits: int = COMMITS) -> Path:
        file = self.bench.directory / f"{step}.batches"
        command = self.shape.generator("batches", file, self.rows, changes, commits)
        subprocess.run(command, check=True)
        with file.open() as written:
            os.fsync(written.fileno())
        return file

    def write(self, writer: str, before: str, step: str, file: Path, sums: Sums) -> Cost:
        warehouse = self.lake(step, writer)
        shutil.rmtree(warehouse, ignore_errors=True)
        shutil.copytree(self.lake(before, writer), warehouse, copy_function=link_data)
        command = [*jvm.paimon(), "rows"] if writer == "java" else [program("lake"), writer]
        cost = measure([*command, warehouse, self.shape.name, file])
        sums.check(warehouse, self.shape)
        return cost

    def time_start_up(self) -> None:
        file, sums = self.generate("one", range(1), 1), Sums.after(self.shape, 1, 1)
        with self.bench.work(f"Start-up: one row of {self.shape.description}") as work:
            for _ in self.bench.runs(self.other_runs):
                for name, writer, reader in (
                    ("libsilt", "rows", [program("lake")]),
                    (JAVA, "java", jvm.paimon()),
                ):
                    work.add(f"{name}, writing", self.write(writer, "empty", "one", file, sums))
                    cost = sums.scan(reader, self.lake("one", writer), self.shape)
                    work.add(f"{name}, reading", cost)
        self.start_up = {verb: work.typical(f"{JAVA}, {verb}") for verb in ("writing", "reading")}

    def time_writes(self, work: Work, before: str, step: str, changes: range) -> Sums:
        file, sums = self.generate(step, changes), Sums.after(self.shape, self.rows, changes.stop)
        for run in self.bench.runs(RUNS):
            work.add(BY_ROWS, self.write("rows", before, step, file, sums))
            if run in self.bench.runs(self.other_runs):
                work.add(BY_ARROW, self.write("arrow", before, step, file, sums))
            if run in self.bench.peer_runs(self.other_runs):
                cost = self.write("java", before, step, file, sums)
                work.add(JAVA, cost.without(self.start_up["writing"]))
        return sums

    def compare_files(self, work: Work, step: str) -> None:
        """For each stored row, since the two may have merged away different numbers of them."""
        sizes = []
        for name, writer in [("Silt", "rows"), (JAVA, "java")][: 1 + self.bench.has_peers]:
            count, rows, size = live_files(self.lake(step, writer), self.shape)
            work.figure(f"{name}'s {count} files, of {rows:,} rows", size / 2**20, "MiB")
            sizes.append(size / rows)
        if self.bench.has_peers:
            work.figure("bytes a row, Silt over Java", sizes[0] / sizes[1], "x", at_most=1.1)

    def time_scans(self, work: Work, sums: Sums) -> None:
        silt, shape = [program("lake")], self.shape
        theirs = self.lake("upserts", "java")
        for run in self.bench.runs(RUNS):
            work.add("libsilt", sums.scan(silt, self.lake("upserts", "rows"), shape))
            if run not in self.bench.peer_runs(self.other_runs):
                continue
            work.add("libsilt, on Java's files", sums.scan(silt, theirs, shape))
            work.add(JAVA, sums.scan(jvm.paimon(), theirs, shape).without(self.start_up["reading"]))


def run(bench: Bench, shape: Shape) -> None:
    library = Library(bench, shape)
    rows, of = library.rows, f"({shape.description})"
    if bench.has_peers:
        library.time_start_up()
    with bench.work(f"{rows:,} inserts in {COMMITS} commits {of}", NET) as work:
        library.time_writes(work, "empty", "inserts", range(rows))
        work.beats(JAVA, "cpu_seconds", 5)
        library.compare_files(work, "inserts")
    with bench.work(f"{rows:,} random upserts, with compaction {of}", NET) as work:
        sums = library.time_writes(work, "inserts", "upserts", range(rows, 2 * rows))
        work.beats(JAVA, "cpu_seconds", 4)
        library.compare_files(work, "upserts")
    with bench.work(f"A merged scan of every column {of}", NET) as work:
        library.time_scans(work, sums)
        work.beats(JAVA, "cpu_seconds", 3)
    if shape is ORDERS:
        queries.group_by(bench, library.lake("upserts", "rows"), library.lake("upserts", "java"))
