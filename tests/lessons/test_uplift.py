from itertools import product
from math import ceil

import pytest

from affine_lessons.history import uplift
from affine_lessons.history.uplift import divsi
from affine_lessons.lessons.uplift import exercises, figures


def test_the_walk_ends_one_step_past_the_last_trip():
    assert "[0, 3, 6, 9]. The counter then moves on to 12" in figures.hops(0, 10, 3).alt


@pytest.mark.parametrize(
    ("lb", "ub", "step", "story"),
    [
        (5, 3, 1, "returns 5. Old: 2; clamp only: 4; drop only: 3; proposed: 5."),
        (9, 2, -3, "returns 9. Old: 3; clamp only: 3; drop only: 0; proposed: 0."),
        (5, 3, 0, "returns 5. Every formula divides by zero."),
        (0, 3, -1, "never ends."),
    ],
)
def test_the_number_line_tells_each_case(lb, ub, step, story):
    assert story in figures.explore_exit(lb=lb, ub=ub, step=step).text


def test_the_maps_for_a_positive_step():
    assert "wrong on 0." in figures.where_right(uplift.proposed, "new", range(1, 6)).alt
    assert "right on 0 " in figures.where_right(uplift.old, "old", range(1, 6)).alt


def test_the_fix_is_wrong_on_every_loop_that_ends_with_a_step_under_one():
    assert "right on 0 " in figures.where_right(uplift.proposed, "new", range(-3, 1)).alt


def test_a_larger_step_grows_one_red_corner_and_shrinks_the_other():
    def corners(step):
        bounds = range(-120, 121, 15)
        wrong = [
            lb < ub
            for lb, ub in product(bounds, bounds)
            if uplift.stays_in_range(lb, ub, step, 8)
            and uplift.proposed(lb, ub, step, 8) != uplift.exit_value(lb, ub, step)
        ]
        assert f"wrong on {len(wrong)}." in figures.explore_i8(step=step).text
        return wrong.count(True), wrong.count(False)

    (lower, upper), (later_lower, later_upper) = corners(1), corners(40)
    assert later_lower > lower and later_upper < upper


def test_the_wrapping_loop_makes_fourteen_trips():
    values = list(uplift.tested_values(0, 120, 100, 8))
    assert len(values) == 14 + 1 and str(values) in figures.wrapping_counter(0, 120, 100).alt


def by_running(lb, ub, step):
    while lb <= ub:
        lb += step
    return lb


def count_down_with(old, new):
    solution = exercises.count_down.model_answer()
    assert old in solution
    return solution.replace(old, new)


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        (exercises.overshoot, uplift.proposed),
        (exercises.overshoot, lambda lb, ub, step: (lb - ub) % step),
        (exercises.overshoot, lambda lb, ub, step: max(lb - ub, (ub - lb) % step)),
        (exercises.overshoot, lambda lb, ub, step: max(lb - ub, step - (ub - lb) % step)),
        (exercises.inclusive_exit, uplift.proposed),
        (exercises.inclusive_exit, lambda lb, ub, step: uplift.proposed(lb, ub, step) + step),
        (exercises.inclusive_exit, lambda lb, ub, step: lb + ((ub - lb) // step + 1) * step),
        (exercises.inclusive_exit, lambda lb, ub, s: lb + max(divsi(ub - lb, s) + 1, 0) * s),
        (exercises.inclusive_exit, by_running),
        (exercises.safe_bound, lambda step: 127 - step),
        (exercises.safe_bound, lambda step: 127 // step * step),
        (exercises.breaking_loop, (0, 120, 40)),
        (exercises.breaking_loop, (-100, 100, 1)),
        (exercises.breaking_loop, (0, 120, 100)),
        (exercises.breaking_loop, (9, 2, -3)),
        (exercises.breaking_loop, (-200, 100, 3)),
        (exercises.breaking_loop, (1, 2)),
        (exercises.count_down, count_down_with("ceildivui", "ceildivsi")),
        (exercises.count_down, count_down_with("ceildivui", "divui")),
        (exercises.count_down, count_down_with("minsi", "minui")),
        (exercises.count_down, count_down_with("%lb, %bottom", "%lb, %ub")),
        (exercises.count_down, count_down_with("%span, %stride", "%span, %zero")),
        (exercises.count_down, count_down_with("i8", "i32")),
        (exercises.count_down, "d0 + 1"),
    ],
)
def test_plausible_mistakes_are_caught(exercise, answer):
    assert exercise.check(answer).status == "wrong"


def test_other_right_answers_pass():
    assert exercises.breaking_loop.check([-128, 90, 7])
    assert exercises.inclusive_exit.check(lambda lb, ub, step: uplift.proposed(lb, ub + 1, step))


def real(lb, ub, step):
    return lb + len(range(lb, ub, step)) * step


def by_recursion(lb, ub, step):
    return lb if lb >= ub else by_recursion(lb + step, ub, step)


@pytest.mark.parametrize(
    ("exercise", "answer", "diagnosis"),
    [
        (exercises.reading, uplift.without_minus_one, "is it what these ops compute"),
        (exercises.reading, uplift.quotient, "That is `%3`"),
        (exercises.reading, lambda lb, ub, s: lb + ((ub - lb + s - 1) // s - 1) * s, "Use `divsi`"),
        (exercises.mending, uplift.old, "one step short"),
        (exercises.mending, uplift.without_minus_one, "right whenever `lb < ub`. An empty loop"),
        (exercises.mending, lambda lb, ub, s: lb - (lb - ub) // s * s, "never a negative"),
        (exercises.mending, lambda lb, ub, s: lb + (ub - lb) // s * s, "loses the last"),
        (exercises.mending, lambda lb, ub, s: lb + max((ub - lb) // s + 1, 0) * s, "stops there"),
        (exercises.mending, lambda lb, ub, s: lb + max(ceil((ub - lb) / s), 0) * s, "far away"),
        (exercises.mending, real, "no `range`"),
        (exercises.mending, by_recursion, "from a formula"),
        (exercises.mending, lambda lb, ub, s: by_running(lb, ub - 1, s), "from a formula"),
        (exercises.overshoot, lambda lb, ub, s: (lb - ub) % s, "right whenever `lb < ub`"),
        (exercises.overshoot, lambda lb, ub, s: (ub - lb) % s, "measures back"),
        (exercises.odd_loop, (0, 10, 3), "positive step"),
        (exercises.odd_loop, (0, 10, -3), "never ends"),
        (exercises.wrapping, lambda n: n % 256, "0 to 255"),
        (exercises.wrapping, lambda n: n % 256 - 128, "never moved it up"),
        (exercises.wrapping, lambda n: n - 256 * (n > 127) + 256 * (n < -128), "many turns"),
        (exercises.safe_bound, lambda step: 127 - step, "That is safe"),
        (exercises.breaking_loop, (-100, 100, 1), "a whole turn"),
        (exercises.breaking_loop, (0, 120, 40), "does not wrap here"),
        (exercises.count_down, count_down_with("ceildivui", "ceildivsi"), "right on small loops"),
        (exercises.count_down, count_down_with("%lb, %bottom", "%lb, %ub"), "is empty"),
    ],
)
def test_the_misconception_is_named(exercise, answer, diagnosis):
    feedback = exercise.check(answer)
    assert feedback.status == "wrong" and diagnosis in repr(feedback)


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        (exercises.reading, lambda lb, ub, s: lb - s + s * divsi(s - 1 + ub - lb, s)),
        (exercises.mending, lambda lb, ub, s: lb if lb >= ub else ub + (lb - ub) % s),
        (exercises.mending, lambda lb, ub, s: max(lb, lb - (lb - ub) // s * s)),
        (exercises.overshoot, lambda lb, ub, s: max(lb - ub, (lb - ub) % s)),
        (exercises.odd_loop, [5, 3, 0]),
        (exercises.odd_loop, (4, 4, -1)),
        (exercises.wrapping, lambda n: n % 256 - 256 * (n % 256 > 127)),
        (exercises.safe_bound, lambda step: 127 - (step - 1)),
    ],
)
def test_other_spellings_pass(exercise, answer):
    assert exercise.check(answer)


def test_every_loop_that_is_accepted_as_odd_breaks_the_patch():
    for lb, ub, step in product(range(-6, 7), range(-6, 7), range(-5, 0)):
        assert lb < ub or uplift.proposed(lb, ub, step) != lb


def test_the_numbers_in_the_questions():
    assert exercises.stop.right == real(2, 20, 5) and exercises.no_trips.right == real(9, 4, 2)
    wrong = [ub for ub in range(9) if uplift.without_minus_one(8, ub, 3) != 8]
    assert exercises.lucky.right == max(wrong)
    assert exercises.narrow_result.right == uplift.proposed(10, 110, 50, 8)
    assert f"at {exercises.wrapped_sum.right}." in figures.explore_dial(number=200).text
    assert f"is {exercises.unsigned.right}." in figures.explore_dial(number=-76, unsigned=True).text


@pytest.mark.parametrize(
    ("exercise", "old", "new", "is_right"),
    [
        (exercises.some_trips, "step*q > 0", "q * step > 0", True),
        (exercises.some_trips, "by cancel", "by round", False),
        (exercises.empty_loop, "step*(1 - q) > 0", "step*q < step", True),
        (exercises.empty_loop, "step*(1 - q) > 0", "step*q < 0", False),
        (exercises.whole_turns, "256*turns + (exit + 128)", "128 + exit + turns*256", True),
        (exercises.whole_turns, "== exit + 128 ", "== exit ", False),
    ],
)
def test_other_proofs(exercise, old, new, is_right):
    assert old in exercise.source
    assert bool(exercise.check(exercise.source.replace(old, new))) == is_right


def test_a_program_with_a_gap_is_unanswered():
    assert exercises.count_down.check("func.func @f() { ... }").status == "unanswered"


def test_a_theorem_of_the_lesson_on_proofs_may_be_cited():
    statement = "given step >= 1, lb >= ub\nclaim (ub - lb + step - 1) floordiv step < 1"
    line = "ub - lb - 1 < 0 by algebra\n(ub - lb + step - 1) floordiv step < 1 by row_exists"
    assert exercises.empty_loop.check(f"{statement}\n{line}")


@pytest.mark.parametrize(
    ("exercise", "answer", "diagnosis"),
    [
        (exercises.mending, lambda lb, ub, step: ub, "jump over `ub`"),
        (exercises.wrapping, lambda n: n - 256 if n > 127 else n, "under -128 wraps too"),
        (exercises.safe_bound, lambda step: 127, "jump past it"),
    ],
)
def test_first_guesses_are_diagnosed(exercise, answer, diagnosis):
    feedback = exercise.check(answer)
    assert not feedback and diagnosis in repr(feedback)
