"""An axis: the values that it spans, where they land on the page, and which get a tick."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from math import ceil, floor


@dataclass(frozen=True)
class Axis:
    """Maps `low` to the pixel `start`, and `high` to the pixel `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)


def span(values: Sequence[float], snug: bool) -> tuple[float, float]:
    """A range that holds the values, with a margin so that no marker touches the frame."""
    low, high = min(values, default=0), max(values, default=1)
    margin = 0.5 if snug else max(0.5, (high - low) * 0.06)
    return low - margin, high + margin


def ticks(low: float, high: float, most: int) -> dict[float, str]:
    """At most `most` round whole numbers between `low` and `high`, with their labels."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if (high - low) / step < max(most, 2))
    return {n * step: str(n * step) for n in range(ceil(low / step), floor(high / step) + 1)}
