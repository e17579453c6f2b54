"""The normal form: a polynomial in variables and `floor(p / q)` atoms.

`mod` and `ceildiv` are written with `floor`, and each `floor` is reduced in a fixed way. So
expressions that look different but are equal tend to become one and the same polynomial.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from affine_lessons.expr import CeilDiv, Division, Expr, Mod, Undefined, Var, fold
from affine_lessons.kernel import (
    REMEMBERED,
    ZERO,
    Atom,
    Key,
    Monomial,
    Poly,
    TooLarge,
    by_order,
    rank,
    without,
)
from affine_lessons.kernel import Floor as Floor
from affine_lessons.kernel import leaves as leaves
from affine_lessons.prover.terms import collect

LARGEST_ATOM = 200
LARGEST_DIVISOR = 128  # Bits.
LONGEST_RUN = 16  # The largest divisor for which a run of quotients is added up.
MOST_DIVISORS = 8  # That are remembered as positive.


def _atom(p: Poly, q: Poly) -> Poly:
    atom = Floor(p, q)
    if atom.size > LARGEST_ATOM or max(map(abs, q.terms.values())) >> LARGEST_DIVISOR:
        raise TooLarge
    return Poly.of(atom)


class Use(NamedTuple):
    """One use of a theorem of `theorems.txt`: `floor(p / q)` is `result`."""

    theorem: str
    values: dict[str, Poly]  # What the theorem's names stand for.
    p: Poly
    q: Poly
    result: Poly


Trace = list[Use] | None  # Where to record the theorems that are used, if anyone asks.


def floor(p: Poly, q: Poly, positive: Collection[Poly] = (), trace: Trace = None) -> Poly:
    """The normal form of `floor(p / q)` for `q > 0`. `positive` lists what else is known to be."""
    if q.number is not None and q.number <= 0:
        raise Undefined(f"an affine divisor must be positive, but it is {q}")
    if trace is not None:
        return _floor(p, q, positive, trace)
    return _remembered_floor(p.key, q.key, *[each.key for each in positive])


@lru_cache(REMEMBERED)
def _remembered_floor(*keys: Key) -> Poly:
    p, q, *positive = [Poly(dict(key)) for key in keys]
    return _floor(p, q, positive, None)


def _floor(p: Poly, q: Poly, positive: Collection[Poly], trace: Trace) -> Poly:
    # Merge before reducing too: modulo 2, a coefficient of -1 would turn into 1.
    if q.number and (merged := _merged(p, q, positive, trace)) is not None:
        return merged
    whole, p, q = reduce_fraction(p, q, positive, trace)
    if not p.terms:
        return whole + _of_zero(q, trace)
    if (merged := _merged(p, q, positive, trace)) is not None:
        return whole + merged
    # floor(p/q) = -1 - floor((-p-1)/q). Of the two numerators, always keep the same one.
    if _leads_upward(p, q):
        return whole + _atom(p, q)
    mirrored = (-p - 1).divide(q)[1]
    if mirrored and _awkwardness(mirrored) >= _awkwardness(p):
        return whole + _atom(p, q)
    if trace is not None:
        trace.append(Use("mirror", {"x": p, "n": q}, p, q, -Floor.of(-p - 1, q) - 1))
    shift = _move_out(-p - 1, q, trace)[0]
    return whole - shift - 1 - (_atom(mirrored, q) if mirrored else _of_zero(q, trace))


def _leads_upward(p: Poly, q: Poly) -> bool:
    """Is p's first coefficient positive, with its negation too small to be reduced by q?"""
    lead = p.lead()
    if not lead or p.terms[lead] < 0:
        return False
    return 2 * p.terms[lead] < q.number if q.number else without(lead, q.lead()) is None


def _of_zero(q: Poly, trace: Trace) -> Poly:
    if trace is not None and q.number is None:
        trace.append(Use("small", {"x": ZERO, "n": q}, ZERO, q, ZERO))
    return ZERO


def _move_out(p: Poly, q: Poly, trace: Trace) -> tuple[Poly, Poly]:
    """floor((x*q + y) / q) = x + floor(y / q)."""
    x, y = p.divide(q)
    if trace is not None and x:
        trace.append(Use("move_out", {"x": x, "y": y, "n": q}, p, q, x + Floor.of(y, q)))
    return x, y


def _merged(p: Poly, q: Poly, positive: Collection[Poly], trace: Trace) -> Poly | None:
    """floor((floor(a/b) + r) / q) = floor((a + b*r) / (b*q)), and -floor(a/b) is a floor too."""
    alone = [a for a in p.atoms() if type(a) is Floor and p.terms.get((a,)) in (1, -1)]
    if not alone or q.number == 1:
        return None
    inner = max(alone, key=by_order)
    sign, b = p.terms[inner,], inner.q
    a, r = inner.p if sign == 1 else b - inner.p - 1, p.plus(Poly.of(inner), -sign)
    if trace is not None:
        if sign == -1:
            trace.append(Use("negate", {"x": inner.p, "n": b}, inner.p, b, -Floor.of(a, b)))
        values = {"x": a, "a": b, "y": r, "b": q}
        trace.append(Use("merge", values, Floor.of(a, b) + r, q, Floor.of(a + b * r, b * q)))
    return floor(a + b * r, b * q, positive, trace)


def _awkwardness(p: Poly) -> list[tuple[bool, int]]:
    """Prefer positive coefficients, then small ones. The constant term decides last."""
    monomials: list[Monomial] = sorted([m for m in p.terms if m], key=rank, reverse=True)
    return [(c < 0, abs(c)) for c in [*(p.terms[m] for m in monomials), p.constant]]


def reduce_fraction(
    p: Poly, q: Poly, positive: Collection[Poly], trace: Trace = None
) -> tuple[Poly, Poly, Poly]:
    """`(whole, p2, q2)` with `floor(p/q) = whole + floor(p2/q2)`, and nothing left to cancel."""
    whole = ZERO
    while True:
        multiples, p = _move_out(p, q, trace)
        whole += multiples
        smaller = cancel(p, q, positive) if p.terms else None
        if smaller is None:
            return whole, p, q
        if trace is not None:
            (x, n), g = smaller, q.divide(smaller[1])[0]
            theorem = "drop_small" if p - g * x else "cancel_factor"
            trace.append(
                Use(theorem, {"g": g, "x": x, "n": n, "y": p - g * x}, p, q, Floor.of(x, n))
            )
        p, q = smaller


def cancel(p: Poly, q: Poly, positive: Collection[Poly]) -> tuple[Poly, Poly] | None:
    """Divide both sides by a positive factor: floor(p / (g*h)) = floor(floor(p/g) / h)."""
    content = q.number or q.content
    common = content > 1 and math.gcd(content, *[c for m, c in p.terms.items() if m])
    if common > 1:
        return p.scaled_down(common), q.scaled_down(common)
    if q.number is not None or (content == 1 and q.degree == 1):  # It has no other factor.
        return None
    for factor in (q.scaled_down(content), *positive):
        smaller = q.exactly_over(factor) if factor.number is None and factor != q else None
        if smaller is not None:
            quotient, rest = p.divide(factor)
            if rest.number in (0, -1):  # floor(0/g) = 0 and floor(-1/g) = -1, whatever g is.
                return quotient + rest, smaller
    return None


def quotient_of(kind: type, p: Poly, q: Poly, positive: Collection[Poly] = ()) -> Poly:
    """The normal form of `p floordiv q`, `p ceildiv q` or `p mod q`."""
    rounded = floor(p + q - 1 if kind is CeilDiv else p, q, positive)
    return p - q * rounded if kind is Mod else rounded


def normal_form(expr: Expr, value_of: Callable[[Var], Poly] = Poly.of) -> Poly:
    """Raises `TooLarge` if it would blow up, and `Undefined` if a divisor is 0 or less."""
    positive: list[Poly] = []
    collected: dict[Expr, Poly] = {}

    def parts(node: Expr) -> list[Expr]:
        if isinstance(node, Division | Var):
            return list(node.children)
        collected[node] = collect(node)
        atoms = [atom for atom in collected[node].atoms() if isinstance(atom, Division | Var)]
        if len(atoms) != len(collected[node].atoms()):
            raise TooLarge
        return list(atoms)

    def combine(node: Expr, forms: list[Poly]) -> Poly:
        if isinstance(node, Var):
            return value_of(node)
        if isinstance(node, Division):
            if forms[1].number is None and forms[1] not in positive[:MOST_DIVISORS]:
                positive.append(forms[1])
            return quotient_of(type(node), forms[0], forms[1], positive[:MOST_DIVISORS])
        by_atom = dict(zip(collected[node].atoms(), forms, strict=True))
        return collected[node].substitute(by_atom.get)

    return fold(expr, combine, parts)


def runs(form: Poly) -> list[tuple[Poly, int]]:
    """Sums that are 0, such as floor(x/3) + floor((x + 1)/3) + floor((x + 2)/3) - x.

    Each one that has most of its quotients in the form comes with their commonest coefficient.
    """
    found: dict[tuple[Poly, Poly], list[int]] = {}
    for monomial, c in form.terms.items() if len(form.terms) > 1 else ():
        match monomial:
            case (Floor() as atom,) if 2 < (atom.q.number or 0) <= LONGEST_RUN:
                found.setdefault((atom.p - atom.p.constant, atom.q), []).append(c)
    return [
        (sum((floor(x + k, n) for k in range(n.constant)), -x), max(scales, key=scales.count))
        for (x, n), scales in found.items()
        if 2 * len(scales) > n.constant
    ]


def traced(polys: Sequence[Poly], positive: Sequence[Poly] = ()) -> tuple[list[Poly], list[Use]]:
    """The normal forms of polynomials whose quotients are as written, and the theorems used."""
    forms: dict[Atom, Poly] = {}
    trace: list[Use] = []
    floors = sorted([atom for atom in leaves(*polys) if isinstance(atom, Floor)], key=by_order)
    known = [*positive]
    for _ in range(2):  # The second time, all the divisors are known from the start.
        before, trace = len(known), []
        for atom in floors:
            p, q = atom.p.substitute(forms.get), atom.q.substitute(forms.get)
            if q.number is None and q not in known:
                known.append(q)
            forms[atom] = floor(p, q, known[:MOST_DIVISORS], trace)
        if len(known) == before or len(known) == 1:  # No divisor came too late to be of use.
            break
    return [poly.substitute(forms.get) for poly in polys], trace


def rename(poly: Poly, new_name: Callable[[Atom], Atom]) -> Poly:
    """The same polynomial in other variables."""

    def renamed(atom: Atom) -> Poly:
        if isinstance(atom, Floor):
            return floor(rename(atom.p, new_name), rename(atom.q, new_name))
        return Poly.of(new_name(atom))

    return poly.substitute(renamed)
