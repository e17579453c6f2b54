"""What a claim about a loop comes to. This is trusted, as the kernel is.

If an invariant holds at the start, and each trip keeps it, then it holds at the exit.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from affine_lessons.expr import Const, Expr, opposite, substitute
from affine_lessons.kernel.statements import Statement

_NOTHING = Const(0)  # As a statement's subject: no divisor in a claim is taken to be positive.


@dataclass(frozen=True)
class Induction:
    """Where what is given holds and the loop ends, the claims hold of the values that it ends with.

    No given, and no start, may speak of a name that the loop changes.
    """

    givens: Sequence[Expr]
    start: Mapping[Expr, Expr]
    test: Expr
    step: Mapping[Expr, Expr]  # Each name after a trip, in terms of the names before it.
    invariant: Sequence[Expr]
    claims: Sequence[Expr]

    @property
    def at_the_start(self) -> Statement:
        return Statement(
            self.givens, [substitute(each, self.start) for each in self.invariant], _NOTHING
        )

    @property
    def each_trip(self) -> Statement:
        after = [substitute(each, self.step) for each in self.invariant]
        return Statement([*self.givens, *self.invariant, self.test], after, _NOTHING)

    @property
    def at_the_exit(self) -> Statement:
        return Statement([*self.givens, *self.invariant, opposite(self.test)], self.claims)
