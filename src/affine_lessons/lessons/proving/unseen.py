"""The last task of the practice on proving, in which the reader is not told what to prove."""

from __future__ import annotations

from itertools import product

from affine_lessons.course import Exercise, require
from affine_lessons.course.answers import exact_guard, text
from affine_lessons.judge import check


def _judge_guard(answer: object) -> object:
    def fault(x: int, n: int) -> str:
        return "" if x % n else f", where the original gives {x // n} and the rewrite {x // n + 1}."

    require(
        "ceildiv" not in text(answer).lower(),
        "That asks the question again: a compiler would have to work out the `ceildiv` to test "
        "it. Say which `x` and `n` you mean, with no `ceildiv`.",
    )
    points = [(8, 4), (7, 4), *product((*range(13), *range(-1, -13, -1)), range(1, 7))]
    exact_guard(answer, ["x", "n"], points, fault)
    verdict = check("x ceildiv n", "x floordiv n + 1", assume=text(answer))
    require(verdict, "With that guard the rewrite can still be wrong.", verdict)
    return "That allows just the inputs on which the rewrite is right."


one_more = Exercise(
    "guard",
    title="Find what must be given",
    judge=_judge_guard,
    hints=[
        "Work out both sides for `n = 4`, and each `x` from 4 to 9. Where do they differ?",
        "Rounding up adds 1 only if there is something to round. Say that with `mod`.",
    ],
    solution='guard = "x mod n != 0"',
    why="Now make it the `given` of a proof, in a cell of your own. Name the division of `x` by "
    "`n`, write `x` as `n*(q + 1)` less some empty places, and finish by `quotient`.",
)
