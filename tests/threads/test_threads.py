"""Work for ThreadSanitizer, beside the end-to-end tests in selection.txt. A report fails a test by
way of the fixture `no_races`."""

import subprocess

import pytest

import races
from harness import silt
from tools.environment import SILT, prefix

pytestmark = pytest.mark.skipif(not races.IS_WATCHED, reason="needs the build of make test-threads")

PROGRAMS = "library_appenders library_queries writer conflicts draft upkeep table_supply store scan"

RACE = """
#include <pthread.h>
#include <stdatomic.h>
int shared;
atomic_int is_done;
static void *run(void *none) {
    shared++;
    atomic_store_explicit(&is_done, 1, memory_order_relaxed);
    return none;
}
int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, run, 0);
    while (!atomic_load_explicit(&is_done, memory_order_relaxed)) {}
    shared++;
    return pthread_join(thread, 0);
}
"""


def test_a_planted_race_is_reported(tmp_path, no_races):
    program = tmp_path / "race"
    command = [prefix("build") / "bin/gcc", "-fsanitize=thread", "-xc", "-", "-o", program]
    subprocess.run(command, input=RACE, text=True, check=True)
    silt(program=program)
    (report,) = races.take_reports(no_races)
    assert "data race" in report


@pytest.mark.parametrize("name", PROGRAMS.split())
def test_program(name):
    silt(program=SILT.parent.parent / "tests" / f"test_{name}", timeout=900)


@pytest.mark.parametrize("file_format", ["parquet", "orc"])
def test_splits_are_read_and_computed_on_many_threads(lake, file_format):
    results = lake.values(f"""
        SET 'parallelism.default' = '4';
        CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING, at_ TIMESTAMP_LTZ(3))
        WITH ('bucket' = '8', 'file.format' = '{file_format}');
        CREATE TEMPORARY TABLE g (id INT, v STRING, at_ TIMESTAMP_LTZ(3)) WITH (
            'connector' = 'datagen', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1',
            'fields.id.end' = '20000', 'fields.v.length' = '8', 'rows-per-second' = '10000000');
        INSERT INTO t SELECT * FROM g;
        INSERT INTO t SELECT id + 1, UPPER(v), at_ FROM t;
        SELECT COUNT(*) FROM t WHERE REGEXP(REVERSE(v), '^.+$') AND RAND() < 2
            AND DATE_FORMAT(at_, 'yyyy') > '1';
        SELECT COUNT(*) FROM t a JOIN t b ON a.id = b.id + 1 AND LPAD(a.v, 9, 'x') <> b.v;
        SELECT 1 FROM t WHERE REVERSE(v) <> '' LIMIT 1;
        SELECT id FROM t""")
    assert results[:3] == [(20001,), (20000,), (1,)]
    assert sorted(results[3:]) == [(i,) for i in range(1, 20002)]
    assert "cast" in lake.error("SELECT SUM(CAST('x' || v AS INT)) FROM t").lower()


@pytest.mark.parametrize(
    ("copy_threads", "option"),
    [
        (1, "changelog-producer=input"),
        (4, "changelog-producer=lookup"),
        (2, "deletion-vectors.enabled=true"),
    ],
)
def test_a_sync_flushes_compacts_and_expires_beside_its_commits(source84, copy_threads, option):
    tables = ("t", "u")
    for table in tables:
        source84.execute(f"CREATE TABLE {table} (id INT PRIMARY KEY, n INT, v VARCHAR(100))")
        source84.fill(table, 10000, "n, 0, REPEAT('v', n % 100)")
    settings = "bucket=2 snapshot.num-retained.min=1 snapshot.num-retained.max=3"
    settings += f" write-buffer-size=256kb manifest.merge-min-count=3 {option}"
    flags = [f"--table-conf={setting}" for setting in settings.split()]
    running = source84.start("--copy-threads", copy_threads, *flags)
    latest = source84.lake.table_path("u", source84.name) / "snapshot"
    for step in range(24):
        if step == 12:
            source84.execute("ALTER TABLE t ADD day DATE", "ALTER TABLE u MODIFY n BIGINT")
        before = set(latest.glob("snapshot-*"))
        source84.execute(*(f"UPDATE {t} SET n = n + 1 WHERE id % 24 = {step}" for t in tables))
        running.until(lambda old=before: set(latest.glob("snapshot-*")) - old, "a commit")
    running.stop()
    source84.sync(*flags)
    source84.verify()
    assert not (latest / "snapshot-10").exists()
