"""Lost and damaged files, as statements meet them. tests/unit/test_damage.c tries every file."""

import pytest

SELECT = "SELECT * FROM t ORDER BY id"
INSERT = "INSERT INTO t VALUES (1, 'c', 3)"
ROWS = [(1, "a", None), (2, "b", 2)]


@pytest.fixture
def table(lake):
    lake.sql(
        """CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v STRING)
        WITH ('changelog-producer' = 'input');
        INSERT INTO t VALUES (1, 'a'); ALTER TABLE t ADD n INT; INSERT INTO t VALUES (2, 'b', 2)"""
    )
    return lake.table_path("t")


def cut(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


@pytest.mark.parametrize("text", [None, "", "1", "-5", "two", "9" * 30])
def test_hints_are_not_needed(lake, table, text):
    for hint in ("LATEST", "EARLIEST"):
        (table / "snapshot" / hint).unlink(missing_ok=True)
        if text is not None:
            (table / "snapshot" / hint).write_text(text)
    assert lake.values(SELECT) == ROWS
    assert lake.values(f"{INSERT}; SELECT snapshot_id FROM `t$snapshots`") == [(1,), (2,), (3,)]


def test_the_newest_snapshot_is_not_lost_in_silence(lake, table):
    (table / "snapshot/snapshot-2").unlink()
    for statement in (SELECT, INSERT, "CALL sys.remove_orphan_files(`table` => 'default.t')"):
        assert "LATEST names snapshot-2, which is missing" in lake.error(statement)
    (table / "snapshot/LATEST").unlink()
    assert lake.values(SELECT) == ROWS[:1]


def test_a_lost_schema_is_not_replaced(lake, table):
    (table / "schema/schema-1").unlink()
    for statement in (SELECT, "INSERT INTO t VALUES (3, 'c')", "ALTER TABLE t ADD day DATE"):
        assert "schema/schema-1" in lake.error(statement)
    (table / "schema/schema-0").unlink()
    assert "schema/schema-0 is missing" in lake.error(SELECT)


@pytest.mark.parametrize(
    "damage", [cut, lambda f: f.unlink(), lambda f: f.write_bytes(b"12345678")]
)
def test_a_hash_index_that_would_duplicate_or_hide_keys(lake, table, damage):
    file = max(table.glob("index/*"), key=lambda file: file.stat().st_size)
    damage(file)
    assert file.name in lake.error(INSERT)
    assert file.name in lake.error("SELECT * FROM t WHERE id = 1")
    assert lake.values(SELECT) == ROWS


def test_changelog_files_tags_and_consumers(lake, table):
    lake.sql("CALL sys.create_tag('default.t', 'v1', 1)")
    (table / "consumer").mkdir()
    (table / "consumer/consumer-c").write_text('{"nextSnapshot": 1}')
    expire = "CALL sys.expire_snapshots(`table` => 'default.t', retain_max => 1, retain_min => 1)"
    changes = "SELECT * FROM t /*+ OPTIONS('incremental-between' = '0,2') */"
    for pattern, statements in {
        "bucket-0/changelog-*": [changes],
        "consumer/*": ["SELECT * FROM `t$consumers`", expire],
        "tag/*": ["SELECT * FROM `t$tags`", "CALL sys.remove_orphan_files(`table` => 'default.t')"],
    }.items():
        file = min(table.glob(pattern))
        cut(file)
        for statement in statements:
            assert file.name in lake.error(statement)
    assert lake.values(SELECT) == ROWS


def test_nothing_is_committed_from_a_damaged_table(lake, table):
    file = max(table.glob("bucket-0/data-*"))
    cut(file)
    lake.sql("CREATE TABLE copy LIKE t")
    assert file.name in lake.error("INSERT INTO copy SELECT * FROM t")
    assert file.name in lake.error("CALL sys.compact('default.t')")
    assert (len(lake.snapshots("t")), lake.snapshots("copy")) == (2, [])
