"""May a value be poison? The facts about a value hold only where it is not."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from affine_lessons.expr import variables
from affine_lessons.kernel import TooLarge
from affine_lessons.mlir import (
    ALLOCATIONS,
    KNOWN,
    LOADS,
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
from affine_lessons.program.refs import Ref
from affine_lessons.program.rows import row_of
from affine_lessons.program.scope import Scope
from affine_lessons.program.walking import Analysis

# A float may not fit an integer, and a new memref holds nothing yet.
_MAKE_POISON = ("arith.fptosi", "arith.fptoui", *ALLOCATIONS, "ub.poison")


class Poisoning(Analysis):
    """Follows a value back to all that it may come from. A function's arguments are not poison."""

    @cached_property
    def origins(self) -> dict[Value, Op]:
        return {v: op for op in self.module.walk() for v in (*op.results, *op.block_arguments)}

    @cached_property
    def stores(self) -> list[Op]:
        return [op for name in STORES for op in self.module.walk(name)]

    def source(self, value: Value, sound: Iterable[Value] = ()) -> Op | None:
        """An op that may make this value poison while the `sound` ones are not, if there is one."""
        scope = self.scope
        waiting, seen = [value], set(feeding(scope, [*sound, *_observed(scope)]))
        while waiting:
            if (value := waiting.pop()) in seen:
                continue
            seen.add(value)
            op = scope.producers.get(value) or self.origins.get(value)
            if op is None or (op.name == "func.func" and value in op.body.arguments):
                continue
            if op.name.strip('"') in _MAKE_POISON or _breaks_a_promise(scope, op):
                return op
            waiting += self._inputs(op)
        return None

    def _inputs(self, op: Op) -> list[Value]:
        if is_pure(op):
            return [value for value in op.operands if not value.type.startswith("memref")]
        others = list(op.operands)
        if op.name in LOADS:
            others += [s.operands[0] for s in self.stores if s.operands[0].type == op.result.type]
        callee = self.module.functions().get(op.attributes.get("callee", "").strip('"'), op)
        ends = [
            inner
            for inner in walk([callee])
            if inner.name in TERMINATORS or inner.name not in KNOWN
        ]
        return others + [value for end in ends for value in end.operands]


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
                values += [
                    var.value for var in variables(*definition.exprs) if isinstance(var, Ref)
                ]
    return found


def _breaks_a_promise(scope: Scope, op: Op) -> bool:
    row = row_of(op, scope.index_bits)
    if row is None or row.poison is None:
        return any(arith.has_flag(op, flag) for flag in ("nnan", "ninf"))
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
