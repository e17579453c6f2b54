"""An event and the loops around it. One run of it, on one trip of each, is an instance."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from affine_lessons.judge.proving.events import (
    RETURN,
    Access,
    Allocation,
    Call,
    Event,
    Load,
    Memory,
    Need,
    Store,
    Trips,
    Unknown,
    Val,
    chosen,
)
from affine_lessons.judge.proving.obligations import OutOfReach, line_of, require_time
from affine_lessons.judge.proving.state import Contents
from affine_lessons.smt import F, Term, Values, free, substitute, subterms, variable

Simplify = Callable[[Any, Sequence[Any]], list[Any]]  # From a domain and terms to plainer terms.


class Level(NamedTuple):
    """One loop of a nest."""

    trip: Term
    counter: Any
    count: Any
    is_parallel: bool


@dataclass(frozen=True, eq=False)
class Site:
    event: Any
    number: int  # Its place in reading order.
    nest: tuple[Level, ...]
    domain: Any  # The truth that it runs on these trips.
    index: tuple[Any, ...]
    values: tuple[Val, ...]  # What it stores, is called with, needs, or reads of fixed memory.
    results: tuple[Unknown, ...]  # What it loads from memory that changes, or gets from a call.
    is_private: bool  # Its memref is made and used here only.
    scope: tuple[Term, ...]  # On each of these trips, that memref is a new one.

    @property
    def trips(self) -> list[Term]:
        return [level.trip for level in self.nest]

    @property
    def is_parallel(self) -> bool:
        return any(level.is_parallel for level in self.nest)

    @property
    def may_not_return(self) -> bool:
        return isinstance(self.event, Call) and self.event.name != RETURN

    @cached_property
    def need(self) -> Any:
        """Of a `Need`: that it is met if it runs."""
        return F.implies(self.domain, self.values[0].term)

    @property
    def target(self) -> object:
        """What it calls or accesses. A site can only be the twin of one with the same target."""
        if isinstance(self.event, Call):
            return self.event.name, len(self.values)
        return type(self.event), None if self.is_private else self.event.memory


class Sites:
    """All the sites of some events. A load of `fixed` memory is a function of its subscripts.

    A store that nothing can read is left out, unless it may race, and so `keeps_unread` is set.
    """

    def __init__(
        self,
        events: Sequence[Event],
        values: Values,
        fixed: Mapping[Memory, Contents],
        simplified: Simplify,
        keeps_unread: bool,
    ):
        self.known, self.fixed, self.keeps_unread = dict(values), fixed, keeps_unread
        self.private: dict[Memory, tuple[Term, ...]] = {}
        self.unknowns: set[Term] = set()  # What is loaded, or comes from a call.
        self.all: list[Site] = []
        self._gather(events, (), True)
        self._simplify(simplified)
        for site in self.all:  # Which instances there are, and which conflict, must be fixed.
            if not self.unknowns.isdisjoint(free(site.domain, *site.index)):
                raise OutOfReach(
                    f"{line_of(site.event.op)} depends on memory that the loops change"
                )

    @property
    def effects(self) -> list[Site]:
        return [site for site in self.all if isinstance(site.event, Store | Call)]

    @cached_property
    def needs(self) -> list[Site]:
        return [site for site in self.all if isinstance(site.event, Need)]

    def needs_after_calls(self) -> Iterator[Site]:
        """Those that a run may never get to, because a call does not return."""
        for call, need in itertools.product(self.effects, self.needs):
            in_one_loop = call.nest and call.nest[:1] == need.nest[:1]
            if call.may_not_return and (call.number < need.number or in_one_loop):
                yield need

    def needs_after_loops(self) -> Iterator[Site]:
        """Those that a run may never get to, because it is undefined in an earlier loop."""
        earlier: set[tuple[Level, ...]] = set()
        for need in self.needs:
            if any(nest != need.nest[: len(nest)] for nest in earlier):
                yield need
            if not need.event.is_assumed:
                earlier.add(need.nest)

    def uses(self, memory: Memory) -> list[Site]:
        return [x for x in self.all if isinstance(x.event, Access) and x.event.memory == memory]

    def common_nest(self, memory: Memory) -> list[Level]:
        """The loops around all its uses, up to one whose trips may share it at the same time."""
        found: list[Level] = []
        for level, *others in zip(*(site.nest for site in self.uses(memory)), strict=False):
            is_shared = level.is_parallel and level.trip not in self.private.get(memory, ())
            if is_shared or set(others) - {level}:
                break
            found.append(level)
        return found

    def renew(self, memories: Iterable[Memory]) -> None:
        """Take these to be made anew on each trip of the loops around all their uses."""
        for memory in memories:
            scope = tuple(level.trip for level in self.common_nest(memory))
            for site in self.uses(memory):
                self.all[site.number] = replace(site, scope=scope)

    def races_with(self, load: Site) -> Any:
        """The truth that some store or call conflicts with the load, and either may come first."""
        truths, here = [], (load, {name: name for name in load.trips})
        for other in self.effects:
            at = {name: variable(f"rival {depth}") for depth, name in enumerate(other.trips)}
            is_unordered = F.all(may_feed(other, at, *here), may_precede(*here, other, at))
            truths.append(F.all(substitute(other.domain, at), is_unordered))
        return F.any(*truths)

    def _gather(self, events: Sequence[Event], nest: tuple[Level, ...], outer: Any) -> None:
        for event in events:
            require_time()
            domain = F.all(outer, self._put_in(event.guard))
            if isinstance(event, Trips):
                if event.counter is None or event.carried:
                    raise OutOfReach(f"{line_of(event.op)} carries values, or does not count")
                trip, test = event.trip, self._put_in(event.test)
                counter, count = self._put_in(event.counter), self._put_in(event.count)
                inner = (*nest, Level(trip, counter, count, event.is_parallel))
                started = F.all(domain, F.at_most(0, trip))
                # A counter only rises, so a trip that passes the test follows others that did.
                is_tested = F.any(F.equal(trip, 0), substitute(test, {trip: trip - 1}))
                self._gather(event.head, inner, F.all(started, is_tested))
                self._gather(event.body, inner, F.all(started, test))
            elif isinstance(event, Allocation):
                if event.memory in self.private or self.uses(event.memory):
                    raise OutOfReach(f"{line_of(event.op)} was written out more than once")
                if not event.memory.is_visible:
                    self.private[event.memory] = tuple(level.trip for level in nest)
            elif domain is not False:
                self._add(event, nest, outer)

    def _simplify(self, simplified: Simplify) -> None:
        for domain in dict.fromkeys(site.domain for site in self.all):
            sites = [site for site in self.all if site.domain is domain]
            terms = [x for site in sites for x in itertools.chain(site.index, *site.values)]
            plain = iter(simplified(domain, terms))
            for site in sites:
                index = tuple(next(plain) for _ in site.index)
                values = tuple(Val(next(plain), next(plain)) for _ in site.values)
                self.all[site.number] = replace(site, index=index, values=values)

    def _put_in(self, term: Any) -> Any:
        return substitute(term, self.known)

    def _add(self, event: Any, nest: tuple[Level, ...], outer: Any) -> None:
        guard, when = self._put_in(event.guard), True
        if not self.unknowns.isdisjoint(free(guard)) and not any(each.is_parallel for each in nest):
            guard, when = True, guard  # It is taken to run, and to do nothing unless `when` holds.
        domain = F.all(outer, guard)
        index = tuple(map(self._put_in, event.index)) if isinstance(event, Access) else ()
        values: Sequence[Val] = ()
        results: tuple[Unknown, ...] = event.results if isinstance(event, Call) else ()
        if isinstance(event, Need):
            values = [Val(F.implies(when, event.truth))]
        elif isinstance(event, Store | Call):
            # The last value says whether it does anything, so twins must agree on that too.
            given = [event.value] if isinstance(event, Store) else event.operands
            values = [chosen(when, val, Val(0)) for val in (*given, Val(1))]
        elif event.memory in self.fixed:
            values = [self.fixed[event.memory].read(event.memory, index)]
            self.known |= event.result.being(values[0])
        else:
            results = (event.result,)
        self.unknowns.update(*results)
        if isinstance(event, Store) and event.memory.is_unread and not self.keeps_unread:
            return
        is_private = isinstance(event, Access) and event.memory in self.private
        scope = self.private[event.memory] if is_private else ()
        values = tuple(val.at(self.known) for val in values)
        parts = nest, domain, index, values, results, is_private, scope
        self.all.append(Site(event, len(self.all), *parts))

    def readings(self, site: Site) -> list[Site]:
        """The loads of fixed memory that go into the site's values, the latest of each."""
        terms = set(subterms(*(val.term for val in site.values)))
        loads = [each for each in self.all[: site.number] if isinstance(each.event, Load)]
        latest = {each.values[0].term: each for each in loads if each.values}
        return sorted((latest[term] for term in terms & latest.keys()), key=lambda x: x.number)

    @cached_property
    def used(self) -> set[int]:
        """The numbers of the loads and calls whose results go into something."""
        return {source.number for site in self.all for source in self.sources(site)}

    def sources(self, site: Site) -> list[Site]:
        """The loads and calls whose results go into the site's values."""
        names = free(*(term for val in site.values for term in val))
        return [other for other in self.all if any(names & set(each) for each in other.results)]


def may_precede(x: Site, at_x: Values, y: Site, at_y: Values) -> Any:
    """The truth that one instance can run before another. Each `at` gives a site's trips.

    The outermost loop around both in which their trips differ decides, and a parallel one allows
    either order. If there is none, the order of the text decides.
    """
    truth = x.number < y.number
    common = [level for level, other in zip(x.nest, y.nest, strict=False) if level == other]
    for level in reversed(common):
        a, b = at_x[level.trip], at_y[level.trip]
        truth = F.either(F.equal(a, b), truth, level.is_parallel or F.less(a, b))
    return truth


def conflict(x: Site, at_x: Values, y: Site, at_y: Values) -> Any:
    """The truth that the order of two instances matters."""
    accesses = [site.event for site in (x, y) if isinstance(site.event, Access)]
    if len(accesses) < 2:  # A call may see all that the caller sees.
        return all(access.memory.is_visible for access in accesses)
    if all(isinstance(each, Load) for each in accesses):
        return False
    if x.event.memory != y.event.memory:  # Where one starts in the other is not known.
        return x.event.memory.may_overlap(y.event.memory)
    cells = [  # A memref that is made on each trip is a new one on each.
        [substitute(term, at) for term in (*site.scope, *site.index)]
        for site, at in ((x, at_x), (y, at_y))
    ]
    return F.all(*map(F.equal, *cells))


def may_feed(store: Site, at_store: Values, load: Site, at_load: Values) -> Any:
    both = store, at_store, load, at_load
    return F.all(conflict(*both), may_precede(*both))


def pairs_of(sites: Sequence[Site], others: Sequence[Site]) -> Iterator[tuple[Site, Site]]:
    """Those with the same target, paired in reading order, where there are equally many."""
    for target in dict.fromkeys(site.target for site in sites):
        mine, theirs = ([s for s in side if s.target == target] for side in (sites, others))
        if len(mine) == len(theirs):
            yield from zip(mine, theirs, strict=True)
