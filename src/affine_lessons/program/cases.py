"""Reads an op's row of `program/rows.py` over expressions, case by case.

A number here is an expression in the op's operands. Where the row chooses and the facts do not say
which way, it is read once for each way. So `divsi` is `a floordiv b` where `a >= 0` and `b >= 0`
are known, and otherwise a list of cases.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from affine_lessons.expr import OPPOSITES, Expr, FloorDiv, Mod, as_expr
from affine_lessons.kernel import Poly
from affine_lessons.mlir import Op, types
from affine_lessons.program.intervals import interval_of
from affine_lessons.program.refs import Ref
from affine_lessons.program.scope import Definition, Interval, Scope, Test
from affine_lessons.prover import Cases, Clause, compare
from affine_lessons.smt import Numbers

Number = Expr | int
Truth = Test | bool


class Unreadable(Exception):
    """The row does something that polynomials cannot follow, such as `a xor b`."""


class Case(NamedTuple):
    """What a formula gives where the guards hold."""

    guards: tuple[Clause, ...]
    answer: Any


class Reading(Numbers):
    """The rows' numbers, as expressions. A truth is a `Test`, unless the facts decide it."""

    def __init__(self, scope: Scope, op: Op) -> None:
        self.scope, self.op = scope, op
        self._begin([])

    def _begin(self, script: list[bool]) -> None:
        self.script = script  # Which way the first few choices go. The others go False.
        self.taken: dict[Test, bool] = {}
        self.signs: dict[Number, bool] = {}  # Which of the operands read as unsigned are negative.

    def cases(self, formula: Callable[..., Any]) -> list[Case]:
        """Every way through the formula. In the first, each undecided test fails."""
        found: list[Case] = []
        scripts: list[list[bool]] = [[]]
        while scripts:
            self._begin(scripts.pop())
            answer = formula(self, *map(Ref, self.op.operands))
            ways = list(self.taken.values())
            scripts += [[*ways[:k], True] for k in range(len(self.script), len(ways))]
            guards = [clause for test, way in self.taken.items() for clause in test.given(way)]
            found.append(Case(tuple(guards), answer))
        return found

    def choose(self, truth: Truth, a: Any, b: Any) -> Any:
        if isinstance(truth, Test):
            turn = len(self.taken)
            truth = self.taken.setdefault(truth, turn < len(self.script) and self.script[turn])
        return a if truth else b

    # Truths.

    def less(self, a: Number, b: Number) -> Truth:
        truth = self._compare(a, "<", b)
        # Only a sign is worth asking the prover about: it is what makes a division affine.
        asks_sign = type(b) is int and b == 0 and isinstance(truth, Test)
        return False if asks_sign and self.scope.prove(self.form(a)) else truth

    def equal(self, a: Number, b: Number) -> Truth:
        return self._compare(a, "==", b)

    def _compare(self, a: Number, relation: str, b: Number) -> Truth:
        (least, most), (low, high) = self.interval(a), self.interval(b)
        if most < low or least > high - (relation == "<"):
            return relation == "<" and most < low
        if isinstance(a, Ref) and a.value.type == types.BOOL and low == high == 0:
            test = self.scope.test(a.value)
            return test if relation == "<" else self.no(test)
        p, q = self.form(a), self.form(b)
        if (gap := (p - q).number) is not None:
            return gap < 0 if relation == "<" else gap == 0
        why = f"one case of {self.op.result}"
        return Test(compare(p, relation, q, why), compare(p, OPPOSITES[relation], q, why))

    def no(self, truth: Truth) -> Truth:
        return Test(truth.if_false, truth.if_true) if isinstance(truth, Test) else not truth

    def all(self, *truths: Truth) -> Truth:
        tests = [truth for truth in truths if isinstance(truth, Test)]
        if False in truths or len(tests) < 2:
            return False not in truths and (tests[0] if tests else True)
        one_fails = Cases(tuple(t.if_false for t in tests), f"one side decides {self.op.result}")
        return Test(tuple(clause for test in tests for clause in test.if_true), (one_fails,))

    # Numbers.

    def floor(self, a: Number, b: Number) -> Number:
        return a if type(b) is int and b == 1 else FloorDiv(a, b)

    def mod(self, a: Number, b: Number) -> Number:
        return Mod(a, b)

    def least(self, a: Expr, b: Expr) -> Any:
        """The min of the two operands stays a min: that says more than its two cases do."""
        return Definition("min", (a, b)) if a.size == b.size == 1 else super().least(a, b)

    def most(self, a: Expr, b: Expr) -> Any:
        return Definition("max", (a, b)) if a.size == b.size == 1 else super().most(a, b)

    def power(self, exponent: Number, bits: int = 0) -> int:
        low, high = self.interval(exponent)
        if low != high or not 0 <= low < self.scope.bits(self.op.result.type):
            raise Unreadable
        return 1 << low

    def unsigned(self, a: Number, bits: int) -> Number:
        self.signs[a] = self.choose(self.less(a, 0), True, False)
        low, high = self.interval(a)
        signed = low if low == high else a
        return signed + (1 << bits) if self.signs[a] else signed

    def bitwise(self, word: str, a: Expr, b: Expr, bits: int) -> Number:
        if bits == 1:
            return -int(self.choose(self._logic(word, self.less(a, 0), self.less(b, 0)), 1, 0))
        for x, mask in ((a, self.form(b).number), (b, self.form(a).number)):
            if mask is not None and (found := _masked(word, x, mask)) is not None:
                return found
        raise Unreadable

    def _logic(self, word: str, a: Truth, b: Truth) -> Any:
        if word == "xor":
            return self.any(self.all(a, self.no(b)), self.all(self.no(a), b))
        return self.all(a, b) if word == "and" else self.any(a, b)

    def form(self, number: Number) -> Poly:
        if (form := self.scope.form(as_expr(number))) is None:
            raise Unreadable
        return form

    def interval(self, number: Number) -> Interval:
        """Bounds that follow from the operands' types and signs alone."""
        if isinstance(number, Ref):
            if (known := self.scope.value(number.value).number) is not None:
                return known, known
            low, high = types.signed_range(self.scope.bits(number.value.type))
            is_negative = self.signs.get(number)
            return (low, high) if is_negative is None else (low, -1) if is_negative else (0, high)
        if not isinstance(number, Expr | int):
            raise Unreadable
        return interval_of(node := as_expr(number), list(map(self.interval, node.children)))


def _masked(word: str, x: Expr, mask: int) -> Number | None:
    """The few bitwise ops with a constant that are arithmetic in disguise."""
    if word != "and":  # No bit changes; or all are set; or all are flipped, and ~x = -1 - x.
        return x if mask == 0 else None if mask != -1 else -1 if word == "or" else -1 - x
    if mask >= 0 and mask & (mask + 1) == 0:  # The low bits are a remainder: x & 7 = x mod 8.
        return x % (mask + 1)
    if mask < 0 and -mask & ~mask == 0:  # The others are a multiple: x & -8 = (x floordiv 8) * 8.
        return x // -mask * -mask
    return None
