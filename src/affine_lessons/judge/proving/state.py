"""The contents of memory, at a point of a proof."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from affine_lessons.judge.proving.events import Memory, Val, chosen
from affine_lessons.smt import F, apply

AT_THE_START = "at the start"


class Write(NamedTuple):
    guard: Any
    cell: tuple[Any, ...] | None  # None: every cell.
    value: Val
    through: Memory | None = None  # Another memref, which may or may not overlap this one.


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
        for guard, written, new, through in self.writes:
            if through is None:
                value = chosen(F.all(guard, *map(F.equal, index, written or ())), new, value)
                continue
            here, there = _address(memory, index), _address(through, written or ())
            if through.shared_as == memory.shared_as:
                value = chosen(F.all(guard, F.equal(here, there)), new, value)
            else:
                value = chosen(guard, _blend(memory, [Val(here), Val(there), value, new]), value)
        return value

    def after(self, write: Write) -> Contents:
        return Contents(self.moment, (*self.writes, write))


def _address(memory: Memory, index: Sequence[Any]) -> Any:
    return apply(f"address in {memory.name}", 64, *index)


def _blend(memory: Memory, parts: Sequence[Val]) -> Val:
    """A write of another type may change some bytes of a cell. How it does is not known."""
    terms = [x for val in parts for x in (val.term, F.choose(val.poison, 0, -1))]
    poison = F.equal(apply(f"blend in {memory.name} is sound", 1, *terms), 0)
    return Val(apply(f"blend in {memory.name}", memory.bits, *terms), poison)
