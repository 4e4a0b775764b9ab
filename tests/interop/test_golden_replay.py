"""What Java was given for each golden table goes through Silt, and Java reads the result."""

import itertools

import pytest

from goldens import NAMES, NEWER, GoldenTable
from harness import COMMIT, COMPACT, Lake

# What the input files leave out: the statement that comes before each commit.
EVOLUTION = {
    2: "ADD price DECIMAL(10, 2)",
    3: "RENAME name TO title",
    4: "DROP note",
    5: "MODIFY qty BIGINT",
    6: "ADD note STRING",
}


def replay(table, lake):
    [(definition,)] = table.lake.values(f"SHOW CREATE TABLE {table.name}")
    evolves = table.name == "schema_evolved"
    if evolves:
        columns = ", ".join(f"{f['name']} {f['type']}" for f in table.schemas[0]["fields"])
        definition = f"CREATE TABLE {table.name} ({columns}, PRIMARY KEY (id) NOT ENFORCED)"
    lake.sql(definition)
    for commit, rows in itertools.groupby(table.input(), lambda row: row["commit"]):
        if evolves and commit in EVOLUTION:
            lake.sql(f"ALTER TABLE {table.name} {EVOLUTION[commit]}")
        lake.feed(table.name, [*rows, COMMIT])


@pytest.fixture(scope="module", params=NAMES)
def replayed(request, golden, tmp_path_factory):
    table = GoldenTable(golden, NEWER, request.param)
    lake = Lake(tmp_path_factory.mktemp("replayed"))
    replay(table, lake)
    return table, lake


def assert_filters_lose_no_row(java, lake, table):
    """Java prunes by Silt's statistics, partitions and buckets, and returns all the rest."""

    def having(rows, column, value):
        wanted = table.canonical([{column: value}])
        return table.canonical(r for r in rows if table.canonical([{column: r[column]}]) == wanted)

    expected = table.expected()
    scalars = [f["name"] for f in table.schemas[-1]["fields"] if isinstance(f["type"], str)]
    if table.name == "orc_format":
        # Java's ORC filters miss a padded CHAR and a date before 1582, in its own files too.
        scalars = [column for column in scalars if column not in ("c_char", "c_date")]
    for column in scalars:
        values = [v for v in dict.fromkeys(row[column] for row in expected) if v != "NaN"]
        for value in values[:4] + values[4:][-2:]:
            for operator in ["="] if value is None or value in values[2:] else ["=", "<=", ">="]:
                rows = java.read(lake, f"default.{table.name}", filter=[column, operator, value])
                assert having(rows, column, value) == having(expected, column, value), operator


def test_java_reads_the_expected_rows_with_and_without_filters(replayed, current_java):
    table, lake = replayed
    name = f"default.{table.name}"
    assert table.canonical(current_java.read(lake, name)) == table.canonical(table.expected())
    assert_filters_lose_no_row(current_java, lake, table)
    if ".changelog" in table.suffixes():
        expected = [{**row, "snapshot": None} for row in table.expected(".changelog")]
        changes = [{**row, "snapshot": None} for row in current_java.follow(lake, name)]
        assert table.by_key(changes) == table.by_key(expected)

    lake.feed(table.name, [COMPACT])
    assert table.canonical(current_java.read(lake, name)) == table.canonical(table.expected())
    assert_filters_lose_no_row(current_java, lake, table)


def test_the_oldest_java_reads_the_expected_rows(golden, tmp_path, oldest_java):
    lake = Lake(tmp_path)
    for name in sorted(set(NAMES) - {"orc_format"}):
        has_own = (golden / "0.9.0" / "input" / f"{name}.jsonl").exists()
        table = GoldenTable(golden, "0.9.0" if has_own else NEWER, name)
        replay(table, lake)
        rows = oldest_java.read(lake, f"default.{name}")
        assert table.canonical(rows) == table.canonical(table.expected()), name


# pypaimon refuses sequence groups and 'ignore-retract'. test_formats.py has it read every type.
@pytest.mark.parametrize(
    "replayed",
    sorted(set(NAMES) - {"partial_update", "aggregation", "all_types", "orc_format"}),
    indirect=True,
)
def test_pypaimon_reads_the_expected_rows(replayed, pypaimon):
    table, lake = replayed
    rows = pypaimon.read(lake, f"default.{table.name}")
    assert table.canonical(rows) == table.canonical(table.expected())
