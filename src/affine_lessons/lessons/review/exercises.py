"""The exercises of lesson 6."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count, product
from typing import Any

from affine_lessons.checker.inputs import satisfied
from affine_lessons.checker.judge import check
from affine_lessons.course import Exercise, Wrong, compare
from affine_lessons.course.guard import Unanswered
from affine_lessons.history.submissions import PATCHES, Patch, growth, multiplier, newcomer
from affine_lessons.ir.conditions import read_conditions
from affine_lessons.ir.errors import Error, Undefined
from affine_lessons.ir.expr import Expr
from affine_lessons.ir.syntax.parser import parse
from affine_lessons.semantics.evaluate import evaluate
from affine_lessons.views import table

SMALLEST_FAULT = 5  # Nodes in the smallest expression that the newcomer gets wrong.


def _expression(given: object) -> Expr:
    expr = parse(given) if isinstance(given, str) else given
    if not isinstance(expr, Expr):
        raise Wrong("That should be an expression, or the text of one.")
    return expr


def _require_point(point: Any, names: list[str]) -> None:
    is_point = isinstance(point, Mapping) and set(point) == set(names)
    if not is_point or not all(isinstance(value, int) for value in point.values()):
        raise Wrong(f"Give a dict with a whole number for each of: {', '.join(names)}.")


def _judge_rejection(patch: Patch, point: Any) -> str:
    _require_point(point, patch.inputs)
    if not satisfied(read_conditions(patch.assume), point):
        raise Wrong(f"The patch does not apply there: it needs `{patch.assume}`.")
    before, after = patch.at(**point)
    if before == "undefined":
        raise Wrong("The original is undefined there, so the rewrite may do anything.")
    if before == after:
        raise Wrong(f"Both sides give {before} there.")
    return f"The original gives {before}, and the rewrite gives {after}."


def _judge_approval(patch: Patch, period: Any) -> str:
    if not isinstance(period, int) or period < 1:
        raise Wrong("The evidence for an approval is a period: a positive whole number.")
    if not check(patch.before, patch.after, assume=patch.assume):
        raise Wrong("You have let a fault in. Try inputs that the author did not.")
    for side in (patch.before, patch.after):
        if (gain := growth(_expression(side), period)) is None:
            raise Wrong(f"{period} is not a period of `{side}`, so it proves nothing.")
    return f"Both sides gain {gain} in each period, and they agree throughout one."


def _judge_one(patch: Patch, verdict: object) -> tuple[str, str]:
    try:
        match verdict:
            case None:
                return "", "Not reviewed yet."
            case ("approve", period):
                return "✓", _judge_approval(patch, period)
            case ("reject", point):
                return "✓", _judge_rejection(patch, point)
    except (Wrong, Error) as wrong:
        return "✗", str(wrong)
    return "✗", 'Write `("approve", period)` or `("reject", inputs)`.'


def judge_verdicts(answer: Any) -> str:
    if not isinstance(answer, Mapping) or not set(answer) <= set(PATCHES):
        raise Wrong(f"The answer should be a dict whose keys are {', '.join(PATCHES)}.")
    if all(verdict is None for verdict in answer.values()):
        raise Unanswered
    rows = [(key, *_judge_one(patch, answer.get(key))) for key, patch in PATCHES.items()]
    if (right := sum(mark == "✓" for _, mark, _ in rows)) < len(rows):
        raise Wrong(f"{right} of {len(rows)} settled.", table(["patch", "", "evidence"], rows))
    return "\n".join(f"{key}: {remark}" for key, _, remark in rows)


verdicts = Exercise(
    "verdicts",
    judge=judge_verdicts,
    hints=[
        "Two of the five are sound. Put their sides into the period widget.",
        "B: the original needs `a * b` to be positive. What does the rewrite need?",
        "D: is 9363 * 7 really 65536? A Python loop can try every 16-bit size.",
        "E: the author tried a loop with no trips. Is there another way to have none?",
    ],
    solution="""
        verdicts = {
            "A": ("approve", 12),
            "B": ("reject", {"x": 0, "a": -1, "b": -1}),
            "C": ("approve", 6),
            "D": ("reject", {"x": 13110}),
            "E": ("reject", {"lb": 1, "ub": 0}),
        }
    """,
    why="Any multiple of a period is a period too, and any failing input will do.",
)


def judge_condition(answer: Any) -> str:
    if not isinstance(answer, str):
        raise Wrong('The answer should be text, such as `"x >= 0"`.')
    patch = PATCHES["B"]
    if not (verdict := check(patch.before, patch.after, assume=answer)):
        raise Wrong("The patch can still go wrong under that condition.", verdict)
    conditions = read_conditions(answer)
    for x, a, b in product((0, 1, -1, 50, -(10**9), 10**9), (1, 2, 3, 10**6), (1, 2, 3, 10**6)):
        if not satisfied(conditions, {"x": x, "a": a, "b": b}):
            raise Wrong(f"That is safe, but it rules out x = {x}, a = {a}, b = {b}, which is fine.")
    return "The patch is sound under it, and it keeps every good input that was tried."


condition = Exercise(
    "condition",
    judge=judge_condition,
    hints=[
        "Keep the green corner of the map and leave out the red one. Grey does not matter.",
        "You may take `a * b > 0` for granted, so one comparison is enough.",
    ],
    solution='condition = "a > 0"',
    why="Where the original is defined, `a * b > 0`. So if `a` is positive, `b` is too.",
)


def _is_counterexample(before: Expr, after: Expr, point: Mapping[str, int]) -> bool:
    try:
        wanted = evaluate(before, **point)
    except Undefined:
        return False
    try:
        return bool(evaluate(after, **point) != wanted)
    except Undefined:
        return True


def judge_oracle(answer: Any) -> str:
    sides = [_expression(text) for text in ("d0", "0", "d0 mod s0", "d0 floordiv (s0 + 1)")]
    points = [{"d0": d0, "s0": s0} for d0 in (0, 5) for s0 in (2, 0, -1)]
    return compare(answer, _is_counterexample, before=sides, after=sides, point=points)


oracle = Exercise(
    "is_counterexample",
    judge=judge_oracle,
    hints=[
        "`al.evaluate(expr, **point)` raises `al.Undefined` where a divisor is not positive.",
        "The two sides are not treated alike, so give each its own `try`.",
    ],
    solution="""
        import affine_lessons as al


        def is_counterexample(before, after, point):
            try:
                wanted = al.evaluate(before, **point)
            except al.Undefined:
                return False
            try:
                return al.evaluate(after, **point) != wanted
            except al.Undefined:
                return True
    """,
    why="A rewrite may give a value where there was none. It may not take one away.",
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
    limits = (1, 5, 16, 100, 256, 2**32)
    return compare(answer, _least_shift, divisor=(1, 2, 3, 5, 6, 7, 10, 19), limit=limits)


least_shift = Exercise(
    "least_shift",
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
    expr, point = _expression(answer["input"]), answer["at"]
    output = newcomer(expr).program
    if check(expr, output):
        raise Wrong(f"The newcomer gives `{output}` for that input, which is right.")
    if not check(output, _expression(answer["output"])):
        raise Wrong(f"A maintainer who runs your input gets another output: `{output}`.")
    if not isinstance(point, Mapping):
        raise Wrong('`at` should be a dict of inputs, such as `{"d0": 3}`.')
    values = [evaluate(side, **point) for side in (expr, output)]
    if values[0] == values[1]:
        raise Wrong(f"That is a real fault, but at those inputs both sides give {values[0]}.")
    if values != [answer["expected"], answer["actual"]]:
        raise Wrong(f"At those inputs, your input gives {values[0]} and the output {values[1]}.")
    if expr.size > SMALLEST_FAULT:
        raise Wrong(f"That is a real fault. Now shrink it: it has {expr.size} nodes.")
    return "The fault is real, the input is small, and the numbers can be reproduced."


report = Exercise(
    "report",
    judge=judge_report,
    hints=[
        "List what `grow` can never build. Think about its constants.",
        "Let the right side of a product be negative too. Keep the divisors positive.",
        "Run a few thousand expressions, then pass the first failure to `shrink`.",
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
    why="A factor may be taken out of a `mod` only if it is positive. The first generator never "
    "wrote a negative constant, so no number of runs could have found this.",
)
