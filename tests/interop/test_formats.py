"""Data files of each format and codec, between Silt and Paimon's own readers and writers."""

import os
import random

import pytest

from every_type import COLUMNS, array, by_id, create, rows_of, without
from harness import Lake, parse_lines
from peers import JavaPaimon

CODECS = ["zstd", "snappy", "lz4", "gzip", "none"]
ENCODINGS = [(name, codec) for name in ("parquet", "orc") for codec in CODECS]
ROWS = rows_of(COLUMNS)


def java_options(name, codec):
    """Java takes only each format's own name for a codec."""
    own = {("orc", "gzip"): "zlib", ("parquet", "none"): "uncompressed"}
    return {"bucket": "1", "file.format": name, "file.compression": own.get((name, codec), codec)}


def data_files(lake, table):
    return sorted(lake.table_path(table).glob("bucket-*/*"))


@pytest.fixture(scope="module")
def written_by_silt(tmp_path_factory, current_java):
    """A table FORMAT_CODEC for each encoding, with ROWS."""
    lake = Lake(tmp_path_factory.mktemp("warehouse"))
    create(current_java, lake, "origin", COLUMNS, {"bucket": "1"})
    current_java.write(lake, "default.origin", ROWS)
    for name, codec in ENCODINGS:
        create(current_java, lake, f"{name}_{codec}", COLUMNS, java_options(name, codec))
    lake.sql(";".join(f"INSERT INTO {n}_{c} SELECT * FROM origin" for n, c in ENCODINGS))
    return lake


@pytest.mark.parametrize(("name", "codec"), ENCODINGS)
def test_java_reads_every_type_in_every_encoding(written_by_silt, java, name, codec):
    [file] = data_files(written_by_silt, f"{name}_{codec}")
    assert file.suffix == f".{name}"
    assert (b"middle " * 100 in file.read_bytes()) == (codec == "none")
    assert by_id(java.read(written_by_silt, f"default.{name}_{codec}")) == ROWS


def test_pypaimon_reads_every_type_in_every_encoding(written_by_silt, pypaimon):
    tables = [f"default.{name}_{codec}" for name, codec in ENCODINGS]
    for table, rows in zip(tables, pypaimon.read_all(written_by_silt, tables), strict=True):
        for row in rows:  # pypaimon leaves ORC's padding on a CHAR
            row["code"] = row["code"] and row["code"].rstrip()
        assert by_id(rows) == ROWS, table


def test_silt_reads_pypaimons_files_in_every_encoding(written_by_silt, current_java, pypaimon):
    lake, tables = written_by_silt, [f"py_{name}_{codec}" for name, codec in ENCODINGS]
    for table, (name, codec) in zip(tables, ENCODINGS, strict=True):
        options = java_options(name, codec)
        if codec == "none":  # Arrow's names
            options["file.compression"] = "none" if name == "parquet" else "uncompressed"
        create(current_java, lake, table, COLUMNS, options)
    pypaimon.copy(lake, "default.parquet_zstd", [f"default.{table}" for table in tables])
    script = ";".join(f"SELECT * FROM {table} ORDER BY id" for table in tables)
    assert lake.rows(script) == ROWS * len(tables)


def test_silt_reads_every_type_in_every_encoding(lake, java):
    for name, codec in ENCODINGS:
        create(java, lake, f"{name}_{codec}", COLUMNS, java_options(name, codec))
        java.write(lake, f"default.{name}_{codec}", ROWS)
    script = ";".join(f"SELECT * FROM {name}_{codec} ORDER BY id" for name, codec in ENCODINGS)
    assert lake.rows(script) == ROWS * len(ENCODINGS)


@pytest.mark.parametrize("name", ["parquet", "orc"])
def test_statistics_hide_no_more_from_a_filter_than_javas_own(written_by_silt, current_java, name):
    def finds(table, column, value):
        found = current_java.read(written_by_silt, f"default.{table}", filter=[column, "=", value])
        return all(row in found for row in ROWS if row[column] == value)

    create(current_java, written_by_silt, f"java_{name}", COLUMNS, java_options(name, "zstd"))
    current_java.write(written_by_silt, f"default.java_{name}", ROWS)
    missed = [
        (column, value)
        for column, (kind, values) in COLUMNS.items()
        if isinstance(kind, str)
        for value in [*values, None]
        if not finds(f"{name}_zstd", column, value) and finds(f"java_{name}", column, value)
    ]
    assert missed == []


def test_java_reads_pages_of_every_layout_and_row_groups_that_were_copied(lake, java):
    def numbers(name, first, last):
        return f"""CREATE TEMPORARY TABLE {name} (n INT) WITH ('connector' = 'datagen',
            'fields.n.kind' = 'sequence', 'fields.n.start' = '{first}', 'fields.n.end' = '{last}');
            INSERT INTO t SELECT n, CAST(IF(n < 9000, n % 3, n) AS STRING),
                IF(n BETWEEN 33000 AND 40000, n % 11, NULL), IF(n < 100, TRUE, NULL),
                IF(n < 100, 'early', NULL), ARRAY[n % 300, NULL] FROM {name};"""

    lake.sql(
        f"""CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, outgrows STRING, middle INT,
            flag BOOLEAN, early STRING, list ARRAY<INT>) WITH ('bucket' = '1');
        {numbers("a", 0, 9)} {numbers("b", 10, 79999)} {numbers("c", 80000, 80009)}
        CALL sys.compact('default.t')"""
    )
    rows = [
        {
            "id": n,
            "outgrows": str(n % 3 if n < 9000 else n),
            "middle": n % 11 if 33000 <= n <= 40000 else None,
            "flag": n < 100 or None,
            "early": "early" if n < 100 else None,
            "list": [n % 300, None],
        }
        for n in range(80010)
    ]
    assert lake.values("SELECT count(*) FROM t$files") == [(1,)]
    assert by_id(java.read(lake, "default.t")) == rows
    assert rows[79999] in java.read(lake, "default.t", filter=["outgrows", "=", "79999"])


def test_manifests_in_every_codec(lake, current_java, oldest_java, pypaimon):
    stored_names = {"zstd": "zstandard", "snappy": "snappy", "deflate": "deflate", "null": "null"}
    for codec in stored_names:
        create(current_java, lake, f"t_{codec}", {}, {"manifest.compression": codec})
        current_java.write(lake, f"default.t_{codec}", [{"id": 1}])
    by_java = set(lake.path.rglob("*"))
    lake.sql(
        ";".join(f"INSERT INTO t_{codec} SELECT id + 1 FROM t_{codec}" for codec in stored_names)
    )
    rows = [{"id": 1}, {"id": 2}]
    for codec, stored in stored_names.items():
        header = b"avro.codec" + bytes([2 * len(stored)]) + stored.encode()
        by_silt = set(lake.table_path(f"t_{codec}").glob("manifest/*")) - by_java
        assert {header in file.read_bytes() for file in by_silt} == {True}
        for java in (current_java, oldest_java):
            assert by_id(java.read(lake, f"default.t_{codec}")) == rows
    tables = [f"default.t_{codec}" for codec in stored_names]
    assert [by_id(read) for read in pypaimon.read_all(lake, tables)] == [rows] * len(tables)


def test_silt_reads_avro_data_files_and_refuses_to_write_them(lake, java):
    columns = without("wall9", "instant9")  # Paimon's Avro stops at microseconds
    rows = rows_of(columns, 600)  # several blocks
    codecs = ["zstd", "snappy", "deflate", "null"]
    for codec in codecs:
        options = {"bucket": "1", "file.format": "avro", "file.compression": codec}
        create(java, lake, f"t_{codec}", columns, options)
        java.write(lake, f"default.t_{codec}", rows)
    java.write(lake, "default.t_zstd", [{"id": 0, "op": "-D"}])
    script = ";".join(f"SELECT * FROM t_{codec} ORDER BY id" for codec in codecs)
    assert lake.rows(script) == rows[1:] + rows * 3
    assert "'file.format', for writing: 'avro'" in lake.error("INSERT INTO t_zstd (id) VALUES (1)")
    lake.sql("INSERT INTO t_zstd /*+ OPTIONS('file.format' = 'parquet') */ (id) VALUES (0)")
    assert len(java.read(lake, "default.t_zstd")) == len(rows)


def test_one_table_mixes_formats_and_schemas(lake, java):
    create(java, lake, "t", {"n": ("INT", []), "a": ("STRING", [])}, java_options("orc", "lz4"))
    java.write(lake, "default.t", [{"id": 1, "n": 1, "a": "orc"}])
    java.do("alter", lake, "default.t", change="rename", column="a", to="b")
    java.do("alter", lake, "default.t", change="retype", column="n", type="BIGINT")
    java.do("alter", lake, "default.t", change="add", column="a", type="DATE")
    java.write(lake, "default.t", [{"id": 2, "b": "avro"}], options=java_options("avro", "zstd"))
    java.write(lake, "default.t", [{"id": 3, "b": "pq"}], options={"file.format": "parquet"})
    lake.sql("INSERT INTO t VALUES (4, 5000000000, 'silt', DATE '2024-01-01')")

    assert {file.suffix for file in data_files(lake, "t")} == {".orc", ".avro", ".parquet"}
    assert lake.values("SELECT a, b, n FROM t ORDER BY id") == [
        (None, "orc", 1),
        (None, "avro", None),
        (None, "pq", None),
        ("2024-01-01", "silt", 5000000000),
    ]
    assert by_id(java.read(lake, "default.t")) == lake.rows("SELECT * FROM t ORDER BY id")


def test_deletion_vectors_count_positions_across_stripes(lake, current_java):
    options = {"bucket": "1", "file.format": "orc", "deletion-vectors.enabled": "true"}
    options |= {"orc.stripe.row.count": "5000", "orc.rows.between.memory.checks": "1000"}
    create(current_java, lake, "t", {"n": ("INT", [])}, options)
    current_java.write(lake, "default.t", [{"id": n, "n": n} for n in range(16000)])
    gone = range(0, 16000, 999)
    current_java.write(lake, "default.t", [{"id": n, "op": "-D"} for n in gone])
    assert list(lake.table_path("t").glob("index/*"))
    kept = [(n,) for n in range(16000) if n not in gone]
    assert lake.values("SELECT n FROM t ORDER BY id") == kept


def test_orc_keeps_the_moments_that_java_would_change(lake, java):
    moments = ["1969-12-31 23:59:59.999", "1969-12-31 23:59:59.001", "1582-10-10 00:00:00.000"]
    moments += ["0001-01-01 00:00:00.000", "9999-12-31 23:59:59.999"]
    values = ", ".join(f"({n}, TIMESTAMP '{moment}')" for n, moment in enumerate(moments))
    expected = [{"id": n, "t": moment} for n, moment in enumerate(moments)]
    assert expected == lake.rows(
        f"""CREATE TABLE t (id INT, t TIMESTAMP(3)) WITH ('file.format' = 'orc');
        INSERT INTO t VALUES {values}; SELECT * FROM t ORDER BY id"""
    )
    assert by_id(java.read(lake, "default.t")) == expected


def test_orc_drops_the_trailing_spaces_of_a_char(lake, current_java):
    lake.sql(
        """CREATE TABLE t (id INT, c CHAR(4)) WITH ('file.format' = 'orc');
        INSERT INTO t VALUES (1, 'ab  ')"""
    )
    assert lake.values("SELECT c FROM t WHERE c = 'ab'") == [("ab",)]
    assert current_java.read(lake, "default.t") == [{"id": 1, "c": "ab"}]


@pytest.mark.parametrize(("java_zone", "zone"), [("GMT+08:00", "Etc/GMT-8"), ("Europe/Paris",) * 2])
def test_orc_timestamps_outside_utc(lake, current_java, java_zone, zone):
    moments = ["2024-07-01 12:00:00.123456", "2024-01-01 00:00:00.000000"]
    moments += ["2024-10-27 02:30:00.000000", "1970-01-01 00:30:00.500000"]
    moments += ["1969-12-31 23:30:00.500000", "1905-01-01 00:00:00.000000"]
    moments += ["1850-06-01 00:00:00.250000", "2100-07-01 00:00:00.000000"]
    columns = {
        "wall": ("TIMESTAMP(6)", moments),
        "walls": (array("TIMESTAMP(6)"), [moments]),
        "instant": ("TIMESTAMP(6) WITH LOCAL TIME ZONE", moments),
    }
    rows = rows_of(columns, len(moments))
    in_utc = "SET 'table.local-time-zone' = 'UTC';"
    java = JavaPaimon(current_java.version, zone=java_zone)
    try:
        for legacy in ("true", "false"):
            options = {"bucket": "1", "file.format": "orc", "orc.timestamp-ltz.legacy.type": legacy}
            create(java, lake, f"java_{legacy}", columns, options)
            create(java, lake, f"silt_{legacy}", columns, options)
            java.write(lake, f"default.java_{legacy}", rows)
            assert rows == lake.rows(
                f"""{in_utc} INSERT INTO silt_{legacy} SELECT * FROM java_{legacy};
                SELECT * FROM java_{legacy} ORDER BY id""",
                env={"TZ": zone},
            )
            assert by_id(java.read(lake, f"default.silt_{legacy}")) == rows
    finally:
        java.close()

    # Only the legacy form depends on the reader's zone.
    assert by_id(current_java.read(lake, "default.silt_false")) == rows
    script = f"{in_utc} SELECT * FROM java_false ORDER BY id"
    assert lake.rows(script, env={"TZ": "America/Los_Angeles"}) == rows
    shifted = by_id(current_java.read(lake, "default.java_true"))
    assert lake.rows("SELECT * FROM java_true ORDER BY id") == shifted != rows


@pytest.mark.parametrize("codec", ["null", "snappy"])
def test_a_damaged_avro_data_file(lake, current_java, codec):
    columns = without("wall9", "instant9")
    create(current_java, lake, "t", columns, java_options("avro", codec))
    current_java.write(lake, "default.t", rows_of(columns, 200))
    [file] = data_files(lake, "t")
    intact, rows = file.read_bytes(), lake.rows("SELECT * FROM t")
    chance = random.Random(3)
    for _ in range(int(os.environ.get("SILT_DAMAGE_ROUNDS", 8))):
        at = chance.randrange(len(intact) - 8)
        file.write_bytes(intact[:at] + chance.randbytes(8) + intact[at + 8 :])
        result = lake.sql("SELECT * FROM t", "--format", "jsonl", status=(0, 1))
        if result.returncode:
            assert file.name in result.stderr
        elif codec == "snappy":  # the only one with a checksum
            assert parse_lines(result.stdout) == rows
    file.write_bytes(intact[: intact.index(intact[-16:]) + 16])
    assert file.name in lake.error("SELECT * FROM t")


@pytest.mark.parametrize("name", ["parquet", "orc"])
def test_multisets_in_both_directions(lake, current_java, name):
    """Apart from the other types, since pypaimon lacks them and Java 0.9 misreads them."""
    columns = {"bag": ({"type": "MULTISET", "element": "STRING"}, [[["a", 2], ["b", 1]], []])}
    rows = rows_of(columns)
    for table in ("theirs", "ours"):
        create(current_java, lake, table, columns, java_options(name, "zstd"))
    current_java.write(lake, "default.theirs", rows)
    assert lake.rows("INSERT INTO ours SELECT * FROM theirs; TABLE theirs ORDER BY id") == rows
    assert by_id(current_java.read(lake, "default.ours")) == rows
