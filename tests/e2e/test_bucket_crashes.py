"""A bucket cannot drop or rename a table in one step. These tests take the states that it passes
through, as a crash would leave them, and go on from each."""

import re

import pytest

from harness import Lake, silt
from meddler import Meddler
from store_harness import as_sql, new_name
from tools.stores.oss import OSS

TABLE = """CREATE DATABASE d; USE d;
    CREATE TABLE old (k INT, v INT, PRIMARY KEY (k) NOT ENFORCED) WITH ('bucket' = '1');
    INSERT INTO old VALUES (1, 1), (2, 2);
    ALTER TABLE old RENAME v TO w;
    INSERT INTO old VALUES (2, 20)"""
ROWS = [{"k": 1, "w": 1}, {"k": 2, "w": 20}]
RENAME = "ALTER TABLE old RENAME TO new"


@pytest.fixture
def oss():
    with OSS() as server:
        yield server


def files_of(oss, name):
    objects = oss.buckets[oss.bucket].objects.copy()
    return {k.partition("/")[2]: v for k, v in objects.items() if k.startswith(f"{name}/d.db/")}


def states_during(oss, statement):
    """Those that differ in their directories, schemas or notes, without the first and last."""
    name, states = new_name(), {}

    def record(request, forward):
        files = files_of(oss, name)
        outline = (re.sub("(bucket-0|manifest|snapshot)/.*", r"\1", key) for key in files)
        states.setdefault(frozenset(outline), files)
        return forward(request)

    Lake(*oss.warehouse(name)).sql(TABLE)
    with Meddler(oss, record) as meddler:
        Lake(*oss.warehouse(name, meddler.port)).sql(statement)
    last = files_of(oss, name)
    return [files for files in list(states.values())[1:] if files != last]


def restore(oss, files):
    name = new_name()
    oss.buckets[oss.bucket].objects.update({f"{name}/{key}": v for key, v in files.items()})
    return name


def schemas(files, table):
    return [key[-1] for key in sorted(files) if key.startswith(f"d.db/{table}/schema/")]


def run_on_each(oss, states, script):
    """In one process. Gives the rows, and the files that are left of each state."""
    names, text = [restore(oss, files) for files in states], ""
    for number, (name, files) in enumerate(zip(names, states, strict=True)):
        location, options = oss.warehouse(name)
        text += f"""CREATE CATALOG c{number} WITH ('type' = 'paimon', 'warehouse' = '{location}'
            {as_sql(options)}); USE CATALOG c{number}; USE d; {script(files)};"""
    return Lake(*oss.warehouse("unused")).rows(text), [files_of(oss, name) for name in names]


def check_no_wrong_rows(oss, states):
    for files in states:
        for table in ("old", "new"):
            if schemas(files, table) == ["1"]:
                lake = Lake(*oss.warehouse(restore(oss, files)))
                assert "schema-0" in lake.error(f"TABLE d.{table}")

    def whole(files):
        return [table for table in ("new", "old") if len(schemas(files, table)) == 2]

    def reads(files):
        return ";".join(f"SELECT * FROM {table} ORDER BY k" for table in whole(files)) or "USE d"

    assert all(schemas(files, table) != ["0"] for files in states for table in ("old", "new"))
    assert run_on_each(oss, states, reads)[0] == ROWS * sum(map(len, map(whole, states)))


def tables_in(files):
    return {key.split("/")[1] for key in files} - {""}


def test_a_drop_that_is_cut_short(oss):
    states = states_during(oss, "DROP TABLE d.old")
    assert len(states) >= 5
    check_no_wrong_rows(oss, states)
    _, left = run_on_each(oss, states, lambda _: "DROP TABLE old")
    assert [list(files) for files in left] == [["d.db/"]] * len(states)
    gone = [files for files in states if not schemas(files, "old")]
    rows, _ = run_on_each(oss, gone, lambda _: "SHOW TABLES; CREATE TABLE old (n INT); TABLE old")
    assert rows == []
    _, left = run_on_each(oss, gone, lambda _: "USE `default`; DROP DATABASE d")
    assert not any(left)
    location, options = oss.warehouse(restore(oss, gone[0]))
    assert "there is no table" in Lake(location, options).error("TABLE d.old")
    assert "error" not in silt("status", location, *Lake(location, options).flags).stderr


def test_a_dropped_database_goes_table_by_table(oss):
    states = states_during(oss, "DROP DATABASE d CASCADE")
    check_no_wrong_rows(oss, states)
    assert not any(run_on_each(oss, states, lambda _: "USE `default`; DROP DATABASE d CASCADE")[1])


def test_a_rename_that_is_cut_short(oss):
    states = states_during(oss, f"USE d; {RENAME}")
    assert len(states) >= 10
    assert all(["0", "1"] in (schemas(files, "old"), schemas(files, "new")) for files in states)
    check_no_wrong_rows(oss, states)
    rows, left = run_on_each(oss, states, lambda _: f"{RENAME}; SELECT * FROM new ORDER BY k")
    assert rows == ROWS * len(states)
    assert all(tables_in(files) == {"new"} and "silt$" not in str(list(files)) for files in left)

    early = [files for files in states if not schemas(files, "new")]
    assert run_on_each(oss, early, lambda _: "CREATE TABLE new (n INT); TABLE new")[0] == []

    twins = [files for files in states if schemas(files, "old") and schemas(files, "new")]
    assert len(twins) == 3
    for dropped, kept in [("old", "new"), ("new", "old")]:
        script = f"DROP TABLE {dropped}; SELECT * FROM {kept} ORDER BY k"
        assert run_on_each(oss, twins, lambda _, script=script: script)[0] == ROWS * 3
    for written in ("old", "new"):
        script = f"INSERT INTO {written} VALUES (3, 3); {RENAME}; SELECT COUNT(*) AS n FROM new"
        assert run_on_each(oss, twins[1:2], lambda _, script=script: script)[0] == [{"n": 3}]
    both = f"USE d; INSERT INTO old VALUES (3, 3); INSERT INTO new VALUES (4, 4); {RENAME}"
    assert "already exists" in Lake(*oss.warehouse(restore(oss, twins[1]))).error(both)


@pytest.mark.parametrize(
    ("moment", "rival", "counts"),
    [
        ("/new/manifest/", "INSERT INTO old VALUES (3, 3)", {"old": 3}),
        ("/new/schema/schema-1", "INSERT INTO old VALUES (3, 3)", {"old": 3}),
        ("/old/.silt$unfinished", "CREATE TABLE new AS SELECT 1 AS n", {"new": 1, "old": 2}),
    ],
)
def test_a_rename_yields_to_a_writer(oss, moment, rival, counts):
    name, waiting = new_name(), [rival]
    direct = Lake(*oss.warehouse(name))
    direct.sql(TABLE)

    def interfere(request, forward):
        if request.method == "PUT" and moment in request.path and waiting:
            direct.sql(f"USE d; {waiting.pop()}")
        return forward(request)

    with Meddler(oss, interfere) as meddler:
        error = Lake(*oss.warehouse(name, meddler.port)).error(f"USE d; {RENAME}")
    assert "nothing was renamed" in error
    assert tables_in(files_of(oss, name)) == counts.keys()
    queries = ";".join(f"SELECT COUNT(*) FROM d.{table}" for table in counts)
    assert direct.values(queries) == [(count,) for count in counts.values()]
