"""Random changes to four tables, and random queries over them. Every query gives (k, s, v)."""

TABLES = {
    "plain": ", PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '2')",
    "logged": ", PRIMARY KEY (id) NOT ENFORCED) WITH ('changelog-producer' = 'input')",
    "looked": ", PRIMARY KEY (id) NOT ENFORCED) WITH ('changelog-producer' = 'lookup')",
    "added": ")",
}
CREATE = "".join(
    f"CREATE TABLE {name} (id INT, k INT, s STRING, v BIGINT{rest};"
    for name, rest in TABLES.items()
)


def changes(random):
    """One or two commits to each of some tables."""

    def row():
        k, s = random.choice([1, 2, 3, 4, "NULL"]), random.choice(["'a'", "'b'", "''", "NULL"])
        return f"({random.randrange(10)}, {k}, {s}, {random.choice([*range(-3, 8), 'NULL'])})"

    script = ""
    for table in random.sample(list(TABLES), 3):
        rows = ", ".join(row() for _ in range(random.randint(1, 3 if table == "added" else 7)))
        script += f"INSERT INTO {table} VALUES {rows};"
        if table != "added" and random.random() < 0.5:
            condition = random.choice(["id % 3 = 0", "k = 2", "v > 2", "id >= 0"])
            script += f"DELETE FROM {table} WHERE {condition};"
    return script


NUMBERS = [
    "COUNT(*)",
    "COUNT(s)",
    "COUNT(DISTINCT v)",
    "SUM(v)",
    "SUM(DISTINCT v)",
    "AVG(v)",
    "MIN(v)",
    "MAX(v)",
    "MAX(v) FILTER (WHERE s <> 'a')",
    "CAST(4 * SUM(v / 4e0) AS BIGINT)",
    "CAST(100 * AVG(v * 1.5) AS BIGINT)",
    "CAST(ROUND(100 * VAR_POP(CAST(v AS DOUBLE)) + 0.001) AS BIGINT)",
    "CAST(CHAR_LENGTH(LISTAGG(s, '--')) AS BIGINT)",
    "CAST(CARDINALITY(ARRAY_AGG(v)) AS BIGINT)",
]
TESTS = ["v > 1", "k <> 2", "s IS NULL OR v < 4", "k IN (1, 3)", "v <> 0 AND 6 / v > 1"]


def grouped(random, x):
    number, text = random.choice(NUMBERS), random.choice(["MIN(s)", "MAX(s)"])
    having = random.choice(["", "", " HAVING COUNT(*) > 1", " HAVING SUM(v) < 6"])
    return random.choice(
        [
            f"SELECT k, {text} AS s, {number} AS v FROM {x} GROUP BY k{having}",
            f"SELECT k % 2 AS k, s, {number} AS v FROM {x} GROUP BY k % 2, s{having}",
            f"SELECT MAX(k) AS k, {text} AS s, {number} AS v FROM {x}{having}",
            f"SELECT k, s, {number} + 100 * GROUPING(k, s) AS v FROM {x} GROUP BY ROLLUP (k, s)",
            f"SELECT DISTINCT k, s, v / 3 AS v FROM {x}",
        ]
    )


def joined(random, x, y):
    kind = random.choice(["", "", "LEFT", "LEFT", "RIGHT", "FULL"])
    on = random.choice(["x.k = y.k", "x.k = y.k AND x.s = y.s", "y.v = x.k + 1"])
    on += random.choice(["", "", " AND x.v < y.v", " AND y.v > 0", " AND x.s <> 'a'"])
    where = random.choice(["", "", " WHERE x.v > 0", " WHERE y.k IS NULL", " WHERE x.v <> y.v"])
    columns = random.choice(["x.k, y.s, x.v + y.v AS v", "COALESCE(x.k, y.k) AS k, x.s, y.v"])
    return f"SELECT {columns} FROM {x} x {kind} JOIN {y} y ON {on}{where}"


def ranked(random, x):
    """The order leaves no choice but between equal rows."""
    order = ", ".join(
        f"{column} {random.choice(['ASC', 'DESC', 'ASC NULLS LAST', 'DESC NULLS FIRST'])}"
        for column in random.sample("ksv", 3)
    )
    number = f"ROW_NUMBER() OVER ({random.choice(['PARTITION BY k', ''])} ORDER BY {order})"
    limit = random.choice(["n = 1", "n <= 2", "n < 4", "n = 2", "3 >= n", "n BETWEEN 2 AND 3"])
    value = random.choice(["v", "v * 10 + n AS v"])
    return random.choice(
        [f"SELECT k, s, {value} FROM (SELECT *, {number} AS n FROM {x}) WHERE {limit}"] * 3
        + [
            f"SELECT * FROM {x} ORDER BY {order} LIMIT 3",
            f"SELECT * FROM {x} QUALIFY {number} <= 2",
        ]
    )


def tested(random, x, y):
    test = random.choice(
        [
            f"x.k IN (SELECT k FROM {y} WHERE v > 0)",
            f"x.v NOT IN (SELECT v FROM {y} WHERE k = 1)",
            f"x.v >= (SELECT AVG(v) FROM {y})",
            f"EXISTS (SELECT * FROM {y} y WHERE y.k = x.k AND y.v > x.v)",
            f"NOT EXISTS (SELECT 1 FROM {y} y WHERE y.s = x.s)",
        ]
    )
    return f"SELECT * FROM {x} x WHERE {test}"


def windowed(random, x):
    timed = f"(SELECT *, TIMESTAMPADD(SECOND, v, TIMESTAMP '2024-01-01 00:00:30') AS t FROM {x})"
    spans = "INTERVAL '2' SECOND, INTERVAL '4' SECOND"
    kind = random.choice(["TUMBLE", "HOP", "CUMULATE"])
    return (
        "SELECT CAST(SECOND(window_end) AS INT) AS k, MAX(s) AS s, COUNT(*) AS v"
        f" FROM TABLE({kind}({timed}, DESCRIPTOR(t), {spans})) GROUP BY window_start, window_end"
    )


def query(random, depth):
    if depth == 0:
        return f"SELECT k, s, v FROM {random.choice(list(TABLES))}"
    x, y = f"({query(random, depth - 1)})", f"({query(random, random.randrange(depth))})"
    return random.choice(
        [
            lambda: f"SELECT k, s || 'x' AS s, v - k AS v FROM {x} WHERE {random.choice(TESTS)}",
            lambda: f"SELECT * FROM {x} UNION {random.choice(['ALL', ''])} SELECT * FROM {y}",
            lambda: f"SELECT * FROM {x} {random.choice(['EXCEPT', 'INTERSECT'])} SELECT * FROM {y}",
            lambda: f"SELECT k, s, u.e AS v FROM {x} CROSS JOIN UNNEST(ARRAY[v, 1]) AS u (e)",
            *[lambda: grouped(random, x)] * 4,
            *[lambda: joined(random, x, y)] * 4,
            *[lambda: ranked(random, x)] * 3,
            lambda: tested(random, x, y),
            lambda: windowed(random, x),
        ]
    )()
