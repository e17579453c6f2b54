import base64
import sys
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

from affine_lessons.views import Chart, picture
from affine_lessons.views.axes import ticks
from affine_lessons.views.chart_svg import draw
from affine_lessons.views.drawing import Path
from affine_lessons.views.marks import COLOURS, markers

AWKWARD = '<b>&"$x$'


def chart(**options):
    return Chart("Title", **{"x": "across", "y": "up", "alt": "What it shows.", **options})


def with_every_mark(text):
    return (
        Chart(text, x=text, y=text, alt=text)
        .cells([(0, 0), (1, 0)], text, "green")
        .line([(0, 1), (1, None), (2, 3)], "line")
        .bars([(3, -2)], "bars", "orange")
        .arrows([((0, 0), (2, 2)), ((1, 1), (1, 1))], "arrows")
        .segments([[(0, 0), (1, 1)]], "segments")
        .guide(x=2, label="guide")
        .note((1, 2), text, frame="red")
    )


def paths(drawn, colour):
    items = draw(drawn).items
    return [item for item in items if isinstance(item, Path) and item.stroke == COLOURS[colour]]


def test_without_matplotlib_it_is_svg_in_which_text_stays_text(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    svg = ElementTree.fromstring(with_every_mark(AWKWARD)._repr_mimebundle_()["image/svg+xml"])
    assert [node.text for node in svg.findall("{*}text")].count(AWKWARD) == 5
    assert svg.get("aria-label") == f"{AWKWARD}. {AWKWARD}"


def test_each_medium_gets_a_form_that_it_can_show(set_medium):
    set_medium("stored")
    stored = with_every_mark(AWKWARD)._repr_mimebundle_()
    assert base64.b64decode(stored["image/png"]).startswith(b"\x89PNG")
    set_medium("book")
    assert "<svg" in chart()._repr_mimebundle_()["text/html"]


def test_larger_values_go_right_and_up_and_a_gap_breaks_the_line():
    line, dots = paths(chart().line([(0, 0), (1, 5), (2, None), (3, 1)]), "blue")
    (start, end), _ = line.runs
    assert start[0] < end[0] and start[1] > end[1]
    assert len(dots.runs) == 3


@pytest.mark.parametrize("data", [[], [(3, 3)], [(-(10**12), 0), (10**12, 2**63)]])
def test_all_data_lands_inside_the_picture(data):
    drawing = draw(chart(y_range=(0, 1)).points(data, "data"))
    runs = [run for item in drawing.items if isinstance(item, Path) for run in item.runs]
    assert all(0 <= x <= drawing.width and 0 <= y <= drawing.height for r in runs for x, y in r)


def test_the_legend_is_below_the_data():
    data, key = paths(chart().points([(0, 0), (1, 9)], "data", "red"), "red")
    assert max(y for run in data.runs for _, y in run) < min(y for run in key.runs for _, y in run)


def test_no_two_colours_share_a_shape():
    assert len({str(markers([(0, 0)], colour).runs) for colour in COLOURS}) == len(COLOURS)


def test_ticks_are_round_whole_numbers():
    assert list(ticks(-0.5, 3.5, most=10)) == [0, 1, 2, 3]
    assert list(ticks(-30, 130, most=5)) == [0, 50, 100]


def test_a_matplotlib_picture_has_nothing_for_nbval_to_compare_but_its_description():
    bundle = picture(Figure(), "Nothing yet.")._repr_mimebundle_()
    assert bundle.pop("image/png")
    assert bundle == {"text/plain": "Figure: Nothing yet."}


def test_a_chart_is_a_real_figure_with_the_data_on_its_own_axes():
    figure = chart().points([(1, 2), (3, None), (4, 5)], "data").figure()
    (axes,) = figure.axes
    assert isinstance(figure, Figure)
    assert (axes.get_title(), axes.get_xlabel(), axes.get_ylabel()) == ("Title", "across", "up")
    assert axes.lines[0].get_xydata().tolist() == [[1, 2], [4, 5]]
    figure.draw_without_rendering()
    assert axes.get_legend().get_window_extent().y1 <= axes.xaxis.label.get_window_extent().y0
