"""TPC-H's 22 queries, by Silt on compacted tables and by DuckDB on the same rows in Parquet."""

import csv
import json
import math
import re
import subprocess
from pathlib import Path

from tools.bench.checks import expect
from tools.bench.measure import CORES, BenchError, Command, measure_output
from tools.bench.setting import Bench
from tools.environment import SILT, prefix

KEYS = {
    "region": "r_regionkey",
    "nation": "n_nationkey",
    "supplier": "s_suppkey",
    "customer": "c_custkey",
    "part": "p_partkey",
    "partsupp": "ps_partkey, ps_suppkey",
    "orders": "o_orderkey",
    "lineitem": "l_orderkey, l_linenumber",
}
SEPARATOR = "SELECT 'next' AS answer"

Answer = list[list[str]]


def duckdb(*arguments: str | Path) -> Command:
    settings = f"SET threads = {CORES}; SET autoinstall_known_extensions = false"
    return [prefix("tpch") / "bin" / "duckdb", "-no-init", "-bail", "-cmd", settings, *arguments]


def ask(sql: str) -> list[dict[str, str]]:
    """DuckDB, with its extension for TPC-H."""
    extension = next(prefix("tpch").glob("lib/python3.12/**/tpch.duckdb_extension"))
    output = subprocess.check_output(duckdb("-json", "-c", f"LOAD '{extension}'; {sql}"))
    return list(json.loads(output))


def generate(directory: Path, scale: float) -> dict[str, str]:
    """Writes TABLE.parquet, and gives each table's columns in Flink's words."""
    copies = "".join(
        f"COPY {table} TO '{directory}/{table}.parquet' (COMPRESSION zstd);" for table in KEYS
    )
    tables = ask(f"""CREATE TEMPORARY TABLE done AS FROM dbgen(sf = {scale}); {copies}
        SELECT table_name, string_agg(column_name || ' ' || replace(data_type, 'VARCHAR', 'STRING'),
            ', ' ORDER BY column_index) AS columns
        FROM duckdb_columns() WHERE database_name = 'memory' AND NOT internal GROUP BY ALL""")
    return {table["table_name"]: table["columns"] for table in tables}


def load(directory: Path, tables: dict[str, str]) -> None:
    for table, columns in tables.items():
        script = f"""
            CREATE TEMPORARY TABLE plain ({columns}) WITH (
                'connector' = 'filesystem', 'path' = '{directory}/{table}.parquet',
                'format' = 'parquet');
            CREATE TABLE {table} ({columns}, PRIMARY KEY ({KEYS[table]}) NOT ENFORCED)
                WITH ('bucket' = '2');
            INSERT INTO {table} SELECT * FROM plain;
            CALL sys.compact('default.{table}')"""
        measure_output([SILT, "sql", "--warehouse", directory / "lake", "-e", script])


def write_scripts(directory: Path) -> None:
    queries = [row["query"] for row in ask("SELECT query FROM tpch_queries() ORDER BY query_nr")]
    expect("the number of queries", len(queries), 22)
    script = "".join(f"{SEPARATOR};\n{query}\n" for query in queries)
    # Flink reserves VALUE, and knows no alias in GROUP BY, where the standard's text has none.
    script = re.sub(r"(GROUP BY\s+)supplier_no", r"\1l_suppkey", script.replace(" value", " worth"))
    (directory / "silt.sql").write_text(script)
    views = (f"CREATE VIEW {table} AS FROM '{directory}/{table}.parquet';\n" for table in KEYS)
    (directory / "duckdb.sql").write_text("".join(views) + script)


def answers(output: str) -> list[Answer]:
    """Without their headers, which differ where a column has no name."""
    texts = output.split("answer\nnext\n")[1:]
    return [list(csv.reader(text.splitlines()))[1:] for text in texts]


def agree(ours: str, theirs: str) -> bool:
    """Flink's AVG and division of decimals keep six places, where DuckDB's give a DOUBLE."""
    try:
        return math.isclose(float(ours), float(theirs), rel_tol=1e-14, abs_tol=1e-6)
    except ValueError:
        return ours == theirs


def compare(ours: list[Answer], theirs: list[Answer]) -> None:
    expect("the number of answers", (len(ours), len(theirs)), (22, 22))
    for number, (our_rows, their_rows) in enumerate(zip(ours, theirs, strict=True), 1):
        expect(f"the number of rows of query {number}", len(our_rows), len(their_rows))
        for a, b in zip(our_rows, their_rows, strict=True):
            if len(a) != len(b) or not all(map(agree, a, b)):
                raise BenchError(f"query {number} gives {a}, and on DuckDB {b}")


def run(bench: Bench) -> None:
    directory, scale = bench.directory, bench.part.scale
    load(directory, generate(directory, scale))
    write_scripts(directory)
    silt: Command = [SILT, "sql", "--warehouse", directory / "lake", "--format", "csv"]
    note = "One process runs them all. Silt's tables have primary keys and 2 buckets."
    with bench.work(f"TPC-H at scale {scale:g}, 22 queries", note) as work:
        for _ in bench.runs(5):
            cost, ours = measure_output([*silt, "-f", directory / "silt.sql"])
            peer_cost, theirs = measure_output(duckdb("-csv", "-f", directory / "duckdb.sql"))
            compare(answers(ours), answers(theirs))
            work.add("silt sql", cost)
            work.add("DuckDB on plain Parquet", peer_cost)
        work.within("DuckDB on plain Parquet", "wall_seconds", 1.3)
