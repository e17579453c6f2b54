"""The patterns that readers write: each slip is caught, and each first draft is broken."""

import pytest

from affine_lessons.lessons.min_folding import thread as folding
from affine_lessons.lessons.raising import thread as raising
from affine_lessons.lessons.reordering import peeling
from affine_lessons.lessons.uplift import thread as uplift


@pytest.mark.parametrize(
    ("draft", "mended"),
    [
        (folding.draft, folding.fold),
        (uplift.draft, uplift.uplift),
        (raising.draft, raising.raise_arith),
        (peeling.draft, peeling.peel_loop),
    ],
    ids=lambda exercise: exercise.name,
)
def test_the_first_draft_does_not_pass_as_the_mended_one(draft, mended):
    assert mended.check(draft.model_answer()).status == "wrong"


@pytest.mark.parametrize(
    ("exercise", "old", "new"),
    [
        (folding.fold, "a <= b", "a < b"),
        (folding.fold, "at.proves(b <= a)", "True"),
        (uplift.draft, "+ step - 1", ""),
        (uplift.uplift, "step > 0", "step >= 0"),
        (uplift.uplift, "or bool(may_stop_early)", ""),
        (uplift.uplift, '"nsw" not in loop.update.flags or', ""),
        (raising.raise_loop, ", at.role(loop.upper))", ",)"),
        (raising.raise_arith, "a >= 0, b > 0", "a >= 0"),
        (raising.raise_arith, '"nsw" not in op.flags', "False"),
        (peeling.peel_loop, "(ub - lb) % step", "ub % step"),
        (peeling.peel_loop, ", initial=full.results", ""),
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_a_slip_is_caught(exercise, old, new):
    assert old in exercise.source
    defined = {}
    exec(exercise.source.replace(old, new), defined)
    assert exercise.check(defined[exercise.name]).status == "wrong"
