"""Still pictures through matplotlib. They are PNGs, which nbval leaves out of its comparison."""

from __future__ import annotations

from base64 import b64encode
from html import escape
from io import BytesIO
from typing import TYPE_CHECKING, Literal

from affine_lessons.views.drawing import FONT_SIZE, INK, PAPER, Drawing, Label, Path
from affine_lessons.views.view import FigureView, View

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ON_WHITE = {INK: "#222222", PAPER: "white"}
_ALIGNMENTS: dict[str, Literal["left", "right"]] = {"start": "left", "end": "right"}


def picture(figure: Figure, alt: str) -> View:
    """A matplotlib figure, for what `Chart` cannot draw. It is too slow for a widget.

    It sits on a white card, so that it reads in a dark theme too.
    """
    png = _png(figure, dpi=100)
    html = f'<img src="data:image/png;base64,{png}" alt="{escape(alt)}" style="max-width:100%">'
    return FigureView(html, f"Figure: {alt}", lambda _: {"image/png": png})


def rasterise(drawing: Drawing) -> str:
    """A drawing as a PNG, in base 64."""
    from matplotlib.figure import Figure

    # At 72 to the inch, the drawing's pixels are matplotlib's points.
    figure = Figure(figsize=(drawing.width / 72, drawing.height / 72))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, drawing.width), ylim=(drawing.height, 0))
    axes.set_axis_off()
    for item in drawing.items:
        if isinstance(item, Label):
            _write(axes, item)
        else:
            _trace(axes, item)
    return _png(figure, dpi=86)


def _write(axes: Axes, label: Label) -> None:
    axes.text(
        label.x,
        label.y,
        label.text,
        size=FONT_SIZE - 1,  # matplotlib's font is wider than a browser's.
        weight="bold" if label.bold else "normal",
        color=_ON_WHITE[INK],
        horizontalalignment=_ALIGNMENTS.get(label.anchor, "center"),
        verticalalignment="center",
        rotation=0 if label.upright else 90,
        parse_math=False,
    )


def _trace(axes: Axes, path: Path) -> None:
    from matplotlib.collections import PolyCollection

    shapes = PolyCollection(
        path.runs,
        closed=False,
        edgecolor=_ON_WHITE.get(path.stroke, path.stroke),
        facecolor=_ON_WHITE.get(path.fill, path.fill),
        linewidth=path.width,
        linestyle="--" if path.dashed else "-",
        alpha=path.opacity,
        capstyle="round",
        snap=False,
    )
    axes.add_collection(shapes, autolim=False)


def _png(figure: Figure, dpi: int) -> str:
    file = BytesIO()
    figure.savefig(file, format="png", dpi=dpi, facecolor="white", metadata={"Software": None})
    return b64encode(file.getvalue()).decode()
