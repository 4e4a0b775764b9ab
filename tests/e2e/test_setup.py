"""scripts/env.sh on a machine with no package manager, with a stand-in for curl."""

import shutil
import subprocess

from tools.environment import ROOT

TOOLS = ["bash", "dirname", "uname", "sha256sum", "cut", "mkdir", "flock", "rm"]


def test_a_download_with_the_wrong_checksum_is_never_run(tmp_path):
    programs, cache = tmp_path / "bin", tmp_path / "cache"
    programs.mkdir()
    for name in TOOLS:
        (programs / name).symlink_to(shutil.which(name))
    curl = programs / "curl"
    curl.write_text('#!/bin/sh\nwhile [ "$1" != --output ]; do shift; done\necho "exit 0" >"$2"\n')
    curl.chmod(0o755)

    result = subprocess.run(
        [ROOT / "scripts" / "env.sh", "lint"],
        env={"PATH": str(programs), "SILT_CACHE_DIR": str(cache)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "wrong checksum" in result.stderr
    assert list(cache.glob("micromamba*")) == []
