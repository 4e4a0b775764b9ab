"""The golden tables, and how their rows compare."""

import json
import struct

from harness import Lake, parse_lines

IN_BOTH = "pk_basic pk_dynamic_bucket pk_partitioned all_types schema_evolved deletion_vectors"
IN_NEWER = """append_null_partition append_only changelog_input changelog_lookup partial_update
    aggregation first_row orc_format tagged"""
NEWER = "1.3.1"
NAMES = IN_BOTH.split() + IN_NEWER.split()
TABLES = [(NEWER, name) for name in NAMES] + [("0.9.0", name) for name in IN_BOTH.split()]


def lines(path):
    return parse_lines(path.read_text())


class GoldenTable:
    def __init__(self, golden, version, name):
        self.name = name
        self.root = golden / version
        self.lake = Lake(self.root / "warehouse")
        files = (self.lake.table_path(name) / "schema").glob("schema-*")
        self.schemas = sorted((json.loads(f.read_text()) for f in files), key=lambda s: s["id"])
        self.key = self.schemas[0]["primaryKeys"]
        self.floats = {f["name"] for f in self.schemas[-1]["fields"] if f["type"] == "FLOAT"}

    def input(self):
        return lines(self.root / "input" / f"{self.name}.jsonl")

    def expected(self, suffix=""):
        return lines(self.root / "expected" / f"{self.name}{suffix}.jsonl")

    def suffixes(self):
        """What follows the table's name in each of its expected files."""
        names = [file.stem for file in (self.root / "expected").glob(f"{self.name}[.@]*")]
        return sorted(name.removeprefix(self.name) for name in names)

    def canonical(self, rows):
        """The rows in one order, keeping that of their columns, with FLOAT compared at 32 bits."""

        def value(name, cell):
            is_float = name in self.floats and type(cell) is float
            return struct.pack("f", cell).hex() if is_float else cell

        return sorted(json.dumps([(name, value(name, row[name])) for name in row]) for row in rows)

    def by_key(self, changes):
        """Changes by snapshot and key, and else in their order."""
        return sorted(changes, key=lambda row: [row.get("snapshot"), *map(row.get, self.key)])
