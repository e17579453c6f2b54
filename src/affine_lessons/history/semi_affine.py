"""A model of the patch that divides by a symbol (https://reviews.llvm.org/D84920). It is unsound.

One function tests whether a dividend is "divisible", and a second divides it. They go wrong in
three ways:

- A quotient passes the test even inside a sum or a product, where it need not be a multiple.
- A product is divided through its first factor that passes, which may be such a quotient.
- The test reads the dividend as it was, but the division gets it simplified. It then takes any
  symbol for the divisor, and has no answer for a dim or a constant.

The sound rules are in `passes/divisibility.py`.
"""

from __future__ import annotations

from affine_lessons.expr import (
    Add,
    CeilDiv,
    Const,
    Division,
    Error,
    Expr,
    FloorDiv,
    LimitReached,
    Mod,
    Mul,
    Neg,
    Sub,
    Sym,
    fold,
    with_children,
)
from affine_lessons.history.constructors import as_built
from affine_lessons.simplifier import Declined, Result, Step, Subject, each_result

LARGEST_INPUT = 250  # Nodes. The model recurses, as the patch does.


class Crash(Error):
    """The C++ would go on to use a null expression here."""


def as_submitted(subject: Subject) -> Result[Subject]:
    """The patch as the reviewer first saw it. Raises `Crash` where the C++ would crash."""
    return each_result(subject, lambda expr: _simplify(expr, zero_passes=False))


def as_landed(subject: Subject) -> Result[Subject]:
    """The patch after review, in which 0 counts as divisible. Its faults are the same."""
    return each_result(subject, lambda expr: _simplify(expr, zero_passes=True))


def passes_test(expr: Expr, symbol: Expr, kind: type[Division], zero_passes: bool = True) -> bool:
    """Does the patch call `expr` divisible, under a division of this `kind` by `symbol`?"""
    inner_kind = kind_below(expr, kind)
    answers = [passes_test(child, symbol, inner_kind, zero_passes) for child in expr.children]
    match expr:
        case Add() | Sub() | Neg() | Mod():
            return all(answers)
        case Mul():
            return any(answers)
        case FloorDiv() | CeilDiv():
            return isinstance(expr, kind) and answers[0]
    return expr is symbol or (zero_passes and expr is Const(0))


def kind_below(expr: Expr, kind: type[Division]) -> type[Division]:
    """The kind that the test hands to the operands. No quotient passes under a `mod`."""
    return Mod if isinstance(expr, Mod) else kind


def divide(expr: Expr, symbol: Expr, kind: type[Division], zero_passes: bool = True) -> Expr:
    """`expr / symbol`, on trust that `expr` passed the test."""

    def divided(operand: Expr) -> Expr:
        return divide(operand, symbol, kind_below(expr, kind), zero_passes)

    match expr:
        case Sym():
            return Const(1)
        case Const(0) if zero_passes:
            return expr
        case Add() | Sub() | Neg() | Mod():
            return with_children(expr, [divided(child) for child in expr.children])
        case Mul(a, b):
            return divided(a) * b if passes_test(a, symbol, kind, zero_passes) else a * divided(b)
        case FloorDiv(a, b) | CeilDiv(a, b):
            return type(expr)(divided(a), b)
    raise Crash(
        f"the patch would crash here: the dividend passed its test, but once simplified it "
        f"holds {expr}, and dividing that by {symbol} gives a null expression"
    )


def _simplify(expr: Expr, zero_passes: bool) -> tuple[Expr, list[Step], list[Declined]]:
    if expr.size > LARGEST_INPUT:
        raise LimitReached(f"this model takes at most {LARGEST_INPUT} nodes")
    steps: list[Step] = []
    declined: list[Declined] = []

    def built(node: Expr) -> Expr:
        if (tidy := as_built(node)) is not node:
            steps.append(Step("build", node, tidy, ("MLIR tidies each node as it builds it",)))
        return tidy

    def visit(old: Expr, operands: list[Expr]) -> Expr:
        node = with_children(old, operands)
        if not isinstance(node, Division) or not isinstance(node.rhs, Sym):
            return built(node)
        tested, symbol, kind = old.children[0], node.rhs, type(node)
        if not passes_test(tested, symbol, kind, zero_passes):
            declined.append(Declined(f"{tested} fails the test for {symbol}", node, "divide"))
            return node
        answer = Const(0) if kind is Mod else divide(node.lhs, symbol, kind, zero_passes)
        steps.append(Step("divide", node, answer, (f"{tested} passes the test for {symbol}",)))
        return built(answer)

    return fold(built(expr), visit), steps, declined
