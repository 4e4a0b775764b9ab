"""UPDATE and DELETE."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import environment
from tools.environment import SILT

KEY = ", PRIMARY KEY (p, id) NOT ENFORCED"
ROWS = "(0, 1, 'a', 1), (0, 2, 'b', NULL), (1, 3, '3', 3), (1, 4, NULL, 0)"
ALL = "SELECT id, s, n FROM t ORDER BY id"


def create(key=KEY, options="'bucket' = '2'"):
    return f"""CREATE TABLE t (p INT, id INT, s STRING, n INT{key}) PARTITIONED BY (p)
        WITH ({options}); INSERT INTO t VALUES {ROWS};"""


@pytest.mark.parametrize(
    ("key", "options"),
    [
        (KEY, "'bucket' = '2'"),
        (
            KEY,
            "'deletion-vectors.enabled' = 'true', 'write-only' = 'true', "
            "'deletion-vectors.merge-on-read' = 'true'",
        ),
        ("", "'bucket' = '2', 'bucket-key' = 'id'"),
    ],
)
def test_statements_change_the_rows_that_they_choose(lake, key, options):
    steps = {
        "UPDATE t SET n = CAST(s AS INT) * 10, s = CAST(n AS STRING) || '!' WHERE n > 1": [
            (1, "a", 1),
            (2, "b", None),
            (3, "3!", 30),
            (4, None, 0),
        ],
        """UPDATE t AS x SET n = (SELECT MAX(n) FROM t WHERE p = x.p) + 1, s = NULL
            WHERE 6 / (n + 1) > 1""": [
            (1, None, 2),
            (2, "b", None),
            (3, "3!", 30),
            (4, None, 31),
        ],
        """DELETE FROM t WHERE n > (SELECT AVG(n) FROM t)
            AND id IN (SELECT id + 1 FROM t WHERE p = 1)""": [
            (1, None, 2),
            (2, "b", None),
            (3, "3!", 30),
        ],
        "DELETE FROM t WHERE NOT n > 2": [(2, "b", None), (3, "3!", 30)],
        "UPDATE t SET n = id": [(2, "b", 2), (3, "3!", 3)],
        "DELETE FROM t": [],
    }
    script = create(key, options) + ";".join(f"{step}; {ALL}" for step in steps)
    assert lake.values(script) == [row for rows in steps.values() for row in rows]


@pytest.mark.parametrize("key", [KEY, ""])
def test_a_statement_that_chooses_nothing_or_fails_leaves_no_trace(lake, key):
    lake.sql(create(key, "'bucket' = '-1'"))
    files = {file for file in lake.path.rglob("*") if file.is_file()}
    lake.sql("DELETE FROM t WHERE s = 'aa'; UPDATE t SET n = 1 WHERE n * 2 = 1")
    assert "'a'" in lake.error("UPDATE t SET n = CAST(s AS INT) WHERE id <> 2")
    assert {file for file in lake.path.rglob("*") if file.is_file()} == files


def test_without_a_key_only_files_that_may_hold_the_rows_are_rewritten(lake):
    lake.sql("""CREATE TABLE t (p INT, n INT NOT NULL, r ROW<a ARRAY<INT>>) PARTITIONED BY (p);
        INSERT INTO t VALUES (0, 1, NULL), (0, 1, NULL), (0, 2, ROW(ARRAY[2]));
        INSERT INTO t VALUES (0, 8, NULL), (0, 9, NULL)""")
    names = "SELECT file_path FROM t$files"
    before = set(lake.values(names))
    lake.sql("UPDATE t SET p = 5, r = ROW(ARRAY[n]) WHERE n = 1")
    assert len(before & set(lake.values(names))) == 1
    assert lake.snapshots("t")[-1]["commitKind"] == "OVERWRITE"
    assert lake.values("SELECT p, n, r.a[1] FROM t ORDER BY n") == [
        (5, 1, 1),
        (5, 1, 1),
        (0, 2, 2),
        (0, 8, None),
        (0, 9, None),
    ]
    assert "cannot put NULL into the column `n`" in lake.error("UPDATE t SET n = NULL WHERE n = 9")


def test_the_input_changelog_has_both_halves_of_an_update(lake):
    assert (
        lake.values(f"""{create(options="'bucket' = '1', 'changelog-producer' = 'input'")}
        UPDATE t SET n = 7 WHERE id = 1; DELETE FROM t WHERE id = 2;
        SELECT rowkind, id, n FROM t$audit_log /*+ OPTIONS('incremental-between' = '1,3') */""")
        == [("-U", 1, 1), ("+U", 1, 7), ("-D", 2, None)]
    )


PARTIAL = "'merge-engine' = 'partial-update'"
GROUP = f"{PARTIAL}, 'fields.n.sequence-group' = 's'"
REMOVING_GROUP = f"{GROUP}, 'partial-update.remove-record-on-sequence-group' = 'n'"
SUMS = "'merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum'"


@pytest.mark.parametrize(
    "options",
    [
        "'sequence.field' = 'n'",
        "'sequence.field' = 'n', 'changelog-producer' = 'input'",
        f"{PARTIAL}, 'changelog-producer' = 'input'",
        f"{PARTIAL}, 'partial-update.remove-record-on-delete' = 'true'",
        "'ignore-delete' = 'true', 'changelog-producer' = 'input'",
    ],
)
def test_update_under_other_ways_to_merge(lake, options):
    assert lake.values(f"""{create(options=options)}
        UPDATE t SET s = s || '!' WHERE id <> 3; {ALL}""") == [
        (1, "a!", 1),
        (2, "b!", None),
        (3, "3", 3),
        (4, None, 0),
    ]


@pytest.mark.parametrize(
    "options",
    [
        "'sequence.field' = 'n'",
        f"{PARTIAL}, 'partial-update.remove-record-on-delete' = 'true'",
        REMOVING_GROUP,
        f"{SUMS}, 'aggregation.remove-record-on-delete' = 'true'",
    ],
)
def test_delete_under_other_ways_to_merge(lake, options):
    script = f"{create(options=options)} DELETE FROM t WHERE n >= 0; SELECT id FROM t"
    assert lake.values(script) == [(2,)]


@pytest.mark.parametrize(
    ("options", "step"),
    [
        ("'sequence.field' = 'n'", 1),
        ("'sequence.field' = 'n', 'sequence.field.sort-order' = 'descending'", -1),
        (GROUP, 1),
    ],
)
def test_a_sequence_can_move_forward(lake, options, step):
    assert lake.values(f"""{create(options=options)}
        UPDATE t SET s = NULL, n = COALESCE(n, 7) + {step} WHERE p = 0;
        SELECT s, n FROM t WHERE p = 0 ORDER BY id""") == [(None, 1 + step), (None, 7 + step)]


@pytest.mark.parametrize(
    "options",
    [
        f"{PARTIAL}, 'partial-update.remove-record-on-delete' = 'true'",
        f"{SUMS}, 'aggregation.remove-record-on-delete' = 'true'",
        REMOVING_GROUP,
    ],
)
def test_a_deleted_row_does_not_shine_through_its_successor(lake, options):
    assert lake.values(f"""{create(options=options)} DELETE FROM t WHERE id = 1;
        INSERT INTO t VALUES (0, 1, NULL, 5); SELECT s, n FROM t WHERE id = 1""") == [(None, 5)]


@pytest.mark.parametrize(
    ("hint", "condition", "kind", "left"),
    [
        ("", "", "OVERWRITE", []),
        ("", "WHERE p = 1", "OVERWRITE", [3]),
        ("", "WHERE 'x' = s AND d = '2024-01-02'", "OVERWRITE", [1, 2]),
        ("", "WHERE p = 1 AND (s = 'x' AND d = DATE '2024-01-01')", "OVERWRITE", [2, 3]),
        ("/*+ OPTIONS('delete.force-produce-changelog' = 'true') */", "WHERE p = 1", "APPEND", [3]),
        ("", "WHERE p = 1 AND id = 1", "APPEND", [2, 3]),
        ("", "WHERE p = 2 OR s = 'xy'", "APPEND", [1]),
        ("", "WHERE CAST(s AS VARCHAR(1)) = 'x'", "APPEND", []),
        ("", "WHERE p = 1 AND p = 2", None, [1, 2, 3]),
        ("", "WHERE p = 257", None, [1, 2, 3]),
        ("", "WHERE p = 1.4", None, [1, 2, 3]),
        ("", "WHERE d = TIMESTAMP '2024-01-01 12:00:00'", None, [1, 2, 3]),
    ],
)
def test_whole_partitions_are_dropped(lake, hint, condition, kind, left):
    assert lake.values(f"""CREATE TABLE t (id INT, p TINYINT, s VARCHAR(5), d DATE,
            PRIMARY KEY (id, p, s, d) NOT ENFORCED) PARTITIONED BY (p, s, d);
        INSERT INTO t VALUES (1, 1, 'x', '2024-01-01'), (2, 1, 'xy', '2024-01-01'),
            (3, 2, 'x', '2024-01-02');
        DELETE FROM t {hint} {condition}; SELECT id FROM t ORDER BY id""") == [(n,) for n in left]
    assert [snapshot["commitKind"] for snapshot in lake.snapshots("t")[1:]] == [kind] * bool(kind)


@pytest.mark.parametrize("key", [KEY, ""])
def test_changed_rows_are_counted(lake, key):
    script = create(key, "'bucket' = '-1'")
    script += "UPDATE t SET n = 0 WHERE n > 0; DELETE FROM t WHERE id = 2"
    assert lake.sql(script).stderr == "4 rows inserted\n2 rows updated\n1 row deleted\n"


@pytest.mark.parametrize("key", [KEY, ""])
def test_racing_statements_lose_nothing(lake, key):
    lake.sql(create(key, "'bucket' = '-1'"))

    def commits(statement):
        command = [SILT, "sql", "--warehouse", lake.path, "-e", statement]
        done = subprocess.run(command, capture_output=True, text=True, env=environment())
        assert done.returncode == 0 or "nothing was committed" in done.stderr, done.stderr
        return done.returncode == 0

    with ThreadPoolExecutor(4) as pool:
        updates = pool.map(commits, ["UPDATE t SET n = n + 1 WHERE id = 1"] * 6)
        inserts = pool.map(commits, [f"INSERT INTO t VALUES (0, {n}, '', 0)" for n in (5, 6, 7)])
    assert all(inserts)
    counts = lake.values("SELECT MAX(n), COUNT(*) FROM t WHERE p = 0")
    assert counts == [(1 + sum(updates), 5)]


@pytest.mark.parametrize(
    ("options", "refusals"),
    [
        (
            "'sequence.field' = 'n'",
            {
                "UPDATE t SET id = 1": "in the primary key",
                "UPDATE t SET p = 1": "a partition column",
                "UPDATE t SET n = 1": "moves it back",
                "UPDATE t SET n = NULL": "moves it back",
                "UPDATE t SET s = 'a', s = 'b'": "set twice",
                "UPDATE t SET z = 1": "no column `z`",
                "UPDATE t SET s = MAX(s)": "not allowed in SET",
                "DELETE FROM t WHERE n": "must be BOOLEAN",
                "DELETE FROM t$ro": "can only be read",
                "DELETE FROM t /*+ OPTIONS('scan.snapshot-id' = '1') */": "only the latest",
                "DELETE FROM t /*+ OPTIONS('ignore-delete' = 'true') */ WHERE id = 1": "would stay",
                "SET 'execution.runtime-mode' = 'streaming'; DELETE FROM t": "needs batch mode",
            },
        ),
        (
            PARTIAL,
            {"UPDATE t SET s = NULL": "keeps the old value", "DELETE FROM t": "does not remove"},
        ),
        (
            REMOVING_GROUP,
            {
                "UPDATE t SET s = 'x'": "sequence group's `n` is NULL",
                "UPDATE t SET n = 2 WHERE id = 3": "moves it back",
                "DELETE FROM t WHERE id = 2": "is NULL in",
            },
        ),
        (f"{GROUP}, 'fields.s.aggregate-function' = 'listagg'", {"UPDATE t SET n = 9": "twice"}),
        (f"{GROUP}, 'fields.s.aggregate-function' = 'max'", {"UPDATE t SET s = ''": "by max"}),
        (SUMS, {"UPDATE t SET n = 1": "engine aggregation", "DELETE FROM t": "does not remove"}),
        (
            "'merge-engine' = 'first-row'",
            {"UPDATE t SET n = 1": "first-row", "DELETE FROM t": "first-row"},
        ),
    ],
)
def test_what_would_go_wrong_silently_is_refused(lake, options, refusals):
    lake.sql(create(options=options))
    snapshots = lake.snapshots("t")
    for statement, message in refusals.items():
        assert message in lake.error(statement), statement
    assert lake.snapshots("t") == snapshots
