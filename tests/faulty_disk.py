"""A directory whose file calls can be failed and recorded, by tests/drivers/faulty_disk.c."""

import ctypes
import errno
import mmap

from harness import ENVIRONMENT
from tools.environment import SILT

LIBRARY = SILT.parent.parent / "tests" / "libfaulty_disk.so"


class Control(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_int64)
        for name in ("calls", "fail_from", "fail_to", "error", "free_bytes", "failures")
    ]


class FaultyDisk:
    """Programs that are started with `env` see the faults under `root`, also those that are set
    while they run. The disk's own files go in the directory `scratch`, outside the root."""

    def __init__(self, root, scratch, journal=False):
        assert LIBRARY.exists(), "build the target unit_tests first"
        self.root = root
        control = scratch / "disk-control"
        control.write_bytes(bytes(Control(free_bytes=-1)))
        with control.open("r+b") as file:
            self.control = Control.from_buffer(mmap.mmap(file.fileno(), 0))
        self.env = {
            "LD_PRELOAD": str(LIBRARY),
            "ASAN_OPTIONS": ENVIRONMENT["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
            "SILT_DISK_ROOT": str(root),
            "SILT_DISK_CONTROL": str(control),
        }
        if journal:
            self.journal = scratch / "disk-journal"
            self.journal.write_bytes(b"")
            self.env["SILT_DISK_JOURNAL"] = str(self.journal)

    @property
    def calls(self):
        return self.control.calls

    @property
    def failures(self):
        """How many calls have been failed so far."""
        return self.control.failures

    def fail(self, nth, error=errno.EIO, lasting=False):
        """Fails the nth call from now, and if `lasting` all after it."""
        self.control.error = error
        self.control.fail_from = self.calls + nth
        self.control.fail_to = 2**62 if lasting else self.control.fail_from

    def fill(self, free_bytes=0):
        """After that many more bytes, writes and new names get ENOSPC. Removals free nothing."""
        self.control.free_bytes = free_bytes

    def mend(self):
        self.control.fail_to = 0
        self.control.free_bytes = -1
