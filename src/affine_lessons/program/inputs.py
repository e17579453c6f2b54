"""Which `index` values come from outside a function. Only these are ever taken to be small.

A function may also load, or measure, what it made itself, and that can be as large as it likes.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from affine_lessons.mlir import (
    ALLOCATIONS,
    GPU,
    KNOWN,
    LOADS,
    SIZES,
    Op,
    Value,
    buffer_of,
    is_store,
    types,
)

SMALL_BITS = 32  # Where all the inputs fit in so many, a rewrite's maps may not overflow.


def index_inputs(
    ops: Sequence[Op], arguments: Collection[Value], apart: Collection[Value] = ()
) -> set[Value]:
    """`ops` are all that may run, callees included. The memrefs in `apart` overlap no other."""
    bodies = {op.attributes["name"].strip('"') for op in ops if _has_body(op)}
    alone = {*apart, *(op.result for op in ops if op.name in ALLOCATIONS)}
    writes_cells = any(_may_write_an_index(op, alone) for op in ops)
    calls = [op for op in ops if op.name == "func.call"]
    answers = [op for op in calls if op.attributes["callee"].strip('"') not in bodies]
    given = {*arguments, *(value for op in answers for value in op.results)}

    def reads_an_input(op: Op) -> bool:
        if op.name in LOADS:  # A global's cell may be a constant.
            return op.operands[0] in arguments and not writes_cells
        if op.name in SIZES:
            return op.operands[0] in given and _has_small_axes(op.operands[0])
        return op.name in GPU

    found = [*given, *(op.result for op in filter(reads_an_input, ops))]
    return {value for value in found if value.type == types.INDEX}


def _has_body(op: Op) -> bool:
    return op.name == "func.func" and bool(op.regions[0])


def _may_write_an_index(op: Op, alone: Collection[Value]) -> bool:
    """Where memrefs overlap, a cell of any type may be read back as an index."""
    if is_store(op):
        return op.operands[0].type == types.INDEX or buffer_of(op) not in alone
    is_unknown = op.name not in KNOWN and not all(types.is_scalar(v.type) for v in op.operands)
    return is_unknown or op.name == "memref.copy"


def _has_small_axes(value: Value) -> bool:
    """Is each size either a `?`, and so an input, or a small number?"""
    found = types.shaped(value.type)
    return bool(found and not any((size or 0) >> SMALL_BITS - 1 for size in found.shape))
