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

from affine_lessons.expr import CeilDiv, Division, Expr, FloorDiv, Mod
from affine_lessons.kernel import REMEMBERED, Atom, Floor, Key, Poly, TooLarge, leaves
from affine_lessons.prover import cancel, floor, reduce_fraction, write
from affine_lessons.simplifier.fractions import merged, other_roundings, without_multiples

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
        self.pieces: dict[Floor, list[Piece]] = {}
        self.age: dict[Floor, int] = {}
        # Fractions whose pieces nobody needs yet.
        self.waiting: list[tuple[Poly, Poly, Poly, Poly | None]] = []
        self.fractions: set[tuple[Poly, Poly]] = set()  # Those whose pieces have been offered.
        self.written: dict[tuple[Poly, Poly], None] = {}  # Those that the expression itself has.

    def form(self, terms: Poly) -> Poly:
        return terms.substitute(self.forms.get) if terms.number is None and self.forms else terms

    def floor(self, dividend: Poly, divisor: Poly) -> Poly:
        return floor(self.form(dividend), self.form(divisor), self.positive)

    def floors(self, form: Poly) -> list[Floor]:
        """The `floor` atoms of a normal form, newest last."""
        found = []
        for atom in form.atoms():
            if type(atom) is Floor:
                self.age.setdefault(atom, len(self.age))
                found.append(atom)
        return sorted(found, key=self.age.__getitem__) if len(found) > 1 else found

    def offer(self, piece: Piece) -> None:
        if (found := self.floors(piece.form)) and piece not in self.pieces.get(found[-1], ()):
            self.pieces.setdefault(found[-1], []).append(piece)

    def offer_later(self, n: Poly, d: Poly, quotient: Poly, remainder: Poly | None) -> None:
        """Many normal forms have no `floor` left, and then nobody needs this fraction's pieces."""
        self.waiting.append((n, d, quotient, remainder))

    def offer_fraction(
        self, n: Poly, d: Poly, quotient: Poly | None = None, remainder: Poly | None = None
    ) -> None:
        """Offer the pieces that come from `floor(n / d)`."""
        if (n, d) in self.fractions:
            return
        self.fractions.add((n, d))
        quotient = self.floor(n, d) if quotient is None else quotient
        if remainder is None:
            remainder = self.form(n) - self.form(d) * quotient
        self.offer(Piece(FloorDiv, n, d, quotient))
        self.offer(Piece(Mod, n, d, remainder))
        for kind, dividend, sign, shift in other_roundings(n, d):
            self.offer(Piece(kind, dividend, d, quotient * sign + shift))
            if shift:  # Then the dividend is n + 1 or -n - 1, and (-n - 1) mod d = d - 1 - n mod d.
                self.offer(Piece(Mod, dividend * -sign, d, self.form(d) - remainder - 1))

    def offer_relatives(self, n: Poly, d: Poly) -> None:
        """Offer other fractions that are likely to have the same `floor` in them."""
        fractions = [(n, d)]
        if (stripped := without_multiples(n, d)) is not n:
            fractions.append((stripped, d))
        for flat in [merged(*fraction) for fraction in fractions]:
            if flat:
                fractions += [flat, (without_multiples(*flat), flat[1])]
        for n, d in dict.fromkeys(fractions):
            self.offer_fraction(n, d)
            if smaller := cancel(n, d, self.positive):
                self.offer_fraction(*smaller)
            if smaller or n.divide(d)[0].terms:
                self.offer_fraction(*reduce_fraction(n, d, self.positive)[1:])

    def spell(self, form: Poly, depth: int = 0) -> Poly:
        """Terms over division expressions that have this normal form."""
        if form.number is not None or not (found := self.floors(form)):
            return form
        while self.waiting:
            n, d, quotient, remainder = self.waiting.pop(0)
            if (n, d) not in self.written:
                self.written[n, d] = None
                self.offer_fraction(n, d, quotient, remainder)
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
        """Recognise `r - c * floor(r / c)`, where r is all the rest, a `floor` or a dividend."""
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
            if others:  # A dividend with a quotient in it may have been merged away.
                sums = [
                    n for n, _ in self.written if len(n.terms) > 1 and n.cost() > Division.price
                ]
                others += map(self.form, sums)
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
    closed = sum([atom.cost for atom in atoms if not isinstance(atom, Floor)])
    joins = max(0, len(atoms) - len(divisors) - 1 - divisors.count(None))
    return closed + Division.price * len(divisors) + joins


def _option(piece: Piece, scale: Poly, rest: Poly) -> Option:
    """Where it costs nothing, a constant moves inside: (x + 1) // 4 + 2 = (x + 9) // 4."""
    is_quotient = piece.kind is FloorDiv or piece.kind is CeilDiv
    has_room = piece.dividend.constant and piece.divisor.number and scale.number
    if is_quotient and has_room and rest.constant and rest.constant % scale.constant == 0:
        count = rest.constant // scale.constant
        shifted = piece.dividend.plus(piece.divisor, count)
        piece = Piece(piece.kind, shifted, piece.divisor, piece.form + count)
        rest = rest - rest.constant
    return Option(piece, scale, rest, _price(piece, scale, rest))


def _own_price(piece: Piece) -> int:
    return piece.dividend.cost() + (Division.price + piece.divisor.cost() if piece.kind else 0)


def _price(piece: Piece, scale: Poly, rest: Poly) -> int:
    if piece.kind is None and not piece.dividend:
        return rest.cost()
    price = _own_price(piece) + (1 + rest.cost() if rest.terms else 0)
    is_free = scale.number == 1 or (scale.number == -1 and rest.terms)
    return price if is_free else price + 1 + scale.cost()
