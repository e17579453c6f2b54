"""Guesses at how quotients are related, by long division. A wrong guess only wastes time."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence

from affine_lessons.kernel import ZERO, Floor, Monomial, Poly, without
from affine_lessons.proofs.algebra import Known

MOST_REWRITINGS = 40  # Of one polynomial, by one divisor.
MOST_FORMS = 3  # Of the divisor: itself, and what known equations turn it into.


def quotients(known: Known, divided: Sequence[Floor], p: Poly, q: Poly) -> list[Poly]:
    """What dividing p by q gives, once parts of p are written as multiples and remainders."""
    p, q = known.reduced(p), known.reduced(q)
    equations = [row for row in known.rows if -row in known.rows and row.terms[row.lead()] > 0]
    # Each is small, and may be taken away from what is left, to clear one of the listed terms.
    small = [(each, list(each.terms)) for each in equations]
    for atom in divided:
        remainder, dividend = known.reduced(atom.p - atom.q * Poly.of(atom)), known.reduced(atom.p)
        small.append((remainder, [m for m in remainder.terms if m and m in dividend.terms]))
    divisors = [q, *(other for each in equations for other in _cleared(q, each, each.terms))]
    found: dict[Poly, None] = {}
    for divisor in filter(None, divisors[:MOST_FORMS]):
        todo = [(ZERO, p, frozenset[int]())]
        seen = set(todo)
        for whole, rest, taken in itertools.islice(todo, MOST_REWRITINGS):  # The list grows.
            known.budget.spend(30)
            multiples, rest = rest.divide(divisor, whole_terms=True)
            found[whole + multiples] = None
            for at, (remainder, terms) in enumerate(small if len(todo) < MOST_REWRITINGS else ()):
                for left in () if at in taken else _cleared(rest, remainder, terms):
                    if (new := (whole + multiples, left, taken | {at})) not in seen:
                        seen.add(new)
                        todo.append(new)
    return list(found)


def _cleared(p: Poly, by: Poly, terms: Iterable[Monomial]) -> Iterator[Poly]:
    """p less a multiple of `by`, such that one of these terms of it cancels a term of p."""
    for (monomial, c), term in itertools.product(p.terms.items(), terms):
        if c % by.terms[term] == 0 and (factor := without(monomial, term)) is not None:
            yield p - by * Poly({factor: c // by.terms[term]})


def factors(polys: Iterable[Poly]) -> list[Poly]:
    """The atoms that occur in products."""
    return list({Poly.of(a): None for poly in polys for m in poly.terms if len(m) > 1 for a in m})


def primitive(polys: Iterable[Poly]) -> list[Poly]:
    """Each without its constant term and its common factor, leading with a plus sign."""
    plain = [p - p.constant for p in polys if p.number is None]
    signs = [1 if p.terms[p.lead()] > 0 else -1 for p in plain]
    return list(
        {p.scaled_down(p.content * sign): None for p, sign in zip(plain, signs, strict=True)}
    )
