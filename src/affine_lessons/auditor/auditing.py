"""Runs a real pass on one function at a time, and judges the result."""

from __future__ import annotations

import itertools
import math
import random
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from affine_lessons.auditor.isolating import SYMBOL, alone, functions_in, name_of
from affine_lessons.auditor.lit import Pipeline, given_pipeline, pipelines_in
from affine_lessons.auditor.observing import (
    opened,
    own_buffers,
    shared_buffers,
    with_marks_stored,
    with_meanings,
    with_uses,
)
from affine_lessons.expr import (
    Assume,
    Error,
    Source,
    blanket_assumptions,
    mlir_source,
    require_type,
)
from affine_lessons.judge import NOTHING_TO_SEE, Tools, Verdict, check, random_program, run_tool
from affine_lessons.mlir import Module, chunks, parse_module
from affine_lessons.program import listed, read_assumptions, still_meant
from affine_lessons.progress import seconds_left, time_limit

STATUSES = ("proved", "refuted", "tested", "cannot tell", "unchanged")
_AS_ARGUMENTS = "its own buffers were taken as arguments"
_AS_SEEN = "the values that it leaves unused were taken as seen, in any order"
# A function's text ends at the first brace that stands no further in than it does.
_FUNCTION = re.compile(
    rf"^([ \t]*)(?:\w+\.)?func (?:\w+ )?@(?P<name>{SYMBOL.pattern[1:]})(?:(?!\n\s*func).)*?^\1\}}",
    re.MULTILINE | re.DOTALL,
)
_FAVOURED = {
    "scf-parallel": "scf.parallel",
    "while": "scf.while",
    "scf": "scf.for",
    "affine": "affine.for",
}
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

    def versions(self) -> tuple[Module, Module] | None:
        """The program before and after the pass; or None, if the pass changes nothing."""
        # mlir-opt respells a program as it reads it. That is not the doing of the pass.
        respelled = self.after(self.program, Pipeline(()))
        if (after := self.after(self.program, self.pipeline)) == respelled:
            return None
        old, new = (parse_module(Source(*x)) for x in (("input", self.program), ("output", after)))
        return self._for_judge(old), self._for_judge(new)

    def _for_judge(self, module: Module) -> Module:
        found = [op for op in functions_in(module) if name_of(op) == self.function]
        if not found:
            raise Error(f"the pass has removed or renamed @{self.function}")
        if found[0].name != "func.func":
            raise Error(f"only a func.func can be judged, and this is a {found[0].name}")
        return alone(module, found[0], is_for_judge=True)

    def verdict(self, old: Module, new: Module, *more: str, share: float = 1) -> Verdict | Error:
        """It may take this share of the time that is left."""
        old, new = with_meanings(old, new)
        try:
            assume = [*still_meant(self.assume, old), *more]
            return check(old, new, assume=assume, timeout=max(seconds_left() * share, 0.001))
        except Error as error:
            return error


_FAILURES = {"rejected": "fails", "crashed": "crashes", "timed out": "reaches the time limit"}


@dataclass(frozen=True, repr=False)
class Finding:
    """What a pass did to one function. `status` is one of `STATUSES`."""

    case: Case
    status: str
    detail: str
    verdict: Verdict | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"verdict": None}  # That stays in the process that judged.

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


def audit(
    program: str | Path | Module,
    flags: str | None = None,
    *,
    assume: Assume = None,
    timeout: float = 60,
    tools: Tools = run_tool,
) -> Audit:
    """Run real mlir-opt on each function, and judge what it makes of it.

    Without `flags`, those of the text's `RUN` lines are taken. `tools` may stand in for mlir-opt.
    """
    source = mlir_source(str(program) if isinstance(program, Module) else program, "<text>")
    return Audit(map(judge, cases_in(source, terms_for(flags, assume, timeout, tools))))


def terms_for(flags: str | None, assume: Assume, timeout: float, tools: Tools = run_tool) -> Case:
    """What all the cases have in common. A mistake there is one error, not one a function."""
    require_type(flags, str | None, 'flags as one text, such as "--canonicalize --cse"')
    if not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
        raise Error("the timeout must be a number of seconds above 0")
    assume = listed(assume)
    assumed = (*map(str, read_assumptions(assume)), *sorted(blanket_assumptions(assume)))
    terms = Case(
        "",
        "",
        "",
        Pipeline(()) if flags is None else given_pipeline(flags),
        assumed,
        timeout,
        tools,
    )
    for stage in terms.pipeline.stages or [()]:
        complaint = tools("mlir-opt", "", stage, timeout)[1]
        if re.search(r"Unknown command line|no such option|registered pass", complaint):
            raise Error(f"mlir-opt does not take {terms.pipeline}: {complaint.splitlines()[0]}")
        if "unable to schedule pass" in complaint:
            raise Error(
                f"mlir-opt cannot run {terms.pipeline} on a module. If it is a pass on functions, "
                "write --pass-pipeline='builtin.module(func.func(NAME{OPTIONS}))'"
            )
    return terms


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


def generated_cases(count: int, terms: Case) -> list[Case]:
    """The pass's name tells which dialect it is likely to want."""
    words = str(terms.pipeline)
    wanted = [op for word, op in _FAVOURED.items() if word in words][:1]
    programs = [random_program(random.Random(seed), wanted) for seed in range(count)]
    return [
        replace(terms, file=f"generated-{k}", function="f", program=str(each))
        for k, each in enumerate(programs)
    ]


def _functions(source: Source, terms: Case) -> Iterator[Case]:
    """A function that cannot be read is blanked out, so that it costs only its own line."""
    for start, stop in chunks(source):
        text, module = source.text, None
        while module is None:
            try:
                module = parse_module(Source(source.name, text), start, stop)
            except Error as error:
                at = error.place.offset if error.place else stop
                spans = list(_FUNCTION.finditer(text, start, stop))
                obstacle = f"{f'line {error.place.line}: ' if error.place else ''}{error.message}"
                guilty = [each for each in spans if each.start() <= at < each.end()]
                for name in [each["name"] for each in guilty or spans] or [""]:
                    yield replace(terms, function=name.strip('"'), obstacle=obstacle)
                a, b = guilty[0].span() if guilty else (start, stop)
                text = text[:a] + re.sub(".", " ", text[a:b]) + text[b:]
        for function in functions_in(module):
            yield replace(terms, function=name_of(function), program=str(alone(module, function)))


def judge(case: Case) -> Finding:
    if case.obstacle:
        return Finding(case, "cannot tell", case.obstacle)
    try:
        with time_limit(case.timeout * WORKING_SHARE):
            if (versions := case.versions()) is None:
                return Finding(case, "unchanged", "")
            return _with_buffers_seen(case, *versions)
    except Error as error:
        return _finding(case, error)
    except Exception as error:  # A fault of ours, too, may cost only its own line.
        return Finding(case, "cannot tell", f"internal error: {error!r}; please report this")


def _with_buffers_seen(case: Case, old: Module, new: Module) -> Finding:
    """A pass may do as it likes with a buffer that no one else sees, so a difference there is not
    yet a fault. It is one if the pass does the same to a function that is handed the buffer.
    """
    before, after = (module.functions()[case.function] for module in (old, new))
    source = parse_module(Source("input", case.program))
    buffers = own_buffers(entry := source.functions()[case.function])
    plain = _finding(case, case.verdict(old, new, share=1 / 3 if buffers else 1), old, new)
    mine, theirs = shared_buffers(before, after)
    if mine and plain.status != "refuted":
        seen = case.verdict(opened(old, before, mine), opened(new, after, theirs), share=1 / 2)
        if (found := _finding(case, seen, note=_AS_ARGUMENTS)).status == "proved":
            return found
    is_only_empty, handed = NOTHING_TO_SEE in plain.detail, opened(source, entry, buffers)
    if buffers and plain.status != "refuted":
        found = _variant(case, handed, _AS_ARGUMENTS)
        if found.status == "refuted" or (found.status == "proved" and is_only_empty):
            return found
        plain = found if is_only_empty and found.status == "tested" else plain
    if is_only_empty or (plain.status != "proved" and _is_right_if_pure(case, old, new)):
        for program, is_pure in itertools.product(dict.fromkeys([handed, source]), (True, False)):
            if (found := _variant(case, with_uses(program, is_pure), _AS_SEEN)).status == "proved":
                return found
    return plain


def _is_right_if_pure(case: Case, old: Module, new: Module) -> bool:
    """A test may leave the result of a made-up op unused, and yet not mean it to have an effect."""
    pure = with_meanings(old, new, if_used=False)
    if pure == with_meanings(old, new):
        return False
    found = _finding(case, case.verdict(*pure, share=1 / 3))
    return found.status == "proved" or NOTHING_TO_SEE in found.detail


def _variant(case: Case, program: Module, note: str) -> Finding:
    """What the pass does to this program, in place of the test's own."""
    case = replace(case, program=str(program))
    with suppress(Error):
        if versions := case.versions():
            old, new = with_marks_stored(case.function, *versions)
            return _finding(case, case.verdict(old, new, share=2 / 3), note=note)
    return Finding(case, "unchanged", "")


def _finding(case: Case, verdict: Verdict | Error, *versions: Module, note: str = "") -> Finding:
    if isinstance(verdict, Error):
        outside = [what for module in versions for what in _outside(module)]
        cause = f"it has {outside[0]}, which the judge does not follow: " if outside else ""
        message = verdict.message.partition(". Lower both sides")[0]
        return Finding(case, "cannot tell", " ".join(f"{cause}{message}".split()))
    parts = filter(None, [verdict.detail, verdict.counterexample, verdict.advice, note])
    return Finding(case, verdict.status, " ".join("; ".join(map(str, parts)).split()), verdict)


def _outside(module: Module) -> Iterator[str]:
    for op in module.walk():
        if any(len(region) > 1 for region in op.regions):
            yield "branches between blocks"
        for value in (*op.operands, *op.results):
            yield from (f"{kind}s" for kind in ("vector", "tensor") if f"{kind}<" in value.type)
