"""What a part of the benchmark is given. A part is a function that takes a `Bench`:

def run(bench: Bench) -> None:
    with bench.work("Sorting") as work:
        for _ in bench.runs(5):
            cost, output = measure_output([SILT, ...])
            expect("Silt's answer", output, ...)
            work.add("silt sql", cost)
            ...
            work.add("the peer", cost)
        work.beats("the peer", "wall_seconds", 10)
        work.figure("p99", latency, "ms", at_most=300)
"""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.bench import tables
from tools.bench.results import Part, Work
from tools.mysql_server import MySQLServer


@dataclass
class Bench:
    part: Part
    directory: Path  # empty at first
    repeats: int | None  # in place of what each work asks for
    has_peers: bool

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.part.scale))

    def runs(self, usual: int) -> range:
        return range(self.repeats or usual)

    def peer_runs(self, usual: int) -> range:
        return self.runs(usual) if self.has_peers else range(0)

    def mysql(self, *options: str, version: str = "8.4") -> MySQLServer:
        sizes = ["--innodb-buffer-pool-size=2G", "--innodb-redo-log-capacity=2G"]
        return MySQLServer(version, [*sizes, *options])

    @contextlib.contextmanager
    def work(self, title: str, note: str = "") -> Iterator[Work]:
        """It is printed and kept only if the block ends without an error."""
        print(title, flush=True)
        work = Work(title, note)
        yield work
        self.part.works.append(work)
        print(tables.text(work), flush=True)
