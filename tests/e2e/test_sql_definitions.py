"""Tables with connectors, computed columns and watermarks; catalogs in memory; secrets."""

import json
import re

import pytest

from harness import parse_lines, silt
from shell_harness import Terminal

NUMBERS = """WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence',
                   'fields.n.start' = '1', 'fields.n.end' = '3')"""
BATCH = "SET 'execution.runtime-mode' = 'batch';"
STREAMING = "SET 'execution.runtime-mode' = 'streaming';"

EVERYTHING = """
    CREATE TABLE t (
        id INT, s STRING COMMENT 'it''s', price DECIMAL(10, 2),
        c AS price*2+ -1 COMMENT 'cc', u as upper(s)||'x',
        k AS case when id is not null and id in (1,2) then -id else 0 end,
        m TIMESTAMP_LTZ(3) METADATA FROM 'timestamp' VIRTUAL, o BIGINT METADATA, ts TIMESTAMP(3),
        WATERMARK FOR ts AS ts - interval '5' second, CONSTRAINT pk PRIMARY KEY (id) NOT ENFORCED
    ) COMMENT 'hello' PARTITIONED BY (s) WITH ('connector' = 'datagen', 'a' = 'b');"""

EVENTS = """
    CREATE TABLE e (id INT PRIMARY KEY NOT ENFORCED, twice AS id * 2 COMMENT 'c', s STRING,
                    ts TIMESTAMP(3), label AS s || '!',
                    WATERMARK FOR ts AS ts - INTERVAL '5' SECOND) WITH ('bucket' = '1');"""


def values(script, **options):
    """The rows of a session that starts as Flink's does."""
    result = silt("sql", "--format", "jsonl", "-e", script, **options)
    return [tuple(row.values()) for row in parse_lines(result.stdout)]


def stored_schema(lake, table):
    files = (lake.table_path(table) / "schema").glob("schema-*")
    return max((json.loads(file.read_text()) for file in files), key=lambda schema: schema["id"])


def declarations(lake, table):
    options = stored_schema(lake, table)["options"]
    return {key: value for key, value in options.items() if key.startswith("schema.")}


def test_a_temporary_table_hides_a_stored_one_until_it_is_dropped(lake):
    assert lake.values(f"""
        CREATE TABLE t (n INT); INSERT INTO t VALUES (7);
        CREATE TEMPORARY TABLE t (n INT, square AS n * n) {NUMBERS};
        CREATE TEMPORARY TABLE IF NOT EXISTS t (other INT);
        SELECT * FROM t /*+ OPTIONS('fields.n.start' = '2') */ ORDER BY n;
        SHOW TABLES;
        DROP TEMPORARY TABLE t; DROP TEMPORARY TABLE IF EXISTS t;
        TABLE t""") == [(2, 4), (3, 9), ("t",), (7,)]


def test_one_statement_reads_across_catalogs(lake):
    assert lake.values(f"""
        CREATE TABLE default_catalog.default_database.g (n INT) {NUMBERS};
        CREATE TABLE t AS SELECT n, n * 10 AS m FROM default_catalog.default_database.g;
        USE default_catalog.default_database;
        SELECT SUM(g.n + t.m) FROM g JOIN paimon.default.t ON g.n = t.n""") == [(66,)]


def test_describe_gives_flinks_rows():
    rows = values(EVERYTHING + "DESCRIBE t")
    assert [(row[0], *row[3:]) for row in rows] == [
        ("id", "PRI(id)", None, None, None),
        ("s", None, None, None, "it's"),
        ("price", None, None, None, None),
        ("c", None, "AS `price` * 2 + -1", None, "cc"),
        ("u", None, "AS UPPER(`s`) || 'x'", None, None),
        (
            "k",
            None,
            "AS CASE WHEN `id` IS NOT NULL AND `id` IN (1, 2) THEN - `id` ELSE 0 END",
            None,
            None,
        ),
        ("m", None, "METADATA FROM 'timestamp' VIRTUAL", None, None),
        ("o", None, "METADATA", None, None),
        ("ts", None, None, "`ts` - INTERVAL '5' SECOND", None),
    ]
    assert rows[0][1:3] == ("INT", False)
    assert rows[3][1:3] == ("DECIMAL(22, 2)", True)
    assert rows[-1][1] == "TIMESTAMP(3) *ROWTIME*"


def test_show_create_table_makes_the_same_table():
    (shown,), *described = values(EVERYTHING + "SHOW CREATE TABLE t; DESCRIBE t")
    assert "CONSTRAINT `pk` PRIMARY KEY (`id`) NOT ENFORCED" in shown
    assert values(f"{shown}; SHOW CREATE TABLE t; DESCRIBE t") == [(shown,), *described]


def test_like_follows_its_rules():
    def parts(clause):
        return f"CREATE TABLE l {clause}; SHOW CREATE TABLE l; DROP TABLE l;"

    same, bare, changed = (
        row[0]
        for row in values(
            EVERYTHING
            + parts("LIKE t")
            + parts("(z INT) WITH ('connector' = 'print') LIKE t (EXCLUDING ALL)")
            + parts("""(c AS 1, o INT METADATA FROM 'p', WATERMARK FOR ts AS ts) WITH ('a' = 'z')
                       LIKE t (OVERWRITING GENERATED OVERWRITING METADATA
                               OVERWRITING WATERMARKS)""")
        )
    )
    for part in ["`u` AS UPPER", "METADATA FROM", "WATERMARK", "PRIMARY KEY", "PARTITIONED", "'a'"]:
        assert part in same and part in changed and part not in bare
    assert "`ts` TIMESTAMP(3),\n  `z` INT\n)" in bare
    for part in ["`c` AS 1,", "`o` INT METADATA FROM 'p'", "FOR `ts` AS `ts`,", "'a' = 'z'"]:
        assert part in changed


def test_a_table_in_memory_is_altered():
    assert values(f"""{BATCH}
        CREATE TABLE t (n INT, gone STRING, ts TIMESTAMP(3)) {NUMBERS};
        ALTER TABLE t ADD (m AS n + 1 FIRST, WATERMARK FOR ts AS ts, PRIMARY KEY (n) NOT ENFORCED);
        ALTER TABLE t DROP gone; ALTER TABLE t MODIFY m AS n + 10 AFTER n;
        ALTER TABLE t RENAME m TO more; ALTER TABLE t DROP WATERMARK; ALTER TABLE t DROP ts;
        ALTER TABLE t DROP PRIMARY KEY; ALTER TABLE t SET ('fields.n.end' = '1', 'x' = 'y');
        ALTER TABLE t RESET ('x'); CREATE DATABASE d; ALTER TABLE t RENAME TO d.u;
        TABLE d.u; SHOW TABLES; SHOW COLUMNS FROM d.u""") == [
        (1, 11),
        *values("CREATE TABLE u (n INT NOT NULL, more AS n + 10); DESC u"),
    ]


def test_catalogs_and_databases_in_memory():
    assert values("""
        CREATE CATALOG c COMMENT 'mine'
            WITH ('type' = 'generic_in_memory', 'default-database' = 'a');
        CREATE DATABASE c.b COMMENT 'second' WITH ('k' = 'v'); ALTER DATABASE c.b SET ('k' = 'w');
        USE c.b; SHOW CURRENT CATALOG; SHOW DATABASES; DESCRIBE DATABASE EXTENDED b;
        DESCRIBE CATALOG c; SHOW CREATE CATALOG c;
        CREATE TABLE t (n INT); USE a; DROP DATABASE b CASCADE; CREATE DATABASE b;
        SHOW TABLES FROM b;
        CREATE TABLE t (n INT); USE CATALOG default_catalog; DROP CATALOG c;
        CREATE CATALOG c WITH ('type' = 'generic_in_memory', 'default-database' = 'a');
        SHOW TABLES FROM c.a; SHOW MODULES; SHOW JARS; SHOW USER FUNCTIONS;
        SHOW FUNCTIONS ILIKE 'upper'; SHOW PROCEDURES LIKE 'comp%'""") == [
        ("c",),
        ("a",),
        ("b",),
        ("name", "b"),
        ("comment", "second"),
        ("option:k", "w"),
        ("name", "c"),
        ("type", "generic_in_memory"),
        ("comment", "mine"),
        (
            "CREATE CATALOG `c`\nCOMMENT 'mine'\n"
            "WITH (\n  'type' = 'generic_in_memory',\n  'default-database' = 'a'\n)",
        ),
        ("core",),
        ("UPPER",),
        ("compact",),
    ]


def test_paimon_keeps_computed_columns_where_flink_does(lake):
    assert lake.sql(EVENTS).stderr == ""
    assert lake.values("""
        INSERT INTO e VALUES (1, 'a', NULL), (2, 'b', NULL), (3, 'c', NULL);
        UPDATE e SET s = label WHERE twice = 2;
        DELETE FROM e WHERE twice = (SELECT MAX(twice) FROM e);
        SELECT * FROM e ORDER BY id""") == [(1, 2, "a!", None, "a!!"), (2, 4, "b", None, "b!")]
    assert [field["name"] for field in stored_schema(lake, "e")["fields"]] == ["id", "s", "ts"]
    stored = declarations(lake, "e")
    assert stored.pop("schema.1.data-type").startswith("INT")
    assert stored == {
        "schema.1.name": "twice",
        "schema.1.expr": "`id` * 2",
        "schema.1.comment": "c",
        "schema.4.name": "label",
        "schema.4.data-type": "VARCHAR(2147483647)",
        "schema.4.expr": "`s` || '!'",
        "schema.watermark.0.rowtime": "ts",
        "schema.watermark.0.strategy.expr": "`ts` - INTERVAL '5' SECOND",
        "schema.watermark.0.strategy.data-type": "TIMESTAMP(3)",
    }
    ((shown,),) = lake.values("SHOW CREATE TABLE e")
    assert lake.values(f"DROP TABLE e; {shown}; SHOW CREATE TABLE e") == [(shown,)]


def test_rows_of_a_table_without_a_key_are_chosen_by_a_computed_column(lake):
    assert lake.values("""
        CREATE TABLE t (twice AS n * 2, n INT, p INT) PARTITIONED BY (p);
        INSERT INTO t VALUES (1, 1), (2, 1), (3, 2);
        UPDATE t SET n = twice + 1 WHERE twice = 4; DELETE FROM t WHERE twice = 2 AND p = 1;
        SELECT * FROM t ORDER BY n""") == [(6, 3, 2), (10, 5, 1)]


def test_computed_columns_of_a_paimon_table_follow_alter(lake):
    assert lake.rows(f"""{EVENTS}
        INSERT INTO e VALUES (1, 'a', NULL);
        ALTER TABLE e ADD (x INT AFTER twice, y AS id + 5 FIRST);
        ALTER TABLE e DROP (s, label); ALTER TABLE e RENAME twice TO thrice;
        ALTER TABLE e MODIFY thrice AS id * 3; ALTER TABLE e DROP WATERMARK;
        TABLE e""") == [{"y": 6, "id": 1, "thrice": 3, "x": None, "ts": None}]
    assert [field["name"] for field in stored_schema(lake, "e")["fields"]] == ["id", "x", "ts"]
    stored = declarations(lake, "e")
    assert {key.split(".")[1] for key in stored} == {"0", "2"}
    assert (stored["schema.2.name"], stored["schema.2.comment"]) == ("thrice", "c")
    (row,) = lake.rows("ALTER TABLE e ADD z AS 1 AFTER x; ALTER TABLE e DROP x; TABLE e")
    assert list(row) == ["y", "id", "thrice", "z", "ts"]


def test_what_flink_stored_is_read_as_far_as_it_can_be_computed(lake):
    lake.sql("CREATE TABLE t (n BIGINT); INSERT INTO t VALUES (1000)")
    file = lake.table_path("t") / "schema" / "schema-0"
    schema = json.loads(file.read_text())
    schema["options"] |= {
        "schema.0.name": "at",
        "schema.0.data-type": "TIMESTAMP(3) WITH LOCAL TIME ZONE",
        "schema.0.expr": "`to_timestamp_ltz`(`n`, 3)",
        "schema.2.name": "own",
        "schema.2.data-type": "INT NOT NULL",
        "schema.2.expr": "`my_function`(`n`)",
    }
    file.write_text(json.dumps(schema))
    result = lake.sql("TABLE t; DESCRIBE t", "--format", "jsonl")
    row, *described = parse_lines(result.stdout)
    assert row == {"at": "1970-01-01 00:00:01.000", "n": 1000}
    assert "MY_FUNCTION" in result.stderr and "the column `own`" in result.stderr
    assert [column["type"] for column in described] == ["TIMESTAMP_LTZ(3)", "BIGINT", "INT"]


def test_a_paimon_table_is_declared_by_its_path(lake):
    declared = f"""(id INT PRIMARY KEY NOT ENFORCED, s STRING) WITH ('connector' = 'paimon',
        'path' = '{lake.table_path("t").as_uri()}', 'auto-create' = 'true', 'bucket' = '2')"""
    assert values(f"""{BATCH} CREATE TABLE p {declared};
        INSERT INTO p VALUES (1, 'a'), (1, 'b'); TABLE p""") == [(1, "b")]
    assert lake.values("TABLE t") == [(1, "b")]
    wrong = declared.replace("s STRING", "z STRING")
    assert "its stored columns" in lake.error(f"CREATE TEMPORARY TABLE p {wrong}; TABLE p")


def test_a_copy_of_a_table_keeps_its_key_and_a_replacement_may_read_it(lake):
    assert lake.values("""
        CREATE TABLE a (id INT PRIMARY KEY NOT ENFORCED, s STRING); INSERT INTO a VALUES (1, 'x');
        CREATE TABLE b AS TABLE a; INSERT INTO b VALUES (1, 'y'); TABLE b;
        REPLACE TABLE b AS SELECT s || s AS ss FROM b; TABLE b;
        CREATE OR REPLACE TABLE c AS VALUES 5; TABLE c""") == [(1, "y"), ("yy",), (5,)]
    assert "zero" in lake.error("REPLACE TABLE b AS SELECT 1 / (id - 1) AS q FROM a")
    assert "only in batch mode" in lake.error(
        "SET 'execution.runtime-mode' = 'streaming'; REPLACE TABLE b AS SELECT * FROM b"
    )
    assert lake.values("TABLE b; SHOW TABLES") == [("yy",), ("a",), ("b",), ("c",)]


def test_a_job_creates_its_table_and_resumes_when_the_script_runs_again(lake):
    script = f"""{STREAMING} SET 'pipeline.name' = 'copy';
        CREATE TEMPORARY TABLE g (n INT) {NUMBERS};
        CREATE TABLE IF NOT EXISTS t AS SELECT * FROM g;
        RESET 'pipeline.name';
        CREATE OR REPLACE TABLE c (PRIMARY KEY (k) NOT ENFORCED) AS
            SELECT n % 2 AS k, COUNT(*) AS total FROM g GROUP BY n % 2"""
    assert lake.sql(script).stderr.count("Job ID") == 2
    assert "'copy' resumes" in lake.sql(script).stderr
    assert lake.values("SELECT SUM(n) FROM t; TABLE c ORDER BY k; SHOW TABLES") == [
        (6,),
        (0, 1),
        (1, 2),
        ("c",),
        ("t",),
    ]


def test_both_forms_of_a_statement_set_run_their_inserts_together(lake):
    result = lake.sql(f"""
        CREATE TABLE a (n INT); CREATE TABLE b (n INT); CREATE TEMPORARY TABLE g (n INT) {NUMBERS};
        EXECUTE STATEMENT SET BEGIN
            INSERT INTO a VALUES 100; -- END;
            INSERT INTO b SELECT CASE WHEN COUNT(*) = 0 THEN 200 END FROM a;
        END;
        EXECUTE INSERT INTO a VALUES 1000; {STREAMING}
        BEGIN STATEMENT SET; INSERT INTO a TABLE g; INSERT INTO b SELECT -n FROM g; END""")
    assert result.stderr.count("Job ID") == 1
    totals = "SELECT SUM(n) FROM a; SELECT SUM(n) FROM b"
    *sums, (plan,) = lake.values(f"{totals}; EXPLAIN PLAN FOR INSERT INTO a TABLE b")
    assert sums == [(1106,), (194,)] and "paimon.default.b" in plan
    assert "line 2, column 22" in lake.error(
        "BEGIN STATEMENT SET;\nINSERT INTO a SELECT m FROM b;\nEND"
    )


def test_a_statement_set_is_typed_piece_by_piece_and_its_job_is_stopped(tmp_path):
    with Terminal(tmp_path, "--warehouse", "lake") as shell:
        shell.run(f"{STREAMING} CREATE TABLE a (n INT); CREATE TABLE b (n INT);")
        shell.run("BEGIN STATEMENT SET;")
        shell.run("INSERT INTO a SELECT nothing FROM b;")
        assert "`nothing`" in shell.run("END;")
        shell.run("BEGIN STATEMENT SET;")
        assert "Job ID" not in shell.run("INSERT INTO a TABLE b;")
        assert "takes only INSERT" in shell.run("SHOW JOBS;")
        (job,) = re.findall(r"Job ID: (\w+)", shell.run("END;"))
        assert "WITH DRAIN changes nothing" in shell.run(f"STOP JOB '{job}' WITH DRAIN;")
        assert "CANCELED" in shell.run("SHOW JOBS;")


def test_a_job_outlives_its_dropped_catalog(lake):
    silt(
        "sql",
        "-e",
        f"""CREATE CATALOG c WITH ('type' = 'paimon', 'warehouse' = '{lake.path}');
        CREATE TABLE g (n INT) {NUMBERS}; CREATE TABLE c.`default`.t AS
            SELECT * FROM g /*+ OPTIONS('rows-per-second' = '20') */;
        DROP CATALOG c; DROP TABLE g""",
    )
    assert lake.values("SELECT SUM(n) FROM t") == [(6,)]


def test_secrets_come_from_the_environment_and_are_not_shown(lake, tmp_path):
    secrets = {"SILT_SECRET_LAST": "2", "SILT_SECRET_DIR": str(tmp_path / "hunter2")}
    result = lake.sql(
        """
        CREATE CATALOG c WITH ('type' = 'paimon', 'warehouse' = '${secret_values.dir}/w');
        CREATE CATALOG m WITH ('type' = 'mysql', 'hostname' = '127.0.0.1', 'password' = 'hunter2');
        CREATE TEMPORARY TABLE g (n INT) WITH ('connector' = 'datagen', 'fields.n.start' = '2',
            'fields.n.kind' = 'sequence', 'fields.n.end' = '${secret_values.last}');
        CREATE TEMPORARY TABLE s (n INT) WITH ('connector' = 'mysql-cdc', 'password' = 'hunter2',
            'url' = 'jdbc:mysql://me:hunter2@127.0.0.1/db');
        CREATE TEMPORARY VIEW v AS SELECT * FROM s /*+ OPTIONS('password' = 'hunter2') */;
        SET 's3.secret-key' = 'hunter2'; SET;
        SHOW CREATE CATALOG c; SHOW CREATE CATALOG m; DESCRIBE CATALOG EXTENDED m;
        SHOW CREATE TABLE s; SHOW CREATE VIEW v; SHOW CREATE TABLE g; TABLE g;
        CREATE TABLE c.`default`.t (n INT);
        SELECT * FROM c.`default`.t /*+ OPTIONS('scan.mode' = '${secret_values.dir}') */""",
        "--format",
        "jsonl",
        env=secrets,
        status=1,
    )
    assert "hunter2" not in result.stdout + result.stderr
    assert "${secret_values.last}" in result.stdout and "******" in result.stderr
    assert parse_lines(result.stdout)[-1] == {"n": 2}
    assert (tmp_path / "hunter2" / "w" / "default.db" / "t").is_dir()


def test_a_catalog_of_mysql_lists_describes_and_reads_tables(source84, lake):
    server, name = source84.server, source84.name
    source84.execute(
        "CREATE TABLE `a.b` (id INT PRIMARY KEY, pay DECIMAL(10, 2))",
        "CREATE TABLE axb (id INT PRIMARY KEY, pay DECIMAL(10, 2))",
        "CREATE VIEW v AS SELECT 1",
        "INSERT INTO `a.b` VALUES (1, 2.5)",
        "INSERT INTO axb VALUES (2, 9)",
    )
    catalog = f"""CREATE CATALOG m WITH ('type' = 'mysql', 'hostname' = '{server.host}',
        'port' = '{server.port}', 'username' = '{server.user}',
        'password' = '${{secret_values.pw}}');"""
    env = {"SILT_SECRET_PW": server.password}
    assert lake.values(
        f"""{catalog} SHOW DATABASES FROM m LIKE '{name}';
        CREATE TABLE t LIKE m.{name}.axb (EXCLUDING OPTIONS); DESCRIBE t;
        USE m.{name}; SHOW TABLES; TABLE `a.b`""",
        env=env,
    ) == [
        (name,),
        ("id", "INT", False, "PRI(id)", None, None),
        ("pay", "DECIMAL(10, 2)", True, None, None, None),
        ("a.b",),
        ("axb",),
        (1, "2.50"),
    ]
    assert "only reads" in lake.error(f"{catalog} DROP TABLE m.{name}.axb", env=env)
    assert "nothing" in lake.error(f"{catalog} TABLE m.{name}.nothing", env=env)


def test_settings_are_taken_as_people_type_them(lake):
    result = lake.sql(
        """
        set execution.checkpointing.interval=10s;
        SET state.checkpoints.dir = file:///tmp/it's; -- a comment
        SET state.checkpoints.dir = 'file:///b';
        SET table.local-time-zone = Asia/Shanghai ;
        SET 'sql-client.execution.result-mode' = TABLE;
        SET 'table.dynamic-table-options.enabled' = 'true';
        RESET table.dynamic-table-options.enabled; SET""",
        "--format",
        "jsonl",
    )
    assert {row["key"]: row["value"] for row in parse_lines(result.stdout)} == {
        "execution.checkpointing.interval": "10s",
        "execution.runtime-mode": "batch",
        "sql-client.execution.result-mode": "TABLE",
        "state.checkpoints.dir": "file:///b",
        "table.local-time-zone": "Asia/Shanghai",
    }
    first, second = result.stderr.splitlines()
    assert "'state.checkpoints.dir' has no effect" in first and "'tableau'" in second


def test_reserved_words_are_names_and_hints_stand_between_comments(lake):
    assert lake.values("""
        CREATE TABLE user (comment STRING COMMENT 'c', value INT, day DATE, timestamp TIMESTAMP(3),
                           default INT, watermark INT, next AS value + 1);
        INSERT INTO default.user (comment, value) VALUES ('a', 1);
        INSERT INTO user (comment, value) VALUES ('b', 2);
        SELECT comment, value, day, timestamp, default, next FROM user
        -- 从第一个快照读取；不要用 '引号
        /*+ OPTIONS('scan.mode'='from-snapshot-full','scan.snapshot-id' = '1') */
        -- /* конец
        ;""") == [("a", 1, None, None, None, 2)]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE TABLE t (n INT) WITH ('connector' = 'datagen')", "write CREATE TEMPORARY TABLE"),
        ("CREATE TEMPORARY TABLE t (n INT); TABLE t", "has no connector"),
        ("CREATE TEMPORARY TABLE t (n INT) WITH ('connector' = 'kafka'); TABLE t", "'kafka'"),
        ("CREATE TEMPORARY TABLE t (n INT); DROP TABLE IF EXISTS t", "use DROP TEMPORARY TABLE"),
        ("CREATE TABLE t (n INT); DROP TEMPORARY TABLE t", "is a permanent table"),
        ("CREATE TEMPORARY TABLE t (n INT); CREATE TABLE t AS VALUES 1", "hides the name `t`"),
        ("CREATE TEMPORARY TABLE t (n INT); TRUNCATE TABLE t", "`t` is temporary"),
        ("CREATE TABLE t (n INT,\n m AS nn + 1)", "line 2, column 7"),
        ("CREATE TABLE t (n INT, m AS (SELECT 1))", "a subquery cannot be used"),
        ("CREATE TABLE t (n INT, m AS n, PRIMARY KEY (m) NOT ENFORCED)", "not a physical column"),
        ("CREATE TABLE t (n INT, WATERMARK FOR n AS n)", "must be TIMESTAMP"),
        ("CREATE TABLE t (n INT, m AS n); INSERT INTO t (m) VALUES 1", "`m` is computed"),
        ("SELECT 1\uff1b", "full-width form: write ;"),
        ("CREATE TABLE t (n INT METADATA)", "has no METADATA"),
        ("CREATE TABLE t (n INT, m AS n); CREATE TABLE u (m AS 1) LIKE t", "OVERWRITING GENERATED"),
        ("CREATE TABLE t (n INT, o INT, m AS n); ALTER TABLE t DROP n", "the computed column `m`"),
        ("CREATE TABLE t (n INT, m AS n); ALTER TABLE t MODIFY m INT", "stored and computed"),
        ("CREATE TABLE t (n INT); ALTER TABLE t ADD PRIMARY KEY (n) NOT ENFORCED", "primary key"),
        ("CREATE TABLE t (n INT) WITH ('a' = '${secret_values.x}')", "would store"),
        ("CREATE TABLE t (n INT); ALTER TABLE t SET ('password' = 'x')", "would store"),
        (
            "CREATE CATALOG c WITH ('type' = 'paimon', 'warehouse' = '${secret_values.no_such}')",
            "SILT_SECRET_NO_SUCH",
        ),
        ("REPLACE TABLE t AS VALUES 1", "there is no table `t`"),
        ("SET 'execution.checkpointing.interval' = 'often'", "execution.checkpointing.interval"),
        ("BEGIN STATEMENT SET; SELECT 1", "takes only INSERT"),
        ("BEGIN STATEMENT SET; INSERT INTO t VALUES 1", "has no END"),
        ("END", "no BEGIN STATEMENT SET"),
        ("EXPLAIN SHOW TABLES", "EXPLAIN takes a query"),
        ("CREATE TEMPORARY TABEL t (n INT)", "did you mean TABLE?"),
    ],
)
def test_a_wrong_definition_says_why(lake, script, message):
    assert message in lake.error(script)
