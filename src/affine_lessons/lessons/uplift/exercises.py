"""Exercises for lesson 4: exit values, and the loops on which a formula for them fails."""

from __future__ import annotations

import dis
from inspect import isfunction
from itertools import product
from typing import Any

from affine_lessons.course import Exercise, Wrong, answers, compare
from affine_lessons.history import uplift
from affine_lessons.ir.errors import Undefined
from affine_lessons.ir.ops import Module
from affine_lessons.semantics.interpreter import find_function, run
from affine_lessons.views import table

_SMALL_LOOPS: dict[str, Any] = {"lb": range(-7, 8), "ub": range(-7, 8), "step": range(1, 6)}
_I8 = range(-128, 128)


def require_formula(function: Any) -> None:
    """A compiler cannot run the loop to see what happens, so the answer may not either."""
    instructions = dis.get_instructions(function) if isfunction(function) else ()
    names = [each.opname for each in instructions]
    if any(name == "GET_ITER" or "BACKWARD" in name for name in names):
        raise Wrong("The values are right. Now get them from a formula, with no loop.")


def _judge_overshoot(answer: Any) -> str:
    remark = compare(
        answer, lambda lb, ub, step: uplift.exit_value(lb, ub, step) - ub, **_SMALL_LOOPS
    )
    require_formula(answer)
    return remark


overshoot = Exercise(
    "overshoot",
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
    remark = compare(
        answer, lambda lb, ub, step: uplift.exit_value(lb, ub + 1, step), **_SMALL_LOOPS
    )
    require_formula(answer)
    return remark


inclusive_exit = Exercise(
    "inclusive_exit",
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

    return compare(answer, largest, step=range(1, 128))


safe_bound = Exercise(
    "largest_safe_ub",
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


def _second_attempt(lb: int, ub: int, step: int) -> int:
    trips = uplift.divsi(uplift.wrap(ub - lb - 1, 8), step) + 1 if lb < ub else 0
    return uplift.wrap(lb + trips * step, 8)


def _judge_breaking_loop(answer: object) -> str:
    numbers = list(answer) if isinstance(answer, tuple | list) else []
    if [type(each) for each in numbers] != [int] * 3:
        raise Wrong("The answer should be three whole numbers: `(lb, ub, step)`.")
    lb, ub, step = numbers
    if not (lb in _I8 and ub in _I8 and step in _I8 and step > 0):
        raise Wrong("All three must fit `i8`, from -128 to 127, and the step must be positive.")
    if not uplift.stays_in_range(lb, ub, step, 8):
        raise Wrong("This loop's own counter wraps. Find one that is blameless.")
    real, claimed = uplift.exit_value(lb, ub, step), _second_attempt(lb, ub, step)
    if real == claimed:
        raise Wrong(f"The loop returns {real}, and so does the formula.")
    return f"The loop returns {real}, and the formula gives {claimed}."


breaking_loop = Exercise(
    "breaking_loop",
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
    for lb, ub, step in sorted(loops, key=lambda loop: sum(map(abs, loop))):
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
        raise Wrong("This is the smallest of the loops tried on which it fails.", evidence)


count_down = Exercise(
    "count_down",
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
