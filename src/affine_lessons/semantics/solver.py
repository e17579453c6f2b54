"""Expressions as z3 formulas."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from affine_lessons.ir.conditions import RELATIONS, Condition
from affine_lessons.ir.expr import Expr, Var, variables
from affine_lessons.semantics.evaluate import as_function

EFFORT = 1_500_000  # In z3's own units of work, so that the same question gets the same answer.
BACKSTOP_MILLISECONDS = 10_000  # z3 does not count all of its nonlinear work.


def new_solver(context: Any, effort: int, logic: str = "") -> Any:
    """One that gives up after this much work, and leaves Ctrl-C to Python."""
    import z3

    solver = z3.SolverFor(logic, ctx=context) if logic else z3.SimpleSolver(ctx=context)
    solver.set(rlimit=effort, timeout=BACKSTOP_MILLISECONDS, ctrl_c=False)
    return solver


class Query:
    """One question to z3, over unbounded integers."""

    def __init__(self) -> None:
        import z3

        self.z3, self.context = z3, z3.Context()
        self.solver = z3.Solver(ctx=self.context)
        self.solver.set(rlimit=EFFORT, timeout=BACKSTOP_MILLISECONDS, ctrl_c=False)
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
        """The answer: "sat", with values for the names; or "unsat" or "unknown"."""
        self.solver.add(claim)
        answer = str(self.solver.check())
        if answer != "sat":
            return answer, []
        model = self.solver.model()
        values = [model.eval(self.integer(name), model_completion=True) for name in names]
        return answer, [each.as_long() for each in values]
