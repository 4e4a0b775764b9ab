"""What a process costs."""

import os
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.environment import SILT

Command = Sequence[str | Path]
CORES = len(os.sched_getaffinity(0))


class BenchError(Exception):
    """A program has failed, or its result is wrong. It ends one part of the benchmark."""


@dataclass
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_mib: float

    def without(self, start_up: "Cost") -> "Cost":
        """A time stays above zero, as it may not in a run of very few rows."""
        wall = max(self.wall_seconds - start_up.wall_seconds, 0.001)
        return Cost(wall, max(self.cpu_seconds - start_up.cpu_seconds, 0.001), self.peak_mib)


def program(name: str) -> Path:
    """One of the C programs of this folder."""
    path = SILT.with_name(f"bench_{name}")
    if not path.exists():
        raise BenchError(f"{path} is missing: run scripts/build.sh build bench_programs")
    return path


def _run(command: Command, stdout: int, environment: Mapping[str, str] | None) -> tuple[Cost, str]:
    with tempfile.NamedTemporaryFile("r") as file:
        process = subprocess.run(
            [program("cost"), file.name, *command],
            stdout=stdout,
            stderr=subprocess.PIPE,
            env={**os.environ, **(environment or {})},
            encoding="utf-8",
            errors="replace",
        )
        if process.returncode:
            raise BenchError(f"{command[0]} failed:\n{process.stderr[-4000:]}")
        wall, cpu, peak_kib = map(float, file.read().split())
    return Cost(wall, cpu, peak_kib / 1024), process.stdout


def measure(command: Command, environment: Mapping[str, str] | None = None) -> Cost:
    """Of the whole process, which prints to /dev/null."""
    return _run(command, subprocess.DEVNULL, environment)[0]


def measure_output(
    command: Command, environment: Mapping[str, str] | None = None
) -> tuple[Cost, str]:
    """The same, with what it prints."""
    return _run(command, subprocess.PIPE, environment)


def cpu_seconds(pid: int) -> float:
    """That a running process has used so far."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_mib(pid: int) -> float:
    """Of a running process."""
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    if not peak:
        raise BenchError(f"process {pid} has ended")
    return int(peak[1]) / 1024
