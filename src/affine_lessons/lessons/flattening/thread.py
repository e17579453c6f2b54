"""Lesson 3's questions on its review thread, and the rule that the reader takes from it."""

from __future__ import annotations

from affine_lessons.course import Exercise, Question, Right, answers, require
from affine_lessons.judge import check

asked_key = Question(
    "Answer the reviewer's question",
    "The reviewer asked about the key `(position, -1)`. Which sum has two terms under that key?",
    {
        "`d0 + d0 * s0`": "Those have the keys (0, -1) and (0, 0).",
        "`d0 + d0 floordiv 2`": Right(
            "Both have (0, -1). With a semi-affine term beside them, MLIR 14 gives `d0 * 2` for "
            "this sum. One line like that would have settled the question in the review."
        ),
        "`d0 + d0 * 2`": "A product with a number needs no local, so both are in `d0`'s column.",
    },
)

assertion = Question(
    "Weigh the assertion",
    "With the assertion in `addEntry`, what does your expression do to an ordinary, released MLIR?",
    {
        "It stops the compiler with a message.": "It does in a developer's build. Released builds "
        "leave assertions out, for speed.",
        "It is left unsimplified.": "Nothing in `addEntry` declines. An assertion is no guard.",
        "It gets the wrong value, with no message.": Right(
            "An assertion states what the author believes. It helps only if someone with a "
            "developer's build tries an input that breaks it."
        ),
    },
)

_LONG = [
    "(d0 floordiv 4) * 4 + d0 mod 4",
    "s0 + d0 floordiv s0 + d0 mod s0 + d0 - s0",
    "d0 * s0 + d1 - s0 * d0",
]
_SHORT = ["d0 mod 4", "d0 + d1", "d1 + d0", "(d0 + d1 + 1) * 3", "d0 * s0 + d0 floordiv s0 + d0"]


def _judge_rule(answer: object) -> str:
    wanted, others = ([*map(answers.expression, each)] for each in (_LONG, _SHORT))
    for old, new in answers.rewrites(answer, wanted, others).items():
        advice = "Fire only if the new expression is smaller, or the rule may never stop."
        require(new.size < old.size, f"It turns `{old}` into `{new}`. {advice}")
    verdict = check(answer, timeout=answers.SECONDS_TO_HUNT)
    require(verdict, "The rule is not sound.", verdict)
    return "It shortens all three sums, and nothing that was tried catches it out."


flatten_rule = Exercise(
    "flatten_sum",
    title="Turn your flattener into a rule",
    judge=_judge_rule,
    hints=["Call `flatten`, and compare the `.size` of its result with that of `expr`."],
    solution="""
        import affine_lessons as al


        @al.rule("flatten-sum", "collect like terms")
        def flatten_sum(expr):
            new = al.flatten(expr).program  # In the notebook, your own flatten(expr) goes here.
            return new if new.size < expr.size else None
    """,
)
