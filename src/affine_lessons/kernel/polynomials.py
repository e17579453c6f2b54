"""Polynomials with integer coefficients. What they are polynomials in is called an atom."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from operator import attrgetter
from typing import Protocol

from affine_lessons.progress import met_limit

LARGEST_PRODUCT = 256  # Terms. Multiplying out (a + b) * (c + d) * ... doubles them each time.
HIGHEST_DEGREE = 12
REMEMBERED = 4096  # Answers, in each cache.


class TooLarge(Exception):
    """Going on would blow up. Whoever catches this leaves that part as it was."""

    def __init__(self, limit: str | None = "the size of an expression") -> None:
        met_limit(limit)


class Atom(Protocol):
    """A variable, or a quotient that cannot be taken apart."""

    @property
    def order(self) -> tuple[int, str, int]: ...
    @property
    def size(self) -> int: ...
    @property
    def cost(self) -> int: ...
    def __hash__(self) -> int: ...


Monomial = tuple[Atom, ...]  # A product of atoms, in their order. The empty one is 1.
Key = tuple[tuple[Monomial, int], ...]
by_order = attrgetter("order")


def rank(monomial: Monomial) -> tuple[int, list[tuple[int, str, int]]]:
    """Sorts monomials by degree first. Multiplying two by the same atom keeps their order."""
    if len(monomial) == 1:
        return 1, [monomial[0].order]
    return len(monomial), [atom.order for atom in monomial]


def times(a: Monomial, b: Monomial) -> Monomial:
    if not a or not b or a[-1].order <= b[0].order:
        return a + b
    return tuple(sorted(a + b, key=by_order))


def without(monomial: Monomial, factor: Monomial) -> Monomial | None:
    """`monomial / factor`, or None if that is no monomial."""
    if not factor:
        return monomial
    if factor[0] not in monomial:
        return None
    rest = list(monomial)
    for atom in factor:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


class Poly:
    """A map from monomials to coefficients, none of them zero. Never changed once built."""

    __slots__ = ("_atoms", "_cost", "_hash", "number", "terms")
    # These three are worked out when first asked for.
    _atoms: tuple[Atom, ...] | None
    _cost: int | None
    _hash: int | None

    def __init__(self, terms: dict[Monomial, int]) -> None:
        self.terms = terms
        self._atoms = self._cost = self._hash = None
        # The value, if the polynomial is a constant.
        self.number = terms.get(()) if len(terms) == 1 else None if terms else 0

    @staticmethod
    @lru_cache(REMEMBERED)
    def of(part: Atom | int) -> Poly:
        if isinstance(part, int):
            return Poly({(): int(part)} if part else {})
        return Poly({(part,): 1})

    @staticmethod
    def total(terms: Iterable[tuple[Monomial, int]]) -> Poly:
        sums: dict[Monomial, int] = {}
        for monomial, coefficient in terms:
            sums[monomial] = sums.get(monomial, 0) + coefficient
        return Poly({m: c for m, c in sums.items() if c} if 0 in sums.values() else sums)

    def plus(self, other: Poly | int, scale: int = 1) -> Poly:
        """`self + scale * other`."""
        if isinstance(other, int):
            scale, other = scale * other, ONE
        if not other.terms or not scale:
            return self
        if not self.terms and scale == 1:
            return other
        terms = self.terms.copy()
        for monomial, coefficient in other.terms.items():
            if monomial not in terms:
                terms[monomial] = scale * coefficient
            elif new := terms[monomial] + scale * coefficient:
                terms[monomial] = new
            else:
                del terms[monomial]
        return Poly(terms)

    __add__ = plus

    def __sub__(self, other: Poly | int) -> Poly:
        return self.plus(other, -1)

    def __neg__(self) -> Poly:
        return Poly({monomial: -c for monomial, c in self.terms.items()})

    def __mul__(self, other: Poly | int) -> Poly:
        scale = other if isinstance(other, int) else other.number
        if scale is not None:
            if scale in (0, 1):
                return self if scale else ZERO
            return Poly({monomial: c * scale for monomial, c in self.terms.items()})
        assert isinstance(other, Poly)
        if self.number is not None:
            return other * self.number
        if len(self.terms) * len(other.terms) > LARGEST_PRODUCT:
            raise TooLarge
        terms: dict[Monomial, int] = {}
        for a, c in self.terms.items():
            for b, d in other.terms.items():
                if len(product := times(a, b)) > HIGHEST_DEGREE:
                    raise TooLarge
                terms[product] = terms.get(product, 0) + c * d
        return Poly({m: c for m, c in terms.items() if c} if 0 in terms.values() else terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return Poly, (self.terms,)

    def __bool__(self) -> bool:
        return bool(self.terms)

    @property
    def constant(self) -> int:
        """The constant term."""
        return self.terms.get((), 0)

    @property
    def degree(self) -> int:
        return max(map(len, self.terms)) if self.terms else 0

    @property
    def content(self) -> int:
        """The gcd of the coefficients."""
        return math.gcd(*self.terms.values())

    @property
    def size(self) -> int:
        return len(self.terms) + sum([atom.size for monomial in self.terms for atom in monomial])

    @property
    def key(self) -> Key:
        """For a cache. Unlike `==` it minds the order of the terms, as a search may."""
        return tuple(self.terms.items())

    def atoms(self) -> tuple[Atom, ...]:
        if self._atoms is None:
            found: dict[Atom, None] = {}
            for monomial in self.terms:
                for atom in monomial:
                    found[atom] = None
            self._atoms = tuple(found)
        return self._atoms

    def cost(self) -> int:
        """Of writing the terms out one by one, with no factoring."""
        if self._cost is None:
            cost, needs_minus = -1, True
            for monomial, coefficient in self.terms.items():
                cost += len(monomial) + (abs(coefficient) != 1 or not monomial)
                for atom in monomial:
                    cost += atom.cost
                needs_minus = needs_minus and coefficient == -1 and bool(monomial)
            self._cost = cost + needs_minus
        return self._cost

    def lead(self) -> Monomial:
        if len(self.terms) == 1:
            return next(iter(self.terms))
        top = self.degree
        highest = [monomial for monomial in self.terms if len(monomial) == top]
        return highest[0] if len(highest) == 1 else max(highest, key=rank)

    def scaled_down(self, factor: int) -> Poly:
        """Each coefficient divided by `factor`, rounded down."""
        if factor == 1:
            return self
        return Poly({monomial: q for monomial, c in self.terms.items() if (q := c // factor)})

    def cofactor(self, atom: Atom) -> Poly:
        """What `atom` is multiplied by."""
        terms = {}
        for monomial, coefficient in self.terms.items():
            if atom in monomial:
                at = monomial.index(atom)
                terms[monomial[:at] + monomial[at + 1 :]] = coefficient
        return Poly(terms)

    def divide(self, divisor: Poly, whole_terms: bool = False) -> tuple[Poly, Poly]:
        """Long division: `(a, r)` with `self = a * divisor + r` and `r`'s coefficients small.

        With `whole_terms`, a term is left in `r` unless all of it can be taken out.
        """
        if divisor.number is not None:
            return self._divide_by_number(divisor.number, whole_terms)
        lead = divisor.lead()
        if lead[0] not in self.atoms():
            return ZERO, self
        todo = [monomial for monomial in self.terms if lead[0] in monomial]
        unit, is_single = divisor.terms[lead], len(divisor.terms) == 1
        quotient: dict[Monomial, int] = {}
        rest = self.terms.copy()
        while todo:
            if not is_single:  # Taking a term out changes lower ones, so go from the top.
                todo.sort(key=rank)
                if len(todo) + len(quotient) > LARGEST_PRODUCT:
                    raise TooLarge
            monomial = todo.pop()
            factor, coefficient = without(monomial, lead), rest[monomial]
            if factor is None or (whole_terms and coefficient % unit):
                continue
            if count := _nearest(coefficient, unit):
                quotient[factor] = count
                for part, c in divisor.terms.items():
                    product = times(factor, part)
                    if product not in rest and lead[0] in product:
                        todo.append(product)
                    rest[product] = rest.get(product, 0) - count * c
        if not quotient:
            return ZERO, self
        return Poly(quotient), Poly({monomial: c for monomial, c in rest.items() if c})

    def _divide_by_number(self, unit: int, whole_terms: bool) -> tuple[Poly, Poly]:
        quotient, rest = {}, {}
        for monomial, c in self.terms.items():
            if whole_terms and c % unit:
                rest[monomial] = c
                continue
            # The constant is left in 0 .. unit - 1.
            if count := _nearest(c, unit) if monomial else c // unit:
                quotient[monomial], c = count, c - count * unit
            if c:
                rest[monomial] = c
        return (Poly(quotient), Poly(rest)) if quotient else (ZERO, self)

    def exactly_over(self, divisor: Poly) -> Poly | None:
        if divisor.number == 1:
            return self
        if self.number and divisor.number is None:
            return None
        if divisor.number:
            return None if self.content % divisor.number else self.scaled_down(divisor.number)
        quotient, rest = self.divide(divisor, whole_terms=True)
        return None if rest.terms else quotient

    def substitute(self, replacement: Callable[[Atom], Poly | None]) -> Poly:
        """Replace each atom for which `replacement` has an answer."""
        terms: list[tuple[Monomial, int]] = []
        changed = False
        for monomial, coefficient in self.terms.items():
            product, kept = None, []
            for atom in monomial:
                part = replacement(atom)
                if part is None:
                    kept.append(atom)
                else:
                    product = part if product is None else product * part
            if product is None:
                terms.append((monomial, coefficient))
            elif len(self.terms) == 1 and not kept:
                return product * coefficient
            else:
                changed = True
                factor = Poly({tuple(kept): coefficient}) if kept else coefficient
                terms += (product * factor).terms.items()
        return Poly.total(terms) if changed else self

    def __repr__(self) -> str:
        text = ""
        for monomial, c in sorted(self.terms.items(), key=lambda term: (term[1] < 0, not term[0])):
            words = [] if abs(c) == 1 and monomial else [str(abs(c))]
            words += map(_factor, monomial)
            text += f" {'-' if c < 0 else '+'} {'*'.join(words)}"
        if text.startswith(" - "):
            return "-" + text.removeprefix(" - ")
        return text.removeprefix(" + ") or "0"


def _nearest(coefficient: int, unit: int) -> int:
    """How many units to take out, to leave a remainder as near 0 as can be."""
    return (coefficient + (unit - 1) // 2 * (unit > 0)) // unit


def _factor(atom: Atom) -> str:
    text = str(atom)
    return f"({text})" if " " in text and not text.startswith("floor(") else text


ZERO, ONE = Poly({}), Poly({(): 1})
