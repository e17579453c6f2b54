"""The drills of lesson 3, and its practice."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from affine_lessons.course import Exercise, Wrong, compare, require
from affine_lessons.course.answers import expression, sound_rule, whole_numbers
from affine_lessons.expr import Const, Expr, FloorDiv, Mod, Operator, divisors, nodes, variables
from affine_lessons.history.flattening import row_of, sort_key
from affine_lessons.lessons.flattening.figures import INPUTS
from affine_lessons.lessons.flattening.steps import (
    D0,
    D1,
)
from affine_lessons.prover import collect
from affine_lessons.simplifier import rewrite
from affine_lessons.views import table

# Each column's coefficient, and what a wrong one suggests.
_COLUMNS = {
    "d0": (3, "`d0 mod 4` is `d0 - 4 * q0`, and all of it is multiplied by 3."),
    "d1": (-2, "Its bracket is doubled, and then subtracted."),
    "q0": (-11, "It gets something from the remainder, and something from the quotient."),
    "1": (4, "The minus sign before the bracket reaches the `- 2` as well."),
}


def _judge_row(answer: Any) -> str:
    shape = "Give four whole numbers, for the columns `d0`, `d1`, `q0` and `1`."
    a, b, c, constant = numbers = whole_numbers(answer, 4, shape)
    written = D0 * a + D1 * b + (D0 // 4) * c + constant
    for given, (column, (wanted, advice)) in zip(numbers, _COLUMNS.items(), strict=True):
        said = f"That row stands for `{written}`, which is something else."
        require(given == wanted, f"{said} Look at the column `{column}`. {advice}")
    return f"That row stands for `{written}`."


row = Exercise(
    "row",
    title="A row by hand",
    judge=_judge_row,
    hints=[
        "Start with `d0 mod 4`. It is `d0 - 4 * q0`.",
        "Scale each row before you add them. The minus sign reaches the `- 2` as well.",
    ],
    solution="row = [3, -2, -11, 4]",
    why="The three terms give `[3, 0, -12, 0]`, `[0, -2, 0, 4]` and `[0, 0, 1, 0]`.",
)


def _judge_cancel(answer: Any) -> str:
    def by(coefficients: list[int], divisor: int, *numbers: int) -> tuple[list[int], int]:
        common = math.gcd(*numbers)
        return [c // common for c in coefficients], divisor // common

    def cancelled(coefficients: list[int], divisor: int) -> tuple[list[int], int]:
        return by(coefficients, divisor, divisor, *coefficients)

    def same(given: Any, expected: tuple[list[int], int]) -> bool:
        match given:
            case [[*coefficients], divisor]:
                is_whole = all(isinstance(number, int) for number in (*coefficients, divisor))
                return is_whole and (coefficients, divisor) == expected
        return False

    def on_a_copy(coefficients: list[int], divisor: int) -> object:
        return answer(list(coefficients), divisor)  # The answer may divide its list in place.

    sizes = (2, 3, 12, 1, 0, -4, -6)
    rows = [[a, b] for a in sizes for b in sizes] + [[a, 4, b] for a in sizes for b in sizes]
    mistakes: dict[str, Callable[..., object]] = {
        "The factor must divide the divisor too.": lambda row, divisor: by(row, divisor, *row),
        "The factor must divide the last coefficient, the constant, too.": (
            lambda row, divisor: by(row, divisor, divisor, *row[:-1])
        ),
    }
    typical = [[2, 4], [4, 6], [6, 9, 2], [12, 8]]
    compare(
        on_a_copy, cancelled, same=same, mistakes=mistakes, coefficients=typical, divisor=(6, 8)
    )
    return compare(on_a_copy, cancelled, same=same, coefficients=rows, divisor=range(1, 13))


cancel = Exercise(
    "cancel",
    title="Cancel the common factor",
    judge=_judge_cancel,
    hints=[
        "`math.gcd` takes any number of arguments, and ignores their signs.",
        "The factor must divide the divisor and every coefficient, the constant included.",
    ],
    solution="""
        import math


        def cancel(coefficients, divisor):
            common = math.gcd(divisor, *coefficients)
            return [c // common for c in coefficients], divisor // common
    """,
    why="Dividing both sides of a fraction by one positive number leaves it the same, so it "
    "rounds the same way too.",
)


def _judge_twins(answer: Any) -> str:
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise Wrong('Give two terms, such as `("d0 * s0", "d1 * s0")`.')
    first, second = columns = [_column(expression(term)) for term in answer]
    keys = [_longer_key(column) for column in columns]
    if keys[0] != keys[1]:
        raise Wrong(f"The keys differ: `{first}` has {keys[0]}, and `{second}` has {keys[1]}.")
    if first is second:
        raise Wrong("Those two are equal, so they would share a column and not collide.")
    return f"`{first}` and `{second}` are both filed under {keys[0]}, so one would be lost."


def _column(term: Expr) -> Expr:
    """The term as the flattener holds it, which is what gets a key: `s0 * d0` is `d0 * s0`."""
    if not set(variables(term)) <= set(INPUTS):
        raise Wrong("Use no variables but `d0`, `d1`, `s0` and `s1`.")
    if any(isinstance(each, Const) and each.value <= 0 for each in divisors(term)):
        raise Wrong(f"The divisor in `{term}` must be positive.")
    row = row_of(term)
    if list(row.values()) != [1] or Const(1) in row:
        raise Wrong(f"`{term}` is not a term itself: it flattens to the row `{row}`.")
    return next(iter(row))


def _longer_key(term: Expr) -> tuple[int, int, str]:
    key = sort_key(term, INPUTS)
    if key is None:
        raise Wrong(f"`{term}` has no key. Each side of a term must be a variable or a constant.")
    return (*key, term.word if isinstance(term, Operator) else "")


twins = Exercise(
    "twins",
    title="Review the quick fix",
    judge=_judge_twins,
    hints=[
        "Look at the table of keys again. What else about a term does its key leave out?",
        "Does a position say whether it is a dim's or a symbol's? Does the key hold a constant?",
    ],
    solution='twins = ("d0 * s0", "s0 * s0")',
    why="`d0` and `s0` both have position 0. `d0 floordiv 2` and `d0 floordiv 3` collide too. "
    "Adding to the key mends one case at a time; sorting the terms themselves mends them all.",
)

_REMAINDERS = [
    "d0 - (d0 floordiv s0) * s0",
    "d0 - s0 * (d0 floordiv s0)",
    "d0 - (d0 floordiv 4) * 4",
    "d0 + d1 - ((d0 + d1) floordiv (s0 + 1)) * (s0 + 1)",
]
_NOT_REMAINDERS = [
    "d0 - (d1 floordiv s0) * s0",
    "d0 - s0 * (d1 floordiv s0)",
    "d0 - (d0 floordiv s0) * s1",
    "d0 - s1 * (d0 floordiv s0)",
    "d0 - (d0 ceildiv s0) * s0",
    "d0 - (d0 floordiv s0 + s0)",
    "d0 + (d0 floordiv s0) * s0",
]


def _judge_find_mod(answer: object) -> str:
    rule = sound_rule(answer, _REMAINDERS, _NOT_REMAINDERS)
    for text in _REMAINDERS:
        result = rewrite(expression(text), [rule]).program
        if not isinstance(result, Mod) or any(isinstance(n, FloorDiv) for n in nodes(result)):
            raise Wrong(f"`{text}` becomes `{result}`, which is not one plain `mod`.")
    return "It finds each remainder, and no input was found on which it is wrong."


find_mod = Exercise(
    "find_mod",
    title="Recognise a remainder",
    judge=_judge_find_mod,
    hints=[
        "Match `al.Sub(e, al.Mul(a, b))`. Either of `a` and `b` may be the quotient.",
        "Build the quotient that you hope for and compare: `a == e // b` checks the operator, "
        "the dividend and the divisor at once.",
    ],
    solution="""
        import affine_lessons as al


        @al.rule("find-mod", "e - (e floordiv q) * q = e mod q")
        def find_mod(expr):
            match expr:
                case al.Sub(e, al.Mul(a, q)) if a == e // q:
                    return e % q
                case al.Sub(e, al.Mul(q, a)) if a == e // q:
                    return e % q
            return None
    """,
    why="The pattern names every operator, and the guard compares every part that must repeat. "
    "Nothing is taken on trust.",
)

_POLYNOMIALS = [
    "d0",
    "0",
    "7",
    "-d0",
    "d0 * 3",
    "s0 * d0",
    "s0 * s0",
    "d0 - d0",
    "d0 + d0 - 1",
    "s1 * s0 - s0 * s1",
    "(s0 + 1) * (s0 + 1)",
    "(s0 + s1) * (s0 - s1)",
    "(d0 + 1) * s0 - d0 * s0",
    "-(d0 * s1 + d1) * (s0 - 2) * s0",
    "(d1 + 2) * (3 - s1) - 6",
    "(s1 + s0 + 1) * (s0 - 1) * (s1 - s0)",
]


def _judge_polynomial(answer: Any) -> str:
    def multiplied_out(expr: Expr) -> dict[tuple[str, ...], int]:
        terms = collect(expr).terms.items()
        return {tuple(sorted(map(str, monomial))): c for monomial, c in terms}

    try:
        return compare(answer, multiplied_out, expr=map(expression, _POLYNOMIALS))
    except Wrong:
        rows = {expr: answer(expr) for expr in map(expression, _POLYNOMIALS)}
        if zeros := [
            (e, f"`{r}`") for e, r in rows.items() if isinstance(r, dict) and 0 in r.values()
        ]:
            advice = "Leave out every column whose coefficient is 0. These rows still have one."
            raise Wrong(advice, table(["expr", "yours gives"], zeros)) from None
        raise


polynomial = Exercise(
    "polynomial",
    title="Multiply out",
    judge=_judge_polynomial,
    hints=[
        "Sums work as they did for rows; only the leaves and the product change.",
        "To multiply two rows, take every pair of columns. Join their names, sort them, and add "
        "the product of the two coefficients to that column.",
        "Drop the zeros at the end, or `d0 - d0` and `0` will have different rows.",
    ],
    solution="""
        from collections import Counter

        import affine_lessons as al


        def polynomial(expr):
            row = Counter()
            match expr:
                case al.Const(value):
                    row[()] = value
                case al.Dim(name) | al.Sym(name):
                    row[(name,)] = 1
                case al.Neg(a):
                    row.subtract(polynomial(a))
                case al.Add(a, b):
                    row.update(polynomial(a))
                    row.update(polynomial(b))
                case al.Sub(a, b):
                    return polynomial(a + -b)
                case al.Mul(a, b):
                    for left, m in polynomial(a).items():
                        for right, n in polynomial(b).items():
                            row[tuple(sorted(left + right))] += m * n
            return {column: c for column, c in row.items() if c}
    """,
    why="Sorting the names makes `s0 * s1` and `s1 * s0` one column. Equal polynomials now have "
    "equal rows. The price is size: a product of n sums can have 2 ** n columns.",
)
