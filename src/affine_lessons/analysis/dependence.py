"""What raising buys: may the trips of an affine loop run in any order?

Two accesses conflict if one is a store and they touch the same cell. A loop carries the conflict if
that happens on two of its trips, within one trip of each loop around it. All of this is
inequalities, so the prover can refute it, or an example can bear witness.
"""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from affine_lessons.analysis.accesses import Access, Survey
from affine_lessons.analysis.assumptions import conditions_for
from affine_lessons.ir import types
from affine_lessons.ir.conditions import Assume
from affine_lessons.ir.dialects.memref import buffer_of, is_store
from affine_lessons.ir.ops import Module, Op, Value
from affine_lessons.ir.refs import Ref
from affine_lessons.ir.roles import Role
from affine_lessons.proof.poly import Atom, Poly, TooLarge
from affine_lessons.search.examples import find_example, value_at
from affine_lessons.search.facts import (
    Cases,
    Clause,
    Fact,
    atoms_in,
    bounds_of,
    compare,
)
from affine_lessons.search.normal_form import Floor, rename
from affine_lessons.search.prover import refute

MOST_PAIRS = 2_000


@dataclass(frozen=True, repr=False)
class Dependence:
    """The answer for one loop counter.

    With "carries", `first` and `second` are two iterations (each counter's value, by name) that
    touch the same `cell` when the symbols have the values in `symbols`.
    """

    counter: str
    loop: Op
    status: Literal["parallel", "carries", "cannot tell"]
    reason: str
    first: Mapping[str, int] = field(default_factory=dict)
    second: Mapping[str, int] = field(default_factory=dict)
    symbols: Mapping[str, int] = field(default_factory=dict)
    cell: tuple[str, tuple[int, ...]] | None = None

    def __repr__(self) -> str:
        return f"{self.counter}: {self.status}: {self.reason}"


def dependences(program: Module, *, assume: Assume = None) -> list[Dependence]:
    """For each counter of each affine loop, in reading order: is that loop parallel?

    Different memref arguments are taken not to overlap.
    """
    survey = Survey(program, conditions_for(program, assume))
    return [_Question(survey, counter).answer() for counter in survey.loops]


class _Question:
    """Does this one loop carry a dependence? The second trip gets its own copy of each variable."""

    def __init__(self, survey: Survey, counter: Value) -> None:
        self.survey, self.scope, self.counter = survey, survey.scope, counter
        self.loop = survey.loops[counter]
        self.copies: dict[Value, Ref] = {}

    def answer(self) -> Dependence:
        doubt = self.survey.obstacles.get(self.counter)
        accesses = [a for a in self.survey.accesses[self.counter] if not self._is_private(a)]
        stores = [access for access in accesses if is_store(access.op)]
        loads = [access for access in accesses if not is_store(access.op)]
        if len(stores) * len(accesses) > MOST_PAIRS:
            return self._says("cannot tell", f"it has more than {MOST_PAIRS:,} pairs of accesses")
        for pair in itertools.chain(
            *(
                itertools.product(a, b)
                for a, b in ((stores, loads), (loads, stores), (stores, stores))
            )
        ):
            found = self._conflict(*pair)
            if isinstance(found, Dependence):
                return found
            doubt = doubt or found
        if self.loop.name == "affine.for" and self.loop.results:
            return self._carried_value()
        if doubt:
            return self._says("cannot tell", doubt)
        return self._says("parallel", "no two of its trips touch a cell that one of them writes")

    def _says(
        self, status: Literal["parallel", "carries", "cannot tell"], reason: str
    ) -> Dependence:
        return Dependence(self.counter.name, self.loop, status, reason)

    def _varies(self, value: Value) -> bool:
        value = self.scope.owners.get(value, value)
        is_inside = self.survey.depth.get(value, 0) >= self.survey.depth[self.counter]
        return is_inside and self.scope.roles[value] is not Role.SYMBOL

    def _is_private(self, access: Access) -> bool:
        return buffer_of(access.op) in self.survey.allocations and self._varies(
            buffer_of(access.op)
        )

    def _later(self, poly: Poly) -> Poly:
        def copy(atom: Atom) -> Atom:
            if not isinstance(atom, Ref) or not self._varies(atom.value):
                return atom
            return self.copies.setdefault(atom.value, Ref(Value(f"{atom}'", types.INDEX)))

        return rename(poly, copy)

    def _later_clause(self, clause: Clause) -> Clause:
        if isinstance(clause, Fact):
            return Fact(self._later(clause.poly), clause.why)
        return Cases(tuple(tuple(map(self._later_clause, o)) for o in clause.options), clause.why)

    def _two_trips(self, first: Access, second: Access) -> list[Clause]:
        now = self.scope.value(self.counter)
        clauses = [*first.clauses, *map(self._later_clause, second.clauses)]
        clauses.append(Fact(self._later(now) - now - 1, "the second trip is later"))
        for a, b in zip(first.subscripts or (), second.subscripts or (), strict=False):
            clauses += compare(a, "==", self._later(b), "the same cell")
        floors = [atom for atom in atoms_in(clauses) if isinstance(atom, Floor)]
        return clauses + [fact for atom in floors for fact in bounds_of(atom)]

    def _conflict(self, first: Access, second: Access) -> Dependence | str | None:
        """A witness, or a doubt, or None if the two provably never meet."""
        a, b = buffer_of(first.op), buffer_of(second.op)
        if a is not b or self._varies(a):
            return None if {a, b} <= self.survey.allocations else f"{a} and {b} may overlap"
        try:
            clauses = self._two_trips(first, second)
        except TooLarge:
            return f"the subscripts of {a} are too large to reason about"
        if refute(clauses):
            return None
        if not (first.is_exact and second.is_exact):
            return f"an access to {a} is not affine, or depends on something that is not"
        verbs = ["writes" if is_store(access.op) else "reads" for access in (first, second)]
        found = self._witness(first, second, clauses, f"{verbs[0]} {a}", f"{verbs[1]} it")
        return found or f"two accesses to {a} could be neither kept apart nor brought together"

    def _carried_value(self) -> Dependence:
        access, name = self.survey.ends[self.counter], self.loop.body.arguments[1]
        clauses = self._two_trips(access, access)
        if refute(clauses):
            return self._says("parallel", "it never makes a second trip")
        found = access.is_exact and self._witness(
            access, access, clauses, f"computes the next {name}", "depends on it"
        )
        return found or self._says("cannot tell", f"it carries {name}, if it makes a second trip")

    def _witness(
        self, first: Access, second: Access, clauses: list[Clause], does: str, then_does: str
    ) -> Dependence | None:
        point = find_example(clauses)
        if point is None:
            return None
        value = self.scope.value
        one = {c.name: value_at(value(c), point) for c in first.counters}
        two = {c.name: value_at(self._later(value(c)), point) for c in second.counters}
        free = [
            a
            for a in atoms_in(first.clauses + second.clauses)
            if isinstance(a, Ref) and a.value in self.survey.depth
        ]
        symbols = {
            a.name: point.get(a, 0)
            for a in free
            if a.value not in self.survey.loops and not self._varies(a.value)
        }
        cell = None
        if first.op.name != "affine.yield":
            cell = (
                buffer_of(first.op).name,
                tuple(value_at(s, point) for s in first.subscripts or ()),
            )
            does += str(list(cell[1]))
        story = f"({_listed(one)}) {does}, and ({_listed(two)}) {then_does}"
        story += f", when {_listed(symbols)}" if symbols else ""
        return Dependence(self.counter.name, self.loop, "carries", story, one, two, symbols, cell)


def _listed(values: Mapping[str, int]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())
