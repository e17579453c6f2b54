"""Expressions whose variables are the values of a program."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, Self

from affine_lessons.expr import RECENT, Expr, Sym, Var, substitute, variables
from affine_lessons.mlir import Applied, Value


class Ref(Sym):
    """A value of the program, as a variable in an expression. It stands for the signed value."""

    value: Value

    def __new__(cls, value: Value) -> Self:
        return cls._intern(value.name, value)

    def _fill(self, fields: dict[str, Any], parts: tuple[Any, ...]) -> None:
        super()._fill(fields, parts)
        fields["value"] = parts[1]

    @property
    def type(self) -> str:
        return self.value.type


def over_values(applied: Applied) -> list[Expr]:
    """A map's results, with its operands in place of its dims and symbols."""
    return list(_over_values(applied.map.results, applied.map.inputs, applied.operands))


@lru_cache(RECENT)
def _over_values(
    results: tuple[Expr, ...], inputs: tuple[Var, ...], operands: tuple[Value, ...]
) -> tuple[Expr, ...]:
    refs = dict(zip(inputs, map(Ref, operands), strict=True))
    return tuple([substitute(result, refs) for result in results])


def values_in(*exprs: Expr) -> list[Value]:
    return [var.value for var in variables(*exprs) if isinstance(var, Ref)]
