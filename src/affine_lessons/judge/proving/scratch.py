"""Finds scratch memory: on each trip of some loops, a cell is written before it is read.

No value then passes from one such trip to the next, so each may as well have a buffer of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from affine_lessons.judge.proving.bijections import root, slope
from affine_lessons.judge.proving.events import Load, Memory, Store, Val
from affine_lessons.judge.proving.sites import Level, Site, Sites, may_feed
from affine_lessons.smt import F, Term, Values, free, substitute, variable


def scratch_memories(sites: Sites, holds: Callable[[Any], bool]) -> Iterator[Memory]:
    is_watched = any(site.may_not_return for site in sites.effects)
    for memory in dict.fromkeys(x.event.memory for x in sites.all if isinstance(x.event, Store)):
        scope, uses = sites.common_nest(memory), sites.uses(memory)
        stores = [site for site in uses if isinstance(site.event, Store)]
        is_plain = all(site.values[-1] == Val(1) for site in stores) and not memory.shared_as
        if is_plain and len(scope) > len(uses[0].scope) and not (memory.is_visible and is_watched):
            truths = [_is_covered(x, stores, scope) for x in uses if isinstance(x.event, Load)]
            truths += [_is_made_last_too(x, scope) for x in stores if not x.is_private]
            if all(map(holds, truths)):
                yield memory


def last_trips(scope: list[Level]) -> Values:
    found: dict[Term, Any] = {}
    for level in scope:
        found[level.trip] = substitute(level.count, found) - 1
    return found


def _is_covered(load: Site, stores: list[Site], scope: list[Level]) -> Any:
    """The truth that, on the same trips of these loops, a store to its cell comes before it."""
    at, ways = {name: variable(f"1st {k}") for k, name in enumerate(load.trips)}, []
    for store in stores:
        trips: dict[Term, Any] = {level.trip: at[level.trip] for level in scope}
        for name in store.trips[len(scope) :]:
            pairs = zip(store.index, load.index, strict=True)
            gaps = [substitute(a, trips) - substitute(b, at) for a, b in pairs]
            own = [x for x in gaps if free(x) & {*store.trips} == {name} and slope(x, name) != 0]
            trips[name] = root(own[0], name) if own else 0
        ways.append(F.all(substitute(store.domain, trips), may_feed(store, trips, load, at)))
    return F.implies(substitute(load.domain, at), F.any(*ways))


def _is_made_last_too(store: Site, scope: list[Level]) -> Any:
    """Then all that the caller finds in the memory comes from the last trip."""
    last = last_trips(scope)
    same = [F.equal(term, substitute(term, last)) for term in store.index]
    return F.implies(store.domain, F.all(substitute(store.domain, last), *same))
