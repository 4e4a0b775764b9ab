"""Prints a table's rows as pypaimon reads them, spelled as by `silt sql --format jsonl`.

Runs in the interop environment:  read_with_pypaimon.py WAREHOUSE DATABASE.TABLE
"""

import datetime
import decimal
import json
import math
import re
import sys

from pypaimon import CatalogFactory


def spell(value, paimon_type):
    if isinstance(value, datetime.datetime | datetime.time):
        precision = int(re.search(r"\((\d)\)", str(paimon_type))[1])
        text = value.replace(tzinfo=None).isoformat(timespec="microseconds").replace("T", " ")
        whole, fraction = text.split(".")
        return f"{whole}.{fraction:0<9}"[: len(whole) + precision + 1].rstrip(".")
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return f"{value:f}"
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value


def main(warehouse, name):
    table = CatalogFactory.create({"warehouse": warehouse}).get_table(name)
    builder = table.new_read_builder()
    rows = builder.new_read().to_arrow(builder.new_scan().plan().splits())
    for row in rows.to_pylist() if rows else []:
        print(json.dumps({f.name: spell(row[f.name], f.type) for f in table.fields}))


if __name__ == "__main__":
    main(*sys.argv[1:])
