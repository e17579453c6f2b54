"""Figures and widgets for lesson 4: the value that a `while` loop exits with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import islice, pairwise, product
from math import cos, pi, sin

from affine_lessons.expr import Undefined
from affine_lessons.history import uplift
from affine_lessons.history.uplift import Formula
from affine_lessons.views import Chart, Slider, Tick, widget
from affine_lessons.views.drawing import Point
from affine_lessons.views.marks import Colour

VERSIONS: dict[str, Formula] = {
    "old": uplift.old,
    "clamp only": uplift.clamp_only,
    "drop only": uplift.without_minus_one,
    "proposed": uplift.proposed,
}

_AGREES, _DIFFERS = "right", "wrong"
_ENDLESS, _WRAPS = "the loop never ends", "the counter itself wraps"
_CELLS: dict[str, Colour] = {
    _AGREES: "green",
    _DIFFERS: "red",
    _ENDLESS: "purple",
    _WRAPS: "purple",
}


def hops(lb: int, ub: int, step: int) -> Chart:
    """The counter's walk along the number line, for a loop that makes at least one trip."""
    *trips, last = values = list(uplift.tested_values(lb, ub, step))
    chart = Chart(
        f"Counting from {lb} to {ub} in steps of {step}",
        x="value of the counter",
        y=None,
        alt=f"The body sees {trips}. The counter then moves on to {last}, and the test fails.",
        x_range=(lb - 1, last + 1),
        y_range=(-1, 1.4),
        height=90,
    )
    chart.guide(x=ub, label="ub").arrows(((a, 0), (b, 0)) for a, b in pairwise(values))
    chart.points([(value, 0) for value in trips], "the body runs", "blue")
    chart.points([(last, 0)], "the test fails", "purple")
    return chart.note((trips[-1] - 0.3, 0.8), "last trip").note((last, 0.8), "exit value")


@widget(
    lb=Slider(0, 10, start=0, book=(0, 2, 5, 6, 9)),
    ub=Slider(0, 10, start=10),
    step=Slider(-3, 4, start=3),
)
def explore_exit(lb: int, ub: int, step: int) -> list[object]:
    """A number line: the loop's own walk, and under it the answer of each formula."""
    real = uplift.exit_value(lb, ub, step)
    answers = {name: _answer(formula, lb, ub, step) for name, formula in VERSIONS.items()}
    story = _story(real, answers)
    top = len(answers)
    chart = Chart(
        f"The exit value for lb = {lb}, ub = {ub}, step = {step}",
        x="value of the counter",
        y=None,
        alt=story,
        x_range=(-6, 14),
        y_range=(-0.3, top + 0.3),
        y_ticks=dict(enumerate([*reversed(answers), "the loop"])),
        height=170,
    )
    walk = list(islice(uplift.tested_values(lb, ub, step), 3 if real is None else None))
    chart.guide(x=ub, label="ub")
    chart.arrows(((a, top), (b, top)) for a, b in pairwise(walk) if a != b)
    if real is not None:
        chart.guide(x=real, colour="blue").points([(real, top)], "real exit value", "blue")
    rows = enumerate(reversed(answers.values()))
    claims = [(answer, row) for row, answer in rows if answer is not None]
    return [chart.points(claims, "formula's answer", "orange"), story]


def _story(real: int | None, answers: Mapping[str, int | None]) -> str:
    loop = "The loop never ends." if real is None else f"The loop returns {real}."
    if None in answers.values():
        return f"{loop} Every formula divides by zero."
    return f"{loop} " + "; ".join(f"{name}: {n}" for name, n in answers.items()).capitalize() + "."


def where_right(formula: Callable[[int, int, int], int], name: str, steps: range) -> Chart:
    """A map over `ub - lb` and the step. Any function of `lb`, `ub` and `step` will do."""

    def kind(span: int, step: int) -> str:
        real = uplift.exit_value(0, span, step)
        if real is None:
            return _ENDLESS
        return _AGREES if _answer(formula, 0, span, step) == real else _DIFFERS

    kinds = {(span, step): kind(span, step) for span, step in product(range(-9, 10), steps)}
    chart = Chart(
        f"Where the formula is right: {name}",
        x="ub - lb",
        y="step",
        alt=_tally(kinds.values()),
        y_ticks={step: str(step) for step in steps},
        height=22 * len(steps),
    )
    return _paint(chart, kinds.items())


@widget(
    number=Slider(-300, 400, start=150, book=(*range(-300, 401, 25), -76, 127, 128)),
    unsigned=Tick(label="unsigned"),
)
def explore_dial(number: int, unsigned: bool) -> list[object]:
    """The 256 values of `i8` round a dial, and the way from 0 to a number."""

    def at(place: float, radius: float) -> Point:
        return 100 * radius * sin(place * pi / 128), 100 * radius * cos(place * pi / 128)

    story = f"Count {number} places from 0, and the hand points at {uplift.wrap(number, 8)}."
    story += f" Read as unsigned, that place is {number % 256}." * unsigned
    chart = Chart(
        f"{number} on the dial of i8",
        x=None,
        y=None,
        alt=story,
        x_range=(-203, 203),
        y_range=(-122, 122),
        height=260,
    )
    marks = range(-128, 128, 32)
    rim = [at(place, 1) for place in range(0, 257, 4)]
    chart.segments([rim, *([at(place, 0.95), at(place, 1.05)] for place in marks)])
    for place in marks:
        chart.note(at(place, 1.22), "-128 | 127" if place == -128 else str(place))
        if unsigned:
            chart.note(at(place, 0.78), str(place % 256))
    way = [at(number * n / 60, 0.3 + abs(number) * n / 90_000) for n in range(61)]
    chart.segments([way], "the way from 0", "orange")
    return [chart.arrows([((0, 0), at(number, 1))], "the hand", "blue"), story]


def sawtooth(wrap: Callable[[int], int]) -> Chart:
    """A reader's `wrap` beside the real one."""
    numbers = range(-400, 401, 16)
    alt = "The real values climb from -128 to 127, drop back, and climb again."
    chart = Chart("What is left of a number on i8", x="number", y="wrapped", alt=alt, height=150)
    chart.points([(number, wrap(number)) for number in numbers], "yours", "orange")
    return chart.points([(number, uplift.wrap(number, 8)) for number in numbers], "real")


@widget(step=Slider(1, 64, start=40, book=(1, 2, 4, 8, 16, 24, 32, 48, 64)))
def explore_i8(step: int) -> Chart:
    """A map over `lb` and `ub` on 8 bits. One cell is one loop, and the bounds go up in 15s."""
    bounds = range(-120, 121, 15)

    def kind(lb: int, ub: int) -> str:
        if not uplift.stays_in_range(lb, ub, step, 8):
            return _WRAPS
        claimed = uplift.proposed(lb, ub, step, 8)
        return _AGREES if claimed == uplift.exit_value(lb, ub, step) else _DIFFERS

    places = list(enumerate(bounds))
    kinds = {(x, y): kind(lb, ub) for (x, ub), (y, lb) in product(places, places)}
    named: dict[float, str] = {place: str(bound) for place, bound in places[::4]}
    chart = Chart(
        f"The proposed formula on i8, with step {step}",
        x="ub",
        y="lb",
        alt=_tally(kinds.values()),
        x_ticks=named,
        y_ticks=named,
        height=290,
    )
    return _paint(chart, kinds.items())


def wrapping_counter(lb: int, ub: int, step: int) -> Chart:
    """An 8-bit counter that jumps over the top of its range, for as long as the loop goes on."""
    values = list(islice(uplift.tested_values(lb, ub, step, 8), 40))
    chart = Chart(
        f"An i8 counter from {lb} to {ub} in steps of {step}",
        x="trips so far",
        y="counter",
        alt=f"The test sees {values}.",
        y_range=(-128, 150),
    )
    chart.guide(y=ub, label="ub").line(enumerate(values), "on i8", "blue")
    return chart.line(enumerate(uplift.tested_values(lb, ub, step)), "without wrapping", "orange")


def _answer(formula: Callable[[int, int, int], int], lb: int, ub: int, step: int) -> int | None:
    try:
        return formula(lb, ub, step)
    except (Undefined, ZeroDivisionError):
        return None


def _tally(kinds: Iterable[str]) -> str:
    found = list(kinds)
    right, wrong = found.count(_AGREES), found.count(_DIFFERS)
    return f"It is right on {right} of these loops and wrong on {wrong}."


def _paint(chart: Chart, cells: Iterable[tuple[Point, str]]) -> Chart:
    kinds = dict(cells)
    for label, colour in _CELLS.items():
        if places := [place for place, kind in kinds.items() if kind == label]:
            chart.cells(places, label, colour)
    return chart
