"""SQL over a real MySQL database: declarations, and scripts that run in the background."""

import collections
import subprocess
import tempfile

from harness import environment, parse_lines
from sync_harness import Running
from tools.environment import SILT

STREAMING = (
    "SET 'execution.runtime-mode' = 'streaming'; SET 'execution.checkpointing.interval' = '50ms';"
)


def with_clause(options):
    return "WITH (" + ", ".join(f"'{key}' = '{value}'" for key, value in options.items()) + ")"


def login(server):
    return {
        "hostname": server.host,
        "port": server.port,
        "username": server.user,
        "password": server.password,
    }


def declare(source, columns, table="t", name="feed", options=None):
    settings = {
        "connector": "mysql-cdc",
        **login(source.server),
        "database-name": source.name,
        "table-name": table,
        **(options or {}),
    }
    return f"CREATE TEMPORARY TABLE {name} ({columns}) {with_clause(settings)};"


def mysql_catalog(source):
    return f"CREATE CATALOG my {with_clause({'type': 'mysql', **login(source.server)})};"


class Script(Running):
    """A script in streaming mode, whose results can be read as they come."""

    def __init__(self, lake, script, env=None):
        self.output = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.results = tempfile.NamedTemporaryFile()  # noqa: SIM115
        command = [SILT, "sql", "--warehouse", lake.path, "--format", "jsonl"]
        self.process = subprocess.Popen(
            [*command, "-e", STREAMING + script],
            stdout=self.results,
            stderr=self.output,
            env=environment(env),
        )

    def close(self):
        super().close()
        self.results.close()

    @property
    def changes(self):
        """Tuples that start with the kind of change."""
        with open(self.results.name) as file:
            rows = parse_lines(file.read().rpartition("\n")[0])
        return [(row.pop("op"), *row.values()) for row in rows]

    @property
    def folded(self):
        counts = collections.Counter()
        for op, *row in self.changes:
            counts[tuple(row)] += 1 if op[0] == "+" else -1
            assert counts[tuple(row)] >= 0, f"{op} of {row}, which never came"
        return sorted(counts.elements(), key=repr)

    def until_equal(self, read, expected):
        try:
            self.until(lambda: read() == expected, "the expected rows")
        except AssertionError:
            assert read() == expected, self.log
            raise

    def until_folded(self, *rows):
        self.until_equal(lambda: self.folded, sorted(rows, key=repr))


def start(source, script, env=None):
    source.started.append(Script(source.lake, script, env))
    return source.started[-1]


def until_stored(running, lake, table, *rows, columns="*", database="default"):
    """Waits until the lake's table holds just these rows."""
    running.until(lambda: lake.snapshots(table, database), f"a commit to {table}")
    query = f"SELECT {columns} FROM `{database}`.{table}"
    running.until_equal(lambda: sorted(lake.values(query), key=repr), sorted(rows, key=repr))
