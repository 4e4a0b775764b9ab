"""Paimon's own implementations, to read what Silt writes and write what Silt reads."""

import fcntl
import json
import os
import shutil
import subprocess

from harness import environment, parse_lines
from tools.environment import ROOT, prefix

JAVA_SOURCES = ROOT / "tests" / "interop" / "java"


def java_program(name):
    return str(prefix("interop") / "bin" / name)


def build_peer(version, main):
    """Fetches a release's jars, compiles the peer against them, and returns the class path."""
    directory = ROOT / "build" / "peers" / version
    directory.mkdir(parents=True, exist_ok=True)
    jars, compiled = directory / f"{main}.jars", directory / f"{main}.class"
    sources = sorted(JAVA_SOURCES.glob("*.java"))
    if main == "OldPeer":
        sources = [JAVA_SOURCES / "old" / "OldPeer.java", JAVA_SOURCES / "Values.java"]
    pom = JAVA_SOURCES / "pom.xml"
    if main == "Actions":
        sources, pom = [JAVA_SOURCES / "action" / "Actions.java"], pom.parent / "action" / pom.name
    with (directory.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        newest = max(file.stat().st_mtime for file in [*sources, pom])
        if not compiled.exists() or compiled.stat().st_mtime < newest:
            # The machine's own Maven, if there is one, knows its mirrors and certificates.
            maven = shutil.which("mvn") or java_program("mvn")
            goal = ["dependency:build-classpath", f"-Dmdep.outputFile={jars}"]
            path = f"{os.environ['PATH']}:{prefix('interop') / 'bin'}"
            subprocess.run(
                [maven, "--batch-mode", "--quiet", "-f", pom, f"-Dpaimon.version={version}", *goal],
                env={**os.environ, "PATH": path},
                check=True,
            )
            javac = [java_program("javac"), "-nowarn", "-proc:none", "-cp", jars.read_text()]
            subprocess.run([*javac, "-d", directory, *sources], check=True)
    return f"{directory}:{jars.read_text()}"


class JavaError(Exception):
    pass


class JavaPaimon:
    """One release, in a JVM that lives until `close`. Tables are named DATABASE.TABLE."""

    def __init__(self, version, zone="UTC", main="Peer"):
        self.version = version
        flags = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx2g", f"-Duser.timezone={zone}"]
        flags.append("--add-opens=java.base/java.nio=ALL-UNNAMED")  # for the LZ4 of 0.5
        self.process = subprocess.Popen(
            [java_program("java"), *flags, "-cp", build_peer(version, main), main],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=environment({"LC_ALL": "C.UTF-8"}),
        )

    def close(self):
        self.process.communicate()

    def do(self, action, lake, table, **arguments):
        request = {"do": action, "warehouse": str(lake.path), "table": table, **arguments}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        if "error" in answer:
            raise JavaError(answer["error"])
        return answer["result"]

    def call(self, helper, lake, table, **arguments):
        """Runs `public static Object run(Peer)` of the class `helper` in tests/interop/java."""
        return self.do("call", lake, table, helper=helper, **arguments)

    def read(self, lake, table, **arguments):
        return self.do("read", lake, table, **arguments)

    def write(self, lake, table, rows=(), **arguments):
        self.do("write", lake, table, rows=list(rows), **arguments)

    def follow(self, lake, table, first_snapshot=1):
        """Every change from a snapshot on, as a streaming reader gets it, with an "op" field."""
        return self.do("follow", lake, table, first=first_snapshot)


class JavaActions:
    """Paimon's own mysql_sync_* actions, on Flink and Flink CDC."""

    VERSION = "1.3.1"

    def __init__(self):
        flags = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx2g", "-Duser.timezone=UTC"]
        flags += [f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("lang", "util")]
        self.process = subprocess.Popen(
            [java_program("java"), *flags, "-cp", build_peer(self.VERSION, "Actions"), "Actions"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=environment({"LC_ALL": "C.UTF-8"}),
        )

    def close(self):
        self.process.communicate()

    def start(self, *words):
        print(*words, sep="\t", file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "done\n"

    def cancel(self):
        self.start()


class PyPaimon:
    def read(self, lake, table):
        return self.read_all(lake, [table])[0]

    def read_all(self, lake, tables):
        """The rows of each table, from one process."""
        return parse_lines(self.run("read_with_pypaimon.py", lake.path, *tables))

    def copy(self, lake, source, targets):
        self.run("copy_with_pypaimon.py", lake.path, source, *targets)

    def run(self, script, *arguments):
        command = [prefix("interop") / "bin" / "python", ROOT / "tests" / "interop" / script]
        # Wheels would load the system's C++ library, which may be older than Python's modules need.
        libraries = environment({"LD_LIBRARY_PATH": str(prefix("interop") / "lib")})
        return subprocess.check_output([*command, *arguments], env=libraries, text=True)
