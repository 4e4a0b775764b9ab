"""Drives the silt program as a user would."""

import json
import os
import subprocess
import time

from tools.environment import SILT

ENVIRONMENT = {
    "TZ": "UTC",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    # Sanitizers end the program with a status that no command uses.
    "ASAN_OPTIONS": "exitcode=99",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
}


def environment(extra=None):
    """Without the developer's own cloud accounts, which no test may reach."""
    clouds = ("AWS_", "OSS_", "ALIBABA_CLOUD_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(clouds)}
    return {**inherited, **ENVIRONMENT, **(extra or {})}


COMMIT, COMPACT = {"do": "commit"}, {"do": "compact"}


def silt(*args, status=0, env=None, stdin=None, timeout=120, program=SILT):
    """Runs a command to its end and checks its exit status, or that it is one of a tuple."""
    result = subprocess.run(
        [program, *map(str, args)],
        input=stdin or "",
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=environment(env),
        timeout=timeout,
    )
    assert result.returncode in (status if isinstance(status, tuple) else [status]), result.stderr
    return result


def parse_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


class Lake:
    """A warehouse, seen through `silt sql`."""

    def __init__(self, path, options=None):
        self.path = path
        self.options = options or {}
        self.flags = [f"--catalog-conf={key}={value}" for key, value in self.options.items()]

    def sql(self, script, *args, **options):
        return silt("sql", "--warehouse", self.path, *self.flags, *args, "-e", script, **options)

    def rows(self, script, **options):
        """The result rows, as dictionaries."""
        return parse_lines(self.sql(script, "--format", "jsonl", **options).stdout)

    def values(self, script, **options):
        """The result rows, as tuples."""
        return [tuple(row.values()) for row in self.rows(script, **options)]

    def error(self, script, **options):
        """The message of a script that must fail."""
        return self.sql(script, status=1, **options).stderr

    def feed(self, table, lines, **options):
        """Writes rows with an "op", up to each COMMIT or COMPACT among them, in one process."""
        text = "".join(json.dumps(line) + "\n" for line in lines)
        driver = SILT.with_name("feed_table")
        return silt(self.path, "default", table, program=driver, stdin=text, **options)

    def changelog(self, table, snapshot):
        """The rows of one snapshot's changelog files, each with an "op"."""
        hint = f"'incremental-between' = '{snapshot - 1},{snapshot}'"
        hint += ", 'incremental-between-scan-mode' = 'changelog'"
        rows = self.rows(f"SELECT * FROM `{table}$audit_log` /*+ OPTIONS({hint}) */")
        return [{"op": row.pop("rowkind"), **row} for row in rows]

    def table_path(self, table, database="default"):
        return self.path / f"{database}.db" / table

    def snapshots(self, table, database="default"):
        """The table's retained snapshots, oldest first."""
        files = (self.table_path(table, database) / "snapshot").glob("snapshot-*")
        return sorted((json.loads(file.read_text()) for file in files), key=lambda s: s["id"])


def wait_for(condition, what, timeout=60, pause=0.02):
    """Polls until `condition` gives a true value, and returns that."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(pause)
    return value
