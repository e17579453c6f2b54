"""The world outside a function under test: the input that it hands in, and how it answers calls."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from affine_lessons.mlir import Op, Value, types
from affine_lessons.program import (
    SIZE_LIMIT,
    SMALL_BITS,
    Buffer,
    Index,
    bits_of,
    displayed,
    layout_of,
    rounded,
    size_above,
)
from affine_lessons.smt import INTEGERS

# A float is drawn as a number of quarters. These numbers stand for the odd ones instead.
ODD_FLOATS = {1001: math.nan, 1002: math.inf, -1002: -math.inf, 1003: -0.0}
MOST_NOTED = 3  # A refutation lists the cells and answers that it used, if they are this few.
SIZES_OF_ANSWERS = range(14, 21)  # For each '?' of a memref that a call returns.
# What memory holds, as the fillings take turns. Ordinary numbers have both signs, and are seldom
# alike. Small ones may serve as subscripts. Wild ones are huge integers, NaNs and infinities.
CONTENTS = ("ordinary", "ordinary", "small", "ordinary", "wild", "small")
SCRAMBLER = 0x9E3779B97F4A7C15  # 2^64 over the golden ratio: it takes near seeds far apart.


def size_name(parameter: Value, axis: int) -> str:
    return f"size {axis} of {parameter}"


def _shape(found: types.MemRef, size_of: Callable[[int], int]) -> Index:
    """The type's shape, with the size of its axis in place of each '?'."""
    return tuple(size_of(k) if fixed is None else fixed for k, fixed in enumerate(found.shape))


def name_of(value: Any) -> str:
    """The same in both versions, whatever they call their own memrefs."""
    if isinstance(value, Buffer) and value.made_by:
        return f"<local memref of shape {list(value.shape)}>"
    return str(displayed(value))


def _position(index: Index, shape: Index) -> int:
    """How many cells come before this one, row by row."""
    return sum(at * math.prod(shape[axis + 1 :]) for axis, at in enumerate(index))


def _subscripts(position: int, shape: Index) -> Index:
    """The inverse. The first subscript may pass its size."""
    rest = list[int]()
    for size in shape[:0:-1]:
        position, at = divmod(position, max(size, 1))
        rest.insert(0, at)
    return (position, *rest) if shape or position else ()


class Overlap(NamedTuple):
    """Two memref arguments in one memory: `second` starts `shift` cells after `first`."""

    first: Value
    second: Value
    shift: int

    def __str__(self) -> str:
        if self.shift:
            return f"{self.second} starts {self.shift} cell(s) after the start of {self.first}"
        same = "are the same memref" if self.is_alike else "start at the same cell"
        return f"{self.first} and {self.second} {same}"

    @property
    def is_alike(self) -> bool:
        """Then they are given the same sizes too."""
        return self.first.type == self.second.type

    def join(self, first: Buffer, second: Buffer) -> None:
        """Give the second the cells of the first. Both lie in memory row by row."""

        def cell_of_first(index: Index) -> Index:
            return _subscripts(_position(index, second.shape) + self.shift, first.shape)

        def name_cell(cell: Index) -> str:
            if (position := _position(cell, first.shape)) < math.prod(first.shape):
                return f"{first}{list(cell)}"
            return f"{second}{list(_subscripts(position - self.shift, second.shape))}"

        second.base, second.layout = first, cell_of_first
        first.name_cell = second.name_cell = name_cell
        second.cells, second.initial = first.cells, first.initial


@dataclass
class World:
    """One input. `numbers` has each integer or float argument, each size and each GPU id."""

    parameters: Sequence[Value]
    index_bits: int
    numbers: dict[str, int]
    filling: int = 0  # Chooses what memory holds,
    cells: Mapping[tuple[int, Index], int] = field(default_factory=dict)  # but for these.
    landmarks: Sequence[int] = ()  # Numbers near which a call's answer may matter.
    overlap: Overlap | None = None
    read: dict[str, Any] = field(default_factory=dict)  # The cells and answers that were used.
    drawn: dict[int, dict[Index, Any]] = field(default_factory=dict)  # Kept, so as to draw once.
    has_grown: bool = False
    gave_large: bool = False  # Some `index` that it handed over does not fit `SMALL_BITS`.

    def but(self, **changes: Any) -> World:
        """A copy that has not been used yet."""
        fresh: dict[str, Any] = {
            "numbers": dict(self.numbers),
            "read": {},
            "drawn": {},
            "gave_large": False,
        }
        return replace(self, **(fresh | changes))

    @property
    def is_small(self) -> bool:
        """Do all the `index` inputs so far fit `SMALL_BITS`?"""
        arguments = {value.name for value in self.parameters}
        others = [number for name, number in self.numbers.items() if name not in arguments]
        return not self.gave_large and INTEGERS.fits(max(others, default=0), SMALL_BITS)

    def is_possible(self) -> bool:
        """Shrinking may make a size negative, or take a GPU id up to the size above it."""
        arguments = {value.name for value in self.parameters}
        return all(
            0 <= number < self.numbers.get(size_above(name) or "", SIZE_LIMIT)
            for name, number in self.numbers.items()
            if name not in arguments
        )

    def arguments(self) -> list[Any]:
        found = {value: self._argument(k, value) for k, value in enumerate(self.parameters)}
        if self.overlap:
            self.overlap.join(found[self.overlap.first], found[self.overlap.second])
        return list(found.values())

    def _size_name(self, value: Value, axis: int) -> str:
        if self.overlap and self.overlap.is_alike and value is self.overlap.second:
            value = self.overlap.first
        return size_name(value, axis)

    def _argument(self, number: int, value: Value) -> Any:
        """A tensor is a `Buffer` too, which is only ever asked for its sizes."""
        if (found := types.shaped(value.type)) is None:
            return self._value(value.type, self.numbers.get(value.name, number))
        shape = _shape(found, lambda axis: self.numbers.get(self._size_name(value, axis), 0))
        drawn = self.drawn.setdefault(number, {})

        def initial(at: Index) -> Any:
            if at not in drawn and (number, at) in self.cells:
                drawn[at] = self._value(found.element, self.cells[number, at])
            elif at not in drawn:
                drawn[at] = self._drawn(found.element, hash((number, self.filling, *at)))
            if len(self.read) <= MOST_NOTED:  # `note` asks too, but this spares building the text.
                self.note(f"{value}{list(at)}", displayed(drawn[at], found.element))
            return drawn[at]

        return Buffer(value.name, shape, initial=initial, layout=layout_of(value.type))

    def _value(self, type_: str, number: int) -> Any:
        """The value of this type that the number stands for."""
        if bits := bits_of(type_, self.index_bits):
            number = types.wrap(number, bits)
            self.gave_large |= type_ == types.INDEX and not INTEGERS.fits(number, SMALL_BITS)
            return number
        if types.is_float(type_):
            return rounded(ODD_FLOATS.get(number, number / 4), type_)
        return f"<value {number}>"

    def _drawn(self, type_: str, seed: int) -> Any:
        seed, contents = (seed * SCRAMBLER >> 40) % 2**64, CONTENTS[self.filling % len(CONTENTS)]
        if contents == "small":
            return self._value(type_, seed % 5)
        if not types.is_float(type_):
            return self._value(type_, seed if contents == "wild" else seed % 199 - 99)
        if contents == "wild" and seed % 2:
            return list(ODD_FLOATS.values())[seed // 2 % len(ODD_FLOATS)]
        return rounded((seed % 1999 - 999) / 97, type_)  # 97ths are inexact, so rounding shows.

    def note(self, what: str, value: object) -> None:
        if len(self.read) <= MOST_NOTED:
            self.read.setdefault(what, value)

    def grow(self, buffer: Buffer, index: Index) -> bool:
        """The original has gone past a '?' of an argument. Make that just large enough."""
        value = next((v for v in self.parameters if v.name == buffer.name), None)
        if (
            not value
            or buffer.made_by
            or buffer.is_freed
            or not (found := types.shaped(value.type))
        ):
            return False
        for axis, at in enumerate(index):
            if found.shape[axis] is None and buffer.shape[axis] <= at < SIZE_LIMIT - 1:
                buffer.shape = (*buffer.shape[:axis], at + 1, *buffer.shape[axis + 1 :])
                name, self.has_grown = self._size_name(value, axis), True
                self.numbers[name] = max(at + 1, self.numbers.get(name, 0))
        return True

    def answer(self, op: Op, operands: Sequence[Any], seed: int, arguments: list[Any]) -> list[Any]:
        """A declared function may return anything, and may write to any memref it is given."""
        for value, buffer in zip(op.operands, operands, strict=True):
            if isinstance(buffer, Buffer) and (found := types.memref(value.type)):
                buffer.cells.clear()
                for each in (buffer, *arguments):
                    if isinstance(each, Buffer) and each.cells is buffer.cells:
                        each.initial = self._filled(found.element, seed)
        return [self._answer(result, seed + k) for k, result in enumerate(op.results)]

    def _filled(self, element: str, seed: int) -> Any:
        return lambda at: self._drawn(element, hash((seed, *at)))

    def _answer(self, result: Value, seed: int) -> Any:
        if found := types.shaped(result.type):
            sizes = SIZES_OF_ANSWERS
            shape = _shape(found, lambda axis: sizes[(seed + self.filling + axis) % len(sizes)])
            name = f"<result {seed % 10_000}>"
            return Buffer(name, shape, initial=self._filled(found.element, seed))
        rng = random.Random(seed + self.filling)
        near = rng.choice(self.landmarks or [0]) + rng.randint(-1, 1)
        return self._value(result.type, rng.choice([rng.randint(-5, 17), rng.randint(0, 9), near]))

    def sizes(self) -> list[tuple[str, int]]:
        """The numbers that a loop might count to."""
        others = [v.name for v in self.parameters if v.type == types.BOOL or types.is_float(v.type)]
        return [(name, number) for name, number in self.numbers.items() if name not in others]

    def inputs(self, with_shapes: bool = False) -> dict[str, Any]:
        """As a student is shown them."""
        found: dict[str, Any] = {}
        for value, given in zip(self.parameters, self.arguments(), strict=True):
            if value.name in self.numbers:
                found[value.name] = displayed(given, value.type)
            elif with_shapes and isinstance(given, Buffer) and "?x" in value.type:
                found[f"shape of {value}"] = list(given.shape)
        return found | self.gpu_numbers()

    def gpu_numbers(self) -> dict[str, int]:
        return {name: n for name, n in self.numbers.items() if name.startswith("gpu.")}
