"""Prints programs as MLIR 22 text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from affine_lessons.expr import STRING
from affine_lessons.mlir.dialects import syntax_of
from affine_lessons.mlir.dialects.affine import needs_plain_names
from affine_lessons.mlir.dialects.writer import Writer
from affine_lessons.mlir.ops import Module, Op, show, walk

MAP_ALIAS = re.compile(r"#[\w$.\-]+")


def print_ops(ops: Sequence[Op], outline: bool = False) -> str:
    """An outline shows each region as `{ ... }`, and each map in full."""
    writer = Writer(_write_op, outline)
    if not outline:
        writer.ungrouped = cache(lambda: {v for op in walk(ops) for v in needs_plain_names(op)})
    return "\n".join([_write_op(writer, op) for op in ops])


@show.register
def print_op(op: Op) -> str:
    return print_ops([op])


@show.register
def print_module(module: Module) -> str:
    body = print_ops(module.ops)
    if written := dict(module.spellings):  # Put aliases back into types, but not inside strings.
        pattern = "|".join([STRING, *map(re.escape, written)])
        body = re.sub(pattern, lambda match: written.get(match[0], match[0]), body)
    used = set(MAP_ALIAS.findall(" ".join([body, *(alias.text for alias in module.aliases)])))
    kept = [alias for alias in module.aliases if alias.name in used or not alias.is_used_map]
    above = [f"{alias.name} = {alias.text}" for alias in kept if not alias.trails]
    below = [f"{alias.name} = {alias.text}" for alias in kept if alias.trails]
    return "\n".join(part for part in [*above, body, *below, module.metadata] if part)


def _write_op(writer: Writer, op: Op) -> str:
    if op.regions:
        # Names in the op's header, such as a loop counter, end with the op.
        writer.open_scope()
        text = syntax_of(op).write(writer, op)
        writer.close_scope()
    else:
        text = syntax_of(op).write(writer, op)
    if op.results:
        text = f"{writer.define_results(op.results)} = {text}"
    return f"{text} {op.location}" if op.location else text
