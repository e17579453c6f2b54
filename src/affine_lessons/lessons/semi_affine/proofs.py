"""The proofs that the reader of lesson 2 writes."""

from affine_lessons.course import ProofExercise

scaled_remainder = ProofExercise(
    "scaled_remainder",
    title="Prove property 2",
    hints=[
        "Multiply `a == b*q + r` by `s`. What is left over after `(b*s)*q`?",
        "`r` is at most `b - 1`, so `b - 1 - r` is not negative. Multiply that by `s`.",
    ],
    solution="""
        given s >= 1
        claim (a*s) mod (b*s) == (a mod b) * s
        1. b >= 1                       by cancel
        let q, r = divide(a, b)
        2. a*s == (b*s)*q + r*s         by algebra
        3. r*s >= 0                     by multiply
        4. (b - 1 - r)*s >= 0           by multiply
        5. (a*s) mod (b*s) == r*s       by quotient from 2, 3, 4
    """,
    why="So to divide such a remainder by `s`, divide its dividend and its divisor.",
)

eggs = ProofExercise(
    "eggs",
    title="Prove property 3",
    hints=[
        "Name both packings: `let boxes, loose = divide(x, b)`, and then "
        "`let crates, spare = divide(boxes, s)`.",
        "The eggs outside the crates number `b*spare + loose`. Write `x` as `(b*s)*crates` plus "
        "those.",
        "`quotient` needs that number to be at least 0 and below `b*s`. Get `b*spare >= 0` and "
        "`b*(s - 1 - spare) >= 0` by `multiply`.",
    ],
    solution="""
        claim (x floordiv b) floordiv s == x floordiv (b*s)
        let boxes, loose = divide(x, b)
        let crates, spare = divide(boxes, s)
        1. x == (b*s)*crates + (b*spare + loose)    by algebra
        2. b*spare >= 0                             by multiply
        3. b*(s - 1 - spare) >= 0                   by multiply
        4. x floordiv (b*s) == crates               by quotient from 1, 2, 3
    """,
    why="At most `s - 1` boxes and `b - 1` eggs are left over, one egg short of a crate.",
)
