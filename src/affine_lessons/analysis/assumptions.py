"""Checks what a user assumes about a program before a pass relies on it."""

from __future__ import annotations

from collections.abc import Sequence

from affine_lessons.ir import types
from affine_lessons.ir.conditions import Assume, Condition, read_conditions, require_names
from affine_lessons.ir.errors import Error
from affine_lessons.ir.expr import Sym, substitute, variables
from affine_lessons.ir.ops import Module
from affine_lessons.search.facts import Knowledge, assumed
from affine_lessons.search.prover import refute


def value_names(module: Module) -> list[str]:
    """The names that an assumption may use: those of integers."""
    found = [value for op in module.walk() for value in (*op.block_arguments, *op.results)]
    return list({v.name: None for v in found if types.width(v.type) or v.type == types.UNKNOWN})


def read_assumptions(assume: Assume) -> list[Condition]:
    """Conditions on a program's values, whose `%` may be left out."""
    conditions = []
    for lhs, relation, rhs in read_conditions(assume):
        named = {var: Sym("%" + var.name.removeprefix("%")) for var in variables(lhs, rhs)}
        conditions.append(Condition(substitute(lhs, named), relation, substitute(rhs, named)))
    require_consistent(conditions)
    return conditions


def require_consistent(conditions: Sequence[Condition]) -> None:
    if conditions and refute(
        Knowledge().around([clause for each in conditions for clause in assumed(each)])
    ):
        raise Error(f"the assumptions contradict each other: {', '.join(map(str, conditions))}")


def conditions_for(program: Module, assume: Assume) -> list[Condition]:
    conditions = read_assumptions(assume)
    names = value_names(program) if conditions else []
    for condition in conditions:
        require_names(condition, names)
    return conditions


def still_meant(conditions: Sequence[Condition], program: Module) -> list[str]:
    """For the next pass: the conditions whose values the program has."""
    names = set(value_names(program))
    return [str(each) for each in conditions if names.issuperset(each.names)]
