"""Random expressions, for trying out a rule."""

from __future__ import annotations

import random

from affine_lessons.ir.expr import Const, Expr, dims, symbols

DIMS, SYMBOLS = dims("d0 d1"), symbols("s0 s1")


def random_expression(rng: random.Random, depth: int) -> Expr:
    """A valid semi-affine expression. Parts recur in it, as they must for most rules to fire."""
    base = rng.choice([*SYMBOLS, SYMBOLS[0], Const(2), Const(3), Const(4)])
    multiple = Const(2 * base.value) if isinstance(base, Const) else base * rng.choice((2, 3))
    factors = [base, base, base, base, multiple, Const(rng.randint(1, 6)), rng.choice(SYMBOLS)]
    made: list[Expr] = []

    def grow(level: int) -> Expr:
        if level == 0 or rng.random() < 0.15:
            return rng.choice(
                [DIMS[0], *DIMS, *SYMBOLS, base, Const(rng.randint(-3, 7)), *made[-2:]]
            )
        a, kind = grow(level - 1), rng.choice("++-**//%%^n")
        b = grow(level - 1) if kind in "+-" else rng.choice(factors)
        if kind == "*" and rng.random() < 0.15:
            a, b = (b, a) if rng.random() < 0.5 else (a, Const(rng.randint(-3, 0)))
        forms = {"+": Expr.__add__, "-": Expr.__sub__, "*": Expr.__mul__, "/": Expr.__floordiv__}
        forms |= {"%": Expr.__mod__, "^": Expr.ceildiv}
        made.append(-a if kind == "n" else forms[kind](a, b))
        return made[-1]

    return grow(depth)
