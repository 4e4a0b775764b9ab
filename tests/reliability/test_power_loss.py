"""Power cuts and failing file calls, simulated beneath the unchanged program: see tests/power."""

import contextlib
import os
from random import Random

import pytest

from faulty_disk import FaultyDisk
from forks import Forks
from power.disk import Disk, Planter, read_journal
from power.stories import STATEMENTS, SYNCS, Script, insert, table
from power.trials import Trials
from power.views import look, script_for
from shell_harness import Piped
from stream_harness import STREAMING

SEED = int(os.environ.get("SILT_FIRST_SEED", "1"))
STORIES = STATEMENTS | SYNCS
QUICK = {
    "first write",
    "deletion vectors",
    "schema change",
    "expiry",
    "rollback",
    "files overwritten",
    "job with state",
    "checkpoint",
}

# Every kind of sync that Silt makes, under a story that loses something without it.
NEEDED = {
    "first write": [
        *("data file", "changelog file", "bucket directory", "partition directory"),
        *("manifest file", "manifest-list file", "manifest directory"),
        *("snapshot file", "snapshot directory", "LATEST file", "table directory"),
    ],
    "create": [
        *("schema file", "schema directory"),
        *("database directory", "lake directory", "root directory"),
    ],
    "deletion vectors": ["index file", "index directory", "index-manifest file"],
    "expiry with a commit": ["changelog directory"],
    "tag": ["tag file", "tag directory"],
    "consumer": ["consumer file", "consumer directory"],
    "drop": ["dropped directory"],
    "files overwritten": ["part file", "hidden file", "files directory"],
    "job with state": [
        *("state file", "job directory", "silt directory"),
        *("pipelines file", "pipelines directory"),
    ],
    "first copy": ["checkpoint file", "jobs file", "jobs directory"],
    "request": ["requests file", "requests directory"],
}
# These come with the calls that are used. Silt checks EARLIEST, and a lock ends with the power.
NEEDLESS = {"EARLIEST file", "running directory"}


def cases(names, quick):
    return [pytest.param(n, marks=() if n in quick else pytest.mark.thorough) for n in names]


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def story(name, request):
    if name in SYNCS:
        SYNCS[name].source = request.getfixturevalue("source84")
    return STORIES[name]


@pytest.mark.parametrize("name", cases(STORIES, QUICK))
def test_work_survives_cuts_kills_and_failing_calls(story, name, tmp_path, stack, thorough):
    trials = Trials(story, tmp_path, stack, SEED, share=None if thorough else 2)
    outcomes = [*trials.power_cuts(), *trials.cuts_after_kills(), *trials.failing_calls()]
    faults = trials.faults(outcomes)
    print(f"{name}: {dict(trials.counts)}", *faults[:3], sep="\n")
    assert not faults
    assert trials.replay(trials.calls).kinds - NEEDLESS.union(*NEEDED.values()) == set()


@pytest.mark.parametrize("name", cases(NEEDED, {"first write"}))
def test_a_loss_shows_when_a_sync_is_left_out(story, name, tmp_path, stack):
    trials = Trials(story, tmp_path, stack, SEED)
    for kind in NEEDED[name]:
        faults = trials.faults(trials.power_cuts(ignored=kind), batch=5)
        assert faults, f"nothing is lost without the sync of a {kind}"
        print(f"without the sync of a {kind}: {faults[0][:160]}")


def test_what_a_job_has_read_outlasts_a_cut_though_its_writer_died_before_the_sync(tmp_path, stack):
    root, planter = tmp_path / "root", Planter(tmp_path / "contents")
    root.mkdir()
    faulty = FaultyDisk(root, tmp_path, journal=True)
    silt = stack.enter_context(Forks(faulty.env))
    assert Script(table() + "CREATE TABLE copy LIKE t;" + insert(1) + insert(2))(root, silt)
    disk = Disk({})
    for call in read_journal(faulty.journal):
        disk.follow(call)
        if call.name == "rename" and call.data.endswith(b"snapshot-2"):
            break

    root = tmp_path / "killed"
    planter.plant(disk.tree(), root)
    faulty = FaultyDisk(root, tmp_path, journal=True)
    copying = STREAMING + "SET 'table.dml-sync' = 'true'; INSERT INTO copy TABLE t"
    with Piped("-e", script_for(root, copying), env=faulty.env) as job:
        job.until((root / "lake/default.db/copy/snapshot/LATEST").exists, "a commit")
    for call in read_journal(faulty.journal):
        disk.follow(call)
    planter.plant(next(disk.cuts(Random(SEED))), tmp_path / "cut")
    (view,) = look([tmp_path / "cut"], silt)
    assert len(view["copy"].rows) == 2
    assert view["t"].rows == view["copy"].rows
