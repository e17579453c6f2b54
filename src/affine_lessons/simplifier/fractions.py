"""Other ways to write one fraction `n / d`, where n and d are sums of expressions."""

from __future__ import annotations

from collections.abc import Iterator

from affine_lessons.expr import CeilDiv, Division, FloorDiv, Mod
from affine_lessons.kernel import Poly
from affine_lessons.prover import collect


def without_multiples(n: Poly, d: Poly) -> Poly:
    """Leave out what does not change `n mod d`: multiples of d, and an inner `mod` by one."""
    for monomial, coefficient in n.terms.items():
        for inner in monomial:
            if type(inner) is Mod:
                scale = Poly({monomial: coefficient}).cofactor(inner)
                if (collect(inner.rhs) * scale).exactly_over(d):
                    n += (collect(inner.lhs) - Poly.of(inner)) * scale
                break
    return n.divide(d, whole_terms=True)[1]


def merged(n: Poly, d: Poly) -> tuple[Poly, Poly] | None:
    """floor((floor(a/b) + r) / d) = floor((a + b*r) / (b*d)), and likewise for its negation."""
    for inner in n.atoms():
        if isinstance(inner, FloorDiv | CeilDiv) and (sign := n.terms.get((inner,), 0)) in (1, -1):
            a, b = collect(inner.lhs) * sign, collect(inner.rhs)
            a += b * n.plus(Poly.of(inner), -sign)
            rounds_up = isinstance(inner, CeilDiv) == (sign == 1)
            return a + b - 1 if rounds_up else a, b * d
    return None


def other_roundings(n: Poly, d: Poly) -> Iterator[tuple[type[Division], Poly, int, int]]:
    """Each `(kind, m, sign, shift)` with `kind(m, d) = sign * floor(n/d) + shift`, m short."""
    constant = n.terms.get((), 0)
    may_cancel = (
        not d.terms.keys().isdisjoint(n.terms) if d.number is None else constant == d.number - 1
    )
    if may_cancel and (m := n - d + 1).cost() < n.cost():
        yield CeilDiv, m, 1, 0
    if constant == -1 and (m := n + 1).cost() < n.cost():
        yield CeilDiv, m, 1, 1
    if n.terms and min(n.terms.values()) < 0:
        if (minus := -n).cost() <= n.cost():
            yield CeilDiv, minus, -1, 0
        if constant and (m := minus - 1).cost() < n.cost():
            yield FloorDiv, m, -1, -1
