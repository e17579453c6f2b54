"""Teaches z3 about products, one lemma at a time: if s > 0 and q <= c, then s*q <= s*c.

Most facts about tiles rest on no more than that, for a step or divisor s and a small number c, and
z3 seldom finds it by itself. So it solves with each product as an unknown. Where its answer breaks
such a lemma, it is told the lemma, and asked again.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from affine_lessons.smt import Integers, Term, as_sum, degree, lead, long_division, subterms

MOST_STEPS, MOST_COFACTORS = 8, 24  # How many s the lemmas speak of, and how many q for each.
LARGEST_BOUND = 16  # Of c.
LARGEST_OFFSET = 1000  # `n + 5` may be a step. `n + 2^63` comes from a test for overflow.
LONGEST_BOUND = 3  # Terms of a sum whose sign the question tests, for it to serve as a q.
LEMMAS_AT_ONCE = 40


def _size(term: Any) -> int:
    """How many terms a sum has, besides its constant."""
    return len(as_sum(term).keys() - {()})


def multiples(truths: Sequence[Any]) -> dict[Any, list[Term]]:
    """Each s that looks like a step or a divisor, with each q that is worth a lemma.

    Those are what the question multiplies s by, and the short sums of them whose sign it tests.
    Every lemma is true of any s and q, so a poor choice here can only cost a proof.
    """
    terms = subterms(*truths)
    sums = [x.parts[0] if x.kind in ("negative", "zero") else x for x in terms]
    sums = [x for x in dict.fromkeys(sums) if degree(x) > 1]
    tested = [x.parts[0] for x in terms if x.kind == "negative"]
    tested = [x for x in tested if _size(x) <= LONGEST_BOUND]
    tested = [x for x in tested if abs(as_sum(x).get((), 0)) <= LARGEST_OFFSET]
    factors = {f for x in sums for product in as_sum(x) if len(product) > 1 for f in product}
    divisors = [x.parts[1] for x in terms if x.kind == "floor" and isinstance(x.parts[1], Term)]
    # `s < 1` is how a question says that a step must be positive.
    steps = [x + 1 for x in tested if _size(x) == 1 and factors.issuperset(next(iter(as_sum(x))))]
    found = {}
    for s in list(dict.fromkeys(map(_primitive, [*divisors, *steps])))[:MOST_STEPS]:
        cofactors = [q for x in sums if isinstance(q := long_division(x, s)[0], Term)]
        atoms = {x for q in cofactors for product in as_sum(q) for x in product}
        bounds = [x for x in tested if atoms.issuperset(itertools.chain(*as_sum(x)))]
        plain = [q - as_sum(q).get((), 0) for q in [*cofactors, *bounds]]
        unique = dict.fromkeys(q if lead(q) > 0 else -q for q in [*map(_primitive, plain), *plain])
        found[s] = sorted(unique, key=_size)[:MOST_COFACTORS]
    return found


def _primitive(term: Any) -> Any:
    """Without a common factor."""
    return long_division(term, math.gcd(*as_sum(term).values()))[0]


class WithLemmas(Integers):
    """The linear question, with a constant of its own for each s, q and s*q."""

    def __init__(self, truths: Sequence[Any]) -> None:
        super().__init__(truths, is_linear=True)
        self.watched: list[str] = []
        self.groups = [
            (self._watch(s), [(self._watch(q), self._watch(s * q)) for q in cofactors])
            for s, cofactors in multiples(truths).items()
        ]

    def _watch(self, term: Any) -> str:
        text, name = self.named(term), f"w{len(self.watched)}"
        self.lines.append(f"(declare-const {name} Int) (assert (= {name} {text}))")
        self.watched.append(name)
        return name

    def broken(self, value: dict[str, int]) -> list[str]:
        """The plainest lemmas that these values of the watched constants break."""
        found = []
        for s, singles in (group for group in self.groups if value[group[0]] > 0):
            for q, sq, *numbers in _combined(singles, value):
                for way, c in _gap(value[s], *numbers):
                    given = f"(and (< 0 {s}) ({way} {q} {self.text(c)}))"
                    lemma = f"(assert (=> {given} ({way} {sq} (* {self.text(c)} {s}))))"
                    found.append((q not in value, abs(c), lemma))
        return [lemma for *_, lemma in sorted(found)[:LEMMAS_AT_ONCE]]


def _combined(singles: list[tuple[str, str]], value: dict[str, int]) -> Iterator[Any]:
    """Each q, and each sum or difference of two: the texts of q and s*q, and then their values."""
    for q, sq in singles:
        yield q, sq, value[q], value[sq]
    for (a, sa), (b, sb) in itertools.combinations(singles, 2):
        yield f"(+ {a} {b})", f"(+ {sa} {sb})", value[a] + value[b], value[sa] + value[sb]
        yield f"(- {a} {b})", f"(- {sa} {sb})", value[a] - value[b], value[sa] - value[sb]


def _gap(s: int, q: int, product: int) -> Iterator[tuple[str, int]]:
    """A small c with q <= c, though the product is above s*c; or the same, the other way round."""
    for way, sign in (("<=", 1), (">=", -1)):
        least, most = sign * q, (sign * product - 1) // s  # Each c between these will do.
        c = max(least, min(0, most))
        if least <= most and abs(c) <= LARGEST_BOUND:
            yield way, sign * c
