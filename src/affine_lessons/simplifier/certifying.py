"""Has the kernel prove the steps of a simplification, before a pass puts it into a program."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from affine_lessons.expr import Expr, Sym, Var, divisors, substitute, variables
from affine_lessons.kernel import REMEMBERED, Statement, TooLarge, by_order, value
from affine_lessons.proofs import find
from affine_lessons.simplifier.steps import Refusal, Step


def require_proved(steps: Iterable[Step]) -> None:
    for step in steps:
        with suppress(TooLarge):
            if _is_proved(step):
                continue
        raise Refusal(f"the kernel got no proof that {step.before} is {step.after}")


def _is_proved(step: Step) -> bool:
    assert isinstance(step.before, Expr) and isinstance(step.after, Expr)
    is_same = value(step.before) == value(step.after)  # By the kernel's own polynomials.
    if is_same and {*divisors(step.after)} <= {*divisors(step.before)}:
        return True
    statement = step.statement
    assert statement
    names = plain_names(*statement.claims, *statement.givens)
    return _follows(*(substitute(each, names) for each in (*statement.claims, *statement.givens)))


@lru_cache(REMEMBERED)
def _follows(claim: Expr, *givens: Expr) -> bool:
    return find(Statement(givens, [claim])) is not None


def plain_names(*exprs: Expr) -> dict[Var, Sym]:
    """A program's maps come in a few shapes. Under these names, work on one serves for the next."""
    return {var: Sym(f"v{k:03}") for k, var in enumerate(sorted(variables(*exprs), key=by_order))}
