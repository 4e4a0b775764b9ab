"""Runs Flink's SQL Gateway and a session cluster with Paimon's connector, on loopback.

    scripts/run.sh build python -m tools.flink.gateway

The two share a JVM, and the gateway reaches the cluster by its REST port, as it would any other.
"""

import json
import os
import subprocess
import tempfile
import urllib.request
from pathlib import Path
from typing import Any, Self

from tools.environment import prefix
from tools.flink import LOOPBACK, OPENED_PACKAGES
from tools.flink.paimon import maven_jars, paimon_jars

OPTIONS = {
    "parallelism.default": "1",
    "taskmanager.memory.managed.size": "1 gb",
    "restart-strategy.type": "none",
    **LOOPBACK,
}
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms512m", "-Xmx1g"]


class Gateway:
    def __init__(self) -> None:
        home = prefix("flink")
        jars = [
            *sorted(home.glob("lib/python3.12/site-packages/pyflink/lib/*.jar")),
            *maven_jars(Path(__file__).with_name("gateway.pom.xml")),
            *paimon_jars(),
        ]
        self._scratch = tempfile.TemporaryDirectory(prefix="silt-gateway-")
        log = Path(self._scratch.name) / "stderr"
        command = [
            str(home / "bin" / "java"),
            *(f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in OPENED_PACKAGES),
            "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED",
            *QUICK_START,
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            f"-Djava.io.tmpdir={self._scratch.name}",
            "-Duser.timezone=UTC",
            "-Dfile.encoding=UTF-8",
            "-Dorg.terracotta.quartz.skipUpdateCheck=true",
            "-cp",
            os.pathsep.join(map(str, jars)),
            str(Path(__file__).with_name("Gateway.java")),
            json.dumps(OPTIONS),
        ]
        with log.open("w") as errors:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True
            )
        assert self._process.stdout
        ports = self._process.stdout.readline().split()
        if not ports:
            raise RuntimeError(f"the gateway has ended:\n{log.read_text()[-4000:]}")
        self.url, self.cluster_url = (f"http://127.0.0.1:{int(port)}" for port in ports)

    def jobs(self) -> list[dict[str, Any]]:
        """As the cluster itself lists them, each with "jid", "name" and "state"."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{self.cluster_url}/jobs/overview") as response:
            return list(json.load(response)["jobs"])

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._scratch.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


if __name__ == "__main__":
    with Gateway() as gateway:
        input(f"silt sql --gateway {gateway.url}\nEnter ends it.\n")
