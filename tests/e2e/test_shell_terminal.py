"""The interactive shell, in a real terminal."""

import os
import re
import signal
import stat

import pytest

from harness import Lake, wait_for
from shell_harness import Terminal

TUTORIAL = """-- 先建表; then fill it
CREATE TABLE 订单 (
\tid\tINT,\r
\tcustomer\tSTRING, -- who's buying
\t`order date` DATE
);

INSERT INTO 订单 VALUES (1, '张三😀', NULL), (22, 'a\tb;
c', NULL);   SELECT id, customer
FROM 订单 ORDER BY id;
"""

JOB = """SET 'execution.runtime-mode' = 'streaming';
SET 'execution.checkpointing.interval' = '1 h';
CREATE TEMPORARY TABLE g (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '100');
CREATE TEMPORARY TABLE p (n INT) WITH ('connector' = 'print');
CREATE TABLE t (n INT);
"""


@pytest.fixture
def shell(tmp_path):
    with Terminal(tmp_path, "--warehouse", "lake") as terminal:
        yield terminal


def test_a_pasted_tutorial_runs_and_errors_point_at_their_place(shell):
    shell.paste(TUTORIAL)
    assert shell.until_ends("2 rows in set\n\nSilt SQL>").endswith("""
Silt SQL> -- 先建表; then fill it
Silt SQL> CREATE TABLE 订单 (
>       id      INT,
>       customer        STRING, -- who's buying
>       `order date` DATE
> );
[INFO] Execute statement succeeded.

Silt SQL>
Silt SQL> INSERT INTO 订单 VALUES (1, '张三😀', NULL), (22, 'a  b;
> c', NULL);   SELECT id, customer
[INFO] 2 rows inserted

> FROM 订单 ORDER BY id;
+----+----------+
| id | customer |
+----+----------+
|  1 |   张三😀 |
| 22 | a\\tb;\\nc |
+----+----------+
2 rows in set

Silt SQL>""")

    assert shell.run("SELECT id\nFROM 订单\tWHERE '名字' = custmer;").endswith("""
[ERROR] Could not execute SQL statement. Reason:
line 2, column 22: there is no column `custmer` here
  FROM 订单    WHERE '名字' = custmer;
                              ^
  fix: did you mean `customer`?

Silt SQL>""")
    assert "unexpected character" in shell.run('SELECT "a";')
    assert "STOP JOB" in shell.run("help")
    shell.paste("CLEAR;\n")
    wait_for(lambda: shell.tmux("capture-pane", "-p").strip() == "Silt SQL>", "a clear screen")
    shell.press("C-d")
    shell.until_left()


def test_tab_completes_keywords_functions_tables_and_columns(shell):
    shell.run(
        "CREATE TABLE orders (custkey INT, `order date` DATE, 金额 INT, total_a INT, total_b INT);"
    )
    shell.run("CREATE TEMPORARY VIEW summary AS SELECT 1 AS vcount;")
    cases = {
        "SEL": "SELECT",
        "show tab": "show table",
        "select * from ord": "select * from orders",
        "select * from orders wher": "select * from orders where",
        "select * from orders, summ": "select * from orders, summary",
        "select * from `default`.o": "select * from `default`.orders",
        "select * from orders o where o.CU": "select * from orders o where o.custkey",
        "select * from summary where vc": "select * from summary where vcount",
        "select 金": "select 金额",
        "select orde": "select `order date`",
        "SELECT DAYOFW": "SELECT DAYOFWEEK",
        "use catalog pa": "use catalog paimon",
        "select 1 from orders order by to": "select 1 from orders order by total_",
    }
    for typed, completed in cases.items():
        shell.press("C-u", typed, "Tab")
        shell.until_ends(f"Silt SQL> {completed}")
    shell.press("Tab")
    shell.until_ends("total_a  total_b\nSilt SQL> select 1 from orders order by total_")
    shell.press("C-u", "select v from summary", *["Left"] * 13, "Tab")
    shell.until_ends("Silt SQL> select vcount from summary")


def test_earlier_lines_can_be_edited_and_the_history_has_no_secrets(tmp_path):
    with Terminal(tmp_path, "--warehouse", "lake") as shell:
        shell.paste("SELECT 1\n+ 2 AS n")
        shell.until_ends("> + 2 AS n")
        shell.press("Up", "0")
        shell.until_ends("\n\nSilt SQL> SELECT 10\n+ 2 AS n")
        shell.press("Down", "C-e")
        assert "| 12 |" in shell.run(";")
        shell.run("CREATE CATALOG m WITH ('type' = 'mysq', 'password' =\n'hunter2');")
        shell.run("SET 's3.secret-key' = 'hunter2';")
        shell.paste("quit\n")
        shell.until_left()
    history = tmp_path / ".silt_history"
    assert stat.S_IMODE(history.stat().st_mode) == 0o600
    assert "hunter2" not in history.read_text()

    with Terminal(tmp_path, "--warehouse", "lake") as shell:
        shell.press("Up", "Up")
        shell.until_ends("Silt SQL> SET 's3.secret-key' = '******';")
        shell.press("Up", "Up", "Up")
        shell.until_ends("\n\nSilt SQL> SELECT 10\n+ 2 AS n;")


def test_ctrl_c_ends_a_query_or_a_line_and_never_a_job(shell):
    shell.paste(JOB + "INSERT INTO t SELECT * FROM g;\nSELECT * FROM g;\n")
    shell.until_shown("| +I |")
    shell.press("C-c")
    assert "Query terminated, received a total of" in shell.until_prompt()
    for n in range(3):
        shell.paste(f"SELECT 'open\nquote {n}")
        shell.until_ends(f"> quote {n}")
        shell.press("C-c")
        shell.until_ends(f"> quote {n}^C\nSilt SQL>")
    shell.run("SET 'execution.runtime-mode' = 'batch';")
    endless = "WITH d(n) AS (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) SELECT SUM(a.n * l.n)\nFROM "
    shell.paste(endless + ", ".join(f"d {name}" for name in "abcdefghijkl") + ";\n")
    shell.until(lambda screen: screen.endswith("d l;") and shell.temporary_files)
    shell.press("C-c")
    assert "was cancelled" in shell.until_prompt()
    assert "RUNNING" in shell.run("SHOW JOBS;")
    shell.paste("exit;\n")
    assert "Committed and stopped 1 job." in shell.until_left()
    assert Lake(shell.home / "lake").values("SELECT COUNT(*) > 0 FROM t") == [(True,)]


def test_news_of_jobs_comes_above_the_line_that_is_being_typed(shell):
    shell.paste(JOB + "CREATE TABLE words (w STRING);\n")
    shell.paste("INSERT INTO p SELECT CAST(w AS INT) FROM words;\nSELECT 'half")
    job = re.search("Job ID: (.*)", shell.until_ends("SELECT 'half"))[1]
    lake = Lake(shell.home / "lake")
    lake.sql("INSERT INTO words VALUES ('42')")
    shell.until_ends("\n\n+I[42]\nSilt SQL> SELECT 'half")
    lake.sql("INSERT INTO words VALUES ('many')")
    screen = shell.until(lambda s: "many" in s and s.endswith("\nSilt SQL> SELECT 'half"))
    assert f"+I[42]\n[ERROR] Job {job}" in screen
    assert screen.count("'half") == 1
    shell.press("C-u")
    shell.paste("CREATE TEMPORARY TABLE few WITH ('number-of-rows' = '2') LIKE g;\n")
    shell.paste("INSERT INTO t SELECT * FROM few;\n")
    shell.until_ends("has finished.\nSilt SQL>")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_leave_commits_the_jobs(shell, number):
    shell.paste(JOB + "EXECUTE STATEMENT SET BEGIN\nINSERT INTO t SELECT * FROM g;\n")
    shell.paste("INSERT INTO p SELECT * FROM g;\nEND;\n")
    shell.until(lambda screen: screen.count("+I[") > 5)
    os.kill(shell.pid, number)
    assert "Committed and stopped 1 job." in shell.until_left()
    assert Lake(shell.home / "lake").values("SELECT COUNT(*) > 0 FROM t") == [(True,)]
