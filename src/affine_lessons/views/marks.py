"""The house colours. Each has its own shape, so that no figure relies on colour alone."""

from __future__ import annotations

from collections.abc import Iterable
from math import atan2, cos, hypot, sin
from typing import Literal

from affine_lessons.views.drawing import Path, Point

Colour = Literal["blue", "orange", "green", "purple", "red", "grey"]

# Mid tones, which stand out from white and from near-black alike.
COLOURS: dict[Colour, str] = {
    "blue": "#2f7fd6",
    "orange": "#d9700a",
    "green": "#1f9660",
    "purple": "#a263d4",
    "red": "#e0484f",
    "grey": "#858585",
}

CELL_HALF = 0.46  # Half the side of a cell, a little under 0.5 so that a gap shows.
MOST_LARGE_MARKERS = 30  # A series with more points gets smaller ones.

SHAPES = dict(zip(COLOURS, "os^Dx_", strict=True))  # As matplotlib names them.

# Blue is a dot. The rest are outlines, so a dot at the same place shows through them.
_OUTLINES: dict[Colour, list[list[Point]]] = {
    "orange": [[(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]],
    "green": [[(0, -1.1), (1.1, 0.9), (-1.1, 0.9), (0, -1.1)]],
    "purple": [[(0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0), (0, -1.3)]],
    "red": [[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]],
    "grey": [[(-0.8, 0), (0.8, 0)]],
}


def markers(centres: Iterable[Point], colour: Colour, radius: float = 5) -> Path:
    """The colour's shape at each centre."""
    if colour == "blue":  # A round pen that barely moves leaves a dot.
        dots = [[(x, y), (x + 0.1, y)] for x, y in centres]
        return Path(dots, COLOURS[colour], width=round(1.4 * radius, 1))
    runs = [
        [(x + radius * right, y + radius * down) for right, down in outline]
        for x, y in centres
        for outline in _OUTLINES[colour]
    ]
    return Path(runs, COLOURS[colour], width=1.7)


def arrow(start: Point, end: Point, gap: float = 6) -> list[list[Point]]:
    """A shaft and a head. The tip stops `gap` short, to leave room for a marker at the end."""
    angle = atan2(end[1] - start[1], end[0] - start[0])
    gap = min(gap, hypot(end[0] - start[0], end[1] - start[1]) / 4)

    def behind(point: Point, distance: float, turn: float = 0) -> Point:
        return point[0] - distance * cos(angle + turn), point[1] - distance * sin(angle + turn)

    tip = behind(end, gap)
    return [[start, tip], [behind(tip, 7, 0.45), tip, behind(tip, 7, -0.45)]]
