"""What Java's compaction can do to a table that is being synced, and how the sync recovers."""

import signal

import pytest

WRITE_ONLY = ("--table-conf", "write-only=true")
LOSS = "another writer's compaction has lost values"


@pytest.fixture
def source(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1)")
    source84.sync(*WRITE_ONLY)
    source84.execute("UPDATE t SET n = 2")
    source84.sync(*WRITE_ONLY)
    return source84


def compact(java, source, schema):
    java.call("StaleCompaction", source.lake, f"{source.name}.t", schema=schema)
    assert any(snapshot["commitKind"] == "COMPACT" for snapshot in source.snapshots())


@pytest.mark.parametrize(
    ("change", "update", "loses"),
    [
        ("ADD COLUMN m INT", "m = 7", True),
        ("MODIFY n BIGINT", "n = 5000000000", True),
        ("RENAME COLUMN n TO m", "m = 7", False),
    ],
)
def test_a_start_repairs_what_an_outdated_schema_lost(current_java, source, change, update, loses):
    source.execute(f"ALTER TABLE t {change}", f"UPDATE t SET {update}")
    source.sync(*WRITE_ONLY)
    compact(current_java, source, schema=0)
    source.verify(status=1 if loses else 0)
    assert (LOSS in source.sync(*WRITE_ONLY)) == loses
    source.assert_equal()
    assert LOSS not in source.sync(*WRITE_ONLY)


def test_a_running_sync_repairs_once_and_then_reports(current_java, source):
    running = source.start(*WRITE_ONLY)
    source.execute("ALTER TABLE t ADD COLUMN m INT", "UPDATE t SET m = 7")
    source.await_equal(running)
    compact(current_java, source, schema=0)
    running.until_logged(f"reading {source.name}.t again: {LOSS}")
    source.await_equal(running)
    assert "with the outdated schema 0: restart the job that compacts it" in running.log

    compact(current_java, source, schema=0)
    running.until_logged(f"may differ until you have it read again with 'silt reread': {LOSS}")
    source.verify("--repair")
    running.stop()


def test_a_sync_stops_and_resumes_if_java_replaces_its_snapshot(current_java, source):
    """Java finds a snapshot's name free and then renames its file to it. Here a commit of the sync
    comes between the two."""
    running = source.start(*WRITE_ONLY)
    folder = source.lake.table_path("t", source.name) / "snapshot"
    running.process.send_signal(signal.SIGSTOP)
    compact(current_java, source, schema=0)
    contested = folder / f"snapshot-{source.snapshots()[-1]['id']}"
    javas = contested.rename(folder / ".javas")
    (folder / "LATEST").unlink()
    running.process.send_signal(signal.SIGCONT)
    source.execute("UPDATE t SET n = 3")
    running.until(contested.exists, "the sync's commit")
    javas.replace(contested)

    assert "another writer has replaced its last commit" in running.wait(1)
    assert source.lake_values() == [(1, 2)]
    assert "copying" not in source.sync(*WRITE_ONLY)
    assert source.lake_values() == [(1, 3)]
