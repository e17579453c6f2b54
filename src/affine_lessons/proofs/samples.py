"""Looks for integers at which some formulas hold: start anywhere, and mend what is violated."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from itertools import islice

from affine_lessons.kernel import And, Atom, Floor, Formula, Opaque, Poly, inequalities, leaves

MOST_MENDS = 12  # From one start.
LARGEST_VALUE = 128  # Bits. A start whose mends run away is dropped.
REACHES = (2, 4, 4, 7, 7, 12, 40, 200)  # How far from 0 a first guess may be.
# How often a guess may be negative, a mend follows the slope, and it stops right at the bound.
NEGATIVE, BY_SLOPE, AT_BOUND = 0.5, 0.9, 0.3
MOST_SLACK = 8  # How far past the bound it may go otherwise.
CANDIDATES = 8  # Points, of which the smallest is made the example.


class Sample(dict[Atom, int]):
    """The values of variables. Those of quotients and minima are worked out when asked for."""

    def __missing__(self, atom: Atom) -> int:
        if not isinstance(atom, Opaque):
            return 0
        p, q = self.value(atom.p), self.value(atom.q)
        self[atom] = found = p // max(q, 1) if isinstance(atom, Floor) else min(p, q)
        return found

    def value(self, poly: Poly) -> int:
        total = 0
        for monomial, term in poly.terms.items():
            for atom in monomial:
                term *= self[atom]
            total += term
        return total

    def holds(self, formula: Formula) -> bool:
        if isinstance(formula, Poly):
            return self.value(formula) >= 0
        return (all if isinstance(formula, And) else any)(map(self.holds, formula.parts))


def names_in(*polys: Poly) -> list[Atom]:
    return [atom for atom in leaves(*polys) if not isinstance(atom, Opaque)]


def samples(
    formulas: Sequence[Formula], starts: int, about: Sequence[Poly] = ()
) -> Iterator[Sample]:
    """Points at which all the formulas hold. The choice is seeded, so it repeats."""
    rng, whole = random.Random(0), And(tuple(formulas))
    polys = [*inequalities(whole), *about]
    names, inside = names_in(*polys), {poly: names_in(poly) for poly in polys}
    polys += [side for a in leaves(*polys) if isinstance(a, Opaque) for side in (a.p, a.q)]
    marks = [abs(c) for poly in polys for c in poly.terms.values()] or [1]

    def guess() -> int:
        reach = rng.choice((*REACHES, 2 * rng.choice(marks)))
        return rng.randint(-reach if rng.random() < NEGATIVE else 0, reach)

    for _ in range(starts):
        values = {name: guess() for name in names}
        for _ in range(MOST_MENDS):
            if (point := Sample(values)).holds(whole):
                yield point
                break
            broken, is_equation = _violated(whole, point, rng)
            if not inside[broken]:
                break
            name = rng.choice(inside[broken])
            if (slope := point.value(broken.cofactor(name))) and rng.random() < BY_SLOPE:
                is_tight = is_equation or rng.random() < AT_BOUND
                slack = 0 if is_tight else abs(guess()) % (MOST_SLACK + 1)
                steps = -(point.value(broken) // abs(slope)) + slack
                values[name] += steps if slope > 0 else -steps
            else:
                values[name] = guess()
            if values[name].bit_length() > LARGEST_VALUE:
                break


def _violated(formula: Formula, point: Sample, rng: random.Random) -> tuple[Poly, bool]:
    """An inequality to mend, and whether it is half of an equation."""
    among: Sequence[Formula] = ()
    while not isinstance(formula, Poly):
        among = formula.parts
        first = next(part for part in among if not point.holds(part))
        formula = first if isinstance(formula, And) else rng.choice(among)
    return formula, -formula in among


def example(formulas: Sequence[Formula], starts: int = 400) -> Sample | None:
    """One such point, moved as near to the origin as it will go."""
    whole = And(tuple(formulas))
    names = names_in(*inequalities(whole))
    found = list(islice(samples(formulas, starts), CANDIDATES))
    if not found:
        return None
    best = min(found, key=lambda point: sum(abs(point[name]) for name in names))
    values = {name: best[name] for name in names}
    for name in names * 3:
        now = values[name]
        tries = (0, 1, -1, 2, -2, 3, 4, now // 2, -now)
        nearer = [v for v in tries if (abs(v), -v) < (abs(now), -now)]
        values[name] = next((v for v in nearer if Sample(values | {name: v}).holds(whole)), now)
    return Sample(values)
