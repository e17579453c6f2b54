"""How programs, results, figures and widgets look in a notebook and in the book."""

from affine_lessons.views import records as records  # Importing it registers its views.
from affine_lessons.views.chart import Chart
from affine_lessons.views.controls import Choice, Slider, Text, Tick
from affine_lessons.views.layout import side_by_side, source, stack, table, typeset
from affine_lessons.views.plots import picture
from affine_lessons.views.widgets import widget

__all__ = [
    "Chart",
    "Choice",
    "Slider",
    "Text",
    "Tick",
    "picture",
    "side_by_side",
    "source",
    "stack",
    "table",
    "typeset",
    "widget",
]
