"""Streams, jobs and errors in scripts, and statements that come through a pipe."""

import signal
import subprocess

import pytest

from harness import environment, silt
from shell_harness import Piped
from tools.environment import SILT

STREAMING = "SET 'execution.runtime-mode' = 'streaming';"
JOB = f"""{STREAMING} SET 'execution.checkpointing.interval' = '1 h';
CREATE TEMPORARY TABLE g (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '100');
CREATE TEMPORARY TABLE p (n INT) WITH ('connector' = 'print');
CREATE TABLE t (n INT);
EXECUTE STATEMENT SET BEGIN INSERT INTO t SELECT * FROM g; INSERT INTO p SELECT * FROM g; END;
"""


def test_a_stream_has_its_row_kinds_in_every_format():
    query = """CREATE TABLE g (n INT) WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence',
            'fields.n.start' = '1', 'fields.n.end' = '1');
        SELECT n AS op, REPEAT('数', 20) AS s, TIMESTAMP '2024-01-01 00:00:00.12' AS t FROM g"""
    assert silt("sql", "-e", query).stdout == (
        "+----+-------------+--------------------------------+-------------------------+\n"
        "| op |          op |                              s |                       t |\n"
        "+----+-------------+--------------------------------+-------------------------+\n"
        "| +I |           1 |  数数数数数数数数数数数数数... |  2024-01-01 00:00:00.12 |\n"
        "+----+-------------+--------------------------------+-------------------------+\n"
        "Received a total of 1 row\n"
    )
    row = f"+I,1,{'数' * 20},2024-01-01 00:00:00.12\n"
    assert silt("sql", "-e", query, "--format", "csv").stdout == "op,op0,s,t\n" + row
    assert silt("sql", "-e", query, "--format", "jsonl").stdout.startswith('{"op":"+I","op0":1,')


def test_emoji_and_accents_take_the_cells_that_terminals_give_them(lake):
    values = ["👍🏽", "👩‍👩‍👧", "❤️", "🇨🇳", "e\u0301e", "ｗ"]
    output = lake.sql("VALUES " + ", ".join(f"CAST('{v}' AS STRING)" for v in values)).stdout
    assert output.split("\n")[3:9] == [f"|     {value} |" for value in values]


def test_piped_statements_run_as_they_arrive(lake):
    with Piped("--warehouse", lake.path, "--format", "jsonl") as shell:
        shell.send("VALUES 1; VALUES 'a;\r")
        shell.until(lambda: shell.rows == [{"EXPR$0": 1}])
        shell.send("\nb'; -- c;")
        shell.until(lambda: shell.rows[1:] == [{"EXPR$0": "a;\nb"}])
        shell.send("d\nHELP;")
        shell.until(lambda: "STOP JOB" in shell.out)
        shell.send("\nSELECT nothing;")
        shell.wait(1)
        assert "line 4, column 8" in shell.err
        assert "  SELECT nothing;\n         ^\n" in shell.err


@pytest.mark.parametrize("ending", ["exit", "SIGINT", "SIGTERM", "SIGHUP"])
def test_jobs_commit_however_a_script_is_ended(lake, ending):
    with Piped("--warehouse", lake.path) as shell:
        shell.send(JOB)
        shell.until(lambda: shell.out.count("+I[") > 5)
        if ending == "exit":
            shell.send("exit;")
            shell.wait()
        else:
            if ending == "SIGINT":
                shell.send("SELECT * FROM g; SELECT 'never';")
                shell.until(lambda: "| +I |" in shell.out)
            shell.stop(getattr(signal, ending))
        assert "Job ID: " in shell.err
        assert shell.err.endswith("[INFO] Committed and stopped 1 job.\n")
        assert "never" not in shell.out
        assert lake.values("SELECT COUNT(*) > 0 FROM t") == [(True,)]


def test_a_script_returns_once_its_jobs_have_ended(lake):
    bounded = JOB.replace("'rows-per-second' = '100'", "'number-of-rows' = '5000'")
    result = silt("sql", "--warehouse", lake.path, stdin=bounded)
    assert sum(line.startswith("+I[") for line in result.stdout.split("\n")) == 5000
    assert lake.values("SELECT COUNT(*) FROM t") == [(5000,)]


def test_a_failed_job_ends_a_later_query_and_the_other_jobs(lake):
    lake.sql("CREATE TABLE words (w STRING)")
    script = JOB + "INSERT INTO p SELECT CAST(w AS INT) FROM words; SELECT * FROM g"
    with Piped("--warehouse", lake.path, "-e", script) as shell:
        shell.until(lambda: "| +I |" in shell.out)
        lake.sql("INSERT INTO words VALUES ('many')")
        shell.wait(1)
        assert "Committed and stopped 1 job.\nerror: job " in shell.err
        assert "'many'" in shell.err


def test_a_job_that_its_statement_waits_for_stops_or_fails_once(lake):
    waiting = "SET 'table.dml-sync' = 'true';" + JOB + "SELECT 'never'"
    with Piped("--warehouse", lake.path, "-e", waiting) as shell:
        shell.until(lambda: "+I[" in shell.out)
        shell.stop()
        assert "never" not in shell.out
    failing = waiting.replace("SELECT *", "SELECT n / (n - n)")
    assert lake.error("DROP TABLE t;" + failing).count("division by zero") == 1


def test_a_printing_job_ends_when_its_reader_has_left(lake):
    command = [SILT, "sql", "--warehouse", lake.path, "-e", JOB]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment()) as process:
        assert process.stdout.readline().startswith(b"+I[")
        process.stdout.close()
        assert process.wait(60) == -signal.SIGPIPE


@pytest.mark.parametrize(
    "option",
    [
        "'password' = 'hunter2' 'x'",
        "'password' = 'it's hunter2', 'x' = '1'",
        "'password' = 'my hunter2'hunter2'",
        "'password = 'hunter2'",
        "'password' = hunter2",
        "'password' 'hunter2'",
        '"password" = "hunter2"',
        "‘password’ = ‘hunter2’",
        "'pasword' = 'hunter2' x",
        "'fs.oss.accessKeySecret' =\n /* mine */ 'hunter2' x",
        "'url' = 'mysql://cdc:hunter2@db/shop' x",
        "x -- 'password' = 'hunter2'\n",
    ],
)
def test_an_error_quotes_its_line_without_the_password(option):
    error = silt("sql", "-e", f"CREATE TABLE t (a INT) WITH ({option})", status=1).stderr
    assert "******" in error
    assert "hunter2" not in error


def test_the_caret_is_found_in_a_long_line_and_after_a_password():
    options = "'password' = 'a longer one', " + "'a' = 'b', " * 40
    sql = f"CREATE TABLE t (a INT) WITH ({options}?{' x' * 200}"
    line, caret = silt("sql", "-e", sql, status=1).stderr.split("\n")[1:3]
    assert len(line) < 160
    assert line[caret.index("^")] == "?"
