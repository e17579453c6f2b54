"""Trying a rule that the reader has written."""

from __future__ import annotations

from collections.abc import Sequence

from affine_lessons.checker.judge import check
from affine_lessons.course import Wrong, require
from affine_lessons.ir.expr import Expr
from affine_lessons.passes.rules import Rule

_ONLY_CONST = "Only a name inside `al.Const(...)` is a plain integer"
_NEVER_FIRES = (
    " It fired on nothing that was tried. Check the pattern and the guard. "
    f"{_ONLY_CONST}: on trees, `p % q == 0` is always false."
)


def try_rule(answer: object, wanted: Sequence[Expr], others: Sequence[Expr]) -> dict[Expr, Expr]:
    """The rewrites that it makes. They must all be right, and cover `wanted`."""
    if not isinstance(answer, Rule):
        raise Wrong("The answer should be a rule. Keep the `@al.rule` line above your function.")
    try:
        made = {old: new for old in (*wanted, *others) if isinstance(new := answer(old), Expr)}
    except TypeError as error:
        if "not supported between" in str(error):
            raise Wrong(f"Your rule uses `<` or `>` on a tree. {_ONLY_CONST}.") from None
        raise
    for old, new in made.items():
        verdict = check(old, new)
        require(verdict, f"Your rule is not sound: it turns `{old}` into `{new}`.", verdict)
    for old in wanted:
        advice = " It is right wherever it does fire." if made else _NEVER_FIRES
        require(old in made, f"Your rule declines `{old}`, where it should fire.{advice}")
    return made
