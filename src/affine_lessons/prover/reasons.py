"""The lines of a step's reasoning. Each reads as text, and keeps what it is made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from affine_lessons.expr import Error, Expr, LimitReached, as_formula
from affine_lessons.kernel import Poly, TooLarge, rank, value
from affine_lessons.prover.floors import Use, traced
from affine_lessons.prover.naming import Names

as_expression = Names({}).expression


class Reason(str):
    """`says`, and beside it the `source`: where a premise came from, or how a line is derived."""

    says: str
    source: str
    depth: int
    evidence: Any  # What the kernel is to check: a proof of the prover, or a smaller step.
    more: Callable[[], Iterable[str]] | None  # The lines under it, worked out when they are read.

    def __new__(
        cls,
        says: str,
        source: str = "",
        depth: int = 0,
        evidence: object = None,
        more: Callable[[], Iterable[str]] | None = None,
    ) -> Reason:
        line = super().__new__(cls, "  " * depth + says + (f"   [{source}]" if source else ""))
        vars(line).update(says=says, source=source, depth=depth, evidence=evidence, more=more)
        return line


def as_reason(line: str, deeper: int = 0) -> Reason:
    if isinstance(line, Reason):
        return Reason(line.says, line.source, line.depth + deeper, line.evidence)
    return Reason(line.lstrip(), depth=(len(line) - len(line.lstrip())) // 2 + deeper)


def unfolded(lines: Iterable[str], deeper: int = 0) -> list[Reason]:
    found = []
    for line in lines:
        own = as_reason(line, deeper)
        found += [own] if line else []  # An empty line only stands for those under it.
        if isinstance(line, Reason) and line.more:
            found += unfolded(line.more(), own.depth + bool(line))
    return found


def told(uses: Sequence[Use]) -> list[Reason]:
    """The theorems that were used, one to a line."""
    lines = (
        Reason(
            f"{as_expression(u.p) // as_expression(u.q)} = {as_expression(u.result)}",
            f"by {u.theorem}",
        )
        for u in uses
    )
    return list(dict.fromkeys(lines))


@dataclass(frozen=True, repr=False)
class NormalForm:
    """What `normal_form` answers. Two are equal if their forms are."""

    original: Expr = field(compare=False)
    form: Expr
    because: tuple[Reason, ...] = field(compare=False)

    def __repr__(self) -> str:
        return "\n".join([str(self.form), *(f"    {line}" for line in self.because)])


def normal_form(expr: Expr | str) -> NormalForm:
    """The sum of products of names and reduced quotients that `simplify` works with.

    Expressions with the same normal form are equal. `because` lists the theorems that lead to it.
    """
    found = as_formula(expr)
    if not isinstance(found, Expr):
        raise Error("normal_form takes one expression; give it one of the map's results")
    try:
        (form,), uses = traced([value(found)])
    except TooLarge:
        raise LimitReached("the normal form of this expression is too large") from None
    terms = sorted(form.terms.items(), key=lambda term: (term[1] < 0, not term[0], rank(term[0])))
    total = as_expression(Poly(dict(terms[:1])))
    for monomial, c in terms[1:]:
        term = as_expression(Poly({monomial: abs(c)}))
        total = total + term if c > 0 else total - term
    return NormalForm(found, total, tuple(told(uses)))
