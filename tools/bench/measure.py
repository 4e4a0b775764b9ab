"""What a process costs, and whether a lake equals MySQL."""

import hashlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.environment import SILT
from tools.mysql_server import MySQLServer

Command = Sequence[str | Path]


@dataclass
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_mib: float


def measure(command: Command) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"error: {command[0]} failed:\n{log.read()}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def digest(command: Command, separator: bytes) -> str:
    """Of a program's delimited output. No value of the table holds a comma or a tab."""
    checksum = hashlib.sha256()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        while chunk := process.stdout.read(1 << 20):
            checksum.update(chunk.replace(separator, b"\t").replace(b"\r", b""))
    if process.returncode:
        sys.exit(f"error: {command[0]} failed")
    return checksum.hexdigest()


def mysql_digest(server: MySQLServer, query: str) -> str:
    return digest([*server.client(), "--quick", "--batch", "-e", query], b"\t")


def check_lake(warehouse: Path, query: str, expected: str) -> None:
    if (
        digest([SILT, "sql", "--warehouse", warehouse, "--format", "csv", "-e", query], b",")
        != expected
    ):
        sys.exit("error: the lake differs from MySQL")
