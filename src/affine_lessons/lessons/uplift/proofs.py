"""The proofs of lesson 4: the trip count is right, and whole turns do no harm."""

from __future__ import annotations

from affine_lessons.course import ProofExercise
from affine_lessons.lessons.proving.theorems import EARLIER

some_trips = ProofExercise(
    "some_trips",
    title="Prove that the clamp spares a loop that runs",
    using=EARLIER,
    hints=[
        "`step*q` is the dividend less `r`. The dividend is at least `step`, and `r` is less.",
        "Line 1 says that `step*q` is positive. Which move drops a positive factor?",
    ],
    solution="""
        given step >= 1, lb < ub
        claim (ub - lb + step - 1) floordiv step > 0
        let q, r = divide(ub - lb + step - 1, step)
        1. step*q > 0    by algebra
        2. q > 0         by cancel from 1
    """,
    why="So `max(trips, 0)` is just `trips` for a loop that runs.",
)

empty_loop = ProofExercise(
    "empty_loop",
    title="Prove that an empty loop gets no trips",
    using=EARLIER,
    hints=[
        "Begin as before, by naming the quotient `q` and the remainder.",
        "The dividend is now less than `step`, and so is `step*q`.",
        "Write that as a positive product, `step*(1 - q) > 0`, and cancel the step.",
    ],
    solution="""
        given step >= 1, lb >= ub
        claim (ub - lb + step - 1) floordiv step < 1
        let q, r = divide(ub - lb + step - 1, step)
        1. step*(1 - q) > 0    by algebra
        2. 1 - q > 0           by cancel from 1
    """,
    why="The clamp then gives 0 trips, and the formula gives `lb`.",
)

whole_turns = ProofExercise(
    "whole_turns",
    title="Prove that whole turns do no harm",
    using=EARLIER,
    hints=[
        "Write the dividend as 256 times something, plus a remainder from 0 to 255.",
        "The remainder is `exit + 128`, which the given puts in that range. Use `quotient`.",
    ],
    solution="""
        given -128 <= exit <= 127
        claim (exit + 256*turns + 128) mod 256 - 128 == exit
        1. exit + 256*turns + 128 == 256*turns + (exit + 128)    by algebra
        2. (exit + 256*turns + 128) mod 256 == exit + 128        by quotient from 1
    """,
    why="Only the division needed care. Sums and products may wrap as often as they like.",
)
