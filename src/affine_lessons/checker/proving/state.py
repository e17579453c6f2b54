"""The contents of memory, at a point of a proof."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from affine_lessons.checker.proving.events import Memory, Val, chosen
from affine_lessons.semantics.terms import F, apply

AT_THE_START = "at the start"


class Write(NamedTuple):
    guard: Any
    cell: tuple[Any, ...] | None  # None: every cell.
    value: Val


class Contents(NamedTuple):
    """What a memref held at some moment, of which nothing is known, and the writes since."""

    moment: str = AT_THE_START
    writes: tuple[Write, ...] = ()

    def read(self, memory: Memory, index: Sequence[Any]) -> Val:
        """The value of the last write that ran and hit this cell, or else what was there before."""
        name = f"{memory.name} {self.moment}"
        poison = F.equal(apply(f"{name} is sound", 1, *index), 0)
        if self.moment == AT_THE_START:  # The caller hands in no poison. A new memref is all that.
            poison = not memory.is_argument
        value = Val(apply(name, memory.bits, *index), poison)
        for guard, written, new in self.writes:
            value = chosen(F.all(guard, *map(F.equal, index, written or ())), new, value)
        return value

    def after(self, write: Write) -> Contents:
        return Contents(self.moment, (*self.writes, write))
