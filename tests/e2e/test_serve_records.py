"""Validating, and the drafts, secrets and catalogs of `silt serve`."""

import json
import stat

import pytest

from harness import silt
from mysql_sql import declare, mysql_catalog
from stream_harness import datagen


def everything(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def validate(service, script, status=200, **body):
    return service.api("POST", "scripts/validate", status, script=script, catalog="paimon", **body)


def test_validating_follows_a_script_and_changes_nothing(service, source84, lake, tmp_path):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 1)")
    lake.sql("""CREATE TABLE old (id INT PRIMARY KEY NOT ENFORCED, v INT);
        INSERT INTO old VALUES (1, 1); CREATE DATABASE d; CREATE TABLE d.gone (id INT)""")
    before = everything(tmp_path)
    outcome = validate(
        service,
        f"""SET 'execution.checkpoint.interval' = '1 s';
        CREATE CATALOG other WITH ('type' = 'paimon', 'warehouse' = '{tmp_path}/other');
        {declare(source84, "id INT, v INT, PRIMARY KEY (id) NOT ENFORCED")}
        CREATE TABLE other.`default`.copy AS TABLE feed;
        ALTER TABLE old RENAME TO renamed; ALTER TABLE renamed ADD w INT;
        INSERT INTO renamed SELECT id, v, v FROM other.`default`.copy;
        CREATE TABLE old (s STRING); INSERT INTO old VALUES ('x');
        SELECT * FROM renamed /*+ OPTIONS('consumer-id' = 'reader') */;
        CREATE TEMPORARY TABLE f (s STRING)
            WITH ('connector' = 'filesystem', 'path' = '{tmp_path}/f', 'format' = 'csv');
        INSERT INTO f SELECT s FROM old;
        DROP DATABASE d CASCADE; CREATE DATABASE d; CREATE TABLE d.gone (s STRING);
        SET 'execution.runtime-mode' = 'batch';
        INSERT OVERWRITE f SELECT s FROM d.gone;
        UPDATE renamed SET w = 1; DELETE FROM renamed; TRUNCATE TABLE renamed;
        CALL sys.compact('renamed'); CREATE OR REPLACE TABLE old AS SELECT w FROM renamed;
        SELECT w FROM old""",
    )
    assert (outcome["statements"], outcome["job_count"]) == (23, 3)
    assert outcome["synced_tables"] == ["default.copy"]
    assert "did you mean 'execution.checkpointing.interval'" in outcome["warnings"][0]
    assert everything(tmp_path) == before


def test_validating_names_the_place_of_the_first_fault(service, source84):
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")

    def feed(column="id", **changed):
        return declare(source84, f"{column} INT", options=changed) + "\n"

    for script, line, cause in [
        ("SELECT 1;\nSELEC 2", 2, "SELEC"),
        ("CREATE TABLE t (id INT);\nSELECT di FROM t", 2, "`di`"),
        ("CREATE TABLE t (id INT);\nINSERT INTO t VALUES (DATE '2024-01-01')", 2, "DATE"),
        ("CREATE TABLE t (id INT);\nDROP TABLE t;\nSELECT * FROM t", 3, "no table"),
        ("CALL sys.compact('missing')", 1, "missing"),
        (feed(password="wrong") + "SELECT * FROM feed", 2, "Access denied"),
        (feed("absent") + "SELECT * FROM feed", 2, "absent"),
        (feed("absent") + "CREATE TABLE c AS TABLE feed", 2, "absent"),
    ]:
        error = validate(service, script, 400)["error"]
        assert error["line"] == line and cause in error["message"], error


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("SELECT * FROM t", "a query cannot be deployed"),
        ("", "starts no job"),
        ("INSERT INTO t SELECT b FROM t", "`b`"),
    ],
)
def test_a_script_that_cannot_be_deployed_does_nothing(service, lake, ending, cause):
    script = f"CREATE TABLE t (a INT); {ending}"
    assert (
        cause
        in service.error("POST", "scripts/deploy", name="j", script=script, catalog="paimon")[
            "message"
        ]
    )
    assert lake.values("SHOW TABLES") == []


def test_a_script_is_split_where_its_statements_end(service):
    pieces = [
        "-- é;\nSELECT ';';",
        " EXECUTE STATEMENT SET BEGIN INSERT INTO a VALUES (1); END;",
        ";SELECT 2",
    ]
    assert service.api("POST", "scripts/split", script="".join(pieces))["statements"] == pieces


def test_drafts_last_and_hold_no_password(service, lake):
    text = "CREATE TEMPORARY TABLE f (a INT) WITH ('password' = {}); SELECT 'not closed"
    draft = service.api(
        "POST", "drafts", name="My <draft>", script=text.format("'it''s mine'"), mode="batch"
    )
    stored = text.format("'${secret_values.my__draft__password}'")
    assert (draft["script"], draft["secrets"]) == (stored, ["my__draft__password"])
    service.error("POST", "drafts", 409, name="My <draft>")
    service.error("PUT", "drafts/..", 404, name="x")
    assert (
        "1 MiB" in service.error("POST", "drafts", name="big", script=" " * (2**20 + 1))["message"]
    )

    service.kill_and_start()
    path = f"drafts/{draft['id']}"
    assert service.api("GET", path) | {"secrets": draft["secrets"]} == draft
    again = service.api("PUT", path, name="My <draft>", script=text.format("'another'"))
    assert again["secrets"] == ["my__draft__password_2"]
    service.api("DELETE", path)
    service.kill_and_start()
    assert service.api("GET", "drafts") == {"drafts": []}


def test_secrets_are_private_and_no_route_gives_one(service, lake):
    service.api("PUT", "secrets/Shop_PW", value="the-first-value")
    service.api("PUT", "secrets/shop_pw", value="the-second-value")
    service.error("PUT", "secrets/a-b", value="x")
    service.error("GET", "secrets/shop_pw", 405)
    code, text = service.request("PUT", "/api/v1/secrets/x", '{"value": the-second-value}')
    assert code == 400 and "second" not in text and "the-" not in text
    service.kill_and_start()
    listed = service.api("GET", "secrets")
    assert [secret["name"] for secret in listed["secrets"]] == ["shop_pw"]
    script = (
        datagen("g", "n INT", **{"rows-per-second": "${secret_values.SHOP_PW}"}) + "SELECT * FROM g"
    )
    error = validate(service, script, 400)
    assert "rows-per-second" in error["error"]["message"]
    assert "-value" not in json.dumps([listed, error]) + service.running.log
    assert stat.S_IMODE(service.secrets.stat().st_mode) == 0o700

    service.api("DELETE", "secrets/SHOP_pw")
    service.error("DELETE", "secrets/shop_pw", 404)
    service.running.stop()
    service.secrets.chmod(0o755)
    flags = ["--warehouse", lake.path, "--listen", "127.0.0.1:0", "--secrets", service.secrets]
    assert "chmod 700" in silt("serve", *flags, status=1).stderr


def test_a_catalog_lasts_for_every_session(service, source84, tmp_path):
    script = f"""CREATE CATALOG other WITH ('type' = 'paimon', 'warehouse' = '{tmp_path}/other');
        {mysql_catalog(source84)}
        CREATE DATABASE IF NOT EXISTS other.copy
            AS DATABASE my.{source84.name} INCLUDING ALL TABLES"""
    source84.execute("CREATE TABLE t (id INT PRIMARY KEY)")
    job = service.deploy("j", script)
    service.kill_and_start()
    service.until_state(job, "running")
    assert service.deploy("j", script) == job
    listed = {each["name"]: each["options"] for each in service.api("GET", "catalogs")["catalogs"]}
    assert list(listed) == ["paimon", "my", "other"]
    assert listed["my"]["password"] == "${secret_values.my_password}"
    assert (
        "other options"
        in validate(service, script.replace("/other", "/else"), 400)["error"]["message"]
    )

    service.api("DELETE", "secrets/my_password")
    assert "my_password" in validate(service, "SHOW TABLES FROM my.x", 400)["error"]["message"]
    validate(service, "SHOW TABLES FROM other.copy")


def test_a_damaged_record_is_left_out_and_a_second_service_is_refused(service, lake, tmp_path):
    kept, damaged, newer = (service.api("POST", "drafts", name=name)["id"] for name in "abc")
    flags = ["--warehouse", lake.path, "--listen", "127.0.0.1:0", "--secrets", tmp_path / "s"]
    assert "another 'silt serve' is running" in silt("serve", *flags, status=1).stderr
    folder = lake.path / "_silt" / "service" / "drafts"
    (folder / damaged).write_text('{"version": 1, "id"')
    (folder / newer).write_text(
        (folder / newer).read_text().replace('"version": 1', '"version": 2')
    )
    service.kill_and_start()
    assert [draft["id"] for draft in service.api("GET", "drafts")["drafts"]] == [kept]
    assert service.running.log.count("is left out") == 2 and (folder / damaged).exists()
