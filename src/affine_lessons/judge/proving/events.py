"""What a function does, for all inputs at once: a tree of events whose parts are terms.

No branch is left in it. Each event has a guard instead, which says when it happens.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from affine_lessons.mlir import Op
from affine_lessons.smt import F, Term, Values, free, substitute

RETURN = "return"  # The name of the last `Call`, which hands the results to the caller.


class Val(NamedTuple):
    """A value, and the truth that it is poison, in which case the value means nothing."""

    term: Any
    poison: Any = False

    def at(self, values: Values) -> Val:
        return Val(substitute(self.term, values), substitute(self.poison, values))


def refines(old: Val, new: Val) -> Any:
    """Anything may take the place of poison. Any other value must stay as it is."""
    return F.any(old.poison, F.all(F.no(new.poison), F.equal(old.term, new.term)))


def chosen(truth: Any, a: Val, b: Val) -> Val:
    return Val(F.choose(truth, a.term, b.term), F.either(truth, a.poison, b.poison))


class Unknown(NamedTuple):
    """Two variables that stand for a value which only a proof can tell: one loaded, or carried."""

    term: Term
    poison: Term  # Variables are integers, so this is an i1, which is 0 if the value is poison.

    @property
    def val(self) -> Val:
        return Val(self.term, F.equal(self.poison, 0))

    def being(self, val: Val) -> dict[Term, Any]:
        """The substitution that gives it this value."""
        return {self.term: val.term, self.poison: F.choose(val.poison, 0, -1)}


class Memory(NamedTuple):
    """A memref that is followed cell by cell. Both versions call it by the same name."""

    name: str
    rank: int
    bits: int  # Of a cell, or 0 if that is no integer.
    is_argument: bool = False
    is_visible: bool = False  # The caller has it, or is given it.
    is_unread: bool = False  # Nothing can read it.
    shared_as: str = ""  # The type of its cells, if another argument may have some of them too.

    def may_overlap(self, other: Memory) -> bool:
        return self != other and bool(self.shared_as and other.shared_as)


@dataclass(frozen=True, eq=False)
class Event:
    op: Op
    guard: Any


@dataclass(frozen=True, eq=False)
class Need(Event):
    """The behaviour is undefined unless this is true. If `is_assumed`, it need not be shown."""

    truth: Any
    is_assumed: bool


@dataclass(frozen=True, eq=False)
class Allocation(Event):
    memory: Memory


@dataclass(frozen=True, eq=False)
class Access(Event):
    memory: Memory
    index: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Load(Access):
    result: Unknown


@dataclass(frozen=True, eq=False)
class Store(Access):
    value: Val


@dataclass(frozen=True, eq=False)
class Let(Event):
    """What a load gives, where that is known without a look at memory."""

    result: Unknown
    value: Val


@dataclass(frozen=True, eq=False)
class Call(Event):
    """A call, a return or an op that we do not know. It may read and write any argument's cells.

    It may also never return. So what the original needs after it says nothing of the time before.
    """

    name: str
    operands: tuple[Val, ...]
    results: tuple[Unknown, ...]


class Carried(NamedTuple):
    """A value that a loop hands from trip to trip: on this one, on the first, and on the next."""

    current: Unknown
    initial: Val
    following: Val
    kind: object  # Its width, or its type if that is no integer.


@dataclass(frozen=True, eq=False)
class Trips(Event):
    """A loop. On trip 0, 1, ... the head runs, and then the body, unless the test fails."""

    trip: Term  # The variable for the trip's number.
    head: Sequence[Event]
    test: Any
    body: Sequence[Event]
    carried: Sequence[Carried]
    is_parallel: bool = False
    counter: Any = None  # Its value on this trip, and how many trips there are. None in a `while`.
    count: Any = None

    @cached_property
    def unknowns(self) -> set[Term]:
        """The variables that may change from one trip to the next."""
        inner = list(all_events([self]))
        loops = [event for event in inner if isinstance(event, Trips)]
        found = [event.result for event in inner if isinstance(event, Load | Let)]
        found += [each for event in inner if isinstance(event, Call) for each in event.results]
        found += [each.current for loop in loops for each in loop.carried]
        return {*(loop.trip for loop in loops), *(name for each in found for name in each)}


def all_events(events: Iterable[Event]) -> Iterator[Event]:
    for event in events:
        yield event
        if isinstance(event, Trips):
            yield from all_events([*event.head, *event.body])


def may_stop(events: Iterable[Event]) -> bool:
    """Is there a call among them, which may not return, or a loop that may not end?"""
    return any(
        isinstance(event, Call) or (isinstance(event, Trips) and event.counter is None)
        for event in all_events(events)
    )


def certain(events: Sequence[Event], on_last_trip: bool) -> Iterator[Any]:
    """What they need before anything could stop them, with each loop on its first or last trip."""
    for event in itertools.takewhile(lambda event: not may_stop([event]), events):
        if isinstance(event, Need):
            yield F.implies(event.guard, event.truth)
        elif isinstance(event, Trips):
            trip = event.count - 1 if on_last_trip else 0
            runs = F.all(event.guard, F.at_most(0, event.trip), event.test)
            for truth in certain(event.body, on_last_trip):
                found = substitute(F.implies(runs, truth), {event.trip: trip})
                if free(found).isdisjoint(event.unknowns):
                    yield found
