"""Prints each table as a line of JSON: its rows, spelled as by `silt sql --format jsonl`.

Runs in the interop environment:  read_with_pypaimon.py WAREHOUSE DATABASE.TABLE...
"""

import datetime
import decimal
import json
import math
import re
import sys

from pypaimon import CatalogFactory


def spell_row(row, fields):
    return {field.name: spell(row[field.name], field.type) for field in fields}


def spell(value, paimon_type):
    if isinstance(value, list | dict) and hasattr(paimon_type, "key"):
        pairs = value.items() if isinstance(value, dict) else value
        return [[spell(k, paimon_type.key), spell(v, paimon_type.value)] for k, v in pairs]
    if isinstance(value, list):
        return [spell(item, paimon_type.element) for item in value]
    if isinstance(value, dict):
        return spell_row(value, paimon_type.fields)
    if isinstance(value, datetime.datetime | datetime.time):
        precision = int(re.search(r"\((\d)\)", str(paimon_type))[1])
        text = value.replace(tzinfo=None).isoformat(timespec="microseconds").replace("T", " ")
        text += f"{getattr(value, 'nanosecond', 0):03}"
        return text[: len(text) - 9 + precision].rstrip(".")
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return f"{value:f}"
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value


def main(warehouse, *names):
    for name in names:
        table = CatalogFactory.create({"warehouse": warehouse}).get_table(name)
        builder = table.new_read_builder()
        arrow = builder.new_read().to_arrow(builder.new_scan().plan().splits())
        print(
            json.dumps([spell_row(row, table.fields) for row in arrow.to_pylist()] if arrow else [])
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
