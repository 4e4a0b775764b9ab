"""Measures syncs from a private MySQL, and checks the lake against it after each."""

import argparse
import os
import re
import tempfile
from pathlib import Path

from tools.bench import memory, speed
from tools.mysql_server import MySQLServer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["speed", "tables", "transaction"])
    parser.add_argument("--rows", type=int, default=2_000_000, help="for speed")
    parser.add_argument("--repeats", type=int, default=5, help="for speed")
    arguments = parser.parse_args()
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    print(f"{cores} cores of {processor[1] if processor else 'a processor'}, shared with MySQL 8.4")
    options = ["--innodb-buffer-pool-size=2G", "--innodb-redo-log-capacity=2G"]
    with MySQLServer("8.4", options) as server, tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        if arguments.only in (None, "speed"):
            speed.run(server, directory, arguments.rows, arguments.repeats)
        if arguments.only in (None, "tables"):
            memory.many_tables(server, directory / "tables")
        if arguments.only in (None, "transaction"):
            memory.large_transaction(server, directory / "transaction")


main()
