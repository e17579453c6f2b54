"""Searches for the proof of a statement, much as a person would.

Work out some examples. Guess, by long division, how the quotients are related, and keep the
guesses that hold in every example. Prove those. If that is not enough, split into cases.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from affine_lessons.proof import kernel
from affine_lessons.proof.atoms import Floor, Least, leaves
from affine_lessons.proof.kernel import And, Formula, Or, Theorem, zero
from affine_lessons.proof.poly import ZERO, Poly, TooLarge, by_order, without
from affine_lessons.proof.statement import Statement, inequalities
from affine_lessons.search import moves, prover
from affine_lessons.search.algebra import Known, by_cases, poly_of, product, prove, rounded
from affine_lessons.search.elimination import Budget
from affine_lessons.search.facts import Fact
from affine_lessons.search.replay import refutation
from affine_lessons.search.samples import Point, samples

EXAMPLES = 80
DEEPEST_SPLIT = 10
WIDEST_SPLIT = 16  # The values that something may take, for each to be made a case.
MOST_REWRITINGS = 40  # Of one polynomial, by one divisor.


class _Untrue(Exception):
    """An example breaks the goal."""


def start(statement: Statement, work: int) -> Known:
    hypotheses = map(kernel.assume, statement.hypotheses)
    return Known(Budget(work)).plus(*hypotheses, about=inequalities(statement.goal))


def explore(statement: Statement, work: int) -> Theorem | None:
    with suppress(TooLarge, _Untrue):
        case = _Case(start(statement, work), statement.hypotheses, inequalities(statement.goal))
        return each_part(statement.goal, case.solve)
    return None


def each_part(goal: And, solve: Callable[[Formula], Theorem | None]) -> Theorem | None:
    proved = list(itertools.takewhile(bool, map(solve, goal.parts)))
    return kernel.both(*proved) if len(proved) == len(goal.parts) else None  # type: ignore[arg-type]


def lemma(known: Known, goal: Formula, thorough: bool = False) -> Theorem | None:
    """A proof without cases: by a sum of what is known, and of products of that."""
    if isinstance(goal, Poly) and goal.number is not None and goal.number >= 0:
        return kernel.add([], goal.number)

    def refute(inner: Known) -> Theorem | None:
        inner = rounded(inner)
        if absurd := inner.refute():
            return absurd
        rows = [inner.rows[row] for row in inner.rows if len(row.terms) <= 12]
        in_products = {atom for row in inner.rows for m in row.terms if len(m) > 1 for atom in m}
        factors = [each for each in rows if in_products.issuperset(poly_of(each).atoms())]
        simple = [each for each in factors if sum(map(bool, poly_of(each).terms)) == 1]
        for some in [simple, factors, *[rows] * thorough] if in_products else ():
            pairs = {frozenset((a, b)): (a, b) for a in some for b in rows if moves.fits(a, b)}
            inner.budget.spend(4 * len(pairs))
            if absurd := inner.refute([product(a, b) for a, b in pairs.values()]):
                return absurd
        if thorough and (found := prover.refute([Fact(row, "known") for row in inner.rows])):
            return refutation(found, dict(inner.rows.items()))
        return None

    found = prove(known, goal, refute)
    return found and kernel.noted(found, "lemma")


@dataclass
class _Case:
    """What is known in one case, and some examples of it."""

    known: Known
    supposed: Sequence[Formula]
    about: Sequence[Poly]
    points: list[Point] = field(default_factory=list)
    divided: tuple[Floor, ...] = ()  # The quotients whose remainders are known to be in range.
    decided: tuple[object, ...] = ()  # The minima and the choices that need no more cases.
    depth: int = 0

    def __post_init__(self) -> None:
        self.tried: set[Formula] = set()
        self.ranges: list[tuple[int, Poly]] = []  # Each takes only the values 0 .. n.
        self.is_sampled = False

    def solve(self, goal: Formula) -> Theorem | None:
        if found := self._without_cases(goal):
            self.known = self.known.plus(found)
            return found
        if self.depth >= DEEPEST_SPLIT or not (choice := self._choice()):
            return lemma(self.known, goal, thorough=True)
        (theorem, subject), branches = choice, []
        assert isinstance(theorem.claim, Or)
        for option in theorem.claim.parts:
            points = [point for point in self.points if point.holds(option)]
            known, decided = self.known.plus(kernel.assume(option)), (*self.decided, subject)
            inner = _Case(
                known,
                [*self.supposed, option],
                self.about,
                points,
                self.divided,
                decided,
                self.depth + 1,
            )
            if not (branch := inner.solve(goal)) or option not in branch.given:
                return branch
            branches.append(branch)
        return kernel.noted(kernel.cases(theorem, branches), "cases")

    def _without_cases(self, goal: Formula) -> Theorem | None:
        """Learn one thing after another, the likeliest to help first, until the goal follows."""
        seen = None
        for _ in itertools.chain([None], self._lessons(goal)):
            if seen is not (seen := self.known) and (
                found := prove(self.known, goal, moves.whole_numbers)
            ):
                return kernel.noted(found, "lemma")
        return lemma(self.known, goal, thorough=not self._is_undecided())

    def _is_undecided(self) -> bool:
        return any(isinstance(a, Least) and a not in self.decided for a in self.known.atoms)

    def _lessons(self, goal: Formula) -> Iterator[None]:
        self._divide()
        yield
        if not self.is_sampled and len(self.points) < EXAMPLES // 2:
            self.known.budget.spend(EXAMPLES * 40)
            self.points += itertools.islice(
                samples(self.supposed, 4 * EXAMPLES, self.about), EXAMPLES
            )
        self.is_sampled = True
        if not all(point.holds(goal) for point in self.points):
            raise _Untrue
        while self.points and (self._equation() or self._minimum()):
            self._divide()
            yield
        if not self._is_undecided():
            yield from self._towards(goal)

    def _towards(self, goal: Formula) -> Iterator[None]:
        for sides in (2, 1):
            for bound in self._bounds(goal, sides):
                if self._learn(bound):
                    self._divide()
                    while self._equation():
                        pass
                    yield

    def _learn(self, guess: Formula, thorough: bool = False) -> bool:
        if guess in self.tried:
            return False
        self.tried.add(guess)
        if found := lemma(self.known, guess, thorough):
            self.known = self.known.plus(found)
        return bool(found)

    def _divide(self) -> None:
        for atom in sorted(self.known.atoms, key=by_order):
            if isinstance(atom, Floor) and atom not in self.divided:
                sign = moves.positive(self.known, atom.q) or lemma(self.known, atom.q - 1)
                if sign:
                    self.known = self.known.plus(
                        sign, kernel.noted(kernel.divide(atom.p, sign), atom)
                    )
                    self.divided += (atom,)

    def _span(self, poly: Poly) -> tuple[int, int]:
        self.known.budget.spend(len(poly.terms) * len(self.points) // 20)
        values = [point.value(poly) for point in self.points]
        return min(values, default=0), max(values, default=0)

    def _equation(self) -> bool:
        """Find a quotient that others fix, and prove that they do."""
        for atom in self.divided:
            own = self.known.reduced(Poly.of(atom))
            for guess in (
                [ZERO, *self._quotients(atom.p, atom.q, but=atom)] if own.number is None else ()
            ):
                gap = own - guess
                if not gap or len({point.value(gap) for point in self.points[:6]}) != 1:
                    continue
                low, high = self._span(gap)
                if low != high or (key := zero(gap - low)) in self.tried:
                    continue
                rest = atom.p - atom.q * (guess + low)
                if bounds := lemma(self.known, And((rest, atom.q - 1 - rest))):
                    found = moves.fixed_by(atom, guess + low, bounds)
                    self.known = self.known.plus(kernel.noted(found, (atom, guess + low)))
                    self.tried.add(key)
                    return True
                if self._learn(key):
                    return True
        return False

    def _quotients(self, p: Poly, q: Poly, but: Floor | None = None) -> list[Poly]:
        """What long division gives, once parts of p are written as multiples and remainders."""
        reduced = self.known.reduced
        found: dict[Poly, None] = {}
        q = reduced(q)
        splits = [
            (reduced(a.p), reduced(a.p - a.q * Poly.of(a))) for a in self.divided if a is not but
        ]
        todo = [(ZERO, reduced(p), frozenset[int]())] if q else []
        for whole, rest, taken in itertools.islice(todo, MOST_REWRITINGS):  # The list grows.
            self.known.budget.spend(10)
            multiples, rest = rest.divide(q, whole_terms=True)
            found[whole := whole + multiples] = None
            for at, (dividend, remainder) in enumerate(splits):
                scales = [
                    Poly({factor: c // unit})
                    for (term, c), (part, unit) in itertools.product(
                        rest.terms.items(), remainder.terms.items()
                    )
                    if part
                    and part in dividend.terms
                    and at not in taken
                    and c % unit == 0
                    and (factor := without(term, part)) is not None
                ]
                for scale in dict.fromkeys(scales):
                    if (new := (whole, rest - remainder * scale, taken | {at})) not in todo:
                        todo.append(new)
        return list(found)

    def _bounds(self, goal: Formula, sides: int) -> Iterator[Poly]:
        """Guesses at bounds: on both sides of what hardly varies, or else on one side."""
        for guess in self._quantities(goal) if self.points else ():
            low, high = self._span(guess)
            values = [point.value(guess) for point in self.points]
            if high - low <= 2 and sides == 2:
                self.ranges.append((high - low, guess - low))
            for bound, end in ((guess - low, low), (-guess + high, high)):
                is_likely = (
                    high - low <= 2 if sides == 2 else abs(end) <= 2 and values.count(end) > 1
                )
                if is_likely and bound not in self.tried and not prove(self.known, bound):
                    yield bound

    def _quantities(self, goal: Formula) -> list[Poly]:
        known = self.known
        rows = [*map(known.reduced, inequalities(goal)), *known.rows]
        factors = list({atom: None for row in rows for m in row.terms if len(m) > 1 for atom in m})
        found = [*map(Poly.of, factors), *(known.reduced(Poly.of(a)) for a in self.divided)]
        divisors = [known.reduced(a.q) for a in self.divided]
        divisors += [d for d in map(Poly.of, factors) if self._span(d)[0] >= 0]
        for row, d in itertools.product(rows, dict.fromkeys(divisors)):
            found += self._quotients(row, d)
        plain = [p - p.constant for p in found if p.number is None]
        return list(
            {p.scaled_down(p.content * (1 if p.terms[p.lead()] > 0 else -1)): None for p in plain}
        )

    def _minimum(self) -> bool:
        """Settle a minimum whose winner is the same in every example."""
        for atom in sorted(self.known.atoms, key=by_order):
            if isinstance(atom, Least) and atom not in self.decided:
                for gap in (atom.q - atom.p, atom.p - atom.q):
                    if self._span(gap)[0] >= 0 and gap not in self.tried and self._compare(gap):
                        self._decide(atom, gap)
                        return True
        return False

    def _compare(self, gap: Poly) -> bool:
        if self._learn(gap):
            return True
        is_near = any(prove(self.known, gap, moves.whole_numbers) for _ in self._towards(gap))
        self.tried.discard(gap)
        return self._learn(gap, thorough=not is_near)

    def _decide(self, atom: Least, gap: Poly) -> None:
        winner = atom.p if gap == atom.q - atom.p else atom.q
        goal = zero(Poly.of(atom) - winner)
        inner = moves.with_minima(self.known, [atom])
        found = prove(inner, goal, lambda k: by_cases(k, inner.choices[-1:], Known.refute))
        self.known = self.known.plus(*[kernel.noted(found, "min")] if found else [])
        self.decided += (atom,)

    def _choice(self) -> tuple[Theorem, object] | None:
        """Cases to split into, and what they decide."""
        for choice in self.known.choices:
            if choice.claim not in self.decided:
                return choice, choice.claim
        for atom in sorted(self.known.atoms, key=by_order):
            if isinstance(atom, Least) and atom not in self.decided:
                return kernel.split(atom.q - atom.p), None
        remainders = [
            self.known.reduced(a.p - a.q * Poly.of(a)) for a in self.divided if a.q.number
        ]
        for each in [
            *(p for _, p in self.ranges),
            *remainders,
            *map(Poly.of, leaves(*self.known.rows)),
        ]:
            low, high = self._span(each)
            if (
                0 < high - low <= WIDEST_SPLIT
                and prove(self.known, each - low)
                and prove(self.known, -each + high)
            ):
                return kernel.split(-each + (low + high) // 2), None
        return self._residues()

    def _residues(self) -> tuple[Theorem, object] | None:
        """A product's remainder by a small number depends only on its factors' remainders."""
        for atom in self.divided:
            factors = [a for m in self.known.reduced(atom.p).terms if len(m) > 1 for a in m]
            for new in [
                Floor(Poly.of(a), atom.q)
                for a in factors
                if 1 < (atom.q.number or 0) <= WIDEST_SPLIT
            ]:
                if new not in self.known.atoms:
                    self.known = self.known.plus(about=[Poly.of(new)])
                    self._divide()
                    return kernel.split(new.q * Poly.of(new) - new.p), None
        return None
