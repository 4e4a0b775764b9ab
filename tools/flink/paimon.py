"""Fetches Paimon's connector for Flink."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tools.environment import prefix


def paimon_jars() -> list[Path]:
    return maven_jars(Path(__file__).with_name("pom.xml"))


def maven_jars(pom: Path, version: str | None = None) -> list[Path]:
    """`version` is Paimon's, for a file that leaves it open."""
    programs = prefix("interop") / "bin"
    # The machine's own Maven, if there is one, knows its mirrors and certificates.
    maven = shutil.which("mvn") or programs / "mvn"
    with tempfile.NamedTemporaryFile("r") as listing:
        goal = ["dependency:build-classpath", f"-Dmdep.outputFile={listing.name}"]
        goal += [f"-Dpaimon.version={version}"] if version else []
        subprocess.run(
            [maven, "--batch-mode", "--quiet", "-f", pom, *goal],
            env={**os.environ, "PATH": f"{os.environ['PATH']}:{programs}"},
            check=True,
        )
        return [Path(jar) for jar in listing.read().split(os.pathsep)]
