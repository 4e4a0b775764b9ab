"""Records the changes that real Flink gives for streaming queries.

scripts/run.sh build python -m tools.flink.streams
"""

import json

from tools.environment import ROOT
from tools.flink import Flink

DIRECTORY = ROOT / "tests" / "e2e" / "flink_streams"
FILE = f"""WITH ('connector' = 'filesystem', 'format' = 'csv', 'csv.null-literal' = '',
                 'path' = '{DIRECTORY / "events.csv"}')"""
COLUMNS = "id INT, s STRING, n INT, t TIMESTAMP(3)"
SETUP = [
    "SET 'table.local-time-zone' = 'America/Los_Angeles'",
    f"""CREATE TABLE e ({COLUMNS}, p AS PROCTIME(),
        WATERMARK FOR t AS t - INTERVAL '1' HOUR) {FILE}""",
    f"""CREATE TABLE instants ({COLUMNS}, i AS CAST(t AS TIMESTAMP_LTZ(3)),
        WATERMARK FOR i AS i - INTERVAL '1' HOUR) {FILE}""",
]


def read_queries() -> dict[str, list[str]]:
    """Under the comment before them, which says how closely Silt follows Flink."""
    groups: dict[str, list[str]] = {}
    for line in (DIRECTORY / "queries.sql").read_text().splitlines():
        if line.startswith("--"):
            group = groups[line[3:]] = []
        else:
            group.append(line)
    return groups


def main() -> None:
    lines = []
    with Flink(java_options=["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]) as flink:
        flink.script(SETUP)
        for queries in read_queries().values():
            for query, result in zip(queries, flink.script(queries), strict=True):
                changes = [[op, *row] for op, row in zip(result.kinds, result.rows, strict=True)]
                lines.append(json.dumps({"query": query, "changes": changes}) + "\n")
    (DIRECTORY / "changes.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
