"""Every type, character set and kind of key verifies clean, and its least change is found."""

import json
import random
import struct

import pytest

from mysql_values import COLUMNS, KEYS, double
from sync_harness import Source

ROWS = 60


def flip(number, code):
    """The floating-point number whose last bit is the other."""
    packed = struct.pack(code, number)
    return struct.unpack(code, bytes([packed[0] ^ 1]) + packed[1:])[0]


def neighbours(sql):
    """Two values of a column's type, as close as can be."""
    kind, _, rest = sql.split()[0].partition("(")
    sizes = [int(size) for size in rest.rstrip(")").split(",") if size.isdigit()]
    digits = sizes[-1] if sizes else 0
    fraction = "." + "0" * (digits - 1) + "1" if digits else None
    if kind == "DECIMAL":
        whole = "9" * (sizes[0] - digits)
        return (whole + ".0", whole + fraction) if digits else (whole, whole[:-1] + "8")
    if "TIME" in kind:
        clock = "-838:00:00" if kind == "TIME" else "2024-02-29 23:59:58"
        return clock, clock + fraction if digits else clock[:-1] + "9"
    if kind == "BIT":
        return 2**digits - 1, 2**digits - 2
    if "BINARY" in kind or "BLOB" in kind:
        return b"\x80\0", b"\x80\1"
    if "CHAR" in kind or "TEXT" in kind:
        return ("", None) if sql == "CHAR(0)" else ("é", "É")
    return {
        "BIGINT": (2**63 - 1, 2**63 - 2),
        "FLOAT": (1.5, flip(1.5, "<f")),
        "DOUBLE": (0.1, flip(0.1, "<d")),
        "YEAR": (2024, 2025),
        "DATE": ("2024-02-28", "2024-02-29"),
        "JSON": (json.dumps([0.1]), json.dumps([flip(0.1, "<d")])),
    }.get(kind, (2, 3))


def write(source, statements, logged=True):
    with source.server.connect(source.name) as connection, connection.cursor() as cursor:
        cursor.execute(f"SET sql_mode = 'ALLOW_INVALID_DATES', sql_log_bin = {int(logged)}")
        cursor.execute("BEGIN")
        for statement in statements:
            cursor.execute(*statement)
        cursor.execute("COMMIT")


def assert_each_is_found(source, names):
    """The row with the id -N differs in the Nth of the columns, and nothing else differs."""
    lines = source.verify("--show", "1000", status=1)
    assert lines[1:-2] == [f"  id=-{n}: differs in {name}" for n, name in enumerate(names, 1)]


def test_every_type(source):
    columns = ", ".join(f"c{i} {sql}" for i, sql in enumerate(COLUMNS))
    source.execute(f"CREATE TABLE t (id INT PRIMARY KEY, {columns})")
    r = random.Random(11)
    insert = f"INSERT INTO t VALUES ({', '.join(['%s'] * (len(COLUMNS) + 1))})"
    pairs = list(enumerate(map(neighbours, COLUMNS)))
    write(source, [(f"INSERT INTO t (id, c{i}) VALUES ({-i - 1}, %s)", [a]) for i, (a, _) in pairs])
    for half in range(2):
        rows = [[make(r) for make in COLUMNS.values()] for _ in range(ROWS)]
        write(source, [(insert, [half * ROWS + n, *row]) for n, row in enumerate(rows)])
        if half:
            assert source.verify(status=1)[0].endswith(f": {ROWS} behind")
        source.sync()
    source.verify()
    changes = [(f"UPDATE t SET c{i} = %s WHERE id = {-i - 1}", [b]) for i, (_, b) in pairs]
    write(source, changes, logged=False)
    assert_each_is_found(source, [f"c{i}" for i, _ in pairs])


def test_every_character_set(source):
    names = [row[0] for row in source.execute("SHOW CHARACTER SET") if row[0] != "binary"]
    columns = ", ".join(f"in_{name} TEXT CHARACTER SET {name}" for name in names)
    source.execute(f"CREATE TABLE t (id INT PRIMARY KEY, {columns})")
    codes = [*range(1, 0x700, 7), *range(0x2010, 0xAD00, 97), 0x1F600]
    sample = "".join(map(chr, codes))
    values = ", ".join(f"CONVERT(@sample USING {name})" for name in names)
    statements = [("SET @sample = %s", [sample])]
    statements += [(f"INSERT INTO t VALUES ({-n - 1}, {values})",) for n in range(len(names))]
    write(source, statements)
    source.sync()
    write(source, [statements[0], (f"INSERT INTO t VALUES (0, {values})",)])
    source.sync()
    source.verify()
    changes = [
        (f"UPDATE t SET in_{name} = REPLACE(in_{name}, '2', '3') WHERE id = {-n}",)
        for n, name in enumerate(names, 1)
    ]
    write(source, changes, logged=False)
    assert_each_is_found(source, [f"in_{name}" for name in names])


def test_values_that_the_lake_spells_otherwise(source):
    r = random.Random(3)
    line = ",".join(f"{double(r)!r} {double(r)!r}" for _ in range(200))
    nested = "GEOMETRYCOLLECTION(POINT(1 1),GEOMETRYCOLLECTION(POLYGON((0 0,4 0,4 4,0 0))))"

    def shape(text, srid=0):
        return f"ST_GeomFromText('{text}', {srid})"

    cases = [
        ("GEOMETRY", shape("POINT(0.1 2)"), shape(f"POINT({flip(0.1, '<d')!r} 2)")),
        ("GEOMETRY", shape("POINT(10 20)", 4326), shape("POINT(10 20)")),
        ("GEOMETRY", shape(f"LINESTRING({line})"), shape(f"MULTIPOINT({line})")),
        ("GEOMETRY", shape(nested), shape("GEOMETRYCOLLECTION()")),
        ("DATE", "'0000-00-00'", "'0000-01-01'"),
        ("DATETIME", "'2023-02-29 01:02:03'", "'2024-02-29 01:02:03'"),
        ("TIMESTAMP NULL", "0", "FROM_UNIXTIME(1)"),
        ("FLOAT", "-1e-300", "1e-45" if source.server.is_mariadb else "0"),
        ("POINT", "POINT(-1 * 0e0, 1)", "POINT(5e-324, 1)"),
        ("TEXT CHARSET ucs2", "_ucs2 x'd83dde00dc00'", "_ucs2 x'd83dde01dc00'"),
        ("FLOAT(7,2)", "1.1", "1.11"),
        ("INT ZEROFILL", "7", "6"),
        ("VARCHAR(9)", "'a'", "'a '"),
        ("TEXT", "x'ed9e80eda0bd'" if source.server.version == "5.7" else "'?'", "''"),
        ("ENUM('a🙂', 'b🚚')", "1", "2"),
    ]
    columns = ", ".join(f"c{i} {sql}" for i, (sql, _, _) in enumerate(cases))
    source.execute(f"CREATE TABLE t (id INT PRIMARY KEY, {columns})")
    values = ", ".join(value for _, value, _ in cases)
    rows = [(f"INSERT INTO t VALUES ({-i - 1}, {values})",) for i in range(len(cases))]
    for half in (rows[::2], rows[1::2]):
        write(source, half)
        source.sync()
    source.verify()
    changes = [(f"UPDATE t SET c{i} = {b} WHERE id = {-i - 1}",) for i, (*_, b) in enumerate(cases)]
    write(source, changes, logged=False)
    assert_each_is_found(source, [f"c{i}" for i in range(len(cases))])
    source.verify("--repair")


def test_every_kind_of_key_in_several_chunks(source):
    for name, (columns, key, values) in KEYS.items():
        source.execute(f"CREATE TABLE `{name}` ({columns}, PRIMARY KEY ({key}), wide LONGBLOB)")
        source.fill(f"`{name}`", 60, f"{values}, REPEAT('a', 80000)")
        source.execute(f"ANALYZE TABLE `{name}`")
    source.sync()
    kept = {"timestamp": ", k = k"}  # 5.7 would set it to the present
    changes = [(f"UPDATE `{k}` SET wide = ''{kept.get(k, '')} LIMIT 1",) for k in KEYS]
    write(source, changes, logged=False)
    lines = source.verify(status=1)
    assert lines[:-1:3] == [f"{k}: different, 60 rows in MySQL: 1 different" for k in sorted(KEYS)]
    assert '  b="x", a=0, c=0: differs in wide' in lines


def test_what_mariadb_spells_otherwise(servers, lake):
    with Source(servers("mariadb"), lake) as source:
        test_values_that_the_lake_spells_otherwise(source)


@pytest.mark.parametrize(
    ("version", "sql", "before", "after"),
    [
        ("mariadb", "UUID", f"'{'1' * 32}'", f"'{'1' * 31}0'"),
        ("mariadb", "INET6", "'::1'", "'::'"),
        ("mariadb", "TEXT COMPRESSED", "REPEAT('a', 999)", "REPEAT('a', 998)"),
        ("9", "VECTOR", "x'0000803f0000803f'", "x'0000803f0100803f'"),
    ],
)
def test_types_of_other_servers(servers, lake, version, sql, before, after):
    with Source(servers(version), lake) as source:
        source.execute(f"CREATE TABLE t (id INT PRIMARY KEY, c {sql})")
        for number in (-1, 0):
            source.execute(f"INSERT INTO t VALUES ({number}, {before})")
            source.sync()
        write(source, [(f"UPDATE t SET c = {after} WHERE id = -1",)], logged=False)
        assert_each_is_found(source, ["c"])
