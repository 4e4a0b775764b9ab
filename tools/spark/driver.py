"""Answers each line of JSON on standard input, a statement, with a line: its rows, or its error."""

import datetime
import decimal
import json
import os
import sys

from pyspark.sql import Row, SparkSession


def spell(value: object) -> object:
    match value:
        case Row():
            return {name: spell(field) for name, field in value.asDict().items()}
        case list():
            return [spell(element) for element in value]
        case dict():
            return [[spell(key), spell(entry)] for key, entry in value.items()]
        case bytes() | bytearray():
            return value.hex()
        case decimal.Decimal():
            return f"{value:f}"
        case datetime.datetime():
            return value.isoformat(" ", "microseconds")
        case datetime.date():
            return value.isoformat()
    return value


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # the JVM inherits standard output
    session = SparkSession.builder.config(map=json.loads(sys.argv[1])).getOrCreate()
    for line in sys.stdin:
        try:
            reply = spell(session.sql(json.loads(line)).collect())
        except Exception as error:
            reply = str(error)[:4000]
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
