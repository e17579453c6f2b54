"""The questions of lesson 1, on folding a min."""

from affine_lessons.course import NumberQuestion, Question, Right

overrun = NumberQuestion(
    "Ten rows in tiles of four",
    "Suppose that the picture has only 10 rows. How many rows does `in_tiles(10, 4)` read that "
    "are not there?",
    2,
    why="The tiles start at rows 0, 4 and 8. The last one reads rows 8 to 11, and the picture "
    "ends with row 9.",
    mistakes={
        0: "`range(0, 10, 4)` stops at 8, but the inner loop goes on from there for four rows.",
        1: "Ten rows are numbered 0 to 9, so row 10 is not there either.",
        24: "That counts pixels. The question asks for rows.",
    },
    hints=["List the values of `i`. Which rows does the last tile cover?"],
)

trips_before = NumberQuestion(
    "Count the trips",
    "A loop has `lb = 5`, `ub = 20` and `step = 4`. What is `k` on its last trip?",
    3,
    why="The counter is 5, 9, 13 and 17, and 17 is `5 + 4 * 3`.",
    mistakes={
        4: "The loop makes four trips, but `k` counts the trips already made, so it starts at 0.",
        17: "That is the counter, `i`. Which `k` makes `5 + 4 * k` equal to it?",
    },
)

first_review = Question(
    'Review the "divides" rule',
    "The rule will be applied to every such `min`, whoever wrote it. What does your review say?",
    {
        "Approve: a divisor is never larger than its multiples.": (
            "Test that sentence. Write out the multiples of 4, all of them, in both directions."
        ),
        "Reject: it can fold a `min` that is not always `tile`.": Right(
            "A review needs evidence, so now find such a loop with the sliders above."
        ),
        "Reject: it keeps some `min` that could have been folded.": (
            "It does miss some folds, but a missed fold only costs time. That is no reason to "
            "reject it. Can it ever change what a program does?"
        ),
        "Approve: it is right on all four tests.": (
            "Four loops are not all loops. What do the four have in common? Compare `ub` with the "
            "number in `other`."
        ),
    },
    hints=["Which of its five arguments does your rule never read?"],
)

missing_word = Question(
    "The missing condition",
    "`other` is a multiple of `tile`, and `tile` is at least 1. Which further fact is just enough "
    "to make `other >= tile`?",
    {
        "`other >= 0`": "0 is a multiple of 4, and it is less than 4.",
        "`other != 0`": "-4 is a multiple of 4, and it is less than 4.",
        "`other > 0`": Right(
            "The positive multiples of 4 are 4, 8, 12 and so on. In every test `other` was "
            "`ub - i`, and a counter is always below `ub`. So the condition held by itself, and "
            "nobody missed it."
        ),
        "`step == tile`": "The loop from 0 to 20 by 4 has that, and `12 - i` still reaches -4.",
    },
)

ends_on_lines = Question(
    "Review the endpoint rule on straight lines",
    "First suppose that `other` is always a straight line, such as `12 - i` or `3 * i + 1`. "
    "Would you approve the endpoint rule?",
    {
        "Yes.": Right(
            "Each trip changes `other` by the same amount. If that amount is negative, the last "
            "trip has the least value, and otherwise the first has. The rule looks at both."
        ),
        "No: `other` may be zero or negative.": (
            "Then it is below `tile` at one of the ends, and the rule declines."
        ),
        "No: the step may not divide `ub - lb`.": (
            "That is why the rule uses the counter's real last value, and not `ub - step`."
        ),
    },
    hints=["Can a straight line be lower in the middle than at both of its ends?"],
)

ends_anywhere = Question(
    "Review the endpoint rule on all of MLIR",
    "A map may also divide the counter by a constant. On which of these is the endpoint rule "
    "always right?",
    {
        "Both `i floordiv 2` and `i mod 4`": (
            "Write out the values of each for `i` from 0 to 8. Is the least value of every stretch "
            "at one of its ends?"
        ),
        "Only `i mod 4`": "`i floordiv 2` runs 0, 0, 1, 1, 2, 2. Does it ever turn back?",
        "Only `i floordiv 2`": Right(
            "A quotient climbs like a staircase. A remainder climbs and then drops to 0, and it "
            "may do so in the middle of a loop."
        ),
        "Neither": "One of them is no straight line, and yet it never turns back.",
    },
)
