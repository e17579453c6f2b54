"""The way back from the normal form to a cheap expression.

The normal form forgets whether it was `x mod 4` or `x - (x floordiv 4) * 4`. So for each `floor`
we keep some pieces: expressions whose normal form has that `floor` in it. To spell a polynomial,
take its newest `floor`, subtract the piece that removes it most cheaply, and repeat.

A poor guess at a piece does no harm: its normal form is always computed, never assumed.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from math import inf
from typing import NamedTuple

from affine_lessons.ir.expr import CeilDiv, Division, Expr, FloorDiv, Mod
from affine_lessons.proof.atoms import Floor, leaves
from affine_lessons.proof.poly import REMEMBERED, Atom, Key, Poly, TooLarge, estimate
from affine_lessons.search.normal_form import cancel, floor, reduce_fraction
from affine_lessons.search.terms import collect, write

MOST_FLOORS = 24
FEW_FLOORS = 3  # A sum with no more than these is searched more widely.
CLOSE = 2  # A second option is followed up if its price is within this of the best.


class Piece(NamedTuple):
    """`kind(dividend, divisor)`, not yet built, and its normal form."""

    kind: type[Division] | None  # None: the piece is just `dividend`.
    dividend: Poly
    divisor: Poly
    form: Poly


class Option(NamedTuple):
    """The normal form at hand is `scale * piece + rest`."""

    piece: Piece
    scale: Poly
    rest: Poly
    price: int


class Speller:
    """Remembers the divisions met in one expression, and spells normal forms with them."""

    def __init__(self) -> None:
        self.positive: list[Poly] = []  # The normal forms of the symbolic divisors.
        self.forms: dict[Atom, Poly] = {}  # The normal form of each division.
        self.pieces: dict[Floor, dict[Piece, None]] = {}
        self.age: dict[Floor, int] = {}
        # Fractions whose pieces nobody needs yet.
        self.waiting: list[tuple[Poly, Poly, Poly, bool]] = []
        self.fractions: set[tuple[Poly, Poly]] = set()

    def form(self, terms: Poly) -> Poly:
        return terms.substitute(self.forms.get) if terms.number is None and self.forms else terms

    def floor(self, dividend: Poly, divisor: Poly) -> Poly:
        return floor(self.form(dividend), self.form(divisor), self.positive)

    def floors(self, form: Poly) -> list[Floor]:
        """The `floor` atoms of a normal form, newest last."""
        found, age = [atom for m in form.terms for atom in m if type(atom) is Floor], self.age
        for atom in found:
            if atom not in age:
                age[atom] = len(age)
        return sorted(set(found), key=age.__getitem__) if len(found) > 1 else found

    def offer(self, piece: Piece) -> None:
        if found := self.floors(piece.form):
            self.pieces.setdefault(found[-1], {}).setdefault(piece, None)

    def offer_later(self, n: Poly, d: Poly, quotient: Poly) -> bool:
        """Says whether there is anything in the fraction to cancel, merge or round otherwise."""
        is_flat = not any(atom.cost for atom in n.atoms())
        is_reduced = is_flat and reduce_fraction(n, d, self.positive)[1] is n
        self.waiting.append((n, d, quotient, is_reduced))
        return not is_reduced or any(_other_roundings(n, d))

    def offer_fraction(self, n: Poly, d: Poly, quotient: Poly | None = None) -> None:
        """Offer the pieces that come from `floor(n / d)`."""
        if (n, d) in self.fractions:
            return
        self.fractions.add((n, d))
        quotient = self.floor(n, d) if quotient is None else quotient
        remainder = self.form(n) - self.form(d) * quotient
        self.offer(Piece(FloorDiv, n, d, quotient))
        self.offer(Piece(Mod, n, d, remainder))
        for kind, dividend, sign, shift in _other_roundings(n, d):
            self.offer(Piece(kind, dividend, d, quotient * sign + shift))
            if kind is FloorDiv:
                self.offer(Piece(Mod, dividend, d, self.form(d) - remainder - 1))

    def offer_relatives(self, n: Poly, d: Poly) -> None:
        """Offer other fractions that are likely to have the same `floor` in them."""
        stripped = self._without_multiples(n, d)
        fractions = [(n, d), (stripped, d)]
        for numerator in dict.fromkeys((n, stripped)):
            for merged, product in _merged(numerator, d):
                fractions += [
                    (merged, product),
                    (self._without_multiples(merged, product), product),
                ]
        for numerator, divisor in dict.fromkeys(fractions):
            self.offer_fraction(numerator, divisor)
            if smaller := cancel(numerator, divisor, self.positive):
                self.offer_fraction(*smaller)
            self.offer_fraction(*reduce_fraction(numerator, divisor, self.positive)[1:])

    def _without_multiples(self, n: Poly, d: Poly) -> Poly:
        """Leave out what does not change `n mod d`: multiples of d, and an inner `mod` by one."""
        for monomial, coefficient in n.terms.items():
            if inner := next((atom for atom in monomial if isinstance(atom, Mod)), None):
                scale = Poly({monomial: coefficient}).cofactor(inner)
                if (collect(inner.rhs) * scale).exactly_over(d):
                    n += (collect(inner.lhs) - Poly.of(inner)) * scale
        return n.divide(d, whole_terms=True)[1]

    def spell(self, form: Poly, depth: int = 0) -> Poly:
        """Terms over division expressions that have this normal form."""
        if form.number is not None or not (found := self.floors(form)):
            return form
        while self.waiting:
            n, d, quotient, is_reduced = self.waiting.pop(0)
            self.offer_fraction(n, d, quotient)
            if not is_reduced:
                self.offer_relatives(n, d)
        if depth + len(found) > MOST_FLOORS:
            raise TooLarge
        options = sorted(self._options(form, found, depth), key=lambda option: option.price)
        # A price is a guess while floors are left, so in small sums follow up a close second too.
        first = options[0]
        best, rest = first, self.spell(first.rest, depth + 1)
        for rival in options[1:] if depth + len(found) <= FEW_FLOORS else ():
            if (
                rival.price <= first.price + CLOSE
                and rival.rest != first.rest
                and self.floors(rival.rest)
            ):
                other = self.spell(rival.rest, depth + 1)
                if _price(rival.piece, rival.scale, other) < _price(first.piece, first.scale, rest):
                    best, rest = rival, other
                break
        return self._built(best.piece) * self.spell(best.scale, depth + 1) + rest

    def _options(self, form: Poly, found: list[Floor], depth: int) -> list[Option]:
        """Ways to remove the newest `floor`."""
        atom = found[-1]
        wanted, options, least = form.cofactor(atom), [], inf
        for more in (self.pieces.get(atom, ()), self._remainders(form, found, depth)):
            for piece in more:
                if _own_price(piece) > least + CLOSE:
                    continue
                own = piece.form.cofactor(atom)
                if own.terms and (scale := wanted.exactly_over(own)) is not None:
                    times = scale.number
                    rest = form.plus(piece.form, -times) if times else form - piece.form * scale
                    options.append(_option(piece, scale, rest))
                    least = min(least, options[-1].price)
            if any(not option.rest.terms and option.piece.kind is Mod for option in options):
                break
        if options:
            return options
        p, q = self.spell(atom.p, depth + 1), self.spell(atom.q, depth + 1)
        return [
            _option(Piece(FloorDiv, p, q, Poly.of(atom)), wanted, form - Poly.of(atom) * wanted)
        ]

    def _remainders(self, form: Poly, found: list[Floor], depth: int) -> Iterator[Piece]:
        """Recognise `r - c * floor(r / c)`, where r is all the rest, or one other `floor`."""
        inside = leaves(form) if len(found) > 1 else form.atoms()
        for atom in found if len(found) <= FEW_FLOORS else ():
            if not all(a in inside for a in atom.p.atoms()):
                continue
            factor = form.cofactor(atom)
            sign = -1 if max(factor.terms.values()) > 0 else 1
            c = factor * -sign
            if c.number == 1 or not self._is_positive(c, atom):
                continue
            others = [Poly.of(other) for other in found if other is not atom]
            for r in dict.fromkeys([(form - factor * Poly.of(atom)) * sign, *others]):
                own = leaves(r)
                is_near = atom not in own and all(a in own for a in atom.p.atoms())
                is_new = is_near and (r, c) not in self.fractions
                if is_new and (quotient := floor(r, c, self.positive)).cofactor(atom):
                    dividend, divisor = self.spell(r, depth + 1), self.spell(c, depth + 1)
                    yield Piece(Mod, dividend, divisor, r - c * quotient)

    def _is_positive(self, c: Poly, atom: Floor) -> bool:
        if c.number is not None:
            return c.number > 0
        primitive = c.scaled_down(c.content)
        return any(primitive == q.scaled_down(q.content) for q in (atom.q, *self.positive))

    def _built(self, piece: Piece) -> Poly:
        if piece.kind is None:
            return piece.dividend
        node = piece.kind(_written(piece.dividend.key), _written(piece.divisor.key))
        self.forms.setdefault(node, piece.form)
        return Poly.of(node)


@lru_cache(REMEMBERED)
def _written(key: Key) -> Expr:
    return write(Poly(dict(key)))


def least_cost_of_form(form: Poly) -> int:
    """A spelling needs a division for each `floor`, and an operator to join each variable."""
    atoms = leaves(form)
    divisors = [atom.q.number for atom in atoms if isinstance(atom, Floor)]
    return 4 * len(divisors) + max(0, len(atoms) - len(divisors) - 1 - divisors.count(None))


def _other_roundings(n: Poly, d: Poly) -> Iterator[tuple[type[Division], Poly, int, int]]:
    """Each `(kind, m, sign, shift)` with `kind(m, d) = sign * floor(n/d) + shift`, m short."""
    cost, constant = estimate(n), n.constant
    may_cancel = (
        not d.terms.keys().isdisjoint(n.terms) if d.number is None else constant == d.number - 1
    )
    if may_cancel and estimate(n - d + 1) < cost:
        yield CeilDiv, n - d + 1, 1, 0
    if constant == -1 and estimate(n + 1) < cost:
        yield CeilDiv, n + 1, 1, 1
    if n.terms and min(n.terms.values()) < 0:
        if estimate(minus := -n) <= cost:
            yield CeilDiv, minus, -1, 0
        if constant and estimate(minus - 1) < cost:
            yield FloorDiv, minus - 1, -1, -1


def _option(piece: Piece, scale: Poly, rest: Poly) -> Option:
    """Where it costs nothing, a constant moves inside: (x + 1) // 4 + 2 = (x + 9) // 4."""
    is_quotient = piece.kind is FloorDiv or piece.kind is CeilDiv
    has_room = piece.dividend.constant and piece.divisor.number and scale.number
    if is_quotient and has_room and rest.constant and rest.constant % scale.constant == 0:
        count = rest.constant // scale.constant
        shifted = piece.dividend.plus(piece.divisor, count)
        piece, rest = (
            Piece(piece.kind, shifted, piece.divisor, piece.form + count),
            rest - rest.constant,
        )
    return Option(piece, scale, rest, _price(piece, scale, rest))


def _own_price(piece: Piece) -> int:
    return estimate(piece.dividend) + (4 + estimate(piece.divisor) if piece.kind else 0)


def _price(piece: Piece, scale: Poly, rest: Poly) -> int:
    if piece.kind is None and not piece.dividend:
        return estimate(rest)
    price = _own_price(piece) + (1 + estimate(rest) if rest.terms else 0)
    is_free = scale.number == 1 or (scale.number == -1 and rest.terms)
    return price if is_free else price + 1 + estimate(scale)


def _merged(n: Poly, d: Poly) -> Iterator[tuple[Poly, Poly]]:
    """floor((floor(a/b) + r) / d) = floor((a + b*r) / (b*d)), and likewise for its negation."""
    for monomial, sign in n.terms.items():
        if abs(sign) == 1 and len(monomial) == 1 and isinstance(monomial[0], FloorDiv | CeilDiv):
            inner = monomial[0]
            a, b = collect(inner.lhs) * sign, collect(inner.rhs)
            rounds_up = isinstance(inner, CeilDiv) == (sign == 1)
            yield a + b * n.plus(Poly.of(inner), -sign) + (b - 1) * rounds_up, b * d
            return
