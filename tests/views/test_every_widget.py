"""nbval sees a widget only where its controls start. This goes over the rest of its range."""

import random
from itertools import product
from math import prod

import pytest

from affine_lessons.views.controls import Text
from affine_lessons.views.widgets import Widget
from support.discovery import every
from support.guide import guide

WIDGETS = [pytest.param(guide.explore_tiles, id="guide"), *every(Widget)]


def sweep(widget):
    """Every setting if they are few. Else each control's range, the corners and a sample."""
    ranges = {name: control.values for name, control in widget.controls.items()}
    if prod(map(len, ranges.values())) <= 500:
        combinations = list(product(*ranges.values()))
    else:
        yield from ({name: value} for name, values in ranges.items() for value in values)
        pick = random.Random(0).choice
        combinations = list(product(*((values[0], values[-1]) for values in ranges.values())))
        combinations += [[pick(values) for values in ranges.values()] for _ in range(200)]
    yield from (dict(zip(ranges, values, strict=True)) for values in combinations)


@pytest.mark.parametrize("widget", WIDGETS)
def test_every_setting_draws_and_the_controls_matter(widget):
    # A prepared text may be a mistake on purpose, and then its message is the frame.
    takes_text = any(isinstance(control, Text) for control in widget.controls.values())
    draw = widget.frame if takes_text else widget
    first = draw()
    frames = {draw(**settings).html for settings in sweep(widget)}
    assert len(frames) > 1 and all(frames)
    assert draw().html == first.html, "the function is not pure"


@pytest.mark.parametrize("widget", WIDGETS)
def test_the_book_can_reach_the_starting_picture(widget):
    starts = {name: control.start for name, control in widget.controls.items()}
    assert starts in widget.book_settings()
