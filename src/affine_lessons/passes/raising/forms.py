"""Which values are affine: each as an expression over dims and symbols, or the reason why not."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from contextlib import suppress

from affine_lessons.expr import (
    CeilDiv,
    Const,
    Division,
    Expr,
    FloorDiv,
    Mod,
    Mul,
    divisors,
    nodes,
    substitute,
)
from affine_lessons.kernel import Poly
from affine_lessons.mlir import KNOWN, Block, Module, Op, Role, Value, types
from affine_lessons.passes.rewriting import values_in
from affine_lessons.program import (
    MOST_RESULTS,
    Analysis,
    Poisoning,
    Ref,
    Scope,
    Spans,
    computed,
    row_of,
    word_of,
)
from affine_lessons.prover import Fact, collect
from affine_lessons.simplifier import Refusal

LARGEST_FORM = 200  # Nodes.
LONGEST_HOIST = 24  # Ops that are copied out of a loop to make one symbol.


class AffineForms(Analysis):
    """A variable of a form is a dim, a symbol, or can be made a symbol."""

    def __init__(self, module: Module, scope: Scope) -> None:
        super().__init__(module, scope)
        self.spans, self.poisoning = Spans(module, scope), Poisoning(module, scope)
        # For each top level: the casts and copies that were put there, by kind and by value.
        self.hoisted: dict[Block | None, dict[tuple[str, Value], Value]] = {}
        self.singles: dict[Value, Expr] = {}
        self.unsigned: dict[Value, Expr] = {}  # The same for a value read as unsigned.
        self.extremes: dict[Value, tuple[str, list[Expr]]] = {}  # The min or max of several.
        # Forms that are their values only where they fit `index`, since an op in them may wrap.
        self.wrapping: dict[Expr, Value] = {}
        self.obstacles: dict[Value, str] = {}
        self.hoist_cost: dict[Value, int] = {}  # For values that are fixed, below the top level.

    def single(self, value: Value) -> Expr:
        if value in self.singles:
            return self.singles[value]
        if self.scope.roles[value] in (Role.SYMBOL, Role.DIM) or self.is_fixed(value):
            return Ref(value)
        raise Refusal(self.obstacles.get(value) or f"{value} {self._origin(value)}")

    def require_exact(self, form: Expr) -> None:
        if form in self.wrapping:
            raise Refusal(f"{self.wrapping[form]} may wrap round in index")

    def is_fixed(self, value: Value) -> bool:
        """Can this integer be had, as an index, at the top level of the function?"""
        return (
            self.cost(value) < LONGEST_HOIST
            and 0 < self.scope.bits(value.type) <= self.scope.index_bits
        )

    def cost(self, value: Value) -> int:
        """How many ops must be copied to the top level for this value to be had there."""
        return (
            0 if value in self.scope.roles.top_level else self.hoist_cost.get(value, LONGEST_HOIST)
        )

    def _origin(self, value: Value) -> str:
        if value.type == types.INDEX:
            return f"is neither a dim nor a symbol: it {self.scope.roles.reason(value)}"
        if self.scope.bits(value.type) > self.scope.index_bits:
            return f"is {value.type}, which is wider than index"
        producer = self.scope.producers.get(value)
        origin = producer.name if producer else "a loop"
        return f"may change while the loops run: it comes from {origin}"

    def bound(self, limit: Expr, kind: str = "") -> list[Expr]:
        """Expressions whose "min" or "max" is this value or constant. With no kind, just one."""
        if not isinstance(limit, Ref):
            return [limit]
        found, exprs = self.extremes.get(limit.value, (None, []))
        return exprs if found == kind else [self.single(limit.value)]

    def has_dim(self, *exprs: Expr) -> bool:
        return any(self.scope.roles[value] is Role.DIM for value in values_in(*exprs))

    def learn(self, op: Op) -> None:
        self._note_fixed(op)
        for value in op.results:
            if self.scope.bits(value.type) and value not in self.singles:
                try:
                    self._learn(value, *self._definition(op, value))
                except Refusal as refusal:
                    self.obstacles[value] = str(refusal)

    def _learn(self, value: Value, kind: str, exprs: Sequence[Expr]) -> None:
        if len(exprs) == 1 and isinstance(exprs[0], Const):
            self.singles[value] = exprs[0]
        elif len(exprs) == 1:
            self._note_extreme(value, exprs, ("min", "max"))
            self.singles[value] = self._composed(value, exprs[0])
        elif exprs:
            self.extremes[value] = kind, self._spread(value, exprs, kind)
            raise Refusal(f"{value} is a {kind}, which only {_PLACE[kind]} bound can be")

    def _note_fixed(self, op: Op) -> None:
        is_arithmetic = op.name.startswith("arith.") or word_of(op)
        cost = 1 + sum(map(self.cost, op.operands)) if is_arithmetic else LONGEST_HOIST
        if cost >= LONGEST_HOIST or not self.scope.cannot_fail(op):
            return
        # An unknown op may not let its regions see outside.
        if all(parent.name in KNOWN for parent in self.scope.parents):
            self.hoist_cost[op.result] = cost

    def _definition(self, op: Op, value: Value) -> tuple[str, Sequence[Expr]]:
        """The value over the op's operands: one expression, or the min or max of several."""
        scope, word = self.scope, word_of(op)
        number, found = scope.value(value).number, scope.definitions.get(value)
        if number is not None and self._are_constants(op.operands) and Const(number).is_writable:
            return "is", [Const(number)]
        if word in ("index_castui", "extui") and op.operands[0] in self.unsigned:
            is_wider = scope.bits(value.type) > scope.bits(op.operands[0].type)
            return "is", [self.unsigned[op.operands[0]]] if is_wider else []
        if found and not found.only_if:
            return found.kind, found.exprs
        if found:
            signs = " and ".join(str(each) for each in found.only_if if isinstance(each, Fact))
            raise Refusal(
                f"{value} is a {word}, which is {found.exprs[0]} only if {signs}; "
                "that is not proved"
            )
        if value in scope.unwrapped and not self._can_be_symbol(value):
            return "is", [scope.unwrapped[value]]
        if word == "select" and value.type != types.BOOL:
            return self._selected(op)
        if (row := row_of(op, scope.index_bits)) and not row.stays_in_range:
            for operand in op.operands:
                self.single(operand)
            raise Refusal(f"{value} may wrap round in {value.type}, or is too large to follow")
        return "is", []

    def _can_be_symbol(self, value: Value) -> bool:
        return self.scope.roles[value] is Role.SYMBOL or self.is_fixed(value)

    def _are_constants(self, values: Sequence[Value]) -> bool:
        return all(isinstance(self.singles.get(each), Const) for each in values)

    def _selected(self, op: Op) -> tuple[str, list[Expr]]:
        """A select may spell a min, a max, or a lowered affine division. Guess, then prove."""
        scope, (condition, *choices) = self.scope, op.operands
        me, test = scope.value(op.result), scope.producers.get(condition)
        if test is None or word_of(test) != "cmpi":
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
                    return "", self._unless_poison([guess], condition)
        for kind, sign in (("min", 1), ("max", -1)):
            if all(scope.prove((scope.value(choice) - me) * sign) for choice in choices):
                return kind, self._unless_poison(list(map(Ref, choices)), condition)
        return "", []

    def _unless_poison(self, exprs: list[Expr], condition: Value) -> list[Expr]:
        """A select survives poison in what it does not choose. A map does not."""
        for value in values_in(*exprs):
            if source := self.poisoning.source(value, [condition]):
                raise Refusal(f"{value} may be poison, from {source.name}, where it is not chosen")
        return exprs

    def _divisions_behind(self, values: Sequence[Value]) -> list[Op]:
        ops = [self.scope.producers[value] for value in values if value in self.scope.producers]
        behind = [self.scope.producers.get(value) for op in ops for value in op.operands]
        return [
            op for op in dict.fromkeys(ops + behind) if op and word_of(op) in ("divsi", "remsi")
        ]

    def _composed(self, value: Value, expr: Expr, chosen: dict[Value, Expr] | None = None) -> Expr:
        chosen = chosen or {}
        operands = {Ref(v): chosen.get(v) or self.single(v) for v in values_in(expr)}
        full = substitute(expr, operands)
        if full.size > LARGEST_FORM:
            raise Refusal(f"{value} is computed by an expression of more than {LARGEST_FORM} nodes")
        for node in nodes(full) if expr.cost else ():
            if not isinstance(node, Mul | Division) or isinstance(node.rhs, Const):
                continue
            if isinstance(node, Mul) and self.has_dim(node.lhs) and self.has_dim(node.rhs):
                raise Refusal(f"{value} multiplies two things that vary: {node}")
            if isinstance(node, Division) and self.has_dim(node.rhs):
                raise Refusal(f"{value} divides by something that varies: {node.rhs}")
        is_polynomial = not divisors(expr) and value.type == types.INDEX
        parts = computed([full])[1:] if self.wrapping else []
        # A sum or a product passes a wrap on. As a dividend or a divisor, a form is known to fit.
        wrapped = [
            form for form in operands.values() if form in self.wrapping and form not in parts
        ]
        if wrapped and (not is_polynomial or (chosen and expr.children)):
            self.require_exact(wrapped[0])
        if wrapped or value in self.scope.unwrapped:
            self.wrapping.setdefault(full, value)
        return full

    def _note_extreme(self, value: Value, exprs: Sequence[Expr], kinds: Sequence[str]) -> None:
        """i + min(a, b) is min(i + a, i + b), and i - min(a, b) is max(i - a, i - b)."""
        for kind in kinds if any(v in self.extremes for v in values_in(*exprs)) else ():
            with suppress(Refusal):
                if len(spread := self._spread(value, exprs, kind)) > 1:
                    self.extremes[value] = kind, spread

    def _spread(self, value: Value, exprs: Sequence[Expr], kind: str) -> list[Expr]:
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
