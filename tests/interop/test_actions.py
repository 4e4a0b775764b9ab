"""Silt's actions against Paimon's own, which run on Flink with the same command lines."""

import json

import pytest

from actions import binlog_end, command, repeated, run
from harness import Lake, silt, wait_for
from peers import JavaActions
from sync_harness import Source


def shape(text):
    return f"ST_GeomFromText('{text}', 4326)"


# Three values of each.
COLUMNS = {
    "flag TINYINT(1)": ["1", "0", "NULL"],
    "uflag TINYINT(1) UNSIGNED": ["1", "0", "200"],
    "i8 TINYINT": ["-100", "127", "0"],
    "i32 INT NOT NULL": ["-7", "1700000000", "0"],
    "u24 MEDIUMINT UNSIGNED": ["16777215", "0", "1"],
    "ms BIGINT": ["1709168523456", "-1", "NULL"],
    "ns BIGINT": ["1709168523456789012", "0", "1"],
    "u64 BIGINT UNSIGNED": ["~0", "0", "1000"],
    "b1 BIT(1)": ["1", "0", "NULL"],
    "b9 BIT(9)": ["258", "0", "1"],
    "y YEAR": ["2024", "1901", "NULL"],
    "f FLOAT": ["1.1", "1e20", "1e-7"],
    "d DOUBLE": ["100", "-1.5e300", "0.000001"],
    "price DECIMAL(10, 3)": ["10.567", "-10.500", "1200"],
    "fine DECIMAL(20, 10)": ["0.000000012", "0", "1000000"],
    "wide DECIMAL(40, 3)": ["-0.5", "100", "0"],
    "whole DECIMAL(40, 0)": ["-50", "100", "0"],
    "day DATE": ["'2024-12-29'", "'1001-01-01'", "'2021-01-02'"],
    "clock TIME": ["'23:59:58'", "'01:02:00'", "0"],
    "dt DATETIME": ["'2024-02-29 01:02:03'", "'1960-01-01'", "'2022-12-31 12:00'"],
    "dt5 DATETIME(5)": ["'2024-03-31 23:02:03.12345'", "'1960-01-01 00:00:00.5'", "NULL"],
    "ts TIMESTAMP(3) NULL": ["'2024-02-29 01:02:03.1'", "'1980-01-01'", "NULL"],
    "c CHAR(3)": ["'ab'", "'éé'", "'abc'"],
    "s VARCHAR(40)": ["' Straße ǆ ﬁ ᾳ ᾈ\\t'", "'a🙂b İ ΟΔΟΣ Σ'", "NULL"],
    "written VARCHAR(40)": ["'2024-2-9 1:02:03.5'", "'1999-12-31'", "NULL"],
    "body LONGTEXT": ["'é'", "''", "NULL"],
    "bin BINARY(3)": ["'a'", "'abc'", "''"],
    "blobbed BLOB": ["'a'", "''", "'é'"],
    "e ENUM('a', 'b')": ["'b'", "'a'", "NULL"],
    "labels SET('a', 'b', 'c')": ["'a,c'", "''", "'b'"],
    "j JSON": ["""'{"b": [1, 1.5, "x, y"], "aa": {"c": null}}'""", "'[]'", "NULL"],
    "g GEOMETRY": [
        shape("POINT(100 -0.00001234)"),
        shape("POLYGON((0 0,0 10,10 10,10 0,0 0),(1 1,2 1,2 2,1 1))"),
        shape("POLYGON((0 0,10 0,10 10,0 0),(5 1,6 2,6 1,5 1))"),
    ],
    "many GEOMETRY": [
        shape("GEOMETRYCOLLECTION(POINT(1 1),LINESTRING(0.1 1e20,1e-7 116.397128))"),
        shape("MULTIPOINT(1 1,2 2)"),
        shape("MULTIPOLYGON(((0 0,0 1,1 1,0 0)),((5 5,6 6,5 6,5 5)))"),
    ],
}
LETTERS = "G y yy yyyy u Y YYYY Q QQ QQQ M MM MMM MMMM MMMMM L w ww W d dd D DDD E EEEE e ee c eee"
LETTERS += " a H HH k K h hh m mm s ss S SSS SSSSSSSSS A n N 'at' '' [d]"
FOR_TEXT = [
    *(f"{part}({column})" for part in ("year", "month", "day") for column in ("day", "dt5")),
    *(f"{part}({column})" for part in ("hour", "minute", "second") for column in ("ts", "written")),
    *(f"date_format({column},{LETTERS})" for column in ("day", "dt", "dt5", "written")),
    "date_format(ms,yyyy-MM-dd HH:mm:ss.SSS,3)",
    "date_format(ns,yyyyMMdd n,9)",
    "hour(i32,0)",
    "substring(s,2)",
    "substring(s,0,2)",
    "substring(dt,0,10)",
    "substring(dt5,11)",
    "substring(day,5)",
    "substring(price,1)",
    "substring(clock,2)",
    "truncate(c,2)",
    "upper(s)",
    "lower(s)",
    "trim(s)",
    "cast(some text)",
    "cast(42,SMALLINT)",
    "cast(2024-02-29,DATE)",
]
FOR_NUMBERS = [
    "year(i32)",
    "truncate(i8,7)",
    "truncate(i32,10)",
    "truncate(price,10)",
    "truncate(u64,7)",
]
OTHER_MAPPINGS = "tinyint1-not-bool,to-nullable,char-to-string,longtext-to-bytes"


def computed(formulas):
    named = (f"c{i}={formula}" for i, formula in enumerate(formulas))
    return repeated("--computed_column", "chained=substring(c12,3,5)", *named)


VARIANTS = {
    "plain": [*computed(FOR_TEXT + FOR_NUMBERS), "--metadata_column", "table_name,op_ts"],
    "text": [*computed(FOR_TEXT), "--type_mapping", "to-string"],
    "log": ["--type_mapping", OTHER_MAPPINGS, "--sync_primary_keys_from_source_schema", "false"],
}
START = "scan.startup.specific-offset"
NO_TLS = {"jdbc.properties.useSSL": "false"}  # Java would warn of the server's certificate


@pytest.fixture(scope="module")
def java_actions():
    peer = JavaActions()
    yield peer
    peer.close()


def until(java_actions, condition, what):
    def check():
        assert java_actions.process.poll() is None
        return condition()

    wait_for(check, what, timeout=120)


def test_types_values_and_computed_columns_are_javas(mysql57, java_actions, lake, tmp_path):
    with Source(mysql57, lake) as ours:
        theirs = Source(mysql57, Lake(tmp_path / "java"), ours.name)
        ours.execute(f"CREATE TABLE t (id INT PRIMARY KEY, {', '.join(COLUMNS)}) CHARSET utf8mb4")

        def insert(first_key):
            for key, values in enumerate(zip(*COLUMNS.values(), strict=True), first_key):
                ours.execute(f"INSERT INTO t VALUES ({key}, {', '.join(values)})")

        def rows(side, table):
            found = side.lake.rows(f"SELECT * FROM {side.lake_name(table)}")
            for row in found:  # from the binlog, Java spells JSON another way than from a copy
                row["j"] = (
                    row["j"] and row["j"].replace(" ", "") if int(row["id"]) > 3 else row["j"]
                )
            return sorted(found, key=lambda row: int(row["id"]))

        def compare():
            for table, flags in VARIANTS.items():
                run(ours, *flags, table="t", into=table)
                assert list(ours.lake_types(table).items()) == list(
                    theirs.lake_types(table).items()
                )
                expected = rows(ours, table)
                keys = [(row["id"],) for row in expected]
                until(
                    java_actions,
                    lambda t=table, k=keys: sorted(theirs.lake_values(t, "id")) == sorted(k),
                    f"Java to write {table}",
                )
                for our_row, their_row in zip(expected, rows(theirs, table), strict=True):
                    assert our_row == their_row

        insert(1)
        for table, flags in VARIANTS.items():
            java_actions.start(*command(theirs, *flags, table="t", into=table, conf=NO_TLS))
        compare()
        insert(4)
        ours.execute("UPDATE t SET id = 7 WHERE id = 4", "DELETE FROM t WHERE id = 2")
        compare()
        java_actions.cancel()


def test_the_cutover_from_javas_action_and_the_way_back(mysql57, java_actions, current_java, lake):
    """By the steps of docs/migrating.md."""
    flags = ["--table_prefix", "ods_", "--metadata_column", "database_name"]
    flags += ["--primary_keys", "database_name,region,id", "--partition_keys", "region"]
    table = "(id INT PRIMARY KEY, region CHAR(1) NOT NULL, price DECIMAL(8, 2), at DATETIME(3))"
    with Source(mysql57, lake) as first, Source(mysql57, lake, f"{first.name}_2") as second:
        conf = {"database-name": f"{first.name}(_2)?", **NO_TLS}

        def everywhere(*statements):
            for shard in (first, second):
                shard.execute(*statements)

        def expected():
            query = "SELECT DATABASE(), id, region, CAST(price AS CHAR) FROM orders"
            return sorted(first.execute(query) + second.execute(query))

        def stored():
            return sorted(first.lake_values("ods_orders", "database_name, id, region, price"))

        everywhere(f"CREATE TABLE orders {table}")
        for shard in (first, second):
            shard.fill("orders", 100, "n, n % 3, n / 4, NOW(3)")
        java_actions.start(*command(first, *flags, conf=conf))
        until(java_actions, lambda: stored() == expected(), "Java's copy")
        offset = binlog_end(first)  # Java goes past it, so Silt applies some changes again
        everywhere(
            "UPDATE orders SET region = 'x' WHERE id < 10", "DELETE FROM orders WHERE id > 89"
        )
        until(java_actions, lambda: stored() == expected(), "Java's changes")
        java_actions.cancel()
        schema = first.lake_schema("ods_orders")

        everywhere(
            "UPDATE orders SET region = 'y', price = 1 WHERE id BETWEEN 5 AND 20",
            "DELETE FROM orders WHERE id = 50",
            "INSERT INTO orders VALUES (95, 'x', 2, NULL)",
        )
        log = run(first, *flags, conf=conf | offset)
        assert "without a copy" in log and "copying" not in log
        assert first.lake_schema("ods_orders") == schema
        assert stored() == expected()
        read = current_java.read(lake, f"{first.name}.ods_orders")
        columns = ("database_name", "id", "region", "price")
        assert sorted(tuple(row[name] for name in columns) for row in read) == expected()

        everywhere("ALTER TABLE orders ADD COLUMN note TEXT", "UPDATE orders SET note = id")
        run(first, *flags, conf=conf | offset)
        [status] = json.loads(silt("status", lake.path, "--json").stdout)["tables"]
        positions = [shard["position"] for shard in status["sources"]]
        file, position = min((each["file"], each["offset"]) for each in positions)
        back = offset | {f"{START}.file": file, f"{START}.pos": position}
        everywhere(
            "UPDATE orders SET price = 3 WHERE id % 5 = 0", "DELETE FROM orders WHERE id % 7 = 0"
        )
        java_actions.start(*command(first, *flags, conf=conf | back))
        until(java_actions, lambda: stored() == expected(), "Java to go on")
        java_actions.cancel()
        assert all(note == str(key) for key, note in first.lake_values("ods_orders", "id, note"))

        everywhere("UPDATE orders SET price = 4 WHERE id % 10 = 0")
        assert "copying" not in run(first, *flags, conf=conf)  # from where Silt had stopped
        assert stored() == expected()
