"""A wall clock that can be set, and a pause at a chosen call, by tests/drivers/faulty_time.c."""

import ctypes
import mmap
import tempfile

from harness import ENVIRONMENT
from tools.environment import SILT

LIBRARY = SILT.parent.parent / "tests" / "libfaulty_time.so"


class Control(ctypes.Structure):
    _fields_ = [
        ("offset_s", ctypes.c_int64),
        ("opens_left", ctypes.c_int64),
        ("pattern", ctypes.c_char * 64),
    ]


class FaultyTime:
    """For the programs that are started with `env`, also while they run."""

    def __init__(self, scratch):
        assert LIBRARY.exists(), "build the target unit_tests first"
        with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as file:
            file.truncate(ctypes.sizeof(Control))
            self.control = Control.from_buffer(mmap.mmap(file.fileno(), 0))
        self.env = {
            "LD_PRELOAD": str(LIBRARY),
            "ASAN_OPTIONS": ENVIRONMENT["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
            "SILT_TIME_CONTROL": file.name,
        }

    def set_clock(self, offset_s):
        """To so many seconds after the true time."""
        self.control.offset_s = offset_s

    def pause_at(self, nth, pattern=""):
        """SIGSTOP comes just before the nth opening from now of a path that has the pattern."""
        self.control.pattern = pattern.encode()
        self.control.opens_left = nth
