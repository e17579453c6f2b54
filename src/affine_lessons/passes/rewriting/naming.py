"""Makes single ops, with names that the function does not use yet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from affine_lessons.mlir import Applied, Op, Value, fresh_name, types, walk


class Namer:
    def __init__(self, ops: tuple[Op, ...], reserved: Iterable[str] = ()) -> None:
        self.ops, self.reserved = ops, reserved
        self.counts: Counter[str] = Counter()

    @cached_property
    def taken(self) -> set[str]:
        values = [value for op in walk(self.ops) for value in (*op.results, *op.block_arguments)]
        return {*self.reserved, *(value.name.partition("#")[0] for value in values)}

    def fresh(self, wanted: str, type_: str) -> Value:
        self.counts[wanted] += 1
        name = fresh_name("%" + wanted.removeprefix("%"), self.taken, self.counts[wanted])
        self.taken.add(name)
        return Value(name, type_)


def constant(result: Value, number: int, like: Op) -> Op:
    number = types.wrap(number, types.width(result.type) or 64)
    literal = str(bool(number)).lower() if result.type == types.BOOL else str(number)
    attributes = {"literal": literal, "value": number}
    return Op("arith.constant", (), (result,), attributes, location=like.location, place=like.place)


def stem(value: Value) -> str:
    """A start for the name of something derived from this value."""
    return value.name[1:].replace("#", "_")


class OpList:
    """Collects ops that come of `origin`."""

    def __init__(self, names: Namer, origin: Op) -> None:
        self.names, self.origin = names, origin
        self.ops: list[Op] = []

    def add(self, name: str, result: Value, *operands: Value, **attributes: Any) -> Value:
        origin = self.origin
        op = Op(name, operands, (result,), attributes, location=origin.location, place=origin.place)
        self.ops.append(op)
        return result

    def arith(self, name: str, wanted: str, *operands: Value, **attributes: Any) -> Value:
        result = self.names.fresh(wanted, operands[0].type)
        return self.add(f"arith.{name}", result, *operands, **attributes)

    def cast(self, value: Value, result: Value, is_unsigned: bool = False) -> Value:
        """Convert between two integer types."""
        if types.INDEX in (value.type, result.type):
            return self.add(
                "arith.index_castui" if is_unsigned else "arith.index_cast", result, value
            )
        if (types.width(result.type) or 0) < (types.width(value.type) or 0):
            return self.add("arith.trunci", result, value)
        return self.add("arith.extui" if is_unsigned else "arith.extsi", result, value)

    def constant(self, number: int, type_: str) -> Value:
        suffix = "" if type_ == types.INDEX else f"_{type_}"
        result = self.names.fresh(f"c{number}{suffix}", type_)
        self.ops.append(constant(result, number, self.origin))
        return result

    def apply(self, result: Value, applied: Applied) -> Value:
        return self.add("affine.apply", result, *applied.operands, maps=(applied.map,))
