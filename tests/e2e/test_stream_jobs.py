"""Streaming inserts: their life, their state, and resuming them."""

import shutil
from pathlib import Path

import pytest

from harness import COMMIT
from stream_harness import STREAMING, datagen

CLICKS = """CREATE TABLE clicks (page STRING);
            CREATE TABLE totals (page STRING PRIMARY KEY NOT ENFORCED, n BIGINT);"""
COUNT = "INSERT INTO totals SELECT page, COUNT(*) FROM clicks GROUP BY page"
NAMED = "SET 'pipeline.name' = 'counting';"


def click(*pages):
    return f"INSERT INTO clicks VALUES {', '.join(f'({page!r})' for page in pages)}"


def numbers(count, rate=10**9):
    options = {"fields.x.kind": "sequence", "fields.x.start": 1, "fields.x.end": count}
    return datagen("numbers", "x BIGINT", **options, **{"rows-per-second": rate})


def state_files(lake, table="totals"):
    return sorted(lake.table_path(table).glob("silt/job-*/state-*"))


def test_jobs_chain_and_can_be_listed_and_stopped(streams):
    streams.sql(CLICKS + "CREATE TABLE spread (n BIGINT PRIMARY KEY NOT ENFORCED, pages BIGINT)")
    shell = streams.start(f"{COUNT}; INSERT INTO spread SELECT n, COUNT(*) FROM totals GROUP BY n")
    streams.sql(click("a", "b", "b"))
    streams.until_stored(shell, "TABLE spread", (1, 1), (2, 1))
    streams.sql(click("a"))
    streams.until_stored(shell, "TABLE spread", (2, 2))
    first = shell.ask("SHOW JOBS")[0]
    assert first["job name"] == "insert-into_paimon.default.totals"
    jobs = shell.ask(f"STOP JOB '{first['job id']}'; SHOW JOBS")
    assert [job["status"] for job in jobs[-2:]] == ["CANCELED", "RUNNING"]


def test_a_named_job_counts_each_row_once_however_often_it_is_killed(streams):
    streams.sql("""CREATE TABLE totals (k BIGINT PRIMARY KEY NOT ENFORCED, n BIGINT, d BIGINT);
                   CREATE TABLE copied (x BIGINT)""")
    script = """EXECUTE STATEMENT SET BEGIN
        INSERT INTO totals
            SELECT x % 3, COUNT(*), COUNT(DISTINCT x / 10) FROM numbers GROUP BY x % 3;
        INSERT INTO copied SELECT x FROM numbers; END"""
    for _ in range(3):
        before = streams.sql("SELECT COUNT(*) FROM copied")
        job = streams.start(NAMED + numbers(60000, rate=2000) + script)
        job.until(lambda before=before: streams.sql("SELECT COUNT(*) FROM copied") != before)
        job.process.kill()
    streams.lake.sql(STREAMING + NAMED + numbers(60000) + script)
    assert streams.sql("TABLE totals") == [(0, 20000, 6001), (1, 20000, 6000), (2, 20000, 6000)]
    assert streams.sql("SELECT COUNT(*), COUNT(DISTINCT x) FROM copied") == [(60000, 60000)]


@pytest.mark.parametrize(("name", "total"), [("", 1), (NAMED, 3)])
def test_an_unnamed_job_starts_afresh_and_a_named_one_goes_on(streams, name, total):
    streams.sql(CLICKS + click("old"))
    latest = COUNT.replace("clicks", "clicks /*+ OPTIONS('scan.mode' = 'latest') */")
    for pages, count in [("aa", 2), ("a", total)]:
        job = streams.start(name + latest)
        job.until(lambda job=job: "Job ID" in job.err)
        streams.sql(click(*pages))
        streams.until_stored(job, "TABLE totals", ("a", count))
        job.stop()
    assert not list(streams.lake.table_path("totals").glob("consumer/*"))


def test_a_changed_query_is_refused_and_leaves_the_running_job_alone(streams):
    lake = streams.lake
    streams.sql(CLICKS + "CREATE TABLE other LIKE totals;" + click("a"))
    job = streams.start(NAMED + COUNT)
    streams.until_stored(job, "TABLE totals", ("a", 1))
    doubled = COUNT.replace("COUNT(*)", "2 * COUNT(*)")
    for changed in (doubled, COUNT.replace("totals", "other")):
        error = lake.error(STREAMING + NAMED + changed)
        assert "the job 'counting' has saved the state of another query" in error
    streams.sql(click("a"))
    streams.until_stored(job, "TABLE totals", ("a", 2))

    anew = streams.start(NAMED + "SET 'pipeline.resume' = 'false';" + doubled)
    streams.until_stored(anew, "TABLE totals", ("a", 4))
    job.wait(1)
    assert "a newer run has taken over" in job.err
    anew.stop()
    shutil.rmtree(lake.path / "_silt")
    assert "another query" in lake.error(STREAMING + NAMED + COUNT)


def test_a_view_or_a_column_list_is_part_of_the_query_and_its_layout_is_not(lake):
    def script(value="x + 1", columns="a, b", insert="INSERT INTO t ({}) SELECT y, 0 FROM v"):
        view = f"CREATE TEMPORARY VIEW v AS SELECT {value} AS y FROM numbers;"
        return STREAMING + NAMED + numbers(3) + view + insert.format(columns)

    lake.sql("CREATE TABLE t (a BIGINT, b BIGINT);" + script())
    lake.sql(script(insert="insert into t ({}) -- again\n select y, 0 from v"))
    assert "another query" in lake.error(script(value="x + 2"))
    assert "another query" in lake.error(script(columns="b, a"))
    assert sorted(lake.values("TABLE t")) == [(2, 0), (3, 0), (4, 0)]


def test_two_named_jobs_share_a_table(streams):
    streams.sql(CLICKS + "CREATE TABLE both (page STRING, job INT);" + click("a"))
    scripts = [
        f"SET 'pipeline.name' = '{i}/..'; INSERT INTO both SELECT page, {i} FROM clicks"
        for i in (1, 2)
    ]
    jobs = [streams.start(script) for script in scripts]
    streams.until_stored(jobs[0], "TABLE both", ("a", 1), ("a", 2))
    jobs[0].process.kill()
    streams.sql(click("b"))
    jobs[0] = streams.start(scripts[0])
    streams.until_stored(jobs[1], "TABLE both", ("a", 1), ("a", 2), ("b", 1), ("b", 2))


def test_damaged_or_missing_state_is_an_error(streams):
    lake = streams.lake
    streams.sql(CLICKS + click("a"))
    job = streams.start(NAMED + COUNT)
    streams.until_stored(job, "TABLE totals", ("a", 1))
    job.stop()
    (file,) = state_files(lake)
    data = file.read_bytes()
    file.write_bytes(data[:-6] + bytes([data[-6] ^ 1]) + data[-5:])
    assert "a frame is damaged" in lake.error(STREAMING + NAMED + COUNT)
    file.unlink()
    assert "'pipeline.resume' = 'false'" in lake.error(STREAMING + NAMED + COUNT)


def test_state_that_was_saved_in_format_1_resumes(streams):
    """stored_state/README.md says how it was made."""
    folder = Path(__file__).with_name("stored_state")
    shutil.unpack_archive(folder / "format-1.tar.xz", streams.lake.path, filter="data")
    streams.sql("INSERT INTO t VALUES (1, 'a', 7, TIMESTAMP '2024-01-01 00:01:00')")
    job = streams.start((folder / "job.sql").read_text())
    streams.until_stored(job, "TABLE totals", ("a", 2, 12, 5, 6.0, 2), ("b", 1, 3, 3, 3.0, 1))
    streams.until_stored(job, "TABLE best", ("a", 1, 2), ("b", 3, 1))
    streams.until_stored(job, "TABLE windows", (10, 8))


def test_idle_state_expires(streams):
    streams.sql(CLICKS + "SHOW TABLES")
    query = streams.start(
        "SET 'table.exec.state.ttl' = '1 ms'; SELECT page, COUNT(*) FROM clicks GROUP BY page"
    )
    for count in (1, 2):
        streams.sql(click("a"))
        query.until_changes(*[("+I", "a", 1)] * count)


def test_state_beyond_its_memory_spills_or_says_why_it_cannot(lake, tmp_path):
    script = (
        numbers(100000)
        + STREAMING
        + """SET 'table.exec.state.memory' = '1 mb';
        CREATE TABLE IF NOT EXISTS t (n BIGINT PRIMARY KEY NOT ENFORCED, c BIGINT);
        INSERT INTO t SELECT n, COUNT(*) FROM
            (SELECT COUNT(*) AS n FROM numbers GROUP BY x % 60000) GROUP BY n"""
    )
    assert f"spills to {tmp_path}" in lake.sql(script, env={"TMPDIR": str(tmp_path)}).stderr
    assert sorted(lake.values("TABLE t")) == [(1, 20000), (2, 40000)]
    error = lake.error(script, env={"TMPDIR": str(tmp_path / "absent")})
    assert "has outgrown its memory, and cannot spill" in error
    assert "'table.exec.state.ttl'" in error


def test_a_key_that_several_rows_share_is_kept_until_the_last_goes(streams):
    streams.sql("""CREATE TABLE users (id INT PRIMARY KEY NOT ENFORCED, city STRING);
        CREATE TABLE cities (seen STRING, city STRING PRIMARY KEY NOT ENFORCED, someone INT);
        CREATE TABLE names (city STRING PRIMARY KEY NOT ENFORCED);
        INSERT INTO users VALUES (1, 'Oslo')""")
    job = streams.start("""EXECUTE STATEMENT SET BEGIN
        INSERT INTO cities SELECT UUID(), city, id FROM users;
        INSERT INTO names SELECT city FROM users; END""")
    cities = "SELECT city, someone FROM cities"
    streams.until_stored(job, cities, ("Oslo", 1))
    streams.sql("INSERT INTO users VALUES (2, 'Oslo')")
    streams.until_stored(job, cities, ("Oslo", 2))
    streams.sql("INSERT INTO users VALUES (2, 'Rome')")
    streams.until_stored(job, cities, ("Oslo", 1), ("Rome", 2))

    passing = [{"op": op, "id": 3, "city": "Oslo"} for op in ("+I", "-D")]
    streams.lake.feed("users", [*passing, {"op": "+I", "id": 4, "city": "Bern"}, COMMIT])
    streams.until_stored(job, cities, ("Oslo", 1), ("Rome", 2), ("Bern", 4))
    streams.until_stored(job, "TABLE names", ("Oslo",), ("Rome",), ("Bern",))


def test_a_job_that_starts_in_the_middle_deletes_rows_that_it_never_saw(streams):
    streams.sql("""CREATE TABLE users (id INT PRIMARY KEY NOT ENFORCED);
        CREATE TABLE names (name STRING PRIMARY KEY NOT ENFORCED);
        INSERT INTO users VALUES (1), (2); INSERT INTO names VALUES ('u1'), ('u2');
        DELETE FROM users WHERE id = 1""")
    job = streams.start("""INSERT INTO names SELECT 'u' || CAST(id AS STRING)
                           FROM users /*+ OPTIONS('scan.snapshot-id' = '2') */""")
    streams.until_stored(job, "TABLE names", ("u2",))


def test_a_deletion_passes_the_filter_that_its_row_passed(streams):
    streams.sql(
        numbers(60)
        + """CREATE TABLE t (x BIGINT PRIMARY KEY NOT ENFORCED, r AS RAND());
        CREATE TABLE drawn (x BIGINT PRIMARY KEY NOT ENFORCED); INSERT INTO t TABLE numbers"""
    )
    job = streams.start("INSERT INTO drawn SELECT x FROM (SELECT x, 2 * r AS d FROM t) WHERE d < 1")
    job.until(lambda: streams.sql("TABLE drawn"))
    streams.sql("DELETE FROM t WHERE x > 0")
    streams.until_stored(job, "TABLE drawn")


def test_a_table_that_aggregates_gets_the_retractions(streams):
    streams.sql("""CREATE TABLE stock (id INT PRIMARY KEY NOT ENFORCED, k INT, n INT);
        CREATE TABLE sums (k INT PRIMARY KEY NOT ENFORCED, n INT)
            WITH ('merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum');
        INSERT INTO stock VALUES (1, 1, 5), (2, 1, 7)""")
    job = streams.start("INSERT INTO sums SELECT k, n FROM stock")
    streams.until_stored(job, "TABLE sums", (1, 12))
    streams.sql("UPDATE stock SET n = 1 WHERE id = 1")
    streams.until_stored(job, "TABLE sums", (1, 8))


def test_updates_cannot_go_into_a_table_without_a_key(lake):
    script = CLICKS + STREAMING + "INSERT INTO clicks SELECT MAX(page) FROM clicks"
    assert "only takes new rows, but the query updates or deletes rows" in lake.error(script)


def test_a_job_that_fails_commits_no_part_of_its_batch(lake):
    script = "CREATE TABLE t (x BIGINT NOT NULL);" + numbers(5) + STREAMING
    error = lake.error(script + "INSERT INTO t SELECT NULLIF(x, 1) FROM numbers")
    assert "cannot put NULL into the column `x`" in error
    assert lake.values("TABLE t") == []


def test_the_inserts_of_a_set_in_batch_mode_read_one_past_and_fail_together(lake):
    lake.sql("CREATE TABLE a (x INT); CREATE TABLE b (x INT); INSERT INTO a VALUES (1)")
    both = "EXECUTE STATEMENT SET BEGIN INSERT INTO a VALUES (2); INSERT INTO b {}; END"
    assert "zero" in lake.error(both.format("SELECT 1 / (x - 1) FROM a"))
    rows = lake.values(both.format("TABLE a") + "; SELECT SUM(x) FROM a; TABLE b")
    assert rows == [(3,), (1,)]
