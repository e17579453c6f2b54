"""The questions of lesson 3, on flattening."""

from affine_lessons.course import NumberQuestion, Question, Right

collecting = NumberQuestion(
    "A coefficient by hand",
    "In the row of `(d0 + 2) * 3 - (d0 - d1) * 5`, what is the coefficient of `d0`?",
    -2,
    why="The first bracket brings 3, and the second takes away 5. The row is "
    "`{d0: -2, d1: 5, 1: 6}`.",
    mistakes={
        8: "The second bracket is subtracted.",
        2: "Mind the sign: 5 is taken from 3.",
        3: "`d0` occurs in the second bracket too.",
    },
)

symbolic_product = Question(
    "Products with a symbol",
    "With the patch, which of these will flatten to the empty row, which is 0?",
    {
        "`(d0 + 1) * s0 - d0 * s0 - s0`": (
            "It is 0, but `(d0 + 1) * s0` and `d0 * s0` are different locals, and nothing looks "
            "inside a local."
        ),
        "`(d0 + 1) * s0 - (1 + d0) * s0`": Right(
            "`d0 + 1` and `1 + d0` have the same row, so the two products are the same local."
        ),
        "Both": "Both are 0. But a local cancels only against the very same local.",
        "Neither": "The operands are flattened before the local is made. Compare their rows.",
    },
)

review = Question(
    "Review the way back",
    "A reviewer asks whether a key could already be in `filed`. The author says no. Is that right?",
    {
        "Yes: equal terms share a column, so each term is filed once.": (
            "Each term is filed once. But the question is about keys. Must different terms have "
            "different keys?"
        ),
        "No, but it does no harm: it only changes the order.": (
            "Follow `rebuild` by hand for two terms under one key. What is in `keys`, and what is "
            "in `filed`?"
        ),
        "No, and then the result has the wrong value.": Right(
            "A review needs evidence, so now find such an expression with the widget above."
        ),
    },
    hints=["What does a term have that its key leaves out?"],
)

poor_key = Question(
    "Review a poor key",
    "Someone changes `key_of` to give `(0, 0)` for every term, and uses it with the rebuild that "
    "sorts. Is the result sound?",
    {
        "Yes.": Right(
            "Sorting only moves terms about, and a sum is the same in any order. The worst that a "
            "poor key can do now is to look untidy."
        ),
        "No: now all the terms collide.": (
            "They all tie. Does `sorted` drop an item when two keys tie?"
        ),
        "Only if the row has one term.": "Try `sorted([3, 1, 2], key=lambda item: 0)`.",
    },
)

normalising = NumberQuestion(
    "The normal form by hand",
    "Bring `(d0 floordiv 3 + 10) floordiv 2 - d0 floordiv 6` to normal form by hand. Which number "
    "is left?",
    5,
    why="10 moves out of the division by 2 as 5. The two divisions merge into `d0 floordiv 6`, "
    "which cancels.",
    mistakes={
        10: "A term is divided as it moves out.",
        0: "The quotients do cancel, but the 10 leaves something behind.",
        1: "The 10 is outside the division by 3, so only the 2 divides it.",
    },
)
