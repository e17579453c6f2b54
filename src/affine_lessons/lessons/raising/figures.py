"""Figures and widgets for lesson 5: raising to affine, and the dependences that it reveals."""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd, hypot
from typing import Any

from affine_lessons.analysis.dependence import dependences
from affine_lessons.history import accesses
from affine_lessons.history.accesses import Iteration, Touch
from affine_lessons.history.uplift import divsi
from affine_lessons.ir.ops import Module
from affine_lessons.lessons.raising.roles import explore_roles, roles
from affine_lessons.passes.raising import raise_affine
from affine_lessons.views import Chart, Slider, table, widget
from affine_lessons.views.drawing import Point
from affine_lessons.views.marks import Colour

__all__ = [
    "domain",
    "explore_dependences",
    "explore_roles",
    "explore_zoom",
    "roles",
    "trip_numbers",
]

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


@widget(
    di=Slider(-2, 2, start=-1), dj=Slider(-2, 2, start=1), step=Slider(1, 2, 1, label="step of j")
)
def explore_dependences(di: int, dj: int, step: int) -> list[object]:
    """Arrows from running the SCF nest, and verdicts from reasoning about the raised one."""
    nest = accesses.shifted_nest(di, dj, step)
    title = f"A[i, j] = A[{_shifted('i', di)}, {_shifted('j', dj)}]"
    chart = domain(nest, title, accesses.numbered(accesses.SHIFTED_SIZE))
    verdicts = dependences(raise_affine(nest).program)
    rows = [[f"`{each.counter}`", each.status, each.reason] for each in verdicts]
    return [chart, table(["loop", "verdict", "why"], rows)]


def _shifted(name: str, by: int) -> str:
    return f"{name} {'+' if by > 0 else '-'} {abs(by)}" if by else name


@widget(centre=Slider(0, 11, start=0), factor=Slider(1, 4, start=2))
def explore_zoom(centre: int, factor: int) -> list[object]:
    """The cell that each trip reads, with the division as written and as the model raises it."""
    real = [(i, centre + divsi(i - centre, factor)) for i in range(12)]
    raised = [(i, centre + (i - centre) // factor) for i in range(12)]
    wrong = [i for (i, cell), (_, other) in zip(real, raised, strict=True) if cell != other]
    story = f"They read different cells at i = {wrong}." if wrong else "They read the same cells."
    chart = Chart(
        f"The cell of A that is read: centre {centre}, factor {factor}",
        x="i",
        y="subscript",
        alt=story,
        y_range=(0, 11),
        height=220,
    )
    chart.guide(x=centre, label="centre").points(raised, "raised: floordiv", "orange")
    return [chart.points(real, "original: divsi", "blue"), story]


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
