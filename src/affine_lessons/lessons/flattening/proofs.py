"""The proofs that the reader of lesson 3 writes."""

from affine_lessons.course import ProofExercise
from affine_lessons.lessons.proving.theorems import EARLIER

common_factor = ProofExercise(
    "common_factor",
    title="Prove that a common factor cancels",
    moves=["divide", "quotient"],
    reach="short",
    using=EARLIER,
    hints=[
        "Divide the smaller dividend, `x + 2`, by 3. Then double the equation that this gives.",
        "`r` is at most 2, so `2*r` is a proper remainder for a division by 6.",
    ],
    solution="""
        claim (2*x + 4) floordiv 6 == (x + 2) floordiv 3
        let q, r = divide(x + 2, 3)
        1. 2*x + 4 == 6*q + 2*r          by algebra
        2. (2*x + 4) floordiv 6 == q     by quotient from 1
    """,
    why="The remainder doubles and the quotient stays, so the two may share a column.",
)

two_digits = ProofExercise(
    "two_digits",
    title="Prove what flattening misses",
    moves=["divide", "quotient"],
    reach="short",
    using=EARLIER,
    hints=[
        "Follow the left side. Divide `x` by 4, and then divide that quotient by 2.",
        "With `x == 4*q + r` and `q == 2*p + t`, write `x` as 8 times something, plus the rest.",
    ],
    solution="""
        claim 4*((x floordiv 4) mod 2) + x mod 4 == x mod 8
        let q, r = divide(x, 4)
        let p, t = divide(q, 2)
        1. x == 8*p + (4*t + r)    by algebra
        2. x mod 8 == 4*t + r      by quotient from 1
    """,
    why="The proof needs a remainder to be in range. A row holds no such fact about its locals.",
)
