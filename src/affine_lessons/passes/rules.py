"""Rules as values, and a driver that applies them until none fires."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from affine_lessons.ir import limits
from affine_lessons.ir.errors import Error, LimitReached
from affine_lessons.ir.expr import Expr, as_expr, fold, with_children
from affine_lessons.passes.result import Declined, Result, Step, Subject, each_result

MOST_ROUNDS = 200
NOT_THIS_SHAPE = Declined("it does not apply")
RuleFunction = Callable[[Expr], Expr | int | Declined | None]


@dataclass(frozen=True, repr=False)
class Rule:
    """A named rewrite of one node. Call it to get the replacement, or a `Declined`."""

    name: str
    statement: str
    function: RuleFunction

    def __call__(self, expr: Expr) -> Expr | Declined:
        answer = self.function(expr)
        if answer is None or answer is expr:
            return NOT_THIS_SHAPE
        if not isinstance(answer, Expr | int | Declined):
            raise Error(
                f"the rule {self.name} must return an expression or Declined, not {answer!r}"
            )
        return answer if isinstance(answer, Declined) else as_expr(answer)

    @property
    def source(self) -> str:
        return inspect.getsource(self.function)

    def __repr__(self) -> str:
        return f"{self.name}: {self.statement}"


def rule(name: str, statement: str) -> Callable[[RuleFunction], Rule]:
    """Make a `Rule` of a function that returns a replacement, `Declined(reason)` or None.

    Return None where the node has another shape, and `Declined` where there is more to say.
    """
    return lambda function: Rule(name, statement, function)


def rewrite(subject: Subject, rules: Sequence[Rule]) -> Result[Subject]:
    """Apply the rules from the leaves up, the first that fires at each node, until none does."""
    return each_result(subject, lambda expr: _until_stable(expr, rules))


def _until_stable(expr: Expr, rules: Sequence[Rule]) -> tuple[Expr, list[Step], list[Declined]]:
    steps: list[Step] = []
    declined: list[Declined] = []

    def visit(node: Expr, children: list[Expr]) -> Expr:
        node = with_children(node, children)
        for each in rules:
            answer = each(node)
            if isinstance(answer, Expr):
                steps.append(Step(each.name, node, answer, (each.statement,)))
                return answer
            if answer is not NOT_THIS_SHAPE:
                declined.append(Declined(answer.reason, node, each.name))
        return node

    for _ in range(MOST_ROUNDS):
        taken = len(steps)
        declined.clear()
        expr = fold(expr, visit)
        if len(steps) == taken:
            return expr, steps, declined
        if expr.size > limits.EXPRESSION_NODES:
            break
    raise LimitReached(f"these rules never finish: {steps[-1].rule} keeps firing")
