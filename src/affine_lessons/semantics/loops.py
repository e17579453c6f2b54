"""One shape for every loop that counts: `scf.for`, `parallel`, `forall`, and the affine ones."""

from __future__ import annotations

from typing import NamedTuple

from affine_lessons.ir.expr import Const, Expr
from affine_lessons.ir.ops import Op, Value, applied_maps, plain_operands
from affine_lessons.ir.refs import Ref, over_values

PARALLEL = ("scf.parallel", "scf.forall", "affine.parallel")
LOOPS = ("scf.for", "affine.for", *PARALLEL)


class Axis(NamedTuple):
    """The counter starts at the largest of `lowers`, and goes on while it is below all `uppers`.

    The loop is undefined unless the step is positive, and the counter's last step fits its type.
    """

    counter: Value
    lowers: tuple[Expr, ...]
    uppers: tuple[Expr, ...]
    step: Expr


class Loop(NamedTuple):
    op: Op
    axes: tuple[Axis, ...]
    initial: tuple[Value, ...]  # What the carried values, reductions or shared tensors start from.
    is_parallel: bool  # Its trips run in any order. Two may not share a cell that one writes.
    is_unsigned: bool  # Its bounds and step are read without a sign.

    @property
    def carried(self) -> tuple[Value, ...]:
        return self.op.body.arguments[len(self.axes) :]


def loop_of(op: Op) -> Loop | None:
    """The op as a `Loop`, with its bounds as expressions over values; or None if it is no loop."""
    if op.name not in LOOPS:
        return None
    bounds: list[tuple[Expr, ...]]  # All the lower ones, all the upper ones, then the steps.
    if "maps" in op.attributes:
        bounds = [tuple(over_values(applied)) for applied in applied_maps(op)]
        bounds += [(Const(step),) for step in op.attributes["steps"]]
        initial = plain_operands(op)
    else:
        count = 1 if op.name == "scf.for" else len(op.body.arguments)
        fixed, operands = op.attributes.get("bounds", [None] * 3 * count), iter(op.operands)
        bounds = [(Ref(next(operands)) if bound is None else Const(bound),) for bound in fixed]
        initial = tuple(operands)
    count = len(bounds) // 3
    axes = tuple(
        Axis(op.body.arguments[k], bounds[k], bounds[count + k], bounds[2 * count + k][0])
        for k in range(count)
    )
    return Loop(op, axes, initial, op.name in PARALLEL, op.attributes.get("unsigned", False))
