import random

import pytest

import affine_lessons as al
from affine_lessons.history.constructors import as_built
from affine_lessons.history.semi_affine import as_landed, as_submitted
from affine_lessons.judge.generate import random_expression
from support.expressions import assert_refines
from support.threads import DIVISIBILITY, FORTY_SEVEN


@pytest.mark.parametrize("model", [as_submitted, as_landed])
@pytest.mark.parametrize(
    ("text", "wrong", "point", "right"),
    [
        (FORTY_SEVEN, 47, {"s0": 2}, 45),
        ("((s0 floordiv 2) * 2) floordiv s0", 0, {"s0": 2}, 1),
        ("(-(s0 floordiv 2)) floordiv s0", 0, {"s0": 2}, -1),
        ("(s0 floordiv 2 + (s0 * 2) floordiv 3) floordiv s0", 0, {"s0": 2}, 1),
        ("(s0 ceildiv 2 + s0 ceildiv 3) ceildiv s0", 2, {"s0": 6}, 1),
        ("((s0 floordiv 2) * s0) floordiv s0", 0, {"s0": 6}, 3),
        ("(s1 * s0) floordiv s0 floordiv s0", 1, {"s1": 12, "s0": 3}, 4),
    ],
)
def test_the_model_gives_the_patchs_wrong_answers(model, text, wrong, point, right):
    result = model(al.parse(text))
    assert result.program is al.Const(wrong)
    assert al.evaluate(result.original, **point) == right
    assert al.check(result).step.rule == "divide"


@pytest.mark.parametrize(
    "text", ["(s0 floordiv s0) floordiv s0", "(s0 floordiv s0 + s0) floordiv s0"]
)
def test_a_crash_is_an_error_that_says_so(text):
    with pytest.raises(al.Error, match="would crash"):
        as_submitted(al.parse(text))


@pytest.mark.parametrize(("text", "expected"), DIVISIBILITY.items())
def test_the_threads_other_tests_pass(text, expected):
    program = as_landed(al.parse(text)).program
    assert assert_refines(al.parse(expected), program)
    assert program.cost <= al.parse(expected).cost + 1  # It may write a - b as -b + a.


def test_zero_became_divisible_in_review():
    zero = al.parse("0 floordiv s0")
    assert as_submitted(zero).program is zero
    assert as_landed(zero).program is al.Const(0)


@pytest.mark.parametrize(
    "text",
    [
        "(d0 * s0 + 1) floordiv s0",
        "(d0 mod s0) floordiv s0",
        "(d0 mod s0) mod s0",
        "((d0 * s0) ceildiv 3) floordiv s0",
        "((s0 floordiv 2) mod s0) floordiv s0",
    ],
)
def test_the_model_misses_what_the_patch_misses(text):
    result = as_landed(al.parse(text))
    assert result.program is result.original and result.declined


def test_a_deep_input_is_refused():
    with pytest.raises(al.Error, match="at most"):
        as_submitted(al.parse(f"({' + '.join(['s0'] * 2000)}) mod s0"))


def test_the_constructors_add_no_fault_of_their_own():
    rng = random.Random(0)
    exprs = [random_expression(rng, 4) for _ in range(400)]
    assert sum(assert_refines(expr, as_built(expr), points=12) for expr in exprs) > 2000
