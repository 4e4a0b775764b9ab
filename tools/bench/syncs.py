"""Silt beside MySQL's own tools, in turns."""

import random
import shutil
from collections.abc import Callable

from tools import orders
from tools.bench.checks import check_lake, mysql_digest
from tools.bench.measure import Command, measure
from tools.bench.results import Work
from tools.bench.setting import Bench
from tools.environment import SILT
from tools.mysql_server import MySQLServer

ROWS, TRANSACTION_ROWS = 2_000_000, 100


class Syncs:
    def __init__(self, bench: Bench, server: MySQLServer) -> None:
        self.bench, self.server, self.rows = bench, server, bench.scaled(ROWS)
        directory = bench.directory
        self.warehouse, self.after_copy = directory / "warehouse", directory / "after-copy"
        self.select = [*server.client(), "--quick", "--batch", "-e"]

    def compare(self, work: Work, name: str, peer: Command, reset: Callable[[], object]) -> None:
        query = "SELECT * FROM shop.orders ORDER BY orderkey"
        expected = mysql_digest(self.server, query)
        sync: Command = [SILT, "sync", self.server.url("shop"), self.warehouse, "--once"]
        for _ in self.bench.runs(5):
            shutil.rmtree(self.warehouse, ignore_errors=True)
            reset()
            work.add("silt sync", measure([*sync, "--table-conf", "bucket=2"]))
            check_lake(self.warehouse, query, expected)
            work.add(name, measure(peer))

    def first_copy(self) -> None:
        with self.bench.work(f"First copy of {self.rows:,} rows") as work:
            orders.create(self.server, "shop", self.rows)
            self.compare(work, "mysql --quick", [*self.select, "SELECT * FROM shop.orders"], list)
            work.within("mysql --quick", "wall_seconds", 1)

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
        with self.bench.work(f"Catching up {self.rows:,} changes, half of them updates") as work:
            self.compare(
                work,
                "mysqlbinlog -v",
                decode,
                lambda: shutil.copytree(self.after_copy, self.warehouse),
            )
            work.beats("mysqlbinlog -v", "wall_seconds", 5)


def run(bench: Bench) -> None:
    with bench.mysql() as server:
        syncs = Syncs(bench, server)
        syncs.first_copy()
        syncs.catch_up()
