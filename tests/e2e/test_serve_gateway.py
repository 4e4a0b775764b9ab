"""The SQL Gateway of `silt serve`: its protocol, and `silt sql --gateway` as its client."""

import json
import re
import signal
from pathlib import Path

import pytest

from every_type import COLUMNS, rows_of, spelt
from harness import COMMIT, parse_lines, silt
from mysql_sql import declare, login, mysql_catalog
from serve_harness import Service
from shell_harness import Piped

BATCH = {"execution.runtime-mode": "batch"}
IDLE = "sql-gateway.session.idle-timeout"
TOKEN = "a-token-for-these-tests"
ENDLESS = """CREATE TEMPORARY TABLE ticks (n INT)
    WITH ('connector' = 'datagen', 'rows-per-second' = '20')"""


def numbers(count):
    return f"""CREATE TEMPORARY TABLE numbers (n BIGINT) WITH ('connector' = 'datagen',
        'rows-per-second' = '1000000000', 'fields.n.kind' = 'sequence',
        'fields.n.start' = '1', 'fields.n.end' = '{count}')"""


class Session:
    def __init__(self, service, properties=None, version="/v2"):
        self.service = service
        handle = self.call("POST", f"{version}/sessions", properties=properties)["sessionHandle"]
        self.path = f"{version}/sessions/{handle}"

    def call(self, method, path, status=200, **body):
        code, text = self.service.request(method, path, json.dumps(body), {"Accept": "*/*"})
        assert code == status, text
        return json.loads(text)

    def submit(self, statement, **body):
        answer = self.call("POST", f"{self.path}/statements", statement=statement, **body)
        return f"{self.path}/operations/{answer['operationHandle']}"

    def status(self, operation):
        return self.call("GET", f"{operation}/status")["status"]

    def until(self, operation, status):
        self.service.until(lambda: self.status(operation) == status, status)
        return operation

    def pages(self, operation, form="PLAIN_TEXT"):
        """Ends with the error, if there is one."""
        uri = f"{operation}/result/0?rowFormat={form}"
        while uri:
            page = json.loads(self.service.request("GET", uri, None, {"Accept": "*/*"})[1])
            yield page
            uri = page.get("nextResultUri")

    def rows(self, operation, form="PLAIN_TEXT"):
        for page in self.pages(operation, form):
            assert "error" not in page, page
            yield from (row["fields"] for row in page.get("results", {}).get("data", []))

    def run(self, statement, form="PLAIN_TEXT", **body):
        return list(self.rows(self.submit(statement, **body), form))

    def failure(self, operation):
        return list(self.pages(operation))[-1]["error"]

    def error(self, statement, **body):
        return self.failure(self.submit(statement, **body))

    def settings(self):
        return self.call("GET", self.path)["properties"]


def run(service, script, *args, **options):
    return silt("sql", "--gateway", service.url, *args, "-e", script, **options)


def undated(log):
    return re.sub(r"(?m)^[-\d]+ [:\d]+ ", "", log)


def threads_named(service, name):
    def has_name(file):
        try:
            return file.read_text() == f"{name}\n"
        except OSError:
            return False

    tasks = Path(f"/proc/{service.running.process.pid}/task")
    return sum(has_name(task / "comm") for task in tasks.iterdir())


@pytest.mark.parametrize("version", ["", "/v1", "/v2", "/v3", "/v4"])
def test_each_version_has_its_routes(service, version):
    assert service.call("GET", f"{version}/info")["productName"] == "Silt"
    assert service.call("GET", f"{version}/api_versions") == {"versions": ["V1", "V2", "V3", "V4"]}
    session = Session(service, BATCH, version)
    number = int(version[2:] or 4)
    assert session.call("POST", f"{session.path}/heartbeat") == {}
    operation = session.submit("SELECT 1 AS one, CAST(NULL AS STRING), '<NULL>';")
    session.until(operation, "FINISHED")
    *pages, last = session.pages(operation)
    [page] = [page for page in pages if page["results"]["data"]]
    assert page["results"]["data"] == [
        {"kind": "INSERT", "fields": [1 if number == 1 else "1", None, "<NULL>"]}
    ]
    assert page["results"]["columns"][0]["logicalType"]["type"] == "INTEGER"
    assert page["isQueryResult"] and page["resultKind"] == "SUCCESS_WITH_CONTENT"
    assert page["nextResultUri"].startswith(f"/v{number}/sessions/")
    assert last["resultType"] == "EOS" and not last["results"]["data"]
    for since, method, route, status, word in [
        (2, "POST", "configure-session", 200, "{}"),
        (2, "GET", "complete-statement", 200, "candidates"),
        (3, "POST", "materialized-tables/t/refresh", 400, "materialized tables"),
        (4, "POST", "scripts", 400, "application mode"),
    ]:
        body = json.dumps({"statement": "RESET", "position": 2})
        code, text = service.request(method, f"{session.path}/{route}", body)
        assert (code, word in text) == ((status, True) if number >= since else (404, False))
    assert session.call("DELETE", f"{operation}/close") == {"status": "CLOSED"}
    session.call("GET", f"{operation}/status", 404)
    assert session.call("DELETE", session.path) == {"status": "CLOSED"}
    assert "does not exist" in session.call("GET", session.path, 404)["errors"][0]


def test_settings_hold_for_a_session_or_a_statement_and_show_no_password(service):
    session = Session(service, {"parallelism.default": 1, "s3.secret-key": "hunter22"})
    session.run("SET 'my.password' = 'hunter23'")
    assert "hunter2" not in str(session.settings()) + str(session.run("SET"))
    assert session.settings()["parallelism.default"] == "1"
    hour = "SELECT CAST(TO_TIMESTAMP_LTZ(0, 3) AS STRING)"
    session.run("SET 'table.local-time-zone' = 'UTC'", executionConfig=BATCH)
    east = {"table.local-time-zone": "Asia/Tokyo"}
    assert session.run(hour, executionConfig=east) == [["1970-01-01 09:00:00.000"]]
    assert session.run(hour) == [["1970-01-01 00:00:00.000"]]
    bad = {"table.local-time-zone": "Mars"}
    assert "Mars" in session.error(hour, executionConfig=bad)["message"]
    assert "Mars" in session.call("POST", "/sessions", 400, properties=bad)["error"]["message"]

    def warnings(statement, **body):
        pages = session.pages(session.submit(statement, **body))
        return [text for page in pages for text in page.get("warnings", [])]

    assert warnings("SET 'a.b' = '1'") == ["the setting 'a.b' has no effect in Silt"]
    assert len(warnings("SELECT x", executionConfig={"c.d": "1"})) == 1
    configure = f"{session.path}/configure-session"
    assert "'e.f'" in session.call("POST", configure, statement="SET 'e.f' = '1'")["warnings"][0]
    assert session.settings()["e.f"] == "1" and "c.d" not in session.settings()
    session.call("POST", configure, 400, statement="SELECT 1")
    session.call("POST", configure, statement="CREATE TABLE t (id INT, idea INT, other INT)")
    completed = session.call(
        "GET", f"{session.path}/complete-statement", statement="SELECT '😀', id FROM t", position=15
    )
    assert completed == {"candidates": ["id", "idea"]}


def test_an_error_has_its_place_and_no_secret(service, tmp_path):
    session = Session(service, BATCH)
    error = session.error("-- 茶\n/* é */ SELECT di FROM (VALUES 1) AS t (id)")
    assert (error["line"], error["column"], error["fix"]) == (2, 16, "did you mean `id`?")
    assert session.error("SET 'a' = 'b'; SELECT 2")["column"] == 16
    assert "a" not in session.settings()
    assert "no statement" in session.error("-- nothing")["message"]
    operation = session.until(session.submit("SELECT * FROM absent"), "ERROR")
    assert list(service.call("GET", f"{operation}/result/0", 400)) == ["errors"]
    for body in ({}, {"statement": 1}, {"statement": "SET", "executionConfig": []}):
        session.call("POST", f"{session.path}/statements", 400, **body)

    (tmp_path / "f.csv").write_text("1\nhunter22?\n")
    service.api("PUT", "secrets/none", value="hunter22")
    session.run(f"""CREATE TEMPORARY TABLE f (n INT) WITH ('connector' = 'filesystem',
        'format' = 'csv', 'path' = '{tmp_path}/f.csv',
        'csv.null-literal' = '${{secret_values.none}}')""")
    message = session.error("SELECT * FROM f")["message"]
    assert "***?" in message and "hunter22" not in message


def test_warnings_from_the_threads_of_a_query_reach_its_client(service, tmp_path):
    folder = tmp_path / "files"
    folder.mkdir()
    for n in range(16):
        (folder / f"{n}.csv").write_text("1\n" * 5000 + "no number\n" * (n == 9))
    script = f"""SET 'execution.runtime-mode' = 'batch';
        CREATE TEMPORARY TABLE f (n INT) WITH ('connector' = 'filesystem', 'format' = 'csv',
            'path' = '{folder}', 'csv.ignore-parse-errors' = 'true');"""
    said = run(service, script + "SELECT SUM(n) FROM f;" * 10).stderr
    assert said.count("9.csv, line 5001") == service.running.log.count("9.csv, line 5001") > 0


def test_pages_are_bounded_and_the_last_can_be_fetched_again(service):
    session = Session(service, BATCH)
    session.run(numbers(10_000))
    operation, seen = session.submit("SELECT n FROM numbers ORDER BY n"), []
    for page in session.pages(operation, "JSON"):
        if page["resultType"] != "PAYLOAD":
            continue
        token = int(re.search(r"result/(\d+)", page["nextResultUri"])[1]) - 1
        assert session.call("GET", f"{operation}/result/{token}") == page
        for wrong in (token - 1, token + 2, "x"):
            assert "token" in session.call("GET", f"{operation}/result/{wrong}", 400)["errors"][0]
        assert len(page["results"]["data"]) <= 4096
        seen += [row["fields"][0] for row in page["results"]["data"]]
    assert seen == list(range(1, 10_001))

    wide = session.submit("""SELECT REPEAT('x', CASE WHEN n = 7 THEN 3000000 ELSE 100000 END)
        FROM numbers WHERE n <= 100""")
    pages = [page["results"]["data"] for page in session.pages(wide) if "results" in page]
    sizes = [[len(row["fields"][0]) for row in page] for page in pages]
    assert sum(map(len, sizes)) == 100
    assert all(sum(page) <= 2 * 2**20 or page == [3000000] for page in sizes)


def test_a_stalled_reader_holds_up_its_own_query_alone(service):
    stalled, other = Session(service), Session(service)
    stalled.run(numbers(10**12))
    operation = stalled.submit("SELECT n FROM numbers")
    rows = stalled.rows(operation, "JSON")
    assert next(rows) == [1]
    assert other.run("SELECT 2") == [["2"]]
    assert [next(rows) for _ in range(30_000)] == [[n] for n in range(2, 30_002)]

    assert stalled.run("SELECT 3") == [["3"]]
    count = 0
    with pytest.raises(AssertionError, match="made way for a later statement"):
        for count, row in enumerate(rows, 1):
            assert row == [30_001 + count]
    assert count <= 5 * 4096


def test_cancelling_ends_what_runs_and_what_waits(service, lake):
    session = Session(service)
    session.run(ENDLESS)
    running = session.submit("SELECT n FROM ticks")
    next(session.rows(running))
    assert session.call("POST", f"{running}/cancel") == {"status": "CANCELED"}
    session.call("DELETE", f"{session.submit('SELECT n FROM ticks')}/close")

    lake.sql("CREATE TABLE t (n BIGINT)")
    session.run(numbers(10**12))
    write = "INSERT INTO paimon.`default`.t SELECT MAX(n) FROM numbers"
    operation = session.until(session.submit(write, executionConfig=BATCH), "RUNNING")
    waiting = session.submit("CREATE TABLE never (n INT)")
    assert session.status(waiting) == "PENDING"
    for each in (waiting, operation):
        session.call("POST", f"{each}/cancel")
        assert "cancelled" in session.failure(session.until(each, "CANCELED"))["message"]
    assert ["never"] not in session.run("SHOW TABLES")
    assert not lake.snapshots("t")
    done = session.until(session.submit("INSERT INTO paimon.`default`.t VALUES (1)"), "FINISHED")
    assert session.call("POST", f"{done}/cancel") == {"status": "FINISHED"}
    assert next(session.pages(done))["inserted"] == 1


def test_sessions_and_operations_have_limits(service):
    session = Session(service, BATCH)
    failed = [session.until(session.submit("SELEC"), "ERROR") for _ in range(33)]
    session.call("GET", f"{failed[0]}/status", 404)
    assert session.status(failed[1]) == "ERROR"
    session.run(numbers(10**12))
    for _ in range(32):
        session.submit("SELECT MAX(n) FROM numbers")
    refusal = session.call("POST", f"{session.path}/statements", 409, statement="SELECT 1")
    assert "32 operations" in refusal["error"]["message"]
    session.call("DELETE", session.path)

    sessions = [Session(service) for _ in range(128)]
    assert "128 sessions" in session.call("POST", "/sessions", 400)["error"]["message"]
    session.call("DELETE", sessions[0].path)
    assert Session(service).run("SELECT 1") == [["1"]]


def test_an_idle_session_ends_with_its_query(service):
    assert Session(service, {IDLE: "1 d"}).settings()[IDLE] == "600000 ms"
    session = Session(service, {IDLE: "6 s"})
    session.submit(ENDLESS)
    next(session.rows(session.submit("SELECT n FROM ticks")))
    service.until(lambda: threads_named(service, "session") == 1, "the session's end")
    session.call("POST", f"{session.path}/heartbeat", 404)


def test_stopping_the_service_cancels_statements_and_keeps_jobs(service):
    reader, writer = Session(service), Session(service, {"table.dml-sync": "true"})
    reader.run(numbers(10**12))
    next(reader.rows(reader.submit("SELECT n FROM numbers")))
    writer.run(ENDLESS)
    writer.run("CREATE TEMPORARY TABLE shown (n INT) WITH ('connector' = 'print')")
    writer.run("INSERT INTO shown VALUES (424242)", executionConfig=BATCH)
    assert "+I[424242]" in service.running.log
    writer.submit("INSERT INTO shown SELECT n FROM ticks")
    service.until(lambda: service.running.log.count("+I[") > 10, "the job's rows")
    service.running.stop()
    [job] = service.start().api("GET", "jobs")["jobs"]
    service.until_state(job["id"], "running")


def test_catalogs_are_shared_and_the_rest_is_not(service, tmp_path):
    one, other = Session(service), Session(service)
    one.run(f"CREATE CATALOG c WITH ('type' = 'paimon', 'warehouse' = '{tmp_path}/c')")
    one.run("CREATE TABLE c.`default`.t (n INT)")
    one.run(ENDLESS)
    changes = one.rows(one.submit("SELECT n FROM c.`default`.t"))
    assert "no table" in other.error("SELECT * FROM ticks")["message"]
    other.run("INSERT INTO c.`default`.t VALUES (7)")
    assert next(changes) == ["7"]
    other.run("DROP CATALOG c")
    assert Session(service).run("SHOW CATALOGS") == [["default_catalog"], ["paimon"]]


def test_every_type_prints_as_in_a_local_session(service, lake):
    awkward = ["NULL", None, "", "a, b", "]", "k=v}", '\\"\n\u0001😀']
    columns = COLUMNS | {
        "words": ("ARRAY<STRING>", [awkward, [""], []]),
        "by_day": (
            "MAP<DATE, MAP<STRING, STRING>>",
            [[["2024-02-29", [[key, key] for key in awkward if key]], ["2024-03-01", None]]],
        ),
        "by_row": ("MAP<ROW<s STRING>, BYTES>", [[[{"s": key}, "2c5d"] for key in awkward]]),
        "bag": ("MULTISET<INT>", [[[5, 2], [6, 1]]]),
    }
    declared = ", ".join(f"`{name}` {spelt(kind)}" for name, (kind, _) in columns.items())
    lake.sql(f"CREATE TABLE t (id INT, {declared})")
    lake.feed("t", [*({"op": "+I", **row} for row in rows_of(columns)), COMMIT])
    zone = {"TZ": "America/New_York"}
    script = "SELECT * FROM t; DESCRIBE t; SHOW CREATE TABLE t"
    for form in ("jsonl", "csv", "tableau"):
        there = lake.sql(script, "--format", form, "--gateway", service.url, env=zone)
        assert there.stdout == lake.sql(script, "--format", form, env=zone).stdout
        assert there.stderr == ""


def test_a_script_prints_and_fails_as_in_a_local_session(service, lake, tmp_path):
    script = """\ufeffCREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, s STRING); -- 商店; note
        Flink SQL> INSERT INTO t VALUES (1, '茶; tea'), (2, 'a rather long name');
        UPDATE t SET s = 'é' WHERE id = 1; SET 'no.effect' = '1';
        SET table.display.max-column-width=12; SELECT * FROM t ORDER BY id; RESET;
        BEGIN STATEMENT SET; INSERT INTO t VALUES (3, NULL); END;
        EXECUTE STATEMENT SET BEGIN INSERT INTO t VALUES (4, ''); END;
        DELETE FROM t WHERE id = 2; EXPLAIN SELECT * FROM t; SELECT * FROM t ORDER BY id;
        SET 'execution.runtime-mode' = 'streaming';
        SELECT k, COUNT(*) AS n FROM (VALUES ('a'), ('b'), ('a')) AS v (k) GROUP BY k;"""
    for text, status in [
        (script, 0),
        ("SELECT 'é'; /* 茶 */ SELECT di FROM t", 1),
        ("SELECT 1;\n  SELECT\n id, FROM t", 1),
        ("SELECT 1; SELECT CAST(s AS INT) FROM t WHERE id = 1", 1),
        ("BEGIN STATEMENT SET; INSERT INTO t VALUES (5, '')", 1),
        ("EXIT; SELECT unreached", 0),
    ]:
        here = silt("sql", "--warehouse", tmp_path / "local", "-e", text, status=status)
        there = run(service, text, "--warehouse", f"{lake.path}/", status=status)
        assert there.stdout == here.stdout
        assert undated(there.stderr) == undated(here.stderr)
        assert text is not script or re.search("2 rows inserted.*no.effect", there.stderr, re.S)
    refusal = run(service, "SELECT 1", "--warehouse", tmp_path / "local", status=1).stderr
    assert f"the service's warehouse is {lake.path}" in refusal


def test_a_sync_outlives_its_client_and_a_kill(service, source84, lake):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)")
    feed = declare(
        source84,
        "id INT, PRIMARY KEY (id) NOT ENFORCED",
        options={"password": "${secret_values.pw}"},
    )
    start = "USE CATALOG paimon; SET 'execution.checkpointing.interval' = '100 ms';"
    script = f"{start} {feed} CREATE TABLE IF NOT EXISTS copy AS TABLE feed; EXIT;"
    ours = {"SILT_SECRET_PW": "the client's is not used"}
    service.api("PUT", "secrets/pw", value="wrong")
    assert "Access denied" in run(service, script, status=1, env=ours).stderr
    assert service.api("GET", "jobs") == {"jobs": []}

    service.api("PUT", "secrets/pw", value=login(source84.server)["password"])
    said = run(service, script, env=ours).stderr
    job = re.search(r"Job (\w+) runs on in the service", said)[1]
    service.kill_and_start()
    source84.execute("INSERT INTO t VALUES (2)")
    service.until(lambda: lake.snapshots("copy"), "the first commit")
    service.until(lambda: lake.values("SELECT COUNT(*) FROM copy") == [(2,)], "the copy")
    listed = run(service, f"SHOW JOBS; STOP JOB '{job}'; SHOW JOBS", "--format", "jsonl").stdout
    assert [(row["job id"], row["status"]) for row in parse_lines(listed)] == [
        (job, "RUNNING"),
        (job, "CANCELED"),
    ]

    whole = f"CREATE DATABASE whole AS DATABASE my.{source84.name} INCLUDING ALL TABLES; EXIT"
    run(service, f"{start} {mysql_catalog(source84)} {whole}")
    service.until(lambda: lake.snapshots("t", "whole"), "the first commit")
    service.until(lambda: lake.values("SELECT COUNT(*) FROM whole.t") == [(2,)], "the database")


def test_a_script_waits_for_its_jobs_and_says_why_one_fails(service, lake):
    lake.sql("CREATE TABLE t (n BIGINT); CREATE TABLE s (s STRING)")
    run(service, f"{numbers(50)}; INSERT INTO paimon.`default`.t SELECT n FROM numbers")
    assert lake.values("SELECT COUNT(*) FROM t") == [(50,)]
    script = "USE CATALOG paimon; INSERT INTO t SELECT CAST(s AS BIGINT) FROM s"
    with Piped("--gateway", service.url, "-e", script) as client:
        job = client.until(lambda: re.search(r"Job ID: (\w+)", client.err))[1]
        lake.sql("INSERT INTO s VALUES ('no number')")
        client.until(lambda: re.search("restarts by itself: .*no number", client.err))
        service.api("POST", f"jobs/{job}/stop")
        client.wait(1)


def test_an_interrupt_cancels_the_statement_in_the_service(service):
    script = f"""SET 'execution.runtime-mode' = 'batch'; {numbers(10**12)};
        CREATE TEMPORARY TABLE shown (n BIGINT) WITH ('connector' = 'print');
        INSERT INTO shown SELECT n FROM numbers WHERE MOD(n, 100) = 0"""
    with Piped("--gateway", service.url, "-e", script) as client:
        service.until(lambda: "+I[" in service.running.log, "the statement's rows")
        client.process.send_signal(signal.SIGINT)
        client.wait(1)
        assert "line 5, column 9: the statement was cancelled" in client.err
    service.until(lambda: not threads_named(service, "session"), "the session's end")


def test_the_client_gives_the_token(lake, tmp_path):
    with Service(lake, tmp_path, token=TOKEN) as service:
        assert "SILT_TOKEN" in run(service, "SELECT 1", status=1).stderr
        wrong = run(service, "SELECT 1", status=1, env={"SILT_TOKEN": "wrong-" + TOKEN}).stderr
        assert "HTTP 401" in wrong and TOKEN not in wrong
        run(service, "SELECT 1", env={"SILT_TOKEN": TOKEN})
        url = service.url.replace("//", f"//:{TOKEN}@")
        silt("sql", "--gateway", url, "-e", "SELECT 1", env={"SILT_TOKEN": "wrong-" + TOKEN})
