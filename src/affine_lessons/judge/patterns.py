"""Judges a pattern on generated programs. That can refute it, but never prove it."""

from __future__ import annotations

import itertools
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from affine_lessons.expr import Error
from affine_lessons.judge.functions import FunctionJudge
from affine_lessons.judge.programs import function_judges
from affine_lessons.judge.random_programs import random_program
from affine_lessons.judge.reducing import reduce_program
from affine_lessons.judge.testing import Finding
from affine_lessons.judge.verdict import Verdict
from affine_lessons.mlir import Module
from affine_lessons.passes import Pattern, PatternError, rewrite
from affine_lessons.program import assumptions_for, still_meant
from affine_lessons.progress import seconds_left
from affine_lessons.simplifier import Step

MOST_PROGRAMS, MOST_CHANGED = 240, 70  # That are offered to the pattern, and that are compared.
TRIES_TO_REDUCE = 120
_HINT = (
    "\nDoes it return what it builds? And to compare a value with a number, write "
    "at.number(x) == 1: x == 1 is never true"
)


def check_pattern(pattern: Pattern, examples: Sequence[Module], assume: Sequence[str]) -> Verdict:
    counts, reasons = Counter[str](), Counter[str]()
    for program in _programs(pattern, examples):
        if counts["changed"] >= MOST_CHANGED + len(examples) or not seconds_left():
            break
        trial = _Trial(pattern, program, assume)
        if trial.error or trial.found:
            return _smallest(trial)
        counts.update(
            programs=1, changed=bool(trial.steps), steps=len(trial.steps), run=trial.was_run
        )
        reasons.update(each.reason for each in trial.result.declined)
    if not counts["run"]:
        raise Error(
            f"{pattern.name} never fired in {counts['programs']} programs, so there is nothing to "
            "judge; give it some that it should fire on: check(pattern, [program])"
            + (
                f"\nMost often it declined: {max(reasons, key=reasons.__getitem__)}"
                if reasons
                else _HINT
            )
        )
    where = f"in {counts['changed']} of {counts['programs']} programs"
    fired = f"{pattern.name} fired {counts['steps']} times, {where}"
    return Verdict("tested", f"{fired}, and no run told a rewrite from its original")


def _programs(pattern: Pattern, examples: Sequence[Module]) -> Iterator[Module]:
    yield from examples
    rng, wanted = random.Random(0), {*pattern.ops, *_arith_names(pattern.function)}
    programs = (random_program(rng, wanted) for _ in range(2 * MOST_PROGRAMS))
    yield from itertools.islice(
        (p for p in programs if any(map(pattern.takes, p.walk()))), MOST_PROGRAMS
    )


def _arith_names(holder: object) -> Iterator[str]:
    """The `arith` ops that a function's code names. A pattern on loops may look for them inside."""
    for each in getattr(getattr(holder, "__code__", holder), "co_consts", ()):
        if isinstance(each, str) and re.fullmatch(r"arith\.\w+", each):
            yield each
        yield from _arith_names(each)


class _Trial:
    """The pattern on one program, and then a few quick runs of the two versions."""

    def __init__(self, pattern: Pattern, program: Module, assume: Sequence[str]) -> None:
        self.pattern, self.program, self.assume = pattern, program, assume
        self.steps: Sequence[Step] = ()
        self.error: PatternError | None = None
        self.found: tuple[FunctionJudge, Finding] | None = None
        self.was_run = False
        try:
            self.result = rewrite(
                program, [pattern], assume=(assume := still_meant(assume, program))
            )
        except PatternError as error:
            self.error = error
            return
        self.steps, (conditions, words) = self.result.steps, assumptions_for(program, assume)
        judges = function_judges(program, self.result.program, conditions, assumed=words)
        for judge in judges if self.steps else ():
            if found := judge.quick_look():
                self.found = judge, found
                break
            self.was_run |= bool(judge.tester.compared)

    @property
    def symptoms(self) -> set[str]:
        """What it takes to see the failure, if there is one."""
        if not self.found:
            return {self.error.message.partition(":")[0]} if self.error else set()
        found = self.found[1]
        is_undefined = "undefined" in str(found.difference.rewritten)
        return {"a difference", *found.left_out_by, *["undefined"] * is_undefined}


def _smallest(first: _Trial) -> Verdict:
    """A smaller program must fail as plainly, with no new need of an overflow or an overlap."""
    best = first

    def fails(program: Module) -> bool:
        nonlocal best
        trial = _Trial(first.pattern, program, first.assume)
        is_alike = bool(trial.symptoms) and trial.symptoms <= first.symptoms
        best = trial if is_alike else best
        return is_alike

    reduce_program(first.program, fails, TRIES_TO_REDUCE)
    if best.error:
        raise PatternError(f"{best.error.message}\nThe program was:\n{best.program}")
    assert best.found
    judge, found = best.found
    verdict = judge.refuted(judge.tester.shrunk(found))
    step = Step(best.pattern.name, str(best.program), str(best.result.program))
    return replace(
        verdict,
        detail=f"{step.rule} breaks a program: {verdict.detail}",
        step=step,
        program=best.program,
    )
