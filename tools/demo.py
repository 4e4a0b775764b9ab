"""`make demo`: a MySQL table flows into Paimon, changes shape, and answers SQL."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tools import orders
from tools.environment import SILT
from tools.mysql_server import MySQLServer, die_with_parent

ROWS = 200_000
PATIENCE_SECONDS = 60
WATCHED = "SELECT {} FROM shop.orders WHERE orderkey IN (1, 2, 3, 999999) ORDER BY orderkey"


def heading(text: str) -> None:
    print(f"\n\033[1m{text}\033[0m" if sys.stdout.isatty() else f"\n{text}", flush=True)


class Demo:
    def __init__(self, server: MySQLServer, warehouse: Path) -> None:
        self.server = server
        self.warehouse = warehouse

    @contextlib.contextmanager
    def syncing(self) -> Iterator[None]:
        url = f"mysql://{self.server.user}@{self.server.host}:{self.server.port}/shop"
        print(f"$ silt sync {url} {self.warehouse}", flush=True)
        # Through a pipe it writes plain lines, which go well between the demo's own.
        relay = subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True)
        with relay:
            self.sync = subprocess.Popen(
                [SILT, "sync", url, self.warehouse],
                env={**os.environ, "MYSQL_PWD": self.server.password},
                stderr=relay.stdin,
                start_new_session=True,
                preexec_fn=die_with_parent,
            )
            try:
                yield
            finally:
                self.sync.terminate()
                self.sync.wait()

    def sql(self, query: str) -> list[str]:
        return [str(SILT), "sql", "--warehouse", str(self.warehouse), "-e", query]

    def wait_for(self, condition: str, count: int) -> None:
        """Until the lake has so many such rows. Before that, the query may fail."""
        query = self.sql(f"SELECT COUNT(*) AS n FROM shop.orders WHERE {condition}")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            result = subprocess.run([*query, "--format", "jsonl"], capture_output=True, text=True)
            if result.returncode == 0 and json.loads(result.stdout)["n"] == count:
                return
            if self.sync.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"error: the change did not reach the lake\n{result.stderr}")
            time.sleep(0.1)

    def change(self, *statements: str) -> None:
        for statement in statements:
            print(f"mysql> {statement};", flush=True)
        self.server.execute(*statements, database="shop")

    def show(self, query: str) -> None:
        print(f"silt>  {query};", flush=True)
        subprocess.run(self.sql(query), check=True)

    def run(self) -> None:
        columns = "orderkey, order_status, total_price, order_date"
        heading("2. Copy the table into Paimon, then follow the binlog")
        with self.syncing():
            self.wait_for("TRUE", ROWS)
            self.show(WATCHED.format(columns))

            heading("3. An insert, an update and a delete arrive")
            self.change(
                "INSERT INTO orders VALUES "
                "(999999, 7, 'O', 19.99, '1998-12-01', '2-HIGH', 'Clerk#000000001', 0, 'gift')",
                "UPDATE orders SET order_status = 'P', total_price = 100 WHERE orderkey = 1",
                "DELETE FROM orders WHERE orderkey = 2",
            )
            self.wait_for("orderkey = 2", 0)
            self.show(WATCHED.format(columns))

            heading("4. A new column arrives, with no restart")
            self.change(
                "ALTER TABLE orders ADD COLUMN carrier VARCHAR(20)",
                "UPDATE orders SET carrier = 'rail' WHERE orderkey = 3",
            )
            self.wait_for("carrier = 'rail'", 1)
            self.show(WATCHED.format(f"{columns}, carrier"))

            heading("5. Ask the lake a question")
            self.show(
                "SELECT order_priority, COUNT(*) AS orders, SUM(total_price) AS revenue "
                "FROM shop.orders GROUP BY order_priority ORDER BY order_priority"
            )
            heading("6. Stop the sync, and remove the server and the warehouse")


def main() -> int:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        heading(f"1. Start a private MySQL 8.4 and load {ROWS:,} orders")
        with MySQLServer("8.4") as server, tempfile.TemporaryDirectory(prefix="silt-demo-") as path:
            orders.create(server, "shop", ROWS)
            Demo(server, Path(path)).run()
    except KeyboardInterrupt:
        print("\nStopped; the server and the warehouse are removed.")
        return 130
    print("\nFor your own database: build/bin/silt sync mysql://USER@HOST/DATABASE ./warehouse")
    return 0


if __name__ == "__main__":
    sys.exit(main())
