"""Finds integers that satisfy some facts: the other side of failing to refute them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import repeat

from affine_lessons.kernel import Atom, Poly, TooLarge
from affine_lessons.prover.elimination import Budget, Contradiction, System
from affine_lessons.prover.facts import Cases, Clause, Fact

Point = dict[Atom, int]
WORK = 2_000
SMALL_VALUES = (2, 1, 3, 4, 0, 8, -1)


def find_example(clauses: Sequence[Clause]) -> Point | None:
    """A point near the origin where all the clauses hold, if one is found. Atoms left out are 0."""
    try:
        return _search(clauses, Budget(WORK))
    except TooLarge:
        return None


def value_at(poly: Poly, point: Point) -> int:
    total = 0
    for monomial, product in poly.terms.items():
        for atom in monomial:
            product *= point.get(atom, 0)
        total += product
    return total


def holds(clause: Clause, point: Point) -> bool:
    if isinstance(clause, Fact):
        return value_at(clause.poly, point) >= 0
    return any(all(map(holds, option, repeat(point))) for option in clause.options)


def _search(clauses: Sequence[Clause], budget: Budget) -> Point | None:
    budget.spend(len(clauses))
    facts = [clause for clause in clauses if isinstance(clause, Fact)]
    choices = [clause for clause in clauses if isinstance(clause, Cases)]
    if not choices:
        return _solve(facts, budget)
    if len(choices) > 1 and _solve(facts, budget) is None:
        return None
    for option in choices[0].options:
        if (point := _search([*facts, *option, *choices[1:]], budget)) is not None:
            return point
    return None


def _solve(facts: Sequence[Fact], budget: Budget) -> Point | None:
    """Products become linear once a factor is fixed, so guess the most common factor."""
    factors = Counter(atom for fact in facts for m in fact.poly.terms if len(m) > 1 for atom in m)
    if not factors:
        return _solve_linear(facts, budget)
    atom = factors.most_common(1)[0][0]
    for value in SMALL_VALUES:
        budget.spend(len(facts))
        fixed = {atom: Poly.of(value)}.get
        point = _solve([Fact(fact.poly.substitute(fixed), "") for fact in facts], budget)
        if point is not None:
            return point | {atom: value}
    return None


def _solve_linear(facts: Sequence[Fact], budget: Budget) -> Point | None:
    """Eliminate every unknown, then give them values in the opposite order."""
    stages = []
    try:
        system = System(facts, budget)
        while unknown := system.cheapest():
            stages.append((unknown[0], system.eliminate(unknown)[0]))
    except Contradiction:
        return None
    return _assign(stages, {}, budget)


def _assign(stages: list[tuple[Atom, list[Fact]]], point: Point, budget: Budget) -> Point | None:
    if not stages:
        return point
    atom, bounds = stages[-1]
    budget.spend(len(bounds))
    # Each bound reads c*x + rest >= 0.
    pairs = [(fact.poly.terms[atom,], value_at(fact.poly, point)) for fact in bounds]
    low = max([-(rest // c) for c, rest in pairs if c > 0], default=None)
    high = min([rest // -c for c, rest in pairs if c < 0], default=None)
    nearest = low if low is not None and low > 0 else high if high is not None and high < 0 else 0
    for value in (nearest + offset for offset in (0, 1, -1, 2, -2, 3, 4, 5, 6, 7)):
        fits = (low is None or low <= value) and (high is None or value <= high)
        if fits and (found := _assign(stages[:-1], point | {atom: value}, budget)) is not None:
            return found
    return None
