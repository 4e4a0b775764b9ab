"""Records what Flink makes of CSV and JSON files, for tests/e2e/test_filesystem_flink.py.

    scripts/run.sh build python -m tools.flink.record_files

It has Flink read some texts, write some rows, and read those rows as Silt writes them.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from tools.environment import ROOT, SILT
from tools.flink import Flink

RECORDING = ROOT / "tests" / "e2e" / "flink_files.json"
CSV, JSON = "'format' = 'csv'", "'format' = 'json'"
TEXTS = "a STRING, b STRING"

READS = [
    (TEXTS, CSV, ',\n"",""\n p , q \n "x" ,"y"\na"b,"c""d"\n"1\r\n2",3\r\nx,y,\n'),
    ("a STRING", CSV, "x\n\n  \ny"),
    (TEXTS, f"{CSV}, 'csv.null-literal' = 'n/a'", 'n/a,"n/a"\n,x\n'),
    ("a INT, b INT", f"{CSV}, 'csv.ignore-parse-errors' = 'true'", "x,1\n1,2,3\n4\n5,6\n"),
    (
        TEXTS,
        f"{CSV}, 'csv.allow-comments' = 'true', 'csv.escape-character' = '\\'",
        '#c\n  #d\nx\\,y\\n,"c\\"\\t"\n\nx,#y\n',
    ),
    (TEXTS, f"{CSV}, 'csv.field-delimiter' = '\\t', 'csv.quote-character' = ''''", "'x\t'\t\"\n"),
    (
        TEXTS,
        f"{CSV}, 'csv.field-delimiter' = '\\u0001', 'csv.disable-quote-character' = 'true'",
        '"x\x01y"\n',
    ),
    ("a ARRAY<STRING>, b ROW<x INT, y STRING>, c ARRAY<INT>", CSV, 'x; y;,1;q,\n"x;y",,1;2\n'),
    (
        "a DECIMAL(5, 1), b VARCHAR(2), c DOUBLE, d FLOAT, e INT, f BOOLEAN, g DATE",
        CSV,
        "1.25,abcd,1e-320,0.1, +7 ,TRUE,2024-1-2\n-1E+2,x,NaN,-Infinity,-0,False,0001-01-01\n",
    ),
    (
        "a BIGINT, b STRING, c STRING, d DECIMAL(38, 18)",
        JSON,
        '{"a": 9223372036854775807, "b": {"x": [1, "\\u00e9\\n"]}, "c": 1.50, '
        '"d": 12345678901234567890.123456789012345678}\n'
        '{"z": {"a": 1}, "a": "7", "b": true, "c": "\\ud83d\\ude00", "d": "1e2"}\n'
        '[{"a": 1.0}, {"a": 5, "a": 2e3}]\n',
    ),
    (
        "a INT, b STRING, c ARRAY<INT>",
        f"{JSON}, 'json.ignore-parse-errors' = 'true'",
        '{"a": "x", "b": "y"}\n{bad\n5\n{"a": 2, "b": "z", "c": [1, "x"]}\n',
    ),
    ("a STRING", "'format' = 'raw'", 'x,"y\n\nz\r\n'),
]

COLUMNS = (
    "a STRING, b BOOLEAN, c DECIMAL(38, 2), d DOUBLE, e FLOAT, f DATE, g TIME(0), "
    "h TIMESTAMP(9), i TIMESTAMP_LTZ(3), j BYTES, k ARRAY<STRING>, l ROW<x INT, y STRING>, m BIGINT"
)
ROWS = (
    '{"a": " x,\\"y\\"\\n\\\\é", "b": true, "c": 100, "d": 1e10, "e": 0.1, "f": "2024-02-29", '
    '"g": "10:00:00", "h": "2024-01-02 03:04:00.123456789", "i": "1969-12-31 23:59:59.5Z", '
    '"j": "AP8Qqg==", "k": ["x", "y,z"], "l": {"x": 1, "y": "q"}, "m": -9223372036854775808, '
    '"n": {"k": [1, null]}}\n'
    '{"a": "#", "b": false, "c": -123456789012345678901234567890123456.78, "d": "NaN", '
    '"e": "-Infinity", "f": "0001-01-02", "g": "23:59:59", "h": "1900-01-01 00:00:00", '
    '"i": "2024-01-02 03:04:05Z", "j": "AA==", "k": ["\\""], "l": {"x": 0, "y": ""}, "m": 0, '
    '"n": {}}\n'
)
NESTED = f"{COLUMNS}, n MAP<STRING, ARRAY<INT>>"
WRITES = [
    (COLUMNS, CSV, ROWS),
    (
        COLUMNS,
        f"{CSV}, 'csv.null-literal' = 'N/A', 'csv.field-delimiter' = '|', "
        "'csv.escape-character' = '\\', 'csv.write-bigdecimal-in-scientific-notation' = 'true'",
        ROWS + '{"k": [null, "x"]}\n',
    ),
    (NESTED, JSON, ROWS + "{}\n"),
    (
        NESTED,
        f"{JSON}, 'json.timestamp-format.standard' = 'ISO-8601', "
        "'json.encode.ignore-null-fields' = 'true'",
        ROWS + "{}\n",
    ),
]


def declare(name: str, columns: str, path: Path, options: str) -> str:
    return (
        f"CREATE TEMPORARY TABLE {name} ({columns}) "
        f"WITH ('connector' = 'filesystem', 'path' = '{path}', {options})"
    )


def only_text(directory: Path) -> str:
    (file,) = directory.glob("part-*")
    return file.read_bytes().decode()


def read(flink: Flink, columns: str, options: str, text: str) -> list[list[Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "file"
        path.write_bytes(text.encode())
        script = [declare("t", columns, path, options), "SELECT * FROM t", "DROP TEMPORARY TABLE t"]
        return flink.script(script)[1].rows


def write(flink: Flink, columns: str, options: str, source: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "source").write_text(source)

        def copy(target: str) -> list[str]:
            return [
                "SET 'execution.runtime-mode' = 'batch'",
                declare("s", columns, folder / "source", JSON),
                declare("t", columns, folder / target, options),
                "INSERT INTO t SELECT * FROM s",
            ]

        flink.script([*copy("flink"), "DROP TEMPORARY TABLE s", "DROP TEMPORARY TABLE t"])
        subprocess.run([SILT, "sql", "-e", ";".join(copy("silt"))], check=True, capture_output=True)
        by_flink, by_silt = only_text(folder / "flink"), only_text(folder / "silt")
    rows = read(flink, columns, JSON, source)
    assert read(flink, columns, options, by_silt) == rows, f"Flink misreads {by_silt}"
    case = {"columns": columns, "options": options, "source": source}
    return case | {"text": by_flink, "silt_text": by_silt, "rows": rows}


def main() -> None:
    with Flink(
        {"execution.runtime-mode": "batch"}, java_options=["-XX:TieredStopAtLevel=1"]
    ) as flink:
        cases: list[dict[str, Any]] = [
            {"columns": c, "options": o, "text": text, "rows": read(flink, c, o, text)}
            for c, o, text in READS
        ]
        cases += [write(flink, *case) for case in WRITES]
    lines = ",\n".join(json.dumps(case, ensure_ascii=False) for case in cases)
    RECORDING.write_text(f"[\n{lines}\n]\n")


if __name__ == "__main__":
    main()
