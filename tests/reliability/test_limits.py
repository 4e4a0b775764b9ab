"""Both sides of the limits in docs/limits.md, each under a cap on memory and CPU time."""

import contextlib
import gzip
import itertools
import json
import os
import re
import resource
import struct
import subprocess
import zlib

import pytest

from files import declare, duckdb, put
from harness import environment, parse_lines
from sync_harness import Source
from tools.environment import SILT

MIB = 1 << 20
IS_SANITIZED = SILT.parent.parent.name.endswith("san")
TABLE = """CREATE TEMPORARY VIEW t AS SELECT * FROM (VALUES (1, 'a'), (2, 'b')) t(id, v);"""
STREAMING = "SET 'execution.runtime-mode' = 'streaming';"
thorough = pytest.mark.thorough


def capped(*args, stdin="", status=0, seconds=20, mib=1024, stack=8 * MIB):
    """Memory counts as it is reserved, touched or not. So it gets the threads of two cores."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_STACK, (stack, stack))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds * (20 if IS_SANITIZED else 1),) * 2)
        if not IS_SANITIZED:
            resource.setrlimit(resource.RLIMIT_DATA, (mib * MIB,) * 2)
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])

    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(
        [SILT, *map(str, args)],
        input=stdin,
        capture_output=True,
        text=True,
        env=environment(),
        preexec_fn=cap,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    spent = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"status {result.returncode} after {spent:.2f} CPU-seconds, within {mib} MiB")
    assert result.returncode == status, result.stderr[-2000:]
    return result


def sql(lake, script, **caps):
    return capped("sql", "--warehouse", lake.path, "--format=jsonl", stdin=script, **caps)


def values(lake, script, **caps):
    return [tuple(row.values()) for row in parse_lines(sql(lake, script, **caps).stdout)]


def assert_refused(lake, script, limit, **caps):
    message = sql(lake, script, status=1, **caps).stderr
    assert limit in message and "fix: " in message, message[-2000:]


def many(pattern, count, separator=", "):
    """{i} counts from 1, and {p} is the one before."""
    return separator.join(pattern.format(i=i, p=i - 1) for i in range(1, count + 1))


def nest(pattern, levels, core):
    for _ in range(levels):
        core = pattern.replace("@", core)
    return core


def doubling(head, levels):
    step = head + " c{i} AS (SELECT a.id FROM c{p} a JOIN c{p} b ON a.id = b.id)"
    return f"c0 AS (SELECT id FROM t) {many(step, levels, ' ')}"


def joins(n):
    return f"SELECT COUNT(*) FROM t t0 {many('JOIN t t{i} ON t{i}.id = t{p}.id', n, ' ')}"


def deep_array(n):
    return f"SELECT {nest('ARRAY[@]', n - 1, '1')} IS NULL"


# A statement for a size, a size that works with its first value, one that does not, and the limit.
LIMITS = {
    "statement": (
        lambda n: f"SELECT CHAR_LENGTH('{'x' * n}')",
        (16 * MIB - 30, 16 * MIB - 30),
        (16 * MIB, "16 MiB"),
    ),
    "operators": (lambda n: f"SELECT {many('1', n, ' + ')}", (198, 198), (202, "200 levels")),
    "calls": (lambda n: f"SELECT {nest('ABS(@)', n, '1')}", (198, 1), (201, "200 levels")),
    "parentheses": (lambda n: f"SELECT {'(' * n}1{')' * n}", (198, 1), (10**5, "200 levels")),
    "signs": (lambda n: f"SELECT {'NOT ' * n} TRUE", (198, True), (10**5, "200 levels")),
    "cases": (
        lambda n: f"SELECT {nest('CASE WHEN id = 5 THEN 0 ELSE @ END', n, 'id')} FROM t ORDER BY 1",
        (190, 1),
        (201, "200 levels"),
    ),
    "queries in FROM": (
        lambda n: nest("SELECT id + 1 AS id FROM (@)", n, "SELECT 0 AS id"),
        (98, 98),
        (101, "200 levels"),
    ),
    "joins": (joins, (100, 2), (201, "200 levels")),
    "EXCEPT": (
        lambda n: f"SELECT 0 {many('EXCEPT SELECT {i}', n, ' ')}",
        (190, 0),
        (201, "200 levels"),
    ),
    "WITH that doubles": (
        lambda n: f"WITH {doubling(',', n)} SELECT COUNT(*) FROM c{n}",
        (60, 2),
        (201, "200 levels"),
    ),
    "streaming operators": (
        lambda n: f"{STREAMING} WITH {doubling(',', n)} SELECT id FROM c{n}",
        (9, "+I"),
        (60, "5000 operators"),
    ),
    "views that double": (
        lambda n: (
            f"CREATE TEMPORARY VIEW {doubling('; CREATE TEMPORARY VIEW', n)};"
            f"SELECT COUNT(*) FROM c{n}"
        ),
        (6, 2),
        (60, "limit of 1000"),
    ),
    "subqueries as values": (
        lambda n: f"SELECT {nest('(SELECT @)', n, '1')}",
        (16, 1),
        (17, "16 levels"),
    ),
    "EXISTS": (
        lambda n: nest("SELECT 1 FROM t WHERE EXISTS (@)", n, "SELECT 1"),
        (16, 1),
        (17, "16 levels"),
    ),
    "repeated operands": (
        lambda n: f"SELECT {nest('CASE @ WHEN 1, 2, 3 THEN 1 END', n, '1')}",
        (5, 1),
        (40, "100000 terms"),
    ),
    "depth of a computed type": (deep_array, (64, False), (65, "64 levels")),
    "type that doubles": (
        lambda n: f"SELECT COUNT(*) FROM ({nest('SELECT ROW(a, a) a FROM (@)', n, 'SELECT 1 a')})",
        (8, 1),
        (60, "65536 parts"),
    ),
    "options": (
        lambda n: (
            f"CREATE TEMPORARY TABLE o (a INT) WITH ('connector' = 'blackhole', {
                many("'k{i}' = ''", n)
            }); SELECT 1"
        ),
        (5000, 1),
        (20000, "20000 options"),
    ),
    "columns of a query": (
        lambda n: f"VALUES ({many('{i}', n)})",
        (20000, 1),
        (20001, "20000 columns"),
    ),
    "REPEAT": (
        lambda n: f"SELECT CHAR_LENGTH(REPEAT('a', {n}))",
        (64 * MIB, 64 * MIB),
        (64 * MIB + 1, "67108864 characters"),
    ),
    "LPAD": (
        lambda n: f"SELECT CHAR_LENGTH(LPAD('a', {n}, 'xyz'))",
        (64 * MIB, 64 * MIB),
        (64 * MIB + 1, "67108864 characters"),
    ),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_statement_works_below_its_limit_and_is_refused_above(lake, name):
    statement, (fitting, first_value), (excessive, limit) = LIMITS[name]
    assert values(lake, TABLE + statement(fitting))[0][0] == first_value
    assert_refused(lake, TABLE + statement(excessive), limit)


# A statement with a list of some length, its result, and the longest list to try.
LISTS = {
    "IN": (lambda n: f"SELECT COUNT(*) FROM t WHERE id IN ({many('{i}', n)})", 2, 100000),
    "IN with rows": (
        lambda n: f"SELECT COUNT(*) FROM t WHERE (id, v) IN ({many("({i}, 'a')", n)})",
        1,
        100000,
    ),
    "OR": (lambda n: f"SELECT COUNT(*) FROM t WHERE {many('id = 2 * {i}', n, ' OR ')}", 1, 100000),
    "AND": (
        lambda n: (
            f"SELECT COUNT(*) FROM t, t u WHERE {many('t.id <> 2 * {i}', n, ' AND ')}"
            " AND t.id = u.id"
        ),
        1,
        100000,
    ),
    "WHEN": (
        lambda n: f"SELECT MAX(CASE id {many('WHEN {i} THEN 7', n, ' ')} END) FROM t",
        7,
        20000,
    ),
    "UNION": (lambda n: f"SELECT MIN(a) FROM ({many('SELECT {i} a', n, ' UNION ALL ')})", 1, 20000),
    "VALUES": (lambda n: f"SELECT MIN(a) FROM (VALUES {many('({i}, 0)', n)}) v(a, b)", 1, 100000),
    "script": (lambda n: many("SET 'pipeline.name' = '{i}';", n, "\n") + "SELECT 1", 1, 200000),
}


@pytest.mark.parametrize("name", LISTS)
def test_a_long_list_is_no_nesting(lake, name, thorough):
    statement, result, longest = LISTS[name]
    script = TABLE + statement(longest if thorough else 1500)
    assert values(lake, script, seconds=60, mib=3072) == [(result,)]


def test_a_long_chain_of_joins_may_be_correlated(lake):
    inner = joins(34) + " WHERE t0.id = o.id AND t34.v = 'b'"
    assert values(lake, f"{TABLE} SELECT ({inner}) FROM t o ORDER BY id") == [(0,), (1,)]


def test_a_long_list_keeps_what_is_unknown(lake):
    others = many("id = -{i}", 1500, " OR ")
    script = f"SELECT {others} OR NULLIF(id, 1) = 2, NOT ({others}) FROM t ORDER BY id"
    assert values(lake, TABLE + script) == [(None, True), (True, True)]


@pytest.mark.skipif(IS_SANITIZED, reason="its frames are larger")
@pytest.mark.parametrize("name", ["operators", "calls", "cases", "joins", "EXCEPT"])
def test_a_small_stack_lowers_the_limit_on_nesting(lake, name):
    statement = LIMITS[name][0]
    assert values(lake, TABLE + statement(24), stack=MIB // 4)
    assert_refused(lake, TABLE + statement(190), "stack of 2 MiB", stack=MIB // 4)


def test_like_does_not_backtrack_and_agrees_with_a_regular_expression(lake):
    hard = f"SELECT REPEAT(v, 5000) LIKE '{'%a' * 30}%b_' FROM t"
    assert values(lake, TABLE + hard) == [(False,), (False,)]

    def words(parts):
        return ["".join(word) for n in range(4) for word in itertools.product(parts, repeat=n)]

    meanings = {"%": ".*", "_": ".", "\\%": "%", "é": "é", "a": "a"}
    texts, patterns = words("aé%"), words(meanings)
    texts_sql, patterns_sql = (", ".join(f"'{w}'" for w in each) for each in (texts, patterns))
    found = values(
        lake,
        f"SELECT * FROM (VALUES {texts_sql}) a(t), (VALUES {patterns_sql}) b(p) WHERE t LIKE p",
    )
    regex = {p: re.sub(r"\\%|.", lambda part: meanings[part[0]], p) for p in patterns}
    assert set(found) == {(t, p) for t in texts for p in patterns if re.fullmatch(regex[p], t)}


MILLION = "REPEAT('a', 1000000)"


@thorough
@pytest.mark.parametrize(
    "expression",
    [
        f"REPLACE({MILLION}, 'a', {MILLION})",
        f"REGEXP_REPLACE({MILLION}, 'a', {MILLION})",
        f"REGEXP_EXTRACT_ALL({MILLION}, '(?=(a+))')",
        f"ARRAY_JOIN(SPLIT({MILLION}, 'a'), {MILLION})",
        f"PRINTF(REPEAT('%1$s', 100000), {MILLION})",
        f"REPEAT(v, 30000000) FROM (VALUES {many("'{i}'", 99)}) t(v)",
    ],
    ids=lambda expression: expression.split("(")[0],
)
def test_a_function_does_not_multiply_its_arguments_without_end(lake, expression):
    assert_refused(lake, f"SELECT {expression}", "limit of 1 GiB", mib=2048, seconds=60)


def test_the_widest_table(lake, thorough):
    width = 16384
    assert_refused(lake, f"CREATE TABLE w ({many('c{i} INT', width + 1)})", "16384 columns")
    sql(lake, f"CREATE TABLE w ({many('c{i} INT', width)}, PRIMARY KEY (c1) NOT ENFORCED)")
    assert_refused(lake, "ALTER TABLE w ADD more INT", "16384 columns")
    if thorough:
        script = f"INSERT INTO w VALUES ({many('{i}', width)}); SELECT * FROM `w$audit_log`"
        assert values(lake, script, seconds=60) == [("+I", *range(1, width + 1))]


@pytest.mark.parametrize("file_format", ["parquet", "orc"])
def test_the_deepest_column(lake, file_format):
    def create(levels):
        column = nest("ARRAY<@>", levels - 1, "INT")
        return f"CREATE TABLE d (a {column}) WITH ('file.format' = '{file_format}');"

    assert "64 levels" in sql(lake, create(65), status=1).stderr
    value = nest("ARRAY[@]", 63, "7")
    script = f"{create(64)} INSERT INTO d SELECT {value}; SELECT a{'[1]' * 63} FROM d"
    assert values(lake, script) == [(7,)]


@thorough
def test_no_commit_has_a_manifest_that_cannot_be_read(lake):
    sql(lake, "CREATE TABLE k (k STRING PRIMARY KEY NOT ENFORCED) WITH ('bucket' = '1')")
    sql(lake, "INSERT INTO k SELECT REPEAT('a', 20000000)", mib=4096)
    huge = "INSERT INTO k SELECT REPEAT('€', 50000000)"
    assert_refused(lake, huge, "limit of 256 MiB", mib=6144, seconds=60)
    assert values(lake, "SELECT CHAR_LENGTH(k) FROM k", mib=4096) == [(20000000,)]


def test_records_of_text_files(lake, tmp_path):
    def read(name, content, columns="v STRING", query="CHAR_LENGTH(v)"):
        options = f"'format' = '{name.split('.')[1]}'"
        return declare(columns, put(tmp_path / name, content), options) + f"SELECT {query} FROM t"

    assert values(lake, read("a.csv", "x" * 16 * MIB + "\n")) == [(16 * MIB,)]
    endless = gzip.compress(b"x" * 16 * MIB, 1) * 256
    assert_refused(lake, read("b.csv.gz", endless), "limit of 16 MiB")
    assert "100,000 fields" in sql(lake, read("c.csv", "," * 100000 + "x\n"), status=1).stderr

    def nested(levels):
        return read("d.json", '{"v": "a", "w": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}")

    assert values(lake, nested(256)) == [(1,)]
    assert "256 levels" in sql(lake, nested(10**6), status=1).stderr


def test_a_dictionary_does_not_multiply_a_long_value(lake, tmp_path):
    file = tmp_path / "a.parquet"
    rows = "SELECT CASE WHEN i < 5000 THEN '' ELSE repeat('x', 400000) END v FROM range(8000) t(i)"
    duckdb(f"COPY ({rows}) TO '{file}' (COMPRESSION zstd, DICTIONARY_SIZE_LIMIT 100)")
    assert file.stat().st_size < MIB
    script = declare("v STRING", file, "'format' = 'parquet'") + "SELECT MAX(CHAR_LENGTH(v)) FROM t"
    assert values(lake, script) == [(400000,)]


def avro_long(value):
    value, out = value << 1, b""
    while value >= 0x80:
        value, out = value >> 7, out + bytes([value & 0x7F | 0x80])
    return out + bytes([value])


def avro(schema, codec, records, block):
    header = b"".join(
        avro_long(len(text)) + text.encode()
        for text in ("avro.schema", schema, "avro.codec", codec)
    )
    start = b"Obj\1" + avro_long(2) + header + b"\0" + bytes(16)
    return start + avro_long(records) + avro_long(len(block)) + block + bytes(16)


def endless_deflate(mib):
    packer = zlib.compressobj(1, wbits=-15)
    return (packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH)) * mib


def endless_zstd(mib):
    """Each block says to repeat a byte 128 Ki times."""
    return b"\x28\xb5\x2f\xfd\x00\x50" + struct.pack("<I", 1 << 20 | 2) * 8 * mib


def nulls(count):
    return avro_long(count) + b"\0"


LONG = '{"type": "long"}'
BOMBS = {
    "deflate": (lambda: avro(LONG, "deflate", 1, endless_deflate(2048)), "limit of 256 MiB"),
    "zstd": (lambda: avro(LONG, "zstandard", 1, endless_zstd(65536)), "limit of 256 MiB"),
    "snappy": (lambda: avro(LONG, "snappy", 1, b"\xff\xff\xff\xff\x0f" + bytes(9)), "damaged"),
    "records": (lambda: avro('{"type": "null"}', "null", 1 << 60, b""), "breaks its Avro schema"),
    "items": (
        lambda: avro(
            '{"type": "array", "items": "null"}', "null", 1, nulls(5 * MIB) + bytes(5 * MIB)
        ),
        "4194304 values",
    ),
    "schema": (lambda: avro("[" * 10**5 + "]" * 10**5, "null", 0, b""), "schema is damaged"),
}


@pytest.mark.parametrize("name", [*BOMBS, "size"])
def test_a_small_manifest_that_claims_much_is_refused(lake, name):
    sql(lake, "CREATE TABLE m (a INT); INSERT INTO m VALUES (1)")
    # Without the sizes of its lists, a snapshot accepts any file as one.
    facts = {k: v for k, v in lake.snapshots("m")[0].items() if not k.endswith("ListSize")}
    (lake.table_path("m") / "snapshot/snapshot-1").write_text(json.dumps(facts))
    file = lake.table_path("m") / "manifest" / facts["deltaManifestList"]
    if name == "size":
        os.truncate(file, 1024 * MIB + 1)
    else:
        file.write_bytes(BOMBS[name][0]())
    message = sql(lake, "SELECT * FROM m", status=1).stderr
    assert file.name in message
    assert ("limit of 1 GiB" if name == "size" else BOMBS[name][1]) in message


def sync(source, **caps):
    return capped(*source.sync_command("--once"), **caps)


@thorough
def test_the_widest_and_deepest_that_mysql_allows(source84):
    source84.execute(
        f"CREATE TABLE t ({many('c{i} TINYINT NOT NULL DEFAULT 1', 2500)}) ENGINE = MyISAM",
        "CREATE TABLE j (id INT PRIMARY KEY, j JSON)",
        "INSERT INTO t () VALUES ()",
    )
    sync(source84, seconds=60)
    deepest = "[" * 99 + "1" + "]" * 99
    source84.execute("UPDATE t SET c2500 = 2", f"INSERT INTO j VALUES (1, '{deepest}')")
    sync(source84, seconds=60)
    assert source84.lake_values("t", "c1, c2500") == [(1, 2)]
    assert source84.lake_values("j") == [(1, deepest)]


@thorough
def test_a_compressed_transaction_may_be_larger_than_memory(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, n INT, v LONGBLOB)")
    source84.execute("INSERT INTO t VALUES (1, 0, REPEAT('x', 1 << 20))")
    sync(source84)
    updates = ["UPDATE t SET n = n + 1"] * 1024
    source84.execute("SET binlog_transaction_compression = ON", "BEGIN", *updates, "COMMIT")
    assert "copied" not in sync(source84, seconds=120).stderr
    assert source84.lake_values("t", "n") == [(1024,)]


@thorough
def test_a_row_of_hundreds_of_megabytes(servers, lake):
    server = servers("8.4")
    ((usual,),) = server.execute("SELECT @@GLOBAL.max_allowed_packet")
    with Source(server, lake) as source, contextlib.ExitStack() as stack:
        server.execute("SET GLOBAL max_allowed_packet = 1073741824")
        stack.callback(server.execute, f"SET GLOBAL max_allowed_packet = {usual}")
        source.execute("CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT)")
        for row in (1, 2):  # one is copied, and one comes from the binlog
            source.execute(f"INSERT INTO t VALUES ({row}, REPEAT('x', 300 << 20))")
            sync(source, seconds=120, mib=6144)
        assert source.lake_values("t", "id, CHAR_LENGTH(v)") == [(1, 300 << 20), (2, 300 << 20)]
