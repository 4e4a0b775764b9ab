"""A reader that expiry overtakes fails with the cause and the cure, and never with wrong rows."""

import contextlib
import signal

from fault_harness import ACCOUNTS, EXPIRING, Bank, Sync, is_paused, pause, seeded
from faulty_time import FaultyTime
from mysql_sql import STREAMING
from shell_harness import Piped

FIRST_DATA, FIRST_MANIFEST = "/bucket-", "/manifest/manifest-"
HERE = "/*+ OPTIONS('scan.snapshot-id' = '{latest}') */"
READS = {
    "rows": ("SELECT * FROM t", FIRST_DATA, "tag"),
    "computed": ("SELECT SUM(balance) FROM t", FIRST_DATA, "tag"),
    "insert": ("INSERT INTO copy SELECT id, balance FROM t", FIRST_DATA, "tag"),
    "travel": (f"SELECT * FROM t {HERE}", FIRST_MANIFEST, "tag"),
    "first read": (STREAMING + "SELECT * FROM t", FIRST_DATA, "consumer-id"),
    "changes": (STREAMING + "SELECT * FROM t", "/changelog-", "consumer-id"),
    "job": (
        STREAMING + "SET 'pipeline.name' = 'j'; INSERT INTO copy SELECT id, balance FROM t",
        "/changelog-",
        "consumer-id",
    ),
}


def test_readers_that_are_overtaken_by_expiry(source84, tmp_path):
    job = Sync(Bank(source84, seeded(16)), EXPIRING)
    use = f"USE {source84.name};"
    with job.bank, contextlib.ExitStack() as stack:
        running = job.start()
        job.lake.sql(use + "CREATE TABLE copy (id INT PRIMARY KEY NOT ENFORCED, balance INT)")
        pause(running)
        readers = {}
        for name, (query, pattern, _) in READS.items():
            clock = FaultyTime(tmp_path)
            clock.pause_at(1, pattern)
            reader = stack.enter_context(Piped("--warehouse", job.lake.path, env=clock.env))
            reader.send(f"{use} {query.format(latest=job.latest())};\n")
            if pattern == "/changelog-":
                running.process.send_signal(signal.SIGCONT)
            reader.until(lambda each=reader: is_paused(each), name)
            readers[name] = reader
        files = [*job.path().glob("bucket-0/*"), *job.path().glob("manifest/manifest-list-*")]
        job.await_commits(running)
        job.lake.sql(f"CALL sys.compact('{source84.name}.t')")
        running.until(lambda: not any(file.exists() for file in files), "expiry")
        for name, reader in readers.items():
            reader.process.send_signal(signal.SIGCONT)
            if name == "job":
                reader.until(lambda each=reader: "failed" in each.err or "fix: " in each.err)
            reader.wait(1)
            cause, _, cure = reader.err.partition("fix: ")
            assert "has expired" in cause and READS[name][2] in cure, f"{name}: {reader.err}"
    assert job.lake.values(f"{use} SELECT COUNT(*) FROM copy") in ([(0,)], [(ACCOUNTS,)])
    job.lake.sql(use + "DROP TABLE copy")
    job.finish(running)
