"""Deriving, renaming and dropping tables, databases and catalogs."""

import json

import pytest

from harness import Lake


def entries(path):
    return sorted(entry.name for entry in path.iterdir())


def definition(lake, table):
    schema = json.loads((lake.table_path(table) / "schema" / "schema-0").read_text())
    columns = [f"{field['name']} {field['type']}" for field in schema["fields"]]
    return columns, schema["primaryKeys"], schema["partitionKeys"], schema["options"]


SOURCE = """CREATE TABLE s (p INT, id INT, v STRING, PRIMARY KEY (p, id) NOT ENFORCED)
    PARTITIONED BY (p) WITH ('bucket' = '2', 'write-only' = 'true');
    INSERT INTO s VALUES (1, 1, 'a'), (1, 2, 'b');"""


def test_a_table_is_created_from_a_query(lake):
    assert lake.values(f"""{SOURCE}
        CREATE TABLE a AS SELECT v, id + 1 AS n, 'x' AS x FROM s WHERE id = 1;
        CREATE TABLE IF NOT EXISTS a AS SELECT v FROM s;
        CREATE TABLE b WITH ('primary-key' = 'p,id', 'partition' = 'p') AS TABLE s;
        CREATE TABLE c (id BIGINT, extra DATE, PRIMARY KEY (id) NOT ENFORCED) AS
            SELECT v, id FROM s WHERE id = 2;
        TABLE a; SELECT COUNT(*) FROM b; TABLE c
    """) == [("a", 2, "x"), (2,), (None, "b", 2)]
    assert definition(lake, "b")[1:] == (["p", "id"], ["p"], {})
    assert definition(lake, "c")[:2] == (["extra DATE", "v STRING", "id BIGINT NOT NULL"], ["id"])


def test_a_query_that_fails_leaves_no_table(lake):
    script = f"{SOURCE} CREATE TABLE t AS SELECT CAST(v AS INT) AS n FROM s"
    assert "does not fit the type INT" in lake.error(script)
    assert entries(lake.path / "default.db") == ["s"]


def test_a_table_is_created_like_another(lake):
    assert lake.values(f"""{SOURCE}
        CREATE TABLE a (more DATE) WITH ('bucket' = '3') LIKE s;
        CREATE TABLE b LIKE s (INCLUDING PARTITIONS EXCLUDING ALL); SELECT COUNT(*) FROM a
    """) == [(0,)]
    columns = ["p INT NOT NULL", "id INT NOT NULL", "v STRING"]
    options = {"bucket": "3", "write-only": "true"}
    assert definition(lake, "a") == ([*columns, "more DATE"], ["p", "id"], ["p"], options)
    assert definition(lake, "b") == (columns, [], ["p"], {})


def test_a_renamed_table_keeps_its_rows_and_its_database(lake):
    assert lake.values(f"""{SOURCE} CREATE DATABASE d;
        ALTER TABLE s RENAME TO d.t; ALTER TABLE d.t RENAME TO u;
        INSERT INTO d.u VALUES (1, 2, 'c'); SHOW TABLES; SELECT v FROM d.u ORDER BY id
    """) == [("a",), ("c",)]


def test_dropping_leaves_nothing_and_frees_the_name(lake):
    assert lake.values(f"""{SOURCE}
        DROP TABLE s; DROP TABLE IF EXISTS s; CREATE TABLE s (a INT); SELECT COUNT(*) FROM s;
        CREATE DATABASE a; CREATE DATABASE b; CREATE TABLE b.t AS SELECT 1 AS n;
        DROP DATABASE a RESTRICT; DROP DATABASE b CASCADE; DROP DATABASE IF EXISTS b;
        CREATE CATALOG c WITH ('type' = 'paimon', 'warehouse' = '{lake.path}');
        DROP CATALOG c; DROP CATALOG IF EXISTS c; DROP TABLE s; SHOW CATALOGS
    """) == [(0,), ("default_catalog",), ("paimon",)]
    assert [entry.name for entry in lake.path.rglob("*")] == ["default.db"]


def test_what_an_interrupted_drop_leaves_is_unseen_and_goes_with_the_next(lake):
    lake.sql(f"{SOURCE} CREATE TABLE t (a INT)")
    trash = lake.path / "default.db" / ".silt$dropped"
    trash.mkdir()
    lake.table_path("s").rename(trash / "0f8fad5b-d9cb-469f-a165-70867728950e")
    assert lake.values("SHOW TABLES; DROP TABLE t") == [("t",)]
    assert entries(lake.path / "default.db") == []


def test_a_damaged_table_can_be_dropped_and_links_are_not_followed(lake, tmp_path):
    lake.sql(SOURCE)
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "precious").touch()
    (lake.table_path("s") / "link").symlink_to(tmp_path / "outside")
    (lake.table_path("s") / "schema" / "schema-0").write_text("{")
    assert lake.values("DROP TABLE s; SHOW TABLES") == []
    assert entries(tmp_path / "outside") == ["precious"]


def test_a_new_table_does_not_adopt_an_earlier_ones_snapshots(lake):
    lake.sql(SOURCE)
    (lake.table_path("s") / "schema" / "schema-0").unlink()
    assert "snapshots of an earlier table" in lake.error("CREATE TABLE s (a DATE)")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    lake = Lake(tmp_path_factory.mktemp("shop") / "warehouse")
    lake.sql(f"{SOURCE} CREATE DATABASE shop; CREATE TABLE shop.stock (a INT)")
    return lake


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("DROP TABLE shop.stok", "did you mean `stock`?"),
        ("DROP TABLE `../shop.db/stock`", "contains '/'"),
        ("DROP TABLE IF EXISTS `..`", "is no name"),
        ("DROP TABLE `s$files`", "system table"),
        ("DROP DATABASE shop", "add CASCADE"),
        ("DROP DATABASE `../warehouse/shop` CASCADE", "there is no database"),
        ("DROP DATABASE `default` CASCADE", "is in use"),
        ("DROP CATALOG paimon", "is in use"),
        ("ALTER TABLE s RENAME TO shop.stock", "already exists"),
        ("ALTER TABLE s RENAME TO `../../out`", "contains '/'"),
        ("ALTER TABLE s RENAME TO `t$files`", "contains '$'"),
        ("ALTER TABLE s RENAME TO nowhere.t", "there is no database"),
        ("ALTER TABLE s RENAME TO default_catalog.d.t", "another catalog"),
        ("CREATE TABLE s AS SELECT 1", "already exists"),
        ("CREATE TABLE t AS SELECT nothing FROM s", "column 26: there is no column"),
        ("CREATE TABLE t (v INT) LIKE s", "`v` is declared twice"),
        ("CREATE TABLE t PARTITIONED BY (v) LIKE s", "add (EXCLUDING PARTITIONS)"),
        ("CREATE TABLE t WITH ('bucket' = '1') LIKE s (INCLUDING ALL)", "OVERWRITING OPTIONS"),
        ("CREATE TABLE t (a INT) WITH ('fields.b.stats-mode' = 'none')", "no column 'b'"),
    ],
)
def test_a_refused_statement_changes_no_file(shop, script, message):
    before = sorted(shop.path.parent.rglob("*"))
    assert message in shop.error(script)
    assert sorted(shop.path.parent.rglob("*")) == before
