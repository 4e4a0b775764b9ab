"""Runs SQL on real Flink, the release that env/flink.yml pins, in one JVM on loopback.

with Flink({"execution.runtime-mode": "batch"}) as flink:
    assert flink.run("SELECT 7 / 2").rows == [[3]]
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from tools.environment import prefix

LOOPBACK = {
    "jobmanager.bind-host": "127.0.0.1",
    "jobmanager.rpc.address": "127.0.0.1",
    "taskmanager.bind-host": "127.0.0.1",
    "taskmanager.host": "127.0.0.1",
    "rest.bind-address": "127.0.0.1",
    "rest.address": "127.0.0.1",
}
OPENED_PACKAGES = ["lang", "net", "io", "nio", "text", "time", "util", "util.concurrent.atomic"]


@dataclass
class Result:
    """Values are spelled as `silt sql --format jsonl` spells them."""

    seconds: float  # from submitting the statement to its end, planning included
    names: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)  # such as "DECIMAL(10, 2) NOT NULL"
    rows: list[list[Any]] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)  # of each row: +I, -U, +U or -D
    error: str | None = None  # the deepest cause


class Flink:
    """A session. It starts in streaming mode and UTC unless `options` say otherwise."""

    def __init__(
        self,
        options: Mapping[str, str] | None = None,
        jars: Sequence[Path] = (),
        java_options: Sequence[str] = (),
    ) -> None:
        home = prefix("flink")
        libraries = sorted(home.glob("lib/python3.12/site-packages/pyflink/lib/*.jar"))
        self._scratch = tempfile.TemporaryDirectory(prefix="silt-flink-")
        self._log = Path(self._scratch.name) / "stderr"
        command = [
            str(home / "bin" / "java"),
            *(f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in OPENED_PACKAGES),
            f"-Djava.io.tmpdir={self._scratch.name}",
            "-Duser.timezone=UTC",
            "-Duser.language=en",
            "-Duser.country=US",
            "-Dfile.encoding=UTF-8",
            *java_options,
            "-cp",
            os.pathsep.join(map(str, [*libraries, *jars])),
            str(Path(__file__).with_name("Driver.java")),
            json.dumps({"parallelism.default": "1", **(options or {}), **LOOPBACK}),
        ]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, encoding="utf-8"
            )

    @property
    def pid(self) -> int:
        return self._process.pid

    def run(self, statement: str, limit: int | None = None, until: str | None = None) -> Result:
        """Runs one statement, SET and RESET included, to its end, to `limit` rows, or to the first
        row that has the text `until` in a column."""
        assert self._process.stdin and self._process.stdout
        request = {"sql": statement, "limit": limit, "until": until}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline()
        if not reply:
            raise RuntimeError(f"Flink has ended:\n{self._log.read_text()[-4000:]}")
        return Result(**json.loads(reply))

    def script(self, statements: Iterable[str]) -> list[Result]:
        """Runs statements that must all succeed."""
        results = []
        for statement in statements:
            results.append(self.run(statement))
            if results[-1].error is not None:
                raise RuntimeError(f"Flink failed on {statement}\n{results[-1].error}")
        return results

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._scratch.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
