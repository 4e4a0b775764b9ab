"""`silt mysql_sync_database`, and shards under either action."""

import random

import pytest

from actions import command, repeated, run, tables
from harness import silt
from sync_harness import Source

PLAIN = "CREATE TABLE {} (id INT PRIMARY KEY, n INT)"


@pytest.fixture
def shards(source84):
    """Two more databases whose names extend the first's, and the option that matches all three."""
    server, lake, name = source84.server, source84.lake, source84.name
    with Source(server, lake, f"{name}_a") as a, Source(server, lake, f"{name}_b") as b:
        yield a, b, {"database-name": f"{name}(_.)?"}


def test_tables_are_chosen_and_named(source):
    for table in ("t1", "t2", "t3", "Mapped", "other"):
        source.execute(PLAIN.format(table), f"INSERT INTO {table} VALUES (1, 1)")
    source.execute("CREATE TABLE t4 (id INT NOT NULL UNIQUE)", "CREATE VIEW t5 AS SELECT 1 n")
    flags = ["--including_tables", r"t\d|Mapped", "--excluding-tables", "t3"]
    flags += ["--table_prefix", "ods_", "--table-suffix", "_rt", "--table_mapping", "mapped = m"]
    log = run(source, *flags, "--table_conf", "bucket=2")
    assert "t4 is left out: it has no primary key" in log
    assert tables(source) == ["m", "ods_t1_rt", "ods_t2_rt"]
    assert source.lake_schema("m")["options"] == {"bucket": "2"}
    source.execute("UPDATE t2 SET n = 2", "DELETE FROM Mapped", "INSERT INTO t4 VALUES (1)")
    assert "copying" not in run(source, *flags)
    assert [source.lake_values(table) for table in tables(source)] == [[], [(1, 1)], [(1, 2)]]


def test_databases_are_chosen_and_merged_or_kept_apart(source84, shards):
    a, b, conf = shards
    for key, each in enumerate((source84, a, b)):
        each.execute(PLAIN.format("t"), f"INSERT INTO t VALUES ({key}, 0)")
    log = run(source84, "--excluding_dbs", b.name, conf=conf)
    assert source84.lake_values(columns="id") == [(0,), (1,)]
    assert "replace and delete each other" in log and "database_name,table_name,id" in log

    flags = ["--merge_shards", "false", "--including_dbs", ".*_.", "--table_prefix", "p_"]
    flags += ["--table_prefix_db", f"{a.name}=a_", "--table_suffix_db", f"{b.name.upper()}=_b"]
    assert "each other" not in run(source84, *flags, conf=conf)
    assert tables(source84) == [f"a_{a.name}_t", f"p_{b.name}_t_b", "t"]
    assert source84.lake_values(f"p_{b.name}_t_b") == [(2, 0)]


def test_a_pattern_leaves_out_the_servers_own_databases(source84):
    source84.execute(PLAIN.format("t"))
    run(source84, conf={"database-name": f"{source84.name}|mysq.|sy.|.*_schema"})
    assert tables(source84) == ["t"]


def test_a_new_table_waits_for_a_restart_unless_the_mode_is_combined(source84):
    source84.execute(PLAIN.format("t"))
    running = source84.launch(command(source84, "--interval", "50ms"))
    running.until_logged("following")
    source84.execute(PLAIN.format("late"), "INSERT INTO late VALUES (1, 1)")
    running.until_logged("--mode combined")
    running.stop()
    assert tables(source84) == ["t"]

    running = source84.launch(command(source84, "--interval", "50ms", "--mode", "COMBINED"))
    source84.await_equal(running, "late")
    source84.execute("CREATE TABLE bare (n INT)", PLAIN.format("later"))
    source84.execute("INSERT INTO bare VALUES (1)", "INSERT INTO later VALUES (2, 2)")
    source84.await_equal(running, "later")
    running.until_logged("bare is not synced: it has no primary key")
    running.stop()
    assert tables(source84) == ["late", "later", "t"]


def test_each_table_takes_the_keys_and_formulas_that_it_has_columns_for(source84):
    source84.execute(
        "CREATE TABLE dated (id INT PRIMARY KEY, day DATE NOT NULL)",
        "CREATE TABLE placed (id INT, town VARCHAR(9), PRIMARY KEY (id, town))",
        PLAIN.format("plain"),
        "INSERT INTO dated VALUES (1, '2024-02-29')",
        "INSERT INTO placed VALUES (1, 'Oslo')",
    )
    flags = ["--computed_column", "y=year(day)", "--primary_keys", "id,y", "--partition_keys", "y"]
    flags += ["--multiple_table_partition_keys", "placed=town", "--metadata_column", "table_name"]
    assert "plain has no column 'day'" in run(source84, *flags)
    source84.execute("UPDATE dated SET day = '2025-01-01'")
    run(source84, *flags)
    schemas = [source84.lake_schema(table) for table in ("dated", "placed", "plain")]
    assert [(each["primaryKeys"], each["partitionKeys"]) for each in schemas] == [
        (["id", "y"], ["y"]),
        (["id", "town"], ["town"]),
        (["id"], []),
    ]
    assert source84.lake_values("dated") == [(1, "2025-01-01", 2025, "dated")]
    assert source84.lake_values("placed") == [(1, "Oslo", "placed")]


def test_incompatible_tables_stop_the_action_or_are_left_alone(source84):
    for table in ("fits", "retyped", "short"):
        source84.execute(PLAIN.format(table), f"INSERT INTO {table} VALUES (1, 1)")
    key = "PRIMARY KEY (id) NOT ENFORCED"
    source84.lake.sql(
        f"CREATE DATABASE {source84.name}; USE {source84.name};"
        f"CREATE TABLE fits (id BIGINT, n SMALLINT, extra INT, {key});"
        f"CREATE TABLE retyped (id INT, n DATE, {key}); CREATE TABLE short (id INT, {key})"
    )
    assert "'n' is DATE, and cannot change" in run(source84, status=1)
    assert not source84.snapshots("fits")
    flags = ["--ignore_incompatible", "true"]
    flags += repeated("--table_conf", "merge-engine=first-row", "snapshot.time-retained=2h")
    log = run(source84, *flags)
    assert "retyped is left out" in log and "has no column 'n'" in log
    assert "keeps its merge-engine" in log
    assert source84.lake_schema("fits")["options"] == {"snapshot.time-retained": "2h"}
    assert not source84.snapshots("retyped") and not source84.snapshots("short")
    source84.execute("ALTER TABLE fits ADD m INT", "UPDATE fits SET m = 5", "TRUNCATE retyped")
    run(source84, *flags)
    assert source84.lake_values("fits") == [(1, 1, None, 5)]
    error = run(source84, *flags, "--excluding_tables", "fits", status=1)
    assert "every table that matches is left out" in error


def test_a_catalog_that_ignores_case_gets_lower_case_names(source84):
    source84.execute("CREATE TABLE Été (Id INT PRIMARY KEY, Âge INT)", "INSERT INTO Été SET Id = 1")
    flags = ["--catalog_conf", "case-sensitive=false", "--computed_column", "Ten=truncate(ÂGE,10)"]
    run(source84, *flags)
    source84.execute("ALTER TABLE Été ADD More INT DEFAULT 3", "UPDATE Été SET Âge = 42")
    assert "again" not in run(source84, *flags)
    rows = source84.lake.rows(f"SELECT * FROM {source84.lake_name('été')}")
    assert rows == [{"id": 1, "âge": 42, "ten": 40, "more": 3}]


def test_shards_get_the_union_of_their_columns_with_the_wider_types(source84, shards):
    a, b, conf = shards
    source84.execute(PLAIN.format("unrelated"))
    a.execute("CREATE TABLE s1 (id INT PRIMARY KEY, v VARCHAR(9) NOT NULL, old INT NOT NULL)")
    b.execute("CREATE TABLE s2 (id BIGINT PRIMARY KEY, v VARCHAR(3) NOT NULL, new INT NOT NULL)")
    a.execute("INSERT INTO s1 VALUES (1, 'first', 1)")
    b.execute("INSERT INTO s2 VALUES (5000000000, 'two', 2)")
    flags = ["--metadata_column", "table_name", "--interval", "50ms"]
    running = source84.launch(command(source84, *flags, table=r"s\d", conf=conf))
    running.until_logged("following")
    assert list(source84.lake_types().items()) == [
        ("id", "BIGINT NOT NULL"),
        ("v", "VARCHAR(9) NOT NULL"),
        ("old", "INT"),
        ("new", "INT"),
        ("table_name", "STRING NOT NULL"),
    ]
    a.execute("CREATE TABLE s3 LIKE s1", "INSERT INTO s3 VALUES (3, 'late', 3)", "DELETE FROM s1")
    rows = [(3, "late", 3, None, "s3"), (5000000000, "two", None, 2, "s2")]
    running.until(lambda: source84.lake_values() == rows, rows)
    running.stop()


def test_a_default_in_one_shard_costs_no_deletes(source84):
    for key, table in enumerate(("s1", "s2")):
        source84.execute(PLAIN.format(table) + " COMMENT 'it''s é'")
        source84.execute(f"INSERT INTO {table} VALUES ({key}, 0), ({key + 10}, 0)")
    run(source84, table="s.")
    assert source84.lake_schema()["comment"] == "it's é"
    source84.execute("ALTER TABLE s1 ADD m INT DEFAULT 7", "DELETE FROM s1 WHERE id = 10")
    assert "lack the default of its new column" in run(source84, table="s.")
    assert source84.lake_values() == [(0, 0, None), (1, 0, None), (11, 0, None)]
    silt("reread", source84.lake.path, f"{source84.name}.t")
    run(source84, table="s.")
    assert source84.lake_values() == [(0, 0, 7), (1, 0, None), (11, 0, None)]


def test_deletes_after_ddl_that_needs_a_reread_reach_merged_shards(source):
    shards = range(4)
    for n in shards:
        source.execute(PLAIN.format(f"s{n}"), f"INSERT INTO s{n} VALUES ({n}, 0), (1{n}, 0)")
    run(source, table="s.")
    source.execute(*(f"ALTER TABLE s{n} MODIFY n SMALLINT" for n in shards))
    source.execute("INSERT INTO s0 VALUES (20, 0)", "ALTER TABLE s0 MODIFY n SMALLINT FIRST")
    source.execute(*(f"DELETE FROM s{n} WHERE id = {n}" for n in shards))
    source.execute("ALTER TABLE s1 ADD INDEX (n)", "UPDATE s1 SET id = 21")
    assert run(source, table="s.").count("again:") == len(shards)
    assert source.lake_values() == [(10, 0), (12, 0), (13, 0), (20, 0), (21, 0)]


def test_merged_shards_stay_equal_through_random_changes_and_rereads(source84):
    chance, shards = random.Random(1), range(3)
    for n in shards:
        source84.execute(f"CREATE TABLE s{n} (id INT PRIMARY KEY, n INT, p INT NOT NULL)")
        source84.fill(f"s{n}", 300, f"n * 3 + {n}, 0, n % 3")
    flags = ["--computed_column", "q=truncate(p,2)", "--primary_keys", "id,q"]
    flags += ["--partition_keys", "q", "--interval", "30ms", "--copy-rate", "3000"]
    running = source84.launch(command(source84, *flags, table="s."))
    running.until_logged("following")
    statements = []
    for turn in range(1200):
        n = chance.choice(shards)
        key = chance.randrange(400) * 3 + n
        choices = [
            f"DELETE FROM s{n} WHERE id = {key}",
            f"REPLACE INTO s{n} VALUES ({key}, {turn}, {turn % 7})",
            f"UPDATE s{n} SET p = p + 1, n = {turn} WHERE id = {key}",
        ]
        statements.append(chance.choice(choices))
    for n, turn in zip(shards, (300, 305, 700), strict=True):
        statements.insert(turn, f"ALTER TABLE s{n} MODIFY n SMALLINT")
    source84.execute(*statements)
    rows = sorted(row for n in shards for row in source84.execute(f"SELECT * FROM s{n}"))
    running.until(lambda: source84.lake_values(columns="id, n, p") == rows, "equality")
    running.stop()


def test_shards_that_cannot_merge_are_refused_before_anything_is_written(source84):
    source84.execute(
        PLAIN.format("s1"),
        "CREATE TABLE s2 (id INT PRIMARY KEY, n DATE)",
        "CREATE TABLE s3 (id INT, n INT PRIMARY KEY)",
    )
    assert "s2: its column 'n' is INT" in run(source84, table="s1|s2", status=1)
    assert "the source's is (n)" in run(source84, table="s1|s3", status=1)
    assert not source84.lake.path.exists()


@pytest.mark.parametrize("layout", [[], ["--partition_keys", "table_name"]])
def test_metadata_in_the_key_keeps_shards_apart_also_through_a_reread(source84, layout):
    for table in ("s1", "s2"):
        source84.execute(PLAIN.format(table), f"INSERT INTO {table} VALUES (1, 1), (2, 2)")
    flags = ["--metadata_column", "table_name", "--primary_keys", "table_name,id", *layout]
    assert "each other" not in run(source84, *flags, table="s.")
    source84.execute("DELETE FROM s2 WHERE id = 2", "TRUNCATE s1", "INSERT INTO s1 VALUES (3, 3)")
    assert "only adds" not in run(source84, *flags, table="s.")
    assert source84.lake_values() == [(1, 1, "s2"), (3, 3, "s1")]
    source84.execute("ALTER TABLE s2 ADD m INT DEFAULT 7")
    assert "again" not in run(source84, *flags, table="s.")
    assert source84.lake_values() == [(1, 1, "s2", 7), (3, 3, "s1", None)]
