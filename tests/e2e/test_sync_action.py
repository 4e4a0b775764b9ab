"""`silt mysql_sync_table`: Paimon's flags, types and lenient evolution."""

from harness import silt
from sync_harness import Source
from tools.mysql_server import MySQLServer


def test_one_table_follows_inserts_updates_deletes_and_new_columns(mysql, lake):
    with Source(mysql, lake, "campus") as campus:
        campus.execute(
            "CREATE TABLE staff (id int auto_increment primary key, name varchar(10), "
            "pay decimal(10,2))",
            "INSERT INTO staff (name, pay) VALUES ('ann', 10.5), ('bo', 20), ('cy', 30)",
        )
        running = campus.launch(campus.action_command("--primary_keys", "id", table="staff"))
        running.until_logged("following")

        def await_rows(*rows):
            query = "select * from campus.staff order by id"
            running.until(lambda: lake.values(query) == list(rows), rows)

        await_rows((1, "ann", "10.50"), (2, "bo", "20.00"), (3, "cy", "30.00"))
        campus.execute(
            "INSERT INTO staff (name, pay) VALUES ('di', 40)",
            "UPDATE staff SET pay = 21 WHERE id = 2",
            "DELETE FROM staff WHERE id = 3",
        )
        await_rows((1, "ann", "10.50"), (2, "bo", "21.00"), (4, "di", "40.00"))
        campus.execute(
            "alter table staff add phone varchar(20)",
            "UPDATE staff SET phone = '555' WHERE id = 4",
            "ALTER TABLE staff MODIFY name varchar(30)",
            "UPDATE staff SET name = 'bo, with a longer name' WHERE id = 2",
        )
        await_rows(
            (1, "ann", "10.50", None),
            (2, "bo, with a longer name", "21.00", None),
            (4, "di", "40.00", "555"),
        )
        assert lake.values("USE campus; SHOW TABLES") == [("staff",)]
        assert campus.lake_types("staff") == {
            "id": "INT NOT NULL",
            "name": "VARCHAR(30)",
            "pay": "DECIMAL(10, 2)",
            "phone": "VARCHAR(20)",
        }
        assert "again" not in running.stop()


def test_types_are_paimons_by_both_paths(source):
    columns = {
        "flag TINYINT(1)": ("BOOLEAN", "1", True),
        "b1 BIT(1)": ("BOOLEAN", "b'1'", True),
        "b9 BIT(9)": ("BINARY(2)", "b'100000010'", "0102"),
        "u8 TINYINT UNSIGNED": ("SMALLINT", "255", 255),
        "u24 MEDIUMINT UNSIGNED": ("BIGINT", "16777215", 16777215),
        "u64 BIGINT UNSIGNED": ("DECIMAL(20, 0)", "~0", str(2**64 - 1)),
        "y YEAR": ("INT", "2024", 2024),
        "wide DECIMAL(40,1)": ("STRING", "-0.5", "-0.5"),
        "clock TIME": ("TIME(0)", "'23:59:58'", "23:59:58"),
        "dt DATETIME NOT NULL": (
            "TIMESTAMP(0) NOT NULL",
            "'2024-02-29 01:02:03'",
            "2024-02-29 01:02:03",
        ),
        "ts TIMESTAMP(3) NULL": (
            "TIMESTAMP(3)",
            "'2024-07-01 12:00:00.125'",
            "2024-07-01 08:00:00.125",
        ),
        "c CHAR(3)": ("CHAR(3)", "'abc'", "abc"),
        "bin BINARY(3)": ("VARBINARY(3)", "x'ff'", "ff0000"),
        "e ENUM('a','b')": ("STRING", "'b'", "b"),
        "s SET('a','b','c')": ({"type": "ARRAY", "element": "STRING"}, "'a,c'", ["a", "c"]),
    }
    types, literals, values = zip(*columns.values(), strict=True)
    source.execute(f"CREATE TABLE t (id INT PRIMARY KEY, {', '.join(columns)})")
    for key in (1, 2):
        source.execute(
            "SET time_zone = '+00:00'", f"INSERT INTO t VALUES ({key}, {', '.join(literals)})"
        )
        log = source.action(**{"server-time-zone": "America/New_York"})
    assert "copying" not in log
    assert tuple(source.lake_types().values())[1:] == types
    assert source.lake_values() == [(1, *values), (2, *values)]


def test_type_mapping_options(source84):
    source84.execute(
        "CREATE TABLE t (id BIGINT UNSIGNED PRIMARY KEY, state TINYINT(1) NOT NULL, c CHAR(2), "
        "body LONGTEXT, span TIME)",
        "INSERT INTO t VALUES (1, 7, 'ab', 'é', '-30:00:00')",
    )
    error = source84.action(status=1)
    assert "'span'" in error and "time-to-string" in error and "tinyint1-not-bool" in error

    source84.lake.path = source84.lake.path.with_name("second")
    mapping = (
        "tinyint1-not-bool,to-nullable,char-to-string,longtext-to-bytes,"
        "bigint-unsigned-to-bigint,time-to-string"
    )
    source84.action("--type_mapping", mapping)
    types = ["BIGINT NOT NULL", "TINYINT", "STRING", "BYTES", "STRING"]
    assert list(source84.lake_types().values()) == types
    assert source84.lake_values() == [(1, 7, "ab", "c3a9", "-30:00:00")]
    source84.execute("INSERT INTO t (id, state) VALUES (~0, 0)")
    assert "too large for BIGINT" in source84.action("--type_mapping", mapping, status=1)


def test_evolution_only_adds_and_widens(source84):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, gone INT NOT NULL, old VARCHAR(5), day DATE NOT NULL)",
        "INSERT INTO t VALUES (1, 10, 'one', '2024-01-01')",
    )
    source84.action()
    source84.execute(
        "SET sql_mode = ''",
        "ALTER TABLE t DROP gone, CHANGE old new VARCHAR(5), ADD first INT FIRST",
        "INSERT INTO t VALUES (0, 2, 'two', '0000-00-00')",
    )
    assert "the source has no column 'gone'" in source84.action()
    assert list(source84.lake_types()) == ["id", "gone", "old", "day", "first", "new"]
    assert source84.lake_values() == [
        (1, 10, "one", "2024-01-01", None, None),
        (2, None, None, None, 0, "two"),
    ]
    source84.execute("SET sql_mode = ''", "ALTER TABLE t MODIFY first VARCHAR(5)")
    assert "'first' is INT, and cannot change" in source84.action(status=1)


def test_widening_pads_nothing(source84):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, c CHAR(3), bits BIT(17), n INT UNSIGNED)",
        "INSERT INTO t VALUES (1, 'a', 258, 7)",
    )
    source84.action()
    source84.execute("ALTER TABLE t MODIFY c CHAR(5), MODIFY n BIGINT UNSIGNED")
    assert "again" not in source84.action()
    assert source84.lake_values() == [(1, "a", "000102", "7")]
    source84.execute("ALTER TABLE t MODIFY bits BIT(9)")
    source84.action()
    assert source84.lake_values() == [(1, "a", "0102", "7")]


def test_a_name_that_passes_to_another_column_is_warned_of(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, n INT, m INT)")
    source84.action()
    source84.execute("ALTER TABLE t ADD fresh INT, RENAME COLUMN m TO k")
    assert "to another column" not in source84.action()
    source84.execute("ALTER TABLE t DROP n, ADD n INT")
    assert "the name 'n' to another column" in source84.action()


def test_a_boolean_key_does_not_merge_rows(source84):
    source84.execute(
        "CREATE TABLE t (id INT, kind TINYINT(1), PRIMARY KEY (id, kind))",
        "INSERT INTO t VALUES (1, 1), (1, 2)",
    )
    error = source84.action(status=1)
    assert "would merge rows" in error and "tinyint1-not-bool" in error


def test_a_timestamp_key_in_a_repeated_hour_is_warned_of(source84):
    zone = {"server-time-zone": "America/New_York"}
    insert = "INSERT INTO t VALUES ('2024-11-03 {}:30:00+00:00')"
    source84.execute("CREATE TABLE t (at TIMESTAMP PRIMARY KEY)", insert.format("05"))
    assert "share a key" not in source84.action(**zone)
    source84.execute(insert.format("06"))
    assert "share a key" in source84.action(**zone)
    source84.action(**{"server-time-zone": "UTC"})
    source84.assert_equal()


def test_this_machines_zone_stands_for_the_servers_only_if_they_agree_all_year(lake, monkeypatch):
    monkeypatch.setenv("TZ", "Europe/London")
    with MySQLServer("5.7") as server, Source(server, lake) as source:
        source.execute(
            "CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP NULL)",
            "INSERT INTO t VALUES (1, '2024-01-01 12:00:00'), (2, '2024-07-01 12:00:00')",
        )
        command = source.action_command("--once")
        # One of these has London's offset today.
        for zone in ("UTC", "Africa/Lagos"):
            assert "set server-time-zone" in silt(*command, env={"TZ": zone}).stderr
        assert "set server-time-zone" not in silt(*command, env={"TZ": "Europe/London"}).stderr
        assert source.lake_values() == [(1, "2024-01-01 12:00:00"), (2, "2024-07-01 12:00:00")]


def test_rows_move_between_partitions(source84):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, region VARCHAR(5) NOT NULL, n INT)",
        "INSERT INTO t VALUES (1, 'north', 1), (2, 'south', 2)",
    )
    flags = [
        "--primary_keys",
        "id,region",
        "--partition_keys",
        "region",
        "--table_conf",
        "bucket=2",
    ]
    source84.action(*flags)
    source84.execute(
        "UPDATE t SET region = 'south' WHERE id = 1", "UPDATE t SET n = 3 WHERE id = 2"
    )
    source84.action(*flags)
    source84.assert_equal()
    assert (source84.lake.table_path("t", source84.name) / "region=south").is_dir()
    assert "primary keys are (id, region)" in source84.action("--primary_keys", "id", status=1)


def test_the_source_takes_the_targets_key_while_the_sync_is_stopped(source84):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL)", "INSERT INTO t VALUES (1, 1)"
    )
    source84.action("--primary_keys", "id,n")
    source84.execute(
        "UPDATE t SET n = 2", "ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (id, n)"
    )
    source84.action("--primary_keys", "id,n")
    source84.assert_equal()


def test_a_table_without_a_key_takes_the_one_that_is_named(source84):
    source84.execute("CREATE TABLE t (code INT, n INT)", "INSERT INTO t VALUES (1, 1), (2, 2)")
    assert "no primary key" in source84.action(status=1)
    source84.action("--primary_keys", "code")
    source84.execute("UPDATE t SET code = 3 WHERE code = 1")
    source84.action("--primary_keys", "code")
    source84.assert_equal()


def test_rows_that_an_existing_table_held_are_kept(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1)")
    source84.lake.sql(
        f"CREATE DATABASE {source84.name}; USE {source84.name};"
        "CREATE TABLE t (id BIGINT, n BIGINT, PRIMARY KEY (id) NOT ENFORCED);"
        "INSERT INTO t VALUES (1, 0), (9, 9)"
    )
    assert "only adds and updates" in source84.action()
    assert source84.lake_values() == [(1, 1), (9, 9)]
