"""The cases of the differential test, and the two ways to read their answers.

Each line of a file in tests/e2e/flink_answers is a comment, a case or a setting for those below:

    SELECT ..., WITH ..., VALUES ...   a query; without ORDER BY its rows are compared in any order
    FROM name                          expressions are computed for each row of that table
    FROM                               expressions are constants, as at the start
    SET 'key' = 'value'                holds for the whole file
    anything else                      an expression

Flink's answers to NAME.sql are in NAME.jsonl.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, groupby
from pathlib import Path
from typing import Any

from tools.environment import ROOT

DIRECTORY = ROOT / "tests" / "e2e" / "flink_answers"
TABLES = DIRECTORY / "setup" / "tables.sql"

# Of an expression: type and values. Of a query: names, types and rows. Or else: error.
Answer = dict[str, Any]


@dataclass(frozen=True)
class Case:
    text: str
    table: str | None  # None for a query, and empty for a constant

    @property
    def key(self) -> str:
        return f"{self.text} FROM {self.table}" if self.table else self.text


def setup_statements() -> list[str]:
    return TABLES.read_text().split(";\n")[:-1]


def read_cases(path: Path) -> tuple[list[str], list[Case]]:
    """A file's settings and cases."""
    settings, cases, table = ["SET 'table.local-time-zone' = 'UTC'"], [], ""
    for line in path.read_text().split("\n"):
        word, _, rest = line.partition(" ")
        if word == "SET":
            settings.append(line)
        elif word == "FROM":
            table = rest
        elif word in ("SELECT", "WITH", "VALUES"):
            cases.append(Case(line, None))
        elif word not in ("", "--"):
            cases.append(Case(line, table))
    return settings, cases


def read_answers(path: Path) -> dict[str, Answer]:
    lines = path.with_suffix(".jsonl").read_text().split("\n")[:-1]
    return {answer.pop("case"): answer for answer in map(json.loads, lines)}


def batches(cases: Sequence[Case], size: int) -> Iterator[Sequence[Case]]:
    """Runs of cases that one query can answer."""
    for table, run in groupby(cases, lambda case: case.table):
        yield from batched(run, 1 if table is None else size)


def select(expressions: Sequence[str], table: str) -> str:
    """The query for a batch. Its first column orders the rows."""
    items = ", ".join(f"{text} AS e{i}" for i, text in enumerate(expressions))
    return f"SELECT id, {items} FROM {table}" if table else f"SELECT 0 AS id, {items}"
