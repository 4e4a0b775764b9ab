"""A job's stored script means what its session meant, and holds no password."""

import pytest

from mysql_sql import login

FAST = "SET 'execution.checkpointing.interval' = '50 ms';"


def until_rows(service, table, rows):
    def has_them():
        return service.lake.values(f"SELECT * FROM {table} ORDER BY 1") == rows

    service.until(has_them, f"{table} to have {rows}")


def test_a_table_that_exists_is_not_filled_again(service, lake):
    lake.sql("CREATE TABLE source (a INT); CREATE TABLE target (a INT)")
    script = """CREATE TABLE IF NOT EXISTS constants AS SELECT 1 AS a;
                INSERT INTO target SELECT a FROM source"""
    for _ in range(2):
        service.deploy("job", script, start=False)
    lake.sql(
        """SET 'execution.runtime-mode' = 'streaming'; SET 'pipeline.name' = 'named';
           CREATE TABLE IF NOT EXISTS constants AS SELECT 1 AS a"""
    )
    assert lake.values("SELECT * FROM constants") == [(1,)]


def test_a_view_keeps_the_columns_that_its_star_stood_for(service, lake):
    lake.sql(
        """CREATE TABLE source (a INT, b INT); CREATE TABLE target (a INT, b INT, c INT);
           INSERT INTO source VALUES (1, 2)"""
    )
    view = "CREATE TEMPORARY VIEW v (x, y, z) AS SELECT *, a + b AS s FROM source -- all\n;"
    job = service.deploy("job", f"{FAST} {view} INSERT INTO target SELECT * FROM v")
    until_rows(service, "target", [(1, 2, 3)])
    service.stop_job(job)
    lake.sql("ALTER TABLE source ADD c INT; INSERT INTO source VALUES (4, 5, 6)")
    service.api("POST", f"jobs/{job}/start")
    service.until(lambda: service.job(job)["state"] != "starting", "the start")
    assert service.job(job)["failure"] is None
    until_rows(service, "target", [(1, 2, 3), (4, 5, 9)])


def test_a_view_reads_no_column_in_place_of_another(service, lake):
    lake.sql("CREATE TABLE source (a INT, b INT); CREATE TABLE target (a INT, b INT)")
    view = "CREATE TEMPORARY VIEW v AS SELECT * FROM source;"
    job = service.deploy("job", f"{view} INSERT INTO target SELECT a, b FROM v", start=False)
    lake.sql("ALTER TABLE source DROP b; ALTER TABLE source ADD c INT")
    service.api("POST", f"jobs/{job}/start")
    service.until(lambda: service.job(job)["state"] != "starting", "the start")
    assert "`b`" in service.job(job)["failure"]["message"]


def test_a_catalog_of_the_service_does_not_stand_in_for_a_syncs_own(service, lake, source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)")
    lake.sql("CREATE TABLE source (a INT)")
    namesake = f"CREATE CATALOG _source WITH ('type' = 'paimon', 'warehouse' = '{lake.path}');"
    service.deploy("other", f"{namesake} INSERT INTO source SELECT * FROM source", start=False)
    form = {key: str(value) for key, value in login(source84.server).items()}
    [job] = service.api("POST", "syncs", name="shop", database=source84.name, **form)["jobs"]
    service.until(lambda: service.job(job)["state"] != "starting", "the start")
    assert service.job(job)["failure"] is None
    source84.await_equal(service.running)


@pytest.mark.parametrize(
    "script",
    [
        "SELECT * FROM t /*+ OPTIONS(password = 'hunter22') */",
        "SELECT * FROM t /*+ OPTIONS('a' = 'b', `s3.secret-key` = 'hunter22') */",
        "SET 'fs.s3a.secret.key' = 'hunter22';",
        "SELECT 'unclosed; CREATE CATALOG c WITH ('password' = 'hunter22')",
        "SELECT `unclosed; CREATE CATALOG c WITH (\n  'password'='hunter22')",
    ],
)
def test_a_draft_loses_its_password(service, script):
    stored = service.api("POST", "drafts", name="d", script=script)
    [name] = stored["secrets"]
    assert stored["script"] == script.replace("hunter22", f"${{secret_values.{name}}}")


def test_what_only_looks_like_a_password_stays(service):
    script = """SET 'paimon.*.*.tokens.scan.mode' = 'latest';
                SELECT (password = 'x') FROM t /*+ OPTIONS(a = 'b') */ WHERE (token = 'y')"""
    assert service.api("POST", "drafts", name="d", script=script)["script"] == script


@pytest.mark.parametrize(
    "query, rows",
    [
        ("WITH w AS (SELECT * FROM source) SELECT * FROM w", [(1, 2)]),
        (
            "SELECT a, COUNT(*) FROM source /*+ OPTIONS('scan.mode' = 'latest-full') */ GROUP BY a",
            [(1, 1)],
        ),
        ("SELECT * FROM source ORDER BY a LIMIT 1", [(1, 2)]),
        ("SELECT * FROM (SELECT a FROM source) s, (SELECT b AS a FROM source) t", [(1, 2)]),
    ],
)
def test_views_of_any_shape_are_made_again(service, lake, query, rows):
    lake.sql(
        """CREATE TABLE source (a INT, b INT); INSERT INTO source VALUES (1, 2);
           CREATE TABLE target (a INT PRIMARY KEY NOT ENFORCED, b BIGINT)"""
    )
    view = f"CREATE TEMPORARY VIEW v AS {query};"
    service.deploy("job", f"{FAST} {view} INSERT INTO target SELECT * FROM v")
    until_rows(service, "target", rows)


def test_a_job_that_has_moved_in_its_script_does_not_begin_anew(service, lake):
    lake.sql(
        """CREATE TABLE source (a INT); INSERT INTO source VALUES (1);
           CREATE TABLE old_copy (a INT); CREATE TABLE new_copy (a INT)"""
    )
    old, new = (f"INSERT INTO {age}_copy SELECT a FROM source;" for age in ("old", "new"))
    job = service.deploy("job", FAST + old)
    until_rows(service, "old_copy", [(1,)])
    service.stop_job(job)
    body = {"name": "job", "catalog": "paimon"}
    refusal = service.error("POST", "scripts/deploy", 409, script=FAST + new + old, **body)
    assert "writes other tables" in refusal["message"]
    named = f"SET 'pipeline.name' = 'new'; {new} SET 'pipeline.name' = 'job'; {old}"
    assert service.api("POST", "scripts/deploy", script=FAST + named, **body)["jobs"][1] == job
    lake.sql("INSERT INTO source VALUES (2)")
    until_rows(service, "old_copy", [(1,), (2,)])
