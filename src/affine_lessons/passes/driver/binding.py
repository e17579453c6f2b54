"""Turns expressions over a program's values back into a map with valid dims and symbols."""

from __future__ import annotations

import re
from collections.abc import Sequence

from affine_lessons.ir.expr import Dim, Expr, Sym, Var, substitute, variables
from affine_lessons.ir.maps import AffineMap, IntegerSet
from affine_lessons.ir.ops import Applied, Value
from affine_lessons.ir.refs import Ref
from affine_lessons.ir.roles import Role, Roles
from affine_lessons.ir.syntax.verifier import may_stand_as

_BLANK = Applied(AffineMap((), (), ()), ())


def values_in(*exprs: Expr) -> list[Value]:
    return [var.value for var in variables(*exprs) if isinstance(var, Ref)]


def bind(
    exprs: Sequence[Expr], op_name: str, roles: Roles, like: Applied = _BLANK
) -> Applied | None:
    """A map for this kind of op, with each value passed once. None if MLIR would accept none.

    Where it can, it keeps the order, the names and the roles that `like` gives its operands.
    """
    before = dict(zip(like.operands[::-1], like.map.inputs[::-1], strict=True))
    used = dict.fromkeys(values_in(*exprs))
    values = [value for value in dict.fromkeys([*like.operands, *used]) if value in used]
    for eager in (False, True):  # A product or a divisor may need more of them to be symbols.
        symbols = {v for v in values if _is_symbol(roles[v], before.get(v), op_name, eager)}
        dims = [value for value in values if value not in symbols]
        inputs: dict[Value, Var] = {
            v: Dim(_name(before.get(v), "d", k)) for k, v in enumerate(dims)
        }
        for k, value in enumerate(value for value in values if value in symbols):
            inputs[value] = Sym(_name(before.get(value), "s", k))
        swap = {Ref(value): var for value, var in inputs.items()}
        results = tuple(substitute(expr, swap) for expr in exprs)
        allowed = all(
            may_stand_as("symbol" if v in symbols else "dim", roles[v], op_name) for v in values
        )
        if allowed and all(result.is_writable for result in results):
            dim_vars = tuple(var for var in inputs.values() if isinstance(var, Dim))
            symbol_vars = tuple(var for var in inputs.values() if isinstance(var, Sym))
            found = AffineMap(dim_vars, symbol_vars, results)
            if isinstance(like.map, IntegerSet):
                found = IntegerSet(dim_vars, symbol_vars, results, like.map.relations)
            return Applied(like.map if found == like.map else found, tuple(inputs))
    return None


def _is_symbol(role: Role, before: Var | None, op_name: str, eager: bool) -> bool:
    was_symbol = isinstance(before, Sym)
    if role is Role.SYMBOL:
        return eager or not isinstance(before, Dim)
    if role is Role.UNKNOWN:
        return was_symbol and (eager or op_name != "affine.apply")
    return may_stand_as("symbol", role, op_name) and (
        was_symbol or (eager and role is Role.NEITHER)
    )


def _name(before: Var | None, letter: str, position: int) -> str:
    is_chosen = before is not None and not re.fullmatch(r"[ds]\d+", before.name)
    return before.name if before and is_chosen else f"{letter}{position}"
