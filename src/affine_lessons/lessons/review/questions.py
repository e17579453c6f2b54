"""The predictions and drills of lesson 6."""

from __future__ import annotations

from affine_lessons.course import Question, Right

evidence = Question(
    "What settles a review",
    "A patch rewrites one expression into another. Which of these findings settles the review?",
    {
        "The two agree on a million random inputs": "That makes it tested. A fault at one input "
        "in a billion would almost surely have slipped through.",
        "At one input the original is undefined, and the rewrite gives 5": "Where the original is "
        "undefined, the rewrite may do anything.",
        "At one input the original gives 5, and the rewrite is undefined": Right(
            "That is a counterexample: the patch takes away a value that the program had."
        ),
        "You tried for an hour, and could not prove it": "That shows neither that it is right nor "
        "that it is wrong. But the step at which you stuck is a good place to look for a fault.",
    },
)

stating = Question(
    "Write a patch's claim",
    "Which statement says that the new loop loses no call to `work`?",
    {
        "Given `0 <= i < n`, claim `i == 2*(i floordiv 2) + i mod 2`": "That says which trip would "
        "make the call. It does not say that the new loop gets as far as that trip.",
        "Given `0 <= p < n floordiv 2`, claim `2*p < n`": "That starts from a trip of the new "
        "loop. A lost call is one that only the old loop makes, so start from there.",
        "Given `0 <= i < n`, claim `0 <= i floordiv 2 < n floordiv 2`": Right(
            "`work(i)` belongs to trip `i floordiv 2` of the new loop, and that trip must happen. "
            "Whether it always does is for you to settle."
        ),
        "Given `0 <= i < n`, claim `0 <= i floordiv 2 < n`": "`n` is the old loop's bound. Where "
        "does the new loop stop?",
    },
    hints=["Which trip `p` of the new loop would call `work(7)`? For which `n` is there one?"],
)

no_failures = Question(
    "What a clean run shows",
    "Your fuzzer found nothing in `al.simplify`. What does that establish?",
    {
        "It is sound on all expressions": "Only 300 were tried.",
        "It is sound on these 300 expressions, for all inputs": "The oracle tried nine points.",
        "It kept the values of these 300 expressions at nine points": Right(
            "A fuzzer finds only what its maker can build and its oracle can see."
        ),
        "Nothing at all": "It is some evidence: the same run broke both of the other two.",
    },
)

cause = Question(
    "Read a shrunk failure",
    "Compare the shrunk input with the model's output. What did the model do?",
    {
        "It rounded a quotient the wrong way": "A slip in rounding would change one kind of "
        "division into another. Count how often each term occurs on either side.",
        "It counted one term twice, and lost the other": Right(
            "It took two different terms for the same one. That is the collision of keys from "
            "lesson 3, found without reading a line of the patch."
        ),
        "It took a value to be positive that need not be": "The output is wrong for positive "
        "inputs too. Count how often each term occurs on either side.",
    },
)

best_point = Question(
    "Choose the point for a report",
    "The report needs one input at which the output is wrong. Which is the best?",
    {
        "`d0 = 12`, `s0 = 0`": "The input divides by zero there, so any output is allowed.",
        "`d0 = 12`, `s0 = 3`": Right("The true value is 4, and anybody can check that by hand."),
        "`d0 = 12`, `s0 = 12`": "The true value there is 1, the same as MLIR's.",
        "`d0 = 12`, `s0 = -3`": "A divisor that is not positive is undefined in an affine map.",
    },
)
