"""Queries over tables."""

import json

import pytest

from harness import Lake

DIGITS = "WITH d(n) AS (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9)"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("shop"))
    lake.sql("""
        CREATE TABLE people (id INT PRIMARY KEY NOT ENFORCED, name STRING, tags ARRAY<STRING>)
            WITH ('bucket' = '2');
        CREATE TABLE sales (id INT, item STRING, n INT, price DECIMAL(5, 2));
        INSERT INTO people VALUES
            (1, 'ann', ARRAY['a', 'b']), (2, 'bo', NULL), (3, NULL, ARRAY['c']);
        INSERT INTO sales VALUES
            (1, 'pen', 1, 1.10), (1, 'ink', 2, 2.25), (2, 'pen', 4, NULL), (9, 'pad', NULL, 5)
    """)
    return lake


QUERIES = {
    "null is least": ("SELECT name FROM people ORDER BY name", [None, "ann", "bo"]),
    "descending": ("SELECT id FROM people ORDER BY name DESC", [2, 1, 3]),
    "nulls last": ("SELECT id FROM people ORDER BY name NULLS LAST LIMIT 2 OFFSET 1", [2, 3]),
    "alias first": ("SELECT -id AS id FROM people ORDER BY id FETCH FIRST 1 ROW ONLY", [-3]),
    "distinct": ("SELECT DISTINCT item FROM sales ORDER BY 1", ["ink", "pad", "pen"]),
    "aggregates": (
        "SELECT COUNT(*), COUNT(n), SUM(n), AVG(n), AVG(-n), SUM(price), AVG(price) FROM sales",
        [(4, 3, 7, 2, -2, "8.35", "2.783333")],
    ),
    "no rows": ("SELECT COUNT(*), SUM(n), AVG(n) FROM sales WHERE FALSE", [(0, None, None)]),
    "distinct and filter": (
        "SELECT COUNT(DISTINCT item), AVG(DISTINCT id), MAX(n) FILTER (WHERE id = 1) FROM sales",
        [(3, 4, 2)],
    ),
    "grouped expression": (
        """SELECT UPPER(item) || '!', SUM(n) FROM sales s GROUP BY UPPER(s.item)
        HAVING COUNT(n) > 0 ORDER BY MAX(id) DESC""",
        [("PEN!", 5), ("INK!", 2)],
    ),
    "rollup": (
        """SELECT id, item, GROUPING(id, item), SUM(n) FROM sales WHERE id = 1
        GROUP BY ROLLUP(id, item) ORDER BY 3, 2""",
        [(1, "ink", 0, 2), (1, "pen", 0, 1), (1, None, 1, 3), (None, None, 3, 3)],
    ),
    "cube and sets": (
        """SELECT COUNT(*)
        FROM (SELECT 1 FROM sales GROUP BY CUBE(id, item), GROUPING SETS ((), ()))""",
        [22],
    ),
    "left join": (
        """SELECT p.id, s.item FROM people p LEFT JOIN sales s ON p.id = s.id AND s.n > 1
        ORDER BY p.id""",
        [(1, "ink"), (2, "pen"), (3, None)],
    ),
    "full join using": (
        "SELECT DISTINCT id FROM people FULL JOIN sales USING (id) ORDER BY id",
        [1, 2, 3, 9],
    ),
    "natural join": (
        "SELECT * FROM people NATURAL JOIN sales WHERE n = 4",
        [(2, "bo", None, "pen", 4, None)],
    ),
    "qualified names": (
        "SELECT paimon.`default`.people.id FROM `default`.people WHERE people.name = 'bo'",
        [2],
    ),
    "correlated": (
        """SELECT (SELECT SUM(n) FROM sales WHERE sales.id = p.id) FROM people p
        WHERE EXISTS (SELECT * FROM sales WHERE id = p.id) ORDER BY id""",
        [3, 4],
    ),
    "not in": ("SELECT id FROM people WHERE id NOT IN (SELECT id FROM sales)", [3]),
    "not in with null": ("SELECT id FROM people WHERE id NOT IN (SELECT n FROM sales)", []),
    "all": ("SELECT id FROM sales WHERE id > ALL (SELECT id + 0.5 FROM people)", [9]),
    "with": (
        """WITH people(k) AS (SELECT id * 2 FROM people), big AS (SELECT k FROM people WHERE k > 2)
        SELECT a.k + b.k FROM big a, big b WHERE a.k < b.k""",
        [10],
    ),
    "set operations": (
        """SELECT id FROM sales EXCEPT ALL SELECT id FROM people INTERSECT SELECT 1
        UNION (SELECT 0.5 FROM people ORDER BY id LIMIT 1) ORDER BY id""",
        ["0.5", "1.0", "2.0", "9.0"],
    ),
    "windows": (
        """SELECT ROW_NUMBER() OVER w, LAG(n, 1, 0) OVER w, AVG(n) OVER (w ROWS 1 PRECEDING),
            SUM(n) OVER (PARTITION BY item) FROM sales WINDOW w AS (ORDER BY n) ORDER BY 1""",
        [(1, 0, None, None), (2, None, 1, 5), (3, 1, 1, 2), (4, 2, 3, 5)],
    ),
    "window over groups": (
        """SELECT item FROM sales GROUP BY item
        QUALIFY RANK() OVER (ORDER BY SUM(n) DESC) = 1""",
        ["pen"],
    ),
    "unnest": (
        """SELECT id, tag, i FROM people LEFT JOIN UNNEST(tags) WITH ORDINALITY AS t(tag, i) ON TRUE
        ORDER BY id, i""",
        [(1, "a", 1), (1, "b", 2), (2, None, None), (3, "c", 1)],
    ),
    "unnest a map": ("SELECT k, v FROM UNNEST(MAP['a', 1]) AS t(k, v)", [("a", 1)]),
    "lateral": (
        """SELECT name, item FROM people p,
        LATERAL (SELECT item FROM sales WHERE id = p.id ORDER BY n DESC LIMIT 1) ORDER BY name""",
        [("ann", "ink"), ("bo", "pen")],
    ),
}


@pytest.mark.parametrize("name", QUERIES)
def test_query(shop, name):
    query, rows = QUERIES[name]
    assert shop.values(query) == [row if type(row) is tuple else (row,) for row in rows]


def test_columns_are_named_as_in_flink(shop):
    [row] = shop.rows("SELECT id, id + 1, p.id, name AS `a ``b`, 1 one FROM people p LIMIT 1")
    assert list(row) == ["id", "EXPR$1", "id0", "a `b", "one"]


def test_names_are_case_sensitive(lake):
    assert lake.rows("""
        CREATE TABLE t (a INT, A INT, r ROW<x INT, X INT>);
        INSERT INTO t VALUES (1, 2, ROW(3, 4));
        SELECT A, a, r.X, t.r.x FROM t
    """) == [{"A": 2, "a": 1, "X": 4, "x": 3}]
    assert "did you mean `t`?" in lake.error("SELECT * FROM T")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT id,\n  nmae FROM people", "line 2, column 3: there is no column `nmae`"),
        ("SELECT nmae FROM people", "did you mean `name`?"),
        ("SELECT * FROM peple", "did you mean `people`?"),
        ("SELECT peple.id FROM people", "did you mean `people`?"),
        ("SELECT * FROM defalt.people", "did you mean `default`?"),
        ("SELECT id FROM people, sales", "`id` is ambiguous"),
        ("SELECT * FROM people, people", "two tables named `people`"),
        ("SELECT item, SUM(n) FROM sales", "`item` is neither grouped nor aggregated"),
        ("SELECT (SELECT n) FROM sales GROUP BY id", "`n` is neither grouped nor aggregated"),
        ("SELECT id + 1 AS k FROM sales GROUP BY k", "only ORDER BY sees an alias"),
        ("SELECT id FROM sales WHERE SUM(n) > 1", "SUM is not allowed in WHERE"),
        ("SELECT id FROM sales WHERE n", "must be BOOLEAN, not INT"),
        ("SELECT RANK() FROM sales", "needs an OVER"),
        ("SELECT id FROM sales ORDER BY 2", "no column number 2"),
        ("SELECT id FROM sales UNION SELECT name FROM people", "UNION mixes INT and STRING"),
        ("SELECT SUM(2147483647) FROM sales", "CAST that to BIGINT"),
        ("SELECT CAST(item AS INT) FROM sales WHERE n = 2", "'ink' does not fit the type INT"),
    ],
)
def test_a_wrong_query_says_why(shop, query, message):
    assert message in shop.error(query)


def test_many_rows_cross_to_duckdb_and_back_unchanged(lake):
    lake.sql(f"""
        CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, s STRING, d DECIMAL(4, 1),
            l ARRAY<ROW<k INT, v STRING>>) WITH ('bucket' = '3');
        INSERT INTO t {DIGITS}, ids(id) AS (
            SELECT a.n + 10 * b.n + 100 * c.n + 1000 * e.n + 10000 * f.n
            FROM d a, d b, d c, d e, d f WHERE f.n < 3)
        SELECT id, IF(id % 7 = 0, NULL, REPEAT('é', id % 20)), NULLIF(id % 10, 3),
            IF(id % 5 = 0, NULL, ARRAY[ROW(id, 'x'), NULL, ROW(NULL, REPEAT('y', id % 30))])
        FROM ids
    """)

    def row(i):
        pairs = [{"k": i, "v": "x"}, None, {"k": None, "v": "y" * (i % 30)}]
        decimal = None if i % 10 == 3 else f"{i % 10}.0"
        return (i, "é" * (i % 20) if i % 7 else None, decimal, pairs if i % 5 else None)

    assert lake.values("SELECT * FROM t ORDER BY id") == [row(i) for i in range(30000)]
    filtered = lake.values("SELECT * FROM t WHERE id % 3 = 1")
    assert sorted(filtered) == [row(i) for i in range(1, 30000, 3)]


def test_a_sort_larger_than_its_memory_spills_outside_the_working_directory(lake, tmp_path):
    spill = tmp_path / "spill"
    spill.mkdir()
    query = f"""SET 'taskmanager.memory.managed.size' = '32 mb'; SET 'parallelism.default' = '1';
        {DIGITS} SELECT COUNT(*), MAX(CHAR_LENGTH(s)) FROM (
            SELECT CONCAT(a.n, b.n, c.n, e.n, f.n, g.n, REPEAT('x', 100)) AS s
            FROM d a, d b, d c, d e, d f, d g WHERE g.n < 3 ORDER BY s OFFSET 1)"""
    assert lake.values(query, env={"TMPDIR": str(spill)}) == [(299999, 106)]
    assert not list(spill.iterdir())
    assert "ran out of memory" in lake.error(query, env={"TMPDIR": str(tmp_path / "missing")})


def test_queries_of_one_session_share_nothing_and_follow_its_settings(lake, tmp_path):
    spill = tmp_path / "spill"
    spill.mkdir()
    lake.sql("CREATE TABLE a (s STRING); CREATE TABLE b (n INT)")
    lake.sql("INSERT INTO a VALUES 'x'; INSERT INTO b VALUES 4")
    small = "SELECT UPPER(s) FROM a; SELECT SQRT(n) FROM b;"
    large = f"""{DIGITS} SELECT COUNT(*), MAX(CHAR_LENGTH(s)) FROM (
        SELECT CONCAT(a.n, b.n, c.n, e.n, f.n, g.n, REPEAT('x', 100)) AS s
        FROM d a, d b, d c, d e, d f, d g WHERE g.n < 3 ORDER BY s OFFSET 1);"""
    limit = "SET 'parallelism.default' = '1'; SET 'taskmanager.memory.managed.size' ="
    values = lake.values(f"{limit} '32 mb'; {large * 2} {small * 55}", env={"TMPDIR": str(spill)})
    assert values == [(299999, 106)] * 2 + [("X",), (2.0,)] * 55
    assert not list(spill.iterdir())
    assert "ran out of memory" in lake.error(f"{limit} '1 gb'; {small} {limit} '1 mb'; {large}")


def test_a_damaged_file_is_an_error_that_names_it(lake):
    lake.sql("CREATE TABLE t (a INT); INSERT INTO t VALUES (1)")
    [file] = lake.table_path("t").glob("bucket-*/*.parquet")
    file.write_bytes(file.read_bytes()[:-9])
    result = lake.sql("SELECT SUM(a) FROM t", "--format", "jsonl", status=1)
    assert file.name in result.stderr
    assert result.stdout == ""


def test_picking_columns_needs_no_duckdb_and_gives_the_same(lake, monkeypatch):
    lake.sql("""
        CREATE TABLE t (k INT PRIMARY KEY NOT ENFORCED, s STRING, d DECIMAL(4, 1), t TIME(3))
            WITH ('bucket' = '3', 'write-only' = 'true');
        CREATE TEMPORARY TABLE g (k INT) WITH ('connector' = 'datagen',
            'fields.k.kind' = 'sequence', 'fields.k.start' = '1', 'fields.k.end' = '70000',
            'rows-per-second' = '1000000000');
        INSERT INTO t SELECT k, NULLIF(REPEAT('é', k % 9), ''), k % 999, TIME '01:02:03.004' FROM g;
        DELETE FROM t WHERE k % 7 = 0
    """)
    monkeypatch.setenv("SILT_DEBUG", "1")
    query = "SELECT t, s AS text, k, d, s FROM (SELECT d, t, k, s FROM t)"
    picked, filtered = (lake.sql(query + end, "--format", "csv") for end in ("", " WHERE k > 0"))
    assert "DuckDB runs" in filtered.stderr
    assert "DuckDB runs" not in picked.stderr
    assert sorted(picked.stdout.splitlines()) == sorted(filtered.stdout.splitlines())
    assert picked.stdout.count("\n") == 60001
    file = max(lake.path.glob("default.db/t/bucket-1/*"), key=lambda path: path.stat().st_size)
    file.unlink()
    assert file.name in lake.error(query)


@pytest.mark.parametrize(
    "tables",
    [
        "a JOIN b ON a.id = b.id JOIN c ON c.n = 100 / a.id",
        "a, b, c WHERE a.id = b.id AND c.n = 100 / a.id",
    ],
)
def test_no_join_is_moved_ahead_of_one_that_spares_it_a_failure(lake, tables):
    lake.sql(f"""
        CREATE TABLE a (id INT); CREATE TABLE b (id INT); CREATE TABLE c (n INT);
        INSERT INTO a {DIGITS} SELECT n FROM d;
        INSERT INTO b {DIGITS} SELECT 1 + x.n % 9 FROM d x, d y, d z;
        INSERT INTO c VALUES 50, 25
    """)
    assert lake.values(f"SELECT COUNT(*) FROM {tables}") == [(200,)]


def test_long_lists_are_not_deep(lake):
    union = " UNION ALL ".join(f"SELECT {i} AS a" for i in range(500))
    conditions = " OR ".join(f"a = {i}" for i in range(0, 1000, 2))
    result = lake.sql(f"SELECT COUNT(*) AS n FROM ({union}) WHERE {conditions}", "--format=jsonl")
    assert json.loads(result.stdout) == {"n": 250}


def test_collect_fills_a_multiset_and_unnest_empties_it(lake):
    lake.sql("""CREATE TABLE bags (id INT, bag MULTISET<STRING>);
        INSERT INTO TABLE bags SELECT id, COLLECT(v) FROM
        (VALUES (1, 'b'), (1, 'a'), (1, 'b'), (1, NULL), (2, NULL)) t(id, v) GROUP BY id""")
    assert lake.values("SELECT * FROM bags ORDER BY id") == [(1, [["a", 1], ["b", 2]]), (2, [])]
    elements = lake.values("SELECT id, v FROM bags, UNNEST(bag) AS u(v) ORDER BY v")
    assert elements == [(1, "a"), (1, "b"), (1, "b")]
    assert lake.values(
        """SELECT COLLECT(DISTINCT n), COLLECT(ROW(n, 'x')) FILTER (WHERE n = 1)
        FROM (VALUES 1, 2, 1) t(n)"""
    ) == [([[1, 1], [2, 1]], [[{"EXPR$0": 1, "EXPR$1": "x"}, 2]])]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("SELECT /*+ OPTIONS('scan.snapshot-id' = '1') */ * FROM t", "behind the table's name"),
        ("SELECT * FROM t VERSION AS OF 1", "'scan.version'"),
        ("SELECT * FROM t TIMESTAMP AS OF '2024-01-01'", "FOR SYSTEM_TIME AS OF"),
        ("CREATE TABLE t (at DATETIME)", "use TIMESTAMP"),
    ],
)
def test_habits_from_other_dialects_get_the_cure(lake, script, message):
    assert message in lake.error(script)


def test_in_with_several_columns_is_unknown_only_where_no_column_differs(lake):
    rows = lake.values("""CREATE TABLE l (n INT, a INT, b INT); CREATE TABLE r (a INT, b INT);
        INSERT INTO l VALUES (1, 1, 2), (2, 5, 2), (3, 7, 8), (4, NULL, 8), (5, 9, NULL);
        INSERT INTO r VALUES (5, NULL), (7, 8);
        SELECT (a, b) IN (SELECT a, b FROM r) FROM l ORDER BY n;
        SELECT n FROM l WHERE (a, b) NOT IN (SELECT a, b FROM r WHERE a > l.n) ORDER BY n""")
    assert [value for (value,) in rows] == [False, None, True, None, False, 1, 5]
