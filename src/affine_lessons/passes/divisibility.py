"""Division by a symbol, as the second review thread set out to do it, with each rule sound.

Two ideas must be kept apart. A multiple of s stays one inside sums, products and remainders.
A division by s may move inside another division only when that one is its whole dividend.
"""

from __future__ import annotations

from dataclasses import replace

from affine_lessons.ir.expr import (
    Add,
    CeilDiv,
    Const,
    Division,
    Expr,
    FloorDiv,
    Mod,
    Mul,
    Neg,
    Sub,
    Sym,
    fold,
)
from affine_lessons.passes.result import Declined, Result, Subject
from affine_lessons.passes.rules import rewrite, rule
from affine_lessons.search.terms import collect, write
from affine_lessons.semantics.evaluate import evaluate

LARGEST_TO_COLLECT = 200  # Nodes. The rule is tried at every node, so it must stay cheap.


def exact_quotient(expr: Expr, symbol: Expr) -> Expr | None:
    """`expr / symbol`, if `expr` is visibly a multiple of it.

    The test and the division are one function, so that they cannot disagree.
    """

    def divide(node: Expr, parts: list[Expr | None]) -> Expr | None:
        match node, parts:
            case Const(0), _:  # 0 = 0 * s
                return node
            case Sym(), _ if node is symbol:
                return Const(1)
            case Neg(), [Expr() as a]:
                return -a
            case Add() | Sub() | Mod(), [Expr() as a, Expr() as b]:
                return type(node)(a, b)  # (a*s) mod (b*s) = (a mod b) * s
            case Mul(_, factor), [Expr() as a, _]:
                return factor if a is Const(1) else a * factor
            case Mul(factor, _), [_, Expr() as b]:
                return factor if b is Const(1) else factor * b
        return None

    return fold(expr, divide)


def _not_a_multiple(dividend: Expr, symbol: Expr) -> Declined:
    return Declined(f"{dividend} is not a visible multiple of {symbol}")


@rule("divisor-to-symbol", "a divisor such as 2*s - s is the symbol s")
def divisor_to_symbol(expr: Expr) -> Expr | None:
    if isinstance(expr, Division) and isinstance(symbol := write(collect(expr.rhs)), Sym):
        return type(expr)(expr.lhs, symbol)
    return None


@rule("zero-dividend", "0 floordiv s = 0 ceildiv s = 0 mod s = 0")
def zero_dividend(expr: Expr) -> Expr | None:
    match expr:
        case Division(Const(0), Sym()):
            return Const(0)
    return None


@rule("multiple-mod", "(a * s) mod s = 0")
def multiple_mod(expr: Expr) -> Expr | Declined | None:
    match expr:
        case Mod(dividend, Sym() as s):
            return Const(0) if exact_quotient(dividend, s) else _not_a_multiple(dividend, s)
    return None


@rule("divide-remainder", "((a * s) mod (b * s)) floordiv s = a mod b, and the same for ceildiv")
def divide_remainder(expr: Expr) -> Expr | None:
    match expr:
        case FloorDiv(Mod() as remainder, Sym() as s) | CeilDiv(Mod() as remainder, Sym() as s):
            return exact_quotient(remainder, s)
    return None


@rule("multiple-quotient", "(a * s) floordiv s = (a * s) ceildiv s = a")
def multiple_quotient(expr: Expr) -> Expr | Declined | None:
    match expr:
        case FloorDiv(dividend, Sym() as s) | CeilDiv(dividend, Sym() as s):
            return exact_quotient(dividend, s) or _not_a_multiple(dividend, s)
    return None


@rule("swap-quotients", "((a * s) floordiv b) floordiv s = a floordiv b, and the same for ceildiv")
def swap_quotients(expr: Expr) -> Expr | Declined | None:
    if not isinstance(expr, FloorDiv | CeilDiv) or not isinstance(expr.rhs, Sym):
        return None
    inner = expr.lhs
    chain: list[Expr] = []
    while isinstance(inner, FloorDiv | CeilDiv):
        if inner.word != expr.word:
            return Declined("floordiv and ceildiv round opposite ways, so their order matters")
        chain.append(inner.rhs)
        inner = inner.lhs
        if quotient := exact_quotient(inner, expr.rhs):
            for divisor in reversed(chain):
                quotient = type(expr)(quotient, divisor)
            return quotient
    return None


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
    return replace(rest, original=subject, steps=first.steps + rest.steps)
