"""What an exercise may demand of a proof: only some moves, and each with its working shown.

A move is a search, and left to itself it finds the very idea that the reader is meant to have.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from affine_lessons.expr import Expr, Mul, comparisons, nodes
from affine_lessons.kernel import Floor, value
from affine_lessons.proofs.moves import MOVES, RECENT_LINES, Task, multiples_in

Reach = Literal["far", "short"]


class Demands(NamedTuple):
    moves: Collection[str] = tuple(MOVES)
    reach: Reach = "far"

    def objection(self, move: str, task: Task, givens: Sequence[Expr]) -> str:
        """Why this line may not use this move, in words that follow "Line 2"."""
        if move in MOVES and move not in (*self.moves, "algebra"):
            at_hand = ", ".join(f"`{each}`" for each in dict.fromkeys(["algebra", *self.moves]))
            return f"uses `{move}`, which is not at hand here. The moves at hand are {at_hand}."
        if self.reach == "far":
            return ""
        if move == "quotient" and not _shows_quotient(task, givens):
            return (
                "reaches too far for one line. First write the dividend as the divisor times "
                "something, plus what is left over: `x == n*(...) + (...)`."
            )
        recent = [part for line in task.earlier[-RECENT_LINES:] for part in comparisons(line)]
        if move == "round" and not recent:
            return "reaches too far for one line. First write the bound that is to be rounded."
        if move == "cancel" and not any(map(_has_common_factor, recent)):
            return (
                "reaches too far for one line. First write the product that the factor is to be "
                "cancelled from, such as `n*(...) > 0`."
            )
        if move == "multiply" and not all(map(_has_common_factor, task.written)):
            return (
                "reaches too far for one line. A line `by multiply` has one factor on both sides, "
                "as in `n*a <= n*b`, or it says `n*a >= 0`."
            )
        return ""


def _factors(conditions: Sequence[Expr]) -> list[Expr]:
    """Those of each product in which neither is a number."""
    products = [node for each in conditions for node in nodes(each) if isinstance(node, Mul)]
    return [
        x
        for each in products
        if all(value(x).number is None for x in each.children)
        for x in each.children
    ]


def _has_common_factor(line: Expr) -> bool:
    gaps = [value(each.lhs) - value(each.rhs) for each in comparisons(line)]
    return all(
        any(gap.exactly_over(value(x)) is not None for x in _factors([line])) for gap in gaps
    )


def _shows_quotient(task: Task, givens: Sequence[Expr]) -> bool:
    """Does an earlier line split a dividend of this one? Or is the quotient simply 0?"""
    equations = [c for each in task.earlier for c in comparisons(each) if c.word == "=="]
    bounded = [
        value(side)
        for each in (*givens, *task.earlier)
        for c in comparisons(each)
        if c.word != "=="
        for side in c.children
    ]
    return any(
        atom.p in bounded
        and atom.q in bounded
        or any(
            value(a) in (atom.p, -atom.p) and multiples_in(b, atom.q)
            for c in equations
            for a, b in (c.children, c.children[::-1])
        )
        for atom in task.atoms
        if isinstance(atom, Floor)
    )
