"""Whether a result is right. No time counts before that is known."""

import hashlib
import subprocess
from pathlib import Path

from tools.bench.measure import BenchError, Command
from tools.environment import SILT
from tools.mysql_server import MySQLServer


def expect(subject: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise BenchError(f"{subject} is {actual!r:.200}, and should be {expected!r:.200}")


def digest(command: Command, separator: bytes) -> str:
    """Of a program's delimited output. No value of the table holds a comma or a tab."""
    checksum = hashlib.sha256()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        while chunk := process.stdout.read(1 << 20):
            checksum.update(chunk.replace(separator, b"\t").replace(b"\r", b""))
    if process.returncode:
        raise BenchError(f"{command[0]} failed")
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
