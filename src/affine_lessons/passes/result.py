"""What a pass hands back: the new program, each step taken, and each refusal."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar, cast

from affine_lessons.ir.errors import Error, Place
from affine_lessons.ir.expr import Expr
from affine_lessons.ir.maps import AffineMap, results_of
from affine_lessons.ir.ops import Module
from affine_lessons.ir.syntax.parser import as_subject

Subject = TypeVar("Subject", bound=Expr | AffineMap | Module)


@dataclass(frozen=True)
class Step:
    """One rewrite: the rule's name, the part before and after, and the reasoning, line by line.

    The parts are expressions, or the text of the operations concerned.
    """

    rule: str
    before: Expr | str
    after: Expr | str
    because: tuple[str, ...] = ()
    place: Place | None = None
    # Rebuilds the whole program as it stood after this step, so that `check` can judge the step.
    snapshot: Callable[[], Module] | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        heading = f"{self.place}: {self.rule}" if self.place else self.rule
        lines = [heading, _indent("before: ", self.before), _indent("after:  ", self.after)]
        return "\n".join(lines + [f"    {line}" for line in self.because])


@dataclass(frozen=True)
class Declined:
    """A refusal to rewrite, with a reason that a student can read."""

    reason: str
    subject: Expr | str | None = None
    rule: str | None = None
    place: Place | None = None

    def __str__(self) -> str:
        heading = ": ".join(str(part) for part in (self.place, self.rule) if part)
        heading = f"{heading} declined".lstrip()
        if self.subject is None:
            return f"{heading}: {self.reason}"
        return f"{heading}\n{_indent('', self.subject)}\n    {self.reason}"


class Refusal(Exception):
    """Carries the reason for a `Declined` out of a pass's helpers."""


@dataclass(frozen=True, repr=False)
class Result(Generic[Subject]):
    """The outcome of a pass. `program` is of the same kind as `original`."""

    original: Subject
    program: Subject
    steps: tuple[Step, ...] = ()
    declined: tuple[Declined, ...] = ()
    assumed: tuple[str, ...] = ()

    def explain(self) -> str:
        """Every step and every refusal, as text."""
        return "\n".join(map(str, (*self.steps, *self.declined))) or "nothing to rewrite"

    def __repr__(self) -> str:
        return str(self.program)


def affine_subject(given: Subject, what: str) -> Subject:
    """An expression, a map or a set, from its text if need be."""
    found = as_subject(given)
    if not isinstance(found, Expr | AffineMap):
        raise Error(f"{what} works on an expression, a map or a set, not on {type(found).__name__}")
    return cast(Subject, found)


def each_result(
    subject: Subject,
    rewrite: Callable[[Expr], tuple[Expr, list[Step], list[Declined]]],
    assumed: tuple[str, ...] = (),
) -> Result[Subject]:
    """Rewrite an expression, or each result of a map on its own."""
    outcomes = [rewrite(expr) for expr in results_of(subject)]
    exprs = tuple(expr for expr, _, _ in outcomes)
    steps = tuple(step for _, taken, _ in outcomes for step in taken)
    declined = tuple(refusal for _, _, refusals in outcomes for refusal in refusals)
    new = subject.with_results(exprs) if isinstance(subject, AffineMap) else exprs[0]
    return Result(subject, cast(Subject, new), steps, declined, assumed)


def _indent(label: str, part: Expr | str) -> str:
    return "  " + label + str(part).replace("\n", "\n  " + " " * len(label))
