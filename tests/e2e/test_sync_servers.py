"""A share of the sync's tests on the servers that the others leave out: see docs/servers.md."""

import random
import struct

import pytest

from e2e import test_sync_schema as schema
from e2e import test_sync_values as values
from sync_harness import VERSIONS, Source, single
from sync_load import setting

OTHERS = [version for version in ("8.0", "9", "mariadb") if version not in VERSIONS]


@pytest.mark.parametrize("version", OTHERS)
def test_types_and_ddl(servers, version, lake):
    def fresh():
        return Source(servers(version), lake).__enter__()

    values.test_every_type(fresh())
    values.test_spatial_values_are_geojson_by_both_paths(fresh())
    schema.test_constant_defaults_are_filled_in_without_reading_the_source(fresh(), "PRIMARY KEY")
    for clauses in (schema.FOLLOWED[1], schema.READ_AGAIN[0]):
        schema.test_alter_table(fresh(), clauses)


@pytest.mark.parametrize(
    ("version", "compression"),
    [("8.0", "binlog_transaction_compression"), ("mariadb", "log_bin_compress")],
)
def test_a_compressed_row_larger_than_a_packet(servers, version, compression, lake):
    server = servers(version)
    with (
        Source(server, lake) as source,
        setting(server, "max_allowed_packet", 1 << 26),
        setting(server, compression, "ON"),
    ):
        values.test_a_row_larger_than_a_packet(source)


def test_vectors(servers, lake):
    r = random.Random(2)
    vectors = [[r.choice([0.5, -2.25, 2.0**100]) for _ in range(size)] for size in (1, 3, 2048)]
    with Source(servers("9"), lake) as source:
        source.execute("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v VECTOR)")
        packed = [f"(x'{struct.pack(f'<{len(v)}f', *v).hex()}')" for v in vectors]
        insert = f"INSERT INTO t (v) VALUES {', '.join(packed)}, (NULL)"
        source.execute(insert)
        source.sync()
        source.execute("ALTER TABLE t MODIFY v VECTOR(4000), ADD w VECTOR(2)", insert)
        source.execute("UPDATE t SET w = STRING_TO_VECTOR('[1, 2]') WHERE id = 1")
        assert "again" not in source.sync()
        assert source.lake_types()["v"] == {"type": "ARRAY", "element": "FLOAT"}
        _, stored, added = zip(*source.lake_values(), strict=True)
        assert [v and [single(x) for x in v] for v in stored] == [*vectors, None] * 2
        assert added == ([1, 2], *[None] * 7)
