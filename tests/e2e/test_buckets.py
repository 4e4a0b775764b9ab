"""What holds on both S3 and OSS when requests and answers go wrong."""

import collections
import subprocess

import pytest

from harness import Lake, environment, silt
from meddler import Meddler, Mock, refusal
from store_harness import as_sql, new_name, on_store
from tools.environment import SILT
from tools.stores.loopback import Response

PREFIXES = {"s3": "s3.", "oss": "fs.oss."}
CONDITIONS = {"if-none-match", "x-oss-forbid-overwrite"}


@pytest.fixture(params=[pytest.param(kind, marks=on_store(kind)) for kind in PREFIXES])
def meddler(store_servers, request):
    with Meddler(store_servers(request.param)) as meddler:
        meddler.prefix = PREFIXES[request.param]
        yield meddler


def lake_behind(meddler, **settings):
    location, options = meddler.server.warehouse(new_name(), meddler.port)
    more = {meddler.prefix + name.replace("_", "."): value for name, value in settings.items()}
    return Lake(location, options | more)


def is_copy(request):
    return any(name.endswith("-copy-source") for name in request.headers)


class Misfortune:
    """Each request that changes something meets these faults in turn before it gets its answer."""

    def __init__(self):
        self.tries = collections.Counter()
        self.met = set()

    def faults(self, request):
        if request.method == "POST" and "uploadId" in request.query:
            return ["error in a 200", "empty 200", "lost answer"]
        if is_copy(request):
            return ["error in a 200", "lost answer"]
        if "delete" in request.query:
            return ["one key fails"]
        if CONDITIONS & request.headers.keys():
            return ["409", "lost answer"] if "/put/" in request.path else ["lost answer"]
        return ["503"] if "uploadId" in request.query and request.method == "PUT" else []

    def __call__(self, request, forward):
        tokens = [value for name, value in request.headers.items() if "-meta-" in name]
        identity = (request.method, request.target, request.headers.get("content-md5"), *tokens)
        self.tries[identity] += 1
        left = self.faults(request)[self.tries[identity] - 1 :]
        if not left:
            return forward(request)
        self.met.add(left[0])
        if left[0] == "lost answer":
            forward(request)
        failed_key = b"<DeleteResult><Error><Code>InternalError</Code></Error></DeleteResult>"
        return {
            "error in a 200": refusal(200, "InternalError"),
            "empty 200": Response(200, b"  \n"),
            "one key fails": Response(200, failed_key),
            "409": refusal(409, "ConditionalRequestConflict"),
            "503": refusal(503, "SlowDown"),
            "lost answer": None,
        }[left[0]]


def test_the_promises_hold_through_faults(meddler):
    meddler.rule = misfortune = Misfortune()
    lake = lake_behind(meddler, paging_maximum=2)
    options = [f"{key}={value}" for key, value in lake.options.items()]
    command = [SILT.parent.parent / "tests" / "test_store", lake.path, *options]
    result = subprocess.run(command, capture_output=True, text=True, env=environment())
    assert result.returncode == 0, result.stdout + result.stderr
    assert len(misfortune.met) == 6
    assert any("continuation-token" in request.query for request in meddler.requests)
    assert max(len(request.body) for request in meddler.requests) == 8 << 20
    uploads = {
        each.query["uploadId"]: each for each in meddler.requests if "uploadId" in each.query
    }
    assert [last.method for last in uploads.values()] == ["POST", "DELETE"]


def test_a_commit_whose_answer_is_lost_counts_once(meddler):
    lake = lake_behind(meddler)
    lake.sql("CREATE TABLE t (n INT)")
    lost = []

    def lose(request, forward):
        if request.method != "PUT" or "/snapshot-" not in request.path or request.path in lost:
            return forward(request)
        lost.append(request.path)
        if len(lost) == 2:  # a rival commits while this request is on its way
            direct = meddler.server.warehouse(lake.path.rpartition("/")[2])
            Lake(*direct).sql("INSERT INTO t VALUES (0)")
        forward(request)
        return refusal(500, "InternalError") if len(lost) == 3 else None

    meddler.rule = lose
    script = "INSERT INTO t VALUES (1); INSERT INTO t VALUES (2); SELECT * FROM t ORDER BY n"
    assert lake.values(script) == [(0,), (1,), (2,)]
    assert len(lost) == 3


def test_a_store_that_cannot_refuse_a_put_is_only_read(meddler):
    lake = lake_behind(meddler)
    lake.sql("CREATE TABLE t AS SELECT 1 AS n")

    def ignore_condition(request, forward):
        response = forward(request)
        return Response() if request.method == "PUT" and response.status in (409, 412) else response

    def drop_metadata(request, forward):
        response = forward(request)
        response.headers = {k: v for k, v in response.headers.items() if "-meta-" not in k}
        return response

    def refuse_condition(request, forward):
        is_conditional = CONDITIONS & request.headers.keys()
        return refusal(501, "NotImplemented") if is_conditional else forward(request)

    def read_only(request, forward):
        return forward(request) if request.method == "GET" else refusal(403, "AccessDenied")

    for rule, words in [
        (ignore_condition, "ignores the condition of a PUT, so a commit could be lost"),
        (drop_metadata, "drops the metadata of objects"),
        (refuse_condition, "has no conditional PUT"),
        (read_only, "403 AccessDenied"),
    ]:
        meddler.rule = rule
        meddler.requests.clear()
        result = lake.sql("TABLE t; INSERT INTO t VALUES (2)", "--format", "csv", status=1)
        assert result.stdout.split() == ["n", "1"]
        assert words in result.stderr
        assert not [r for r in meddler.requests if r.method == "PUT" and "/snapshot-" in r.path]
    lake.path += "-without-a-default-database"
    catalog = f"'type' = 'paimon', 'warehouse' = '{lake.path}'{as_sql(lake.options)}"
    assert (
        "403" in lake.sql(f"CREATE CATALOG c WITH ({catalog}); USE CATALOG c; SHOW TABLES").stderr
    )


def test_a_mistake_never_looks_like_an_empty_warehouse(meddler):
    lake = lake_behind(meddler)
    server = meddler.server

    def errors(location, options):
        files = f"'connector' = 'filesystem', 'format' = 'csv', 'path' = '{location}/f'"
        script = f"CREATE TEMPORARY TABLE f (n INT) WITH ({files}{as_sql(options)}); TABLE f"
        texts = [Lake(location, options).error("DROP TABLE IF EXISTS t")]
        texts.append(silt("sql", "-e", script, status=1).stderr)
        assert not any(server.secret_key in text or server.access_key in text for text in texts)
        return texts

    def replaced(old, new):
        return {key: new if value == old else value for key, value in lake.options.items()}

    def expect(words, *arguments):
        assert [text for text in errors(*arguments) if words not in text] == []

    expect("there is no bucket 'lost'", lake.path.replace("//lake/", "//lost/"), lake.options)
    expect("SignatureDoesNotMatch", lake.path, replaced(server.secret_key, "not-the-secret"))
    expect("InvalidAccessKeyId", lake.path, replaced(server.access_key, "not-the-name"))
    with Mock(None) as other:
        options = server.warehouse("any", other.port)[1]
        other.rule = lambda _: Response(404, b"<html>Not Found</html>")
        expect("answered 404", lake.path, options)
        other.rule = lambda _: Response(200, b"<html>Welcome</html>")
        expect("does not answer as a bucket does", lake.path, options)
        other.rule = lambda r: refusal(400, "Echo", Message=r.headers["authorization"])
        expect("answered 400 Echo\n", lake.path, options)


def test_files_are_copied_and_read_in_parts(meddler):
    lake = lake_behind(meddler, multipart_size="5M", multipart_threshold="5M")
    rows = lake.values(f"""
        CREATE TEMPORARY TABLE f (s STRING, p INT) PARTITIONED BY (p) WITH ('format' = 'csv',
            'connector' = 'filesystem', 'path' = '{lake.path}/f'{as_sql(lake.options)});
        CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector' = 'datagen',
            'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '6000');
        INSERT INTO f VALUES ('replaced', 1);
        INSERT OVERWRITE f SELECT LPAD(CAST(n AS STRING), 1000, '0'), 1 FROM numbers;
        SELECT COUNT(*), SUM(CAST(s AS INT)) FROM f;
        CREATE TEMPORARY TABLE whole (s STRING) WITH ('format' = 'csv',
            'connector' = 'filesystem', 'path' = '{lake.path}/f'{as_sql(lake.options)});
        INSERT OVERWRITE whole VALUES ('alone');
        SELECT COUNT(*) FROM f""")
    assert rows == [(6000, 3000 * 6001), (0,)]
    assert len([r for r in meddler.requests if is_copy(r) and "partNumber" in r.query]) == 2


def test_a_small_file_costs_one_request(meddler):
    lake = lake_behind(meddler)
    lake.sql("CREATE TABLE t AS SELECT 1 AS n")
    meddler.requests.clear()
    assert lake.values("TABLE t; TABLE t") == [(1,), (1,)]
    reads = collections.Counter(request.path for request in meddler.requests)
    assert [n for path, n in reads.items() if "/manifest" in path or "/data-" in path] == [1] * 4
