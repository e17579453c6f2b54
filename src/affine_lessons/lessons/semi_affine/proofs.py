"""The proofs that the reader of lesson 2 writes."""

from affine_lessons.course import ProofExercise
from affine_lessons.lessons.proving.theorems import EARLIER

scaled_remainder = ProofExercise(
    "scaled_remainder",
    title="Prove property 2",
    moves=["divide", "quotient", "multiply", "cancel"],
    using=EARLIER,
    hints=[
        "Multiply `a == b*q + r` by `s`. What is left over after `(b*s)*q`?",
        "`r` is at most `b - 1`. Multiply both sides of that by `s`.",
    ],
    solution="""
        given s >= 1
        claim (a*s) mod (b*s) == (a mod b) * s
        1. b >= 1                       by cancel
        let q, r = divide(a, b)
        2. a*s == (b*s)*q + r*s         by algebra
        3. r*s >= 0                     by multiply
        4. r*s <= (b - 1)*s             by multiply
        5. (a*s) mod (b*s) == r*s       by quotient from 2, 3, 4
    """,
    why="So to divide such a remainder by `s`, divide its dividend and its divisor.",
)

eggs = ProofExercise(
    "eggs",
    title="Prove property 3",  # It may cite nothing, since `divide_twice` would do it in one line.
    moves=["divide", "quotient", "multiply", "cancel"],
    hints=[
        "Name both packings: `let boxes = x ceildiv b`, and `let crates = boxes ceildiv s`. Then "
        "`x <= b*boxes < x + b`, by `divide`. Write the same for the crates.",
        "`quotient` needs `x` to be `(b*s)*crates` less some empty places, from 0 to `b*s - 1` of "
        "them.",
        "The crates have `s*crates - boxes` places for boxes to spare, from 0 to `s - 1`. "
        "`multiply` those bounds by `b`.",
    ],
    solution="""
        claim (x ceildiv b) ceildiv s == x ceildiv (b*s)
        let boxes = x ceildiv b
        let crates = boxes ceildiv s
        1. x <= b*boxes < x + b                         by divide
        2. boxes <= s*crates < boxes + s                by divide
        3. 0 <= b*(s*crates - boxes) <= b*(s - 1)       by multiply from 2
        4. x ceildiv (b*s) == crates                    by quotient from 1, 3
    """,
    why="At most `s - 1` boxes and `b - 1` eggs are missing: one egg short of a whole crate.",
)
