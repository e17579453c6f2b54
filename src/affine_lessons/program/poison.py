"""May a value be poison? The facts about a value hold only where it is not."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from affine_lessons.expr import Expr, nodes
from affine_lessons.kernel import TooLarge
from affine_lessons.mlir import (
    APPLIES,
    KNOWN,
    LOADS,
    SIZES,
    STORES,
    TERMINATORS,
    Op,
    Value,
    arith,
    is_pure,
    types,
    walk,
)
from affine_lessons.program.cases import Reading, Unreadable
from affine_lessons.program.definitions import stated
from affine_lessons.program.ranges import Spans
from affine_lessons.program.refs import values_in
from affine_lessons.program.rows import row_of
from affine_lessons.program.scope import Scope
from affine_lessons.program.walking import Analysis

# A float may not fit an integer, a new memref holds nothing yet, and many dialects have a poison.
_MAKES_POISON = re.compile(r"fpto[su]i|alloc|poison|undef|tensor\.empty")
_PROMISES = ("nsw", "nuw", "exact", "nneg", "nnan", "ninf")


class Poisoning(Analysis):
    """Follows a value back to all that it may come from. The outside hands in no poison."""

    @cached_property
    def origins(self) -> dict[Value, Op]:
        return {v: op for op in self.module.walk() for v in (*op.results, *op.block_arguments)}

    @cached_property
    def written(self) -> list[Value]:
        """What may get into memory. Where memrefs overlap, it may be read back as another type."""
        ops = self.module.walk()
        stored = [op.operands[0] for op in ops if op.name in (*STORES, "memref.copy")]
        return stored + [value for op in ops if _may_use_memory(op) for value in op.operands]

    @cached_property
    def spans(self) -> Spans:
        return Spans(self.module, self.scope)

    def may_overflow(self, exprs: Iterable[Expr]) -> bool:
        """Could a map of these pass the ends of `index` on small inputs?"""
        steps = [node for expr in exprs for node in nodes(expr) if node.children]
        return not self.scope.no_overflow and any(map(self.spans.may_overflow, steps))

    def source(self, value: Value, sound: Iterable[Value] = ()) -> Op | None:
        """An op that may make this value poison while the `sound` ones are not, if there is one.

        What is known here holds of this trip and this call. Behind a loop, a load or a call, a
        value may be that of another.
        """
        scope, elsewhere = self.scope, Scope()
        elsewhere.no_overflow, elsewhere.index_bits = scope.no_overflow, scope.index_bits
        waiting = [(value, scope)]
        seen = {(each, scope) for each in feeding(scope, [*sound, *_observed(scope)])}
        while waiting:
            value, known = visit = waiting.pop()
            op = scope.producers.get(value) or self.origins.get(value)
            # A counter is no poison, since to loop on poison is undefined.
            if visit in seen or op is None or value in scope.axes:
                continue
            seen.add(visit)
            if _MAKES_POISON.search(op.name) or _breaks_a_promise(known, op):
                return op
            if op.name in (*APPLIES, "affine.linearize_index"):
                definition = stated(op) or scope.definitions.get(value)
                if not definition or self.may_overflow(definition.exprs):
                    return op
            behind = known if is_pure(op) else elsewhere
            waiting += [(each, behind) for each in self._inputs(op, value)]
        return None

    def _inputs(self, op: Op, value: Value) -> list[Value]:
        if is_pure(op):  # A memref whose cells are poison still has its sizes.
            return [v for v in op.operands if not (op.name in SIZES and _is_memref(v))]
        if op.name == "func.func" and value in op.body.arguments:
            calls = [x for x in self.module.walk("func.call") if self.module.callee(x) is op]
            return [call.operands[op.body.arguments.index(value)] for call in calls]
        inside = walk([self.module.callee(op) if op.name == "func.call" else op])
        ends = [x for x in inside if x.name in TERMINATORS or x.name not in KNOWN]
        may_read = op.name in LOADS or _may_use_memory(op)
        given = [v for each in (op, *ends) for v in each.operands]
        return given + self.written if may_read else given


def _is_memref(value: Value) -> bool:
    return value.type.startswith("memref")


def _may_use_memory(op: Op) -> bool:
    """An unknown op may read and write any memref that it is given."""
    return op.name not in KNOWN and any(map(_is_memref, op.operands))


def _observed(scope: Scope) -> list[Value]:
    """To branch on poison is undefined. So the conditions of the enclosing branches are none."""
    return [parent.operands[0] for parent in scope.parents if parent.name == "scf.if"]


def feeding(scope: Scope, values: list[Value]) -> dict[Value, None]:
    """These values, and those whose poison would spread to them."""
    found: dict[Value, None] = {}
    while values:
        if (value := values.pop()) not in found:
            found[value] = None
            op = scope.producers.get(value)
            if op and (row := row_of(op, scope.index_bits)):
                values += op.operands[:1] if row.selects else op.operands
            elif op and (definition := stated(op)):
                values += values_in(*definition.exprs)
    return found


def _breaks_a_promise(scope: Scope, op: Op) -> bool:
    row = row_of(op, scope.index_bits)
    if row is None:  # It may be on floats, or on vectors.
        return op.name.startswith("arith.sh") or any(arith.has_flag(op, x) for x in _PROMISES)
    if row.poison is None:
        return False
    try:
        return any(case.answer is not False for case in _Trusting(scope, op).cases(row.poison))
    except (Unreadable, TooLarge):
        return True


class _Trusting(Reading):
    def fits(self, a: Any, bits: int) -> Any:
        """An `nsw` is kept if the user says that nothing overflows, or if ranges show it."""
        scope, type_ = self.scope, self.op.result.type
        is_excused = type_ == types.INDEX and scope.no_overflow
        return is_excused or scope.always_fits(self.form(a), type_) or super().fits(a, bits)
