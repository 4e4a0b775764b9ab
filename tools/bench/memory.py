"""The memory of a sync at its default settings, with many tables or a huge transaction."""

import sys
from pathlib import Path

from tools import orders
from tools.bench.measure import check_lake, measure, mysql_digest
from tools.environment import SILT
from tools.mysql_server import MySQLServer

LIMIT_MIB = 512
TABLES, ROWS_PER_TABLE, ROUNDS = 500, 4000, 4
TRANSACTION_ROWS = 5_000_000


def sync(server: MySQLServer, database: str, warehouse: Path, work: str) -> None:
    cost = measure([SILT, "sync", server.url(database), warehouse, "--once"])
    times = f"{cost.wall_seconds:6.1f} s{cost.cpu_seconds:8.1f} s CPU"
    print(f"  {work:<36}{times}{cost.peak_mib:7.0f} MiB", flush=True)
    if cost.peak_mib > LIMIT_MIB:
        sys.exit(f"error: that is over {LIMIT_MIB} MiB")


def many_tables(server: MySQLServer, warehouse: Path) -> None:
    print(f"{TABLES} tables of {ROWS_PER_TABLE:,} rows in one job", flush=True)
    orders.create(server, "wide", ROWS_PER_TABLE)
    busy = [f"t{number}" for number in range(1, TABLES)]
    for table in busy:
        server.execute(
            f"CREATE TABLE {table} LIKE orders",
            f"INSERT INTO {table} SELECT * FROM orders",
            database="wide",
        )
    sync(server, "wide", warehouse, "first copy")
    idle_files = set(warehouse.glob("wide.db/orders/bucket-*/*"))
    for turn in range(ROUNDS):
        change = f"SET total_price = total_price + 1 WHERE orderkey % {ROUNDS} = {turn}"
        server.execute(*(f"UPDATE {table} {change}" for table in busy), database="wide")
    sync(server, "wide", warehouse, "every row updated, but in one table")
    sync(server, "wide", warehouse, "nothing to do")
    script = ";".join(f"SELECT * FROM wide.{table} ORDER BY orderkey" for table in busy)
    check_lake(warehouse, script, mysql_digest(server, script))
    added = set(warehouse.glob("wide.db/orders/bucket-*/*")) - idle_files
    print(f"  The idle table got {len(added)} new data files.\n")


def large_transaction(server: MySQLServer, warehouse: Path) -> None:
    print(f"One transaction of {TRANSACTION_ROWS:,} rows", flush=True)
    orders.create(server, "bulk", 0)
    sync(server, "bulk", warehouse, "the empty table")
    query = "SELECT * FROM bulk.orders ORDER BY orderkey"
    orders.load(server, "bulk", "orders", 1, TRANSACTION_ROWS)
    sync(server, "bulk", warehouse, "inserted")
    check_lake(warehouse, query, mysql_digest(server, query))
    server.execute("UPDATE bulk.orders SET total_price = total_price + 1")
    sync(server, "bulk", warehouse, "updated")
    check_lake(warehouse, query, mysql_digest(server, query))
