"""Errors that name the place and the cause."""

from __future__ import annotations

import inspect
import math
import re
import sys
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from affine_lessons.expr import limits

QUOTED = 40  # Characters of a token that a message repeats.
LISTED = 12  # Names that a message lists.
SHOWN_BEFORE, SHOWN = 80, 140  # Characters of a line: before the caret, and in all.
SHORT_VALUE = 100  # Bytes. A larger value is described by its type, and not repeated.


@dataclass(frozen=True, eq=False)
class Source:
    """A text, and what to call it in messages."""

    name: str
    text: str

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]


class Place(NamedTuple):
    """A position in a source. Lines are only counted when someone asks."""

    source: Source
    offset: int

    @property
    def line(self) -> int:
        return bisect_right(self.source.line_starts, self.offset)

    @property
    def column(self) -> int:
        return self.offset - self.source.line_starts[self.line - 1] + 1

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The line, cut to a readable width, with a caret under this place."""
        before = min(self.column - 1, SHOWN_BEFORE)
        start = self.offset - before
        line = self.source.text[start : start + SHOWN + 1].split("\n")[0]
        line = line if len(line) <= SHOWN else f"{line[: SHOWN - 1]}…"
        visible = "".join(letter if letter.isprintable() else " " for letter in line)
        return f"{visible.rstrip()}\n{' ' * before}^"


class Error(Exception):
    """Something is wrong with the input. The message says where and what."""

    label = "error"

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.place = place

    def __str__(self) -> str:
        if self.place is None:
            return f"{self.label}: {self.message}"
        return f"{self.place}: {self.label}: {self.message}\n{self.place.excerpt()}"

    def _render_traceback_(self) -> list[str]:
        """In a notebook, show the message alone: the fault is not in our call stack."""
        return str(self).split("\n")


class Undefined(Error):
    """The program did something to which MLIR gives no meaning, such as dividing by zero."""

    label = "error: undefined behaviour"


class IndexOverflow(Undefined):
    """An `index` passed its width."""


class LimitReached(Error):
    """The input is past one of the limits in `limits.py`."""


class Endless(LimitReached):
    """A loop is known never to end."""


class WrongType(Error, TypeError):
    """A function was given the wrong kind of thing."""


def shown(value: object) -> str:
    """Like `str`, which refuses an integer of thousands of digits."""
    if isinstance(value, tuple) and any(map(_is_huge, value)):
        return f"({', '.join(map(shown, value))})"
    if isinstance(value, int) and _is_huge(value):
        sign = "-" if value < 0 else ""
        return f"about {sign}10^{math.log10(abs(value)):.0f}"
    return str(value)


def _is_huge(value: object) -> bool:
    return isinstance(value, int) and value.bit_length() > limits.PRINTED_BITS


def wrong_type(wanted: str, found: object) -> WrongType:
    is_short = isinstance(found, int | float | str | None) and sys.getsizeof(found) < SHORT_VALUE
    given = repr(found) if is_short else f"a value of type {type(found).__name__}"
    return WrongType(f"expected {wanted}, not {given}")


def require_type(found: object, kind: Any, wanted: str) -> None:
    if not isinstance(found, kind):
        raise wrong_type(wanted, found)


def require_function(found: Any, wanted: str) -> None:
    """It must be possible to call it with one argument."""
    if not callable(found) or isinstance(found, type):
        raise wrong_type(wanted, found)
    try:
        inspect.signature(found).bind(None)
    except TypeError:
        raise WrongType(f"expected {wanted}; it must take one argument") from None
    except ValueError:  # Some built-in functions do not tell what they take.
        pass


def assignments(values: Mapping[str, object]) -> str:
    """An input as a message names it: `x = 1, n = 4`."""
    return ", ".join(f"{name} = {value}" for name, value in values.items())
