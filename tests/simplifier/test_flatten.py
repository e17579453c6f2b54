"""The judges here are plain evaluation and z3. Neither shares code with the flattener."""

import random

import pytest

import affine_lessons as al
from affine_lessons.judge.generate import random_expression
from support.expressions import assert_refines, random_tree, z3_verdict
from support.oracle import proves
from support.threads import DIVISIBILITY, FLATTENING, FORTY_SEVEN

USES = [
    ("push", "d0", "d0"),
    ("add", "d0 + d1 - d0", "d1"),
    ("scale", "3 * (d0 + 2)", "d0 * 3 + 6"),
    ("scale", "-(d0 - 1)", "-d0 + 1"),
    ("scale", "d0 * (s0 + 2 - s0)", "d0 * 2"),
    ("divide-constants", "d0 * s0 + 5 floordiv (s0 + 3 - (s0 + 1))", "d0 * s0 + 2"),
    ("divide-constants", "((d0 - (d0 + 2)) floordiv 8) mod 8", "7"),
    ("exact", "(d0 * 4 + 8) ceildiv 4", "d0 + 2"),
    ("exact", "(d0 * 4 + 8) mod 4", "0"),
    ("quotient-local", "(d0 * 2 + 4) floordiv 6", "(d0 + 2) floordiv 3"),
    ("quotient-local", "(d0 * 2) ceildiv 6 - d0 ceildiv 3", "0"),
    ("mod-as-quotient", "d0 mod 4 + (d0 floordiv 4) * 4", "d0"),
    ("mod-as-quotient", "(d0 * 2) mod 8", "(d0 mod 4) * 2"),
    ("semi-affine-local", "s0 * d0 - d0 * s0", "0"),
    ("semi-affine-local", "(d0 + d1) mod s0 - (d1 + d0) mod s0", "0"),
    ("semi-affine-local", "d0 ceildiv s0 + d0 ceildiv s0", "(d0 ceildiv s0) * 2"),
    ("recognise-mod", "d0 + d1 - s0 * (d0 floordiv s0)", "d0 mod s0 + d1"),
    ("recognise-mod", "s1 - s0 * (s1 floordiv s0)", "s1 mod s0"),
    ("recognise-mod", "d0 - (d0 floordiv (s0 + 1)) * (s0 + 1)", "d0 mod (s0 + 1)"),
    ("recognise-mod", "(d0 floordiv 4) * 8 - d0 * 2", "(d0 mod 4) * -2"),
    ("rebuild", "s0 + d1 * s0 + d0 * s0 + d0", "d0 + d0 * s0 + d1 * s0 + s0"),
]


def flattened(text):
    return al.flatten(al.parse(text))


@pytest.mark.parametrize(("text", "expected"), FLATTENING.items())
def test_the_threads_expressions_are_reduced_and_right(text, expected):
    result = flattened(text)
    assert result.program is al.parse(expected)
    assert assert_refines(result.original, result.program)
    assert proves(result.original, result.program)


@pytest.mark.parametrize("text", [*DIVISIBILITY, FORTY_SEVEN])
def test_the_other_threads_expressions_keep_their_meaning(text):
    assert assert_refines(al.parse(text), flattened(text).program)


@pytest.mark.parametrize(("name", "text", "expected"), USES)
def test_each_rule_fires_and_is_right(name, text, expected):
    result = flattened(text)
    assert name in [step.rule for step in result.steps]
    assert result.program is al.parse(expected)
    assert assert_refines(result.original, result.program)
    assert all(proves(step.before, step.after) for step in result.steps if step.rule == name)


@pytest.mark.parametrize(
    "text",
    [
        "d0 floordiv s0 + d0 mod s0 + d0",
        "d0 * s0 + d0 floordiv s0 + d0",
        "s0 floordiv 2 + s0 + d0 * s0",
        "s0 + d0 * s0 + d0 floordiv 2 + d0",
        "d0 + s0 * s0 + d0 * s0 + d0",
        "d0 + ((d0 floordiv s0) * s0 - 1)",
        "d0 + (d0 floordiv 4 - 4)",
        "d0 - (d0 floordiv s0) * s1",
        "d0 - (d0 ceildiv s0) * s0",
    ],
)
def test_colliding_keys_and_lookalikes_of_mod_keep_their_meaning(text):
    result = flattened(text)
    assert assert_refines(result.original, result.program)
    assert proves(result.original, result.program)


@pytest.mark.parametrize(
    "text", ["(d0 mod 4) floordiv 3", "(d0 mod 4) * s0", "(d0 mod 8) mod 3", "d0 floordiv 0"]
)
def test_what_is_already_flat_comes_back_as_it_was(text):
    assert flattened(text).program is al.parse(text)


def test_a_step_holds_the_stack_and_the_table():
    step = flattened("d0 * s0 + (d1 + 2) mod 4").steps[-4]
    assert step.columns == ("d0", "d1", "s0", "q0", "q1", "1")
    assert step.stack == ((0, 0, 0, 1, 0, 0), (0, 1, 0, 0, -4, 2))
    assert dict(step.locals) == {"q0": al.parse("d0 * s0"), "q1": al.parse("(d1 + 2) floordiv 4")}


def test_a_map_has_its_columns_in_declared_order():
    result = flattened("affine_map<(j, i)[n] -> (i + j + n - n, i - i)>")
    assert str(result.program) == "affine_map<(j, i)[n] -> (j + i, 0)>"
    assert result.steps[0].columns == ("j", "i", "n", "1")


def test_a_coefficient_past_64_bits_is_declined():
    result = flattened(f"d0 * {2**62} * 4")
    assert result.program is result.original
    assert "64 bits" in result.declined[0].reason


def test_a_huge_input_is_refused():
    with pytest.raises(al.Error, match="use simplify"):
        flattened(" + ".join(["d0"] * 600))


@pytest.mark.parametrize("generate", [random_expression, random_tree])
def test_random_expressions_keep_their_meaning_and_their_table_is_true(generate):
    rng, fired = random.Random(5), set()
    for _ in range(300):
        result = al.flatten(generate(rng, 4))
        assert_refines(result.original, result.program, points=18)
        assert not result.declined
        for step in result.steps:
            meaning = {"1": al.Const(1), **dict(step.locals)}
            columns = [meaning.get(name) or al.parse(name) for name in step.columns]
            terms = [column * c for column, c in zip(columns, step.stack[-1], strict=True) if c]
            assert_refines(step.before, sum(terms, al.Const(0)), points=3)
            fired.add(step.rule)
    assert fired == {name for name, _, _ in USES}


def test_z3_refutes_no_random_rewrite():
    rng = random.Random(6)
    results = [al.flatten(random_expression(rng, 3)) for _ in range(60)]
    verdicts = [z3_verdict(each.original, each.program) for each in results]
    assert "sat" not in verdicts and "unsat" in verdicts
