"""SIGKILL at random moments, under writes and DDL, loses nothing and doubles nothing."""

import collections
import contextlib
import os
import re
import time
from pathlib import Path

from fault_harness import EXPIRING, JOBS, Bank, Sync, each_job, pause, seeded
from harness import Lake, silt
from sync_harness import Source

KILLS, KILLS_PER_LAKE = {"sync": 1000, "query": 200}, 20


def open_files(pid):
    """The paths that a process has open, each with whether it writes there."""
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(OSError):
            yield os.readlink(link), bool(link.lstat().st_mode & 0o200)


def doings(running, is_first_copy):
    """What a paused run is in the middle of, by its log and its open files."""
    log, found = running.log, set()
    if not log:
        found.add("starting")
    if len(re.findall(r"copying|reading \S+ again", log)) > log.count("copied"):
        found.add("first copy" if is_first_copy else "re-read")
    if re.search("column|rebuilt", "".join(log.splitlines()[-1:])):
        found.add("after DDL")
    for path, writes in open_files(running.process.pid):
        if "/bucket-" in path:
            found.add("writing data" if writes else "merging")
        elif "/schema" in path:
            found.add("schema")
        elif "/manifest" in path or "/snapshot" in path:
            found.add("committing or expiring")
        elif "/silt/" in path or "/_silt/jobs" in path or "/consumer" in path:
            found.add("saving state")
    return found or {"between those"}


def await_occasion(job, r):
    """Launches a run, and waits for the start of something that it could be killed in."""
    occasions = ["start", "commit", "commit"]
    if isinstance(job, Sync):
        occasions += ["copy", "DDL"] if job.has_had_money else ["copy"] * 3
    occasion = r.choice(occasions)
    if occasion == "copy" and job.has_had_money:
        silt("reread", job.lake.path, f"{job.source.name}.{r.choice(['t', *job.tables])}")
    wanted = job.latest() + (r.randint(1, 6) if occasion == "commit" else 25)
    running = job.launch(*["--copy-rate=10000"] * (occasion == "copy" and r.random() < 0.5))
    sign = {"start": "", "commit": "(?!)", "copy": "copying|again", "DDL": "column|rebuilt|tag"}
    running.until(
        lambda: re.search(sign[occasion], running.log) or job.latest() >= wanted, occasion
    )
    return running


def kill_at_random(job, r, tally):
    running = await_occasion(job, r)
    time.sleep(r.expovariate(1 / 0.03))
    pause(running)
    tally.update(doings(running, not job.has_had_money))
    running.kill()
    assert not re.search("error|warning: cannot", running.log), running.log
    running.close()


@each_job
def test_kills_at_random_moments(mysql84, tmp_path, thorough, kind):
    tally, kills = collections.Counter(), KILLS[kind] if thorough else 5
    for seed, first in enumerate(range(0, kills, KILLS_PER_LAKE)):
        r = seeded(seed)
        with Source(mysql84, Lake(tmp_path / f"lake{seed}")) as source:
            bank = Bank(source, r, ddl_every=25)
            bank.rebuilds = seed % 4 == 3
            job = JOBS[kind](bank, EXPIRING if seed % 2 else {})
            with bank:
                for _ in range(min(KILLS_PER_LAKE, kills - first)):
                    kill_at_random(job, r, tally)
                    if seed % 2 or not job.has_had_money:
                        job.audit_snapshots()
            job.finish()
            source.execute(f"DROP DATABASE {source.name}")
        tally.update(transactions=bank.transactions, DDL=bank.ddl_statements, audits=job.audited)
    print(f"{kills} kills: {dict(tally)}")
