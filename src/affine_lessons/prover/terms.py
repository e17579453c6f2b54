"""Between expressions and polynomials, with each division kept whole as an atom."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from affine_lessons.expr import Add, Const, Division, Expr, Mul, Neg, Sub
from affine_lessons.kernel import REMEMBERED, Atom, Monomial, Poly, TooLarge, rank

DEEPEST_PRODUCT = 16  # Products inside one another that are multiplied out.
LARGEST_SCALE = 256  # Bits. Past this, constant factors are no longer multiplied together.
SMALL = 24  # Nodes. Such a sum meets no limit, so remembering it hides none.
MOST_TERMS_TO_FACTOR = 64


def collect(expr: Expr, depth: int = 0) -> Poly:
    """Multiply out and gather like terms. A product that would blow up stays one atom."""
    return _remembered_terms(expr, depth) if expr.size < SMALL else _terms(expr, depth)


def _terms(expr: Expr, depth: int) -> Poly:
    if not expr.children or isinstance(expr, Division):
        return Poly.of(expr.value if type(expr) is Const else expr)
    terms: list[tuple[Monomial, int]] = []
    stack: list[tuple[Expr, int]] = [(expr, 1)]
    while stack:
        node, scale = stack.pop()
        if not node.children:
            terms.append(((), scale * node.value) if type(node) is Const else ((node,), scale))
        elif type(node) is Add or type(node) is Sub:
            stack += [(node.rhs, scale if type(node) is Add else -scale), (node.lhs, scale)]
        elif type(node) is Neg:
            stack.append((node.operand, -scale))
        elif type(node) is not Mul or abs(scale) >> LARGEST_SCALE:
            terms.append(((node,), scale))
        elif type(node.rhs) is Const:
            stack.append((node.lhs, scale * node.rhs.value))
        else:
            terms += (_product(node, depth) * scale).terms.items()
    return Poly.total(terms)


_remembered_terms = lru_cache(REMEMBERED)(_terms)


def _product(node: Mul, depth: int) -> Poly:
    try:
        if depth < DEEPEST_PRODUCT:
            return collect(node.lhs, depth + 1) * collect(node.rhs, depth + 1)
    except TooLarge:
        pass
    return Poly.of(node)


def least_cost(poly: Poly) -> int:
    """No way of factoring the terms costs less. This spares building most candidates."""
    cost, sizes = len(poly.atoms()) - 1 + (() in poly.terms), {1}
    for atom in poly.atoms():
        cost += atom.cost
    for monomial, coefficient in poly.terms.items():
        if len(monomial) > 1:
            return cost
        if monomial:
            sizes.add(abs(coefficient))
    return max(cost, 0) + len(sizes) - 1  # Each size of coefficient takes a multiplication.


@lru_cache(REMEMBERED)
def collected(expr: Expr) -> Expr:
    """The expression with its terms collected, if that is cheaper."""
    terms = collect(expr)
    new = write(terms) if least_cost(terms) < expr.cost else expr
    return new if new.cost < expr.cost and new.is_writable else expr


def write(poly: Poly) -> Expr:
    """A cheap expression for a polynomial whose atoms are expressions."""
    if len(poly.terms) == 1:
        ((monomial, coefficient),) = poly.terms.items()
        return _scaled(coefficient, _multiplied(monomial))
    parts: list[tuple[int, Expr | None]] = []
    while 1 < len(poly.terms) <= MOST_TERMS_TO_FACTOR and (shared := _shared_factor(poly)):
        scale, product, poly = shared
        parts.append((scale, product))
    monomials = sorted(poly.terms, key=_reading_order)
    plain = [(poly.terms[monomial], _multiplied(monomial)) for monomial in monomials]
    return _summed(parts + plain)


def _reading_order(monomial: Monomial) -> tuple[bool, list[tuple[int, str]], object]:
    return not monomial, [atom.order[:2] for atom in monomial], rank(monomial)


def _multiplied(factors: Iterable[Atom]) -> Expr | None:
    product = None
    for factor in factors:
        assert isinstance(factor, Expr)
        product = factor if product is None else Mul(product, factor)
    return product


def _summed(parts: list[tuple[int, Expr | None]]) -> Expr:
    """Start with a part that needs no minus sign of its own, if there is one."""
    if not parts:
        return Const(0)
    first = min(parts, key=lambda part: (part[0] < 0, part[0] == -1 and part[1] is not None))
    parts.remove(first)
    total = _scaled(*first)
    for coefficient, product in parts:
        term = _scaled(abs(coefficient), product)
        total = Add(total, term) if coefficient > 0 else Sub(total, term)
    return total


def _scaled(coefficient: int, product: Expr | None) -> Expr:
    if product is None:
        return Const(coefficient)
    if coefficient == -1:
        return Neg(product)
    return product if coefficient == 1 else product * coefficient


def _shared_factor(poly: Poly) -> tuple[int, Expr, Poly] | None:
    """`(scale, product, rest)` with `poly = scale * product + rest`, if that saves an operator."""
    if poly.degree > 1 and (found := _shared_atom(poly)):
        return found
    sizes = [abs(c) for monomial, c in poly.terms.items() if monomial and abs(c) > 1]
    if len(set(sizes)) == len(sizes):
        return None
    size = Counter(sizes).most_common(1)[0][0]  # 4*a + 4*b = (a + b) * 4
    group = Poly({m: c // size for m, c in poly.terms.items() if m and abs(c) == size})
    sign = _sign(group)
    return sign * size, write(group * sign), poly - group * size


def _shared_atom(poly: Poly) -> tuple[int, Expr, Poly] | None:
    """a*s + b*s = (a + b) * s, and a*s + a*t + b*s + b*t = (a + b) * (s + t)."""
    best, best_saving = None, 0
    for atom in poly.atoms():
        inner = poly.cofactor(atom)
        if len(inner.terms) < 2:
            continue
        inner = inner.scaled_down(inner.content if _is_uniform(inner) else 1) * _sign(inner)
        outer, rest = poly.divide(inner, whole_terms=True)
        if len(rest.terms) + len(outer.terms) * len(inner.terms) > len(poly.terms):
            outer = Poly.of(atom) * next(iter(poly.cofactor(atom).divide(inner)[0].terms.values()))
            rest = poly - outer * inner
        saving = poly.cost() - inner.cost() - outer.cost() - 1 - rest.cost() - bool(rest)
        if saving > best_saving:
            best, best_saving = (inner, outer, rest), saving
    if best is None:
        return None
    inner, outer, rest = best
    scale = outer.content * _sign(outer) if _is_uniform(outer) else _sign(outer)
    return scale, Mul(write(inner), write(outer.scaled_down(scale))), rest


def _is_uniform(poly: Poly) -> bool:
    """Does taking out the gcd leave some variable without a coefficient?"""
    return any(monomial and abs(c) == poly.content for monomial, c in poly.terms.items())


def _sign(poly: Poly) -> int:
    return 1 if max(poly.terms.values()) > 0 else -1
