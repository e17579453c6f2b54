"""Formulas over unbounded integers: the numbers that a program is run on when it is proved.

A constant is a Python int or bool. Sums are multiplied out and equal terms are one object, so most
of what two programs share is seen to be equal at a glance, and z3 is asked only about the rest.

The kinds of number: `variable`, `apply` (an unknown function), `sum`, `times` (a product too large
to multiply out), `floor`, `if`, `wrap`, `power` (of 2) and `bitwise`. The kinds of truth:
`negative` (x < 0), `zero` (x = 0), `not` and `all`.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

from affine_lessons.expr import RECENT, fold
from affine_lessons.smt.numbers import INTEGERS, Numbers

MOST_PRODUCTS = 64  # A product with more terms than this is not multiplied out.
HIGHEST_DEGREE = 6

Sum = dict[tuple["Term", ...], int]  # Each product of terms, with its coefficient.
Values = Mapping["Term", Any]  # What to put in for each of some variables.
_existing: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()


class Term:
    """`kind` says what it is. `label` is all else that is no operand, such as a name or a width."""

    __slots__ = ("__weakref__", "digest", "free", "kind", "label", "parts", "sum")
    kind: str
    label: Any
    parts: tuple[Any, ...]
    free: frozenset[Term]  # The variables in it.
    sum: Sum  # Only if it is one.
    digest: int  # A sort key that is the same in every run.

    @property
    def name(self) -> str:
        """Of a variable, an unknown function or a bitwise op."""
        return str(self.label[0])

    @property
    def bits(self) -> int:
        """Of those three, a `wrap` or a `power`. 0 stands for any integer."""
        return int(self.label if self.kind in ("wrap", "power") else self.label[1])

    def __add__(self, other: Any) -> Any:
        return self if other == 0 else sum_of([self, other])

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, Term):
            return self if other == 1 else from_sum({p: c * other for p, c in as_sum(self).items()})
        left, right = as_sum(self), as_sum(other)
        if len(left) * len(right) > MOST_PRODUCTS or degree(self) + degree(other) > HIGHEST_DEGREE:
            return _make("times", None, *_sorted([self, other]))
        total: Sum = {}
        for a, x in left.items():
            for b, y in right.items():
                product = _sorted(a + b)
                total[product] = total.get(product, 0) + x * y
        return from_sum(total)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other


def _make(kind: str, label: Any, *parts: Any) -> Term:
    if (term := _existing.get(key := (kind, label, *parts))) is None:
        term = _existing[key] = Term()
        term.kind, term.label, term.parts = kind, label, parts
        term.free = frozenset([term]) if kind == "variable" else free(*parts)
        digests = [part.digest if isinstance(part, Term) else part for part in parts]
        tag = label if kind == "sum" else zlib.crc32(f"{kind}{label}".encode())
        term.digest = hash((tag, *digests))
    return term


def _sorted(terms: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(sorted(terms, key=lambda term: term.digest))


def free(*terms: Any) -> frozenset[Term]:
    return frozenset().union(*(term.free for term in terms if isinstance(term, Term)))


def variable(name: str, bits: int = 0) -> Term:
    """An unknown that fits this many bits, or any integer if that is 0."""
    return _make("variable", (name, bits))


def apply(name: str, bits: int, *operands: Any) -> Term:
    """An unknown function: all that we know is that equal operands give equal results."""
    return _make("apply", (name, bits), *operands)


def as_sum(x: Any) -> Sum:
    if not isinstance(x, Term):
        return {(): x} if x else {}
    return x.sum if x.kind == "sum" else {(x,): 1}


def from_sum(total: Sum) -> Any:
    products = sorted(
        (p for p in total if total[p]), key=lambda p: (-len(p), [t.digest for t in p])
    )
    if not products or products == [()]:
        return total.get((), 0)
    if len(products) == len(products[0]) == total[products[0]] == 1:
        return products[0][0]
    # The longest product comes first. The label has the length and the coefficient of each.
    label = tuple((len(product), total[product]) for product in products)
    found = _make("sum", label, *(term for product in products for term in product))
    found.sum = {product: total[product] for product in products}
    return found


def long_division(a: Any, b: Any) -> tuple[Any, Any]:
    """q and r, with a = b*q + r. The terms of a that b's first term divides go to q."""
    first, size = next(iter(as_sum(b).items()))
    quotient: Sum = {}
    for product, factor in as_sum(a).items():
        if factor % size == 0 and all(product.count(term) >= first.count(term) for term in first):
            others = list(product)
            for term in first:
                others.remove(term)
            quotient[tuple(others)] = factor // size
    return from_sum(quotient), a - b * from_sum(quotient)


def degree(term: Term) -> int:
    """The most terms in any of its products."""
    return len(next(iter(as_sum(term))))


def lead(x: Any) -> int:
    """The coefficient of its first product."""
    return next(iter(as_sum(x).values()))


def is_kind(x: Any, kind: str) -> bool:
    return isinstance(x, Term) and x.kind == kind


class Terms(Numbers):
    """The rows, read over terms. Its one instance is `F`, for "formula"."""

    def less(self, a: Any, b: Any) -> Any:
        return _compared("negative", a, b)

    def equal(self, a: Any, b: Any) -> Any:
        return _compared("zero", a, b)

    def _against_zero(self, kind: str, x: Any) -> Any:
        if not isinstance(x, Term):
            return x == 0 if kind == "zero" else x < 0
        (first, factor), *_ = (total := as_sum(x)).items()
        if len(first) == 1 and first[0].kind == "if" and set(total) <= {first, ()}:
            truth, *arms = first[0].parts  # An i1 is an `if` between -1 and 0.
            if not any(isinstance(arm, Term) for arm in arms):
                yes, no = (self._against_zero(kind, factor * n + total.get((), 0)) for n in arms)
                return yes if yes == no else truth if yes else self.no(truth)
        if kind == "zero" and total.get((), 0) % math.gcd(*(total[p] for p in total if p)):
            return False  # Such as 4*a - 4*b + 1.
        if factor < 0:  # So that one test has one form: x < 0 just if not -x < 1.
            return self.equal(-x, 0) if kind == "zero" else self.no(self.less(-x, 1))
        return _make(kind, None, x)

    def no(self, truth: Any) -> Any:
        if not isinstance(truth, Term):
            return not truth
        return truth.parts[0] if truth.kind == "not" else _make("not", None, truth)

    def all(self, *truths: Any) -> Any:
        parts = {
            p for t in truths for p in (t.parts if is_kind(t, "all") else [t]) if p is not True
        }
        if False in parts or any(p.kind == "not" and p.parts[0] in parts for p in parts):
            return False
        return _make("all", None, *_sorted(parts)) if len(parts) > 1 else next(iter(parts), True)

    def implies(self, a: Any, b: Any) -> Any:
        return self.no(self.all(a, self.no(b)))

    def either(self, truth: Any, a: Any, b: Any) -> Any:
        """`choose`, between two truths."""
        return a if a is b else self.any(self.all(truth, a), self.all(self.no(truth), b))

    def alike(self, a: Any, b: Any) -> Any:
        """Both truths hold, or neither."""
        return self.either(a, b, self.no(b))

    def choose(self, truth: Any, a: Any, b: Any) -> Any:
        if not isinstance(truth, Term) or a == b:
            return a if truth else b
        if truth.kind == "not":
            return self.choose(truth.parts[0], b, a)
        return _make("if", None, truth, a, b)

    def floor(self, a: Any, b: Any) -> Any:
        # If the divisor depends on a sign, z3 copes better with a choice between two quotients.
        if is_kind(b, "if") and any(
            self.less(x, 0) in (b.parts[0], self.no(b.parts[0])) for x in b.parts[1:]
        ):
            truth, *divisors = b.parts
            tops = a.parts[1:] if is_kind(a, "if") and a.parts[0] is truth else (a, a)
            return self.choose(truth, *map(self.floor, tops, divisors))
        if not isinstance(b, Term) and (b <= 0 or not isinstance(a, Term)):
            return INTEGERS.floor(a, b)
        whole, rest = long_division(a, b)  # floor((b*q + r) / b) = q + floor(r / b)
        if rest == 0 or not (isinstance(rest, Term) or isinstance(b, Term)):
            return whole + rest // b if rest else whole
        return whole + _make("floor", None, rest, b)

    def power(self, exponent: Any, bits: int) -> Any:
        if isinstance(exponent, Term):
            return _make("power", bits, exponent)
        return INTEGERS.power(exponent, bits)

    def bitwise(self, word: str, a: Any, b: Any, bits: int) -> Any:
        if not isinstance(a, Term):
            a, b = b, a
        if not isinstance(a, Term):
            return INTEGERS.bitwise(word, a, b, bits)
        if bits == 1:
            x, y = (self.no(self.equal(side, 0)) for side in (a, b))
            truths = {"and": self.all(x, y), "or": self.any(x, y)}
            return self.choose(truths.get(word, self.either(x, self.no(y), y)), -1, 0)
        if word == "xor" and b == -1:  # Flipping each bit of a gives -1 - a.
            return -1 - a
        if word == "and" and not isinstance(b, Term):
            if b >= 0 and (b + 1).bit_count() == 1:  # a & (2^k - 1) = a mod 2^k
                return self.mod(a, b + 1)
            if b < 0 and (-b).bit_count() == 1:  # a & -2^k = a - a mod 2^k
                return a - self.mod(a, -b)
        return _make("bitwise", (word, bits), *(_sorted([a, b]) if isinstance(b, Term) else [a, b]))

    def wrap(self, a: Any, bits: int) -> Any:
        """The low bits of a sum or a product depend only on the low bits of its operands."""

        def low_bits(term: Term) -> Any:
            return term.parts[0] if term.kind == "wrap" and term.bits >= bits else term

        a = _evaluated({p: INTEGERS.wrap(c, bits) for p, c in as_sum(a).items()}, low_bits)
        if not isinstance(a, Term):
            return INTEGERS.wrap(a, bits)
        fits_already = a.kind in ("variable", "apply", "wrap") and 0 < a.bits <= bits
        return a if fits_already else _make("wrap", bits, a)


F = Terms()


@lru_cache(RECENT)
def _compared(kind: str, a: Any, b: Any) -> Any:
    return F._against_zero(kind, a - b)


def _evaluated(total: Sum, value: Any) -> Any:
    """The sum, with `value(term)` in place of each term."""
    return sum_of(math.prod(map(value, product), start=factor) for product, factor in total.items())


def sum_of(terms: Iterable[Any]) -> Any:
    """Like `sum`, which would build each partial sum on the way."""
    total: Sum = {}
    for term in terms:
        for product, factor in as_sum(term).items():
            total[product] = total.get(product, 0) + factor
    return from_sum(total)


def _rebuilt(term: Term, parts: list[Any]) -> Any:
    """The same kind of term on other operands."""
    match term.kind:
        case "sum":
            return _evaluated(as_sum(term), dict(zip(term.parts, parts, strict=True)).get)
        case "times":
            return parts[0] * parts[1]
        case "negative" | "zero":
            return F._against_zero(term.kind, *parts)
        case "wrap" | "power":
            return getattr(F, term.kind)(*parts, term.bits)
        case "bitwise":
            return F.bitwise(term.name, parts[0], parts[1], term.bits)
        case "apply":
            return _make(term.kind, term.label, *parts)
    return getattr(F, {"not": "no", "if": "choose"}.get(term.kind, term.kind))(*parts)


def substitute(term: Any, values: Values) -> Any:
    """The term, with these values in place of these variables."""

    def below(node: Any) -> Any:
        return () if not isinstance(node, Term) or node.free.isdisjoint(names) else node.parts

    def combine(node: Any, parts: list[Any]) -> Any:
        return _rebuilt(node, parts) if parts else values.get(node, node)

    names = {name for name in free(term) if name in values}
    return fold(term, combine, below) if names else term


def decided(term: Any, truths: Mapping[Term, bool]) -> Any:
    """The term, with the right arm in place of each `if` on one of these truths."""
    new: dict[Any, Any] = {}
    for node in subterms(term):
        parts = [new.get(part, part) for part in node.parts]
        if node.kind == "if":
            parts[0] = truths.get(node.parts[0], parts[0])
        new[node] = node if tuple(parts) == node.parts else _rebuilt(node, parts)
    return new.get(term, term)


def subterms(*terms: Any) -> list[Term]:
    """Every distinct term in these, operands first."""
    found: dict[Term, None] = {}
    stack = [(term, False) for term in reversed(terms)]
    while stack:
        term, is_ready = stack.pop()
        if is_ready:
            found[term] = None
        elif isinstance(term, Term) and term not in found:
            stack += [(term, True), *[(part, False) for part in term.parts]]
    return list(found)
