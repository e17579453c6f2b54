"""Flattening, as in the third review thread: an expression becomes one row of coefficients.

The columns are the dims, the symbols, the locals and the constant. A local names something that
is not linear: a quotient, or a product or remainder whose right side is symbolic.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from affine_lessons.expr import (
    Add,
    Const,
    Division,
    Expr,
    FloorDiv,
    LimitReached,
    Mod,
    Mul,
    Neg,
    Sub,
    Var,
    as_formula,
    evaluate,
    inputs_of,
    variables,
)
from affine_lessons.simplifier.steps import Declined, Lines, Result, Step, Subject, each_result

LARGEST_INPUT = 1_000  # Nodes. The trace holds the whole stack at every step.
ONE: Expr = Const(1)  # The constant column.
Row = dict[Expr, int]  # Each column's coefficient. Zeros are left out.
Visited = tuple[Row, str, str]  # A node's row, the rule's name, and what happened.


@dataclass(frozen=True)
class FlattenStep(Step):
    """A step with the flattener's state after it. Each row of `stack` lines up with `columns`."""

    because: Lines = Lines()
    columns: tuple[str, ...] = ()
    stack: tuple[tuple[int, ...], ...] = ()
    locals: tuple[tuple[str, Expr], ...] = ()


def flatten(subject: Subject) -> Result[Subject]:
    """Flatten and rebuild an expression, or each result of a map. Each step has the table."""
    subject = cast(Subject, as_formula(subject))
    return each_result(subject, lambda expr: Flattener(inputs_of(subject)).run(expr))


class Flattener:
    """A stack machine: each node pops its operands' rows and pushes its own."""

    def __init__(self, inputs: Sequence[Var]) -> None:
        self.inputs = list(inputs)
        self.locals: list[Expr] = []
        self.stack: list[Row] = []
        self.rows: dict[Expr, Row] = {}  # The row that each side of a local was written from.
        self.steps: list[Step] = []

    def run(self, expr: Expr) -> tuple[Expr, list[Step], list[Declined]]:
        if expr.size > LARGEST_INPUT:
            raise LimitReached(f"flatten traces at most {LARGEST_INPUT:,} nodes; use simplify")
        for node in _operands_first(expr):
            operands = [self.stack.pop() for _ in node.children][::-1]
            row, name, why = self.visit(node, operands)
            self.stack.append(row)
            self._record(name, node, self.linear(row), why)
        flat = self.stack.pop()
        row = self.recognise_mod(flat)
        self.stack.append(row)
        if row != flat:
            self.locals += [column for column in row if column not in self.columns()]
            why = "e - q * (e floordiv q) = e mod q"
            self._record("recognise-mod", self.linear(flat), self.linear(row), why)
        result = self.rebuild(row)
        self._record("rebuild", self.linear(row), result, "the terms are put in sorted order")
        if not result.is_writable:
            return expr, [], [Declined("a coefficient would not fit 64 bits", expr, "flatten")]
        return result, self.steps, []

    def visit(self, node: Expr, operands: list[Row]) -> Visited:
        """The node's row, given its operands' rows."""
        match node, operands:
            case Const(value), _:
                return _scaled({ONE: 1}, value), "push", f"{value} goes in the constant column"
            case Neg(), [row]:
                return _scaled(row, -1), "scale", "every coefficient changes sign"
            case Add(), [left, right]:
                return _combined(left, right, 1), "add", "the two rows add, column by column"
            case Sub(), [left, right]:
                return _combined(left, right, -1), "add", "the two rows subtract, column by column"
            case Mul(_, factor), [left, right]:
                # Constants and symbols go on the right, so that s0 * d0 and d0 * s0 are one local.
                left, right = (right, left) if factor.has_dim else (left, right)
                return self._multiply(left, right)
            case Division(), [left, right]:
                return self._divide(type(node), left, right)
        return {node: 1}, "push", f"{node} is a 1 in its own column"

    def _multiply(self, left: Row, right: Row) -> Visited:
        for row, other in ((left, right), (right, left)):
            if (number := _number(other)) is not None:
                return _scaled(row, number), "scale", f"every coefficient is multiplied by {number}"
        return self._opaque(Mul(self._operand(left), self._operand(right)))

    def _divide(self, kind: type[Division], row: Row, right: Row) -> Visited:
        divisor = _number(right)
        if divisor is None or divisor <= 0:
            return self._opaque(kind(self._operand(row), self._operand(right)))
        if (number := _number(row)) is not None:
            value = evaluate(kind(number, divisor))
            return _scaled({ONE: 1}, value), "divide-constants", "both sides are constants"
        common = math.gcd(divisor, *row.values())
        dividend = {column: c // common for column, c in row.items()}
        if common == divisor:
            return {} if kind is Mod else dividend, "exact", f"{divisor} divides every coefficient"
        quotient = (FloorDiv if kind is Mod else kind)(self._operand(dividend), divisor // common)
        why = (f"the gcd {common} cancels; " if common > 1 else "") + self._name(quotient)
        if kind is Mod:  # e mod c = e - c * (e floordiv c)
            return _combined(row, {quotient: 1}, -divisor), "mod-as-quotient", why
        return {quotient: 1}, "quotient-local", why

    def _operand(self, row: Row) -> Expr:
        """The row as one side of a local. It will not be opened again, so it gets its mods now."""
        expr = self.linear(self.recognise_mod(row))
        self.rows[expr] = row
        return expr

    def _opaque(self, local: Expr) -> Visited:
        return {local: 1}, "semi-affine-local", self._name(local)

    def _name(self, local: Expr) -> str:
        """Give a local its column, and say so. Equal locals share one, which lets them cancel."""
        if local in self.locals:
            return f"{local} is the local q{self.locals.index(local)} again"
        self.locals.append(local)
        return f"a new local q{len(self.locals) - 1} = {local}"

    def recognise_mod(self, row: Row) -> Row:
        """Where the row holds k * (e - q * (e floordiv q)), put k * (e mod q)."""
        for local in self.locals[::-1]:
            if local not in row or not (found := _as_rounded_down(local)):
                continue
            quotient, scale = found
            k, dividend = -row[local] // scale, self.rows[quotient.lhs]
            # The identity holds for any k, but it only helps if the row has k * e to give up.
            has_dividend = all(
                row.get(column, 0) * k * c > 0
                for column, c in dividend.items()
                if column is not ONE or len(dividend) == 1
            )
            if row[local] % scale == 0 and has_dividend:
                remainder = Mod(quotient.lhs, quotient.rhs)
                row = _combined(_combined(row, dividend, -k), {local: scale, remainder: 1}, k)
        return row

    def columns(self) -> list[Expr]:
        return [*self.inputs, *self.locals, ONE]

    def linear(self, row: Row) -> Expr:
        """The row as a sum, in the order of the columns."""
        place = {column: number for number, column in enumerate(self.columns())}
        # A remainder that was just recognised has no column yet. It goes before the constant.
        order = sorted(row, key=lambda column: (column is ONE, place.get(column, len(place))))
        return sum_of([(column, row[column]) for column in order])

    def rebuild(self, row: Row) -> Expr:
        """The row as a sum, each term beside the input that it starts with: d0 + d0 * s0 + s0."""
        position = {var: number for number, var in enumerate(self.inputs)}

        def key(column: Expr) -> tuple[bool, list[int], int, str]:
            used = [position[var] for var in variables(column)]
            return column is ONE, used, column.size, str(column)

        # Terms are sorted, not filed under their keys, so a poor key could lose nothing.
        return sum_of([(column, row[column]) for column in sorted(row, key=key)])

    def _record(self, name: str, before: Expr, after: Expr, why: str) -> None:
        named = tuple((f"q{number}", local) for number, local in enumerate(self.locals))
        headings = (*map(str, self.inputs), *(heading for heading, _ in named), "1")
        columns = self.columns()
        stack = tuple(tuple(row.get(column, 0) for column in columns) for row in self.stack)
        self.steps.append(
            FlattenStep(name, before, after, (why,), columns=headings, stack=stack, locals=named)
        )


def sum_of(terms: Sequence[tuple[Expr, int]]) -> Expr:
    """Columns times their coefficients, added up in this order."""
    if not terms:
        return Const(0)
    total = _term(*terms[0])
    for column, c in terms[1:]:
        total = total + _term(column, c) if c > 0 else total - _term(column, -c)
    return total


def _term(column: Expr, coefficient: int) -> Expr:
    if column is ONE:
        return Const(coefficient)
    return {1: column, -1: -column}.get(coefficient, column * coefficient)


def _operands_first(expr: Expr) -> Iterator[Expr]:
    """Every node, repeats included, each after its operands."""
    order, waiting = [], [expr]
    while waiting:
        order.append(waiting.pop())
        waiting += order[-1].children
    return reversed(order)


def _as_rounded_down(local: Expr) -> tuple[FloorDiv, int] | None:
    """`(e floordiv q, scale)`, if `scale` times the local is `q * (e floordiv q)`."""
    match local:
        case FloorDiv(_, Const(divisor)) if divisor > 0:
            return local, divisor
        case Mul(FloorDiv() as quotient, factor) if factor is quotient.rhs:
            return quotient, 1
        case Mul(factor, FloorDiv() as quotient) if factor is quotient.rhs:
            return quotient, 1
    return None


def _number(row: Row) -> int | None:
    return row.get(ONE, 0) if set(row) <= {ONE} else None


def _scaled(row: Row, scale: int) -> Row:
    return _combined({}, row, scale)


def _combined(a: Row, b: Row, scale: int) -> Row:
    """`a + scale * b`."""
    sums = {column: a.get(column, 0) + scale * b.get(column, 0) for column in a | b}
    return {column: c for column, c in sums.items() if c}
