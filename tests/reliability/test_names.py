"""Names are text: they change no query, lead no path astray and command no terminal."""

import json
import os
import re
from urllib.parse import quote as url_quote

import pytest

from harness import Lake, silt
from store_harness import new_lake
from sync_harness import Source, quote

# Names that a directory can have.
ODD = [
    "it's",
    'say "so"',
    "back`tick``s",
    "back\\slash\\",
    "x'); DROP TABLE keep; --",
    'x" FROM keep; --',
    "line\nfeed\rand\ttab",
    "\x1b[2J\x07\x7f\x9b",
    "..x..",
    "%2F..%2F%s%n",
    "a b#?&+=*{c}[d]:;,",
]
# And names that it cannot.
PATHS = ["..", ".", "/out", "a/../../../../out"]


def literal(text):
    return "'" + text.replace("'", "''") + "'"


def everything(folder):
    """Each file's contents and each directory, by path."""
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def assert_is_plain(text):
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", text), text


@pytest.fixture
def nested(tmp_path):
    """A warehouse deep enough that what left it would still be under `tmp_path`."""
    lake = Lake(tmp_path / "a" / "b" / "c" / "d" / "warehouse")
    lake.sql("CREATE TABLE keep (id INT); INSERT INTO keep VALUES (1)")
    return lake


def life_of(name):
    """A script that uses the name for everything that has one, and the rows that it gives."""
    n, text, other = quote(name), literal(name), quote(name + "2")
    table = f"{n}.{n}"
    tagged = f"/*+ OPTIONS('scan.tag-name' = {text}) */"
    script = f"""
        CREATE DATABASE {n}; USE {n};
        CREATE TABLE {n} (id INT, {n} STRING, r ROW<{n} INT>, PRIMARY KEY (id, {n}) NOT ENFORCED)
            PARTITIONED BY ({n});
        INSERT INTO {n} VALUES (1, {text}, ROW(5)), (2, 'plain', ROW(6));
        CALL sys.create_tag({literal(table)}, {text});
        CREATE TEMPORARY VIEW {other} AS SELECT {n}, r.{n} + 1 AS {other} FROM {table} AS {n};
        SELECT MAX({other}) AS {n} FROM {other} WHERE {n} = {text} GROUP BY {n};
        DROP TEMPORARY VIEW {other};
        ALTER TABLE {n} DROP PARTITION ({n} = {text});
        ALTER TABLE {n} ADD {other} INT; UPDATE {n} SET {other} = 3;
        ALTER TABLE {n} RENAME TO {other};
        SELECT {n}, {other} FROM {other};
        SELECT {n} FROM {other} {tagged} WHERE id = 1;
        SHOW TABLES;
        CALL sys.delete_tag({literal(other)}, {text});
        USE `default`; DROP DATABASE {n} CASCADE;"""
    done = {"result": "Success"}
    rows = [done, {name: 6}, {name: "plain", name + "2": 3}, {name: name}]
    return script, [*rows, {"table name": name + "2"}, done]


def assert_lives(lake, names):
    scripts, expected = zip(*map(life_of, names), strict=True)
    assert lake.rows("".join(scripts)) == [row for rows in expected for row in rows]
    assert lake.values("SHOW DATABASES; SELECT * FROM keep") == [("default",), (1,)]


def test_an_odd_name_serves_for_anything(nested, tmp_path):
    before = everything(tmp_path)
    assert_lives(nested, ODD)
    assert everything(tmp_path) == before


def test_an_odd_name_serves_on_a_remote_store_or_is_refused(store):
    lake = new_lake(store)
    lake.sql("CREATE TABLE keep (id INT); INSERT INTO keep VALUES (1)")
    names = ['it\'s `a` "b" \\ ..x %2F..%2F #?&+=*{c}[d];,', "line\nfeed\r\x1b[2J\x7f\x9b"]
    assert_lives(lake, names)


@pytest.mark.parametrize("name", PATHS)
def test_a_name_that_is_a_path_is_refused_or_escaped(nested, tmp_path, name):
    n, text = quote(name), literal(name)
    before = everything(tmp_path)
    refused = [
        f"CREATE DATABASE {n}",
        f"DROP DATABASE {n} CASCADE",
        f"CREATE TABLE {n} (id INT)",
        f"CREATE TABLE {n} AS SELECT 1 AS id",
        f"DROP TABLE IF EXISTS {n}",
        f"ALTER TABLE keep RENAME TO {n}",
        f"CALL sys.remove_orphan_files({literal('default.' + name)})",
        *(
            [
                f"CALL sys.create_tag('keep', {text})",
                f"CALL sys.delete_tag('keep', {text})",
                f"CALL sys.rollback_to(`table` => 'keep', tag => {text})",
                f"CALL sys.reset_consumer('keep', {text})",
                f"SELECT * FROM keep /*+ OPTIONS('scan.tag-name' = {text}) */",
                f"SELECT * FROM keep /*+ OPTIONS('incremental-between' = '{name},b') */",
                f"SELECT * FROM keep /*+ OPTIONS('branch' = {text}) */",
                f"INSERT INTO keep /*+ OPTIONS('data-file.prefix' = {text}) */ VALUES (2)",
                f"CREATE TABLE t (id INT) WITH ('data-file.path-directory' = {text})",
                f"ALTER TABLE keep SET ('changelog-file.prefix' = {text})",
            ]
            * ("/" in name)
        ),
    ]
    for statement in refused:
        assert name in nested.error(statement).splitlines()[0], statement
    assert everything(tmp_path) == before

    assert nested.rows(f"""
        CREATE TABLE t (id INT, {n} STRING) PARTITIONED BY ({n})
            WITH ('partition.default-name' = {text});
        INSERT INTO t VALUES (1, {text}), (2, CAST(NULL AS STRING));
        SELECT * FROM t ORDER BY id;
        CREATE TEMPORARY TABLE f (id INT, {n} STRING) PARTITIONED BY ({n}) WITH (
            'connector' = 'filesystem', 'path' = '{nested.table_path("t")}/f', 'format' = 'csv');
        CREATE TABLE u (id INT);
        SET 'execution.runtime-mode' = 'streaming'; SET 'table.dml-sync' = 'true';
        SET 'pipeline.name' = {text};
        EXECUTE STATEMENT SET BEGIN
            INSERT INTO f VALUES (3, {text}); INSERT INTO u VALUES (4);
        END;
        SET 'execution.runtime-mode' = 'batch';
        SELECT * FROM f;""") == [
        {"id": 1, name: name},
        {"id": 2, name: None},
        {"id": 3, name: name},
    ]
    owners = [nested.table_path("t"), nested.table_path("u"), nested.path / "_silt"]
    new = everything(tmp_path).items() - before.items()
    assert [path for path, _ in new if not any(map(path.is_relative_to, owners))] == []


def test_a_name_with_a_nul_is_not_cut_short(nested, tmp_path):
    before = everything(tmp_path)
    for statement in [
        "DROP TABLE `keep\0x`",
        "CREATE TABLE t (`a\0b` INT)",
        "CALL sys.create_tag('keep', 'a\0b')",
        r"CALL sys.create_tag('keep', U&'a\0000b')",
        r"CALL sys.compact(U&'keep\0000b')",
        r"CALL sys.create_tag('keep', CONCAT('a', CHR(0), 'b'))",
        r"ALTER TABLE keep SET ('a' = U&'a\0000b')",
    ]:
        script = tmp_path / "script.sql"
        script.write_text(statement)
        silt("sql", "--warehouse", nested.path, "-f", script, status=1)
        script.unlink()
    assert everything(tmp_path) == before


def test_a_link_in_a_table_goes_without_what_it_points_to(nested, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "file").write_text("not the table's")
    (nested.table_path("keep") / "link").symlink_to(outside)
    nested.sql("DROP TABLE keep")
    assert os.listdir(outside) == ["file"]


@pytest.mark.parametrize(
    "member", ["deltaManifestList", "changelogManifestList", "indexManifest", "statistics"]
)
def test_a_path_in_a_snapshot_removes_nothing_outside_the_table(nested, member):
    nested.sql("INSERT INTO keep VALUES (2)")
    victim = nested.path / "victim"
    victim.write_text("not the table's")
    file = nested.table_path("keep") / "snapshot" / "snapshot-1"
    file.write_text(json.dumps(json.loads(file.read_text()) | {member: "../../../victim"}))
    error = nested.error("CALL sys.expire_snapshots(`table` => 'keep', retain_max => 1)")
    assert "'../../../victim' is not a file name" in error
    assert victim.exists()


def in_mysql(name):
    return name.replace("\\", "\\\\").replace("'", "''")


@pytest.mark.parametrize(
    "sql_mode", ["", "ANSI_QUOTES,NO_BACKSLASH_ESCAPES"], ids=["usual", "ansi"]
)
def test_odd_names_in_mysql_are_copied_followed_and_verified(mysql, nested, sql_mode):
    database = f"{os.getpid()}{len(sql_mode)}'\"`\\;\n\x1b[2J..%"
    [(before,)] = mysql.execute("SELECT @@GLOBAL.sql_mode")
    with Source(mysql, nested, database) as source:
        source.url = mysql.url(url_quote(database, safe=""))
        for name in map(quote, ODD):
            source.execute(f"CREATE TABLE {name} ({name} VARCHAR(50) PRIMARY KEY, n INT)")
        with mysql.connect(database) as connection, connection.cursor() as cursor:
            connection.autocommit(True)
            for name in ODD:
                values = ", ".join(f"('{in_mysql(key)}', 1)" for key in ODD)
                cursor.execute(f"INSERT INTO {quote(name)} VALUES {values}")
            mysql.execute(f"SET GLOBAL sql_mode = '{sql_mode}'")
            try:
                running = source.start()
                cursor.execute(f"SET sql_mode = '{sql_mode}'")
                for name in ODD:
                    n = quote(name)
                    cursor.execute(f"ALTER TABLE {n} CHANGE n {quote('/../' + name)} BIGINT")
                    cursor.execute(f"ALTER TABLE {n} ADD t DATETIME DEFAULT CURRENT_TIMESTAMP")
                    cursor.execute(f"UPDATE {n} SET {quote('/../' + name)} = 2")
                log = running.stop() + source.sync()
                cursor.execute("SET sql_log_bin = 0")
                cursor.execute(f"DELETE FROM {quote(ODD[7])}")
                report = silt("verify", source.url, nested.path, status=1)
            finally:
                mysql.execute(f"SET GLOBAL sql_mode = '{before}'")
    assert f"{len(ODD)} tables: {len(ODD) - 1} equal, 1 different" in report.stdout
    script = "".join(f"SELECT * FROM {source.lake_name(name)};" for name in ODD)
    rows = [{k: v for k, v in row.items() if k != "t"} for row in nested.rows(script)]
    assert rows == [{name: key, "/../" + name: 2} for name in ODD for key in sorted(ODD)]
    status = silt("status", nested.path).stdout
    assert_is_plain(log + report.stdout + report.stderr + status)
    assert all(re.match(r"\d{4}-\d\d-\d\d ", line) for line in log.splitlines())
    assert len([line for line in status.splitlines() if " stopped " in line]) == len(ODD)


@pytest.mark.parametrize("name", ["..", "../../../out"])
def test_a_mysql_name_that_is_a_path_stops_the_sync_until_it_is_excluded(
    mysql84, nested, name, tmp_path
):
    with Source(mysql84, nested) as source:
        source.execute("CREATE TABLE t (id INT PRIMARY KEY)", f"CREATE TABLE {quote(name)} LIKE t")
        before = everything(tmp_path)
        assert f"the table name '{name}'" in source.sync(status=1)
        assert "the database name" in source.sync("--tables=t", "--database", name, status=1)
        assert everything(tmp_path) == before
        source.sync("--exclude-tables", re.escape(name))
        source.assert_equal()


def test_an_error_shows_control_characters_as_text(nested):
    name = quote(ODD[7])
    assert_is_plain(nested.error(f"SELECT * FROM {name}"))
    assert_is_plain(nested.error(f"SELECT {name} FROM keep"))
    assert_is_plain(nested.sql(f"SET {literal(ODD[7])} = 'x'; SELECT 1 AS {name}").stderr)
    shown = nested.sql(f"CREATE TABLE {name} ({name} INT); SHOW TABLES; DESCRIBE {name}")
    assert_is_plain(shown.stdout)
