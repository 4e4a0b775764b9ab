"""What goes where: databases, exclusions, partitions and merged shards."""

import re

import pytest

from harness import silt
from sync_harness import Source
from sync_load import in_background

SHARDS = r"s\d"
INTO = ["--tables", SHARDS, "--into", "t"]


def test_excluded_columns_reach_no_file_even_when_renamed(source84):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, email TEXT, phone TEXT, n INT)",
        "CREATE TABLE u (id INT PRIMARY KEY, email TEXT, phone TEXT)",
        "CREATE TABLE audit (id INT PRIMARY KEY)",
        "INSERT INTO t VALUES (1, 'private', 'private', 1)",
    )
    flags = ["--exclude-columns", r"EMAIL|t\.phone", "--exclude-tables", "aud.*"]
    flags += ["--table-conf", "file.compression=none"]
    source84.sync(*flags)
    source84.execute(
        "ALTER TABLE t RENAME COLUMN email TO address", "INSERT INTO t VALUES (2, 'private', '', 2)"
    )
    source84.sync(*flags)
    source84.execute("ALTER TABLE t MODIFY n TEXT")
    assert "again" in source84.sync(*flags)
    assert source84.lake_values() == [(1, "1"), (2, "2")]
    assert list(source84.lake_types("u")) == ["id", "phone"]
    assert source84.lake.values(f"USE {source84.name}; SHOW TABLES") == [("t",), ("u",)]
    files = [path for path in source84.lake.path.rglob("*") if path.is_file()]
    assert not [path for path in files if b"private" in path.read_bytes()]


def test_exclusions_that_cannot_be_meant_are_refused(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, email TEXT)")
    assert "no column matches 'mail'" in source84.sync("--exclude-columns", "mail", status=1)
    assert "it is in the key" in source84.sync("--exclude-columns", "id", status=1)
    assert not source84.lake.path.exists()


def test_a_column_is_excluded_later_and_comes_back(source84):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, email TEXT)", "INSERT INTO t VALUES (1, 'a')"
    )
    source84.sync()
    source84.sync("--exclude-columns", "email")
    assert source84.lake_values() == [(1,)]
    source84.sync()
    source84.assert_equal()


def test_rows_move_between_partitions(source84):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, region VARCHAR(9) NOT NULL, n INT)",
        "CREATE TABLE u (id INT PRIMARY KEY)",
        "INSERT INTO t VALUES (1, 'a/b', 1), (2, 'east', 2), (3, 'east', 3)",
    )
    running = source84.start("--partition-keys", "Region")
    source84.execute("UPDATE t SET region = 'west' WHERE id < 3", "DELETE FROM t WHERE id = 3")
    source84.await_equal(running)
    assert source84.lake_schema()["partitionKeys"] == ["region"]
    assert source84.lake_schema("u")["partitionKeys"] == []


@pytest.mark.parametrize("value", ["''", "' '"])
def test_partition_values_without_a_folder_name(source84, value):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, region VARCHAR(9))",
        f"INSERT INTO t VALUES (1, {value}), (2, 'a')",
    )
    source84.sync("--partition-keys", "region")
    source84.execute(f"UPDATE t SET region = IF(id = 1, 'b', {value})")
    source84.sync("--partition-keys", "region")
    source84.assert_equal()


def test_null_is_no_partition_of_a_table_with_a_key(source84):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, day DATE)", "INSERT INTO t VALUES (1, NULL)"
    )
    assert "no value in the partition column 'day'" in source84.sync(
        "--partition-keys", "day", status=1
    )


def test_an_empty_database_is_awaited(source84):
    running = source84.launch(source84.sync_command("--interval", "50ms"))
    running.until_logged("no table to sync yet")
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)")
    source84.await_equal(running)


def test_tables_that_come_and_go_while_they_are_listed(source):
    source.execute("CREATE TABLE a (id INT PRIMARY KEY)", "CREATE TABLE t (id INT PRIMARY KEY)")
    with in_background(
        source,
        lambda cursor, _: [cursor.execute(f"RENAME TABLE {a} TO {b}") for a, b in ("ab", "ba")],
    ):
        for _ in range(10):
            running = source.launch(source.sync_command())
            running.until(lambda log=running: re.search("copying|resuming", log.log), "the start")
            running.kill()


def test_another_database_in_the_lake(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)")
    source84.sync("--database", "ods", "--memory", "256mb")
    assert source84.lake.values("SELECT * FROM ods.t") == [(1,)]


def test_shards_in_databases_that_appear_later(source84):
    create = ["CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)"]
    source84.execute(*create)
    running = source84.start("--databases", f"{source84.name}(_.)?", "--into", "t")
    with Source(source84.server, source84.lake, f"{source84.name}_b") as later:
        later.execute(*create)
        both = [(1, f"{source84.name}.t"), (1, f"{later.name}.t")]
        running.until(lambda: sorted(source84.lake_values()) == both, "the second database")


def test_two_databases_cannot_share_a_table_by_accident(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    with Source(source84.server, source84.lake, f"{source84.name}_b") as other:
        other.execute("CREATE TABLE t (id INT PRIMARY KEY)")
        error = source84.sync("--databases", f"{source84.name}(_.)?", "--database", "ods", status=1)
    assert "--into" in error and not source84.lake.path.exists()


@pytest.fixture
def shards(source84):
    for shard in "s1", "s2":
        source84.execute(
            f"CREATE TABLE {shard} (id INT PRIMARY KEY, n INT NOT NULL, at TIMESTAMP NULL)",
            f"INSERT INTO {shard} VALUES (1, 1, '2024-01-02 03:04:05'), (2, 2, NULL)",
        )
    source84.sync(*INTO)
    return source84


@pytest.mark.parametrize(
    "statement",
    [
        "TRUNCATE {}",
        "ALTER TABLE {} RENAME COLUMN n TO m",
        "ALTER TABLE {} DROP n",
        "ALTER TABLE {} ADD m INT DEFAULT 5",
        "ALTER TABLE {} MODIFY id BIGINT",
        "ALTER TABLE {} MODIFY n VARCHAR(9)",
        "ALTER TABLE {} MODIFY at DATETIME",
        "ALTER TABLE {} DROP PRIMARY KEY, ADD PRIMARY KEY (id, n)",
    ],
)
def test_shards_change_one_after_the_other(shards, statement):
    for shard in "s2", "s1":
        shards.execute(statement.format(shard), "DELETE FROM s1 WHERE id = 2")
        shards.sync(*INTO)
        shards.assert_equal(shards=SHARDS)


def test_shards_rename_a_key_column_one_after_the_other(shards):
    shards.execute("ALTER TABLE s2 RENAME COLUMN id TO k", "ALTER TABLE s2 ADD m INT DEFAULT 5")
    shards.execute("UPDATE s2 SET k = 3 WHERE k = 1")
    assert "'id' until all shards agree" in shards.sync(*INTO)
    shards.verify(*INTO)
    shards.execute("ALTER TABLE s1 RENAME COLUMN id TO k", "DELETE FROM s2 WHERE k = 2")
    assert "again" not in shards.sync(*INTO)
    shards.assert_equal(shards=SHARDS)


def test_one_shards_wider_key_leaves_no_old_rows_of_another(shards):
    running = shards.start(*INTO)
    shards.execute("ALTER TABLE s2 DROP PRIMARY KEY, ADD PRIMARY KEY (id, n)")
    running.until_logged("copied")
    shards.execute("UPDATE s1 SET n = n + 10")
    shards.await_equal(running, shards=SHARDS)


def test_warnings_of_keys_that_merge_and_partition_keys_that_match_nothing(source):
    source.execute(
        "CREATE TABLE t (k VARCHAR(2) CHARSET cp932 PRIMARY KEY)",
        "INSERT INTO t VALUES (x'81E0'), ('?')",
    )
    log = source.sync("--partition-keys", "dya")
    assert "no table has a column 'dya'" in log
    assert "Unicode" not in log
    source.execute("INSERT INTO t VALUES (x'8790')")
    assert "'k' holds characters that Unicode does not tell from others" in source.sync()


@pytest.mark.parametrize(
    ("kind", "twins"),
    [("ENUM('', 'a')", (0, 1)), ("ENUM('a', 'a')", (1, 2)), ("SET('', 'a')", (0, 1))],
)
def test_key_labels_that_read_alike_are_warned_of_by_both_paths(source84, kind, twins):
    source84.execute(
        "SET sql_mode = ''",
        f"CREATE TABLE copied (k {kind} PRIMARY KEY)",
        "CREATE TABLE logged LIKE copied",
        f"CREATE TABLE harmless (k ENUM('a', 'b') PRIMARY KEY, v {kind})",
        "INSERT INTO harmless VALUES (1, 1)",
        f"INSERT INTO copied VALUES ({twins[0]}), ({twins[1]})",
    )
    log = source84.sync()
    assert "copied: the column 'k' holds labels that are empty or repeated" in log
    assert "harmless: the column" not in log
    source84.execute("SET sql_mode = ''", f"INSERT INTO logged VALUES ({twins[0]}), ({twins[1]})")
    assert "logged: the column 'k' holds labels that are empty or repeated" in source84.sync()


def test_shards_that_disagree_on_bytes_and_numbers(shards):
    shards.execute("ALTER TABLE s2 MODIFY n BLOB", "UPDATE s2 SET n = x'ff' WHERE id = 2")
    shards.sync(*INTO)
    assert shards.lake_values(columns="n") == [("31",), ("31",), ("32",), ("ff",)]


@pytest.mark.parametrize("live", [True, False], ids=["live", "restarted"])
@pytest.mark.parametrize(
    "script",
    [
        "ALTER TABLE s2 RENAME s3",
        "INSERT INTO s2 VALUES (3, 3, NULL); DELETE FROM s2 WHERE id = 1; RENAME TABLE s2 TO s3",
        "OPTIMIZE TABLE s2; RENAME TABLE s2 TO s3; CREATE TABLE s2 LIKE s1; DROP TABLE s2",
    ],
    ids=["idle", "written", "name-reused"],
)
def test_a_renamed_shard_is_not_counted_twice_and_a_dropped_one_stays(shards, script, live):
    running = live and shards.start(*INTO)
    shards.execute(*script.split(";"))
    shards.execute("RENAME TABLE s3 TO other, other TO s4")
    if live:
        shards.await_equal(running, shards=SHARDS)
        running.stop()
    shards.sync(*INTO)
    shards.assert_equal(shards=SHARDS)
    silt("verify", shards.url, shards.lake.path, *INTO)
    shards.execute("DROP TABLE s4")
    assert "s4 is gone" in shards.sync(*INTO)
    assert len(shards.lake_values()) == 4


def test_shards_without_a_key(source84):
    source84.execute("CREATE TABLE s1 (n INT)", "CREATE TABLE s2 (n INT)")
    source84.execute("INSERT INTO s1 VALUES (1), (1)", "INSERT INTO s2 VALUES (1), (1)")
    source84.sync(*INTO)
    source84.execute("DELETE FROM s1 LIMIT 1", "INSERT INTO s2 VALUES (1)")
    assert "again" not in source84.sync(*INTO)
    source84.assert_equal(shards=SHARDS)


def test_a_bounded_run_reads_a_shard_again_that_it_gave_up_on_late(source84):
    """The last shard widens the key during the others' copies. The source runs ahead of the lake,
    and often has ended by then."""
    for n in range(6):
        source84.execute(
            f"CREATE TABLE s{n} (id {'BIGINT' if n == 5 else 'INT'} PRIMARY KEY)",
            f"INSERT INTO s{n} VALUES ({n})",
        )
    for run in range(4):
        source84.sync("--into", f"m{run}")
        assert source84.lake_values(f"m{run}", "id") == [(n,) for n in range(6)]
