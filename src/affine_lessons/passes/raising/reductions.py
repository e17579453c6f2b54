"""`scf.reduce` may combine in any way. `affine.parallel` knows a few ways, each by name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from affine_lessons.mlir import Op, Value, types
from affine_lessons.passes.rewriting import Namer, OpList, stem
from affine_lessons.program import Loop, Scope, word_of
from affine_lessons.simplifier import Refusal

_INTEGER_KINDS = ("addi", "muli", "andi", "ori")
_FLOAT_STARTS = {"addf": "0.0", "mulf": "1.0"}


def reduction_kinds(loop: Loop, scope: Scope) -> tuple[str, ...]:
    kinds, results = [], loop.op.results
    for result, start, (block,) in zip(
        results, loop.initial, loop.op.body.ops[-1].regions, strict=False
    ):
        op, end = block.ops[0], block.ops[-1]
        kind = word_of(op) or op.name.removeprefix("arith.")
        is_plain = len(block.ops) == 2 and end.operands == op.results
        is_named = kind in _INTEGER_KINDS or kind in _FLOAT_STARTS
        if not (
            is_plain
            and is_named
            and set(op.operands) == set(block.arguments)
            and types.is_scalar(result.type)
        ):
            raise Refusal(f"{result} is reduced in a way that affine.parallel has no name for")
        if result.type == types.INDEX and scope.index_bits > 64:
            raise Refusal(f"affine.parallel would reduce {result} as an i64, and index is wider")
        if kind in _FLOAT_STARTS and str(scope.roles.constants.get(start)) != _FLOAT_STARTS[kind]:
            raise Refusal(
                f"affine.parallel starts {kind} at {_FLOAT_STARTS[kind]}, "
                f"and bringing in {start} afterwards would round differently"
            )
        kinds.append(kind)
    return tuple(kinds)


def combine_with_start(loop: Op, starts: Sequence[Value], names: Namer) -> list[Op]:
    """affine.parallel starts from the identity, and reduces no `index`: use i64 for that."""
    inside, after = OpList(names, loop), OpList(names, loop)
    end = loop.body.ops[-1]
    parts, totals = list(end.operands), list(loop.results)
    for number, kind in enumerate(loop.attributes["reductions"]):
        result = loop.results[number]
        if kind in _FLOAT_STARTS:
            continue
        is_index = result.type == types.INDEX
        total = totals[number] = names.fresh(
            f"{stem(result)}_total", "i64" if is_index else result.type
        )
        if is_index:
            parts[number] = inside.add(
                "arith.index_cast", names.fresh("part", "i64"), parts[number]
            )
            total = after.add("arith.index_cast", names.fresh("total", types.INDEX), total)
        after.add(f"arith.{kind}", result, starts[number], total)
    body = replace(
        loop.body, ops=(*loop.body.ops[:-1], *inside.ops, replace(end, operands=tuple(parts)))
    )
    return [replace(loop, results=tuple(totals), regions=((body,),)), *after.ops]
