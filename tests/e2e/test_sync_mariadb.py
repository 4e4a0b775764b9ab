"""What only MariaDB has: its types, its events and its DDL."""

import random
import threading
import uuid

import pytest

from harness import wait_for
from sync_harness import Source
from sync_load import binlog_end, setting


@pytest.fixture
def source(servers, lake):
    with Source(servers("mariadb"), lake) as source:
        yield source


def by_both_paths(source, *statements):
    """Each statement gets 0, and then 1, for {half}."""
    source.execute(*(each.format(half=0) for each in statements))
    source.sync()
    source.execute(*(each.format(half=1) for each in statements))
    assert "again" not in source.sync()
    source.assert_equal()


def test_uuid_and_inet(source):
    source.execute("CREATE TABLE t (half INT, u UUID, a INET6, b INET4)")
    r = random.Random(5)

    def number(parts, bits):
        choices = (r.choice([0, 0, 2**bits - 1, r.getrandbits(bits)]) for _ in range(parts))
        return sum(part << bits * i for i, part in enumerate(choices))

    sixes = [number(8, 16) for _ in range(300)] + [0, 1, 1 << 16, 0xFFFF << 32, 0xFFFF01020300]
    uuids = [uuid.UUID(int=number(4, 32), version=r.choice([1, 4])) for _ in sixes[1:]]
    rows = ", ".join(
        f"({{half}}, '{each}', x'{six:032x}', x'{number(4, 8):08x}')"
        for each, six in zip([uuid.UUID(int=0), *uuids], sixes, strict=True)
    )
    by_both_paths(source, f"INSERT INTO t VALUES {rows}")
    assert list(source.lake_types().values())[1:4] == ["STRING"] * 3


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("UUID", "IF(n % 2, UUID(), INSERT(MD5(n), 13, 5, '40008'))"),
        ("INET6", "UNHEX(MD5(n))"),
    ],
)
def test_as_keys(source, key, value):
    source.execute(f"CREATE TABLE t (k {key} PRIMARY KEY)")
    source.fill("t", 100, value)
    assert ": 100 rows in" in source.action(**{"scan.incremental.snapshot.chunk.size": 7})
    source.execute("DELETE FROM t LIMIT 30")
    source.action()
    source.assert_equal()


def test_old_temporal_formats(source):
    kinds = ["TIME({})", "DATETIME({})", "TIMESTAMP({}) NULL"]
    columns = ", ".join(
        f"c{i}_{p} {kind.format(p)}" for p in range(7) for i, kind in enumerate(kinds)
    )
    with setting(source.server, "mysql56_temporal_format", "OFF"):
        source.execute(f"CREATE TABLE t (half INT, {columns})")
    assert "mariadb-5.3" in source.execute("SHOW CREATE TABLE t")[0][1]
    rows = [
        "'-838:59:59.999999', '9999-12-31 23:59:59.999999', '2038-01-18 03:14:07.999999'",
        "'838:59:59.999999', '0001-01-01 00:00:00.000001', '1970-01-02 00:00:01.000001'",
        "'-00:00:00.123456', '2024-02-29 12:34:56.123456', '2024-02-29 12:34:56.123456'",
        "'00:00:00', '0000-00-00', '0000-00-00'",
    ]
    insert = "INSERT INTO t VALUES " + ", ".join(f"({{half}}{f', {row}' * 7})" for row in rows)
    by_both_paths(source, insert)
    source.execute(insert.format(half=2), "OPTIMIZE TABLE t", insert.format(half=3))
    assert "mariadb-5.3" not in source.execute("SHOW CREATE TABLE t")[0][1]
    assert "again" not in source.sync()
    source.assert_equal()


def test_compressed_json_hashed_and_hidden_columns(source):
    source.execute(
        "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, j JSON, c TEXT COMPRESSED, "
        "v VARCHAR(255) COMPRESSED CHARSET latin1, b BLOB COMPRESSED, u TEXT UNIQUE, "
        "w BLOB UNIQUE, d DECIMAL(40,38), g INT AS (id2 + 1) VIRTUAL, "
        "p INT AS (id2 * 2) PERSISTENT, id2 INT INVISIBLE DEFAULT 3, "
        "s DATE DEFAULT '2024-01-01', e DATE DEFAULT '2025-01-01', "
        "PERIOD FOR valid (s, e))"
    )
    insert = (
        "INSERT INTO t (j, c, v, b, u, d) VALUES ('{{\"b\":1,  \"a\":2}}', REPEAT('é', 5000), "
        "REPEAT('é', 255), REPEAT(x'00ff', 99), UUID(), 1 / 3), (NULL, '', 'a', NULL, NULL, NULL)"
    )
    by_both_paths(
        source,
        insert,
        "SET column_compression_zlib_wrap = ON",
        insert,
        "UPDATE t SET w = id, id2 = {half}",
        "DELETE FROM t LIMIT 1",
    )


def test_compressed_and_annotated_events(source):
    source.execute("CREATE TABLE t (id INT PRIMARY KEY, body LONGTEXT)")
    source.sync()
    start = binlog_end(source.server)
    with setting(source.server, "log_bin_compress", "ON"):
        source.fill("t", 300, "n, REPEAT(n, 300)")
        source.execute(
            f"ALTER TABLE t ADD x INT DEFAULT 7 COMMENT '{'long ' * 100}'",
            "UPDATE t SET body = REVERSE(body), x = id WHERE id % 2",
            "DELETE FROM t WHERE id % 3 = 0",
        )
    kinds = {row[2] for row in source.execute("SHOW BINLOG EVENTS IN '{}' FROM {}".format(*start))}
    assert len([kind for kind in kinds if "compressed" in kind]) == 4 and "Annotate_rows" in kinds
    assert "again" not in source.sync()
    source.assert_equal()


TABLE = "CREATE TABLE t (id INT NOT NULL, n INT, s VARCHAR(5), UNIQUE KEY k (id))"
FOLLOWED = [
    "ALTER TABLE t ADD IF NOT EXISTS n TEXT, ADD COLUMN IF NOT EXISTS x INT DEFAULT 4 FIRST",
    "ALTER TABLE t ADD COLUMN IF NOT EXISTS (a INT, n TEXT, b INT)",
    "ALTER TABLE t ADD x INT DEFAULT 1, ALTER IF EXISTS x SET DEFAULT 2, DROP IF EXISTS x",
    "ALTER TABLE t DROP IF EXISTS absent, DROP COLUMN IF EXISTS s, DROP INDEX IF EXISTS other",
    "ALTER TABLE t MODIFY IF EXISTS absent INT, CHANGE IF EXISTS n m BIGINT",
    "ALTER TABLE t RENAME COLUMN IF EXISTS absent TO a, RENAME COLUMN IF EXISTS s TO b",
    "ALTER ONLINE TABLE IF EXISTS t WAIT 5 ADD j JSON, ADD u UUID",
    "SET STATEMENT max_statement_time = 60 FOR ALTER TABLE t RENAME COLUMN n TO m",
    "ALTER TABLE t ADD a INT /*M!100000 , ADD b INT */ /*M!990000 , ADD c INT */",
    "SET binlog_alter_two_phase = ON; ALTER TABLE t CHANGE n s INT, CHANGE s n TEXT",
    "CREATE SEQUENCE q NOCACHE; UPDATE t SET n = NEXTVAL(q); ALTER SEQUENCE q RESTART",
]
READ_AGAIN = [
    "CREATE OR REPLACE TABLE t (id INT PRIMARY KEY, n INT, s VARCHAR(5))",
    "CREATE OR REPLACE TABLE t (id INT PRIMARY KEY) SELECT 3 id",
    "CREATE OR REPLACE UNIQUE INDEX k ON t (id, n)",
    "DROP INDEX IF EXISTS k ON t",
    "ALTER TABLE t DROP KEY IF EXISTS k",
    "SET STATEMENT max_statement_time = 60 FOR TRUNCATE t NOWAIT",
    "ALTER TABLE t ADD c VARCHAR(3) COLLATE uca1400_ai_ci DEFAULT 'a', ADD z TEXT COMPRESSED",
    "ALTER TABLE t ADD u TEXT UNIQUE",
    "ALTER TABLE t ADD x INT DEFAULT n",
    "SET sql_mode = EMPTY_STRING_IS_NULL; ALTER TABLE t ADD x CHAR(1) DEFAULT ''",
    "CREATE OR REPLACE DATABASE {0}; CREATE TABLE {0}.t (id INT NOT NULL, n INT, s VARCHAR(5), "
    "UNIQUE KEY k (id))",
]


@pytest.mark.parametrize("ddl", FOLLOWED + READ_AGAIN)
def test_ddl(source, ddl):
    source.execute(TABLE, "INSERT INTO t VALUES (1, 1, 'a'), (3, 3, 'c')")
    source.sync()
    source.execute(*ddl.format(source.name).split("; "))
    source.execute("UPDATE t SET id = 4 WHERE id = 3")
    assert ("again" in source.sync()) == (ddl in READ_AGAIN)
    source.assert_equal()


def test_an_alter_in_two_phases_that_is_rolled_back(source):
    source.execute(TABLE, "INSERT INTO t VALUES (1, 1, 'a'), (2, 1, 'a')")
    source.sync()
    with pytest.raises(Exception, match="Duplicate"):
        source.execute("SET binlog_alter_two_phase = ON", "ALTER TABLE t DROP s, ADD UNIQUE (n)")
    assert "again" not in source.sync()
    source.assert_equal()


def test_xa(source):
    source.execute(TABLE)
    source.sync()
    for n, ending in enumerate(["COMMIT {}", "ROLLBACK {}", "COMMIT {} ONE PHASE"]):
        xid = f"'Zz', 'o{n}', 7"
        prepare = [] if "ONE" in ending else [f"XA PREPARE {xid}"]
        work = [f"XA START {xid}", f"INSERT INTO t (id) VALUES ({n})", f"XA END {xid}", *prepare]
        source.execute(*work, f"XA {ending.format(xid)}")
    assert "again" not in source.sync()
    assert source.lake_values(columns="id") == [(0,), (2,)]


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ("(id INT PRIMARY KEY) WITH SYSTEM VERSIONING", "it has SYSTEM VERSIONING"),
        ("(id INT PRIMARY KEY, y YEAR(2))", "the YEAR(2) column 'y'"),
    ],
)
def test_what_cannot_be_synced_is_refused_by_name(source, definition, cause):
    source.execute(f"CREATE TABLE t {definition}")
    assert cause in source.sync(status=1)


def test_a_commit_that_is_logged_but_not_yet_visible_is_not_lost(source):
    source.execute(TABLE)
    server = source.server
    with (
        setting(server, "rpl_semi_sync_master_wait_point", "AFTER_SYNC"),
        setting(server, "rpl_semi_sync_master_timeout", 1500),
        setting(server, "rpl_semi_sync_master_enabled", "ON"),
    ):
        before = binlog_end(server)
        writer = threading.Thread(target=source.execute, args=["INSERT INTO t (id) VALUES (1)"])
        writer.start()
        wait_for(lambda: binlog_end(server) != before, "the row to be logged")
        source.sync()
        writer.join()
    assert source.lake_values(columns="id") == [(1,)]
