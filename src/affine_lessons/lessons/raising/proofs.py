"""The proofs of lesson 5: truncation against rounding down, trip numbers, and separate rows."""

from __future__ import annotations

from affine_lessons.course import ProofExercise
from affine_lessons.lessons.proving.theorems import EARLIER

one_lower = ProofExercise(
    "one_lower",
    title="Prove how far apart the two divisions are",
    moves=["quotient"],
    reach="short",
    using=EARLIER,
    hints=[
        "`quotient` needs a remainder from 0 to `b - 1`, and `r` is negative. What can you add?",
        "Add `b` to the remainder, and take one `b` out of `b*q` to pay for it.",
    ],
    solution="""
        given b >= 1, a == b*q + r, -b < r, r < 0
        claim a floordiv b == q - 1
        1. a == b*(q - 1) + (r + b)    by algebra
        2. a floordiv b == q - 1       by quotient from 1
    """,
    why="That is the one pixel by which the left half of the picture slipped.",
)

no_trip_lost = ProofExercise(
    "no_trip_lost",
    title="Prove that counting trips loses none",
    moves=["divide", "multiply", "cancel", "cases"],
    reach="short",
    using=EARLIER,
    hints=[
        "Name the quotient `q` and the remainder `r` of the bound's division.",
        "`step*q` is at least `ub - lb`, which is more than `step*k`.",
        "So `step*(q - k) > 0`. Cancel the step.",
    ],
    solution="""
        given step >= 1, lb + k*step < ub
        claim k < (ub - lb + step - 1) floordiv step
        let q, r = divide(ub - lb + step - 1, step)
        1. step*(q - k) > 0    by algebra
        2. q - k > 0           by cancel from 1
    """,
    why="With the worked proof, the two loops make exactly the same trips.",
)

rows_apart = ProofExercise(
    "rows_apart",
    title="Prove that two rows share no cell",
    moves=["multiply"],
    reach="short",
    using=EARLIER,
    hints=[
        "There is no division here. The later row starts at least `n` cells further on. Why?",
        "`k - i - 1` is not negative, and nor is `n`. So `multiply` them.",
    ],
    solution="""
        given n >= 1, i < k, 0 <= j, j < n, 0 <= m, m < n
        claim i*n + j < k*n + m
        1. k - i - 1 >= 0        by algebra
        2. n*(k - i - 1) >= 0    by multiply from 1
    """,
    why="So the loop over rows is parallel, for an image of any size.",
)
