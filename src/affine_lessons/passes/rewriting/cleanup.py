"""After a pass: send uses to their replacements, and drop pure ops that nothing uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from affine_lessons.mlir import Block, Module, Op, Value, is_pure

Holder = TypeVar("Holder", Module, Block)


def with_operands_replaced(op: Op, replaced: Mapping[Value, Value]) -> Op:
    if not replaced or replaced.keys().isdisjoint(op.operands):
        return op
    return replace(op, operands=tuple(_final(value, replaced) for value in op.operands))


def _final(value: Value, replaced: Mapping[Value, Value]) -> Value:
    for _ in replaced:  # Bounded, since values can go round in a circle inside an unknown op.
        if value not in replaced:
            break
        value = replaced[value]
    return value


def count_uses(module: Module) -> Counter[Value]:
    """For each value, how many ops use it."""
    ops = module.walk()
    return Counter([value for op in ops for value in set(op.operands)] + list(used_early(ops)))


def used_early(ops: Sequence[Op]) -> set[Value]:
    """A new name in an unknown op may be its region's argument, or a value of a later block."""
    blocks = [block for op in ops for region in op.regions for block in region[1:]]
    pieces = [piece for op in ops for piece in op.attributes.get("pieces", ())] if blocks else []
    names = {piece.name for piece in pieces if isinstance(piece, Value)}
    return {v for block in blocks for op in block.ops for v in op.results if v.name in names}


def clean_up(
    module: Module, replaced: Mapping[Value, Value], original: Module, all_dead: bool
) -> Module:
    """Unless `all_dead`, an op that was unused before the pass is the author's, and stays."""
    if replaced:
        module = _changed(module, lambda op: with_operands_replaced(op, replaced))
    uses = count_uses(module)
    before = [] if all_dead else original.walk()
    existed = {value for op in before for value in op.results}
    used_before = {value for op in before for value in op.operands} | used_early(before)

    def unless_dead(op: Op) -> Op | None:
        if not is_pure(op) or any(map(uses.get, op.results)):
            return op
        if op.result in existed and used_before.isdisjoint(op.results):
            return op
        uses.subtract(set(op.operands))
        return None

    return _changed(module, unless_dead)


def _changed(holder: Holder, change: Callable[[Op], Op | None]) -> Holder:
    """Change or drop each op, the last first, so that a user goes before what it uses.

    What has no change in it stays the same object.
    """
    kept = []
    for op in reversed(holder.ops):
        if op.regions:
            backwards = [[_changed(block, change) for block in each[::-1]] for each in op.regions]
            regions = tuple(tuple(blocks[::-1]) for blocks in backwards)
            op = op if regions == op.regions else replace(op, regions=regions)
        if changed := change(op):
            kept.append(changed)
    ops = tuple(kept[::-1])
    return holder if ops == holder.ops else replace(holder, ops=ops)
