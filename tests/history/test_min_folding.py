"""The models of the min-folding patch make its mistakes, and the proof makes none."""

from itertools import product

import pytest

import affine_lessons as al
from affine_lessons.history.min_folding import (
    Case,
    by_proof,
    counter_on_grid,
    counter_without_lb,
    divides,
    endpoints,
    first_draft,
    i,
    outcome,
)

LOOPS = [
    range(lb, lb + length, step) for lb, length, step in product((-3, 0, 5), (1, 6, 8), (1, 2, 4))
]


@pytest.mark.parametrize(
    ("case", "real", "by_divides", "by_endpoints"),
    [
        (Case(range(0, 4, 2), 2, 4 - i), [2, 2], 2, 2),
        (Case(range(1, 7, 2), 2, 7 - i), [2, 2, 2], 2, 2),
        (Case(range(0, 6, 2), 2, 4 - i), [2, 2, 0], 2, None),
        (Case(range(0, 8, 2), 2, i), [0, 2, 2, 2], 2, None),
        (Case(range(0, 8, 2), 2, 2 - i), [2, 0, -2, -4], 2, None),
        (Case(range(4), 1, i - 3), [-3, -2, -1, 0], 1, None),
        (Case(range(0, 6, 2), 2, 7 - i), [2, 2, 2], None, 2),
        (Case(range(3, 6), 2, i % 4), [2, 0, 1], None, 2),
    ],
    ids=str,
)
def test_what_each_rule_folds(case, real, by_divides, by_endpoints):
    assert (case.real(), divides(case), endpoints(case)) == (real, by_divides, by_endpoints)
    assert [effect.values[1] for effect in al.run(case.program(), "tiles").effects] == real


def test_a_parallel_loop_lends_one_counter_the_step_of_another():
    case = Case(range(8), 4, 8 - i, beside=range(0, 8, 4))
    assert case.real() == [4, 4, 4, 4, 4, 3, 2, 1]
    assert divides(case) == 4
    assert divides(Case(range(8), 4, 8 - i)) is None
    assert al.check(case.program(), case.program(folded=4)).status == "refuted"
    assert not al.fold_min(case.program()).steps


def test_the_endpoint_rule_takes_a_symbol_to_be_positive():
    case = Case(range(4), 0, i * al.Sym("s0"))
    assert endpoints(case) == 0 and by_proof(case) is None
    calls = al.run(case.program(), "tiles", -1).effects
    assert [call.values[1] for call in calls] == [0, -1, -2, -3]


@pytest.mark.parametrize("loop", LOOPS, ids=str)
def test_the_first_draft_needs_a_small_lower_bound(loop):
    def is_the_counter(spelling):
        return all(al.evaluate(spelling(loop), i=counter) == counter for counter in loop)

    assert is_the_counter(counter_on_grid)
    assert is_the_counter(counter_without_lb) == (0 <= loop.start < loop.step)
    case = Case(loop, 2, loop.stop - i)
    assert first_draft(case) == divides(case), "a shift by whole steps keeps a multiple a multiple"


def test_the_divides_rule_is_right_on_tiled_loops():
    cases = [Case(loop, tile, loop.stop - i) for loop in LOOPS for tile in (0, 1, 2, 4)]
    assert {outcome(case, divides) for case in cases} == {"agree", "declines", "misses"}


@pytest.mark.parametrize("other", [9 - i, -i + 9, i * -2 + 9, -2 * (1 - i), (9 - i) // 2], ids=str)
def test_the_endpoint_rule_is_exact_on_monotonic_results(other):
    assert {outcome(Case(loop, 2, other), endpoints) for loop in LOOPS} == {"agree", "declines"}


@pytest.mark.parametrize("other", [9 - i, i, i % 4, i % 4 + 1], ids=str)
def test_the_proof_answers_as_the_pass_does(other):
    for case in (Case(loop, 2, other) for loop in LOOPS):
        assert outcome(case, by_proof) in ("agree", "declines")
        if by_proof(case) is not None:
            assert not al.fold_min(case.program()).program.walk("affine.min")


@pytest.mark.parametrize(
    "parts",
    [(range(4, 0, -1), 2, i), ([0, 2], 2, i), (range(4), 2, "i"), (range(4), 2, al.Dim("j"))],
)
def test_a_malformed_case_is_refused(parts):
    with pytest.raises(al.Error):
        Case(*parts)
