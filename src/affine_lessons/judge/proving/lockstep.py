"""Proves two functions in lockstep: call for call, loop for loop, and trip for trip.

Between two calls or loops, loads and stores may differ, as long as they leave the same memory.
A loop is proved by induction: from one state before trip k, both reach one state after it.
Where loops do not pair up, `instances.py` is tried.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from affine_lessons.judge.proving.events import (
    RETURN,
    Access,
    Allocation,
    Call,
    Event,
    Let,
    Load,
    Memory,
    Need,
    Store,
    Trips,
    Val,
    all_events,
    refines,
)
from affine_lessons.judge.proving.instances import prove_by_instances
from affine_lessons.judge.proving.invariants import Guesses
from affine_lessons.judge.proving.obligations import (
    NoProof,
    OutOfReach,
    Prover,
    in_place_of,
    line_of,
    require_time,
)
from affine_lessons.judge.proving.state import Contents, Write
from affine_lessons.smt import F, Term, free, is_kind, substitute, variable

Both = tuple[Sequence[Event], Sequence[Event]]


@dataclass
class Side:
    """One version, at a point of the proof."""

    values: dict[Term, Any] = field(default_factory=dict)  # Of its unknowns, so far.
    memory: dict[Memory, Contents] = field(default_factory=dict)
    # Each access since the last call or loop, with its guard and its subscripts.
    touched: tuple[tuple[Access, Any, tuple[Any, ...]], ...] = ()

    def __call__(self, term: Any) -> Any:
        """The term, with all that is known of its unknowns put in."""
        return substitute(term, self.values)

    def contents(self, memory: Memory) -> Contents:
        return self.memory.get(memory, Contents())

    def write(self, memory: Memory, write: Write) -> None:
        self.memory[memory] = self.contents(memory).after(write)

    def fork(self) -> Side:
        return Side(dict(self.values), dict(self.memory), self.touched)


class Lockstep:
    """The original is called `a` and the rewrite `b`."""

    def __init__(self, prover: Prover, arguments: Iterable[Memory], same_order: bool) -> None:
        self.prover, self.arguments = prover, list(arguments)
        self.unpaired: set[Memory] = set()  # Private buffers that only one of the two has.
        self.same_order = same_order
        self.a, self.b = Side(), Side()
        self.facts: list[Any] = []  # All that holds here, if the original is defined.
        self.owed: list[Need] = []  # What the rewrite needs, and has not yet been shown to have.
        self.is_parallel = False  # Other trips of the rewrite may be running meanwhile.
        self.methods: frozenset[str] = frozenset()
        self.serial = itertools.count()

    def fork(self) -> Lockstep:
        """A copy to go on with, so that a failed attempt leaves this one as it was."""
        other = copy(self)
        other.a, other.b = self.a.fork(), self.b.fork()
        other.facts, other.owed = list(self.facts), list(self.owed)
        return other

    def having_used(self, method: str) -> Lockstep:
        self.methods |= {method}
        return self

    def whole(self, a: Sequence[Event], b: Sequence[Event]) -> Lockstep:
        """The state after both functions, of which these are all the events."""
        state = self.fork()
        state.unpaired = {each for each in _allocated(a) ^ _allocated(b) if not each.is_visible}
        return state.through(a, b)

    def through(self, a: Sequence[Event], b: Sequence[Event], may_match: bool = True) -> Lockstep:
        """The state after both have run these events.

        `may_match` lets instances take over. They tell of memory and calls only, and of no value.
        """
        state = self
        while True:
            new = state.fork()
            rests = new._straight(new.a, a), new._straight(new.b, b)
            try:
                if not any(rests):
                    return new
                new, (a, b) = new._next(*rests)
                state = new
            except NoProof as gap:
                if not may_match or not any(isinstance(event, Trips) for event in (*a, *b)):
                    raise
                with in_place_of(gap):
                    return state.by_instances(a, b)

    def _straight(self, side: Side, events: Sequence[Event]) -> Sequence[Event]:
        """Take in the events up to the next call or loop, and return the rest."""
        for number, event in enumerate(events):
            require_time()
            guard = side(event.guard)
            if guard is False:
                continue
            if isinstance(event, Call | Trips):
                return events[number:]
            if isinstance(event, Need) and (event.is_assumed or side is self.a):
                self.facts.append(F.implies(guard, side(event.truth)))
            elif isinstance(event, Need):
                self.owed.append(Need(event.op, guard, side(event.truth), False))
            elif isinstance(event, Let):
                side.values |= event.result.being(event.value.at(side.values))
            elif isinstance(event, Allocation):
                side.write(event.memory, Write(guard, None, Val(0, True)))
            elif isinstance(event, Access):
                index = tuple(map(side, event.index))
                side.touched += ((event, guard, index),)
                if isinstance(event, Store):
                    write = Write(guard, index, event.value.at(side.values))
                    side.write(event.memory, write)
                    for other in filter(event.memory.may_overlap, self.arguments):
                        side.write(other, write._replace(through=event.memory))
                elif isinstance(event, Load):
                    loaded = side.contents(event.memory).read(event.memory, index)
                    side.values |= event.result.being(loaded)
        return ()

    def _next(self, a: Sequence[Event], b: Sequence[Event]) -> tuple[Lockstep, Both]:
        """Pass the call or loop that each has come to, or one that only one of them has."""
        if _shape(a) != _shape(b):
            # If the rewrite's loop only computes too, its needs may rest on those of this one.
            is_twin = bool(b) and isinstance(b[0], Trips) and not _has_effect(b[0])
            if a and self._is_idle(self.a, a[0], may_compute=not is_twin):
                return self, (a[1:], b)
            if b and self._is_idle(self.b, b[0], may_compute=False):
                return self, (a, b[1:])
        first, second = (events[0] if events else None for events in (a, b))
        if isinstance(first, Call) and isinstance(second, Call) and _is_like(first, second):
            self._call(first, second)
            return self, (a[1:], b[1:])
        if not (isinstance(first, Trips) and isinstance(second, Trips)):
            raise NoProof(f"nothing in the other version pairs with {line_of((a or b)[0].op)}")
        try:
            return self.fork()._loop(first, second), (a[1:], b[1:])
        except NoProof as gap:
            if first.carried or second.carried:
                raise
            with in_place_of(gap):
                return self.by_instances([first], [second]), (a[1:], b[1:])

    def _is_idle(self, side: Side, event: Event, may_compute: bool) -> bool:
        """May it be passed over? So may a call that is never made, and a loop that makes no trip.

        So may a loop of the original that only computes, and ends. Its results then stay unknown,
        and its needs are not learned, which loses only facts. The rewrite's must not be lost so.
        """
        guard = side(event.guard)
        if not isinstance(event, Trips):
            return self.prover.holds(self.facts, F.no(guard))
        start = _first_trip(side, event)
        if start and self.prover.holds(self.facts, F.no(F.all(guard, start(event.test)))):
            side.values = start.values
            self._straight(side, event.head)
            return True
        loops = [each for each in all_events([event]) if isinstance(each, Trips)]
        return may_compute and not _has_effect(event) and all(map(self._ends, loops))

    def _ends(self, loop: Trips) -> bool:
        """A `while` ends if it goes on only while some gap is open, and each trip narrows it."""
        if loop.counter is not None:
            return True
        is_negated = is_kind(loop.test, "not")
        test = loop.test.parts[0] if is_negated else loop.test
        if not is_kind(test, "negative"):
            return False
        gap = test.parts[0] if is_negated else -test.parts[0]
        following = {each.current.term: each.following.term for each in loop.carried}
        narrows = F.implies(loop.test, F.less(substitute(gap, following), gap))
        is_own = free(gap) & loop.unknowns <= following.keys()
        return is_own and self.prover.holds(self.facts, self.a(narrows))

    def require(self, goal: Any, complaint: str) -> None:
        self.prover.require(self.facts, goal, complaint)

    def settle(self, memories: Iterable[Memory], where: Event) -> None:
        """Show that the rewrite has been defined so far, and has left these as the original has."""
        goals = [F.implies(need.guard, need.truth) for need in self.owed]
        if not self.prover.holds(self.facts, F.all(*goals)):  # Then find the one to blame.
            for need, goal in zip(self.owed, goals, strict=True):
                self.require(goal, f"{line_of(need.op)} may be undefined")
        for memory in memories:
            old, new = self.a.contents(memory), self.b.contents(memory)
            if old != new:
                cell = [variable(f"any subscript {axis}", 64) for axis in range(memory.rank)]
                same = refines(old.read(memory, cell), new.read(memory, cell))
                self.require(same, f"memory may differ at {line_of(where.op)}")
                self.b.memory[memory] = old
        if self.is_parallel:
            self._adds_no_race()
        self.owed, self.a.touched, self.b.touched = [], (), ()

    def _adds_no_race(self) -> None:
        """The original has no race. So the rewrite has none, if each of its trips writes only cells
        that the original's trip writes, and reads only cells that it reads or writes."""
        for access, guard, index in self.b.touched:
            twins = [
                F.all(also, *map(F.equal, index, at))
                for other, also, at in self.a.touched
                if other.memory == access.memory and isinstance(other, Store | type(access))
            ]
            self.require(F.implies(guard, F.any(*twins)), f"{line_of(access.op)} may race")

    def forget(self, memories: Iterable[Memory]) -> None:
        """From here on, all that is known of these is that both versions hold the same in them."""
        moment = Contents(f"at moment {next(self.serial)}")
        for memory in memories:
            self.a.memory[memory] = self.b.memory[memory] = moment

    def _seen_by(self, call: Call) -> list[Memory]:
        if call.name != RETURN:
            return self.arguments
        return [memory for memory in self.a.memory | self.b.memory if memory.is_visible]

    def _call(self, a: Call, b: Call) -> None:
        """Two calls that are given the same, and see the same memory, answer and write the same."""
        self.settle(visible := self._seen_by(a), b)
        guard, at = self.a(a.guard), line_of(b.op)
        self.require(F.alike(guard, self.b(b.guard)), f"{at} may run when its twin does not")
        for old, new in zip(a.operands, b.operands, strict=True):
            same = refines(old.at(self.a.values), new.at(self.b.values))
            self.require(F.implies(guard, same), f"{at} may be given another value")
        for result, twin in zip(a.results, b.results, strict=True):
            self.b.values |= twin.being(result.val)
        self.forget(visible)

    def _loop(self, a: Trips, b: Trips) -> Lockstep:
        """Induction on the trips. Before each, the two hold the same memory, and the guesses hold.

        That is shown for the first trip, and then from any trip to the next, along with that both
        go on or both stop. If a guess fails, the others may have leaned on it, so all starts again.
        """
        used = {event.memory for event in all_events([b]) if isinstance(event, Access)}
        if b.is_parallel and not a.is_parallel:
            raise NoProof(f"the trips of {line_of(b.op)} were not shown to allow any order")
        # Trips that each had a buffer of their own must not come to share one.
        if b.is_parallel and used & _allocated([a]) - _allocated([b]):
            raise NoProof(f"{line_of(b.op)} may race")
        if start := _first_trip(self.a, a):  # A `while` makes its first test whatever happens.
            needs = [event for event in a.head if isinstance(event, Need)]
            self.facts += [start(F.implies(need.guard, need.truth)) for need in needs]
        if a.count is not None:
            self.prover.counts.append(self.a(a.count))
        changing = self._changed_by([a, b])
        paired = [memory for memory in changing if memory not in self.unpaired]
        self.settle(paired, b)
        self.forget(changing)
        guesses = Guesses(a, b, self.a.values, self.b.values, self.prover, self.facts)
        while True:
            state = self.fork()
            state.a.values |= guesses.values(0)
            state.b.values |= guesses.values(1) | {b.trip: a.trip}
            state.facts += [F.at_most(0, a.trip), *guesses.earlier_trips(state.a, state.b)]
            state.facts += guesses.ranges()
            state = state.through(a.head, b.head, may_match=False)
            state.settle(paired, b)
            goes_on, too = state.a(F.all(a.guard, a.test)), state.b(F.all(b.guard, b.test))
            state.require(F.alike(goes_on, too), f"{line_of(b.op)} may make other trips")
            inside = state.fork()
            inside.facts += [goes_on, too]
            inside.is_parallel |= b.is_parallel
            inside = inside.through(a.body, b.body, may_match=not (a.carried or b.carried))
            inside.settle(paired, b)
            if guesses.still_hold(inside.a.values, inside.b.values, inside.facts):
                # What follows the loop sees the state before the first trip that is not made.
                state.facts += [F.no(goes_on), F.no(too)]
                state.methods = inside.methods | {"lockstep"}
                return state

    def _changed_by(self, events: Sequence[Event]) -> list[Memory]:
        """The memories that these may write, but for those whose contents can never matter."""
        inner = list(all_events(events))
        written = [event.memory for event in inner if isinstance(event, Store | Allocation)]
        if any(isinstance(event, Call) for event in inner):
            written += self.arguments
        written += [other for other in self.arguments if any(map(other.may_overlap, written))]
        return [memory for memory in dict.fromkeys(written) if not memory.is_unread]

    def by_instances(self, a: Sequence[Event], b: Sequence[Event]) -> Lockstep:
        """Show that both start from the same memory. Instances then show that they end so."""
        state, inner = self.fork(), list(all_events([*a, *b]))
        if self.same_order and any(isinstance(e, Trips) and e.is_parallel for e in inner):
            raise OutOfReach("instances let the trips of a parallel loop run in any order")
        changing = self._changed_by([*a, *b])
        used = [event.memory for event in inner if isinstance(event, Load)]
        seen = [m for event in inner if isinstance(event, Call) for m in self._seen_by(event)]
        state.settle(dict.fromkeys([*changing, *used, *seen]), (b or a)[0])
        # In a parallel loop, other trips may change what these events do not.
        unchanged = [memory for memory in used if memory not in changing and not self.is_parallel]
        fixed = {memory: state.a.contents(memory) for memory in unchanged}
        values = state.a.values, state.b.values
        prove_by_instances(self.prover, state.facts, (a, b), values, fixed, self.is_parallel)
        state.forget(changing)
        return state.having_used("instances")


def _first_trip(side: Side, loop: Trips) -> Side | None:
    """The side as it meets the loop's first test, unless the head does more than compute."""
    values = side.values | {loop.trip: 0}
    for each in loop.carried:
        values |= each.current.being(each.initial.at(side.values))
    return Side(values) if all(isinstance(event, Need) for event in loop.head) else None


def _has_effect(loop: Trips) -> bool:
    return not all(isinstance(each, Trips | Need | Load) for each in all_events([loop]))


def _allocated(events: Sequence[Event]) -> set[Memory]:
    return {each.memory for each in all_events(events) if isinstance(each, Allocation)}


def _is_like(a: Call, b: Call) -> bool:
    return (a.name, len(a.operands)) == (b.name, len(b.operands))


def _shape(events: Sequence[Event]) -> list[object]:
    """The calls and loops, and those inside them."""
    return [
        event.name if isinstance(event, Call) else _shape(event.body)
        for event in events
        if isinstance(event, Call | Trips)
    ]
