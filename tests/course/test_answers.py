import io
import sys
from fractions import Fraction
from itertools import product

import numpy
import pytest

import affine_lessons as al
from affine_lessons.course import Wrong, answers, grading, marks
from affine_lessons.course.guard import Unanswered
from support.guide import guide


@pytest.mark.parametrize("seven", [7, 7.0, numpy.int64(7), numpy.float32(7), Fraction(14, 2), "7"])
def test_a_whole_number_in_any_dress(seven):
    assert repr(answers.whole_number(seven)) == "7"
    grading.number(seven)


@pytest.mark.parametrize("other", [7.5, True, "seven", float("nan"), float("inf"), [7]])
def test_what_is_no_whole_number(other):
    with pytest.raises(Wrong):
        answers.whole_number(other)


@pytest.mark.parametrize(
    "text",
    [
        "(a % 2 == 0) and (b % 3 == 0)",
        "a > 0 or b > 0 and a != -2",
        "(a > 0 or b > 0) and not (a == b)",
        "((a + 1) // 2 < (b)) or not a%3 == 1",
        "(-1 <= a < b)",
    ],
)
def test_a_condition_means_what_it_does_in_python(text):
    test = answers.condition(text, "ab")
    for a, b in product(range(-4, 5), repeat=2):
        assert test({"a": a, "b": b}) == eval(text)


@pytest.mark.parametrize("text", ["a > 0 or", "c > 0", "(a > 0", "a", "a > 0) or (b > 0"])
def test_a_bad_condition_is_refused(text):
    with pytest.raises((Wrong, al.Error)):
        answers.condition(text, "ab")


def test_dots_in_a_comment_are_no_blank():
    assert answers.program("func.func @f() { // and so on...\n return }")
    with pytest.raises(Unanswered):
        answers.program("func.func @f() {\n ... // fill in\n return }")


def test_a_pipe_on_windows_can_take_the_feedback(monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr(sys, "stdout", pipe)
    grading.prediction(True)
    print(guide.eleven.check(3), flush=True)
    assert b"is right" in pipe.buffer.getvalue() and b"Right" in pipe.buffer.getvalue()


@pytest.mark.parametrize(
    ("text", "python"),
    [
        ("a > 0 or b > 0, a != 2", "a > 0 or b > 0 and a != 2"),
        (
            "(a > 0, b > 0 or a == b), min(a, b) < 3",
            "(a > 0 and b > 0 or a == b) and min(a, b) < 3",
        ),
        ("a mod b == 0 || a ≥ 3 && b ≠ 1", "b > 0 and a % b == 0 or a >= 3 and b != 1"),
    ],
)
def test_a_comma_is_and_and_an_undefined_comparison_spoils_only_its_own_choice(text, python):
    test = answers.condition(text, "ab")
    for a, b in product(range(-4, 5), repeat=2):
        assert test({"a": a, "b": b}) == eval(python)


@pytest.mark.parametrize("text", ["ceil(n / 4)", "math.ceil(n / 4)", "floor((n + 3) / (2 * 2))"])
def test_a_formula_may_round_as_at_school(text):
    trial = marks.formula(text, lambda n: -(-n // 4))
    assert all(map(trial, range(-9, 10)))
