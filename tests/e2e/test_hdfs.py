"""What is particular to HDFS, on real Hadoop. test_stores.py has what holds on every store."""

import base64
import concurrent.futures
import dataclasses
import getpass

import pytest

from harness import Lake
from hdfs_harness import Answer, WebProxy
from peers import JavaPaimon
from shell_harness import Piped
from store_harness import new_lake, new_name, on_store
from sync_harness import Source
from tools.stores.secure_hdfs import SecureHdfsServer

pytestmark = on_store("hdfs")


@pytest.fixture(autouse=True)
def without_settings_of_the_machine(monkeypatch):
    for name in ("HADOOP_HOME", "HADOOP_CONF_DIR", "HADOOP_USER_NAME", "HADOOP_PROXY_USER"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def hdfs(store_servers):
    return store_servers("hdfs")


@pytest.fixture
def name():
    return new_name()


def files(hdfs, directory):
    """The status of everything below a directory, by its path from there."""
    found = {}
    for status in hdfs.ask("GET", directory, "LISTSTATUS")["FileStatuses"]["FileStatus"]:
        found[name := status["pathSuffix"]] = status
        if status["type"] == "DIRECTORY":
            found |= {f"{name}/{k}": v for k, v in files(hdfs, f"{directory}/{name}").items()}
    return found


def is_commit(request):
    return request.op == "RENAME" and "/snapshot-" in request.query["destination"]


def test_every_way_to_name_a_cluster_leads_to_all_pages_of_a_listing(hdfs, name, tmp_path):
    databases = [f"d+ é&{i:02}" for i in range(60)]
    for database in databases:
        hdfs.ask("PUT", f"/{name}/{database}.db", "MKDIRS")
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc" / "hadoop").symlink_to(hdfs.conf_dir)
    conf = {"HADOOP_CONF_DIR": str(hdfs.conf_dir)}
    standby_first = ",".join(f"http://127.0.0.1:{port}" for port in reversed(hdfs.web_ports))
    for location, options, env in [
        (f"hdfs://pair/{name}/", {}, conf),
        (f"hdfs:///{name}", {}, {"HADOOP_HOME": str(tmp_path)}),
        (f"hdfs:/{name}", {"hadoop-conf-dir": hdfs.conf_dir.as_uri()}, {}),
        (f"hdfs://127.0.0.1:{hdfs.rpc_ports[1]}//{name}", {}, conf),
        (f"hdfs:///{name}", {"webhdfs.address": standby_first}, {}),
    ]:
        listed = Lake(location, options).values("SHOW DATABASES", env=env)
        assert listed == [(database,) for database in [*databases, "default"]]


def test_a_sync_outlasts_a_failover_and_safe_mode(hdfs, mysql84):
    with Source(mysql84, new_lake(hdfs)) as source:
        source.execute("CREATE TABLE t (k INT PRIMARY KEY)", "INSERT INTO t VALUES (1)")
        running = source.start()
        try:
            hdfs.do("standby")
            source.execute("INSERT INTO t VALUES (2)")
            running.until_logged("not supported in state standby")
            hdfs.do("activate", 1)
            assert "equal" in source.verify()[0]
            hdfs.do("safe-mode")
            source.execute("INSERT INTO t VALUES (3)")
            running.until_logged("safe mode")
        finally:
            # The job is now repeating an upload, which a standby goes on redirecting.
            hdfs.do("standby")
            hdfs.do("activate", 0)
        assert "equal" in source.verify()[0]
        running.stop()
        assert source.lake_values() == [(1,), (2,), (3,)]


def test_lost_answers_repeat_no_commit_and_late_uploads_do_no_harm(hdfs, name):
    seen, late = set(), []

    def lose_first_answer(request):
        is_change = request.is_upload or request.op in ("RENAME", "DELETE")
        key = request.body or (request.op, request.file)
        if not is_change or key in seen:
            return request.forward()
        seen.add(key)
        if request.is_upload:
            late.append(dataclasses.replace(request, body=request.body[:5]))
        request.forward()
        return None

    with WebProxy(hdfs, lose_first_answer) as proxy:
        Lake(*hdfs.warehouse(name, proxy.port)).sql(
            "CREATE TABLE t (n INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)"
        )
        assert len([request for request in proxy.requests if is_commit(request)]) == 4
        assert not [path for path in files(hdfs, f"/{name}") if path.endswith(".tmp")]
        refused = [request.forward().status for request in late if ".tmp" not in request.file]
        assert set(refused) == {403}
        Lake(*hdfs.warehouse(name, proxy.port)).sql("ALTER TABLE t RENAME TO u")
    lake = Lake(*hdfs.warehouse(name))
    assert lake.values("SELECT * FROM u ORDER BY n; SELECT COUNT(*) FROM `u$snapshots`") == [
        (1,),
        (2,),
        (2,),
    ]


def test_an_unclear_rename_is_told_from_a_rival_with_the_same_bytes(hdfs, name):
    def let_a_rival_win(request):
        if request.op != "RENAME" or proxy.requests.count(request) > 1:
            return request.forward()
        upload = next(each for each in reversed(proxy.requests) if each.is_upload)
        dataclasses.replace(upload, path="/webhdfs/v1" + request.query["destination"]).forward()
        return None

    def expire_at_once(request):
        if not is_commit(request) or proxy.requests.count(request) > 1:
            return request.forward()
        request.forward()
        hdfs.ask("DELETE", request.query["destination"], "DELETE")
        return None

    with WebProxy(hdfs, let_a_rival_win) as proxy:
        lake = Lake(*hdfs.warehouse(name, proxy.port))
        assert "already exists" in lake.error("CREATE TABLE t (n INT)")
        proxy.meddle = expire_at_once
        assert "is unknown" in lake.error("INSERT INTO t VALUES (1)")


def test_a_gateway_with_a_password_that_renames_as_httpfs_does(hdfs, name):
    def be_a_gateway(request):
        if request.login != "Basic " + base64.b64encode(b"ann:sesame").decode():
            return Answer(401)
        request.query.pop("renameoptions", None)
        request.query["user.name"] = "ann"
        return request.forward()

    with WebProxy(hdfs, be_a_gateway) as proxy:
        location, options = hdfs.warehouse(name, proxy.port)
        assert "'webhdfs.password'" in Lake(location, options).error("SHOW DATABASES")
        lake = Lake(location, options | {"webhdfs.user": "ann", "webhdfs.password": "sesame"})
        result = lake.sql("""
            CREATE TABLE t AS SELECT 1 AS n; INSERT INTO t VALUES (2); ALTER TABLE t RENAME TO u""")
        assert "warning" not in result.stderr
        assert lake.values("SELECT SUM(n) FROM u") == [(3,)]
    table = f"/{name}/default.db/u"
    assert hdfs.ask("GET", f"{table}/snapshot/LATEST", "OPEN") == 2
    assert list(files(hdfs, f"{table}/snapshot")) == [
        "EARLIEST",
        "LATEST",
        "snapshot-1",
        "snapshot-2",
    ]


def test_users_permissions_and_quotas(hdfs, name):
    location, options = hdfs.warehouse(name)
    settings = {"hadoop.fs.permissions.umask-mode": "u=rwx,g=rx,o=", "dfs.blocksize": "2m"}
    lake = Lake(location, options | settings | {"dfs.replication": "2", "hadoop.io.x": "1"})
    ann = {"HADOOP_USER_NAME": "ann"}
    # The accent is a character of its own, which Hadoop's redirects would merge with the e.
    create = "CREATE TABLE t PARTITIONED BY (p) AS SELECT 'e\u0301' AS p, 1 AS n"
    assert lake.sql(create, env=ann).stderr.count("has no effect") == 1
    written = files(hdfs, f"/{name}/default.db/t")
    [data] = [status for path, status in written.items() if path.startswith("p=e\u0301/bucket-0/")]
    facts = [data[key] for key in ("owner", "permission", "replication", "blockSize")]
    assert facts == ["ann", "640", 2, 2 << 20]
    assert {status["permission"] for status in written.values()} == {"640", "750"}

    denied = lake.error("TABLE t")
    assert f"Permission denied: user={getpass.getuser()}" in denied
    assert "HADOOP_USER_NAME" in denied
    assert "hadoop.proxyuser" in lake.error("TABLE t", env={"HADOOP_PROXY_USER": "ann"})
    hdfs.do("quota", f"/{name}", 1000, 100_000)
    assert "-setSpaceQuota" in lake.error("INSERT INTO t VALUES ('a', 2)", env=ann)
    hdfs.do("quota", f"/{name}", 1, 1 << 30)
    assert "-setQuota" in lake.error("INSERT INTO t VALUES ('a', 2)", env=ann)
    assert lake.values("TABLE t", env=ann) == [("e\u0301", 1)]


def test_wrong_addresses_are_explained(hdfs, name):
    error = Lake(*hdfs.warehouse(name, hdfs.rpc_ports[0])).error("SHOW DATABASES")
    assert f"127.0.0.1:{hdfs.rpc_ports[0]} is an RPC port" in error

    # No resolver sends a query for a label that is too long for DNS.
    host = "data-node-" + "x" * 60

    def name_another_host(request):
        answer = request.forward()
        answer.location = answer.location.replace("127.0.0.1", host)
        return answer

    with WebProxy(hdfs, name_another_host) as proxy:
        lake = Lake(*hdfs.warehouse(name, proxy.port))
        error = lake.error("CREATE TABLE t (n INT)")
        assert f"data node: no answer from {host}" in error
        assert "/etc/hosts" in error
        proxy.meddle = lambda _: Answer(404, b"<html>Not here</html>")
        assert "HTTP status 404" in lake.error("SHOW DATABASES")
        proxy.meddle = lambda _: Answer(200, b"<html>Welcome</html>")
        assert "not that of WebHDFS" in lake.error("SHOW DATABASES")


def test_a_data_node_that_does_not_answer_is_not_offered_again(hdfs, name):
    refusals = []

    def redirect_to_the_mute_one(request):
        answer = request.forward()
        if "excludedatanodes" in request.query:
            refusals.append(answer.body)
        elif answer.status == 307 and not refusals:
            answer.location = f"http://localhost:{mute.port}{request.path}?op={request.op}"
        return answer

    with WebProxy(hdfs, lambda _: None) as mute, WebProxy(hdfs, redirect_to_the_mute_one) as proxy:
        Lake(*hdfs.warehouse(name, proxy.port)).sql("CREATE TABLE t (n INT)")
    assert b"Failed to find datanode" in refusals[0]  # the cluster has only one


def test_java_paimon_and_silt_race_on_one_table(hdfs):
    lake = new_lake(hdfs)
    lake.sql("CREATE TABLE t (writer STRING, n INT) WITH ('write-only' = 'true')")
    java = JavaPaimon("2.0.0")

    def write_with_java(numbers):
        for n in numbers:
            java.write(lake, "default.t", [{"writer": "java", "n": n}])

    try:
        write_with_java([0])
        with concurrent.futures.ThreadPoolExecutor() as pool:
            theirs = pool.submit(write_with_java, range(1, 6))
            lake.sql(";".join(f"INSERT INTO t VALUES ('silt', {n})" for n in range(6)))
            theirs.result()
        expected = [(writer, n) for writer in ("java", "silt") for n in range(6)]
        assert sorted((row["writer"], row["n"]) for row in java.read(lake, "default.t")) == expected
        assert lake.values("SELECT * FROM t ORDER BY 1, 2") == expected
    finally:
        java.close()


def test_kerberos_over_tls(name, tmp_path):
    with SecureHdfsServer() as hdfs:
        location, options = hdfs.warehouse(name)
        lake, env = Lake(location, options), hdfs.env | {"SILT_DEBUG": "1"}
        assert "run kinit" in lake.error("SHOW DATABASES", env=env)
        untrusting = Lake(location, {"hadoop-conf-dir": hdfs.conf_dir})
        assert "'webhdfs.ca-file'" in untrusting.error("SHOW DATABASES", env=env)

        tickets = {"KRB5CCNAME": f"FILE:{tmp_path}/tickets"}
        hdfs.run("bin/kinit", "-k", "-t", hdfs.keytab, "alice", **tickets)
        log = lake.sql("CREATE TABLE t AS SELECT 1 AS n", env=env | tickets).stderr
        assert hdfs.do("tokens") == "1"
        assert log.count("HTTP 401") == 2  # one login serves all requests

        login = {"security.kerberos.login.keytab": hdfs.keytab}
        stranger = Lake(location, options | login | {"security.kerberos.login.principal": "bob"})
        assert "cannot log in as bob" in stranger.error("TABLE t", env=env | tickets)
        lake = Lake(location, options | login | {"security.kerberos.login.principal": "alice"})
        with Piped("--warehouse", location, *lake.flags, "--format", "jsonl", env=env) as shell:
            assert shell.ask("TABLE t") == [{"n": 1}]
            hdfs.do("forget-tokens")
            assert shell.ask("TABLE t") == [{"n": 1}]
            hdfs.do("standby")
            hdfs.do("activate", 1)
            assert shell.ask("INSERT INTO t VALUES (2); SELECT SUM(n) n FROM t") == [{"n": 3}]
            hdfs.do("quota", "/alice", 1, 1 << 30)
            shell.send("INSERT INTO t VALUES (3);\n")
            shell.wait(1)
            assert "quota" in shell.err
            assert "delegation=" not in log + shell.err
