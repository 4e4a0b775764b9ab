"""Draws every ratio to a peer as a bar, in SVG."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

from tools.bench.results import Part
from tools.bench.tables import amount

# There is no background, and these colours can be read on white and on black.
TEXT, MET, MISSED = "#767d86", "#2f81d6", "#d9730d"
PEER_LEFT, PLOT_LEFT, PLOT_WIDTH, WIDTH, TOP, ROW = 390, 635, 290, 985, 50, 22
TICKS = [0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 1000]


@dataclass
class Bar:
    """Both numbers are the peer's cost over Silt's."""

    work: str
    beside: str
    ratio: float
    target: float | None


def bars(parts: Iterable[Part]) -> list[Bar]:
    found = []
    for work in (work for part in parts for work in part.works):
        for figure in (figure for figure in work.figures if figure.peer):
            beside = f"{figure.peer}, {figure.name.partition(',')[0]}"
            if figure.at_most:
                found.append(Bar(work.title, beside, 1 / figure.value, 1 / figure.at_most))
            else:
                found.append(Bar(work.title, beside, figure.value, figure.at_least))
    return found


def text(x: float, y: float, words: str, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{more}>{escape(words)}</text>'


def line(x: float, top: float, bottom: float, more: str) -> str:
    return f'<path d="M{x:.1f} {top}V{bottom}" stroke="{TEXT}" {more}/>'


def svg(rows: list[Bar]) -> str:
    values = [1, 3, *(bar.ratio for bar in rows), *(bar.target or 1 for bar in rows)]
    low, high, bottom = min(values) / 1.2, max(values), TOP + ROW * len(rows)

    def place(ratio: float) -> float:
        return PLOT_LEFT + PLOT_WIDTH * math.log(ratio / low) / math.log(high / low)

    title = "The peer's cost over Silt's. A mark is the target, and orange has missed it."
    shapes = [f"<title>{title}</title>", text(0, 16, title, ' font-weight="bold"')]
    for tick in (tick for tick in TICKS if low <= tick <= high):
        shapes.append(line(place(tick), TOP, bottom, f'opacity="{1 if tick == 1 else 0.25}"'))
        shapes.append(text(place(tick), TOP - 6, f"{tick:g}x", ' text-anchor="middle"'))
    for number, bar in enumerate(rows):
        top = TOP + ROW * number
        if number == 0 or bar.work != rows[number - 1].work:
            shapes.append(text(0, top + 15, bar.work))
        left, right = sorted([place(1), place(bar.ratio)])
        colour = MISSED if bar.ratio < (bar.target or 0) else MET
        shapes += [
            text(PEER_LEFT, top + 15, bar.beside),
            f'<path d="M{left:.1f} {top + 5}H{right:.1f}v12H{left:.1f}z" fill="{colour}"/>',
            text(WIDTH, top + 15, amount(bar.ratio, "x"), ' text-anchor="end" font-weight="bold"'),
        ]
        if bar.target:
            shapes.append(line(place(bar.target), top + 1, top + ROW - 1, 'stroke-width="3"'))
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 4}" role="img" '
        f'width="{WIDTH}" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{TEXT}">'
    )
    return "\n".join([head, *shapes, "</svg>\n"])
