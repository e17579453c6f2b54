"""What an exercise may demand of a proof: only some moves, and each with its working shown.

A move is a search, and left to itself it finds the very idea that the reader is meant to have.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from affine_lessons.expr import Expr, Mul, comparisons, nodes
from affine_lessons.kernel import Floor, Poly, value
from affine_lessons.proofs.algebra import Known
from affine_lessons.proofs.moves import (
    MOVES,
    RECENT_LINES,
    Task,
    is_quotient,
    multiples_in,
    quotient,
)

Reach = Literal["far", "short"]


class Demands(NamedTuple):
    moves: Collection[str] = tuple(MOVES)
    reach: Reach = "far"

    def objection(self, move: str, task: Task, givens: Sequence[Expr], known: Known) -> str:
        """Why this line may not use this move, in words that follow "Line 2"."""
        if move in MOVES and move not in (*self.moves, "algebra"):
            at_hand = ", ".join(f"`{each}`" for each in dict.fromkeys(["algebra", *self.moves]))
            return f"uses `{move}`, which is not at hand here. The moves at hand are {at_hand}."
        if self.reach == "far":
            return ""
        if move == "quotient" and not _is_plainly_zero(task, givens):
            if not (splits := list(_splits(task))):
                return (
                    "reaches too far for one line. First write the dividend as the divisor times "
                    "something, plus what is left over: `x == n*(...) + (...)`."
                )
            if quotient(known, task) and not any(is_quotient(known, *each) for each in splits):
                return (
                    "is true, but the lines before it do not show why. In `x == n*(...) + (...)`, "
                    "what is left over must be at least 0 and less than `n`."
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


def _is_plainly_zero(task: Task, givens: Sequence[Expr]) -> bool:
    """Is a dividend of this line bounded, and its divisor too, as in `0 <= x < n`?"""
    bounds = [c for each in (*givens, *task.earlier) for c in comparisons(each) if c.word != "=="]
    bounded = [value(side) for c in bounds for side in c.children]
    return any(atom.p in bounded and atom.q in bounded for atom in task.floors)


def _splits(task: Task) -> Iterator[tuple[Floor, Poly]]:
    """Each quotient of this line, with what an earlier line multiplies its divisor by."""
    equations = [c for each in task.earlier for c in comparisons(each) if c.word == "=="]
    sides = [pair for c in equations for pair in (c.children, c.children[::-1])]
    for atom, (a, b), sign in itertools.product(task.floors, sides, (1, -1)):
        found = multiples_in(b, atom.q) if value(a) == atom.p * sign else []
        # What is left over may hold a multiple too, as in n*(q - 1) + (r + n).
        for part in (*itertools.accumulate(found), *itertools.accumulate(found[::-1])):
            yield atom, part * sign
