"""Charts of whole numbers in the house style, quick enough to redraw as a slider moves."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from itertools import groupby
from textwrap import wrap
from typing import Self

from affine_lessons.views.axes import Axis, span, ticks
from affine_lessons.views.drawing import (
    INK,
    LETTER_WIDTH,
    LINE_HEIGHT,
    PAPER,
    Drawing,
    Label,
    Path,
    Point,
    box,
)
from affine_lessons.views.marks import COLOURS, Colour, arrow, markers
from affine_lessons.views.view import Bundle, View, show, still

Items = list[Path | Label]
Layer = Callable[[Axis, Axis], Items]  # Drawn last, once all the data has fixed the axes.
Data = Iterable[tuple[float, float | None]]  # A `None` is a value that is undefined.

_WIDTH = 460  # Narrow enough for the text to stay legible on a phone.


@dataclass(repr=False, eq=False)
class Chart:
    """A figure. Each method adds to it and returns it; a `label` puts an entry in the legend.

    `x` and `y` name the axes; an axis with no name is not drawn. `alt` tells a reader who cannot
    see the figure what it shows. A range is widened if the data needs it, and ticks can be named.
    """

    title: str
    _: KW_ONLY
    x: str | None
    y: str | None
    alt: str
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    x_ticks: Mapping[float, str] | None = None
    y_ticks: Mapping[float, str] | None = None
    height: int = 200
    _layers: list[Layer] = field(default_factory=list, init=False)
    _xs: list[float] = field(default_factory=list, init=False)
    _ys: list[float] = field(default_factory=list, init=False)
    _legend: dict[str, Callable[[float, float], Path]] = field(default_factory=dict, init=False)
    _has_cells: bool = field(default=False, init=False)

    def points(self, data: Data, label: str = "", colour: Colour = "blue") -> Self:
        """A marker at each `(x, y)`."""
        points = [(a, b) for a, b in data if b is not None]

        def draw(x: Axis, y: Axis) -> Items:
            radius = 5 if len(points) <= 30 else 3.5
            return [markers([(x(a), y(b)) for a, b in points], colour, radius)]

        self._key(label, lambda x, y: markers([(x, y)], colour))
        return self._add(draw, points)

    def line(self, data: Data, label: str = "", colour: Colour = "blue") -> Self:
        """Markers joined by a line, which breaks where `y` is `None`."""
        data = list(data)
        groups = groupby(data, key=lambda point: point[1] is None)
        runs = [[(a, b) for a, b in group if b is not None] for _, group in groups]
        return self.segments(filter(None, runs), colour=colour).points(data, label, colour)

    def segments(
        self, runs: Iterable[Iterable[Point]], label: str = "", colour: Colour = "grey"
    ) -> Self:
        """A plain line through each run of points: the edges of a tree, or a staircase."""
        lines = [list(run) for run in runs]

        def draw(x: Axis, y: Axis) -> Items:
            placed = [[(x(a), y(b)) for a, b in line] for line in lines if line]
            return [Path(placed, COLOURS[colour], width=1.5)]

        self._key(label, lambda x, y: Path([[(x - 8, y), (x + 8, y)]], COLOURS[colour], width=1.5))
        return self._add(draw, [point for line in lines for point in line])

    def arrows(
        self, pairs: Iterable[tuple[Point, Point]], label: str = "", colour: Colour = "grey"
    ) -> Self:
        """An arrow from the first point of each pair to the second."""
        ends = list(pairs)

        def draw(x: Axis, y: Axis) -> Items:
            placed = [arrow((x(a), y(b)), (x(c), y(d))) for (a, b), (c, d) in ends]
            return [Path([run for runs in placed for run in runs], COLOURS[colour], width=1.5)]

        self._key(label, lambda x, y: Path(arrow((x - 8, y), (x + 8, y), 0), COLOURS[colour]))
        return self._add(draw, [point for pair in ends for point in pair])

    def bars(self, data: Data, label: str = "", colour: Colour = "blue") -> Self:
        """A bar from zero up to each `(x, y)`, with a marker on top."""
        tops = [(a, b) for a, b in data if b is not None]

        def draw(x: Axis, y: Axis) -> Items:
            bars = [box(x(a - 0.4), y(b), x(a + 0.4), y(0)) for a, b in tops]
            return [Path(bars, fill=COLOURS[colour], opacity=0.35)]

        return self._add(draw, [(a, 0) for a, _ in tops]).points(tops, label, colour)

    def cells(self, places: Iterable[Point], label: str = "", colour: Colour = "blue") -> Self:
        """A tinted unit square at each `(x, y)`. Call it once for each kind of cell in a map."""
        centres = list(places)

        def draw(x: Axis, y: Axis) -> Items:
            squares = [box(x(a - 0.46), y(b - 0.46), x(a + 0.46), y(b + 0.46)) for a, b in centres]
            radius = min(5, round(min(x(1) - x(0), y(0) - y(1)) / 4, 1))
            shapes = markers([(x(a), y(b)) for a, b in centres], colour, radius)
            return [Path(squares, fill=COLOURS[colour], opacity=0.25), shapes]

        self._has_cells = True
        self._key(label, lambda x, y: markers([(x, y)], colour))
        return self._add(draw, centres)

    def guide(
        self,
        *,
        x: float | None = None,
        y: float | None = None,
        label: str = "",
        colour: Colour = "grey",
    ) -> Self:
        """A dashed line right across the chart, at this `x` or this `y`."""

        def dashes(*runs: list[Point]) -> Path:
            return Path(runs, COLOURS[colour], width=1.5, dashed=True)

        def draw(across: Axis, up: Axis) -> Items:
            upright = [] if x is None else [[(across(x), up.start), (across(x), up.end)]]
            level = [] if y is None else [[(across.start, up(y)), (across.end, up(y))]]
            return [dashes(*upright, *level)]

        right, down = (8, 0) if x is None else (0, 8)
        self._key(label, lambda a, b: dashes([(a - right, b - down), (a + right, b + down)]))
        self._xs += [] if x is None else [x]
        self._ys += [] if y is None else [y]
        return self._add(draw, [])

    def note(self, at: Point, text: str, frame: Colour | None = None) -> Self:
        """Text centred on a point. With a `frame` it hides what is behind it, as a tree's node."""

        def draw(x: Axis, y: Axis) -> Items:
            label = Label(x(at[0]), y(at[1]), text)
            if frame is None:
                return [label]
            half = len(text) * LETTER_WIDTH / 2 + 6
            outline = box(label.x - half, label.y - 11, label.x + half, label.y + 11)
            return [Path([outline], COLOURS[frame], PAPER, width=1.5), label]

        return self._add(draw, [at])

    def _add(self, layer: Layer, points: list[Point]) -> Self:
        self._layers.append(layer)
        self._xs += [x for x, _ in points]
        self._ys += [y for _, y in points]
        return self

    def _key(self, label: str, sample: Callable[[float, float], Path]) -> None:
        if label:
            self._legend[label] = sample

    def _draw(self) -> Drawing:
        title = wrap(self.title, 54)
        items: Items = [
            Label(_WIDTH / 2, 12 + row * LINE_HEIGHT, line, bold=True)
            for row, line in enumerate(title)
        ]
        top = 10 + len(title) * LINE_HEIGHT
        y_span = span([*self._ys, *(self.y_range or ())], self._has_cells)
        y = Axis(*y_span, start=top + self.height, end=top)
        y_ticks = self.y_ticks or ({} if self.y is None else ticks(*y_span, self.height // 20))
        left = 14 + (20 if self.y else 0) + LETTER_WIDTH * max(map(len, ["", *y_ticks.values()]))
        x_span = span([*self._xs, *(self.x_range or ())], self._has_cells)
        x = Axis(*x_span, start=left, end=_WIDTH - 14)
        widest = max(len(str(round(end))) for end in x_span) * LETTER_WIDTH + 10
        x_ticks = self.x_ticks or ticks(*x_span, int((x.end - x.start) / widest))
        items += self._x_axis(x, y, x_ticks) + self._y_axis(x, y, y_ticks)
        items += [item for layer in self._layers for item in layer(x, y)]
        legend, bottom = self._legend_rows(y.start + (0 if self.x is None else 40))
        return Drawing(_WIDTH, round(bottom + 6), items + legend, f"{self.title}. {self.alt}")

    def _x_axis(self, x: Axis, y: Axis, named: Mapping[float, str]) -> Items:
        if self.x is None:
            return []
        stubs = [[(x(value), y.start), (x(value), y.start + 4)] for value in named]
        return [
            Path([[(x.start, y.start), (x.end, y.start)], *stubs], INK, opacity=0.6),
            *(Label(x(value), y.start + 14, name) for value, name in named.items()),
            Label((x.start + x.end) / 2, y.start + 32, self.x),
        ]

    def _y_axis(self, x: Axis, y: Axis, named: Mapping[float, str]) -> Items:
        rules = [[(x.start, y(value)), (x.end, y(value))] for value in named]
        return [
            *([] if self._has_cells else [Path(rules, INK, opacity=0.13)]),
            *(Label(x.start - 6, y(value), name, "end") for value, name in named.items()),
            *([Label(12, (y.start + y.end) / 2, self.y, upright=False)] if self.y else []),
        ]

    def _legend_rows(self, top: float) -> tuple[Items, float]:
        """The legend goes under the chart, where it can hide no data. Also returns its bottom."""
        items: Items = []
        left: float = _WIDTH
        for label, sample in self._legend.items():
            width = 36 + len(label) * LETTER_WIDTH
            if left + width > _WIDTH:
                left, top = 14, top + 22
            items += [sample(left + 8, top - 7), Label(left + 22, top - 7, label, "start")]
            left += width
        return items, top

    def __repr__(self) -> str:
        return show(self).text

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return still(show(self))


@show.register
def _show_chart(chart: Chart) -> View:
    return chart._draw().view()
