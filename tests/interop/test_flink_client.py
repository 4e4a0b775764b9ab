"""Flink's own SQL client, in gateway mode, against `silt serve`."""

import functools
import os
import re
from pathlib import Path

from serve_harness import Service
from shell_harness import Piped
from tools import flink
from tools.environment import prefix
from tools.flink.gateway import QUICK_START
from tools.flink.paimon import maven_jars

TOKEN = "a-token-for-these-tests"


@functools.cache
def class_path():
    package = prefix("flink") / "lib/python3.12/site-packages/pyflink"
    jars = [
        *sorted(package.glob("lib/*.jar")),
        *package.glob("opt/flink-sql-client-*.jar"),
        *maven_jars(Path(flink.__file__).with_name("gateway.pom.xml")),
    ]
    return os.pathsep.join(map(str, jars))


def client(service, folder, *args, token=TOKEN):
    (folder / "config.yaml").write_text("parallelism.default: 1\n")
    java = [prefix("flink") / "bin/java", *QUICK_START, "-Dfile.encoding=UTF-8"]
    java += [
        f"-Duser.home={folder}",
        "-cp",
        class_path(),
        "org.apache.flink.table.client.SqlClient",
    ]
    env = {
        "FLINK_CONF_DIR": str(folder),
        "FLINK_REST_CLIENT_HEADERS": f"Authorization:Bearer {token}",
        "TERM": "dumb",
    }
    return Piped("gateway", "--endpoint", service.url, *args, program=java, env=env)


def cells(text):
    lines = re.findall(r"^\|(.*)\|$", text, re.MULTILINE)
    return [tuple(cell.strip() for cell in line.split("|")) for line in lines]


def test_a_session_of_flinks_client(lake, tmp_path):
    init = tmp_path / "init.sql"
    init.write_text("USE CATALOG paimon;\nSET 'sql-client.execution.result-mode' = 'tableau';\n")
    with Service(lake, tmp_path, token=TOKEN) as service:
        with client(service, tmp_path, "-i", init) as shell:

            def run(statements, until):
                start = len(shell.out)
                shell.send(statements + "\n")
                shell.until(lambda: until in shell.out[start:], until, timeout=180)
                return shell.out[start:]

            shown = run(
                """CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, s STRING, p DECIMAL(5, 2),
                    m MAP<INT, STRING>, ts TIMESTAMP_LTZ(3));
                CREATE TABLE copy (id INT PRIMARY KEY NOT ENFORCED);
                SET 'execution.runtime-mode' = 'batch';
                SET 'no.such.setting' = 'gives a page with warnings';
                INSERT INTO t VALUES
                    (1, 'tea', 1.5, MAP[1, 'a'], TIMESTAMP '2024-07-01 12:00:00.5'),
                    (2, NULL, NULL, NULL, NULL);
                SELECT * FROM t ORDER BY id;""",
                "2 rows in set",
            )
            assert cells(shown) == [
                ("id", "s", "p", "m", "ts"),
                ("1", "tea", "1.50", "{1=a}", "2024-07-01 12:00:00.500"),
                ("2", *["<NULL>"] * 4),
            ]
            assert "ERROR" not in shown

            shown = run("SELECT di FROM t;", "did you mean `id`")
            assert "line 1, column 8: there is no column `di`" in shown

            shown = run(
                """RESET 'execution.runtime-mode';
                SELECT k, COUNT(*) AS n FROM (VALUES ('a'), ('a')) AS v (k) GROUP BY k;""",
                "Received a total of 3 rows",
            )
            assert cells(shown)[1:] == [("+I", "a", "1"), ("-U", "a", "1"), ("+U", "a", "2")]

            shown = run(
                """SET 'pipeline.name' = 'follow';
                SET 'execution.checkpointing.interval' = '100 ms';
                EXECUTE STATEMENT SET BEGIN
                INSERT INTO copy SELECT id FROM t;
                END;""",
                "Job ID: ",
            )
            job = re.search(r"Job ID: (\w+)", shown)[1]
            service.until(lambda: lake.values("SELECT COUNT(*) FROM copy") == [(2,)], "the copy")
            assert cells(run("SHOW JOBS;", "1 row in set"))[1][:3] == (job, "follow", "RUNNING")
            shown = run(f"STOP JOB '{job}';\nSHOW JOBS;", "1 row in set")
            assert cells(shown)[1][:3] == (job, "follow", "CANCELED")
            assert ("id", "INT") in [row[:2] for row in cells(run("DESCRIBE t;", "rows in set"))]

            run("SELECT id FROM t WHERE id > 2;", "| op |")
            lake.sql("INSERT INTO t (id) VALUES (77)")
            shell.until(lambda: ("+I", "77") in cells(shell.out), "the change")

        with client(service, tmp_path, token="not-the-token-at-all") as shell:
            assert shell.process.wait(180) != 0
            assert re.search("RestClientException: .*token", shell.err), shell.err
        service.running.stop()  # with the query that the first client has left open
