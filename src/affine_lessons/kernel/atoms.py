"""What a polynomial cannot take apart: a quotient, and the lesser of two values."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self
from weakref import WeakValueDictionary

from affine_lessons.kernel.polynomials import Atom, Poly

PRICE = 4  # Of a division, where any other operator costs 1.
_existing: WeakValueDictionary[tuple[type, Poly, Poly], Any] = WeakValueDictionary()


class Opaque:
    """A function of two polynomials. Equal atoms are one object."""

    __slots__ = ("__weakref__", "cost", "order", "p", "q", "size")
    p: Poly
    q: Poly
    order: tuple[int, str, int]
    size: int
    cost: int

    def __new__(cls, p: Poly, q: Poly) -> Self:
        atom: Self | None = _existing.get((cls, p, q))
        if atom is None:
            atom = _existing[cls, p, q] = object.__new__(cls)
            atom.p, atom.q = p, q
            atom.size, atom.cost = p.size + q.size, PRICE + p.cost() + q.cost()
            depth = max([inner.order[0] for inner in p.atoms() + q.atoms()], default=0)
            atom.order = (depth + 1, "" if cls is Floor else "min", hash((_digest(p), _digest(q))))
        return atom

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.p, self.q)

    @classmethod
    def of(cls, p: Poly, q: Poly) -> Poly:
        """The atom as a polynomial; or its value, if both arguments are numbers."""
        if p.number is None or q.number is None or (cls is Floor and q.number <= 0):
            return Poly.of(cls(p, q))
        return Poly.of(p.number // q.number if cls is Floor else min(p.number, q.number))


class Floor(Opaque):
    """`floor(p / q)`. Where `q` is not positive, it is some integer of which nothing is known."""

    __slots__ = ()

    def __repr__(self) -> str:
        p, q = str(self.p), str(self.q)
        return f"floor({f'({p})' if ' ' in p else p} / {f'({q})' if ' ' in q or '*' in q else q})"


class Least(Opaque):
    """`min(p, q)`."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"min({self.p}, {self.q})"


def _digest(poly: Poly) -> int:
    """A hash that is the same in every run. Python hashes -1 as -2, so coefficients are doubled."""
    return sum([hash((2 * c, *[atom.order[2] for atom in m])) for m, c in poly.terms.items()])


def leaves(*polys: Poly) -> list[Atom]:
    """Every atom, and after them those inside a quotient or a minimum."""
    seen = {atom: None for poly in polys for atom in poly.atoms()}
    found = list(seen)
    for atom in found:  # The list grows on the way.
        for inner in atom.p.atoms() + atom.q.atoms() if isinstance(atom, Opaque) else ():
            if inner not in seen:
                seen[inner] = None
                found.append(inner)
    return found


def replaced(poly: Poly, value_of: Callable[[Atom], Poly | None]) -> Poly:
    """Put polynomials for variables, inside quotients and minima too."""
    new: dict[Atom, Poly | None] = {}
    for atom in sorted(leaves(poly), key=lambda atom: atom.order[0]):
        if isinstance(atom, Opaque):
            new[atom] = atom.of(atom.p.substitute(new.get), atom.q.substitute(new.get))
        else:
            new[atom] = value_of(atom)
    return poly.substitute(new.get)
