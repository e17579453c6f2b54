"""Charts as matplotlib figures. They show as PNGs, which nbval leaves out of its comparison."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Mapping
from html import escape
from io import BytesIO
from math import ceil, nan
from textwrap import fill
from typing import TYPE_CHECKING, Any

from affine_lessons.views.drawing import LETTER_WIDTH, LINE_HEIGHT, box
from affine_lessons.views.marks import CELL_HALF, COLOURS, MOST_LARGE_MARKERS, SHAPES
from affine_lessons.views.series import Plot, Series
from affine_lessons.views.view import FigureView, View

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PER_INCH = 84  # Pixels of a chart. At this scale its text is as large here as in its SVG.


def picture(figure: Figure, alt: str) -> View:
    """A matplotlib figure, for what `Chart` cannot draw. It is too slow for a widget.

    It sits on a white card, so that it reads in a dark theme too.
    """
    data = png(figure)
    html = f'<img src="data:image/png;base64,{data}" alt="{escape(alt)}" style="max-width:100%">'
    return FigureView(html, f"Figure: {alt}", lambda _: {"image/png": data})


def png(figure: Figure) -> str:
    """The figure as a PNG, in base 64."""
    file = BytesIO()
    figure.savefig(file, format="png", dpi=100, metadata={"Software": None})
    return b64encode(file.getvalue()).decode()


def figure(plot: Plot, footnote: str = "") -> Figure:
    from matplotlib.figure import Figure

    letters = int(plot.width / LETTER_WIDTH)
    title, footnote = fill(plot.title, letters - 9), fill(footnote, letters + 10)
    columns = max(1, letters // (max(map(len, ["", *plot.legend])) + 7))
    rows = len(f"{title}\n{footnote}".splitlines()) + ceil(len(plot.legend) / columns)
    height = plot.height + LINE_HEIGHT * rows + (20 if plot.x is None else 56)
    made = Figure(figsize=(plot.width / _PER_INCH, height / _PER_INCH), layout="constrained")
    axes = made.add_subplot()
    axes.set_title(_literal(title), size=11, weight="bold")
    _frame(axes, plot)
    handles = {each.label: _trace(axes, each, plot) for each in plot.series}
    if plot.legend:
        axes.legend(
            [handles[label] for label in plot.legend],
            [_literal(label) for label in plot.legend],
            loc="upper center",  # Under the chart, where it can hide no data.
            bbox_to_anchor=(0.5, 0),
            borderaxespad=0.5 if plot.x is None else 3.6,
            ncols=min(columns, len(plot.legend)),
            columnspacing=1,
            frameon=False,
        )
    if footnote:
        made.supxlabel(_literal(footnote), size=8.5, color="#555555")
    return made


def _frame(axes: Axes, plot: Plot) -> None:
    x_span, y_span = plot.spans()
    axes.set(xlim=tuple(map(float, x_span)), ylim=tuple(map(float, y_span)), axisbelow=True)
    _name(axes.xaxis, plot.x, plot.x_ticks if plot.x is not None else None)
    _name(axes.yaxis, plot.y, plot.y_ticks)
    for side, spine in axes.spines.items():
        spine.set_visible({"bottom": plot.x, "left": plot.y}.get(side) is not None)
    if not plot.has_cells:
        axes.grid(axis="y", alpha=0.3)


def _name(axis: Any, name: str | None, ticks: Mapping[float, str] | None) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_label_text(_literal(name or ""))
    if ticks or name is None:
        named = ticks or {}
        axis.set_ticks([float(at) for at in named], [_literal(text) for text in named.values()])
    else:
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5], integer=True, min_n_ticks=1))


def _trace(axes: Axes, series: Series, plot: Plot) -> Any:
    """Draw the series, and return what stands for it in the legend."""
    from matplotlib.collections import PolyCollection

    ink, points = COLOURS[series.colour], [(float(x), float(y)) for x, y in series.points]
    xs, ys = [x for x, _ in points], [y for _, y in points]
    style: dict[str, Any] = {"color": ink, "label": series.label}
    size = 7.0 if len(points) <= MOST_LARGE_MARKERS else 5.0
    match series.kind:
        case "segments":  # A `nan` lifts the pen.
            path = [(float(x), float(y)) for run in series.runs for x, y in (*run, (nan, nan))]
            return axes.plot([x for x, _ in path], [y for _, y in path], **style)[0]
        case "arrows":
            pen = {"arrowstyle": "->", "color": ink, "linewidth": 1.3, "shrinkA": 0, "shrinkB": 4}
            for start, end in zip(points[::2], points[1::2], strict=True):
                axes.annotate("", end, start, arrowprops=pen).set_in_layout(False)
            return axes.plot([], [], marker=">", markersize=4, **style)[0]
        case "bars":
            return axes.bar(xs, ys, alpha=0.35, **style)
        case "upright":
            return axes.axvline(xs[0], linestyle="--", **style)
        case "level":
            return axes.axhline(ys[0], linestyle="--", **style)
        case "note" | "node":
            frame = {"facecolor": "white", "edgecolor": ink} if series.kind == "node" else None
            return axes.text(
                *points[0], _literal(series.text), ha="center", va="center", bbox=frame
            )
        case "cells":
            squares = [
                box(x - CELL_HALF, y - CELL_HALF, x + CELL_HALF, y + CELL_HALF) for x, y in points
            ]
            axes.add_collection(PolyCollection(squares, facecolor=ink, alpha=0.25), autolim=False)
            (left, right), (low, high) = axes.get_xlim(), axes.get_ylim()
            size = min(7, 0.4 * plot.width / (right - left), 0.4 * plot.height / (high - low))
    if series.colour == "blue":  # A dot shows through the other shapes, which are outlines.
        style |= {"markeredgewidth": 0}
    else:
        style |= {"markerfacecolor": "none", "markeredgewidth": 1.4}
    shape = SHAPES[series.colour]
    return axes.plot(xs, ys, linestyle="", marker=shape, markersize=size, **style)[0]


def _literal(text: str) -> str:
    """Keep matplotlib from reading a pair of dollar signs as a formula."""
    return text.replace("$", r"\$")
