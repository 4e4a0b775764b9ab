"""A streaming count into a table, by Silt and by Flink with Paimon, in turns."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tools.bench.measure import Cost, measure
from tools.bench.speed import report
from tools.environment import SILT
from tools.flink import Flink
from tools.flink.paimon import paimon_jars

ROWS, KEYS = 10_000_000, 100_000
CORES = len(os.sched_getaffinity(0))

# What Flink's and Paimon's pages on performance advise for such a job.
TUNING = {
    "table.exec.mini-batch.enabled": "true",
    "table.exec.mini-batch.allow-latency": "1 s",
    "table.exec.mini-batch.size": "1000000",
    "table.exec.sink.upsert-materialize": "NONE",
    "pipeline.object-reuse": "true",
}
FLINKS = {
    "Flink": {"parallelism.default": str(CORES)},
    "Flink, tuned": {**TUNING, "parallelism.default": str(CORES)},
    "  in one slot": {**TUNING, "parallelism.default": "1"},
}


def prepare(warehouse: Path) -> list[str]:
    return [
        f"CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = '{warehouse}')",
        "USE CATALOG lake",
        "SET 'execution.checkpointing.interval' = '1 s'",
        f"""CREATE TEMPORARY TABLE events (k INT) WITH (
            'connector' = 'datagen', 'rows-per-second' = '2000000000', 'number-of-rows' = '{ROWS}',
            'fields.k.min' = '1', 'fields.k.max' = '{KEYS}')""",
    ]


CREATE = "CREATE TABLE counts (k INT PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('bucket' = '2')"
INSERT = "INSERT INTO counts SELECT k, COUNT(*) FROM events GROUP BY k"


def check(warehouse: Path) -> None:
    command = [str(SILT), "sql", "--warehouse", str(warehouse), "--format", "csv"]
    result = subprocess.check_output([*command, "-e", "SELECT COUNT(*), SUM(n) FROM counts"])
    if result.split()[-1] != f"{KEYS},{ROWS}".encode():
        sys.exit(f"error: {warehouse} holds {result.decode()}")


def time_silt(warehouse: Path) -> Cost:
    shutil.rmtree(warehouse, ignore_errors=True)
    cost = measure([SILT, "sql", "-e", ";".join([*prepare(warehouse), CREATE, INSERT])])
    check(warehouse)
    return cost


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def time_flink(flink: Flink, warehouse: Path, options: dict[str, str]) -> Cost:
    """The insert alone, in a JVM that is running already."""
    flink.script(f"SET '{key}' = '{value}'" for key, value in options.items())
    flink.script(["DROP TABLE IF EXISTS counts", CREATE])
    before = cpu_seconds(flink.pid)
    (result,) = flink.script([INSERT])
    cpu = cpu_seconds(flink.pid) - before
    flink.script(f"RESET '{key}'" for key in options)
    check(warehouse)
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{flink.pid}/status").read_text())
    return Cost(result.seconds, cpu, int(peak[1]) / 1024 if peak else 0)


def run(directory: Path, repeats: int) -> None:
    print(f"A streaming count of {ROWS:,} rows by {KEYS:,} keys; medians of {repeats}", flush=True)
    ours: list[Cost] = []
    theirs: dict[str, list[Cost]] = {name: [] for name in FLINKS}
    with Flink(jars=paimon_jars(), java_options=["-Xmx2g"]) as flink:
        flink.script(prepare(directory / "flink"))
        time_flink(flink, directory / "flink", FLINKS["Flink, tuned"])  # to warm the JVM up
        for _ in range(repeats):
            for name, options in FLINKS.items():
                theirs[name].append(time_flink(flink, directory / "flink", options))
            ours.append(time_silt(directory / "silt"))
    wall = report("silt sql", ours)
    best = min(report(name, costs) for name, costs in theirs.items())
    print(f"  Silt has {best / wall:.1f} times the rate of the fastest Flink.\n")
