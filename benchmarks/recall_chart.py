"""Draws the curves of recall.py as SVG."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

WIDTH, HEIGHT = 720, 420
LEFT, RIGHT, TOP, BOTTOM = 60, 690, 50, 365
HISTORY_TICKS = (1, 2, 5, 10, 20, 50)
RECALL_TICKS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#009e73", "#e69f00", "#d55e00")
TITLE = "Real bugs re-created in projects that the rules never saw"


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[tuple[float, float]]  # histories, recall


def x_of(histories: float) -> float:
    share = math.log(max(histories, 1), HISTORY_TICKS[-1])
    return round(LEFT + share * (RIGHT - LEFT), 1)


def y_of(recall: float) -> float:
    return round(BOTTOM - recall / RECALL_TICKS[-1] * (BOTTOM - TOP), 1)


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#333") -> str:
    place = f'x="{x:g}" y="{y:g}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}">{escape(words)}</text>'


def axes() -> Iterator[str]:
    for recall in RECALL_TICKS:
        yield f'<path d="M{LEFT} {y_of(recall)}H{RIGHT}" stroke="#e4e4e4"/>'
        yield text(LEFT - 12, y_of(recall) + 4, f"{recall:.0%}", "end")
    for histories in HISTORY_TICKS:
        yield text(x_of(histories), BOTTOM + 20, str(histories))
    yield text(
        (LEFT + RIGHT) / 2, BOTTOM + 42, "Histories that the rules were mined from (log scale)"
    )
    yield f'<g font-size="16" font-weight="bold">{text(LEFT, 28, TITLE, "start")}</g>'


def plotted(index: int, series: Series) -> Iterator[str]:
    colour, legend = COLOURS[index], BOTTOM - 14 - 18 * index
    corners = " ".join(f"{x_of(histories)},{y_of(recall)}" for histories, recall in series.points)
    yield f'<polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="2"/>'
    for histories, recall in series.points:
        yield f'<circle cx="{x_of(histories)}" cy="{y_of(recall)}" r="4" fill="{colour}"/>'
        yield text(x_of(histories) + 8, y_of(recall) - 9, f"{recall:.1%}", colour=colour)
    yield f'<circle cx="{LEFT + 12}" cy="{legend - 4}" r="4" fill="{colour}"/>'
    yield text(LEFT + 22, legend, series.name, "start")


def chart(all_series: Sequence[Series]) -> str:
    font = 'font-family="sans-serif" font-size="13"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" {font}>',
        f"<title>{TITLE}</title>",
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        *axes(),
        *(line for index, series in enumerate(all_series) for line in plotted(index, series)),
        "</svg>",
    ]
    return "\n".join(lines) + "\n"
