"""Run a learner's code under watch, so that an endless loop ends and a blank is noticed.

Python calls a trace function before each step. That works on every system and in a browser, which
signals and threads do not, and it counts work, so a busy machine changes nothing.
This is a safety net for honest mistakes, not a sandbox.
"""

from __future__ import annotations

import inspect
import io
import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

MOST_STEPS = 10_000_000  # The learner's own instructions, and the calls that they lead to.
MOST_CPU_SECONDS = 10  # For one call with few steps, each of them slow.
LONGEST_WALK = 2_000_000  # Along one range.
MOST_PRINTED = 400  # Characters that are kept.
_STEPS_PER_CLOCK = 256

_LIBRARIES = (
    str(Path(__file__).parent.parent),
    str(Path(inspect.__file__).parent),
    *(sysconfig.get_path(kind) for kind in ("purelib", "platlib")),
    "<frozen",
    "<string>",
)


# These are no `Exception`s, so that an `except Exception` in an answer cannot swallow them.
class Endless(BaseException):
    """The learner's code ran past its budget."""


class TooSlow(Endless):
    """The learner's code walks a range that is far too long."""


class Unanswered(BaseException):
    """The learner has not filled in the answer yet."""


class Printed(io.StringIO):
    """Keeps the start of what is printed, and drops the rest."""

    def write(self, text: str) -> int:
        if (room := MOST_PRINTED - self.tell()) > 0:
            super().write(text if len(text) < room else text[:room] + " …")
        return len(text)


def is_learners(filename: str) -> bool:
    return not filename.startswith(_LIBRARIES)


@contextmanager
def watched() -> Iterator[Printed]:
    """Raise `Endless` if the learner's code works too long, and `Unanswered` on `return ...`."""
    watch, printed = _Watch(), Printed()
    tracer, profiler = sys.gettrace(), sys.getprofile()  # A debugger's, perhaps.
    with redirect_stdout(printed), redirect_stderr(printed):
        sys._getframe().f_trace_opcodes = True  # Python 3.12 reports none unless asked first.
        sys.settrace(watch.on_call)
        try:
            yield printed
        finally:
            if watch.has_stopped:
                sys.setprofile(profiler)
            sys.settrace(tracer)
            for namespace in watch.namespaces:
                del namespace["range"]


class _Watch:
    def __init__(self) -> None:
        self.steps = self.depth = 0  # The depth counts only the learner's frames.
        self.has_stopped = False
        self.deadline: float | None = None
        self.namespaces: list[dict[str, Any]] = []  # Where `range` is ours for now.

    def on_call(self, frame: FrameType, event: str, value: object) -> Any:
        if not is_learners(frame.f_code.co_filename):
            self.steps += self.depth > 0  # What the judge does for itself is free.
            return None
        if "range" not in frame.f_globals:
            frame.f_globals["range"] = _Range
            self.namespaces.append(frame.f_globals)
        self.depth += 1
        frame.f_trace = self.on_step  # Python 3.13 heeds the next line only after this one.
        frame.f_trace_opcodes = True  # Lines are not enough: `while True: pass` never starts one.
        return self.on_step

    def on_step(self, frame: FrameType, event: str, value: object) -> Any:
        self.steps += 1
        if event == "return":
            if value is ...:
                self.stop(Unanswered)
            self.depth -= 1
            self.deadline = self.deadline if self.depth else None
        elif self.steps > MOST_STEPS:
            self.stop(Endless)
        elif self.steps % _STEPS_PER_CLOCK == 0:
            self.deadline = self.deadline or time.process_time() + MOST_CPU_SECONDS
            if time.process_time() > self.deadline:
                self.stop(Endless)
        return self.on_step

    def stop(self, reason: type[BaseException]) -> NoReturn:
        """Python drops a trace function that raises, and a judge may well call the answer again.

        So a profile function, which Python calls at each call and return, puts ours back.
        """
        self.has_stopped, self.deadline = True, None
        self.depth -= 1  # This frame will report no return.
        self.steps = min(self.steps, MOST_STEPS * 99 // 100)  # Enough for a judge to finish.
        sys.setprofile(lambda *_: sys.settrace(self.on_call))
        raise reason


class _StandsForRange(type):
    """Lets `_Range` stand for `range`: a call gives a real one unless that would be too long."""

    def __instancecheck__(cls, value: object) -> bool:
        return type(value) in (range, cls)

    def __call__(cls, *bounds: int) -> Any:
        return _guarded(range(*bounds))


def _guarded(real: range) -> Any:
    return type.__call__(_Range, real) if real[LONGEST_WALK:] else real


class _Range(metaclass=_StandsForRange):
    """A range too long to walk. `max(range(n))` is a single step, which nothing could interrupt."""

    def __init__(self, real: Any) -> None:
        self._real = real

    def __iter__(self) -> Iterator[int]:
        yield from islice(self._real, LONGEST_WALK)
        raise TooSlow

    def __getitem__(self, at: Any) -> Any:
        part = self._real[at]
        return _guarded(part) if type(part) is range else part

    def __reversed__(self) -> Any:
        return iter(self[::-1])

    def __contains__(self, value: Any) -> bool:
        return bool(value == int(value) and int(value) in self._real)

    def __len__(self) -> int:
        return len(self._real)

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        return bool(self._real == getattr(other, "_real", other))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def __repr__(self) -> str:
        return repr(self._real)
