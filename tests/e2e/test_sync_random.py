"""Seeded DML and DDL against a real server, with stops and kills, end in equality.

SILT_SEEDS=100-199 runs other seeds."""

import os
import random

import pymysql
import pytest

from sync_harness import quote
from sync_load import ACCOUNTS, in_background, open_accounts, transfer

FIRST, LAST = map(int, os.environ.get("SILT_SEEDS", "1-2").split("-"))
SEEDS = range(FIRST, LAST + 1)

# Types that MySQL can mostly convert into each other, and values for each family.
FAMILIES = {
    "integer": (
        ["TINYINT", "SMALLINT UNSIGNED", "INT", "BIGINT", "BIGINT UNSIGNED", "DECIMAL(12,0)"],
        ["0", "1", "7", "100"],
    ),
    "fraction": (["DECIMAL(6,1)", "DECIMAL(20,4)", "FLOAT", "DOUBLE"], ["0.5", "-2.5", "31"]),
    "text": (
        ["CHAR(3)", "CHAR(9)", "VARCHAR(9)", "VARCHAR(300)", "VARCHAR(9) CHARSET latin1", "TEXT"],
        ["''", "'a'", "'É'", "'12'"],
    ),
    "bytes": (["BINARY(2)", "BINARY(5)", "VARBINARY(9)", "BLOB"], ["x'00'", "x'4100'", "x''"]),
    "label": (
        ["ENUM('x','y')", "ENUM('x','y','z')", "ENUM('y','x')", "SET('x','y')"],
        ["'x'", "'y'"],
    ),
    "moment": (
        ["DATE", "DATETIME", "DATETIME(6)", "TIMESTAMP(3)"],
        ["'2024-02-29'", "'1999-12-31 23:59:58.25'"],
    ),
}


class Workload:
    """Chooses statements blindly. Those that MySQL refuses leave no trace, or a part of one."""

    def __init__(self, cursor, r, tables, are_shards):
        self.cursor, self.r, self.tables, self.are_shards = cursor, r, tables, are_shards
        self.next_id = 0
        for table in tables:
            self.create(table)

    def run(self, *statements):
        for statement in statements:
            try:
                self.cursor.execute(statement)
                print(statement[:300])
            except pymysql.MySQLError as error:
                assert error.args[0] != 1064, statement

    def columns(self, table):
        self.cursor.execute(f"SHOW COLUMNS FROM {table}")
        return [name for name, *_ in self.cursor.fetchall() if name not in ("id", "k")]

    def new_name(self, family=None):
        """It tells the family. Names recur, so that shards meet in them."""
        return f"{family or self.r.choice(list(FAMILIES))}_{self.r.randrange(3)}"

    def type(self, column):
        return self.r.choice(FAMILIES[column.split("_")[0]][0])

    def value(self, column):
        return self.r.choice(FAMILIES[column.split("_")[0]][1])

    def create(self, table):
        column = self.new_name()
        key = self.r.choice(
            [", PRIMARY KEY (id)", ", PRIMARY KEY (k, id)", ""][: 3 - self.are_shards]
        )
        self.run(
            f"CREATE TABLE {table} (id INT NOT NULL, k INT NOT NULL, {column} {self.type(column)}"
            f" NULL{key})"
        )
        self.insert(table)

    def insert(self, table):
        columns = self.columns(table)
        rows = []
        for _ in range(self.r.randint(1, 30)):
            self.next_id += self.r.random() < 0.9
            rows.append(
                ", ".join([f"{self.next_id}, {self.next_id % 5}", *map(self.value, columns)])
            )
        names = ", ".join(["id", "k", *columns])
        self.run(f"REPLACE INTO {table} ({names}) VALUES ({'), ('.join(rows)})")

    def change_rows(self, table):
        some = f"WHERE id % 7 = {self.r.randrange(7)}"
        choices = [f"DELETE FROM {table} {some} LIMIT 5", f"UPDATE {table} SET id = -id {some}"]
        choices.append(f"UPDATE {table} SET k = (k + 1) % 5 {some}")
        for column in self.columns(table)[:3]:
            value = self.r.choice([self.value(column), "NULL"])
            choices.append(f"UPDATE {table} SET {column} = {value} {some}")
        return self.r.choice(choices)

    def transact(self, table):
        first, second, third = (self.change_rows(table) for _ in range(3))
        end = self.r.choice(["COMMIT", "COMMIT", "ROLLBACK"])
        if self.r.random() < 0.2:
            self.run("XA START 'r'", first, second, "XA END 'r'", "XA PREPARE 'r'", f"XA {end} 'r'")
        else:
            self.run("BEGIN", first, "SAVEPOINT s", second, "ROLLBACK TO s", third, end)

    def column_clause(self, table):
        r, new = self.r, self.new_name()
        old = r.choice(self.columns(table) or [new])
        place = r.choice(["", "", "FIRST", "AFTER id"])
        renamed = self.new_name(old.split("_")[0])
        return r.choice(
            [
                f"ADD {new} {self.type(new)} NULL {place}",
                f"ADD {new} {self.type(new)} DEFAULT {self.value(new)} {place}",
                f"ADD {new} {self.type(new)} NOT NULL {place}",
                f"DROP {old}",
                f"MODIFY {old} {self.type(old)} {r.choice(['NULL', 'NOT NULL'])} {place}",
                f"CHANGE {old} {renamed} {self.type(old)} NULL {place}",
                f"RENAME COLUMN {old} TO {renamed}" if self.has_rename else f"DROP {old}",
                *([] if self.are_shards else [f"CHANGE {old} text_0 VARCHAR(99) NULL"])
                * (not old.startswith("bytes")),
            ]
        )

    @property
    def has_rename(self):
        return not self.cursor.connection.get_server_info().startswith("5.7")

    def alter_columns(self, table):
        clauses = [self.column_clause(table) for _ in range(self.r.choice([1, 1, 2]))]
        self.run(f"ALTER TABLE {table} {', '.join(clauses)}")

    def alter_key(self, table):
        key = self.r.choice(["id", "k, id", "id DESC, k"])
        clauses = [f"ADD PRIMARY KEY ({key})", f"DROP PRIMARY KEY, ADD PRIMARY KEY ({key})"]
        clauses += [f"MODIFY id {self.r.choice(['INT', 'BIGINT'])} NOT NULL"]
        clauses += [] if self.are_shards else ["DROP PRIMARY KEY"]
        self.run(f"ALTER TABLE {table} {self.r.choice(clauses)}")

    def replace_contents(self, table):
        other = self.r.choice(self.tables)
        swap = [
            f"CREATE TABLE _{table}_gho LIKE {table}",
            f"INSERT INTO _{table}_gho SELECT * FROM {table} WHERE id % 3",
            f"ALTER TABLE _{table}_gho {self.column_clause(table)}",
            f"RENAME TABLE {table} TO _{table}_del, _{table}_gho TO {table}",
            f"DROP TABLE _{table}_del",
        ]
        partition = [
            f"ALTER TABLE {table} PARTITION BY HASH (id) PARTITIONS 3",
            f"ALTER TABLE {table} TRUNCATE PARTITION p1",
        ]
        exchange = [f"RENAME TABLE {table} TO _x_old, {other} TO {table}, _x_old TO {other}"]
        choice = self.r.choice([swap, partition, exchange, [f"TRUNCATE {table}"], None])
        self.run(*choice or [f"DROP TABLE {table}"])
        if not choice:
            self.create(table)

    def step(self):
        actions = [
            self.insert,
            self.transact,
            self.alter_columns,
            self.alter_key,
            self.replace_contents,
        ]
        self.r.choices(actions, [6, 8, 6, 1, 1])[0](self.r.choice(self.tables))


def disturb(source, running, r, command):
    """Goes on with a new run: after a kill or a stop, at once or a little into its work."""
    if r.random() < 0.7:
        running.kill()
    else:
        running.until(lambda: running.log, "the start")
        running.stop()
    return source.launch(command)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("are_shards", [False, True], ids=["tables", "shards"])
def test_random_work_ends_in_equality(source, seed, are_shards):
    r, tables = random.Random(seed), ["s1", "s2", "s3"]
    flags = ["--tables", r"s\d", "--into", "t"] if are_shards else []
    flags += ["--partition-keys", "k"] if seed % 2 == 0 else []
    command = source.sync_command("--interval", "10ms", *flags)
    with source.server.connect(source.name) as connection, connection.cursor() as cursor:
        workload = Workload(cursor, r, tables, are_shards)
        running = source.launch(command)
        # Each round ends in equality, lest a later re-read should hide a fault.
        for _ in range(10):
            for _ in range(12):
                workload.step()
                if r.random() < 0.04:
                    print("-- restart", running.log)
                    running = disturb(source, running, r, command)
            for table in ["t"] if are_shards else tables:
                source.await_equal(running, table, shards=are_shards and r"s\d")
    running.stop()


def test_every_snapshot_keeps_the_total_of_transfers(source):
    open_accounts(source)
    r = random.Random(FIRST)
    command = source.sync_command("--interval", "20ms", "--copy-rate", "100000")
    changes = [
        "ADD a INT",
        "ADD b CHAR(3) DEFAULT 'b' FIRST",
        "MODIFY balance BIGINT",
        "ADD c DATETIME DEFAULT CURRENT_TIMESTAMP",
        "CHANGE a d INT",
        "MODIFY balance INT",
        "DROP b",
    ]
    running = source.launch(command)
    with in_background(source, transfer):
        running.until_logged("copying")
        for change in changes:
            running = disturb(source, running, r, command)
            running.until_logged("following")
            source.execute(f"ALTER TABLE t {change}")
            wanted = source.snapshots()[-1]["id"] + r.randint(1, 4)
            running.until(lambda n=wanted: source.snapshots()[-1]["id"] >= n, "more commits")
    source.await_equal(running)
    running.stop()
    filled = [s["id"] for s in source.snapshots() if s["totalRecordCount"]]
    script = "".join(
        f"SELECT COUNT(*), SUM(balance) FROM {quote(source.name)}.t "
        f"/*+ OPTIONS('scan.snapshot-id' = '{snapshot}') */;"
        for snapshot in range(filled[0], filled[-1] + 1)
    )
    assert source.lake.values(script) == [(ACCOUNTS, ACCOUNTS * 100)] * len(filled)
