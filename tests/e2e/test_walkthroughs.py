"""Runs the files in examples/, with nothing changed but the server and the warehouse."""

import collections
import os
import re
import signal
import subprocess

import pytest

from harness import Lake, environment, silt
from shell_harness import Piped, Terminal
from store_harness import STORES, new_lake
from tools.environment import SILT, prefix
from walkthroughs import EXAMPLES, example, fresh_source, run_in_mysql

LIBRARY = SILT.parent.parent / "lib"


@pytest.fixture
def campus(mysql57):
    yield from fresh_source(mysql57, "campus", "one_table/source.sql")


@pytest.fixture
def shop(mysql84):
    yield from fresh_source(mysql84, "shop", "shards/source.sql")


@pytest.fixture
def lake(tmp_path, monkeypatch):
    """The examples' warehouse, which they name by a relative path."""
    monkeypatch.chdir(tmp_path)
    return Lake(tmp_path / "lake")


@pytest.fixture(params=["local", *STORES])
def any_lake(request, lake, store_servers):
    return lake if request.param == "local" else new_lake(store_servers(request.param))


def until_rows(shell, query, expected):
    def rows():
        return sorted(tuple(row.values()) for row in shell.ask(query))

    shell.until(lambda: rows() == expected, expected, pause=0.2)


def test_one_table_by_sql(campus, any_lake):
    with Piped("--format", "jsonl") as shell:
        shell.send(example("one_table/copy.sql", campus, any_lake))
        query = "select * from staff_copy"
        shell.ask(query)
        assert re.search("Job ID: [0-9a-f]{32}\n", shell.err)
        until_rows(shell, query, [(1, "ann", 1200.5), (2, "bo", 980.0)])
        campus.execute(
            "insert into staff (name, pay) values ('cy', 1.25)",
            "update staff set pay = 1300 where id = 1",
            "delete from staff where id = 2",
            database="campus",
        )
        until_rows(shell, query, [(1, "ann", 1300.0), (3, "cy", 1.25)])
        campus.execute(
            "alter table staff add phone varchar(20)",
            "insert into staff values (4, 'di', 2, '555')",
            database="campus",
        )
        until_rows(shell, query, [(1, "ann", 1300.0), (3, "cy", 1.25), (4, "di", 2.0)])
        types = [row["type"] for row in shell.ask("DESCRIBE staff_copy")]
        assert types == ["BIGINT", "STRING", "DOUBLE"]
        shell.send("exit;")
        shell.wait()
        assert "warning" not in shell.err


def test_one_table_by_the_action(campus, any_lake):
    script = example("one_table/action.sh", campus, any_lake)
    path = {"PATH": f"{SILT.parent}:{os.environ['PATH']}"}
    with (
        Piped(program=("sh", "-c", script), env=path) as action,
        Piped("--warehouse", any_lake.path, *any_lake.flags, "--format", "jsonl") as shell,
    ):
        query = "select * from campus.staff"
        action.until(lambda: "following" in action.err)
        until_rows(shell, query, [(1, "ann", "1200.50"), (2, "bo", "980.00")])
        campus.execute(
            "alter table staff add phone varchar(20)",
            "alter table staff add tag varbinary(1), add rate float, add days int",
            "insert into staff values (3, 'cy', 1, '555', 'a', 0.5, 7)",
            "alter table staff modify name varchar(30), modify tag varbinary(2)",
            "alter table staff modify rate double, modify days bigint",
            f"insert into staff values (4, '{'x' * 30}', 1, null, 'ab', 0.1, {2**40})",
            database="campus",
        )
        expected = [
            (1, "ann", "1200.50", None, None, None, None),
            (2, "bo", "980.00", None, None, None, None),
            (3, "cy", "1.00", "555", "61", 0.5, 7),
            (4, "x" * 30, "1.00", None, "6162", 0.1, 2**40),
        ]
        until_rows(shell, query, expected)
        assert shell.ask("USE campus; SHOW TABLES") == [{"table name": "staff"}]
        action.stop()


def test_shards_into_one_table(shop, any_lake, tmp_path):
    catalog = tmp_path / "catalog.sql"
    catalog.write_text(example("shards/catalog.sql", lake=any_lake))
    (tmp_path / "sync.sql").write_text(example("shards/sync.sql", shop))
    secret = {"SILT_SECRET_SHOP_PW": shop.password}

    def query(name):
        return example(name).rstrip().removesuffix(";")

    with (
        Piped("-i", catalog, "-f", "sync.sql", env=secret) as job,
        Piped("-i", catalog, "--format", "jsonl") as shell,
    ):
        job.until(lambda: job.err.count("copied") == 2)
        until_rows(shell, query("shards/totals.sql"), [(10, 107.75), (20, 40.0), (30, 12.0)])
        run_in_mysql(shop, "shards/alter_source.sql")
        describe = "DESCRIBE `test`.`default`.sales"
        job.until(lambda: "quantity" in [row["name"] for row in shell.ask(describe)])
        filled = [
            (1, 10, "O", 100.5, "2024-01-02", "1-URGENT", "Clerk#1", 0, "by air", 5),
            (4, 30, "P", 12.0, "2024-01-04", "5-LOW", "Clerk#3", 0, None, 8),
        ]
        until_rows(shell, query("shards/quantities.sql"), filled)
        job.stop(signal.SIGINT)
        assert "Job ID" in job.err
        assert shop.password not in job.out + job.err
    stored = (file.read_bytes() for file in tmp_path.glob("lake/**/*") if file.is_file())
    assert not any(shop.password.encode() in content for content in stored)
    assert any_lake.values("select count(comment) from paimon.default.sales") == [(2,)]


def test_the_tally_in_a_terminal(lake, tmp_path):
    with Terminal(tmp_path) as shell:
        shell.paste(example("tally/catalog.sql"))
        shell.until(lambda screen: screen.count("succeeded") == 2)
        assert (lake.path / "default.db").is_dir()
        create, start = example("tally/count.sql").split("SET ")
        shell.paste(create)
        shell.until(lambda screen: screen.count("succeeded") == 4)
        table = lake.table_path("tally")
        assert [path.name for path in table.rglob("*")] == ["schema", "schema-0"]
        shell.paste("SET " + start)
        shell.until(lambda screen: "Job ID" in screen and lake.snapshots("tally"))
        assert {"bucket-0", "manifest", "snapshot"} <= {path.name for path in table.iterdir()}

        shell.paste(example("tally/read.sql"))
        screen = shell.until_shown("| +U |")
        assert re.search(r"\| letter \| +n \|\n\+-+\+-+\+\n(\| +[0-9a-f] \| +\d+ \|\n)+", screen)
        assert re.search(r"\| op \| +letter \| +n \|\n.*\n\| \+I \|", screen)
        shell.press("C-c")
        shell.until_prompt()
        assert "RUNNING" in shell.run("SHOW JOBS;")

        feed = """CREATE TABLE feed (letter STRING)
            WITH ('connector' = 'datagen', 'number-of-rows' = '3');"""
        assert "TEMPORARY" in shell.run(feed)
        assert "succeeded" in shell.run(
            "CREATE TABLE kept (letter STRING) WITH ('connector' = 'paimon');"
        )
        shell.run("USE CATALOG default_catalog;")
        assert "succeeded" in shell.run(feed)
        shell.run("SET 'execution.runtime-mode' = 'batch';")
        copy = """INSERT INTO lake.`default`.kept SELECT f.letter
            FROM default_catalog.default_database.feed f
            LEFT JOIN lake.`default`.tally t ON f.letter = t.letter;"""
        assert "3 rows inserted" in shell.run(copy)
        shell.paste("exit;\n")
        assert "Committed and stopped 1 job" in shell.until_left()


def test_a_reader_sees_the_counts_drop_when_the_job_starts_anew(lake):
    catalog = EXAMPLES / "tally/catalog.sql"
    count = example("tally/count.sql")
    fast = count.replace("'rows-per-second' = '100'", "'number-of-rows' = '50000'")
    silt("sql", "-i", catalog, "-e", fast)
    with Piped("-i", catalog, "-e", "SELECT * FROM tally", "--format", "jsonl") as reader:
        reader.until(lambda: len(reader.rows) == 16)
        first = {row["letter"]: row["n"] for row in reader.rows if row["op"] == "+I"}
        assert (sorted(first), sum(first.values())) == (list("0123456789abcdef"), 50000)
        again = count.replace("TABLE tally", "TABLE IF NOT EXISTS tally")
        with Piped("-i", catalog, "-e", again) as job:
            reader.until(lambda: len({r["letter"] for r in reader.rows if r["op"] == "+U"}) == 16)
            job.stop()
        reader.stop(signal.SIGINT)
        changes = collections.defaultdict(list)
        for row in reader.rows:
            changes[row["letter"]].append((row["op"], row["n"]))
    for letter, (_, before, after, *_) in changes.items():
        assert before == ("-U", first[letter])
        assert after[0] == "+U"
        assert after[1] < first[letter]


def run_program(name, compiler, *flags):
    tools = prefix("build") / "bin"
    linking = [tools / "pkg-config", "--cflags", "--libs", LIBRARY / "pkgconfig" / "silt.pc"]
    flags += ("-Wall", "-Wextra", "-Wpedantic", "-Werror", "-o", "program")
    if "asan" in LIBRARY.parent.name:
        flags += ("-fsanitize=address,undefined",)
    libraries = subprocess.check_output(linking, text=True).split()
    subprocess.run([tools / compiler, *flags, EXAMPLES / name, *libraries], check=True)
    result = silt(program="./program", env=environment())
    assert result.stderr == ""
    return result.stdout


def test_a_program_runs_the_same_statements(lake):
    output = run_program("tally/tally.c", "gcc", "-std=c99")
    changes = re.findall(r"^(..)\(([0-9a-f]), (\d+)\)$", output, re.MULTILINE)
    counts = {}
    for kind, letter, n in changes:
        if kind == "-U":
            assert counts.pop(letter) == n
        else:
            assert letter not in counts
            counts[letter] = n
    assert [kind for kind, *_ in changes].count("+U") == 5
    table = re.findall(r"^\| +([0-9a-f]) \| +(\d+) \|$", output, re.MULTILINE)
    assert sorted((letter, int(n)) for letter, n in table) == sorted(lake.values("TABLE tally"))
    assert output.endswith(f"{len(table)} rows in set\n")


@pytest.mark.parametrize("language", [("gcc", "-std=c99"), ("g++", "-std=c++11", "-xc++")])
def test_a_program_hands_over_its_own_changelog(lake, language):
    lines = run_program("tally/changelog.c", *language).splitlines()
    assert sorted(lines[1:3]) == ["+I(bo, 2)", "+U(ann, 3)"]
    by_key = sorted(lines[4:], key=lambda line: "bo" in line)
    assert by_key == ["+I(ann, 1)", "-U(ann, 1)", "+U(ann, 3)", "+I(bo, 2)"]
