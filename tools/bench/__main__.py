"""Measures Silt beside its peers, and checks each result."""

import argparse
import os
import re
import tempfile
from pathlib import Path

from tools.bench import memory, round_trips, speed, streaming
from tools.mysql_server import MySQLServer


def measure_syncs(directory: Path, only: str | None, rows: int, repeats: int) -> None:
    print("Syncs share those cores with MySQL 8.4.")
    options = ["--innodb-buffer-pool-size=2G", "--innodb-redo-log-capacity=2G"]
    with MySQLServer("8.4", options) as server:
        if only in (None, "speed"):
            speed.run(server, directory, rows, repeats)
        if only in (None, "tables"):
            memory.many_tables(server, directory / "tables")
        if only in (None, "transaction"):
            memory.large_transaction(server, directory / "transaction")
        if only in (None, "requests"):
            round_trips.run(server)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", choices=["speed", "tables", "transaction", "requests", "streaming"]
    )
    parser.add_argument("--rows", type=int, default=2_000_000, help="for speed")
    parser.add_argument("--repeats", type=int, default=5, help="for speed and streaming")
    arguments = parser.parse_args()
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{len(os.sched_getaffinity(0))} cores of {processor[1] if processor else 'a processor'}")
    with tempfile.TemporaryDirectory() as name:
        if arguments.only != "streaming":
            measure_syncs(Path(name), arguments.only, arguments.rows, arguments.repeats)
        if arguments.only in (None, "streaming"):
            streaming.run(Path(name), arguments.repeats)


main()
