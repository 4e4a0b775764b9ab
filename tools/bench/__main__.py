"""Measures Silt beside its peers, and checks each result."""

import argparse
import re
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools.bench import (
    chart,
    following,
    growth,
    library,
    memory,
    queries,
    round_trips,
    streaming,
    syncs,
    tables,
    tpch,
)
from tools.bench.measure import CORES, BenchError
from tools.bench.results import Part
from tools.bench.setting import Bench
from tools.bench.shapes import ORDERS, UUID, WIDE
from tools.environment import ROOT

PARTS: dict[str, Callable[[Bench], None]] = {
    "sync": partial(syncs.run, shape=ORDERS),
    "sync-wide": partial(syncs.run, shape=WIDE),
    "sync-uuid": partial(syncs.run, shape=UUID),
    "library": partial(library.run, shape=ORDERS),
    "library-wide": partial(library.run, shape=WIDE),
    "library-uuid": partial(library.run, shape=UUID),
    "tiny": queries.tiny,
    "tpch": tpch.run,
    "following": following.run,
    "growth": growth.of_library,
    "growth-sync": growth.of_sync,
    "streaming": streaming.run,
    "tables": memory.many_tables,
    "transaction": memory.large_transaction,
    "requests": round_trips.run,
}
ON_REQUEST = ["growth-sync"]  # MySQL takes many minutes to make its input


def part_names(text: str) -> list[str]:
    names = text.split(",")
    if unknown := set(names) - set(PARTS):
        raise argparse.ArgumentTypeError(f"no part is named {', '.join(sorted(unknown))}")
    return names


def parse_arguments() -> argparse.Namespace:
    usual = [name for name in PARTS if name not in ON_REQUEST]
    epilog = f"parts: {', '.join(usual)}; with --only, also {', '.join(ON_REQUEST)}"
    parser = argparse.ArgumentParser(description=__doc__, epilog=epilog)
    add = parser.add_argument
    add("--only", type=part_names, default=usual, metavar="PART,...", help="run these")
    add("--skip", type=part_names, default=[], metavar="PART,...", help="leave these out")
    add("--scale", type=float, default=1, help="multiplies the sizes")
    add("--repeats", type=int, help="runs of each program, in place of each work's own number")
    add("--no-peers", action="store_true", help="run Silt alone")
    add("--results", type=Path, default=ROOT / "build" / "bench", help="where to keep them")
    add("--keep", type=Path, metavar="FOLDER", help="leave each part's inputs and tables there")
    add("--report", action="store_true", help="measure nothing, and report what is kept")
    return parser.parse_args()


def machine() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{CORES} cores of {processor[1] if processor else 'a processor'}"


def run_part(name: str, arguments: argparse.Namespace) -> Part:
    part, start = Part(name, machine(), arguments.scale), time.monotonic()
    try:
        with tempfile.TemporaryDirectory(
            prefix=f"silt-bench-{name}-", dir=arguments.keep, delete=not arguments.keep
        ) as directory:
            PARTS[name](Bench(part, Path(directory), arguments.repeats, not arguments.no_peers))
    except Exception as error:
        part.error = str(error) or repr(error)
        reason = part.error if isinstance(error, BenchError) else traceback.format_exc()
        print(f"error: {name}: {reason}", file=sys.stderr)
    part.seconds = time.monotonic() - start
    part.save(arguments.results)
    print(f"The part '{name}' took {part.seconds:.0f} s.\n", flush=True)
    return part


def report(directory: Path) -> None:
    """Of every part that has results there, from this run or an earlier one."""
    paths = (directory / f"{name}.json" for name in PARTS)
    parts = [Part.load(path) for path in paths if path.exists()]
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "results.md").write_text(tables.markdown(parts))
    (directory / "ratios.svg").write_text(chart.svg(chart.bars(parts)))
    print(f"The results are in {directory}.")


def main() -> None:
    arguments = parse_arguments()
    names = [] if arguments.report else [n for n in arguments.only if n not in arguments.skip]
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    print(f"{machine()}. Figures are medians, with their range.\n")
    failed = [name for name in names if run_part(name, arguments).error]
    report(arguments.results)
    if failed:
        sys.exit(f"error: these parts failed: {', '.join(failed)}")


main()
