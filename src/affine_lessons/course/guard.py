"""Run a learner's code under watch, so that an endless loop ends and a blank is noticed.

Python calls a trace function before each step. That works on every system, which signals do not.
This is a safety net for honest mistakes, not a sandbox.
"""

from __future__ import annotations

import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

MOST_STEPS = 10_000_000
MOST_SECONDS = 20  # For a loop that has few steps, each of them slow.

_LIBRARIES = (
    str(Path(__file__).parent.parent),
    *(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")),
    "<frozen",
    "<string>",
)


# Neither is an `Exception`, so that an `except Exception` in an answer cannot swallow it.
class Endless(BaseException):
    """The learner's code ran past its budget."""


class Unanswered(BaseException):
    """The learner has not filled in the answer yet."""


def is_learners(filename: str) -> bool:
    return not filename.startswith(_LIBRARIES)


@contextmanager
def watched() -> Iterator[None]:
    """Raise `Endless` if the learner's code runs too long, and `Unanswered` if it returns `...`."""
    steps, deadline = 0, time.monotonic() + MOST_SECONDS

    def on_step(frame: FrameType, event: str, value: object) -> Any:
        nonlocal steps
        steps += 1
        if event == "return" and value is ...:
            raise Unanswered
        if steps > MOST_STEPS or time.monotonic() > deadline:
            raise Endless
        return on_step

    def on_call(frame: FrameType, event: str, value: object) -> Any:
        if not is_learners(frame.f_code.co_filename):
            return None
        frame.f_trace_opcodes = True  # Lines are not enough: `while True: pass` never starts one.
        return on_step

    previous = sys.gettrace()  # A debugger's, perhaps.
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(previous)
