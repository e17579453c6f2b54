"""The figures and widgets of lesson 1, on folding a min."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from affine_lessons.expr import Expr, as_function
from affine_lessons.history.min_folding import (
    Case,
    Version,
    by_proof,
    divides,
    endpoints,
    i,
    outcome,
)
from affine_lessons.views import Chart, Choice, Slider, table, widget
from affine_lessons.views.drawing import box
from affine_lessons.views.marks import Colour
from affine_lessons.views.view import View

OUTCOMES: dict[str, tuple[str, Colour]] = {
    "agree": ("folds, and agrees", "green"),
    "differ": ("folds, and differs", "red"),
    "declines": ("declines, rightly", "grey"),
    "misses": ("declines, but could fold", "purple"),
}
VERSIONS = {"divides": divides, "endpoints": endpoints, "proof": by_proof}
OTHERS: dict[str, Callable[[int], Expr]] = {
    "12 - i": lambda ub: 12 - i,
    "ub - i": lambda ub: ub - i,
    "i": lambda ub: i,
    "i floordiv 2": lambda ub: i // 2,
    "i mod 4": lambda ub: i % 4,
}
Rule = Callable[[int, int, int, int, Callable[[int], int]], object]  # As the reader writes one.
MAP_LBS, MAP_UBS = range(7), range(1, 17)


def tiles(*lengths: int, tile: int) -> Chart:
    """Arrays of these lengths, one to a row, cut into tiles."""
    sizes = {n: [min(tile, n - start) for start in range(0, n, tile)] for n in lengths}
    chart = Chart(
        f"Arrays cut into tiles of {tile}",
        x="position",
        y="length",
        alt=" ".join(f"{n} elements make tiles of {sizes[n]}." for n in lengths),
        x_ticks={x: str(x) for x in range(max(lengths))},
        y_ticks={-row: str(n) for row, n in enumerate(lengths)},
        height=50 * len(lengths),
    )
    for row, n in enumerate(lengths):
        for start, size in zip(range(0, n, tile), sizes[n], strict=True):
            outline = box(start - 0.4, -row - 0.3, start + size - 0.6, -row + 0.3)
            if size == tile:
                chart.segments([outline]).points(_row(start, size, -row), "in a full tile")
            else:
                chart.segments([outline], colour="purple")
                chart.points(_row(start, size, -row), "in a short tile", "purple")
    return chart


def _row(start: int, size: int, y: int) -> list[tuple[int, int]]:
    return [(x, y) for x in range(start, start + size)]


def as_version(rule: Rule) -> Version:
    """A rule on `lb, ub, step, tile, other` that says yes or no, as one that folds a `Case`."""

    def version(case: Case) -> int | None:
        loop, other = case.loop, as_function([case.other], [i])
        folds = rule(loop.start, loop.stop, loop.step, case.tile, lambda at: other([at])[0])
        return case.tile if folds else None

    return version


def tests_of(rule: Rule) -> View:
    """The two loops that the patch's tests fold, and the lesson's two pictures."""
    loops = [(range(0, 4, 2), 2), (range(1, 7, 2), 2), (range(0, 12, 4), 4), (range(0, 10, 4), 4)]
    cases = [Case(loop, tile, loop.stop - i) for loop, tile in loops]
    return scorecard(cases, **{"the rule": as_version(rule)})


def trips(
    case: Case,
    rule: Version,
    x_range: tuple[int, int] | None = None,
    y_range: tuple[int, int] | None = None,
) -> Chart:
    """The real minimum on each trip, against the constant that the rule folds it to."""
    folded, real = rule(case), list(zip(case.loop, case.real(), strict=True))
    alt = f"The real values are {case.real()}. {verdict(case, rule)}"
    chart = Chart(str(case), x="counter i", y="minimum", alt=alt, x_range=x_range, y_range=y_range)
    if folded is None:
        return chart.points(real, "real")
    gaps = [[(counter, size), (counter, folded)] for counter, size in real if size != folded]
    chart.segments(gaps, colour="red").points(real, "real")
    chart.points([(counter, folded) for counter in case.loop], "folded", "orange")
    return chart.segments([], "they differ" if gaps else "", "red")


def verdict(case: Case, rule: Version) -> str:
    """What the rule does with the case, in words."""
    folded = rule(case)
    if not case.loop:
        return "The loop makes no trips, so nothing can go wrong."
    if folded is None:
        missed = outcome(case, rule) == "misses"
        return "The rule declines" + (f", though the min is always {case.tile}." if missed else ".")
    for counter, size in zip(case.loop, case.real(), strict=True):
        if size != folded:
            return f"Wrong: the rule folds to {folded}, but at i = {counter} the min is {size}."
    return f"The rule folds to {folded}, which is right on every trip."


def scorecard(cases: Iterable[Case], **rules: Version) -> View:
    """A row for each case: its real values, and what each of the named rules makes of it."""

    def answer(case: Case, rule: Version) -> str:
        marks = {"agree": "✓ folds to {}", "differ": "✗ folds to {}", "misses": "misses the fold"}
        return marks.get(outcome(case, rule), "declines").format(rule(case))

    rows = [
        [f"`{case}`", ", ".join(map(str, case.real())), *(answer(case, r) for r in rules.values())]
        for case in cases
    ]
    return table(["case", "real values", *rules], rows)


_LOOP = {
    "lb": Slider(0, 8, start=0, book=range(5)),
    "ub": Slider(1, 24, start=12, book=range(8, 21)),
    "step": Slider(1, 8, start=4, book=[1, 2, 4]),
    "tile": Slider(1, 8, start=4, book=[2, 3, 4]),
    "n": Slider(1, 24, start=12, book=[8, 10, 12, 16]),
}
_SIZES = {"step": Slider(1, 4, start=2), "tile": Slider(1, 4, start=2)}


@widget(**_LOOP)
def explore_trips(
    lb: int, ub: int, step: int, tile: int, n: int, rule: Version = divides
) -> list[object]:
    """`min(tile, n - i)` on each trip, real and folded."""
    case = Case(range(lb, ub, step), tile, n - i)
    return [trips(case, rule, x_range=(0, 24), y_range=(-8, 8)), verdict(case, rule)]


@widget(**_LOOP)
def one_loop(rule: Rule | None = None, **loop: int) -> object:
    """`explore_trips`, for a rule as the reader writes one."""
    return explore_trips.draw(**loop, rule=as_version(rule) if rule else divides)


def outcomes(rule: Version, other: str, step: int, tile: int) -> dict[str, list[tuple[int, int]]]:
    """Each `(ub, lb)` of the map that makes at least one trip, sorted by its outcome."""
    found: dict[str, list[tuple[int, int]]] = {name: [] for name in OUTCOMES}
    for lb in MAP_LBS:
        for ub in MAP_UBS[lb:]:
            case = Case(range(lb, ub, step), tile, OTHERS[other](ub))
            found[outcome(case, rule)].append((ub, lb))
    return found


@widget(
    rule=Choice(VERSIONS),
    other=Choice(["12 - i", "ub - i", "i mod 4"], label="other result"),
    **_SIZES,
)
def explore_map(rule: Version, other: str, step: int, tile: int) -> list[object]:
    """One square for each loop, coloured by what the rule does there."""
    found = outcomes(rule, other, step, tile)
    counts = "; ".join(f"{OUTCOMES[name][0]}: {len(found[name])}" for name in OUTCOMES)
    chart = Chart(
        f"min({tile}, {other}), i from lb to ub by {step}",
        x="ub",
        y="lb",
        alt=f"A map of loops. {counts.capitalize()}.",
        height=180,
    )
    for name, (label, colour) in OUTCOMES.items():
        chart.cells(found[name], f"{label} ({len(found[name])})", colour)
    return [chart]


@widget(other=Choice(["ub - i", "12 - i", "i"]), **_SIZES)
def map_of_lines(other: str, step: int, tile: int, rule: Rule | None = None) -> object:
    """The map, for the reader's rule, where `other` is a straight line."""
    return explore_map.draw(as_version(rule) if rule else divides, other, step, tile)


@widget(other=Choice(list(OTHERS)), **_SIZES)
def map_of_shapes(other: str, step: int, tile: int, rule: Rule | None = None) -> object:
    """The map, for the reader's rule, where `other` may also divide."""
    return explore_map.draw(as_version(rule) if rule else endpoints, other, step, tile)
