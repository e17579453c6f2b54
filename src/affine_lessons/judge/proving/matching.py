"""Guesses which store or call of the original one of the rewrite stands for, and on which trips.

Nothing here is trusted: `instances.py` proves each guess that it uses.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from affine_lessons.judge.proving import bijections
from affine_lessons.judge.proving.obligations import require_time
from affine_lessons.judge.proving.sites import Site, Sites, pairs_of
from affine_lessons.smt import Values, free, substitute, variable


class Match(NamedTuple):
    """A store or a call of the rewrite, `new`, and the one of the original that it stands for."""

    old: Site
    new: Site
    trips: Values  # The original's, in terms of the rewrite's.
    sources: tuple[tuple[Site, Site], ...]  # The loads and calls that feed the two, in pairs.

    @property
    def outline(self) -> tuple[Any, ...]:
        """The same for two copies of an unrolled body, if both are taken for the same trip."""
        names = {name: variable(f"trip {depth}") for depth, name in enumerate(self.new.trips)}
        terms = [self.new.domain, *(self.trips[name] for name in self.old.trips)]
        return self.old, *(substitute(term, names) for term in terms)

    @property
    def values(self) -> Values:
        """`trips`, and for each value that the original loads, the one that the rewrite does."""
        twins = [zip(old.results, new.results, strict=True) for old, new in self.sources]
        names = [zip(a, b, strict=True) for each in twins for a, b in each]
        return {**self.trips, **dict(itertools.chain(*names))}


class Matcher:
    def __init__(self, old: Sites, new: Sites, found: Sequence[Match]) -> None:
        self.old, self.new = old, new
        self.found = found  # The matches that have been proved so far.

    def guesses(self, old: Site, new: Site) -> Iterator[Match]:
        """Twins have equal subscripts and values. Solve that for the original's trips."""
        require_time()
        theirs, mine = self.old.sources(old), self.new.sources(new)
        pairs = tuple(pairs_of(theirs, mine))
        twins = Match(old, new, {}, pairs).values
        alike = [(old, new), *pairs, *pairs_of(self.old.readings(old), self.new.readings(new))]
        # A private buffer that has changed its type may have shrunk.
        alike = [(a, b) for a, b in alike if not a.is_private or a.event.memory == b.event.memory]
        terms = [both for a, b in alike for both in zip(a.index, b.index, strict=False)]
        terms += self._beside_loads(old, new)
        terms += [
            (substitute(a.term, twins), b.term) for a, b in zip(old.values, new.values, strict=True)
        ]
        equations = [each for both in terms for each in bijections.differences(*both)]
        unknowns = self.old.unknowns | self.new.unknowns
        equations = [each for each in equations if unknowns.isdisjoint(free(each))]
        for trips in bijections.forward(old, new, equations, {}):
            found = dict(pairs)
            for source in theirs:  # The rewrite may load a cell once where the original did twice.
                at = tuple(substitute(term, trips) for term in source.index)
                for other in mine:
                    if (other.target, other.index) == (source.target, at):
                        found.setdefault(source, other)
            if len(found) == len(theirs):
                yield Match(old, new, trips, tuple(found.items()))

    def _beside_loads(self, old: Site, new: Site) -> Iterator[tuple[Any, Any]]:
        """A smaller buffer is a window on the old one, so a store keeps its distance to a load.

        In a loop that is around both, it is likely to stay on the load's trip too.
        """
        for match, old_load, new_load in self.private_loads(old):
            places = zip(old.index, old_load.index, new.index, new_load.index, strict=False)
            pairs = [(a, substitute(x, match.trips) + b - y) for a, x, b, y in places]
            pairs += [(name, match.trips[name]) for name in old.trips if name in match.trips]
            others = set(match.new.trips).difference(new.trips)
            if new_load.event.memory == new.event.memory:
                yield from ((a, b) for a, b in pairs if others.isdisjoint(free(b)))

    def private_loads(self, store: Site) -> Iterator[tuple[Match, Site, Site]]:
        """The original's loads from this store's private buffer, each with its match and twin."""
        for match in self.found if store.is_private else ():
            for old, new in match.sources:
                if old.is_private and old.event.memory == store.event.memory:
                    yield match, old, new
