"""A real disk fills up and has space again. It is a small tmpfs that only the test can see."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest

from fault_harness import Bank, Query, Sync, pause, seeded
from harness import Lake
from maintenance import KEEP_ONE
from sync_harness import Source

MOUNT = 'mount -t tmpfs -o size=96m small "$0" && echo mounted && exec cat'
PAGE = 4096


class Disk:
    def __init__(self, path):
        self.path, self.ballast = path, path / "ballast"

    def fill(self, free_pages=0):
        with self.ballast.open("ab", buffering=0) as file:
            for size in (1 << 20, PAGE):
                with contextlib.suppress(OSError):
                    while file.write(bytes(size)):
                        pass
        os.truncate(self.ballast, self.ballast.stat().st_size - free_pages * PAGE)

    def clear(self):
        self.ballast.unlink()


@pytest.fixture
def disk(tmp_path):
    command = ["sh", "-c", 'exec unshare -rm sh -c "$0" "$1"', MOUNT, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this user may not mount a tmpfs in a namespace of its own")
        yield Disk(Path(f"/proc/{holder.pid}/root{tmp_path}"))


@pytest.fixture
def source(mysql84, disk):
    with Source(mysql84, Lake(disk.path / "lake")) as source:
        yield source


def until_waiting(running):
    """For the next warning, or else the one that no recovery has followed."""
    running.until(
        lambda: running.log.count("waiting for space") > running.log.count("has space again"),
        "the job to wait for space",
    )


def until_recovered(running):
    running.until(
        lambda: running.log.count("waiting for space") == running.log.count("has space again"),
        "the job to go on",
    )


def test_a_sync_waits_for_space_and_goes_on(source, disk, thorough):
    r = seeded(10)
    job = Sync(Bank(source, r, ddl_every=20))
    with job.bank:
        running = job.launch("--copy-rate=5000")
        running.until_logged("copying")
        for _ in range(25 if thorough else 2):
            disk.fill(r.choice([0, r.randrange(10), r.randrange(100)]))
            until_waiting(running)
            job.bank.await_work()
            disk.clear()
            until_recovered(running)
            job.await_entries(running)
    assert "No space left on device" in job.finish(running)


@pytest.mark.thorough
def test_a_sync_that_waits_for_space_can_be_stopped_or_replaced(source, disk):
    job = Sync(Bank(source, seeded(11)))
    with job.bank:
        running = job.start()
        disk.fill()
        until_waiting(running)
        running.process.terminate()
        assert "fix: free some space" in running.wait(1)
        assert "fix: free some space" in source.sync(status=1)
        disk.clear()
        old = job.start()
        disk.fill()
        until_waiting(old)
        pause(old)
        disk.clear()
        running = job.start()
        old.process.send_signal(signal.SIGCONT)
        assert "a newer run has taken over" in old.wait(1)
    job.finish(running)


@pytest.mark.thorough
def test_expiry_works_on_a_full_disk_and_lets_the_sync_go_on(source, disk):
    job = Sync(Bank(source, seeded(12)))
    with job.bank:
        running = job.start()
        job.await_commits(running, 40)
        running.stop()
        running = job.start()
        disk.fill()
        until_waiting(running)
        pause(running)
        disk.fill()
    source.lake.sql(f"CALL sys.expire_snapshots(`table` => '{source.name}.t', {KEEP_ONE})")
    running.process.send_signal(signal.SIGCONT)
    until_recovered(running)
    disk.clear()
    job.finish(running)


@pytest.mark.thorough
def test_a_sql_job_fails_with_the_cause_and_resumes(source, disk):
    r = seeded(13)
    job = Query(Bank(source, r, ddl_every=40))
    with job.bank:
        for _ in range(25):
            running = job.start()
            disk.fill(r.choice([0, r.randrange(10), r.randrange(100)]))
            log = running.wait(1)
            assert "No space left on device" in log and "fix: free some space" in log
            disk.clear()
    job.finish()
