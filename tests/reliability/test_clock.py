"""The wall clock of Silt's machine jumps, by an hour or by years, and comes back."""

import signal
import time

import pytest

from fault_harness import JOBS, Bank, Sync, each_job, is_paused, seeded
from faulty_time import FaultyTime
from stream_harness import datagen
from sync_harness import Running

MINUTE, HOUR, DAY, YEAR = 60, 3600, 86400, 365 * 86400


@pytest.fixture
def clock(tmp_path):
    return FaultyTime(tmp_path)


@pytest.mark.thorough
@each_job
def test_a_job_goes_on_through_jumps(source84, clock, kind):
    r = seeded(14)
    job = JOBS[kind](Bank(source84, r, ddl_every=40))
    jumps = [way * size for size in (5, MINUTE, HOUR, 8 * DAY, 20 * YEAR) for way in (1, -1)]
    orphans = f"CALL sys.remove_orphan_files('{source84.name}.{job.money}')"
    with job.bank:
        running = job.start(env=clock.env)
        for offset in r.sample(jumps * 3, 30):
            clock.set_clock(offset)
            job.await_entries(running)
            job.lake.sql(orphans, env=clock.env)
        clock.set_clock(0)
        job.await_entries(running)
    job.finish(running)


@pytest.mark.parametrize("offset", [-HOUR, pytest.param(HOUR, marks=pytest.mark.thorough)])
def test_a_sync_shows_as_running_after_a_jump(source84, clock, offset):
    job = Sync(Bank(source84, seeded(15)))
    running = job.launch(env=clock.env)
    job.await_equal(running)
    clock.set_clock(offset)

    def reported():
        [found] = job.status(env=clock.env)["jobs"]
        return abs(found["reported_ms"] / 1000 - time.time() - offset) < HOUR / 2 and found

    assert running.until(reported, "a report")["state"] == "running"
    assert f"the clock has jumped {'back' if offset < 0 else 'ahead'} by 3600 s" in running.log


def insert(lake, clock, offset, *values):
    clock.set_clock(offset)
    lake.sql("".join(f"INSERT INTO t VALUES ({value});" for value in values), env=clock.env)


def times(lake):
    return [snapshot["timeMillis"] / 1000 - time.time() for snapshot in lake.snapshots("t")]


def test_a_file_that_is_written_while_the_clock_is_back_is_no_orphan(lake, clock):
    lake.sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (0)")
    clock.set_clock(3 * DAY)
    clock.pause_at(1, "/bucket-0/")
    insert = Running(
        "sql", "--warehouse", lake.path, "-e", "INSERT INTO t VALUES (1)", env=clock.env
    )
    try:
        insert.until(lambda: is_paused(insert), "the data file")
        clock.set_clock(0)
        clock.pause_at(1, "/bucket-0")
        insert.process.send_signal(signal.SIGCONT)
        insert.until(lambda: is_paused(insert), "the sync of its directory")
        clock.set_clock(3 * DAY)
        assert lake.values("CALL sys.remove_orphan_files('t')", env=clock.env)[0] == ("0",)
        insert.process.send_signal(signal.SIGCONT)
        insert.wait(0)
    finally:
        insert.close()
    assert lake.values("SELECT * FROM t ORDER BY id") == [(0,), (1,)]


def test_the_times_of_snapshots_do_not_follow_a_small_step_back(lake, clock):
    lake.sql("CREATE TABLE t (n INT)")
    insert(lake, clock, 20 * MINUTE, 1)
    insert(lake, clock, 0, 2)
    first, second = lake.snapshots("t")
    assert first["timeMillis"] == second["timeMillis"]


def test_commits_that_are_dated_in_the_future_do_not_stop_time(lake, clock):
    lake.sql(
        "CREATE TABLE t (n INT) WITH ('snapshot.num-retained.min' = '1', 'write-only' = 'true')"
    )
    insert(lake, clock, 0, 1)
    insert(lake, clock, 20 * YEAR, *range(2, 9))
    insert(lake, clock, 0, 9)
    insert(lake, clock, 30 * MINUTE, 10)
    assert abs(times(lake)[8]) < 10 * MINUTE

    def count_at(seconds):
        hint = f"'scan.timestamp-millis' = '{int((time.time() + seconds) * 1000)}'"
        return lake.values(f"SELECT COUNT(*) FROM t /*+ OPTIONS({hint}) */")[0][0]

    assert count_at(15 * MINUTE) == 9

    lake.sql("ALTER TABLE t SET ('write-only' = 'false', 'snapshot.expire.limit' = '3')")
    insert(lake, clock, 30 * MINUTE, 11)
    assert lake.snapshots("t")[0]["id"] == 1
    insert(lake, clock, 3 * HOUR, *range(12, 17))
    assert lake.snapshots("t")[0]["id"] > 9


def test_windows_of_the_clock_go_on_after_it_was_far_ahead(streams, clock):
    clock.set_clock(YEAR)
    rows = datagen("g", "n INT, at_time AS PROCTIME()", **{"rows-per-second": 200})
    query = """SELECT YEAR(window_end) AS y, COUNT(*) AS c
        FROM TABLE(TUMBLE(TABLE g, DESCRIPTOR(at_time), INTERVAL '0.1' SECOND))
        GROUP BY window_start, window_end"""
    stream = streams.start(rows + query, env=clock.env)
    stream.until(lambda: stream.rows)
    clock.set_clock(-YEAR)
    stream.until(lambda: stream.rows[-1]["y"] < stream.rows[0]["y"])
    assert "the clock has gone back" in stream.err
