"""CREATE TABLE AS TABLE and CREATE DATABASE AS DATABASE."""

from harness import silt
from mysql_sql import STREAMING, declare, mysql_catalog, start, until_stored

FOLLOW = "CREATE TABLE IF NOT EXISTS copy AS TABLE feed;"
ONCE = {"scan.startup.mode": "snapshot"}


def columns_of(lake, table="copy"):
    return [row[:2] for row in lake.values(f"DESCRIBE {table}")]


def test_shards_merge_into_the_declared_columns_and_get_later_ones(source, lake):
    for shard in 1, 2:
        source.execute(
            f"CREATE TABLE s_{shard} (id INT PRIMARY KEY, Item VARCHAR(200), hidden INT, n INT)",
            f"INSERT INTO s_{shard} VALUES ({shard}, 'bolt', 0, 5), ({shard}0, 'nut', 0, 6)",
        )
    columns = "n INT, id BIGINT, item VARCHAR(100), PRIMARY KEY (id) NOT ENFORCED"
    secret = {"connector": "mysql", "password": "${secret_values.pw}"}
    script = declare(source, columns, table=r"s_\d+", options=secret) + FOLLOW
    env = {"SILT_SECRET_PW": source.server.password}
    job = start(source, script, env)
    until_stored(job, lake, "copy", (1,), (2,), (10,), (20,), columns="id")
    assert columns_of(lake) == [("n", "INT"), ("id", "BIGINT"), ("item", "VARCHAR(100)")]
    assert "rows of theirs that share (id) replace and delete each other" in job.log

    source.execute(
        "ALTER TABLE s_1 ADD quantity BIGINT", "UPDATE s_1 SET quantity = 7 WHERE id = 1"
    )
    job.until(lambda: len(columns_of(lake)) == 4, "the new column")
    job.kill()
    source.execute(
        "ALTER TABLE s_2 ADD quantity BIGINT DEFAULT 8, MODIFY n BIGINT",
        "UPDATE s_2 SET n = 3000000000 WHERE id = 2",
    )
    job = start(source, script, env)
    rows = [(5, 1, "bolt", 7), (6, 10, "nut", None), (3000000000, 2, "bolt", 8), (6, 20, "nut", 8)]
    until_stored(job, lake, "copy", *rows)

    source.execute(
        "TRUNCATE s_2", "CREATE TABLE s_3 LIKE s_1", "INSERT INTO s_3 VALUES (3, 'pin', 0, 1, 2)"
    )
    until_stored(job, lake, "copy", *rows[:2], (1, 3, "pin", 2))
    job.stop()
    password = source.server.password.encode()
    assert not [
        file for file in lake.path.rglob("*") if file.is_file() and password in file.read_bytes()
    ]


def test_metadata_in_the_key_keeps_apart_shards_that_share_keys(source84, lake):
    for shard in "s_1", "s_2":
        source84.execute(f"CREATE TABLE {shard} (id INT PRIMARY KEY)", f"INSERT {shard} VALUES (1)")
    columns = "shard STRING METADATA FROM 'table_name' VIRTUAL, id INT"
    script = declare(source84, columns, table="s_.", options=ONCE)
    script += FOLLOW.replace(" AS", " (PRIMARY KEY (shard, id) NOT ENFORCED) AS")
    assert "replace" not in lake.sql(script).stderr
    assert lake.values("SELECT * FROM copy ORDER BY 1") == [("s_1", 1), ("s_2", 1)]
    source84.execute("TRUNCATE s_1")
    lake.sql(script)
    assert lake.values("SELECT * FROM copy") == [("s_2", 1)]


def test_a_job_resumes_unless_it_is_told_to_read_again(source84, lake):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, a INT)", "INSERT t VALUES (1, 1), (2, 2)")
    script = declare(source84, "id INT, a INT", options=ONCE) + FOLLOW
    lake.sql(script)
    source84.execute("INSERT t VALUES (3, 3)", "SET sql_log_bin = 0", "DELETE FROM t WHERE id = 1")
    lake.sql(script)
    assert lake.values("SELECT id FROM copy ORDER BY 1") == [(1,), (2,), (3,)]
    lake.sql("SET 'pipeline.resume' = 'false';" + script)
    assert lake.values("SELECT id FROM copy ORDER BY 1") == [(2,), (3,)]
    source84.execute("ALTER TABLE t RENAME COLUMN a TO b")
    lake.sql(script)
    assert lake.values("SELECT * FROM copy ORDER BY 1") == [(2, None, 2), (3, None, 3)]
    assert "exists already" in lake.error(script.replace("IF NOT EXISTS", ""))


def test_a_statement_that_cannot_work_fails_at_once_and_creates_nothing(source84, lake):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, item TEXT, day DATE)")
    source84.execute("CREATE TABLE loose (id INT)")
    for columns, options, message in [
        ("id INT", {"password": "not-this-one"}, "Access denied"),
        ("id INT", {"table-name": "none"}, "no table that matches 'none'"),
        ("id INT", {"tabel-name": "t"}, "did you mean table-name?"),
        ("id INT, itme STRING", {}, "did you mean 'item'?"),
        ("id INT, `day` INT", {}, "declare it as DATE"),
        ("item STRING", {}, "'id' is in the primary key"),
        ("id INT", {"table-name": "loose"}, "has no primary key"),
        ("id INT, x STRING METADATA", {}, "there is no metadata 'x'"),
    ]:
        error = lake.error(declare(source84, columns, options=options) + FOLLOW)
        assert message in error
        assert "not-this-one" not in error
    assert not lake.table_path("copy").exists()


def test_a_database_is_mirrored_with_its_new_tables(source84, lake):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT t VALUES (1)")
    source84.execute("CREATE TABLE log (id INT PRIMARY KEY)", "INSERT log VALUES (9)")
    name = source84.name
    job = start(
        source84,
        mysql_catalog(source84)
        + f"CREATE DATABASE {name} WITH ('bucket' = '2') AS DATABASE my.{name}"
        + " INCLUDING ALL TABLES EXCLUDING TABLE 'l.*';"
        + f"CREATE TABLE one AS TABLE my.{name}.log;",
    )
    until_stored(job, lake, "one", (9,))
    source84.execute("ALTER TABLE t ADD a INT DEFAULT 4", "CREATE TABLE u SELECT 1 b, 2 c")
    source84.await_equal(job, "t")
    source84.await_equal(job, "u")
    job.stop()
    assert lake.values(f"SHOW TABLES FROM {name}") == [("t",), ("u",)]
    assert source84.lake_schema("u")["options"]["bucket"] == "2"
    assert f"{name}.t" in silt("status", lake.path).stdout


def test_a_sync_leaves_the_table_of_a_sql_job_alone(source84, lake):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT t VALUES (1)")
    table = source84.lake_name("t")
    lake.sql(
        declare(source84, "id INT", options=ONCE)
        + f"CREATE DATABASE {source84.name};"
        + f"CREATE TABLE {table} (id INT PRIMARY KEY NOT ENFORCED);"
        + f"{STREAMING} SET 'pipeline.name' = 'load'; INSERT INTO {table} SELECT * FROM feed"
    )
    snapshots = source84.snapshots()
    assert "written by a SQL job" in source84.sync("--take-over", status=1)
    assert "not synced" in silt("status", lake.path).stdout
    assert source84.verify()[-1] == "1 table: 1 equal"
    source84.execute("INSERT t VALUES (2)")
    assert (
        "written by a SQL job"
        in silt("verify", source84.url, lake.path, "--repair", status=1).stderr
    )
    assert source84.snapshots() == snapshots
