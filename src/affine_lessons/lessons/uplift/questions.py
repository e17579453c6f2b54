"""The predictions and drills of lesson 4."""

from __future__ import annotations

from affine_lessons.course import NumberQuestion, Question, Right

stop = NumberQuestion(
    "Where a counter stops",
    "`i = 2`, and then `while i < 20: i += 5`. What is the exit value?",
    22,
    why="The body sees 2, 7, 12 and 17. Then `i` becomes 22, which fails the test.",
    mistakes={
        17: "That is the counter of the last trip. It passes the test, so the loop goes on.",
        20: "The counter moves in fives from 2, and never lands on the bound.",
    },
    hints=["Write down each value that the test sees."],
)

no_trips = NumberQuestion(
    "A loop that starts past its bound",
    "`i = 9`, and then `while i < 4: i += 2`. What is the exit value?",
    9,
    why="The very first test fails, so nothing is ever added. We call such a loop empty.",
    mistakes={
        11: "The test comes before the body. Does 9 pass it?",
        4: "The bound is only compared with the counter. It is never copied into it.",
        5: "The counter never moves backwards: the step is 2.",
    },
)

truncating = NumberQuestion(
    "A drill on `divsi`",
    "What is `divsi(-7, 3)`?",
    -2,
    why="The exact quotient is about -2.33, and towards zero from there lies -2.",
    mistakes={-3: "That is `-7 // 3`, which rounds down.", 2: "The quotient keeps its sign."},
)

unnoticed = Question(
    "How the fault went unnoticed",
    "The pass had tests, and they passed. Which kind of test could that have been?",
    {
        "Run one loop before and after the pass, and compare what it returns": "The old formula is "
        "wrong on the loop from 0 to 10, and on every other loop that runs. One would have done.",
        "Compare the text that the pass prints with the text that its author expects": Right(
            "The expected text had the same slip in it. Such a test notices when the output "
            "changes, but cannot tell whether it was right to begin with."
        ),
        "Work out the exit value by hand, and compare the formula's value with it": "By hand you "
        "get 12 for the loop from 0 to 10, and the formula gives 9. That test would have failed.",
    },
)

lucky = NumberQuestion(
    "Right by luck",
    "Set `lb` to 8 and the step to 3, and lower `ub` from 8. What is the first `ub` at which "
    "“drop only” is wrong?",
    3,
    why="The dividend is -3 there, and the quotient -1. For `ub` from 4 to 8, `divsi` rounds the "
    "quotient to 0. So a test with an empty loop could have passed without the clamp.",
    mistakes={
        7: "The loop is empty there, but the dividend is 1 and the quotient is 0, which is right.",
        5: "The dividend is -1 there. Which way does `divsi` round?",
        4: "The dividend is -2 there, which `divsi` still rounds to 0.",
    },
)

wrapped_sum = NumberQuestion(
    "A sum on `i8`",
    "What is `100 + 100` on `i8`?",
    -56,
    why="200 is off the end, and one whole turn back is `200 - 256`.",
    mistakes={
        200: "An `i8` holds only -128 to 127.",
        127: "The hand does not stick at 127. It goes on round.",
        -55: "A whole turn is 256 places, not 255.",
        72: "A whole turn is 256 places, not 128.",
        -72: "After 127 comes -128, and from there the numbers go up: -127, -126, and so on.",
    },
    hints=["Put the slider at 200."],
)

narrow_result = NumberQuestion(
    "The formula on `i8`",
    "An `i8` loop runs from 10 to 110 in steps of 50, and stops at 110. What does `proposed_i8` "
    "give? Work it out by hand.",
    10,
    why="The dividend 149 wraps to -107. The quotient is -2, the clamp makes it 0, and `lb` is "
    "left. Every counter of this loop fits in `i8`: only the formula overflows.",
    mistakes={
        110: "That is the true exit value. Does `ub - lb + step - 1` fit in `i8`?",
        -90: "You have the quotient, -2. Now apply the clamp.",
        0: "That is the number of trips after the clamp. The result starts from `lb`.",
    },
    hints=["The dividend is 149 before it wraps."],
)

unsigned = NumberQuestion(
    "An unsigned reading",
    "On `i8`, `90 - (-90)` wraps to -76. What does an unsigned op read there?",
    180,
    why="It is `-76 + 256`, and it is the true difference. The subtraction lost nothing.",
    mistakes={
        76: "Unsigned does not mean dropping the minus sign. Go one whole turn up from -76.",
        -76: "An unsigned reading lies between 0 and 255.",
    },
    hints=["Put the dial's slider at -76, and read the inner ring."],
)
