import os
import signal
import subprocess
import sys
from pathlib import Path

from harness import environment
from tools.environment import ROOT


def start_demo(scratch):
    return subprocess.Popen(
        [sys.executable, "-m", "tools.demo"],
        cwd=ROOT,
        env=environment({"TMPDIR": str(scratch)}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def assert_nothing_is_left(scratch):
    assert list(scratch.iterdir()) == []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            assert str(scratch).encode() not in file.read_bytes()
        except (FileNotFoundError, ProcessLookupError):
            continue


def test_the_demo_shows_each_change_and_cleans_up(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("d")  # short, since it will hold a socket
    demo = start_demo(scratch)
    output = demo.communicate()[0]
    assert demo.returncode == 0, output
    tables = [line for line in output.splitlines() if line.startswith("|")]
    for shown in ("999999", "100.00", "rail", "5-LOW"):
        assert any(shown in line for line in tables), output
    assert_nothing_is_left(scratch)


def test_ctrl_c_cleans_up(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("d")
    demo = start_demo(scratch)
    assert any(line.startswith("3.") for line in demo.stdout)
    os.killpg(demo.pid, signal.SIGINT)
    output = demo.communicate()[0]
    assert demo.returncode == 130, output
    assert "Traceback" not in output
    assert_nothing_is_left(scratch)
