"""Several passes, one after another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from affine_lessons.expr import Assume
from affine_lessons.mlir import Module
from affine_lessons.program import listed, still_meant
from affine_lessons.simplifier import Result


def in_turn(
    passes: Iterable[Callable[..., Result[Any]]], subject: Any, assume: Assume
) -> Iterator[Result[Any]]:
    """The result of each pass on what the one before it left.

    A fact about a value that a pass has removed is dropped for good: a later pass may give that
    name to another value.
    """
    assume = listed(assume)
    for each in passes:
        if assume and isinstance(subject, Module):
            assume = still_meant(assume, subject)
        yield (result := each(subject, assume=assume))
        subject = result.program
        del result  # Its steps hold the old program, which may be large.
