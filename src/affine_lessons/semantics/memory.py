"""Memrefs at run time, and how Python values become a function's arguments and back."""

from __future__ import annotations

import itertools
import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from affine_lessons.ir import types
from affine_lessons.ir.errors import Error, LimitReached, Undefined
from affine_lessons.ir.ops import Value
from affine_lessons.semantics.scalars import Poison, rounded

Index = tuple[int, ...]
LARGEST_LISTING = 1_000_000


@dataclass(eq=False, repr=False)
class Buffer:
    """A memref. Only cells that were written are kept, so a huge allocation costs nothing."""

    name: str
    shape: Index
    cells: dict[Index, Any] = field(default_factory=dict)
    initial: Callable[[Index], Any] | None = None  # What the other cells hold, if anything.
    is_local: bool = False

    def _check(self, index: Index) -> None:
        for position, size in zip(index, self.shape, strict=True):
            if not 0 <= position < size:
                raise Undefined(f"{self.name}{list(index)} is outside its shape {list(self.shape)}")

    def load(self, index: Index) -> Any:
        if index in self.cells:
            return self.cells[index]
        self._check(index)
        if self.initial:
            return self.initial(index)
        return Poison(Undefined(f"{self.name}{list(index)} is read before it is written"))

    def store(self, index: Index, value: Any) -> None:
        if index not in self.cells:
            self._check(index)
        self.cells[index] = value

    def tolist(self) -> Any:
        """The contents as nested lists, with None where nothing was written."""
        if math.prod(max(size, 1) for size in self.shape) > LARGEST_LISTING:
            raise LimitReached(f"{self.name} has more than {LARGEST_LISTING:,} cells to list")
        loaded = map(self.load, itertools.product(*map(range, self.shape)))
        rows: list[Any] = [None if isinstance(cell, Poison) else cell for cell in loaded]
        for axis in reversed(range(len(self.shape))):
            size, count = self.shape[axis], math.prod(self.shape[:axis])
            rows = [rows[k * size : (k + 1) * size] for k in range(count)]
        return rows[0]

    def __repr__(self) -> str:
        return self.name


def import_argument(given: Any, parameter: Value) -> Any:
    if isinstance(given, Buffer):
        return given
    given = given.tolist() if hasattr(given, "tolist") else given
    layout = types.memref(parameter.type)
    if layout is None:
        return _import_scalar(given, parameter.type, parameter.name)
    rows: dict[Index, Any] = {(): given}
    shape = []
    for wanted in layout.shape:
        sizes = {len(row) if isinstance(row, list | tuple) else -1 for row in rows.values()}
        size = sizes.pop() if sizes else wanted or 0
        if sizes or size < 0 or wanted not in (None, size):
            raise Error(f"{parameter} is a {parameter.type}: give nested lists of that shape")
        shape.append(size)
        rows = {(*index, k): item for index, row in rows.items() for k, item in enumerate(row)}
    cells = {at: _import_scalar(item, layout.element, parameter.name) for at, item in rows.items()}
    return Buffer(parameter.name, tuple(shape), cells)


def _import_scalar(given: Any, type_: str, name: str) -> int | float:
    if types.is_float(type_) and isinstance(given, numbers.Real):
        return rounded(given, type_)  # type: ignore[arg-type]
    bits = types.width(type_)
    if bits and isinstance(given, int):
        if not -(1 << bits - 1) <= given < 1 << bits - (type_ == types.INDEX):
            raise Error(f"{given} does not fit {name}, which is {type_}")
        return types.wrap(given, bits)
    raise Error(f"{name} is {type_}, which {str(given)[:40]} is not")


def export(value: Any, type_: str) -> Any:
    """An i1 reads better as True or False than as -1 or 0."""
    return bool(value) if type_ == types.BOOL and isinstance(value, int) else value
