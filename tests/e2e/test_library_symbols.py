"""What the shared library gives and takes."""

import re
import subprocess

from tools.environment import ROOT, SILT, prefix

LIBRARY = SILT.parent.parent / "lib" / "libsilt.so"


def inspect(tool, *flags):
    program = prefix("build") / "bin" / f"x86_64-conda-linux-gnu-{tool}"
    return subprocess.check_output([program, *flags, LIBRARY], text=True)


def symbols(which):
    return {line.split("@")[0] for line in inspect("nm", "-D", "-j", which).split()}


def test_it_exports_the_functions_of_its_header_and_nothing_else():
    header = (ROOT / "include" / "silt" / "silt.h").read_text()
    declared = set(re.findall(r"^SILT_API [^(]*?(silt_\w+)\(", header, re.MULTILINE))
    assert "silt_env_execute" in declared
    assert symbols("--defined-only") == declared
    assert "soname: [libsilt.so.0]" in inspect("readelf", "-d")


def test_it_has_no_means_to_print_exit_or_catch_signals():
    printing = "stdout stderr printf vprintf puts putchar perror _ZSt4cout _ZSt4cerr"
    forbidden = f"{printing} exit _exit quick_exit signal sigaction setlocale"
    assert "malloc" in symbols("--undefined-only") or "calloc" in symbols("--undefined-only")
    assert not symbols("--undefined-only") & set(forbidden.split())
