"""How large a value can get while the program's `index` inputs fit in 32 bits.

On such inputs a map that a pass writes must not overflow. Its arithmetic is not the program's own:
a raised `a < b` computes `b - a - 1`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from affine_lessons.expr import Division, Expr, Mul, fold, nodes, variables
from affine_lessons.mlir import KNOWN, Module, Op, Value, types
from affine_lessons.program.cases import Interval, interval_of
from affine_lessons.program.inputs import SMALL_BITS, index_inputs
from affine_lessons.program.refs import Ref
from affine_lessons.program.rows import row_of
from affine_lessons.program.scope import Scope
from affine_lessons.program.walking import Analysis
from affine_lessons.prover import Fact


def computed(exprs: Iterable[Expr]) -> list[Expr]:
    """What must fit `index` for a map not to overflow: its results, dividends and divisors."""
    exprs = list(exprs)
    divisions = [n for e in exprs if e.cost >= Division.price for n in nodes(e)]
    return exprs + [part for n in divisions if isinstance(n, Division) for part in n.children]


class Spans(Analysis):
    def __init__(self, module: Module, scope: Scope) -> None:
        super().__init__(module, scope)
        self.known: dict[Expr, Interval] = {}

    @cached_property
    def inputs(self) -> set[Value]:
        called = {op.attributes["callee"].strip('"') for op in self.module.walk("func.call")}
        functions = self.module.walk("func.func")
        entries = [op for op in functions if op.attributes["name"].strip('"') not in called]
        return index_inputs(self.module.walk(), {v for op in entries for v in op.block_arguments})

    def of(self, expr: Expr) -> Interval:
        if expr in self.known or not expr.children:
            return self._combine(expr, [])
        return fold(expr, self._combine, lambda node: () if node in self.known else node.children)

    def _combine(self, node: Expr, parts: list[Interval]) -> Interval:
        if node in self.known:
            return self.known[node]
        if isinstance(node, Ref):
            return self._unexplained(node.value)
        is_product = isinstance(node, Mul) and all(low != high for low, high in parts)
        # The user's word that nothing overflows is taken to mean that products stay modest.
        return _hull(parts) if is_product and self.scope.no_overflow else interval_of(node, parts)

    def _unexplained(self, value: Value) -> Interval:
        """An input is small. What a loop carries, or a callee is handed, need not be."""
        bits = self.scope.bits(value.type) or self.scope.index_bits
        if value.type == types.INDEX and self.scope.no_overflow:
            return types.signed_range(bits // 2)
        is_input = value.type == types.INDEX and value in self.inputs
        return types.signed_range(min(bits, SMALL_BITS) if is_input else bits)

    def note(self, value: Value, span: Interval) -> None:
        low, high = types.signed_range(self.scope.bits(value.type))
        fits = low <= span[0] <= span[1] <= high
        self.known[Ref(value)] = span if fits else (low, high)

    def enter(self, op: Op) -> None:
        """A counter lies between its bounds."""
        if not (loop := self.scope.loop(op)):
            return
        for counter, lowers, uppers, _ in loop.axes:
            least, most = max(self.of(e)[0] for e in lowers), min(self.of(e)[1] for e in uppers)
            if loop.is_unsigned and min(least, self.of(uppers[0])[0]) < 0:
                least, most = types.signed_range(self.scope.bits(counter.type))
            if Ref(counter) not in self.known:
                self.note(counter, (least, max(least, most)))

    def learn(self, op: Op) -> None:
        for value in op.results:
            is_new = self.scope.bits(value.type) and Ref(value) not in self.known
            if is_new and (span := self._of_result(op, value)):
                self.note(value, span)

    def _of_result(self, op: Op, value: Value) -> Interval | None:
        scope = self.scope
        if (found := scope.definitions.get(value)) and not found.only_if:
            return _hull(list(map(self.of, found.exprs)))
        if value in scope.unwrapped:
            return self.of(scope.unwrapped[value])
        if row := row_of(op, scope.index_bits):
            operands = [self.of(Ref(each)) for each in op.operands]
            if op.name.endswith(("ui", "u")) and min(operands)[0] < 0 or row.overflows:
                return types.signed_range(scope.bits(value.type))
            # A quotient, a remainder or a bitwise op takes at most one bit more than its operands.
            return types.signed_range(max(map(abs, _hull(operands))).bit_length() + 1)
        if op.regions and op.name in KNOWN:
            ends = [block.ops[-1] for region in op.regions for block in region]
            sources = [v for each in (op, *ends) for v in each.operands if v.type == value.type]
            spans = [self.of(Ref(each)) for each in sources]
            return _hull(spans if op.name.endswith(".if") else [*spans, self._unexplained(value)])
        return None

    def overflowing(self, parts: Iterable[Expr], fitting: Iterable[Expr] = ()) -> Expr | None:
        """One of these that may not fit `index` on small inputs, although those others do."""
        scope, (low, high) = self.scope, types.signed_range(self.scope.index_bits)
        doubtful = [e for e in parts if (span := self.of(e))[0] < low or span[1] > high]
        safe = {scope.form(each): each for each in (fitting if doubtful else ())}
        for part in doubtful:
            if (form := scope.form(part)) is None:
                return part
            if form not in safe:
                known = dict.fromkeys([*safe.values(), *variables(part)])
                given = [fact for each in known for fact in self._facts(each)]
                if not scope.always_fits(form, types.INDEX, given):
                    return part
        return None

    def _facts(self, fitting: Expr) -> list[Fact]:
        if (form := self.scope.form(fitting)) is None:
            return []
        if not isinstance(fitting, Ref):
            return self.scope.fits(form, types.INDEX)
        (low, high), why = self.of(fitting), "the inputs are small"
        return [Fact(form - low, why), Fact(-form + high, why)]


def _hull(spans: Sequence[Interval]) -> Interval:
    return min(low for low, _ in spans), max(high for _, high in spans)
