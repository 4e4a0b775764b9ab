"""S3's options, variables, profiles and sources of keys, against MinIO."""

import datetime
import json
import re
import subprocess
from urllib.parse import parse_qs, urlencode
from xml.etree import ElementTree

import pytest

from harness import Lake
from meddler import Meddler, Mock, refusal
from shell_harness import Piped
from store_harness import new_lake, new_name, on_store
from tools.environment import ROOT, prefix
from tools.stores.loopback import Response
from tools.stores.minio import MinIO
from tools.stores.oss import document, elements

pytestmark = on_store("s3")

KEYS = f"aws_access_key_id = {MinIO.access_key}\naws_secret_access_key = {MinIO.secret_key}\n"
VARIABLES = {"AWS_ACCESS_KEY_ID": MinIO.access_key, "AWS_SECRET_ACCESS_KEY": MinIO.secret_key}
ROLE = "arn:aws:iam::123456789012:role/lake"


@pytest.fixture
def minio(store_servers):
    return store_servers("s3")


@pytest.fixture(scope="module")
def filled(store_servers):
    """A warehouse with one database, named without any option."""
    lake = new_lake(store_servers("s3"))
    lake.sql("CREATE DATABASE found")
    return Lake(lake.path)


@pytest.fixture
def place(minio):
    return {"AWS_ENDPOINT_URL": minio.endpoint(), "AWS_REGION": minio.region}


def finds(lake, env):
    return ("found",) in lake.values("SHOW DATABASES", env=env)


def error_of(lake, env):
    text = lake.error("SHOW DATABASES", env=env)
    assert MinIO.secret_key not in text
    assert MinIO.access_key not in text
    return text


def home_with(home, config="", credentials=""):
    (home / ".aws").mkdir(exist_ok=True)
    for name, text in [("config", config), ("credentials", credentials)]:
        (home / "next").write_bytes(text.encode())
        (home / "next").replace(home / ".aws" / name)
    return {"HOME": str(home), "AWS_CONFIG_FILE": "", "AWS_SHARED_CREDENTIALS_FILE": ""}


def temporary_keys(minio, seconds=3600, **more):
    """From MinIO's own token service. They only claim to expire so soon."""
    form = urlencode({"Action": "AssumeRole", "Version": "2011-06-15"} | more)
    status, _, body = minio.request("POST", "", body=form.encode(), service="sts")
    assert status == 200, body
    keys = ElementTree.fromstring(body).find(".//{*}Credentials")
    zone = datetime.timezone(datetime.timedelta(hours=-3))
    end = datetime.datetime.now(zone) + datetime.timedelta(seconds=seconds)
    return {key.tag.partition("}")[2]: key.text for key in keys} | {"Expiration": end.isoformat()}


def test_options_come_before_variables_and_those_before_profiles(minio, filled, place, tmp_path):
    with Mock(lambda _: Response(404)) as wrong:
        config = f"[default]\nregion = wrong\nendpoint_url = {wrong.url}\n"
        bad = "[default]\naws_access_key_id = wrong\naws_secret_access_key = wrong\n"
        home = home_with(tmp_path, config, bad)
        assert finds(filled, home | place | VARIABLES)
        specific = {"AWS_ENDPOINT_URL": wrong.url, "AWS_ENDPOINT_URL_S3": minio.endpoint()}
        assert finds(filled, home | place | VARIABLES | specific)
        others = {"AWS_ENDPOINT_URL_S3": wrong.url, "AWS_REGION": "wrong", "AWS_SESSION_TOKEN": "x"}
        options = {
            "fs.s3a.endpoint": f"localhost:{minio.port}",
            "fs.s3a.connection.ssl.enabled": "FALSE",
            "fs.s3a.path.style.access": "false",  # lake.localhost
            "s3a.region": minio.region,
            "s3.access.key": f" {minio.access_key} ",
            "fs.s3a.bucket.lake.secret.key": minio.secret_key,
            "s3.secret-key": "wrong",
        }
        lake = Lake(filled.path.replace("s3://lake/", "S3A://lake//") + "/", options)
        assert finds(lake, home | dict.fromkeys(VARIABLES, "wrong") | others)
        assert wrong.requests == []
    assert f"at {minio.region}: set" in error_of(filled, place | VARIABLES | {"AWS_REGION": "x"})


def test_profiles_as_people_save_them(minio, filled, tmp_path):
    config = f"""\ufeff# Saved on Windows
[default]
region = wrong
note = a value of
  two lines

[ profile  "my lake" ]  ; the one in use
  Region={minio.region}   # nearby
  s3 =
     addressing_style = path
  services : local
  aws_secret_access_key = wrong
[services local]
sts =
  endpoint_url = not this one
s3 =
\tendpoint_url = {minio.endpoint()}/
[profile sso]
sso_session = work
endpoint_url = {minio.endpoint()}"""
    credentials = f"""\ufeff[my lake]
AWS_ACCESS_KEY_ID="{minio.access_key}"
aws_secret_access_key\t=\t{minio.secret_key}\t
aws_session_token ="""
    home = home_with(tmp_path, *(text.replace("\n", "\r\n") for text in (config, credentials)))
    assert finds(filled, home | {"AWS_PROFILE": "my lake"})
    assert "there is no AWS profile 'lake'" in error_of(filled, home | {"AWS_PROFILE": "lake"})
    assert "export-credentials --profile sso" in error_of(filled, home | {"AWS_PROFILE": "sso"})
    home_with(tmp_path, credentials=f"[default]\n{minio.secret_key}\n")
    assert "line 2 of" in error_of(filled, home)
    (tmp_path / ".aws" / "credentials").write_text(f"[default]\n{KEYS}", encoding="utf-16")
    assert "save it as UTF-8" in error_of(filled, home)


def test_roles(minio, filled, place, tmp_path):
    (tmp_path / "keys.json").write_text(json.dumps({"Version": 1} | temporary_keys(minio)))
    config = f"""[profile role]\nrole_arn = {ROLE}\nsource_profile = own\n[profile own]\n{KEYS}
        [profile loop]\nrole_arn = {ROLE}\nsource_profile = loop
        [profile program]\ncredential_process = cat "{tmp_path}/keys.json"
        [profile chatty]\ncredential_process = echo {minio.secret_key}"""
    home = home_with(tmp_path, config) | place
    with Meddler(minio) as watcher:
        watched = {"AWS_ENDPOINT_URL_S3": minio.endpoint(watcher.port)}
        assert finds(filled, home | watched | {"AWS_PROFILE": "role"})
        assert finds(filled, home | watched | {"AWS_PROFILE": "program"})
        options = {"s3.assumed.role.arn": ROLE, "s3.assumed.role.session.duration": "30m"}
        assert finds(Lake(filled.path, options), place | watched | VARIABLES)
        assert len({request.headers["x-amz-security-token"] for request in watcher.requests}) == 3
    assert "no keys with which" in error_of(filled, home | {"AWS_PROFILE": "loop"})
    assert "did not give keys" in error_of(filled, home | {"AWS_PROFILE": "chatty"})

    (tmp_path / "token").write_text("a.web+token\n")
    web = {"AWS_ROLE_ARN": ROLE, "AWS_WEB_IDENTITY_TOKEN_FILE": str(tmp_path / "token")}
    keys = f"<Credentials>{elements(**temporary_keys(minio))}</Credentials>"
    with Mock(lambda _: document("AssumeRoleWithWebIdentityResponse", keys)) as sts:
        assert finds(filled, place | web | {"AWS_ENDPOINT_URL_STS": sts.url})
        [request] = sts.requests
        assert parse_qs(request.body.decode())["WebIdentityToken"] == ["a.web+token"]
    only_s3 = {"AWS_ENDPOINT_URL_S3": minio.endpoint()}
    assert "set AWS_ENDPOINT_URL_STS" in error_of(filled, only_s3 | web)


def test_keys_of_a_container_and_an_instance(minio, filled, place):
    def serve(request):
        if request.path == "/latest/api/token" and request.method == "PUT":
            return Response(body=b"pass")
        if "pass" not in map(request.headers.get, ["authorization", "x-aws-ec2-metadata-token"]):
            return Response(401)
        if request.path == "/latest/meta-data/iam/security-credentials/":
            return Response(body=b"lake-role\n")
        assert request.path.endswith("/lake-role")
        keys = temporary_keys(minio, seconds=next(lives))
        return Response(body=json.dumps(keys | {"Token": keys.pop("SessionToken")}).encode())

    with Mock(serve) as mock:
        container = {
            "AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{mock.url}/lake-role",
            "AWS_CONTAINER_AUTHORIZATION_TOKEN": "pass",
            "AWS_ENDPOINT_URL_S3": f"http://localhost:{minio.port}",
            "no_proxy": "localhost",
            "http_proxy": minio.endpoint(),  # which keys must not pass through
        }
        lives = iter([0, 3600])  # the first are renewed, and the second kept
        rows = filled.values("SHOW DATABASES; " * 3, env=place | container)
        assert (rows.count(("found",)), len(mock.requests)) == (3, 2)

        instance = place | {"AWS_EC2_METADATA_SERVICE_ENDPOINT": mock.url}
        assert "there are no keys for S3" in error_of(filled, instance)
        assert len(mock.requests) == 2
        lives = iter([3600])
        assert finds(filled, instance | {"AWS_EC2_METADATA_DISABLED": "false"})


def test_keys_that_rotate_under_a_session(minio, filled, place, tmp_path):
    def save(keys):
        text = "[default]\naws_access_key_id = {AccessKeyId}\naws_session_token = {SessionToken}\n"
        text += "aws_secret_access_key = {SecretAccessKey}"
        return home_with(tmp_path, credentials=text.format(**keys))

    def expire(request, forward):
        token = request.headers["x-amz-security-token"]
        if token not in expired:
            return forward(request)
        return refusal(400, "ExpiredToken", Message=f"{token[:60]}... has expired", Token=token)

    first, second, third = (temporary_keys(minio) for _ in range(3))
    expired, found = [], {"database name": "found"}
    with Meddler(minio, expire) as meddler:
        env = save(first) | place | {"AWS_ENDPOINT_URL": minio.endpoint(meddler.port)}
        with Piped("--warehouse", filled.path, "--format", "jsonl", env=env) as shell:
            assert found in shell.ask("SHOW DATABASES")
            save(second)
            expired.append(first["SessionToken"])
            assert found in shell.ask("SHOW DATABASES")
            assert shell.err == ""
            expired.append(second["SessionToken"])
            shell.send("SHOW DATABASES;\n")
            shell.until(lambda: "400 ExpiredToken; trying again" in shell.err)
            save(third)
            shell.until(lambda: shell.rows.count(found) == 3)


def test_the_rights_that_the_manual_names_are_enough(minio):
    name = new_name()
    manual = (ROOT / "docs" / "s3.md").read_text()
    policy = manual.split("```json")[1].split("```")[0].replace("warehouse", name)

    def lake_under(policy):
        keys = temporary_keys(minio, Policy=json.dumps(json.loads(policy)))
        location, options = minio.warehouse(name)
        names = {"access-key": "AccessKeyId", "secret-key": "SecretAccessKey"}
        names["session.token"] = "SessionToken"
        return Lake(location, options | {f"s3.{k}": keys[v] for k, v in names.items()})

    lake_under(policy).sql("CREATE TABLE t AS SELECT 1 AS n; ALTER TABLE t RENAME TO u")
    reader = lake_under(re.sub(r', "s3:(Put|Delete|Abort)\w+"', "", policy))
    assert reader.values("SHOW TABLES; TABLE u") == [("u",), (1,)]
    assert "403 AccessDenied" in reader.error("INSERT INTO u VALUES (2)")


def test_what_is_asked_of_objects_is_honoured(minio):
    name = new_name()
    options = {
        "s3.server-side-encryption-algorithm": "sse-kms",
        "s3.encryption.key": "silt",
        "s3.create.storage.class": "reduced_redundancy",
        "s3.acl.default": "Private",
        "s3.requester.pays.enabled": "true",
        "s3.multiobjectdelete.enable": "false",
        "s3.threads.max": "4",
    }
    with Meddler(minio) as watcher:
        location, usual = minio.warehouse(name, watcher.port)
        script = "CREATE TABLE t AS SELECT 7 AS n; ALTER TABLE t RENAME TO u; TABLE u"
        result = Lake(location, usual | options).sql(script, "--format", "csv")
    assert result.stdout.split() == ["n", "7"]
    assert result.stderr.count("has no effect") == result.stderr.count("'s3.threads.max'") == 1
    for request in watcher.requests:
        assert request.method != "POST"
        assert request.headers["x-amz-request-payer"] == "requester"
        if request.method == "PUT":
            assert request.headers["x-amz-acl"] == "private"
            assert request.headers["x-amz-storage-class"] == "REDUCED_REDUNDANCY"
            assert request.headers["x-amz-server-side-encryption-aws-kms-key-id"] == "silt"
    _, headers, _ = minio.request("HEAD", f"lake/{name}/default.db/u/schema/schema-0")
    assert headers["x-amz-server-side-encryption"] == "aws:kms"


def test_refusals(minio, filled, place):
    for key, value, words in [
        ("s3.encryption.algorithm", "SSE-C", "use one of AES256"),
        ("s3.encryption.key", minio.secret_key, "needs 's3.encryption.algorithm'"),
        ("s3.encryption.context", "a=b", "'s3.encryption.context' is not supported"),
        ("s3.proxy.host", "localhost", "https_proxy"),
        ("s3.signer-type", "S3SignerType", "is not supported"),
        ("s3.aws.credentials.provider", "com.example.Own", "com.example.Own is not supported"),
        ("s3.aws.credentials.provider", "AnonymousAWSCredentialsProvider", "403 AccessDenied"),
        ("s3.multipart.size", "1M", "must be from 5 MB"),
        ("s3.access-key", minio.access_key, "the secret key is missing"),
        ("s3.endpoint", f"http://a:{minio.secret_key}@127.0.0.1:{minio.port}", "is not the URL"),
    ]:
        assert words in error_of(Lake(filled.path, {key: value}), place | VARIABLES)
    for location in ["s3:///w", f"s3://{minio.access_key}:{minio.secret_key}@lake/w"]:
        assert "does not start with a bucket's name" in error_of(Lake(location), place | VARIABLES)
    assert "nothing says where the bucket 'lake' is" in error_of(filled, {})


def test_directories_as_hadoop_leaves_them(minio):
    lake = new_lake(minio)
    root = lake.path.removeprefix("s3://")
    lake.sql("CREATE DATABASE d; CREATE TABLE d.t AS SELECT 1 AS n")
    assert minio.request("DELETE", f"{root}/d.db/")[0] == 204
    for marker in ["", "empty.db/", "d.db/t/", "d.db/t/snapshot/", "d.db/t/tag/", "d.db/none/"]:
        assert minio.request("PUT", f"{root}/{marker}")[0] == 200
    assert lake.values("""SHOW DATABASES; USE d; ALTER TABLE t RENAME TO u; SHOW TABLES; TABLE u;
        DROP DATABASE `empty`; USE `default`; DROP DATABASE d CASCADE; SHOW DATABASES""") == [
        *[("d",), ("default",), ("empty",)],
        *[("u",), (1,), ("default",)],
    ]
    lake.sql("CREATE DATABASE d; CREATE TABLE d.t (n INT)")
    assert minio.request("DELETE", f"{root}/d.db/")[0] == 204
    assert ("d",) in lake.values("DROP TABLE d.t; SHOW DATABASES")


def test_tls(tmp_path):
    command = [prefix("build") / "bin" / "openssl", "req", "-x509", "-noenc", "-subj", "/CN=minio"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1"]
    command += ["-keyout", "private.key", "-out", "public.crt"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    with MinIO(certificates=tmp_path) as minio:
        lake = new_lake(minio)
        assert "certificate" in error_of(lake, {})
        trusting = {"AWS_CA_BUNDLE": str(tmp_path / "public.crt")}
        assert lake.values("CREATE TABLE t AS SELECT 1 AS n; TABLE t", env=trusting) == [(1,)]
