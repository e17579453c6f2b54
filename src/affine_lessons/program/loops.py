"""One shape for every loop that counts: `scf.for`, `parallel`, `forall`, and the affine ones."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

from affine_lessons.expr import Const, Error, Expr
from affine_lessons.mlir import REDUCTIONS, Block, Op, Value, applied_maps, plain_operands, types
from affine_lessons.program.refs import Ref, over_values
from affine_lessons.program.rows import bits_of

RECENT_LOOPS = 128  # Few, since each one that is remembered keeps its whole body alive.
PARALLEL = ("scf.parallel", "scf.forall", "affine.parallel")
LOOPS = ("scf.for", "affine.for", *PARALLEL)
# For each op that may reduce, the x with `x op y = y` for every y.
_STARTS = {"addi": 0, "muli": 1, "andi": -1, "ori": 0, "xori": 0, "maxui": 0, "minui": -1}
_FLOAT_STARTS = {"addf": 0.0, "mulf": 1.0, "maximumf": -math.inf, "minimumf": math.inf}
_FLOAT_STARTS |= {"maxnumf": math.nan, "minnumf": math.nan}
_IDENTITIES = {f"arith.{word}": start for word, start in (_STARTS | _FLOAT_STARTS).items()}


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

    @property
    def shares_tensors(self) -> bool:
        """Tensors are not modelled, so what such a loop gives is not known."""
        return self.op.name == "scf.forall" and bool(self.op.results)


@lru_cache(RECENT_LOOPS)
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
        # Only a `forall` has bounds that are numbers. None stands for the next operand.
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


class Reduction(NamedTuple):
    """How a parallel loop combines its total so far with one trip's part."""

    block: Block  # It takes the two, and yields the new total.
    kind: str | None  # The op's name, if the block is one op that takes its operands in any order.
    start: float | None  # The total of no parts, if the kind is known.

    @property
    def is_exact(self) -> bool:
        """Is the total the same however the parts are grouped? Floats round, so theirs is not."""
        return isinstance(self.start, int)


def reductions(loop: Loop, index_bits: int = 64) -> list[Reduction]:
    """One for each result of an `scf.parallel` or an `affine.parallel`."""
    if loop.op.name == "affine.parallel":
        blocks = list(map(_named_reduction, loop.op.attributes["reductions"], loop.op.results))
    elif loop.op.name == "scf.parallel":
        blocks = [region[0] for region in loop.op.body.ops[-1].regions]
    else:
        return []
    return [_reduction(block, index_bits) for block in blocks]


def _reduction(block: Block, index_bits: int) -> Reduction:
    match block.ops:
        case op, end if end.operands == op.results and set(op.operands) == set(block.arguments):
            bits = bits_of(block.arguments[0].type, index_bits)
            low, high = types.signed_range(bits or 1)
            start = {**_IDENTITIES, "arith.maxsi": low, "arith.minsi": high}.get(op.name)
            if isinstance(start, int):  # The 1 of an i1 is -1. No op computes on an si32.
                start = types.wrap(start, bits) if bits else None
            # With a flag such as `nsw`, one order may give poison where another does not.
            if start is not None and not op.attributes.get("flags"):
                return Reduction(block, op.name, start)
    return Reduction(block, None, None)


def _named_reduction(kind: str, result: Value) -> Block:
    if kind == "assign":
        raise Error("which trip wins in the reduction 'assign' is not defined")
    a, b, total = (Value(name, result.type) for name in ("%a", "%b", "%total"))
    combine = Op(f"arith.{REDUCTIONS[kind]}", (a, b), (total,))
    return Block((a, b), (combine, Op("scf.reduce.return", (total,))))
