"""The actions' computed and metadata columns, type mappings, and tables without a key.
tests/interop/test_actions.py compares the values with those of Paimon's own action."""

import datetime

import pytest

from actions import command, repeated, run
from harness import silt


def computed(*formulas):
    return repeated("--computed_column", *formulas)


def test_an_update_moves_a_row_between_computed_partitions(source):
    source.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, at DATETIME NOT NULL)",
        "INSERT INTO t VALUES (1, '2024-01-31 23:59:59'), (2, '2024-01-01'), (3, '2024-01-02')",
    )
    flags = [*computed("pt=date_format(at,yyyy-MM)"), "--partition_keys", "pt"]
    error = run(source, *flags, table="t", status=1)
    assert "add the partition columns to the primary key" in error
    flags += ["--primary_keys", "pt,id"]
    run(source, *flags, table="t")
    source.execute("UPDATE t SET at = at + INTERVAL 1 SECOND", "DELETE FROM t WHERE id = 3")
    assert "copying" not in run(source, *flags, table="t")
    assert source.lake_values(columns="id, pt") == [(1, "2024-02"), (2, "2024-01")]
    assert (source.lake.table_path("t", source.name) / "pt=2024-02").is_dir()


def test_a_new_or_changed_formula_reaches_the_earlier_rows(source84):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(9))", "INSERT INTO t VALUES (1, 'Ab')"
    )
    run(source84, table="t")
    for formula, value in [("c=upper(s)", "AB"), ("c=lower(s)", "ab")]:
        assert "again" in run(source84, *computed(formula), table="t")
        assert source84.lake_values() == [(1, "Ab", value)]
    assert "again" not in run(source84, *computed("c = LOWER( s )"), table="t")
    source84.execute("ALTER TABLE t DROP s", "INSERT INTO t VALUES (2)")
    assert "so its 'c' is NULL" in run(source84, *computed("c=lower(s)"), table="t")
    assert source84.lake_values() == [(1, "Ab", "ab"), (2, None, None)]


def test_formulas_that_do_not_fit_the_table_are_named(source84):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9), at DATETIME, small TINYINT)",
        "INSERT INTO t VALUES (1, 'ab', NULL, -128)",
    )
    for formula, message in [
        ("c=upper(nmae)", "did you mean 'name'"),
        ("name=upper(id)", "upper takes a text, and 'id' is INT"),
        ("at=now()", "two columns named 'at'"),
        ("c=year(id,4)", "no precision 4"),
        ("c=year(at,3)", "with a precision, a whole number"),
        ("c=date_format(at,yyyy-bb)", "bb is not supported"),
        ("c=substring(name,2,1)", "at least 3"),
        ("c=substring(at,11)", "needs an end"),
        ("c=truncate(id,0)", "at least 1"),
        ("c=cast(x,INT)", "'x' is not a value of the type INT"),
    ]:
        assert message in run(source84, *computed(formula), table="t", status=1)
    assert not source84.lake.path.exists()
    for formula, message in [
        ("a=substring(name,0,3)", "'ab' is shorter than 3"),
        ("b=year(name)", "'ab' is not a value"),
        ("c=truncate(small,10)", "too small for TINYINT"),
    ]:
        assert message in run(source84, *computed(formula), table="t", status=1)


def test_metadata_tells_where_and_when(source):
    source.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)")
    flags = repeated("--metadata_column", "op_ts", "database_name,table_name")
    flags += ["--metadata_column_prefix", "_"]
    run(source, *flags, table="t")
    source.execute(
        "SET timestamp = 1700000000",
        "INSERT INTO t VALUES (2)",
        "SET timestamp = 1700000060",
        "XA START 'stamp'",
        "INSERT INTO t VALUES (3), (4)",
        "XA END 'stamp'",
        "XA PREPARE 'stamp'",
        "XA COMMIT 'stamp'",
    )
    run(source, *flags, table="t")
    times = ["1970-01-01 00:00:00", "2023-11-14 22:13:20", *["2023-11-14 22:14:20"] * 2]
    assert source.lake_values(columns="id, _op_ts, _database_name, _table_name") == [
        (key, f"{time}.000", source.name, "t") for key, time in enumerate(times, 1)
    ]


def test_now_reads_the_local_clock_and_is_warned_of_in_a_key(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)")
    flags = [*computed("y=year(at)", "at=now()"), "--primary_keys", "id,y", "--once"]
    zone = datetime.timezone(datetime.timedelta(hours=9))
    before = datetime.datetime.now(zone).replace(microsecond=0)
    log = silt(*command(source84, *flags, table="t"), env={"TZ": "Asia/Tokyo"}).stderr
    [(_, at, year)] = source84.lake_values()
    moment = datetime.datetime.fromisoformat(at).replace(tzinfo=zone)
    assert before <= moment <= datetime.datetime.now(zone) and year == moment.year
    assert "'y' in its key, which tells when a row changed" in log


def test_mappings_that_steer_evolution(source84):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, d DECIMAL(4, 1), n INT)",
        "INSERT INTO t VALUES (1, 1.5, 7)",
    )
    run(source84, table="t")
    source84.execute("ALTER TABLE t MODIFY d DECIMAL(9, 3), MODIFY n VARCHAR(9)")
    source84.execute("INSERT INTO t VALUES (2, 2.25, 'x')")
    assert "allow-non-string-to-string" in run(source84, table="t", status=1)
    flags = ["--type_mapping", "decimal_no_change,allow-non-string-to-string"]
    run(source84, *flags, table="t")
    assert list(source84.lake_types().values()) == ["INT NOT NULL", "DECIMAL(4, 1)", "STRING"]
    assert source84.lake_values() == [(1, "1.5", "7"), (2, "2.3", "x")]
    source84.execute("INSERT INTO t VALUES (3, 1000, 'y')")
    assert "DECIMAL(4, 1)" in run(source84, *flags, table="t", status=1)


def test_to_string_damages_nothing_in_silence(source84):
    source84.execute(
        "CREATE TABLE t (id VARBINARY(2) PRIMARY KEY, b BLOB, span TIME, f FLOAT)",
        "INSERT INTO t VALUES ('a', x'61ff', '-30:00:00', 1.1)",
    )
    flags = ["--type_mapping", "to-string"]
    assert "stores as U+FFFD" in run(source84, *flags, table="t")
    source84.execute("ALTER TABLE t MODIFY f DOUBLE")
    run(source84, *flags, table="t")
    assert source84.lake_values() == [("a", "a\ufffd", "-30:00:00", "1.100000023841858")]
    source84.execute("INSERT INTO t (id) VALUES (x'ff')")
    assert "in the key and holds bytes" in run(source84, *flags, table="t", status=1)


@pytest.mark.parametrize("exists", [False, True])
def test_a_table_without_a_key_appends_and_is_not_copied_twice_unasked(source84, exists):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1), (2, 2)"
    )
    flags = [] if exists else ["--sync_primary_keys_from_source_schema", "false"]
    if exists:
        name = source84.name
        source84.lake.sql(f"CREATE DATABASE {name}; CREATE TABLE {name}.t (id INT, n INT)")
    run(source84, *flags, table="t")
    source84.execute(
        "UPDATE t SET n = 3 WHERE id = 1",
        "DELETE FROM t WHERE id = 2",
        "ALTER TABLE t ADD m INT DEFAULT 9",
        "INSERT INTO t (id) VALUES (4)",
    )
    run(source84, *flags, table="t")
    log = [(1, 1, None), (1, 3, None), (2, 2, None), (4, None, 9)]
    assert source84.lake_schema()["primaryKeys"] == []
    assert sorted(source84.lake_values(), key=repr) == log
    source84.execute("TRUNCATE t", "INSERT INTO t VALUES (5, 5, 5)")
    assert "silt reread" in run(source84, *flags, table="t", status=1)
    silt("reread", source84.lake.path, f"{source84.name}.t")
    assert "adds to the rows it holds" in run(source84, *flags, table="t")
    assert sorted(source84.lake_values(), key=repr) == [*log, (5, 5, 5)]


def test_a_row_that_is_inserted_during_the_copy_is_appended_once(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    source84.fill("t", 1000, "n")
    flags = ["--sync_primary_keys_from_source_schema", "false", "--interval", "50ms"]
    running = source84.launch(command(source84, *flags, "--copy-rate", "1500", table="t"))
    running.until_logged("copying")
    source84.execute("INSERT INTO t VALUES (5000)")
    source84.await_equal(running)
    running.stop()
    source84.assert_equal()


def test_options_that_only_tune_flink_are_named(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, flag TINYINT(1))")
    conf = {"connection.pool.size": 5, "jdbc.properties.tinyInt1isBit": "false"}
    words = command(source84, "--once", table="t", conf=conf)
    at = words.index("--warehouse")
    words[at : at + 2] = ["--catalog_conf", f"warehouse={words[at + 1]}"]
    assert "connection.pool.size has no effect" in silt(*words).stderr
    assert source84.lake_types()["flag"] == "TINYINT"


START = "--warehouse w --database d --mysql_conf hostname=127.0.0.1 --mysql_conf port=1 "
START += "--mysql_conf username=u --mysql_conf database-name=d"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--including_table a", "did you mean --including_tables?"),
        ("--excluding_dbs (", "not a regular expression"),
        ("--mode combine", "did you mean combined?"),
        ("--merge_shards maybe", "--merge_shards"),
        ("--metadata_column opts", "did you mean op_ts?"),
        ("--type_mapping to-sting", "did you mean to-string?"),
        ("--table_mapping a", "KEY=VALUE"),
        ("--computed_column y=yaer(d)", "did you mean year?"),
        ("--computed_column year(d)", "NAME=FUNCTION(ARGUMENTS)"),
        ("--computed_column y=upper(trim(s))", "may use another"),
        ("--computed_column y=truncate(n)", "truncate(COLUMN, WIDTH)"),
        ("--computed_column a=trim(b) --computed_column b=trim(a)", "depends on itself"),
        ("--mysql_conf scan.startup.mode=latest-ofset", "did you mean latest-offset?"),
        ("--mysql_conf scan.startup.mode=specific-offset", "needs an offset"),
        ("--mysql_conf scan.startup.mode=timestamp", "timestamp-millis"),
        ("--mysql_conf scan.startup.specific-offset.gtidset=x", "gtid-set?"),
        ("--mysql_conf table-name=t", "--including_tables"),
        ("--mysql_conf heartbeat.intervall=1s", "did you mean heartbeat.interval?"),
        ("--mysql_conf debezium.column.exclude.list=a.b.c", "does not support this option"),
    ],
)
def test_wrong_usage_is_named(flags, message):
    assert message in silt("mysql-sync-database", *f"{START} {flags}".split(), status=2).stderr
