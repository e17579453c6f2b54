"""The judges here are plain evaluation and z3. Neither shares code with the rules."""

import random

import pytest

import affine_lessons as al
from affine_lessons.judge.generate import random_expression
from affine_lessons.passes.divisibility import RULES, exact_quotient
from support.expressions import assert_refines, value, z3_verdict
from support.oracle import proves
from support.threads import DIVISIBILITY, FLATTENING, FORTY_SEVEN

USES = [
    ("divisor-to-symbol", "d0 mod (2 * s0 - s0)", "d0 mod s0"),
    ("divisor-to-symbol", "d0 ceildiv (s1 + s0 - s1)", "d0 ceildiv s0"),
    ("zero-dividend", "0 floordiv s0", "0"),
    ("zero-dividend", "0 ceildiv s0", "0"),
    ("zero-dividend", "0 mod s0", "0"),
    ("multiple-mod", "(d0 * s0) mod s0", "0"),
    ("multiple-mod", "(s0 * s1 - s0 + 0) mod s0", "0"),
    ("divide-remainder", "((d0 * s0) mod (s0 * 3)) floordiv s0", "d0 mod 3"),
    ("divide-remainder", "((d0 * s0) mod (s0 * 3)) ceildiv s0", "d0 mod 3"),
    ("multiple-quotient", "(d0 * s0) floordiv s0", "d0"),
    ("multiple-quotient", "(s0 * d0 + s0) ceildiv s0", "d0 + 1"),
    ("multiple-quotient", "(-s0) floordiv s0", "-(1)"),
    ("swap-quotients", "((d0 * s0) floordiv 3) floordiv s0", "d0 floordiv 3"),
    ("swap-quotients", "((d0 * s0) ceildiv 3) ceildiv s0", "d0 ceildiv 3"),
    ("swap-quotients", "(d0 * s0) floordiv 2 floordiv 3 floordiv s0", "d0 floordiv 2 floordiv 3"),
    ("divide-constants", "-7 floordiv 2", "-4"),
    ("divide-constants", "-7 ceildiv 2", "-3"),
    ("divide-constants", "-7 mod 2", "1"),
    ("collect-terms", "2 * d0 + 3 - d0", "d0 + 3"),
]


def divided(text):
    return al.divide_by_symbols(al.parse(text))


@pytest.mark.parametrize(("text", "expected"), DIVISIBILITY.items())
def test_the_threads_expressions_are_reduced_and_right(text, expected):
    result = divided(text)
    assert result.program is al.parse(expected)
    assert assert_refines(result.original, result.program)
    assert proves(result.original, result.program)


def test_the_threads_47_is_not_repeated():
    result = divided(FORTY_SEVEN)
    assert [value(result.program, {"s0": s0}) for s0 in range(1, 6)] == [47, 45, 46, 45, 45]
    assert "not a visible multiple" in result.declined[-1].reason


@pytest.mark.parametrize("text", FLATTENING)
def test_the_other_threads_expressions_keep_their_meaning(text):
    assert assert_refines(al.parse(text), divided(text).program)


def test_every_rule_has_a_use():
    assert {name for name, _, _ in USES} == {rule.name for rule in RULES}


@pytest.mark.parametrize(("name", "text", "expected"), USES)
def test_each_rule_fires_and_is_right(name, text, expected):
    step = next(step for step in divided(text).steps if step.rule == name)
    assert step.after is al.parse(expected)
    assert assert_refines(step.before, step.after)
    assert proves(step.before, step.after)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("((s0 floordiv 2) * s0) floordiv s0", "s0 floordiv 2"),
        ("(d0 * s0) floordiv s0 floordiv s0", "d0 floordiv s0"),
        ("(s1 * s0) floordiv s0 floordiv s0", "s1 floordiv s0"),
        ("(s0 floordiv s0) floordiv s0", "1 floordiv s0"),
        ("((d0 * s0) mod (s1 * s0)) floordiv s0", "d0 mod s1"),
        ("((d0 * s0) floordiv s1) floordiv s0", "d0 floordiv s1"),
    ],
)
def test_nested_divisions_lose_only_what_cancels(text, expected):
    assert divided(text).program is al.parse(expected)
    assert assert_refines(al.parse(text), al.parse(expected))


@pytest.mark.parametrize(
    "text",
    [
        "((s0 floordiv 2) * 2) floordiv s0",
        "(-(s0 floordiv 2)) floordiv s0",
        "(s0 ceildiv 2 + s0 ceildiv 3) ceildiv s0",
        "(d0 - d0 mod s0) floordiv s0",
        "((d0 * s0) floordiv 2) mod s0",
        "((d0 * s0) mod 3) floordiv s0",
        "(d0 * s1) floordiv s0",
        "7 floordiv 0",
        "7 mod -2",
    ],
)
def test_lookalikes_are_left_alone(text):
    assert divided(text).program is al.parse(text)


def test_mixed_rounding_is_declined_with_the_reason():
    result = divided("((d0 * s0) ceildiv 3) floordiv s0")
    assert not result.steps
    assert any("opposite ways" in each.reason for each in result.declined)


def test_a_map_keeps_its_inputs():
    result = divided("affine_map<(i, j)[n] -> ((i * n) floordiv n, (j * n) mod n)>")
    assert str(result.program) == "affine_map<(i, j)[n] -> (i, 0)>"


def test_random_expressions_keep_their_meaning_at_every_step():
    rng, fired = random.Random(2), set()
    for _ in range(600):
        result = al.divide_by_symbols(random_expression(rng, 4))
        assert_refines(result.original, result.program, points=18)
        assert result.program.is_writable
        assert not al.divide_by_symbols(result.program).steps
        for step in result.steps:
            assert_refines(step.before, step.after, points=9)
            fired.add(step.rule)
    assert fired >= {"multiple-mod", "multiple-quotient", "swap-quotients", "collect-terms"}


def test_z3_refutes_no_random_rewrite():
    rng = random.Random(3)
    results = [al.divide_by_symbols(random_expression(rng, 2)) for _ in range(150)]
    verdicts = [z3_verdict(each.original, each.program) for each in results if each.steps]
    assert "sat" not in verdicts and "unsat" in verdicts


def test_an_exact_quotient_times_the_symbol_is_the_dividend():
    rng, s0, found = random.Random(4), al.Sym("s0"), 0
    for _ in range(1500):
        expr = random_expression(rng, 3)
        if (quotient := exact_quotient(expr, s0)) is not None:
            found += bool(assert_refines(expr, quotient * s0, lambda at: at.get("s0", 1) > 0, 18))
    assert found > 100
