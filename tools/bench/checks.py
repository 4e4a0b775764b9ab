"""Whether a result is right. No time counts before that is known."""

import hashlib
import subprocess
from collections.abc import Iterator
from pathlib import Path

from tools.bench.measure import BenchError, Command
from tools.environment import SILT
from tools.mysql_server import MySQLServer


def expect(subject: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise BenchError(f"{subject} is {actual!r:.200}, and should be {expected!r:.200}")


def _output(command: Command) -> Iterator[bytes]:
    """In pieces of whole lines."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        while chunk := process.stdout.read(1 << 20):
            yield chunk + process.stdout.readline()
    if process.returncode:
        raise BenchError(f"{command[0]} failed")


def count_lines(command: Command, *marks: bytes) -> int:
    return sum(chunk.count(mark) for chunk in _output(command) for mark in marks)


def digest(command: Command, separator: bytes) -> str:
    """Of delimited output. No value of the tables is empty, or holds a comma, a tab or NULL."""
    checksum = hashlib.sha256()
    for chunk in _output(command):
        checksum.update(chunk.replace(separator, b"\t").replace(b"\r", b"").replace(b"NULL", b""))
    return checksum.hexdigest()


def mysql_digest(server: MySQLServer, query: str) -> str:
    return digest([*server.client(), "--quick", "--batch", "-e", query], b"\t")


def silt_sql(warehouse: Path, query: str) -> Command:
    return [SILT, "sql", "--warehouse", warehouse, "--format", "csv", "-e", query]


def ask(warehouse: Path, query: str) -> list[str]:
    """The rows, as lines of CSV."""
    return subprocess.check_output(silt_sql(warehouse, query), text=True).splitlines()[1:]


def check_lake(warehouse: Path, query: str, expected: str) -> None:
    expect(f"the digest of {warehouse}", digest(silt_sql(warehouse, query), b","), expected)
