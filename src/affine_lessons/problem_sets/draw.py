"""Choices that depend on a seed alone. `random.choice` may change from one Python to the next."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")
SIZES = ("n", "size", "length", "extent", "total", "count", "cells", "span", "items", "width")
VALUES = ("x", "y", "z", "u", "v", "w", "pos", "idx", "off", "ix")
DIVISORS = ("s", "t", "m", "g", "stride", "pitch", "block", "chunk", "lanes", "group")
BOUNDS = (
    *(("lb", "ub"), ("lo", "hi"), ("low", "high"), ("start", "stop")),
    *(("begin", "end"), ("first", "limit"), ("head", "tail"), ("left", "right")),
)
CALLEES = ("work", "blur", "visit", "shade", "scan", "emit", "fetch", "paint", "touch", "send")


class Unsuitable(Exception):
    """These numbers do not make a good task, so draw again."""


class Draw:
    """Names are drawn apart from numbers, so that two draws can be compared under equal names."""

    def __init__(self, seed: str, names_seed: str, task: str) -> None:
        self._keys = {"number": f"{seed}/{task}", "name": f"{names_seed}/{task}/names"}

    def pick(self, *options: T) -> T:
        return self._next("number", options)

    def number(self, least: int, most: int) -> int:
        return self._next("number", range(least, most + 1))

    def name(self, options: Sequence[T]) -> T:
        return self._next("name", options)

    def witness(self, cases: Iterable[tuple[int, ...]]) -> tuple[int, ...]:
        """The first of these cases, if there is one."""
        for case in cases:
            return case
        raise Unsuitable

    def _next(self, stream: str, options: Sequence[T]) -> T:
        key = self._keys[stream].encode(errors="backslashreplace")
        self._keys[stream] = hashlib.sha256(key).hexdigest()
        return options[int(self._keys[stream], 16) % len(options)]
