"""The walks over a tree that the reader of lesson 2 writes: the patch's two, and a sound one."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product
from typing import Any

from affine_lessons.course import Exercise, Wrong, require
from affine_lessons.course.answers import expression
from affine_lessons.expr import CeilDiv, Division, Error, Expr, FloorDiv, Mod, Sym, as_expr
from affine_lessons.history import semi_affine as patch
from affine_lessons.lessons.semi_affine.figures import marked_tree
from affine_lessons.views import table
from affine_lessons.views.agreement import value_at

S0 = Sym("s0")
KINDS: dict[str, type[Division]] = {"floordiv": FloorDiv, "ceildiv": CeilDiv, "mod": Mod}
_POINTS = [{"d0": d0, "s0": s0, "s1": 3} for d0, s0 in product((5, -7, 0), (4, 3, 2, 1, 7))]

# Small expressions come first, so that the first one to fail points at one case.
_SHAPES = {
    "leaf": ["s0", "d0", "s1", "6"],
    "product": ["d0 * s0", "s0 * 3", "3 * s0", "d0 * s1", "s0 * s0", "d0 * s0 * 2"],
    "sum": ["d0 * s0 + s0", "d0 * s0 + d0", "1 + s0", "d0 + 1", "d0 * s0 - s0", "s0 - 1", "1 - s0"],
    "negation": ["-s0", "-d0"],
    "remainder": ["(d0 * s0) mod (s0 * 3)", "(d0 * s0) mod 3", "d0 mod s0"],
    "quotient": [
        "(d0 * s0) floordiv 3",
        "(d0 * s0) ceildiv 3",
        "d0 floordiv s0",
        "d0 ceildiv s0",
        "(s0 * 5) floordiv s0",
        "(s0 * 5) ceildiv s0",
    ],
    "nest": [
        "((s0 * 2) ceildiv 4) * 5 + s0 * 42",
        "-((d0 floordiv s0) * s0) + (2 * s0) mod (3 * s0)",
        "((d0 * s0) floordiv 2) mod s0",
    ],
}


def _shapes() -> list[tuple[str, Expr]]:
    return [(shape, expression(text)) for shape, texts in _SHAPES.items() for text in texts]


def _advice(on: Mapping[str, str], shape: str) -> str:
    return on.get(shape, "Keep the cases that were given, and pass the arguments down unchanged.")


def _judge_divisible(answer: Any) -> str:
    advice = {
        "product": "A product gets a yes if either factor does. Ask `divisible` about each.",
        "sum": "A sum or a difference gets a yes only if both of its terms do.",
        "quotient": "A quotient gets a yes if its dividend does, and it rounds as `word` says.",
    }
    for (shape, expr), (word, kind) in product(_shapes(), KINDS.items()):
        given, wanted = answer(expr, S0, word), patch.passes_test(expr, S0, kind)
        if given != wanted:
            headers = ["expr", "s", "word", "yours gives", "the patch gives"]
            raise Wrong(_advice(advice, shape), table(headers, [[expr, S0, word, given, wanted]]))
    return "It answers as the patch does on every expression that was tried."


_DIVISIBLE = """
        import affine_lessons as al


        def divisible(expr, s, word):
            match expr:
                case al.Add(x, y) | al.Sub(x, y):
                    return divisible(x, s, word) and divisible(y, s, word)
                case al.Mul(x, y):
                    return divisible(x, s, word) or divisible(y, s, word)
                case al.Neg(x):
                    return divisible(x, s, word)
                case al.Mod(x, y):
                    return divisible(x, s, "mod") and divisible(y, s, "mod")
                case al.FloorDiv(x, _):
                    return word == "floordiv" and divisible(x, s, word)
                case al.CeilDiv(x, _):
                    return word == "ceildiv" and divisible(x, s, word)
            return expr == s
"""

first_walk = Exercise(
    "divisible",
    title="Write the patch's first walk",
    judge=_judge_divisible,
    picture=lambda answer: marked_tree(
        expression("d0 * s0 + s0 * 2"), lambda part: answer(part, S0, "floordiv")
    ),
    hints=[
        "Ask about each operand with `divisible(x, s, word)`. Join the answers with `and` or `or`.",
        "The case for `al.CeilDiv` is the one for `al.FloorDiv`, with the other word.",
    ],
    solution=_DIVISIBLE,
)


def _first_difference(left: Expr, right: Expr) -> tuple[dict[str, int], object, object] | None:
    """A point where `left` is defined and `right` is not the same, with both values."""
    for point in _POINTS:
        wanted, given = value_at(left, **point), value_at(right, **point)
        if wanted not in (None, given):
            return point, wanted, "undefined" if given is None else given
    return None


def _returned(given: object, expr: Expr) -> Expr:
    if type(given) is not int and not isinstance(given, Expr):
        raise Wrong(f"For `{expr}` it returns `{given!r}`. It should return an expression.")
    return as_expr(given)


def _judge_divide(answer: Any) -> str:
    advice = {
        "product": "Divide one factor only, the first that is `divisible`, and keep the other.",
        "sum": "Divide both terms, and keep the operator between them.",
        "quotient": "Divide the dividend only, keep the divisor, and round as before.",
    }
    for (shape, expr), word in product(_shapes(), ("floordiv", "ceildiv")):
        if patch.passes_test(expr, S0, KINDS[word]):
            given = _returned(answer(expr, S0, word), expr)
            if _first_difference(wanted := patch.divide(expr, S0, KINDS[word]), given):
                evidence = table(
                    ["expr", "yours gives", "the patch gives"], [[expr, given, wanted]]
                )
                raise Wrong(_advice(advice, shape), evidence)
    return "It divides as the patch does on every expression that was tried."


second_walk = Exercise(
    "divide",
    title="Write the patch's second walk",
    judge=_judge_divide,
    hints=[
        "The case for a sum is like the one for a difference, just below it.",
        "For a product, ask `divisible(x, s, word)`. If so, return `divide(x, s, word) * y`.",
    ],
    solution=_DIVISIBLE
    + """

        def divide(expr, s, word):
            match expr:
                case al.Add(x, y):
                    return divide(x, s, word) + divide(y, s, word)
                case al.Sub(x, y):
                    return divide(x, s, word) - divide(y, s, word)
                case al.Mul(x, y):
                    if divisible(x, s, word):
                        return divide(x, s, word) * y
                    return x * divide(y, s, word)
                case al.Neg(x):
                    return -divide(x, s, word)
                case al.Mod(x, y):
                    return divide(x, s, "mod") % divide(y, s, "mod")
                case al.FloorDiv(x, y):
                    return divide(x, s, word) // y
                case al.CeilDiv(x, y):
                    return divide(x, s, word).ceildiv(y)
            return al.Const(1)
    """,
)


def _judge_quotient(answer: Any) -> str:
    shapes = [expr for _, expr in _shapes()] + [S0 // 2 * S0]
    try:
        found = {expr: answer(expr, S0) for expr in shapes}
    except Error as error:
        no_quotient = "It does arithmetic on a quotient that is `None`. If only `x` is a multiple, "
        require("None" not in error.message, f"{no_quotient}there is no `b`, but there is `y`.")
        raise
    for expr, given in found.items():
        if given is not None and (fault := _first_difference(expr, _returned(given, expr) * S0)):
            point, wanted, product_there = fault
            raise Wrong(
                f"It breaks the promise. For `{expr}` it returns `{given}`, and that times `s0` is "
                "something else.",
                table([*point, "expr", "yours * s0"], [[*point.values(), wanted, product_there]]),
            )
    for expr, given in found.items():
        is_plain = patch.passes_test(expr, S0, Mod)  # Under a mod, no quotient gets a yes.
        missed = f"It kept the promise, but it returns `None` for the multiple `{expr}`."
        require(given is not None or not is_plain, missed)
    return "It kept the promise, and found each plain multiple, on all that was tried."


sound_walk = Exercise(
    "exact_quotient",
    title="Write the sound walk",
    judge=_judge_quotient,
    hints=[
        "`a` is the quotient of `x`, or `None`. If `x` is `a * s`, then `x * y` is `(a * y) * s`.",
        "If only `b` is there, return `x * b`. For a remainder, use property 2.",
        "A quotient needs no case: it falls through to `return None`.",
    ],
    solution="""
        import affine_lessons as al


        def exact_quotient(expr, s):
            if expr == s:
                return al.Const(1)
            if not expr.children:
                return None
            x, y = expr.children[0], expr.children[-1]
            a, b = exact_quotient(x, s), exact_quotient(y, s)
            match expr:
                case al.Neg() if a is not None:
                    return -a
                case al.Add() if a is not None and b is not None:
                    return a + b
                case al.Sub() if a is not None and b is not None:
                    return a - b
                case al.Mul() if a is not None:
                    return a * y
                case al.Mul() if b is not None:
                    return x * b
                case al.Mod() if a is not None and b is not None:
                    return a % b
            return None
    """,
)
