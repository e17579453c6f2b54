"""Proves loops that were tiled, swapped, unrolled, peeled or fused, by their instances.

Each store or call of the rewrite is matched with one of the original. Four questions follow:

in     Each instance of the rewrite is an instance of the original.
all    Each instance of the original is reached.
order  Two that conflict keep their order.
once   No two are the same one. An instance conflicts with itself, so `order` answers this too.

Then, by induction on time, each load reads what its twin reads, and each store writes the same:
the last store to the cell before it is the twin of the last one before its twin.

A private buffer is never seen, so only its loads matter. Its stores may be left out or repeated,
and it may shrink. For it, `all` asks only for the stores that come before a load of their cell.

A call may not return. So those questions use nothing that the original needs after a call, and a
need of the rewrite may lean on such a one only if it has waited for the same calls.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from affine_lessons.expr import RECENT
from affine_lessons.judge.proving import bijections
from affine_lessons.judge.proving.events import (
    Event,
    Load,
    Memory,
    Store,
    Trips,
    Val,
    all_events,
    refines,
)
from affine_lessons.judge.proving.matching import Match, Matcher
from affine_lessons.judge.proving.obligations import NoProof, Prover, line_of, require_time
from affine_lessons.judge.proving.scratch import last_trips, scratch_memories
from affine_lessons.judge.proving.sites import (
    Site,
    Sites,
    conflict,
    may_feed,
    may_precede,
)
from affine_lessons.judge.proving.state import Contents
from affine_lessons.smt import F, Term, Values, free, substitute, subterms, variable

MOST_GUESSES = 20  # For one pair of sites.


def prove_by_instances(
    prover: Prover,
    facts: Sequence[Any],
    events: tuple[Sequence[Event], Sequence[Event]],
    values: tuple[Values, Values],
    fixed: Mapping[Memory, Contents],
    is_parallel: bool,
) -> None:
    """From the same memory, these events leave the same memory and make the same calls."""

    def simplified(domain: Any, terms: Sequence[Any]) -> list[Any]:
        return prover.simplified([*facts, domain], terms)

    racy = _unread_stores_may_race(events[1], is_parallel)
    old, new = (Sites(*each, fixed, simplified, racy) for each in zip(events, values, strict=True))
    # In the rewrite, that only turns old values into poison, so it cannot hide a fault.
    new.renew(new.private.keys() - old.private.keys())
    try:
        _Proof(prover, facts, old, new, is_parallel).run()
    except NoProof:
        if not (scratch := list(scratch_memories(old, partial(prover.holds, facts)))):
            raise
        old.renew(scratch)
        new.renew(scratch)
        _Proof(prover, facts, old, new, is_parallel).run()


def _unread_stores_may_race(events: Sequence[Event], is_parallel: bool) -> bool:
    loops = [each for each in all_events(events) if isinstance(each, Trips) and each.is_parallel]
    exposed = all_events(events if is_parallel else loops)
    return any(isinstance(each, Store) and each.memory.is_unread for each in exposed)


@lru_cache(RECENT)
def _at(truth: Any, *values: tuple[Term, Any]) -> Any:
    """The sites of one loop's body ask for the same facts, on the same trips, again and again."""
    return substitute(truth, dict(values))


class _Proof:
    def __init__(
        self, prover: Prover, facts: Sequence[Any], old: Sites, new: Sites, is_parallel: bool
    ) -> None:
        self.prover, self.old, self.new = prover, old, new
        self.is_parallel = is_parallel  # Some loop around all these events is.
        self.matches: list[Match] = []
        self.matcher = Matcher(old, new, self.matches)
        self.late = {*old.needs_after_calls(), *new.needs_after_calls(), *new.needs_after_loops()}
        self.facts = [*facts, *self._given(old, [], {}), *self._given(new, [], {})]

    def run(self) -> None:
        # A private store is matched after the loads that it feeds, since they tell which it is.
        private = [site for site in self.new.effects if site.is_private]
        for site in [*(x for x in self.new.effects if not x.is_private), *reversed(private)]:
            self.matches.append(self.match(site))
        for site in self.old.effects:
            self.feeds_loads(site) if site.is_private else self.is_reached(site)
        self.keeps_order()
        self.keeps_last_stores()
        for site in self.new.needs:
            self.is_defined(site)
        self.adds_no_race()

    def _given(
        self,
        side: Sites,
        nest: Sequence[Any],
        values: Values,
        is_in_time: Callable[[Site], bool] = lambda need: False,
    ) -> Iterator[Any]:
        """What is known of one instance of a nest, if the original is defined.

        A need of the original holds on all the trips where it runs, so any may be put in for them.
        Of the rewrite's needs, only those that are assumed are known.
        """
        for site in side.needs:
            is_about_it = site.nest == tuple(nest[: len(site.nest)])
            is_new = site.nest or not nest or site in self.late  # Else it is among the facts.
            if is_about_it and is_new and (side is self.old or site.event.is_assumed):
                truth = site.need
                is_whole = free(truth) & side.unknowns <= set(values)  # Not about some other load.
                if is_whole and (site not in self.late or is_in_time(site)):
                    yield _at(truth, *values.items())

    def _around(self, match: Match) -> list[Any]:
        """What is known of one instance of a match, loaded values aside."""
        mine = self._given(self.new, match.new.nest, {})
        return [match.new.domain, *mine, *self._given(self.old, match.old.nest, match.trips)]

    def match(self, new: Site) -> Match:
        """in: find the original's site, and its trips, that do what this one does."""
        olds = [old for old in self.old.effects if old.target == new.target]
        last = self.matches[-1].old.number if self.matches else -1
        olds.sort(key=lambda old: (old.number <= last, old.number))  # Those after the last first.
        guesses = [
            m
            for old in olds
            for m in itertools.islice(self.matcher.guesses(old, new), MOST_GUESSES)
        ]
        taken = {match.outline for match in self.matches}
        guesses.sort(key=lambda guess: (self._is_same(guess) is not True, guess.outline in taken))
        for guess in guesses:
            if self.prover.holds([*self.facts, *self._around(guess)], self._is_in(guess)):
                return guess
        # Leave testing a lead. It omits what the original needs, which may rest on the wrong trip.
        op = line_of(new.event.op)
        if not guesses:
            raise NoProof(
                f"no store or call of the original was found to match the rewrite's {op[4:]}"
            )
        facts, runs = [*self.facts, new.domain], substitute(guesses[0].old.domain, guesses[0].trips)
        self.prover.doubts.append([*facts, F.no(self._is_in(guesses[0]))])
        twin = f"{line_of(guesses[0].old.event.op)} in the original"
        if self.prover.holds(facts, runs):
            raise NoProof(f"{op} was not shown to do the same as {twin}")
        raise NoProof(f"the trips of {op} could not be paired with those of {twin}")

    def _is_same(self, match: Match) -> Any:
        """The truth that the twins touch the same cells, and from the same loads make the same."""
        old, new, values = match.old, match.new, match.values
        truths = [refines(a.at(values), b) for a, b in zip(old.values, new.values, strict=True)]
        for a, b in [(old, new), *match.sources]:
            # A private cell may be anywhere, as long as the same instances conflict.
            if not a.is_private:
                truths += map(F.equal, [substitute(term, values) for term in a.index], b.index)
        return F.all(*truths)

    def _is_in(self, match: Match) -> Any:
        """The truth that the original makes those trips, with the same loads, and does the same."""
        runs = [substitute(match.old.domain, match.trips)]
        for a, b in match.sources:
            runs.append(F.alike(b.domain, substitute(a.domain, match.trips)))
        # A guess that divides means nothing unless the divisor is positive.
        sites = [match.new, *(new for _, new in match.sources)]
        own = [
            term
            for site in sites
            for term in (site.domain, *site.index, *itertools.chain(*site.values))
        ]
        made = set(subterms(*match.trips.values())).difference(subterms(*own))
        divisors = [term.parts[1] for term in made if term.kind == "floor"]
        return F.all(*runs, self._is_same(match), *(F.less(0, each) for each in divisors))

    def is_reached(self, old: Site) -> None:
        """all: for any trips of the original, name trips of the rewrite that do the same."""
        ways = [self._reaches(match, {})[0] for match in self.matches if match.old is old]
        self._require_reached(old, [], F.any(*ways))

    def feeds_loads(self, old: Site) -> None:
        """all, for a private store: where it comes before a load of its cell, so does a twin."""
        for link in self.matcher.private_loads(old):
            runs, old_load, (load, at) = self._instance(*link, "1st")
            scope, ways = {name: at[name] for name in load.scope}, []
            for match in (match for match in self.matches if match.old is old):
                is_twin, back = self._reaches(match, scope)
                ways.append(F.all(is_twin, may_feed(match.new, back, load, at)))
            feeds = may_feed(old, {name: name for name in old.trips}, *old_load)
            self._require_reached(old, [runs, feeds], F.any(*ways))

    def _reaches(self, match: Match, known: Values) -> tuple[Any, Values]:
        """Trips of the rewrite, after the truth that they are the twin of the original's."""
        back = bijections.backward(match.old, match.new, match.trips, known)
        hits = [F.equal(substitute(term, back), name) for name, term in match.trips.items()]
        return F.all(substitute(match.new.domain, back), *hits), back

    def _require_reached(self, old: Site, given: list[Any], goal: Any) -> None:
        facts = [*self.facts, *given, old.domain, *self._given(self.old, old.nest, {})]
        self.prover.require(facts, goal, f"a trip of {line_of(old.event.op)} may be skipped")

    def keeps_order(self) -> None:
        """order and once, for each two accesses or calls, loads included.

        If two instances conflict in either version, and the rewrite may run one first, then they
        conflict in both, and the original may run its twin first. No instance may precede itself,
        so two instances cannot have one twin. Nor can they race, unless their twins do.
        """
        links = []
        for match in self.matches:
            links.append((match, match.old, match.new))
            for old, new in match.sources:
                if isinstance(new.event, Load):
                    links.append((match, old, new))
                else:
                    self._is_fed_by_twin(match, old, new)
        firsts, seconds = ([self._instance(*link, tag) for link in links] for tag in ("1st", "2nd"))
        for (x, old_x, new_x), (y, old_y, new_y) in itertools.product(firsts, seconds):
            require_time()
            was, now = conflict(*old_x, *old_y), conflict(*new_x, *new_y)
            if new_y[0].may_not_return and (self.is_parallel or new_x[0].is_parallel):
                was = now = True  # A race is undefined, so it may not move above a call.
            matters = now if new_x[0].is_private else F.any(was, now)
            if matters is not False:
                facts = [*self.facts, x, y, matters, may_precede(*new_x, *new_y)]
                is_in_order = may_precede(*old_x, *old_y)
                if self._are_alike(new_x[0], new_y[0]):  # Then it is enough that they are two.
                    is_in_order = F.any(is_in_order, may_precede(*old_y, *old_x))
                goal = F.all(was, now, is_in_order)
                ops = " and ".join(line_of(site.event.op) for site, _ in (new_x, new_y))
                self.prover.require(facts, goal, f"{ops} may be repeated or reordered")

    def keeps_last_stores(self) -> None:
        """The caller sees what is left in scratch memory, so its last trip must stay the last."""
        stores = [match for match in self.matches if match.old.scope and not match.old.is_private]
        for first, second in itertools.product(stores, repeat=2):
            if (memory := first.old.event.memory) == second.old.event.memory:
                x, old_x, new_x = self._instance(first, first.old, first.new, "1st")
                y, old_y, new_y = self._instance(second, second.old, second.new, "2nd")
                last = last_trips(self.old.common_nest(memory))
                is_last = [F.equal(old_x[1][name], trip) for name, trip in last.items()]
                facts = [*self.facts, x, y, *is_last, may_precede(*new_x, *new_y)]
                why = f"{line_of(second.new.event.op)} may come last"
                self.prover.require(facts, may_precede(*old_x, *old_y), why)

    def _are_alike(self, *sites: Site) -> bool:
        """Are they one call, with no operand and no result in use? Then no order can be seen."""
        is_bare = all(
            site.may_not_return and site.values == (Val(1),) and site.number not in self.new.used
            for site in sites
        )
        is_serial = not any(site.is_parallel for site in sites)
        return is_bare and is_serial and len({site.target for site in sites}) == 1

    def _is_fed_by_twin(self, match: Match, old: Site, new: Site) -> None:
        """`match` takes two calls to give one result. They must be twins by their own match too."""
        own = next(each for each in self.matches if each.new is new)
        same = (F.equal(own.trips[name], match.trips[name]) for name in old.trips)
        is_twin = own.old is old and F.all(*same)
        self.prover.require(self.facts + self._around(match), is_twin, "calls may be mixed up")

    def _instance(self, match: Match, old: Site, new: Site, tag: str) -> tuple[Any, Any, Any]:
        """The truth that an instance runs, and its site and trips in each version."""
        mine = {name: variable(f"{tag} {depth}") for depth, name in enumerate(match.new.trips)}
        theirs = {name: substitute(term, mine) for name, term in match.trips.items()}
        runs = F.all(*self._around(match), new.domain, substitute(match.old.domain, match.trips))
        return _at(runs, *mine.items()), (old, theirs), (new, mine)

    def is_defined(self, need: Site) -> None:
        """A need of the rewrite must follow from those of the original, on the matching trips."""
        if need.event.is_assumed:
            return
        facts = [*self.facts, need.domain, *self._given(self.new, need.nest, {})]
        shown = [site for site in self.new.needs if site.number < need.number]
        facts += [site.need for site in shown if site.nest == need.nest[: len(site.nest)]]
        truth = need.values[0].term
        just_after = need.number + 0.5
        near = sorted(self.matches, key=lambda match: abs(match.new.number - just_after))
        near = [m for m in near if m.new.nest[: len(need.nest)] == need.nest or not m.new.nest]
        # Ask with the nearest statements first: the one that has this need is most often the next.
        for count in (1, 2, len(near)):
            known = [fact for match in near[:count] for fact in self._told_by(match, need)]
            if self.prover.holds([*facts, *known], truth):
                return
        known += [fact for match in self._like_loads(need) for fact in self._told_by(match, need)]
        self.prover.require([*facts, *known], truth, f"{line_of(need.event.op)} may be undefined")

    def _like_loads(self, need: Site) -> Iterator[Match]:
        """A load that feeds nothing has no match. For its needs, a guess at one is enough."""
        loads = (site for site in self.new.all[need.number :] if isinstance(site.event, Load))
        if (load := next(loads, None)) and load.event.op is need.event.op:
            for old in (site for site in self.old.all if isinstance(site.event, Load)):
                if old.target == load.target and len(old.values) == len(load.values):
                    yield from itertools.islice(self.matcher.guesses(old, load), 1)

    def _told_by(self, match: Match, need: Site) -> Iterator[Any]:
        """What the original's being defined says of the instance that goes with this need."""
        first = dict.fromkeys(match.new.trips[len(need.nest) :], 0)  # Of the loops further in.
        trips = {name: substitute(term, first) for name, term in match.trips.items()}

        def is_in_time(old: Site) -> bool:
            return self._waits_for_calls(old, trips, need)

        yield from self._given(self.old, match.old.nest, trips, is_in_time)
        if not first and free(need.values[0].term) & self.new.unknowns:
            loaded = self._given(self.old, match.old.nest, match.values, is_in_time)
            yield F.implies(match.new.domain, F.all(*loaded))

    def _waits_for_calls(self, old: Site, trips: Values, new: Site) -> bool:
        """Does each call that comes before the original's need come before the rewrite's too?"""
        facts, own = [*self.facts, new.domain, substitute(old.domain, trips)], new.trips
        for call in (match for match in self.matches if match.new.may_not_return):
            runs, old_call, new_call = self._instance(call, call.old, call.new, "1st")
            overtakes = F.all(runs, may_precede(new, {name: name for name in own}, *new_call))
            if not self.prover.holds(
                facts, F.implies(overtakes, may_precede(old, trips, *old_call))
            ):
                return False
        return True

    def adds_no_race(self) -> None:
        """`order` has spoken of a load only on the trips on which it feeds something."""
        for site in self.new.all:
            is_parallel = self.is_parallel or site.is_parallel
            if isinstance(site.event, Load) and site.results and is_parallel:
                # Where a loop further out is parallel, its other trips are not in view.
                is_alone = not self.is_parallel and F.no(self.new.races_with(site))
                facts, ways = [*self.facts, site.domain], F.any(is_alone, *self._feeds(site))
                self.prover.require(facts, ways, f"{line_of(site.event.op)} may race")

    def _feeds(self, load: Site) -> Iterator[Any]:
        """Truths, each of which gives this instance of the load a twin that really runs."""
        unknowns = self.old.unknowns | self.new.unknowns
        for match in self.matches:
            for old, new in match.sources:
                if new is load and unknowns.isdisjoint(free(old.event.guard, new.event.guard)):
                    first = dict.fromkeys(match.new.trips[len(load.nest) :], 0)
                    yield substitute(match.new.domain, first)
