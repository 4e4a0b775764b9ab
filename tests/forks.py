"""Runs the program thousands of times, as forks of one start: see tests/drivers/fork_server.c."""

import os
import subprocess
import tempfile
from pathlib import Path

from harness import environment
from tools.environment import SILT

BUILD = SILT.parent.parent


class Forks:
    """Every run is a new process, with the environment `env` of a faulty disk."""

    def __init__(self, env):
        self.env, self.folder = env, tempfile.TemporaryDirectory()
        own = {
            "LD_PRELOAD": f"{BUILD}/tests/libfork_server.so:{env['LD_PRELOAD']}",
            "SILT_FORK_FILES": self.folder.name,
            "SILT_FORK_LIBRARY": f"{BUILD}/lib/silt/libduckdb.so",
        }
        pipe = subprocess.PIPE
        self.server = subprocess.Popen([SILT], stdin=pipe, stdout=pipe, env=environment(env | own))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.communicate()
        self.folder.cleanup()

    def __call__(self, *args, stdin=""):
        """It may fail with an error, but in no other way."""
        files = [Path(self.folder.name, name) for name in "012"]
        for file in files:
            file.unlink(missing_ok=True)
        files[0].write_text(stdin)
        self.server.stdin.write("".join(f"{word}\0" for word in (SILT, *args, "")).encode())
        self.server.stdin.flush()
        status = os.waitstatus_to_exitcode(int(self.server.stdout.readline()))
        out, err = (file.read_text(errors="replace") for file in files[1:])
        assert status == 0 or (status == 1 and "error:" in err), f"status {status}: {err}"
        return subprocess.CompletedProcess(args, status, out, err)
