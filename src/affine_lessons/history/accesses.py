"""What a loop nest really did to memory: the evidence to hold a dependence test against."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

from affine_lessons.mlir import Module, buffer_of, is_store
from affine_lessons.program import Visit, run

Iteration = tuple[int, ...]  # The value of each counter, outermost first.


class Touch(NamedTuple):
    """One load or store, as it ran."""

    iteration: Iteration
    cell: tuple[str, tuple[int, ...]]
    writes: bool


def touches(program: Module, counters: Sequence[str], *arguments: Any) -> list[Touch]:
    """Run a nest, and note each `memref.load` and `memref.store` inside these counters' loops."""
    found = []

    def note(visit: Visit) -> None:
        op, values = visit
        if op.name in ("memref.load", "memref.store"):
            subscripts = tuple(values[each.name] for each in op.operands[1 + is_store(op) :])
            iteration = tuple(values[counter] for counter in counters)
            found.append(Touch(iteration, (buffer_of(op).name, subscripts), is_store(op)))

    run(program, None, *arguments, watch=note)
    return found


def conflicts(trace: Sequence[Touch]) -> list[tuple[Iteration, Iteration]]:
    """Each pair of iterations, the earlier first, that share a cell which one of them writes."""
    by_cell = defaultdict(list)
    for touch in trace:
        by_cell[touch.cell].append(touch)
    pairs = {
        (first.iteration, second.iteration)
        for visitors in by_cell.values()
        for first, second in combinations(visitors, 2)
        if first.iteration != second.iteration and (first.writes or second.writes)
    }
    return sorted(pairs)


def carrier(first: Iteration, second: Iteration) -> int:
    """The depth of the loop that carries a conflict: the outermost whose counter differs."""
    return [a == b for a, b in zip(first, second, strict=True)].index(False)


def numbered(size: int) -> list[list[int]]:
    """A square matrix whose cells all differ, so that a misplaced copy shows."""
    return [[size * row + column for column in range(size)] for row in range(size)]
