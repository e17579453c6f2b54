"""The way back from the normal form to a cheap expression.

The normal form forgets whether it was `x mod 4` or `x - (x floordiv 4) * 4`. So for each `floor`
we keep some pieces: expressions whose normal form has that `floor` in it. To spell a polynomial,
take its newest `floor`, subtract the piece that removes it most cheaply, and repeat.

A poor guess at a piece does no harm: its normal form is always computed, never assumed.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from affine_lessons.algebra.normal_form import Floor, floor, reduce_fraction
from affine_lessons.algebra.poly import ZERO, Atom, Poly, TooLarge
from affine_lessons.algebra.terms import collect, estimate, write
from affine_lessons.ir.expr import CeilDiv, Division, FloorDiv, Mod

MOST_FLOORS = 16


class Piece(NamedTuple):
    """`kind(dividend, divisor)`, not yet built, and its normal form."""

    kind: type[Division] | None  # None: the piece is just `dividend`.
    dividend: Poly
    divisor: Poly
    form: Poly


class Speller:
    """Remembers the divisions met in one expression, and spells normal forms with them."""

    def __init__(self) -> None:
        self.positive: list[Poly] = []  # The normal forms of the symbolic divisors.
        self.forms: dict[Atom, Poly] = {}  # The normal form of each division.
        self.pieces: dict[Floor, list[Piece]] = {}
        self.age: dict[Floor, int] = {}
        self.fractions: set[tuple[Poly, Poly]] = set()

    def form(self, terms: Poly) -> Poly:
        return terms.substitute(self.forms.get)

    def floor(self, dividend: Poly, divisor: Poly) -> Poly:
        return floor(self.form(dividend), self.form(divisor), self.positive)

    def floors(self, form: Poly) -> list[Floor]:
        """The `floor` atoms of a normal form, newest last."""
        found = [atom for m in form.terms for atom in m if type(atom) is Floor]
        for atom in found:
            self.age.setdefault(atom, len(self.age))
        return sorted(set(found), key=self.age.__getitem__) if len(found) > 1 else found

    def offer(self, piece: Piece) -> None:
        if found := self.floors(piece.form):
            self.pieces.setdefault(found[-1], []).append(piece)

    def offer_fraction(self, n: Poly, d: Poly, quotient: Poly | None = None) -> None:
        """Offer the pieces that come from `floor(n / d)`."""
        if (n, d) in self.fractions:
            return
        self.fractions.add((n, d))
        quotient = self.floor(n, d) if quotient is None else quotient
        remainder = self.form(n) - self.form(d) * quotient
        self.offer(Piece(FloorDiv, n, d, quotient))
        self.offer(Piece(Mod, n, d, remainder))
        cost = estimate(n)
        if n.constant or max(n.terms.values(), default=0) < 0:
            for dividend, form in ((n - d + 1, quotient), (n + 1, quotient + 1), (-n, -quotient)):
                if estimate(dividend) < cost:
                    self.offer(Piece(CeilDiv, dividend, d, form))
            if estimate(-n - 1) < cost:
                self.offer(Piece(FloorDiv, -n - 1, d, -quotient - 1))
                self.offer(Piece(Mod, -n - 1, d, self.form(d) - remainder - 1))

    def offer_relatives(self, n: Poly, d: Poly) -> None:
        """Offer other fractions that are likely to have the same `floor` in them."""
        stripped = self._without_multiples(n, d)
        fractions = [(stripped, d)]
        for numerator in dict.fromkeys((n, stripped)):
            for merged, product in _merged(numerator, d):
                fractions += [
                    (merged, product),
                    (self._without_multiples(merged, product), product),
                ]
        for numerator, divisor in dict.fromkeys(fractions):
            self.offer_fraction(numerator, divisor)
            self.offer_fraction(*reduce_fraction(numerator, divisor, self.positive)[1:])

    def _without_multiples(self, n: Poly, d: Poly) -> Poly:
        """Leave out what does not change `n mod d`: multiples of d, and an inner `mod` by one."""
        for monomial, coefficient in n.terms.items():
            inner = monomial[0] if len(monomial) == 1 else None
            if isinstance(inner, Mod) and (collect(inner.rhs) * coefficient).exactly_over(d):
                n = n.plus(collect(inner.lhs) - Poly.of(inner), coefficient)
        return n.divide(d, whole_terms=True)[1]

    def spell(self, form: Poly) -> Poly:
        """Terms over division expressions that have this normal form."""
        terms = ZERO
        for _ in range(2 * MOST_FLOORS):
            found = self.floors(form)
            if not found:
                return terms + form
            if len(found) > MOST_FLOORS:
                break
            _, piece, scale, form = min(self._options(form, found), key=lambda option: option[0])
            terms += self._built(piece) * scale
        raise TooLarge

    def _options(self, form: Poly, found: list[Floor]) -> Iterator[tuple[int, Piece, Poly, Poly]]:
        """Ways to remove the newest `floor`: a cost, a piece, its factor, and what is left."""
        atom = found[-1]
        wanted, has_option = form.cofactor(atom), False
        for piece in [*self.pieces.get(atom, ()), *self._remainders(form, found)]:
            own = piece.form.cofactor(atom)
            if own and (scale := wanted.exactly_over(own)) is not None:
                rest = form - piece.form * scale
                has_option = True
                yield _price(piece, scale, rest), piece, scale, rest
        if not has_option:
            plain = Piece(FloorDiv, self.spell(atom.p), self.spell(atom.q), Poly.of(atom))
            yield 0, plain, wanted, form - plain.form * wanted

    def _remainders(self, form: Poly, found: list[Floor]) -> Iterator[Piece]:
        """Recognise `r - c * floor(r / c)`, where r is all the rest, or one other `floor`."""
        for atom in found if len(found) <= 3 else ():
            factor = form.cofactor(atom)
            sign = -1 if max(factor.terms.values()) > 0 else 1
            c = factor * -sign
            if c.number == 1 or not self._is_positive(c, atom):
                continue
            others = [Poly.of(other) for other in found if other is not atom]
            for r in dict.fromkeys([(form - factor * Poly.of(atom)) * sign, *others]):
                is_new = (r, c) not in self.fractions and atom not in r.atoms()
                if is_new and (quotient := floor(r, c, self.positive)).cofactor(atom):
                    yield Piece(Mod, self.spell(r), self.spell(c), r - c * quotient)

    def _is_positive(self, c: Poly, atom: Floor) -> bool:
        if c.number is not None:
            return c.number > 0
        primitive = c.scaled_down(c.content)
        return any(primitive == q.scaled_down(q.content) for q in (atom.q, *self.positive))

    def _built(self, piece: Piece) -> Poly:
        if piece.kind is None:
            return piece.dividend
        node = piece.kind(write(piece.dividend), write(piece.divisor))
        self.forms.setdefault(node, piece.form)
        return Poly.of(node)


def _price(piece: Piece, scale: Poly, rest: Poly) -> int:
    own = estimate(piece.dividend) + (piece.kind is not None) * (4 + estimate(piece.divisor))
    if piece.kind is None and not piece.dividend:
        return estimate(rest)
    is_free = scale.number == 1 or (scale.number == -1 and bool(rest))
    return own + (0 if is_free else 1 + estimate(scale)) + (1 + estimate(rest) if rest else 0)


def _merged(n: Poly, d: Poly) -> Iterator[tuple[Poly, Poly]]:
    """floor((floor(a/b) + r) / d) = floor((a + b*r) / (b*d)), and likewise for its negation."""
    for monomial, sign in n.terms.items():
        if abs(sign) == 1 and len(monomial) == 1 and isinstance(monomial[0], FloorDiv | CeilDiv):
            inner = monomial[0]
            a, b = collect(inner.lhs) * sign, collect(inner.rhs)
            rounds_up = isinstance(inner, CeilDiv) == (sign == 1)
            yield a + b * n.plus(Poly.of(inner), -sign) + (b - 1) * rounds_up, b * d
            return
