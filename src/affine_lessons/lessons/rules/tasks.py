"""The questions and exercises of the practice on expressions and rules."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import product

from affine_lessons.course import (
    Exercise,
    NumberQuestion,
    Question,
    Right,
    compare,
    require,
    require_callable,
)
from affine_lessons.course.answers import exact_guard, expression, rewrites, text
from affine_lessons.expr import Const, Dim, Expr, FloorDiv, Sym, evaluate, nodes, variables
from affine_lessons.judge import check
from affine_lessons.lessons.rules.figures import bracketed, tree

i, j, n = Dim("i"), Dim("j"), Sym("n")

first_late = NumberQuestion(
    "Where the timetable breaks",
    "The journey takes 40 minutes. A train leaves at 9 o'clock plus some minutes. "
    "What is the smallest number of minutes for which the rewrite gives the wrong hour?",
    20,
    why="The 9:20 arrives at 10:00. The 20 and the 40 make a whole hour between them, but the "
    "rewrite rounds each down to nothing first.",
    mistakes={
        21: "Try one minute earlier. Which hour does 10:00 belong to?",
        30: "That train is wrong, but the timetable does not list every minute.",
        560: "That is the right train. Give just the minutes after 9 o'clock.",
    },
    hints=["The rewrite always answers 9. When does the real arrival first reach 10:00?"],
)
root = Question(
    "Find the root",
    "Which operator is at the root of `i + j floordiv 4 * 2`?",
    {
        "`+`": Right("It is read as `i + ((j floordiv 4) * 2)`, so the addition is done last."),
        "`floordiv`": "`floordiv` is done first, so it is lowest. The root is what is done last.",
        "`*`": "`*` is written last, but it is done before `+`.",
    },
)
left_first = NumberQuestion(
    "Which comes first",
    "What is `3 * 5 floordiv 2`?",
    7,
    why="It is `(3 * 5) floordiv 2`. Where the bracket goes matters, because `floordiv` rounds.",
    mistakes={6: "That is `3 * (5 floordiv 2)`. Operators of one rank go from left to right."},
    hints=["`*` and `floordiv` have the same rank."],
)


def _judge_built(answer: object) -> str:
    found = expression(answer)
    require({var.name for var in variables(found)} <= {"i"}, "Use only `i` and numbers.")
    for at in (6, *range(-9, 10)):
        yours, right = evaluate(found, i=at), 4 * ((at + 3) // 4)
        read = f"Yours is read as `{bracketed(found)}`."
        require(yours == right, f"{read} At i = {at} it gives {yours}, and should give {right}.")
    if bracketed(found) != bracketed(4 * ((i + 3) // 4)):
        return "Yours has the same values, though it is not quite the same tree. Compare them."
    return ""


building = Exercise(
    "rounded",
    title="Build a tree",
    judge=_judge_built,
    picture=lambda answer: tree(expression(answer), "Your tree"),
    hints=[
        "Start at the bottom, with `i + 3`, and put brackets round each part as you go up.",
        "`4 * (i + 3) // 4` would multiply first. It needs one more pair of brackets.",
    ],
    solution="""
        import affine_lessons as al

        (i,) = al.dims("i")
        rounded = 4 * ((i + 3) // 4)
    """,
    why="It rounds `i` up to a multiple of 4.",
)
fitting = Question(
    "Match a pattern",
    "Which expression fits the pattern `al.Mod(al.Add(a, al.Const(c)), b)`?",
    {
        "`i mod 4 + 1`": "Its root is `+`. The pattern asks for a `mod` at the root.",
        "`(1 + i) mod 4`": "The pattern wants the constant on the right. It knows no algebra.",
        "`(i + j) mod 4`": "`j` is a dim, and `al.Const(c)` fits only a constant.",
        "`(i * 2 + 1) mod n`": Right("`a` is the tree `i * 2`, `c` the integer 1, and `b` is `n`."),
    },
)


def _judge_value(answer: Callable[..., object]) -> str:
    def meaning(expr: Expr, x: int) -> object:
        return evaluate(expr, i=x)

    def plainly(given: object, expected: object) -> bool:
        said = f"Yours returns the tree `{given}`. Call `value_of` on both operands to get numbers."
        require(not isinstance(given, Expr), said)
        return given == expected

    require_callable(answer, "expr, x")
    for expr, node in ((i * 3, "al.Mul"), (i // 4, "al.FloorDiv"), (i % 4, "al.Mod")):
        require(answer(expr, 7) is not None, f"No `case` fits `{expr}`. Add one for `{node}`.")
    trees = [Const(5), i + 2, i * 3, i // 4, i % 4, (i * 3 + 1) // 2 % 5, i % (Const(2) + 3) * 2]
    trees += [Const(3) * (i + 1), (i + 9) // (Const(2) * 2)]
    return compare(answer, meaning, same=plainly, expr=trees, x=[7, 10, 13, -9])


evaluating = Exercise(
    "value_of",
    title="Evaluate a tree",
    judge=_judge_value,
    hints=[
        "Copy the two lines for `al.Add`, and change the node and the operator.",
        "The first is `case al.Mul(a, b):`, which returns `value_of(a, x) * value_of(b, x)`.",
    ],
    solution="""
        import affine_lessons as al


        def value_of(expr, x):
            match expr:
                case al.Const(c):
                    return c
                case al.Dim("i"):
                    return x
                case al.Add(a, b):
                    return value_of(a, x) + value_of(b, x)
                case al.Mul(a, b):
                    return value_of(a, x) * value_of(b, x)
                case al.FloorDiv(a, b):
                    return value_of(a, x) // value_of(b, x)
                case al.Mod(a, b):
                    return value_of(a, x) % value_of(b, x)
    """,
    why="That is the heart of `al.evaluate`.",
)


def _judge_cancel(answer: object) -> str:
    wanted = [(i * 4) // 4, (i * n) // n, ((i + j) * (n + 1)) // (n + 1)]
    others = [(i * 6) // 4, (i * 4) // n, (i * 4) % 4, (i + 4) // 4, i // 4, i * 4]
    made = rewrites(answer, wanted, others)
    for old in wanted:
        divides = any(isinstance(node, FloorDiv) for node in nodes(made[old]))
        require(not divides, f"Your rule turns `{old}` into `{made[old]}`, which still divides.")
    return "It fires where it should, and each rewrite that it was seen to make is right."


cancelling = Exercise(
    "cancel",
    title="Write a rule",
    judge=_judge_cancel,
    hints=[
        "The root is an `al.FloorDiv`, and its left operand is an `al.Mul`.",
        "Give the three parts three names, and compare two of them in a guard.",
    ],
    solution="""
        import affine_lessons as al


        @al.rule("cancel", "(a * b) floordiv b = a")
        def cancel(expr):
            match expr:
                case al.FloorDiv(al.Mul(a, b), c) if b == c:
                    return a
    """,
)
direction = Question(
    "Which rewrite is wrong",
    "`n` may be any integer. Just one of these rewrites does not refine its original. Which?",
    {
        "`n floordiv n` to `1`": "Wherever the original is defined, `n` is positive, and it is 1.",
        "`0` to `(i * n) mod n`": Right(
            "At `n = 0` the original is a perfectly good 0, and the rewrite is undefined."
        ),
        "`(i * n) mod n` to `0`": "It is 0 for each positive `n`, and no other `n` counts.",
        "`i floordiv 0` to `42`": "Odd, but right: the original is never defined.",
    },
)
in_common = Question(
    "What the tests share",
    "Why did those tests all pass?",
    {
        "They try too few values of `i`": "These three would pass for every `i` there is.",
        "They have no negative numbers": "They do: `i` starts at -100. And no train was negative.",
        "In each, one term is a multiple of the divisor": Right(
            "8 and `i * 4` are multiples of 4, and `i * 6` is a multiple of 2."
        ),
        "The divisors are all even": "So is 60, and the trains went wrong.",
    },
)
worth = Question(
    "What a verdict is worth",
    "One rewrite comes back tested, on a million inputs. Another comes back refuted, by one input. "
    "What do you know?",
    {
        "The tested one is right, and the refuted one is wrong": (
            "The rule that broke the timetable passed its tests too."
        ),
        "The refuted one is wrong, and the tested one may be either": Right(
            "One counterexample settles the matter. No number of passing tests does."
        ),
        "Nothing for sure about either": "A counterexample is sure: you can work it out by hand.",
    },
)


def _judge_fact(answer: object) -> object:
    def fault(at: int) -> str:
        return "" if at % 4 == at else f", where `i mod 4` is {at % 4}."

    require(
        not re.search(r"\bmod\b|%", text(answer)),
        "A compiler would have to work out the `mod` to test that. Say which `i` you mean, "
        "with no `mod`.",
    )
    exact_guard(answer, ["i"], [[at] for at in (6, -3, *range(-20, 21), 1000, -1000)], fault)
    verdict = check(i % 4, i, assume=text(answer))
    require(verdict, "That allows an `i` for which the rewrite is wrong.", verdict)
    return verdict


assuming = Exercise(
    "fact",
    title="Find the assumption",
    judge=_judge_fact,
    hints=["Which values can `i mod 4` take at all?", "`i` needs a bound on each side."],
    solution='fact = "0 <= i < 4"',
    why="A loop from 0 to 4 tells the compiler just that about its counter.",
)


def _judge_split(answer: object) -> str:
    wanted = [(i + 8) // 4, (i + 120) // 60, (i * 5 + j + 3) // 3, (i + -8) // 4]
    others = [(i + c) // d for c, d in product((3, 2, 6, 12), (4, 6))]
    made = rewrites(answer, wanted, [*others, (i + j) // 4, (i + 8) // n, (i + 8) % 4])
    for old in wanted:
        split = not isinstance(made[old], FloorDiv)
        require(split, f"Your rule turns `{old}` into `{made[old]}`, which is not split.")
    return "It fires where it should, and each rewrite that it was seen to make is right."


mending = Exercise(
    "split_safely",
    title="Mend the rule",
    judge=_judge_split,
    hints=[
        "The pattern is `al.FloorDiv(al.Add(a, al.Const(c)), al.Const(d))`.",
        "`c` and `d` are plain integers, so the guard can ask whether `c % d` is 0.",
    ],
    solution="""
        import affine_lessons as al


        @al.rule("split-safely", "(a + c) floordiv d = a floordiv d + c / d, if d divides c")
        def split_safely(expr):
            match expr:
                case al.FloorDiv(al.Add(a, al.Const(c)), al.Const(d)) if d > 0 and c % d == 0:
                    return a // d + c // d
    """,
    why="`a // d` builds a tree, because `a` is one. `c // d` is worked out at once.",
)
