"""Bounds on a value, from its type and from what it is computed of. They need no prover.

Like all facts about a value, they hold where it is not poison.
"""

from __future__ import annotations

from collections.abc import Sequence

from affine_lessons.expr import Add, Const, Expr, FloorDiv, Max, Min, Mod, Mul, Neg, Sub, fold
from affine_lessons.mlir import KNOWN, Op, Value, types
from affine_lessons.program.refs import Ref
from affine_lessons.program.rows import row_of, word_of
from affine_lessons.program.scope import Interval, Scope


def interval_of(node: Expr, parts: list[Interval]) -> Interval:
    """Bounds on a constant or an operator, from those on its operands."""
    if isinstance(node, Const):
        return node.value, node.value
    (low, high), (least, most) = parts[0], parts[-1]
    if isinstance(node, Neg):
        return -high, -low
    if isinstance(node, Add | Sub):
        return (low + least, high + most) if type(node) is Add else (low - most, high - least)
    if isinstance(node, Min | Max):
        pick = min if isinstance(node, Min) else max
        return pick(low, least), pick(high, most)
    if isinstance(node, Mod):
        return 0, min(most - 1, high) if low >= 0 else most - 1
    corners = [(x, y) for x in (low, high) for y in (least, most)]
    if isinstance(node, Mul):
        values = [x * y for x, y in corners]
    else:
        sign = 1 if isinstance(node, FloorDiv) else -1
        values = [sign * (sign * x // max(y, 1)) for x, y in corners]
    return min(values), max(values)


def hull(intervals: Sequence[Interval]) -> Interval:
    lows, highs = zip(*intervals, strict=True)
    return min(lows), max(highs)


class Intervals:
    """Works out a value's bounds when they are first asked for, and keeps them in `known`."""

    def __init__(self, scope: Scope, known: dict[Expr, Interval]) -> None:
        self.scope, self.known = scope, known

    def of(self, expr: Expr) -> Interval:
        return self.known.get(expr) or fold(expr, self._combine, self._parts)

    def note(self, value: Value, found: Interval) -> Interval:
        """What may pass an end of its type may be anything."""
        low, high = self._of_type(value)
        fits = low <= found[0] <= found[1] <= high
        self.known[Ref(value)] = found if fits else (low, high)
        return self.known[Ref(value)]

    def of_operator(self, node: Expr, parts: list[Interval]) -> Interval:
        return interval_of(node, parts)

    def unexplained(self, value: Value) -> Interval:
        """For a value that is computed of nothing that we can see."""
        return self._of_type(value)

    def _of_type(self, value: Value) -> Interval:
        return types.signed_range(self.scope.bits(value.type) or self.scope.index_bits)

    def _parts(self, node: Expr) -> Sequence[Expr]:
        if not isinstance(node, Ref) or node in self.known:
            return node.children
        sources = self._sources(node.value)
        # This stands meanwhile, since values may go round in a circle inside an unknown op.
        self.known[node] = self._of_type(node.value) if sources else self.unexplained(node.value)
        return sources

    def _sources(self, value: Value) -> Sequence[Expr]:
        scope, op = self.scope, self.scope.producers.get(value)
        if value in scope.axes:
            return *scope.axes[value].lowers, *scope.axes[value].uppers
        if (found := scope.definitions.get(value)) and not found.only_if:
            return found.exprs
        if value in scope.unwrapped:
            return [scope.unwrapped[value]]
        if op and op.regions and op.name in KNOWN:
            ends = [block.ops[-1] for region in op.regions for block in region]
            return [Ref(v) for each in (op, *ends) for v in each.operands if v.type == value.type]
        return list(map(Ref, op.operands)) if op and row_of(op) else ()

    def _combine(self, node: Expr, parts: list[Interval]) -> Interval:
        if not isinstance(node, Ref):
            return self.of_operator(node, parts)
        return self.note(node.value, self._from(node.value, parts)) if parts else self.known[node]

    def _from(self, value: Value, parts: list[Interval]) -> Interval:
        """The value's bounds, given those of its sources."""
        scope = self.scope
        if axis := scope.axes.get(value):  # A counter lies between its bounds.
            count = len(axis.lowers)
            least, most = max(low for low, _ in parts[:count]), min(x for _, x in parts[count:])
            return least, max(least, most)
        found = scope.definitions.get(value)
        if (found and not found.only_if) or value in scope.unwrapped:
            return hull(parts)
        return self._of_result(scope.producers[value], value, parts)

    def _of_result(self, op: Op, value: Value, parts: list[Interval]) -> Interval:
        if op.regions:
            return hull(parts if op.name.endswith(".if") else [*parts, self.unexplained(value)])
        word, row, (least, most) = word_of(op), row_of(op), hull(parts)
        if not word or not row or row.overflows or (word.endswith("ui") and least < 0):
            return self._of_type(value)
        if row.undefined:  # No quotient or remainder is further from 0 than the dividend.
            return -max(map(abs, parts[0])), max(map(abs, parts[0]))
        # A bitwise op, a cast or a choice needs no more bits than its operands do.
        return types.signed_range(max(-least, most).bit_length() + 1)
