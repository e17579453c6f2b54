"""Judging the two kinds of answer that lessons 2 and 3 share: an expression, and a rule."""

from __future__ import annotations

from collections.abc import Sequence

from affine_lessons.checker.judge import check
from affine_lessons.course.judging import Wrong
from affine_lessons.ir.expr import Expr
from affine_lessons.ir.syntax.parser import parse
from affine_lessons.passes.result import Declined
from affine_lessons.passes.rules import Rule


def expression(answer: object) -> Expr:
    """An expression, from itself or from its text."""
    found = parse(answer) if isinstance(answer, str) else answer
    if not isinstance(found, Expr):
        raise Wrong('Give an expression, such as `(d0 * s0) // s0`, or its text: "d0 mod s0".')
    if not found.is_writable:
        raise Wrong(f"MLIR would not accept `{found}`: it is neither affine nor semi-affine.")
    return found


def sound_rule(answer: object, wanted: Sequence[str], near_misses: Sequence[str]) -> Rule:
    """The answer, if it is a rule that fires on each of `wanted` and is never caught out."""
    if not isinstance(answer, Rule):
        raise Wrong("The answer should be a function with `@al.rule(name, statement)` above it.")
    fired = [text for text in wanted if not isinstance(answer(expression(text)), Declined)]
    if fired and not (verdict := check(answer, [*wanted, *near_misses])):
        raise Wrong("The rule is not sound.", verdict)
    for text in wanted:
        if text not in fired:
            raise Wrong(f"The rule should fire on `{text}`, but it does not.")
    return answer
