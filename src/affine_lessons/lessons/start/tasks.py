"""All that lesson 0 asks."""

from __future__ import annotations

from affine_lessons.course import (
    Exercise,
    NumberQuestion,
    ProofExercise,
    Question,
    Right,
    answers,
    require,
)

lamp_trips = NumberQuestion(
    "Read a loop",
    "How many times does `@notify` run its `affine.store` when `%n` is 3?",
    3,
    why="The counter `%i` is 0, 1 and 2, just as in `range(0, 3)`.",
    mistakes={
        4: "The counter stays below `%n`, as in Python's `range`.",
        2: "The counter starts at 0.",
        1: "The store is between the loop's braces, so it runs on every trip.",
    },
)


def _judge_lamp(answer: object) -> str:
    n = answers.whole_number(answer)
    require(n <= 0, f"With {n} both programs store 1, so the lamp is on after both.")
    return "The loop makes no trip, so the lamp should stay off. MLIR 22's version turns it on."


false_alarm = Exercise(
    "messages",
    title="Catch MLIR 22 out",
    judge=_judge_lamp,
    hints=[
        "The new program always stores. Does the old one?",
        "How often does the body of `for i in range(0, n)` run, for the smallest `n` that you "
        "can think of?",
    ],
    solution="messages = 0",
    why="You have found a fault in a real compiler.",
)

floor_below = NumberQuestion(
    "Round down below zero",
    "What is `-9 floordiv 4`?",
    -3,
    why="-9 / 4 is -2.25, and down from there lies -3.",
    mistakes={-2: "That rounds towards zero, which is up.", 2: "The quotient keeps its sign."},
)

mod_below = NumberQuestion(
    "A remainder below zero",
    "What is `-9 mod 4`?",
    3,
    why="`-9 == 4*(-3) + 3`. A remainder is never negative.",
    mistakes={
        -1: "A remainder is at least 0. Go one more block of 4 to the left.",
        1: "That is `9 mod 4`. Solve `-9 == 4*(-3) + r`.",
    },
)

three_ways = Question(
    "Tell the three divisions apart",
    "For which `a` does truncating `a / 4` give something other than `a floordiv 4`?",
    {
        "7": "Both give 1. For a positive number, towards zero is down.",
        "-8": "Both give -2, since there is nothing to round.",
        "-7": Right(
            "Truncation gives -1 and `floordiv` gives -2. They differ when the dividend is "
            "negative and is no multiple, so tests with positive numbers never tell them apart."
        ),
    },
)

last_count = NumberQuestion(
    "Read a map in a loop",
    "`@pack` is called with 11 eggs. What is `%count` on its last trip?",
    3,
    why="The counter is 0, 4 and 8. On the last trip the map gives 4 and `11 - 8`.",
    mistakes={
        4: "That is so on the first two trips. How many eggs are left for the third?",
        -1: "The counter never reaches 12, since it stays below `%eggs`.",
        8: "That is the counter. Put it into the map.",
    },
)


def _judge_split(answer: object) -> str:
    x, y = answers.whole_numbers(answer, 2, "The answer should be two whole numbers: `(x, y)`.")
    whole, split = (x + y) // 4, x // 4 + y // 4
    rest = f"The remainders {x % 4} and {y % 4} do not add up to a whole block."
    require(whole != split, f"Both sides give {whole} there. {rest}")
    return f"The original gives {whole}, and the rewrite gives {split}."


split_sum = Exercise(
    "differs_at",
    title="Refute a rewrite",
    judge=_judge_split,
    hints=["The rewrite throws away two remainders. Make them add up to 4 or more."],
    solution="differs_at = (3, 1)",
)

refining = Question(
    "Which way is sound",
    "A compiler knows nothing about `n`. Which of these rewrites is sound?",
    {
        "`x` becomes `(x * n) floordiv n`": "At `n = 0` the original is defined, and the rewrite "
        "is not. That breaks a program that was right.",
        "`(x * n) floordiv n` becomes `x`": Right(
            "Where `n` is positive the values agree. Everywhere else the original is undefined, "
            "so anything will do."
        ),
        "Both": "Try `n = 0` in each. Which side is undefined?",
        "Neither": "A rewrite may be defined in more places than its original.",
    },
)

twelve_more = ProofExercise(
    "twelve_more",
    title="Finish a proof",
    moves=["divide", "quotient"],
    reach="short",
    hints=["`x + 12` is `4*q + r + 12`. Move the 12 inside the bracket."],
    solution="""
        claim (x + 12) floordiv 4 == x floordiv 4 + 3
        let q, r = divide(x, 4)
        1. x + 12 == 4*(q + 3) + r         by algebra
        2. (x + 12) floordiv 4 == q + 3    by quotient from 1
    """,
    why="That covers every integer there is, which no test could.",
)

same_column = ProofExercise(
    "same_column",
    title="Write a whole proof",
    moves=["divide", "quotient"],
    reach="short",
    hints=[
        "Name the plainer division: `let q, r = divide(x, n)`.",
        "Write `x + k*n` as `n*(...) + r`, by algebra.",
        "`quotient` gives the remainder as well as the quotient: `(x + k*n) mod n == r`.",
    ],
    solution="""
        claim (x + k*n) mod n == x mod n
        let q, r = divide(x, n)
        1. x + k*n == n*(q + k) + r    by algebra
        2. (x + k*n) mod n == r        by quotient from 1
    """,
    why="In a table of `n` columns, moving `k` rows down keeps you in the same column.",
)
