"""Scans open only the files that they need, and lose no row by that."""

import json
import random
from contextlib import contextmanager

import pytest

from conditions import check_pruning
from harness import Lake


def data_files(lake, table="t"):
    return set(lake.table_path(table).rglob("data-*"))


def insert(lake, values, table="t"):
    """Returns the files that it wrote."""
    before = data_files(lake, table)
    lake.sql(f"INSERT INTO {table} VALUES {values}")
    return data_files(lake, table) - before


@contextmanager
def hidden(files):
    for file in files:
        file.rename(file.with_name("hidden-" + file.name))
    try:
        yield
    finally:
        for file in files:
            file.with_name("hidden-" + file.name).rename(file)


def assert_opens_only(lake, files, queries, table="t"):
    """Each query gives the same rows when all other data files are gone."""
    script = ";".join(f"SELECT {n} AS query_, * FROM ({query})" for n, query in enumerate(queries))
    expected = sorted(map(json.dumps, lake.rows(script)))
    others = data_files(lake, table) - set(files)
    with hidden(others):
        assert others and "No such file" in lake.error(f"SELECT * FROM {table}")
        assert sorted(map(json.dumps, lake.rows(script))) == expected


def where(*conditions):
    return [f"SELECT * FROM t WHERE {condition}" for condition in conditions]


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    """A table without a key, and the middle one of its three files."""
    lake = Lake(tmp_path_factory.mktemp("three"))
    lake.sql("""CREATE TABLE t (n INT, s STRING, d DATE, at_ TIMESTAMP(3), price DECIMAL(6, 2),
        f DOUBLE, ok BOOLEAN, gap INT) WITH ('write-only' = 'true')""")
    row = "({0}, '{1}', '2024-0{2}-10', '2024-0{2}-10 12:00:00', {0}.25, {0}, {3}, {4})".format
    insert(lake, row(10, "apple", 1, False, 1) + "," + row(19, "avocado", 1, False, 1))
    middle = insert(lake, row(20, "banana", 2, True, "NULL") + "," + row(29, "b" * 40, 2, True, 2))
    insert(lake, row(30, "cherry", 3, False, 1) + "," + row(39, "citron", 3, False, 1))
    return lake, middle


def test_statistics_rule_out_files(three):
    conditions = where(
        "n = 20",
        "29 = n",
        "n IN (5, 20, 25, 45, NULL)",
        "n > 19 AND n < 30",
        "n BETWEEN 20 AND 29",
        "NOT (n <= 19 OR n >= 30)",
        "n = 20 OR n = 29",
        "n = 4 * 5",
        "n = CAST('20' AS BIGINT)",
        "n > 19.5 AND n < 2.95e1",
        "n IS NOT DISTINCT FROM 20",
        "(n = 20) IS TRUE",
        "(n, s) IN ((20, 'banana'), (10, 'cherry'))",
        "s LIKE 'b%'",
        f"s = '{'b' * 40}'",
        "d = '2024-02-10'",
        "d = DATE '2024-01-10' + INTERVAL '31' DAY",
        "at_ > DATE '2024-02-01' AND at_ < '2024-03-01 00:00:00'",
        "CAST(at_ AS DATE) = DATE '2024-02-10'",
        "price = 20.25",
        "price BETWEEN 20 AND 30",
        "f = 20",
        "ok",
        "gap IS NULL",
        "gap <> 1",
        "gap NOT IN (0, 1)",
        "gap IS DISTINCT FROM 1",
        "n = 20 AND CHAR_LENGTH(s) > 2",
        "n = NULL",
        "FALSE",
    )
    assert_opens_only(*three, conditions)


def test_conditions_reach_scans_through_other_operators(three):
    one = "(VALUES (20)) AS v(k)"
    assert_opens_only(
        *three,
        [
            "SELECT * FROM (SELECT CAST(n AS BIGINT) AS m, s FROM t) WHERE m = 20",
            "WITH w AS (SELECT n AS m FROM t) SELECT * FROM w WHERE m = 20",
            "WITH w AS (SELECT n FROM t) SELECT * FROM w a, w b WHERE a.n = 20 AND b.n = 29",
            "SELECT * FROM (SELECT n FROM t UNION SELECT gap FROM t WHERE ok) WHERE n = 20",
            "SELECT n, COUNT(*) FROM t GROUP BY n HAVING n = 20",
            "SELECT * FROM (SELECT DISTINCT n FROM t ORDER BY n) WHERE n = 20",
            "SELECT a.s FROM t a JOIN t b ON a.n = b.n WHERE a.n = 20",
            f"SELECT * FROM t LEFT JOIN {one} ON n = k WHERE n = 29",
            f"SELECT * FROM {one} LEFT JOIN t ON n = k AND ok",
            f"SELECT * FROM {one} FULL JOIN t ON n = k WHERE ok",
            f"SELECT * FROM {one} WHERE k IN (SELECT n FROM t WHERE ok)",
            "SELECT * FROM t$audit_log WHERE n = 20 AND rowkind = '+I'",
            "SELECT * FROM t /*+ OPTIONS('incremental-between' = '0,3') */ WHERE n = 20",
        ],
    )


def test_conditions_stay_above_operators_that_see_other_rows(three):
    keys = "(VALUES (10), (11)) AS v(k)"
    queries = {
        "SELECT n FROM (SELECT n FROM t ORDER BY n LIMIT 3) WHERE n >= 20": [20],
        "SELECT n FROM (SELECT n FROM t ORDER BY n OFFSET 3 ROWS) WHERE n BETWEEN 20 AND 29": [29],
        "SELECT r FROM (SELECT n, RANK() OVER (ORDER BY n) AS r FROM t) WHERE n = 30": [5],
        "SELECT COUNT(*) FROM t GROUP BY ROLLUP (n) HAVING n IS NULL": [6],
        f"SELECT k FROM {keys} LEFT JOIN t ON n = k WHERE n IS NULL": [11],
        f"SELECT k FROM t RIGHT JOIN {keys} ON n = k WHERE n IS NULL OR n = 30": [11],
        f"SELECT k FROM {keys} FULL JOIN t ON n = k WHERE s IS NULL": [11],
        f"SELECT COUNT(*) FROM t LEFT JOIN {keys} ON n = k AND n = 10": [6],
        f"SELECT COUNT(*) FROM t FULL JOIN {keys} ON n = k AND n = 10": [7],
        "WITH w AS (SELECT n FROM t) SELECT (SELECT MAX(n) FROM w) FROM w WHERE n = 10": [39],
        """WITH w AS (SELECT n FROM t) SELECT FIRST_VALUE(n) OVER
            (ORDER BY n * (SELECT 30 - MAX(n) FROM w)) FROM w WHERE n < 20""": [19, 19],
        "SELECT n FROM t WHERE CAST(n * 10 AS TINYINT) = 44": [30],
        "SELECT n FROM t WHERE CAST(s AS VARCHAR(2)) = 'ch'": [30],
        "SELECT n FROM t WHERE CAST(price AS INT) = 10": [10],
        "SELECT n FROM t WHERE CAST(CAST(at_ AS DATE) AS TIMESTAMP) = '2024-03-10' ORDER BY n": [
            30,
            39,
        ],
    }
    expected = [(value,) for values in queries.values() for value in values]
    assert three[0].values(";".join(queries)) == expected


def test_partitions_rule_out_files_and_manifests(lake):
    lake.sql("CREATE TABLE t (region STRING, d DATE, n INT) PARTITIONED BY (region, d)")
    insert(lake, "('east', '2024-01-01', 1), ('north', '2024-01-02', 2)")
    first_manifests = set(lake.table_path("t").glob("manifest/manifest-[!l]*"))
    files = insert(lake, "('west', '2024-01-01', 3), ('west', '2024-01-02', 4)")
    nulls = insert(lake, "(NULL, '2024-01-01', 5)")

    second_day = [file for file in files if "d=19724" in str(file)]
    assert_opens_only(lake, second_day, where("region > 'p' AND d = '2024-01-02'"))
    assert_opens_only(lake, nulls, where("region IS NULL"))
    with hidden(first_manifests):
        assert lake.values("SELECT SUM(n) FROM t WHERE region = 'west' OR region IS NULL") == [
            (12,)
        ]
        assert "manifest-" in lake.error("SELECT * FROM t WHERE region = 'east'")


@pytest.mark.parametrize("options", ["'bucket' = '4'", "'dynamic-bucket.target-row-num' = '10'"])
def test_a_lookup_opens_only_the_files_that_can_hold_the_key(lake, options):
    lake.sql(f"""CREATE TABLE t (id BIGINT, tag STRING, v INT, PRIMARY KEY (id, tag) NOT ENFORCED)
        WITH ({options}, 'write-only' = 'true', 'metadata.stats-mode' = 'none')""")
    ids = random.Random(1).sample(range(40), 40)
    low = insert(lake, ",".join(f"({n}, 'x', 0)" for n in ids))
    insert(lake, ",".join(f"({n + 100}, 'x', 0)" for n in ids))
    update = insert(lake, "(20, 'x', 1)")
    [bucket] = {file.parent for file in update}
    files = update | {file for file in low if file.parent == bucket}

    lookups = where(
        "id = 20 AND tag = 'x'",
        "id IN (20, 70, 20.5) AND tag IN ('x') AND v > 0",
        "(id = 20 AND tag = 'x') OR (tag = 'x' AND id = 1000)",
    )
    assert_opens_only(lake, files, lookups)
    assert lake.values(lookups[0]) == [(20, "x", 1)]
    assert_opens_only(lake, low | update, where("id < 50"))


@pytest.mark.parametrize("key", [", PRIMARY KEY (shop, n) NOT ENFORCED", ""])
def test_the_bucket_key_alone_picks_a_bucket(lake, key):
    lake.sql(f"CREATE TABLE t (shop INT, n INT{key}) WITH ('bucket' = '3', 'bucket-key' = 'shop')")
    insert(lake, ",".join(f"({shop}, 0)" for shop in range(30)))
    [file] = insert(lake, "(15, 1)")
    assert_opens_only(lake, file.parent.iterdir(), where("shop = 15"))


def test_values_rule_out_a_merge_only_as_a_whole(lake):
    lake.sql("""CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v INT)
        WITH ('bucket' = '1', 'write-only' = 'true')""")
    overlapping = insert(lake, "(1, 1), (2, 1)") | insert(lake, "(1, 2)")
    insert(lake, "(8, 8), (9, 8)")
    insert(lake, "(9, 9)")
    assert_opens_only(lake, overlapping, where("v = 1"))
    assert lake.values("SELECT * FROM t WHERE v = 1") == [(2, 1)]


@pytest.mark.parametrize(
    ("options", "condition"),
    [
        ("'merge-engine' = 'aggregation', 'fields.a.aggregate-function' = 'sum'", "a = 3"),
        ("'merge-engine' = 'partial-update'", "a = 2 AND b = 5"),
    ],
)
def test_values_do_not_rule_out_rows_that_a_merge_makes(lake, options, condition):
    assert lake.values(f"""CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, a INT, b INT)
            WITH ({options}, 'write-only' = 'true');
        INSERT INTO t VALUES (1, 1, 5); INSERT INTO t VALUES (1, 2, NULL);
        SELECT id FROM t WHERE {condition}""") == [(1,)]


def test_statistics_follow_columns_through_schema_changes(lake):
    lake.sql("CREATE TABLE t (a INT, b INT, c INT) WITH ('write-only' = 'true')")
    old = insert(lake, "(1, 10, 9), (2, 20, 10)")
    lake.sql("""ALTER TABLE t DROP a; ALTER TABLE t RENAME b TO a; ALTER TABLE t ADD b INT FIRST;
        ALTER TABLE t MODIFY a BIGINT; ALTER TABLE t MODIFY c STRING""")
    new = insert(lake, "(10, 5000000000, 'x')")
    assert_opens_only(lake, old, where("a = 10", "b IS NULL"))
    assert_opens_only(lake, new, where("a > 20", "b = 10", "b IS NOT NULL"))
    assert lake.values("SELECT a FROM t WHERE c > '5' ORDER BY a") == [(10,), (5000000000,)]


def test_a_filter_is_right_when_statistics_are_damaged_or_missing(lake):
    assert lake.values("""CREATE TABLE t (n INT, f DOUBLE, s STRING)
            WITH ('fields.n.stats-mode' = 'none', 'fields.s.stats-mode' = 'truncate(2)');
        INSERT INTO t VALUES (1, CAST('NaN' AS DOUBLE), 'abc'),
            (NULL, CAST('-0.0' AS DOUBLE), 'abd');
        SELECT s FROM t WHERE n IS NULL; SELECT s FROM t WHERE (f > -1) IS FALSE;
        SELECT s FROM t WHERE f = 0e0; SELECT s FROM t WHERE s > 'abc'""") == [
        ("abd",),
        ("abc",),
        ("abd",),
        ("abd",),
    ]


KEY = ", PRIMARY KEY (p, id, s) NOT ENFORCED"


@pytest.mark.parametrize(
    ("key", "options"),
    [
        ("", "'bucket' = '3', 'bucket-key' = 'id', 'file.format' = 'orc'"),
        (KEY, "'bucket' = '3', 'bucket-key' = 's', 'num-sorted-run.compaction-trigger' = '4'"),
        (KEY, "'dynamic-bucket.target-row-num' = '6', 'write-only' = 'true'"),
        (KEY, "'bucket' = '1', 'deletion-vectors.enabled' = 'true'"),
        (KEY, "'bucket' = '2', 'merge-engine' = 'partial-update', 'write-only' = 'true'"),
    ],
)
def test_random_conditions_on_silts_tables(lake, key, options):
    dice = random.Random(7)

    def row(turn):
        near = turn * 3 + dice.randrange(5)
        values = [
            f"{near}.25",
            dice.choice([f"{near}e0", "CAST('NaN' AS DOUBLE)", "CAST('-0.0' AS DOUBLE)"]),
            f"DATE '2024-01-01' + {near} * INTERVAL '1' DAY",
            f"TIMESTAMP '1969-12-31 23:59:50.5' + {near} * INTERVAL '1' SECOND",
            dice.choice(["'a'", "'a '", "'b'"]),
        ]
        text = dice.choice(["", "é", "a long common prefix: "]) + "xy"[near % 2]
        cells = ", ".join(value if dice.random() < 0.8 else "NULL" for value in values)
        return f"({dice.randrange(2)}, {near - 9}, '{text}', {cells})"

    inserts = [f"INSERT INTO t VALUES {','.join(row(n % 5) for _ in range(9))}" for n in range(7)]
    lake.sql(f"""CREATE TABLE t (p INT, id INT, s STRING, price DECIMAL(5, 2), f DOUBLE, d DATE,
        at_ TIMESTAMP(3), c CHAR(2){key}) PARTITIONED BY (p) WITH ({options});
        {";".join(inserts)}""")
    check_pruning(lake, "t", seed=1, count=40)


OLDER = ["pk_dynamic_bucket", "pk_partitioned", "all_types", "schema_evolved"]
NEWER = ["all_types", "append_null_partition", "deletion_vectors", "aggregation", "first_row"]


@pytest.mark.parametrize(
    ("version", "table"), [("0.9.0", t) for t in OLDER] + [("1.3.1", t) for t in NEWER]
)
def test_random_conditions_on_javas_tables(golden, version, table):
    check_pruning(Lake(golden / version / "warehouse"), table, seed=2, count=30)


@pytest.mark.parametrize("mode", ["changelog", "diff"])
def test_random_conditions_on_changes(golden, mode):
    hints = f"'incremental-between' = '1,3', 'incremental-between-scan-mode' = '{mode}'"
    source = f"changelog_input$audit_log /*+ OPTIONS({hints}) */"
    check_pruning(Lake(golden / "1.3.1" / "warehouse"), "changelog_input", 3, 30, source)


@pytest.mark.parametrize("key", ["PRIMARY KEY NOT ENFORCED", ""])
def test_only_the_columns_that_a_query_uses_are_read(lake, key):
    lake.sql(f"CREATE TABLE t (id INT {key}, s STRING, n INT) WITH ('file.compression' = 'none')")
    [file] = insert(lake, f"(1, '{'x' * 9000}', 10), (2, 'y', 20)")
    insert(lake, "(2, 'z', 20)")
    file.write_bytes(file.read_bytes().replace(b"x" * 9000, b"?" * 9000))
    assert lake.values("SELECT MAX(n), COUNT(DISTINCT id) FROM t") == [(20, 2)]
    assert file.name in lake.error("SELECT MAX(s) FROM t")


@pytest.mark.parametrize("file_format", ["parquet", "orc"])
def test_a_file_that_cores_share_keeps_its_deleted_rows_out(lake, file_format):
    numbers = f"(VALUES {','.join(f'({n})' for n in range(800))})"
    kept = [n for n in range(800 * 800) if n % 1001]
    assert lake.values(f"""CREATE TABLE t (id BIGINT PRIMARY KEY NOT ENFORCED, n INT)
            WITH ('bucket' = '1', 'deletion-vectors.enabled' = 'true',
                'file.format' = '{file_format}', 'file.block-size' = '64 kb');
        INSERT INTO t SELECT a * 800 + b, a * b FROM {numbers} x(a), {numbers} y(b);
        DELETE FROM t WHERE id % 1001 = 0;
        SELECT COUNT(*), SUM(id) FROM t""") == [(len(kept), sum(kept))]
