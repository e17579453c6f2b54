"""Part 1 of the practice on proving: the moves `algebra`, `divide` and `quotient`."""

from __future__ import annotations

from typing import Any

from affine_lessons.course import ProofExercise, Question, Right
from affine_lessons.proofs import Reach

_so_far: list[ProofExercise] = []  # `inequalities.py` goes on where this file ends.


def level(
    name: str,
    title: str,
    solution: str,
    *hints: str,
    why: str = "",
    moves: str = "divide quotient multiply cancel",
    reach: Reach = "short",
) -> ProofExercise:
    """The next level. Its proof may cite each one before it."""
    demands: dict[str, Any] = {"using": _so_far, "moves": moves.split(), "reach": reach}
    exercise = ProofExercise(name, title=title, solution=solution, hints=hints, why=why, **demands)
    _so_far.append(exercise)
    return exercise


odd_plus_odd = level(
    "odd_plus_odd",
    "Two odd numbers",
    """
    given x == 2*k + 1, y == 2*m + 1
    claim x + y == 2*(k + m + 1)
    1. x + y == 2*k + 2*m + 2    by algebra
    """,
    "Put in what `x` and `y` are equal to, and collect the terms.",
    "Write `2*k + 2*m + 2` in place of the dots.",
    why="That covers every pair of odd numbers there is.",
    moves="",
)
two_remainders = level(
    "two_remainders",
    "Two remainders",
    """
    given 0 <= r < n, 0 <= s < n
    claim r + s <= 2*n - 2
    1. r <= n - 1    by algebra
    2. s <= n - 1    by algebra
    """,
    "What is the largest that `r` can be? Say so in a line, and do the same for `s`.",
    moves="",
)
less_than_a_block = level(
    "less_than_a_block",
    "Name a quotient",
    """
    claim n*(x floordiv n) > x - n
    let q, r = divide(x, n)
    1. n*q == x - r    by algebra
    """,
    "Start as the example did, with `let q, r = divide(x, n)`.",
    "`n*q` is `x - r`, and `r` is less than `n`.",
    moves="",
)
regrouping = Question(
    "Read off a quotient",
    "`x == 4*k + 7`, where `k` is an integer. What is `x floordiv 4`?",
    {
        "`k`": "That leaves 7 over, which is no remainder: another block of 4 fits in it.",
        "`k + 1`": Right("`x == 4*(k + 1) + 3`, and 3 is from 0 to 3."),
        "`k + 2`": "`x == 4*(k + 2) - 1`. What is left over is negative, so that is too many.",
        "It depends on the sign of `k`": "It would if we truncated. `floordiv` treats all alike.",
    },
)
plus_eight = level(
    "plus_eight",
    "Eight more",
    """
    claim (x + 8) floordiv 4 == x floordiv 4 + 2
    let q, r = divide(x, 4)
    1. x + 8 == 4*(q + 2) + r         by algebra
    2. (x + 8) floordiv 4 == q + 2    by quotient from 1
    """,
    "`x + 8` is `4*q + r + 8`. Move the 8 inside the bracket.",
)
pull_out = level(
    "pull_out",
    "Pull out any multiple",
    """
    claim (x*n + y) floordiv n == x + y floordiv n
    let q, r = divide(y, n)
    1. x*n + y == n*(x + q) + r         by algebra
    2. (x*n + y) floordiv n == x + q    by quotient from 1
    """,
    "Name the simpler of the two divisions: `y` by `n`.",
    "Write `x*n + y` as `n*(...) + r`.",
    why="So a multiple of the divisor can always be split off.",
)
wrong_line = Question(
    "Find the wrong line",
    "Which is the first line of that proof that does not follow?",
    {
        "Line 1": "Add `x == n*q + r` to `y == n*p + s`, and you get just that.",
        "Line 2": "`r` and `s` are both at least 0, so their sum is too.",
        "Line 3": Right(
            "Each is below `n`, but their sum need not be: think of 30 and 40 minutes."
        ),
        "Line 4": "It is false, but it does follow from the lines before it. Look earlier.",
    },
)
mod_twice = level(
    "mod_twice",
    "One division inside another",
    """
    claim (x mod 8) mod 4 == x mod 4
    let q, r = divide(x, 8)
    let p, s = divide(r, 4)
    1. x == 4*(2*q + p) + s    by algebra
    2. x mod 4 == s            by quotient from 1
    """,
    "`x mod 8` is `r`, so the outer division is `let p, s = divide(r, 4)`. The left side is `s`.",
    "You need `x mod 4 == s`. So write `x` as `4*(...) + s`.",
    "`x` is `8*q + r`, which is `8*q + 4*p + s`.",
)
rows_apart = level(
    "rows_apart",
    "Use a theorem",
    """
    claim (a*n + c) floordiv n - (b*n + c) floordiv n == a - b
    1. (a*n + c) floordiv n == a + c floordiv n    by pull_out
    2. (b*n + c) floordiv n == b + c floordiv n    by pull_out
    """,
    "Use `pull_out` twice, once for each division.",
    "The first line is `(a*n + c) floordiv n == a + c floordiv n    by pull_out`.",
)
