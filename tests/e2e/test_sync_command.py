"""The command lines: their checks, their messages, and what they show while they run."""

import os
import pty
import re
import select
import subprocess
from urllib.parse import quote

import pytest

from harness import environment, silt, wait_for
from sync_harness import Source
from tools.environment import SILT
from tools.mysql_server import MySQLServer, free_port

TABLE = "CREATE TABLE t (id INT PRIMARY KEY)"


def refusal(source, url, *args):
    """One message with a cause and a cure, before anything is written."""
    error = silt("sync", url, source.lake.path, *args, status=1).stderr
    assert re.fullmatch(r"error: .+\n  fix: .+\n", error), error
    assert source.server.password not in error
    assert not source.lake.path.exists()
    return error


def url_of_new_user(source, *grants, password="cdc-secret"):
    user = f"user_{source.name}"
    source.execute(
        f"CREATE USER {user} IDENTIFIED BY '{password}'",
        *(f"GRANT {grant} TO {user}" for grant in grants),
    )
    return source.url.replace("cdc:cdc-secret", f"{user}:{quote(password, safe='')}")


def test_wrong_password(source):
    error = refusal(source, source.url.replace("cdc-secret", "cdc-secret-not"))
    assert "cannot log in" in error and "check the user name and the password" in error


def test_unreachable_server(source84):
    port = free_port()
    error = refusal(source84, source84.url.replace(str(source84.server.port), str(port)))
    assert f"cannot reach MySQL at 127.0.0.1:{port}" in error


@pytest.mark.parametrize("missing", ["SELECT", "REPLICATION SLAVE", "REPLICATION CLIENT"])
def test_missing_privilege(source, missing):
    source.execute(TABLE)
    grants = {"SELECT", "REPLICATION SLAVE", "REPLICATION CLIENT"} - {missing}
    url = url_of_new_user(source, *(f"{grant} ON *.*" for grant in grants))
    error = refusal(source, url)
    assert f"lacks the {missing} privilege" in error
    source.execute(error[error.index("GRANT") :])
    silt("sync", url, source.lake.path, "--once")


def test_select_on_only_some_columns(source):
    source.execute("CREATE TABLE t (id INT PRIMARY KEY, hidden INT)")
    url = url_of_new_user(
        source, "REPLICATION SLAVE, REPLICATION CLIENT ON *.*", "SELECT (id) ON t"
    )
    assert "lacks the SELECT privilege" in refusal(source, url)


def test_no_such_database_or_table(source):
    assert "no database 'nowhere'" in refusal(source, source.server.url("nowhere"))
    assert "has no tables" in refusal(source, source.url, "--once")
    source.execute(TABLE)
    assert "no table that matches 'staf'" in refusal(source, source.url, "--tables", "staf")
    assert "no table that matches 'staf'" in source.action(table="staf", status=1)


def test_binlog_off(lake):
    with MySQLServer("8.4", ["--skip-log-bin"]) as server, Source(server, lake) as source:
        source.execute(TABLE)
        assert "log_bin is OFF" in refusal(source, source.url, "--once")


def test_unwritable_warehouse(source84, tmp_path):
    source84.execute(TABLE)
    (tmp_path / "file").write_text("")
    source84.lake.path = tmp_path / "file" / "warehouse"
    assert str(tmp_path / "file") in refusal(source84, source84.url)


def test_a_bad_table_option(source84):
    source84.execute(TABLE)
    assert "bucket" in source84.sync("--table-conf", "bucket=many", status=1)
    assert not source84.lake.path.exists()


def test_options_under_which_the_lake_would_differ_are_refused(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1)")
    for option in ["merge-engine=partial-update", "sequence.field=n", "ignore-delete=true"]:
        assert "would not equal its source" in source84.sync("--table-conf", option, status=1)
    summing = [
        "--table_conf=merge-engine=aggregation",
        "--table_conf=fields.n.aggregate-function=sum",
    ]
    assert "sum of 'n' would count twice" in source84.action(*summing, status=1)
    assert not source84.lake.path.exists()


def test_an_action_that_ignores_deletes_keeps_rows_through_a_second_copy(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1)")
    source84.action("--table_conf", "ignore-delete=true")
    source84.execute("TRUNCATE t", "INSERT INTO t VALUES (2, 2)")
    assert "only adds and updates" in source84.action()
    assert source84.lake_values() == [(1, 1), (2, 2)]


def test_someone_elses_rows_are_refused(source84):
    source84.execute(TABLE, "CREATE TABLE a LIKE t")
    source84.lake.sql(
        f"CREATE DATABASE {source84.name}; USE {source84.name};"
        "CREATE TABLE t (id INT, PRIMARY KEY (id) NOT ENFORCED); INSERT INTO t VALUES (9)"
    )
    files = sorted(source84.lake.path.rglob("*"))
    assert "rows that this sync did not write" in source84.sync(status=1)
    assert sorted(source84.lake.path.rglob("*")) == files


@pytest.mark.parametrize("key", ["id", "other"])
def test_a_table_is_taken_over_on_request(source84, key):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1)")
    source84.lake.sql(
        f"CREATE DATABASE {source84.name}; USE {source84.name};"
        f"CREATE TABLE t (id INT, other INT, n DATE, PRIMARY KEY ({key}) NOT ENFORCED);"
        "INSERT INTO t VALUES (9, 9, NULL)"
    )
    tag = re.search(r"the tag (\S+) keeps", source84.sync("--take-over"))[1]
    source84.assert_equal()
    before = f"SELECT * FROM {source84.lake_name('t')} /*+ OPTIONS('scan.tag-name' = '{tag}') */"
    assert source84.lake.values(before) == [(9, 9, None)]
    assert "copying" not in source84.sync()


def test_another_server_is_refused(mysql57, mysql84, lake):
    with Source(mysql57, lake, "twin") as first, Source(mysql84, lake, "twin") as second:
        first.execute(TABLE)
        second.execute(TABLE)
        first.sync()
        assert "another MySQL server" in second.sync(status=1)


def test_passwords_come_encoded_or_from_the_environment_and_are_stored_nowhere(source):
    password = "p@ss:/%?é w"
    source.execute(TABLE, "INSERT INTO t VALUES (1)")
    grant = "SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.*"
    url = url_of_new_user(source, grant, password=password)
    log = silt("sync", url, source.lake.path, "--once").stderr
    bare = url.replace(":" + quote(password, safe=""), "")
    log += silt("sync", bare, source.lake.path, "--once", env={"MYSQL_PWD": password}).stderr
    stored = b"".join(path.read_bytes() for path in source.lake.path.rglob("*") if path.is_file())
    for spelling in (password, quote(password, safe="")):
        assert spelling not in log and spelling.encode() not in stored


def test_a_mirror_has_fixed_buckets_and_bounded_snapshots(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY COMMENT 'the key')")
    source84.sync()
    schema = source84.lake_schema()
    assert schema["options"] == {"bucket": "1", "snapshot.num-retained.max": "1000"}
    assert schema["fields"][0]["description"] == "the key"
    log = source84.sync("--table-conf", "snapshot.num-retained.max=20", "--table-conf", "bucket=4")
    assert "keeps bucket=1" in log and "copying" not in log
    assert source84.lake_schema()["options"] == {"bucket": "1", "snapshot.num-retained.max": "20"}


# Usage is checked before connecting, so nothing listens at this address.
URL = "mysql://me:hunter2@127.0.0.1:1/db"
ACTION = (
    "mysql_sync_table --warehouse w --database d --table t --mysql_conf hostname=127.0.0.1 "
    "--mysql_conf port=1 --mysql_conf username=me --mysql_conf password=hunter2 "
    "--mysql_conf database-name=d"
)
WHOLE_ACTION = f"{ACTION} --mysql_conf table-name=t"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"sync {URL}", "too few arguments"),
        (f"sync w {URL}", "does not start with mysql://"),
        ("sync mysql://me:hunter2@127.0.0.1:1 w", "has no database"),
        ("sync mysql://me:hunter2%@127.0.0.1:1/db w", "percent-encoded"),
        ("sync mysql://me:hunter2@127.0.0.1:x/db w", "port"),
        (f"sync {URL}?ssl=true w", "parameters"),
        (f"sync {URL} w --memory 10mb", "at least 256mb"),
        (f"sync {URL} w --copy-threads 0", "from 1 to 32"),
        (f"sync {URL} w --exclude-columns (", "("),
        (f"sync {URL} w --interval soon", "--interval"),
        (f"sync {URL} w --interval 0s", "--interval"),
        (f"sync {URL} w --tables *", "not a regular expression"),
        (ACTION, "table-name is missing"),
        (f"{WHOLE_ACTION} --mysql_conf hostname={URL}", "more than a host's name"),
        (f"{WHOLE_ACTION} --mysql_conf pasword=hunter2", "did you mean password?"),
        (f"{WHOLE_ACTION} --mysql_conf server-time-zone=Mars", "server-time-zone"),
    ],
)
def test_wrong_usage_is_named(command, message):
    error = silt(*command.split(), status=2).stderr
    assert message in error and "hunter2" not in error


def test_a_terminal_shows_a_bar_and_then_the_lag(source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    source84.fill("t", 100000, "n")
    source84.execute("ANALYZE TABLE t")
    # Small chunks make the copy long enough to be seen.
    command = source84.action_command(**{"scan.incremental.snapshot.chunk.size": 10})
    ours, theirs = pty.openpty()
    shown = bytearray()

    def shows(pattern):
        while select.select([ours], [], [], 0)[0]:
            shown.extend(os.read(ours, 4096))
        return re.search(pattern, shown)

    arguments = [SILT, *map(str, command)]
    with subprocess.Popen(arguments, stderr=theirs, env=environment({"TERM": "xterm"})) as process:
        try:
            wait_for(lambda: shows(rb"\r\x1b\[Kfollowing 1 table: 0 changes, lag \d+ s"), "the lag")
        finally:
            process.terminate()
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0
    assert re.search(rb"\[#+\.+\] \d+%, \d+k? rows, [\d.]+[kM]? rows/s, \d+ s left", shown)


def test_without_a_terminal_there_are_plain_lines(source84):
    source84.execute(TABLE, "INSERT INTO t VALUES (1), (2)")
    result = silt(*source84.sync_command("--once"))
    assert result.stdout == ""
    assert re.fullmatch(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d [ -~]+\n)+", result.stderr)
    assert f"copied {source84.name}.t: 2 rows" in result.stderr
