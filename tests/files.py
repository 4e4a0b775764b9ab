"""Tables of the filesystem connector, in few words."""

import ctypes
import functools

from harness import parse_lines, silt
from tools.environment import prefix

BATCH = "SET 'execution.runtime-mode' = 'batch';"


def declare(columns, path, options="'format' = 'csv'", name="t", partition=""):
    partitioned = f"PARTITIONED BY ({partition})" if partition else ""
    return (
        f"CREATE TEMPORARY TABLE {name} ({columns}) {partitioned} "
        f"WITH ('connector' = 'filesystem', 'path' = '{path}', {options});"
    )


def run(script, **options):
    return silt("sql", "--format", "jsonl", "-e", BATCH + script, **options)


def values(script, **options):
    return [list(row.values()) for row in parse_lines(run(script, **options).stdout)]


def error(script, **options):
    return run(script, status=1, **options).stderr


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read_each(folder, cases):
    """Reads each of (columns, options, content) in one process: their rows, and the warnings."""
    script = ""
    for n, (columns, options, content) in enumerate(cases):
        script += declare(columns, put(folder / str(n), content), options, f"t{n}")
        script += f"SELECT {n} AS case_, * FROM t{n};"
    result = run(script)
    rows = [[] for _ in cases]
    for row in parse_lines(result.stdout):
        rows[row.pop("case_")].append(list(row.values()))
    return rows, result.stderr


@functools.cache
def _duckdb():
    library = ctypes.CDLL(str(prefix("build") / "lib" / "libduckdb.so"))
    library.duckdb_result_error.restype = ctypes.c_char_p
    database, connection = ctypes.c_void_p(), ctypes.c_void_p()
    assert library.duckdb_open(None, ctypes.byref(database)) == 0
    assert library.duckdb_connect(database, ctypes.byref(connection)) == 0
    return library, connection


def duckdb(statement):
    """Runs a statement in DuckDB itself. To get a result, COPY it to a file."""
    library, connection = _duckdb()
    result = ctypes.create_string_buffer(256)
    settings = "SET autoinstall_known_extensions = false; SET TimeZone = 'UTC';"
    status = library.duckdb_query(connection, (settings + statement).encode(), result)
    message = library.duckdb_result_error(result)
    library.duckdb_destroy_result(result)
    assert status == 0, message
