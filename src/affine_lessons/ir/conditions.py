"""Assumptions that a user states, such as `0 <= d0 < 8, s0 > 0`."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from affine_lessons.ir.errors import Error, Source
from affine_lessons.ir.expr import Expr, Var, substitute, variables
from affine_lessons.ir.text import advice, parse_affine
from affine_lessons.ir.text.scanner import Scanner

Assume = str | Iterable[str] | None

RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


class Condition(NamedTuple):
    lhs: Expr
    relation: str
    rhs: Expr

    def __str__(self) -> str:
        return f"{self.lhs} {self.relation} {self.rhs}"

    @property
    def names(self) -> list[str]:
        return [var.name for var in variables(self.lhs, self.rhs)]


def read_conditions(assume: Assume) -> list[Condition]:
    """Read one text or several. Commas and `and` join conditions, and comparisons may chain."""
    texts = [assume] if isinstance(assume, str) else list(assume or ())
    return [condition for text in texts if text.strip() for condition in _read(text)]


def conditions_on(inputs: Iterable[Var], assume: Assume) -> list[Condition]:
    """The conditions, with each name taken as the input that has that name."""
    known = {var.name: var for var in inputs}
    bound = []
    for condition in read_conditions(assume):
        require_names(condition, known)
        swap = {parse_affine.bare_variable(name): known[name] for name in condition.names}
        lhs, rhs = substitute(condition.lhs, swap), substitute(condition.rhs, swap)
        bound.append(Condition(lhs, condition.relation, rhs))
    return bound


def require_names(condition: Condition, known: Iterable[str]) -> None:
    names = list(known)
    for name in condition.names:
        if name not in names:
            listed = ", ".join(names[:12]) or "none"
            raise Error(
                f"'{condition}' is assumed, but there is no {name} among the integers ({listed})"
            )


def _read(text: str) -> list[Condition]:
    source = Source("<assume>", text)
    advice.reject_foreign_characters(source, 0, len(text))
    scanner = Scanner(source)

    def variable() -> Expr:
        name = scanner.advance() if scanner.at_value() else scanner.word("a name or a number")
        return parse_affine.bare_variable(name)

    found = []
    lhs = parse_affine.expression(scanner, variable, any_product=True)
    while True:
        relation = parse_affine.relation(scanner, tuple(RELATIONS))
        rhs = parse_affine.expression(scanner, variable, any_product=True)
        found.append(Condition(lhs, relation, rhs))
        if not scanner.token:
            return found
        joined = scanner.accept(",") or scanner.accept("and")
        lhs = parse_affine.expression(scanner, variable, any_product=True) if joined else rhs
