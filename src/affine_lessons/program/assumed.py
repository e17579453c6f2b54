"""Checks what a user assumes about a program before a pass relies on it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from affine_lessons.expr import (
    NO_ALIAS,
    NO_OVERFLOW,
    Assume,
    Condition,
    Sym,
    blanket_assumptions,
    read_conditions,
    require_names,
    substitute,
    variables,
)
from affine_lessons.mlir import Module, types
from affine_lessons.prover import require_consistent

_MARKS = {
    NO_OVERFLOW: "index arithmetic as marked overflow<nsw>",
    NO_ALIAS: "memref arguments as marked llvm.noalias",
}


class Assumptions(NamedTuple):
    """All that the user has said: conditions on values, and words such as `no-alias`."""

    conditions: Sequence[Condition] = ()
    words: frozenset[str] = frozenset()

    @property
    def texts(self) -> tuple[str, ...]:
        return *map(str, self.conditions), *sorted(self.words)

    def plus(self, *words: str) -> Assumptions:
        return Assumptions(self.conditions, self.words.union(words))


def advice_on(words: Sequence[str]) -> str:
    """What to add to a refusal that these words would lift."""
    flags = " ".join(f"--assume {word}" for word in words)
    return f"This is settled by {flags}, which reads {' and '.join(map(_MARKS.__getitem__, words))}"


def listed(assume: Assume) -> Assume:
    """The same, in a form that can be read twice. A generator cannot."""
    return list(assume) if isinstance(assume, Iterable) and not isinstance(assume, str) else assume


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


def conditions_for(program: Module, assume: Assume) -> list[Condition]:
    conditions = read_assumptions(assume)
    names = value_names(program) if conditions else []
    for condition in conditions:
        require_names(condition, names)
    return conditions


def assumptions_for(program: Module, assume: Assume) -> Assumptions:
    assume = listed(assume)
    return Assumptions(conditions_for(program, assume), blanket_assumptions(assume))


def still_meant(assume: Assume, program: Module) -> tuple[str, ...]:
    """For the next pass: all but the conditions on values that the program no longer has."""
    names = set(value_names(program))
    conditions = [each for each in read_assumptions(assume) if names.issuperset(each.names)]
    return Assumptions(conditions, blanket_assumptions(assume)).texts
