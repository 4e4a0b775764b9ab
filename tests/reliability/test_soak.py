"""A sync, and a streaming job on its table, work through a mixed load with DDL and do not grow.

`make soak` runs this for 30 minutes, or SILT_SOAK_MINUTES. The source's size is bounded, so
whatever grows is Silt's. The quick run is too short to settle, and checks only what is exact."""

import json
import os
import random
import re
import statistics
import time
from pathlib import Path

import pytest

from harness import silt
from stream_harness import STREAMING
from sync_load import ACCOUNTS, in_background, open_accounts, transfer

SEED = 1
EVENTS = 5000
# By how much the last third of the run may exceed the second sixth, when everything has settled.
ALLOWED = {"memory": 1.15, "descriptors": 1.5, "threads": 1.25, "files": 1.1, "commit": 2}

# It ends where it began. Between them they take every path of docs/sync.md's schema changes.
DDL = [
    "ALTER TABLE events ADD extra INT",
    "ALTER TABLE events ADD flag CHAR(3) DEFAULT 'new' FIRST",
    "ALTER TABLE events MODIFY extra BIGINT",
    "ALTER TABLE events RENAME COLUMN extra TO other",
    "ALTER TABLE events ADD seen DATETIME DEFAULT CURRENT_TIMESTAMP",
    "ALTER TABLE events DROP other, DROP flag, DROP seen",
    "TRUNCATE log",
    "CREATE TABLE _events_gho LIKE events",
    "INSERT INTO _events_gho SELECT * FROM events WHERE id % 10",
    "RENAME TABLE events TO _events_del, _events_gho TO events",
    "DROP TABLE _events_del",
    "ALTER TABLE events DROP PRIMARY KEY, ADD PRIMARY KEY (id, kind)",
    "ALTER TABLE events DROP PRIMARY KEY, ADD PRIMARY KEY (id)",
    "CREATE TABLE visitor (id INT PRIMARY KEY) SELECT id FROM events LIMIT 100",
    "DROP TABLE visitor",
    "FLUSH BINARY LOGS",
]


class Load:
    """Rounds of 5 transfers and 200 other rows, and one DDL statement in so many rounds."""

    def __init__(self, rounds_per_ddl, rounds_per_second):
        self.rounds = self.statements = 0
        self.rounds_per_ddl, self.period = rounds_per_ddl, 1 / rounds_per_second

    def __call__(self, cursor, r):
        due = time.monotonic() + self.period
        for _ in range(5):
            transfer(cursor, r)
        keys = r.sample(range(EVENTS), 180)
        rows = ", ".join(f"({key}, {key % 7}, '{r.randbytes(40).hex()}')" for key in keys)
        cursor.execute(f"REPLACE INTO events (id, kind, body) VALUES {rows}")
        cursor.execute(f"DELETE FROM events WHERE id >= {r.randrange(EVENTS)} LIMIT 10")
        lines = ", ".join(f"({r.randrange(50)})" for _ in range(10))
        cursor.execute(f"INSERT INTO log VALUES {lines}")
        self.rounds += 1
        if self.rounds % self.rounds_per_ddl == 0:
            cursor.execute(DDL[self.statements % len(DDL)])
            self.statements += 1
        time.sleep(max(0, due - time.monotonic()))  # the load's pace


def process_figures(name, process):
    folder = Path("/proc", str(process.pid))
    status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
    return {
        ("memory", name): int(status["RssAnon"].split()[0]) / 1024,
        ("descriptors", name): len(os.listdir(folder / "fd")),
        ("threads", name): int(status["Threads"]),
    }


def count_files(lake):
    """Paimon keeps every schema, one for each change of a table. And the visitor commits too
    seldom to reach its limit of snapshots."""
    folders = os.walk(lake.path)
    return sum(len(names) for path, _, names in folders if not re.search("/schema$|/visitor", path))


def measure(source, sync, job):
    # The tags that guard dropped columns and replaced rows last a week, so they are aged by hand.
    source.lake.sql(
        "".join(
            f"CALL sys.expire_tags(`table` => '{source.name}.{table}', older_than => '2999-01-01');"
            for table in ("events", "log", "visitor")
            if source.lake.table_path(table, source.name).joinpath("tag").exists()
        )
    )
    [report] = json.loads(silt("status", source.lake.path, "--json").stdout)["jobs"]
    assert report["state"] == "running" and not report["last_error"], sync.log
    return {
        **process_figures("sync", sync.process),
        **process_figures("query", job.process),
        ("files", "lake"): count_files(source.lake),
        ("commit", "sync"): report["commit_ms"] or 0,
    }


def assert_flat(samples):
    sixth = len(samples) // 6
    grown = []
    for kind, owner in samples[0]:
        values = [sample[kind, owner] for sample in samples]
        sixths = [statistics.median(values[i * sixth :][:sixth]) for i in range(6)]
        print(f"{kind:12}{owner:6}", *(f"{value:8.1f}" for value in sixths))
        if statistics.median(values[4 * sixth :]) > sixths[1] * ALLOWED[kind]:
            grown.append((kind, owner))
    assert not grown


@pytest.mark.parametrize("is_long", [False, pytest.param(True, marks=pytest.mark.thorough)])
def test_a_mixed_load_ends_in_equality_and_nothing_grows(source84, streams, is_long):
    source = source84
    open_accounts(source)
    source.execute(
        "CREATE TABLE events (id INT PRIMARY KEY, kind INT NOT NULL, body TEXT)",
        "CREATE TABLE log (line INT)",
    )
    retained = ["--table-conf", "snapshot.num-retained.max=100"]
    sync = source.launch(
        source.sync_command("--interval", "250ms" if is_long else "50ms", *retained)
    )
    sync.until_logged("following")
    query = f"SELECT MOD(id, 50), COUNT(*), SUM(balance) FROM {source.name}.t GROUP BY MOD(id, 50)"
    streams.sql("""CREATE TABLE totals (part INT PRIMARY KEY NOT ENFORCED, n BIGINT, total INT)
        WITH ('bucket' = '1', 'snapshot.num-retained.max' = '100')""")
    job = streams.session()
    job.send(f"""{STREAMING} SET 'pipeline.name' = 'totals';
        SET 'execution.checkpointing.interval' = '500 ms';
        SET 'continuous.discovery-interval' = '100 ms';
        INSERT INTO totals {query.replace(".t ", ".t /*+ OPTIONS('consumer-id' = 'job') */ ")};
        """)
    load, samples = Load(*(50, 10) if is_long else (1, 50)), []
    with in_background(source, load):
        if is_long:
            start, span = time.monotonic(), float(os.environ.get("SILT_SOAK_MINUTES", 30)) * 60
            pauses = random.Random(SEED)
            while time.monotonic() < start + span:
                time.sleep(pauses.uniform(5, 15))  # so that samples keep no step with the DDL
                samples.append(measure(source, sync, job))
        else:
            sync.until(lambda: load.statements >= len(DDL), "each kind of DDL")
    for table in ("t", "events", "log"):
        source.await_equal(sync, table)
    streams.until_stored(job, "SELECT * FROM totals", *streams.sql(query))
    assert streams.sql("SELECT SUM(n), SUM(total) FROM totals") == [(ACCOUNTS, ACCOUNTS * 100)]
    source.verify("--exclude-tables", "visitor")
    commits = sum(source.snapshots(table)[-1]["id"] for table in ("t", "events", "log"))
    print(f"{load.rounds} rounds, {load.statements} DDL statements, {commits} commits")
    job.stop()
    sync.stop()
    for table in (
        f"{source.name}.t",
        f"{source.name}.events",
        f"{source.name}.log",
        "default.totals",
    ):
        now = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime())
        call = f"CALL sys.remove_orphan_files(`table` => '{table}', older_than => '{now}')"
        assert source.lake.values(call)[0] == ("0",), f"{table} has files that nothing names"
    if is_long:
        assert_flat(samples)
