"""Which values are affine: each as an expression over dims and symbols, or the reason why not."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from contextlib import suppress

from affine_lessons.analysis.scope import Scope
from affine_lessons.ir import types
from affine_lessons.ir.dialects import KNOWN, arith
from affine_lessons.ir.expr import (
    CeilDiv,
    Const,
    Division,
    Expr,
    FloorDiv,
    Mod,
    Mul,
    nodes,
    substitute,
)
from affine_lessons.ir.ops import Op, Value, applied_maps
from affine_lessons.ir.refs import Ref, over_values
from affine_lessons.ir.roles import SCOPES, Role
from affine_lessons.passes.driver.binding import values_in
from affine_lessons.passes.result import Refusal
from affine_lessons.proof.poly import Poly
from affine_lessons.search.terms import collect

LARGEST_FORM = 200  # Nodes.
MOST_RESULTS = 16  # Of one min or max.
LONGEST_HOIST = 24  # Ops that are copied out of a loop to make one symbol.


class AffineForms:
    """Fed each op in order. A variable of a form is a dim, a symbol, or can be made a symbol."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.singles: dict[Value, Expr] = {}
        self.unsigned: dict[Value, Expr] = {}  # The same for a value read as unsigned.
        self.extremes: dict[Value, tuple[str, list[Expr]]] = {}  # The min or max of several.
        self.obstacles: dict[Value, str] = {}
        self.hoist_cost: dict[Value, int] = {}  # For values that are fixed: 0 at the top level.

    def single(self, value: Value) -> Expr:
        if value in self.singles:
            return self.singles[value]
        if self.scope.roles[value] in (Role.SYMBOL, Role.DIM) or self.is_fixed(value):
            return Ref(value)
        raise Refusal(self.obstacles.get(value) or f"{value} {self._origin(value)}")

    def is_fixed(self, value: Value) -> bool:
        """Can this integer be had, as an index, at the top level of the function?"""
        return value in self.hoist_cost and 0 < self.scope.bits(value.type) <= self.scope.index_bits

    def _origin(self, value: Value) -> str:
        if value.type == types.INDEX:
            return f"is neither a dim nor a symbol: it {self.scope.roles.reason(value)}"
        if self.scope.bits(value.type) > self.scope.index_bits:
            return f"is {value.type}, which is wider than index"
        producer = self.scope.producers.get(value)
        origin = producer.name if producer else "a loop"
        return f"may change while the loops run: it comes from {origin}"

    def bound(self, value: Value, kind: str) -> list[Expr]:
        """Expressions whose "min" or "max" is the value."""
        found, exprs = self.extremes.get(value, (None, []))
        return exprs if found == kind else [self.single(value)]

    def has_dim(self, *exprs: Expr) -> bool:
        return any(self.scope.roles[value] is Role.DIM for value in values_in(*exprs))

    def learn(self, op: Op) -> None:
        self._note_fixed(op)
        if len(op.results) != 1 or not types.width(op.result.type) or op.result in self.singles:
            return
        try:
            kind, exprs = self._definition(op)
            if len(exprs) == 1:
                self._note_extreme(op.result, exprs, ("min", "max"))
                self.singles[op.result] = self._composed(op.result, exprs[0])
            elif exprs:
                self.extremes[op.result] = kind, self._spread(op.result, exprs, kind)
                raise Refusal(f"{op.result} is a {kind}, which only {_PLACE[kind]} bound can be")
        except Refusal as refusal:
            self.obstacles[op.result] = str(refusal)

    def _note_fixed(self, op: Op) -> None:
        parents = self.scope.parents
        if not parents or parents[-1].name in SCOPES:
            self.hoist_cost.update(dict.fromkeys(op.results, 0))
        elif any(parent.name not in KNOWN for parent in parents):
            return  # An unknown op may not let its regions see outside.
        elif op.name.startswith("arith.") and self.scope.roles.cannot_fail(op):
            cost = 1 + sum(self.hoist_cost.get(value, LONGEST_HOIST) for value in op.operands)
            if cost <= LONGEST_HOIST:
                self.hoist_cost[op.result] = cost

    def _definition(self, op: Op) -> tuple[str, list[Expr]]:
        """The op's result over its operands: one expression, or the min or max of several."""
        number, name = self.scope.value(op.result).number, op.name.partition(".")[2]
        is_constant = all(isinstance(self.singles.get(value), Const) for value in op.operands)
        if number is not None and is_constant and Const(number).is_writable:
            return "", [Const(number)]
        if op.name in ("affine.apply", "affine.min", "affine.max"):
            return name, over_values(applied_maps(op)[0])
        if op.name in ("arith.minsi", "arith.maxsi"):
            return name[:3], list(map(Ref, op.operands))
        if op.name == "arith.select" and op.result.type != types.BOOL:
            return self._selected(op)
        if op.name in ("arith.index_castui", "arith.extui") and op.operands[0] in self.unsigned:
            is_wider = self.scope.bits(op.result.type) > self.scope.bits(op.operands[0].type)
            return "", [self.unsigned[op.operands[0]]] * is_wider
        if op.result in self.scope.exact:
            return "", [self._arithmetic(op, name)]
        if op.name in arith.DIVISIONS:
            a, b = op.operands
            signs = f"{b} > 0" if name in ("floordivsi", "ceildivsi") else f"{a} >= 0 and {b} > 0"
            twin = "mod" if "rem" in name else "ceildiv" if "ceil" in name else "floordiv"
            raise Refusal(
                f"{op.result} is a {name}, which is {twin} only if {signs}; that is not proved"
            )
        if (
            name in ("addi", "subi", "muli")
            or op.name in arith.CASTS
            and types.width(op.operands[0].type)
        ):
            for operand in op.operands:
                self.single(operand)
            raise Refusal(
                f"{op.result} may wrap round in {op.result.type}, or is too large to follow"
            )
        return "", []

    def _arithmetic(self, op: Op, name: str) -> Expr:
        a, b = Ref(op.operands[0]), Ref(op.operands[-1])
        number = self.scope.value(b.value).number or 0
        if op.name in arith.CASTS:
            return a
        if name in ("addi", "subi", "muli"):
            return a + b if name == "addi" else a - b if name == "subi" else a * b
        if name.startswith("sh"):
            return a * (1 << number) if name == "shli" else a // (1 << number)
        if name == "andi":
            return a % (number + 1) if number > 0 else a // -number * -number
        return Mod(a, b) if "rem" in name else CeilDiv(a, b) if "ceil" in name else FloorDiv(a, b)

    def _selected(self, op: Op) -> tuple[str, list[Expr]]:
        """A select may spell a min, a max, or a lowered affine division. Guess, then prove."""
        scope, (condition, *choices) = self.scope, op.operands
        me, test = scope.value(op.result), scope.producers.get(condition)
        if test is None or test.name != "arith.cmpi":
            return "", []
        for division in self._divisions_behind(choices):
            dividend, divisor = map(Ref, division.operands)
            tested = Ref(test.operands[0])
            for guess in (
                Mod(dividend, divisor),
                FloorDiv(tested, divisor),
                CeilDiv(tested, divisor),
            ):
                form = scope.form(guess) if scope.prove(scope.value(divisor.value) - 1) else None
                if form is not None and scope.prove(me - form) and scope.prove(form - me):
                    return "", [guess]
        for kind, sign in (("min", 1), ("max", -1)):
            if all(scope.prove((scope.value(choice) - me) * sign) for choice in choices):
                return kind, list(map(Ref, choices))
        return "", []

    def _divisions_behind(self, values: Sequence[Value]) -> list[Op]:
        ops = [self.scope.producers[value] for value in values if value in self.scope.producers]
        behind = [self.scope.producers.get(value) for op in ops for value in op.operands]
        return [
            op
            for op in dict.fromkeys(ops + behind)
            if op and op.name in ("arith.divsi", "arith.remsi")
        ]

    def _composed(self, value: Value, expr: Expr, chosen: dict[Value, Expr] | None = None) -> Expr:
        chosen = chosen or {}
        full = substitute(expr, {Ref(v): chosen.get(v) or self.single(v) for v in values_in(expr)})
        if full.size > LARGEST_FORM:
            raise Refusal(f"{value} is computed by an expression of more than {LARGEST_FORM} nodes")
        for node in nodes(full):
            if isinstance(node, Mul) and self.has_dim(node.lhs) and self.has_dim(node.rhs):
                raise Refusal(f"{value} multiplies two things that vary: {node}")
            if isinstance(node, Division) and self.has_dim(node.rhs):
                raise Refusal(f"{value} divides by something that varies: {node.rhs}")
        return full

    def _note_extreme(self, value: Value, exprs: list[Expr], kinds: Sequence[str]) -> None:
        """i + min(a, b) is min(i + a, i + b), and i - min(a, b) is max(i - a, i - b)."""
        for kind in kinds if any(v in self.extremes for v in values_in(*exprs)) else ():
            with suppress(Refusal):
                if len(spread := self._spread(value, exprs, kind)) > 1:
                    self.extremes[value] = kind, spread

    def _spread(self, value: Value, exprs: list[Expr], kind: str) -> list[Expr]:
        spread: list[Expr] = []
        for expr in exprs:
            inner = {v: self.extremes[v][1] for v in values_in(expr) if self._agrees(expr, v, kind)}
            for choice in itertools.product(*inner.values()):
                spread.append(self._composed(value, expr, dict(zip(inner, choice, strict=True))))
                if len(spread) > MOST_RESULTS:
                    raise Refusal(f"{value} is the {kind} of more than {MOST_RESULTS} results")
        return list(dict.fromkeys(spread))

    def _agrees(self, expr: Expr, operand: Value, kind: str) -> bool:
        """Is `expr` linear in this min or max, with the sign that makes the whole a `kind`?"""
        if operand not in self.extremes:
            return False
        terms = collect(expr)
        slope = terms.terms.get((Ref(operand),), 0)
        others = [
            atom
            for atom in (terms - Poly.of(Ref(operand)) * slope).atoms()
            if isinstance(atom, Expr)
        ]
        is_linear = slope != 0 and operand not in values_in(*others)
        return is_linear and (slope > 0) == (self.extremes[operand][0] == kind)


_PLACE = {"min": "an upper", "max": "a lower"}
