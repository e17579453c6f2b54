"""Lesson 2's first steps with trees, its questions on the thread, and the rules that it leaves."""

from __future__ import annotations

from affine_lessons.course import Exercise, Question, Right, answers, require
from affine_lessons.expr import Division, nodes
from affine_lessons.judge import check
from affine_lessons.lessons.semi_affine.walks import sound_walk

matching = Question(
    "Match a tree",
    "Which of these fits `case al.FloorDiv(al.Mul(a, b), c)`?",
    {
        "`d0 * (d1 floordiv 4)`": "Its root is the product, since that is worked out last.",
        "`(d0 * s0 + 1) floordiv 4`": "The dividend is a sum, and the product is inside it.",
        "`((d0 + 1) * s0) floordiv 4`": Right("`a` is the whole tree `d0 + 1`, and `b` is `s0`."),
    },
)

zero_comment = Question(
    "Weigh a reviewer's comment",
    "The first revision said that 0 is not divisible by a symbol. What harm could that do?",
    {
        "It could give a wrong value.": "A no from the first walk leaves the expression alone.",
        "It could miss a simplification.": Right(
            "A wrong no costs a little speed. A wrong yes, like the one that you found, changes "
            "what a program computes. So look hardest at each case that says yes."
        ),
        "None, because 0 is not a multiple of `s`.": "It is `0 * s`.",
    },
)

mod_comment = Question(
    "Answer a reviewer's doubt",
    "Suppose that the case for `mod` handed on `word`, as the reviewer suggested. With "
    '`word = "floordiv"`, what would the first walk say of `(s floordiv 2) mod (s * 3)`?',
    {
        "Yes, and rightly.": "At `s = 4` it is 2. Is that a multiple of 4?",
        "Yes, and wrongly.": Right(
            "The quotient would get a yes, although at `s = 4` the whole is 2. So the author was "
            "right here. Sums and products needed the very same care, and did not get it."
        ),
        "No.": "The dividend of `s floordiv 2` is `s`, and the word is `floordiv`.",
    },
)

_DIVIDED = ["(d0 * s0 + s0) floordiv s0", "(s0 * 3 - d1 * s0) ceildiv s0", "(d0 * s1 * 2) mod s1"]
_TRAPS = [
    "((s0 floordiv 2) * 2) floordiv s0",
    "((s0 floordiv 2) * s0) floordiv s0",
    "(d0 * s0 + 1) floordiv s0",
    "(d0 * s0) floordiv s1",
    "(d0 * s0) * s0",
    "s0 + s0",
]


def _judge_cancel(answer: object) -> str:
    rule = answers.sound_rule(answer, _DIVIDED, _TRAPS)
    for old, new in answers.rewrites(rule, [*map(answers.expression, _DIVIDED)], []).items():
        is_gone = not any(isinstance(node, Division) for node in nodes(new))
        require(is_gone, f"It turns `{old}` into `{new}`, which still divides.")
    return "It cancels all three divisions, and nothing that was tried catches it out."


cancel_rule = Exercise(
    "cancel_symbol",
    title="Turn the sound walk into a rule",
    judge=_judge_cancel,
    hints=[
        "If `q` is `None`, the dividend is not known to be a multiple, so decline.",
        "Otherwise use property 1. `expr.word` tells a remainder from a quotient.",
    ],
    solution=sound_walk.source
    + """


@al.rule("cancel-symbol", "a multiple of s divides exactly")
def cancel_symbol(expr):
    if not isinstance(expr, al.FloorDiv | al.CeilDiv | al.Mod):
        return None
    q = exact_quotient(expr.lhs, expr.rhs)
    if q is None:
        return None
    return al.Const(0) if expr.word == "mod" else q
""",
)


def _judge_rows(answer: object) -> object:
    before = answers.expression("(d0 - d0 mod s0) floordiv s0")
    made = answers.rewrites(answer, [before], [])[before]
    require(made.size <= 3, f"It gives `{made}`. That is right, but one division is enough.")
    verdict = check(answer)
    require(verdict, "It is not sound.", verdict)
    require(verdict.status == "proved", "It is not proved. Give it as text, as above.", verdict)
    return verdict


whole_rows = Exercise(
    "whole_rows",
    title="State the rule that mends the picture",
    judge=_judge_rows,
    hints=["Write `x` as `s*q + r`. What is `x - x mod s`, and what is that divided by `s`?"],
    solution="""
        import affine_lessons as al

        whole_rows = al.rule("whole-rows", before="(x - x mod s) floordiv s", after="x floordiv s")
    """,
)
