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
    is_math,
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
    # A size may be one that the function chose, or a constant that a cast has hidden.
    sets_sizes = any(op.name in ALLOCATIONS and op.operands for op in ops)
    sets_sizes = sets_sizes or any(_has_huge_axis(v) for op in ops for v in op.operands)

    def gives_inputs(op: Op) -> bool:
        if op.name in LOADS:  # A global's cell may be a constant.
            return op.operands[0] in arguments and not writes_cells
        if op.name in SIZES:  # Where the rank is not known, the type tells nothing.
            shaped = op.operands[0]
            is_given = shaped in arguments and not _has_huge_axis(shaped)
            return bool(types.shaped(shaped.type)) and (is_given or not sets_sizes)
        if op.name == "func.call":
            return op.attributes["callee"].strip('"') not in bodies
        return op.name in GPU or not (op.name in KNOWN or is_math(op) or op.regions)

    found = [*arguments, *(value for op in filter(gives_inputs, ops) for value in op.results)]
    return {value for value in found if value.type == types.INDEX}


def _has_body(op: Op) -> bool:
    return op.name == "func.func" and bool(op.regions[0])


def _may_write_an_index(op: Op, alone: Collection[Value]) -> bool:
    """Where memrefs overlap, a cell of any type may be read back as an index."""
    if is_store(op):
        return op.operands[0].type == types.INDEX or buffer_of(op) not in alone
    is_unknown = op.name not in KNOWN and not all(types.is_scalar(v.type) for v in op.operands)
    return is_unknown or op.name == "memref.copy"


def _has_huge_axis(value: Value) -> bool:
    found = types.shaped(value.type)
    return bool(found and any((size or 0) >> SMALL_BITS - 1 for size in found.shape))
