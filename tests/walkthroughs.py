"""The files in examples/, with nothing changed but the server and the warehouse."""

import shlex
import subprocess

from store_harness import as_sql
from tools.environment import ROOT

EXAMPLES = ROOT / "examples"


def example(name, server=None, lake=None):
    text = (EXAMPLES / name).read_text()
    if server:
        text = text.replace("3306", str(server.port)).replace("change-me", server.password)
    if lake:
        option = f"'warehouse' = '{lake.path}'{as_sql(lake.options)}"
        flags = shlex.join(["--warehouse", str(lake.path), *lake.flags])
        text = text.replace("'warehouse' = 'lake'", option).replace("--warehouse lake", flags)
    return text


def run_in_mysql(server, name):
    subprocess.run(server.client(), input=example(name), text=True, check=True)


def fresh_source(server, database, name):
    server.execute(f"DROP DATABASE IF EXISTS {database}")
    run_in_mysql(server, name)
    yield server
    server.execute(f"DROP DATABASE {database}")
