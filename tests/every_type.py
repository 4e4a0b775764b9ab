"""A table with every type and its awkward values, in the spelling that Silt and the peers share."""

import itertools


def array(element):
    return {"type": "ARRAY", "element": element}


def mapping(key, value):
    return {"type": "MAP", "key": key, "value": value}


def row(**fields):
    return {"type": "ROW", "fields": [{"name": n, "type": t} for n, t in fields.items()]}


def times(digits):
    moments = [
        "2024-02-29 12:34:56.123456789",
        "1970-01-01 00:00:00.000000000",
        "1969-12-31 23:59:58.987000000",
        "1700-01-01 00:00:00.500000000",
        "2262-01-01 23:59:59.999999999",
    ]
    return [moment[: 20 + digits].rstrip(".") for moment in moments]


COLUMNS = {
    "flag": ("BOOLEAN", [True, False]),
    "tiny": ("TINYINT", [-128, 127, 0]),
    "small": ("SMALLINT", [-32768, 32767]),
    "medium": ("INT", [-(2**31), 2**31 - 1]),
    "big": ("BIGINT", [-(2**63), 2**63 - 1, 0]),
    "single": ("FLOAT", [1.5, -0.25, "-Infinity"]),
    "wide": ("DOUBLE", [0.1, 1e308, "Infinity", "NaN"]),
    "price": ("DECIMAL(5, 2)", ["-999.99", "0.00", "1.50"]),
    "total": ("DECIMAL(18, 0)", ["9" * 18, "-100"]),
    "exact": ("DECIMAL(38, 10)", ["-" + "9" * 28 + "." + "9" * 10, "1.0000000000", "0.0000000001"]),
    "code": ("CHAR(4)", ["abcd", "", "中文", " a"]),
    "label": ("VARCHAR(5)", ["你好，世界", "", "a "]),
    "note": ("STRING", ["😀 " * 400, "", "line\nbreak", "middle " * 100]),
    "digest": ("BINARY(2)", ["00ff", "8000"]),
    "blob": ("BYTES", ["", "00", "ff" * 300]),
    "token": ("VARBINARY(3)", ["0102", ""]),
    "birth": ("DATE", ["2024-02-29", "1969-12-31", "9999-12-31", "1582-10-04", "0001-01-01"]),
    "clock": ("TIME(3)", ["00:00:00.000", "23:59:59.999"]),
    **{f"wall{p}": (f"TIMESTAMP({p})", times(p)) for p in (0, 3, 6, 9)},
    **{f"instant{p}": (f"TIMESTAMP({p}) WITH LOCAL TIME ZONE", times(p)) for p in (3, 6, 9)},
    "numbers": (array("INT"), [[1, None, 3], [], [None], list(range(50))]),
    "counts": (mapping("STRING", "BIGINT"), [[["a", 1], ["b", None]], []]),
    "names": (mapping("INT", "STRING"), [[[1, "one"]], [[2, None], [3, ""]]]),
    "pair": (row(a="INT", b="STRING"), [{"a": 1, "b": "x"}, {"a": None, "b": ""}]),
    "deep": (
        array(row(k="STRING", v=array("DECIMAL(10, 2)"))),
        [[{"k": "a", "v": ["1.10", None]}, {"k": "b", "v": []}], [], [{"k": "c", "v": None}]],
    ),
}


def schema_of(types, options, key=("id",), partition=()):
    """The JSON of a schema with the column `id` and then these, for a peer's "create"."""
    ids = itertools.count()

    def numbered(part):
        if isinstance(part, list):
            return [{"id": next(ids), **numbered(field)} for field in part]
        return {k: numbered(v) for k, v in part.items()} if isinstance(part, dict) else part

    fields = numbered(row(id="INT NOT NULL", **types)["fields"])
    return {
        "version": 3,
        "id": 0,
        "fields": fields,
        "highestFieldId": next(ids) - 1,
        "partitionKeys": list(partition),
        "primaryKeys": list(key),
        "options": options,
    }


def rows_of(columns, count=12):
    """Each column's values and a NULL, over and over."""
    cycles = {name: itertools.cycle([*values, None]) for name, (_, values) in columns.items()}
    return [{"id": n} | {name: next(cycle) for name, cycle in cycles.items()} for n in range(count)]


def create(java, lake, table, columns, options, **keys):
    types = {name: kind for name, (kind, _) in columns.items()}
    java.do("create", lake, f"default.{table}", schema=schema_of(types, options, **keys))


def without(*names):
    return {name: column for name, column in COLUMNS.items() if name not in names}


def by_id(rows):
    return sorted(rows, key=lambda row: row["id"])


def spelt(kind):
    if isinstance(kind, str):
        return kind
    if kind["type"] == "ROW":
        return f"ROW<{', '.join(f'{f["name"]} {spelt(f["type"])}' for f in kind['fields'])}>"
    parts = [spelt(kind[part]) for part in ("element", "key", "value") if part in kind]
    return f"{kind['type']}<{', '.join(parts)}>"
