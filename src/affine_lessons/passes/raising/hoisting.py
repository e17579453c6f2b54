"""Makes symbols of values that are fixed but not valid as they stand, such as an i32 argument."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache

from affine_lessons.expr import Const, Expr, Undefined, nodes, substitute
from affine_lessons.kernel import REMEMBERED, Poly
from affine_lessons.mlir import SCOPES, Applied, Op, Role, Value, types
from affine_lessons.passes.raising.forms import AffineForms
from affine_lessons.passes.rewriting import Answer, OpList, Site, bind, stem, values_in
from affine_lessons.program import Ref, computed, feeding
from affine_lessons.prover import Fact
from affine_lessons.simplifier import Context, Refusal, plain_names, require_proved, simplify_expr


def _tidy(expr: Expr) -> Expr:
    """A program's bounds and subscripts come in a few shapes, so simplify each shape once."""
    if not expr.cost:
        return expr
    names = plain_names(expr)
    tidy = _tidy_shape(substitute(expr, names))
    return substitute(tidy, {new: old for old, new in names.items()})


@lru_cache(REMEMBERED)
def _tidy_shape(expr: Expr) -> Expr:
    tidy, steps = simplify_expr(expr, Context())
    with suppress(Refusal):
        require_proved(steps)
        return tidy
    return expr


class Hoister:
    """Binds the maps of one op. New ops wait until `commit`, so a refusal leaves nothing behind."""

    def __init__(self, at: Site, observed: Sequence[Value]) -> None:
        self.observed = observed  # The op is undefined if one of these is poison.
        self.at, self.scope, self.new = at, at.scope, OpList(at.names, at.subject.ir)
        self.forms: AffineForms = at.analysis
        top_level = [
            b for op, b in zip(at.scope.parents, at.scope.blocks, strict=True) if op.name in SCOPES
        ]
        self.made = self.forms.hoisted.setdefault(top_level[-1] if top_level else None, {})
        self.waiting: dict[tuple[str, Value], Value] = {}

    def commit(self, *ops: Op) -> Answer:
        """Put these in the op's place. They have its results."""
        self.made.update(self.waiting)
        self.at.hoisted += self.new.ops
        for op in ops:
            self.at.add(op)
        return self.at.subject.results

    def bind(
        self, exprs: Sequence[Expr], over: Expr | None = None, may_wrap: bool = False
    ) -> Applied:
        """A map for these forms, tidied, and each divided by `over` and rounded up.

        That division stays even if it would cancel: it records that the divisor is positive.
        A result `may_wrap` if the value that it stands for is the same after wrapping.
        """
        tidy = [self._tidied(expr, may_wrap) for expr in exprs]
        if over is not None:
            tidy = [expr.ceildiv(self._tidied(over, False)) for expr in tidy]
        swap = {Ref(v): Ref(new) for v in values_in(*tidy) if (new := self._operand(v)) is not v}
        exprs = [substitute(expr, swap) for expr in tidy] if swap else tidy
        applied = bind(exprs, "affine.for", self.scope.roles)
        if applied is None:
            raise Refusal(f"MLIR has no affine map for {', '.join(map(str, tidy))}")
        return applied

    def _tidied(self, expr: Expr, may_wrap: bool) -> Expr:
        if isinstance(expr, Ref):
            return expr
        spans, (_, *parts) = self.forms.spans, computed([expr])
        for part in filter(spans.may_overflow, parts if may_wrap else [expr, *parts]):
            if self._is_too_large(part):
                raise Refusal(f"{part} may not fit index, and an affine map would compute it")
        try:
            tidy = _tidy(expr)
        except Undefined as error:
            raise Refusal(error.message) from None
        # A dividend that may wrap must stay whole, so that the map overflows wherever it wrapped.
        is_fragile = any(part in self.forms.wrapping for part in parts)
        return expr if is_fragile or spans.any_overflows(computed([tidy])[1:], parts) else tidy

    def _is_too_large(self, part: Expr) -> bool:
        spans, sound = self.forms.spans, self._sound
        if not spans.may_overflow(substitute(part, sound)):
            return False
        used = [sound[x] for x in nodes(part) if x in sound and spans.may_overflow(x)]
        fitting = [ref for ref in used if not spans.may_overflow(ref)]  # An i128 need not.
        return spans.any_overflows([part], fitting)

    @cached_property
    def _sound(self) -> dict[Expr, Ref]:
        """The forms of the values that the op depends on. Any other `nsw` may well be broken."""
        forms, values = self.forms.singles, feeding(self.scope, list(self.observed))
        exact = [v for v in values if v in forms and forms[v] not in self.forms.wrapping]
        return {forms[value]: Ref(value) for value in exact if forms[value].children}

    def unsigned(self, value: Value) -> Expr:
        """A form for the value as an unsigned loop reads it."""
        bits, signed = self.scope.bits(value.type), self.scope.value(value)
        if bits >= self.scope.index_bits:
            raise Refusal(f"the loop is unsigned, and {value} or another bound may not fit index")
        if signed.number is not None:
            return Const(signed.number % 2**bits)
        if value in self.forms.unsigned or self.scope.prove(signed):
            return self.forms.unsigned.get(value) or self.forms.single(value)
        if not self.forms.is_fixed(value):
            raise Refusal(f"the loop is unsigned, and {value} varies and may look negative")
        cast = self._once("arith.index_castui", value)
        me, why = Poly.of(Ref(cast)), f"the range of unsigned {value.type}"
        if cast not in self.scope.polys:
            self.forms.spans.note(cast, (0, 2**bits - 1))
            self.scope.describe(cast, [Fact(me, why), Fact(-me + (2**bits - 1), why)])
        return Ref(cast)

    def _operand(self, value: Value) -> Value:
        if self.scope.roles[value] in (Role.SYMBOL, Role.DIM) and value.type == types.INDEX:
            return value
        result = (
            self._copy(value)
            if value.type == types.INDEX
            else self._once("arith.index_cast", value)
        )
        self.scope.polys[result] = self.scope.value(value)
        return result

    def _copy(self, value: Value) -> Value:
        return self._once("copy", value) if self.forms.cost(value) else value

    def _once(self, kind: str, value: Value) -> Value:
        """A top-level cast or copy of the value, shared by all who ask."""
        if found := self.made.get((kind, value)) or self.waiting.get((kind, value)):
            return found
        if kind == "copy":
            producer = self.scope.producers[value]
            result = self.new.names.fresh(stem(value), value.type)
            operands = tuple(map(self._copy, producer.operands))
            self.new.ops.append(replace(producer, operands=operands, results=(result,)))
        else:
            result = self.new.names.fresh(f"{stem(value)}_index", types.INDEX)
            self.new.add(kind, result, self._copy(value))
        self.scope.roles.define(self.new.ops[-1], None)
        self.waiting[kind, value] = result
        return result
