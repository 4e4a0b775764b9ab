"""What streaming queries give, change by change."""

import pytest

from harness import parse_lines, silt
from stream_harness import STREAMING, changes_of, datagen, fold

STOCK = "CREATE TABLE stock (id INT PRIMARY KEY NOT ENFORCED, item STRING, n INT);"


def changes(script):
    return changes_of(parse_lines(silt("sql", "--format", "jsonl", "-e", script).stdout))


def test_an_aggregate_gives_every_change_unless_mini_batches_are_on():
    query = """SELECT name, COUNT(*) FROM (VALUES ('Bob'), ('Al'), ('Bob')) AS t (name)
               GROUP BY name;"""
    assert changes(f"{query} SET 'table.exec.mini-batch.enabled' = 'true'; {query}") == [
        *[("+I", "Bob", 1), ("+I", "Al", 1), ("-U", "Bob", 1), ("+U", "Bob", 2)],
        *[("+I", "Bob", 2), ("+I", "Al", 1)],
    ]


def test_a_table_without_a_changelog_gives_pairs(streams):
    streams.sql(STOCK + "INSERT INTO stock VALUES (1, 'pen', 5), (2, 'ink', 7)")
    query = streams.start("SELECT id, n FROM stock")
    query.until_folded((1, 5), (2, 7))
    streams.sql("INSERT INTO stock VALUES (1, 'pen', 4), (2, 'renamed', 7)")
    streams.sql("DELETE FROM stock WHERE id = 2")
    query.until_folded((1, 4))
    assert query.changes[2:] == [("-U", 1, 5), ("+U", 1, 4), ("-D", 2, 7)]


def test_an_aggregate_without_keys_always_has_one_row(streams):
    streams.sql(STOCK + "SHOW TABLES")
    query = streams.start("SELECT COUNT(*), MAX(n) FROM stock")
    query.until_changes(("+I", 0, None))
    streams.sql("INSERT INTO stock VALUES (1, 'pen', 5)")
    query.until_folded((1, 5))
    streams.sql("UPDATE stock SET n = 6")
    query.until_folded((1, 6))
    assert query.changes[3:] == [("-U", 1, 5), ("+U", 1, 6)]
    streams.sql("DELETE FROM stock WHERE id = 1")
    query.until_folded((0, None))


def test_a_float_sum_recovers_from_huge_and_odd_values(streams):
    streams.sql("""CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, x DOUBLE);
        INSERT INTO t VALUES (1, 1e20), (2, 0.5), (3, CAST('NaN' AS DOUBLE)),
                             (4, CAST('Infinity' AS DOUBLE))""")
    query = streams.start("SELECT SUM(x) FROM t")
    query.until_folded(("NaN",))
    for gone, total in [(3, "Infinity"), (4, 1e20), (1, 0.5)]:
        streams.sql(f"DELETE FROM t WHERE id = {gone}")
        query.until_folded((total,))


def test_the_copies_of_a_subquerys_value_do_not_each_visit_the_rows():
    """If they did, this would take tens of billions of steps."""
    options = {"fields.x.kind": "sequence", "fields.x.start": 1, "fields.x.end": 300000}
    assert changes(
        datagen("g", "x INT", **options, **{"rows-per-second": 10**9})
        + """SET 'table.exec.mini-batch.enabled' = 'true';
        SELECT COUNT(x) FROM g WHERE x % 2 IN (SELECT x % 2 FROM g)"""
    )[-1][1:] == (300000,)


def test_every_row_number_counts_all_rows_of_its_input():
    rows = "(VALUES (1, 9), (2, 1), (3, 5)) AS t (x, y)"
    a, b = "ROW_NUMBER() OVER (ORDER BY x) AS a", "ROW_NUMBER() OVER (ORDER BY y) AS b"
    for numbered in (
        f"SELECT *, {a}, {b} FROM {rows}",
        f"SELECT *, {b} FROM (SELECT *, {a} FROM {rows})",
    ):
        assert fold(changes(f"SELECT x FROM ({numbered}) WHERE a <= 1 AND b <= 2")) == []


def test_values_of_every_kind_pass_through_state():
    values = [
        "CAST(-3 AS TINYINT)",
        "CAST(-1.5 AS FLOAT)",
        "CAST(-12345678901234567890.5 AS DECIMAL(30, 1))",
        "x'00ff0000'",
        "TIMESTAMP '1969-12-31 23:59:59.123456789'",
        "ARRAY['a', NULL, '']",
        "MAP['k', ARRAY[1]]",
        "ROW(TRUE, DATE '0001-01-01')",
        "CAST(NULL AS ARRAY<INT>)",
    ]
    rows = f"SELECT 1 AS k, {', '.join(f'{v} AS c{i}' for i, v in enumerate(values))}"
    joined = f"SELECT a.* FROM ({rows}) a JOIN (VALUES (1)) b (k) ON a.k = b.k"
    plain, kept = changes(f"{rows}; {joined}")
    assert kept == plain


def test_deduplication_keeps_the_first_or_the_last_to_arrive():
    rows = "(SELECT *, PROCTIME() AS t FROM (VALUES (1, 'z'), (1, 'a'), (2, 'b')) AS v (k, s))"
    query = (
        "SELECT k, s FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY t {}) AS n"
        f" FROM {rows}) WHERE n = 1;"
    )
    assert changes(query.format("ASC") + query.format("DESC")) == [
        *[("+I", 1, "z"), ("+I", 2, "b")],
        *[("+I", 1, "z"), ("-U", 1, "z"), ("+U", 1, "a"), ("+I", 2, "b")],
    ]


def test_a_limit_ends_a_query_of_an_endless_table():
    assert len(changes(datagen("g", "x INT") + "SELECT x FROM g LIMIT 3")) == 3


def test_a_lookup_sees_the_table_as_it_is_and_retracts_what_it_saw(streams):
    streams.sql(
        STOCK
        + """CREATE TABLE sales (id INT PRIMARY KEY NOT ENFORCED, stock INT, t AS PROCTIME());
        INSERT INTO stock VALUES (1, 'pen', 0); INSERT INTO sales VALUES (10, 1), (11, 2)"""
    )
    join = """SELECT s.id, d.item FROM sales s
              LEFT JOIN stock FOR SYSTEM_TIME AS OF s.t AS d ON s.stock = d.id"""
    query = streams.start(join)
    query.until_folded((10, "pen"), (11, None))
    streams.sql("""INSERT INTO stock VALUES (1, 'quill', 0), (2, 'ink', 0);
                   INSERT INTO sales VALUES (12, 1)""")
    query.until_folded((10, "pen"), (11, None), (12, "quill"))
    streams.sql("DELETE FROM sales WHERE id < 12; INSERT INTO sales VALUES (13, 2)")
    query.until_folded((12, "quill"), (13, "ink"))
    assert streams.sql(join) == [(12, "quill"), (13, "ink")]


def test_a_lookups_condition_reads_the_clock_when_a_row_comes(streams):
    streams.sql("""CREATE TABLE offers (id INT, since TIMESTAMP_LTZ(3));
        CREATE TABLE sales (n INT, offer INT, t AS PROCTIME());
        INSERT INTO offers VALUES (1, NOW() - INTERVAL '1' DAY)""")
    query = streams.start("""SELECT n FROM sales s JOIN offers FOR SYSTEM_TIME AS OF s.t AS o
                             ON offer = o.id AND o.since < NOW()""")
    streams.sql("""INSERT INTO offers VALUES (2, NOW() + INTERVAL '0.5' SECOND);
                   INSERT INTO sales VALUES (1, 1)""")
    query.until_folded((1,))
    query.until(lambda: not streams.sql("SELECT id FROM offers WHERE since >= NOW()"))
    streams.sql("INSERT INTO sales VALUES (2, 2)")
    query.until_folded((1,), (2,))


def test_a_random_value_is_retracted_as_it_was_given(streams):
    streams.sql(STOCK + "INSERT INTO stock VALUES (1, 'pen', 5), (2, 'ink', 7)")
    query = streams.start(
        "SELECT COUNT(DISTINCT u), SUM(n) FROM (SELECT UUID() AS u, n FROM stock)"
    )
    query.until_folded((2, 12))
    streams.sql("UPDATE stock SET n = 1 WHERE id = 1")
    query.until_folded((2, 8))


@pytest.mark.parametrize(
    ("query", "construct"),
    [
        ("SELECT * FROM stock ORDER BY n", "ORDER BY without LIMIT"),
        ("SELECT SUM(n) OVER (ORDER BY id) FROM stock", "OVER, other than ROW_NUMBER"),
        ("SELECT (SELECT n FROM stock) FROM stock", "may have several rows"),
        ("SELECT a.n FROM stock a LEFT JOIN stock b ON a.n > b.n * RAND()", "NOW() or RAND()"),
        (
            """CREATE TEMPORARY VIEW v AS SELECT DISTINCT n FROM stock;
               SELECT id FROM stock JOIN v FOR SYSTEM_TIME AS OF PROCTIME() ON id = v.n""",
            "a lookup in a view",
        ),
        ("SELECT id FROM stock EXCEPT ALL SELECT n FROM stock", "EXCEPT ALL"),
        ("SELECT * FROM stock a, LATERAL (SELECT a.n + id FROM stock)", "an enclosing query"),
    ],
)
def test_what_has_no_streaming_form_is_named(lake, query, construct):
    error = lake.error(STOCK + STREAMING + query)
    assert construct in error
    assert "is not supported in streaming mode" in error


def test_it_still_runs_on_rows_that_end():
    query = "SELECT n, SUM(n) OVER (ORDER BY n) FROM (VALUES (2), (1)) AS t (n) ORDER BY n"
    assert changes(query) == [("+I", 1, 1), ("+I", 2, 3)]


def test_explain_shows_the_plan_of_either_mode_and_runs_nothing(lake):
    insert = "EXPLAIN INSERT INTO stock SELECT n, MAX(item), 1 FROM stock WHERE id > 1 GROUP BY n;"
    batch, streaming = (row["result"] for row in lake.rows(STOCK + insert + STREAMING + insert))
    assert "Scan(paimon.default.stock, snapshot=0" in batch
    assert "Aggregate(key=[n], [MAX(item)], input=changes)" in streaming
    assert "Filter((id > 1))" in streaming
    assert "KeepNewest" not in streaming
    assert not lake.snapshots("stock")
