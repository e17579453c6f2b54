"""Widgets: one pure function, shown live in JupyterLab, as frames in the book, or as a still."""

from __future__ import annotations

import gzip
import inspect
import json
from base64 import b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from html import escape
from itertools import product
from math import prod
from textwrap import shorten
from typing import Any

from affine_lessons.expr import Error
from affine_lessons.views.controls import Control, Slider, Text
from affine_lessons.views.layout import stack
from affine_lessons.views.stand_in import StandIn
from affine_lessons.views.view import Bundle, View, medium, panel, preformatted, show, still

MOST_FRAMES = 3000  # The book computes a frame for every combination of its controls' values.
_LONGEST_VALUE = 40  # Characters, in the footnote of a still.

_LIVE_STYLE = (
    "<style>.affine-code textarea{font-family:monospace;white-space:pre}"
    ".affine-frame td,.affine-frame th{padding:2px 12px 2px 0}"
    ".affine-frame .widget-html-content{line-height:1.5;min-width:0}</style>"
)


@dataclass(frozen=True, repr=False, eq=False)
class Widget:
    """A function and a control for each of its parameters. Make it a cell's last line."""

    draw: Callable[..., object]
    controls: Mapping[str, Control]

    def using(self, **arguments: object) -> Widget:
        """The same widget with some arguments fixed, such as a rule that the reader wrote."""
        controls = {name: each for name, each in self.controls.items() if name not in arguments}
        return Widget(partial(self.draw, **arguments), controls)

    def __call__(self, **settings: Any) -> View:
        """The view at these settings. A control that is not named stays where it starts."""
        values = {name: control.start for name, control in self.controls.items()} | settings
        values |= {name: min(values[name], end) for name, end in self.ends(values).items()}
        view = self.draw(**values)
        return stack(*view) if isinstance(view, list | tuple) else show(view)

    def ends(self, settings: Mapping[str, Any]) -> dict[str, int]:
        """Where each slider that follows other controls ends, at these settings."""
        known, ends = {**getattr(self.draw, "keywords", {}), **settings}, {}
        for name, control in self.controls.items():
            if isinstance(control, Slider) and control.upto:
                inputs = {each: known[each] for each in inspect.signature(control.upto).parameters}
                ends[name] = max(control.values[0], control.upto(**inputs))
        return ends

    def frame(self, **settings: object) -> View:
        """As calling the widget, but a complaint about the input is shown instead of raised."""
        try:
            return self(**settings)
        except Error as error:
            return panel("bad", "This input does not work", preformatted(str(error)))

    def book_settings(self) -> list[dict[str, Any]]:
        """Every setting that the book offers. The last control changes fastest."""
        choices = [control.book_values for control in self.controls.values()]
        if (count := prod(map(len, choices))) > MOST_FRAMES:
            raise ValueError(f"{count} frames are over {MOST_FRAMES}: narrow a Slider with book=")
        return [dict(zip(self.controls, values, strict=True)) for values in product(*choices)]

    def __repr__(self) -> str:
        return stack(self.frame(), self._footnote()).text

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        if medium() == "book":
            return still(View(_in_book(self), repr(self)))
        start = self.frame()
        picture = still(stack(start, self._footnote()), self._footnote())
        if medium() == "stored":  # No kernel is behind it, so controls would show as an error.
            return picture
        live: Bundle = _live(self)._repr_mimebundle_()
        return live | picture

    def _footnote(self) -> str:
        starts = {name: control.start for name, control in self.controls.items()}
        return f"Run this cell to get its controls. {self.caption(starts)}"

    def caption(self, settings: Mapping[str, Any]) -> str:
        listed = ", ".join(
            f"{control.label or name} = {shorten(control.describe(settings[name]), _LONGEST_VALUE)}"
            for name, control in self.controls.items()
        )
        return f"Shown here: {listed}."


def widget(**controls: Control) -> Callable[[Callable[..., object]], Widget]:
    """Turn a function into a widget, with a control for each named parameter.

    The function must be pure. It returns a `Chart`, anything else that displays, or a list of them.
    """
    return lambda draw: Widget(draw, controls)


def _live(widget: Widget) -> Any:
    from ipywidgets import HTML, VBox

    fields = {name: control.live() for name, control in widget.controls.items()}
    screen, stand_in = HTML().add_class("affine-frame"), StandIn()
    takes_text = any(isinstance(control, Text) for control in widget.controls.values())
    sliders = [fields[name] for name, each in widget.controls.items() if isinstance(each, Slider)]

    def settings() -> dict[str, Any]:
        return {name: field.value for name, field in fields.items()}

    def redraw(change: Any = None) -> None:
        if change and takes_text and change.owner not in sliders:
            screen.value = "Working…"  # Typed input can take long, and the old view would mislead.
        try:
            with suppress(Error):  # The frame reports it.
                for name, end in widget.ends(settings()).items():
                    fields[name].max = end
            view = widget.frame(**settings())
        except Exception as error:  # ipywidgets would hide it and leave the old picture up.
            view = panel("bad", type(error).__name__, preformatted(str(error)))
        screen.value = _LIVE_STYLE + view.html
        stand_in.show(view, widget.caption(settings()))

    rows = []
    for name, field in fields.items():
        control = widget.controls[name]
        if isinstance(control, Text) and len(control.values) > 1:
            rows.append(_labelled(control.live_examples(field), "examples"))
        rows.append(_labelled(field, control.label or name))
        field.observe(redraw, "value")
    redraw()
    return VBox([*rows, screen])


def _labelled(field: Any, label: str) -> Any:
    field.description = label
    field.style.description_width = "90px" if len(label) <= 12 else "initial"
    field.layout.width = "98%"
    field.layout.max_width = "800px" if isinstance(field.value, str) else "480px"
    return field


def _in_book(widget: Widget) -> str:
    """The controls and all the frames, for `book/_static/widgets.js` to bring to life."""
    every = widget.book_settings()
    frames = [widget.frame(**settings).html for settings in every]
    ends = [_last_places(widget, settings) for settings in every]
    # Neighbouring frames are nearly alike, so they shrink to a small fraction of their size.
    packed = b64encode(gzip.compress(json.dumps([frames, ends]).encode(), 6, mtime=0)).decode()
    controls = "".join(
        f"<label><span>{escape(control.label or name)}</span>{control.in_book()}</label>"
        for name, control in widget.controls.items()
    )
    if any(isinstance(control, Text) for control in widget.controls.values()):
        controls += "<small>These inputs are prepared. In the notebook you can type any.</small>"
    return (
        f'<div class="affine-widget" data-frames="{packed}"><fieldset disabled>{controls}'
        f'</fieldset><div class="affine-frame">{widget.frame().html}</div></div>'
    )


def _last_places(widget: Widget, settings: Mapping[str, Any]) -> dict[int, int]:
    """For each slider that follows other controls, by its place: the last position that it has."""
    with suppress(Error):  # The frame reports it.
        ends = widget.ends(settings)
        return {
            place: sum(value <= ends[name] for value in control.book_values[1:])
            for place, (name, control) in enumerate(widget.controls.items())
            if name in ends
        }
    return {}
