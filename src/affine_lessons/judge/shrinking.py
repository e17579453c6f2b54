"""Makes a failing input smaller, for as long as it keeps failing."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from affine_lessons.expr import (
    Const,
    Expr,
    Undefined,
    as_expression,
    divisors,
    evaluate,
    nodes,
    require_function,
    substitute,
    variables,
)

MOST_TRIES = 2_000  # To shrink one point.
PLAINER_CONSTANTS = 4  # That are tried in place of each constant of an expression.


def shrink_point(
    point: Sequence[int], fails: Callable[[tuple[int, ...]], object]
) -> tuple[int, ...]:
    """Move one coordinate at a time toward zero."""
    best, tries = tuple(point), MOST_TRIES
    improved = True
    while improved and tries > 0:
        improved = False
        for axis in range(len(best)):
            for value in nearer_zero(best[axis]):
                tries -= 1
                if tries > 0 and fails(candidate := (*best[:axis], value, *best[axis + 1 :])):
                    best, improved = candidate, True
                    break
    return best


def nearer_zero(value: int) -> Iterator[int]:
    """Plain numbers first; then a half of the value, three quarters, and so on up to it."""
    yield from (small for small in (0, 1, 2, 3, -1, 4, 5, 6, 7, -2) if abs(small) < abs(value))
    if value < 0:
        yield -value
    gap = abs(value) // 2
    while gap:
        yield value - gap if value > 0 else value + gap
        gap //= 2


def shrink(expr: Expr, fails: Callable[[Expr], object]) -> Expr:
    """A smaller expression on which `fails` is still true. No single change shrinks it more.

    Shrinking can spoil a divisor. A candidate on which `fails` raises `Undefined` is passed over,
    and so is one that has gained a constant divisor under 1.
    """
    expr = as_expression(expr)
    require_function(fails, "a function that says whether an expression still fails")

    def still_fails(candidate: Expr) -> bool:
        try:
            is_spoilt = _never_defined(candidate) and not _never_defined(expr)
            return not is_spoilt and bool(fails(candidate))
        except Undefined:
            return False

    while smaller := next(filter(still_fails, smaller_expressions(expr)), None):
        expr = smaller
    return expr


def _never_defined(expr: Expr) -> bool:
    """Has it a constant divisor under 1? Inner divisors come first, so each can be evaluated."""
    return any(not variables(each) and evaluate(each) < 1 for each in divisors(expr))


def smaller_expressions(expr: Expr) -> Iterator[Expr]:
    """Replace a subtree, wherever it occurs, by one of its operands or by a plainer constant."""
    for node in reversed(nodes(expr)):
        plainer = [1, 2]
        if isinstance(node, Const):
            plainer = list(nearer_zero(node.value))[:PLAINER_CONSTANTS]
        for part in [*node.children, *map(Const, plainer)]:
            if (candidate := substitute(expr, {node: part})).is_writable:
                yield candidate
