"""Java compacts a job's tables and expires their snapshots while the job is down."""

import pytest

from fault_harness import JOBS, Bank, seeded

KEEP_ONE = {"snapshot.num-retained.min": 1, "snapshot.num-retained.max": 1}
KEEP_ONE |= {"snapshot.expire.limit": 10000}


def keep_up(java, job, table, **options):
    name = f"{job.source.name}.{table}"
    java.write(job.lake, name, compact=True)
    java.call("Upkeep", job.lake, name, chore="commit", options=options)
    java.call("Upkeep", job.lake, name, chore="expire", options=KEEP_ONE)


def own_snapshots(job, table):
    return [each for each in job.source.snapshots(table) if each.get("properties")]


@pytest.mark.parametrize("kind", JOBS)
def test_a_job_resumes_exactly_after_a_stop_or_a_kill(current_java, source84, kind):
    job = JOBS[kind](Bank(source84, seeded(17), ddl_every=60))
    with job.bank:
        for is_killed in (False, True):
            running = job.start()
            running.kill() if is_killed else running.stop()
            for table in job.tables:
                keep_up(current_java, job, table)
            assert bool(own_snapshots(job, job.money)) == is_killed
    log = job.finish()
    assert "copying" not in log and "entries again" not in log and "notes again" not in log


def lose_position(java, job, table):
    """Java takes the killed run's consumer for an idle reader's, and then expires its snapshots."""
    with job.bank:
        running = job.start()
        job.await_entries(running)
        running.kill()
    keep_up(java, job, table, **{"consumer.expiration-time": "1 ms"})
    assert not own_snapshots(job, table)


def test_a_sync_whose_last_commits_have_expired_reads_the_table_again(current_java, source84):
    job = JOBS["sync"](Bank(source84, seeded(18)))
    with job.bank:
        job.start().stop()
    lose_position(current_java, job, "notes")
    assert "notes again: its last commits have expired" in job.finish()


def test_a_sql_job_whose_last_commits_have_expired_refuses_to_guess(current_java, source84):
    job = JOBS["query"](Bank(source84, seeded(19)))
    with job.bank:
        job.start().stop()
    lose_position(current_java, job, job.money)
    for _ in range(2):
        log = job.launch().wait(1)
        assert "its last commits have expired" in log and "'pipeline.resume' = 'false'" in log
