"""Expressions and loop-free functions as z3 formulas."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from affine_lessons.ir import types
from affine_lessons.ir.conditions import RELATIONS, Condition
from affine_lessons.ir.dialects import arith
from affine_lessons.ir.expr import Expr, Var, variables
from affine_lessons.ir.ops import Block, Op, Value, applied_maps
from affine_lessons.semantics import scalars
from affine_lessons.semantics.evaluate import as_function

EFFORT = 1_500_000  # In z3's own units of work, so that the same question gets the same answer.
BACKSTOP_MILLISECONDS = 10_000  # z3 does not count all of its nonlinear work.


class Unsupported(Exception):
    """The function does something that is not translated, such as looping."""


class Query:
    """One question to z3, over unbounded integers."""

    def __init__(self) -> None:
        import z3

        self.z3, self.context = z3, z3.Context()
        self.solver = z3.Solver(ctx=self.context)
        self.solver.set(rlimit=EFFORT, timeout=BACKSTOP_MILLISECONDS)
        self.quotients: dict[tuple[int, int], tuple[Any, ...]] = {}

    def integer(self, name_or_term: Any) -> Any:
        if isinstance(name_or_term, str):
            return self.z3.Int(name_or_term, self.context)
        is_number = isinstance(name_or_term, int)
        return self.z3.IntVal(name_or_term, self.context) if is_number else name_or_term

    def all(self, claims: Sequence[Any]) -> Any:
        return self.z3.And(self.z3.BoolVal(True, self.context), *claims)

    def floor(self, a: Any, b: Any) -> Any:
        """z3 does better with a variable between two bounds than with its own symbolic division."""
        a, b = self.integer(a), self.z3.simplify(self.integer(b))
        if self.z3.is_int_value(b):
            return a / b
        if (key := (a.get_id(), b.get_id())) not in self.quotients:
            quotient = self.integer(f"quotient {len(self.quotients)}")
            self.solver.add(
                self.z3.Implies(b > 0, self.all([b * quotient <= a, a < b * quotient + b]))
            )
            self.quotients[key] = quotient, a, b  # Holding a and b stops z3 from reusing their ids.
        return self.quotients[key][0]

    def values(
        self, exprs: Sequence[Expr], inputs: Sequence[Var], terms: Sequence[Any]
    ) -> tuple[list[Any], Any]:
        """The expressions' values, and the condition that all are defined."""
        positive = []

        def floor(a: Any, b: Any) -> Any:
            positive.append(self.integer(b) > 0)
            return self.floor(a, b)

        results = as_function(exprs, inputs, floor)(terms)
        return list(map(self.integer, results)), self.all(positive)

    def assume(self, condition: Condition) -> None:
        inputs = variables(condition.lhs, condition.rhs)
        terms = [self.integer(var.name) for var in inputs]
        (lhs, rhs), defined = self.values([condition.lhs, condition.rhs], inputs, terms)
        self.solver.add(defined, RELATIONS[condition.relation](lhs, rhs))

    def solve(self, claim: Any, names: Sequence[str]) -> tuple[str, list[int]]:
        """ "sat" with values for the names; or "unsat" or "unknown"."""
        self.solver.add(claim)
        answer = str(self.solver.check())
        if answer != "sat":
            return answer, []
        model = self.solver.model()
        return answer, [
            model.eval(self.integer(name), model_completion=True).as_long() for name in names
        ]


class SymbolicRun:
    """Runs a function without loops or effects on unknown integers.

    Each value is a term, and a condition under which it is not poison. `defined` gathers the
    conditions under which the run has no undefined behaviour.
    """

    def __init__(self, query: Query, index_overflow_is_poison: bool) -> None:
        self.query, self.z3 = query, query.z3
        self.checks_index = index_overflow_is_poison
        self.values: dict[Value, tuple[Any, Any]] = {}
        self.defined: list[Any] = []

    def call(self, function: Op, terms: Sequence[Any]) -> list[Any]:
        true = self.query.all([])
        self.values.update(
            {v: (term, true) for v, term in zip(function.body.arguments, terms, strict=True)}
        )
        results = self._block(function.body, true)
        self.defined += [is_sound for _, is_sound in results]
        return [term for term, _ in results]

    def fits(self, term: Any, type_: str) -> Any:
        low, high = types.signed_range(scalars.bits_of(type_))
        return self.query.all([low <= term, term <= high])

    def _block(self, block: Block, reached: Any) -> list[tuple[Any, Any]]:
        if block.ops[-1].name not in ("func.return", "scf.yield"):
            raise Unsupported
        for op in block.ops[:-1]:
            if not all(types.width(value.type) for value in op.operands + op.results):
                raise Unsupported
            self.values.update(zip(op.results, self._results(op, reached), strict=True))
        return [self.values[value] for value in block.ops[-1].operands]

    def _results(self, op: Op, reached: Any) -> list[tuple[Any, Any]]:
        z3, operands = self.z3, [self.values[value] for value in op.operands]
        if op.name in ("scf.if", "arith.select"):
            holds, is_sound = operands[0][0] != 0, operands[0][1]
            arms = [operands[1:2], operands[2:]]
            if op.name == "scf.if":
                self.defined.append(z3.Implies(reached, is_sound))
                tests = zip(op.regions, (holds, z3.Not(holds)), strict=True)
                arms = [
                    self._block(arm[0], z3.And(reached, test)) if arm else [] for arm, test in tests
                ]
            pairs = zip(*arms, strict=True)
            return [
                (z3.If(holds, a[0], b[0]), z3.And(is_sound, z3.If(holds, a[1], b[1])))
                for a, b in pairs
            ]
        is_sound = self.query.all([sound for _, sound in operands])
        exact, defined = self._exact(op, [term for term, _ in operands])
        self.defined.append(z3.Implies(z3.And(reached, is_sound), defined))
        if op.name in arith.DIVISIONS:  # Dividing by poison is undefined too.
            self.defined.append(z3.Implies(reached, operands[1][1]))
        type_ = op.result.type
        is_index = type_ == types.INDEX and op.name not in arith.CASTS  # A cast always wraps.
        if is_index and not self.checks_index:
            return [(exact, is_sound)]
        if is_index or arith.has_flag(op, "nsw"):
            return [(exact, z3.And(is_sound, self.fits(exact, type_)))]
        return [(types.wrap(exact, scalars.bits_of(type_)), is_sound)]

    def _exact(self, op: Op, terms: list[Any]) -> tuple[Any, Any]:
        """The result over unbounded integers, and the condition that it is defined."""
        z3, query, name = self.z3, self.query, op.name.partition(".")[2]
        true = query.all([])
        if op.name in ("affine.apply", "affine.min", "affine.max", "arith.minsi", "arith.maxsi"):
            found = [each.map for each in applied_maps(op)]
            results, defined = (
                query.values(found[0].results, found[0].inputs, terms) if found else (terms, true)
            )
            best = results[0]
            for other in results[1:]:
                best = z3.If(other > best if "max" in name else other < best, other, best)
            return best, defined
        if (
            not op.name.startswith("arith.")
            or arith.has_flag(op, "nuw")
            or arith.has_flag(op, "exact")
        ):
            raise Unsupported
        if name == "constant":
            return query.integer(op.attributes["value"]), true
        if name in ("addi", "subi", "muli"):
            return scalars.SIGNED[op.name](*terms), true
        if name in ("index_cast", "extsi", "trunci"):
            return terms[0], true
        if name == "cmpi" and op.attributes["predicate"][0] != "u":
            holds = RELATIONS[scalars.relation_of(op.attributes["predicate"])](*terms)
            return z3.If(holds, query.integer(-1), 0), true
        if name in ("divsi", "remsi", "floordivsi", "ceildivsi"):
            least = types.signed_range(scalars.bits_of(op.result.type))[0]
            overflows = z3.And(terms[0] == least, terms[1] == -1)
            return self._division(name, *terms), z3.And(terms[1] != 0, z3.Not(overflows))
        raise Unsupported

    def _division(self, name: str, a: Any, b: Any) -> Any:
        z3, floor = self.z3, self.query.floor
        top, size = z3.If(b < 0, -a, a), z3.If(b < 0, -b, b)
        down, up = floor(top, size), -floor(-top, size)
        if name in ("floordivsi", "ceildivsi"):
            return down if name == "floordivsi" else up
        quotient = z3.If(top < 0, up, down)
        return quotient if name == "divsi" else a - b * quotient
