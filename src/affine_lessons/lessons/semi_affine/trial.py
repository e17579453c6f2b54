"""Trying a rule of lesson 2 on every small division of a sum."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from affine_lessons.course.answers import expression, rewrites, rule
from affine_lessons.expr import (
    Add,
    CeilDiv,
    Const,
    Dim,
    Expr,
    FloorDiv,
    Mod,
    Mul,
    Sub,
    Sym,
    Undefined,
    evaluate,
)
from affine_lessons.simplifier import Rule

d0, d1, s0, s1 = Dim("d0"), Dim("d1"), Sym("s0"), Sym("s1")
_TERMS = [d0, d1, Const(3), s0, d0 * s0, d0 * s1, d0 * 4, s0 // 2, d0 % s0, d0 % s1, d0 % 4]
_POINTS = [
    {"d0": 7, "d1": 2, "s0": 5, "s1": 3},
    {"d0": -9, "d1": -5, "s0": 2, "s1": 7},
    {"d0": 0, "d1": 12, "s0": 3, "s1": 1},
]


def sound_on_sums(answer: object, wanted: Sequence[str], near_misses: Sequence[str]) -> Rule:
    """The answer, if it is a rule that fires on each of `wanted` and is never caught out."""
    given = rule(answer)
    # A proof for each of these would take seconds, so numbers pick out the ones to judge.
    suspects = [old for old in _shapes() if _differs(old, given(old))]
    rewrites(given, [*map(expression, wanted)], [*map(expression, near_misses), *suspects[:1]])
    return given


def _shapes() -> Iterator[Expr]:
    roots, divisors = (FloorDiv, CeilDiv, Mod, Mul), (s0, s1, Const(4))
    for root, divisor, join, x, y in product(roots, divisors, (Add, Sub), _TERMS, _TERMS):
        yield root(join(x, y), divisor)


def _differs(old: Expr, new: object) -> bool:
    try:
        return isinstance(new, Expr) and any(
            evaluate(old, **point) != evaluate(new, **point) for point in _POINTS
        )
    except Undefined:  # Each divisor in `old` is positive, so the fault is in `new`.
        return True
