"""Silt and Java write to and compact one table in turn. A twin that Java alone writes says what
the rows and the changelog must be."""

import random

import pytest

from harness import COMMIT, COMPACT

COLUMNS = "p INT, id INT, s INT, n BIGINT, d DECIMAL(18, 2), t STRING, b BOOLEAN"


def functions(**columns):
    return {f"fields.{name}.aggregate-function": value for name, value in columns.items()}


def ignoring_retractions(*columns):
    return {f"fields.{name}.ignore-retract": "true" for name in columns}


AGGREGATION, PARTIAL = {"merge-engine": "aggregation"}, {"merge-engine": "partial-update"}
ADDS, ALL = ["+I", "+U"], ["+I", "+U", "+I", "-D", "-U"]

# The options, and the kinds of change that the engine is given.
ENGINES = {
    "deduplicate": ({}, ALL),
    "sequence": ({"sequence.field": "s", "ignore-delete": "true"}, ALL),
    "first-row": ({"merge-engine": "first-row"}, ["+I"]),
    "partial": (PARTIAL, ADDS),
    "groups": (PARTIAL | {"fields.s.sequence-group": "t,b"}, ADDS),
    "sums": (AGGREGATION | functions(n="sum", d="sum", s="max") | ignoring_retractions("s"), ALL),
    "functions": (
        AGGREGATION | functions(s="min", n="first_value", d="last_value", t="listagg", b="bool_or"),
        ADDS,
    ),
}
FIXED, DYNAMIC = {"bucket": "2"}, {"dynamic-bucket.target-row-num": "8"}
LOOKUP, VECTORS = {"changelog-producer": "lookup"}, {"deletion-vectors.enabled": "true"}
FULL = {"changelog-producer": "full-compaction"}
CASES = [
    ("deduplicate", FIXED),
    ("deduplicate", DYNAMIC),
    ("deduplicate", FIXED | VECTORS),
    ("deduplicate", DYNAMIC | VECTORS | LOOKUP),
    ("deduplicate", FIXED | {"changelog-producer": "input", "file.format": "orc"}),
    ("deduplicate", FIXED | FULL),
    ("sequence", FIXED),
    ("sequence", DYNAMIC | LOOKUP),
    ("first-row", FIXED | LOOKUP),
    ("partial", DYNAMIC),
    ("partial", FIXED | LOOKUP),
    ("groups", FIXED),
    ("groups", FIXED | VECTORS),
    ("sums", FIXED),
    ("sums", DYNAMIC | LOOKUP),
    ("functions", FIXED),
    ("functions", FIXED | FULL),
]


def random_rows(rng, kinds, known):
    """A retraction takes back a key that is there, so that its effect does not depend on when
    files are merged."""
    rows = []
    for _ in range(rng.randint(5, 25)):
        key = rng.randrange(2), rng.randrange(20)
        values = {
            "s": rng.randrange(8),
            "n": rng.randrange(-50, 50),
            "d": f"{rng.randrange(1, 900) / 4:.2f}",
            "t": rng.choice(["a", "b", "丙"]),
            "b": rng.random() < 0.2,
        }
        op = rng.choice([kind for kind in kinds if key in known or kind in ADDS])
        kept = {k: v for k, v in values.items() if k == "s" or op[0] == "-" or rng.random() < 0.7}
        rows.append({"op": op, "p": key[0], "id": key[1], **kept})
    known |= {(row["p"], row["id"]) for row in rows}
    return rows


def by_key(rows):
    return sorted(rows, key=lambda row: (row["p"], row["id"]))


def take_turns(lake, java, engine, shape, seed):
    options, kinds = ENGINES[engine]
    options = options | shape | {"num-sorted-run.compaction-trigger": "3"}
    settings = ", ".join(f"'{key}' = '{value}'" for key, value in options.items())
    lake.sql(f"""CREATE TABLE t ({COLUMNS}, PRIMARY KEY (p, id) NOT ENFORCED) PARTITIONED BY (p)
        WITH ({settings}); CREATE TABLE twin LIKE t""")
    rng, known = random.Random(seed), set()
    for turn, writer in enumerate("SJSSJJSJS"):
        rows = random_rows(rng, kinds, known)
        compacts = turn in (3, 7) or FULL.items() <= shape.items()
        java.write(lake, "default.twin", rows)
        if compacts:
            java.write(lake, "default.twin", compact=True)
        if writer == "S":
            lake.feed("t", [*rows, COMPACT if compacts else COMMIT])
        else:
            java.write(lake, "default.t", rows)
            if compacts:
                java.write(lake, "default.t", compact=True)
        expected = by_key(java.read(lake, "default.twin"))
        assert by_key(java.read(lake, "default.t")) == expected, turn
        assert by_key(lake.rows("TABLE t; TABLE twin")) == by_key(expected * 2), turn
    if "changelog-producer" in shape:
        assert by_key(java.follow(lake, "default.t")) == by_key(java.follow(lake, "default.twin"))


@pytest.mark.parametrize("seed", range(len(CASES)))
def test_with_the_current_release(lake, current_java, seed):
    take_turns(lake, current_java, *CASES[seed], seed)


@pytest.mark.parametrize("seed", range(4))
def test_with_the_oldest_release(lake, oldest_java, seed):
    take_turns(lake, oldest_java, *CASES[seed], seed)
