"""Exercises for lesson 4: exit values, and the loops on which a formula for them fails."""

from __future__ import annotations

import dis
from collections.abc import Callable, Mapping
from inspect import iscode, isfunction
from itertools import product
from typing import Any

from affine_lessons.course import Exercise, Progress, Wrong, answers, compare, require
from affine_lessons.history import uplift
from affine_lessons.ir.errors import Undefined
from affine_lessons.ir.ops import Module
from affine_lessons.lessons.uplift import figures
from affine_lessons.lessons.uplift.proofs import empty_loop, some_trips, whole_turns
from affine_lessons.lessons.uplift.questions import (
    lucky,
    narrow_result,
    no_trips,
    stop,
    truncating,
    unnoticed,
    unsigned,
    wrapped_sum,
)
from affine_lessons.semantics.interpreter import find_function, run
from affine_lessons.views import stack, table

_I8 = range(-128, 128)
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
        advice = "It is right near zero, but not far away. If you used `/`, that rounds: use `//`."
        raise Wrong(advice, *wrong.evidence) from None
    return "It is right on every loop that was tried: short, long and empty."


def _exit(lb: int, ub: int, step: int) -> int:
    return lb + len(range(lb, ub, step)) * step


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


def _loop(answer: object) -> tuple[int, int, int]:
    if not isinstance(answer, tuple | list) or len(answer) != 3:
        raise Wrong("The answer should be three whole numbers: `(lb, ub, step)`.")
    lb, ub, step = map(answers.whole_number, answer)
    return lb, ub, step


def _judge_odd_loop(answer: object) -> str:
    lb, ub, step = _loop(answer)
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


def _judge_wrap(answer: Any) -> str:
    mistakes: dict[str, Callable[[int], int]] = {
        "That gives 0 to 255, but an `i8` runs from -128 to 127.": lambda n: n % 256,
        "You move the result down by 128, but never moved it up.": lambda n: n % 256 - 128,
        "The hand does not stick at the end. It goes on round.": lambda n: max(-128, min(n, 127)),
        "A whole turn is 256 places.": lambda n: (n + 128) % 255 - 128,
        "A number may be many turns away.": lambda n: n - 256 * (n > 127) + 256 * (n < -128),
    }
    for numbers in ((5, 130, 200, -200), range(-1000, 1001)):
        remark = compare(answer, lambda n: uplift.wrap(n, 8), mistakes=mistakes, number=numbers)
    return remark


wrapping = Exercise(
    "wrap",
    title="Write `wrap`",
    judge=_judge_wrap,
    picture=figures.sawtooth,
    hints=[
        "`number % 256` takes off whole turns, but lands in 0 to 255.",
        "Add 128 first, so that the lowest `i8` becomes 0. Take it off again afterwards.",
    ],
    solution="""
        def wrap(number):
            return (number + 128) % 256 - 128
    """,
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
    why="This needs `//`. With `divsi`, an `ub` just under `lb` would count as one trip.",
)


def _judge_safe_bound(answer: Any) -> str:
    def largest(step: int) -> int:
        # The worst start is just under the bound: it makes the longest jump past it.
        return next(ub for ub in reversed(_I8) if uplift.stays_in_range(ub - 1, ub, step, 8))

    mistakes: dict[str, Callable[[int], int]] = {
        "That is safe, but `ub` itself fails the test, so there is room.": lambda step: 127 - step,
        "That takes `lb` to be 0, but it may be anything.": lambda step: 127 // step * step,
    }
    compare(answer, largest, mistakes=mistakes, step=range(10, 20))
    return compare(answer, largest, step=range(1, 128))


safe_bound = Exercise(
    "largest_safe_ub",
    title="Room to stop",
    judge=_judge_safe_bound,
    hints=[
        "You do not know `lb`. What is the largest counter that can pass the test?",
        "That counter is `ub - 1`. One step later it must still be at most 127.",
    ],
    solution="""
        def largest_safe_ub(step):
            return 128 - step
    """,
    why="The exit value is at most `ub - 1 + step`, and it is exactly that when `lb` is `ub - 1`.",
)


def _judge_breaking_loop(answer: object) -> object:
    lb, ub, step = _loop(answer)
    if not (lb in _I8 and ub in _I8 and step in _I8 and step > 0):
        raise Wrong("All three must fit `i8`, from -128 to 127, and the step must be positive.")
    if not uplift.stays_in_range(lb, ub, step, 8):
        raise Wrong("This loop's own counter wraps. Find one that is blameless.")
    require(lb < ub, f"This loop is empty. It returns {lb}, and so does the formula.")
    exact, narrow = _second_attempt(lb, ub, step, None), _second_attempt(lb, ub, step, 8)
    names = ["`ub - lb - 1`", "`trips`", "`result`"]
    working = table(["", "with no wrapping", "on `i8`"], zip(names, exact, narrow, strict=True))
    require(exact[0] != narrow[0], "The dividend does not wrap here, so all is well.", working)
    require(
        exact[2] != narrow[2],
        f"The dividend wraps, and `trips` is off by {exact[1] - narrow[1]}. But that many steps "
        "make a whole turn, so the result comes out right. Try another step.",
        working,
    )
    return stack(f"The loop returns {exact[2]}, and the formula gives {narrow[2]}.", working)


def _second_attempt(lb: int, ub: int, step: int, bits: int | None) -> tuple[int, int, int]:
    """The dividend, the trips and the result, for a loop that runs."""
    dividend = uplift.wrap(ub - lb - 1, bits)
    trips = uplift.divsi(dividend, step) + 1
    return dividend, trips, uplift.wrap(lb + trips * step, bits)


breaking_loop = Exercise(
    "breaking_loop",
    title="Break a second attempt",
    judge=_judge_breaking_loop,
    hints=[
        "Which value goes into the division? Can it be larger than 127?",
        "Put `lb` far below zero and `ub` far above it.",
        "Wrapping takes 256 off the dividend. If the step divides 256, that may cancel later.",
    ],
    solution="breaking_loop = (-100, 100, 3)",
    why="`ub - lb - 1` is 199, which wraps to -57. Only an unsigned division reads it as 199.",
)


def _judge_count_down(answer: object) -> str:
    program = answers.program(answer)
    function = find_function(program, None)
    if [value.type for value in function.body.arguments] != ["i8"] * 3:
        raise Wrong("The function should take `%lb`, `%ub` and `%step`, all of type `i8`.")
    for op in function.body.ops[:-1]:
        if not op.name.startswith("arith.") or op.result.type not in ("i8", "i1"):
            raise Wrong("Use only `arith` ops on `i8` and `i1`: no loop, and no wider type.", op)
    bounds = (-128, -127, -100, -7, -2, -1, 0, 1, 2, 3, 7, 100, 126, 127)
    loops = product(bounds, bounds, (-1, -2, -3, -7, -64, -100, -127, -128))
    tried = 0
    for lb, ub, step in [(10, 0, -3), *sorted(loops, key=lambda loop: sum(map(abs, loop)))]:
        real = lb + len(range(lb, ub, step)) * step
        if real in _I8:
            _require_result(program, (lb, ub, step), real)
            tried += 1
    return f"It gives the right value on all {tried:,} loops that were tried."


def _require_result(program: Module, loop: tuple[int, int, int], real: int) -> None:
    try:
        given = ", ".join(map(str, run(program, None, *loop).results))
    except Undefined as error:
        given = f"undefined: {error.message}"
    if given != str(real):
        evidence = table(["lb", "ub", "step", "yours gives", "should give"], [[*loop, given, real]])
        lb, ub, step = loop
        advice = "It fails on this loop."
        if max(lb - ub, -step) > 100 and lb > ub:
            advice = "It is right on small loops. Can a value on the way pass 127 in this one?"
        elif lb <= ub:
            advice = "This loop is empty, so it should return `lb`."
        raise Wrong(advice, evidence)


count_down = Exercise(
    "count_down",
    title="Count down in eight bits",
    judge=_judge_count_down,
    hints=[
        "Mirror the sound version: the span now runs from `arith.minsi` of the bounds up to `%lb`.",
        "Divide by the size of the step, `0 - step`. Both it and the span may be over 127.",
        "`arith.ceildivui` reads both as unsigned. Then return `lb + trips * step`.",
    ],
    solution='''
        count_down = """
        func.func @count_down(%lb: i8, %ub: i8, %step: i8) -> i8 {
          %zero = arith.constant 0 : i8
          %bottom = arith.minsi %lb, %ub : i8
          %span = arith.subi %lb, %bottom : i8
          %stride = arith.subi %zero, %step : i8
          %trips = arith.ceildivui %span, %stride : i8
          %distance = arith.muli %trips, %step : i8
          %exit = arith.addi %lb, %distance : i8
          return %exit : i8
        }
        """
    ''',
    why="Even a step of -128 works: `0 - step` wraps to the bits that, unsigned, mean 128.",
)

progress = Progress(
    *(stop, no_trips, truncating, reading, mending, unnoticed, lucky),
    *(some_trips, empty_loop, odd_loop),
    *(wrapped_sum, wrapping, narrow_result, breaking_loop, safe_bound, unsigned, whole_turns),
    *(overshoot, inclusive_exit, count_down),
)
