"""The proofs that the reader of lesson 1 writes."""

from affine_lessons.course import ProofExercise
from affine_lessons.lessons.proving.theorems import EARLIER

unknown_step = ProofExercise(
    "unknown_step",
    title="Prove the fold for an unknown step",
    moves=["multiply", "cancel"],
    using=EARLIER,
    hints=[
        "Line 1 says that `step` times something is positive. So what of that something?",
        "Line 2 means `42 - k >= 1`. For line 3, multiply both sides of that by `step`.",
    ],
    solution="""
        given step >= 1, i == step*k, i < 42*step
        claim 42*step - i >= step
        1. step*(42 - k) > 0        by algebra
        2. 42 - k > 0               by cancel from 1
        3. step*(42 - k) >= step    by multiply from 2
    """,
    why="So a whole tile is left on every trip, whatever the step.",
)

mended_rule = ProofExercise(
    "mended_rule",
    title="Prove the mended rule",
    moves=["divide", "multiply", "cancel", "quotient", "cases"],
    using=EARLIER,
    hints=[
        "Add `let b, t = divide(step, tile)`. Both remainders are given to be 0, so `n - lb` is "
        "`tile*a` and `step` is `tile*b`.",
        "Then `n - i` is `tile*(a - b*k)`. Say so in line 1, by algebra.",
        "From there it is the last proof again, with `a - b*k` in place of `42 - k`.",
    ],
    solution="""
        given tile >= 1
        given (n - lb) mod tile == 0, step mod tile == 0
        given i == lb + step*k, n - i > 0
        claim n - i >= tile
        let a, r = divide(n - lb, tile)
        let b, t = divide(step, tile)
        1. n - i == tile*(a - b*k)    by algebra
        2. tile*(a - b*k) > 0         by algebra from 1
        3. a - b*k > 0                by cancel from 2
        4. tile*(a - b*k) >= tile     by multiply from 3
    """,
    why="Any proof must use `n - i > 0`, since your counterexample meets all the other givens.",
)

straight_line = ProofExercise(
    "straight_line",
    title="Prove the endpoint rule, where it holds",
    moves=["multiply", "cases"],
    using=EARLIER,
    hints=[
        "A falling line is least on the last trip. So compare `change*k` with `change*last`.",
        "`-change` is positive, and `k <= last`. Multiply the one by the other.",
    ],
    solution="""
        given 0 <= k <= last
        given first >= tile, first + change*last >= tile
        claim first + change*k >= tile
        case change >= 0:
            1. change*k >= 0               by multiply
        case change < 0:
            2. change*k >= change*last     by multiply
        3. first + change*k >= tile        by cases
    """,
    why="Each case uses one end of the loop. The proof needs `other` to be `first + change*k`, so "
    "a sound rule must check that it is.",
)

counter = ProofExercise(
    "counter",
    title="Find an invariant",
    moves=[],
    reach="short",
    hints=[
        "After `k` trips, how far is `i` from `lb`?",
        "The loop ends when `k >= n`. To know that `k` is exactly `n` then, add `k <= n`.",
    ],
    solution="""
        given n >= 0
        loop i = lb, k = 0 while k < n: i = i + step, k = k + 1
        invariant i == lb + step*k, k <= n
        claim i == lb + step*n
    """,
    why="`i == lb + step*k` holds on every trip of every counting loop.",
)
