"""Turns expressions into terms, and asks z3 for a solution of some terms."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from affine_lessons.expr import (
    Add,
    Comparison,
    Const,
    Division,
    Expr,
    Extra,
    IntegerSet,
    Junction,
    Sub,
    Var,
    fold,
    operators,
)
from affine_lessons.progress import seconds_left
from affine_lessons.smt.encoding import Integers, bounded
from affine_lessons.smt.terms import F, sum_of, variable

EFFORT = 1_500_000  # In z3's own units of work, so that the same question gets the same answer.
BACKSTOP_MILLISECONDS = 10_000  # z3 does not count all of its nonlinear work.
_OPERATORS = operators(F.floor)


def terms_of(
    exprs: Sequence[Expr], term_of: Callable[[Any], Any] = lambda var: variable(var.name)
) -> tuple[list[Any], Any]:
    """The expressions' terms, and the truth that every divisor in them is positive."""
    positive = []

    def combine(node: Expr, parts: list[Any]) -> Any:
        if isinstance(node, Const | Var):
            return node.value if isinstance(node, Const) else term_of(node)
        if isinstance(node, Comparison):
            return F.choose(F.compare(parts[0], node.word, parts[1]), 1, 0)
        if isinstance(node, Extra):
            return F.least(*parts) if node.takes_least else F.most(*parts)
        if isinstance(node, Add | Sub):
            return sum_of(
                sign * part for (sign, _), part in zip(_summands(node), parts, strict=True)
            )
        if isinstance(node, Division):
            positive.append(F.less(0, parts[1]))
        return _OPERATORS[type(node)](parts[0], parts[-1])

    def below(node: Expr) -> Sequence[Expr]:
        return [x for _, x in _summands(node)] if isinstance(node, Add | Sub) else node.children

    return [fold(expr, combine, below) for expr in exprs], F.all(*positive)


def _summands(node: Expr) -> list[tuple[int, Expr]]:
    """Each with its sign. A long sum is added up at once, since each partial sum takes time."""
    found = []
    while isinstance(node, Add | Sub):
        found.append((1 if isinstance(node, Add) else -1, node.rhs))
        node = node.lhs
    return [(1, node), *reversed(found)]


def truth_of(conditions: Sequence[Expr], known: Mapping[str, Any] | None = None) -> Any:
    """The truth that all these hold. A name that is not `known` is a variable.

    A comparison holds only where its own divisors are positive.
    """
    terms = known or {}

    def truth(condition: Expr) -> Any:
        if isinstance(condition, Junction):
            return (F.all if condition.word == "and" else F.any)(*map(truth, condition.joined()))
        (value,), defined = terms_of([condition], lambda v: terms.get(v.name, variable(v.name)))
        return F.all(defined, F.less(0, value))

    return F.all(*map(truth, conditions))


def is_inside(found: IntegerSet, terms: Sequence[Any]) -> Any:
    """The truth that a set holds the point at which its expressions are these terms."""
    pairs = zip(terms, found.relations, strict=True)
    return F.all(*(F.compare(term, relation, 0) for term, relation in pairs))


def new_solver(
    context: Any, question: Integers, effort: int, milliseconds: int = BACKSTOP_MILLISECONDS
) -> Any:
    """One that has the question, gives up after this much work, and leaves Ctrl-C to Python."""
    import z3

    logic = question.logic
    solver = z3.SolverFor(logic, ctx=context) if logic else z3.SimpleSolver(ctx=context)
    milliseconds = int(min(milliseconds, 1 + 1000 * seconds_left()))
    solver.set(rlimit=effort, timeout=milliseconds, ctrl_c=False)
    solver.from_string("\n".join(question.lines))
    return solver


def solve(
    truths: Sequence[Any],
    names: Sequence[str],
    effort: int = EFFORT,
    milliseconds: int = BACKSTOP_MILLISECONDS,
) -> tuple[str, list[int]]:
    """Can all the truths hold? "sat", with values for these variables; "unsat"; or "unknown"."""
    import z3

    question, context = Integers(bounded(truths), is_linear=False), z3.Context()
    wanted = [z3.Int(question.constant(variable(name)), context) for name in names]
    # With products z3 needs some luck. Where its general solver gives up, the one that is made
    # for non-linear integer arithmetic (NIA) often does not.
    for logic in ("", "QF_UFNIA"):
        question.logic = logic
        solver = new_solver(context, question, effort, milliseconds)
        if (answer := str(solver.check())) != "unknown":
            break
    if answer != "sat":
        return answer, []
    model = solver.model()
    return answer, [model.eval(each, model_completion=True).as_long() for each in wanted]
