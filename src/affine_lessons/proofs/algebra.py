"""The move `algebra`: put equals for equals, and add up multiples of what is known.

Each product of atoms counts as one unknown, so finding the multipliers is linear programming.
They go to the kernel, which does the sum again.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterable, Sequence

from affine_lessons import kernel
from affine_lessons.kernel import (
    FALSE,
    And,
    Atom,
    Formula,
    Monomial,
    Opaque,
    Or,
    Poly,
    Theorem,
    by_order,
    inequalities,
    leaves,
    negation,
    without,
)
from affine_lessons.proofs.simplex import multipliers
from affine_lessons.prover import Budget

MOST_MULTIPLES = 200  # Of the equations that cannot be solved for one name.
HIGHEST_MULTIPLE = 6  # The degree of such a multiple.
Row = tuple[Poly, Callable[[], Theorem]]  # A fact whose theorem is made only if it is used.
Refuter = Callable[["Known"], Theorem | None]


def poly_of(theorem: Theorem) -> Poly:
    assert isinstance(theorem.claim, Poly)
    return theorem.claim


class Known:
    """Theorems at hand. Each equation that can be solved for a name is put into all the others."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.rows: dict[Poly, Theorem] = {}
        self.solved: dict[Atom, tuple[Theorem, Theorem]] = {}  # x - value >= 0, value - x >= 0.
        self.choices: list[Theorem] = []
        self.atoms: dict[Opaque, None] = {}
        self.absurd: Theorem | None = None

    def plus(self, *theorems: Theorem, about: Iterable[Poly] = ()) -> Known:
        new = copy.copy(self)
        new.rows, new.solved, new.choices = dict(self.rows), dict(self.solved), self.choices[:]
        polys = [*about, *(poly for each in theorems for poly in inequalities(each.claim))]
        new.atoms = self.atoms | {a: None for a in leaves(*polys) if isinstance(a, Opaque)}
        todo, state = list(theorems)[::-1], (len(self.solved), len(self.atoms))
        while not new.absurd:
            if todo:
                todo += new._file(todo.pop())[::-1]
            elif new.solved and state != (state := (len(new.solved), len(new.atoms))):
                todo = new._equal_atoms()
            else:
                break
        return new

    def _file(self, theorem: Theorem) -> list[Theorem]:
        """Returns what must be filed next."""
        self.budget.spend(10)
        if isinstance(theorem.claim, And):
            return kernel.parts(theorem)
        if isinstance(theorem.claim, Or):
            self.choices.append(theorem)
            return []
        theorem = self._rewritten(theorem)
        if (common := poly_of(theorem).content) > 1:
            theorem = kernel.round_down(theorem, common)
        row = poly_of(theorem)
        if row.number is not None:
            self.absurd = theorem if row.number < 0 else None
            return []
        self.rows.setdefault(row, theorem)
        if -row not in self.rows:
            return []
        # The row and its negation make an equation. Solve it, if some atom stands alone in it.
        if not (lone := [a for a in row.atoms() if row.cofactor(a).number in (1, -1)]):
            return []
        atom = max(lone, key=by_order)
        row = row * row.terms[atom,]
        self.solved[atom] = self.rows.pop(row), self.rows.pop(-row)
        return [self.rows.pop(other) for other in list(self.rows) if other.cofactor(atom)]

    def _equal_atoms(self) -> list[Theorem]:
        """If a == b, then a floordiv n == b floordiv n."""
        first: dict[object, Opaque] = {}
        found = []
        for a in self.atoms:
            b = first.setdefault((type(a), self.reduced(a.p), self.reduced(a.q)), a)
            if a is not b and self.reduced(Poly.of(a) - Poly.of(b)):
                gaps = [
                    kernel.both(self._shift(-gap), self._shift(gap))
                    for gap in (a.p - b.p, a.q - b.q)
                ]
                found.append(kernel.same(a, b, *gaps))
        return found

    @property
    def equations(self) -> list[Poly]:
        """Those that are solved for a name. Each of these polynomials is zero."""
        return [poly_of(row) for row, _ in self.solved.values()]

    def _solvable(self, poly: Poly) -> Atom | None:
        return next((a for m in poly.terms for a in m if a in self.solved), None)

    def reduced(self, poly: Poly) -> Poly:
        while self.solved and (atom := self._solvable(poly)):
            self.budget.spend(1 + len(poly.terms) // 3)
            poly -= poly.cofactor(atom) * poly_of(self.solved[atom][0])
        return poly

    def _rewritten(self, theorem: Theorem) -> Theorem:
        shift = self._shift(poly_of(theorem))
        return kernel.add([(1, theorem), (1, shift)]) if shift.parents else theorem

    def _shift(self, poly: Poly) -> Theorem:
        """That `reduced(poly) - poly >= 0`. It is a sum of multiples of zero."""
        terms = []
        while atom := self._solvable(poly):
            terms.append((1, kernel.times_zero(*self.solved[atom], -poly.cofactor(atom))))
            poly += poly_of(terms[-1][1])
        return kernel.add(terms)

    def refute(self, more: Sequence[Row] = ()) -> Theorem | None:
        """A theorem such as -1 >= 0, if some sum of the rows gives one."""
        if self.absurd:
            return self.absurd
        rows: list[Row] = [(row, lambda row=row: self.rows[row]) for row in self.rows]  # type: ignore[misc]
        rows += [(self.reduced(row), theorem) for row, theorem in more]
        rows += self._multiples([row for row, _ in rows])
        found = multipliers([row for row, _ in rows], self.budget)
        if found is None:
            return None
        return self._rewritten(kernel.add([(scale, rows[at][1]()) for at, scale in found.items()]))

    def _multiples(self, polys: Sequence[Poly]) -> list[Row]:
        """a*b == c*d gives a*b*x == c*d*x, which is of use where a*b*x occurs."""
        equations = [row for row in self.rows if -row in self.rows]
        wanted = list({m: None for poly in polys for m in poly.terms}) if equations else []
        found: dict[tuple[Poly, Monomial], Row] = {}
        for monomial in wanted:  # The list grows on the way.
            for row in equations:
                for factor in [without(monomial, term) for term in row.terms if term]:
                    if factor and (row, factor) not in found and len(found) < MOST_MULTIPLES:
                        by = Poly({factor: 1})
                        if row.degree + len(factor) <= len(monomial) + 1 <= HIGHEST_MULTIPLE:
                            found[row, factor] = row * by, self._times_zero(row, by)
                            wanted += [m for m in (row * by).terms if m not in wanted]
        return list(found.values())

    def _times_zero(self, row: Poly, factor: Poly) -> Callable[[], Theorem]:
        return lambda: kernel.times_zero(self.rows[row], self.rows[-row], factor)


def put_in(equation: Poly, poly: Poly) -> list[Poly]:
    """The ways to rewrite `poly`, by solving `equation == 0` for one of its atoms."""
    units = [(a, c) for a in poly.atoms() if (c := equation.cofactor(a).number) in (1, -1)]
    return [poly - equation * poly.cofactor(a) * (c or 0) for a, c in units]


def product(a: Theorem, b: Theorem) -> Row:
    return poly_of(a) * poly_of(b), lambda: kernel.noted(kernel.multiply(a, b), "multiply")


def each_part(goal: And, solve: Callable[[Formula], Theorem | None]) -> Theorem | None:
    """Prove the parts of an `and` one by one."""
    proved = []
    for part in goal.parts:
        if not (theorem := solve(part)):
            return None
        proved.append(theorem)
    return kernel.both(*proved)


def prove(known: Known, goal: Formula, refuter: Refuter = Known.refute) -> Theorem | None:
    """Suppose the opposite of each part of the goal, and have `refuter` find that absurd."""
    if isinstance(goal, And):
        return each_part(goal, lambda part: prove(known, part, refuter))
    absurd = refuter(known.plus(kernel.assume(negation(goal))))
    return absurd and kernel.suppose(goal, absurd)


def by_cases(known: Known, choices: Sequence[Theorem], refuter: Refuter) -> Theorem | None:
    """Refute each option of the first choice, if need be by splitting on the later ones."""
    if (absurd := refuter(known)) or not choices:
        return absurd
    choice, branches = choices[0], []
    assert isinstance(choice.claim, Or)
    for option in choice.claim.parts:
        inner = known.plus(kernel.assume(option))
        branch = by_cases(inner, [*inner.choices[len(known.choices) :], *choices[1:]], refuter)
        if branch is None or option not in branch.given:
            return branch  # A proof that does not use this option covers the others too.
        branches.append(kernel.suppose(FALSE, branch))
    return kernel.cases(choice, branches)


def rounded(known: Known) -> Known:
    """With each row divided by the gcd of its coefficients, and its constant rounded."""
    while not known.absurd:
        gcds = {row: math.gcd(*[c for m, c in row.terms.items() if m]) for row in known.rows}
        loose = [row for row, n in gcds.items() if n > 1 and row.scaled_down(n) not in known.rows]
        if not loose:
            break
        sharper = [kernel.round_down(known.rows[row], gcds[row]) for row in loose]
        known = known.plus(*[kernel.noted(each, "round") for each in sharper])
    return known
