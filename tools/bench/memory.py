"""The memory of a sync at its default settings, with many tables or a huge transaction."""

from tools import orders
from tools.bench.checks import check_lake, mysql_digest
from tools.bench.measure import measure
from tools.bench.results import Work
from tools.bench.setting import Bench
from tools.environment import SILT
from tools.mysql_server import MySQLServer

LIMIT_MIB = 512
TABLES, ROWS_PER_TABLE, ROUNDS = 500, 4000, 4
TRANSACTION_ROWS = 5_000_000


def sync(bench: Bench, server: MySQLServer, work: Work, step: str) -> None:
    work.add(step, measure([SILT, "sync", server.url("shop"), bench.directory, "--once"]))


def limit_memory(work: Work) -> None:
    peak = max(work.median(step, "peak_mib") for step in work.runs)
    work.figure("peak memory", peak, "MiB", at_most=LIMIT_MIB)


def many_tables(bench: Bench) -> None:
    count, warehouse = max(bench.scaled(TABLES), 2), bench.directory
    title = f"{count} tables of {ROWS_PER_TABLE:,} rows in one job"
    with bench.mysql() as server, bench.work(title) as work:
        orders.create(server, "shop", ROWS_PER_TABLE)
        busy = [f"t{number}" for number in range(1, count)]
        for table in busy:
            server.execute(
                f"CREATE TABLE {table} LIKE orders",
                f"INSERT INTO {table} SELECT * FROM orders",
                database="shop",
            )
        sync(bench, server, work, "first copy")
        idle_files = set(warehouse.glob("shop.db/orders/bucket-*/*"))
        for turn in range(ROUNDS):
            change = f"SET total_price = total_price + 1 WHERE orderkey % {ROUNDS} = {turn}"
            server.execute(*(f"UPDATE {table} {change}" for table in busy), database="shop")
        sync(bench, server, work, "every row updated, but in one table")
        sync(bench, server, work, "nothing to do")
        script = ";".join(f"SELECT * FROM shop.{table} ORDER BY orderkey" for table in busy)
        check_lake(warehouse, script, mysql_digest(server, script))
        added = set(warehouse.glob("shop.db/orders/bucket-*/*")) - idle_files
        limit_memory(work)
        work.figure("new data files of the idle table", len(added), at_most=0)


def large_transaction(bench: Bench) -> None:
    rows = bench.scaled(TRANSACTION_ROWS)
    with bench.mysql() as server, bench.work(f"One transaction of {rows:,} rows") as work:
        orders.create(server, "shop", 0)
        sync(bench, server, work, "the empty table")
        query = "SELECT * FROM shop.orders ORDER BY orderkey"
        orders.load(server, "shop", "orders", 1, rows)
        sync(bench, server, work, "inserted")
        check_lake(bench.directory, query, mysql_digest(server, query))
        server.execute("UPDATE shop.orders SET total_price = total_price + 1")
        sync(bench, server, work, "updated")
        check_lake(bench.directory, query, mysql_digest(server, query))
        limit_memory(work)
