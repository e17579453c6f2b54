"""MLIR's verifier looks at where an operand comes from, so a right rewrite can still offend it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from affine_lessons.mlir import Applied, Module, Op, Role, Value, applied_maps, with_maps
from affine_lessons.passes.rewriting.binding import bind
from affine_lessons.passes.rewriting.cleanup import used_early
from affine_lessons.program import Scope, over_values, word_of
from affine_lessons.simplifier import Refusal


class Validity:
    def __init__(self, module: Module, scope: Scope) -> None:
        self.ops, self.scope = module.walk(), scope
        self.dims_perhaps: set[Value] = set()  # They are dims if some unknown op is pure.

    def _may_be_dim(self, values: Sequence[Value]) -> bool:
        return any(self.scope.roles[v] is Role.DIM or v in self.dims_perhaps for v in values)

    def passed(self, op: Op) -> None:
        is_unclear = op.results and self.scope.roles[op.result] is Role.UNKNOWN
        if is_unclear and op.name.startswith("affine.") and self._may_be_dim(op.operands):
            self.dims_perhaps.update(op.results)

    def mended(self, op: Op) -> Op:
        """A rewrite can turn a value into a dim, and affine.apply refuses a dim as a symbol."""
        if op.name != "affine.apply" or self.is_valid(applied := applied_maps(op)[0]):
            return op
        rebound = bind(over_values(applied), op.name, self.scope.roles, applied)
        if rebound and self.is_valid(rebound):
            return with_maps(op, [rebound])
        # A min of one result computes the same, and takes any value as a symbol.
        return replace(op, name="affine.min")

    def is_valid(self, applied: Applied) -> bool:
        """Would MLIR take this for an affine.apply?"""
        return not self._may_be_dim(applied.operands[len(applied.map.dims) :])

    @cached_property
    def _steps(self) -> set[Value]:
        loops = [(op, len(op.body.arguments)) for op in self.ops if op.name == "scf.parallel"]
        return {value for op, count in loops for value in op.operands[2 * count : 3 * count]}

    @cached_property
    def _used_early(self) -> set[Value]:
        return used_early(self.ops)

    def require(self, ops: Sequence[Op], replaced: Mapping[Value, Value]) -> None:
        """Refuse an edit that would leave the program unreadable to MLIR."""
        if not all(self.is_valid(applied_maps(op)[0]) for op in ops if op.name == "affine.apply"):
            raise Refusal("a symbol of the affine.apply that it needs may be a dim to MLIR")
        for value in self._used_early.intersection(replaced):
            raise Refusal(f"{value} may be used by an unknown op in an earlier block")
        # scf.parallel refuses a constant step below 1, even in code that never runs.
        made = {op.result: op for op in ops if word_of(op) == "constant"}
        for value in self._steps.intersection([*made, *replaced]):
            new = replaced.get(value, value)
            op = made.get(new) or self.scope.producers.get(new)
            if op and word_of(op) == "constant" and op.attributes["value"] < 1:
                raise Refusal(
                    f"{value} is {op.attributes['value']}, but it is the step of an scf.parallel, "
                    "where MLIR refuses such a constant"
                )
