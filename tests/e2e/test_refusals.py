"""What Silt would misread or damage, it refuses by name. Tables get the signs by editing."""

import json

import pytest

WRITES = [
    "INSERT INTO t VALUES (2, 'b')",
    "INSERT OVERWRITE t VALUES (2, 'b')",
    "UPDATE t SET v = 'b'",
    "DELETE FROM t WHERE id = 1",
    "DELETE FROM t",
    "TRUNCATE TABLE t",
    "CALL sys.compact('default.t')",
]


@pytest.fixture
def table(lake):
    lake.sql(
        """CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING)
        WITH ('manifest.compression' = 'null');
        INSERT INTO t VALUES (1, 'a')"""
    )
    return lake.table_path("t")


def edit_json(file, change):
    content = json.loads(file.read_text())
    change(content)
    file.write_text(json.dumps(content))


def set_options(table, options):
    edit_json(table / "schema/schema-0", lambda schema: schema["options"].update(options))


def edit_avro(file, change):
    """Changes the records of an uncompressed file of one block, and takes its checksum away."""
    content = file.read_bytes().replace(b"silt.crc32", b"silt.other")
    marker = content[-16:]
    header, block, _ = content.split(marker)
    start = 3 if block[1] & 0x80 else 2
    file.write_bytes(header + marker + block[:start] + change(block[start:]) + marker)


def contents(table):
    return {file: file.read_bytes() for file in table.rglob("*") if file.is_file()}


def assert_refused(lake, statements, sign):
    before = contents(lake.table_path("t"))
    for statement in statements:
        assert sign in lake.error(statement), statement
    assert contents(lake.table_path("t")) == before


def assert_unreadable(lake, sign):
    assert_refused(lake, ["SELECT * FROM t", WRITES[0]], sign)


def assert_only_readable(lake, sign, writes=WRITES[:1]):
    assert lake.values("SELECT * FROM t") == [(1, "a")]
    assert_refused(lake, writes, sign)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("type", "format-table"),
        ("chain-table.enabled", "true"),
        ("pk-clustering-override", "true"),
        ("query-auth.enabled", "true"),
        ("data-evolution.enabled", "true"),
        ("variant.shreddingSchema", "{}"),
        ("fields.v.map.storage-layout", "shared-shredding"),
        ("fields.v.default-value", "x"),
        ("merge-engine", "newest"),
        ("manifest.format", "orc"),
        ("branch", "next"),
        ("scan.fallback-branch", "next"),
    ],
)
def test_options_that_bar_reading(lake, table, key, value):
    set_options(table, {key: value})
    assert_unreadable(lake, f"'{key}'")


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("row-tracking.enabled", "true"),
        ("bucket", "-2"),
        ("bucket-function.type", "mod"),
        ("sequence.snapshot-ordering", "true"),
        ("write.sequence-number-init-mode", "snapshot"),
        ("rowkind.field", "v"),
        ("data-file.external-paths", "file:///elsewhere"),
        ("index-file-in-data-file-dir", "true"),
        ("pk-btree.index.columns", "v"),
        ("file.format", "avro"),
        ("file.compression", "lzo"),
        ("manifest.compression", "bzip2"),
    ],
)
def test_options_that_bar_writing(lake, table, key, value):
    set_options(table, {key: value})
    assert_only_readable(lake, f"'{key}'")


def test_no_statement_or_hint_gets_round_a_refusal(lake, table):
    set_options(table, {"write.sequence-number-init-mode": "snapshot"})
    hint = "/*+ OPTIONS('write.sequence-number-init-mode' = 'scan') */"
    writes = [*WRITES, f"INSERT INTO t {hint} VALUES (2, 'b')"]
    assert_only_readable(lake, "'write.sequence-number-init-mode'", writes)

    set_options(table, {"query-auth.enabled": "true"})
    statements = [
        "SELECT COUNT(*) FROM t",
        "SELECT * FROM t /*+ OPTIONS('query-auth.enabled' = 'false') */",
        "SELECT * FROM `t$audit_log`",
        "SELECT * FROM `t$files`",
        "CALL sys.expire_snapshots(`table` => 'default.t', retain_max => 1, retain_min => 1)",
        "CALL sys.remove_orphan_files(`table` => 'default.t')",
    ]
    assert_refused(lake, statements, "'query-auth.enabled'")


def test_such_a_table_is_not_created_either(lake):
    message = lake.error("CREATE TABLE t (id INT) WITH ('row-tracking.enabled' = 'true')")
    assert "'row-tracking.enabled'" in message
    assert not lake.table_path("t").exists()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("metadata.iceberg.storage", "table-location"),
        ("commit.callbacks", "com.example.Callback"),
        ("metastore.partitioned-table", "true"),
        ("record-level.expire-time", "1 d"),
    ],
)
def test_a_lost_side_effect_gets_a_warning(lake, table, key, value):
    set_options(table, {key: value})
    assert f"'{key}', which Silt does not carry out" in lake.sql(WRITES[0]).stderr
    assert lake.values("SELECT id FROM t ORDER BY id") == [(1,), (2,)]


@pytest.mark.parametrize(
    ("kind", "sign"),
    [
        ("VARIANT", "VARIANT"),
        ("BLOB", "BLOB"),
        ({"type": "VECTOR", "element": "FLOAT", "length": 3}, "VECTOR"),
        ({"type": "ARRAY", "element": "GEOMETRY"}, "GEOMETRY"),
    ],
)
def test_unknown_types(lake, table, kind, sign):
    edit_json(table / "schema/schema-0", lambda schema: schema["fields"][1].update(type=kind))
    assert_unreadable(lake, f"column 'v': the type {sign} is not supported")


def test_another_aggregate_function(lake, table):
    set_options(table, {"merge-engine": "aggregation", "fields.v.aggregate-function": "rbm32"})
    assert_unreadable(lake, "the aggregate function 'rbm32'")


def test_a_column_default(lake, table):
    edit_json(table / "schema/schema-0", lambda s: s["fields"][1].update(defaultValue="'x'"))
    assert_only_readable(lake, "column default (column 'v')")


@pytest.mark.parametrize("file", ["schema/schema-0", "snapshot/snapshot-1"])
def test_a_newer_version_of_json(lake, table, file):
    edit_json(table / file, lambda content: content.update(version=4))
    assert_unreadable(lake, f"{file}: {file.split('/')[0]} version 4 is not supported")


@pytest.mark.parametrize("pattern", ["manifest-list-*", "manifest-[!l]*", "index-manifest-*"])
def test_a_newer_version_of_a_manifest(lake, table, pattern):
    file = max(table.glob(f"manifest/{pattern}"), key=lambda file: file.stat().st_size)
    edit_avro(file, lambda record: bytes([2 * 7]) + record[1:])
    assert_unreadable(lake, f"{file.name}: _VERSION 7 is not supported")


def test_a_file_with_only_some_columns(lake, table):
    [file] = table.glob("manifest/manifest-[!l]*")
    # Gives _WRITE_COLS a list, and _FILE_SOURCE none, so that the size stays.
    edit_avro(file, lambda record: record[:-6] + bytes([0, 0, 0, 0, 2, 0]))
    assert "holds only some columns" in lake.error("SELECT * FROM t")


def test_an_unknown_index(lake, table):
    [file] = table.glob("manifest/index-manifest-*")
    edit_avro(file, lambda record: record.replace(b"HASH", b"TREE"))
    assert_only_readable(lake, "its TREE index file", WRITES)


def test_dynamic_buckets_without_their_index(lake, table):
    edit_json(table / "snapshot/snapshot-1", lambda snapshot: snapshot.pop("indexManifest"))
    assert_only_readable(lake, "no hash index")
    script = "INSERT OVERWRITE t SELECT * FROM t; INSERT INTO t VALUES (1, 'b'); SELECT * FROM t"
    assert lake.values(script) == [(1, "b")]


def test_a_branch(lake, table):
    assert "branches are not supported" in lake.error("SELECT * FROM `t$branch_next`")
