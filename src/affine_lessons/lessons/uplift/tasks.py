"""Exercises for lesson 4: exit values, and the loops on which a formula for them fails."""

from __future__ import annotations

import dis
from collections.abc import Callable, Mapping
from inspect import iscode, isfunction
from typing import Any

from affine_lessons.course import Exercise, Wrong, compare, require
from affine_lessons.history import uplift
from affine_lessons.lessons.uplift import figures
from affine_lessons.lessons.uplift.narrow import (
    read_loop,
)

_OfLoop = Callable[[int, int, int], object]


def require_formula(function: Any) -> None:
    """A compiler cannot run the loop to see what happens, so the answer may not either."""
    advice = "The values are right. Now get them from a formula, with no loop and no `range`."
    require(not _repeats(function, ()), advice)


def _repeats(function: Any, callers: tuple[object, ...]) -> bool:
    """Does it, or a function that it names, hold a loop, use `range` or call itself?"""
    if not isfunction(function):
        return False
    codes = [function.__code__, *filter(iscode, function.__code__.co_consts)]
    names = {name for code in codes for name in code.co_names}
    jumps = [each.opname for code in codes for each in dis.get_instructions(code)]
    return (
        function in callers
        or "range" in names
        or any(jump == "GET_ITER" or "BACKWARD" in jump for jump in jumps)
        or any(_repeats(function.__globals__.get(name), (*callers, function)) for name in names)
    )


def _on_loops(answer: Any, reference: _OfLoop, mistakes: Mapping[str, _OfLoop]) -> str:
    """Compare on typical loops, then on all that run, and only then on empty ones."""
    small: dict[str, Any] = {"lb": range(-7, 8), "ub": range(-7, 8), "step": range(1, 6)}
    compare(answer, reference, mistakes=mistakes, lb=(2, 3, 4), ub=range(9, 15), step=(3, 4))
    compare(answer, reference, mistakes=mistakes, where=lambda lb, ub, _: lb < ub, **small)
    try:
        compare(answer, reference, mistakes=mistakes, lb=(8, 9), ub=(1, 2), step=(2, 3))
        compare(answer, reference, mistakes=mistakes, **small)
    except Wrong as wrong:
        raise Wrong(f"It is right whenever `lb < ub`. {wrong}", *wrong.evidence) from None
    require_formula(answer)
    try:
        compare(answer, reference, lb=(-1000, 0, 999), ub=(-(10**18), 10**18 + 1), step=(1, 7, 500))
    except Wrong as wrong:
        advice = (
            "It is right near zero, but not far away. If you used `/`, that gives a float, which "
            "loses digits. `divsi` and `//` keep them all."
        )
        raise Wrong(advice, *wrong.evidence) from None
    return "It is right on every loop that was tried: short, long and empty."


def _exit(lb: int, ub: int, step: int) -> int:
    trips = range(lb, ub, step)  # In a browser, `len` counts no further than 2**31.
    return trips[-1] + step if trips else lb


reading = Exercise(
    "old",
    title="Read MLIR's formula",
    judge=lambda answer: _on_loops(
        answer,
        uplift.old,
        {
            "That is the exit value, but is it what these ops compute?": uplift.without_minus_one,
            "That is `%3`. Three more ops follow it.": uplift.quotient,
            "That is `%5`. One more op follows it.": lambda a, b, c: uplift.old(a, b, c) - a,
            "Python's `//` rounds down. Use `divsi`.": lambda lb, ub, step: (
                lb + (ub - lb - 1) // step * step
            ),
        },
    ),
    hints=[
        "Write one line of Python for each op: `v0 = step - 1`, and so on.",
        "`%3` is `divsi(ub - lb + step - 1, step)`. The function returns `%6`.",
    ],
    solution="""
        from affine_lessons.history.uplift import divsi


        def old(lb, ub, step):
            trips = divsi(ub - lb + step - 1, step)
            return lb + (trips - 1) * step
    """,
)

mending = Exercise(
    "mended",
    title="Mend the formula",
    judge=lambda answer: _on_loops(
        answer,
        _exit,
        {
            "That is the counter of the last trip, one step short.": uplift.old,
            "The counter moves in whole steps, so it may jump over `ub`.": lambda lb, ub, step: max(
                lb, ub
            ),
            "An empty loop makes 0 trips, never fewer.": lambda lb, ub, step: (
                uplift.without_minus_one(lb, ub, step)
            ),
            "An empty loop makes 0 trips, never a negative number.": lambda lb, ub, step: (
                lb - (lb - ub) // step * step
            ),
            "Your number of trips rounds down, and loses the last.": lambda lb, ub, step: (
                lb + (ub - lb) // step * step
            ),
            "A counter that lands on `ub` stops there.": lambda lb, ub, step: _exit(
                lb, ub + 1, step
            ),
        },
    ),
    picture=lambda answer: figures.where_right(answer, "yours", range(1, 6)),
    hints=[
        "Each trip adds one step. Where is the counter after `trips` of them?",
        "What is `trips` for the loop from 9 to 1 in steps of 2? What should it be? Use `max`.",
    ],
    solution="""
        from affine_lessons.history.uplift import divsi


        def mended(lb, ub, step):
            trips = divsi(ub - lb + step - 1, step)
            return lb + max(trips, 0) * step
    """,
)


def _judge_odd_loop(answer: object) -> str:
    lb, ub, step = read_loop(answer)
    require(step <= 0, "You have proved it right for a positive step. What did that leave out?")
    require(lb >= ub, "That loop never ends, so it has no exit value. Find one that does end.")
    if step == 0:
        return f"The loop returns {lb} at once, and the formula divides by zero."
    claimed = uplift.proposed(lb, ub, step)
    return f"The loop returns {lb} without using its step, and the formula gives {claimed}."


odd_loop = Exercise(
    "odd_loop",
    title="Break the patch",
    judge=_judge_odd_loop,
    hints=[
        "Read the `given` lines of your proofs. Does anything in `@count` promise them?",
        "Which loops end, whatever their step is?",
    ],
    solution="odd_loop = (9, 2, -3)",
)


def _judge_overshoot(answer: Any) -> str:
    mistakes: dict[str, _OfLoop] = {
        "That is the exit value. Take `ub` off it.": _exit,
        "That measures back from `ub` to the counter before.": lambda a, b, c: (b - a) % c,
        "A counter that lands on `ub` is 0 past it.": lambda a, b, c: c - (b - a) % c,
        "An empty loop stays at `lb`, however far past that is.": lambda a, b, c: (a - b) % c,
    }
    return _on_loops(answer, lambda lb, ub, step: _exit(lb, ub, step) - ub, mistakes)


overshoot = Exercise(
    "overshoot",
    title="How far past the bound",
    judge=_judge_overshoot,
    hints=[
        "Deal with the loop that makes no trips first. Where does its counter stop?",
        "Otherwise the answer is from 0 to `step - 1`, and whole steps away from `lb - ub`.",
    ],
    solution="""
        def overshoot(lb, ub, step):
            if lb >= ub:
                return lb - ub
            return (lb - ub) % step
    """,
    why="The counter starts `lb - ub` past the bound, and gains whole steps until that is no "
    "longer negative. For a negative number, that is just what `mod` does.",
)


def _judge_inclusive(answer: Any) -> str:
    mistakes: dict[str, _OfLoop] = {
        "A counter that lands on `ub` now makes one more trip.": _exit,
        "Only a counter that lands on `ub` makes one more trip.": lambda a, b, c: (
            _exit(a, b, c) + c
        ),
        "The number of trips must not be negative.": lambda a, b, c: a + ((b - a) // c + 1) * c,
    }
    return _on_loops(answer, lambda lb, ub, step: _exit(lb, ub + 1, step), mistakes)


inclusive_exit = Exercise(
    "inclusive_exit",
    title="An inclusive bound",
    judge=_judge_inclusive,
    hints=[
        "On whole numbers, `i <= ub` is the same test as `i < ub + 1`.",
        "With `lb == ub` the loop now makes one trip. With `lb > ub` it still makes none.",
    ],
    solution="""
        def inclusive_exit(lb, ub, step):
            trips = max((ub - lb) // step + 1, 0)
            return lb + trips * step
    """,
    why="It is the exit value of `while i < ub + 1`. Our solution needs `//`: with `divsi`, an "
    "`ub` just under `lb` would count as one trip.",
)
