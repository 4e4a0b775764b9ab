"""Silt beside MySQL's own tools, in turns."""

import random
import shutil
import statistics
from collections.abc import Callable
from pathlib import Path

from tools import orders
from tools.bench.measure import Command, Cost, check_lake, measure, mysql_digest
from tools.environment import SILT
from tools.mysql_server import MySQLServer

TRANSACTION_ROWS = 100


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
        expected = mysql_digest(self.server, query)
        sync: Command = [SILT, "sync", self.server.url("shop"), self.warehouse, "--once"]
        ours, theirs = [], []
        for _ in range(self.repeats):
            theirs.append(measure(peer))
            shutil.rmtree(self.warehouse, ignore_errors=True)
            reset()
            ours.append(measure([*sync, "--table-conf", "bucket=2"]))
            check_lake(self.warehouse, query, expected)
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
            *self.server.program("mysqlbinlog"),
            *("--no-defaults", "-v", "--base64-output=decode-rows"),
            *(self.server.data_directory / name for name in names),
        ]
        ratio = self.compare(
            "mysqlbinlog -v", decode, lambda: shutil.copytree(self.after_copy, self.warehouse)
        )
        print(f"  Silt is {1 / ratio:.1f} times as fast as mysqlbinlog decodes them.\n")


def run(server: MySQLServer, directory: Path, rows: int, repeats: int) -> None:
    print(f"Medians of {repeats} runs.\n")
    bench = Bench(server, directory, rows, repeats)
    bench.first_copy()
    bench.catch_up()
