import base64
import gzip
import json
import re

import pytest

from affine_lessons.expr.errors import Error
from affine_lessons.views import Choice, Slider, Text, Tick, widget
from affine_lessons.views.widgets import _live
from support.guide import guide

LIVE = "application/vnd.jupyter.widget-view+json"


@widget(n=Slider(-2, 9, start=3, book=[0, 6]), sign=Choice({"plus": 1, "minus": -1}), loud=Tick())
def share(n, sign, loud):
    return f"{sign * 12 // n}{'!' * loud}" if n else "nothing"


def test_the_example_test_of_the_guide_passes():
    guide.test_the_last_tile_is_short()


def test_live_controls_redraw():
    slider, choice, tick, screen = _live(share).children
    slider.value, choice.label, tick.value = 4, "minus", True
    assert screen.value.endswith("-3!")


def test_a_live_exception_replaces_the_picture_until_it_is_mended():
    slider, screen = _live(widget(n=Slider(0, 3, start=1))(lambda n: 12 // n)).children
    slider.value = 0
    assert "ZeroDivisionError" in screen.value
    slider.value = 2
    assert screen.value.endswith("6")


def test_typed_text_stays_text_and_examples_fill_the_field():
    @widget(text=Text(["a", "b"]))
    def refuse(text):
        raise Error(f"cannot read {text}")

    examples, field, screen = _live(refuse).children
    examples.value = "b"
    assert field.value == "b"
    field.value = "<img>"
    assert "cannot read &lt;img&gt;" in screen.value


def test_the_book_holds_the_chosen_frames_with_the_last_control_fastest(set_medium):
    set_medium("book")
    bundle = share._repr_mimebundle_()
    packed = re.search('data-frames="(.*?)"', bundle["text/html"])[1]
    frames, _ = json.loads(gzip.decompress(base64.b64decode(packed)))
    assert frames == [*["nothing"] * 4, "4", "4!", "-4", "-4!", "2", "2!", "-2", "-2!"]
    assert LIVE not in bundle


def test_a_stored_widget_is_a_picture_that_nbval_finds_equal_to_the_live_one(set_medium):
    live = guide.explore_tiles._repr_mimebundle_()
    set_medium("stored")
    stored = guide.explore_tiles._repr_mimebundle_()
    assert live.pop(LIVE)
    assert stored == live and "image/png" in stored


def test_using_fixes_an_argument_and_drops_its_control():
    fixed = share.using(n=2)
    assert list(fixed.controls) == ["sign", "loud"]
    assert fixed().text == "6"


def test_an_author_is_told_of_impossible_controls():
    with pytest.raises(ValueError, match="7 is not among"):
        Slider(0, 5, start=1, book=[7])
    with pytest.raises(ValueError, match="book="):
        widget(a=Slider(0, 99, 0), b=Slider(0, 99, 0))(max).book_settings()


def test_a_slider_follows_its_input_and_the_menu_forgets_its_example():
    @widget(text=Text(["abc", "ab"]), at=Slider(1, 3, start=3, upto=lambda text: len(text)))
    def letter(text, at):
        return text[at - 1]

    menu, field, slider, screen = _live(letter).children
    shown = []
    screen.observe(lambda change: shown.append(change.new), "value")
    field.value = "vwxyz"
    assert slider.max == 5 and menu.label is None
    assert shown[0] == "Working…" and shown[-1].endswith("x")
    menu.index = 1
    assert slider.max == 2 and screen.value.endswith("b") and letter(text="q").text == "q"
