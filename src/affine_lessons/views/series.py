"""What a chart holds, apart from how it is drawn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from affine_lessons.views.axes import span
from affine_lessons.views.drawing import Point
from affine_lessons.views.marks import Colour

Kind = Literal["points", "segments", "arrows", "bars", "cells", "upright", "level", "note", "node"]


@dataclass(frozen=True)
class Series:
    """Marks of one kind. Lines and arrows have a run of points each; other kinds have one run."""

    kind: Kind
    runs: Sequence[Sequence[Point]]
    colour: Colour
    label: str = ""  # For the legend.
    text: str = ""  # Of a note or a node.

    @property
    def points(self) -> list[Point]:
        return [point for run in self.runs for point in run]


@dataclass(repr=False, eq=False)
class Plot:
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
    width: int = 460  # Narrow enough for the text to stay legible on a phone.
    series: list[Series] = field(default_factory=list, init=False)

    @property
    def has_cells(self) -> bool:
        return any(each.kind == "cells" for each in self.series)

    @property
    def legend(self) -> dict[str, Series]:
        return {each.label: each for each in self.series if each.label}

    def spans(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """What the two axes must cover."""
        xs = [x for each in self.series if each.kind != "level" for x, _ in each.points]
        ys = [y for each in self.series if each.kind != "upright" for _, y in each.points]
        ys += [0 for each in self.series if each.kind == "bars" and each.points]
        return (
            span([*xs, *(self.x_range or ())], self.has_cells),
            span([*ys, *(self.y_range or ())], self.has_cells),
        )
