"""A picture made of paths and labels, in pixels from the top left, and its SVG.

matplotlib needs longer for the simplest plot than a slider step may take.
Writing the SVG directly is quick, and lets the ink follow the page's theme.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import pairwise
from textwrap import wrap

Point = tuple[float, float]

INK = "currentColor"
PAPER = "var(--jp-layout-color0,var(--pst-color-background,#fff))"
FONT_SIZE = 13
LINE_HEIGHT = 18
LETTER_WIDTH = 7.2  # A generous average, since only the browser knows the font.
_ZOOM = 1.2  # Pixels on the page for each of the drawing's own.

# An image cannot see the page around it, so it brings a background for each theme.
_IMAGE_STYLE = (
    "<style>svg{color:#222;background:#fff}@media(prefers-color-scheme:dark)"
    "{svg{color:#ddd;background:#111;--jp-layout-color0:#111}}</style>"
)


@dataclass(frozen=True)
class Path:
    """Lines through each run of points, all in one style."""

    runs: Sequence[Sequence[Point]]
    stroke: str = "none"
    fill: str = "none"
    width: float = 1
    opacity: float = 1
    dashed: bool = False

    def svg(self) -> str:
        style = f"stroke:{self.stroke};fill:{self.fill};stroke-width:{self.width:g}"
        style += f";opacity:{self.opacity:g}" if self.opacity < 1 else ""
        style += ";stroke-dasharray:5 5" if self.dashed else ""
        return f'<path style="{style}" d="{"".join(map(_path_data, self.runs))}"/>'


@dataclass(frozen=True)
class Label:
    """One line of text, centred vertically on `y`."""

    x: float
    y: float
    text: str
    anchor: str = "middle"  # Or "start" or "end".
    bold: bool = False
    upright: bool = True

    def svg(self) -> str:
        more = "" if self.anchor == "middle" else f' text-anchor="{self.anchor}"'
        more += ' font-weight="bold"' if self.bold else ""
        more += "" if self.upright else f' transform="rotate(-90 {self.x:.0f} {self.y:.0f})"'
        return f'<text x="{self.x:.0f}" y="{self.y + 4.5:.0f}"{more}>{escape(self.text)}</text>'


@dataclass(frozen=True)
class Drawing:
    """Paths and labels, the later ones on top. `alt` says in words what they show."""

    width: int
    height: int
    items: Sequence[Path | Label]
    alt: str

    def inline(self) -> str:
        """SVG to put inside HTML."""
        return self._svg(f'style="width:{self.width * _ZOOM:.0f}px;max-width:100%;height:auto"')

    def as_file(self, footnote: str) -> str:
        """SVG that stands alone, with a footnote under the picture."""
        lines = [
            Label(self.width / 2, self.height + 10 + row * LINE_HEIGHT, line)
            for row, line in enumerate(wrap(footnote, int(self.width / LETTER_WIDTH)))
        ]
        height = self.height + len(lines) * LINE_HEIGHT + 4
        size = f'width="{self.width * _ZOOM:.0f}" height="{height * _ZOOM:.0f}"'
        return replace(self, height=height, items=[*self.items, *lines])._svg(size, _IMAGE_STYLE)

    def _svg(self, size: str, style: str = "") -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            f'{size} role="img" aria-label="{escape(self.alt)}" font-family="sans-serif" '
            f'font-size="{FONT_SIZE}" text-anchor="middle" fill="{INK}" stroke-linecap="round" '
            f'stroke-linejoin="round">{style}{"".join(item.svg() for item in self.items)}</svg>'
        )


def box(left: float, top: float, right: float, bottom: float) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]


def _path_data(run: Sequence[Point]) -> str:
    # Whole tenths of a pixel, each point relative to the last: short, and it repeats exactly.
    tenths = [(round(x * 10), round(y * 10)) for x, y in run]
    moves = " ".join(f"{(c - a) / 10:g} {(d - b) / 10:g}" for (a, b), (c, d) in pairwise(tenths))
    return f"M{tenths[0][0] / 10:g} {tenths[0][1] / 10:g}l{moves or '0 0'}"
