"""Flattening, as in the third review thread: an expression becomes one row of coefficients.

The columns are the dims, the symbols, the locals and the constant. A local names something that
is not linear: a quotient, or a product or remainder whose right side is symbolic.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from affine_lessons.ir.errors import LimitReached
from affine_lessons.ir.expr import (
    Add,
    Binary,
    Const,
    Division,
    Expr,
    FloorDiv,
    Mod,
    Mul,
    Neg,
    Sub,
    Var,
    variables,
)
from affine_lessons.ir.maps import inputs_of
from affine_lessons.passes.result import Declined, Result, Step, Subject, each_result
from affine_lessons.semantics.evaluate import evaluate

LARGEST_INPUT = 1_000  # Nodes. The trace holds the whole stack at every step.
ONE: Expr = Const(1)  # The constant column.
Row = dict[Expr, int]


@dataclass(frozen=True)
class FlattenStep(Step):
    """A step with the flattener's state after it. Each row of `stack` lines up with `columns`."""

    columns: tuple[str, ...] = ()
    stack: tuple[tuple[int, ...], ...] = ()
    locals: tuple[tuple[str, Expr], ...] = ()


def flatten(subject: Subject) -> Result[Subject]:
    """Flatten and rebuild an expression, or each result of a map. Each step has the table."""
    return each_result(subject, lambda expr: Flattener(inputs_of(subject)).run(expr))


class Flattener:
    def __init__(self, inputs: Sequence[Var]) -> None:
        self.inputs = list(inputs)
        self.locals: list[Expr] = []
        self.stack: list[Row] = []
        self.rows: dict[Expr, Row] = {}  # The row that each sum was written from.
        self.steps: list[Step] = []

    def run(self, expr: Expr) -> tuple[Expr, list[Step], list[Declined]]:
        if expr.size > LARGEST_INPUT:
            raise LimitReached(f"flatten traces at most {LARGEST_INPUT:,} nodes; use simplify")
        order, waiting = [], [expr]
        while waiting:  # Each operand comes before its operator, as on a stack machine.
            order.append(waiting.pop())
            waiting += order[-1].children
        for node in reversed(order):
            operands = [self.stack.pop() for _ in node.children][::-1]
            row, name, why = self.visit(node, operands)
            self.stack.append({column: c for column, c in row.items() if c})
            self._record(name, node, self.linear(self.stack[-1]), why)
        row, flat = self.stack[-1], self.linear(self.stack[-1])
        if (with_mod := self.recognise_mod(row)) != row:
            self.stack[-1] = row = with_mod
            self._record(
                "recognise-mod", flat, self.linear(row), "e - q * (e floordiv q) = e mod q"
            )
        result = self.rebuild(row)
        self._record("rebuild", self.linear(row), result, "the terms are put in sorted order")
        if not result.is_writable:
            return expr, [], [Declined("a coefficient would not fit 64 bits", expr, "flatten")]
        return result, self.steps, []

    def visit(self, node: Expr, operands: list[Row]) -> tuple[Row, str, str]:
        """The node's row, given its operands' rows; the rule's name; and what happened."""
        if not operands:
            row = {ONE: node.value} if isinstance(node, Const) else {node: 1}
            return row, "push", f"{node} is a row with one entry"
        left, right = operands[0], operands[-1]
        if isinstance(node, Neg):
            return _combined({}, left, -1), "scale", "every coefficient changes sign"
        if isinstance(node, Add | Sub):
            row = _combined(left, right, 1 if isinstance(node, Add) else -1)
            return row, "add", "the two rows combine, column by column"
        assert isinstance(node, Binary)
        if isinstance(node, Mul) and _number(right) is None:
            left, right = (
                (right, left) if _number(left) is not None or node.rhs.has_dim else operands
            )
        number = _number(right)
        if isinstance(node, Mul) and number is not None:
            return (
                _combined({}, left, number),
                "scale",
                f"every coefficient is multiplied by {number}",
            )
        if isinstance(node, Division) and number is not None and number > 0:
            return self._divide(type(node), left, number)
        local, why = self._local(type(node)(self.linear(left), self.linear(right)))
        return {local: 1}, "semi-affine-local", why

    def _divide(self, kind: type[Division], row: Row, divisor: int) -> tuple[Row, str, str]:
        common = math.gcd(divisor, *row.values())
        dividend, smaller = {column: c // common for column, c in row.items()}, divisor // common
        if _number(row) is not None:
            value = evaluate(kind(row.get(ONE, 0), divisor))
            return {ONE: value}, "divide-constants", "both sides are constants"
        if smaller == 1:
            return {} if kind is Mod else dividend, "exact", f"{divisor} divides every coefficient"
        local, why = self._local(
            (FloorDiv if kind is Mod else kind)(self.linear(dividend), smaller)
        )
        why = f"the gcd {common} cancels; {why}" if common > 1 else why
        if kind is Mod:  # e mod c = e - c * (e floordiv c)
            return _combined(row, {local: 1}, -divisor), "mod-as-quotient", why
        return {local: 1}, "quotient-local", why

    def _local(self, expr: Expr) -> tuple[Expr, str]:
        """Equal locals share a column, which is what lets them cancel."""
        is_new = expr not in self.locals
        self.locals += [expr] * is_new
        name = f"q{self.locals.index(expr)}"
        return (
            expr,
            f"a new local {name} = {expr}" if is_new else f"{expr} is the local {name} again",
        )

    def recognise_mod(self, row: Row) -> Row:
        """Where the row holds k * (e - q * (e floordiv q)), put k * (e mod q)."""
        for local in self.locals[::-1]:
            quotient, factor = local, ONE
            if isinstance(local, Mul):
                pair = [local.lhs, local.rhs]
                quotient, factor = pair if isinstance(local.lhs, FloorDiv) else pair[::-1]
            if local not in row or not isinstance(quotient, FloorDiv):
                continue
            if factor is ONE and isinstance(quotient.rhs, Const) and quotient.rhs.value > 0:
                scale = quotient.rhs.value
            elif factor is quotient.rhs:
                scale = 1
            else:
                continue
            k, dividend = -row[local] // scale, self.rows[quotient.lhs]
            fits = all(
                row.get(column, 0) * k * c > 0
                for column, c in dividend.items()
                if column is not ONE
            )
            if row[local] % scale == 0 and fits:
                remainder, _ = self._local(Mod(quotient.lhs, quotient.rhs))
                row = _combined(_combined(row, dividend, -k), {local: scale, remainder: 1}, k)
        return row

    def linear(self, row: Row) -> Expr:
        """The row as a sum, in the order of the columns."""
        columns = [*self.inputs, *self.locals, ONE]
        expr = _sum([(column, row[column]) for column in columns if column in row])
        self.rows[expr] = row
        return expr

    def rebuild(self, row: Row) -> Expr:
        """The row as a sum, each term beside the input that it starts with: d0 + d0 * s0 + s0."""
        position = {var: number for number, var in enumerate(self.inputs)}

        def key(column: Expr) -> tuple[bool, list[int], int]:
            return column is ONE, [position[var] for var in variables(column)], column.size

        # Terms are sorted, not filed under their keys, so two equal keys lose nothing.
        return _sum([(column, row[column]) for column in sorted(row, key=key)])

    def _record(self, name: str, before: Expr, after: Expr, why: str) -> None:
        named = tuple((f"q{number}", local) for number, local in enumerate(self.locals))
        columns = (*map(str, self.inputs), *(name for name, _ in named), "1")
        keys = [*self.inputs, *self.locals, ONE]
        stack = tuple(tuple(row.get(key, 0) for key in keys) for row in self.stack)
        self.steps.append(
            FlattenStep(name, before, after, (why,), None, None, columns, stack, named)
        )


def _number(row: Row) -> int | None:
    return row.get(ONE, 0) if set(row) <= {ONE} else None


def _combined(a: Row, b: Row, scale: int) -> Row:
    sums = {column: a.get(column, 0) + scale * b.get(column, 0) for column in a | b}
    return {column: c for column, c in sums.items() if c}


def _sum(terms: list[tuple[Expr, int]]) -> Expr:
    total: Expr | None = None
    for column, c in terms:
        size = c if total is None else abs(c)
        term = Const(size) if column is ONE else column if size == 1 else column * size
        term = -column if size == -1 and column is not ONE else term
        total = term if total is None else total + term if c > 0 else total - term
    return total or Const(0)
