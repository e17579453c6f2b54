"""When two ops are the same. They are compared by their fields, never by how they print."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

from affine_lessons.expr import RECENT, AffineMap
from affine_lessons.mlir import Block, Op, Value, attributes, types, types_of, walk

CONSTANTS = ("arith.constant", "index.constant")


@lru_cache(RECENT)
def signature(op: Op) -> str:
    """All that an op holds but for its operands, its regions, its values' names and its location.

    Two ops with one signature, given the same operands in the same order, and the same regions,
    do the same. Every field counts unless it is named here as a mere spelling.
    """

    def spelled(text: str) -> str:
        return types.plain(attributes.expand(text, op.aliases))

    def plain(field: Any) -> object:
        if isinstance(field, AffineMap):
            return field.renamed()
        if isinstance(field, Value):  # A function's argument or result.
            return spelled(field.type), spelled(field.note)
        if isinstance(field, tuple | frozenset):
            return list(map(plain, field if isinstance(field, tuple) else sorted(field)))
        return spelled(field) if isinstance(field, str) else field

    if "pieces" in op.attributes:
        return f"{len(op.results)} = {spelled(_with_numbered_holes(op))}"
    fields = {"flags": frozenset(), **op.attributes, "extra": op.extra}
    if (number := fields.get("value")) is not None and repr(number) != "nan":
        fields |= {"literal": "", "is_typed": False}  # A NaN has bits that only its literal tells.
    kinds = [tuple(types_of(each)) for each in (op.operands, op.results)]
    return repr(
        [op.name, plain(tuple(kinds)), *((key, plain(fields[key])) for key in sorted(fields))]
    )


def _with_numbered_holes(op: Op) -> str:
    """An op in a syntax that we do not know is its text, and which value goes where in it."""
    defined = list(dict.fromkeys(x for x in op.attributes["pieces"] if isinstance(x, Value)))

    def written(piece: Any) -> str:
        if isinstance(piece, Value):
            return f"%defined{defined.index(piece)}"
        return piece if isinstance(piece, str) else f"%{piece[0]}{piece[1]}"

    return " ".join(map(written, op.attributes["pieces"]))


def fingerprint(op: Op, only: Collection[Block] | None = None) -> list[object]:
    """An op and all that is inside it, with its values numbered in place of their names.

    So two ops with one fingerprint do the same. `only` leaves out all blocks but these.
    """
    # Where a constant stands makes no difference.
    names: dict[Value, object] = {x.result: signature(x) for x in walk([op]) if x.name in CONSTANTS}

    root = op

    def parts(op: Op) -> Iterator[object]:
        if op.name in CONSTANTS:
            return
        yield (
            "" if op is root and op.name == "func.func" else signature(op)
        )  # A function may be renamed.
        yield [names.setdefault(value, len(names)) for value in op.operands]
        for number, region in enumerate(op.regions):
            for block in (block for block in region if only is None or block in only):
                yield number, block.label if len(region) > 1 else "", types_of(block.arguments)
                yield [names.setdefault(v, len(names)) for v in block.arguments]
                yield [types.plain(attributes.expand(v.note, op.aliases)) for v in block.arguments]
                for inner in block.ops:
                    yield from parts(inner)
                yield "end of block"
        yield [names.setdefault(value, len(names)) for value in op.results]

    return list(parts(op))
