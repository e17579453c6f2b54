"""Models of the formulas for the value that an uplifted `scf.while` returns.

The loop is `i = lb; while i < ub: i += step`. Integers are unbounded unless `bits` gives a width.
Sums and products may wrap at any point with the same result, so the models wrap only before a
division or a comparison, and at the end.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

from affine_lessons.expr import Undefined
from affine_lessons.mlir import types
from affine_lessons.program import divided
from affine_lessons.smt import INTEGERS


class Formula(Protocol):
    def __call__(self, lb: int, ub: int, step: int, bits: int | None = None) -> int: ...


def wrap(number: int, bits: int | None) -> int:
    """What is left of a number in a signed integer of this width."""
    return number if bits is None else types.wrap(number, bits)


def divsi(a: int, b: int) -> int:
    """Division that rounds toward zero, as `arith.divsi` does."""
    if b == 0:
        raise Undefined("division by zero")
    return int(divided(INTEGERS, "to zero", a, b))


def quotient(lb: int, ub: int, step: int, bits: int | None = None) -> int:
    """What the pass takes for the number of trips."""
    return divsi(wrap(ub - lb + step - 1, bits), step)


def old(lb: int, ub: int, step: int, bits: int | None = None) -> int:
    """As in MLIR 19 and 22: it aims at the counter of the last trip."""
    return wrap(lb + (quotient(lb, ub, step, bits) - 1) * step, bits)


def without_minus_one(lb: int, ub: int, step: int, bits: int | None = None) -> int:
    """One half of the fix: it aims at the exit value, but the trips may be negative."""
    return wrap(lb + quotient(lb, ub, step, bits) * step, bits)


def clamp_only(lb: int, ub: int, step: int, bits: int | None = None) -> int:
    """The other half: the trips are never negative, but the `- 1` is still there."""
    return wrap(lb + (max(quotient(lb, ub, step, bits), 0) - 1) * step, bits)


def proposed(lb: int, ub: int, step: int, bits: int | None = None) -> int:
    """Both halves. Exact for a positive step, as long as `ub - lb + step - 1` does not wrap."""
    return wrap(lb + max(quotient(lb, ub, step, bits), 0) * step, bits)


def exit_value(lb: int, ub: int, step: int) -> int | None:
    """What the loop itself returns on unbounded integers, or None if it never ends."""
    if lb >= ub:
        return lb
    return lb + len(range(lb, ub, step)) * step if step > 0 else None


def tested_values(lb: int, ub: int, step: int, bits: int | None = None) -> Iterator[int]:
    """Each value that the loop compares with `ub`. There may be no end to them."""
    counter = lb
    yield counter
    while counter < ub:
        counter = wrap(counter + step, bits)
        yield counter


def stays_in_range(lb: int, ub: int, step: int, bits: int) -> bool:
    """Does the loop end before its counter wraps?"""
    last = exit_value(lb, ub, step)
    return last is not None and last == wrap(last, bits)
