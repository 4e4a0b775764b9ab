"""The jobs of `silt serve`, through its routes."""

import json
import os
import random

from mysql_sql import declare, login
from serve_harness import Service
from store_harness import new_lake
from stream_harness import datagen
from sync_load import in_background, open_accounts, transfer

QUICK = "SET 'execution.checkpointing.interval' = '20 ms';"


def numbers(count, rate):
    options = {"fields.n.kind": "sequence", "fields.n.start": 1, "fields.n.end": count}
    return datagen("numbers", "n INT", **options, **{"rows-per-second": rate})


def count_of(lake, table="t"):
    return lake.values(f"SELECT COUNT(*) FROM {table}")[0][0]


def form_of(source, **more):
    given = {key: str(value) for key, value in login(source.server).items()}
    return {**given, "database": source.name, **more}


def stored_text(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_job_writes_each_row_once_across_kills_and_repeats_no_other_statement(service, lake):
    job = service.deploy(
        "count",
        f"""{QUICK} {numbers(6000, 2000)} {datagen("unused", "x INT")}
        CREATE TABLE t (n INT); INSERT INTO t VALUES (0);
        CREATE TEMPORARY VIEW inner_view AS SELECT n FROM numbers -- a comment
        ; CREATE TEMPORARY VIEW outer_view (m) AS SELECT * FROM inner_view;
        INSERT INTO t SELECT m FROM outer_view""",
    )
    assert "unused" not in service.job(job)["script"]
    for _ in range(4):
        service.until(
            lambda: service.job(job)["rows"] or service.job(job)["state"] == "finished", "rows"
        )
        service.kill_and_start()
    service.until_state(job, "finished")
    query = "SELECT COUNT(*), COUNT(DISTINCT n), MAX(n) FROM t"
    assert lake.values(query) == [(6001, 6001, 6000)]
    service.kill_and_start()
    assert service.job(job)["state"] == "finished"


def test_a_job_stays_stopped_and_starts_with_or_without_its_state(service, lake):
    lake.sql("CREATE TABLE s (n INT); INSERT INTO s VALUES (1), (2)")
    script = "CREATE TABLE IF NOT EXISTS t AS SELECT n{} AS n FROM s"
    job = service.deploy("copy", QUICK + script.format(""), start=False)
    assert service.job(job)["state"] == "stopped" and count_of(lake) == 0

    def run_until(count, **body):
        service.api("POST", f"jobs/{job}/start", **body)
        service.until(lambda: count_of(lake) >= count, "the rows")
        service.stop_job(job)
        assert count_of(lake) == count

    run_until(2)
    service.kill_and_start()
    assert service.job(job)["state"] == "stopped"
    lake.sql("INSERT INTO s VALUES (3)")
    run_until(3)
    run_until(6, resume=False)

    assert service.deploy("copy", QUICK + script.format(" + 10")) == job
    failure = service.until(lambda: service.job(job)["failure"], "the failure")
    assert "state of another query" in failure["message"]
    service.stop_job(job)
    # State that was dropped once is not dropped again, though no checkpoint came between.
    service.api("PATCH", f"jobs/{job}", interval="1 h")
    service.api("POST", f"jobs/{job}/start", resume=False)
    service.until_state(job, "running")
    service.kill_and_start()
    service.until_state(job, "running")
    changed = service.api("PATCH", f"jobs/{job}", interval="20ms", min_pause="30 ms")
    assert (changed["interval_ms"], changed["min_pause_ms"]) == (20, 30)
    service.until(lambda: count_of(lake) == 9, "the rows")
    service.kill_and_start()
    lake.sql("INSERT INTO s VALUES (4)")
    service.until(lambda: lake.values("SELECT 1 FROM t WHERE n = 14"), "the row")
    assert count_of(lake) == 10

    assert "is running" in service.error("DELETE", f"jobs/{job}", 409)["message"]
    assert (
        "running job"
        in service.error("POST", "scripts/validate", script="DROP TABLE paimon.`default`.t")[
            "message"
        ]
    )
    service.stop_job(job)
    service.api("DELETE", f"jobs/{job}")
    service.kill_and_start()
    assert service.api("GET", "jobs") == {"jobs": []}


def test_a_failing_job_says_why_restarts_and_disturbs_no_other(service, lake, tmp_path):
    files = tmp_path / "in"
    files.mkdir()
    (files / "a.csv").write_text("1\nseven\n")
    good = service.deploy(
        "good", f"{QUICK} {numbers(10**9, 100)} CREATE TABLE g AS SELECT * FROM numbers"
    )
    bad = service.deploy(
        "bad",
        f"""CREATE TEMPORARY TABLE f (n INT)
            WITH ('connector' = 'filesystem', 'path' = '{files}', 'format' = 'csv');
        CREATE TABLE t AS SELECT * FROM f""",
    )
    service.until(lambda: service.job(bad)["restarts"], "a restart")
    failed = service.until_state(bad, "restarting")
    assert "seven" in failed["failure"]["message"] and failed["failure"]["current"]
    assert failed["retry_ms"] - failed["failure"]["time_ms"] >= 2000
    assert service.call("GET", "/health") == {"status": "degraded"}
    metrics = service.metrics()
    assert metrics["silt_job_errors_total", "bad"] >= 2 and metrics["silt_job_failing", "bad"] == 1
    assert (
        metrics["silt_job_errors_total", "good"] == 0 and metrics["silt_job_running", "good"] == 1
    )

    (files / "a.csv").write_text("1\n7\n")
    assert not service.until_state(bad, "finished")["failure"]["current"]
    assert lake.values("SELECT * FROM t ORDER BY n") == [(1,), (7,)]
    assert service.job(good)["restarts"] == 0
    assert service.call("GET", "/health") == {"status": "ok"}


def test_a_statement_set_is_one_job_and_a_script_may_have_several(service, lake):
    script = f"""{numbers(3, 1000)} CREATE TABLE a (n INT); CREATE TABLE b (n INT);
        BEGIN STATEMENT SET;
        INSERT INTO a SELECT * FROM numbers; INSERT INTO b SELECT n * 2 FROM numbers; END;
        CREATE CATALOG m WITH ('type' = 'generic_in_memory'); CREATE DATABASE m.d;
        CREATE TABLE m.d.shown WITH ('connector' = 'print') AS SELECT n + 40 AS n FROM numbers"""
    jobs = service.api("POST", "scripts/deploy", name="two", script=script, catalog="paimon")[
        "jobs"
    ]
    done = [service.until_state(job, "finished") for job in jobs]
    assert [job["name"] for job in done] == ["two", "two (2)"]
    assert lake.values("SELECT SUM(n) FROM a; SELECT SUM(n) FROM b") == [(6,), (12,)]
    assert "+I[43]" in [event["text"] for event in done[1]["events"]]


def test_a_sync_from_a_form_is_checked_shows_its_work_and_survives_kills(service, source84):
    source = source84
    open_accounts(source)
    source.execute("CREATE TABLE other (id INT PRIMARY KEY)")
    form = form_of(source, exclude_tables="oth.*", interval="50 ms")
    assert (
        "Access denied"
        in service.error("POST", "syncs/check", **form | {"password": "wrong"})["message"]
    )
    assert service.api("POST", "syncs/check", **form)["synced_tables"] == [f"{source.name}.t"]
    assert os.listdir(source.lake.path) == ["_silt"]

    slow = {"mysql_options": {"scan.snapshot.rows-per-second": "20000"}}
    [job] = service.api("POST", "syncs", name="shop", **form, **slow)["jobs"]
    r = random.Random(1)
    with in_background(source, transfer):
        for _ in range(3):
            service.until(lambda: service.job(job)["rows"] > r.randrange(2000), "rows")
            service.kill_and_start()
    source.await_equal(service.running)
    source.execute("ALTER TABLE t ADD note INT", "UPDATE t SET note = 1 WHERE id = 0")
    source.await_equal(service.running)
    source.verify("--exclude-tables", "other")

    shown = service.until(lambda: (j := service.job(job))["samples"] and j, "a sample")
    assert shown["kind"] == "sync" and shown["lag_ms"] is not None
    assert [(t["name"], t["phase"]) for t in shown["tables"]] == [(f"{source.name}.t", "following")]
    changes = [event["text"] for event in shown["events"] if event["kind"] == "schema"]
    assert changes == [f"{source.name}.t: the column 'note' is added, as INT"]
    metrics, table = service.metrics(), ("shop", f"{source.name}.t")
    assert metrics["silt_table_rows_total", *table] == shown["rows"] > 0
    assert metrics["silt_table_commit_seconds_count", *table] >= 1
    files = f"SELECT COUNT(*) FROM {source.name}.`t$files`"
    service.until(
        lambda: source.lake.values(files) == [(service.metrics()["silt_table_files", *table],)],
        "files",
    )

    password = source.server.password
    assert password not in json.dumps(shown) + service.running.log
    assert password.encode() not in stored_text(source.lake.path)
    [secret] = service.api("GET", "secrets")["secrets"]
    assert (secret["name"], secret["jobs"]) == ("shop_password", ["shop"])
    assert [catalog["name"] for catalog in service.api("GET", "catalogs")["catalogs"]] == ["paimon"]

    # Without its state it reads MySQL again, and so finds what the binlog lacks.
    source.execute("SET sql_log_bin = 0", "DELETE FROM t WHERE id = 0")
    service.stop_job(job)
    service.api("POST", f"jobs/{job}/start", resume=False)
    source.await_equal(service.running)


def test_a_job_whose_tables_are_taken_over_does_not_take_them_back(service, source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    [job] = service.api("POST", "syncs", name="shop", **form_of(source84))["jobs"]
    service.until_state(job, "running")
    rival = source84.start()
    assert "newer run" in service.until_state(job, "failed")["failure"]["message"]
    source84.execute("INSERT INTO t VALUES (1)")
    source84.await_equal(rival)


def test_a_job_waits_for_its_secret_and_a_query_of_mysql_tells_its_lag(service, source84, lake):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)")
    secret = {"password": "${secret_values.Shop_PW}"}
    script = f"""{QUICK} {declare(source84, "id INT PRIMARY KEY NOT ENFORCED", options=secret)}
        CREATE TABLE n (k INT PRIMARY KEY NOT ENFORCED, n BIGINT);
        INSERT INTO n SELECT 1, COUNT(*) FROM feed"""
    assert (
        "`Shop_PW` is not set"
        in service.error("POST", "scripts/validate", script=script, catalog="paimon")["message"]
    )
    service.api("PUT", "secrets/shop_pw", value=source84.server.password)
    job = service.deploy("count", script)
    service.until(lambda: lake.values("SELECT n FROM n") == [(1,)], "the count")
    service.until(lambda: ("silt_job_lag_seconds", "count") in service.metrics(), "the lag")

    service.api("PUT", "secrets/shop_pw", value="outdated-value")
    service.kill_and_start()
    assert "Access denied" in service.until_state(job, "restarting")["failure"]["message"]
    source84.execute("INSERT INTO t VALUES (2)")
    service.api("PUT", "secrets/shop_pw", value=source84.server.password)
    service.until(lambda: lake.values("SELECT n FROM n") == [(2,)], "the count")


def test_the_service_keeps_its_records_on_a_remote_store(store, tmp_path):
    lake = new_lake(store)
    with Service(lake, tmp_path) as service:
        job = service.deploy("j", f"{numbers(5, 1000)} CREATE TABLE t AS SELECT * FROM numbers")
        service.until_state(job, "finished")
        service.kill_and_start()
        service.api("DELETE", f"jobs/{job}")
        shown = service.request("GET", "/api/v1/catalogs")[1]
        assert not [v for key, v in lake.options.items() if "secret" in key.lower() and v in shown]
    assert count_of(lake) == 5
