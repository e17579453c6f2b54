"""After a pass: send uses to their replacements, and drop pure ops that nothing uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from affine_lessons.ir.dialects.syntax import is_pure
from affine_lessons.ir.ops import Block, Module, Op, Value


def with_operands_replaced(op: Op, replaced: Mapping[Value, Value]) -> Op:
    if not replaced or not any(value in replaced for value in op.operands):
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
    return Counter(value for op in module.walk() for value in set(op.operands))


def clean_up(
    module: Module, replaced: Mapping[Value, Value], original: Module, all_dead: bool
) -> Module:
    """Unless `all_dead`, an op that was unused before the pass is the author's, and stays."""
    if replaced:
        module = replace(
            module, ops=_backwards(module.ops, lambda op: with_operands_replaced(op, replaced))
        )
    uses, used_before = count_uses(module), count_uses(original)
    existed = {value for op in original.walk() for value in op.results}

    def unless_dead(op: Op) -> Op | None:
        if not is_pure(op) or any(uses[value] for value in op.results):
            return op
        if not all_dead and op.result in existed and not any(map(used_before.get, op.results)):
            return op
        uses.subtract(set(op.operands))
        return None

    return replace(module, ops=_backwards(module.ops, unless_dead))


def _backwards(ops: Sequence[Op], change: Callable[[Op], Op | None]) -> tuple[Op, ...]:
    """Change or drop each op, the last first, so that a user goes before what it uses."""
    kept = []
    for op in reversed(ops):
        if op.regions:
            regions = [
                tuple(
                    [Block(b.arguments, _backwards(b.ops, change), b.label) for b in region[::-1]][
                        ::-1
                    ]
                )
                for region in op.regions
            ]
            op = replace(op, regions=tuple(regions))
        if changed := change(op):
            kept.append(changed)
    return tuple(kept[::-1])
