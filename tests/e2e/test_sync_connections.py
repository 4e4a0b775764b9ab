"""TLS, logins, server ids, and connections that are cut or go silent."""

import ipaddress
import os

import pytest
from cryptography import x509

from certificates import certify
from harness import silt, wait_for
from proxy import Proxy
from sync_harness import Source
from sync_load import setting
from tools.mysql_server import MySQLServer

TABLE = "CREATE TABLE t (id INT PRIMARY KEY)"
# This build of 5.7 speaks no TLS that is still in use.
VERSIONS = [each for each in os.environ.get("SILT_SERVERS", "8.4").split(",") if each != "5.7"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    authority = certify(folder, "ca")
    certify(folder, "other")
    certify(folder, "server", authority, x509.IPAddress(ipaddress.ip_address("127.0.0.1")))
    certify(folder, "named", authority, x509.DNSName("localhost"))
    certify(folder, "expired", authority, days=-1)
    certify(folder, "client", authority)
    return folder


@pytest.fixture(scope="module", params=VERSIONS)
def secure_server(request, files):
    options = [
        f"--ssl-{kind}={files}/{name}"
        for kind, name in (("ca", "ca.pem"), ("cert", "server.pem"), ("key", "server.key"))
    ]
    with MySQLServer(request.param, options) as server:
        for name, needs in (("encrypted", "SSL"), ("certified", "X509")):
            server.execute(
                f"CREATE USER {name} IDENTIFIED BY '{server.password}' REQUIRE {needs}",
                f"GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO {name}",
            )
        yield server


@pytest.fixture
def secure(secure_server, lake):
    with Source(secure_server, lake) as source:
        source.execute(TABLE, "INSERT INTO t VALUES (1)")
        yield source


def attempt(source, query, status=0, user="encrypted", host="127.0.0.1", **options):
    url = f"mysql://{user}:{source.server.password}@{host}:{source.server.port}/{source.name}"
    result = silt("sync", f"{url}?{query}", source.lake.path, "--once", status=status, **options)
    assert source.server.password not in result.stderr
    return result.stderr


def test_modes(secure, files):
    assert "requires TLS" in attempt(secure, "ssl-mode=disabled", 1)
    attempt(secure, "ssl-mode=disabled", user="cdc")
    trusted = f"ssl-ca={files}/ca.pem"
    queries = ["", "ssl-mode=REQUIRED", trusted, f"{trusted}&ssl-mode=verify_identity"]
    for n, query in enumerate(queries, 2):
        secure.execute(f"INSERT INTO t VALUES ({n})")
        attempt(secure, query)
        secure.assert_equal()
    attempt(secure, "ssl-mode=verify_identity", env={"SSL_CERT_FILE": f"{files}/ca.pem"})


def test_a_certificate_that_does_not_fit_is_refused(secure, files):
    for query in (f"ssl-ca={files}/other.pem", "ssl-mode=verify_identity"):
        assert "its certificate is not trusted" in attempt(secure, query, 1)
    strict = f"ssl-ca={files}/ca.pem&ssl-mode=verify_identity"
    assert "not for the host 'localhost'" in attempt(secure, strict, 1, host="localhost")
    assert "ssl-ca holds no certificate" in attempt(secure, f"ssl-ca={files}/ca.key", 1)
    assert not secure.lake.path.exists()
    attempt(secure, f"ssl-ca={files}/ca.pem", host="localhost")


@pytest.mark.parametrize("name", ["named", "expired"])
def test_names_and_dates_in_certificates(files, lake, name):
    options = [f"--ssl-cert={files}/{name}.pem", f"--ssl-key={files}/{name}.key"]
    with MySQLServer("mariadb", options) as server, Source(server, lake) as source:
        source.execute(TABLE)
        strict = f"ssl-ca={files}/ca.pem&ssl-mode=verify_identity"
        cause = "has expired" if name == "expired" else "not for the host '127.0.0.1'"
        assert cause in attempt(source, strict, 1, "cdc")
        attempt(source, strict if name == "named" else "ssl-mode=required", 0, "cdc", "localhost")


def test_a_clients_certificate(secure, files):
    assert "or a certificate" in attempt(secure, "", 1, "certified")
    cert = f"ssl-cert={files}/client.pem&ssl-key={files}"
    assert "does not hold the key" in attempt(secure, f"{cert}/other.key", 1, "certified")
    attempt(secure, f"{cert}/client.key", user="certified")
    secure.assert_equal()


def test_a_server_without_tls(servers, lake):
    with Source(servers("mariadb"), lake) as source:
        source.execute(TABLE)
        assert "it offers no TLS" in attempt(source, "ssl-mode=required", 1, "cdc")
        attempt(source, "ssl-mode=preferred", user="cdc")


def test_a_server_with_only_outdated_tls(files, lake):
    options = [f"--ssl-cert={files}/server.pem", f"--ssl-key={files}/server.key"]
    with MySQLServer("5.7", options) as server, Source(server, lake) as source:
        source.execute(TABLE)
        assert "no TLS from version 1.2 on" in attempt(source, "ssl-mode=required", 1, "cdc")
        assert attempt(source, "", user="cdc").count("is not encrypted") == 1


def test_flinks_options(secure, files):
    def run(status=0, **conf):
        conf = {key.replace("_", "."): value for key, value in conf.items()}
        return secure.action(status=status, username="encrypted", **conf)

    assert "requires TLS" in run(1, jdbc_properties_useSSL="false")
    assert "requires TLS" in run(1, debezium_database_ssl_mode="disabled")
    assert "not trusted" in run(1, jdbc_properties_sslMode="VERIFY_IDENTITY")
    assert "name PEM files" in run(2, debezium_database_ssl_truststore_password="hush")
    assert "jdbc.properties.tlsVersions" in run(2, jdbc_properties_tlsVersions="TLSv1.3")
    assert "debezium.database.useSSL" in run(2, debezium_database_useSSL="true")
    verify = {"jdbc_properties_useSSL": "true", "jdbc_properties_verifyServerCertificate": "true"}
    assert "needs a certificate authority" in run(2, **verify)
    assert "not trusted" in run(1, **verify, **{"ssl-ca": files / "other.pem"})
    run(**verify, **{"ssl-ca": files / "ca.pem"}, jdbc_properties_allowPublicKeyRetrieval="true")


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("ssl-mode=on", "'on' is no TLS mode"),
        ("ssl-mode=verify_ca", "needs a certificate authority"),
        ("ssl-mode=required&ssl-ca={0}", "ssl-ca has no effect"),
        ("ssl-mode=disabled&ssl-cert={0}&ssl-key={0}", "ssl-cert has no effect"),
        ("ssl-cert={0}", "go together"),
        ("ssl-ca={0}.absent", "cannot read"),
        ("read-timeout=5", "too short"),
        ("password=hush", "'password' is not among the parameters"),
        ("ssl", "not KEY=VALUE"),
    ],
)
def test_wrong_parameters(lake, query, cause):
    with Proxy(None) as unused:
        url = f"mysql://u@127.0.0.1:{unused.port}/d?{query.format(__file__)}"
        error = silt("sync", url, lake.path, status=2).stderr
    assert cause in error and "hush" not in error and not unused.accepted


@pytest.mark.parametrize("mode", ["disabled", "required"])
def test_caching_sha2_password_that_is_not_in_the_cache(secure, mode):
    if secure.server.is_mariadb:
        pytest.skip("it has no such plugin")
    plugin = secure.execute("SELECT plugin FROM mysql.user WHERE user = 'cdc'")
    assert plugin == [("caching_sha2_password",)]
    secure.execute("FLUSH PRIVILEGES")  # empties the cache
    attempt(secure, f"ssl-mode={mode}", user="cdc")
    secure.assert_equal()


def test_syncs_do_not_throw_each_other_off(secure):
    secure.execute("CREATE TABLE u LIKE t")
    syncs = {table: secure.start("--tables", table) for table in "tu"}
    for table, running in syncs.items():
        secure.execute(f"INSERT INTO {table} VALUES (2)")
        secure.await_equal(running, table)
    assert not any("warning" in running.stop() for running in syncs.values())


@pytest.mark.parametrize("version", sorted({*VERSIONS, "5.7", "mariadb"}))
def test_a_rival_with_the_same_server_id_is_named(servers, version, lake):
    with Source(servers(version), lake) as source:
        source.execute(TABLE, "CREATE TABLE u LIKE t")
        source.url += "?server-id=77"
        first = source.start("--tables", "t")
        second = source.start("--tables", "u")
        error = first.wait(1)
        assert "the same server id, 77" in error and "fix: give each an id" in error
        source.execute("INSERT INTO u VALUES (1)")
        source.await_equal(second, "u")


def test_connections_that_are_cut_or_go_silent(secure):
    with Proxy(secure.server) as proxy:
        secure.url = f"{proxy.url(secure.name)}?read-timeout=1s&connect-timeout=1s"
        running = secure.start()
        proxy.cut()
        secure.execute("INSERT INTO t VALUES (2)")
        secure.await_equal(running)
        proxy.is_frozen = True
        proxy.freeze()
        secure.execute("INSERT INTO t VALUES (3)")
        running.until_logged("it has been silent for longer than read-timeout")
        running.until_logged("no answer within connect-timeout")
        proxy.is_frozen = False
        secure.await_equal(running)
        log = running.stop()
    assert "the source is back" in log and log.count("copying") == 1


def test_a_statement_is_waited_for_only_while_the_server_works_on_it(secure):
    secure.sync()
    processes = "SELECT HOST FROM information_schema.PROCESSLIST WHERE STATE LIKE '%metadata lock'"
    with Proxy(secure.server) as proxy:
        secure.url = f"{proxy.url(secure.name)}?read-timeout=1s&ssl-mode=disabled"
        running = secure.start()
        with secure.server.connect(secure.name) as holder:
            holder.query("LOCK TABLES t WRITE")
            holder.query("TRUNCATE t")
            running.until(lambda: secure.execute(processes), "the sync to wait for the lock")
            asked = proxy.accepted + 2
            running.until(lambda: proxy.accepted >= asked, "the sync to ask twice")
            [(host,)] = secure.execute(processes)
            assert "trying again" not in running.log
            proxy.freeze([int(host.rpartition(":")[2])])
        running.until_logged("it has been silent")
        secure.await_equal(running)


def test_a_warning_when_lag_nears_the_retention(secure):
    secure.sync()
    secure.execute("INSERT INTO t VALUES (2)")
    assert "behind" not in secure.sync()
    [(then,)] = secure.execute("INSERT INTO t VALUES (3)", "SELECT UNIX_TIMESTAMP()")
    wait_for(lambda: secure.execute("SELECT UNIX_TIMESTAMP()")[0][0] > then, "the next second")
    with setting(secure.server, "binlog_expire_logs_seconds", 1):
        assert "keeps its binlog for only 1 s" in secure.sync()
