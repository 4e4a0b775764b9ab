"""Real Hadoop on loopback: HDFS with an HA pair of name nodes.

with HdfsServer() as server:
    location, options = server.warehouse("lake")
"""

import contextlib
import fcntl
import json
import os
import shutil
import socket
import subprocess
import tempfile
import urllib.parse
import urllib.request
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self
from xml.sax.saxutils import escape

from tools.environment import ROOT, prefix

SOURCES = Path(__file__).with_name("hadoop")
JAVA_FLAGS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms128m", "-Xmx512m"]
JAVA_FLAGS += [
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-XX:-UsePerfData",
]
JAVA_FLAGS += ["--add-opens=java.base/java.lang=ALL-UNNAMED"]
SETTINGS = {
    "hadoop.security.group.mapping": "org.apache.hadoop.security.NullGroupsMapping",
    "dfs.replication": "1",
    "dfs.ls.limit": "50",  # so that listings have pages
    "dfs.namenode.acls.enabled": "true",
    "dfs.namenode.fs-limits.min-block-size": "0",
    "dfs.blocksize": "16m",
    "dfs.namenode.safemode.extension": "0",
    "dfs.client.failover.sleep.base.millis": "20",
    "dfs.client.failover.sleep.max.millis": "200",
    "dfs.client.block.write.locateFollowingBlock.initial.delay.ms": "5",
    "dfs.client.block.write.locateFollowingBlock.retries": "12",
    "dfs.namenode.metrics.logger.period.seconds": "0",
    "dfs.datanode.metrics.logger.period.seconds": "0",
    "dfs.namenode.top.enabled": "false",
}


def site_xml(settings: Mapping[str, str]) -> str:
    properties = (
        f"<property><name>{key}</name><value>{escape(value)}</value></property>\n"
        for key, value in settings.items()
    )
    return f"<configuration>\n{''.join(properties)}</configuration>\n"


def class_path() -> str:
    """Fetches Hadoop's jars and compiles the launcher, unless that has been done."""
    programs, directory = prefix("interop") / "bin", ROOT / "build" / "hadoop"
    directory.mkdir(parents=True, exist_ok=True)
    jars, compiled = directory / "jars", directory / "Cluster.class"
    with (directory / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        newest = max(file.stat().st_mtime for file in SOURCES.iterdir())
        if not compiled.exists() or compiled.stat().st_mtime < newest:
            # The machine's own Maven, if there is one, knows its mirrors and certificates.
            maven = shutil.which("mvn") or programs / "mvn"
            goal = ["dependency:build-classpath", f"-Dmdep.outputFile={jars}"]
            subprocess.run(
                [maven, "--batch-mode", "--quiet", "-f", SOURCES / "pom.xml", *goal],
                env={**os.environ, "PATH": f"{os.environ['PATH']}:{programs}"},
                check=True,
            )
            flags = ["-nowarn", "-proc:none", "-cp", jars.read_text(), "-d", str(directory)]
            subprocess.run([programs / "javac", *flags, SOURCES / "Cluster.java"], check=True)
    return f"{directory}:{jars.read_text()}"


class HdfsServer:
    """The name service `pair`, whose first name node is active. Anyone may write to its root."""

    host = "127.0.0.1"
    superuser = "hdfs"

    def __init__(self) -> None:
        self.port = 0
        self._stack = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as self._stack:
            scratch = tempfile.TemporaryDirectory(prefix="silt-hdfs-")
            self.directory = Path(self._stack.enter_context(scratch))
            self.conf_dir = self.directory / "conf"
            self.conf_dir.mkdir()
            self._start()
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def warehouse(self, name: str, port: int | None = None) -> tuple[str, dict[str, str]]:
        location = f"hdfs://{self.host}:{self.rpc_ports[0]}/{name}"
        if port:
            return location, {"webhdfs.address": f"{self.host}:{port}"}
        return location, {"hadoop-conf-dir": str(self.conf_dir)}

    def do(self, *words: object) -> str:
        """One of the commands in Cluster.java."""
        print(*words, file=self._process.stdin, flush=True)
        return self._answer()

    def ask(self, method: str, path: str, op: str, **parameters: str) -> Any:
        """A request to the first name node, as the superuser."""
        query = urllib.parse.urlencode({"op": op, "user.name": self.superuser, **parameters})
        url = f"http://{self.host}:{self.port}/webhdfs/v1{urllib.parse.quote(path)}?{query}"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(urllib.request.Request(url, method=method)) as answer:
            return json.loads(answer.read() or "null")

    def _start(self) -> None:
        self._launch(SETTINGS, [], {"HADOOP_USER_NAME": self.superuser})
        self._write_configuration("http", {})
        self.ask("PUT", "/", "SETPERMISSION", permission="777")

    def _write_configuration(self, scheme: str, settings: dict[str, str]) -> None:
        settings |= {"dfs.nameservices": "pair", "dfs.ha.namenodes.pair": "nn0,nn1"}
        for i, (rpc, web) in enumerate(zip(self.rpc_ports, self.web_ports, strict=True)):
            settings[f"dfs.namenode.rpc-address.pair.nn{i}"] = f"{self.host}:{rpc}"
            settings[f"dfs.namenode.{scheme}-address.pair.nn{i}"] = f"0.0.0.0:{web}"
        (self.conf_dir / "core-site.xml").write_text(site_xml({"fs.defaultFS": "hdfs://pair"}))
        (self.conf_dir / "hdfs-site.xml").write_text(site_xml(settings))

    def _launch(self, settings: Mapping[str, str], flags: list[str], env: dict[str, str]) -> None:
        hosts, self._log = self.directory / "hosts", self.directory / "log"
        hosts.write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
        command = [
            str(prefix("interop") / "bin" / "java"),
            *JAVA_FLAGS,
            *flags,
            f"-Djdk.net.hosts.file={hosts}",
            f"-Djava.io.tmpdir={self.directory}",
            f"-Duser.home={self.directory}",
            "-Djava.net.preferIPv4Stack=true",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
            *("-cp", f"{self.directory}:{class_path()}", "Cluster"),
            str(self.directory / "data"),
            *(f"{key}={value}" for key, value in settings.items()),
        ]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                cwd=self.directory,
                env={**os.environ, "LC_ALL": "C.UTF-8", **env},
            )
        self._stack.enter_context(self._process)
        self._stack.callback(self._process.kill)
        ports = [int(port) for port in self._answer().split()]
        self.rpc_ports, self.web_ports, self.port = ports[::2], ports[1::2], ports[1]

    def _answer(self) -> str:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            raise RuntimeError(f"Hadoop has ended:\n{self._log.read_text()[-4000:]}")
        return str(line.strip())
