"""Finds integers that satisfy some facts: the other side of failing to refute them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from math import inf
from typing import NamedTuple

from affine_lessons.proof.atoms import Floor, Opaque
from affine_lessons.proof.poly import Atom, Poly, TooLarge, by_order
from affine_lessons.search.elimination import Budget, Contradiction, System
from affine_lessons.search.facts import Cases, Clause, Fact, atoms_in, facts_in

Point = dict[Atom, int]
WORK = 2_000
GLANCES = 24  # Values that `glance` may try, for all variables together.
FAR = 64  # Past most tile sizes.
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
    return any(all(holds(each, point) for each in option) for option in clause.options)


def glance(clauses: Sequence[Clause]) -> Point | None:
    """Tries a few obvious points. Most claims that a pass wonders about fail at one of them.

    The variables get their values in turn, the farthest from the question first.
    """
    atoms = atoms_in(clauses)[::-1]
    turn = {atom: k for k, atom in enumerate(a for a in atoms if not isinstance(a, Opaque))}
    stages = [_Stage(atom, [], [], []) for atom in turn]
    for atom in sorted(atoms, key=by_order) if len(turn) < len(atoms) else ():
        if isinstance(atom, Opaque):
            if not (inner := atom.p.atoms() + atom.q.atoms()):
                return None
            turn[atom] = max(map(turn.__getitem__, inner))
            stages[turn[atom]].quotients.append(atom)
    for clause in clauses:
        facts = [clause] if isinstance(clause, Fact) else facts_in([clause])
        if own := [atom for fact in facts for monomial in fact.poly.terms for atom in monomial]:
            last, quotients, bounds, checks = stages[max(map(turn.__getitem__, own))]
            is_linear = own.count(last) == 1 or all(m.count(last) < 2 for m in facts[0].poly.terms)
            if isinstance(clause, Fact) and is_linear and not any(map(own.__contains__, quotients)):
                bounds.append(clause)
            else:
                checks.append(clause)
        elif not holds(clause, {}):
            return None
    point: Point = {}
    with suppress(TooLarge):
        return point if _extend(point, stages, Budget(GLANCES)) else None
    return None


class _Stage(NamedTuple):
    """What can be worked out once one more variable has a value."""

    atom: Atom
    quotients: list[Opaque]
    bounds: list[Fact]  # Those that are linear in it.
    checks: list[Clause]


def _extend(point: Point, stages: Sequence[_Stage], budget: Budget) -> bool:
    if not stages:
        return True
    atom, quotients, bounds, checks = stages[0]
    for value in _obvious_values(atom, bounds, point):
        budget.spend(1)
        point[atom] = value
        for each in quotients:
            p, q = value_at(each.p, point), value_at(each.q, point)
            if isinstance(each, Floor) and q <= 0:
                break
            point[each] = p // q if isinstance(each, Floor) else min(p, q)
        else:
            if all(holds(c, point) for c in checks) and _extend(point, stages[1:], budget):
                return True
    return False


def _obvious_values(atom: Atom, facts: Sequence[Fact], point: Point) -> list[int]:
    """A small value, then the two ends of what the facts leave."""
    low, high = -inf, inf
    for fact in facts:
        slope = rest = 0  # The fact reads slope * atom + rest >= 0.
        for monomial, product in fact.poly.terms.items():
            for factor in monomial:
                product *= 1 if factor is atom else point[factor]
            slope, rest = (slope + product, rest) if atom in monomial else (slope, rest + product)
        if slope > 0:
            low = max(low, -(rest // slope))
        elif slope < 0:
            high = min(high, rest // -slope)
        elif rest < 0:
            return []
    small = min(max(2, low), high)
    ends = [small + 1 if low == -inf else max(low, small - FAR), min(high, small + FAR)]
    return [int(x) for x in dict.fromkeys([small, *ends]) if low <= x <= high]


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
