"""From a refutation to a report that could be filed."""

from __future__ import annotations

import itertools
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from affine_lessons.auditor.auditing import Case, Finding
from affine_lessons.auditor.native import Reproducer, reproduce
from affine_lessons.auditor.observing import with_meanings
from affine_lessons.expr import (
    NO_ALIAS,
    NO_OVERFLOW,
    Const,
    Error,
    holds,
    read_conditions,
    require_type,
)
from affine_lessons.judge import Counterexample, Verdict, function_judges, reduce_program
from affine_lessons.mlir import KNOWN, STORES, Module, as_program, types
from affine_lessons.program import assumptions_for, still_meant
from affine_lessons.progress import seconds_left, time_limit

MOST_CONDITIONS, MOST_TRIES = 3, 30  # That are joined by "and"; that are tried in all.
MOST_CONSTANTS = 3
_SEEN = (*STORES, "memref.copy", "func.call")


@dataclass(frozen=True, repr=False)
class Report:
    """A miscompile, cut down. `condition` is one under which the rewrite is proved, or empty."""

    case: Case
    program: Module
    output: Module
    verdict: Verdict
    reproducer: Reproducer | str  # Or why there is none.
    condition: str = ""

    @property
    def is_confirmed(self) -> bool:
        """Do the native runs differ?"""
        return (
            not isinstance(self.reproducer, str) and self.reproducer.before != self.reproducer.after
        )

    def __repr__(self) -> str:
        flags = " | mlir-opt ".join(map(shlex.join, self.case.pipeline.stages))
        parts = [f"# `{flags}` miscompiles `@{self.case.function}`"]
        parts += [f"`mlir-opt {flags}` turns `program.mlir`,", _block(self.program, "mlir")]
        parts += [
            "into this:",
            _block(self.output, "mlir"),
            "The two differ:",
            _block(self.verdict),
        ]
        if isinstance(run := self.reproducer, str):
            parts += [f"There is no file to show this: {run}."]
        else:
            parts += [
                "The first `RUN` line of `reproducer.mlir` runs it without the pass:",
                _block(run.before),
            ]
            parts += ["The second runs it with the pass:", _block(run.after)]
            parts += ["**The native runs do not show the difference.**"] * (not self.is_confirmed)
        condition = f"The rewrite is proved where `{self.condition}`." if self.condition else ""
        return "\n\n".join([*parts, condition or "No condition was found under which it is right."])

    def write(self, folder: Path | str) -> Path:
        """Into a new folder inside this one, whose name it gives."""
        stem = "".join(
            c if c.isalnum() else "_" for c in f"{Path(self.case.file).stem}_{self.case.function}"
        )
        names = (Path(folder, f"{stem[:80]}-{number}") for number in itertools.count(1))
        (own := next(name for name in names if not name.exists())).mkdir(parents=True)
        files = {"report.md": self, "program.mlir": self.program, "output.mlir": self.output}
        files |= (
            {} if isinstance(self.reproducer, str) else {"reproducer.mlir": self.reproducer.text}
        )
        for name, content in files.items():
            (own / name).write_text(f"{content}".rstrip() + "\n", encoding="utf-8")
        return own


def _block(content: object, language: str = "text") -> str:
    return f"````{language}\n{content}\n````"


def report(finding: Finding) -> Report:
    """Cut the program down, run it natively, and look for the condition that the pass lacks."""
    require_type(finding, Finding, "one finding of an audit")
    if not (finding.verdict is not None and (first := finding.verdict.counterexample)):
        raise Error(f"only a refuted function has a report, and this one is '{finding.status}'")
    case, may_overflow = finding.case, "overflow" in finding.verdict.advice
    words = NO_ALIAS * (not first.overlap), NO_OVERFLOW * (not may_overflow)
    plain = replace(case, assume=(*case.assume, *filter(None, words)))  # So that it stays as plain.
    found = _shown(_cut_down(plain, must_show=False))
    # Undefined behaviour need not show when it is run, least of all once its result is unused.
    if not (found and found.is_confirmed) and (whole := _shown(case)):
        found = (_shown(_cut_down(plain, must_show=True)) if whole.is_confirmed else found) or whole
    if not found or not found.verdict.counterexample:
        raise Error("the difference was not found again in the time limit")
    with time_limit(case.timeout):
        pair = replace(found.case, assume=case.assume), found.program, found.output
        return replace(found, condition=_condition(*pair, found.verdict.counterexample))


def _cut_down(case: Case, must_show: bool) -> Case:
    whole = as_program(case.program)

    def fails(program: Module) -> bool:
        smaller = replace(case, program=str(program))
        if _shows_something(program) < _shows_something(whole) or not _differs(smaller):
            return False
        return not must_show or bool((run := _shown(smaller)) and run.is_confirmed)

    with time_limit(case.timeout):
        return replace(case, program=str(reduce_program(whole, fails)))


def _shows_something(program: Module) -> bool:
    """Empty loops can be miscompiled too, but then no run shows it and no condition is proved."""
    return any(
        op.operands if op.name == "func.return" else op.name in _SEEN or op.name not in KNOWN
        for op in program.walk()
    )


def _differs(case: Case) -> bool:
    if not (versions := case.versions()):
        return False
    old, new = with_meanings(*versions)
    conditions, words = assumptions_for(old, still_meant(case.assume, old))
    return any(judge.quick_look() for judge in function_judges(old, new, conditions, assumed=words))


def _shown(case: Case) -> Report | None:
    """The case as it stands, with its native runs, if it is refuted."""
    with time_limit(case.timeout):
        versions = case.versions()
        verdict = versions and case.verdict(*versions)
        if not (versions and isinstance(verdict, Verdict) and verdict.counterexample):
            return None
        try:
            return Report(case, *versions, verdict, reproduce(case, verdict.counterexample))
        except Error as error:
            return Report(case, *versions, verdict, error.message)


def _condition(case: Case, old: Module, new: Module, first: Counterexample) -> str:
    """Rule out each counterexample by one more comparison, until what is left is proved."""
    candidates = list(_comparisons(old, case.function))
    waiting: list[tuple[list[str], Counterexample]] = [([], first)]
    options = (
        [*chosen, each]
        for chosen, example in waiting  # The list grows on the way.
        for each in [
            *[NO_ALIAS] * bool(example.overlap),
            *_ruling_out(candidates, example),
            NO_OVERFLOW,
        ]
        if each not in chosen and len(chosen) < MOST_CONDITIONS
    )
    for option in itertools.islice(options, MOST_TRIES):
        verdict = case.verdict(old, new, *option, share=1 / 8) if seconds_left() else None
        if isinstance(verdict, Verdict) and verdict.status == "proved":
            return " and ".join(option)
        if isinstance(verdict, Verdict) and verdict.counterexample:
            waiting.append((option, verdict.counterexample))
    return ""


def _ruling_out(candidates: list[str], example: Counterexample) -> list[str]:
    return [text for text in candidates if not holds(read_conditions(text)[0].tree, example.inputs)]


def _comparisons(module: Module, name: str) -> Iterator[str]:
    """Among the function's own integers and constants, the weakest first."""
    function = module.functions()[name]
    names = [v.name for v in function.body.arguments if types.width(v.type)]
    found = [op.attributes.get("value") for op in module.walk()]
    found += [
        e.value
        for op in module.walk()
        for m in op.attributes.get("maps", ())
        for e in m.results
        if isinstance(e, Const)
    ]
    numbers = sorted({0, *(n for n in found if type(n) is int)}, key=abs)[:MOST_CONSTANTS]
    pairs = [*itertools.product(names, map(str, numbers)), *itertools.combinations(names, 2)]
    for relation in ("!=", ">=", "<=", ">", "<"):
        yield from (f"{a} {relation} {b}" for a, b in pairs)
    yield from (f"{a} mod {n} == 0" for a in names for n in (2, 4))
    yield from (f"{a} == {b}" for a, b in pairs)
