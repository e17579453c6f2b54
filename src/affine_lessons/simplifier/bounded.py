"""Uses what is known of the variables to shorten a dividend, and says what it used."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from affine_lessons.expr import Division, Expr, FloorDiv, Mod, relate
from affine_lessons.kernel import ONE, Floor, Poly
from affine_lessons.prover import write
from affine_lessons.simplifier.ranges import Context

TERMS_TO_ASK_ABOUT = 4  # Of a dividend, whose own remainders are asked about.
TERMS_TO_FACTOR = 6  # Of a dividend, whose coefficients are compared with the divisor.


class KnownValue(NamedTuple):
    """The ranges leave a quotient or a remainder only one value."""

    kind: type[Division]
    dividend: Poly
    divisor: Poly
    number: int
    lines: Sequence[str]

    @property
    def says(self) -> Expr:
        x, is_plain = write(self.dividend), self.kind is FloorDiv and self.divisor == ONE
        return relate(x if is_plain else self.kind(x, write(self.divisor)), "==", self.number)


def without_known_multiples(context: Context, n: Poly, d: Poly) -> tuple[Poly, list[KnownValue]]:
    """(a + b) mod d = (a mod d + b) mod d, which helps when the facts fix `a mod d`."""
    known: list[KnownValue] = []
    if context.is_blank:
        return n, known
    single_terms = [Poly({monomial: c}) for monomial, c in n.terms.items() if monomial]
    for part in dict.fromkeys([n, *single_terms[:TERMS_TO_ASK_ABOUT]]):
        if n.number is None and (fixed := context.remainder(part, d)):
            known.append(KnownValue(Mod, part, d, *fixed))
            n = n - part + fixed[0]
    return n, known


def without_small_part(
    context: Context, n: Poly, d: Poly, positive: Sequence[Poly]
) -> tuple[Poly, list[KnownValue]]:
    """If g divides d and `big`, and 0 <= small < g, then `small` cannot change the quotient."""
    if context.is_blank and not any(atom.cost for atom in n.atoms()):
        return n, []  # With no facts, only a `mod` can be known to be small.
    for g in _factors(n, d, positive):
        for small, known in _small_parts(context, n, g):
            is_trivial = small.number is not None and g.number is not None
            if not is_trivial and (fixed := context.quotient(small, g)):
                return n - small + g * fixed[0], [*known, KnownValue(FloorDiv, small, g, *fixed)]
    return n, []


def _factors(n: Poly, d: Poly, positive: Sequence[Poly]) -> list[Poly]:
    """Positive factors of d that a part of n might stay below."""
    found = [d]
    for monomial, coefficient in list(n.terms.items())[:TERMS_TO_FACTOR]:
        if monomial and (common := math.gcd(coefficient, d.content)) > 1:
            found.append(Poly.of(common))
    if d.number is None:
        for g in (d.scaled_down(d.content), *positive):
            if not any(type(atom) is Floor for atom in g.atoms()) and d.exactly_over(g):
                found.append(g)
    return list(dict.fromkeys(found))


def _small_parts(context: Context, n: Poly, g: Poly) -> Iterator[tuple[Poly, list[KnownValue]]]:
    """What is left of n without some multiples of g: visible ones, none, or known ones."""
    small = n.divide(g, whole_terms=True)[1]
    yield small, []
    if context.is_blank:
        return
    if small != n:
        yield n, []
    for monomial, c in list(small.terms.items())[:TERMS_TO_ASK_ABOUT]:
        term = Poly({monomial: c})
        if monomial and term != small and (fixed := context.remainder(term, g)):
            yield small - term + fixed[0], [KnownValue(Mod, term, g, *fixed)]
