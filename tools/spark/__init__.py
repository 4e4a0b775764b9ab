"""Runs SQL on real Spark, the release that env/spark.yml pins, with Paimon and on loopback.

with Spark() as spark:
    spark.use_warehouse(path)
    assert spark.rows("SELECT 7 DIV 2 AS n") == [{"n": 3}]
"""

import itertools
import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

from tools.environment import prefix
from tools.flink.paimon import maven_jars

LOOPBACK = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}
SMALL = {
    "spark.driver.memory": "768m",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}
EXTENSIONS = "org.apache.paimon.spark.extensions.PaimonSparkSessionExtensions"
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"


class Spark:
    """A session in UTC."""

    def __init__(self) -> None:
        home, here = prefix("spark"), Path(__file__).parent
        self._scratch = tempfile.TemporaryDirectory(prefix="silt-spark-")
        self._log = Path(self._scratch.name) / "stderr"
        self._catalogs = (f"lake{n}" for n in itertools.count())
        options = {
            "spark.driver.extraClassPath": os.pathsep.join(map(str, maven_jars(here / "pom.xml"))),
            "spark.driver.extraJavaOptions": f"{QUICK_JVM} -Djava.io.tmpdir={self._scratch.name}",
            "spark.sql.extensions": EXTENSIONS,
        }
        variables = {
            "JAVA_HOME": str(home / "lib" / "jvm"),
            "PYSPARK_PYTHON": str(home / "bin" / "python"),
            "PYSPARK_DRIVER_PYTHON": str(home / "bin" / "python"),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "localhost",
            "TMPDIR": self._scratch.name,
            "TZ": "UTC",
            "LC_ALL": "C.UTF-8",
        }
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [
                    home / "bin" / "python",
                    here / "driver.py",
                    json.dumps(options | SMALL | LOOPBACK),
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                cwd=self._scratch.name,
                env=os.environ | variables,
                process_group=0,
            )

    def use_warehouse(self, path: Path) -> None:
        """Makes a new Paimon catalog the current one. It caches no table, so sees new columns."""
        name = next(self._catalogs)
        self.rows(f"SET spark.sql.catalog.{name} = org.apache.paimon.spark.SparkCatalog")
        self.rows(f"SET spark.sql.catalog.{name}.warehouse = {path}")
        self.rows(f"SET `spark.sql.catalog.{name}.cache-enabled` = false")
        self.rows(f"USE {name}")

    def rows(self, statement: str) -> list[dict[str, Any]]:
        """Values are spelled as `silt sql --format jsonl` spells them, times with six digits."""
        assert self._process.stdin and self._process.stdout
        print(json.dumps(statement), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        if not line:
            raise RuntimeError(f"Spark has ended:\n{self._log.read_text()[-4000:]}")
        reply: list[dict[str, Any]] | str = json.loads(line)
        if isinstance(reply, str):
            raise RuntimeError(f"Spark failed on {statement}\n{reply}")
        return reply

    def close(self) -> None:
        os.killpg(self._process.pid, signal.SIGKILL)  # the driver and its JVM
        self._process.communicate()
        self._scratch.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
