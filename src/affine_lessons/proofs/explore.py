"""Searches for the proof of a statement, much as a person would.

Work out some examples. Guess, by long division, how the quotients are related, and keep the
guesses that hold in every example. Prove those. If that is not enough, split into cases.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from affine_lessons import kernel
from affine_lessons.kernel import (
    ZERO,
    And,
    Floor,
    Formula,
    Least,
    Or,
    Poly,
    Statement,
    Theorem,
    TooLarge,
    by_order,
    inequalities,
    leaves,
    zero,
)
from affine_lessons.proofs import moves
from affine_lessons.proofs.algebra import (
    Known,
    by_cases,
    each_part,
    poly_of,
    product,
    prove,
    rounded,
)
from affine_lessons.proofs.guesses import factors, primitive, quotients
from affine_lessons.proofs.samples import Sample, samples
from affine_lessons.prover import WORK, Budget, Fact, redone
from affine_lessons.prover import refute as refute_facts

A = TypeVar("A", Floor, Least)

MOST_ATOMS = 32  # Quotients and minima. A goal with more is not explored.
EXAMPLES = 80
FIRST_FEW = 6  # Examples, on which most guesses fail already.
DEEPEST_SPLIT = 10
WIDEST_SPLIT = 16  # The values that something may take, for each to be made a case.
SIGN_SPLITS = 3  # The depth down to which a factor's sign is worth cases of its own.
LONGEST_ROW = 12  # Terms. A longer fact is not multiplied by others.
NARROW = 2  # What varies by no more than this over the examples is bounded on both sides.


class _Untrue(Exception):
    """An example breaks the goal."""


def start(hypotheses: Sequence[Formula], work: int) -> Known:
    return Known(Budget(work)).plus(*map(kernel.assume, hypotheses))


def explore(statement: Statement, work: int) -> Theorem | None:
    with suppress(TooLarge):
        return solve(start(statement.hypotheses, work), statement.hypotheses, statement.goal)
    return None


def solve(known: Known, hypotheses: Sequence[Formula], goal: And) -> Theorem | None:
    known = known.plus(about=inequalities(goal))
    with suppress(_Untrue):
        if len(known.atoms) <= MOST_ATOMS:
            return each_part(goal, _Case(known, hypotheses, inequalities(goal)).solve)
    return None


def lemma(known: Known, goal: Formula, thorough: bool = False) -> Theorem | None:
    """A proof without cases: by a sum of what is known, and of products of that."""
    if isinstance(goal, Poly) and goal.number is not None and goal.number >= 0:
        return kernel.add([], goal.number)

    def refute(inner: Known) -> Theorem | None:
        inner = rounded(inner)
        if absurd := inner.refute():
            return absurd
        rows = [inner.rows[row] for row in inner.rows if len(row.terms) <= LONGEST_ROW]
        in_products = {atom for row in inner.rows for m in row.terms if len(m) > 1 for atom in m}
        bounds = [each for each in rows if in_products.issuperset(poly_of(each).atoms())]
        signs = [each for each in bounds if sum(map(bool, poly_of(each).terms)) == 1]
        factors_to_try = [signs, bounds, rows] if thorough else [signs, bounds]
        for some in factors_to_try if in_products else ():
            pairs = {frozenset((a, b)): (a, b) for a in some for b in rows if moves.fits(a, b)}
            inner.budget.spend(8 * len(pairs))
            if absurd := inner.refute([product(a, b) for a, b in pairs.values()]):
                return absurd
        if not thorough:
            return None
        inner.budget.spend(WORK // 4)  # A flat charge, as it has a budget of its own.
        found = refute_facts([Fact(row, "known") for row in inner.rows])
        return found and redone(found, dict(inner.rows.items()))

    found = prove(known, goal, refute)
    return found and kernel.noted(found, "lemma")


@dataclass
class _Case:
    """What is known in one case, and some examples of it."""

    known: Known
    supposed: Sequence[Formula]
    about: Sequence[Poly]
    points: Sequence[Sample] = ()
    divided: tuple[Floor, ...] = ()  # The quotients whose remainders are known to be in range.
    decided: tuple[object, ...] = ()  # The minima and the choices that need no more cases.
    depth: int = 0

    def __post_init__(self) -> None:
        self.tried: set[Formula] = set()
        self.narrow: list[Poly] = []  # Each takes only a few values.
        self.is_sampled = False

    def solve(self, goal: Formula) -> Theorem | None:
        found = self._without_cases(goal) or self._by_cases(goal)
        if found:
            self.known = self.known.plus(found)
        return found

    def _without_cases(self, goal: Formula) -> Theorem | None:
        """Learn one thing after another, the likeliest to help first, until the goal follows."""
        seen = None
        for _ in itertools.chain([None], self._discoveries(goal)):
            is_new, seen = seen is not self.known, self.known
            if is_new and (found := prove(self.known, goal, moves.whole_numbers)):
                return kernel.noted(found, "lemma")
        return lemma(self.known, goal, thorough=not self._open_choice())

    def _by_cases(self, goal: Formula) -> Theorem | None:
        choice = self._open_choice() or self._new_choice()
        if self.depth >= DEEPEST_SPLIT or not choice:
            return None
        assert isinstance(choice.claim, Or)
        branches = []
        for option in choice.claim.parts:
            inner = replace(
                self,
                known=self.known.plus(kernel.assume(option)),
                supposed=[*self.supposed, option],
                points=[point for point in self.points if point.holds(option)] or self.points,
                decided=(*self.decided, choice.claim),
                depth=self.depth + 1,
            )
            if not (branch := inner.solve(goal)) or option not in branch.given:
                return branch
            branches.append(branch)
        return kernel.noted(kernel.cases(choice, branches), "cases")

    def _discoveries(self, goal: Formula) -> Iterator[None]:
        """Add to what is known, and pause after each addition so that the goal can be tried."""
        self._divide()
        yield
        if not self.is_sampled:
            self._sample()
        if any(not p.holds(goal) and p.holds(And(tuple(self.supposed))) for p in self.points):
            raise _Untrue
        while self.points and (self._equation() or self._minimum()):
            self._divide()
            yield
        if not self._open_choice():
            yield from self._twins()
            yield from self._bounds(goal)

    def _sample(self) -> None:
        """A case with no examples is likely absurd. Its parent's may still suggest why."""
        own = [point for point in self.points if point.holds(And(tuple(self.supposed)))]
        if len(own) < EXAMPLES // 2:
            self.known.budget.spend(EXAMPLES * 50 * len(self.supposed))
            own += itertools.islice(samples(self.supposed, 3 * EXAMPLES, self.about), EXAMPLES)
        self.points, self.is_sampled = own or self.points, True

    def _learn(self, guess: Formula, thorough: bool = False) -> bool:
        found = None if guess in self.tried else lemma(self.known, guess, thorough)
        self.tried.add(guess)
        if found:
            self.known = self.known.plus(found)
        return bool(found)

    def _atoms(self, kind: type[A]) -> list[A]:
        return sorted([atom for atom in self.known.atoms if isinstance(atom, kind)], key=by_order)

    def _span(self, poly: Poly) -> tuple[int, int]:
        self.known.budget.spend(len(poly.terms) * len(self.points) // 8)
        values = [point.value(poly) for point in self.points]
        return min(values, default=0), max(values, default=0)

    def _constant(self, poly: Poly) -> int | None:
        """The value that it has in every example, if there is one."""
        if len({point.value(poly) for point in self.points[:FIRST_FEW]}) != 1:
            return None
        low, high = self._span(poly)
        return low if low == high else None

    def _divide(self) -> None:
        """Learn that each remainder is in range, once its divisor is shown to be positive."""
        for atom in [atom for atom in self._atoms(Floor) if atom not in self.divided]:
            if sign := moves.positive(self.known, atom.q) or lemma(self.known, atom.q - 1):
                self.known = self.known.plus(sign, kernel.noted(kernel.divide(atom.p, sign), atom))
                self.divided += (atom,)

    def _equation(self) -> bool:
        """Find a quotient that others fix, and prove that they do."""
        for atom in self.divided:
            own, others = self.known.reduced(Poly.of(atom)), [a for a in self.divided if a != atom]
            guesses = quotients(self.known, others, atom.p, atom.q) if own.number is None else []
            for guess in [ZERO, *guesses, *(self.known.reduced(Poly.of(a)) for a in others)]:
                offset = self._constant(own - guess) if (own - guess).number is None else None
                if offset is None or (equation := zero(own - guess - offset)) in self.tried:
                    continue
                rest = atom.p - atom.q * (guess + offset)
                if bounds := lemma(self.known, And((rest, atom.q - 1 - rest))):
                    found = moves.fixed_by(atom, guess + offset, bounds)
                    self.known = self.known.plus(kernel.noted(found, (atom, guess + offset)))
                    self.tried.add(equation)
                    return True
                if self._learn(equation):
                    return True
        return False

    def _twins(self) -> Iterator[None]:
        """If two quotients seem to have equal dividends, or divisors, prove that first."""
        for a, b in itertools.combinations(self.divided, 2):
            gaps = [self.known.reduced(gap) for gap in (a.p - b.p, a.q - b.q)]
            for gap in filter(None, gaps) if all(self._constant(gap) == 0 for gap in gaps) else ():
                if (a, b) not in self.decided:
                    self.decided += ((a, b),)
                    self.solve(zero(gap))
                    yield

    def _bounds(self, goal: Formula) -> Iterator[None]:
        """Bound, on both sides, what hardly varies. Then bound the rest on one side."""
        for is_narrow in (True, False):
            for each in self._quantities(goal) if self.points else ():
                low, high = self._span(each)
                if is_narrow != (high - low <= NARROW):
                    continue
                if is_narrow:
                    self.narrow.append(each)
                for bound, end in ((each - low, low), (-each + high, high)):
                    is_likely = is_narrow or (abs(end) <= NARROW and self._is_often_zero(bound))
                    is_new = is_likely and bound not in self.tried and not prove(self.known, bound)
                    if is_new and self._learn(bound, thorough=low == high):
                        self._divide()
                        while self._equation():
                            pass
                        yield

    def _is_often_zero(self, bound: Poly) -> bool:
        """A bound that several examples reach is less likely to be an accident."""
        return sum(not point.value(bound) for point in self.points) > 1

    def _quantities(self, goal: Formula) -> list[Poly]:
        """What is worth bounding: factors, quotients, and what long division of the facts gives."""
        known = self.known
        goals = list(map(known.reduced, inequalities(goal)))
        rows, multiplied = [*goals, *known.rows], factors([*goals, *known.rows])
        divisors = [known.reduced(atom.q) for atom in self.divided]
        divisors += [each for each in multiplied if self._span(each)[0] >= 0]
        found = [*multiplied, *(known.reduced(Poly.of(atom)) for atom in self.divided)]
        found += [each.divide(factor)[0] for each in goals for factor in multiplied]
        for row, divisor in itertools.product(rows, dict.fromkeys(divisors)):
            found += quotients(known, self.divided, row, divisor)
        return primitive(found)

    def _minimum(self) -> bool:
        """Settle a minimum whose winner is the same in every example."""
        for atom in [atom for atom in self._atoms(Least) if atom not in self.decided]:
            for winner, gap in ((atom.p, atom.q - atom.p), (atom.q, atom.p - atom.q)):
                if self._span(gap)[0] >= 0 and self._compare(gap):
                    inner = moves.with_minima(self.known, [atom])
                    refute = partial(by_cases, choices=inner.choices[-1:], refuter=Known.refute)
                    if found := prove(inner, zero(Poly.of(atom) - winner), refute):
                        self.known = self.known.plus(kernel.noted(found, "min"))
                    self.decided += (atom,)
                    return True
        return False

    def _compare(self, gap: Poly) -> bool:
        """Try to learn `gap >= 0`: at once, or else after bounding the parts of it."""
        if gap in self.tried or self._learn(gap):
            return bool(prove(self.known, gap))
        is_near = any(prove(self.known, gap, moves.whole_numbers) for _ in self._bounds(gap))
        self.tried.discard(gap)
        return self._learn(gap, thorough=not is_near)

    def _open_choice(self) -> Theorem | None:
        """The cases of an `or` that is given, or of a minimum."""
        choices = [*self.known.choices]
        choices += [kernel.split(a.q - a.p) for a in self._atoms(Least) if a not in self.decided]
        return next((each for each in choices if each.claim not in self.decided), None)

    def _new_choice(self) -> Theorem | None:
        """Cases on something that takes few values, or on the sign of a factor."""
        numbered = [a for a in self.divided if 1 < (a.q.number or 0) <= WIDEST_SPLIT]
        # A product's remainder by a small number depends only on its factors' remainders.
        for atom in numbered if not self.depth else ():
            new = [Floor.of(each, atom.q) for each in factors([self.known.reduced(atom.p)])]
            self.known = self.known.plus(about=new)
        self._divide()
        remainders = [a.p - a.q * Poly.of(a) for a in self.divided if a.q.number]
        remainders.sort(key=lambda each: each.degree)
        for each in [*self.narrow, *remainders, *map(Poly.of, leaves(*self.known.rows))]:
            low, high = self._span(each)
            is_few = 0 < high - low <= WIDEST_SPLIT
            if is_few and (found := lemma(self.known, And((each - low, -each + high)))):
                self.known = self.known.plus(found)
                return kernel.split(-each + (low + high) // 2)
        for each in factors(self.known.rows) if self.depth < SIGN_SPLITS else ():
            low, high = self._span(each)
            if low <= 0 < high:
                return kernel.split(each - 1)
        return None
