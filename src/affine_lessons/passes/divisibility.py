"""Division by a symbol, as the second review thread set out to do it, with each rule sound.

Two ideas must be kept apart. A multiple of s stays one inside sums, products and remainders.
A division by s may move inside another division only when that one is its whole dividend.
"""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

from affine_lessons.expr import CeilDiv, Const, Division, Expr, FloorDiv, Sym, evaluate
from affine_lessons.prover import collect, write
from affine_lessons.simplifier import (
    Declined,
    Result,
    Subject,
    multiple_mod,
    multiple_quotient,
    rewrite,
    rule,
)
from affine_lessons.simplifier import exact_quotient as exact_quotient

LARGEST_TO_COLLECT = 200  # Nodes. The rule is tried at every node, so it must stay cheap.
LONGEST_CHAIN = 64  # Quotients that a division moves inside of.


@rule("divisor-to-symbol", "a divisor such as 2*s - s is the symbol s")
def divisor_to_symbol(expr: Expr) -> Expr | None:
    if isinstance(expr, Division) and isinstance(symbol := write(collect(expr.rhs)), Sym):
        return type(expr)(expr.lhs, symbol)
    return None


# In a stated rule `s0` is any symbol, and `a * s0` is any visible multiple of it.
zero_dividend = rule("zero-dividend", before=["0 floordiv s0", "0 ceildiv s0", "0 mod s0"], after=0)
divide_remainder = rule(
    "divide-remainder",
    before=["((a * s0) mod (b * s0)) floordiv s0", "((a * s0) mod (b * s0)) ceildiv s0"],
    after="a mod b",
)


@rule("swap-quotients", "((a * s) floordiv b) floordiv s = a floordiv b, and the same for ceildiv")
def swap_quotients(expr: Expr) -> Expr | Declined | None:
    if not isinstance(expr, FloorDiv | CeilDiv) or not isinstance(expr.rhs, Sym):
        return None
    inner = expr.lhs
    chain: list[Expr] = []
    while isinstance(inner, FloorDiv | CeilDiv) and len(chain) < LONGEST_CHAIN:
        if inner.word != expr.word:
            return Declined("floordiv and ceildiv round opposite ways, so their order matters")
        chain.append(inner.rhs)
        inner = inner.lhs
    quotient = exact_quotient(inner, expr.rhs) if chain else None
    return quotient and reduce(type(expr), reversed(chain), quotient)


@rule("divide-constants", "7 floordiv 2 = 3, 7 ceildiv 2 = 4, 7 mod 2 = 1")
def divide_constants(expr: Expr) -> Expr | None:
    match expr:
        case Division(Const(), Const(divisor)) if divisor > 0:
            return Const(evaluate(expr))
    return None


@rule("collect-terms", "like terms add up: 2*a + 3 - a - 1 = a + 2")
def collect_terms(expr: Expr) -> Expr | None:
    collected = write(collect(expr)) if expr.size < LARGEST_TO_COLLECT else expr
    return collected if collected.cost < expr.cost and collected.is_writable else None


RULES = (
    divisor_to_symbol,
    zero_dividend,
    multiple_mod,
    divide_remainder,
    multiple_quotient,
    swap_quotients,
    divide_constants,
    collect_terms,
)


def divide_by_symbols(subject: Subject) -> Result[Subject]:
    """Cancel divisions by a symbol in an expression or a map, one named rule at a time."""
    # Divisors go first. From the leaves up, collect-terms would reach them and hide that step.
    first = rewrite(subject, [divisor_to_symbol])
    rest = rewrite(first.program, RULES)
    return replace(rest, original=first.original, steps=first.steps + rest.steps)
