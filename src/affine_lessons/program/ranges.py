"""How large a value can get while the program's `index` inputs fit in 32 bits.

On such inputs a map that a pass writes must not overflow. Its arithmetic is not the program's own:
a raised `a < b` computes `b - a - 1`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from affine_lessons.expr import Division, Expr, Mul, nodes, variables
from affine_lessons.mlir import Module, Value, types
from affine_lessons.program.inputs import SMALL_BITS, index_inputs
from affine_lessons.program.intervals import Intervals, hull, interval_of
from affine_lessons.program.scope import Interval, Scope
from affine_lessons.prover import Fact


def computed(exprs: Iterable[Expr]) -> list[Expr]:
    """What must fit `index` for a map not to overflow: its results, and all under a division."""
    exprs = list(exprs)
    divisions = [n for e in exprs if e.cost >= Division.price for n in nodes(e)]
    divided = [part for n in divisions if isinstance(n, Division) for part in n.children]
    return [*exprs, *{node: None for part in divided for node in nodes(part)}]


class Spans(Intervals):
    def __init__(self, module: Module, scope: Scope) -> None:
        super().__init__(scope, {})
        self.module = module

    @cached_property
    def inputs(self) -> set[Value]:
        called = set(map(self.module.callee, self.module.walk("func.call")))
        entries = [op for op in self.module.walk("func.func") if op.regions[0] and op not in called]
        return index_inputs(self.module.walk(), {v for op in entries for v in op.body.arguments})

    def of_operator(self, node: Expr, parts: list[Interval]) -> Interval:
        is_product = isinstance(node, Mul) and all(low != high for low, high in parts)
        # The user's word that nothing overflows is taken to mean that products stay modest.
        return hull(parts) if is_product and self.scope.no_overflow else interval_of(node, parts)

    def unexplained(self, value: Value) -> Interval:
        """An input is small. What a loop carries, or a callee is handed, need not be."""
        bits = self.scope.index_bits
        if value.type == types.INDEX and self.scope.no_overflow:
            return types.signed_range(bits // 2)
        if value.type == types.INDEX and value in self.inputs:
            return types.signed_range(min(bits, SMALL_BITS))
        return super().unexplained(value)

    def may_overflow(self, expr: Expr) -> bool:
        """By intervals alone, which is quick."""
        (least, most), (low, high) = self.of(expr), types.signed_range(self.scope.index_bits)
        return least < low or most > high

    def any_overflows(self, parts: Iterable[Expr], fitting: Sequence[Expr] = ()) -> bool:
        """May one of the parts not fit `index` on small inputs, although all of `fitting` do?"""
        return any(self.may_overflow(part) and not self._fits(part, fitting) for part in parts)

    def _fits(self, part: Expr, fitting: Sequence[Expr]) -> bool:
        scope = self.scope
        safe = [form for form in map(scope.form, fitting) if form is not None]
        given = [fact for form in safe for fact in scope.fits(form, types.INDEX)]
        given += [fact for var in variables(part) for fact in self._facts(var)]
        if (form := scope.form(part)) is None:
            return False
        return form in safe or scope.always_fits(form, types.INDEX, given, self.of(part))

    def _facts(self, var: Expr) -> list[Fact]:
        form, (low, high), why = self.scope.form(var), self.of(var), "the inputs are small"
        return [] if form is None else [Fact(form - low, why), Fact(-form + high, why)]
