"""Fourier-Motzkin elimination over the integers, with each monomial treated as one unknown."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

from affine_lessons.kernel import Monomial, TooLarge
from affine_lessons.prover.facts import Fact


class Contradiction(Exception):
    """Carries a fact such as -1 >= 0."""

    def __init__(self, fact: Fact) -> None:
        self.fact = fact


class Budget:
    """Counts work in place of time, so that every run gives the same answer.

    A unit is about the work of filing one short fact. What callers charge is a rough guess.
    """

    def __init__(self, work: int, name: str | None = None) -> None:
        self.left, self.name = work, name  # With a name, a result says when it has run out.

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise TooLarge(self.name)


def tightened(fact: Fact) -> Fact:
    """4x >= 1 gives x >= 1/4, and so x >= 1: divide by the gcd and round."""
    common = math.gcd(*[c for monomial, c in fact.poly.terms.items() if monomial])
    if common <= 1:
        return fact
    return Fact(fact.poly.scaled_down(common), "round", (fact,), (common,))


class System:
    """Inequalities. Of two that differ only in the constant, the stronger is kept."""

    def __init__(self, facts: Iterable[Fact], budget: Budget) -> None:
        self.budget = budget
        self.rows: dict[frozenset[tuple[Monomial, int]], Fact] = {}
        self.gone: set[Monomial] = set()
        for fact in facts:
            self.add(fact)

    def add(self, fact: Fact) -> Fact | None:
        """Returns the fact as it was filed, if it said something new."""
        self.budget.spend(1 + len(fact.poly.terms) // 3)
        fact = tightened(fact)
        terms = fact.poly.terms.copy()
        constant, key = terms.pop((), 0), frozenset(terms.items())
        if not key and constant < 0:
            raise Contradiction(fact)
        if not key or (key in self.rows and self.rows[key].poly.constant <= constant):
            return None
        # Looking for the opposite row at once keeps proofs short.
        opposite = self.rows.get(frozenset([(monomial, -c) for monomial, c in key]))
        if opposite and opposite.poly.constant + constant < 0:
            raise Contradiction(Fact(fact.poly + opposite.poly, "add", (opposite, fact), (1, 1)))
        self.rows[key] = fact
        return fact

    def unknowns(self) -> list[Monomial]:
        return list({m: None for fact in self.rows.values() for m in fact.poly.terms if m})

    def cheapest(self, is_allowed: Callable[[Monomial], bool] = bool) -> Monomial | None:
        """The unknown to eliminate next. With coefficients of 1 on one side, nothing is lost."""
        self.budget.spend(len(self.rows) // 8)
        # For each unknown: its lower bounds, its upper bounds, and for both sides whether some
        # bound there has a coefficient other than 1.
        tally: dict[Monomial, list[int]] = {}
        for fact in self.rows.values():
            for monomial, c in fact.poly.terms.items():
                counts = tally.get(monomial) or tally.setdefault(monomial, [0, 0, 0, 0])
                counts[c < 0] += 1
                if c != 1 and c != -1:
                    counts[2 + (c < 0)] = 1
        # First those for which elimination is exact, and of these the one that adds fewest rows.
        prices = {
            monomial: (low and high, below * above - below - above)
            for monomial, (below, above, low, high) in tally.items()
            if monomial and is_allowed(monomial)
        }
        return min(prices, key=prices.__getitem__) if prices else None

    def eliminate(self, unknown: Monomial) -> tuple[list[Fact], list[Fact]]:
        """Put each lower bound against each upper bound. Returns the rows removed and added."""
        self.gone.add(unknown)
        keys = [key for key, fact in self.rows.items() if unknown in fact.poly.terms]
        removed = [self.rows.pop(key) for key in keys]
        below = [fact for fact in removed if fact.poly.terms[unknown] > 0]
        above = [fact for fact in removed if fact.poly.terms[unknown] < 0]
        added = [self.add(_sum_without(unknown, low, high)) for low in below for high in above]
        return removed, [fact for fact in added if fact]


def _sum_without(unknown: Monomial, low: Fact, high: Fact) -> Fact:
    a, b = -high.poly.terms[unknown], low.poly.terms[unknown]
    a, b = a // math.gcd(a, b), b // math.gcd(a, b)
    return Fact((low.poly * a).plus(high.poly, b), "add", (low, high), (a, b))
