"""Several processes commit to one table at once."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import COMMIT

WRITERS, COMMITS, KEYS = 3, 8, 12
SMALL = "'num-sorted-run.compaction-trigger' = '3', 'manifest.merge-min-count' = '4'"


def race(lake, row):
    """Each writer commits a row for each key, again and again."""

    def write(writer):
        commits = [[row(writer, n, key) for key in range(KEYS)] + [COMMIT] for n in range(COMMITS)]
        lake.feed("t", [line for lines in commits for line in lines])

    with ThreadPoolExecutor(WRITERS) as pool:
        list(pool.map(write, range(WRITERS)))


def test_appends_all_land_once(lake):
    lake.sql("CREATE TABLE t (writer INT, n INT, id INT)")
    race(lake, lambda writer, n, key: {"writer": writer, "n": n, "id": key})
    total = WRITERS * COMMITS * KEYS
    assert len(rows := lake.values("TABLE t")) == len(set(rows)) == total


@pytest.mark.parametrize(
    "options",
    [
        "'bucket' = '1'",
        "'dynamic-bucket.target-row-num' = '5'",
        "'bucket' = '2', 'deletion-vectors.enabled' = 'true', 'changelog-producer' = 'lookup'",
    ],
)
def test_writers_of_the_same_keys_lose_nothing_and_double_nothing(lake, options):
    lake.sql(f"""CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, n BIGINT)
        WITH ({options}, {SMALL},
        'merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum')""")
    race(lake, lambda writer, n, key: {"id": key, "n": 1 << (writer * COMMITS + n)})
    every_bit = (1 << WRITERS * COMMITS) - 1
    assert lake.values("SELECT * FROM t ORDER BY id") == [(key, every_bit) for key in range(KEYS)]


def test_the_row_of_the_last_commit_wins(lake):
    lake.sql(f"""CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, writer INT, n INT)
        WITH ('bucket' = '2', 'changelog-producer' = 'input', {SMALL})""")
    race(lake, lambda writer, n, key: {"id": key, "writer": writer, "n": n})
    appends = [s["id"] for s in lake.snapshots("t") if s["commitKind"] == "APPEND"]
    assert len(appends) == WRITERS * COMMITS
    for snapshot in appends[::5] + appends[-1:]:
        written = sorted(tuple(row.values())[1:] for row in lake.changelog("t", snapshot))
        hint = f"/*+ OPTIONS('scan.snapshot-id' = '{snapshot}') */"
        assert lake.values(f"SELECT * FROM t {hint} ORDER BY id") == written
