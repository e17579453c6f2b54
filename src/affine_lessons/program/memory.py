"""Memrefs at run time, and how Python values become a function's arguments and back."""

from __future__ import annotations

import itertools
import math
import numbers
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from affine_lessons.expr import (
    AffineMap,
    Error,
    LimitReached,
    Undefined,
    as_function,
    shown,
    wrong_type,
)
from affine_lessons.mlir import Value, types
from affine_lessons.program.floats import rounded

Index = tuple[int, ...]
LARGEST_LISTING = 1_000_000  # Cells.


class Poison(NamedTuple):
    """A value without a meaning. It spreads through arithmetic, and is an error once observed."""

    error: Error


@dataclass(eq=False, repr=False)
class Buffer:
    """A memref. Only cells that were written are kept, so a huge allocation costs nothing."""

    name: str
    shape: Index
    cells: dict[Index, Any] = field(default_factory=dict)
    initial: Callable[[Index], Any] | None = None  # What the other cells hold, if anything.
    made_by: str = ""  # The op that allocated it, unless it came from outside.
    layout: Callable[[Index], Index] | None = None  # Two subscripts may then name one cell.
    is_freed: bool = False
    base: Buffer | None = None  # The memref whose cells these are, if they are another's.
    name_cell: Callable[[Index], str] | None = None  # For memrefs that share their cells.

    def cell(self, index: Index) -> Index:
        """The cell that these subscripts name."""
        if self.is_freed:
            raise Undefined(f"{self.name} is used after it is freed")
        if min(index, default=0) < 0 or not all(map(operator.lt, index, self.shape)):
            raise Undefined(f"{self.name}{list(index)} is outside its shape {list(self.shape)}")
        return self.layout(index) if self.layout else index

    def held(self, cell: Index) -> Any:
        if cell in self.cells:
            return self.cells[cell]
        if self.initial:
            return self.initial(cell)
        return Poison(Undefined(f"{self.name}{list(cell)} is read before it is written"))

    def tolist(self) -> Any:
        """The contents as nested lists, with None where nothing was written."""
        if math.prod(max(size, 1) for size in self.shape) > LARGEST_LISTING:
            raise LimitReached(f"{self.name} has more than {LARGEST_LISTING:,} cells to list")
        cells = itertools.product(*map(range, self.shape))
        loaded = map(self.held, map(self.layout, cells) if self.layout else cells)
        rows: list[Any] = [None if isinstance(cell, Poison) else cell for cell in loaded]
        for axis in reversed(range(len(self.shape))):
            size, count = self.shape[axis], math.prod(self.shape[:axis])
            rows = [rows[k * size : (k + 1) * size] for k in range(count)]
        return rows[0]

    def __repr__(self) -> str:
        return self.name


def layout_of(type_: str) -> Callable[[Index], Index] | None:
    """From subscripts to a cell. Whoever picks a '?' stride is taken to keep the cells apart."""
    found = types.memref(type_)
    match found and found.layout:
        case None:
            return None
        case types.Strided(strides):
            steps = [stride for stride in strides if stride is not None]
            return None if None in strides else lambda at: (sum(map(operator.mul, at, steps)),)
        case AffineMap(dims, symbols, results):
            place = as_function(results, (*dims, *symbols))
            far_apart = [2 ** (64 * k) for k in range(1, len(symbols) + 1)]
            return lambda at: tuple(place([*at, *far_apart]))
    raise Error(f"the interpreter does not know the layout of {type_}")


def import_argument(given: Any, parameter: Value) -> Any:
    """A number as its type holds it, or nested lists as a `Buffer`."""
    if isinstance(given, Buffer):
        return given
    given = given.tolist() if hasattr(given, "tolist") else given
    found = types.memref(parameter.type)
    if found is None:
        return _import_scalar(given, parameter.type, parameter.name)
    rows: dict[Index, Any] = {(): given}
    shape = []
    for wanted in found.shape:  # Open one level of lists. All on a level must be equally long.
        sizes = {len(row) if isinstance(row, list | tuple) else -1 for row in rows.values()}
        size = sizes.pop() if sizes else wanted or 0
        if sizes or size < 0 or wanted not in (None, size):
            raise Error(f"{parameter} is a {parameter.type}: give nested lists of that shape")
        shape.append(size)
        rows = {(*index, k): item for index, row in rows.items() for k, item in enumerate(row)}
    buffer = Buffer(parameter.name, tuple(shape), layout=layout_of(parameter.type))
    for at, item in rows.items():
        number = _import_scalar(item, found.element, parameter.name)
        if repr(buffer.cells.setdefault(buffer.cell(at), number)) != repr(number):
            raise Error(f"by its layout, {parameter}{list(at)} is a cell given another value too")
    return buffer


def _import_scalar(given: Any, type_: str, name: str) -> int | float:
    if types.is_float(type_) and isinstance(given, numbers.Real):
        return rounded(given if isinstance(given, int) else float(given), type_)
    bits = types.width(type_)
    if bits and isinstance(given, int):
        low, high = types.literal_range(type_)
        if not low <= given <= high:
            raise Error(f"{shown(given)} does not fit {name}, which is {type_}")
        return types.wrap(given, bits)
    raise wrong_type(f"{'an integer' if bits else 'a number'} for {name}, which is {type_}", given)


def export(value: Any, type_: str) -> Any:
    """An i1 reads better as True or False than as -1 or 0."""
    return bool(value) if type_ == types.BOOL and isinstance(value, int) else value
