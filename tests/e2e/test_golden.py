"""Silt reads the tables that Java Paimon wrote, and gets the rows that Java gets."""

import json
import struct

import pytest

from harness import Lake, parse_lines

BOTH = ["pk_basic", "pk_dynamic_bucket", "schema_evolved", "all_types", "pk_partitioned"]
TABLES = [(version, table) for version in ("1.3.1", "0.9.0") for table in BOTH]
TABLES += [("1.3.1", "append_only"), ("1.3.1", "append_null_partition")]


def canonical(rows, floats):
    """The rows in one order, keeping that of their columns, with FLOAT compared at 32 bits."""

    def value(name, cell):
        return struct.pack("f", cell).hex() if name in floats and type(cell) is float else cell

    return sorted(json.dumps([(name, value(name, row[name])) for name in row]) for row in rows)


def expected_rows(golden, version, table):
    return parse_lines((golden / version / "expected" / f"{table}.jsonl").read_text())


@pytest.mark.parametrize(("version", "table"), TABLES)
def test_rows_equal_those_that_java_reads(golden, version, table):
    lake = Lake(golden / version / "warehouse")
    floats = {row["name"] for row in lake.rows(f"DESCRIBE {table}") if row["type"] == "FLOAT"}
    expected = expected_rows(golden, version, table)
    assert canonical(lake.rows(f"SELECT * FROM {table}"), floats) == canonical(expected, floats)


@pytest.mark.parametrize(("version", "table"), TABLES)
def test_a_count_and_a_single_column_agree_with_the_whole_rows(golden, version, table):
    expected = expected_rows(golden, version, table)
    last = list(expected[0])[-1]
    count, *rows = Lake(golden / version / "warehouse").rows(
        f"SELECT COUNT(*) AS n FROM {table}; SELECT `{last}` FROM {table}"
    )
    assert count == {"n": len(expected)}
    assert canonical(rows, ()) == canonical([{last: row[last]} for row in expected], ())


def test_every_type_survives_a_copy_by_its_own_definition(golden, lake):
    source = golden / "1.3.1" / "warehouse"
    [(definition,)] = Lake(source).values("SHOW CREATE TABLE all_types")
    rows = lake.rows(
        f"""{definition};
        CREATE CATALOG java WITH ('type' = 'paimon', 'warehouse' = '{source}');
        INSERT INTO all_types SELECT * FROM java.`default`.all_types;
        SELECT * FROM all_types"""
    )
    expected = expected_rows(golden, "1.3.1", "all_types")
    assert canonical(rows, {"c_float"}) == canonical(expected, {"c_float"})
