"""Reading MySQL through 'connector' = 'mysql-cdc'."""

import random

from mysql_sql import STREAMING, declare, start, until_stored
from proxy import Proxy

STOCK = "id INT, item STRING, PRIMARY KEY (id) NOT ENFORCED"
ONCE = {"scan.startup.mode": "snapshot"}


def create_stock(source, table="t", rows="(1, 'bolt'), (2, 'nut')"):
    source.execute(f"CREATE TABLE {table} (id INT PRIMARY KEY, item VARCHAR(9))")
    source.execute(f"INSERT {table} VALUES {rows}")


def test_a_query_gives_the_rows_and_then_each_change(source):
    create_stock(source)
    query = start(source, declare(source, STOCK.replace("item", "ITEM")) + "SELECT * FROM feed")
    query.until_folded((1, "bolt"), (2, "nut"))
    source.execute("UPDATE t SET item = 'pin' WHERE id = 1", "DELETE FROM t WHERE id = 2")
    query.until_folded((1, "pin"))
    assert query.changes[2:] == [("-U", 1, "bolt"), ("+U", 1, "pin"), ("-D", 2, "nut")]
    source.execute(
        "ALTER TABLE t ADD phone INT FIRST, MODIFY id BIGINT", "UPDATE t SET id = 3, phone = 1"
    )
    query.until_folded((3, "pin"))
    source.execute("TRUNCATE t", "INSERT t VALUES (0, 4, 'nail')")
    query.until_folded((4, "nail"))
    source.execute("ALTER TABLE t DROP item", "INSERT t VALUES (0, 5)")
    query.until_folded((4, "nail"), (5, None))
    assert "has no column 'ITEM', so it reads NULL" in query.log
    source.execute("ALTER TABLE t ADD item CHAR(4) DEFAULT 'tack'")
    query.until_folded((4, "tack"), (5, "tack"))
    source.execute("INSERT t VALUES (0, 3000000000, '')")
    assert f"{source.name}.t, column 'id': '3000000000' does not fit" in query.wait(1)


def test_shards_that_share_keys_keep_all_their_rows(source84):
    create_stock(source84, "s_1")
    create_stock(source84, "s_2", "(1, 'pin')")
    columns = STOCK + ", shard STRING METADATA FROM 'table_name' VIRTUAL"
    query = start(source84, declare(source84, columns, table=r"s_\d") + "SELECT * FROM feed")
    query.until_folded((1, "bolt", "s_1"), (2, "nut", "s_1"), (1, "pin", "s_2"))
    source84.execute("TRUNCATE s_1", "RENAME TABLE s_2 TO s_3")
    create_stock(source84, "s_4", "(1, 'nail')")
    query.until_folded((1, "pin", "s_3"), (1, "nail", "s_4"))


def test_a_table_without_a_key_counts_equal_rows(source84):
    source84.execute("CREATE TABLE t (a INT, b INT)", "INSERT t VALUES (1, 1), (1, 1), (1, 2)")
    query = start(source84, declare(source84, "a INT") + "SELECT * FROM feed")
    query.until_folded((1,), (1,), (1,))
    source84.execute(
        "ALTER TABLE t ADD c INT DEFAULT 5", "DELETE FROM t LIMIT 1", "UPDATE t SET a = 2 LIMIT 1"
    )
    query.until_folded((1,), (2,))


def test_values_take_their_declared_types_or_are_refused(source84, lake):
    cases = [
        ("TINYINT(1)", "1", "BOOLEAN", True),
        ("TINYINT(1)", "5", "TINYINT", 5),
        ("BIT(1)", "1", "BOOLEAN", True),
        ("BIT(12)", "258", "BINARY(2)", "0102"),
        ("BIGINT UNSIGNED", "18446744073709551615", "DECIMAL(20, 0)", "18446744073709551615"),
        ("BIGINT", "7", "INT", 7),
        ("DECIMAL(10, 2)", "1.1", "DOUBLE", 1.1),
        ("DECIMAL(50, 4)", "1.5", "DECIMAL(5, 1)", "1.5"),
        ("INT", "7", "STRING", "7"),
        ("TIME(6)", "'12:00:01.250'", "TIME(3)", "12:00:01.250"),
        ("DATETIME(6)", "'2024-02-29 12:00:00'", "TIMESTAMP(0)", "2024-02-29 12:00:00"),
        ("TIMESTAMP", "'2024-02-29 12:00:00'", "TIMESTAMP(0)", "2024-02-29 20:00:00"),
        ("TIMESTAMP", "'2024-02-29 12:00:00'", "TIMESTAMP_LTZ(0)", "2024-02-29 12:00:00"),
        ("SET('a', 'b')", "'a,b'", "ARRAY<STRING>", ["a", "b"]),
        ("CHAR(3)", "'é'", "CHAR(3)", "é"),
        ("YEAR", "2024", "INT", 2024),
        ("BIT(12)", "258", "INT", 258),
    ]
    names = [f"c{i}" for i in range(len(cases))]
    stored, values, declared, expected = zip(*cases, strict=True)
    source84.execute(
        f"CREATE TABLE t ({', '.join(map(' '.join, zip(names, stored, strict=True)))})",
        "SET time_zone = '+00:00'",
        f"INSERT t VALUES ({', '.join(values)})",
    )
    options = ONCE | {"server-time-zone": "Asia/Shanghai"}

    def select(columns):
        return declare(source84, columns, options=options) + "SELECT * FROM feed"

    everything = ", ".join(map(" ".join, zip(names, declared, strict=True)))
    assert lake.values(select(everything)) == [expected]
    for column, value in [
        ("c1 BOOLEAN", "5"),
        ("c4 BIGINT", "18446744073709551615"),
        ("c6 INT", "1.10"),
        ("c9 TIME(0)", "12:00:01.250000"),
        ("c13 VARCHAR(2)", "a,b"),
    ]:
        assert f"column '{column.split()[0]}': '{value}' does not fit" in lake.error(select(column))
    assert "cannot be read in batch mode" in lake.error(
        declare(source84, "c0 INT") + "SELECT * FROM feed"
    )
    assert "did you mean 'c16'?" in lake.error(STREAMING + select("c1666 INT"))


def test_changes_from_now_on_come_as_rows_with_their_metadata(source84, lake):
    create_stock(source84)
    options = {
        "scan.startup.mode": "latest-offset",
        "scan.read-changelog-as-append-only.enabled": "true",
    }
    columns = "item STRING, row_kind STRING METADATA, op_ts TIMESTAMP_LTZ(3) METADATA"
    columns += ", database_name STRING METADATA"
    script = declare(source84, columns, options=options)
    job = start(source84, script + "CREATE TABLE log AS SELECT * FROM feed; SELECT 1")
    job.until(lambda: job.changes, "the statement after it")
    source84.execute("SET timestamp = 1700000000", "UPDATE t SET item = 'pin' WHERE id = 1")
    rest = ("2023-11-14 22:13:20.000", source84.name)
    until_stored(job, lake, "log", ("bolt", "-U", *rest), ("pin", "+U", *rest))


def test_one_statement_reads_a_table_twice_under_one_server_id(source84):
    create_stock(source84)
    script = declare(source84, STOCK, options={"server-id": "5400"})
    query = start(source84, script + "SELECT id FROM feed UNION ALL SELECT -id FROM feed")
    query.until_folded((1,), (2,), (-1,), (-2,))
    source84.execute("DELETE FROM t WHERE id = 1")
    query.until_folded((2,), (-2,))


def test_a_named_job_counts_right_across_lost_connections_and_kills(source84, lake):
    source = source84
    seed = random.Random(5)
    source.execute("CREATE TABLE t (id INT PRIMARY KEY, g INT)")
    source.fill("t", 10000, "n, n % 3")
    lake.sql("CREATE TABLE sums (g INT PRIMARY KEY NOT ENFORCED, n BIGINT)")
    with Proxy(source.server) as proxy:
        script = declare(source, "id INT, g INT", options={"port": proxy.port})
        script += "SET 'pipeline.name' = 'sums';"
        script += "INSERT INTO sums SELECT g, COUNT(*) FROM feed GROUP BY g"
        job = start(source, script)
        for step in range(4):
            expected = source.execute("SELECT g, COUNT(*) FROM t GROUP BY g")
            until_stored(job, lake, "sums", *(tuple(map(int, row)) for row in expected))
            assert "again: " not in job.log
            source.execute(f"UPDATE t SET g = (g + id % {seed.randrange(2, 9)}) % 5")
            if step % 2:
                job.kill()
                job = start(source, script)
            else:
                proxy.cut()
            source.execute(f"DELETE FROM t WHERE id % 50 = {step}")
