"""Real Spark, with Paimon's connector, shares tables with Silt."""

import pytest

from clusters import assert_written, query_during_a_sync, written_types
from tools.spark import Spark

pytestmark = pytest.mark.xdist_group("spark")


@pytest.fixture(scope="module")
def session():
    with Spark() as session:
        yield session


@pytest.fixture
def spark(session, lake):
    session.use_warehouse(lake.path)
    return session


def test_spark_sees_only_mysqls_states_during_a_sync(spark, source84):
    query_during_a_sync(spark, source84)


def test_silt_reads_the_types_that_spark_writes(spark, lake):
    columns, values, nulls = written_types("spark")
    nested = "numbers ARRAY<INT>, counts MAP<STRING, INT>, pair STRUCT<a: INT, b: STRING>"
    spark.rows(f"CREATE TABLE t (id INT, {columns}, {nested})")
    spark.rows(f"""INSERT INTO t VALUES
        (1, {values}, array(1, NULL), map('a', 1), named_struct('a', 1, 'b', 'x')),
        (2, {nulls}, NULL, NULL, NULL)""")
    assert_written(lake, "t")


KEY, VECTORS = "'primary-key' = 'p,id'", "'deletion-vectors.enabled' = 'true'"
SHAPES = {
    "dynamic buckets": KEY,
    "fixed buckets and deletion vectors": f"{KEY}, 'bucket' = '2', {VECTORS}",
    "append": "'bucket' = '-1'",
    "append and deletion vectors": VECTORS,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_silt_reads_and_writes_on_after_sparks_update_delete_and_merge(spark, lake, shape):
    spark.rows(f"""CREATE TABLE t (p STRING, id INT, n INT) PARTITIONED BY (p)
        TBLPROPERTIES ({SHAPES[shape]})""")
    spark.rows("INSERT INTO t SELECT IF(id % 2 = 0, 'a=b', '北'), id, id FROM range(40)")
    spark.rows("UPDATE t SET n = n + 100 WHERE id % 3 = 0")
    spark.rows("DELETE FROM t WHERE id % 5 = 0")
    spark.rows("""MERGE INTO t
        USING (SELECT CAST(id AS INT) AS id FROM range(30, 50)) s ON t.id = s.id
        WHEN MATCHED AND s.id > 36 THEN DELETE
        WHEN MATCHED THEN UPDATE SET n = -t.n
        WHEN NOT MATCHED THEN INSERT (p, id, n) VALUES ('new', s.id, NULL)""")
    before = {i: (("a=b", "北")[i % 2], i if i % 3 else i + 100) for i in range(40) if i % 5}
    rows = [(i, p, -n if i >= 30 else n) for i, (p, n) in before.items() if i <= 36]
    rows = sorted(rows + [(i, "new", None) for i in range(30, 50) if i not in before])
    query = "SELECT id, p, n FROM t ORDER BY id"
    assert lake.values(query) == rows

    lake.sql("""DELETE FROM t WHERE id = 1; INSERT INTO t VALUES ('北', 99, 0);
        CALL sys.compact('default.t')""")
    assert [tuple(row.values()) for row in spark.rows(query)] == [*rows[1:], (99, "北", 0)]
