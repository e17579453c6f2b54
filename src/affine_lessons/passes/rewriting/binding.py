"""Turns expressions over a program's values back into a map with valid dims and symbols."""

from __future__ import annotations

import re
from collections.abc import Sequence

from affine_lessons.expr import AffineMap, Dim, Expr, IntegerSet, Sym, Var, substitute
from affine_lessons.mlir import Applied, Role, Roles, Value, may_stand_as
from affine_lessons.program import Ref, values_in

_BLANK = Applied(AffineMap((), (), ()), ())


def bind(
    exprs: Sequence[Expr], op_name: str, roles: Roles, like: Applied = _BLANK
) -> Applied | None:
    """A map for this kind of op, with each value passed once. None if MLIR would accept none.

    Where it can, it keeps the order, the names and the roles that `like` gives its operands.
    """
    used = dict.fromkeys(values_in(*exprs))
    values = [value for value in dict.fromkeys([*like.operands, *used]) if value in used]
    before = dict(zip(like.operands[::-1], like.map.inputs[::-1], strict=True))
    for eager in (False, True):  # A product or a divisor may need more of them to be symbols.
        dims: dict[Value, Dim] = {}
        symbols: dict[Value, Sym] = {}
        swap: dict[Ref, Var] = {}
        for value in values:
            role, old = roles[value], before.get(value)
            is_symbol = _is_symbol(role, old, op_name, eager)
            if not may_stand_as("symbol" if is_symbol else "dim", role, op_name):
                break
            if is_symbol:
                swap[Ref(value)] = symbols[value] = Sym(_name(old, "s", len(symbols)))
            else:
                swap[Ref(value)] = dims[value] = Dim(_name(old, "d", len(dims)))
        results = tuple([substitute(expr, swap) for expr in exprs])
        if len(swap) == len(values) and all(result.is_writable for result in results):
            found = _like(like.map, tuple(dims.values()), tuple(symbols.values()), results)
            return Applied(found, (*dims, *symbols))
    return None


def _like(
    old: AffineMap, dims: tuple[Dim, ...], symbols: tuple[Sym, ...], results: tuple[Expr, ...]
) -> AffineMap:
    """A map or a set, as `old` is. If nothing differs it is `old`, and so keeps its alias."""
    if (dims, symbols, results) == (old.dims, old.symbols, old.results):
        return old
    if isinstance(old, IntegerSet):
        return IntegerSet(dims, symbols, results, old.relations)
    return AffineMap(dims, symbols, results)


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
