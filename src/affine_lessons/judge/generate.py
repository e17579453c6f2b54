"""Random expressions, for trying out a rule."""

from __future__ import annotations

import random

from affine_lessons.expr import OPERATORS, Const, Expr, dims, symbols

DIMS, SYMBOLS = dims("d0 d1"), symbols("s0 s1")
# One that stands twice is picked twice as often.
WORDS = ("+", "+", "-", "*", "*", "floordiv", "floordiv", "mod", "mod", "ceildiv", "negate")
SELDOM = 0.15  # The chance of a branch that ends early, and of an unusual product.


def random_expression(rng: random.Random, depth: int) -> Expr:
    """A valid semi-affine expression. Parts recur in it, as they must for most rules to fire."""
    base = rng.choice([*SYMBOLS, SYMBOLS[0], Const(2), Const(3), Const(4)])
    multiple = Const(2 * base.value) if isinstance(base, Const) else base * rng.choice((2, 3))
    factors = [base, base, base, base, multiple, Const(rng.randint(1, 6)), rng.choice(SYMBOLS)]
    made: list[Expr] = []

    def grow(level: int) -> Expr:
        if level == 0 or rng.random() < SELDOM:
            leaves = [DIMS[0], *DIMS, *SYMBOLS, base, Const(rng.randint(-3, 7))]
            return rng.choice([*leaves, *made[-2:]])  # Or one of the last two parts again.
        a, word = grow(level - 1), rng.choice(WORDS)
        b = grow(level - 1) if word in ("+", "-") else rng.choice(factors)
        if word == "*" and rng.random() < SELDOM:
            a, b = (b, a) if rng.random() < 0.5 else (a, Const(rng.randint(-3, 0)))
        made.append(-a if word == "negate" else OPERATORS[word](a, b))
        return made[-1]

    return grow(depth)
