"""Tells the user that long work is going on, ends it in time, and says what cut it short."""

from __future__ import annotations

import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

QUIET_SECONDS = 2.0  # Shorter work shows nothing.
SECONDS_PER_UPDATE = 0.25

_limits_met: ContextVar[dict[str, None] | None] = ContextVar("limits met", default=None)
_job_start: ContextVar[float | None] = ContextVar("job start", default=None)
_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Nothing is interrupted. Work that may be long asks `seconds_left`, and stops by itself."""
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    return max(0.0, _deadline.get() - time.monotonic())


@contextmanager
def one_job() -> Iterator[None]:
    """The user waits once for all that is done meanwhile, so its stages share the quiet time."""
    token = _job_start.set(time.monotonic())
    try:
        yield
    finally:
        _job_start.reset(token)


@contextmanager
def progress(what: str, total: int) -> Iterator[Callable[..., None]]:
    """Gives a function to call after each of about `total` steps. The line goes at the end."""
    done, due = 0, (_job_start.get() or time.monotonic()) + QUIET_SECONDS
    show: Callable[[str], object] | None = None

    def tick(steps: int = 1) -> None:
        nonlocal done, due, show
        done += steps
        if time.monotonic() >= due:
            due, show = time.monotonic() + SECONDS_PER_UPDATE, show or _line()
            show(f"{what}: {done:,} of {max(done, total):,}")

    try:
        yield tick
    finally:
        if show:
            show("")


def _line() -> Callable[[str], object]:
    """A line that can be written over: in a notebook, on a terminal, or else nowhere."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if os.environ.get("AFFINE_LESSONS_MEDIUM", "live") != "live":  # The outputs are to be kept.
        return lambda text: None
    if hasattr(shell, "kernel"):
        display = sys.modules["IPython.display"].display
        output = display({"text/plain": ""}, raw=True, display_id=True)
        return lambda text: output.update({"text/plain": text}, raw=True)
    if sys.stderr and sys.stderr.isatty():
        return lambda text: print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)
    return lambda text: None


@contextmanager
def limits_met() -> Iterator[dict[str, None]]:
    """Collects, as the keys of a dictionary, what `met_limit` is told meanwhile."""
    met: dict[str, None] = {}
    token = _limits_met.set(met)
    try:
        yield met
    finally:
        _limits_met.reset(token)


def met_limit(limit: str | None) -> None:
    """Note that work was left undone because of a limit on this, such as "the prover's work"."""
    if limit and (met := _limits_met.get()) is not None:
        met[limit] = None
