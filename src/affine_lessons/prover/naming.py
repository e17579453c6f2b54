"""Writes the kernel's formulas as a person would, with names for quotients and remainders."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce

from affine_lessons.expr import Const, Expr, Max, Min, Mod, relate
from affine_lessons.kernel import (
    And,
    Atom,
    Floor,
    Formula,
    Opaque,
    Poly,
    by_order,
    negation,
    value,
    zero,
)
from affine_lessons.prover.terms import collect, write


def is_flipped(atom: Opaque) -> bool:
    """Does it read better as the negation of a `ceildiv`, or of a `max`?"""
    sides = [atom.p] if isinstance(atom, Floor) else [atom.p, atom.q]
    return max((c for side in sides for c in side.terms.values()), default=0) < 0


class Names:
    """`names` says what to call some expressions, such as `q` for `x floordiv n`."""

    def __init__(self, names: Mapping[Expr, Expr]) -> None:
        named = {expr: name for expr, name in names.items() if str(name) != "_"}
        self.atoms: dict[Atom, Poly] = {}
        for expr, name in named.items():
            match list(value(expr).terms.items()):
                case [((Opaque() as atom,), 1 | -1 as sign)]:
                    self.atoms[atom] = Poly.of(name) * sign
        self.remainders = [
            (value(e.lhs), value(e), Poly.of(name))
            for e, name in named.items()
            if isinstance(e, Mod)
        ]

    def expression(self, poly: Poly) -> Expr:
        """Remainders go by their names, where that is no longer."""
        short = expanded = poly
        for _, remainder, name in sorted(self.remainders, key=lambda each: -each[1].size):
            if remainder.number is None:
                newest = max(remainder.atoms(), key=by_order)
                own = remainder.cofactor(newest)
                times, _ = short.cofactor(newest).divide(own, whole_terms=True)
                shorter = short - (remainder - name) * times
                short = shorter if len(shorter.terms) < len(short.terms) else short
        for dividend, remainder, name in self.remainders:  # Put n*q + r for x.
            for atom in [a for a in dividend.atoms() if remainder.cofactor(a).number == 1][:1]:
                expanded -= (remainder - name) * expanded.cofactor(atom)
        is_better = (len(expanded.terms), expanded.degree) < (len(short.terms), short.degree)
        return write((expanded if is_better else short).substitute(self._atom))

    def _atom(self, atom: Atom) -> Poly | None:
        if atom in self.atoms or not isinstance(atom, Opaque):
            return self.atoms.get(atom)
        if is_flipped(atom) and isinstance(atom, Floor):  # p floordiv q = -((-p) ceildiv q)
            return -Poly.of(self.expression(-atom.p).ceildiv(self.expression(atom.q)))
        if is_flipped(atom):  # min(p, q) = -max(-p, -q)
            return -Poly.of(Max(self.expression(-atom.p), self.expression(-atom.q)))
        p, q = self.expression(atom.p), self.expression(atom.q)
        return Poly.of(p // q if isinstance(atom, Floor) else Min(p, q))

    def condition(self, formula: Formula) -> Expr:
        if isinstance(formula, Poly):
            is_strict = formula.constant == -1
            return self._compared(formula + is_strict, ">" if is_strict else ">=")
        first = formula.parts[0] if formula.parts else None
        if isinstance(first, Poly) and formula == zero(first):
            return self._compared(first, "==")
        if isinstance(first, Poly) and formula == negation(zero(-first - 1)):
            return self._compared(first + 1, "!=")
        word = "and" if isinstance(formula, And) else "or"
        if not formula.parts:  # An empty `and` is true, and an empty `or` is false.
            return relate(0, "==" if word == "and" else "!=", 0)
        parts = map(self.condition, formula.parts)
        return reduce(lambda a, b: relate(a, word, b), parts)

    def _compared(self, gap: Poly, word: str) -> Expr:
        terms = collect(self.expression(gap))
        greater = Poly({m: c for m, c in terms.terms.items() if c > 0})
        lhs, rhs = write(greater), write(greater - terms)
        if isinstance(lhs, Const):
            return relate(rhs, word.replace(">", "<"), lhs)
        return relate(lhs, word, rhs)
