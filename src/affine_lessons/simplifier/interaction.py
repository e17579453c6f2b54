"""Tells from their shape which divisions may gain from a normal form.

Most terms of a sum have nothing to do with each other, and a normal form takes long to spell.
To overlook a link could miss a cheaper expression, but not give a wrong one.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from affine_lessons.expr import CeilDiv, Division, Expr, Mod
from affine_lessons.kernel import REMEMBERED, Atom, Poly, TooLarge
from affine_lessons.prover import collect
from affine_lessons.simplifier.ranges import interval

LARGEST_INSPECTED = 60  # Nodes. In a larger expression, everything is taken to be linked.


class Inside(NamedTuple):
    """What is in a division, and in those that its dividend holds."""

    variables: frozenset[Atom]  # Of the dividends.
    has_constant: bool  # In some dividend.
    has_mod: bool
    number: int  # The product of the divisors' numeric factors.
    symbols: frozenset[Atom]  # Of the divisors.

    def shares_factor(self, number: int, symbols: Iterable[Atom]) -> bool:
        return math.gcd(self.number, number) > 1 or not self.symbols.isdisjoint(symbols)


@lru_cache(REMEMBERED)
def _inside(node: Division) -> Inside:
    n, d = collect(node.lhs), collect(node.rhs)
    plain = frozenset([atom for atom in n.atoms() if not isinstance(atom, Division)])
    found = Inside(plain, () in n.terms, type(node) is Mod, d.content, frozenset(d.atoms()))
    for inner in map(_inside, _divisions(n)):
        found = Inside(
            found.variables | inner.variables,
            found.has_constant or inner.has_constant,
            found.has_mod or inner.has_mod,
            found.number * inner.number,
            found.symbols | inner.symbols,
        )
    return found


def _divisions(terms: Poly) -> list[Division]:
    return [atom for atom in terms.atoms() if isinstance(atom, Division)]


def linked(expr: Expr) -> list[Division]:
    """The divisions among a sum's terms that might cancel with other terms, or merge with them."""
    terms = collect(expr)
    divisions = _divisions(terms)
    if not divisions or expr.size > LARGEST_INSPECTED or max(terms.terms.values()) < 0:
        return divisions  # A leading minus may go: -((a - b) floordiv 4) = (b - a) ceildiv 4.
    has_constant = () in terms.terms or (
        len(divisions) > 1 and any(map(_sheds_constant, divisions))
    )
    try:
        found = [
            a
            for a in divisions
            if (has_constant and _takes_constant(a))
            or _is_loose(a)
            or _meets_plain_term(a, terms)
            or any(_overlap(a, b) for b in divisions if b is not a)
        ]
    except TooLarge:
        return divisions
    # One that is in another's divisor must be read alike in both places.
    return [a for a in divisions if a in found or any(a in _inside(b).symbols for b in found)]


def _sheds_constant(node: Division) -> bool:
    """(x + 8) floordiv 4 = x floordiv 4 + 2, and (x + 1) ceildiv 4 = x floordiv 4 + 1."""
    n, d = collect(node.lhs), collect(node.rhs)
    if type(node) is Mod or d.number is None:
        return type(node) is not Mod and d.lead() in n.terms
    return () in n.terms and (n.constant - (type(node) is CeilDiv)) % d.number in (0, d.number - 1)


def _takes_constant(node: Division) -> bool:
    """(x + 1) floordiv 4 + 2 = (x + 9) floordiv 4, and 3 - (x - 1) mod 4 = (-x) mod 4."""
    if type(node) is Mod:
        return collect(node.lhs).constant + 1 in (0, collect(node.rhs).number)
    return _inside(node).has_constant


def _overlap(a: Division, b: Division) -> bool:
    """Two divisions share a `floor` only if they share a variable, and a factor of a divisor."""
    one, other = _inside(a), _inside(b)
    shares_variable = not one.variables.isdisjoint(other.variables) or not one.variables
    return shares_variable and one.shares_factor(other.number, other.symbols)


def _is_loose(node: Division) -> bool:
    """Could a sign, a factor or a multiple of its divisor move out of it, and into the sum?"""
    n, d = collect(node.lhs), collect(node.rhs)
    scales = [c for monomial, c in n.terms.items() if monomial]
    if max(scales, default=-1) < 0 or not d.terms.keys().isdisjoint(filter(None, n.terms)):
        return True
    return type(node) is Mod and math.gcd(d.content, *scales) > 1


def _meets_plain_term(node: Division, terms: Poly) -> bool:
    """As in x - x mod 4, or x - (x floordiv 4) * 4."""
    n, d, inside, scale = collect(node.lhs), collect(node.rhs), _inside(node), terms.cofactor(node)
    if type(node) is Mod:  # It is n - d * (n floordiv d), so n's terms come out.
        alike = [(terms.terms[m], c) for m, c in (n * scale).terms.items() if m in terms.terms]
        if any(a * b < 0 or (d.number and (a + b) % d.number == 0) for a, b in alike):
            return True
        return () in terms.terms and d.number is None and d.lead() in terms.terms
    if inside.shares_factor(scale.content, scale.atoms()):  # It may be part of a mod.
        return node.rhs.cost > 0 or not inside.variables.isdisjoint(terms.atoms())
    # A large coefficient may shed a multiple of the divisor.
    return any(m in terms.terms and 2 * abs(c) > d.content > 1 for m, c in n.terms.items())


def is_linked_within(node: Division) -> bool:
    """Has the divisor to do with the dividend, or with the divisions in it?"""
    n, d = collect(node.lhs), collect(node.rhs)
    if d.number is None:  # As in -1 mod s, or s mod (s*2), or (x*2) mod (s*2).
        if n.number == -1 or not _inside(node).variables.isdisjoint(d.atoms()):
            return True
        if d.content > 1 and _is_loose(node):
            return True
    if node.lhs.cost < Division.price:
        return False
    if (len(n.terms) > 1 and linked(node.lhs)) or any(
        _meets_divisor(inner, n, d) for inner in _divisions(n)
    ):
        return True
    bounds = interval(n)  # (x mod 2) floordiv 3 is 0.
    return bounds is not None and bounds[1] - bounds[0] < d.content


def _meets_divisor(inner: Division, n: Poly, d: Poly) -> bool:
    """As in (x mod 8) floordiv 4, or ((x*12 + y) floordiv 4) mod 3."""
    inside = _inside(inner)
    scales = [c for monomial, c in collect(inner.lhs).terms.items() if monomial]
    period = d.content * inside.number
    if not inside.variables or any(math.gcd(c, period) > 1 or abs(c) > period for c in scales):
        return True
    if not inside.has_mod:
        return False
    common = [math.gcd(c, d.content) for c in n.terms.values()]
    return inside.shares_factor(d.content, d.atoms()) or max(common) > 1
