"""Finds the program under test and the pinned environments."""

import functools
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SILT = Path(os.environ.get("SILT_BIN", ROOT / "build" / "bin" / "silt"))


@functools.cache
def prefix(name: str) -> Path:
    """The directory of the environment that env/ has under NAME, set up on first use."""
    command = [str(ROOT / "scripts" / "env.sh"), name]
    return Path(subprocess.check_output(command, text=True).strip())
