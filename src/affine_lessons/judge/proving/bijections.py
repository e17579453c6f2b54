"""Guesses which trip of the original a trip of the rewrite is, and the other way round.

Nothing here is trusted: `instances.py` proves each guess that it uses.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

from affine_lessons.judge.proving.sites import Level, Site
from affine_lessons.smt import (
    F,
    Term,
    Values,
    as_sum,
    free,
    from_sum,
    is_kind,
    lead,
    substitute,
    subterms,
)

MOST_COPIES = 16  # Of a loop that was unrolled in full.


def slope(term: Any, name: Term) -> Any:
    """c, if the term is `c * name + rest` and neither part holds the name. Otherwise 0."""
    total = {p: c for p, c in as_sum(term).items() if name in free(*p)}
    factor = from_sum({tuple(x for x in p if x is not name): c for p, c in total.items()})
    return factor if name not in free(factor, term - factor * name) else 0


def root(term: Any, name: Term) -> Any:
    """The value of the name at which the term is 0, rounded so that the term does not pass 0."""
    factor = slope(term, name)
    if lead(factor) < 0:
        factor, term = -factor, -term
    return F.floor(factor * name - term, factor)


def differences(old: Any, new: Any) -> Iterator[Any]:
    """Terms that are 0 if these two are the same, found by looking inside what they share."""
    yield (difference := old - new)
    for (x,) in (product for product in as_sum(old) if len(product) == 1):
        for (y,) in (product for product in as_sum(new) if len(product) == 1):
            if (x.kind, x.label) == (y.kind, y.label) and {(x,), (y,)} <= set(as_sum(difference)):
                for a, b in zip(x.parts, y.parts, strict=False):
                    is_test = is_kind(a, "negative") and is_kind(b, "negative")
                    yield from differences(*((a.parts[0], b.parts[0]) if is_test else (a, b)))


def forward(old: Site, new: Site, equations: Sequence[Any], found: Values) -> Iterator[Values]:
    """Ways to write the original's trips in terms of the rewrite's, the likeliest first.

    Each equation is a term that should be 0. One with a single unknown trip is solved for that.
    """
    left = [level for level in old.nest if level.trip not in found]
    if not left:
        yield found
        return
    names = {level.trip for level in left}
    for equation in (substitute(each, found) for each in equations):
        if len(unknown := free(equation) & names) == 1 and slope(equation, *unknown) != 0:
            value = root(equation, *unknown)
            yield from forward(old, new, equations, {**found, next(iter(unknown)): value})
            return
    for guess in dict.fromkeys(_guesses(old, new, left, found)):
        if free(guess).isdisjoint(old.trips):
            yield from forward(old, new, equations, {**found, left[0].trip: guess})


def _guesses(old: Site, new: Site, left: list[Level], found: Values) -> Iterator[Any]:
    """For a trip that no subscript tells. It may be that of any loop that is not spoken for."""
    level, depth = left[0], old.nest.index(left[0])
    if 0 < len(new.nest) < len(old.nest):  # Coalesced: it is one digit of the rewrite's trip.
        whole, below = new.nest[-1].trip, _product(old.nest[depth + 1 :])
        if not depth:
            yield F.floor(whole, below)
        # Of the two ways to write a lower digit, z3 does better with the one that the rewrite uses.
        elif F.floor(whole, below * level.count) in subterms(*found.values()):
            yield F.floor(F.mod(whole, below * level.count), below)
        else:
            yield F.mod(F.floor(whole, below), level.count)
    spare = [each for each in new.nest if each.trip not in free(*found.values())]
    at = max(len(spare) - len(left), 0)  # Tile loops stand further out, so they come last.
    for each in spare[at:] + spare[:at][::-1]:
        for tile in (tile.trip for tile in spare if tile.trip not in free(each.counter)):
            # A tile that counts from 0 ends at `min(size, n - size * tile)`.
            for size in (-slope(arm, tile) for arm in _arms(each.count, tile)):
                if size != 0 and _is_tile(each, size):
                    yield each.trip + size * tile
        # Or the two counters have the same value.
        trip = root(substitute(level.counter, found) - each.counter, level.trip)
        copies = slope(trip, each.trip)  # If it was unrolled, this may be any of the copies.
        yield from (trip + k for k in range(copies if isinstance(copies, int) else 1))
        yield from (trip, each.trip)
    yield from range(MOST_COPIES if not spare else 1)


def _is_tile(level: Level, size: Any) -> bool:
    """Is the loop's count a min, with this size as one of its arms?"""
    return any(size in term.parts[1:] for term in subterms(level.count) if term.kind == "if")


def _product(nest: Sequence[Level]) -> Any:
    return reduce(lambda total, level: total * level.count, nest, 1)


def backward(old: Site, new: Site, trips: Values, given: Values) -> Values:
    """The rewrite's trips in terms of the original's: the inverse of what `forward` gave."""
    found = {name: given[name] for name in new.trips if name in given}
    equations = [substitute(level.counter, trips) - level.counter for level in old.nest]
    for depth, name in enumerate(new.trips):
        if name in found:
            continue
        inner = dict.fromkeys(new.trips[depth + 1 :], 0)
        known = [substitute(each, found) for each in equations]
        found[name] = _latest([substitute(each, inner) for each in known], known, name, old.nest)
    return found


def _latest(first_trips: list[Any], equations: list[Any], name: Term, nest: Sequence[Level]) -> Any:
    """The last trip of the loop `name` that starts no later than the instance sought: its tile.

    `first_trips` are the equations with each loop further in on its first trip.
    """
    if linear := [each for each in first_trips if slope(each, name) != 0]:
        term, factor = linear[0], slope(linear[0], name)
        if term in equations and isinstance(factor, int) and factor > 0:
            # Only an exact root will do. So the copies of an unrolled body can share one quotient.
            term -= as_sum(term).get((), 0) % factor
        return root(term, name)
    levels = [level for level, each in zip(nest, equations, strict=True) if name in free(each)]
    if len(levels) > 1 and any(x.kind == "floor" and name in x.free for x in subterms(*equations)):
        # The loop was coalesced from these: its trip has theirs as digits.
        return sum(level.trip * _product(levels[k + 1 :]) for k, level in enumerate(levels))
    arms = [arm for each in first_trips for arm in _arms(each, name) if slope(arm, name) != 0]
    return reduce(F.least, [root(arm, name) for arm in arms]) if arms else 0


def _arms(term: Any, name: Term) -> Iterator[Any]:
    """The term with each side of a max in place of that max."""
    for product, factor in as_sum(term).items():
        if len(product) == 1 and product[0].kind == "if" and name in product[0].free:
            for arm in product[0].parts[1:]:
                yield from _arms(term + factor * (arm - product[0]), name)
            return
    yield term
