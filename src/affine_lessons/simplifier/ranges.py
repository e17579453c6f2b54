"""Asks whether a quotient or a remainder can take only one value, given what is known."""

from __future__ import annotations

from collections.abc import Sequence

from affine_lessons.expr import CeilDiv, Const, Division, Expr, Mod, Var, variables
from affine_lessons.kernel import Atom, Poly
from affine_lessons.prover import (
    Fact,
    Knowledge,
    collect,
    explain,
    find_example,
    floor,
    normal_form,
    prove,
    sample,
    value_at,
)

Pinned = tuple[int, list[str]]  # The one value, and the reasoning.
Interval = tuple[int, int]
CHOICES = 3  # Every division is asked about, mostly in vain, so look through only a few mins.
DEEPEST = 4  # Divisions inside one another that `interval` looks through.
NEAREST = 16  # The facts about one variable that are searched for an equation.
LARGEST_DIVIDEND = 400  # Nodes. A larger one would be walked again for each division around it.
LARGEST_QUESTION = 40  # Atoms and terms. The prover is slow on more, and seldom succeeds.


def interval(terms: Poly, depth: int = 0) -> Interval | None:
    """Bounds that follow from the shape alone: `x mod 4` lies in 0 .. 3, whatever x is."""
    low = high = terms.constant
    for monomial, coefficient in terms.terms.items():
        if monomial:
            bounds = _atom_interval(monomial[0], depth) if len(monomial) == 1 else None
            if bounds is None:
                return None
            ends = bounds[0] * coefficient, bounds[1] * coefficient
            low, high = low + min(ends), high + max(ends)
    return low, high


def _atom_interval(atom: Atom, depth: int) -> Interval | None:
    if not isinstance(atom, Division) or not isinstance(atom.rhs, Const) or depth > DEEPEST:
        return None
    divisor = atom.rhs.value
    if isinstance(atom, Mod):
        return 0, divisor - 1
    # A dividend that costs less than a division holds no `mod`, so its shape does not bound it.
    inner = interval(collect(atom.lhs), depth + 1) if atom.lhs.cost >= Division.price else None
    shift = divisor - 1 if isinstance(atom, CeilDiv) else 0
    return inner and ((inner[0] + shift) // divisor, (inner[1] + shift) // divisor)


class Context:
    """What is known about an expression's variables.

    Answers are remembered. Whoever changes the knowledge must clear them.
    """

    assumed: Sequence[Expr] | None = None  # All that is known, where a user has stated it.

    def __init__(self, knowledge: Knowledge | None = None) -> None:
        self.knowledge = knowledge or Knowledge()
        self.is_blank = knowledge is None
        self.answers: dict[tuple[Poly, Poly], Pinned | None] = {}

    def value_of(self, var: Var) -> Poly:
        """In a program, this looks through the variable's definition."""
        return Poly.of(var)

    def normal(self, terms: Poly) -> Poly:
        return terms.substitute(lambda atom: normal_form(_as_expr(atom), self.value_of))

    def is_informed(self, atom: Atom) -> bool:
        """Is anything known about this atom's variables? If not, the prover need not be asked."""
        return not self.is_blank and any(map(self._knows, variables(_as_expr(atom))))

    def _knows(self, var: Var) -> bool:
        value = self.value_of(var)
        atoms = value.atoms()
        is_plain = len(atoms) == 1 and value == Poly.of(atoms[0])
        return not is_plain or self.knowledge.knows_of(atoms[0])

    def is_positive(self, atom: Atom) -> bool:
        if not isinstance(atom, Var) or not self.is_informed(atom):
            return False
        return prove(self.value_of(atom) - 1, self.knowledge) is not None

    def fixed(self, var: Var) -> Pinned | None:
        """The one value of a variable, where an equation such as `n == 4` gives it."""
        if self.is_blank or not self._has_equation(self.value_of(var)):
            return None
        return self.quotient(Poly.of(var), Poly.of(1))

    def quotient(self, dividend: Poly, divisor: Poly) -> Pinned | None:
        """The one value of `dividend floordiv divisor`, if it has only one."""
        if bounds := interval(dividend):
            low, high = bounds
            least, says = divisor.content, f"{dividend} lies between {low} and {high}"
            if divisor.number and low // least == high // least:
                return low // least, [says]
            if not divisor.number and low >= 0 and high < least:
                return 0, [says, f"{divisor} is a positive multiple of {least}"]
            inside = variables(*map(_as_expr, dividend.atoms()))
            if self.is_blank and not any(atom in inside for atom in divisor.atoms()):
                return None
        if dividend.size > LARGEST_DIVIDEND:
            return None
        atoms = dividend.atoms()
        match atoms:
            case [Mod(_, by) as mod] if dividend == Poly.of(mod) and divisor == collect(by):
                return 0, [f"{mod} lies between 0 and {divisor - 1}"]
        informed = [self.is_informed(atom) for atom in atoms + divisor.atoms()]
        if not all(seen or isinstance(atom, Mod) for atom, seen in zip(atoms, informed)):  # noqa: B905
            return None
        if any(informed) or (atoms and divisor.number is None):
            question = self.normal(dividend), self.normal(divisor)
            if question not in self.answers:
                self.answers[question] = self._prove_quotient(*question, any(informed))
            return self.answers[question]
        return None

    def remainder(self, dividend: Poly, divisor: Poly) -> Pinned | None:
        """The one value of `dividend mod divisor`, if the facts leave it only one."""
        if self.is_blank or dividend.size > LARGEST_DIVIDEND:
            return None
        if not any(map(self.is_informed, dividend.atoms() + divisor.atoms())):
            return None
        p, q = self.normal(dividend), self.normal(divisor)
        rest = p - q * floor(p, q)
        if rest.number is not None:
            return rest.number, [f"{dividend} is {p}, which leaves {rest} when divided by {q}"]
        guess = self._sample(rest) if self._has_equation(rest) else None
        return None if guess is None else self._between(rest, guess, Poly.of(1))

    def _has_equation(self, poly: Poly) -> bool:
        """Bounds alone seldom fix a remainder. It takes something like `n mod 8 == 0`.

        A variable that is simply added needs an equation of its own, or it moves the whole sum.
        """
        added = [m[0] for m in poly.terms if len(m) == 1 and not m[0].cost]
        if added:
            return all(map(self._is_in_equation, added))
        return any(map(self._is_in_equation, poly.atoms()))

    def _is_in_equation(self, atom: Atom) -> bool:
        nearest = self.knowledge.about.get(atom, ())[-NEAREST:]
        sides = [clause.poly for clause in nearest if isinstance(clause, Fact)]
        constants = {side.constant for side in sides}
        return any(-side.constant in constants and -side in sides for side in sides)

    def _prove_quotient(self, p: Poly, q: Poly, sample: bool) -> Pinned | None:
        exact = floor(p, q)
        if exact.number is not None:
            return exact.number, [f"floor(({p}) / ({q})) has the normal form {exact}"]
        if p.size > LARGEST_QUESTION:
            return None
        guess = self._sample(exact) if sample else 0
        return None if guess is None else self._between(p, guess, q)

    def _sample(self, poly: Poly) -> int | None:
        """A value that `poly` takes somewhere. If it has only one, this is it."""
        clauses = self.knowledge.around([Fact(poly, "")], CHOICES)[1:]
        point = sample(clauses, self.knowledge.age) or find_example(clauses)
        return None if point is None else value_at(poly, point)

    def _between(self, p: Poly, count: int, q: Poly) -> Pinned | None:
        """Prove `count*q <= p < (count + 1)*q`."""
        mark, lines = self.knowledge.mark(), []
        self.knowledge.learn([Fact(q - 1, "a divisor is positive")])
        try:
            for goal in (q * (count + 1) - p - 1, p - q * count):
                if (proof := prove(goal, self.knowledge, CHOICES)) is None:
                    return None
                lines += [f"{Fact(goal, '')}, because:", *explain(proof, "  ")]
        finally:
            self.knowledge.forget_since(mark)
        return count, lines


def _as_expr(atom: Atom) -> Expr:
    assert isinstance(atom, Expr)
    return atom
