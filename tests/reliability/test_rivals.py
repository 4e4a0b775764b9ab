"""Two runs of one job: the newer has the tables, and the older ends without harm and says why."""

import signal

import pytest

from fault_harness import EXPIRING, JOBS, Bank, each_job, is_paused, seeded
from faulty_time import FaultyTime
from harness import Lake, wait_for
from sync_harness import Source


def assert_fenced(running):
    log = running.wait(1)
    assert "a newer run has taken over" in log, log
    running.close()


@each_job
def test_two_runs_start_at_once(mysql84, tmp_path, thorough, kind):
    """Each table goes to the run that claims it last. Exactly one must be left with all."""
    for seed in range(10 if thorough else 1):
        with Source(mysql84, Lake(tmp_path / f"lake{seed}")) as source:
            job = JOBS[kind](Bank(source, seeded(seed), ddl_every=40))
            with job.bank:
                for _ in range(4 if thorough else 1):
                    runs = [job.launch(), job.launch()]
                    wait_for(lambda r=runs: any(e.process.poll() for e in r), "one run to end")
                    loser, winner = sorted(runs, key=lambda each: not each.process.poll())
                    assert_fenced(loser)
                    job.await_entries(winner)
                    winner.kill()
            job.finish()


# What a run is about to open when it is paused, and how many such it may open first.
PAUSES = {"": 400, "/snapshot/.": 6, "/manifest/": 30, "/bucket-": 20, "/consumer/.": 2}
PAUSES_OF_KIND = {"sync": {"/schema/.": 1, "/tag/.": 1, "/_silt/": 3}, "query": {"/state-": 6}}


@each_job
@pytest.mark.parametrize(
    "options", [pytest.param({}, marks=pytest.mark.thorough), EXPIRING], ids=["kept", "expired"]
)
def test_a_paused_run_wakes_after_its_replacement_has_begun(
    source84, tmp_path, thorough, kind, options
):
    r = seeded(6 + len(options))
    job = JOBS[kind](Bank(source84, r, ddl_every=15), options)
    pauses = list((PAUSES | PAUSES_OF_KIND[kind]).items())
    pauses = pauses * 3 if thorough else r.sample(pauses, 1)
    with job.bank:
        clock = FaultyTime(tmp_path)
        running = job.start(env=clock.env)
        for pattern, most in pauses:
            old = running
            clock.pause_at(r.randint(1, most), pattern)
            old.until(lambda run=old: is_paused(run), f"a pause at '{pattern}'")
            known = job.latest()
            clock = FaultyTime(tmp_path)
            running = job.start(env=clock.env)
            if options:
                running.until(lambda n=known: job.snapshot_ids()[0] > n + 1, "expiry")
            old.process.send_signal(signal.SIGCONT)
            assert_fenced(old)
            job.await_entries(running)
    job.finish(running)
    print(f"{len(pauses)} pauses")


@pytest.mark.parametrize(
    "pattern", [pytest.param("/tag/.", marks=pytest.mark.thorough), "/schema/."]
)
@pytest.mark.parametrize("is_first", [False, True], ids=["after", "before"])
def test_a_paused_run_does_not_change_the_columns_a_second_time(
    source84, tmp_path, pattern, is_first
):
    """It wakes in the middle of a schema change, before or after the new run has made that."""
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, c INT)")
    source84.execute("INSERT t VALUES (1, 2, 3, 4)")
    clocks = FaultyTime(tmp_path), FaultyTime(tmp_path)
    command = source84.sync_command("--interval", "20ms")
    old = source84.launch(command, env=clocks[0].env)
    source84.await_equal(old)
    clocks[0].pause_at(1, pattern)
    source84.execute("ALTER TABLE t DROP a, RENAME COLUMN b TO a, ADD b INT")
    old.until(lambda: is_paused(old), "the pause")
    source84.execute("UPDATE t SET b = 5")
    if is_first:
        clocks[1].pause_at(1, "/tag/.")
    new = source84.launch(command, env=clocks[1].env)
    new.until(lambda: is_paused(new), "the pause") if is_first else source84.await_equal(new)
    old.process.send_signal(signal.SIGCONT)
    old.wait(1)
    new.process.send_signal(signal.SIGCONT)
    source84.execute("INSERT t VALUES (6, 7, 8, 9)")
    source84.await_equal(new)
    assert_fenced(old)
    source84.verify()


@pytest.mark.thorough
def test_a_run_that_is_paused_as_it_restores_its_state_does_not_blame_the_state(source84, tmp_path):
    job = JOBS["query"](Bank(source84, seeded(9)))
    clock = FaultyTime(tmp_path)
    with job.bank:
        job.start().stop()
        files = list(job.path().glob("silt/job-*/state-*"))
        clock.pause_at(1, "/state-")
        old = job.launch(env=clock.env)
        old.until(lambda: is_paused(old), "the pause")
        new = job.start()
        new.until(lambda: not all(file.exists() for file in files), "the state to be rewritten")
        old.process.send_signal(signal.SIGCONT)
        assert_fenced(old)
    job.finish(new)
