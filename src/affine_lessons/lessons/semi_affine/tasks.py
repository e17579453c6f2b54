"""The counterexamples and rules of lesson 2."""

from __future__ import annotations

from typing import Any

from affine_lessons.course import Exercise, Wrong
from affine_lessons.course.answers import expression, whole_numbers
from affine_lessons.expr import Division, Undefined, evaluate, nodes, variables
from affine_lessons.history.semi_affine import Crash, as_landed
from affine_lessons.judge import check
from affine_lessons.lessons.semi_affine.figures import true_and_claimed
from affine_lessons.lessons.semi_affine.trial import sound_on_sums
from affine_lessons.lessons.semi_affine.walks import S0
from affine_lessons.passes import RULES
from affine_lessons.simplifier import rewrite
from affine_lessons.views import table

CANDIDATES = {
    "a": "s0 * s1 - s0 * 3",
    "b": "d0 * s0 + d0",
    "c": "(d0 * s0) mod (s0 * 3)",
    "d": "(s0 * 4) mod 3",
    "e": "(s0 * 6) floordiv 4",
    "f": "(s0 * 6) floordiv 3",
}
_MULTIPLES = {  # The right letters, each with a hint for one who leaves it out.
    "a": "Can `s0` be taken out of a difference as a factor?",
    "c": "Look at property 2 again.",
    "f": "Does each of the two quotients really round?",
}


def _judge_multiples(answer: Any) -> str:
    if not isinstance(answer, str | list | tuple | set):
        raise Wrong('Give the letters as one string, such as "ab".')
    letters = set("".join(map(str, answer)).lower()) - set(", ")
    if strays := letters - set(CANDIDATES):
        raise Wrong(f"There is no expression {min(strays)}; the letters run from a to f.")
    for letter in sorted(letters):
        for point in ({"s0": s0, "d0": 1, "s1": 5} for s0 in (2, 3, 4)):
            if (value := _value(CANDIDATES[letter], point)) % point["s0"]:
                raise Wrong(
                    f"Expression {letter} is {value} at {_said(letter, point)}: no multiple."
                )
    for letter, advice in _MULTIPLES.items():
        if letter not in letters:
            raise Wrong(f"Those are multiples, but you have left out another. {advice}")
    return "Those are the multiples."


def _said(letter: str, point: dict[str, int]) -> str:
    return ", ".join(f"`{name} = {at}`" for name, at in point.items() if name in CANDIDATES[letter])


def _value(text: str, point: Any) -> int:
    return int(evaluate(expression(text), **point))


multiples = Exercise(
    "multiples",
    title="Spot the multiples",
    judge=_judge_multiples,
    hints=[
        "Try `s0` = 2, 3 and 4 in each, with `d0 = 1`. One non-multiple rules it out.",
        "A quotient need not be a multiple, but it can be. Does the division leave a remainder?",
    ],
    solution='multiples = "acf"',
    why="In a, both terms are multiples, and in c both sides are. In f the division is exact and "
    "leaves `s0 * 2`. With `s0 = 2` and `d0 = 1`, b is 3 and e is 3. With `s0 = 4`, d is 1.",
)


def _judge_mixed(answer: Any) -> str:
    numbers = whole_numbers(answer, 3, "Give three whole numbers: `(a, b, s)`.")
    point = dict(zip("abs", numbers, strict=True))
    if min(point["b"], point["s"]) <= 0:
        raise Wrong("`b` and `s` are divisors, so they must be positive.")
    before, after = _value("((a * s) floordiv b) ceildiv s", point), _value("a floordiv b", point)
    if before == after:
        advice = "Make `b` no divisor of `a`, so that there is something to round."
        if 1 in (point["b"], point["s"]):
            advice = "A division by 1 does nothing, so the order cannot matter."
        elif point["a"] % point["b"]:
            advice = "The first division rounded down all the way. Try a larger `s`."
        raise Wrong(f"Both sides are {before} there. {advice}")
    return f"The original gives {before}, and the rewrite gives {after}."


mixed = Exercise(
    "mixed",
    title="Mixed rounding",
    judge=_judge_mixed,
    hints=[
        "If `s` or `b` is 1, one division does nothing. So make both at least 2.",
        "Make `a floordiv b` zero while `(a * s) floordiv b` is not.",
    ],
    solution="mixed = (1, 2, 2)",
    why="The `ceildiv` rounds up a part that `a floordiv b` drops. So only divisions that round "
    "the same way may swap.",
)


def _judge_sleeper(answer: object) -> str:
    expr = expression(answer)
    if variables(expr) != [S0]:
        raise Wrong("Use `s0` and no other variable.")
    try:
        claimed = as_landed(expr).program
        rows = [(s, evaluate(expr, s0=s), evaluate(claimed, s0=s)) for s in range(1, 9)]
    except Crash:
        raise Wrong("That crashes the patch, which any test would notice.") from None
    except Undefined:
        raise Wrong("It must be defined at every `s0` from 1 to 8.") from None
    for row in rows:
        if row[1] != row[2]:
            evidence = table(["s0", "true value", "the patch's value"], [row])
            raise Wrong("The patch is wrong on it, but the tests would notice.", evidence)
    if (found := check(expr, claimed).counterexample) is None:
        raise Wrong(
            f"The patch gives `{claimed}`, and no value of `s0` was found to refute that. It errs "
            "on a quotient inside a sum or a product, if all of it is then divided by `s0` and "
            "both divisions round the same way. What it loses must be enough to change the result."
        )
    return f"The patch gives `{claimed}`, which passes the tests. Yet {found}."


sleeper = Exercise(
    "sleeper",
    title="Slip past the tests",
    judge=_judge_sleeper,
    picture=lambda answer: true_and_claimed(expression(answer)),
    hints=[
        "Put a quotient inside a sum or a product, as test 4 does.",
        "The patch turns `s0 floordiv c` into `1 floordiv c`, which is 0. For which `s0` is the "
        "quotient really 0?",
    ],
    solution='sleeper = "((s0 floordiv 9) * 9) floordiv s0"',
    why="The patch takes `s0 floordiv 9` for 0, and below 9 it is. A larger constant hides the "
    "fault from any fixed range of tests.",
)

_PEELED = [
    "(d0 - d0 mod s0) floordiv s0",
    "(d0 - d0 mod s0) ceildiv s0",
    "(d0 - d0 mod s0) mod s0",
    "(d0 + s1 - (d0 + s1) mod s0) ceildiv s0",
]
_NOT_PEELED = [
    "(d0 - d1 mod s0) floordiv s0",
    "(d0 - d1 mod s0) mod s0",
    "(d0 - d0 mod s1) floordiv s0",
    "(d0 - d0 mod s1) mod s0",
    "(d0 + d0 mod s0) floordiv s0",
    "(d0 + d0 mod s0) mod s0",
]


def _judge_peeled(answer: object) -> str:
    rule = sound_on_sums(answer, _PEELED, _NOT_PEELED)
    for text in _PEELED:
        result = rewrite(expression(text), [rule]).program
        divisions = sum(isinstance(node, Division) for node in nodes(result))
        if divisions > (0 if text.endswith("mod s0") else 1):
            raise Wrong(f"`{text}` becomes `{result}`, which divides more than it needs to.")
    return "It handles all three operators, and no input was found on which it is wrong."


peeled = Exercise(
    "peeled",
    title="Mend the picture",
    judge=_judge_peeled,
    hints=[
        "Write `x - x mod s` as a multiple of `s`. What is the other factor?",
        "It is `(x floordiv s) * s`. That division is exact, so `ceildiv` has nothing to round.",
        "A pattern cannot use a name twice. Bind `x` and `y`, then add the guard `if x == y`.",
    ],
    solution="""
        import affine_lessons as al


        @al.rule("peeled", "x - x mod s is s times x floordiv s")
        def peeled(expr):
            if not isinstance(expr, al.FloorDiv | al.CeilDiv | al.Mod):
                return None
            match expr.lhs:
                case al.Sub(x, al.Mod(y, s)) if x == y and s == expr.rhs:
                    return 0 if expr.word == "mod" else x // s
            return None
    """,
    why="The dividend is `(x floordiv s) * s`. So the remainder is 0, and both quotients are "
    "`x floordiv s`. Rounding `x` up in the `ceildiv` case would be wrong.",
)

# Each input, and a form that has no multiple left under the division.
_SPLIT = {
    "(d0 * s0 + d1) floordiv s0": "d0 + d1 floordiv s0",
    "(d1 + d0 * s0) ceildiv s0": "d0 + d1 ceildiv s0",
    "(d0 * s0 + 1) mod s0": "1 mod s0",
    "(d1 - d0 * s0) floordiv s0": "d1 floordiv s0 - d0",
    "(d0 * s0 - d1) floordiv s0": "d0 + (-d1) floordiv s0",
    "(d1 + d0 * s0 + 1) floordiv s0": "d0 + (d1 + 1) floordiv s0",
    "(d1 - (s0 * s1 - 3)) mod s0": "(d1 + 3) mod s0",
}
_NOT_SPLIT = [
    "(d0 + d1) floordiv s0",
    "(d0 * s1 + d1) floordiv s0",
    "(s0 floordiv 2 + d1) floordiv s0",
    "(d0 * s0 + s0) floordiv s0",
    "(d0 * s0 - s0) mod s0",
]


def _judge_split(answer: object) -> str:
    rule = sound_on_sums(answer, list(_SPLIT), _NOT_SPLIT)
    for text in _NOT_SPLIT:
        rewrite(expression(text), [rule])  # This raises if the rule never stops firing.
    for text, short in _SPLIT.items():
        result = rewrite(expression(text), [rule, *RULES]).program
        for node in nodes(result):
            if isinstance(node, Division) and S0 in variables(node.lhs):
                raise Wrong(f"`{text}` becomes `{result}`. It can go as far as `{short}`.")
    return "It moves every multiple out, it stops, and no input was found on which it is wrong."


split = Exercise(
    "split",
    title="Split the dividend",
    judge=_judge_split,
    hints=[
        "Sort the terms into two lists: the exact quotients of those that are multiples, and the "
        "other terms. `sum(rest[1:], rest[0])` adds up a list that is not empty.",
        "Mind the sign. `(a * s - r) floordiv s` is `a + (-r) floordiv s`; the minus must stay "
        "inside, because rounding down is not symmetric.",
        "Return None if either list is empty. Otherwise the rule fires on its own result.",
    ],
    solution="""
        import affine_lessons as al
        from affine_lessons.passes.divisibility import exact_quotient


        def terms(expr, sign=1):
            match expr:
                case al.Add(a, b):
                    return terms(a, sign) + terms(b, sign)
                case al.Sub(a, b):
                    return terms(a, sign) + terms(b, -sign)
            return [expr if sign == 1 else -expr]


        @al.rule("split", "(a * s + r) floordiv s = a + r floordiv s")
        def split(expr):
            if not isinstance(expr, al.FloorDiv | al.CeilDiv | al.Mod):
                return None
            s = expr.rhs
            whole = [a for term in terms(expr.lhs) if (a := exact_quotient(term, s))]
            rest = [term for term in terms(expr.lhs) if not exact_quotient(term, s)]
            if not whole or not rest:
                return None
            divided = type(expr)(sum(rest[1:], rest[0]), s)
            return divided if isinstance(expr, al.Mod) else sum(whole, divided)
    """,
    why="Adding `a * s` to a dividend adds exactly `a` to the quotient, whichever way it rounds, "
    "and leaves the remainder alone. Each use takes terms out of a dividend, so the rule stops.",
)
