"""Random inserts, updates and deletes against a dictionary, seen from the past and as changes."""

import random

import pytest

TABLES = {
    "plain": "'bucket' = '2'",
    "input": "'dynamic-bucket.target-row-num' = '5', 'changelog-producer' = 'input'",
    "lookup": "'bucket' = '1', 'changelog-producer' = 'lookup', 'file.format' = 'orc'",
    "full": "'bucket' = '2', 'changelog-producer' = 'full-compaction'",
    "vectors": "'deletion-vectors.enabled' = 'true', 'changelog-producer' = 'lookup'",
    "sequence": "'bucket' = '1', 'sequence.field' = 'step', 'changelog-producer' = 'lookup'",
    "partial": """'merge-engine' = 'partial-update', 'changelog-producer' = 'lookup',
        'partial-update.remove-record-on-delete' = 'true'""",
}


def history(dice, steps):
    """Gives each statement, and the rows after it."""
    rows = {}
    for step in range(steps):
        low = dice.randrange(20)
        where = f"{dice.choice(['id', 'n'])} BETWEEN {low} AND {low + 6}"
        chosen = [
            id_ for id_, (n, _) in rows.items() if low <= (n if where[0] == "n" else id_) <= low + 6
        ]
        match dice.choice(["insert", "update", "delete"]) if chosen else "insert":
            case "insert":
                added = {id_: (dice.randrange(25), step) for id_ in dice.sample(range(25), 8)}
                rows |= added
                values = (f"({id_ % 2}, {id_}, {n}, {step})" for id_, (n, _) in added.items())
                statement = f"INSERT INTO t VALUES {', '.join(values)}"
            case "update":
                rows |= {id_: (rows[id_][0] + 3, step) for id_ in chosen}
                statement = f"UPDATE t SET n = n + 3, step = {step} WHERE {where}"
            case _:
                rows = {id_: row for id_, row in rows.items() if id_ not in chosen}
                statement = f"DELETE FROM t WHERE {where}"
        yield statement, dict(rows)


def apply(rows, changes):
    rows = dict(rows)
    for kind, id_, *row in changes:
        if kind[0] == "+":
            rows[id_] = tuple(row)
        else:
            rows.pop(id_, None)
    return rows


def check_history(lake, java, options, seed, steps):
    print("seed", seed)
    dice = random.Random(seed)
    statements, states = zip(*history(dice, steps), strict=True)
    last = "SELECT MAX(snapshot_id) FROM t$snapshots"
    ids = lake.values(f"""CREATE TABLE t (p INT, id INT, n INT, step INT,
            PRIMARY KEY (p, id) NOT ENFORCED) PARTITIONED BY (p)
            WITH ({options}, 'num-sorted-run.compaction-trigger' = '3');
        {"".join(f"{statement}; {last};" for statement in statements)}""")

    def log(hints):
        columns = "rowkind, id, n, step"
        return lake.values(f"SELECT {columns} FROM t$audit_log /*+ OPTIONS({hints}) */")

    for _ in range(steps // 4):
        a, b = sorted(dice.sample(range(steps), 2))
        assert apply({}, log(f"'scan.snapshot-id' = '{ids[a][0]}'")) == states[a]
        between = f"'incremental-between' = '{ids[a][0]},{ids[b][0]}'"
        for mode in ("auto", "diff"):
            changes = log(f"{between}, 'incremental-between-scan-mode' = '{mode}'")
            assert apply(states[a], changes) == states[b], (between, mode)
    assert {row["id"]: (row["n"], row["step"]) for row in java.read(lake, "default.t")} == states[
        -1
    ]
    followed = [(r["op"], r["id"], r["n"], r["step"]) for r in java.follow(lake, "default.t")]
    assert apply({}, followed) == states[-1]


@pytest.mark.parametrize("table", TABLES)
def test_every_view_agrees_with_the_model(lake, current_java, table):
    check_history(lake, current_java, TABLES[table], seed=1, steps=8)
