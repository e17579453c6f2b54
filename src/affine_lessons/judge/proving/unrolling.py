"""Runs a function with its loops written out, where their bounds are numbers.

Subscripts then are numbers too. So memory can be kept cell by cell, and only what is left in it
need be compared, however the two versions went about it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from affine_lessons.judge.proving.control import Body, Run
from affine_lessons.judge.proving.events import Event, Memory, Store, Val
from affine_lessons.judge.proving.execution import MOST_OPS, Setting
from affine_lessons.judge.proving.obligations import OutOfReach
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import Op, Value
from affine_lessons.program import Loop
from affine_lessons.smt import F, Term


class Unrolled(Run):
    most_trips = MOST_OPS  # A longer loop stays as it is.

    def __init__(self, version: Version, setting: Setting) -> None:
        super().__init__(version, setting)
        self.outermost = self.events
        # Stores that are made for certain. They become events when something could see them.
        self.waiting: dict[Memory, dict[tuple[int, ...], Store]] = defaultdict(dict)

    def nest(
        self, loop: Loop, ranges: list[Any], counters: list[Val], initial: list[Val], inner: Body
    ) -> list[Val]:
        bounds = [x for start, uppers, step in ranges for x in (start, *uppers, step)]
        is_plain = ranges and not (loop.is_parallel or loop.is_unsigned)
        is_fixed = is_plain and _are_numbers(bounds) and bounds[-1] > 0
        counts = range(bounds[0], min(bounds[1:-1]), bounds[-1]) if is_fixed else None
        if counts is None or counts[self.most_trips :]:
            return super().nest(loop, ranges, counters, initial, inner)
        before = self.ops_run
        self.need(not counts or F.fits(counts[-1] + counts.step, self.bits(loop.axes[0].counter)))
        for counter in counts:
            initial = inner([Val(counter)], initial)
            if counter == counts.start and (self.ops_run - before) * len(counts) > MOST_OPS:
                raise OutOfReach("the loops are too long to write out")
        return initial

    def _is_plain(self, memory: Memory, index: Sequence[Any]) -> bool:
        is_certain = self.guard is True and self.events is self.outermost
        is_alone = not memory.shared_as and not self.version.same_order
        return is_certain and is_alone and _are_numbers(index)

    def _write_down(self, memories: Sequence[Memory]) -> None:
        """In the order of the cells, so that two versions that leave the same write the same."""
        for memory in memories:
            self.outermost += [store for _, store in sorted(self.waiting.pop(memory, {}).items())]

    def _load(self, memref: Value, index: Sequence[Any], like: Value) -> Val:
        memory = self.memories[memref]
        if not _are_numbers(index):
            self._write_down([memory])
        elif store := self.waiting[memory].get(tuple(index)):
            return store.value
        return super()._load(memref, index, like)

    def _store(self, memref: Value, index: Sequence[Any], value: Val) -> None:
        if self._is_plain(memory := self.memories[memref], index):
            self.waiting[memory][*index] = Store(self.op, True, memory, tuple(index), value)
        elif self.guard is not False:
            self._write_down([memory])
            super()._store(memref, index, value)

    def _allocate(self, op: Op) -> Val:
        self._write_down([self.memories[op.result]])
        return super()._allocate(op)

    @contextmanager
    def within(self, guard: Any, events: list[Event] | None = None, *facts: Any) -> Iterator[None]:
        """A load in a loop that is not written out may see a store from a later line."""
        self._write_down([] if events is None else list(self.waiting))
        with super().within(guard, events, *facts):
            yield

    def call(self, name: str, operands: Sequence[Val], results: Sequence[Value]) -> list[Val]:
        self._write_down([memory for memory in self.waiting if memory.is_visible])
        return super().call(name, operands, results)


class PartlyUnrolled(Unrolled):
    most_trips = 16


def _are_numbers(terms: Sequence[Any]) -> bool:
    return not any(isinstance(term, Term) for term in terms)
