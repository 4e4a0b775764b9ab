"""Random values of every type arrive the same by the copy and by the binlog."""

import json
import random
import shutil

import pytest

from mysql_values import COLUMNS, KEYS
from sync_harness import Source

ROWS = 150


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


@pytest.mark.parametrize("kind", KEYS)
def test_chunks_cover_each_row_once_whatever_the_key(source, kind):
    columns, key, values = KEYS[kind]
    source.execute(f"CREATE TABLE t ({columns}, PRIMARY KEY ({key}))")
    source.fill("t", 100, values)
    source.execute("ANALYZE TABLE t")
    conf = {"scan.incremental.snapshot.chunk.size": 7, "server-time-zone": "UTC"}
    for threads in ("1", "3"):  # one thread reads in pages, if the key allows that
        shutil.rmtree(source.lake.table_path("t", source.name), ignore_errors=True)
        log = source.action("--type_mapping", "time-to-string", "--copy-threads", threads, **conf)
        assert ": 100 rows in" in log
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
