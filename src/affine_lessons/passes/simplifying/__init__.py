"""`simplify`: the pass that users call, for expressions, maps, sets and programs."""

from __future__ import annotations

from affine_lessons.expr import Assume, Expr, Undefined, conditions_on, inputs_of
from affine_lessons.mlir import Module, as_subject
from affine_lessons.passes.rewriting import advised
from affine_lessons.passes.simplifying.program import simplify_program
from affine_lessons.prover import Knowledge, assumed, require_consistent
from affine_lessons.simplifier import (
    Context,
    Declined,
    Result,
    Step,
    Subject,
    each_result,
    simplify_expr,
)


def simplify(subject: Subject, *, assume: Assume = None) -> Result[Subject]:
    """The cheapest form found, counting 4 for a division or mod and 1 for any other operator.

    It is never dearer than the input, and simplifying it again changes nothing.
    `assume` states ranges, such as `"0 <= d0 < 8, s0 > 0"`, or `"%n > 0"` for a program.
    """
    subject = as_subject(subject)  # type: ignore[assignment]
    if isinstance(subject, Module):
        return advised(simplify_program, subject, assume)  # type: ignore[return-value]
    conditions = conditions_on(inputs_of(subject), assume) if assume is not None else []
    context = Context()
    if conditions:
        require_consistent(conditions)
        context = Context(Knowledge())
        context.assumed = [each.tree for each in conditions]
        context.knowledge.learn(clause for each in conditions for clause in assumed(each))

    def rewrite(expr: Expr) -> tuple[Expr, list[Step], list[Declined]]:
        try:
            return *simplify_expr(expr, context), []
        except Undefined as error:
            return expr, [], [Declined(error.message, expr, "simplify")]

    return each_result(subject, rewrite, tuple(map(str, conditions)))
