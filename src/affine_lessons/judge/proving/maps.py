"""Runs affine maps on unknowns. They are over the integers, but a machine holds only 64 bits.

A map that cannot overflow on small inputs is taken to fit, which leaves out only large ones. For
any other, on small inputs, the rewrite's maps must fit wherever the original's do. To show that
along with all else, a proof covers each value of `STRICT`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from affine_lessons.expr import (
    CeilDiv,
    Division,
    Expr,
    Mul,
    Neg,
    as_expr,
    divisors,
    nodes,
    variables,
)
from affine_lessons.judge.proving.events import Val
from affine_lessons.judge.proving.execution import Execution, Setting, promise
from affine_lessons.judge.proving.magnitudes import Magnitudes
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import APPLIES, Block, Op, Value, applied_maps, basis
from affine_lessons.program import SMALL_BITS, Ref, over_values, row_of
from affine_lessons.smt import F, terms_of, variable

# Where this holds, all `index` inputs are small, and a map may not overflow.
STRICT = F.equal(variable("is strict", 1), -1)


def steps_of(exprs: Sequence[Expr]) -> list[Expr]:
    """All that a machine computes on the way. It rounds up by dividing the negated dividend."""
    found = [node for expr in exprs for node in nodes(expr) if not isinstance(node, Ref)]
    return found + [Neg(node.lhs) for node in found if isinstance(node, CeilDiv)]


def may_overflow_early(version: Version) -> bool:
    """Has it a map that small inputs may be enough to overflow?"""
    maps = [each for op in version.ops for each in applied_maps(op)]
    exprs = steps_of([expr for each in maps for expr in over_values(each)])
    exprs += [Ref(op.result) for op in version.ops if op.name == "affine.linearize_index"]
    return not version.no_overflow and any(map(Magnitudes(version).may_overflow, exprs))


class WithMaps(Execution):
    def __init__(self, version: Version, setting: Setting) -> None:
        super().__init__(version, setting)
        self.magnitudes = Magnitudes(version)

    def defined(self, where: Op | Block, values: Sequence[Value]) -> None:
        if self.setting.overflows_early:
            vals = [self.values[value] for value in values if value in self.magnitudes.inputs]
            are_small = F.all(*(F.any(val.poison, F.fits(val.term, SMALL_BITS)) for val in vals))
            self.need(F.implies(STRICT, are_small), is_assumed=True)
        super().defined(where, values)

    def run(self, op: Op) -> list[Val]:
        if op.name in APPLIES:
            return [self._apply(op)]
        if op.name == "affine.linearize_index" and not self.version.no_overflow:
            row = row_of(op, self.version.index_bits)
            assert row
            (exact,) = self.by_row(op, row, [self.values[value] for value in op.operands])
            return [self._held(Ref(op.result), exact)]
        # One size fits in 64 bits, so only a product or a narrower `index` can overflow.
        least = 2 if self.version.index_bits < 64 else 3
        if op.name == "affine.delinearize_index" and len(op.results) >= least:
            self._multiplies_basis(op)
        return super().run(op)

    def _multiplies_basis(self, op: Op) -> None:
        """The first digit's stride is the largest. The rewrite may not bring in one that wraps."""
        sizes = basis(op, list(map(Ref, op.operands)))[1 - len(op.results) :]
        stride = reduce(Mul, map(as_expr, sizes))
        (term,), _ = terms_of([stride], lambda ref: self.observed(ref.value))
        if self.version.no_overflow or not self.magnitudes.may_overflow(stride):
            self.take_to_fit(term)
        elif not (self.version.is_original and op in self.version.dead):  # That promises nothing.
            self.need(F.any(self.fits(term), promise("of a stride", term)))

    def fits(self, term: Any) -> Any:
        return F.fits(term, self.version.index_bits)

    def take_to_fit(self, term: Any, poison: Any = False) -> None:
        """Leave out the inputs on which it overflows. If nothing uses the op, there are none."""
        if self.op not in self.version.dead:
            setting, fits = self.setting, F.any(poison, self.fits(term))
            setting.leaves_out = setting.leaves_out or not self.is_plainly(fits)
            self.leave_out_unless(fits)

    def subscripts(self, exprs: Sequence[Expr]) -> list[Any]:
        """The terms of affine expressions that decide what happens next."""
        terms, overflows = self._evaluated(exprs, lambda ref: self.observed(ref.value), exprs)
        self.need(F.no(overflows))
        return terms

    def _apply(self, op: Op) -> Val:
        exprs = over_values(applied_maps(op)[0])
        used = [ref.value for ref in variables(*exprs) if isinstance(ref, Ref)]
        poison = F.any(*(self.values[value].poison for value in used))
        self.subscripts([each for expr in exprs for each in divisors(expr)])  # None may be poison.
        terms, overflows = self._evaluated(exprs, lambda x: self.values[x.value].term, (), poison)
        vals = [
            Val(term, poison) if isinstance(expr, Ref) else self._held(expr, Val(term, poison))
            for expr, term in zip(exprs, terms, strict=True)
        ]
        best = reduce(F.most if op.name == "affine.max" else F.least, [val.term for val in vals])
        return Val(best, F.any(overflows, *(val.poison for val in vals)))

    def _held(self, expr: Expr, exact: Val) -> Val:
        """A result, as an `index` holds it."""
        if self.version.no_overflow or not self.magnitudes.may_overflow(expr):
            self.take_to_fit(*exact)
            return exact
        return Val(exact.term, F.any(exact.poison, F.no(self.fits(exact.term))))

    def _evaluated(
        self,
        exprs: Sequence[Expr],
        term_of: Callable[[Any], Any],
        used: Sequence[Expr],
        poison: Any = False,
    ) -> tuple[list[Any], Any]:
        """The terms, and the truth that one of `used`, or a step under a division, is too large.

        Any other sum or product may wrap on the way, and still end with the right bits. Under a
        division none may, since MLIR takes a dividend apart as it reads it.
        """
        steps = [] if self.version.no_overflow else steps_of(exprs)
        early = set(filter(self.magnitudes.may_overflow, steps))
        divided = [x for node in steps if isinstance(node, Division) for x in node.children]
        parts = [node for each in divided for node in nodes(each)]
        parts += [Neg(node.lhs) for node in steps if isinstance(node, CeilDiv)]
        terms, defined = terms_of([*exprs, *steps], term_of)
        self.need(defined)
        overflows = []
        for step, term in zip(steps, terms[len(exprs) :], strict=True):
            if step not in early:
                self.take_to_fit(term, poison)
            elif step in used or step in parts:
                overflows.append(F.all(STRICT, F.no(self.fits(term))))
                self.setting.leaves_out |= not self.is_plainly(self.fits(term))
        return terms[: len(exprs)], F.any(*overflows)
