"""Views: where their names point, what they keep, and how they fail."""

import pytest

TABLE = "CREATE TABLE t (id INT, s STRING); INSERT INTO t VALUES (1, 'a'), (2, 'b');"


def test_views_nest_and_keep_the_names_of_where_they_were_made(lake):
    assert lake.rows(f"""{TABLE}
        CREATE TEMPORARY VIEW v (n, text) COMMENT 'c' AS SELECT id, s FROM t WHERE id > 1;
        CREATE TEMPORARY VIEW IF NOT EXISTS v AS VALUES 0;
        CREATE VIEW default_catalog.default_database.w AS
            SELECT a.n + b.n AS total FROM v a, v b -- twice
        ;
        CREATE DATABASE other; USE other; CREATE TABLE t (z INT);
        WITH t AS (VALUES 9), v AS (VALUES 9) SELECT * FROM default_catalog.default_database.w;
        SELECT v.* FROM `default`.v""") == [{"total": 4}, {"n": 2, "text": "b"}]


def test_a_view_keeps_the_columns_of_its_star(lake):
    script = f"""{TABLE}
        CREATE TEMPORARY VIEW v AS SELECT * FROM t WHERE id = 1;
        CREATE TEMPORARY VIEW d AS SELECT DISTINCT * FROM t;
        ALTER TABLE t ADD added INT FIRST; ALTER TABLE t MODIFY id BIGINT;"""
    row, *columns = lake.rows(script + "TABLE v; DESCRIBE v; DROP TABLE t")
    assert row == {"id": 1, "s": "a"}
    assert [(column["name"], column["type"]) for column in columns] == [
        ("id", "BIGINT"),
        ("s", "STRING"),
    ]
    assert "the columns that * stands for have changed" in lake.error(script + "TABLE d")


def test_show_create_view_makes_the_same_view_anywhere(lake):
    ((shown,),) = lake.values(f"""{TABLE}
        CREATE TEMPORARY VIEW v COMMENT 'it''s' AS
        WITH c AS (SELECT id FROM t) SELECT MAX(t.id) AS top FROM c, `default`.t;
        SHOW CREATE VIEW v""")
    assert shown == (
        "CREATE TEMPORARY VIEW `paimon`.`default`.`v` (\n  `top`\n)\nCOMMENT 'it''s'\n"
        "AS WITH c AS (SELECT id FROM `paimon`.`default`.t) "
        "SELECT MAX(t.id) AS top FROM c, `paimon`.`default`.t"
    )
    assert lake.values(f"""USE CATALOG default_catalog; {shown};
        USE CATALOG paimon; SHOW CREATE VIEW v; TABLE v""") == [(shown,), (2,)]


def test_views_are_listed_altered_and_dropped(lake):
    assert lake.values("""
        USE CATALOG default_catalog; CREATE TABLE t (n INT);
        CREATE VIEW v AS VALUES 1; CREATE TEMPORARY VIEW v AS VALUES 2; TABLE v;
        DROP TEMPORARY VIEW v; TABLE v;
        ALTER VIEW v AS VALUES 3; ALTER VIEW v RENAME TO w; TABLE w;
        CREATE OR REPLACE VIEW w AS VALUES 4; TABLE w;
        SHOW VIEWS; SHOW TABLES; DROP VIEW w; DROP VIEW IF EXISTS w; DROP VIEW IF EXISTS t;
        SHOW TABLES""") == [(2,), (1,), (3,), (4,), ("w",), ("t",), ("w",), ("t",)]


def test_a_stored_watermark_reaches_a_window_through_a_view(lake):
    assert lake.values("""
        CREATE TABLE t (ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts);
        INSERT INTO t VALUES 1000, 2000, 9000;
        SET 'execution.runtime-mode' = 'streaming';
        CREATE TEMPORARY VIEW v (moment) AS SELECT ts FROM t;
        SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE v, DESCRIPTOR(moment), INTERVAL '5' SECOND))
        GROUP BY window_start, window_end LIMIT 1""") == [("+I", 2)]


def chain(count, query):
    views = (f"CREATE VIEW v{i + 1} AS {query.format(f'v{i}')};" for i in range(count))
    return "CREATE VIEW v0 AS VALUES 1;" + "".join(views)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE VIEW paimon.default.v AS VALUES 1", "write CREATE TEMPORARY VIEW"),
        ("CREATE VIEW v (a, b) AS VALUES 1", "2 names are given for 1 columns"),
        ("CREATE VIEW v AS\nSELECT nothing", "line 2, column 8"),
        ("CREATE VIEW v AS VALUES 1; CREATE VIEW v AS VALUES 1", "exists already"),
        ("CREATE VIEW v AS VALUES 1; INSERT INTO v VALUES 1", "is a view"),
        ("CREATE VIEW v AS VALUES 1; DROP TABLE v", "use DROP VIEW"),
        ("CREATE VIEW v AS VALUES 1; TABLE v /*+ OPTIONS('a' = 'b') */", "has no options"),
        (chain(1, "TABLE {}") + "ALTER VIEW v0 AS TABLE v1", "`v0` is defined by itself"),
        (
            chain(2, "TABLE {}") + "DROP VIEW v0;\nSELECT * FROM v2",
            "line 2, column 15: there is no table `v0` in `default_catalog`.`default_database` "
            "(in the view `v1`)",
        ),
        pytest.param(chain(250, "SELECT * FROM {}"), "limit of 200 levels", id="deep"),
        pytest.param(chain(30, "TABLE {0} UNION ALL TABLE {0}"), "limit of 1000", id="wide"),
    ],
)
def test_a_wrong_view_says_why(lake, script, message):
    assert message in lake.error("USE CATALOG default_catalog; " + script)
