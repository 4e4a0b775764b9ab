import pytest

CREATE = "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, n INT)"
TYPO = "'snapshot.time-retaind' = '2 h'"
SUGGESTION = "did you mean 'snapshot.time-retained'?"


@pytest.mark.parametrize(
    "script",
    [
        f"{CREATE} WITH ({TYPO})",
        f"CREATE TABLE t WITH ({TYPO}) AS SELECT 1 AS id",
        f"{CREATE}; ALTER TABLE t SET ({TYPO})",
        f"{CREATE}; SELECT * FROM t /*+ OPTIONS({TYPO}) */",
        f"{CREATE}; INSERT INTO t /*+ OPTIONS({TYPO}) */ VALUES (1, 1)",
        f"{CREATE}; INSERT INTO t VALUES (1, 1); UPDATE t /*+ OPTIONS({TYPO}) */ SET n = 2",
        f"{CREATE}; CALL sys.compact(`table` => 't', options => 'snapshot.time-retaind=2 h')",
    ],
)
def test_one_warning_wherever_options_are_given(lake, script):
    assert lake.sql(script).stderr.count(SUGGESTION) == 1


def test_the_warning_comes_with_the_error_that_it_explains(lake):
    message = lake.error("CREATE TABLE t (id INT) WITH ('bucket' = '2', 'bucket_key' = 'id')")
    assert "did you mean 'bucket-key'?" in message


def test_table_conf(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    assert SUGGESTION in source84.sync("--table-conf", "snapshot.time-retaind=2 h")
    assert "did you mean 'write-only'?" in source84.sync("--table-conf", "writeonly=true")


@pytest.mark.parametrize(
    ("script", "warning"),
    [
        ("CREATE TABLE t (n INT) WITH ('merge-engine' = 'aggregation')", "without a primary key"),
        (f"{CREATE} WITH ('fields.n.aggregate-function' = 'sum')", "is aggregation or partial"),
        (f"{CREATE}; ALTER TABLE t SET ('fields.id.sequence-group' = 'n')", "is partial-update"),
    ],
)
def test_an_option_that_the_merge_engine_leaves_idle(lake, script, warning):
    assert lake.sql(script).stderr.count(warning) == 1
    fitting = "'merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum'"
    assert lake.sql(f"DROP TABLE t; {CREATE} WITH ({fitting})").stderr == ""
