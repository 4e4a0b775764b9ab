"""Who `silt serve` and `silt sync --metrics` answer, and what they refuse."""

import base64
import contextlib
import socket

import pytest

from harness import silt
from serve_harness import Service, parse_metrics, request, served_port

TOKEN = "a-token-for-these-tests"
LIMIT = 32 * 2**20


def test_other_sites_and_host_names_are_refused(lake, tmp_path):
    with Service(lake, tmp_path, "--allow-host", "lake.example") as service:
        own = f"localhost:{service.port}"
        for host, origin, status in [
            (own, None, 200),
            (own, f"http://{own}", 200),
            (f"[::1]:{service.port}", None, 200),
            ("LAKE.example", "https://lake.example", 200),
            (own, "https://lake.example:8443", 200),
            ("evil.example", None, 403),
            ("localhost.evil.example", "http://localhost.evil.example", 403),
            (own, "http://evil.example", 403),
            (own, "http://localhost:1", 403),
            (own, "null", 403),
        ]:
            headers = {"Host": host, "Origin": origin}
            assert service.request("GET", "/health", None, headers)[0] == status, headers
            assert (
                service.request("PUT", "/api/v1/secrets/s", '{"value": "v"}', headers)[0] == status
            )


def test_with_a_token_only_health_is_open(lake, tmp_path):
    file = tmp_path / "token"
    file.write_text(f"\ufeff{TOKEN}\r\n")
    with Service(lake, tmp_path, "--token-file", file) as service:
        basic = base64.b64encode(f"anyone:{TOKEN}".encode()).decode()
        for given, status in [
            (None, 401),
            (f"Bearer {TOKEN}", 200),
            (f"bearer  {TOKEN}", 200),
            (f"Basic {basic}", 200),
            (f"Bearer {TOKEN[:-1]}", 401),
            (f"Basic {TOKEN}", 401),
            ("Bearer ", 401),
        ]:
            for path in ("/api/v1/jobs", "/metrics"):
                assert service.request("GET", path, None, {"Authorization": given})[0] == status, (
                    given
                )
        assert service.request("GET", "/no/route")[0] == 401
        assert service.call("GET", "/health") == {"status": "ok"}
        assert TOKEN not in service.running.log


@pytest.mark.parametrize(
    ("flags", "env", "cause"),
    [
        (["--listen", "0.0.0.0:0"], None, "there is no token"),
        (["--listen", "[::]:0"], None, "there is no token"),
        (["--listen", "127.0.0.1:0"], {"SILT_TOKEN": "short"}, "16 to"),
        (["--listen", "8083"], None, "HOST:PORT"),
        (["--listen", "127.0.0.1:0", "--allow-host", "http://a"], None, "without a scheme"),
    ],
)
def test_a_wrong_way_to_listen_is_refused_before_anything_starts(lake, flags, env, cause):
    assert cause in silt("serve", "--warehouse", lake.path, *flags, status=2, env=env).stderr
    assert not lake.path.exists()


def test_a_request_over_the_limit_is_refused(service):
    def script_of(size):
        return b'{"script": "' + b" " * (size - 14) + b'"}'

    path = "/api/v1/scripts/split"
    assert service.request("POST", path, script_of(LIMIT))[0] == 200
    declared = service.request("POST", path, None, {"Content-Length": str(2**40)})
    chunked = service.request("POST", path, iter([script_of(LIMIT + 1)]))
    assert declared == chunked and chunked[0] == 413 and "32 MiB" in chunked[1]
    assert service.request("POST", path, "[" * 100000)[0] == 400


def test_slow_clients_hold_up_nobody(service):
    service.api("POST", "drafts", name="big", script="x" * 2**20)
    draft = service.api("GET", "drafts")["drafts"][0]["id"]
    stalls = [
        b"",
        b"GET /hea",
        b"POST /api/v1/drafts HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n{",
        f"GET /api/v1/drafts/{draft} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode() * 20,
    ]
    with contextlib.ExitStack() as stack:
        for start in stalls * 10:
            stack.enter_context(socket.create_connection(("127.0.0.1", service.port))).sendall(
                start
            )
        service.api("DELETE", f"drafts/{draft}")
        service.running.stop()


def test_a_sync_serves_the_same_metrics(source84):
    name = 'a"b\\c\nd'
    source84.execute(
        f"CREATE TABLE `{name}` (id INT PRIMARY KEY)", f"INSERT INTO `{name}` VALUES (1), (2)"
    )
    running = source84.start("--metrics", "127.0.0.1:0")
    port, table = served_port(running), ("sync", f"{source84.name}.{name}")
    source84.execute(f"DELETE FROM `{name}` WHERE id = 1")

    def metrics():
        return parse_metrics(request(port, "GET", "/metrics")[1])

    running.until(lambda: metrics()["silt_table_rows_total", *table] == 3, "the rows")
    running.until(lambda: metrics()["silt_table_files", *table] >= 1, "a file")
    assert metrics()["silt_table_commit_seconds_count", *table] >= 1
    assert (
        metrics()["silt_job_errors_total", "sync"] == 0 <= metrics()["silt_job_lag_seconds", "sync"]
    )
    assert request(port, "GET", "/health") == (200, '{"status":"ok"}')
    assert request(port, "GET", "/api/v1/jobs")[0] == 404
    running.stop()
    assert "no token" in source84.sync("--metrics", "0.0.0.0:0", status=2)
