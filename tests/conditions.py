"""Random conditions on any table, to check that pruning loses and invents no row."""

import json
import random
import re

from harness import parse_lines, silt

COMPARISONS = [
    "=",
    "=",
    "=",
    "<>",
    "<",
    "<=",
    ">",
    ">=",
    "IS DISTINCT FROM",
    "IS NOT DISTINCT FROM",
]
INTEGERS = ("TINYINT", "SMALLINT", "INT", "BIGINT")


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


def literal(value, type_):
    """A value as `silt sql` prints it in JSON, back in SQL."""
    if value is None:
        return f"CAST(NULL AS {type_})"
    if "BINARY" in type_ or type_ == "BYTES":
        return f"x'{value}'"
    if "CHAR" in type_ or type_ == "STRING":
        return quoted(value)
    return f"CAST({quoted(str(value))} AS {type_})"


class Conditions:
    """Their constants come from the table's rows, so that they fall on and near the bounds."""

    def __init__(self, lake, table, seed):
        self.random = random.Random(seed)
        found = lake.rows(f"DESCRIBE {table}; SELECT * FROM {table}")
        described = [row for row in found if "watermark" in row]
        self.rows = found[len(described) :]
        self.rows.sort(key=json.dumps)
        self.key = [row["name"] for row in described if row["key"]]
        self.types = {
            row["name"]: row["type"]
            for row in described
            if not re.match("ARRAY|MAP|ROW|MULTISET", row["type"])
        }

    def constant(self, column):
        value, type_ = self.random.choice(self.rows)[column], self.types[column]
        if value is None or self.random.random() < 0.6:
            return literal(value, type_)
        if type_ in INTEGERS:
            return self.random.choice([f"{value}.5", f"{value}.0", f"{value}e0", str(value + 1)])
        if "CHAR" in type_ or type_ == "STRING":
            return quoted(self.random.choice([value[:-1], value + "z", value[:16]]))
        if type_ == "DATE" and "1000" < value < "9999":
            return f"TIMESTAMP '{value} {self.random.choice(['00', '12'])}:00:00'"
        return literal(value, type_)

    def test(self):
        column = self.random.choice([*self.types, *self.key])
        name, type_ = f"`{column}`", self.types[column]
        negation = self.random.choice(["", "", "NOT "])
        value = self.random.choice(self.rows)[column]
        match self.random.randrange(9):
            case 0:
                return f"{name} IS {negation}NULL"
            case 1:
                values = ", ".join(self.constant(column) for _ in range(3))
                return f"{name} {negation}IN ({values})"
            case 2:
                low, high = self.constant(column), self.constant(column)
                return f"{name} {negation}BETWEEN {low} AND {high}"
            case 3 if type_ == "STRING" and value:
                prefix = value[: self.random.randrange(1, 20)]
                return f"{name} {negation}LIKE {quoted(prefix + '%')}"
            case 4 if self.key:
                row = self.random.choice(self.rows)
                return " AND ".join(f"`{c}` = {literal(row[c], self.types[c])}" for c in self.key)
            case 5:
                return f"{self.constant(column)} {self.random.choice(COMPARISONS)} {name}"
        return f"{name} {self.random.choice(COMPARISONS)} {self.constant(column)}"

    def condition(self, depth=2):
        form = self.random.choice(["", "", "", "AND", "OR", "NOT"]) if depth else ""
        if not form:
            return self.test()
        if form == "NOT":
            return f"NOT ({self.condition(depth - 1)})"
        return f"({self.condition(depth - 1)}) {form} ({self.condition(depth - 1)})"


def check_pruning(lake, table, seed, count=60, source=None):
    """Filters `source`, by default the table, with and without a LIMIT that stops all pruning."""
    print("seed", seed)
    source = source or table
    generator = Conditions(lake, table, seed)
    conditions = [generator.condition() for _ in range(count)]
    pruned = " UNION ALL ".join(
        f"SELECT {n} AS condition_, * FROM {source} WHERE {text}"
        for n, text in enumerate(conditions)
    )
    verdicts = ", ".join(f"({text}) AS `#{n}`" for n, text in enumerate(conditions))
    script = f"{pruned}; SELECT *, {verdicts} FROM (SELECT * FROM {source} LIMIT 1000000)"
    actual, expected = ([[] for _ in conditions] for _ in range(2))
    result = silt("sql", "--warehouse", lake.path, "--format", "jsonl", stdin=script)
    for row in parse_lines(result.stdout):
        if "condition_" in row:
            actual[row.pop("condition_")].append(json.dumps(row))
        else:
            for n in [n for n in range(count) if row.pop(f"#{n}")]:
                expected[n].append(json.dumps(row))
    assert any(expected)
    for text, got, wanted in zip(conditions, actual, expected, strict=True):
        assert sorted(got) == sorted(wanted), text
