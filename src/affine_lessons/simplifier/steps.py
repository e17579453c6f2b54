"""What a pass hands back: the new program, each step taken, and each refusal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from affine_lessons.expr import AffineMap, Expr, Place, divisors, relate, results_of, variables
from affine_lessons.kernel import Invalid, Statement, Theorem
from affine_lessons.mlir import Module
from affine_lessons.progress import limits_met
from affine_lessons.prover import Proof, Reason, unfolded

if TYPE_CHECKING:
    from affine_lessons.proofs import Checked

Subject = TypeVar("Subject", bound=Expr | AffineMap | Module)


class Lines:
    """A field for lines, or for a function that gives them. Most are never read."""

    def __set__(self, step: Step, lines: Iterable[str] | Callable[[], Iterable[str]]) -> None:
        vars(step)["_lines"] = lines

    def __get__(self, step: Step | None, kind: type) -> tuple[Reason, ...]:
        if step is None:
            return ()  # The field's default.
        if "_read" not in vars(step):
            lines = vars(step)["_lines"]
            vars(step)["_read"] = tuple(unfolded(lines() if callable(lines) else lines))
        return cast(tuple[Reason, ...], vars(step)["_read"])


@dataclass(frozen=True)
class Step:
    """One rewrite: the rule's name, the part before and after, and the reasoning, line by line.

    The parts are expressions, or the text of the operations concerned. A step on an expression
    has what was `given`; one on a program has the prover's `proofs` of the bounds that it needs.
    """

    rule: str
    before: Expr | str
    after: Expr | str
    because: Lines = Lines()
    place: Place | None = None
    # Rebuilds the whole program as it stood after this step, so that `check` can judge the step.
    snapshot: Callable[[], Module] | None = field(default=None, compare=False, repr=False)
    given: Sequence[Expr] = field(default=(), compare=False, repr=False, kw_only=True)
    proofs: Sequence[Proof] = field(default=(), compare=False, repr=False, kw_only=True)

    @property
    def statement(self) -> Statement | None:
        """What a step on an expression claims."""
        if isinstance(self.before, str) or isinstance(self.after, str):
            return None
        names, own = set(variables(self.before, self.after)), divisors(self.before)
        signs = [relate(divisor, ">", 0) for divisor in own]
        given = [each for each in dict.fromkeys(self.given) if each not in signs]
        for _ in given:  # Keep what is linked to the step by a chain of names.
            names.update(*(used for each in given if names & (used := set(variables(each)))))
        given = [each for each in given if names.intersection(variables(each))]
        return Statement(given, [relate(self.before, "==", self.after)])

    @cached_property
    def theorems(self) -> tuple[Theorem, ...]:
        """What the step rests on, as the kernel has checked it. A wrong step raises `Invalid`."""
        from affine_lessons.proofs import find
        from affine_lessons.prover import replay

        found: list[Theorem] = []
        evidence = [*self.proofs, *(line.evidence for line in self.because if line.evidence)]
        for each in {id(each): each for each in evidence}.values():
            found += each.theorems if isinstance(each, Step) else [replay(each)]
        if self.statement:
            if not (own := find(self.statement)):
                raise Invalid(f"no proof was found that {self.before} is {self.after}")
            found.append(own)
        return tuple(found)

    @cached_property
    def proof(self) -> Checked | None:
        """The written proof of a step on an expression, as `verify` returns it."""
        from affine_lessons.proofs import written

        with suppress(Invalid):
            return written(self.statement, self.theorems[-1]) if self.statement else None
        return None

    def as_line(self) -> str:
        """This step, as a line of a larger one."""
        says = f"{self.rule}: {self.before} = {self.after}"
        return Reason(says, evidence=self, more=partial(getattr, self, "because"))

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
    limits: tuple[str, ...] = ()  # Those that cut some work short.

    def explain(self) -> str:
        """Every step and every refusal, as text."""
        told = "\n".join(map(str, (*self.steps, *self.declined))) or "nothing to rewrite"
        return "\n".join([told, *(f"stopped short at the limit on {each}" for each in self.limits)])

    def __repr__(self) -> str:
        return str(self.program)


def each_result(
    subject: Subject,
    rewrite: Callable[[Expr], tuple[Expr, list[Step], list[Declined]]],
    assumed: tuple[str, ...] = (),
) -> Result[Subject]:
    """Rewrite an expression, or each result of a map on its own."""
    with limits_met() as limits:
        outcomes = [rewrite(expr) for expr in results_of(subject)]
    exprs = tuple(expr for expr, _, _ in outcomes)
    steps = tuple(step for _, taken, _ in outcomes for step in taken)
    declined = tuple(refusal for _, _, refusals in outcomes for refusal in refusals)
    new = subject.with_results(exprs) if isinstance(subject, AffineMap) else exprs[0]
    return Result(subject, cast(Subject, new), steps, declined, assumed, tuple(limits))


def _indent(label: str, part: Expr | str) -> str:
    return "  " + label + str(part).replace("\n", "\n  " + " " * len(label))
