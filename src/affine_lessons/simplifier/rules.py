"""Rules as values, and a driver that applies them until none fires."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast, overload

from affine_lessons.expr import (
    Assume,
    Error,
    Expr,
    LimitReached,
    as_expr,
    as_expression,
    as_formula,
    conditions_on,
    fold,
    inputs_of,
    limits,
    require_function,
    require_type,
    with_children,
)
from affine_lessons.prover import require_consistent
from affine_lessons.simplifier.stated import Pattern, Side, Sides
from affine_lessons.simplifier.steps import Declined, Result, Step, Subject, each_result

MOST_ROUNDS = 200
MOST_GROWN = 500_000  # Nodes, in all the replacements that are larger than what they replace.
NOT_THIS_SHAPE = Declined("it does not apply")
RuleFunction = Callable[[Expr], Expr | int | Declined | None]


@dataclass(frozen=True, repr=False)
class Rule:
    """A named rewrite of one node. Call it to get the replacement, or a `Declined`."""

    name: str
    statement: str
    function: RuleFunction

    def __call__(self, expr: Expr) -> Expr | Declined:
        if not isinstance(expr, Expr):
            expr = as_expression(expr)
        answer = self.function(expr)
        if answer is None or answer is expr:
            return NOT_THIS_SHAPE
        if not isinstance(answer, Expr | int | Declined):
            why = f"the rule {self.name} must return an expression or Declined, not {answer!r}"
            raise Error(why)
        return answer if isinstance(answer, Declined) else as_expr(answer)

    @property
    def source(self) -> str:
        return inspect.getsource(self.function)

    def __repr__(self) -> str:
        return f"{self.name}: {self.statement}"


@dataclass(frozen=True, repr=False)
class StatedRule(Rule):
    """A rule that is stated and not programmed, so that `check` can prove it for all values."""

    pattern: Pattern

    @property
    def source(self) -> str:
        return self.statement


@overload
def rule(name: str, statement: str) -> Callable[[RuleFunction], Rule]: ...
@overload
def rule(name: str, *, before: Sides, after: Side, guard: Assume = None) -> StatedRule: ...
def rule(
    name: str,
    statement: str | None = None,
    *,
    before: Sides | None = None,
    after: Side | None = None,
    guard: Assume = None,
) -> Callable[[RuleFunction], Rule] | StatedRule:
    """State a rule by its `before`, `after` and `guard`; or make a rule of a function.

    In a stated rule `c0`, `c1`, ... stand for constants, `s0`, `s1`, ... for symbols, and any
    other name for any expression. `before` may be a list of shapes.

    A function, decorated with `@rule(name, statement)`, returns the replacement; or None where
    the node has another shape; or `Declined(reason)` where there is more to say.
    """
    require_type(name, str, 'the rule\'s name first, as in @rule("name", "statement")')
    require_type(statement, str | None, "text as the statement")
    if isinstance(statement, str) and before is None and after is None and guard is None:
        return lambda function: Rule(name, statement, _callable(function))
    if before is None or after is None:
        raise Error("write rule(name, before=..., after=...), or @rule(name, statement)")
    pattern = Pattern.read(before, after, guard)
    return StatedRule(name, statement or str(pattern), pattern.apply, pattern)


def _callable(function: RuleFunction) -> RuleFunction:
    require_function(function, "a function to make a rule of")
    return function


def as_rule(given: object) -> Rule:
    if not callable(given):
        raise Error(f"a rule is made by rule(), or is a function; {given!r} is neither")
    name = getattr(given, "__name__", "rule")
    if isinstance(given, Rule):
        return given
    return Rule(name, inspect.getdoc(given) or name, _callable(given))


def rewrite(subject: Subject, rules: Sequence[Rule], *, assume: Assume = None) -> Result[Subject]:
    """Apply the rules from the leaves up, the first that fires at each node, until none does.

    A stated rule fires where its guard can be proved, with the help of what is assumed.
    """
    subject = cast(Subject, as_formula(subject))
    conditions = conditions_on(inputs_of(subject), assume)
    require_consistent(conditions)
    chosen = [as_rule(each) for each in (rules if isinstance(rules, Iterable) else [rules])]
    known = [each.tree for each in conditions]
    for at, each in enumerate(chosen):
        if isinstance(each, StatedRule):
            function = partial(each.pattern.apply, known=known)
            chosen[at] = replace(each, function=function)
    return each_result(
        subject, lambda expr: _until_stable(expr, chosen, known), tuple(map(str, conditions))
    )


def _until_stable(
    expr: Expr, rules: Sequence[Rule], known: Sequence[Expr] = ()
) -> tuple[Expr, list[Step], list[Declined]]:
    steps: list[Step] = []
    declined: list[Declined] = []
    grown = 0

    def visit(node: Expr, children: list[Expr]) -> Expr:
        nonlocal grown
        node = with_children(node, children)
        for each in rules:
            answer = each(node)
            if isinstance(answer, Expr):
                steps.append(Step(each.name, node, answer, (each.statement,), given=known))
                grown += answer.size if answer.size > node.size else 0
                if grown > MOST_GROWN:
                    raise LimitReached(f"these rules never finish: {each.name} keeps firing")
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
