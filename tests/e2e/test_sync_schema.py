"""`silt sync` follows tables and columns as they come, change and go."""

import pytest

TABLE = (
    "CREATE TABLE t (id INT PRIMARY KEY, n SMALLINT, f FLOAT, d DECIMAL(5,2), s VARCHAR(5), "
    "b VARBINARY(2), at DATETIME, e ENUM('a','b'), clock TIME) CHARSET latin1"
)
ROW = "INSERT INTO t VALUES ({}, 300, 0.1, 1.25, 'é ', x'00', '2024-01-01 00:00:01', 'b', '1:2:3')"

FOLLOWED = [
    "ADD x INT FIRST, ADD y TEXT AFTER id, ADD z TIMESTAMP NULL",
    "MODIFY n BIGINT, MODIFY f DOUBLE, MODIFY d DECIMAL(30,4), MODIFY s TEXT, MODIFY b BLOB, "
    "MODIFY at DATETIME(6), MODIFY e ENUM('a','b','c')",
    "MODIFY s VARCHAR(5) CHARSET utf8mb4",
    "DEFAULT CHARSET gbk, ADD x VARCHAR(3)",
    "CHANGE id uid INT, CHANGE n f SMALLINT, CHANGE f n FLOAT",
    "MODIFY clock TIME FIRST, MODIFY id INT AFTER s, DROP b",
    "CHANGE id uid BIGINT, ADD x INT NOT NULL DEFAULT 7 FIRST",
    "ADD INDEX (n), ALTER n SET DEFAULT 4, COMMENT 'DROP n'",
]
READ_AGAIN = [
    "ADD x DATETIME DEFAULT NOW(), ADD y INT DEFAULT 7",
    "ADD x INT DEFAULT 1.5",
    "ADD x TIMESTAMP NULL DEFAULT '2024-01-01 00:00:00'",
    "ADD x ENUM('a', 'b') DEFAULT 'B'",
    "ADD x VARCHAR(3) DEFAULT 'é'",
    "ADD x VARCHAR(9) DEFAULT 'a' 'b'",
    "DROP PRIMARY KEY, ADD PRIMARY KEY (n, id)",
    "DROP PRIMARY KEY",
    "MODIFY id VARCHAR(9)",
    "ADD x INT AS (n + 1) VIRTUAL",
    "MODIFY n TINYINT",
    "MODIFY n VARCHAR(9)",
    "MODIFY s CHAR(5)",
    "MODIFY e ENUM('b','a')",
    "MODIFY clock TIME(2)",
    "MODIFY n BIGINT UNSIGNED, CHANGE id uid INT",
    "CONVERT TO CHARACTER SET utf8mb4",
]


@pytest.mark.parametrize("clauses", FOLLOWED + READ_AGAIN)
def test_alter_table(source, clauses):
    source.execute(TABLE, ROW.format(1))
    source.sync()
    source.execute(ROW.format(2), ROW.format(3), "SET sql_mode = ''", f"ALTER TABLE t {clauses}")
    key = "uid" if "uid" in clauses else "id"
    source.execute(f"UPDATE t SET {key} = 4 WHERE {key} = 3")
    assert ("again" in source.sync()) == (clauses in READ_AGAIN)
    source.execute(f"UPDATE t SET {key} = 5 WHERE {key} = 4")
    assert "again" not in source.sync()
    source.assert_equal()


CONSTANTS = """INT NOT NULL; TINYINT DEFAULT -128; BIGINT UNSIGNED DEFAULT 18446744073709551615
    BOOL DEFAULT TRUE; MEDIUMINT DEFAULT '-7'; INT(5) ZEROFILL DEFAULT 007; DECIMAL(6,2) NOT NULL
    DECIMAL(6,2) DEFAULT -1.5; DECIMAL(50,3) DEFAULT '012'; DECIMAL(50,3) DEFAULT -0.5
    FLOAT DEFAULT 0.1; DOUBLE DEFAULT '2.675'; DOUBLE(6,2) DEFAULT 3.00; FLOAT NOT NULL
    BIT(9) DEFAULT b'100000001'; BIT DEFAULT 1; BIT(64) NOT NULL; YEAR DEFAULT 2024; YEAR NOT NULL
    DATE DEFAULT '2024-02-29'; DATE NOT NULL; DATETIME(3) DEFAULT '1969-12-31 23:59:59.5'
    DATETIME DEFAULT '2024-01-02'; DATETIME NOT NULL; TIME(2) DEFAULT '25:00:01.2'; TIME NOT NULL
    CHAR(4) DEFAULT 'a '; VARCHAR(4) DEFAULT 'é中 '; VARCHAR(9) DEFAULT 'it''s\\n'; CHAR(2) NOT NULL
    VARCHAR(3) CHARSET latin1 DEFAULT 0; VARCHAR(3) CHARSET utf16 NOT NULL; BINARY(3) DEFAULT 'a'
    BINARY(2) NOT NULL; TEXT NOT NULL; BLOB NOT NULL; ENUM('x','y') DEFAULT 'y'; ENUM('x') NOT NULL
    SET('x','y','z') DEFAULT 'z,x'; SET('x') DEFAULT ''; SET('x') NOT NULL; INT DEFAULT NULL"""


@pytest.mark.parametrize("key", ["PRIMARY KEY", ""])
def test_constant_defaults_are_filled_in_without_reading_the_source(source, key):
    source.execute(f"CREATE TABLE t (id INT {key})", "INSERT INTO t VALUES (1), (2)")
    source.sync()
    types = CONSTANTS.replace("\n", ";").split(";")
    added = ", ".join(f"ADD c{n} {definition}" for n, definition in enumerate(types))
    source.execute(
        "SET sql_mode = ''",
        "INSERT INTO t VALUES (3), (4)",
        f"ALTER TABLE t {added}",
        "DELETE FROM t WHERE id = 2",
    )
    assert "again" not in source.sync()
    source.assert_equal()


# The column before and after, a value that fits both, and the lake's type in the end.
RETYPED = [
    ("CHAR(5)", "CHAR(9)", "'ab'", "VARCHAR(9)"),
    ("CHAR(5) NOT NULL", "CHAR(5)", "'ab'", "CHAR(5)"),
    ("CHAR(5)", "VARCHAR(5)", "'ab'", "VARCHAR(5)"),
    ("CHAR(5)", "TEXT", "'ab'", "STRING"),
    ("BINARY(3)", "VARBINARY(5)", "x'61'", "VARBINARY(5)"),
    ("BIT(4)", "BIT(64)", "9", "DECIMAL(20, 0)"),
    ("INT UNSIGNED", "BIGINT UNSIGNED", "4294967295", "DECIMAL(20, 0)"),
    ("TINYINT(1)", "INT", "-5", "INT"),
    ("FLOAT(7,2)", "DOUBLE", "0.1", "DOUBLE"),
    ("DECIMAL(18,2)", "DECIMAL(38,20)", "-0.05", "DECIMAL(38, 20)"),
    (
        "TIMESTAMP NULL",
        "TIMESTAMP(6) NULL",
        "'2024-01-01 1:2:3'",
        "TIMESTAMP(6) WITH LOCAL TIME ZONE",
    ),
    ("SET('a','b')", "SET('a','b','c','d','e','f','g','h','i')", "3", "STRING"),
]
RETYPED_BY_READING_AGAIN = [
    ("CHAR(9)", "CHAR(5)", "'ab'", "CHAR(9)"),
    ("VARCHAR(5)", "CHAR(9)", "'ab '", "VARCHAR(9)"),
    ("BINARY(3)", "BINARY(5)", "x'61'", "VARBINARY(5)"),
    ("DECIMAL(38,2)", "DECIMAL(40,2)", "-0.05", "STRING"),
    ("DATE", "DATETIME", "'2024-01-01'", "TIMESTAMP(0)"),
]


@pytest.mark.parametrize("columns", [RETYPED, RETYPED_BY_READING_AGAIN], ids=["followed", "read"])
def test_retyped_columns_keep_their_values(source, columns):
    before, after, values, types = zip(*columns, strict=True)
    definitions = ", ".join(f"c{i} {sql}" for i, sql in enumerate(before))
    insert = f"INSERT INTO t VALUES ({{}}, {', '.join(values)})"
    source.execute(f"CREATE TABLE t (id INT PRIMARY KEY, {definitions})", insert.format(1))
    source.sync()
    clauses = ", ".join(f"MODIFY c{i} {sql}" for i, sql in enumerate(after))
    source.execute(insert.format(2), f"ALTER TABLE t {clauses}", insert.format(3))
    assert ("again" in source.sync()) == (columns is not RETYPED)
    source.assert_equal()
    assert tuple(source.lake_types().values())[1:] == types


def test_a_char_key_that_gets_shorter_is_not_padded(source84):
    source84.execute("CREATE TABLE t (k CHAR(9) PRIMARY KEY)", "INSERT INTO t VALUES ('a'), ('b')")
    source84.sync()
    source84.execute("ALTER TABLE t MODIFY k CHAR(5)")
    source84.sync()
    source84.execute("DELETE FROM t WHERE k = 'a'")
    source84.sync()
    assert source84.lake_values() == [("b",)]


def test_a_generated_column_follows_the_type_of_its_input(source):
    source.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, d DECIMAL(5,1), g VARCHAR(9) AS (CONCAT(d)))",
        "INSERT INTO t (id, d) VALUES (1, 1.5)",
    )
    source.sync()
    source.execute("ALTER TABLE t MODIFY d DECIMAL(7,3)")
    source.sync()
    assert source.lake_values() == [(1, "1.500", "1.500")]


def test_an_alter_that_pads_char_values(source):
    source.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, c CHAR(3))", "INSERT INTO t VALUES (1, 'a')"
    )
    source.sync()
    source.execute("SET sql_mode = 'PAD_CHAR_TO_FULL_LENGTH'", "ALTER TABLE t MODIFY c VARCHAR(9)")
    source.sync()
    assert source.lake_values() == [(1, "a  ")]


def test_literals_pass_through_the_connections_character_set(source):
    changes = {
        "lost": ("ascii", "VARCHAR(9) DEFAULT 'é'"),
        "wide": ("utf16", "VARBINARY(9) DEFAULT 'a'"),
        "label": ("latin1", "ENUM('ж', 'b') NOT NULL"),
        "kept": ("latin1", "VARCHAR(9) DEFAULT 'a'"),
    }
    for name in changes:
        source.execute(
            f"CREATE TABLE {name} (id INT PRIMARY KEY) CHARSET utf8mb4",
            f"INSERT INTO {name} VALUES (1)",
        )
    source.sync()
    for name, (charset, column) in changes.items():
        source.execute(
            f"SET character_set_connection = {charset}, sql_mode = ''",
            f"ALTER TABLE {name} ADD c {column}",
        )
    assert "kept again" not in source.sync()
    for name in changes:
        source.assert_equal(name)


def test_ddl_in_the_clients_character_set(source):
    source.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    source.sync()
    with source.server.connect(source.name) as connection:
        connection.query("SET NAMES gbk")
        connection.query("ALTER TABLE t ADD `仓` ENUM('昞', '镜')".encode("gbk"))
    source.execute("INSERT INTO t VALUES (1, 1)")
    assert "again" not in source.sync()
    source.assert_equal()


def test_tables_come_and_go(source):
    source.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)")
    running = source.start()
    source.execute(
        "CREATE TABLE keyless (n INT)",
        "CREATE TABLE later (code INT NOT NULL UNIQUE) SELECT id code FROM t",
        "INSERT INTO later VALUES (2)",
        "INSERT INTO t VALUES (2)",
        "DROP TABLE t",
    )
    source.await_equal(running, "later")
    running.until_logged("t is gone from the source")
    assert source.lake_values("t") == [(1,), (2,)]

    source.execute("ALTER TABLE keyless ADD PRIMARY KEY (n)", "INSERT INTO keyless VALUES (3)")
    source.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (9, 9)")
    source.await_equal(running, "keyless")
    source.await_equal(running, "t")
    running.stop()


def test_widening_the_pattern_copies_only_the_new_tables(source84):
    for table in ("a", "ab", "b"):
        source84.execute(f"CREATE TABLE {table} (id INT PRIMARY KEY)")
    source84.sync("--tables", "a")
    assert source84.lake.values(f"USE {source84.name}; SHOW TABLES") == [("a",)]
    source84.execute("INSERT INTO a VALUES (1)", "INSERT INTO b VALUES (2)")
    assert source84.sync("--tables", "a|b").count("copying") == 1
    source84.assert_equal("a")
    source84.assert_equal("b")


UNLOGGED = {
    "statement": ["SET binlog_format = 'STATEMENT'", "UPDATE t SET n = n + 1"],
    "partition": ["ALTER TABLE t TRUNCATE PARTITION p0"],
    "hidden ddl": [
        "SET sql_log_bin = 0",
        "ALTER TABLE t ADD x INT",
        "SET sql_log_bin = 1",
        "UPDATE t SET x = 1",
    ],
}


@pytest.mark.parametrize("kind", UNLOGGED)
def test_what_rows_do_not_tell_is_read_again(source, kind):
    source.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT) PARTITION BY HASH (id) PARTITIONS 2",
        "INSERT INTO t VALUES (1, 1), (2, 2)",
    )
    source.sync()
    source.execute(*UNLOGGED[kind])
    assert "again" in source.sync()
    source.assert_equal()


def test_a_rollback_to_a_savepoint_beside_a_table_without_transactions(source):
    if source.server.version == "9":
        pytest.skip("with GTIDs, its default, it refuses such a transaction")
    source.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
        "CREATE TABLE plain (id INT PRIMARY KEY) ENGINE MyISAM",
        "INSERT INTO t VALUES (1, 1), (2, 2)",
    )
    source.sync()
    source.execute(
        "BEGIN",
        "UPDATE t SET n = 5",
        "SAVEPOINT here",
        "DELETE FROM t",
        "INSERT INTO plain VALUES (1)",
        "ROLLBACK TO here",
        "COMMIT",
    )
    source.sync()
    assert source.lake_values() == [(1, 5), (2, 5)]
    assert source.lake_values("plain") == [(1,)]


def test_hidden_and_generated_columns(source84):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, secret INT INVISIBLE DEFAULT 3, "
        "twice INT AS (n * 2) VIRTUAL, thrice INT AS (n * 3) STORED, INDEX ((n + 1)))",
        "INSERT INTO t (id, n) VALUES (1, 1), (2, 2)",
    )
    source84.sync()
    source84.execute("INSERT INTO t (id, n) VALUES (3, 3)", "UPDATE t SET secret = 4 WHERE id = 1")
    assert "again" not in source84.sync()
    source84.assert_equal()
