"""The small rewrites that MLIR makes whenever it builds a node. Ours are built as written.

The patches lean on these: `(2 ceildiv 4) * 5 + 42` becomes 47 with no pass at all. This is the
part of them that the models need, and each one is sound.
"""

from __future__ import annotations

from affine_lessons.expr import (
    Add,
    CeilDiv,
    Const,
    Division,
    Expr,
    FloorDiv,
    Mul,
    Neg,
    Sub,
    evaluate,
    fold,
    with_children,
)


def as_built(expr: Expr) -> Expr:
    """The tree that a pass would be handed, had MLIR read this expression."""
    return fold(expr, lambda node, operands: _tidy(with_children(node, operands)))


def _tidy(node: Expr) -> Expr:
    match node:
        case Division(_, Const(divisor)) if divisor <= 0:
            return node
        case _ if node.children and all(isinstance(child, Const) for child in node.children):
            return Const(evaluate(node))
        case Mul(a, b) if isinstance(a, Const) or (b.has_dim and not a.has_dim):
            return _tidy(b * a)
        case Mul(_, Const(0)):
            return Const(0)
        case Mul(a, Const(1)) | FloorDiv(a, Const(1)) | CeilDiv(a, Const(1)):
            return a
        case Add(a, Const(0)) | Add(Const(0), a) | Sub(a, Const(0)):
            return a
        case Mul(Mul(a, Const(m)), Const(n)):
            return _tidy(a * (m * n))
        case Add(a, b) | Sub(a, b):
            (term, m), (other, n) = _with_coefficient(a), _with_coefficient(b)
            if term is other:
                return _tidy(term * (m + n if isinstance(node, Add) else m - n))
    return node


def _with_coefficient(expr: Expr) -> tuple[Expr, int]:
    match expr:
        case Mul(term, Const(coefficient)):
            return term, coefficient
        case Neg(term):
            return term, -1
    return expr, 1
