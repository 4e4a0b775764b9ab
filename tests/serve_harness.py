"""Runs `silt serve` on a free port of loopback, and calls its routes."""

import http.client
import json
import re

from prometheus_client.parser import text_string_to_metric_families

from sync_harness import Running


class Service:
    def __init__(self, lake, folder, *flags, token=None):
        self.lake, self.flags, self.token = lake, flags, token
        self.secrets = folder / "secrets"
        self.port, self.running = 0, None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.running.close()

    def start(self, port=0):
        """Again after a stop or a kill, too."""
        if self.running:
            self.running.close()
        self.running = Running(
            "serve",
            *("--warehouse", self.lake.path, *self.lake.flags),
            *("--listen", f"127.0.0.1:{port}", "--secrets", self.secrets, *self.flags),
            env={"SILT_TOKEN": self.token} if self.token else None,
        )
        self.port = served_port(self.running)
        return self

    def kill_and_start(self):
        self.running.kill()
        self.start()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def until(self, condition, what):
        return self.running.until(condition, what)

    def request(self, method, path, body=None, headers=None):
        """Gives the status and the text."""
        own = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return request(self.port, method, path, body, own | (headers or {}))

    def call(self, method, path, status=200, **body):
        code, text = self.request(method, path, json.dumps(body) if body else None)
        assert code == status, text
        return json.loads(text)

    def api(self, method, path, status=200, **body):
        return self.call(method, f"/api/v1/{path}", status, **body)

    def error(self, method, path, status=400, **body):
        return self.api(method, path, status, **body)["error"]

    def deploy(self, name, script, **body):
        """In the warehouse's catalog. Gives the id of the one job."""
        [job] = self.api(
            "POST", "scripts/deploy", name=name, script=script, catalog="paimon", **body
        )["jobs"]
        return job

    def job(self, job):
        return self.api("GET", f"jobs/{job}")

    def until_state(self, job, state):
        self.until(lambda: self.job(job)["state"] == state, f"the job to be {state}")
        return self.job(job)

    def stop_job(self, job):
        self.api("POST", f"jobs/{job}/stop")
        return self.until_state(job, "stopped")

    def metrics(self):
        return parse_metrics(self.request("GET", "/metrics")[1])


def served_port(running):
    pattern = r"serving .*at http://127\.0\.0\.1:(\d+)"
    return int(running.until(lambda: re.search(pattern, running.log), "the address")[1])


def request(port, method, path, body=None, headers=None):
    """A header that is None is left out."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        given = {name: value for name, value in (headers or {}).items() if value is not None}
        connection.request(method, path, body, given)
        answer = connection.getresponse()
        return answer.status, answer.read().decode()
    finally:
        connection.close()


def parse_metrics(text):
    """By Prometheus's own parser: {(name, label values...): value}."""
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    return {(sample.name, *sample.labels.values()): sample.value for sample in samples}
