"""OSS's options, signatures and tokens, against a stand-in."""

import json

import pytest

from harness import Lake
from meddler import Meddler, Mock
from shell_harness import Piped
from store_harness import new_lake
from tools.stores.loopback import Response
from tools.stores.oss import OSS, Account

SCRIPT = """CREATE TABLE t PARTITIONED BY (p) AS SELECT 1 AS n, 'é +&' AS p;
    ALTER TABLE t RENAME TO u; SELECT n FROM u"""


@pytest.fixture
def oss():
    with OSS() as server:
        yield server


@pytest.mark.parametrize(
    ("host", "options", "asked", "signature"),
    [
        (OSS.domain, {"cname.enabled": "false"}, f"lake.{OSS.domain}", "OSS"),
        (OSS.alias, {"region": OSS.region}, OSS.alias, "OSS4-HMAC-SHA256"),
        (OSS.domain, {"sld.enabled": "true", "signatureversion": "v1"}, OSS.domain, "OSS"),
    ],
)
def test_addresses_and_signatures(oss, host, options, asked, signature):
    oss.accounts["STS.temporary"] = Account("its secret", "CAIS+a/token==")
    with Meddler(oss) as watcher:
        options = options | {
            "endpoint": f"{host}:{watcher.port}",
            "connection.secure.enabled": "false",
            "accesskeyid": "STS.temporary",
            "accessKeySecret": "its secret",
            "securityToken": "CAIS+a/token==",
            "paging.maximum": "2",
        }
        lake = Lake("oss://lake", {f"fs.oss.{key}": value for key, value in options.items()})
        assert lake.values(SCRIPT) == [(1,)]
    seen = {(r.headers["host"], r.headers["authorization"].split()[0]) for r in watcher.requests}
    assert seen == {(f"{asked}:{watcher.port}", signature)}


def test_a_versioned_bucket_is_only_read(oss):
    lake = new_lake(oss)
    bucket = oss.buckets[oss.bucket]
    with Piped("--warehouse", lake.path, *lake.flags, "--format", "jsonl") as shell:
        shell.ask("CREATE TABLE t AS SELECT 1 AS n")
        bucket.is_versioned = True
        assert lake.values("TABLE t") == [(1,)]
        error = lake.error("INSERT INTO t VALUES (2)")
        assert "is versioned" in error
        assert "whose versioning has never been turned on" in error
        assert not [key for key in bucket.objects if "snapshot-2" in key or "probe" in key]
        shell.send("INSERT INTO t VALUES (3);\n")  # this session has trusted the bucket so far
        shell.wait(1)
        assert "is versioned" in shell.err


def test_tokens_from_a_server_are_renewed(oss):
    def issue(_):
        name = f"STS.number{len(issuer.requests)}"
        oss.accounts[name] = Account(f"secret of {name}", f"token-of-{name}")
        keys = {"AccessKeyId": name, "AccessKeySecret": oss.accounts[name].secret}
        keys |= {"SecurityToken": oss.accounts[name].token, "Expiration": "2999-01-01T00:00:00Z"}
        return Response(body=json.dumps({"Code": "Success"} | keys).encode())

    lake = Lake("oss://lake/w", {"fs.oss.endpoint": f"http://{oss.host}:{oss.port}"})
    assert "there are no keys for OSS" in lake.error("SHOW DATABASES")
    with Mock(issue) as issuer:
        env = {"ALIBABA_CLOUD_CREDENTIALS_URI": issuer.url}
        with Piped("--warehouse", lake.path, *lake.flags, "--format", "jsonl", env=env) as shell:
            shell.ask("CREATE TABLE t AS SELECT 1 AS n")
            oss.accounts["STS.number1"].is_expired = True
            assert shell.ask("TABLE t") == [{"n": 1}]
        assert len(issuer.requests) == 2

    def variables(name):
        account = oss.accounts[name]
        keys = {"OSS_ACCESS_KEY_ID": name, "OSS_ACCESS_KEY_SECRET": account.secret}
        return keys | {"OSS_SESSION_TOKEN": account.token}

    assert lake.values("TABLE t", env=variables("STS.number2")) == [(1,)]
    error = lake.error("TABLE t", env=variables("STS.number1"))
    assert "SecurityTokenExpired" in error
    assert "number1" not in error


def test_encryption(oss):
    location, usual = oss.warehouse("w")
    options = {
        "fs.oss.server-side-encryption-key-id": "the-key",
        "fs.oss.server-side-data-encryption": "sm4",
    }
    assert Lake(location, usual | options).values(SCRIPT) == [(1,)]
    wanted = {key.replace("fs.oss.", "x-oss-"): value for key, value in options.items()}
    wanted |= {"x-oss-server-side-encryption": "KMS", "x-oss-server-side-data-encryption": "SM4"}
    stored = oss.buckets[oss.bucket].objects.values()
    assert {wanted.items() <= each.headers.items() for each in stored} == {True}
    for value, words in [("AES256", "needs"), ("", "is not supported")]:
        more = {"fs.oss.server-side-encryption": value}
        assert words in Lake(location, usual | options | more).error("TABLE u")
