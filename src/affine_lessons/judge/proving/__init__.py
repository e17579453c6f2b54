"""Proves that one function may replace another, for all inputs. It trusts the rows and z3.

1. Each version is run once, on unknowns in place of numbers: `execution.py`, `maps.py`,
   `loads_and_stores.py` and `control.py`. That gives its `events.py`: what it needs, loads, stores
   and calls, and its loops.
2. `lockstep.py` walks the two lists of events side by side. Where the loops do not pair up,
   `instances.py` matches the single runs of their stores and calls.
3. Each step is a question "do these facts imply this goal?", which `obligations.py` puts to z3.

Throughout, what the original needs in order to be defined is a fact, and what the rewrite needs is
a goal. That is what it means for the rewrite to be right wherever the original is defined.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from affine_lessons.judge.proving.carried_in_cells import WithCells
from affine_lessons.judge.proving.control import Run
from affine_lessons.judge.proving.events import Allocation, Event, Trips, all_events, certain
from affine_lessons.judge.proving.execution import Setting
from affine_lessons.judge.proving.lockstep import Both, Lockstep
from affine_lessons.judge.proving.maps import may_overflow_early
from affine_lessons.judge.proving.memories import arguments
from affine_lessons.judge.proving.obligations import NoProof, OutOfBudget, OutOfReach, Prover
from affine_lessons.judge.proving.promoting import Promoted, has_cell_to_promote
from affine_lessons.judge.proving.unrolling import PartlyUnrolled, Unrolled
from affine_lessons.judge.signatures import fingerprint
from affine_lessons.judge.versions import Version, liberties
from affine_lessons.mlir import Op
from affine_lessons.program import Reduction, loop_of, reductions

METHODS = {
    "unrolling": "with loops of a fixed length written out",
    "promotion": "with a cell that a loop keeps coming back to taken as a carried value",
    "lockstep": "in lockstep: the loops make the same trips, and each trip does the same",
    "instances": (
        "by instances: each store and call that can be seen is made just once, no other is made, "
        "and any two that touch one cell keep their order"
    ),
}


class Proof(NamedTuple):
    method: str  # In a student's words.
    facts: list[Any]  # What holds at the end, if the original is defined.


def prove(prover: Prover, original: Version, rewrite: Version) -> Proof:
    """Raises `NoProof`, and leaves the prover with its doubts."""
    if _depends_on_grouping(rewrite):
        raise NoProof("the rewrite has a parallel reduction that may depend on how it is grouped")
    if _depends_on_grouping(original) and not all(how.is_exact for how in _reductions(rewrite)):
        raise NoProof("the rewrite may group a parallel sum of floats as the original cannot")
    setting = _setting(prover, original, rewrite)
    try:
        return _in_setting(setting, original, rewrite)
    except OutOfBudget as limit:
        raise NoProof(str(limit)) from None


def events_of(prover: Prover, version: Version) -> list[Event]:
    return Run(version, _setting(prover, version, version)).everything()


def _setting(prover: Prover, *versions: Version) -> Setting:
    sums = any(op.name == "affine.parallel" and op.results for v in versions for op in v.ops)
    is_early, flags = any(map(may_overflow_early, versions)), map(liberties, versions[1].ops)
    return Setting(prover, arguments(*versions), sums, is_early, frozenset().union(*flags))


def _in_setting(setting: Setting, original: Version, rewrite: Version) -> Proof:
    def both(kind: type[Run]) -> tuple[list[Event], list[Event]]:
        setting.facts = ()
        old = kind(original, setting).everything()
        setting.facts = list(certain(old, on_last_trip=True))
        return old, kind(rewrite, setting).everything()

    start = Lockstep(setting.prover, setting.arguments.values(), original.same_order)
    old, new = both(Run)
    try:
        end = start.whole(old, new)
    except NoProof as gap:
        end = _another_way(start, both, list(all_events(old + new)), gap)
    words = "; ".join(words for name, words in METHODS.items() if name in end.methods) or "by z3"
    if setting.leaves_out and not original.no_overflow:
        words += " (but for inputs beyond 32 bits on which an affine map overflows)"
    return Proof(words, end.facts)


def _another_way(
    start: Lockstep, both: Callable[[type[Run]], Both], events: list[Event], gap: NoProof
) -> Lockstep:
    """Each of these reads the two functions in another form that means the same."""
    loops = [event for event in events if isinstance(event, Trips)]
    has_buffer = any(isinstance(event, Allocation) for event in events)
    if any(loop.carried for loop in loops) or (loops and has_buffer):
        try:  # Instances follow a buffer from its allocation, and carried values only as memory.
            return start.by_instances(*both(WithCells))
        except NoProof as other:
            gap = gap if isinstance(other, OutOfReach) else other
    doubts = list(start.prover.doubts)  # These make better leads for testing than later ones.
    counts = [loop.count for loop in loops if isinstance(loop.count, int)]
    is_mixed = counts and min(counts) <= PartlyUnrolled.most_trips < max(counts)
    for kind in [Unrolled] * bool(counts) + [PartlyUnrolled] * bool(is_mixed):
        with suppress(NoProof):
            return start.whole(*both(kind)).having_used("unrolling")
    if any(map(has_cell_to_promote, loops)):
        with suppress(NoProof):
            return start.whole(*both(Promoted)).having_used("promotion")
    start.prover.doubts = doubts
    raise gap


def _depends_on_grouping(version: Version) -> bool:
    """A proof takes trips in their order, so a parallel reduction must allow any other order."""
    return any(not how.kind for how in _reductions(version))


def _reductions(version: Version) -> list[Reduction]:
    return [how for loop in filter(None, map(loop_of, version.ops)) for how in reductions(loop)]
