"""Runs syncs from a real MySQL database, and compares the lake with it."""

import datetime
import itertools
import json
import os
import re
import signal
import struct
import subprocess
import tempfile
from decimal import Decimal

from harness import environment, silt, wait_for
from tools.environment import SILT

NUMBERS = itertools.count(1)
# The servers on which most tests run. See docs/servers.md.
VERSIONS = os.environ.get("SILT_SERVERS", "5.7,8.4").split(",")


def quote(name):
    return "`" + name.replace("`", "``") + "`"


def moment(text):
    """None for a date that is not on the calendar."""
    try:
        return datetime.datetime.fromisoformat(text).replace(tzinfo=None)
    except ValueError:
        return None


def single(number):
    return struct.unpack("f", struct.pack("f", float(number)))[0]


def hexadecimal(text):
    return text.lower()


# By MySQL type: how to select a value so that nothing is lost, and what makes it comparable with
# the lake's. The server does all the converting; nothing here knows the binlog.
ORACLE = [
    ("tinyint smallint mediumint int bigint year bit", "{} + 0", int),
    ("decimal", "CAST({} AS CHAR)", Decimal),
    ("float", "{} + 0e0", single),
    ("double", "{} + 0e0", float),
    ("date datetime timestamp", "CAST({} AS CHAR)", moment),
    ("binary varbinary tinyblob blob mediumblob longblob", "HEX({})", hexadecimal),
]


def oracle(data_type):
    matches = (rule for types, *rule in ORACLE if data_type in types.split())
    return next(matches, ("CONVERT({} USING utf8mb4)", str))


class Running:
    """A command in the background."""

    def __init__(self, *args, env=None):
        self.output = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [SILT, *map(str, args)], stderr=self.output, env=environment(env)
        )

    @property
    def log(self):
        with open(self.output.name, errors="replace") as file:
            return file.read()

    def until(self, condition, what):
        def check():
            assert self.process.poll() is None, self.log
            return condition()

        try:
            return wait_for(check, what)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.log}") from None

    def until_logged(self, text):
        self.until(lambda: text in self.log, f"'{text}' in the log")

    def wait(self, status):
        assert self.process.wait(timeout=60) == status, self.log
        return self.log

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.wait(0)

    def kill(self):
        assert self.process.poll() is None, self.log
        self.process.kill()
        self.process.wait()

    def close(self):
        self.process.kill()
        self.process.wait()
        self.output.close()


class Source:
    """A database of its own on a server, and the syncs from it into one lake."""

    def __init__(self, server, lake, name=None):
        self.server = server
        self.lake = lake
        self.name = name or f"db{next(NUMBERS)}"
        self.url = server.url(self.name)
        self.started = []

    def __enter__(self):
        self.server.execute(f"CREATE DATABASE {quote(self.name)}")
        return self

    def __exit__(self, *_):
        for running in self.started:
            running.close()

    def execute(self, *statements):
        return self.server.execute(*statements, database=self.name)

    def script(self, text):
        command = [*self.server.client(), "--default-character-set=utf8mb4", self.name]
        result = subprocess.run(command, input=text.encode(), capture_output=True)
        assert result.returncode == 0, result.stderr

    def fill(self, table, count, columns):
        """Inserts rows; `columns` are expressions of n, which counts from 0."""
        digits = "(" + " UNION ALL ".join(f"SELECT {d} d" for d in range(10)) + ")"
        places = range(len(str(count - 1)))
        number = " + ".join(f"{10**p} * d{p}.d" for p in places)
        joined = ", ".join(f"{digits} d{p}" for p in places)
        numbers = f"(SELECT {number} n FROM {joined}) numbers"
        self.execute(f"INSERT INTO {table} SELECT {columns} FROM {numbers} WHERE n < {count}")

    def sync_command(self, *args):
        return ["sync", self.url, self.lake.path, *self.lake.flags, *args]

    def action_command(self, *args, table="t", **conf):
        server = self.server
        settings = {
            "hostname": server.host,
            "port": server.port,
            "username": server.user,
            "password": server.password,
            "database-name": self.name,
            "table-name": table,
            **conf,
        }
        target = ["--warehouse", self.lake.path, "--database", self.name, "--table", table]
        pairs = [
            word for key, value in settings.items() for word in ("--mysql_conf", f"{key}={value}")
        ]
        return ["mysql_sync_table", *target, *pairs, *self.lake.flags, *args]

    def sync(self, *args, **options):
        """Runs `silt sync --once`, and returns its log."""
        return silt(*self.sync_command("--once", *args), **options).stderr

    def verify(self, *args, status=0):
        """Runs `silt verify`, and returns its lines without the database's name."""
        result = silt("verify", self.url, self.lake.path, *self.lake.flags, *args, status=(0, 1))
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout.replace(f"{self.name}.", "").splitlines()

    def action(self, *args, status=0, **conf):
        return silt(*self.action_command("--once", *args, **conf), status=status).stderr

    def launch(self, command, **options):
        self.started.append(Running(*command, **options))
        return self.started[-1]

    def start(self, *args):
        """Starts `silt sync`, and waits until it has made its first copies."""
        running = self.launch(self.sync_command("--interval", "50ms", *args))
        running.until_logged("following")
        return running

    def lake_name(self, table):
        return f"{quote(self.name)}.{quote(table)}"

    def lake_values(self, table="t", columns="*"):
        return self.lake.values(f"SELECT {columns} FROM {self.lake_name(table)} ORDER BY 1")

    def lake_schema(self, table="t"):
        files = (self.lake.table_path(table, self.name) / "schema").glob("schema-*")
        return max((json.loads(file.read_text()) for file in files), key=lambda s: s["id"])

    def lake_types(self, table="t"):
        return {field["name"]: field["type"] for field in self.lake_schema(table)["fields"]}

    def snapshots(self, table="t"):
        return self.lake.snapshots(table, self.name)

    def mysql_rows(self, table):
        """The rows of a table, and for each column what makes a value comparable."""
        columns = self.execute(
            "SELECT COLUMN_NAME, DATA_TYPE FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = "
            f"DATABASE() AND TABLE_NAME = '{table}' ORDER BY ORDINAL_POSITION"
        )
        rules = {name: oracle(data_type) for name, data_type in columns}
        selected = ", ".join(rule[0].format(quote(name)) for name, rule in rules.items())
        rows = self.execute("SET time_zone = '+00:00'", f"SELECT {selected} FROM {quote(table)}")
        converters = {name: rule[1] for name, rule in rules.items()}
        return [dict(zip(rules, row, strict=True)) for row in rows], converters

    def both_sides(self, table, shards=None):
        """The rows of the lake and of MySQL, each a sorted list of (column, value) tuples. With a
        pattern of `shards`, MySQL's are their union by column name."""
        ours = self.lake.rows(f"SELECT * FROM {self.lake_name(table)}")
        for row in ours:
            row.pop("_silt_row", None)
        theirs, converters = [], {"_silt_source": str} if shards else {}
        names = [name for (name,) in self.execute("SHOW TABLES")] if shards else [table]
        for name in (name for name in names if not shards or re.fullmatch(shards, name)):
            rows, own = self.mysql_rows(name)
            converters |= own
            theirs += [row | {"_silt_source": f"{self.name}.{name}"} for row in rows]

        def comparable(rows):
            def pair(name, value):
                return name, None if value is None else converters[name](value)

            return sorted(
                (tuple(pair(n, row.get(n)) for n in converters) for row in rows), key=repr
            )

        arrange = set if shards else list
        if ours and arrange(ours[0]) != arrange(converters):
            return [tuple(row.items()) for row in ours], comparable(theirs)
        return comparable(ours), comparable(theirs)

    def assert_equal(self, table="t", shards=None):
        ours, theirs = self.both_sides(table, shards)
        only_ours, only_theirs = set(ours) - set(theirs), set(theirs) - set(ours)
        assert sorted(only_ours, key=repr)[:3] == sorted(only_theirs, key=repr)[:3]
        assert ours == theirs

    def await_equal(self, running, table="t", shards=None):
        def is_equal():
            if not self.lake.table_path(table, self.name).joinpath("snapshot").exists():
                return False
            try:
                ours, theirs = self.both_sides(table, shards)
            except (ValueError, TypeError, ArithmeticError, AttributeError):
                return False  # a column still has its old type
            return ours == theirs

        try:
            running.until(is_equal, f"{table} to equal MySQL")
        except AssertionError:
            self.assert_equal(table, shards)  # to show the difference too
            raise
