"""Lists the memory accesses inside each affine loop, with what is known where each one runs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from affine_lessons.analysis.scope import Scope
from affine_lessons.analysis.walk import visit
from affine_lessons.ir import types
from affine_lessons.ir.conditions import Condition
from affine_lessons.ir.dialects import KNOWN
from affine_lessons.ir.dialects.memref import buffer_of
from affine_lessons.ir.ops import Module, Op, Value, applied_maps
from affine_lessons.ir.refs import Ref, over_values
from affine_lessons.proof.poly import Poly
from affine_lessons.search.facts import MOST_CHOICES, MOST_FACTS, Cases, Clause, Fact, atoms_in

LOOPS = ("affine.for", "affine.parallel")
_MAY_BE_ANYTHING = r"\.(load|call|dim|min|max|minsi|maxsi)$"  # A min comes with its cases.


class Access(NamedTuple):
    op: Op
    subscripts: list[Poly] | None  # None if they are not affine.
    counters: list[Value]
    clauses: list[Clause]
    is_exact: bool  # The clauses say exactly when it runs, not just something that then holds.


class Survey:
    """Changes nothing. Notes each loop's accesses, and what is known at each."""

    def __init__(self, module: Module, conditions: Sequence[Condition]) -> None:
        self.scope = Scope(conditions)
        self.loops: dict[Value, Op] = {}
        self.accesses: dict[Value, list[Access]] = {}
        self.obstacles: dict[Value, str] = {}
        self.depth: dict[Value, int] = {}  # How many counters are around a value, itself included.
        self.ends: dict[Value, Access] = {}  # What is known where a trip ends.
        self.allocations: set[Value] = set()  # Memrefs that overlap no other.
        for op in visit(module.ops, self.scope):
            self._note(op)

    def _note(self, op: Op) -> None:
        counters = [
            c for parent in self.scope.parents if parent.name in LOOPS for c in _counters(parent)
        ]
        arguments = op.block_arguments
        self.depth.update(dict.fromkeys([*op.results, *arguments], len(counters)))
        if op.name in ("func.func", "memref.alloc", "memref.alloca"):
            entry = op.body.arguments if op.regions and op.regions[0] else ()
            self.allocations.update([*entry, *op.results])
        if op.name in LOOPS:
            for number, counter in enumerate(_counters(op), start=len(counters) + 1):
                self.loops[counter], self.depth[counter], self.accesses[counter] = op, number, []
            self.depth.update(dict.fromkeys(arguments[len(_counters(op)) :], number))
        if op.name.endswith((".load", ".store")) and op.name in KNOWN:
            access = self._access(op, counters)
            for counter in counters:
                self.accesses[counter].append(access)
        elif op.name == "affine.yield" and self.scope.parents[-1].name == "affine.for":
            self.ends[counters[-1]] = self._here(op, [], counters, [])
        elif op.name in ("func.call", "memref.copy", "memref.dealloc") or op.name not in KNOWN:
            for counter in counters:
                self.obstacles.setdefault(counter, f"{op.name} may touch any memory")

    def _access(self, op: Op, counters: list[Value]) -> Access:
        scope = self.scope
        forms = [scope.form(e) for each in applied_maps(op) for e in over_values(each)]
        subscripts = [form for form in forms if form is not None]
        is_affine = op.name.startswith("affine.") and len(subscripts) == len(forms)
        # A layout of its own may put two subscripts in one cell.
        is_affine &= not re.search(r",\s*(affine_map|strided|#\w+\s*[,>])", buffer_of(op).type)
        layout = types.memref(buffer_of(op).type)
        assert layout
        clauses: list[Clause] = []
        for subscript, size in zip(subscripts, layout.shape, strict=False) if is_affine else ():
            clauses.append(Fact(subscript, "a subscript is in bounds"))
            clauses += (
                [] if size is None else [Fact(-subscript + size - 1, "a subscript is in bounds")]
            )
        return self._here(op, subscripts if is_affine else None, counters, clauses)

    def _here(
        self, op: Op, subscripts: list[Poly] | None, counters: list[Value], more: list[Clause]
    ) -> Access:
        scope = self.scope
        clauses = [clause for told in scope.path for clause in told] + more
        around = scope.knowledge.around(clauses)
        maps = [each for parent in scope.parents for each in applied_maps(parent)]
        is_exact = all(scope.form(e) is not None for each in maps for e in over_values(each))
        is_exact &= all(p.name.startswith(("affine.", "func.", "builtin.")) for p in scope.parents)
        # A result that the facts do not pin down would be free to take a value that it never has.
        made = [scope.producers.get(a.value) for a in atoms_in(around) if isinstance(a, Ref)]
        is_exact &= all(op is None or re.search(_MAY_BE_ANYTHING, op.name) for op in made)
        is_exact &= len(around) < len(clauses) + MOST_FACTS
        is_exact &= sum(isinstance(clause, Cases) for clause in around) < MOST_CHOICES
        return Access(op, subscripts, counters, around, is_exact and subscripts is not None)


def _counters(loop: Op) -> Sequence[Value]:
    return loop.body.arguments[: len(loop.attributes["steps"])]
