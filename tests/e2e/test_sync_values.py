"""Random values of every type arrive the same by the copy and by the binlog."""

import json
import random
import struct

import pytest

from sync_harness import Source

ROWS = 150
TEXT = "aZ 0'\"\\\n\té€漢🙂"


def integer(bits, unsigned):
    low = 0 if unsigned else -(2 ** (bits - 1))
    high = low + 2**bits - 1
    return lambda r: r.choice([low, high, 0, r.randint(low, high)])


def decimal(precision, scale, signs="+-"):
    def make(r):
        digits = str(r.randrange(10 ** r.randint(1, precision))).zfill(precision + 1)
        point = len(digits) - scale
        return f"{r.choice(signs)}{digits[:point]}.{digits[point:]}"

    return make


def double(r):
    anything = struct.unpack("d", struct.pack("Q", r.randrange(0x7FF << 52)))[0]
    return r.choice([1, -1]) * r.choice([anything, r.randint(1, 999) * 10.0 ** r.randint(-20, 20)])


def clock(r, hours):
    return f"{r.randrange(hours)}:{r.randrange(60)}:{r.randrange(60)}.{r.randrange(10**6):06}"


def moment(first, last):
    return lambda r: (
        f"{r.randint(first, last):04}-{r.randint(1, 12)}-{r.randint(1, 28)} {clock(r, 23)}"
    )


def text(longest):
    return lambda r: "".join(r.choices(TEXT, k=r.randint(0, longest)))


def document(r, depth=0):
    kind = r.randrange(7 if depth < 3 else 5)
    if kind == 5:
        return [document(r, depth + 1) for _ in range(r.randrange(5))]
    if kind == 6:
        return {text(4)(r): document(r, depth + 1) for _ in range(r.randrange(5))}
    bits = r.choice([8, 16, 32, 64])
    control = chr(r.randrange(1, 33))
    return [None, r.random() < 0.5, integer(bits, False)(r), double(r), text(9)(r) + control][kind]


INTEGERS = {"TINYINT": 8, "SMALLINT": 16, "MEDIUMINT": 24, "INT": 32, "BIGINT": 64}
DECIMALS = [(1, 0), (5, 5), (9, 0), (10, 2), (18, 9), (19, 1), (38, 10), (39, 0), (65, 30)]
LABELS = ",".join(f"'v{i}'" for i in range(300))

COLUMNS = {
    **{name: integer(bits, False) for name, bits in INTEGERS.items()},
    **{f"{name} UNSIGNED": integer(bits, True) for name, bits in INTEGERS.items()},
    **{f"BIT({bits})": integer(bits, True) for bits in (1, 7, 8, 17, 32, 63, 64)},
    **{f"DECIMAL({p},{s})": decimal(p, s) for p, s in DECIMALS},
    "DECIMAL(45,3) ZEROFILL": decimal(45, 3, "+"),
    "DECIMAL(8,3) ZEROFILL": decimal(8, 3, "+"),
    "FLOAT": lambda r: r.uniform(-1, 1) * 10.0 ** r.randint(-30, 30),
    "DOUBLE": double,
    "YEAR": lambda r: r.choice([0, 1901, 2155, 2024]),
    "DATE": moment(1, 9999),
    **{
        f"TIME({p})": lambda r: r.choice(["", "-"]) + clock(r, r.choice([1, 838])) for p in range(7)
    },
    **{f"DATETIME({p})": moment(1, 9999) for p in range(7)},
    **{f"TIMESTAMP({p}) NULL": moment(1971, 2037) for p in range(7)},
    "CHAR(0)": text(0),
    "CHAR(10)": text(10),
    "CHAR(255)": text(255),
    "VARCHAR(63)": text(63),
    "VARCHAR(64)": text(64),
    **{name: text(60) for name in ("TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT")},
    **{
        name: lambda r: bytes(r.choices(b"\0\0 \xff\x80a", k=r.randint(0, 8)))
        for name in ("BINARY(8)", "VARBINARY(300)", "TINYBLOB", "LONGBLOB")
    },
    f"ENUM({LABELS})": lambda r: r.randint(0, 300),
    "SET('a','b','c','d','e','f','g','h','i')": integer(9, True),
    "JSON": lambda r: json.dumps(document(r)),
}


def by_both_paths(source, insert):
    insert(0)
    source.sync()
    insert(1)
    assert "copying" not in source.sync()
    source.assert_equal()


def test_every_type(source):
    columns = ", ".join(f"c{i} {sql}" for i, sql in enumerate(COLUMNS))
    source.execute(f"CREATE TABLE t (id INT PRIMARY KEY, {columns})")
    r = random.Random(7)
    rows = [
        [make(r) if r.random() < 0.9 else None for make in COLUMNS.values()] for _ in range(ROWS)
    ]

    def insert(half):
        with source.server.connect(source.name) as connection, connection.cursor() as cursor:
            cursor.execute("SET sql_mode = ''")
            marks = ", ".join(["%s"] * (len(COLUMNS) + 1))
            numbered = [(half * ROWS + i, *row) for i, row in enumerate(rows)]
            cursor.executemany(f"INSERT INTO t VALUES ({marks})", numbered)

    by_both_paths(source, insert)


def test_every_character_set(source):
    names = [row[0] for row in source.execute("SHOW CHARACTER SET") if row[0] != "binary"]
    columns = ", ".join(f"in_{name} TEXT CHARACTER SET {name}" for name in names)
    source.execute(f"CREATE TABLE t (id INT PRIMARY KEY, {columns}, padded CHAR(9) CHARSET utf32)")
    ranges = [(1, 0x700), (0xE00, 0xE60), (0x2010, 0x2700), (0x3000, 0x3100), (0x4E00, 0x5400)]
    ranges += [(0xAC00, 0xAD00), (0xFF00, 0xFFA0), (0x1F600, 0x1F610)]
    sample = "".join(chr(c) for first, last in ranges for c in range(first, last)).encode().hex()
    values = ", ".join(f"CONVERT(@sample USING {name})" for name in names)
    by_both_paths(
        source,
        lambda half: source.execute(
            f"SET sql_mode = '', @sample = _utf8mb4 x'{sample}'",
            f"INSERT INTO t VALUES ({half}, {values}, 'é ')",
        ),
    )


def test_json_with_values_of_sql_types(source):
    source.execute("CREATE TABLE t (id INT PRIMARY KEY, j JSON)")
    values = (
        "CAST(REPEAT('a', 130) AS BINARY), b'101', 0.0, -12345678901234567890.5, "
        "5e-324, 1e-323, NOW(0)"
    )
    by_both_paths(
        source, lambda half: source.execute(f"INSERT INTO t VALUES ({half}, JSON_ARRAY({values}))")
    )


def test_labels_that_the_server_cannot_spell(source):
    source.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, "
        "e ENUM('a🙂', 'why?', 'b🚚'), s SET('x', 'c🙂', 'd🚚'))",
        "INSERT INTO t VALUES (1, 1, 3), (2, 2, 0)",
    )
    source.sync()
    source.assert_equal()
    source.execute("INSERT INTO t VALUES (3, 3, 7)")
    assert "a label that is not known yet" in source.sync()
    source.assert_equal()


def test_binary_labels_keep_their_trailing_spaces(source):
    source.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, e ENUM('a ') CHARSET binary)",
        "INSERT INTO t VALUES (1, 1)",
    )
    source.sync()
    source.execute(
        "ALTER TABLE t ADD f ENUM('b ') CHARSET binary, ADD g ENUM('c ')",
        "INSERT INTO t VALUES (2, 1, 1, 1)",
    )
    assert "again" not in source.sync()
    assert source.lake_values() == [(1, "a ", None, None), (2, "a ", "b ", "c")]


def test_surrogates_do_not_reach_the_lake(mysql57, lake):
    with Source(mysql57, lake) as source:
        source.execute("CREATE TABLE t (k VARCHAR(9) PRIMARY KEY, s TEXT, j JSON, b BLOB)")
        for key in "ab":
            source.execute(
                rf"""INSERT INTO t VALUES ('{key}', x'ed9e80eda0bd', '"\\udc00"', x'eda0bd')"""
            )
            assert "stored as U+FFFD" in source.sync()
        stored = source.lake_values(columns="s = '\ud780\ufffd', j = '\"\ufffd\"', b")
        assert stored == [(True, True, "eda0bd")] * 2
        source.execute("INSERT INTO t (k) VALUES (x'eda0bd')")
        assert "in the key and holds a UTF-16 surrogate" in source.sync(status=1)


def test_a_row_larger_than_a_packet(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, body LONGTEXT)")
    by_both_paths(
        source84,
        lambda half: source84.execute(f"INSERT INTO t VALUES ({half}, REPEAT('abc', 6000000))"),
    )


KEYS = {
    "signed": ("k MEDIUMINT", "k", "n - 50"),
    "unsigned": ("k BIGINT UNSIGNED", "k", "~0 - n"),
    "decimal": ("k DECIMAL(30,20)", "k", "n * 0.00000000000000000001 - 1"),
    "text": (
        "k VARCHAR(40) COLLATE utf8mb4_unicode_ci",
        "k",
        "CONCAT(ELT(n % 3 + 1, 'é', 'E', '_'), n)",
    ),
    "gbk": ("k CHAR(9) CHARSET gbk", "k", "CONCAT(ELT(n % 3 + 1, '镜', 'a', '仓'), n)"),
    "binary": ("k BINARY(17)", "k", "UNHEX(MD5(n))"),
    "date": ("k DATE", "k", "DATE '2024-01-01' + INTERVAL n DAY"),
    "timestamp": (
        "k TIMESTAMP(6)",
        "k",
        "TIMESTAMP '2024-01-01 00:00:00' + INTERVAL n MICROSECOND",
    ),
    "time": ("k TIME(1)", "k", "SEC_TO_TIME((n - 50) * 3600.5)"),
    "composite": ("a INT, b CHAR(1), c INT", "b, a, c", "n % 5, ELT(n % 2 + 1, 'x', 'Y'), n"),
    "enum": ("a ENUM('z', 'a'), b INT", "a, b", "n % 2 + 1, n"),
    "prefix": ("k TEXT", "k(8)", "MD5(n)"),
}


@pytest.mark.parametrize("kind", KEYS)
def test_chunks_cover_each_row_once_whatever_the_key(source, kind):
    columns, key, values = KEYS[kind]
    source.execute(f"CREATE TABLE t ({columns}, PRIMARY KEY ({key}))")
    source.fill("t", 100, values)
    conf = {"scan.incremental.snapshot.chunk.size": 7, "server-time-zone": "UTC"}
    assert ": 100 rows in" in source.action("--type_mapping", "time-to-string", **conf)
    source.assert_equal()


def test_spatial_values_are_geojson_by_both_paths(source):
    ring = "(0 0,4 0,4 4,0 0)"
    shapes = [
        "POINT(1 -2.5e-9)",
        "LINESTRING(0 0,0.1 1e20)",
        f"POLYGON({ring},(1 0.5,3 0.5,3 2,1 0.5))",
    ]
    shapes += [
        "MULTIPOINT(1 1,2 2)",
        "MULTILINESTRING((0 0,1 1),(2 2,3 3))",
        f"MULTIPOLYGON(({ring}))",
    ]
    shapes += ["GEOMETRYCOLLECTION(POINT(1 1),GEOMETRYCOLLECTION(LINESTRING(0 0,1 1)))"]
    values = [f"ST_GeomFromText('{shape}')" for shape in shapes] + [
        "ST_GeomFromText('POINT(3 3)', 4326)",
        "NULL",
    ]
    insert = "INSERT INTO t (g) VALUES " + ", ".join(f"({value})" for value in values)
    source.execute("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, g GEOMETRY)", insert)
    source.sync()
    source.execute("ALTER TABLE t ADD p POINT", insert)
    assert "again" not in source.sync()
    expected = source.execute("SELECT ST_AsGeoJSON(g), ST_SRID(g) FROM t ORDER BY id")
    texts = [text for _, text, _ in source.lake_values()]
    assert [text and json.loads(text) for text in texts] == [
        shape and json.loads(shape) | {"srid": srid} for shape, srid in expected
    ]
    assert texts[7] == '{"coordinates":[3,3],"type":"Point","srid":4326}'
