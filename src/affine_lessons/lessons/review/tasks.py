"""The exercises of lesson 6."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count, product
from operator import gt, lt
from typing import Any

from affine_lessons.course import Exercise, Wrong, answers, require_callable
from affine_lessons.expr import evaluate
from affine_lessons.history.submissions import multiplier, newcomer
from affine_lessons.judge import check
from affine_lessons.views import table

SMALLEST_FAULT = 5  # Nodes in the smallest expression that the newcomer gets wrong.


def judge_condition(answer: Any) -> str:
    holds = answers.condition(answer, ["x", "a", "b"])
    numbers = answers.telling_numbers(answer)
    sizes = [number for number in numbers if number > 0]
    points = [(50, 2, 3), *product(numbers if "x" in answer else [50], sizes, sizes)]
    for x, a, b in points:
        if holds({"x": x, "a": -a, "b": -b}):
            at = f"`x = {x}`, `a = {-a}`, `b = {-b}`"
            raise Wrong(f"It allows {at}, where the original is defined and the rewrite is not.")
    for x, a, b in points:
        if not holds({"x": x, "a": a, "b": b}):
            raise Wrong(f"That is safe, but it rules out x = {x}, a = {a}, b = {b}, which is fine.")
    return "It keeps every good input that was tried, and none of the bad ones."


condition = Exercise(
    "condition",
    title="Give a patch its missing guard",
    judge=judge_condition,
    hints=[
        "Keep the inputs where both sides are defined. Leave out those where only the original is.",
        "You may take `a * b > 0` for granted, so one comparison is enough.",
    ],
    solution='condition = "a > 0"',
    why="Where the original is defined, `a * b > 0`. So if `a` is positive, `b` is too.",
)


def _least_shift(divisor: int, limit: int) -> int:
    # The overshoot grows with x, so for each remainder the largest x is the first to go wrong.
    last = range(max(0, limit - divisor), limit)
    return next(
        shift
        for shift in count()
        if all(x * multiplier(divisor, shift) >> shift == x // divisor for x in last)
    )


def judge_least_shift(answer: Any) -> str:
    require_callable(answer, "divisor, limit")
    cases = list(product((7, 10, 1, 2, 3, 5, 6, 19), (100, 256, 1, 5, 16, 2**32)))
    given = {case: answers.whole_number(answer(*case)) for case in cases}
    for is_amiss, advice in (
        (lt, "Your shift is too small: some `x` gets a wrong quotient."),
        (gt, "Your shifts are never too small, so they are safe. But a smaller one will do here."),
    ):
        for case in cases:
            if is_amiss(given[case], least := _least_shift(*case)):
                row = [*case, given[case], least]
                raise Wrong(advice, table(["divisor", "limit", "yours", "the least"], [row]))
    return f"It gives the least shift in all {len(cases)} cases that were tried."


least_shift = Exercise(
    "least_shift",
    title="Divide by multiplying",
    judge=judge_least_shift,
    hints=[
        "Try each shift from 0 upwards. The multiplier is `-(-(2**shift) // divisor)`.",
        "Add `divisor` to `x`. The true quotient gains exactly 1. Can the other gain less?",
        "So if any `x` is wrong, one of the last `divisor` values below `limit` is wrong.",
    ],
    solution="""
        def least_shift(divisor, limit):
            last = range(max(0, limit - divisor), limit)
            shift = 0
            while True:
                multiplier = -(-(2**shift) // divisor)
                if all(x * multiplier // 2**shift == x // divisor for x in last):
                    return shift
                shift += 1
    """,
    why="The multiplier is never too small, so an answer that is too big stays too big when `x` "
    "gains `divisor`. Only the last period needs testing.",
)


def judge_report(answer: Any) -> str:
    keys = ["input", "output", "at", "expected", "actual"]
    if not isinstance(answer, Mapping) or set(answer) != set(keys):
        raise Wrong(f"The answer should be a dict whose keys are {', '.join(keys)}.")
    expr, point = answers.expression(answer["input"]), answer["at"]
    output = newcomer(expr).program
    if check(expr, output):
        raise Wrong(f"The newcomer gives `{output}` for that input, which is right.")
    if not check(output, answers.expression(answer["output"])):
        raise Wrong(f"A maintainer who runs your input gets another output: `{output}`.")
    if not isinstance(point, Mapping):
        raise Wrong('`at` should be a dict of inputs, such as `{"d0": 3}`.')
    values = [evaluate(side, **point) for side in (expr, output)]
    if values[0] == values[1]:
        raise Wrong(f"That is a real fault, but at those inputs both sides give {values[0]}.")
    if values != [answer["expected"], answer["actual"]]:
        raise Wrong(f"At those inputs, your input gives {values[0]} and the output {values[1]}.")
    if expr.size > SMALLEST_FAULT:
        advice = "Try a plain `d0` in place of a part of it."
        raise Wrong(f"That is a real fault. Now shrink it: it has {expr.size} nodes. {advice}")
    return "The fault is real, the input is small, and the numbers can be reproduced."


report = Exercise(
    "report",
    title="Find the blind spot",
    judge=judge_report,
    hints=[
        "List what `grow` can never build. Think about its constants.",
        "Let the right side of a product be negative too. Keep the divisors positive.",
        "Use `rng.randint(-4, 4)` for a factor. Then take the two values at a point that differs.",
    ],
    solution="""
        report = {
            "input": "(d0 * -2) mod 4",
            "output": "(d0 mod 2) * -2",
            "at": {"d0": 1},
            "expected": 2,
            "actual": -2,
        }
    """,
    why="A factor may be taken out of a division only if it is positive. A maker that never "
    "writes a negative constant cannot find this, however long it runs.",
)
