"""The listings and the widget of lesson 8."""

from __future__ import annotations

from affine_lessons.course import answers
from affine_lessons.lessons.patch_to_test import pattern
from affine_lessons.views import Chart, Slider, widget
from affine_lessons.views.listing import listing
from affine_lessons.views.view import View


def patch() -> View:
    return listing(pattern.CPP, "cpp")


def second_revision() -> View:
    """The lines that differ from the first."""
    lines = zip(pattern.CPP.splitlines(), pattern.SECOND_CPP.splitlines(), strict=True)
    return listing("\n".join(f"-{old}\n+{new}" for old, new in lines if old != new), "diff")


@widget(
    size=Slider(1, 8, start=4, book=range(2, 5)),
    offset=Slider(-8, 8, start=1, book=range(-4, 7)),
    block=Slider(1, 24, start=16, book=range(8, 17, 2)),
)
def explore_guard(
    size: int, offset: int, block: int, guard: str = pattern.SUBMITTED
) -> list[object]:
    holds = answers.condition(guard, pattern.NAMES)
    fires = holds({"size": size, "offset": offset, "block": block})
    xs = range(-4, 13)
    old = [(x, (x * size + offset) // block) for x in xs]
    new = [(x, x // (block // size)) for x in xs if fires]
    caption = "The pattern declines."
    if fires:
        wrong = len(set(new) - set(old))
        caption = f"The pattern fires. The two differ at {wrong} of these {len(xs)} values of x."
    chart = Chart(
        "The block that holds the byte", x="x", y="block number", alt=caption, y_range=(-2, 4)
    )
    if fires:
        chart.points(new, "rewritten", "orange")
    return [chart.points(old, "original", "blue"), caption]
