"""Re-reads: their tags, approval, requests by hand, new keys and foreign keys."""

import re

import pytest

from harness import silt


@pytest.fixture
def db(source84):
    source84.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL)",
        "INSERT INTO t VALUES (1, 10), (2, 20)",
        "CREATE TABLE u (id INT PRIMARY KEY)",
    )
    return source84


def reread(db, table="t", **options):
    return silt("reread", db.lake.path, f"{db.name}.{table}", **options).stderr


def hinted(db, **options):
    hint = ", ".join(f"'{key.replace('_', '-')}' = '{value}'" for key, value in options.items())
    return f"SELECT * FROM {db.lake_name('t')} /*+ OPTIONS({hint}) */ ORDER BY 1"


@pytest.mark.parametrize(
    "statement",
    [
        "TRUNCATE t",
        "ALTER TABLE t DROP n",
        "ALTER TABLE t MODIFY n TEXT",
        "ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (n)",
        "RENAME TABLE t TO old, u TO t",
    ],
)
def test_what_is_about_to_be_destroyed_is_tagged_for_a_week(db, statement):
    keep_one = [
        "--table-conf=snapshot.num-retained.min=1",
        "--table-conf=snapshot.num-retained.max=1",
    ]
    db.sync(*keep_one)
    db.execute("INSERT INTO t VALUES (3, 30)", statement)
    tag = re.search(r"\.t: the tag (\S+) keeps", db.sync(*keep_one))[1]
    db.assert_equal()
    assert db.lake.values(hinted(db, **{"scan.tag_name": tag})) == [(1, 10), (2, 20), (3, 30)]
    kept = db.lake.values(f"SELECT tag_name, time_retained FROM {db.lake_name('t$tags')}")
    assert (tag, "PT168H") in kept


@pytest.mark.parametrize(
    "clause", ["ADD m INT", "ADD m INT DEFAULT 4", "RENAME COLUMN n TO m", "MODIFY n BIGINT"]
)
def test_plain_changes_do_not_select_from_the_source(db, clause):
    db.sync()
    reads = (
        "SELECT COUNT_READ FROM performance_schema.table_io_waits_summary_by_table "
        f"WHERE OBJECT_SCHEMA = '{db.name}' AND OBJECT_NAME = 't'"
    )
    db.execute(f"ALTER TABLE t {clause}")
    before = db.execute(reads)
    db.sync("--approve-rereads")
    assert db.execute(reads) == before
    db.assert_equal()


def test_a_reread_waits_for_approval_while_other_tables_go_on(db):
    running = db.start("--approve-rereads")
    db.execute("TRUNCATE t", "INSERT INTO t VALUES (7, 70)", "INSERT INTO u VALUES (1)")
    running.until_logged("stands still")
    assert re.search(r"\.t \(about \d+ rows, \d+ MiB\) .*'silt reread': TRUNCATE", running.log)
    db.await_equal(running, "u")
    running.kill()
    assert "has to be read again: TRUNCATE" in db.sync("--approve-rereads", status=1)
    assert db.lake_values() == [(1, 10), (2, 20)]
    running = db.start("--approve-rereads")
    reread(db)
    db.await_equal(running)
    db.execute("INSERT INTO t VALUES (8, 80)")
    db.await_equal(running)


def test_a_reread_by_hand_commits_only_the_difference(db):
    db.sync()
    db.execute("SET sql_log_bin = 0", "UPDATE t SET n = 21 WHERE id = 2")
    reread(db)
    log = db.sync()
    assert log.count("again") == 1 and f"reading {db.name}.t again: that was asked for" in log
    db.assert_equal()
    appended = [s for s in db.snapshots() if s["commitKind"] == "APPEND"]
    assert sum(s["deltaRecordCount"] for s in appended) == 2 + 1
    assert "again" not in db.sync()
    assert "has no table" in reread(db, "missing", status=1)


def test_an_incremental_read_does_not_cross_a_change_of_key(db):
    db.sync()
    db.execute("INSERT INTO t VALUES (3, 30)")
    db.sync()
    before = db.snapshots()[-1]["id"]
    db.execute("ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (n)")
    db.sync()
    assert db.lake_schema()["primaryKeys"] == ["n"]
    assert db.lake.values(hinted(db, incremental_between=f"2,{before}")) == [(3, 30)]
    across = hinted(db, incremental_between=f"2,{db.snapshots()[-1]['id']}")
    assert "its primary key changed between" in db.lake.error(across)


@pytest.fixture
def family(source):
    """Only the last of three generations is synced."""
    source.execute(
        "CREATE TABLE top (id INT PRIMARY KEY, note INT)",
        "CREATE TABLE mid (id INT PRIMARY KEY, top INT, "
        "CONSTRAINT up FOREIGN KEY (top) REFERENCES top (id) ON DELETE CASCADE)",
        "CREATE TABLE t (id INT PRIMARY KEY, mid INT, CONSTRAINT down "
        "FOREIGN KEY (mid) REFERENCES mid (id) ON DELETE SET NULL ON UPDATE CASCADE)",
        "INSERT INTO top VALUES (1, 0), (2, 0)",
        "INSERT INTO mid VALUES (1, 1), (2, 2)",
        "INSERT INTO t VALUES (1, 1), (2, 2)",
    )
    return source


def test_cascades_through_tables_that_are_not_synced(family):
    running = family.start("--tables", "t")
    for statement in "DELETE FROM top WHERE id = 1", "UPDATE mid SET id = 5":
        family.execute(statement)
        family.await_equal(running)
    running.stop()
    family.execute("UPDATE top SET note = 1", "INSERT INTO mid VALUES (6, 2)")
    assert "reading" not in family.sync("--tables", "t")


@pytest.mark.parametrize(
    "script",
    [
        "SET binlog_format = STATEMENT; DELETE FROM top WHERE id = 1",
        "RENAME TABLE top TO a; DELETE FROM a WHERE id = 1; ALTER TABLE a RENAME b",
        "CREATE TABLE p (id INT PRIMARY KEY); INSERT INTO p VALUES (1), (2);"
        "ALTER TABLE t ADD CONSTRAINT brief FOREIGN KEY (id) REFERENCES p (id) ON DELETE CASCADE;"
        "DELETE FROM p WHERE id = 1; ALTER TABLE t DROP FOREIGN KEY brief",
        "SET binlog_format = STATEMENT; CREATE TEMPORARY TABLE t (id INT);"
        "ALTER TABLE t ADD n INT DEFAULT 3",
    ],
    ids=["as-text", "renamed-twice", "key-dropped", "temporary"],
)
def test_changes_of_which_the_present_definitions_show_nothing(family, script):
    family.sync("--tables", "t")
    family.script(script)
    family.sync("--tables", "t")
    family.assert_equal()


def test_a_cascade_that_awaits_approval_is_remembered(family):
    flags = ["--tables", "t", "--approve-rereads"]
    family.sync(*flags)
    family.execute("DELETE FROM top WHERE id = 1")
    for _ in range(2):
        assert "may have changed rows" in family.sync(*flags, status=1)
    reread(family)
    family.sync(*flags)
    family.assert_equal()
