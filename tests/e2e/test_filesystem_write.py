"""Writing files, in batch and streaming mode."""

import contextlib
import signal
import subprocess

import pytest

from files import declare, duckdb, error, put, run, values
from harness import environment, parse_lines, silt, wait_for
from tools.environment import SILT

CSV = "'format' = 'csv'"


def parts(root):
    return sorted(root.glob("**/part-*"))


def numbers(root):
    return sorted(int(line) for file in parts(root) for line in file.read_text().split())


@contextlib.contextmanager
def running(script):
    command = [SILT, "sql", "-e", script]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, env=environment()) as job:
        try:
            yield job
        finally:
            job.kill()


def test_silt_and_duckdb_read_back_what_was_written(tmp_path):
    columns = "n INT, s STRING, d DECIMAL(20, 2), x DOUBLE, ts TIMESTAMP(6), b BOOLEAN"
    source = put(
        tmp_path / "source",
        '{"n": 1, "s": " a,\\"b\\"\\n", "d": 123456789012345678.9, "x": 1e-300, '
        '"ts": "1969-12-31 23:59:59.000001", "b": true}\n{"n": 2, "s": ""}\n{}\n',
    )
    expected = [
        [1, ' a,"b"\n', "123456789012345678.90", 1e-300, "1969-12-31 23:59:59.000001", True],
        [2, "", None, None, None, None],
        [None] * 6,
    ]
    formats = ["csv", "json", "parquet", "orc"]
    script = declare(columns, source, "'format' = 'json'", "s")
    for name in formats:
        script += declare(columns, tmp_path / name, f"'format' = '{name}'", f"t_{name}")
        script += f"INSERT INTO t_{name} SELECT * FROM s; SELECT * FROM t_{name};"
    assert values(script) == expected * len(formats)

    types = "columns = {n: INT, s: TEXT, d: 'DECIMAL(20, 2)', x: DOUBLE, ts: TIMESTAMP, b: BOOL}"
    for reader in [
        f"read_csv('{tmp_path}/csv/*', header = false, allow_quoted_nulls = false, {types})",
        f"read_json('{tmp_path}/json/*', {types.replace('DECIMAL(20, 2)', 'TEXT')})",
        f"read_parquet('{tmp_path}/parquet/*')",
    ]:
        duckdb(f"COPY (SELECT n, s, d::TEXT, x, ts, b FROM {reader}) TO '{tmp_path}/out.json'")
        rows = [list(row.values()) for row in parse_lines((tmp_path / "out.json").read_text())]
        if "read_json" in reader:  # which takes every fraction through a double
            assert float(rows[0][2]) == float(expected[0][2])
            rows[0][2] = expected[0][2]
        assert rows == expected, reader


def test_partition_values_stay_inside_the_table_and_read_back(tmp_path):
    root = tmp_path / "t"
    script = declare("k STRING, n INT, d DATE", root, partition="k, d")
    script += """INSERT INTO t VALUES ('../../x', 1, DATE '2024-01-02'), ('..', 2, NULL),
        ('50% a=b:é', 3, NULL), ('', 4, NULL); SELECT * FROM t ORDER BY n"""
    assert values(script) == [
        ["../../x", 1, "2024-01-02"],
        ["..", 2, None],
        ["50% a=b:é", 3, None],
        [None, 4, None],
    ]
    assert {str(file.parent.relative_to(root)) for file in parts(tmp_path)} == {
        "k=..%2F..%2Fx/d=2024-01-02",
        "k=../d=__DEFAULT_PARTITION__",
        "k=50%25 a%3Db%3Aé/d=__DEFAULT_PARTITION__",
        "k=__DEFAULT_PARTITION__/d=__DEFAULT_PARTITION__",
    }


def test_overwrite_replaces_the_partitions_that_it_writes_or_names(tmp_path):
    marked = f"{CSV}, 'sink.partition-commit.policy.kind' = 'success-file'"
    outside = put(tmp_path / "outside" / "f", "9\n")
    (tmp_path / "u").mkdir()
    (tmp_path / "u" / "link").symlink_to(outside.parent)
    script = declare("n INT, k STRING", tmp_path / "t", marked, partition="k")
    script += declare("n INT", tmp_path / "u", name="u") + declare(
        "n INT", tmp_path / "v", name="v"
    )
    script += """
        INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd');
        INSERT OVERWRITE t VALUES (5, 'a');
        INSERT OVERWRITE t PARTITION (k = 'b') SELECT n FROM t WHERE n < 0;
        INSERT OVERWRITE t PARTITION (k = 'c') VALUES (6);
        SELECT * FROM t ORDER BY k;
        INSERT INTO u VALUES (1); INSERT OVERWRITE u SELECT SUM(n) FROM u; SELECT * FROM u;
        INSERT INTO v SELECT n FROM u WHERE n < 0; SELECT COUNT(*) FROM v"""
    assert values(script) == [[5, "a"], [6, "c"], [4, "d"], [10], [0]]
    assert outside.exists() and (tmp_path / "t" / "k=d" / "_SUCCESS").exists()


@pytest.mark.parametrize(
    "columns, options, row, cause",
    [
        ("s STRING", f"{CSV}, 'csv.disable-quote-character' = 'true'", "'a,b'", "without quotes"),
        ("a ARRAY<STRING>", CSV, "ARRAY['x;y']", "holds the element delimiter"),
        ("m MAP<INT, INT>", CSV, "MAP[1, 2]", "CSV cannot hold the column `m`"),
        ("m MAP<INT, INT>", "'format' = 'json'", "MAP[1, 2]", "give its maps STRING keys"),
    ],
)
def test_an_insert_that_cannot_be_written_changes_nothing(tmp_path, columns, options, row, cause):
    old = put(tmp_path / "old", "")
    assert cause in error(declare(columns, tmp_path, options) + f"INSERT OVERWRITE t SELECT {row}")
    assert list(tmp_path.iterdir()) == [old]


def test_streaming_refuses_updates_and_overwrites(tmp_path):
    source = put(tmp_path / "source", "1\n")
    script = declare("n BIGINT", source, name="s") + declare("n BIGINT", tmp_path / "t")
    for statement, cause in [
        ("INSERT INTO t SELECT COUNT(*) FROM s", "update"),
        ("INSERT OVERWRITE t SELECT n FROM s", "OVERWRITE"),
    ]:
        assert cause in silt("sql", "-e", script + statement, status=1).stderr.splitlines()[0]


def test_a_named_job_writes_each_row_once_across_kills(tmp_path):
    script = f"""
        SET 'pipeline.name' = 'copy'; SET 'execution.checkpointing.interval' = '20ms';
        CREATE TEMPORARY TABLE s (n INT) WITH (
            'connector' = 'datagen', 'rows-per-second' = '20000',
            'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '19999');
        {declare("n INT, k INT", tmp_path, partition="k")}
        INSERT INTO t SELECT n, MOD(n, 3) FROM s"""
    for _ in range(3):
        before = len(parts(tmp_path))
        with running(script) as job:
            wait_for(lambda b=before: len(parts(tmp_path)) > b or job.poll() is not None, "a file")
    silt("sql", "-e", script)
    assert numbers(tmp_path) == list(range(20000))
    assert not list(tmp_path.glob("**/*.inprogress"))


def test_new_files_are_followed_once_and_a_newer_run_fences_the_older(tmp_path):
    source, target = tmp_path / "in", tmp_path / "out"
    put(source / "b", "n\n1\n")
    empty = put(source / "c", "")
    script = "SET 'pipeline.name' = 'follow'; SET 'execution.checkpointing.interval' = '20ms';"
    script += declare("n INT", source, f"{CSV}, 'source.monitor-interval' = '20ms'", "s")
    script += declare("n INT", target) + "INSERT INTO t SELECT * FROM s"
    with running(script) as older:
        wait_for(lambda: numbers(target) == [1], "the first file")
        claims = set(target.glob(".silt/*/checkpoint-*"))
        with running(script) as newer:
            wait_for(lambda: set(target.glob(".silt/*/checkpoint-*")) != claims, "the claim")
            put(source / "a", "2\n")
            put(empty, "3\n")
            assert older.wait(60) == 1 and "has taken over" in older.stderr.read()
            wait_for(lambda: len(numbers(target)) >= 3, "the new files")
            newer.send_signal(signal.SIGTERM)
            assert newer.wait(60) == 0
    assert numbers(target) == [1, 2, 3]
    assert "no end" in run(script, status=1).stderr
