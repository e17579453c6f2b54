"""The questions of lesson 2, on dividing by a symbol."""

from affine_lessons.course import NumberQuestion, Question, Right

cancelling = Question(
    "Cancel by hand",
    "What is `(row * width + 2 * width) floordiv width`, for every positive `width`?",
    {
        "`row + 2 * width`": "Both terms are divided, not only the first.",
        "`row + 2`": Right("The dividend is `(row + 2) * width`, so nothing is left to round."),
        "`row`": "Two whole rows lie between. Try `row = 0` and `width = 5`.",
        "It cannot be simplified without knowing `width`.": (
            "Try `row = 1` with a few widths. Does the answer change?"
        ),
    },
)

crates = NumberQuestion(
    "Eggs and crates",
    "You ship all of 41 eggs, in boxes of 6, and all of the boxes, in crates of 3. For how many "
    "more eggs would those crates have room?",
    13,
    why="The eggs need 7 boxes, with 1 empty place. The boxes need 3 crates, with room for 2 more "
    "boxes. That makes `6 * 2 + 1` places: fewer than the 18 of a whole crate.",
    mistakes={
        1: "That is the room in the last box. Is the last crate full of boxes?",
        3: "That is the number of crates. How many eggs could they hold?",
        12: "That is the room for two more boxes. Is the last box full?",
        5: "Those eggs are left over from full boxes. Here they get a box of their own.",
    },
    hints=["Round up twice: first to count the boxes, and then the crates."],
)

review = Question(
    "Review the five tests",
    "What does your review say? Use the widget above before you answer.",
    {
        "Approve: all five expected results are right.": (
            "A test that passes shows that the code and the test agree. Do they both agree with "
            "arithmetic? Choose each test in the widget."
        ),
        "Test 2 expects a wrong result.": "Its dots stay in their squares, whatever `d0` is.",
        "Test 3 expects a wrong result.": (
            "Both of its terms are multiples of `s0`, so the division is exact."
        ),
        "Test 4 expects a wrong result.": Right(
            "It is 47 at `s0 = 1`, and 45 or 46 everywhere else. The test passes because its "
            "expected result is as wrong as the code."
        ),
        "Test 5 expects a wrong result.": "Its divisor is `s0`, and `s0 mod s0` is 0.",
    },
)

by_hand = NumberQuestion(
    "One value by hand",
    "A review comment is strongest with one number in it. Take the test that you distrust, and "
    "work out its expression by hand at `s0 = 2`. What is it?",
    45,
    why="`4 ceildiv 4` is 1, so the dividend is `1 * 5 + 84`, which is 89. Half of 89 is 44.5, "
    "and that rounds up to 45.",
    mistakes={
        47: "That is what the patch says. Put 2 into the original expression.",
        44: "Nearly: `ceildiv` rounds up.",
        89: "That is the dividend. One division is left.",
    },
    hints=["Answer the last question first. Then start at the innermost brackets."],
)

culprit = Question(
    "Find where it goes wrong",
    "Step through the tree above. Which is the first node that gets a ✓ without being a multiple "
    "of `s0`?",
    {
        "`s0 * 2`": "That is 2, 4, 6, ... for `s0` = 1, 2, 3, ..., so it is a multiple.",
        "`(s0 * 2) ceildiv 4`": Right(
            "It is about half of `s0`. At `s0 = 2` it is 1, which is no multiple of 2."
        ),
        "`((s0 * 2) ceildiv 4) * 5`": (
            "It is no multiple, but it only took the word of one of its factors. Go back a little."
        ),
        "The whole sum": "It is no multiple, but it only took the word of its terms. Go back.",
    },
)

new_case = Question(
    "Review a new case",
    "A colleague adds a case to `exact_quotient`: if `expr` is `x - x mod s`, return "
    "`x floordiv s`. Does that case keep the promise?",
    {
        "No: neither `x` nor `x mod s` need be a multiple.": (
            "True, but the promise is about their difference. Try `x = 7` and `s = 2`."
        ),
        "No: `x floordiv s` rounds, so it loses something.": (
            "It loses `x mod s`, and that is just what was subtracted."
        ),
        "Only if `x` is not negative.": "Try `x = -7` and `s = 2`. The remainder is 1.",
        "Yes.": Right(
            "Write `x` as `s*q + r`. Then `x - x mod s` is `s*q`, and `q` is what the case returns."
        ),
    },
)
