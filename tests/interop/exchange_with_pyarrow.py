"""Trades Arrow data between libsilt and PyArrow, and fails on any difference.

exchange_with_pyarrow.py LIBRARY WAREHOUSE
"""

import ctypes
import datetime as dt
import sys
from decimal import Decimal

import pyarrow as pa

silt = ctypes.CDLL(sys.argv[1])
env = ctypes.c_void_p()


class Failure(ctypes.Structure):
    _fields_ = [("numbers", ctypes.c_int * 3), ("message", ctypes.c_char * 2560)]


class Options(ctypes.Structure):
    _fields_ = [
        ("version", ctypes.c_uint),
        ("texts", ctypes.c_char_p * 2),
        ("spare", ctypes.c_size_t * 2),
    ]


class SiltError(Exception):
    pass


def call(function, *arguments):
    failure = Failure()
    if getattr(silt, f"silt_{function}")(*arguments, ctypes.byref(failure)):
        raise SiltError(failure.message.decode())


def execute(sql):
    call("env_execute", env, sql.encode(), None)


def read(sql):
    reply, stream = ctypes.c_void_p(), (ctypes.c_void_p * 5)()
    call("env_execute", env, sql.encode(), ctypes.byref(reply))
    call("reply_to_arrow", reply, stream)
    silt.silt_reply_close(reply)
    table = pa.RecordBatchReader._import_from_c(ctypes.addressof(stream)).read_all()
    table.validate(full=True)
    return table


def append(appender, table):
    stream = (ctypes.c_void_p * 5)()
    table.to_reader()._export_to_c(ctypes.addressof(stream))
    try:
        call("appender_add_arrow_stream", appender, stream)
        call("appender_finish", appender)
    finally:
        ctypes.CFUNCTYPE(None, ctypes.c_void_p)(stream[3])(stream)
        silt.silt_appender_close(appender)


def write(name, table):
    appender = ctypes.c_void_p()
    call("appender_open_table", env, name.encode(), ctypes.byref(appender))
    append(appender, table)


EARLY = dt.datetime(1969, 12, 31, 23, 59, 58)
LONG = "数据湖, and more than a view holds in place"
PAIR = pa.struct([("a", pa.int32()), ("b", pa.string())])

# A type, the Arrow type that Silt gives, values, and other Arrow types that it takes.
TYPES = [
    ("BOOLEAN", pa.bool_(), [True, False], []),
    ("TINYINT", pa.int8(), [-128, 127], [pa.int64()]),
    ("SMALLINT", pa.int16(), [0, 255], [pa.uint8(), pa.uint16()]),
    ("INT", pa.int32(), [-(2**31), 7], [pa.float64()]),
    ("BIGINT", pa.int64(), [2**32 - 1, 0], [pa.uint32(), pa.uint64()]),
    ("FLOAT", pa.float32(), [1.5, float("-inf")], [pa.float64()]),
    ("DOUBLE", pa.float64(), [0.1, 1e308], []),
    (
        "DECIMAL(5, 2)",
        pa.decimal128(5, 2),
        [Decimal("-999.99"), Decimal("1.50")],
        [pa.decimal32(7, 3), pa.decimal64(18, 2)],
    ),
    ("DECIMAL(38, 10)", pa.decimal128(38, 10), [Decimal("-" + "9" * 28 + ".0000000001")], []),
    ("CHAR(2)", pa.string(), ["ab"], []),
    (
        "STRING",
        pa.string(),
        ["", "a\0b", LONG],
        [pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())],
    ),
    ("BYTES", pa.binary(), [b"\0\xff"], [pa.large_binary(), pa.binary_view(), pa.binary(2)]),
    ("DATE", pa.date32(), [dt.date(1, 1, 1), dt.date(9999, 12, 31)], [pa.date64()]),
    ("TIME(3)", pa.time32("ms"), [dt.time(23, 59, 59)], [pa.time32("s"), pa.time64("ns")]),
    ("TIMESTAMP(0)", pa.timestamp("s"), [EARLY], [pa.timestamp("ns")]),
    ("TIMESTAMP(2)", pa.timestamp("ms"), [EARLY.replace(microsecond=120000)], []),
    ("TIMESTAMP(6)", pa.timestamp("us"), [EARLY.replace(microsecond=1)], []),
    ("TIMESTAMP(9)", pa.timestamp("ns"), [-1, 2**62 + 1], []),
    ("TIMESTAMP_LTZ(3)", pa.timestamp("ms", "UTC"), [-1], [pa.timestamp("ms", "Asia/Shanghai")]),
    (
        "ARRAY<INT>",
        pa.list_(pa.int32()),
        [[1, None], [3, 4]],
        [pa.large_list(pa.int64()), pa.list_(pa.int32(), 2)],
    ),
    ("MAP<STRING, BIGINT>", pa.map_(pa.string(), pa.int64()), [[("a", 1), ("b", None)], []], []),
    (
        "MULTISET<STRING>",
        pa.map_(pa.string(), pa.field("value", pa.int32(), False)),
        [[("a", 2)]],
        [],
    ),
    ("ROW<a INT, b STRING>", PAIR, [{"a": 1, "b": None}], []),
    ("ARRAY<ROW<a INT, b STRING>>", pa.list_(PAIR), [[None, {"a": 1, "b": "x"}], []], []),
]


def trade_every_type():
    """In more rows than a batch holds, from a table that starts at an offset."""
    count, declared, given, expected = 5000, ["k INT"], {}, {}
    for sql, arrow, values, others in TYPES:
        cycle = [[None, *values][i % (len(values) + 1)] for i in range(count)]
        for form in [arrow, *others]:
            name = f"c{len(given)}"
            declared.append(f"{name} {sql}")
            given[name], expected[name] = pa.array(cycle, form), pa.array(cycle, arrow)
    keys = pa.array(range(count), pa.int32())
    execute(f"CREATE TABLE t ({', '.join(declared)})")
    write("t", pa.table({**given, "k": keys}).slice(3))
    got = read("SELECT * FROM t ORDER BY k")
    for name, values in expected.items():
        assert got[name].type == values.type, (got[name].type, values.type)
        assert got[name].combine_chunks().equals(values.slice(3)), values.type
    return len(expected)


def refuse_what_does_not_fit():
    execute("CREATE TABLE strict (a TINYINT NOT NULL, t TIMESTAMP(3))")
    cases = {
        "300 does not fit": {"a": [1, 300], "t": [None, None]},
        "NULL does not fit": {"a": [1, None], "t": [None, None]},
        "format 'u'": {"a": ["1"], "t": [None]},
        "format 'tsm:UTC'": {"a": [1], "t": pa.array([1], pa.timestamp("ms", "UTC"))},
        "none of +I": {"a": [1], "t": [None], "_row_kind": ["I"]},
    }
    for reason, columns in cases.items():
        try:
            write("strict", pa.table(columns))
            raise AssertionError(f"no error that says: {reason}")
        except SiltError as error:
            assert reason in str(error), error
    assert read("TABLE strict").num_rows == 0


def trade_row_kinds():
    execute("SET 'execution.runtime-mode' = 'streaming'")
    appender, options = ctypes.c_void_p(), Options(1, (b"n BIGINT", None))
    call("appender_open_view", env, b"v", ctypes.byref(options), ctypes.byref(appender))
    append(appender, pa.table({"_row_kind": pa.array([0, 1, 2, 3], pa.int8()), "n": [1, 1, 2, 2]}))
    kinds = ["+I", "-U", "+U", "-D"]
    assert read("TABLE v").to_pydict() == {"n": [1, 1, 2, 2], "_row_kind": kinds}


call("env_open", ctypes.byref(Options(1, (sys.argv[2].encode(), None))), ctypes.byref(env))
columns = trade_every_type()
refuse_what_does_not_fit()
trade_row_kinds()
silt.silt_env_close(env)
print(f"{columns} columns agree")
