"""The two rules that the reader of lesson 1 writes, and the loops that break them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import product
from typing import Any

from affine_lessons.course import Exercise, Wrong, compare, require, require_callable
from affine_lessons.course.answers import expression, rejection, whole_numbers
from affine_lessons.expr import Const, substitute, variables
from affine_lessons.history.min_folding import Case, Version, divides, i
from affine_lessons.lessons.min_folding.figures import Rule, as_version, trips
from affine_lessons.views import table

MOST_TRIPS = 1000  # In a loop that the reader writes.
FAR = 10**15  # No answer can walk a loop that is this long.
Other = Callable[[int], int]

# Everyday loops come first, so that the first failure is one that shows the misconception.
_LINES = [
    Case(range(lb, ub, step), tile, other)
    for lb, step, tile, ub in product((0, 2, 1, -3), (4, 2, 3, 1), (4, 2, 3), (12, 10, 20))
    for other in (12 - i, 14 - i, i, 2 * i + 4)
]
# On these, a rule that looks at `ub`, or that knows only the lines above, decides otherwise.
_ODD_LINES = [
    Case(range(lb, lb + span, step), tile, other)
    for lb, span, step, tile in product((0, 5, 15), (1, 0, 40), (1, 5), (5, 1))
    for other in (10 - i, 3 * i - 15, 5 * i, 5 * i + 1, Const(10), Const(-5), Const(3))
]


def _as_described(
    answer: Any, wanted: Version, cases: list[Case], mistakes: Mapping[str, Rule], advice: str
) -> str:
    require_callable(answer, "lb, ub, step, tile, other")
    given = as_version(answer)
    said = [given(case) for case in cases]
    for case, folded in zip(cases, said, strict=True):
        if folded != wanted(case):
            named = (
                diagnosis
                for diagnosis, mistaken in mistakes.items()
                if list(map(as_version(mistaken), cases)) == said
            )
            verbs = ("folds", "declines") if folded else ("declines", "folds")
            evidence = table(["loop", "yours", "the patch"], [[f"`{case}`", *verbs]])
            raise Wrong(next(named, advice), evidence)
    return f"It decides as the patch does on all {len(cases)} loops that were tried."


def _judge_divides(answer: object) -> str:
    mistakes: dict[str, Rule] = {
        "You test the first trip only. The change must be a multiple too.": (
            lambda lb, ub, step, tile, other: other(lb) % tile == 0
        ),
        "You test the change only. The first value must be a multiple too.": (
            lambda lb, ub, step, tile, other: (other(lb + step) - other(lb)) % tile == 0
        ),
        "One of the two is not enough: both must be multiples.": (
            lambda lb, ub, step, tile, other: (
                0 in (other(lb) % tile, _change(lb, step, other) % tile)
            )
        ),
        "You try the trips that this loop makes. The patch asks about every `k`, whatever `ub`.": (
            lambda lb, ub, step, tile, other: all(
                other(at) % tile == 0 for at in range(lb, ub, step)
            )
        ),
        "You test `step`, but `2 * i + 4` changes by twice the step. Test `change`.": (
            lambda lb, ub, step, tile, other: other(lb) % tile == step % tile == 0
        ),
    }
    advice = (
        "The patch folds just when `tile` divides both `first` and `change`. Write it as it was, "
        "even if you can see how to improve it."
    )
    try:
        return _as_described(answer, divides, _LINES + _ODD_LINES, mistakes, advice)
    except NameError as error:
        no_k = "The rule has no `k` to try. What must hold of `first` and of `change` alone?"
        require(error.name != "k", no_k)
        raise
    except ZeroDivisionError:
        raise Wrong("Yours divides by 0. `tile` divides `x` when `x % tile == 0`.") from None


def _change(lb: int, step: int, other: Other) -> int:
    return other(lb + step) - other(lb)


divides_step = Exercise(
    "divides_by_tile",
    title='Write the "divides" rule',
    judge=_judge_divides,
    hints=[
        "`tile` divides `x` when `x % tile == 0`.",
        "`first + change * k` is a multiple for every `k` just when both of its numbers are.",
    ],
    solution="""
        def divides_by_tile(lb, ub, step, tile, other):
            first = other(lb)
            change = other(lb + step) - first
            return first % tile == 0 and change % tile == 0
    """,
)


def _numbers(answer: object, names: str) -> list[int]:
    count = len(names.split(","))
    shape = f"Give {count} whole numbers: `({names})`."
    lb, ub, step, tile, *rest = whole_numbers(answer, count, shape)
    require(step >= 1 and tile >= 1, "`step` and `tile` must be at least 1.")
    require(lb < ub, "That loop makes no trips, so nothing in it can go wrong.")
    require(not range(lb, ub, step)[MOST_TRIPS:], f"Keep to {MOST_TRIPS} trips or fewer.")
    return [lb, ub, step, tile, *rest]


def _breaks(case: Case, rule: Version, if_declined: str, if_right: str) -> str:
    require(rule(case), f"The rule declines that loop, and declining is safe. {if_declined}")
    wrong = [
        (at, size) for at, size in zip(case.loop, case.real(), strict=True) if size != case.tile
    ]
    require(wrong, f"The rule folds that loop, and it is right on every trip. {if_right}")
    return f"The rule folds to {case.tile}, but at `i = {wrong[0][0]}` the min is {wrong[0][1]}."


def _countdown(answer: object) -> Case:
    lb, ub, step, tile, n = _numbers(answer, "lb, ub, step, tile, n")
    return Case(range(lb, ub, step), tile, n - i)


break_divides = Exercise(
    "verdict",
    title='Settle the "divides" rule',
    judge=lambda answer: _breaks(
        _countdown(rejection(answer)),
        divides,
        "It folds only if `tile` divides `n - lb` and `step`.",
        "What if the loop ran on for longer?",
    ),
    picture=lambda answer: trips(_countdown(answer), divides),
    hints=[
        "The rule never reads `ub`, so you may move `ub` without changing its mind.",
        "Start from the loop that the sliders open on, and make it run past `n`.",
    ],
    solution="verdict = (0, 20, 4, 4, 12)",
    why="Would anyone write a loop that runs past `n`? A compiler may: it rounds a loop's length "
    "up to suit the hardware, and counts on the `min` to empty the extra tiles. A size of 0 or "
    "less means no rows, as in Python's `range(-4)`. After the fold, each extra tile works on "
    "rows that are not there.",
)


def _last(lb: int, ub: int, step: int) -> int:
    return range(lb, ub, step)[-1]


def _judge_last(answer: Callable[..., object]) -> str:
    mistakes: dict[str, Callable[..., object]] = {
        "The counter moves in steps, so it may jump over `ub - 1`.": lambda lb, ub, step: ub - 1,
        "That is right only if `step` divides `ub - lb`.": lambda lb, ub, step: ub - step,
        "The counter never reaches `ub`: it stays below.": (
            lambda lb, ub, step: lb + step * ((ub - lb) // step)
        ),
        "The steps start from `lb`, not from 0.": lambda lb, ub, step: step * ((ub - 1) // step),
        "That is `k` on the last trip. Now turn it into `i`.": (
            lambda lb, ub, step: (ub - 1 - lb) // step
        ),
    }
    compare(answer, _last, mistakes=mistakes, lb=(0, 1, 5), ub=range(10, 15), step=(3, 4))
    remark = compare(
        answer,
        _last,
        where=lambda lb, ub, step: lb < ub,
        lb=range(-6, 7),
        ub=range(-5, 14),
        step=range(1, 6),
    )
    try:  # Fractions do all that a formula needs, but no `range` will take them.
        answer(Fraction(5), Fraction(20), Fraction(4))
    except TypeError:
        raise Wrong(
            "The values are right, but a compiler needs a formula with no `range`."
        ) from None
    compare(answer, _last, lb=[1], ub=[FAR], step=[4])
    return remark


last = Exercise(
    "last_counter",
    title="The last trip",
    judge=_judge_last,
    hints=[
        "The counter is `lb + step * k`. What is the largest `k` that keeps it below `ub`?",
        "For integers, below `ub` means at most `ub - 1`. How many whole steps fit up to there?",
    ],
    solution="""
        def last_counter(lb, ub, step):
            return lb + step * ((ub - 1 - lb) // step)
    """,
    why="The counter can travel at most `ub - 1 - lb`, and it travels in whole steps.",
)


def _at_both_ends(lb: int, ub: int, step: int, tile: int, other: Other) -> bool:
    return min(other(lb), other(_last(lb, ub, step))) >= tile


def _judge_endpoints(answer: object) -> str:
    mistakes: dict[str, Rule] = {
        "You try the last trip only. A rising `other` is least on the first.": (
            lambda lb, ub, step, tile, other: other(_last(lb, ub, step)) >= tile
        ),
        "You try the first trip only. A falling `other` is least on the last.": (
            lambda lb, ub, step, tile, other: other(lb) >= tile
        ),
        "If `other` equals `tile`, the min is still `tile`. Use `>=`.": (
            lambda lb, ub, step, tile, other: _at_both_ends(lb, ub, step, tile + 1, other)
        ),
        "The counter never reaches `ub`. Use its last value.": (
            lambda lb, ub, step, tile, other: min(other(lb), other(ub)) >= tile
        ),
        "The counter moves in steps, so it may jump over `ub - 1`. Use its last value.": (
            lambda lb, ub, step, tile, other: min(other(lb), other(ub - 1)) >= tile
        ),
        "One end is not enough: both must be at least `tile`.": (
            lambda lb, ub, step, tile, other: max(other(lb), other(_last(lb, ub, step))) >= tile
        ),
    }
    cases = [*_LINES, *(Case(range(2, ub), 2, i % 4) for ub in range(3, 9))]
    cases += [case for case in _ODD_LINES if case.loop]  # An empty loop has no ends.
    advice = "The rule tries the first trip and the last, and none between them."
    return _as_described(answer, as_version(_at_both_ends), cases, mistakes, advice)


endpoint_step = Exercise(
    "at_both_ends",
    title="Write the endpoint rule",
    judge=_judge_endpoints,
    hints=[
        "The counter is `lb` on the first trip, and `last_counter(lb, ub, step)` on the last.",
        "Call `other` on each of the two, and compare each value with `tile`.",
    ],
    solution="""
        def at_both_ends(lb, ub, step, tile, other):
            last = lb + step * ((ub - 1 - lb) // step)
            return other(lb) >= tile and other(last) >= tile
    """,
)


def _any_case(answer: object) -> Case:
    if not isinstance(answer, tuple | list) or len(answer) != 5:
        raise Wrong('Give four numbers and an expression, such as `(0, 12, 4, 4, "12 - i")`.')
    lb, ub, step, tile = _numbers(answer[:4], "lb, ub, step, tile")
    require(not callable(answer[4]), 'Give `other` as text, such as `"12 - i"`.')
    other = expression(answer[4])
    used = variables(other)
    require(all(var.name == "i" for var in used), "Write `other` with `i` and numbers only.")
    other = substitute(other, dict.fromkeys(used, i))
    no_map = f"No map can hold `{other}`: it may not multiply `i` by `i`, or divide by `i`."
    require(other.is_writable, no_map)
    return Case(range(lb, ub, step), tile, other)


break_endpoints = Exercise(
    "endpoints_fail",
    title="Settle the endpoint rule",
    judge=lambda answer: _breaks(
        _any_case(answer),
        as_version(_at_both_ends),
        "It folds only if `other` is at least `tile` on the first trip and on the last.",
        "`other` must dip below `tile` between the two ends, and come back.",
    ),
    picture=lambda answer: trips(_any_case(answer), as_version(_at_both_ends)),
    hints=[
        "On the map, choose `i mod 4` and a step of 1, and read off the place of a cross.",
        "Start at `i = 3`, and stop when the remainder has climbed back to `tile`.",
    ],
    solution='endpoints_fail = (3, 7, 1, 2, "i mod 4")',
    why="Both ends are high, and the dip lies between them.",
)
