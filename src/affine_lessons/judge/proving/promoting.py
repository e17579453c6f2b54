"""Takes out of a loop the one cell that it keeps coming back to.

The cell is read once before the loop, carried round it as a value, and written once after it. That
is how a loop with `iter_args` does the same work, so the two can then be proved in lockstep.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from affine_lessons.judge.proving.control import Run
from affine_lessons.judge.proving.events import (
    Access,
    Allocation,
    Carried,
    Event,
    Let,
    Load,
    Memory,
    Need,
    Store,
    Trips,
    all_events,
    chosen,
    may_stop,
)
from affine_lessons.mlir import STORES
from affine_lessons.program import PARALLEL
from affine_lessons.smt import F, free, substitute


class Promoted(Run):
    def everything(self) -> list[Event]:
        """Beside a parallel loop, the new accesses could make a race, or hide one."""
        events = super().everything()
        is_parallel = any(op.name in PARALLEL for op in self.version.ops)
        return events if is_parallel else list(self._promoted(events))

    def _promoted(self, events: Sequence[Event]) -> Iterator[Event]:
        for event in events:
            if not isinstance(event, Trips) or event.counter is None:
                yield event
                continue
            loop, after = replace(event, body=list(self._promoted(event.body))), list[Event]()
            for memory in dict.fromkeys(e.memory for e in loop.body if isinstance(e, Store)):
                if accesses := _to_one_cell(loop, memory):
                    before, loop, store = self._without(loop, accesses)
                    after.append(store)
                    yield from before
            yield from (*_fixed_needs(loop), loop, *after)

    def _without(self, loop: Trips, accesses: list[Access]) -> tuple[list[Event], Trips, Store]:
        """What comes before the loop, the loop without these accesses, and the store after it."""
        store = next(each for each in accesses if isinstance(each, Store))
        changing = free(*store.value) & (loop.unknowns - {loop.trip})
        if accesses == [store] and store.guard is True and not changing:  # The last one stands.
            last = store.value.at({loop.trip: loop.count - 1})
            shorter = replace(loop, body=[each for each in loop.body if each is not store])
            return [], shorter, replace(store, guard=_runs(loop), value=last)
        like = store.op.operands[0]
        first, current = self.unknown(like), self.unknown(like)
        held, body = current.val, list[Event]()
        for each in loop.body:
            if each not in accesses:
                body.append(each)
            elif isinstance(each, Load):
                body.append(Let(each.op, each.guard, each.result, held))
            elif isinstance(each, Store):
                held = chosen(each.guard, each.value, held)
        carried = [*loop.carried, Carried(current, first.val, held, self.bits(like) or like.type)]
        read = Load(store.op, loop.guard, store.memory, store.index, first)
        written = replace(store, guard=loop.guard, value=current.val)
        return [read], replace(loop, body=body, carried=carried), written


def has_cell_to_promote(loop: Trips) -> bool:
    return any(_to_one_cell(loop, each.memory) for each in loop.body if isinstance(each, Store))


def _to_one_cell(loop: Trips, memory: Memory) -> list[Access]:
    """Its accesses to the memory, if all are to one cell and nothing else in it can see that."""
    found = [
        each
        for each in all_events([loop])
        if isinstance(each, Access | Allocation)
        and (each.memory == memory or each.memory.may_overlap(memory))
    ]
    own = [e for e in found if isinstance(e, Access) and e in loop.body and e.memory == memory]
    is_fixed = len({e.index for e in own}) == 1 and free(*own[0].index).isdisjoint(loop.unknowns)
    is_plain = all(each.op.name in STORES for each in own if isinstance(each, Store))
    return own if own == found and is_fixed and is_plain and not may_stop(loop.body) else []


def _runs(loop: Trips) -> object:
    return F.all(loop.guard, substitute(loop.test, {loop.trip: 0}))


def _fixed_needs(loop: Trips) -> Iterator[Need]:
    """What is the same on every trip is needed if there is a trip at all.

    What is only assumed stays where it is: further up, it could excuse a fault that comes first.
    """
    needs = [each for each in loop.body if isinstance(each, Need) and not each.is_assumed]
    for each in [] if may_stop(loop.body) else needs:
        if free(each.guard, each.truth).isdisjoint(loop.unknowns):
            yield replace(each, guard=F.all(_runs(loop), each.guard))
