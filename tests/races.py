"""Collects ThreadSanitizer's reports from every process that a test starts, also a killed one.

DuckDB and Arrow are not instrumented, so the sanitizer sees their calls of malloc, memcpy and the
like, but not the atomic operations that order them. Its own suppressions match any frame of either
stack, and would hide a race in all code that DuckDB calls back. Here a report is excused only by
who makes each of the accesses.
"""

import functools
import re
import subprocess

from tools.environment import SILT, prefix

IS_WATCHED = SILT.parent.parent.name.endswith("tsan")

# The two parties of a race that is none, as patterns of a library's name or of a function's place.
ARROW = r"libarrow\.so|/include/arrow/"
COUNTING = r"^json_(in|de)cref at \S+/jansson\.h"
EXCUSES = [
    # It frees a task or a buffer once an atomic count of its users is zero.
    (r"libduckdb\.so", r"libduckdb\.so"),
    # Its memory manager is a static that one thread makes under a guard, and others use inline.
    (ARROW, ARROW),
    # jansson counts references atomically, after a plain read that looks for a constant's mark.
    (COUNTING, COUNTING),
    # DuckDB frees a scan's state once an atomic count of the query's tasks is zero.
    (r"^pass_free at", r"/(duck|table/read)/scan\.c"),
]

# These only act for their callers.
AGENTS = re.compile(r"libtsan\.so|libstdc\+\+\.so|/include/c\+\+/")
BACKGROUND = re.compile(r"  (Location is|Mutex M\d+ .*created|Thread T\d+ .*created|As if sync)")
FRAME = re.compile(r"^    #\d+ (\S+) (0x[0-9a-f]+)$", re.MULTILINE)


def options(folder):
    """Without symbols, which would cost each process seconds."""
    return (
        f"log_path={folder}/report exitcode=0 symbolize=0 atexit_sleep_ms=0 "
        "stack_trace_format='    #%n %m %o'"
    )


@functools.cache
def symbolizer(module):
    program = next((prefix("build") / "bin").glob("*addr2line"))
    command = [program, "--functions", "--inlines", "--demangle", "--pretty-print", "-e", module]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


@functools.cache
def places(module, offset):
    """The functions at an address of Silt's, innermost first, or else the library."""
    if not re.search(r"/(silt|feed_table|test_\w+|libsilt[^/]*)$", module):
        return [f"{module}+{offset}"]
    process = symbolizer(module)
    print(offset, "end", sep="\n", file=process.stdin, flush=True)
    lines = [process.stdout.readline()]
    while not lines[-1].startswith("??") or len(lines) == 1:
        lines.append(process.stdout.readline() or "??")
    return [line.strip() for line in lines[:-1]]


def party(stack):
    frames = (place for frame in FRAME.findall(stack) for place in places(*frame))
    return next((place for place in frames if not AGENTS.search(place)), "unknown")


def is_last_release(stack):
    """jansson frees a value once its atomic count is zero, so after every other holder's use."""
    (agent, offset), (caller, _) = [*FRAME.findall(stack), ("", "")][:2]
    if "libjansson.so" not in caller:
        return False
    program = next((prefix("build") / "bin").glob("*addr2line"))
    name = subprocess.check_output([program, "--functions", "-e", agent, offset], text=True)
    return name.split()[0].endswith("free")


def is_excused(report):
    stacks = [part for part in report.split("\n\n") if FRAME.search(part)]
    if stacks and is_last_release(stacks[0]):
        return True
    parties = [party(stack) for stack in stacks if not BACKGROUND.match(stack)]
    return len(parties) == 2 and any(
        re.search(one, x) and re.search(other, y)
        for one, other in EXCUSES
        for x, y in (parties, parties[::-1])
    )


def take_reports(folder):
    """Those that are not excused, with symbols."""
    reports = []
    for file in folder.glob("report.*"):
        text = re.sub(
            r"ThreadSanitizer: reported \d+ warnings", "", file.read_text(errors="replace")
        )
        reports += text.split("=" * 18 + "\n")
        file.unlink()
    return [
        FRAME.sub(lambda frame: "\n".join(f"    {p}" for p in places(*frame.groups())), report)
        for report in reports
        if report.strip() and not is_excused(report)
    ]
