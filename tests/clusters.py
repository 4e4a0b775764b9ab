"""What the tests with real Flink and real Spark share. An engine has `rows(statement)`."""

import time

from actions import repeated
from sync_harness import Source
from sync_load import in_background

ACCOUNTS = 300
# Each column's type, and its value by a number n.
COLUMNS = {
    "flag TINYINT(1)": "n % 2",
    "small SMALLINT": "n % 65536 - 32768",
    "visits INT UNSIGNED": "4294967295 - n",
    "huge BIGINT UNSIGNED": "18446744073709551615 - n",
    "bits BIT(9)": "n % 512",
    "ratio FLOAT": "n / 7",
    "weight DOUBLE": "n * -1e300 / 7e9",
    "price DECIMAL(10, 2)": "n / 4 - 50",
    "exact DECIMAL(38, 10)": "n * 100000000000000000000.0000000001",
    "code CHAR(2)": "ELT(n % 3, 'ab', '中文')",
    "name VARCHAR(40)": "IF(n % 11, CONCAT('货物 🙂 ', n), '')",
    "note TEXT": "REPEAT('line\\n', n % 40)",
    "photo BLOB": "UNHEX(CONCAT('00ff', HEX(n)))",
    "born DATE": "'1969-12-01' + INTERVAL n DAY",
    "seen DATETIME(6)": "'1969-12-31 23:59:00.000001' + INTERVAL n SECOND",
    "made DATETIME": "'2024-02-29' + INTERVAL n MINUTE",
    "paid TIMESTAMP(3) NULL": "'2024-02-29 01:02:03.456' + INTERVAL n MINUTE",
    "took TIME": "SEC_TO_TIME(n * 10 - 1000)",
    "season YEAR": "1901 + n % 200",
    "state ENUM('new', 'paid')": "1 + n % 2",
    "labels SET('a', 'b')": "n % 4",
    "extra JSON": "JSON_OBJECT('n', n)",
}
VALUES = ", ".join(COLUMNS.values())


def open_accounts(source):
    keys = "id INT PRIMARY KEY, region CHAR(1) NOT NULL, balance INT"
    source.execute(f"CREATE TABLE t ({keys}, {', '.join(COLUMNS)}) CHARSET utf8mb4")
    source.fill("t", ACCOUNTS, f"n + 1, ELT(1 + n % 2, 'e', 'w'), 100, {VALUES}")


def start_sync(source, *options, database=None):
    """Into two partitions of two buckets, at a pace that leaves room for Java's commits."""
    flags = [
        "--interval",
        "500ms",
        "--partition-keys",
        "region",
        "--database",
        database or source.name,
    ]
    flags += repeated("--table-conf", "bucket=2", "num-sorted-run.compaction-trigger=3", *options)
    running = source.launch(source.sync_command(*flags))
    running.until_logged("following")
    return running


def transfer(cursor, r):
    """Keeps the count and the total, though no part of the transaction does. Rows also change
    their keys and their partitions."""
    payer, payee, mover = (f"id IN ({n}, -{n})" for n in r.sample(range(1, ACCOUNTS + 1), 3))
    column, value = r.choice(list(COLUMNS.items()))
    cursor.execute("BEGIN")
    cursor.execute(f"UPDATE t SET balance = balance - 7 WHERE {payer}")
    cursor.execute(f"UPDATE t SET id = -id, region = '{r.choice('ew')}' WHERE {mover}")
    cursor.execute(
        f"UPDATE t, (SELECT {r.randrange(99999)} n) x SET balance = balance + 7, "
        f"{column.split()[0]} = {value} WHERE {payee}"
    )
    cursor.execute("COMMIT")
    time.sleep(0.03)  # leaves the cores to the JVM


def under_load(source):
    return in_background(source, transfer)


def change_schema(source):
    source.execute(
        "ALTER TABLE t ADD tier VARCHAR(9) DEFAULT 'basic' AFTER flag, MODIFY balance BIGINT",
        "LOCK TABLES t WRITE",  # or it could deadlock with a transfer
        "UPDATE t SET tier = 'gold' WHERE id % 5 = 0",
    )


def assert_equal(engine, source):
    """Compares what the engine reads with MySQL, value by value."""
    Source(source.server, engine, source.name).assert_equal()


def assert_whole_states(engine, table, count, schema=lambda: None):
    """Queries until the engine has seen `count` states of the table, each with all the money. Flink
    loads a table several times to plan one query, and can fail if the `schema` changes between."""
    query = f"""SELECT COUNT(*) AS accounts, SUM(balance) AS total,
        SUM(id * balance) AS state FROM {table}"""
    states = set()
    for _ in range(100):
        before = schema()
        try:
            [row] = engine.rows(query)
        except RuntimeError:
            if schema() == before:
                raise
            continue
        assert (row["accounts"], row["total"]) == (ACCOUNTS, ACCOUNTS * 100)
        states.add(row["state"])
        if len(states) == count:
            return
    raise AssertionError("the table stands still")


def query_during_a_sync(engine, source):
    table = source.lake_name("t")
    open_accounts(source)
    with under_load(source):
        running = start_sync(source)
        assert_whole_states(engine, table, 3)
        change_schema(source)
        source.execute(
            "ALTER TABLE t ADD COLUMN memo INT DEFAULT 1, ADD COLUMN spare INT DEFAULT 2"
        )
        assert_whole_states(engine, table, 2, source.lake_schema)
        source.execute("ALTER TABLE t RENAME COLUMN memo TO remark, DROP COLUMN spare")
        assert_whole_states(engine, table, 2, source.lake_schema)
    source.await_equal(running)
    assert_equal(engine, source)
    running.stop()
    assert "COMPACT" in {snapshot["commitKind"] for snapshot in source.snapshots()}


# By column: its type in Flink and in Spark, a text that both cast to it, and Silt's spelling.
WRITTEN = {
    "flag": ("BOOLEAN", "BOOLEAN", "true", True),
    "tiny": ("TINYINT", "TINYINT", "-128", -128),
    "big": ("BIGINT", "BIGINT", str(2**63 - 1), 2**63 - 1),
    "ratio": ("FLOAT", "FLOAT", "1.5", 1.5),
    "weight": ("DOUBLE", "DOUBLE", "-1e300", -1e300),
    "price": ("DECIMAL(10, 2)", "DECIMAL(10, 2)", "-0.05", "-0.05"),
    "wide": ("DECIMAL(38, 1)", "DECIMAL(38, 1)", "9" * 37, "9" * 37 + ".0"),
    "name": ("STRING", "STRING", "货物 🙂", "货物 🙂"),
    "photo": ("BYTES", "BINARY", "é", "c3a9"),
    "born": ("DATE", "DATE", "1969-12-31", "1969-12-31"),
    "seen": ("TIMESTAMP(6)", "TIMESTAMP_NTZ", *["1960-01-02 03:04:05.678901"] * 2),
    "paid": ("TIMESTAMP_LTZ(6)", "TIMESTAMP", *["2024-02-29 01:02:03.000004"] * 2),
}
NESTED = {"numbers": [1, None], "counts": [["a", 1]], "pair": {"a": 1, "b": "x"}}


def written_types(engine_name):
    """The columns of WRITTEN, a row of its values, and a row of NULLs."""
    types = {name: row[("flink", "spark").index(engine_name)] for name, row in WRITTEN.items()}
    return (
        ", ".join(f"{name} {kind}" for name, kind in types.items()),
        ", ".join(f"CAST('{WRITTEN[name][2]}' AS {kind})" for name, kind in types.items()),
        ", ".join(f"CAST(NULL AS {kind})" for kind in types.values()),
    )


def assert_written(lake, table):
    """Row 1 has the values of WRITTEN and NESTED, and row 2 has NULLs."""
    values = {name: row[3] for name, row in WRITTEN.items()} | NESTED
    expected = [{"id": 1} | values, {"id": 2} | dict.fromkeys(values)]
    assert lake.rows(f"SELECT * FROM {table} ORDER BY id") == expected
