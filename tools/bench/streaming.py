"""A streaming count into a table, by Silt and by Flink with Paimon, in turns."""

import shutil
import subprocess
from pathlib import Path

from tools.bench.checks import expect
from tools.bench.measure import CORES, Cost, cpu_seconds, measure, peak_mib
from tools.bench.setting import Bench
from tools.environment import SILT
from tools.flink import Flink
from tools.flink.paimon import paimon_jars

ROWS, ROWS_PER_KEY = 10_000_000, 100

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
    "Flink, tuned, 1 slot": {**TUNING, "parallelism.default": "1"},
}


def prepare(warehouse: Path, rows: int) -> list[str]:
    return [
        f"CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = '{warehouse}')",
        "USE CATALOG lake",
        "SET 'execution.checkpointing.interval' = '1 s'",
        f"""CREATE TEMPORARY TABLE events (k INT) WITH (
            'connector' = 'datagen', 'rows-per-second' = '2000000000', 'number-of-rows' = '{rows}',
            'fields.k.min' = '1', 'fields.k.max' = '{rows // ROWS_PER_KEY}')""",
    ]


CREATE = "CREATE TABLE counts (k INT PRIMARY KEY NOT ENFORCED, n BIGINT) WITH ('bucket' = '2')"
INSERT = "INSERT INTO counts SELECT k, COUNT(*) FROM events GROUP BY k"


def check(warehouse: Path, rows: int) -> None:
    command = [str(SILT), "sql", "--warehouse", str(warehouse), "--format", "csv"]
    result = subprocess.check_output([*command, "-e", "SELECT COUNT(*), SUM(n) FROM counts"])
    expect(
        f"the count in {warehouse}", result.decode().split()[-1], f"{rows // ROWS_PER_KEY},{rows}"
    )


def time_silt(warehouse: Path, rows: int) -> Cost:
    shutil.rmtree(warehouse, ignore_errors=True)
    cost = measure([SILT, "sql", "-e", ";".join([*prepare(warehouse, rows), CREATE, INSERT])])
    check(warehouse, rows)
    return cost


def time_flink(flink: Flink, warehouse: Path, rows: int, options: dict[str, str]) -> Cost:
    """The insert alone, in a JVM that is running already."""
    flink.script(f"SET '{key}' = '{value}'" for key, value in options.items())
    flink.script(["DROP TABLE IF EXISTS counts", CREATE])
    before = cpu_seconds(flink.pid)
    (result,) = flink.script([INSERT])
    cpu = cpu_seconds(flink.pid) - before
    flink.script(f"RESET '{key}'" for key in options)
    check(warehouse, rows)
    return Cost(result.seconds, cpu, peak_mib(flink.pid))


def run(bench: Bench) -> None:
    rows, warehouse = bench.scaled(ROWS), bench.directory / "flink"
    title = f"A streaming count of {rows:,} rows by {rows // ROWS_PER_KEY:,} keys"
    note = "Flink's time is the INSERT alone, in a JVM that has run it before."
    with bench.work(title, note) as work:
        for _ in bench.runs(5):
            work.add("silt sql", time_silt(bench.directory / "silt", rows))
        if not bench.has_peers:
            return
        with Flink(jars=paimon_jars(), java_options=["-Xmx2g"]) as flink:
            flink.script(prepare(warehouse, rows))
            time_flink(flink, warehouse, rows, FLINKS["Flink, tuned"])  # to warm the JVM up
            for _ in bench.runs(3):
                for name, options in FLINKS.items():
                    work.add(name, time_flink(flink, warehouse, rows, options))
        work.beats(min(FLINKS, key=work.median), "wall_seconds", None)
