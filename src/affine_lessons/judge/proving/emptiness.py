"""Tells when a proof would be empty: the original is never defined, or does nothing to be seen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from affine_lessons.judge.proving.events import RETURN, Call, Event, Need, Store, Trips, certain
from affine_lessons.judge.proving.obligations import Prover
from affine_lessons.smt import F


def conditions_to_be_defined(events: Sequence[Event]) -> list[Any]:
    return [*certain(events, on_last_trip=False), *certain(events, on_last_trip=True)]


def may_have_effect(prover: Prover, events: Sequence[Event]) -> bool:
    """Can it get to a call, to a store that the caller sees, or to a loop that may not end?"""
    ways = _ways_to_an_effect(events, conditions_to_be_defined(events))
    return not all(prover.holds(facts, False) for facts in ways)


def _ways_to_an_effect(events: Sequence[Event], facts: list[Any]) -> Iterator[list[Any]]:
    for event in events:
        here = [*facts, event.guard]
        if isinstance(event, Need):
            facts = [*facts, F.implies(event.guard, event.truth)]
        elif isinstance(event, Trips) and event.counter is not None:
            yield from _ways_to_an_effect(event.body, [*here, F.at_most(0, event.trip), event.test])
        elif isinstance(event, Store):
            yield from [here] if event.memory.is_visible else []
        elif isinstance(event, Trips) or (isinstance(event, Call) and event.name != RETURN):
            yield here
