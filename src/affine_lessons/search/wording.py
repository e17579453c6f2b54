"""Writes the kernel's formulas as a person would, with names for quotients and remainders."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce

from affine_lessons.ir.expr import Const, Expr, Mod, Sym
from affine_lessons.ir.logic import Max, Min, relate
from affine_lessons.proof.atoms import Floor, Least, Opaque
from affine_lessons.proof.kernel import And, Formula, Or, negation, zero
from affine_lessons.proof.poly import Atom, Poly
from affine_lessons.proof.statement import value
from affine_lessons.search.terms import collect, write


class Names:
    """`names` says what to call some expressions, such as `q` for `x floordiv n`."""

    def __init__(self, names: Mapping[Expr, Expr]) -> None:
        named = {value(expr): name for expr, name in names.items() if str(name) != "_"}
        self.atoms = {
            p.lead()[0]: name for p, name in named.items() if p.degree and p == Poly.of(p.lead()[0])
        }
        remainders = [
            (value(e), name) for e, name in names.items() if isinstance(e, Mod) and str(name) != "_"
        ]
        self.remainders = sorted(remainders, key=lambda pair: -pair[0].size)

    def expression(self, poly: Poly) -> Expr:
        for remainder, name in self.remainders:
            if remainder.number is None:
                newest = max(remainder.atoms(), key=lambda atom: atom.order)
                times, _ = poly.cofactor(newest).divide(
                    remainder.cofactor(newest), whole_terms=True
                )
                shorter = poly - (remainder - Poly.of(name)) * times
                poly = shorter if len(shorter.terms) < len(poly.terms) else poly
        return write(poly.substitute(self._atom))

    def _atom(self, atom: Atom) -> Poly:
        if atom in self.atoms or not isinstance(atom, Opaque):
            return Poly.of(
                self.atoms.get(atom) or (atom if isinstance(atom, Expr) else Sym(str(atom)))
            )
        if isinstance(atom, Least) and max([*atom.p.terms.values(), *atom.q.terms.values()]) < 0:
            return -Poly.of(Max(self.expression(-atom.p), self.expression(-atom.q)))
        p, q = self.expression(atom.p), self.expression(atom.q)
        return Poly.of(p // q if isinstance(atom, Floor) else Min(p, q))

    def condition(self, formula: Formula) -> Expr:
        if isinstance(formula, Poly):
            is_strict = formula.constant == -1
            return self._compared(formula + is_strict, ">" if is_strict else ">=")
        first = formula.parts[0] if formula.parts else None
        if isinstance(first, Poly) and formula in (zero(first), negation(zero(negation(first)))):  # type: ignore[arg-type]
            return self._compared(
                first + isinstance(formula, Or), "==" if isinstance(formula, And) else "!="
            )
        word = "and" if isinstance(formula, And) else "or"
        parts = list(map(self.condition, formula.parts)) or [
            relate(0, "==" if word == "and" else "!=", 0)
        ]
        return reduce(lambda a, b: relate(a, word, b), parts)

    def _compared(self, gap: Poly, word: str) -> Expr:
        terms = collect(self.expression(gap))
        greater = Poly({m: c for m, c in terms.terms.items() if c > 0})
        lhs, rhs = write(greater), write(greater - terms)
        if isinstance(lhs, Const):
            return relate(rhs, word.replace(">", "<"), lhs)
        return relate(lhs, word, rhs)
