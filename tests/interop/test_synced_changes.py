"""A running streaming reader of Java Paimon follows whatever happens to a synced table."""

import pytest

GHOST = [
    "CREATE TABLE _t_gho LIKE t",
    "INSERT INTO _t_gho SELECT id, k, n + 1 FROM t WHERE id < 15",
    "RENAME TABLE t TO _t_del, _t_gho TO t",
]
CHANGES = {
    "truncate": ["TRUNCATE t"],
    "partition": [
        "ALTER TABLE t PARTITION BY HASH (id) PARTITIONS 2",
        "ALTER TABLE t TRUNCATE PARTITION p0",
    ],
    "swap": GHOST,
    "rounding": ["ALTER TABLE t MODIFY n DECIMAL(5,0)"],
    "move": ["ALTER TABLE t MODIFY n DECIMAL(5,1) FIRST"],
    "longer key": ["ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (k, id)"],
    "other key": ["ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (k)"],
    "wider key": ["ALTER TABLE t MODIFY id BIGINT"],
    "no key": ["ALTER TABLE t DROP PRIMARY KEY"],
}


def fold(rows, changes):
    for change in changes:
        if change.pop("op").startswith("+"):
            rows[change["id"]] = change
        else:
            rows.pop(change["id"], None)
    return rows


@pytest.fixture(params=["none", "input", "lookup"])
def sync(request, source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, k INT NOT NULL, n DECIMAL(5,1))")
    source84.fill("t", 20, "n, 100 - n, n / 2")
    return lambda: source84.sync("--table-conf", f"changelog-producer={request.param}")


@pytest.mark.parametrize("change", CHANGES)
def test_a_reader_that_is_running(source84, lake, java, sync, change):
    name = f"{source84.name}.t"
    sync()
    rows = fold({}, java.call("Tail", lake, name, starts=True))
    source84.execute("DELETE FROM t WHERE id = 3", *CHANGES[change])
    sync()
    source84.execute("DELETE FROM t WHERE id = 5", "INSERT INTO t (id, k, n) VALUES (50, 50, 5)")
    sync()
    fold(rows, java.call("Tail", lake, name))
    expected = source84.execute("SELECT id, k, n FROM t ORDER BY id")
    for got in rows.values(), java.read(lake, name):
        assert sorted((row["id"], row["k"], float(row["n"])) for row in got) == expected


def test_a_reader_that_restarts_gets_the_values_of_a_new_column(source84, lake, java, sync):
    sync()
    source84.execute("ALTER TABLE t ADD tier CHAR(4) DEFAULT 'gold', RENAME COLUMN k TO m")
    assert "again" not in sync()
    rows = fold({}, java.follow(lake, f"{source84.name}.t"))
    assert sorted((row["m"], row["tier"]) for row in rows.values()) == [
        (m, "gold") for m in range(81, 101)
    ]
