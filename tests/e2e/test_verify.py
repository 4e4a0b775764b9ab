"""`silt verify` names every kind of difference, raises no false alarm, and repairs."""

import signal

import pytest

from harness import silt
from sync_harness import Source
from sync_load import in_background, open_accounts, transfer


def plant(source, *statements):
    source.execute("SET sql_log_bin = 0, sql_mode = ''", *statements)


def on_lake(source, script):
    source.lake.sql(f"USE {source.name}; {script}")


def test_differences_on_either_side_are_named_and_repaired(source):
    source.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT, s TEXT)", "CREATE TABLE u LIKE t")
    source.fill("t", 100, "n, n, ''")
    source.sync()
    assert source.verify() == [
        "t: equal, 100 rows in MySQL",
        "u: equal, 0 rows in MySQL",
        "2 tables: 2 equal",
    ]
    plant(
        source,
        "UPDATE t SET v = -1, s = ' ' WHERE id = 2",
        "DELETE FROM t WHERE id = 10",
        "INSERT INTO t VALUES (100, 0, '')",
    )
    on_lake(
        source,
        "UPDATE t SET s = CAST(NULL AS STRING) WHERE id = 3; DELETE FROM t WHERE id = 4;"
        "INSERT INTO t VALUES (200, 0, '')",
    )
    source.execute("CREATE TABLE other (id INT PRIMARY KEY) SELECT 1 id")
    assert source.verify("--tables", "t", status=1) == [
        "t: different, 100 rows in MySQL: 6 different",
        "  id=2: differs in v, s",
        "  id=3: differs in s",
        "  id=4: missing from the lake",
        "  id=10: only in the lake",
        "  id=100: missing from the lake",
        "  id=200: only in the lake",
        "  rows by column: v (1), s (2)",
        "1 table: 0 equal, 1 different",
    ]
    lines = source.verify("--exclude-tables", "other|u", "--show", "2", status=1)
    assert lines[1:4] == ["  id=2: differs in v, s", "  id=3: differs in s", "  and 4 more"]

    untouched = source.snapshots("u")
    assert source.verify("--repair")[-1] == "3 tables: 3 equal"
    source.assert_equal("t")
    source.assert_equal("other")
    assert source.snapshots("u") == untouched
    assert "copying" not in source.sync()


def test_missing_and_extra_tables_and_columns(source84):
    for table in ("a", "b", "gone", "lost"):
        source84.execute(f"CREATE TABLE {table} (id INT PRIMARY KEY, x INT, y INT) SELECT 1 id")
    source84.sync()
    plant(source84, "ALTER TABLE a ADD z INT, DROP x, MODIFY y BIGINT", "DROP TABLE gone")
    on_lake(
        source84,
        "ALTER TABLE b RENAME x TO w; UPDATE b SET y = 1; DROP TABLE lost; CREATE TABLE my (n INT)",
    )
    lines = source84.verify(status=1)
    assert [line.split(";")[0] for line in lines] == [
        "a: different, 1 row in MySQL",
        "  column x: only in the lake",
        "  column y: INT in the lake, but MySQL's values need BIGINT",
        "  column z: missing from the lake",
        "b: different, 1 row in MySQL: 1 different",
        "  column w: only in the lake",
        "  column x: missing from the lake",
        "  id=1: differs in y",
        "  rows by column: y (1)",
        "gone: different",
        "  the table is only in the lake",
        "lost: different",
        "  the table is missing from the lake",
        "4 tables: 0 equal, 4 different",
    ]
    assert source84.verify("--repair", status=1)[-1] == "4 tables: 3 equal, 1 different"
    assert source84.verify("--exclude-tables", "gone")[-1] == "3 tables: 3 equal"


def test_rows_without_a_key_are_counted(source84):
    source84.execute("CREATE TABLE t (n INT, s VARCHAR(200))")
    source84.fill("t", 30, "n % 3, NULL")
    source84.sync()
    source84.verify()
    plant(
        source84, "DELETE FROM t WHERE n = 1 LIMIT 2", "INSERT INTO t VALUES (5, REPEAT('é', 200))"
    )
    assert source84.verify(status=1)[:3] == [
        "t: different, 29 rows in MySQL: 3 different",
        "  n=1, s=NULL: 8 in MySQL, 10 in the lake",
        '  n=5, s="' + "é" * 44 + "...: missing from the lake",
    ]
    source84.verify("--repair")
    source84.assert_equal()


def test_shards_of_several_databases(source84):
    other = Source(source84.server, source84.lake, source84.name + "_x")
    with other:
        source84.execute("CREATE TABLE a (id INT PRIMARY KEY, v INT)", "CREATE TABLE b LIKE a")
        other.execute("CREATE TABLE a (id BIGINT PRIMARY KEY, v VARCHAR(9), w DATE)")
        source84.fill("a", 10, "n, n")
        source84.fill("b", 10, "n, n")
        other.fill("a", 10, "n, n, '2024-02-29'")
        flags = ["--databases", source84.name + "(_x)?", "--into", "m", "--database", "lake"]
        source84.sync(*flags)
        assert source84.verify(*flags)[0] == "lake.m: equal, 30 rows in MySQL"
        plant(source84, "UPDATE b SET v = 0 WHERE id = 7")
        source84.lake.sql("UPDATE lake.m SET w = DATE '2024-02-29' WHERE id = 1")
        assert source84.verify(*flags, status=1)[1:4] == [
            "  a, id=1: differs in w",
            "  b, id=1: differs in w",
            "  b, id=7: differs in v",
        ]
        assert source84.verify(*flags, "--tables", "a", status=1)[0].endswith("1 different")
        other.execute("CREATE TABLE c (id INT PRIMARY KEY) SELECT 1 id")
        assert source84.verify(*flags, "--repair")[-2] == "lake.m: equal, 31 rows in MySQL"
        source84.execute("DROP TABLE b")
        assert (
            "b: MySQL has no such table, and the lake has 10"
            in source84.verify(*flags, status=1)[1]
        )


def test_shards_whose_types_have_become_text_by_way_of_wider_ones(source84):
    shards = {
        "a": ("d DECIMAL(6,1), m DATETIME, f FLOAT", "100, '2024-01-01', 0.1"),
        "b": ("d DECIMAL(9,4), m DATETIME(6), f DOUBLE", "0.5, '2024-01-01 00:00:10', 0.1"),
        "c": ("d TEXT, m TEXT, f TEXT", "'1.0', '', ''"),
    }
    for name, (columns, values) in shards.items():
        source84.execute(
            f"CREATE TABLE {name} (id INT PRIMARY KEY, {columns})",
            f"INSERT INTO {name} VALUES (1, {values})",
        )
        source84.sync("--into", "t")
        source84.verify("--into", "t")
    plant(
        source84,
        "UPDATE a SET d = 10, m = '2024-01-01 00:00:01', f = 0.10000001",
        "UPDATE b SET f = 0.10000000149011612",
        "UPDATE c SET d = '1'",
    )
    assert source84.verify("--into", "t", status=1)[1:4] == [
        "  a, id=1: differs in d, m, f",
        "  b, id=1: differs in f",
        "  c, id=1: differs in d",
    ]


def test_excluded_columns_stay_out_of_a_repair(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT, secret INT) SELECT 1 id, 2 secret")
    flags = ["--exclude-columns", "secret"]
    source84.sync(*flags)
    source84.verify()
    plant(source84, "UPDATE t SET v = 1")
    refused = silt("verify", source84.url, source84.lake.path, "--repair", status=1)
    assert "give the --exclude-columns" in refused.stderr
    source84.execute("CREATE TABLE u (id INT PRIMARY KEY)")
    source84.verify("--repair", *flags)
    assert source84.lake_values() == [(1, 1)]
    lines = source84.verify("--exclude-columns", "secret|v", status=1)
    assert lines[1] == "  column v: in the lake, though it is excluded"


def test_a_stopped_sync_is_behind_and_what_it_has_not_seen_is_undecided(source):
    source.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT)")
    source.fill("t", 10, "n, n")
    source.sync()
    source.execute("UPDATE t SET v = 0 WHERE id = 1", "UPDATE t SET id = 20 WHERE id = 2")
    assert source.verify(status=1)[:5] == [
        "t: behind, 10 rows in MySQL: 3 behind",
        "  MySQL has changed since the lake's position, and no sync is running",
        "  id=1: differs in v (behind)",
        "  id=2: only in the lake (behind)",
        "  id=20: missing from the lake (behind)",
    ]
    plant(source, "UPDATE t SET v = 0 WHERE id = 5", "DELETE FROM t WHERE id = 1")
    lines = source.verify(status=1)
    assert lines[0] == "t: different, 9 rows in MySQL: 1 different, 1 undecided, 2 behind"
    assert lines[3:5] == ["  id=5: differs in v", "  id=1: only in the lake (undecided)"]

    source.execute("ALTER TABLE t ADD w INT")
    lines = source.verify(status=1)
    assert lines[0] == "t: undecided, 9 rows in MySQL: 4 undecided"
    assert "  its columns have changed since the lake's position" in lines
    source.verify("--repair")
    source.assert_equal()


def test_a_sync_that_lags_is_waited_for(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT) SELECT 1 id")
    running = source84.start()
    source84.verify()
    running.process.send_signal(signal.SIGSTOP)
    source84.execute("UPDATE t SET v = 1")
    lines = source84.verify("--wait", "0s", status=1)
    assert lines[0] == "t: behind, 1 row in MySQL: 1 behind"
    running.process.send_signal(signal.SIGCONT)
    source84.verify()
    assert source84.lake_values() == [(1, 1)]


def churn(cursor, r):
    """Rows that never rest, and keep coming back to the same values."""
    cursor.execute("UPDATE hot SET n = n + 1, flag = NOT flag")
    cursor.execute("UPDATE toggled SET flag = NOT flag")
    cursor.execute(f"INSERT INTO keyless VALUES ({r.randrange(5)})")
    cursor.execute(f"DELETE FROM keyless WHERE n = {r.randrange(5)} LIMIT 1")
    transfer(cursor, r)


def test_under_load_only_what_is_planted_is_found_and_the_sync_repairs_it(source):
    open_accounts(source)
    source.execute(
        "CREATE TABLE hot (id INT PRIMARY KEY, n INT, flag BOOL, twice INT AS (n * 2))",
        "INSERT INTO hot (id, n, flag) VALUES (1, 0, 0), (2, 0, 1)",
        "CREATE TABLE toggled (id INT PRIMARY KEY, flag BOOL) SELECT 1 id, 0 flag",
        "CREATE TABLE keyless (n INT)",
    )
    running = source.start()
    with in_background(source, churn):
        seen = [source.verify() for _ in range(3)]
        assert all(lines[-1] == "4 tables: 4 equal" for lines in seen)
        assert any("hot: equal, 2 rows in MySQL: 2 changing" in lines for lines in seen)
        plant(source, "UPDATE t SET balance = 1 WHERE id = 0")
        lines = source.verify(status=1)
        assert [line for line in lines if line.startswith(" ")] == [
            "  id=0: differs in balance",
            "  rows by column: balance (1)",
        ]
        source.verify("--repair", "--tables", "t")
    source.await_equal(running)
    assert "reading" in running.stop()


def test_ddl_and_cascades_meanwhile_raise_no_alarm(source):
    source.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, v INT)",
        "CREATE TABLE parent (id INT PRIMARY KEY)",
        "CREATE TABLE child (id INT PRIMARY KEY, "
        "FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)",
    )
    for table, columns in [("t", "n, n"), ("parent", "n"), ("child", "n")]:
        source.fill(table, 100, columns)
    source.start()
    for statement in [
        "ALTER TABLE t ADD w INT DEFAULT 7",
        "ALTER TABLE t CHANGE v renamed TEXT",
        "DELETE FROM parent WHERE id < 10",
        "CREATE TABLE later (id INT PRIMARY KEY) SELECT id FROM t",
        "TRUNCATE t",
    ]:
        source.execute(statement)
        source.verify()


def test_a_cascade_is_a_difference_once_the_sync_has_let_it_pass(source84):
    source84.execute(
        "CREATE TABLE parent (id INT PRIMARY KEY) SELECT 1 id",
        "CREATE TABLE child (id INT PRIMARY KEY, "
        "FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)",
        "INSERT INTO child VALUES (1)",
    )
    source84.sync()
    source84.execute("DELETE FROM parent")
    lines = source84.verify(status=1)
    assert lines[0].startswith("child: undecided") and "foreign keys" in lines[1]
    source84.sync("--approve-rereads", status=1)
    assert source84.verify(status=1)[1] == "  id=1: only in the lake"
    source84.verify("--repair")


@pytest.mark.parametrize("flags", [["--tables", "t"], ["--into", "t"]], ids=["table", "shards"])
def test_a_running_sync_repairs_columns_that_were_altered_in_the_lake(source84, flags):
    for table in "tu":
        source84.execute(f"CREATE TABLE {table} (id INT PRIMARY KEY, v INT) SELECT 1 id, 2 v")
    running = source84.start(*flags)
    on_lake(source84, "ALTER TABLE t DROP v; ALTER TABLE t ADD w INT; UPDATE t SET w = 1")
    lines = source84.verify(*flags, "--repair")
    assert any(line.endswith("column v: missing from the lake") for line in lines)
    source84.assert_equal(shards="--into" in flags and "t|u")
    running.stop()


def test_a_repair_allows_a_reread_that_waits(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY) SELECT 1 id")
    running = source84.start("--approve-rereads")
    source84.execute("TRUNCATE t")
    running.until_logged("stands still")
    lines = source84.verify(status=1)
    assert lines[0].startswith("t: undecided") and "TRUNCATE" in lines[1]
    source84.verify("--repair")
    assert source84.lake_values() == []
    running.stop()


def test_tables_that_another_command_or_server_filled_are_not_touched(source84, mysql57):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)", "CREATE TABLE u LIKE t")
    source84.action()
    source84.sync("--tables", "u")
    before = source84.snapshots("t"), source84.snapshots("u")
    assert "Paimon's type mapping" in source84.verify("--repair", status=1)[1]
    with Source(mysql57, source84.lake, source84.name) as stranger:
        stranger.execute("CREATE TABLE u (id INT PRIMARY KEY) SELECT 1 id")
        lines = stranger.verify("--tables", "u", "--repair", status=1)
        assert lines[0].startswith("u: undecided") and "another MySQL server" in lines[1]
    assert (source84.snapshots("t"), source84.snapshots("u")) == before


def test_a_damaged_table_does_not_stop_the_others(source84):
    for table in ("a.|b", "c"):
        source84.execute(f"CREATE TABLE `{table}` (`i``d` INT PRIMARY KEY) SELECT 1 `i``d`")
    source84.sync()
    next(source84.lake.table_path("c", source84.name).glob("bucket-0/*")).write_text("damaged")
    plant(source84, "DELETE FROM `a.|b`")
    lines = source84.verify(status=1)
    assert lines[1:3] == ["  i`d=1: only in the lake", "c: undecided"] and "bucket-0" in lines[3]


@pytest.mark.parametrize("flags", [["--show", "-1"], ["--wait", "soon"], ["--tables", "("]])
def test_wrong_usage(lake, flags):
    silt("verify", "mysql://user@127.0.0.1:1/shop", lake.path, *flags, status=2)
