"""Tries a few points. Most claims that a pass wonders about fail at one, and need no prover."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import repeat
from math import inf
from typing import NamedTuple

from affine_lessons.kernel import Atom, Floor, Opaque, TooLarge, by_order
from affine_lessons.prover.elimination import Budget
from affine_lessons.prover.examples import Point, holds, value_at
from affine_lessons.prover.facts import Cases, Clause, Fact, atoms_in, facts_in

MOST_VALUES = 24  # Values that one attempt may try, for all variables together.
MOST_ATTEMPTS = 36
FAR = 64  # Past most tile sizes.
FIRST_WISH = 2  # What each variable is given at first, if the facts allow it.
WISHES = (-9, -3, -1, 0, 1, 1, 2, 3, 4, 5, 7, 12, 30)  # To draw from, in later attempts.


class _Stage(NamedTuple):
    """What can be worked out once one more variable has a value."""

    atom: Atom
    quotients: list[Opaque]
    bounds: list[Fact]  # Those that are linear in it.
    checks: list[Clause]


def sample(clauses: Sequence[Clause], age: Mapping[Atom, int] | None = None) -> Point | None:
    """A point at which all the clauses hold, if one is easy to find.

    The variables get their values in turn, the farthest from the question first. Those with an
    `age` are computed by a program, so they go last, and in its order.
    """
    atoms = atoms_in(clauses)[::-1]
    if age:
        atoms.sort(key=lambda atom: age.get(atom, -1))
    if (stages := _stages(atoms, clauses)) is None:
        return None
    choices = sum([type(clause) is Cases for clause in clauses])
    for wishes in _attempts(clauses, choices):
        point: Point = {}
        with suppress(TooLarge):
            if _extend(point, stages, wishes, Budget(MOST_VALUES + 2 * choices)):
                return point
    return None


def _attempts(clauses: Sequence[Clause], choices: int) -> Iterator[Iterator[int]]:
    """Each attempt's wishes. More are worth it where choices and products slow the prover."""
    yield repeat(FIRST_WISH)
    products = sum(clause.poly.degree > 1 for clause in clauses if type(clause) is Fact)
    if count := min(choices * products // 2, MOST_ATTEMPTS):
        yield from repeat(map(random.Random(0).choice, repeat(WISHES)), count)


def _stages(atoms: Sequence[Atom], clauses: Sequence[Clause]) -> list[_Stage] | None:
    """Each quotient and each clause goes with the last variable that it needs."""
    turn = {atom: k for k, atom in enumerate([a for a in atoms if not isinstance(a, Opaque)])}
    stages = [_Stage(atom, [], [], []) for atom in turn]
    for atom in sorted(atoms, key=by_order) if len(turn) < len(atoms) else ():
        if isinstance(atom, Opaque):
            if not (inner := atom.p.atoms() + atom.q.atoms()):
                return None
            turn[atom] = max(map(turn.__getitem__, inner))
            stages[turn[atom]].quotients.append(atom)
    for clause in clauses:
        if type(clause) is Fact:
            own = clause.poly.atoms()
        else:
            own = tuple([atom for fact in facts_in([clause]) for atom in fact.poly.atoms()])
        if own:
            stage = stages[max(map(turn.__getitem__, own))]
            if type(clause) is Fact and _is_linear(clause, stage):
                stage.bounds.append(clause)
            else:
                stage.checks.append(clause)
        elif not holds(clause, {}):
            return None
    return stages


def _is_linear(fact: Fact, stage: _Stage) -> bool:
    for monomial in fact.poly.terms:
        if len(monomial) > 1 and monomial.count(stage.atom) > 1:
            return False
    return not any(map(fact.poly.atoms().__contains__, stage.quotients))


def _extend(point: Point, stages: Sequence[_Stage], wishes: Iterator[int], budget: Budget) -> bool:
    if not stages:
        return True
    atom, quotients, bounds, checks = stages[0]
    for value in _obvious_values(atom, bounds, point, next(wishes), bool(checks)):
        budget.spend(1)
        point[atom] = value
        if _works_out(quotients, checks, point) and _extend(point, stages[1:], wishes, budget):
            return True
    return False


def _works_out(quotients: Sequence[Opaque], checks: Sequence[Clause], point: Point) -> bool:
    """Gives the quotients their values. Are they defined, and do the checks hold?"""
    for each in quotients:
        p, q = value_at(each.p, point), value_at(each.q, point)
        if isinstance(each, Floor) and q <= 0:
            return False
        point[each] = p // q if isinstance(each, Floor) else min(p, q)
    return all(map(holds, checks, repeat(point)))


def _obvious_values(
    atom: Atom, facts: Sequence[Fact], point: Point, wish: int, is_checked: bool
) -> list[int]:
    """The value nearest to the wish, then the two ends of what the facts leave."""
    low, high = -inf, inf
    for fact in facts:
        slope = rest = 0  # The fact reads slope * atom + rest >= 0.
        for monomial, product in fact.poly.terms.items():
            for factor in monomial:
                if factor is not atom:
                    product *= point[factor]
            if atom in monomial:
                slope += product
            else:
                rest += product
        if slope > 0:
            low = max(low, -(rest // slope))
        elif slope < 0:
            high = min(high, rest // -slope)
        elif rest < 0:
            return []
    near = min(max(wish, low), high)
    values = [near, near + 1 if low == -inf else max(low, near - FAR), min(high, near + FAR)]
    if is_checked:  # A min or a max is at one end, however far that is.
        values += [end for end in (low, high) if abs(end) != inf]
    return [int(x) for x in dict.fromkeys(values) if low <= x <= high]
