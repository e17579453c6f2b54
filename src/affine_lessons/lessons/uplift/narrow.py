"""The exercises of lesson 4 on integers of eight bits."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import Any

from affine_lessons.course import Exercise, Wrong, answers, compare, require
from affine_lessons.expr import Undefined
from affine_lessons.history import uplift
from affine_lessons.lessons.uplift import figures
from affine_lessons.mlir import Module
from affine_lessons.program import find_function, run
from affine_lessons.views import stack, table

_I8 = range(-128, 128)


def read_loop(answer: object) -> list[int]:
    shape = "The answer should be three whole numbers: `(lb, ub, step)`."
    return answers.whole_numbers(answer, 3, shape)


def _judge_wrap(answer: Any) -> str:
    mistakes: dict[str, Callable[[int], int]] = {
        "That gives 0 to 255, but an `i8` runs from -128 to 127.": lambda n: n % 256,
        "You move the result down by 128, but never moved it up.": lambda n: n % 256 - 128,
        "The hand does not stick at the end. It goes on round.": lambda n: max(-128, min(n, 127)),
        "A whole turn is 256 places.": lambda n: (n + 128) % 255 - 128,
        "A number under -128 wraps too.": lambda n: n - 256 * (n > 127),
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


def _judge_safe_bound(answer: Any) -> str:
    def largest(step: int) -> int:
        # The worst start is just under the bound: it makes the longest jump past it.
        return next(ub for ub in reversed(_I8) if uplift.stays_in_range(ub - 1, ub, step, 8))

    mistakes: dict[str, Callable[[int], int]] = {
        "That is safe, but `ub` itself fails the test, so there is room.": lambda step: 127 - step,
        "`ub` fits, but the counter may jump past it.": lambda step: 127,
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
    lb, ub, step = read_loop(answer)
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
    why="Both bounds fit in `i8`, but the distance between them need not. It wraps to a negative "
    "number, and `divsi` divides that.",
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
