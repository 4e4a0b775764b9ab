"""Streaming queries and jobs on a lake, beside a session that changes its tables."""

import json
from collections import Counter

from shell_harness import Piped

STREAMING = """
    SET 'execution.runtime-mode' = 'streaming';
    SET 'execution.checkpointing.interval' = '20 ms';
    SET 'continuous.discovery-interval' = '5 ms';
"""


def changes_of(rows):
    return [(row["op"], *list(row.values())[1:]) for row in rows]


def fold(changes):
    counts = Counter()
    for op, *row in changes:
        counts[tuple(row)] += 1 if op[0] == "+" else -1
        assert counts[tuple(row)] >= 0, f"{op} of {row}, which never came"
    return sorted(counts.elements(), key=repr)


def datagen(name, columns, **options):
    listed = "".join(f", '{key}' = '{value}'" for key, value in options.items())
    return f"CREATE TEMPORARY TABLE {name} ({columns}) WITH ('connector' = 'datagen'{listed});"


class Stream(Piped):
    @property
    def changes(self):
        return changes_of(self.rows)

    def until_equal(self, read, expected):
        try:
            self.until(lambda: read() == expected, "the expected rows")
        except AssertionError:
            assert read() == expected, self.err
            raise

    def until_changes(self, *expected):
        self.until_equal(lambda: self.changes, list(expected))

    def until_folded(self, *rows):
        self.until_equal(lambda: fold(self.changes), sorted(rows, key=repr))


class Streams:
    def __init__(self, lake, stack):
        self.lake, self.stack = lake, stack
        self.batch = self.session()

    def session(self, env=None):
        arguments = ("--warehouse", self.lake.path, "--format", "jsonl")
        return self.stack.enter_context(Stream(*arguments, env=env))

    def sql(self, script):
        """In batch mode. Gives the rows as sorted tuples."""
        return sorted((tuple(row.values()) for row in self.batch.ask(script)), key=repr)

    def start(self, script, env=None):
        stream = self.session(env)
        stream.send(f"{STREAMING}{script};\n")
        return stream

    def until_stored(self, job, query, *rows):
        job.until_equal(lambda: self.sql(query), sorted(rows, key=repr))

    def until_read(self, job, table, consumer="job"):
        """A consumer moves only once what it has read is committed."""
        file = self.lake.table_path(table) / "consumer" / f"consumer-{consumer}"
        latest = max((snapshot["id"] for snapshot in self.lake.snapshots(table)), default=0)
        job.until(
            lambda: file.exists() and json.loads(file.read_text())["nextSnapshot"] > latest,
            f"the job to read {table}",
        )
