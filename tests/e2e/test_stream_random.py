"""For random changes and queries, the folded stream equals the batch answer at each checkpoint."""

import json
import os
import re
from collections import Counter, defaultdict
from random import Random

import pytest
import random_queries
from shell_harness import Piped

FIRST, _, LAST = os.environ.get("SILT_SEEDS", "1-2").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)
STREAMING = """
    SET 'execution.runtime-mode' = 'streaming';
    SET 'execution.checkpointing.interval' = '20 ms';
    SET 'consumer-id' = 'job';
"""


def session(lake):
    return Piped("--warehouse", lake.path, "--format", "jsonl")


def draw_queries(random, count):
    return [random_queries.query(random, random.randint(1, 3)) for _ in range(count)]


def answers(batch, queries):
    """All in one query, as a multiset for each."""
    union = " UNION ALL ".join(f"SELECT {i} AS i, * FROM ({q})" for i, q in enumerate(queries))
    result = defaultdict(Counter)
    for row in batch.ask(union):
        result[row.pop("i")][tuple(row.values())] += 1
    return result


def until_caught_up(job, lake, queries):
    """A consumer moves only once what it has read is committed."""

    def has_read(table):
        file = lake.table_path(table) / "consumer" / "consumer-job"
        latest = max((snapshot["id"] for snapshot in lake.snapshots(table)), default=0)
        return file.exists() and json.loads(file.read_text())["nextSnapshot"] > latest

    for table in random_queries.TABLES:
        if any(f"FROM {table}" in query for query in queries):
            job.until(lambda table=table: has_read(table), f"the job to read {table}")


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


@pytest.mark.parametrize("seed", SEEDS)
def test_every_change_folds_to_the_batch_answer(lake, seed):
    random = Random(seed)
    queries = draw_queries(random, 24)
    with session(lake) as batch, session(lake) as job:
        batch.ask(random_queries.CREATE + random_queries.changes(random) + "SET")
        job.send(STREAMING + f"SET 'table.exec.mini-batch.enabled' = '{seed % 2 == 0}';")
        for i in range(len(queries)):
            job.send(
                f"CREATE TEMPORARY TABLE p{i} (k INT, s STRING, v BIGINT)"
                f" WITH ('connector' = 'print', 'print-identifier' = '{i}');"
            )
        job.send(statement_set(f"INSERT INTO p{i} {query}" for i, query in enumerate(queries)))
        for _ in range(5):
            expected = answers(batch, queries)
            until_caught_up(job, lake, queries)
            folded = fold(job.out)
            for i, query in enumerate(queries):
                assert +folded[i] == expected[i], query
            batch.ask(random_queries.changes(random) + "SET")


@pytest.mark.parametrize("seed", SEEDS)
def test_tables_equal_the_batch_answer_across_kills(lake, seed):
    """One table counts each row of a query, so a change that came twice or never would show. In
    another the key is not the query's, and each key must have one of the query's rows."""
    random = Random(-seed)
    queries = draw_queries(random, 4)
    plain = "COALESCE(k, -1) AS k, COALESCE(s, '?') AS s, COALESCE(v, -99) AS v"
    rows = [f"SELECT {plain} FROM ({query})" for query in queries]
    counted = [f"SELECT k, s, v, COUNT(*) FROM ({query}) GROUP BY k, s, v" for query in rows]
    tables, inserts = "", []
    for i in range(len(queries)):
        columns = "k INT, s STRING, v BIGINT"
        tables += f"CREATE TABLE c{i} ({columns}, n BIGINT, PRIMARY KEY (k, s, v) NOT ENFORCED);"
        tables += f"CREATE TABLE k{i} ({columns}, PRIMARY KEY (k) NOT ENFORCED);"
        inserts += [f"INSERT INTO c{i} {counted[i]}", f"INSERT INTO k{i} {rows[i]}"]
    script = STREAMING + "SET 'pipeline.name' = 'random';" + statement_set(inserts)

    with session(lake) as batch:
        batch.ask(random_queries.CREATE + tables + random_queries.changes(random) + "SET")
        for _ in range(3):
            with session(lake) as job:
                job.send(script)
                until_caught_up(job, lake, queries)
                batch.ask(random_queries.changes(random) + "SET")
            batch.ask(random_queries.changes(random) + "SET")
        with session(lake) as job:
            job.send(script)
            until_caught_up(job, lake, queries)
        expected = answers(batch, rows)
        counts = answers(batch, [f"SELECT * FROM c{i}" for i in range(len(queries))])
        keyed = answers(batch, [f"SELECT * FROM k{i}" for i in range(len(queries))])
    for i, query in enumerate(queries):
        assert {row[:3]: row[3] for row in counts[i]} == expected[i], query
        assert set(keyed[i]) <= set(expected[i]), query
        assert {row[0] for row in keyed[i]} == {row[0] for row in expected[i]}, query
