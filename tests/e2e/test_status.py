"""`silt status` tells how tables and syncs are doing, and changes nothing."""

import json

from harness import silt
from sync_load import binlog_end


def status(lake, *args):
    return json.loads(silt("status", lake.path, "--json", *args).stdout)


def tables(lake, *args):
    return {table["table"]: table for table in status(lake, *args)["tables"]}


def shown(lake):
    return silt("status", lake.path).stdout


def files_of(lake):
    return {path: path.stat().st_mtime_ns for path in lake.path.rglob("*")}


def test_a_sync_that_runs_stops_and_is_killed(source84, lake):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT)")
    source84.fill("t", 100, "n, n")
    running = source84.start()
    source84.execute("UPDATE t SET v = 0 WHERE id < 50", "DELETE FROM t WHERE id >= 90")
    file, offset = binlog_end(source84.server)

    def has_caught_up():
        table = tables(lake)["t"]
        return table["phase"] == "following" and table["position"]["offset"] == offset

    running.until(has_caught_up, "the position")
    now = status(lake)
    (table,), (job,) = now["tables"], now["jobs"]
    assert (table["rows"], table["rows_exact"], table["last_error"]) == (90, True, None)
    assert table["position"]["file"] == file and table["lag_ms"] >= 0
    assert (job["state"], job["pid"], job["name"]) == ("running", running.process.pid, table["job"])

    running.kill()
    before = files_of(lake)
    table, text = tables(lake)["t"], shown(lake)
    assert files_of(lake) == before
    assert (table["phase"], table["lag_ms"]) == ("killed", None)
    last = source84.snapshots()[-1]
    assert table["last_commit"] == {"snapshot": last["id"], "time_ms": last["timeMillis"]}
    assert lake.values(f"SELECT COUNT(*) FROM {source84.name}.`t$files`") == [(table["files"],)]
    words = [f"{source84.name}.t", "killed", f"{file}:{offset}", "-", "90", str(table["files"])]
    assert text.split("\n")[1].split()[:6] == words

    source84.start().stop()
    assert [job["state"] for job in status(lake)["jobs"]] == ["stopped"]
    source84.sync("--tables", "t")
    (job,) = status(lake)["jobs"]
    assert job["name"] != table["job"]


def test_a_new_table_has_its_job_at_once(source84, lake):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    running = source84.start()
    for name in "abc":
        source84.execute(f"CREATE TABLE {name} (id INT PRIMARY KEY)")
        running.until_logged(f"copied {source84.name}.{name}")
        assert tables(lake)[name]["phase"] in ("copying", "catching up", "following")


def test_a_job_on_another_machine_runs_while_its_report_is_fresh(source84, lake):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    source84.sync()
    (path,) = (lake.path / "_silt" / "jobs").iterdir()
    report = json.loads(path.read_text()) | {"running": True, "host": "elsewhere"}
    for age_ms, state in [(-60000, "running"), (60000, "killed")]:
        path.write_text(json.dumps(report | {"time_ms": report["time_ms"] - age_ms}))
        assert status(lake)["jobs"][0]["state"] == state


def test_the_last_error(source84, lake):
    source84.execute("CREATE TABLE t (day DATE PRIMARY KEY)")
    source84.sync()
    source84.execute("SET sql_mode = ''", "INSERT INTO t VALUES ('0000-00-00')")
    source84.sync(status=1)
    table = tables(lake)["t"]
    assert table["phase"] == "failed"
    assert "not on the calendar" in table["last_error"]["message"]
    assert "not on the calendar" in shown(lake)


def test_the_progress_of_a_copy(source84, lake):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    source84.fill("t", 10000, "n")
    source84.execute("ANALYZE TABLE t")
    running = source84.launch(source84.sync_command("--copy-rate", "100"))
    running.until_logged("copying")
    running.until(lambda: (tables(lake)["t"]["copy"] or {}).get("rows"), "progress")
    table = tables(lake)["t"]
    assert (table["phase"], table["rows"], table["position"]) == ("copying", 0, None)
    assert table["copy"]["rows"] < 5000 < table["copy"]["estimate"]
    assert "rows copied of about" in shown(lake)


def test_shards_that_wait_or_are_gone(source84, lake):
    for shard in "abc":
        source84.execute(f"CREATE TABLE {shard} (id INT PRIMARY KEY) SELECT 1 id")
    running = source84.start("--into", "merged", "--approve-rereads")
    source84.execute("TRUNCATE b", "DROP TABLE c")

    def phases():
        return {s["source"][-1]: s["phase"] for s in tables(lake)["merged"]["sources"]}

    expected = {"a": "following", "b": "waiting", "c": "gone"}
    running.until(lambda: phases() == expected, "the phases")
    running.stop()
    silt("reread", lake.path, f"{source84.name}.merged")
    table, text = tables(lake)["merged"], shown(lake)
    assert (table["phase"], table["reread_requested"]) == ("waiting", True)
    assert "TRUNCATE" in table["reason"]
    for note in ["merges 3 tables", ".b stands still", ".c is gone", "has been asked for"]:
        assert note in text


def test_a_count_that_would_take_long_is_labelled(lake):
    lake.sql(
        "CREATE TABLE d (n INT); INSERT INTO d VALUES "
        + ", ".join(f"({n})" for n in range(1050))
        + "; CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED) WITH ('bucket' = '1');"
        "INSERT INTO t SELECT a.n * 1050 + b.n FROM d a, d b"
    )
    assert [(t["rows"], t["rows_exact"]) for t in tables(lake).values()] == [
        (1050, True),
        (1102500, True),
    ]
    lake.sql("INSERT INTO t SELECT id FROM t WHERE id > 99")
    table = tables(lake)["t"]
    assert (table["phase"], table["rows"], table["rows_exact"]) == ("not synced", 2204900, False)
    assert "<=2204900" in shown(lake)
    table = tables(lake, "--count")["t"]
    assert (table["rows"], table["rows_exact"]) == (1102500, True)


def test_a_damaged_table_does_not_hide_the_others(lake):
    assert "there is no warehouse" in silt("status", lake.path, status=1).stderr
    assert not lake.path.exists()
    lake.sql("CREATE TABLE a (n INT); CREATE TABLE b (n INT); INSERT INTO a VALUES (1)")
    (lake.table_path("a") / "snapshot" / "snapshot-1").write_text("{")
    a, b = tables(lake).values()
    assert (a["phase"], a["rows"], b["rows"], b["last_commit"]) == ("unreadable", None, 0, None)
    assert "snapshot-1" in a["last_error"]["message"] and "snapshot-1" in shown(lake)
