"""Figures and widgets for lesson 5: raising to affine, and the dependences that it reveals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import gcd, hypot
from typing import Any

from affine_lessons.expr import Expr, evaluate
from affine_lessons.history import accesses
from affine_lessons.history.accesses import Iteration, Touch
from affine_lessons.history.uplift import divsi
from affine_lessons.lessons.raising.chains import recipes
from affine_lessons.lessons.raising.roles import explore_roles, roles
from affine_lessons.mlir import Module
from affine_lessons.views import Chart, Slider, widget
from affine_lessons.views.drawing import Point, box
from affine_lessons.views.marks import Colour

__all__ = [
    "cells_touched",
    "domain",
    "explore_roles",
    "explore_zoom",
    "recipes",
    "roles",
    "trip_numbers",
]

_WIDTH = 12  # Of the picture that is zoomed.
_COUNTERS = ("%i", "%j")
_CARRIERS: tuple[Colour, ...] = ("purple", "orange")


def domain(program: Module, title: str, *arguments: Any) -> Chart:
    """Run an SCF nest over `%i` and `%j`. Draw its iterations, and those that share a cell."""
    return _domain(accesses.touches(program, _COUNTERS, *arguments), title)


def _domain(trace: Sequence[Touch], title: str) -> Chart:
    iterations = sorted({touch.iteration for touch in trace})
    pairs = accesses.conflicts(trace)
    carried = [[pair for pair in pairs if accesses.carrier(*pair) == depth] for depth in (0, 1)]
    chart = Chart(
        title,
        x="j, the inner counter",
        y="i, the outer counter",
        alt=f"Of the arrows between {len(iterations)} iterations, {len(carried[0])} join "
        f"different rows and {len(carried[1])} stay within a row.",
        x_ticks={j: str(j) for _, j in iterations},
        y_ticks={i: str(i) for i, _ in iterations},
        x_range=_with_margin([j for _, j in iterations]),
        y_range=_with_margin([i for i, _ in iterations]),
        height=240,
    )
    for counter, colour, arrows in zip("ij", _CARRIERS, carried, strict=True):
        if arrows:
            paths = [_path(first, second) for first, second in arrows]
            chart.segments([path[:-1] for path in paths if len(path) > 2], colour=colour)
            chart.arrows([(path[-2], path[-1]) for path in paths], f"carried by {counter}", colour)
    return chart.points([(j, i) for i, j in iterations], "an iteration", "blue")


def _with_margin(values: Sequence[int]) -> tuple[float, float]:
    """Room for the arcs, so that the axes hold still when one appears."""
    return min(values) - 0.25, max(values) + 0.25


def _path(first: Iteration, second: Iteration) -> list[Point]:
    """Straight, or in an arc if it would otherwise run through another point of the grid."""
    (y, x), up, right = first, second[0] - first[0], second[1] - first[1]
    if gcd(up, right) == 1:
        return [(x, y), (x + right, y + up)]
    bulge = 0.8 / hypot(up, right)
    return [
        (x + right * t - up * bulge * t * (1 - t), y + up * t + right * bulge * t * (1 - t))
        for t in (0, 0.15, 0.3, 0.45, 0.6, 0.75, 1)
    ]


def cells_touched(back: int) -> Chart:
    """The cells that each trip of `A[2*i] += A[2*i - back]` touches."""
    trips = range(1, 5)
    shared = [i for i in trips if (2 * i - back) / 2 in trips and back]
    chart = Chart(
        f"A[2*i] += A[2*i - {back}]",
        x="cell of A",
        y="trip i",
        alt=f"{len(shared)} trips read a cell that another trip writes.",
        x_range=(0, 8),
        y_ticks={-i: str(i) for i in trips},
        height=110,
    )
    chart.points([(2 * i, -i) for i in trips], "read and written", "orange")
    chart.points([(2 * i - back, -i) for i in trips], "only read")
    if shared:
        arrows = [((2 * i - back, back // 2 - i), (2 * i - back, -i)) for i in shared]
        chart.arrows(arrows, "dependence", "purple")
    return chart


@widget(centre=Slider(0, 11, start=0), factor=Slider(1, 4, start=2))
def explore_zoom(centre: int, factor: int, subscript: Expr | None = None) -> list[object]:
    """A picture, stretched by the program as written and by its raised `subscript`."""
    real = [centre + divsi(i - centre, factor) for i in range(_WIDTH)]
    raised = [
        centre + (i - centre) // factor
        if subscript is None
        else evaluate(subscript, i=i, centre=centre)
        for i in range(_WIDTH)
    ]
    wrong = [i for i in range(_WIDTH) if real[i] != raised[i]]
    story = f"They read different cells at i = {wrong}." if wrong else "They read the same cells."
    title = f"A picture stretched {factor} times about column {centre}"
    panels = {"A": range(_WIDTH), "B, as written": real, "B, raised": raised}
    return [_pixels(title, story, panels, wrong), story]


def _pixels(
    title: str, alt: str, panels: Mapping[str, Sequence[int]], wrong: Sequence[int]
) -> Chart:
    """Views of a diamond, side by side. Each lists the column of it that its own columns show."""
    lefts = [n * (_WIDTH + 2) for n in range(len(panels))]
    chart = Chart(
        title,
        x=f"columns i = 0 to {_WIDTH - 1} of each picture",
        y=None,
        alt=alt,
        x_ticks={left + (_WIDTH - 1) / 2: name for left, name in zip(lefts, panels, strict=True)},
        height=140,
    )
    lit: dict[bool, list[Point]] = {False: [], True: []}
    for left, columns in zip(lefts, panels.values(), strict=True):
        chart.segments([box(left - 0.6, 6.6, left + _WIDTH - 0.4, -6.6)])
        for i, column in enumerate(columns):
            height = 6 - abs(column - 6)
            lit[left == lefts[-1] and i in wrong] += [(left + i, y) for y in {height, -height}]
    chart.cells(lit[False], "a pixel")
    return chart.cells(lit[True], "a pixel from the wrong column", "red") if wrong else chart


def trip_numbers(lb: int, ub: int, step: int) -> Chart:
    """Each trip's number, and the counter that is rebuilt from it."""
    counters = range(lb, ub, step)
    chart = Chart(
        f"From {lb} to {ub} in steps of {step}, counted by trips",
        x="old counter",
        y=None,
        alt=f"Trips 0 to {len(counters) - 1} stand for the counters {list(counters)}.",
        x_range=(0, ub + 1),
        y_range=(-0.2, 1.2),
        y_ticks={0: "i", 1: "trip"},
        height=100,
    )
    chart.guide(x=ub, label="ub")
    chart.arrows((((i, 1), (i, 0)) for i in counters), "i = lb + trip * step")
    for trip, i in enumerate(counters):
        chart.note((i, 1), str(trip), frame="grey")
    return chart.points([(i, 0) for i in counters], "the body runs", "blue")
