"""Arithmetic on rows, for the reader of lesson 3. A row gives each column's coefficient.

A column is a variable, a local or the number 1. Columns with a coefficient of 0 are left out.
"""

from __future__ import annotations

from collections.abc import Iterable

from affine_lessons.expr import Expr, Var, as_expr
from affine_lessons.simplifier import sum_of

Row = dict[Expr | int, int]


def add(a: Row, b: Row) -> Row:
    total = {column: a.get(column, 0) + b.get(column, 0) for column in a | b}
    constant_last = sorted(total, key=lambda column: column == 1)
    return {column: total[column] for column in constant_last if total[column]}


def scale(row: Row, factor: int) -> Row:
    return {column: c * factor for column, c in row.items() if factor}


def number(row: Row) -> int | None:
    """The number that the row stands for, or None if it has any column but 1."""
    return row.get(1, 0) if set(row) <= {1} else None


def position(variable: Var) -> int:
    """The number in its name, or 0 if there is none."""
    return int("0" + "".join(filter(str.isdecimal, variable.name)))


def add_up(terms: Iterable[tuple[Expr | int, int]]) -> Expr:
    """Columns times their coefficients, added up in this order."""
    return sum_of([(as_expr(column), c) for column, c in terms])


def spell(row: Row) -> Expr:
    """The row as an expression. Equal rows are spelt the same."""
    return add_up(sorted(row.items(), key=lambda term: (term[0] == 1, str(term[0]))))
