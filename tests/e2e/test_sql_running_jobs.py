"""Statements about a running job, or about the table that it writes."""

import re

from harness import parse_lines
from mysql_sql import STREAMING, login, mysql_catalog, with_clause
from proxy import CuttingProxy
from shell_harness import Piped

JOB = """
    SET 'execution.runtime-mode' = 'streaming';
    SET 'execution.checkpointing.interval' = '1 h';
    CREATE TEMPORARY TABLE g (a INT) WITH ('connector' = 'datagen', 'rows-per-second' = '100');
    CREATE TABLE IF NOT EXISTS t (a INT);"""
INSERT = "INSERT INTO t SELECT * FROM g;"


def test_dropping_a_table_stops_its_jobs_and_no_others(lake):
    script = f"""{JOB} {INSERT}
        CREATE TABLE t2 AS SELECT * FROM g;
        CREATE DATABASE d; CREATE TABLE d.t AS SELECT * FROM g;
        DROP TABLE t; DROP DATABASE d CASCADE; SHOW JOBS; EXIT;"""
    result = lake.sql(script, "--format", "jsonl")
    assert [job["status"] for job in parse_lines(result.stdout)] == [
        "CANCELED",
        "RUNNING",
        "CANCELED",
    ]
    assert re.findall(r"stopping the job \w+, which writes `(\w)`", result.stderr) == ["t", "d"]
    assert not lake.table_path("t").exists()


def test_a_table_is_not_moved_from_under_a_job(lake):
    both = f"""CREATE TABLE u (a INT);
        EXECUTE STATEMENT SET BEGIN {INSERT} INSERT INTO u SELECT * FROM g; END;"""
    for script in (
        f"{INSERT} ALTER TABLE t RENAME TO v",
        f"{INSERT} REPLACE TABLE t AS SELECT 1 AS b",
        f"{both} DROP TABLE t",
    ):
        assert re.search("a running job writes `t`.*STOP JOB '", lake.error(JOB + script), re.S)


def test_the_copy_of_a_database_keeps_its_tables_and_no_others(source84, lake):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT t VALUES (1)")
    name = source84.name
    with Piped("--warehouse", lake.path) as shell:
        shell.send(STREAMING + mysql_catalog(source84))
        shell.send(f"CREATE DATABASE {name} AS DATABASE my.{name} INCLUDING ALL TABLES;\n")
        shell.until(lambda: any(each["totalRecordCount"] for each in lake.snapshots("t", name)))
        shell.send(f"USE {name}; CREATE TABLE own (a INT); DROP TABLE own; DROP TABLE t;\n")
        shell.wait(1)
        assert "a running job writes `t` with the rest of its database" in shell.err
    assert lake.values(f"SHOW TABLES FROM {name}") == [("t",)]


def test_the_copy_of_a_database_keeps_a_table_that_it_has_yet_to_fill(source84, lake):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    source84.fill("t", 3000, "n")
    name = source84.name
    with CuttingProxy(source84.server) as proxy, Piped("--warehouse", lake.path) as shell:
        proxy.freezes = True
        proxy.spoil_after(5000, f"FROM `{name}`.`t`".encode())
        options = login(source84.server) | {"port": proxy.port, "ssl-mode": "disabled"}
        shell.send(f"{STREAMING} CREATE CATALOG my {with_clause({'type': 'mysql', **options})};")
        shell.send(f"CREATE DATABASE {name} AS DATABASE my.{name} INCLUDING ALL TABLES;\n")
        shell.until(lambda: proxy.sprung)
        shell.send(f"DROP TABLE {name}.t;\n")
        shell.wait(1)
        assert "a running job writes `t` with the rest of its database" in shell.err


def test_a_job_commits_nothing_to_a_new_table_of_the_same_name(lake):
    with Piped("--warehouse", lake.path, "--format", "jsonl") as job:
        job.send(JOB + INSERT + "\n")
        [listed] = job.ask("SHOW JOBS")
        assert job.ask(f"DESCRIBE JOB '{listed['job id']}'") == [listed]
        job.send("SELECT * FROM g LIMIT 5;\n")
        job.until(lambda: sum("a" in row for row in job.rows) == 5)
        lake.sql("DROP TABLE t; CREATE TABLE t (b STRING)")
        job.send("EXIT;\n")
        job.wait(1)
        assert "default.t was dropped or replaced" in job.err
    assert lake.rows("SELECT * FROM t") == []
