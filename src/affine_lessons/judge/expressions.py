"""Judges two expressions, maps or sets. It trusts evaluation, the kernel and z3, and no search."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from affine_lessons.expr import (
    AffineMap,
    Assume,
    Condition,
    Const,
    Error,
    Expr,
    IntegerSet,
    Undefined,
    Var,
    as_function,
    conditions_on,
    contains,
    inputs_of,
    nodes,
    relate,
    results_of,
    substitute,
    variables,
)
from affine_lessons.judge.inputs import points, satisfied
from affine_lessons.judge.shrinking import shrink_point
from affine_lessons.judge.verdict import Counterexample, Verdict
from affine_lessons.kernel import Statement, Theorem, TooLarge, negation
from affine_lessons.progress import seconds_left
from affine_lessons.proofs import WORK, Checked, example, find, samples, written
from affine_lessons.smt import F, is_inside, solve, terms_of, truth_of, variable

FAR_BITS = 40  # Of the largest random input.
FAR_ENOUGH = 200  # A counterexample this near to the origin is not worth moving nearer.
LARGEST_TO_STEER = 300  # Nodes.
STEERED_STARTS = 1_500
# Points tried before any proof; when every proof has failed; and the same without z3.
FIRST_POINTS, LAST_POINTS, LAST_POINTS_QUICK = 300, 10_000, 1_000
FEWEST_POINTS = 20
MOST_EVALUATED = 3_000_000  # Nodes times points. A large expression is tried on fewer.
DEAR_BITS = 20_000  # Of a product of constants, for a point to cost twice as much.
QUICK_WORK = WORK // 10  # For the first try at a proof, which comes before the search for a fault.
SAMPLE_STARTS = 100  # To find one input that meets the assumptions.
Side = Expr | AffineMap


class NeverDefined(Error):
    """There is no input to compare on."""


class ExpressionJudge:
    """Is `b` defined, with the same value, wherever `a` is defined and the conditions hold?

    The expressions in `positive` are assumed to be so too. `more` are further inputs, which neither
    side uses but an assumption may name.
    """

    def __init__(
        self,
        a: Side,
        b: Side,
        assume: Assume = None,
        positive: Sequence[Expr] = (),
        more: Sequence[Var] = (),
    ) -> None:
        self.sides = a, b
        self.inputs, self.left, self.right = _aligned(a, b, more)
        self.conditions = conditions_on(self.inputs, assume)
        self.inputs = variables(*self.inputs, *(c.tree for c in self.conditions))
        self.names = [var.name for var in self.inputs]
        self.conditions += [Condition(expr, ">", Const(0)) for expr in positive]
        self.functions = as_function(self.left, self.inputs), as_function(self.right, self.inputs)
        self.compared = 0
        self.statement = Statement(
            [condition.tree for condition in self.conditions],
            [relate(x, "==", y) for x, y in zip(self.left, self.right, strict=False)],
        )

    def verdict(self, use_z3: bool = True) -> Verdict:
        """Look for a fault and for a proof in turn, each time with more effort."""
        if (failing := self._first_failing(FIRST_POINTS)) is not None:
            return self._refuted(failing)
        if not self.compared:
            self._require_some_input()
        if proved := self._by_kernel(QUICK_WORK):
            return proved
        if (failing := self._sought()) is not None:
            return self._refuted(failing)
        if use_z3 and seconds_left() and (proved := self._by_kernel(WORK)):
            return proved
        answer, point = self._ask_z3() if use_z3 else ("unknown", [])
        if answer == "unsat":
            return Verdict("proved", "by z3")
        if answer == "sat" and self._differ(point):
            return self._refuted(point)
        self.compared = 0
        most = LAST_POINTS if use_z3 else LAST_POINTS_QUICK
        if (failing := self._first_failing(most)) is not None:
            return self._refuted(failing)
        if not self.compared:
            why = "no input was found that meets the assumptions and has positive divisors"
            raise NeverDefined(why)
        where = f"near zero, near the constants, and at random up to 2^{FAR_BITS}"
        where += "" if seconds_left() else "; the time limit stopped the search for a proof"
        return Verdict("tested", f"no proof, but no difference on {self.compared:,} points {where}")

    def _value(self, side: int, point: Sequence[int]) -> Any:
        try:
            results = self.functions[side](point)
        except Undefined:
            return "undefined"
        subject = self.sides[side]
        if isinstance(subject, IntegerSet):
            return contains(subject, results)
        return results[0] if len(results) == 1 else tuple(results)

    def _differ(self, point: Sequence[int]) -> bool:
        original = self._value(0, point)
        inputs = dict(zip(self.names, point, strict=True))
        if original == "undefined" or not satisfied(self.conditions, inputs):
            return False
        self.compared += 1
        return bool(original != self._value(1, point))

    def _first_failing(self, most: int) -> tuple[int, ...] | None:
        assumed = [side for c in self.conditions for side in (c.lhs, c.rhs)]
        exprs = [*self.left, *self.right, *assumed]
        constants = [n.value for expr in exprs for n in nodes(expr) if isinstance(n, Const)]
        size = 1 + sum(expr.size for expr in exprs)
        # Products of huge constants make each point dearer still.
        digits = 1 + size * max(map(abs, constants), default=0).bit_length() // DEAR_BITS
        most = max(FEWEST_POINTS, min(most, MOST_EVALUATED // (size * digits)))
        return next(filter(self._differ, points(len(self.inputs), constants, FAR_BITS, most)), None)

    def _refuted(self, point: Sequence[int]) -> Verdict:
        point = shrink_point(self._nearest(shrink_point(point, self._differ)), self._differ)
        inputs = dict(zip(self.names, point, strict=True))
        example = Counterexample(inputs, self._value(0, point), self._value(1, point))
        return Verdict("refuted", "the two differ", example)

    def _nearest(self, point: Sequence[int]) -> Sequence[int]:
        """Far from the origin failures can be sparse. Bisect on the distance, with z3 looking."""
        clear = FAR_ENOUGH  # No failure is sought within this distance.
        while clear + 1 < (distance := max(map(abs, point), default=0)) < 2**FAR_BITS:
            answer, nearer = self._ask_z3(within=(middle := (clear + distance) // 2))
            if answer == "unsat":
                clear = middle
            elif answer == "sat" and self._differ(nearer):
                point = nearer
            else:
                break
        return point

    def _require_some_input(self) -> None:
        """With no input at all, anything could be proved."""
        with suppress(TooLarge):
            if next(samples(self.statement.hypotheses, SAMPLE_STARTS), None) is not None:
                return
        is_input = [truth_of(self.statement.givens), terms_of(self.left)[1]]
        absurd = Statement(self.statement.givens, [relate(x, "!=", x) for x in self.left[:1]])
        if solve(is_input, [])[0] == "unsat" or (self.left and find(absurd, QUICK_WORK)):
            if self.conditions:
                why = "the assumptions contradict each other, or leave no divisor positive"
                raise NeverDefined(why)
            raise NeverDefined("the original is undefined everywhere: a divisor is never positive")

    def _ask_z3(self, within: int | None = None) -> tuple[str, list[int]]:
        """Is there an input on which the two differ, perhaps within this distance of zero?"""
        (left, defined), (right, also_defined) = terms_of(self.left), terms_of(self.right)
        a, b = self.sides
        if isinstance(a, IntegerSet) and isinstance(b, IntegerSet):
            same = F.alike(is_inside(a, left), is_inside(b, right))
        else:
            same = F.all(*map(F.equal, left, right))
        truths = [truth_of(self.statement.givens), defined, F.no(F.all(also_defined, same))]
        if within is not None:
            truths += [F.within(variable(name), -within, within) for name in self.names]
        return solve(truths, self.names)

    def _by_kernel(self, work: int) -> Verdict | None:
        a, b = self.sides
        if getattr(a, "relations", None) != getattr(b, "relations", None):
            return None
        if self.left == self.right:
            return Verdict("proved", "the two are the same", write_proof=partial(self._write, None))
        if not (theorem := find(self.statement, work)) or not self.statement.is_proved_by(theorem):
            return None
        return Verdict("proved", "by the kernel", write_proof=partial(self._write, theorem))

    def _write(self, theorem: Theorem | None) -> Checked | None:
        theorem = theorem or find(self.statement)
        return written(self.statement, theorem) if theorem and self.left else None

    def _sought(self) -> tuple[int, ...] | None:
        """Few random points meet a guard such as `a mod b == 0`, so steer towards those that do."""
        with suppress(TooLarge):
            if self.conditions and sum(c.size for c in self.statement.claims) < LARGEST_TO_STEER:
                broken = [*self.statement.hypotheses, negation(self.statement.goal)]
                if (found := example(broken, STEERED_STARTS)) is not None:
                    point = tuple(found[x] for x in self.inputs)
                    return point if self._differ(point) else None
        return None


def with_proof(verdict: Verdict) -> Verdict:
    """The verdict with its proof written out, or with a word on why there is none."""
    proof = verdict.write_proof() if verdict.write_proof else None
    if proof or verdict.status != "proved":
        return replace(verdict, proof=proof)
    return replace(verdict, detail=f"{verdict.detail}; there is no written proof to show")


def _aligned(a: Side, b: Side, more: Sequence[Var]) -> tuple[list[Var], list[Expr], list[Expr]]:
    """The inputs, and both sides' results over them. Two maps pair by position, others by name."""
    left, right = results_of(a), results_of(b)
    if isinstance(a, IntegerSet) != isinstance(b, IntegerSet):
        raise Error("a set can only be compared with a set")
    if len(left) != len(right) and not isinstance(a, IntegerSet):
        raise Error(f"the first has {len(left)} result(s) and the second has {len(right)}")
    if isinstance(a, AffineMap) and isinstance(b, AffineMap):
        if len(a.inputs) != len(b.inputs):
            counts = f"{len(a.inputs)} input(s) and the second {len(b.inputs)}"
            raise Error(f"the first map takes {counts}")
        swap = dict(zip(b.inputs, a.inputs, strict=True))
        return list(a.inputs), list(left), [substitute(expr, swap) for expr in right]
    every = [*more, *inputs_of(a), *inputs_of(b)]
    by_name: dict[str, Var] = {}
    swap = {var: by_name.setdefault(var.name, var) for var in every}
    renamed = [[substitute(expr, swap) for expr in side] for side in (left, right)]
    return list(by_name.values()), renamed[0], renamed[1]
