"""How large each integer can grow while all `index` inputs fit in 32 bits.

A map that cannot overflow then overflows only on larger inputs, and those are left out.
"""

from __future__ import annotations

import math

from affine_lessons.expr import Add, Const, Expr, Mod, Mul, Sub, fold
from affine_lessons.judge.versions import SMALL_BITS, Version, is_math
from affine_lessons.mlir import (
    ALLOCATIONS,
    APPLIES,
    GPU,
    KNOWN,
    LOADS,
    SIZES,
    Op,
    Value,
    applied_maps,
    basis,
    buffer_of,
    index_count,
    is_store,
    types,
)
from affine_lessons.program import Ref, bits_of, loop_of, over_values, word_of

# These give nothing that is further from zero than the furthest of their operands.
_NO_LARGER = "minsi maxsi minui maxui select divsi remsi floordivsi ceildivsi index_cast extsi"


def _has_huge_axis(value: Value) -> bool:
    found = types.shaped(value.type)
    return bool(found and any((size or 0) >> SMALL_BITS - 1 for size in found.shape))


class Magnitudes:
    def __init__(self, version: Version) -> None:
        self.version = version
        self.made = [op.result for op in version.ops if op.name in ALLOCATIONS]
        self.inputs = {value for value in self._inputs() if value.type == types.INDEX}
        self.bounds = dict.fromkeys(self.inputs, 1 << SMALL_BITS - 1)  # On absolute values.
        for op in version.ops:
            self._define(op)

    def _inputs(self) -> list[Value]:
        """What comes from outside. A function may also load, or measure, what it made itself."""
        ops, found = self.version.ops, list(self.version.function.body.arguments)
        stores = any(map(self._may_write_an_index, ops))
        # A size may be one that it chose, or a constant that a cast has hidden.
        has_sizes = any(op.name in ALLOCATIONS and op.operands for op in ops)
        has_sizes = has_sizes or any(_has_huge_axis(v) for op in ops for v in op.operands)
        readers = (*GPU, *(() if stores else LOADS), *(() if has_sizes else SIZES))
        for op in ops:
            is_declared = op.name == "func.call" and not self.version.callee(op)
            if op.name in SIZES and not types.shaped(op.operands[0].type):
                continue  # Its rank is not known, so its type tells nothing.
            if op.name in LOADS and op.operands[0] not in self.version.function.body.arguments:
                continue  # A global's cell may be a constant, and no input.
            is_computed = is_math(op) or bool(op.regions)  # From the function's own values.
            if is_declared or op.name in readers or not (op.name in KNOWN or is_computed):
                found += op.results
            elif op.name not in KNOWN:
                found += op.block_arguments
        return found

    def _may_write_an_index(self, op: Op) -> bool:
        """Where memrefs overlap, a cell of any type may be read back as an index."""
        if not is_store(op):
            is_given_memory = not all(types.is_scalar(v.type) for v in op.operands)
            is_unknown = op.name not in KNOWN and is_given_memory
            return is_unknown or op.name == "memref.copy"
        apart = () if self.version.may_overlap else self.version.function.body.arguments
        return op.operands[0].type == types.INDEX or buffer_of(op) not in (*self.made, *apart)

    def of(self, expr: Expr) -> int:
        def combine(node: Expr, parts: list[int]) -> int:
            if isinstance(node, Const):
                return abs(node.value)
            if isinstance(node, Ref):
                most = 1 << (bits_of(node.value.type, self.version.index_bits) or 64) - 1
                return min(most, self.bounds.get(node.value, most))
            if isinstance(node, Add | Sub | Mul):
                return math.prod(parts) if isinstance(node, Mul) else sum(parts)
            return parts[-1] if isinstance(node, Mod) else parts[0]

        return fold(expr, combine)

    def may_overflow(self, expr: Expr) -> bool:
        return self.of(expr) >= 1 << self.version.index_bits - 1

    def _define(self, op: Op) -> None:
        if (loop := loop_of(op)) and not loop.is_unsigned:
            for axis in loop.axes:
                self.bounds[axis.counter] = max(map(self.of, (*axis.lowers, *axis.uppers)))
        elif op.results and (bound := self._of_results(op)) is not None:
            self.bounds |= dict.fromkeys(op.results, bound)

    def _of_results(self, op: Op) -> int | None:
        word, sizes = word_of(op), [self.of(Ref(value)) for value in op.operands]
        if op.name in APPLIES:
            return max(map(self.of, over_values(applied_maps(op)[0])))
        if op.name == "affine.linearize_index":
            radices = [max(abs(radix), 1) for radix in basis(op, sizes)]
            count = index_count(op)
            return sum(sizes[:count]) * math.prod(radices[len(radices) - count + 1 :])
        if word == "constant" and op.attributes["value"] is not None:
            return int(abs(op.attributes["value"])) if types.width(op.result.type) else None
        if word in ("addi", "subi", "muli"):
            return math.prod(sizes) if word == "muli" else sum(sizes)
        return max(sizes) if word in _NO_LARGER.split() else None
