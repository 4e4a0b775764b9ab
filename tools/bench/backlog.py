"""Changes for a sync to catch up: half inserts, half updates of random rows."""

import random
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import Any

from tools.bench.shapes import Shape
from tools.mysql_server import MySQLServer

TRANSACTION_ROWS = 100


@dataclass
class Backlog:
    files: list[str]  # of the binlog, which hold nothing else
    start: tuple[str, int]
    before_last: tuple[str, int]  # where the last transaction starts
    last_key: str  # which that one inserts


def binlog_end(cursor: Any) -> tuple[str, int]:
    cursor.execute("SHOW BINARY LOGS")
    file, size, *_ = cursor.fetchall()[-1]
    return file, size


def make_backlog(server: MySQLServer, shape: Shape, rows: int, scratch: Path) -> Backlog:
    """As many changes as the table has rows."""
    generator, half = random.Random(1), rows // 2
    with shape.text(scratch, range(rows)).open() as lines:
        keys = [line.partition("\t")[0] for line in lines]
    quote = "'" if shape.columns[0].type.startswith("VARCHAR") else ""
    with (
        shape.text(scratch, range(rows, rows + half)).open() as lines,
        server.connect("shop") as connection,
        connection.cursor() as cursor,
    ):
        cursor.execute("FLUSH BINARY LOGS")
        start = binlog_end(cursor)
        for number, batch in enumerate(batched(lines, TRANSACTION_ROWS), 1):
            listed = ",".join(quote + key + quote for key in generator.sample(keys, len(batch)))
            cursor.execute(
                f"UPDATE {shape.name} SET order_status = 'F', total_price = total_price + 1 "
                f"WHERE {shape.key} IN ({listed})"
            )
            if number * TRANSACTION_ROWS >= half:
                before_last = binlog_end(cursor)
            values = "".join(batch)[:-1].replace("\t", "','").replace("\n", "'),('")
            cursor.execute(f"INSERT INTO {shape.name} VALUES ('{values}')".replace(r"'\N'", "NULL"))
    files = [name for name, *_ in server.execute("SHOW BINARY LOGS") if name >= start[0]]
    return Backlog(files, start, before_last, quote + batch[-1].partition("\t")[0] + quote)
