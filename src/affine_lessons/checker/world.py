"""The world outside a function under test: what it hands in, and what it can see."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from typing import Any

from affine_lessons.ir import types
from affine_lessons.ir.ops import Op, Value
from affine_lessons.semantics.machine import Effect
from affine_lessons.semantics.memory import Buffer

DYNAMIC_SIZE = 48  # The size given to each '?' of a memref argument.


def made_up(type_: str, name: str, seed: int) -> Any:
    """A value of this type that depends on nothing but the seed."""
    if bits := types.width(type_):
        return types.wrap(seed, bits)
    if types.is_float(type_):
        return seed % 512 / 4 if seed >= 0 else -(-seed % 512) / 4
    if layout := types.memref(type_):
        shape = tuple(DYNAMIC_SIZE if size is None else size for size in layout.shape)
        element = layout.element
        return Buffer(
            name, shape, initial=lambda at: made_up(element, name, 1 + _mixed(seed, at) % 9)
        )
    return f"<value {seed}>"


def _mixed(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode())


def outside(op: Op, result: Value, count: int) -> Any:
    """The result of a declared function or an unknown op: the same for both sides."""
    seed = _mixed(count, op.results.index(result))
    return made_up(
        result.type, f"<memref {count}>", seed % 11 - 1 if types.width(result.type) else seed
    )


def is_opaque(effect: Effect) -> bool:
    """Might it do more than we recorded: have attributes, run a region, or write to a memref?"""
    return effect.kind == "op" or any(isinstance(value, Buffer) for value in effect.values)


def visible(effects: Sequence[Effect], results: Sequence[Any]) -> list[Effect]:
    """Stores to a local memref count only if it gets out. Its name never counts."""
    effects = [effect for effect in effects if effect.target != "memref.dealloc"]
    handed_out = [*results, *(value for effect in effects for value in effect.values)]
    escaped = dict.fromkeys(
        value for value in handed_out if isinstance(value, Buffer) and value.is_local
    )
    for number, buffer in enumerate(escaped):
        buffer.name = f"<local memref {number} of shape {list(buffer.shape)}>"
    return [e for e in effects if e.kind != "store" or not e.target.is_local or e.target in escaped]
