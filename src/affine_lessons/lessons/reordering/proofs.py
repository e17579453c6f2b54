"""The proofs of lesson 7."""

from affine_lessons.course import ProofExercise
from affine_lessons.lessons.proving.theorems import EARLIER

just_once = ProofExercise(
    "just_once",
    title="Prove `once` for tiles",
    moves=["quotient", "multiply", "cancel", "cases"],
    reach="short",
    using=EARLIER,
    hints=[
        "`i` is `tile*a` plus something. What is that something, and is it a proper remainder?",
        "Lines 1 and 2 give `i floordiv tile == a`. Do the same for `b`.",
    ],
    solution="""
        given tile >= 1, tile*a <= i < tile*a + tile, tile*b <= i < tile*b + tile
        claim a == b
        1. i == tile*a + (i - tile*a)    by algebra
        2. i floordiv tile == a          by quotient from 1
        3. i floordiv tile == b          by quotient
    """,
    why="A trip has only one quotient, so it is in only one tile.",
)

in_order = ProofExercise(
    "in_order",
    title="Prove `order` for tiles",
    moves=["divide", "multiply", "cancel"],
    using=EARLIER,
    hints=[
        "Compare the two rows of tiles, and then the two columns of tiles. "
        "`keeps_order` does each.",
        "One row of tiles holds `across` tiles. `multiply` the first inequality by that.",
    ],
    solution="""
        given tile >= 1, across >= 1, i <= i2, j <= j2
        claim (i floordiv tile)*across + j floordiv tile <= (i2 floordiv tile)*across + j2 floordiv tile
        1. i floordiv tile <= i2 floordiv tile                      by keeps_order
        2. j floordiv tile <= j2 floordiv tile                      by keeps_order
        3. (i floordiv tile)*across <= (i2 floordiv tile)*across    by multiply from 1
    """,  # noqa: E501
    why="The proof needs `j <= j2`. That is just what a direction with `>` takes away.",
)

full_tiles = ProofExercise(
    "full_tiles",
    title="Prove what peeling buys",
    moves=["divide", "multiply", "cancel", "cases"],
    using=EARLIER,
    hints=[
        "Name the quotient `q` of `ub - lb`. The split is then `lb + step*q`.",
        "So `step*k < step*q`. `cancel`, and remember that `k < q` means `k + 1 <= q`.",
        "`multiply` that by `step` again.",
    ],
    solution="""
        given step >= 1, i == lb + step*k, i < ub - (ub - lb) mod step
        claim i + step <= ub
        let q, r = divide(ub - lb, step)
        1. step*k < step*q           by algebra
        2. k < q                     by cancel from 1
        3. step*(k + 1) <= step*q    by multiply from 2
    """,
    why="So in the first loop, `min(step, ub - i)` is always `step`.",
)
