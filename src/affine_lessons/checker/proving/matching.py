"""Guesses which trip of the original a trip of the rewrite is, and the other way round.

Nothing here is trusted: `instances.py` proves each guess that it uses.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

from affine_lessons.checker.proving.sites import Level, Site, Values
from affine_lessons.checker.proving.terms import (
    F,
    Term,
    as_sum,
    free,
    from_sum,
    is_kind,
    substitute,
    subterms,
)


def slope(term: Any, name: Term) -> Any:
    """c, if the term is `c * name + rest` and neither part holds the name. Otherwise 0."""
    total = {p: c for p, c in as_sum(term).items() if name in free(*p)}
    factor = from_sum({tuple(x for x in p if x is not name): c for p, c in total.items()})
    return factor if name not in free(factor, term - factor * name) else 0


def root(term: Any, name: Term) -> Any:
    """The value of the name at which the term is 0, rounded so that the term does not pass 0."""
    factor = slope(term, name)
    if next(iter(as_sum(factor).values())) < 0:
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
    """Ways to write the original's trips in terms of the rewrite's, the likeliest first."""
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
    # No subscript tells. Take a counter that the others have not: tile loops stand further out.
    told = free(*found.values())
    spare = [level for level in new.nest if level.trip not in told]
    counter, at = substitute(left[0].counter, found), max(len(spare) - len(left), 0)
    guesses = [level.counter for level in spare[at:] + spare[:at][::-1]]
    guesses = [root(counter - guess, left[0].trip) for guess in guesses]
    guesses[1:1] = [level.trip for level in spare[at : at + 1]]
    if len(new.nest) < len(old.nest) and new.nest:  # It may have been coalesced.
        depth = old.nest.index(left[0])
        digit = F.floor(new.nest[-1].trip, _product(old.nest[depth + 1 :]))
        guesses[:0] = [F.mod(digit, left[0].count) if depth else digit]
    for guess in dict.fromkeys([*guesses, 0]):
        if names.isdisjoint(free(guess)) and free(guess).isdisjoint(old.trips):
            yield from forward(old, new, equations, {**found, left[0].trip: guess})


def _product(nest: Sequence[Level]) -> Any:
    return reduce(lambda total, level: total * level.count, nest, 1)


def backward(old: Site, new: Site, trips: Values) -> Values:
    """The rewrite's trips in terms of the original's, given the way there."""
    found: dict[Term, Any] = {}
    equations = [substitute(level.counter, trips) - level.counter for level in old.nest]
    for depth, name in enumerate(new.trips):
        inner = dict.fromkeys(new.trips[depth + 1 :], 0)
        known = [substitute(each, found) for each in equations]
        found[name] = _latest([substitute(each, inner) for each in known], known, name, old.nest)
    return found


def _latest(first_trips: list[Any], equations: list[Any], name: Term, nest: Sequence[Level]) -> Any:
    """The last trip of one loop that starts no later than the instance sought: its tile."""
    if linear := [each for each in first_trips if slope(each, name) != 0]:
        return root(linear[0], name)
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
