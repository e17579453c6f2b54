"""Runs a function with each carried value kept in a memory cell, so that it has instances.

`sum = sum + x` then is a store like any other, and a loop that sums can be unrolled or split.
This changes no value, whichever cell is picked: each is read back before its cell is written again.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

from affine_lessons.judge.proving.control import Body, Run
from affine_lessons.judge.proving.events import Allocation, Load, Memory, Store, Val
from affine_lessons.judge.proving.execution import Setting
from affine_lessons.judge.proving.obligations import OutOfReach
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import Op, Value
from affine_lessons.program import Loop, float_function, row_of


class WithCells(Run):
    def __init__(self, version: Version, setting: Setting) -> None:
        super().__init__(version, setting)
        self.uses = Counter(value for op in version.ops for value in op.operands)
        # What each cell held when it was last read, and in which loop and branch that was.
        self.held: dict[Memory, tuple[Val, int, Any]] = {}

    def _cell_of(self, val: Val) -> Memory | None:
        """The cell that is known to hold this value, here and now."""
        here = (val, id(self.events), self.guard)
        return next((cell for cell, held in self.held.items() if held == here), None)

    def _put(self, cell: Memory, val: Val) -> None:
        if self._cell_of(val) != cell:
            self.events.append(Store(self.op, self.guard, cell, (), val))
            self.held.pop(cell, None)

    def _get(self, cell: Memory, like: Value) -> Val:
        result = self.unknown(like)
        self.events.append(Load(self.op, self.guard, cell, (), result))
        self.held[cell] = result.val, id(self.events), self.guard
        return result.val

    def run(self, op: Op) -> list[Val]:
        """An op that is the only user of a cell's value updates that cell."""
        only = [self.values[value] for value in op.operands if self.uses[value] == 1]
        cell = next(filter(None, map(self._cell_of, only)), None)
        results = super().run(op)
        if cell is None or len(results) != 1 or not (row_of(op) or float_function(op)):
            return results
        self._put(cell, results[0])
        return [self._get(cell, op.result)]

    def nest(
        self, loop: Loop, ranges: list[Any], counters: list[Val], initial: list[Val], inner: Body
    ) -> list[Val]:
        if not initial:
            return super().nest(loop, ranges, counters, initial, inner)
        if loop.is_parallel:
            raise OutOfReach("parallel reductions are proved only in lockstep")
        cells: list[Memory] = []
        for val, value in zip(initial, loop.initial, strict=True):
            cell = self._cell_of(val) if self.uses[value] == 1 else None
            if cell is None or cell in cells:
                cell = Memory(f"carried {next(self.serial)}", rank=0, bits=0)
                self.events.append(Allocation(loop.op, self.guard, cell))
            self._put(cell, val)
            cells.append(cell)

        def body(counters: list[Val], _: list[Val]) -> list[Val]:
            following = inner(counters, list(map(self._get, cells, loop.carried)))
            for cell, val in zip(cells, following, strict=True):
                self._put(cell, val)
            return []

        super().nest(loop, ranges, counters, [], body)
        return list(map(self._get, cells, loop.op.results))
