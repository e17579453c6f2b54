import random

import pytest

import affine_lessons as al
from affine_lessons.simplifier.interaction import linked
from affine_lessons.simplifier.reduction import reduced
from support.expressions import DIMS, SYMBOLS, assert_refines

X, Y, _ = DIMS
S, T = SYMBOLS


def fraction(rng, depth):
    """A division of a short sum. A factor of its divisor may be negative, or vanish."""
    parts = [X, Y, X * S, Y * T, S, al.Const(1), *([fraction(rng, depth - 1)] * 3 if depth else [])]
    terms = [part * rng.choice((1, 1, -1, 2, 3, 4, -4, 8)) for part in rng.sample(parts, 3)]
    divisor = rng.choice([1, 2, 3, 4, 8, S, S, T, -S, S * 2, S * -2, S + 1, S - T, S * T])
    return rng.choice((al.FloorDiv, al.CeilDiv, al.Mod))(sum(terms[1:], terms[0]), divisor)


def test_a_reduced_fraction_has_the_same_value_and_the_kernel_agrees():
    rng = random.Random(0)
    nodes = [fraction(rng, rng.randint(0, 1)) for _ in range(1500)]
    pairs = [(node, new) for node in nodes if (new := reduced(node)) not in (None, node)]
    assert sum(bool(assert_refines(node, new)) for node, new in pairs) > 300
    assert all(new.cost < node.cost for node, new in pairs)
    for node, _ in pairs[:40]:
        assert all(step.theorems for step in al.simplify(node).steps)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("(d0 * 8 + d1 * 5) mod 4", "d1 mod 4"),
        ("(d0 * 4 + d1 * 2 + 3) floordiv 4", "d0 + d1 ceildiv 2"),
        ("((d0 + 5) ceildiv 5) ceildiv s0", "(d0 + 5) ceildiv (s0 * 5)"),
        ("(d0 * 9 + d0 floordiv 6) floordiv 3", "(d0 * 55) floordiv 18"),
        ("(d0 * s0 - 1) floordiv s0", "d0 - 1"),
    ],
)
def test_one_division_needs_no_normal_form(text, wanted):
    assert str(reduced(al.parse(text))) == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("d0 - (d0 floordiv 4) * 4 + d1 mod 3", ["d0 floordiv 4"]),
        ("d0 mod 4 + ((d0 floordiv 4) mod 2) * 4", ["d0 mod 4", "(d0 floordiv 4) mod 2"]),
        ("(d0 + 1) floordiv 4 + 2", ["(d0 + 1) floordiv 4"]),
        ("d0 floordiv 2 + d0 mod 3 + d1 mod 2", []),
    ],
)
def test_only_terms_that_could_help_each_other_are_linked(text, wanted):
    assert list(map(str, linked(al.parse(text)))) == wanted
