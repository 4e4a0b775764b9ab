"""For random changes and queries, the folded stream equals the batch answer at each checkpoint."""

import json
import os
import re
from collections import Counter, defaultdict
from random import Random

import pytest

import random_queries

FIRST, _, LAST = os.environ.get("SILT_SEEDS", "1").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)
CONSUMING = "SET 'consumer-id' = 'job';"


def draw_queries(random, count):
    return [random_queries.query(random, random.randint(1, 3)) for _ in range(count)]


def answers(streams, queries):
    """All in one query, as a multiset for each."""
    union = " UNION ALL ".join(f"SELECT {i} AS i, * FROM ({q})" for i, q in enumerate(queries))
    result = defaultdict(Counter)
    for row in streams.batch.ask(union):
        result[row.pop("i")][tuple(row.values())] += 1
    return result


def until_caught_up(streams, job, queries):
    for table in random_queries.TABLES:
        if any(f"FROM {table}" in query for query in queries):
            streams.until_read(job, table)


def statement_set(inserts):
    return f"EXECUTE STATEMENT SET BEGIN {'; '.join(inserts)}; END;\n"


def fold(output):
    result = defaultdict(Counter)
    for line in output.splitlines():
        index, sign, k, s, v = re.fullmatch(r"(\d+)> (.).\[(.*), (.*), (.*)\]", line).groups()
        row = (json.loads(k), None if s == "null" else s, json.loads(v))
        result[int(index)][row] += 1 if sign == "+" else -1
        assert result[int(index)][row] >= 0, f"query {index} took away {row}, which never came"
    return result


@pytest.mark.parametrize("combines", ["false", "true"])
@pytest.mark.parametrize("seed", SEEDS)
def test_every_change_folds_to_the_batch_answer(streams, seed, combines):
    random = Random(f"{seed} {combines}")
    queries = draw_queries(random, 16)
    streams.sql(random_queries.CREATE + random_queries.changes(random))
    script = CONSUMING + f"SET 'table.exec.mini-batch.enabled' = '{combines}';"
    for i in range(len(queries)):
        script += f"""CREATE TEMPORARY TABLE p{i} (k INT, s STRING, v BIGINT)
                      WITH ('connector' = 'print', 'print-identifier' = '{i}');"""
    script += statement_set(f"INSERT INTO p{i} {query}" for i, query in enumerate(queries))
    job = streams.start(script)
    for _ in range(4):
        streams.sql(random_queries.changes(random))
        expected = answers(streams, queries)
        until_caught_up(streams, job, queries)
        folded = fold(job.out)
        for i, query in enumerate(queries):
            assert +folded[i] == expected[i], query


@pytest.mark.parametrize("seed", SEEDS)
def test_tables_equal_the_batch_answer_across_kills(streams, seed):
    """One table counts each row of a query, so a change that came twice or never would show. In
    another the key is not the query's, and each key must have one of the query's rows."""
    random = Random(-seed)
    queries = draw_queries(random, 3)
    plain = "COALESCE(k, -1) AS k, COALESCE(s, '?') AS s, COALESCE(v, -99) AS v"
    rows = [f"SELECT {plain} FROM ({query})" for query in queries]
    counted = [f"SELECT k, s, v, COUNT(*) FROM ({query}) GROUP BY k, s, v" for query in rows]
    tables, inserts = "", []
    for i in range(len(queries)):
        columns = "k INT, s STRING, v BIGINT"
        tables += f"CREATE TABLE c{i} ({columns}, n BIGINT, PRIMARY KEY (k, s, v) NOT ENFORCED);"
        tables += f"CREATE TABLE k{i} ({columns}, PRIMARY KEY (k) NOT ENFORCED);"
        inserts += [f"INSERT INTO c{i} {counted[i]}", f"INSERT INTO k{i} {rows[i]}"]
    script = CONSUMING + "SET 'pipeline.name' = 'random';" + statement_set(inserts)
    streams.sql(random_queries.CREATE + tables + random_queries.changes(random))
    for _ in range(2):
        job = streams.start(script)
        until_caught_up(streams, job, queries)
        streams.sql(random_queries.changes(random))
        job.process.kill()
        streams.sql(random_queries.changes(random))
    until_caught_up(streams, streams.start(script), queries)
    expected = answers(streams, rows)
    counts = answers(streams, [f"SELECT * FROM c{i}" for i in range(len(queries))])
    keyed = answers(streams, [f"SELECT * FROM k{i}" for i in range(len(queries))])
    for i, query in enumerate(queries):
        assert {row[:3]: row[3] for row in counts[i]} == expected[i], query
        assert set(keyed[i]) <= set(expected[i]), query
        assert {row[0] for row in keyed[i]} == {row[0] for row in expected[i]}, query
