"""Lists the memory accesses inside each loop, with what is known where each one runs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from affine_lessons.expr import NO_ALIAS, Expr
from affine_lessons.kernel import ZERO, Poly
from affine_lessons.mlir import (
    ACCESSES,
    ALLOCATIONS,
    KNOWN,
    SIZES,
    Block,
    Module,
    Op,
    Value,
    applied_maps,
    buffer_of,
    is_noalias,
    is_pure,
    is_store,
    types,
    walk,
)
from affine_lessons.program import (
    Assumptions,
    NotCounting,
    Ref,
    Scope,
    as_loop,
    match_counting_loop,
    over_values,
    shape_of,
    size_of,
    visit,
)
from affine_lessons.prover import Clause, Fact


class Position(NamedTuple):
    """A place in the program: the blocks around it, outermost first, and what holds there."""

    blocks: tuple[tuple[Op, Block], ...]
    counters: tuple[Value, ...]
    named: dict[str, Value]  # The values that the assumptions speak of.


class Touch(NamedTuple):
    """A read or a write. To hand a value on to the next trip counts as writing it."""

    op: Op
    target: Value | None  # None: any memory.
    writes: bool
    cell: tuple[Poly, ...] | None  # Equal for two accesses to one cell. None if it is not known.
    site: Position
    clauses: list[Clause]


def subscripts_of(op: Op) -> list[Expr]:
    if "maps" in op.attributes:
        return over_values(applied_maps(op)[0])
    return list(map(Ref, op.operands[1 + is_store(op) :]))


class Survey:
    """Walks through a program once, and notes each loop's accesses."""

    def __init__(self, module: Module, assumptions: Assumptions) -> None:
        self.module, self.assumptions, self.scope = module, assumptions, Scope(assumptions)
        self.loops: dict[Value, tuple[Op, Position]] = {}  # By counter, in reading order.
        self.uncounted: dict[Value, str] = {}  # For a `while` that has no counter, the reason.
        self.accesses: dict[Value, list[Touch]] = {}
        self.depth: dict[Value, int] = {}  # With how many counters a value can vary.
        # Memrefs that are no view of another: new ones, and then the arguments.
        self.separate = {op.result for op in module.walk() if op.name in ALLOCATIONS}
        self.unmarked: set[Value] = set()  # Arguments that the caller may let overlap.
        self._others: dict[tuple[str, ...], Survey] = {}
        self.inputs: set[Op] = set()  # Loads that see what the caller put there.
        self.measured = {op.operands[0] for op in module.walk() if op.name in SIZES}
        self._written: set[Value | None] = set()
        for op in visit(module.ops, self.scope):
            self._note(op)

    def assuming(self, *words: str) -> Survey:
        if words not in self._others:
            self._others[words] = Survey(self.module, self.assumptions.plus(*words))
        return self._others[words]

    def are_apart(self, a: Value | None, b: Value | None) -> bool:
        return a is not b and {a, b} <= self.separate and not {a, b} <= self.unmarked

    @cached_property
    def _handed_overlaps(self) -> set[Op]:
        """`no-alias` speaks of the outside. If one call here overlaps memrefs, any callee may."""
        calls, functions = self.module.walk("func.call"), self.module.functions()
        roots = {op.result for op in self.module.walk() if op.name in ALLOCATIONS}
        roots.update(v for op in functions.values() if op.regions[0] for v in op.body.arguments)
        callees = {call: self.module.callee(call) for call in calls}
        for call in (call for call in calls if callees[call].regions[0]):
            memrefs = [value for value in call.operands if not types.is_scalar(value.type)]
            if len(memrefs) > 1 and len(roots.intersection(memrefs)) < len(memrefs):
                return set(callees.values())
        return set()

    def _note(self, op: Op) -> None:
        scope = self.scope
        loops = filter(None, map(scope.loop, scope.parents))
        counters = tuple(axis.counter for loop in loops for axis in loop.axes)
        site = Position(
            tuple(zip(scope.parents, scope.blocks, strict=True)), counters, dict(scope.named)
        )
        depth = len(counters)
        if is_pure(op):
            depth = max([self.depth.get(value, depth) for value in op.operands], default=0)
        self.depth.update(dict.fromkeys([*op.results, *op.block_arguments], depth))
        if op.name == "func.func":
            self._written = set()
            arguments = op.body.arguments if op.regions[0] else ()
            self.separate.update(arguments)
            if NO_ALIAS not in self.assumptions.words or op in self._handed_overlaps:
                self.unmarked.update(each for each in arguments if not is_noalias(op, each))
        self._note_inputs(op)
        self._note_loop(op, site)
        for target, writes in self._touched(op) if counters else ():
            access = self._access(op, target, writes, site)
            for counter in counters:
                self.accesses[counter].append(access)
        if counters and op is scope.blocks[-1].ops[-1] and (carried := self._handed_on(op)):
            clauses = scope.knowledge.around(scope.path)
            self.accesses[counters[-1]].append(Touch(op, carried, True, (), site, clauses))

    def _note_inputs(self, op: Op) -> None:
        """In a loop, a write that stands below a load can still run before it."""
        if self.scope.parents and self.scope.parents[-1].name == "func.func":
            touched = [each for inner in walk([op]) for each in self._touched(inner)]
            self._written.update(target for target, writes in touched if writes)
        if op.name in ACCESSES and not is_store(op) and self._written <= self.separate:
            buffer = buffer_of(op)
            if buffer in self.separate and not (
                buffer in self._written or buffer in self.scope.producers
            ):
                self.inputs.add(op)

    def _note_loop(self, op: Op, site: Position) -> None:
        if op.name == "scf.while":
            try:
                self.scope.loops[op] = as_loop(op, self.scope)
            except NotCounting as reason:
                name = next(iter(op.body.arguments), Value(op.name, types.UNKNOWN))
                self.loops[name], self.uncounted[name] = (op, site), str(reason)
        if loop := self.scope.loop(op):
            inner = len(site.counters) + len(loop.axes)
            self.depth.update(dict.fromkeys(op.block_arguments, inner))
            for depth, (counter, *_) in enumerate(loop.axes, start=len(site.counters) + 1):
                self.loops[counter], self.depth[counter] = (op, site), depth
                self.accesses[counter] = []

    def _touched(self, op: Op, callers: tuple[Op, ...] = ()) -> Iterator[tuple[Value | None, bool]]:
        """What the op itself may touch, and whether it writes there."""
        if op.name in ACCESSES:
            yield buffer_of(op), is_store(op)
        elif op.name in ("memref.copy", "memref.dealloc"):
            yield from ((value, value is op.operands[-1]) for value in op.operands)
        elif op.name == "func.call":
            callee = self.module.callee(op)
            inside = list(walk([callee]))
            is_plain = callee.regions[0] and not callers  # Look into one call, and no deeper.
            may_not_end = any(inner.name == "scf.while" for inner in inside)
            if not is_plain or may_not_end or any(any(self._touched(x, (op,))) for x in inside):
                yield None, True
        elif op.name not in KNOWN and not op.name.strip('"').startswith(("arith.", "math.")):
            yield None, True

    def _handed_on(self, end: Op) -> Value | None:
        """A value that this op, the last of a loop's body, changes for the next trip."""
        op, block = self.scope.parents[-1], self.scope.blocks[-1]
        loop = self.scope.loop(op)
        if not loop or loop.is_parallel or not loop.initial or block is not op.regions[-1][0]:
            return None
        if op.name == "scf.while":
            counter, starts = match_counting_loop(op).counter, op.operands
            pairs = zip(op.body.arguments, starts, strict=True)
            return next(v for v, start in pairs if start is loop.initial[0] and v is not counter)
        return next(
            (v for v, new in zip(loop.carried, end.operands, strict=True) if v is not new), None
        )

    def _access(self, op: Op, target: Value | None, writes: bool, site: Position) -> Touch:
        scope, clauses, cell = self.scope, list(self.scope.path), None
        forms = list(map(scope.form, subscripts_of(op))) if op.name in ACCESSES else [None]
        if target and None not in forms:
            subscripts = [form for form in forms if form is not None]
            why = "a subscript is in bounds"
            for axis in range(len(shape_of(target))):
                room = size_of(scope, target, axis) - subscripts[axis]
                clauses += [Fact(subscripts[axis], why), Fact(room - 1, why)]
            cell = _cell(target, subscripts)
        return Touch(op, target, writes, cell, site, scope.knowledge.around(clauses))


def _cell(buffer: Value, subscripts: list[Poly]) -> tuple[Poly, ...] | None:
    """A layout of its own may put two subscripts in one cell."""
    found = types.memref(buffer.type)
    if found and isinstance(found.layout, types.Strided) and None not in found.layout.strides:
        pairs = zip(subscripts, found.layout.strides, strict=True)
        return (sum((subscript * (stride or 0) for subscript, stride in pairs), ZERO),)
    return tuple(subscripts) if found and found.layout is None else None
