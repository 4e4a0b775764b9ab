"""INSERT OVERWRITE, TRUNCATE, and the statements about partitions."""

import pytest

from harness import Lake

KINDS = {
    "append": "CREATE TABLE t (day DATE, site STRING, id INT) PARTITIONED BY (day, site)",
    "fixed": "CREATE TABLE t (day DATE, site STRING, id INT) PARTITIONED BY (day, site) "
    "WITH ('primary-key' = 'day,site,id', 'bucket' = '2')",
    "dynamic": "CREATE TABLE t (day DATE, site STRING, id INT) PARTITIONED BY (day, site) "
    "WITH ('primary-key' = 'day,site,id', 'dynamic-bucket.target-row-num' = '2')",
}
FILL = "INSERT INTO t VALUES ('2024-01-01', 'a', 1), ('2024-01-01', '7', 2), ('2024-01-02', 'a', 3)"
STATIC = "/*+ OPTIONS('dynamic-partition-overwrite' = 'false') */"
NOTHING = "FROM t WHERE id < 0"
IDS = "SELECT ARRAY_AGG(id) FROM t"

# Each statement, and the ids that remain of 1, 2 and 3 or come with it.
OVERWRITES = [
    ("INSERT OVERWRITE t VALUES ('2024-01-01', 'a', 8), ('2024-01-03', 'a', 9)", [2, 3, 8, 9]),
    ("INSERT OVERWRITE t PARTITION (day = '2024-01-01', site) VALUES ('a', 9)", [2, 3, 9]),
    (f"INSERT OVERWRITE t PARTITION (day = '2024-01-01') SELECT site, id {NOTHING}", [1, 2, 3]),
    ("INSERT OVERWRITE t SELECT day, site, id + 10 FROM t WHERE site = 'a'", [2, 11, 13]),
    (f"INSERT OVERWRITE t {STATIC} VALUES ('2024-01-01', 'a', 9)", [9]),
    (f"INSERT OVERWRITE t {STATIC} PARTITION (day = '2024-01-01') VALUES ('a', 9)", [3, 9]),
    (f"INSERT OVERWRITE t {STATIC} PARTITION (site = 'a') SELECT day, id {NOTHING}", [2]),
    ("ALTER TABLE t DROP PARTITION (day = '2024-01-01')", [3]),
    ("ALTER TABLE t DROP PARTITION (site = 7), PARTITION (site = 'a', day = '2024-01-02')", [1]),
    ("ALTER TABLE t DROP IF EXISTS PARTITION (site = 'b')", [1, 2, 3]),
    ("TRUNCATE TABLE t", []),
]


@pytest.mark.parametrize("kind", KINDS)
def test_each_statement_replaces_just_its_partitions(lake, kind):
    rounds = [f"TRUNCATE TABLE t; {FILL}; {statement}; {IDS}" for statement, _ in OVERWRITES]
    results = lake.values(";".join([KINDS[kind], *rounds]))
    assert [sorted(ids or []) for (ids,) in results] == [ids for _, ids in OVERWRITES]


def test_a_table_without_partitions_is_replaced_in_one_commit_even_by_nothing(lake):
    assert lake.values(f"""
        CREATE TABLE t (id INT); INSERT INTO t VALUES (1);
        INSERT OVERWRITE t SELECT id + 1 FROM t; {IDS}; INSERT OVERWRITE t SELECT * {NOTHING}; {IDS}
    """) == [([2],), (None,)]
    assert [s["commitKind"] for s in lake.snapshots("t")] == ["APPEND", "OVERWRITE", "OVERWRITE"]


def test_buckets_are_rescaled_by_an_overwrite(lake):
    values = ", ".join(f"({key}, 'old')" for key in range(20))
    lake.sql(f"""CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING) WITH ('bucket' = '1');
        INSERT INTO t VALUES {values}; ALTER TABLE t SET ('bucket' = '3')""")
    assert "INSERT OVERWRITE" in lake.error("INSERT INTO t VALUES (1, 'new')")
    assert lake.values("""
        INSERT OVERWRITE t SELECT * FROM t; INSERT INTO t SELECT id, 'new' FROM t;
        SELECT v, COUNT(*) FROM t GROUP BY v; SELECT COUNT(*) FROM `t$buckets`
    """) == [("new", 20), (3,)]


def test_partitions_are_shown_as_they_can_be_dropped(lake):
    assert lake.values(f"""
        {KINDS["append"]}; {FILL}; INSERT INTO t VALUES (NULL, 'a/b', 4), (NULL, NULL, 5);
        SHOW PARTITIONS t PARTITION (site = 'a'); SHOW PARTITIONS t PARTITION (day = NULL);
        ALTER TABLE t DROP PARTITION (day = '__DEFAULT_PARTITION__'), PARTITION (site = 'a');
        SHOW PARTITIONS t
    """) == [
        ("day=2024-01-01/site=a",),
        ("day=2024-01-02/site=a",),
        ("day=__DEFAULT_PARTITION__/site=__DEFAULT_PARTITION__",),
        ("day=__DEFAULT_PARTITION__/site=a/b",),
        ("day=2024-01-01/site=7",),
    ]


def test_a_hint_holds_for_one_insert(lake):
    lake.sql("""CREATE TABLE t (id INT);
        INSERT INTO t /*+ OPTIONS('file.format' = 'orc') */ VALUES 1;
        INSERT INTO t VALUES 2""")
    assert sorted(file.suffix for file in lake.path.rglob("data-*")) == [".orc", ".parquet"]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("filled"))
    lake.sql("""CREATE TABLE t (p INT, id INT NOT NULL) PARTITIONED BY (p); CREATE TABLE u (a INT);
        INSERT INTO t VALUES (1, 1), (2, 2)""")
    return lake


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("INSERT OVERWRITE t VALUES (1, 5), (2, NULL)", "cannot put NULL"),
        ("SET 'execution.runtime-mode' = 'streaming'; INSERT OVERWRITE t VALUES (1, 5)", "stream"),
        ("INSERT INTO t /*+ OPTIONS('bucket' = '2') */ VALUES (1, 5)", "from -1 to 2"),
        (
            "INSERT INTO t /*+ OPTIONS('merge-engine' = 'first-row') */ VALUES (1, 5)",
            "merge-engine",
        ),
        ("INSERT OVERWRITE `t$files` VALUES (1, 5)", "system table"),
        ("ALTER TABLE t DROP PARTITION (p = 1), PARTITION (p = 3)", "column 50: the table"),
        ("ALTER TABLE t DROP PARTITION (p = 1.5)", "1.5"),
        ("ALTER TABLE t DROP PARTITION (p)", "`p` needs a value"),
        ("ALTER TABLE t DROP PARTITION (p = 1, p = 2)", "given twice"),
        ("ALTER TABLE t DROP PARTITION (id = 1)", "not partitioned by `id`"),
        ("SHOW PARTITIONS u", "is not partitioned"),
    ],
)
def test_a_refused_statement_commits_nothing(filled, script, message):
    assert message in filled.error(script)
    assert len(filled.snapshots("t")) == 1
