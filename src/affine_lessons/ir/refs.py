"""Expressions whose variables are the values of a program."""

from __future__ import annotations

from typing import Any, Self

from affine_lessons.ir.expr import Expr, Sym, substitute
from affine_lessons.ir.ops import Applied, Value


class Ref(Sym):
    """A value of the program, as a variable in an expression. It stands for the signed value."""

    value: Value

    def __new__(cls, value: Value) -> Self:
        return cls._intern(value.name, value)

    def _fill(self, fields: dict[str, Any], parts: tuple[Any, ...]) -> None:
        super()._fill(fields, parts)
        fields["value"] = parts[1]


def over_values(applied: Applied) -> list[Expr]:
    """A map's results, with its operands in place of its dims and symbols."""
    refs = dict(zip(applied.map.inputs, map(Ref, applied.operands), strict=True))
    return [substitute(result, refs) for result in applied.map.results]
