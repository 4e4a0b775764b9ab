"""Holds streaming queries to the changes that real Flink gave: see tools/flink/streams.py."""

import pytest

from harness import parse_lines, silt
from stream_harness import changes_of, fold
from tools.flink.streams import DIRECTORY, SETUP, read_queries

RECORDED = {
    line["query"]: list(map(tuple, line["changes"]))
    for line in parse_lines((DIRECTORY / "changes.jsonl").read_text())
}
COMPARED = {
    "The same changes, in the same order": list,
    "The same rows, each given once": lambda changes: sorted(changes, key=repr),
    "The same rows in the end": fold,
}


def results(mode, queries):
    """An EXPLAIN ends each, and shows whether it ran as a stream."""
    script = [*SETUP, f"SET 'execution.runtime-mode' = '{mode}'"]
    script += [statement for query in queries for statement in (query, f"EXPLAIN {query}")]
    rows = []
    for row in parse_lines(silt("sql", "--format", "jsonl", "-e", ";".join(script)).stdout):
        if "result" in row:
            assert ("Batch Plan" in row["result"]) == (mode == "batch")
            yield changes_of({"op": "+I", **each} for each in rows)
            rows = []
        else:
            rows.append(row)


@pytest.mark.parametrize(("claim", "queries"), read_queries().items(), ids=read_queries())
def test_streams_are_flinks(claim, queries):
    for query, changes in zip(queries, results("streaming", queries), strict=True):
        assert COMPARED[claim](changes) == COMPARED[claim](RECORDED[query]), query


def test_windows_are_the_same_in_batch_mode():
    queries = [query for query in RECORDED if any(w in query for w in ("TUMBLE", "HOP", "CUMUL"))]
    for query, changes in zip(queries, results("batch", queries), strict=True):
        assert fold(changes) == fold(RECORDED[query]), query
