"""What lesson 1's figures show, what its prose claims, and which answers its exercises reject."""

from itertools import product

import pytest

import affine_lessons as al
from affine_lessons.history.min_folding import Case, by_proof, divides, endpoints, i
from affine_lessons.lessons.min_folding import exercises, figures


def test_the_last_tile_is_short():
    assert "[4, 4, 2]" in repr(figures.tiles(10, 12, tile=4))


def test_the_first_draft_is_off_by_whole_steps():
    assert "[5, 7, 9, 11]. Without: [9, 11, 13, 15]" in repr(figures.two_spellings(range(5, 13, 2)))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "right on every trip"),
        ({"ub": 13}, "at i = 12 the min is 0"),
        ({"n": 10}, "The rule declines."),
        ({"tile": 3}, "though the min is always 3"),
        ({"lb": 8, "ub": 8}, "no trips"),
        ({"ub": 13, "rule": endpoints}, "The rule declines."),
    ],
)
def test_the_sliders_reach_every_outcome(settings, words):
    assert words in figures.explore_trips(**settings).text


def test_the_book_can_reach_the_counterexample():
    assert {"lb": 0, "ub": 13, "step": 4, "tile": 4, "n": 12} in (
        figures.explore_trips.book_settings()
    )


def seen_on_the_map(rule, other):
    maps = [figures.outcomes(rule, other, *sizes) for sizes in product(range(1, 5), repeat=2)]
    return {name for found in maps for name, places in found.items() if places}


@pytest.mark.parametrize("other", figures.OTHERS)
def test_where_the_map_has_crosses(other):
    assert ("differ" in seen_on_the_map(divides, other)) == (other != "ub - i")
    assert ("differ" in seen_on_the_map(endpoints, other)) == (other == "i mod 4")
    assert seen_on_the_map(by_proof, other) == {"agree", "declines"}


def test_crosses_begin_where_the_loop_passes_the_end_of_the_array():
    assert min(ub for ub, _ in figures.outcomes(divides, "12 - i", 2, 2)["differ"]) == 13


def test_the_scorecard_tells_a_wrong_fold_from_a_missed_one():
    cases = [Case(range(0, 6, 2), 2, 4 - i), Case(range(0, 6, 2), 2, 7 - i)]
    wrong, missed = figures.scorecard(cases, divides=divides).text.splitlines()[2:]
    assert "✗ folds to 2" in wrong and "misses the fold" in missed


def last(lb, ub, step):
    return range(lb, ub, step)[-1]


def bounds_with(**changes):
    """The solution to exercise 5, with other bounds for some operators."""
    operators = {
        "Add": lambda a, b, c, d: (a + c, b + d),
        "Sub": lambda a, b, c, d: (a - d, b - c),
        "Mul": lambda a, b, c, d: (
            min(a * c, a * d, b * c, b * d),
            max(a * c, a * d, b * c, b * d),
        ),
        "Mod": lambda a, b, m, _: (a % m, b % m) if a // m == b // m else (0, m - 1),
    } | changes

    def bounds(expr, low, high):
        if not expr.children:
            return (expr.value,) * 2 if isinstance(expr, al.Const) else (low, high)
        return operators[type(expr).__name__](
            *bounds(expr.lhs, low, high), *bounds(expr.rhs, low, high)
        )

    return bounds


WRONG = {
    "last": [
        lambda lb, ub, step: ub - 1,
        lambda lb, ub, step: ub - step,
        lambda lb, ub, step: lb + step * ((ub - lb) // step),
        lambda lb, ub, step: step * ((ub - 1) // step),
    ],
    "early": [
        Case(range(0, 6, 2), 2, 4 - i),
        Case(range(0, 8, 2), 2, i - 2),
        Case(range(0, 8, 2), 2, i + 1),
        Case(range(1), 2, i),
        Case(range(10**12), 1, i),
        Case(range(4), 1, i * al.Sym("n")),
    ],
    "full": [
        lambda lb, ub, step, tile, n: False,
        lambda lb, ub, step, tile, n: (n - lb) % tile == 0 and step % tile == 0,
        lambda lb, ub, step, tile, n: lb >= ub or n - (ub - 1) >= tile,
        lambda lb, ub, step, tile, n: lb < ub and n - last(lb, ub, step) >= tile,
        lambda lb, ub, step, tile, n: lb >= ub or n - last(lb, ub, step) > tile,
    ],
    "peel": ["n - step", "n - n mod step", "n - n - lb mod step", "ub - 1", "n % step", "lb"],
    "mend": [
        bounds_with(Sub=lambda a, b, c, d: (a - c, b - d)),
        bounds_with(Mul=lambda a, b, c, d: (a * c, b * d)),
        bounds_with(Mul=lambda a, b, c, d: (min(a * c, b * d), max(a * c, b * d))),
        bounds_with(Mod=lambda a, b, m, _: (a % m, b % m)),
        bounds_with(Mod=lambda a, b, m, _: (0, m - 1)),
        bounds_with(Mod=lambda a, b, m, _: (a % m, b % m) if a % m <= b % m else (0, m - 1)),
        lambda expr, low, high: low,
    ],
}


@pytest.mark.parametrize(
    ("name", "answer"), [(name, answer) for name, answers in WRONG.items() for answer in answers]
)
def test_plausible_mistakes_are_caught(name, answer):
    assert getattr(exercises, name).check(answer).status == "wrong"


def test_other_right_answers_pass():
    assert exercises.mend.check(bounds_with())
    assert exercises.early.check(Case(range(3, 9), 1, i - 3))
    for split in ("lb + ((n - lb) floordiv step) * step", "n - (n - lb) mod step"):
        assert "proves that every tile is full" in repr(exercises.peel.check(split))
