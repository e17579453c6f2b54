"""Runs loads, stores, allocations and copies on unknowns.

A load gives an `Unknown`, and the proof later says what that is. A memref that `memories.py` does
not follow may overlap others, so each op on it is a `Call`, which both versions must make alike.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from affine_lessons.judge.proving.events import Allocation, Event, Load, Store, Trips, Val
from affine_lessons.judge.proving.execution import Setting, promise, size
from affine_lessons.judge.proving.maps import WithMaps
from affine_lessons.judge.proving.memories import memories
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import (
    ACCESSES,
    ALLOCATIONS,
    SIZES,
    Block,
    Op,
    Value,
    applied_maps,
    buffer_of,
    indices_of,
    is_store,
    types,
    walk,
)
from affine_lessons.program import SIZE_LIMIT, over_values
from affine_lessons.smt import F, free, variable


class WithMemory(WithMaps):
    def __init__(self, version: Version, setting: Setting) -> None:
        super().__init__(version, setting)
        self.memories = memories(version, setting.arguments)
        self.shapes: dict[Value, list[Any]] = {}  # Of the allocations.
        made = [op for op in version.ops if "alloca" in op.name]  # Other dialects have one too.
        escaping = {op for op in made if self.memories.keys().isdisjoint(op.results)}
        owners = {b: op.name for op in version.ops if escaping for r in op.regions for b in r}
        self.frames = {b: owners[b] for b in owners if escaping.intersection(walk(b.ops))}

    def run_block(self, block: Block, arguments: Sequence[Val] = ()) -> list[Val]:
        """Memory on the stack may not outlive its block, so both must have the same frames."""
        if block not in self.frames or block is self.version.function.body:
            return super().run_block(block, arguments)
        self.call(f"the start of the frame of a {self.frames[block]}", (), ())
        results = super().run_block(block, arguments)
        self.call("the end of a frame", (), ())
        return results

    def run(self, op: Op) -> list[Val]:
        if op.name in ACCESSES:
            return self._access(op, buffer_of(op))
        if op.name in SIZES:
            return [self._size(*op.operands)]
        if op.name in ALLOCATIONS and op.result in self.memories:
            return [self._allocate(op)]
        if op.name == "memref.dealloc" and op.operands[0] in self.shapes:
            return []  # `memories` takes only a memref that is not used after it is freed.
        if op.name == "memref.copy" and set(op.operands) <= set(self.memories):
            shapes = list(map(self.shape, op.operands))
            self.need(F.all(*map(F.equal, *shapes)))
            source, target = (self.memories[value] for value in op.operands)
            if source.may_overlap(target):  # It is compiled to a `memcpy`, which needs them apart.
                self.need(promise(f"that {source.name} and {target.name} are apart"))
            self._copy(op.operands[0], op.operands[1], shapes[0], [])
            return []
        return super().run(op)

    def shape(self, memref: Value) -> list[Any]:
        """The sizes of a memref or a tensor; none if its rank is not known."""
        if memref in self.shapes:
            return self.shapes[memref]
        found = types.shaped(memref.type)
        sizes = [
            size(self.values[memref].term, axis) if fixed is None else fixed
            for axis, fixed in enumerate(found.shape if found else ())
        ]
        unknown = [F.within(each, 0, SIZE_LIMIT - 1) for each in sizes if free(each)]
        self.need(F.all(*unknown), is_assumed=True)
        return sizes

    def _size(self, memref: Value, axis: Value) -> Val:
        sizes, at = self.shape(memref), self.observed(axis)
        if not sizes:
            return self.call("size", [self.values[memref], self.values[axis]], [axis])[0]
        self.need(F.within(at, 0, len(sizes) - 1))
        term = sizes[0]
        for number, each in enumerate(sizes):
            term = F.choose(F.equal(at, number), each, term)
        return Val(term, self.values[memref].poison)

    def _allocate(self, op: Op) -> Val:
        found = types.memref(op.result.type)
        assert found
        sizes = self.shapes[op.result] = types.filled(found.shape, map(self.observed, op.operands))
        self.need(F.all(*(F.at_most(0, each) for each in sizes)))
        self.events.append(Allocation(op, self.guard, self.memories[op.result]))
        return Val(variable(self.memories[op.result].name))

    def _access(self, op: Op, memref: Value) -> list[Val]:
        stored = [self.values[op.operands[0]]] if is_store(op) else []
        if "maps" in op.attributes:
            index = self.subscripts(over_values(applied_maps(op)[0]))
        else:
            index = list(map(self.observed, indices_of(op)))
        self.observed(memref)
        if memref not in self.memories:
            operands = [self.values[memref], *stored, *map(Val, index)]
            return self.call(f"{'store' if stored else 'load'} {memref.type}", operands, op.results)
        sizes = self.shape(memref)
        self.need(F.all(*(F.within(i, 0, n - 1) for i, n in zip(index, sizes, strict=True))))
        if not stored:
            return [self._load(memref, index, op.result)]
        self._store(memref, index, stored[0])
        return []

    def _load(self, memref: Value, index: Sequence[Any], like: Value) -> Val:
        result = self.unknown(like)
        self.events.append(Load(self.op, self.guard, self.memories[memref], tuple(index), result))
        return result.val

    def _store(self, memref: Value, index: Sequence[Any], value: Val) -> None:
        memory = self.memories[memref]
        self.events.append(Store(self.op, self.guard, memory, tuple(index), value))
        if self.version.same_order and memory.is_visible:
            self.call(f"store to {memory.name}", [*map(Val, index), value], ())

    def _copy(self, source: Value, target: Value, sizes: list[Any], index: list[Any]) -> None:
        """A copy is a nest of loops."""
        if not sizes:
            cell = types.memref(source.type)
            assert cell
            self._store(target, index, self._load(source, index, Value("%cell", cell.element)))
            return
        trip, body = self.fresh("trip"), list[Event]()
        with self.within(True, body):
            self._copy(source, target, sizes[1:], [*index, trip])
        test = F.less(trip, sizes[0])
        loop = Trips(self.op, self.guard, trip, (), test, body, (), counter=trip, count=sizes[0])
        self.events.append(loop)
