"""Runs a real pass on one function at a time, and judges the result."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from affine_lessons.auditor.isolating import SYMBOL, alone, functions_in, name_of
from affine_lessons.auditor.lit import Pipeline, pipelines_in
from affine_lessons.expr import Error, Source
from affine_lessons.judge import Tools, Verdict, check, run_tool
from affine_lessons.mlir import Module, chunks, parse_module
from affine_lessons.program import still_meant
from affine_lessons.progress import seconds_left, time_limit

STATUSES = ("proved", "refuted", "tested", "cannot tell", "unchanged")
WORKING_SHARE = 0.85  # Of a time-out. Work takes a moment to stop.


@dataclass(frozen=True)
class Case:
    """One function, and the pass to try on it."""

    file: str
    function: str
    program: str  # The function with all that it needs.
    pipeline: Pipeline
    assume: tuple[str, ...] = ()
    timeout: float = 60
    tools: Tools = run_tool
    obstacle: str = ""  # Why it cannot be tried.

    def after(self, program: str, pipeline: Pipeline) -> str:
        """What mlir-opt makes of a program."""
        for flags in pipeline.stages or [()]:
            status, program = self.tools("mlir-opt", program, flags, seconds_left())
            if status != "ok":
                who = "the pass" if flags else "with no pass, mlir-opt"
                cause = re.search(r"error: (.*)", program)
                raise Error(f"{who} {_FAILURES[status]}: {cause[1] if cause else program}")
        return program

    def pair(self, before: str, after: str) -> tuple[Module, Module]:
        """The two programs as the judge is to see them."""
        old, new = (parse_module(Source(*x)) for x in (("input", before), ("output", after)))
        return self._for_judge(old), self._for_judge(new)

    def _for_judge(self, module: Module) -> Module:
        found = [op for op in functions_in(module) if name_of(op) == self.function]
        if not found:
            raise Error(f"the pass has removed or renamed @{self.function}")
        if found[0].name != "func.func":
            raise Error(f"only a func.func can be judged, and this is a {found[0].name}")
        return alone(module, found[0], is_for_judge=True)

    def verdict(self, old: Module, new: Module, *more: str) -> Verdict:
        assume = [*still_meant(self.assume, old), *more]
        return check(old, new, assume=assume, timeout=max(seconds_left(), 0.001))


_FAILURES = {"rejected": "fails", "crashed": "crashes", "timed out": "reaches the time limit"}


@dataclass(frozen=True, repr=False)
class Finding:
    """What a pass did to one function. `status` is one of `STATUSES`."""

    case: Case
    status: str
    detail: str

    def as_json(self) -> dict[str, str]:
        where = {"file": self.case.file, "function": self.case.function}
        return where | {
            "pass": str(self.case.pipeline),
            "status": self.status,
            "detail": self.detail,
        }

    def __repr__(self) -> str:
        case = self.case
        where = f"{case.file}{case.function and f' @{case.function}'} [{case.pipeline}]"
        return f"{where}: {self.status}{self.detail and f': {self.detail}'}"


class Audit(tuple[Finding, ...]):
    """The findings, one for each function and pass."""

    @property
    def refuted(self) -> list[Finding]:
        return [finding for finding in self if finding.status == "refuted"]

    @property
    def summary(self) -> str:
        counts = Counter(finding.status for finding in self)
        return f"{len(self)} in all: " + ", ".join(f"{counts[each]} {each}" for each in STATUSES)

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self), self.summary])


def require_pass(terms: Case) -> None:
    """A mistake in the user's own flags is one error, and not one for each function."""
    with time_limit(30):
        try:
            terms.after("", terms.pipeline)
        except Error as error:
            if re.search(r"Unknown command line|no such option|registered pass", error.message):
                raise Error(f"with {terms.pipeline}, {error.message.splitlines()[0]}") from None


def cases_in(source: Source, terms: Case) -> list[Case]:
    """Each function with each pass: that of `terms`, or else those of the `RUN` lines."""
    given = terms.pipeline
    pipelines = [given] if given.stages else pipelines_in(source.text, terms.tools)
    if not pipelines:
        raise Error(f"{source.name} has no RUN line that gives it to mlir-opt; name a pass to run")
    cases = list(_functions(source, replace(terms, file=source.name)))
    if not cases:
        raise Error(f"{source.name} has no function with a body")
    return [
        replace(case, pipeline=each, obstacle=each.refusal or case.obstacle)
        for each in pipelines
        for case in cases
    ]


def _functions(source: Source, terms: Case) -> Iterator[Case]:
    for start, stop in chunks(source):
        try:
            module = parse_module(source, start, stop)
        except Error as error:
            text = re.sub("//.*", "", source.text[start:stop])
            obstacle = f"{f'line {error.place.line}: ' if error.place else ''}{error.message}"
            for name in re.findall(rf"\bfunc (?:\w+ )?{SYMBOL.pattern}", text) or [""]:
                yield replace(terms, function=name.strip('"'), obstacle=obstacle)
            continue
        for function in functions_in(module):
            yield replace(terms, function=name_of(function), program=str(alone(module, function)))


def judge(case: Case) -> Finding:
    if case.obstacle:
        return Finding(case, "cannot tell", case.obstacle)
    try:
        with time_limit(case.timeout * WORKING_SHARE):
            # mlir-opt respells a program as it reads it. That is not the doing of the pass.
            respelled = case.after(case.program, Pipeline(()))
            if (after := case.after(case.program, case.pipeline)) == respelled:
                return Finding(case, "unchanged", "")
            verdict = case.verdict(*case.pair(case.program, after))
    except Error as error:
        return Finding(case, "cannot tell", " ".join(error.message.split()))
    parts = filter(None, [verdict.detail, verdict.counterexample, verdict.advice])
    return Finding(case, verdict.status, " ".join("; ".join(map(str, parts)).split()))
