"""The benchmark's tables, whose rows rows.c makes.

with MySQLServer("8.4") as server:
    WIDE.create_in_mysql(server, "shop", 100_000)
"""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tools.bench.measure import Command, program
from tools.environment import SILT
from tools.mysql_server import MySQLServer
from tools.orders import PRIORITIES, VOCABULARY

BUCKETS = 2
WORDS = VOCABULARY.split()


@dataclass(frozen=True)
class Column:
    """Numbers are in the type's smallest unit. A text has `low` to `high` words."""

    name: str
    type: str
    low: int = 1
    high: int = 1
    words: Sequence[str] = ()
    percent_null: int = 0

    @property
    def definition(self) -> str:
        return f"`{self.name}` {self.type}{'' if self.percent_null else ' NOT NULL'}"

    @property
    def argument(self) -> str:
        return ";".join(map(str, [self.type, self.percent_null, self.low, self.high, *self.words]))


@dataclass(frozen=True)
class Shape:
    name: str  # of the table
    description: str
    share: float  # of the rows that a work has with orders
    columns: Sequence[Column]  # the key first

    @property
    def key(self) -> str:
        return self.columns[0].name

    @property
    def definitions(self) -> str:
        return ", ".join(column.definition for column in self.columns)

    def generator(
        self,
        output: Literal["text", "batches", "sums"],
        file: Path,
        keys: int,
        changes: range,
        commits: int = 1,
    ) -> Command:
        """The first `keys` changes insert a key each. Later ones replace a random key's row."""
        numbers = map(str, [keys, changes.start, len(changes), commits])
        return [program("rows"), output, file, *numbers, *(c.argument for c in self.columns)]

    def text(self, file: Path, rows: range) -> Path:
        """Writes the rows for LOAD DATA."""
        subprocess.run(self.generator("text", file, rows.stop, rows), check=True)
        return file

    def create_in_mysql(self, server: MySQLServer, database: str, count: int) -> None:
        """The rows stay out of the binlog."""
        columns = self.definitions.replace("TIMESTAMP", "DATETIME")
        with tempfile.NamedTemporaryFile() as file:
            server.execute(
                f"CREATE DATABASE IF NOT EXISTS {database}",
                f"USE {database}",
                f"CREATE TABLE {self.name} ({columns}, PRIMARY KEY ({self.key}))",
                "SET sql_log_bin = 0",
                f"LOAD DATA INFILE '{self.text(Path(file.name), range(count))}' "
                f"INTO TABLE {self.name}",
            )

    def create_in_lake(self, warehouse: Path) -> None:
        """Empty, in the database `default`, with Paimon's default options but for the buckets."""
        create = (
            f"CREATE TABLE {self.name} ({self.definitions}, PRIMARY KEY ({self.key}) NOT ENFORCED) "
            f"WITH ('bucket' = '{BUCKETS}')"
        )
        command: Command = [SILT, "sql", "--warehouse", warehouse, "-e", create]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


ORDER_VALUES = [
    Column("custkey", "BIGINT", 1, 149_999),
    Column("order_status", "VARCHAR(1)", words="OF" * 20 + "P"),
    Column("total_price", "DECIMAL(15, 2)", 85_000, 55_000_000),
    Column("order_date", "DATE", 8035, 10_439),
    Column("order_priority", "VARCHAR(15)", words=PRIORITIES),
    Column("clerk", "VARCHAR(15)", words=[f"Clerk#{number:09}" for number in range(1, 1001)]),
    Column("ship_priority", "INT", 0, 0),
    Column("comment", "VARCHAR(79)", 4, 11, WORDS),
]
FURTHER_VALUES = [
    Column("quantity", "INT", 1, 50),
    Column("reference", "BIGINT", 1, 10**12),
    Column("amount", "DECIMAL(15, 2)", 0, 1_000_000),
    Column("state", "VARCHAR(15)", words=WORDS[:12]),
    Column("changed", "TIMESTAMP(6)", 1_600_000_000 * 10**6, 1_700_000_000 * 10**6),
    Column("weight", "DOUBLE", 1, 5_000_000),
    Column("due", "DATE", 18_000, 20_000),
    Column("label", "VARCHAR(79)", 1, 4, WORDS),
]
PERCENTS_NULL = [0, 0, 10, 50, 90]


def further_column(number: int) -> Column:
    column = FURTHER_VALUES[number % len(FURTHER_VALUES)]
    percent_null = PERCENTS_NULL[number % len(PERCENTS_NULL)]
    return replace(column, name=f"{column.name}_{number}", percent_null=percent_null)


ORDERS = Shape("orders", "orders", 1, [Column("orderkey", "BIGINT"), *ORDER_VALUES])
WIDE = Shape("wide", "50 columns", 0.1, [*ORDERS.columns, *map(further_column, range(41))])
UUID = Shape("by_uuid", "UUID keys", 0.4, [Column("id", "VARCHAR(36)"), *ORDER_VALUES])
