"""Holds Silt to the values, types and errors that real Flink gave: see docs/functions.md."""

import json
import math
import re
import struct

import pytest

from harness import Lake
from tools.flink.cases import (
    DIRECTORY,
    batches,
    read_answers,
    read_cases,
    select,
    setup_statements,
)

FILES = sorted(DIRECTORY.glob("*.sql"))
END = {"end of case": True}
END_QUERY = "SELECT TRUE AS `end of case`"

# For each reason, the cases that differ on purpose, with what Silt answers.
DIFFERENCES = {
    case: answer
    for cases in json.loads((DIRECTORY / "setup" / "differences.json").read_text()).values()
    for case, answer in cases.items()
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("flink_answers"))
    lake.sql(";".join(setup_statements()))
    return lake


def plain_type(name):
    """Silt does not infer that a result cannot be NULL."""
    return re.sub(r" NOT NULL|`", "", name)


def comparable(value, type_name):
    """The entries of a map have no order, and Java 17 spells some FLOATs with a needless digit."""
    if isinstance(value, list) and type_name.startswith(("MAP", "MULTISET")):
        return sorted(value, key=json.dumps)
    if isinstance(value, float) and type_name.startswith("FLOAT"):
        return struct.unpack("f", struct.pack("f", value))[0]
    return value


def same(ours, theirs):
    """Java's and C's logarithms and the like may differ in the last place."""
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-15)
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return same(list(map(list, ours.items())), list(map(list, theirs.items())))
    return type(ours) is type(theirs) and ours == theirs


def normalized(case, answer):
    if "error" in answer:
        return "error"
    if case.table is not None:
        values = [comparable(value, answer["type"]) for value in answer["values"]]
        return {"type": plain_type(answer["type"]), "values": values}
    types = list(map(plain_type, answer["types"]))
    rows = [list(map(comparable, row, types)) for row in answer["rows"]]
    if not re.search(r"ORDER BY [^()]*$", case.text):
        rows.sort(key=json.dumps)
    return {"names": answer["names"], "types": types, "rows": rows}


def statements(batch, expected):
    """Queries for a batch's values and then its types."""
    case = batch[0]
    if case.table is not None:
        texts = [each.text for each in batch]
        return [select(texts + [f"TYPEOF({text})" for text in texts], case.table)]
    if "names" not in expected[case.key]:
        return [case.text]
    names = [f"c{i}" for i in range(len(expected[case.key]["names"]))]
    types = ", ".join(f"TYPEOF({name})" for name in names)
    # The join gives a row even if the query has none.
    source = f"(VALUES 1) LEFT JOIN ({case.text}) AS q ({', '.join(names)}) ON FALSE"
    return [case.text, f"SELECT {types} FROM {source}"]


def answers(batch, rows, expected):
    if batch[0].table is None:
        types = list(rows.pop().values()) if "names" in expected[batch[0].key] else []
        names = list(rows[0]) if rows else expected[batch[0].key].get("names")
        return [{"names": names, "types": types, "rows": [list(row.values()) for row in rows]}]
    rows.sort(key=lambda row: row["id"])
    return [
        {"type": rows[0][f"e{len(batch) + i}"], "values": [row[f"e{i}"] for row in rows]}
        for i in range(len(batch))
    ]


def ask(lake, settings, pending, expected):
    """Yields each case with Silt's answer. Only an error takes another process."""
    while pending:
        script = [*settings]
        for batch in pending:
            script += [*statements(batch, expected), END_QUERY]
        result = lake.sql(";\n".join(script), "--format", "jsonl", status=(0, 1))
        rows = []
        for row in map(json.loads, result.stdout.split("\n")[:-1]):
            if row != END:
                rows.append(row)
                continue
            batch = pending.pop(0)
            yield from zip(batch, answers(batch, rows, expected), strict=True)
            rows = []
        if pending:
            failed = pending.pop(0)
            if len(failed) == 1:
                yield failed[0], {"error": result.stderr}
            else:
                pending[:0] = [failed[: len(failed) // 2], failed[len(failed) // 2 :]]


def mismatches(lake, path, differences):
    settings, cases = read_cases(path)
    recorded = read_answers(path)
    assert {case.key for case in cases} == set(recorded), "record the answers again"
    expected = {key: differences.get(key, answer) for key, answer in recorded.items()}
    failing = [case for case in cases if "error" in expected[case.key]]
    pending = [*batches([case for case in cases if case not in failing], 60), *batches(failing, 1)]
    for case, answer in ask(lake, settings, pending, expected):
        if not same(normalized(case, answer), normalized(case, expected[case.key])):
            yield case, answer, expected[case.key]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_silt_answers_as_flink_does(tables, path):
    found = [
        f"{case.key}\n  Silt: {ours}\n  expected: {expected}"
        for case, ours, expected in mismatches(tables, path, DIFFERENCES)
    ]
    assert not found, "\n".join(found)


def test_every_listed_difference_is_one():
    unseen = set(DIFFERENCES)
    for path in FILES:
        recorded = read_answers(path)
        for case in read_cases(path)[1]:
            if case.key in unseen:
                unseen.remove(case.key)
                ours, theirs = DIFFERENCES[case.key], recorded[case.key]
                assert not same(normalized(case, ours), normalized(case, theirs)), case.key
    assert not unseen
