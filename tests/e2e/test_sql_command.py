"""The `silt sql` command: where scripts come from, how results look, and how it ends."""

import csv
import io
import signal
import subprocess

import pytest

from harness import environment, silt, wait_for
from tools.environment import SILT

ROWS = """VALUES (1, '数据湖', TRUE, x'00ff', ARRAY['a', NULL]),
    (22, U&'a,"b"\\000A\\001B', NULL, NULL, NULL), (NULL, '', FALSE, x'', ARRAY[''])"""
SAMPLE = f"SELECT * FROM ({ROWS}) t(id, `名字`, ok, bin, list)"

# A million million rows, which no test waits for.
ENDLESS = "WITH d(n) AS (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) SELECT {} FROM " + ", ".join(
    f"d d{i}" for i in range(12)
)


def test_tableau_is_flinks_box_aligned_for_wide_characters(lake):
    assert lake.sql(f"{SAMPLE}; SELECT 1 WHERE FALSE", env={"LC_ALL": "C"}).stdout == (
        "+--------+---------------+--------+---------+-----------+\n"
        "|     id |          名字 |     ok |     bin |      list |\n"
        "+--------+---------------+--------+---------+-----------+\n"
        "|      1 |        数据湖 |   TRUE | x'00ff' | [a, NULL] |\n"
        '|     22 | a,"b"\\n\\u001B | <NULL> |  <NULL> |    <NULL> |\n'
        "| <NULL> |               |  FALSE |     x'' |        [] |\n"
        "+--------+---------------+--------+---------+-----------+\n"
        "3 rows in set\n"
        "Empty set\n"
    )


def test_tableau_cuts_values_only_when_asked(lake):
    output = lake.sql("SET 'table.display.max-column-width' = '8'; VALUES ('数据湖存储')").stdout
    assert "| 数据... |" in output


def test_csv_follows_rfc_4180_and_tells_null_from_empty(lake):
    command = [SILT, "sql", "--warehouse", lake.path, "--format", "csv", "-e", SAMPLE]
    output = subprocess.check_output(command, env=environment()).decode()
    assert output == (
        "id,名字,ok,bin,list\r\n"
        '1,数据湖,true,00ff,"[""a"",null]"\r\n'
        '22,"a,""b""\n\x1b",,,\r\n'
        ',"",false,"","[""""]"\r\n'
    )
    assert list(csv.reader(io.StringIO(output, newline="")))[2][1] == 'a,"b"\n\x1b'


def test_jsonl_prints_rows_alone(lake):
    script = 'CREATE TABLE t (`a"` INT); SELECT * FROM t; INSERT INTO t VALUES (1); TABLE t'
    result = lake.sql(script, "--format", "jsonl")
    assert (result.stdout, result.stderr) == ('{"a\\"":1}\n', "")


SCRIPT = "-- 注释; here\n\nSeLeCt /* ; */ 'a;\nb' As `x;` // more\n;;\nselect 2 as y"


@pytest.mark.parametrize(
    "saved",
    [
        SCRIPT,
        "\ufeff" + SCRIPT.replace("\n", "\r\n") + ";\r\n",
        SCRIPT.replace("\n", "\r") + "\r",
        SCRIPT + "\n-- end",
    ],
)
def test_a_script_reads_the_same_however_it_was_saved(lake, tmp_path, saved):
    file = tmp_path / "script.sql"
    file.write_bytes(saved.encode())
    arguments = ["sql", "--warehouse", lake.path, "--format", "jsonl"]
    assert silt(*arguments, "-f", file).stdout == '{"x;":"a;\\nb"}\n{"y":2}\n'
    assert silt(*arguments, stdin=saved).stdout == '{"x;":"a;\\nb"}\n{"y":2}\n'


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "latin-1"])
def test_another_encoding_is_refused_by_name(tmp_path, encoding):
    file = tmp_path / "script.sql"
    file.write_bytes("SELECT 'é'".encode(encoding))
    assert "save the script as UTF-8" in silt("sql", "-f", file, status=1).stderr


def test_the_init_script_runs_first_and_errors_name_their_file(lake, tmp_path):
    init = tmp_path / "init.sql"
    init.write_text("CREATE DATABASE shop;\nUSE shop;")
    assert "shop" in lake.sql("SHOW CURRENT DATABASE", "-i", init).stdout
    assert f"{init}: line 1, column 17" in lake.sql("SELECT 1", "-i", init, status=1).stderr


def test_a_script_stops_at_its_first_error_or_at_exit(lake):
    result = lake.sql("VALUES 1;\n  SELECT a FORM t; VALUES 2", "--format", "jsonl", status=1)
    assert result.stdout == '{"EXPR$0":1}\n'
    assert "line 2, column 17" in result.stderr
    assert "did you mean FROM?" in result.stderr
    assert lake.values("VALUES 1; EXIT; nonsense") == [(1,)]


def test_wrong_usage_and_missing_files(tmp_path):
    assert "not both" in silt("sql", "-e", "SET", "-f", "a.sql", status=2).stderr
    assert "tableau, csv or jsonl" in silt("sql", "--format", "xml", status=2).stderr
    assert "missing.sql" in silt("sql", "-f", tmp_path / "missing.sql", status=1).stderr


def start(lake, tmp_path, *arguments):
    """Returns the process once its query has begun, and the folder for its temporary files."""
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    process = subprocess.Popen(
        [SILT, "sql", "--warehouse", lake.path, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment({"TMPDIR": str(temporary)}),
    )
    wait_for(lambda: list(temporary.iterdir()), "the query to start")
    return process, temporary


@pytest.mark.parametrize("output", ["tableau", "csv", "jsonl"])
def test_rows_stream_and_a_reader_may_leave(lake, tmp_path, output):
    process, temporary = start(lake, tmp_path, "--format", output, "-e", ENDLESS.format("*"))
    with process:
        assert len(process.stdout.read(100_000)) == 100_000
        process.stdout.close()
        assert process.wait(60) == -signal.SIGPIPE
        assert process.stderr.read() == b""
    assert not list(temporary.iterdir())


@pytest.mark.parametrize("select", ["d0.n", "SUM(d0.n * d11.n)"])
def test_an_interrupted_insert_commits_nothing(lake, tmp_path, select):
    lake.sql("CREATE TABLE t (a INT)")
    process, temporary = start(lake, tmp_path, "-e", "INSERT INTO t " + ENDLESS.format(select))
    with process:
        process.send_signal(signal.SIGINT)
        assert b"cancelled" in process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert lake.snapshots("t") == []
    assert not list(temporary.iterdir())
