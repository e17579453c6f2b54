"""A chart as paths and labels, quick enough to redraw as a slider moves."""

from __future__ import annotations

from collections.abc import Mapping
from textwrap import wrap

from affine_lessons.views.axes import Axis, ticks
from affine_lessons.views.drawing import (
    INK,
    LETTER_WIDTH,
    LINE_HEIGHT,
    PAPER,
    Drawing,
    Label,
    Path,
    box,
)
from affine_lessons.views.marks import CELL_HALF, COLOURS, MOST_LARGE_MARKERS, arrow, markers
from affine_lessons.views.series import Plot, Series

_BOLD_LETTER_WIDTH = 8.5

Items = list[Path | Label]


def draw(plot: Plot) -> Drawing:
    title = wrap(plot.title, int(plot.width / _BOLD_LETTER_WIDTH))
    items: Items = [
        Label(plot.width / 2, 12 + row * LINE_HEIGHT, line, bold=True)
        for row, line in enumerate(title)
    ]
    top = 10 + len(title) * LINE_HEIGHT
    x_span, y_span = plot.spans()
    y = Axis(*y_span, start=top + plot.height, end=top)
    y_ticks = plot.y_ticks or ({} if plot.y is None else ticks(*y_span, plot.height // 20))
    left = 14 + (20 if plot.y else 0) + LETTER_WIDTH * max(map(len, ["", *y_ticks.values()]))
    x = Axis(*x_span, start=left, end=plot.width - 14)
    widest = max(len(str(round(end))) for end in x_span) * LETTER_WIDTH + 10
    x_ticks = plot.x_ticks or ticks(*x_span, int((x.end - x.start) / widest))
    items += _x_axis(plot, x, y, x_ticks) + _y_axis(plot, x, y, y_ticks)
    items += [item for series in plot.series for item in _marks(series, x, y)]
    legend, bottom = _legend(plot, y.start + (0 if plot.x is None else 40))
    return Drawing(plot.width, round(bottom + 6), items + legend, f"{plot.title}. {plot.alt}")


def _marks(series: Series, x: Axis, y: Axis) -> Items:
    runs = [[(x(a), y(b)) for a, b in run] for run in series.runs]
    placed, ink = [point for run in runs for point in run], COLOURS[series.colour]
    match series.kind:
        case "points":
            return [markers(placed, series.colour, 5 if len(placed) <= MOST_LARGE_MARKERS else 3.5)]
        case "segments":
            return [Path(runs, ink, width=1.5)]
        case "arrows":
            return [
                Path([part for start, end in runs for part in arrow(start, end)], ink, width=1.5)
            ]
        case "bars":
            bars = [box(x(a - 0.4), y(b), x(a + 0.4), y(0)) for a, b in series.points]
            return [Path(bars, fill=ink, opacity=0.35)]
        case "cells":
            wide, high = x(CELL_HALF) - x(0), y(0) - y(CELL_HALF)
            squares = [box(a - wide, b + high, a + wide, b - high) for a, b in placed]
            radius = min(5, round(min(x(1) - x(0), y(0) - y(1)) / 4, 1))
            return [Path(squares, fill=ink, opacity=0.25), markers(placed, series.colour, radius)]
    ((a, b),) = placed
    match series.kind:
        case "upright":
            return [Path([[(a, y.start), (a, y.end)]], ink, width=1.5, dashed=True)]
        case "level":
            return [Path([[(x.start, b), (x.end, b)]], ink, width=1.5, dashed=True)]
        case "node":
            half = len(series.text) * LETTER_WIDTH / 2 + 6
            frame = Path([box(a - half, b - 11, a + half, b + 11)], ink, PAPER, width=1.5)
            return [frame, Label(a, b, series.text)]
    return [Label(a, b, series.text)]


def _x_axis(plot: Plot, x: Axis, y: Axis, named: Mapping[float, str]) -> Items:
    if plot.x is None:
        return []
    stubs = [[(x(value), y.start), (x(value), y.start + 4)] for value in named]
    return [
        Path([[(x.start, y.start), (x.end, y.start)], *stubs], INK, opacity=0.6),
        *(Label(x(value), y.start + 14, name) for value, name in named.items()),
        Label((x.start + x.end) / 2, y.start + 32, plot.x),
    ]


def _y_axis(plot: Plot, x: Axis, y: Axis, named: Mapping[float, str]) -> Items:
    rules = [[(x.start, y(value)), (x.end, y(value))] for value in named]
    return [
        *([] if plot.has_cells else [Path(rules, INK, opacity=0.13)]),
        *(Label(x.start - 6, y(value), name, "end") for value, name in named.items()),
        *([Label(12, (y.start + y.end) / 2, plot.y, upright=False)] if plot.y else []),
    ]


def _legend(plot: Plot, top: float) -> tuple[Items, float]:
    """The legend goes under the chart, where it can hide no data. Also returns its bottom."""
    items: Items = []
    left: float = plot.width
    for label, series in plot.legend.items():
        width = 36 + len(label) * LETTER_WIDTH
        if left + width > plot.width:
            left, top = 14, top + 22
        items += [_sample(series, left + 8, top - 7), Label(left + 22, top - 7, label, "start")]
        left += width
    return items, top


def _sample(series: Series, x: float, y: float) -> Path:
    ink = COLOURS[series.colour]
    match series.kind:
        case "segments" | "level":
            return Path([[(x - 8, y), (x + 8, y)]], ink, width=1.5, dashed=series.kind == "level")
        case "upright":
            return Path([[(x, y - 8), (x, y + 8)]], ink, width=1.5, dashed=True)
        case "arrows":
            return Path(arrow((x - 8, y), (x + 8, y), 0), ink)
    return markers([(x, y)], series.colour)
