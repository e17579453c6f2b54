"""The world outside a function under test: the input that it hands in, and how it answers calls."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from affine_lessons.ir import types
from affine_lessons.ir.ops import Op, Value
from affine_lessons.semantics.floats import rounded
from affine_lessons.semantics.machine import shown
from affine_lessons.semantics.memory import Buffer, Index, layout_of

# A float is drawn as a number of quarters. These numbers stand for the odd ones instead.
ODD_FLOATS = {1001: math.nan, 1002: math.inf, -1002: -math.inf, 1003: -0.0}
MOST_NOTED = 3  # A refutation lists the cells and answers that it used, if they are this few.
SIZE_OF_AN_ANSWER = 14  # The least, for each '?' of a memref that a call returns.


def shaped(value: Value) -> types.MemRef | None:
    """The shape and element of a memref or a tensor. A tensor is only ever asked for its sizes."""
    return types.memref(value.type.replace("tensor", "memref", 1))


def size_name(parameter: Value, axis: int) -> str:
    return f"size {axis} of {parameter}"


def number_of(type_: str, number: int) -> Any:
    if bits := types.width(type_):
        return types.wrap(number, bits)
    if types.is_float(type_):
        return rounded(ODD_FLOATS.get(number, number / 4), type_)
    return f"<value {number}>"


def name_of(value: Any) -> str:
    """The same in both versions, whatever they call their own memrefs."""
    if isinstance(value, Buffer) and value.made_by:
        return f"<local memref of shape {list(value.shape)}>"
    return str(shown(value))


@dataclass
class World:
    """One input. `numbers` has each integer or float argument, each size and each GPU id."""

    parameters: Sequence[Value]
    numbers: dict[str, int]
    filling: int = 0  # Chooses what memory holds,
    cells: Mapping[tuple[int, Index], int] = field(default_factory=dict)  # but for these.
    landmarks: Sequence[int] = ()  # Numbers near which a call's answer may matter.
    read: dict[str, Any] = field(default_factory=dict)  # The cells and answers that were used.
    drawn: dict[int, dict[Index, Any]] = field(default_factory=dict)  # Kept, so as to draw once.
    has_grown: bool = False

    def arguments(self) -> list[Any]:
        return [self._argument(k, value) for k, value in enumerate(self.parameters)]

    def _argument(self, number: int, value: Value) -> Any:
        if (found := shaped(value)) is None:
            return number_of(value.type, self.numbers.get(value.name, number))
        sizes = [self.numbers.get(size_name(value, k), 0) for k in range(len(found.shape))]
        shape = tuple(
            n if fixed is None else fixed for n, fixed in zip(sizes, found.shape, strict=True)
        )

        drawn = self.drawn.setdefault(number, {})

        def initial(at: Index) -> Any:
            if at not in drawn:
                given, seed = self.cells.get((number, at)), hash((number, self.filling, *at))
                is_free = given is None
                drawn[at] = (
                    self._drawn(found.element, seed)
                    if is_free
                    else number_of(found.element, given or 0)
                )
            if len(self.read) <= MOST_NOTED:
                self.note(f"{value}{list(at)}", shown(drawn[at], found.element))
            return drawn[at]

        return Buffer(value.name, shape, initial=initial, layout=layout_of(value.type))

    def _drawn(self, type_: str, seed: int) -> Any:
        """Mostly of both signs, and seldom alike. At times fit for subscripts, or huge, or odd."""
        seed = (seed * 0x9E3779B97F4A7C15 >> 40) % 2**64
        if self.filling % 3 == 2:
            return number_of(type_, seed % 5)
        if types.is_float(type_) and self.filling % 6 == 4 and seed % 2:
            return list(ODD_FLOATS.values())[seed // 2 % len(ODD_FLOATS)]
        if types.is_float(type_):
            return rounded((seed % 1999 - 999) / 97, type_)
        return number_of(type_, seed if self.filling % 6 == 4 else seed % 199 - 99)

    def note(self, what: str, value: object) -> None:
        if len(self.read) <= MOST_NOTED:
            self.read.setdefault(what, value)

    def grow(self, buffer: Buffer, index: Index) -> bool:
        """The original has gone past a '?' of an argument. Make that just large enough."""
        value = next((v for v in self.parameters if v.name == buffer.name), None)
        if not value or buffer.made_by or buffer.is_freed or not (found := shaped(value)):
            return False
        for axis, at in enumerate(index):
            if found.shape[axis] is None and at >= buffer.shape[axis]:
                buffer.shape = (*buffer.shape[:axis], at + 1, *buffer.shape[axis + 1 :])
                self.numbers[size_name(value, axis)], self.has_grown = at + 1, True
        return True

    def answer(self, op: Op, operands: Sequence[Any], seed: int) -> list[Any]:
        """A declared function may return anything, and may write to any memref it is given."""
        for value, buffer in zip(op.operands, operands, strict=True):
            if isinstance(buffer, Buffer) and (found := types.memref(value.type)):
                buffer.cells, buffer.initial = {}, self._filled(found.element, seed)
        return [self._answer(result, seed + k) for k, result in enumerate(op.results)]

    def _filled(self, element: str, seed: int) -> Any:
        return lambda at: self._drawn(element, hash((seed, *at)))

    def _answer(self, result: Value, seed: int) -> Any:
        if found := shaped(result):
            sizes = [
                SIZE_OF_AN_ANSWER + (seed + self.filling + k) % 7 for k in range(len(found.shape))
            ]
            shape = tuple(
                n if fixed is None else fixed for n, fixed in zip(sizes, found.shape, strict=True)
            )
            return Buffer(
                f"<result {seed % 10_000}>", shape, initial=self._filled(found.element, seed)
            )
        rng = random.Random(seed + self.filling)
        near = rng.choice(self.landmarks or [0]) + rng.randint(-1, 1)
        return number_of(result.type, rng.choice([rng.randint(-5, 17), rng.randint(0, 9), near]))

    def sizes(self) -> list[tuple[str, int]]:
        """The numbers that a loop might count to."""
        others = [v.name for v in self.parameters if v.type == types.BOOL or types.is_float(v.type)]
        return [(name, number) for name, number in self.numbers.items() if name not in others]

    def inputs(self, with_shapes: bool = False) -> dict[str, Any]:
        """As a student is shown them."""
        found: dict[str, Any] = {}
        for value, given in zip(self.parameters, self.arguments(), strict=True):
            if value.name in self.numbers:
                found[value.name] = shown(given, value.type)
            elif with_shapes and isinstance(given, Buffer) and "?x" in value.type:
                found[f"shape of {value}"] = list(given.shape)
        return found | {name: n for name, n in self.numbers.items() if name.startswith("gpu.")}
