"""The Java peers: their jars, their programs in java/, and how they are started."""

import functools
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from tools.bench.measure import Command
from tools.environment import ROOT, prefix
from tools.flink import LOOPBACK, OPENED_PACKAGES
from tools.flink.paimon import maven_jars, paimon_jars

PAIMON, PAIMON_FOR_CDC = "2.0.0", "1.3.1"
POMS = ROOT / "tests" / "interop" / "java"

# Java's collector for throughput, and room for a write buffer of 256 MB for each bucket.
OPTIONS = ["-XX:+UseParallelGC", "-Xmx1g", "-Duser.timezone=UTC"]


def _compile(name: str, main: str, jars: Sequence[Path]) -> Command:
    directory, programs = ROOT / "build" / "peers" / f"bench-{name}", prefix("interop") / "bin"
    path = os.pathsep.join(map(str, [directory, *jars]))
    source = Path(__file__).with_name("java") / f"{main}.java"
    javac: Command = [programs / "javac", "-nowarn", "-proc:none", "-cp", path, "-d", directory]
    subprocess.run([*javac, source], check=True)
    opens = (f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in OPENED_PACKAGES)
    return [programs / "java", *OPTIONS, *opens, "-cp", path, main]


@functools.cache
def paimon() -> Command:
    """It takes the arguments of bench_lake."""
    return _compile("paimon", "Lake", maven_jars(POMS / "pom.xml", PAIMON))


@functools.cache
def flink() -> Command:
    """The release of env/flink.yml, with Paimon."""
    jars = sorted(prefix("flink").glob("lib/python3.12/site-packages/pyflink/lib/*.jar"))
    return _compile("flink", "Sql", [*jars, *paimon_jars()])


@functools.cache
def flink_cdc() -> Command:
    """The releases that Flink CDC's connector for MySQL runs with."""
    return _compile("cdc", "Sql", maven_jars(POMS / "action" / "pom.xml", PAIMON_FOR_CDC))


def sql(java: Command, scratch: Path, options: Mapping[str, str], *statements: str) -> Command:
    """For either Flink. What the process leaves behind is in `scratch`."""
    settings = (f"{key}={value}" for key, value in {**options, **LOOPBACK}.items())
    return [java[0], f"-Djava.io.tmpdir={scratch}", *java[1:], *settings, "--", *statements]


def use_lake(warehouse: Path) -> list[str]:
    create = f"CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = '{warehouse}')"
    return [create, "USE CATALOG lake"]
