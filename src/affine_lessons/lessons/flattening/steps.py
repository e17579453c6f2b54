"""The steps of the flattener that the reader of lesson 3 writes, and the input that breaks one."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import Any

from affine_lessons.course import Exercise, Wrong, require
from affine_lessons.course.answers import expression, rejection
from affine_lessons.expr import Expr, as_expr, dims, symbols
from affine_lessons.history.flattening import as_submitted, sort_key
from affine_lessons.judge import check
from affine_lessons.lessons.flattening.figures import INPUTS, numbered_keys, terms_by_key
from affine_lessons.lessons.flattening.rows import Row, add, add_up, number, scale, spell
from affine_lessons.prover import collect
from affine_lessons.views import table

D0, D1 = dims("d0 d1")
S0, S1 = symbols("s0 s1")
_ROWS: list[Row] = [{D0: 2, 1: 1}, {1: 3}, {D0: 2, D1: -1}, {1: -1}, {}]


def _same_row(answer: Any, names: str, case: tuple[Any, ...], wanted: object, advice: str) -> None:
    given = answer(*(dict(each) if isinstance(each, dict) else each for each in case))
    if given != wanted:
        if isinstance(given, dict) and {k: c for k, c in given.items() if c} == wanted:
            advice = "Leave out each column whose coefficient is 0, as `add` and `scale` do."
        elif isinstance(given, list) and tuple(given) == wanted:
            advice = "The numbers are right, but a list cannot be a dictionary's key. Use a tuple."
        cells = [f"`{each!r}`" for each in (*case, given, wanted)]
        raise Wrong(advice, table([*names.split(), "yours gives", "should give"], [cells]))


def _linear(word: str, left: Row, right: Row) -> tuple[Row | None, str]:
    """The row, and what to tell a reader who gets it wrong."""
    if word == "+":
        return add(left, right), "Keep the case for a sum as it was given."
    if word == "-":
        return add(left, scale(right, -1)), "To subtract, scale the right row by -1 and add."
    if (factor := number(right)) == 0 or number(left) == 0:
        return {}, "0 is a number too. Python takes it for false, so test with `is not None`."
    if factor is not None:
        return scale(left, factor), "If the right row is a number, scale the left row by it."
    if (factor := number(left)) is not None:
        return scale(right, factor), "The number may be on the left, as in `3 * d0`."
    return None, "Neither side is a number, so the product has no row. Return `None`."


def _judge_linear(answer: Any) -> str:
    for rows in (_ROWS[:-1], _ROWS):
        for case in product("+-*", rows, rows):
            _same_row(answer, "word left right", case, *_linear(*case))
    return "It gives the right row for every pair that was tried."


linear_step = Exercise(
    "linear_row",
    title="Write the rows of sums and products",
    judge=_judge_linear,
    hints=[
        "`x - y` is `x + y * -1`.",
        "For a product, try `number(right)`, and then `number(left)`. Scale the other row by it.",
    ],
    solution="""
        from affine_lessons.lessons.flattening.rows import add, number, scale


        def linear_row(word, left, right):
            if word == "+":
                return add(left, right)
            if word == "-":
                return add(left, scale(right, -1))
            if number(right) is not None:
                return scale(left, number(right))
            if number(left) is not None:
                return scale(right, number(left))
            return None
    """,
)


def _judge_local(answer: Any) -> str:
    dividends: list[Row] = [{D0: 1}, {D0: 2, D1: -1, 1: 1}, {D0 // 4: 1}]
    for dividend, divisor in product(dividends, (4, 3)):
        local = spell(dividend) // divisor
        wanted = {
            "floordiv": (
                {local: 1},
                "A quotient's row has one column, `local`, with a 1 in it.",
            ),
            "mod": (
                add(dividend, {local: -divisor}),
                "A remainder is the whole dividend, less `divisor` times the quotient's local.",
            ),
        }
        for word, (row, advice) in wanted.items():
            _same_row(answer, "word dividend divisor", (word, dividend, divisor), row, advice)
    return "It gives the right row for every quotient and remainder that was tried."


local_step = Exercise(
    "division_row",
    title="Write the rows of quotients and remainders",
    judge=_judge_local,
    hints=[
        "The row of `d0` alone is `{d0: 1}`. A local is a column like any other.",
        "For a remainder, `add` the dividend's row and a row with one column, `local`.",
    ],
    solution="""
        from affine_lessons.lessons.flattening.rows import add, spell


        def division_row(word, dividend, divisor):
            local = spell(dividend) // divisor
            if word == "floordiv":
                return {local: 1}
            return add(dividend, {local: -divisor})
    """,
)


def _judge_key(answer: Any) -> str:
    advice: dict[str, list[Expr]] = {
        "A dim has its position first, and then -1.": [D1, D0, D1 // 4],
        "A symbol has its position first, and then 9.": [S1, S0, S1.ceildiv(2)],
        "The left variable's position comes first, and then the right one's.": [
            D0 * S1,
            D1 // S0,
            S0 % S1,
            D1.ceildiv(S1),
        ],
        "A larger term has no key.": [(D0 + 1) * S0, D0 // (S0 + S1), (D0 + D1) // 2],
    }
    for said, terms in advice.items():
        for term in terms:
            _same_row(answer, "term", (term,), sort_key(term, INPUTS), said)
    return "It gives the patch's key for every term that was tried."


_KEY_OF = """
        import affine_lessons as al


        def is_variable(expr):
            return isinstance(expr, al.Dim | al.Sym)


        def position(variable):
            return int(variable.name[1:])


        def key_of(term):
            match term:
                case al.Dim():
                    return position(term), -1
                case al.Sym():
                    return position(term), 9
                case al.FloorDiv(x, al.Const()) | al.CeilDiv(x, al.Const()) if is_variable(x):
                    return key_of(x)
                case al.Mul(x, y) | al.FloorDiv(x, y) | al.CeilDiv(x, y) | al.Mod(x, y):
                    if is_variable(x) and is_variable(y):
                        return position(x), position(y)
            return None
"""

key_step = Exercise(
    "key_of",
    title="Write the patch's keys",
    judge=_judge_key,
    hints=["Each gap is one line of the table. `return a, b` returns a pair."],
    solution=_KEY_OF,
)


def _judge_collision(answer: object) -> str:
    expr = expression(answer)
    shared = {key: terms for key, terms in terms_by_key(expr, INPUTS).items() if len(terms) > 1}
    require(shared, "Once that is flattened, no two of its terms share a key, so none is lost.")
    key, (first, second, *_) = next(iter(shared.items()))
    found = f"`{first}` and `{second}` share the key {key}. One is written twice, and one is lost."
    if not check(expr, as_submitted(expr).program):
        return found
    return f"{found} The real patch escapes on this input, for a reason that you will see below."


collision = Exercise(
    "verdict",
    title="Settle the way back",
    judge=lambda answer: _judge_collision(rejection(answer)),
    picture=lambda answer: numbered_keys(expression(answer)),
    hints=[
        "A key records which variables a term has. What does it not record?",
        "Add up two terms that have the same two variables and different operators.",
    ],
    solution='verdict = "d0 floordiv s0 + d0 mod s0 + d0"',
)


def _judge_sorted(answer: Callable[[Row], object]) -> str:
    rows: list[Row] = [
        {S0: 2, D0 * S0: 1, D0: 3},
        {D0 // S0: 1, D0 % S0: 5, D0: 1},
        {D0 // 2: 1, D0 // 3: -1, S0 * S0: 1, D0 * S0: 2},
        {1: 7, (D0 + 1) * S0: 2, D1: -1},
        {},
    ]
    for row in rows:
        given = answer(dict(row))
        if not isinstance(given, Expr | int):
            raise Wrong("It should return an expression. `add_up` makes one from a list of pairs.")
        if collect(as_expr(given) - spell(row)).terms:
            evidence = table(["row", "yours gives"], [[f"`{row}`", given]])
            raise Wrong("That has another value: a term is lost, repeated or changed.", evidence)
    in_order: Row = {D0: 3, D0 * S0: 1, S0: 2, D1: 1}  # By the alphabet, d1 would precede s0.
    given, tidy = answer(dict(reversed(in_order.items()))), add_up(in_order.items())
    require(
        given is tidy,
        f"Nothing is lost, but sort by the keys: `{given}` should be `{tidy}`. `place` takes a "
        "term alone, without its coefficient.",
    )
    return "It kept every term, and put them in the order of their keys."


mended_rebuild = Exercise(
    "sorted_rebuild",
    title="Mend the way back",
    judge=_judge_sorted,
    hints=[
        "`sorted(row, key=place)` lists the columns in order. It needs no dictionary.",
        "Pair each column with its coefficient, `(term, row[term])`, and give those to `add_up`.",
    ],
    solution=_KEY_OF.replace(
        "as al\n", "as al\n        from affine_lessons.lessons.flattening.rows import add_up\n", 1
    )
    + """

        def place(term):
            return key_of(term) or (99, 99)


        def sorted_rebuild(row):
            return add_up([(term, row[term]) for term in sorted(row, key=place)])
    """,
    why="The key had two jobs: to order the terms, and to tell them apart. Now it has one.",
)
