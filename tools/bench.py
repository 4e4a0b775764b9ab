"""`make bench`: Silt beside MySQL's own tools, in one run. See docs/performance.md."""

import argparse
import hashlib
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools import orders
from tools.environment import SILT
from tools.mysql_server import MySQLServer

TRANSACTION_ROWS = 100
Command = Sequence[str | Path]


@dataclass
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_mib: float


def measure(command: Command) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"error: {command[0]} failed:\n{log.read()}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def digest(command: Command, separator: bytes) -> str:
    """Of a program's delimited output. No value of the table holds a comma or a tab."""
    checksum = hashlib.sha256()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        while chunk := process.stdout.read(1 << 20):
            checksum.update(chunk.replace(separator, b"\t").replace(b"\r", b""))
    if process.returncode:
        sys.exit(f"error: {command[0]} failed")
    return checksum.hexdigest()


def report(name: str, costs: list[Cost]) -> float:
    walls = [cost.wall_seconds for cost in costs]
    wall = statistics.median(walls)
    cpu = statistics.median(cost.cpu_seconds for cost in costs)
    memory = statistics.median(cost.peak_mib for cost in costs)
    spread = f"{min(walls):.2f} to {max(walls):.2f}"
    print(f"  {name:<16}{wall:6.2f} s ({spread}){cpu:8.2f} s CPU{memory:7.0f} MiB", flush=True)
    return wall


class Bench:
    def __init__(self, server: MySQLServer, directory: Path, rows: int, repeats: int) -> None:
        self.server, self.rows, self.repeats = server, rows, repeats
        self.warehouse, self.after_copy = directory / "warehouse", directory / "after-copy"
        self.select = [*server.client(), "--quick", "--batch", "-e"]

    def compare(self, peer_name: str, peer: Command, reset: Callable[[], object]) -> float:
        """Runs the two in turns, and returns Silt's time over the peer's."""
        query = "SELECT * FROM shop.orders ORDER BY orderkey"
        expected = digest([*self.select, query], b"\t")
        lake: Command = [SILT, "sql", "--warehouse", self.warehouse, "--format", "csv", "-e", query]
        sync: Command = [SILT, "sync", self.server.url("shop"), self.warehouse, "--once"]
        ours, theirs = [], []
        for _ in range(self.repeats):
            theirs.append(measure(peer))
            shutil.rmtree(self.warehouse, ignore_errors=True)
            reset()
            ours.append(measure([*sync, "--table-conf", "bucket=2"]))
            if digest(lake, b",") != expected:
                sys.exit("error: the lake differs from MySQL")
        return report("silt sync", ours) / report(peer_name, theirs)

    def first_copy(self) -> None:
        print(f"First copy of {self.rows:,} rows", flush=True)
        orders.create(self.server, "shop", self.rows)
        ratio = self.compare("mysql --quick", [*self.select, "SELECT * FROM shop.orders"], list)
        print(f"  Silt takes {ratio:.2f} times as long as mysql takes to print them.\n")

    def make_backlog(self) -> None:
        """Half inserts, half updates of random rows, in small transactions."""
        generator, half = random.Random(1), self.rows // 2
        with self.server.connect("shop") as connection, connection.cursor() as cursor:
            for first in range(1, half + 1, TRANSACTION_ROWS):
                last = min(first + TRANSACTION_ROWS - 1, half)
                keys = generator.sample(range(1, self.rows + 1), last - first + 1)
                cursor.execute(
                    f"INSERT INTO orders SELECT orderkey + {self.rows}, custkey, order_status, "
                    "total_price, order_date, order_priority, clerk, ship_priority, comment "
                    f"FROM orders WHERE orderkey BETWEEN {first} AND {last}"
                )
                cursor.execute(
                    "UPDATE orders SET order_status = 'F', total_price = total_price + 1 "
                    f"WHERE orderkey IN ({','.join(map(str, keys))})"
                )

    def catch_up(self) -> None:
        print(f"Catching up {self.rows:,} changes, half of them updates", flush=True)
        older = {name for name, *_ in self.server.execute("SHOW BINARY LOGS")}
        shutil.copytree(self.warehouse, self.after_copy)
        self.server.execute("FLUSH BINARY LOGS")
        self.make_backlog()
        names = [name for name, *_ in self.server.execute("SHOW BINARY LOGS") if name not in older]
        decode: Command = [
            self.server.program("mysqlbinlog"),
            *("--no-defaults", "-v", "--base64-output=decode-rows"),
            *(self.server.data_directory / name for name in names),
        ]
        ratio = self.compare(
            "mysqlbinlog -v", decode, lambda: shutil.copytree(self.after_copy, self.warehouse)
        )
        print(f"  Silt is {1 / ratio:.1f} times as fast as mysqlbinlog decodes them.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    print(f"{cores} cores of {processor[1] if processor else 'a processor'}, shared with MySQL 8.4")
    print(f"Medians of {arguments.repeats} runs; the lake is checked against MySQL after each.\n")
    options = ["--innodb-buffer-pool-size=2G", "--innodb-redo-log-capacity=2G"]
    with MySQLServer("8.4", options) as server, tempfile.TemporaryDirectory() as directory:
        bench = Bench(server, Path(directory), arguments.rows, arguments.repeats)
        bench.first_copy()
        bench.catch_up()


if __name__ == "__main__":
    main()
