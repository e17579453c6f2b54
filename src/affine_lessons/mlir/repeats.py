"""Most lines of a program repeat an earlier one but for their names, and are not read twice.

This only saves time. Whenever anything is unusual, the line is read in the ordinary way.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from affine_lessons.expr import SUFFIX, Place
from affine_lessons.mlir.dialects import KNOWN
from affine_lessons.mlir.dialects.reader import Reader
from affine_lessons.mlir.ops import Op, Value

LONGEST_LINE = 400
_NAMES = re.compile(rf"(%{SUFFIX})", re.ASCII)


class _Model(NamedTuple):
    """A line that was read in full, from which others of its shape are copied."""

    op: Op
    operands: list[tuple[int, str]]  # For each: which of the line's names it is, and its type.
    result: str  # Its type, if there is one.


class Repeats:
    def __init__(self, read_op: Callable[[Reader], Op]) -> None:
        self.read_op = read_op
        self.models: dict[tuple[object, ...], _Model] = {}

    def read(self, reader: Reader) -> Op:
        start = reader.start
        end = reader.text.find("\n", start, min(start + LONGEST_LINE, reader.stop))
        if end < 0 or reader.text[end - 1] == "{":
            return self.read_op(reader)
        parts = _NAMES.split(reader.text[start:end])
        names = parts[1::2]
        # Where a name occurs twice matters: `%a[%i, %i]` has a map of one dim.
        shape = (reader.unknown_depth > 0, *parts[::2], *map(names.index, names))
        if (model := self.models.get(shape)) and (op := _like(model, names, reader, end)):
            return op
        op = self.read_op(reader)
        is_whole_line = reader.passed_end == end and not op.regions and not op.location
        # A bare `return` may find its operands in the next line. A quoted op ends with its type.
        if is_whole_line and (names or reader.text[start] == '"') and _is_plain(op, names):
            operands = [(names.index(value.name), value.type) for value in op.operands]
            self.models[shape] = _Model(op, operands, op.result.type if op.results else "")
        return op


def _is_plain(op: Op, names: list[str]) -> bool:
    """Are the names all that varies? After `scf.condition(%c)`, a name may start more of it."""
    if op.name not in KNOWN or op.name == "scf.condition" or len(op.results) > 1:
        return False
    own = {value.name for value in op.results + op.operands}
    return own == set(names) and "%" not in op.extra + op.attributes.get("callee", "")


def _like(model: _Model, names: list[str], reader: Reader, end: int) -> Op | None:
    """The model's op with these names, if each is in scope with the model's type."""
    operands = []
    for number, type_ in model.operands:
        value = reader.visible.get(names[number])
        if value is None or value.type != type_:
            return None
        operands.append(value)
    start, old = reader.start, model.op
    reader.jump(end)
    if reader.token[:1] not in '%}"' and reader.token not in KNOWN and reader.token != "return":
        reader.jump(start)  # The op may go on in the next line.
        return None
    place = Place(reader.source, start)
    results = (reader.define(Value(names[0], model.result), start),) if model.result else ()
    return Op(
        old.name, tuple(operands), results, old.attributes, (), old.extra, "", place, old.aliases
    )
