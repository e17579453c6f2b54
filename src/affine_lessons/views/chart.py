"""Charts of whole numbers in the house style: a matplotlib figure, or SVG inside a widget."""

from __future__ import annotations

from collections.abc import Iterable
from importlib.util import find_spec
from itertools import groupby
from typing import TYPE_CHECKING, Self

from affine_lessons.views import plots
from affine_lessons.views.chart_svg import draw
from affine_lessons.views.drawing import Point
from affine_lessons.views.marks import Colour
from affine_lessons.views.series import Kind, Plot, Series
from affine_lessons.views.view import Bundle, FigureView, View, show, still

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Data = Iterable[tuple[float, float | None]]  # A `None` is a value that is undefined.


class Chart(Plot):
    """A figure. Each method adds to it and returns it; a `label` puts an entry in the legend.

    `x` and `y` name the axes; an axis with no name is not drawn. `alt` tells a reader who cannot
    see the figure what it shows. A range is widened if the data needs it, and ticks can be named.
    """

    def points(self, data: Data, label: str = "", colour: Colour = "blue") -> Self:
        """A marker at each `(x, y)`."""
        return self._add("points", [_defined(data)], colour, label)

    def line(self, data: Data, label: str = "", colour: Colour = "blue") -> Self:
        """Markers joined by a line, which breaks where `y` is `None`."""
        data = list(data)
        runs = [_defined(run) for _, run in groupby(data, key=lambda point: point[1] is None)]
        return self.segments(runs, colour=colour).points(data, label, colour)

    def segments(
        self, runs: Iterable[Iterable[Point]], label: str = "", colour: Colour = "grey"
    ) -> Self:
        """A plain line through each run of points: the edges of a tree, or a staircase."""
        return self._add("segments", runs, colour, label)

    def arrows(
        self, pairs: Iterable[tuple[Point, Point]], label: str = "", colour: Colour = "grey"
    ) -> Self:
        """An arrow from the first point of each pair to the second."""
        return self._add("arrows", pairs, colour, label)

    def bars(self, data: Data, label: str = "", colour: Colour = "blue") -> Self:
        """A bar from zero up to each `(x, y)`, with a marker on top."""
        tops = _defined(data)
        return self._add("bars", [tops], colour).points(tops, label, colour)

    def cells(self, places: Iterable[Point], label: str = "", colour: Colour = "blue") -> Self:
        """A tinted unit square at each `(x, y)`. Call it once for each kind of cell in a map."""
        return self._add("cells", [places], colour, label)

    def guide(
        self,
        *,
        x: float | None = None,
        y: float | None = None,
        label: str = "",
        colour: Colour = "grey",
    ) -> Self:
        """A dashed line right across the chart, at this `x` or this `y`."""
        if y is not None:
            self._add("level", [[(0, y)]], colour, label)
        return self if x is None else self._add("upright", [[(x, 0)]], colour, label)

    def note(self, at: Point, text: str, frame: Colour | None = None) -> Self:
        """Text centred on a point. With a `frame` it hides what is behind it, as a tree's node."""
        self.series.append(Series("node" if frame else "note", [[at]], frame or "grey", text=text))
        return self

    def figure(self) -> Figure:
        """The chart as a new matplotlib figure, to restyle and save."""
        return plots.figure(self)

    def _add(
        self, kind: Kind, runs: Iterable[Iterable[Point]], colour: Colour, label: str = ""
    ) -> Self:
        self.series.append(Series(kind, [run for run in map(list, runs) if run], colour, label))
        return self

    def __repr__(self) -> str:
        return show(self).text

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return still(show(self))


def _defined(data: Data) -> list[Point]:
    return [(x, y) for x, y in data if y is not None]


@show.register
def _show_chart(chart: Chart) -> View:
    drawing = draw(chart)

    def image(footnote: str) -> Bundle:
        if find_spec("matplotlib") is None:  # As in a browser.
            return {"image/svg+xml": drawing.as_file(footnote)}
        return {"image/png": plots.png(plots.figure(chart, footnote))}

    return FigureView(drawing.inline(), f"Figure: {drawing.alt}", image)
