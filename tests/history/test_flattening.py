import random

import pytest

import affine_lessons as al
from affine_lessons.history.flattening import as_submitted, sort_key
from support.expressions import assert_refines, random_tree
from support.threads import FLATTENING


@pytest.mark.parametrize(
    ("text", "mlir_14", "point", "values"),
    [
        ("d0 floordiv s0 + d0 mod s0 + d0", "(d0 floordiv s0) * 2 + d0", (7, 4), (9, 11)),
        ("d0 * s0 + d0 floordiv s0 + d0", "(d0 * s0) * 2 + d0", (1, 2), (5, 3)),
        ("s0 floordiv 2 + s0 + d0 * s0", "s0 * 2 + d0 * s0", (0, 1), (2, 1)),
        ("s0 + d0 * s0 + d0 floordiv 2 + d0", "s0 + d0 * s0 + d0 * 2", (1, 1), (4, 3)),
        ("d0 + s0 * s0 + d0 * s0 + d0", "(s0 * s0) * 2 + d0 * 2", (0, 1), (2, 1)),
    ],
)
def test_the_model_loses_the_term_that_mlir_14_loses(text, mlir_14, point, values):
    result, (d0, s0) = as_submitted(al.parse(text)), point
    assert assert_refines(al.parse(mlir_14), result.program)
    assert tuple(al.evaluate(e, d0=d0, s0=s0) for e in (result.program, result.original)) == values
    assert al.check(result).step.rule == "rebuild"


def test_an_input_in_flat_order_hides_the_fault():
    tidy = al.parse("d0 floordiv s0 + d0 mod s0")
    assert as_submitted(tidy).program is tidy


@pytest.mark.parametrize(("text", "expected"), FLATTENING.items())
def test_the_threads_tests_pass(text, expected):
    program = as_submitted(al.parse(text)).program
    assert assert_refines(al.parse(text), program)
    assert program.cost == al.parse(expected).cost


def test_the_keys_are_those_of_the_threads_example():
    (d0,), (s0,) = al.dims("d0"), al.symbols("s0")
    keys = [sort_key(term, [d0, s0]) for term in (d0, d0 * s0, s0, (d0 + 1) * s0)]
    assert keys == [(0, -1), (0, 0), (0, 1), None]


def test_only_rebuilding_is_ever_wrong():
    rng = random.Random(0)
    steps = [step for _ in range(100) for step in as_submitted(random_tree(rng, 3)).steps]
    rows = [step for step in steps if step.rule != "rebuild"]
    assert sum(assert_refines(step.before, step.after, points=6) for step in rows) > 1000
