"""Spells results as tables, for the terminal and in Markdown."""

from collections.abc import Sequence

from tools.bench.results import METRICS, Figure, Part, Work

Table = list[list[str]]


def number(value: float) -> str:
    """Three digits, or all of those before the point."""
    return f"{value:,.0f}" if abs(value) >= 99.95 or value == int(value) else f"{value:#.3g}"


def with_unit(digits: str, unit: str) -> str:
    return digits + (unit if unit in ("", "x", "%") else f" {unit}")


def amount(value: float, unit: str) -> str:
    return with_unit(number(value), unit)


def target(figure: Figure) -> str:
    for words, limit in (("at least", figure.at_least), ("at most", figure.at_most)):
        if limit is not None:
            return f"{words} {with_unit(f'{round(limit, 2):,g}', figure.unit)}"
    return ""


def costs(work: Work) -> Table:
    table = [["Program", "Runs", "Wall time", "CPU", "Peak memory"]]
    for program, runs in work.runs.items():
        cells = [program, str(len(runs))]
        for metric in METRICS:
            unit = "MiB" if metric == "peak_mib" else "s"
            values = [getattr(cost, metric) for cost in runs]
            spread = f" ({number(min(values))} to {number(max(values))})" if len(runs) > 1 else ""
            cells.append(amount(work.median(program, metric), unit) + spread)
        table.append(cells)
    return table


def judged(figure: Figure) -> list[str]:
    verdict = {None: "", True: "met", False: "missed"}[figure.is_met]
    return [figure.name, amount(figure.value, figure.unit), target(figure), verdict]


def figures(work: Work) -> Table:
    table = [["Figure", "Reached", "Target", ""], *map(judged, work.figures)]
    return table if any(row[2] for row in table[1:]) else [row[:2] for row in table]


def tables(work: Work) -> list[Table]:
    return [table for table in (costs(work), figures(work)) if len(table) > 1]


def text(work: Work) -> str:
    lines = [f"  {work.note}"] if work.note else []
    for table in tables(work):
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines += ["  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in table]
    return "\n".join(lines) + "\n"


def targets(parts: Sequence[Part]) -> Table:
    table = [["Work", "Figure", "Reached", "Target", ""]]
    for work in (work for part in parts for work in part.works):
        aimed = (figure for figure in work.figures if figure.is_met is not None)
        table += [["" if n else work.title, *judged(figure)] for n, figure in enumerate(aimed)]
    return table


def piped(table: Table) -> str:
    head, *rows = (f"| {' | '.join(row)} |" for row in table)
    return "\n".join([head, "|---" * len(table[0]) + "|", *rows])


def markdown(parts: Sequence[Part]) -> str:
    blocks = ["## Targets", piped(targets(parts))]
    for part in parts:
        blocks.append(f"## {part.name}")
        blocks.append(f"{part.machine}, scale {part.scale:g}. It took {part.seconds:.0f} s.")
        if part.error:
            blocks.append(f"**It ended early:** {part.error.splitlines()[0]}")
        for work in part.works:
            blocks += [f"### {work.title}", work.note, *map(piped, tables(work))]
    return "\n\n".join(filter(None, blocks)) + "\n"
