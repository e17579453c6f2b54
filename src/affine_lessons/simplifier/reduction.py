"""Reduces one division as one reduces a fraction. Most need no more than that."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from affine_lessons.expr import CeilDiv, Const, Division, Expr, FloorDiv, Mod
from affine_lessons.kernel import REMEMBERED, Poly, TooLarge
from affine_lessons.prover import cancel, collect, least_cost, write
from affine_lessons.simplifier.fractions import merged, without_multiples
from affine_lessons.simplifier.interaction import LARGEST_INSPECTED, is_linked_within, linked


@lru_cache(REMEMBERED)
def reduced(node: Division) -> Expr | None:
    """The division at its cheapest, if that takes no more than reducing it as a fraction."""
    n, d = collect(node.lhs), collect(node.rhs)
    if node.size > LARGEST_INSPECTED or not node.is_writable or not _is_simple(node, n, d):
        return None
    try:
        new = _remainder(node, n, d) if type(node) is Mod else _quotient(node, n, d)
    except TooLarge:
        return None
    if new.cost >= node.cost or not new.is_writable:
        return None if is_linked_within(node) else node
    if isinstance(new, Division):
        return None if is_linked_within(new) else new
    is_done = all(reduced(a) is a for a in collect(new).atoms() if isinstance(a, Division))
    return new if is_done and not linked(new) else None


def _is_simple(node: Division, n: Poly, d: Poly) -> bool:
    """To cancel a factor of a divisor such as s * t, one would have to know its sign."""
    if node.rhs.cost >= Division.price:
        return False
    if d.number is not None:
        return d.number > 0
    return d.degree == 1 or (
        node.lhs.cost < Division.price and set(n.atoms()).isdisjoint(d.atoms())
    )


def _remainder(node: Division, n: Poly, d: Poly) -> Expr:
    """(x*8 + y*5) mod 4 = (y*5) mod 4 = y mod 4."""
    rest = without_multiples(n, d)
    if not rest.terms or (d.number and rest.number):
        return Const(rest.constant % (d.number or 1))
    if d.number and (small := rest.divide(d)[1]) is not rest:
        return Mod(min(write(rest), write(small), key=lambda each: each.cost), node.rhs)
    return node if rest is n else Mod(write(rest), node.rhs)


def _quotient(node: Division, n: Poly, d: Poly) -> Expr:
    """(x*8 + y*2 + 3) floordiv 4 = x*2 + (y + 1) floordiv 2 = x*2 + y ceildiv 2."""
    whole, n = (n + d - 1 if type(node) is CeilDiv else n).divide(d, whole_terms=True)
    while fraction := n.terms and (merged(n, d) or cancel(n, d, ())):
        n, d = fraction
        more, n = n.divide(d, whole_terms=True)
        whole += more
    if n.number in (0, -1) or (n.number and d.number):  # floor(-1 / d) is -1, whatever d is.
        return write(whole + n.constant // (d.number or 1))
    if d.number and (alike := {m: c for m, c in whole.terms.items() if m and m in n.terms}):
        # A merge may have brought in a term that had moved out: x*3 + x // 18 = (x*55) // 18.
        whole, n = whole - Poly(alike), n.plus(Poly(alike), d.number)
    if whole.terms and max(n.terms.values()) < 0:  # floor(-n / d) = -ceil(n / d)
        return write(whole - Poly.of(CeilDiv(write(-n), write(d))))
    ways = [_Way(whole, FloorDiv, n)]
    if n.constant == -1 or whole.constant == 1:  # floor(n / d) = ceil((n + 1) / d) - 1
        ways.append(_Way(whole - 1, CeilDiv, n + 1))
    if n.constant:  # floor(n / d) = ceil((n - d + 1) / d)
        ways.append(_Way(whole, CeilDiv, n - d + 1))
    best = min(ways, key=lambda way: way.cost(Poly.cost))
    if best.cost(least_cost) + least_cost(d) >= node.cost:
        return node
    return write(best.whole + Poly.of(best.kind(write(best.dividend), write(d))))


class _Way(NamedTuple):
    """`whole + kind(dividend, d)`."""

    whole: Poly
    kind: type[Division]
    dividend: Poly

    def cost(self, of: Callable[[Poly], int]) -> int:
        """Leaving out the divisor's."""
        return Division.price + of(self.dividend) + (1 + of(self.whole) if self.whole.terms else 0)
