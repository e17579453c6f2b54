"""nbval sees a widget only where its controls start. This goes over the rest of its range."""

import pytest

from affine_lessons.views.controls import Text
from affine_lessons.views.widgets import Widget
from support.discovery import every, sweep
from support.guide import guide

WIDGETS = [pytest.param(guide.explore_tiles, id="guide"), *every(Widget)]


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
