"""What is known of the numbers that a program asks the world for: sizes, and a thread's ids."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress

from affine_lessons.kernel import ONE, Poly, TooLarge
from affine_lessons.mlir import ALLOCATIONS, KNOWN, Op, Value, types
from affine_lessons.program.gpu import SIZE_OF, gpu_range
from affine_lessons.program.refs import Ref
from affine_lessons.program.scope import Scope
from affine_lessons.prover import Fact

SIZE_LIMIT = 2**56  # No machine has so many bytes, so no memref has so many cells.
_TAKE_SIZES = (*ALLOCATIONS, "tensor.empty")  # An operand for each `?`.


def shape_of(shaped: Value) -> tuple[int | None, ...]:
    """The sizes in the type of a memref or a tensor, with None for `?`."""
    found = types.memref(shaped.type.replace("tensor", "memref", 1))
    return found.shape if found else ()


def has_room(element: str, shape: Sequence[int], index_bits: int) -> bool:
    """Can a machine hold such a memref, and count its cells? An empty axis is counted as one."""
    bits = types.float_width(element) if types.is_float(element) else types.width(element) or 128
    cells = math.prod(size or 1 for size in shape)
    return cells * max(bits // 8, 1) < SIZE_LIMIT and cells < 1 << index_bits - 1


def size_of(scope: Scope, shaped: Value, axis: int, name: str = "") -> Poly:
    """A memref or a tensor has one size along an axis, however often it is asked."""
    shape, maker = shape_of(shaped), scope.producers.get(shaped)
    if 0 <= axis < len(shape):
        if (size := shape[axis]) is not None:
            return Poly.of(size)
        if maker and maker.name in _TAKE_SIZES and len(maker.operands) >= shape.count(None):
            return scope.value(maker.operands[shape[:axis].count(None)])
    return scope.shared((shaped, axis), name or f"dim({shaped}, {axis})", shaped)


def define_size(scope: Scope, op: Op) -> None:
    shaped, axis, why = op.operands[0], scope.value(op.operands[1]).number, "a size is not negative"
    if axis is None:
        scope.describe(op.result, [Fact(Poly.of(Ref(op.result)), why)])
        return
    scope.equate(op.result, size := size_of(scope, shaped, axis, op.result.name))
    if shaped in scope.producers and scope.producers[shaped].name in _TAKE_SIZES:
        scope.learn([Fact(size, why)])
    scope.ranges.append(lambda: [Ref(op.result)])
    if types.memref(shaped.type):
        with suppress(TooLarge):
            sizes = [size_of(scope, shaped, each) for each in range(len(shape_of(shaped)))]
            cells = math.prod(sizes, start=ONE)
            bound = Fact(-cells + (SIZE_LIMIT - 1), "no memory is that large")
            scope.ranges.append(lambda: [bound])


def define_gpu_id(scope: Scope, op: Op) -> None:
    """An id is in its range and below its size. Asked twice in one kernel, it is the same."""
    kernel = next(
        (p for p in scope.parents[::-1] if p.name == "func.func" or p.name not in KNOWN), op
    )
    axis, (least, most) = op.attributes["dimension"], gpu_range(op, scope.parents)
    if least == most:
        scope.equate(op.result, Poly.of(least))
        return
    me = scope.shared((kernel, op.name, axis), op.result.name, op.result)
    scope.equate(op.result, me)
    why = f"the range of {op.name}"
    scope.learn([Fact(me - least, why), Fact(-me + most, why)])
    if name := SIZE_OF.get(op.name):
        size = scope.shared((kernel, name, axis), f"{name}({axis})", op.result)
        scope.learn([Fact(size - me - 1, f"{op.name} is below {name}")])
