"""Random values of every MySQL type, and keys of every kind."""

import json
import struct

TEXT = "aZ 0'\"\\\n\té€漢🙂"


def integer(bits, unsigned):
    low = 0 if unsigned else -(2 ** (bits - 1))
    high = low + 2**bits - 1
    return lambda r: r.choice([low, high, 0, r.randint(low, high)])


def decimal(precision, scale, signs="+-"):
    def make(r):
        digits = str(r.randrange(10 ** r.randint(1, precision))).zfill(precision + 1)
        point = len(digits) - scale
        return f"{r.choice(signs)}{digits[:point]}.{digits[point:]}"

    return make


def double(r):
    anything = struct.unpack("d", struct.pack("Q", r.randrange(0x7FF << 52)))[0]
    return r.choice([1, -1]) * r.choice([anything, r.randint(1, 999) * 10.0 ** r.randint(-20, 20)])


def clock(r, hours):
    return f"{r.randrange(hours)}:{r.randrange(60)}:{r.randrange(60)}.{r.randrange(10**6):06}"


def moment(first, last):
    return lambda r: (
        f"{r.randint(first, last):04}-{r.randint(1, 12)}-{r.randint(1, 28)} {clock(r, 23)}"
    )


def text(longest):
    return lambda r: "".join(r.choices(TEXT, k=r.randint(0, longest)))


def document(r, depth=0):
    kind = r.randrange(7 if depth < 3 else 5)
    if kind == 5:
        return [document(r, depth + 1) for _ in range(r.randrange(5))]
    if kind == 6:
        return {text(4)(r): document(r, depth + 1) for _ in range(r.randrange(5))}
    bits = r.choice([8, 16, 32, 64])
    control = chr(r.randrange(1, 33))
    return [None, r.random() < 0.5, integer(bits, False)(r), double(r), text(9)(r) + control][kind]


INTEGERS = {"TINYINT": 8, "SMALLINT": 16, "MEDIUMINT": 24, "INT": 32, "BIGINT": 64}
DECIMALS = [(1, 0), (5, 5), (9, 0), (10, 2), (18, 9), (19, 1), (38, 10), (39, 0), (65, 30)]
LABELS = ",".join(f"'v{i}'" for i in range(300))

COLUMNS = {
    **{name: integer(bits, False) for name, bits in INTEGERS.items()},
    **{f"{name} UNSIGNED": integer(bits, True) for name, bits in INTEGERS.items()},
    **{f"BIT({bits})": integer(bits, True) for bits in (1, 7, 8, 17, 32, 63, 64)},
    **{f"DECIMAL({p},{s})": decimal(p, s) for p, s in DECIMALS},
    "DECIMAL(45,3) ZEROFILL": decimal(45, 3, "+"),
    "DECIMAL(8,3) ZEROFILL": decimal(8, 3, "+"),
    "FLOAT": lambda r: r.uniform(-1, 1) * 10.0 ** r.randint(-30, 30),
    "DOUBLE": double,
    "YEAR": lambda r: r.choice([0, 1901, 2155, 2024]),
    "DATE": moment(1, 9999),
    **{
        f"TIME({p})": lambda r: r.choice(["", "-"]) + clock(r, r.choice([1, 838])) for p in range(7)
    },
    **{f"DATETIME({p})": moment(1, 9999) for p in range(7)},
    **{f"TIMESTAMP({p}) NULL": moment(1971, 2037) for p in range(7)},
    "CHAR(0)": text(0),
    "CHAR(10)": text(10),
    "CHAR(255)": text(255),
    "VARCHAR(63)": text(63),
    "VARCHAR(64)": text(64),
    **{name: text(60) for name in ("TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT")},
    **{
        name: lambda r: bytes(r.choices(b"\0\0 \xff\x80a", k=r.randint(0, 8)))
        for name in ("BINARY(8)", "VARBINARY(300)", "TINYBLOB", "LONGBLOB")
    },
    f"ENUM({LABELS})": lambda r: r.randint(0, 300),
    "SET('a','b','c','d','e','f','g','h','i')": integer(9, True),
    "JSON": lambda r: json.dumps(document(r)),
}


KEYS = {
    "signed": ("k MEDIUMINT", "k", "n - 50"),
    "unsigned": ("k BIGINT UNSIGNED", "k", "~0 - n"),
    "sparse": ("k MEDIUMINT", "k", "(n - 50) * 160000"),
    "sparse unsigned": ("k BIGINT UNSIGNED", "k", "CAST(n AS UNSIGNED) * 180000000000000000"),
    "descending": ("a TINYINT, k INT UNSIGNED", "a DESC, k", "n % 3 - 1, n * 40000000"),
    "decimal": ("k DECIMAL(30,20)", "k", "n * 0.00000000000000000001 - 1"),
    "text": (
        "k VARCHAR(40) COLLATE utf8mb4_unicode_ci",
        "k",
        "CONCAT(ELT(n % 3 + 1, 'é', 'E', '_'), n)",
    ),
    "gbk": ("k CHAR(9) CHARSET gbk", "k", "CONCAT(ELT(n % 3 + 1, '镜', 'a', '仓'), n)"),
    "binary": ("k BINARY(17)", "k", "UNHEX(MD5(CONCAT(n)))"),
    "date": ("k DATE", "k", "DATE '2024-01-01' + INTERVAL n DAY"),
    "timestamp": (
        "k TIMESTAMP(6)",
        "k",
        "TIMESTAMP '2024-01-01 00:00:00' + INTERVAL n MICROSECOND",
    ),
    "time": ("k TIME(1)", "k", "SEC_TO_TIME((n - 50) * 3600.5)"),
    "composite": ("a INT, b CHAR(1), c INT", "b, a, c", "n % 5, ELT(n % 2 + 1, 'x', 'Y'), n"),
    "enum": ("a ENUM('z', 'a'), b INT", "a, b", "n % 2 + 1, n"),
    "prefix": ("k TEXT", "k(8)", "MD5(CONCAT(n))"),
}
