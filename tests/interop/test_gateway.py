"""`silt sql --gateway` against Flink's own SQL Gateway and a cluster."""

import base64
import ipaddress
import itertools
import os
import re
import signal
import socket
import subprocess

import pytest
from cryptography import x509

from certificates import certify
from every_type import rows_of, spelt, without
from gateway_proxy import DROP, PREFIX, GatewayProxy
from harness import COMMIT, environment, parse_lines, silt, wait_for
from shell_harness import Piped, Terminal
from tools.environment import SILT
from tools.flink.gateway import Gateway

pytestmark = pytest.mark.xdist_group("gateway")

BATCH = "SET 'execution.runtime-mode' = 'batch';\n"
ENDLESS = """
CREATE TEMPORARY TABLE ticks (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '20');
CREATE TEMPORARY TABLE void (n INT) WITH ('connector' = 'blackhole');
"""


@pytest.fixture(scope="module")
def gateway():
    with Gateway() as gateway:
        yield gateway


@pytest.fixture
def proxy(gateway):
    with GatewayProxy(gateway) as proxy:
        yield proxy


def run(server, script, *args, **options):
    return silt("sql", "--gateway", server.url, *args, "-e", script, **options)


def state_of(gateway, name):
    return next((job["state"] for job in gateway.jobs() if name in (job["name"], job["jid"])), None)


def until_state(gateway, name, state):
    wait_for(lambda: state_of(gateway, name) == state, f"{name} to be {state}", pause=0.1)


SCRIPT = """\ufeffCREATE DATABASE shop; USE shop; -- 商店; a comment
CREATE TABLE stock (id INT PRIMARY KEY NOT ENFORCED, item STRING COMMENT 'it''s; here',
    price DECIMAL(20, 4), seen TIMESTAMP_LTZ(3)) WITH ('bucket' = '1');
Flink SQL> INSERT INTO stock VALUES
    (1, '茶; tea', 100, CAST(TIMESTAMP '2024-07-01 12:00:00.5' AS TIMESTAMP_LTZ(3))),
    (2, 'a long name, with "quotes"', 0.0001, CAST(NULL AS TIMESTAMP_LTZ(3)));
CREATE TABLE totals (n BIGINT);
SET table.display.max-column-width=12;
SELECT\u00a0* FROM stock ORDER BY id;
RESET;
SHOW CURRENT CATALOG; SHOW CURRENT DATABASE; SHOW DATABASES; SHOW VIEWS; DESCRIBE stock;
BEGIN STATEMENT SET;
INSERT INTO totals SELECT COUNT(*) FROM stock;
END;
EXECUTE STATEMENT SET BEGIN
INSERT INTO totals SELECT CASE WHEN id = 1 THEN 10 END FROM stock;
END;
SELECT n FROM totals ORDER BY n;
SET 'execution.runtime-mode' = 'streaming';
SELECT k, COUNT(*) AS n FROM (VALUES ('a'), ('b'), ('a')) AS t (k) GROUP BY k;
EXIT;
SELECT 'unreached';
""".replace("\n", "\r\n")


def test_a_script_prints_the_same_and_leaves_the_same_tables(gateway, lake, tmp_path):
    script = tmp_path / "script.sql"
    script.write_bytes(SCRIPT.encode())
    zone = {"TZ": "America/New_York"}
    here = silt("sql", "--warehouse", tmp_path / "local", "-f", script, env=zone)
    there = silt("sql", "--gateway", gateway.url, "--warehouse", lake.path, "-f", script, env=zone)
    assert there.stdout == here.stdout
    assert "| -U |" in there.stdout
    assert there.stderr == ""
    assert lake.values("SELECT * FROM shop.stock ORDER BY id") == [
        (1, "茶; tea", "100.0000", "2024-07-01 16:00:00.500"),
        (2, 'a long name, with "quotes"', "0.0001", None),
    ]


def test_every_type_prints_as_in_a_local_session(gateway, lake):
    awkward = ["NULL", None, "", "a, b", "]", "k=v}", '\\"\n\u0001😀']
    instants = ["2024-11-03 05:30:00.001", "2024-11-03 06:30:00.001"]  # one wall clock
    columns = without("names", "clock") | {
        "clock": ("TIME(0)", ["00:00:00", "23:59:59"]),
        "words": ("ARRAY<STRING>", [awkward, [""], []]),
        "events": (
            "MAP<STRING, ROW<t TIMESTAMP_LTZ(3), b BYTES, s STRING>>",
            [[[key, {"t": instants[0], "b": "2c5d", "s": key}] for key in awkward if key]],
        ),
        "instants": ("ARRAY<TIMESTAMP_LTZ(3)>", [instants]),
    }
    declared = ", ".join(f"`{name}` {spelt(kind)}" for name, (kind, _) in columns.items())
    lake.sql(f"CREATE TABLE t (id INT, {declared})")
    lake.feed("t", [*({"op": "+I", **row} for row in rows_of(columns)), COMMIT])
    zone = {"TZ": "America/New_York"}
    for form in ("jsonl", "csv", "tableau"):
        there = lake.sql("SELECT * FROM t", "--format", form, "--gateway", gateway.url, env=zone)
        assert there.stdout == lake.sql("SELECT * FROM t", "--format", form, env=zone).stdout
        assert "2024-11-03 01:30:00.001" in there.stdout


def test_what_only_flink_knows_is_run_and_shown(gateway):
    result = run(
        gateway,
        """
        SELECT INTERVAL '1-2' YEAR TO MONTH AS i, ARRAY[INTERVAL '-1 02' DAY TO HOUR] AS a,
            MAP['a', 1, CAST(NULL AS STRING), 2] AS m, {fn UCASE('x')} AS u, '' AS e;
        SELECT MAP[1, ARRAY[0.50]] AS m, MAP[1, 'a, 2=b'] AS s, PARSE_JSON('[1]') AS v;
        SET 'sql-client.display.color-schema' = 'dark';
        """,
        *("--format", "jsonl"),
    )
    assert parse_lines(result.stdout) == [
        {
            "op": "+I",
            "i": "+1-02",
            "a": ["-1 02:00:00.000"],
            "m": [["a", 1], [None, 2]],
            "u": "X",
            "e": "",
        },
        {"op": "+I", "m": [[1, ["0.50"]]], "s": "{1=a, 2=b}", "v": "[1]"},
    ]
    assert "as in `s`, are given as text" in result.stderr
    assert "'sql-client.display.color-schema' has no effect" in result.stderr


def test_a_long_result_survives_a_flaky_proxy_and_no_statement_is_sent_twice(proxy):
    faults = itertools.cycle([DROP, None, DROP, DROP, (503, b"busy"), None])
    proxy.alter = lambda path, answer: ("/result/" in path and next(faults)) or answer
    script = """CREATE TABLE g (n INT) WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence',
        'fields.n.start' = '1', 'fields.n.end' = '12000', 'rows-per-second' = '1000000');
        SELECT n, ARRAY[CAST(n AS STRING)] AS a FROM g"""
    rows = parse_lines(run(proxy, script, "--format", "jsonl").stdout)
    assert rows == [{"op": "+I", "n": n, "a": [str(n)]} for n in range(1, 12001)]

    proxy.requests.clear()
    proxy.alter = lambda path, answer: DROP if path.endswith("/statements") else answer
    assert "whether the statement took effect" in run(proxy, "SHOW TABLES", status=1).stderr
    assert len(proxy.paths("/statements")) == 1


def test_errors_are_reduced_to_their_cause_and_place(gateway):
    def error(script, *args):
        return run(gateway, script, *args, status=1).stderr

    assert error("SHOW VIEWS; SELECT 1, -- é\n'😀', nope") == (
        "error: line 2, column 6: Column 'nope' not found in any table\n  '😀', nope\n        ^\n"
    )
    assert error("  SELECT 1 FROM FROM t").startswith(
        "error: line 1, column 17: Flink expected something else, but found the keyword 'FROM'\n"
    )
    assert "line 1, column 22: Flink expected" in error("CREATE TABLE t (a INT")
    failing = "SELECT 1 / CAST(x AS INT) FROM (VALUES ('1'), ('0')) AS t (x)"
    assert error(BATCH + failing).startswith("error: line 2, column 1: ArithmeticException: / by")
    assert "at org.apache.flink" in error("SET 'sql-client.verbose' = 'true'; USE nope")
    assert "at least 4" in error("SET 'sql-client.display.max-column-width' = '1'")
    assert "has no END" in error("BEGIN STATEMENT SET")
    assert "--warehouse: Unable to create catalog" in error("", "--warehouse", "nope://x")


def test_secrets_reach_the_gateway_and_never_the_screen(gateway, proxy, lake):
    env = {"SILT_SECRET_LONG": "hunter2', 'x' = '${secret_values.pin}\n", "SILT_SECRET_PIN": "73"}
    table = """CREATE TEMPORARY TABLE t (n INT) WITH ('connector' = 'datagen',
        'rows-per-second' = '${secret_values.long}', 'number-of-rows' = '${secret_values.pin}');
        SET 'my.password' = 'hunter2 too';"""
    script = f"""{table} SHOW CREATE TABLE t; SET 'sql-client.verbose' = 'true';
        SET 'a' = '${{secret_values.pin}}'; SET 'b' = 'x${{secret_values.long}}'; SET;
        DESCRIBE CATALOG EXTENDED paimon; SELECT * FROM t"""
    flags = ["--warehouse", lake.path, "--catalog-conf", "s3.secret-key=hunter2 again"]
    result = run(proxy, script, *flags, "--format", "csv", env=env, status=1)
    assert "hunter2" not in result.stdout + result.stderr
    for shown in (
        "'rows-per-second' = '${secret_values.long}'",
        "'number-of-rows' = '${secret_values.pin}'",
        "\na,${secret_values.pin}\nb,x${secret_values.long}\n",
        "option:s3.secret-key,******",
    ):
        assert shown in result.stdout
    assert "Could not parse value '${secret_values.long}" in result.stderr
    sent = "".join(body for _, _, body in proxy.requests)
    assert "'rows-per-second' = 'hunter2'', ''x'' = ''${secret_values.pin}\\n'" in sent
    assert "'s3.secret-key' = 'hunter2 again'" in sent

    stored = "CREATE TABLE p (n INT) WITH ('x' = '${secret_values.long}')"
    assert "would store" in run(gateway, stored, env=env, status=1).stderr
    assert "set the environment variable SILT_SECRET_LONG" in run(gateway, table, status=1).stderr


def test_a_script_waits_for_its_jobs_and_fails_with_them(gateway, lake, tmp_path):
    init = tmp_path / "init.sql"
    init.write_text("""
        SET 'execution.runtime-mode' = 'streaming';
        CREATE TABLE IF NOT EXISTS t (n INT);
        CREATE TEMPORARY TABLE g (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '3',
            'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '3');""")
    flags = ["--gateway", gateway.url, "-i", init]
    result = lake.sql("INSERT INTO t SELECT * FROM g", *flags)
    assert state_of(gateway, re.search(r"Job ID: (\w+)", result.stderr)[1]) == "FINISHED"
    assert lake.values("SELECT SUM(n) FROM t") == [(6,)]
    result = lake.sql("INSERT INTO t SELECT 1 / (n - 1) FROM g", *flags, status=1)
    assert "(insert-into_paimon.default.t) failed" in result.stderr


def test_a_signal_cancels_a_statement_with_its_job_and_leaves_other_jobs(gateway):
    with Piped("--gateway", gateway.url, "--format", "jsonl") as client:
        client.send(f"{ENDLESS} SET 'pipeline.name' = 'kept'; INSERT INTO void TABLE ticks;")
        client.send("SET 'pipeline.name' = 'awaited'; SET 'table.dml-sync' = 'true';")
        client.send("INSERT INTO void TABLE ticks;")
        until_state(gateway, "awaited", "RUNNING")
        client.process.send_signal(signal.SIGINT)
        client.wait(1)
        assert "the statement was cancelled" in client.err
        kept = re.search(r"Job (\w+) runs on in the cluster", client.err)[1]
    until_state(gateway, "awaited", "CANCELED")
    jobs = parse_lines(run(gateway, f"SHOW JOBS; STOP JOB '{kept}'", "--format", "jsonl").stdout)
    assert [job["job name"] for job in jobs if job["status"] == "RUNNING"] == ["kept"]
    until_state(gateway, "kept", "CANCELED")


def test_the_shell(gateway, tmp_path):
    with Terminal(tmp_path, "--gateway", gateway.url, width=160) as shell:
        shell.paste(ENDLESS + "INSERT INTO void SELECT * FROM ticks;\n")
        shell.until_shown("Job ID: ")
        job = re.search(r"Job ID: (\w+)", shell.until_prompt())[1]
        shell.paste("SET 'pipeline.name' = 'shown'; SELECT * FROM tic")
        shell.press("Tab")
        shell.until_ends("FROM ticks")
        shell.paste(";\n")
        shell.until_shown("| +I |")
        shell.press("C-c")
        assert "Query terminated, received a total of" in shell.until_prompt()
        until_state(gateway, "shown", "CANCELED")
        assert state_of(gateway, job) == "RUNNING"
        shell.paste("SELECT {; SHOW CURRENT DATABASE;\n")
        assert "Could not execute SQL statement" in shell.until_shown("1 row in set")
        shell.until_ends("1 row in set\n\nSilt SQL>")
        assert "Jobs\nrun on after EXIT" in shell.run("help")
        assert "succeeded" in shell.run(f"STOP JOB '{job}';")
        assert state_of(gateway, job) == "CANCELED"
        shell.press("C-d")
        screen = shell.until_left()
        assert "runs on in the cluster" not in screen
        assert "has failed" not in screen


def test_a_session_is_kept_alive_closed_at_the_end_and_missed_when_lost(proxy):
    reader, writer = os.pipe()
    os.close(reader)
    command = [SILT, "sql", "--gateway", proxy.url, "-e", "SHOW CATALOGS"]
    assert subprocess.call(command, stdout=writer, env=environment()) == -signal.SIGPIPE
    os.close(writer)
    method, session, _ = proxy.requests[-1]
    assert method == "DELETE"
    assert b"does not exist" in proxy.ask("GET", session)[1]
    with Piped("--gateway", proxy.url) as client:
        client.send("SET 'sql-gateway.session.idle-timeout' = '300 ms';")
        client.until(lambda: len(proxy.paths("/heartbeat")) > 1)
        assert (
            proxy.ask("DELETE", proxy.paths("/heartbeat")[0].removesuffix("/heartbeat"))[0] == 200
        )
        client.send("SHOW TABLES;")
        client.wait(1)
        assert "has lost this session" in client.err


def test_versions_are_negotiated_and_other_servers_are_told_apart(gateway, proxy):
    def offer(versions):
        answer = 200, b'{"versions": %s}' % versions
        proxy.alter = lambda path, real: answer if path.endswith("/api_versions") else real

    def error(url, status=1):
        return silt("sql", "--gateway", url, "-e", "", status=status).stderr

    offer(b'["V1", "V2", "V99"]')
    assert "default_catalog" in run(proxy, "SHOW CATALOGS").stdout
    assert {path[:4] for _, path, _ in proxy.requests[1:]} == {"/v2/"}
    offer(b'["V1"]')
    assert "Flink 1.17 or later" in error(proxy.url)
    assert "is not a Flink SQL Gateway" in error(proxy.url.removesuffix(PREFIX))
    assert "is not a Flink SQL Gateway" in error(gateway.cluster_url)
    assert error(gateway.url.removeprefix("http://") + "/", status=0) == ""
    assert "hunter2" not in error("http://me:hunter2/x@127.0.0.1", status=2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        said = error(f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}")
    assert "no answer from 127.0.0.1" in said
    assert "hunter2" not in said


def test_https_with_credentials_for_a_proxy(gateway, tmp_path):
    host = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    certify(tmp_path, "server", certify(tmp_path, "ca"), host)
    with GatewayProxy(gateway, tmp_path / "server.pem") as proxy:
        assert "SSL_CERT_FILE" in run(proxy, "", status=1).stderr
        env = {"SSL_CERT_FILE": str(tmp_path / "ca.pem")}
        basic = base64.b64encode(b"me:p@ss").decode()
        proxy.required = {"Authorization": f"Basic {basic}", "Cookie": "a=b:c", "X-Team": "lake"}
        proxy.url = proxy.url.replace("://", "://me:p%40ss@")
        refusal = run(proxy, "", env=env, status=1).stderr
        assert "has refused access (HTTP 401)" in refusal
        assert basic not in refusal
        assert "p%40ss" not in refusal
        env["FLINK_REST_CLIENT_HEADERS"] = "Cookie:a=b:c\r\nX-Team: lake\n"
        assert "default_catalog" in run(proxy, "SHOW CATALOGS", env=env).stdout
