"""The proofs of lesson 4: the trip count is right, and whole turns do no harm."""

from __future__ import annotations

from affine_lessons.course import ProofExercise
from affine_lessons.lessons.proving.theorems import EARLIER

some_trips = ProofExercise(
    "some_trips",
    title="Prove that the clamp spares a loop that runs",
    moves=["divide", "multiply", "cancel", "cases"],
    reach="short",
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
    moves=["divide", "multiply", "cancel", "cases"],
    reach="short",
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
    moves=["divide", "quotient"],
    reach="short",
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

odd_sum = ProofExercise(
    "odd_sum",
    title="Prove a loop's closed form",
    moves=[],
    reach="short",
    hints=[
        "Write down `k` and `total` after each of the first four trips. How are they related?",
        "As in lesson 1, you must also say that `k` never passes `n`.",
    ],
    solution="""
        given n >= 0
        loop k = 0, total = 0 while k < n: total = total + 2*k + 1, k = k + 1
        invariant total == k*k, k <= n
        claim total == n*n
    """,
    why="So a compiler could replace the whole loop by one multiplication.",
)

exit_value = ProofExercise(
    "exit_value",
    title="Prove the patch's formula",
    moves=["quotient", "multiply"],
    reach="short",
    hints=[
        "Start from `i == lb + step*k`. At the exit you also know `i >= ub`. What stops `i` from "
        "being far past `ub`?",
        "The counter was under `ub` before its last step, so `i < ub + step`.",
        "Write the dividend as `step*k + (...)`. What is left over is `ub + step - 1 - i`.",
    ],
    solution="""
        given step >= 1, lb < ub
        loop i = lb, k = 0 while i < ub: i = i + step, k = k + 1
        invariant i == lb + step*k, i < ub + step
        claim i == lb + step*((ub - lb + step - 1) floordiv step)
        1. ub - lb + step - 1 == step*k + (ub + step - 1 - i)    by algebra
        2. (ub - lb + step - 1) floordiv step == k               by quotient from 1
    """,
    why="The quotient is the number of trips, so the clamp leaves it as it is.",
)
