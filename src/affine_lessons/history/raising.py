"""Models of a loop's trips, in the older code for raising SCF to affine and in the merged pass.

They follow a reading of that code.
"""

from __future__ import annotations


def unsigned_trips(lb: int, ub: int, step: int) -> int:
    """The trips for a run-time step, by an unsigned division of 64 bits."""
    return (ub - lb + step - 1) % 2**64 // step


def floored_trips(lb: int, ub: int, step: int) -> int:
    """The merged pass's upper bound. It may be negative, and then the loop makes no trips."""
    return (ub - lb + step - 1) // step
