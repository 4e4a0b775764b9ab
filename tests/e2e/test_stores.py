"""What holds on every remote store. The walkthroughs run on each too."""

import concurrent.futures
import re
import signal
import subprocess

from harness import Lake, environment, silt
from proxy import Proxy
from shell_harness import Piped
from store_harness import as_sql, new_lake, new_name
from sync_harness import Source
from tools.environment import SILT

TIMEOUTS = {
    "s3": "s3.connection.timeout",
    "oss": "fs.oss.connection.timeout",
    "hdfs": "dfs.webhdfs.socket.read-timeout",
}


def test_the_promises_of_a_store(store):
    lake = new_lake(store)
    options = [f"{key}={value}" for key, value in lake.options.items()]
    command = [SILT.parent.parent / "tests" / "test_store", lake.path, *options]
    result = subprocess.run(command, capture_output=True, text=True, env=environment())
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_life_of_a_table(store):
    lake = new_lake(store)
    rows = lake.values("""
        CREATE DATABASE d; USE d;
        CREATE TABLE t (p STRING, k INT, v INT, PRIMARY KEY (p, k) NOT ENFORCED) PARTITIONED BY (p)
            WITH ('deletion-vectors.enabled' = 'true');
        INSERT INTO t VALUES ('a b/c', 1, 1), ('é:+', 2, 2);
        CALL sys.create_tag('d.t', 'first');
        INSERT INTO t VALUES ('a b/c', 1, 10), ('z', 3, 3);
        ALTER TABLE t ADD w INT;
        DELETE FROM t WHERE k = 3;
        CALL sys.compact('d.t');
        CALL sys.expire_snapshots(`table` => 'd.t', retain_max => 1, retain_min => 1);
        CALL sys.remove_orphan_files('d.t');
        ALTER TABLE t RENAME TO u;
        SHOW TABLES""")
    assert rows[-1:] == [("u",)]
    assert lake.values("""USE d;
        SELECT * FROM u ORDER BY k;
        SELECT v FROM u /*+ OPTIONS('scan.tag-name' = 'first') */ ORDER BY k;
        DROP TABLE u; SHOW TABLES;
        CREATE TABLE u AS SELECT 'anew' AS s; TABLE u;
        USE `default`; DROP DATABASE d CASCADE; SHOW DATABASES""") == [
        ("a b/c", 1, 10, None),
        ("é:+", 2, 2, None),
        (1,),
        (2,),
        ("anew",),
        ("default",),
    ]


def test_files_and_a_table_by_their_paths(store):
    location, options = store.warehouse(new_name())
    script = f"""
        CREATE TEMPORARY TABLE f (k INT, p STRING) PARTITIONED BY (p) WITH (
            'connector' = 'filesystem', 'path' = '{location}/f', 'format' = 'csv'{as_sql(options)});
        CREATE TEMPORARY TABLE t (k INT, p STRING) WITH ('connector' = 'paimon',
            'path' = '{location}/default.db/t', 'auto-create' = 'true'{as_sql(options)});
        SET 'execution.runtime-mode' = 'batch';
        INSERT INTO f VALUES (1, 'a'), (2, 'b');
        INSERT OVERWRITE f PARTITION (p = 'b') VALUES (3);
        INSERT INTO t SELECT * FROM f"""
    assert "warning" not in silt("sql", "-e", script).stderr
    lake = Lake(location, options)
    assert lake.values("SELECT * FROM t ORDER BY k; TABLE `t$options`") == [(1, "a"), (3, "b")]


def test_racing_writers_lose_no_commit(store):
    lake = new_lake(store)
    lake.sql("CREATE TABLE t (writer INT, n INT) WITH ('write-only' = 'true')")

    def write(writer):
        lake.sql(";".join(f"INSERT INTO t VALUES ({writer}, {n})" for n in range(8)))

    with concurrent.futures.ThreadPoolExecutor() as pool:
        list(pool.map(write, range(2)))
    expected = [(writer, n) for writer in range(2) for n in range(8)]
    assert lake.values("SELECT * FROM t ORDER BY 1, 2") == expected
    assert lake.values("SELECT COUNT(*), MAX(snapshot_id) FROM `t$snapshots`") == [(16, 16)]


def test_a_store_that_is_down_delays_a_sync(store, mysql84):
    name = new_name()
    direct = Lake(*store.warehouse(name))
    with Proxy(store) as proxy, Source(mysql84, Lake(*store.warehouse(name, proxy.port))) as source:
        source.execute("CREATE TABLE t (k INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 1)")
        running = source.start("--table-conf", "changelog-producer=input")
        proxy.is_down = True
        proxy.cut()
        source.execute("INSERT INTO t VALUES (2, 2)")
        running.until_logged("trying again")
        source.execute("UPDATE t SET v = 10 WHERE k = 1")
        proxy.is_down = False
        running.until_logged("the store answers again")
        assert "equal" in source.verify()[0]
        running.stop()
        assert source.name in silt("status", direct.path, *direct.flags).stdout
        [(last,)] = direct.values(f"SELECT MAX(snapshot_id) FROM {source.name}.`t$snapshots`")
        hint = f"'incremental-between' = '0,{last}', 'incremental-between-scan-mode' = 'changelog'"
        query = f"SELECT * FROM {source.name}.`t$audit_log` /*+ OPTIONS({hint}) */"
        changes = [("+I", 1, 1), ("+I", 2, 2), ("+U", 1, 10), ("-U", 1, 1)]
        assert sorted(direct.values(query)) == changes


def test_patience_ends(store):
    with Proxy(store) as proxy:
        location, options = store.warehouse(new_name(), proxy.port)
        lake = Lake(location, options | {"store.patience": "100 ms"})
        with Piped("--warehouse", location, *lake.flags, "--format", "jsonl") as shell:
            assert shell.ask("CREATE TABLE t AS SELECT 1 AS n; TABLE t") == [{"n": 1}]
            proxy.is_down = True
            proxy.cut()
            shell.send("INSERT INTO t VALUES (2);\n")
            shell.wait(1)
            assert "store.patience" in shell.err
        assert f"127.0.0.1:{proxy.port}" in lake.error("TABLE t")
        assert f":{proxy.port}" in silt("reread", location, "d.t", *lake.flags, status=1).stderr
        proxy.is_down = False
        assert lake.values("TABLE t") == [(1,)]


def test_a_silent_store_is_not_waited_for_anew_for_each_file(store):
    with Proxy(store) as proxy:
        location, options = store.warehouse(new_name(), proxy.port)
        scheme = location.split(":")[0]
        lake = Lake(location, options | {"store.patience": "0 ms", TIMEOUTS[scheme]: "1 s"})
        rows = ", ".join(f"({n}, {n})" for n in range(300))
        with Piped("--warehouse", location, *lake.flags, env={"SILT_DEBUG": "1"}) as shell:
            shell.send("CREATE TABLE t (k INT, p INT) PARTITIONED BY (p);\n")
            shell.send(f"INSERT INTO t VALUES {rows};\n")
            shell.until(lambda: shell.err.count("/data-") > 40)
            proxy.is_frozen = True
            proxy.freeze()
            before = proxy.accepted
            shell.wait(1)
            assert "store.patience" in shell.err and proxy.accepted - before < 20


def test_a_signal_ends_the_wait_of_a_query(store):
    with Proxy(store) as proxy:
        lake = Lake(*store.warehouse(new_name(), proxy.port))
        with Piped("--warehouse", lake.path, *lake.flags, "--format", "jsonl") as shell:
            assert shell.ask("CREATE TABLE t AS SELECT 1 AS n; TABLE t") == [{"n": 1}]
            proxy.is_down = True
            proxy.cut()
            shell.send("TABLE t;\n")
            shell.until(lambda: "trying again" in shell.err)
            shell.process.send_signal(signal.SIGINT)
            shell.wait(1)


def test_what_never_changes_is_fetched_once(store):
    lake = new_lake(store)

    def fetched(script):
        log = lake.sql(script, env={"SILT_DEBUG": "1"}).stderr
        return sorted(re.findall(r"HTTP 20\d for GET \S+/(manifest-\S+)", log))

    inserts = [f"INSERT INTO t VALUES ({n})" for n in range(3)]
    assert fetched(";".join(["CREATE TABLE t (n INT)", *inserts, "TABLE t"])) == []
    once = fetched("TABLE t")
    assert len(set(once)) == 5  # two lists and three manifests
    assert fetched("TABLE t; SELECT SUM(n) FROM t") == once


def test_the_tables_of_a_sync_commit_side_by_side(store, mysql84):
    with Source(mysql84, new_lake(store)) as source:
        tables = [f"t{n}" for n in range(6)]
        for table in tables:
            source.execute(f"CREATE TABLE {table} (k INT PRIMARY KEY, v INT)")
        running = source.start()
        for n in range(3):
            changes = [f"REPLACE INTO {table} VALUES (0, {n}), ({n + 1}, {n})" for table in tables]
            source.execute("BEGIN", *changes, "COMMIT")
            assert ["equal" in line for line in source.verify()[:6]] == [True] * 6
        running.stop()
