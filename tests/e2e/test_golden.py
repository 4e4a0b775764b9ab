"""Silt reads the tables that Java Paimon wrote, and gets the rows that Java gets."""

import pytest

from goldens import NEWER, TABLES, GoldenTable


@pytest.fixture(params=TABLES, ids="-".join)
def table(request, golden):
    return GoldenTable(golden, *request.param)


def test_no_expected_file_is_left_out(golden):
    covered = sum(len(GoldenTable(golden, *names).suffixes()) for names in TABLES)
    assert covered == len(list(golden.glob("*/expected/*")))


def test_each_snapshot_tag_and_changelog_is_reproduced(table):
    for suffix in table.suffixes():
        expected = table.expected(suffix)
        if suffix == ".changelog":
            changes = [
                {"snapshot": snapshot["id"], **row}
                for snapshot in table.lake.snapshots(table.name)
                for row in table.lake.changelog(table.name, snapshot["id"])
            ]
            assert table.by_key(changes) == expected
            continue
        hint = ""
        if suffix.startswith("@"):
            hint = f"/*+ OPTIONS('scan.snapshot-id' = '{suffix[1:]}') */"
        elif suffix:
            hint = f"/*+ OPTIONS('scan.tag-name' = '{suffix.removeprefix('.tag-')}') */"
        rows = table.lake.rows(f"SELECT * FROM {table.name} {hint}")
        assert table.canonical(rows) == table.canonical(expected), suffix


def test_a_count_and_a_single_column_agree_with_the_whole_rows(table):
    expected = table.expected()
    last = list(expected[0])[-1]
    count, *rows = table.lake.rows(
        f"SELECT COUNT(*) AS n FROM {table.name}; SELECT `{last}` FROM {table.name}"
    )
    assert count == {"n": len(expected)}
    assert table.canonical(rows) == table.canonical([{last: row[last]} for row in expected])


def test_every_type_survives_a_copy_by_its_own_definition(golden, lake):
    table = GoldenTable(golden, NEWER, "all_types")
    [(definition,)] = table.lake.values("SHOW CREATE TABLE all_types")
    rows = lake.rows(
        f"""{definition};
        CREATE CATALOG java WITH ('type' = 'paimon', 'warehouse' = '{table.lake.path}');
        INSERT INTO all_types SELECT * FROM java.`default`.all_types;
        SELECT * FROM all_types"""
    )
    assert table.canonical(rows) == table.canonical(table.expected())
