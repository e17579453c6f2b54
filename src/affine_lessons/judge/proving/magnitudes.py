"""How large each integer can grow while all `index` inputs fit in 32 bits.

A map that cannot overflow then overflows only on larger inputs, and those are left out.
"""

from __future__ import annotations

import math

from affine_lessons.expr import Add, Const, Expr, Mod, Mul, Sub, fold
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import APPLIES, KNOWN, Op, applied_maps, basis, index_count, is_math, types
from affine_lessons.program import (
    SMALL_BITS,
    Ref,
    bits_of,
    index_inputs,
    loop_of,
    over_values,
    word_of,
)

# These give nothing that is further from zero than the furthest of their operands.
_NO_LARGER = "minsi maxsi minui maxui select divsi remsi floordivsi ceildivsi index_cast extsi"


class Magnitudes:
    def __init__(self, version: Version) -> None:
        self.version, arguments = version, version.function.body.arguments
        self.inputs = index_inputs(version.ops, arguments, () if version.may_overlap else arguments)
        for op in version.ops:  # What an unknown op gives, or hands to its regions, is an input.
            if op.name not in KNOWN and not is_math(op):
                given = op.block_arguments if op.regions else op.results
                self.inputs.update(value for value in given if value.type == types.INDEX)
        self.bounds = dict.fromkeys(self.inputs, 1 << SMALL_BITS - 1)  # On absolute values.
        for op in version.ops:
            self._define(op)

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
