"""Partial credit, and checks that let Run All reach the end of a handout. See also `grading`.

A test cell ends with `by_coverage` or `by_claims`. nbgrader takes its value for the score.
"""

from __future__ import annotations

import io
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from fractions import Fraction
from itertools import product
from textwrap import indent
from typing import Any

from affine_lessons.course import answers, grading
from affine_lessons.course.grading import UNANSWERED, Failed, Trial, located, require, say
from affine_lessons.course.judging import is_blank
from affine_lessons.expr import Division, Error, Expr, Undefined, nodes, read_expression
from affine_lessons.judge import NeverDefined
from affine_lessons.mlir import Module
from affine_lessons.passes import Pattern
from affine_lessons.program import Visit, run
from affine_lessons.proofs import Checked, settles, verify
from affine_lessons.simplifier import Declined

SMALLEST_MARK = Fraction(1, 4)  # Marks are rounded down to this, so a token answer earns none.

_states: dict[str, str] = {}  # How each task stood when its checks last ran.


@contextmanager
def checking(task: str) -> Iterator[None]:
    """Around the checks that a student sees. A failure is printed, and noted for `summary`."""
    mode, printed = os.environ.get("NBGRADER_EXECUTION"), io.StringIO()
    try:
        with redirect_stdout(printed), located():
            yield
        _states[task] = "✓ passes its checks"
    except Failed as failed:
        if mode == "validate":
            raise
        is_empty = failed.message == UNANSWERED
        _states[task] = "○ not answered yet" if is_empty else "✗ does not pass its checks yet"
        print("○ Not answered yet." if is_empty else failed, file=printed)
    if mode != "autograde":  # There the hidden tests have the only word.
        say(printed.getvalue().rstrip())


def summary(*tasks: str) -> None:
    """How each task stood when its checks last ran."""
    for task in tasks:
        say(f"{task}: {_states.get(task, '○ its checks have not been run')}")


def by_coverage(
    trial: Trial,
    kinds: Mapping[str, Iterable[Any]],
    points: float,
    traps: Mapping[str, Iterable[Any]] | None = None,
) -> float:
    """Each kind of case is worth the same. It earns the share of its cases that the answer covers,
    or nothing if the answer is ever wrong there.

    On `traps`, and on a kind with nothing to cover, an answer need only do no harm. Such a kind
    counts only if it does harm, so an answer that never fires gains nothing there.
    """
    shares, told = list[Fraction](), list[str]()
    every = [(*each, False) for each in kinds.items()]
    every += [(*each, True) for each in (traps or {}).items()]
    blanks = 0
    for kind, cases, is_trap in every:
        outcomes: dict[tuple[Any, ...], bool | None] = {}
        try:
            outcomes.update(grading.outcomes(trial, cases))
        except Failed as failed:
            blanks += failed.message == UNANSWERED
            if failed.message != UNANSWERED:
                told.append(
                    _detailed(f"✗ {kind}: wrong, so this kind earns nothing.", failed.message)
                )
                shares.append(Fraction(0))
                continue
        wanted = [case for case, outcome in outcomes.items() if outcome is not None]
        missed = [case for case in wanted if not outcomes[case]]
        if is_trap or not wanted:
            told.append(f"✓ {kind}: no harm done in {len(outcomes):,} cases.")
            continue
        shares.append(1 - Fraction(len(missed), len(wanted)))
        if missed:
            covered = f"covers {len(wanted) - len(missed):,} of {len(wanted):,} cases"
            where = grading.at_case(trial, missed[0])
            missing = f"{where}:\nYour answer does no harm, but misses this."
            told.append(_detailed(f"✗ {kind}: {covered}.", missing))
        else:
            told.append(f"✓ {kind}: right in all {len(outcomes):,} cases.")
    require(blanks < len(every), UNANSWERED)
    say("\n".join(told))
    return _rounded(sum(shares, Fraction(0)) / max(1, len(shares)), points)


def by_claims(answer: object, given: str, claims: Sequence[str], points: float) -> float:
    """Each claim is worth the same, and is earned by a proof that cites no shipped theorem.

    It may rest on the claims before it, so that one wrong move costs one claim.
    """
    unproved: list[str] = []
    for claim in claims:
        if not (reason := _why_unproved(answer, given, claim)):
            say(f"✓ Proved: {claim}")
        elif unproved and not _why_unproved(answer, given, claim, unproved):
            say(f"✓ Proved from what was claimed before it: {claim}")
        else:
            say(_detailed(f"✗ Not proved: {claim}", reason))
            unproved.append(claim)
    return _rounded(1 - Fraction(len(unproved), len(claims)), points)


def proves(answer: object, given: str, claims: Sequence[str]) -> None:
    """The visible check of a proof, which is all that grading checks too."""
    for claim in claims:
        reason = _why_unproved(answer, given, claim)
        require(not reason, f"{claim}\n{reason}")
        say(f"✓ Proved: {claim}")


def formula(answer: object, real: Callable[[int], int], *, divides: bool = True) -> Trial:
    """The trial of an expression in the one parameter of `real`."""
    expr = _as_formula(answer)
    is_plain = not any(isinstance(node, Division) for node in nodes(expr))
    require(divides or is_plain, "Leave out every floordiv, ceildiv and mod.")
    return grading.formula_trial(expr, real)


def rewritten(rule: object, expr: Expr) -> Expr | None:
    """What a student's rule makes of an expression, once that is checked. None if it declines."""
    with located():
        given = answers.rule(rule)
    result = grading.call(given, expr)
    if result is None or isinstance(result, Declined):
        return None
    try:
        grading.same_value(expr, grading.expression(result))
    except NeverDefined:
        return None
    return grading.expression(result)


def passed_over(pattern: Any, program: Module, may_fire: bool) -> Module | None:
    """What a student's pattern makes of a function of two numbers, once both have been run.

    None if it leaves the program alone.
    """
    require(callable(pattern) or isinstance(pattern, Pattern), "The answer should be a pattern.")
    after = grading.call(pattern, program)
    require(isinstance(after, Module), "The answer should be a function under @al.pattern(...).")
    if str(after) == str(program):
        return None
    require(may_fire, "Your pattern should leave this program alone.")
    for arguments in product((1, 4, 0, -3), (9, 2, 1, -2)):
        with suppress(Undefined):  # Only the original's can get here.
            run(program, None, *arguments)
            with located(f"With the arguments {arguments}"):
                grading.same_run(program, after, *arguments)
    return answers.program(after)


def counters(program: Module, *arguments: int) -> list[int]:
    """The values that the counter of its first `scf.for` takes."""
    seen: list[int] = []
    bodies = [loop.body for loop in program.walk("scf.for")[:1]]

    def watch(visit: Visit) -> None:
        seen.extend(visit.values[b.arguments[0].name] for b in bodies if visit.op is b.ops[0])

    run(program, None, *arguments, watch=watch)
    return seen


def same_memory(original: Module, answer: object, *arguments: object) -> list[tuple[int, ...]]:
    """A program leaves memory as the original does. Returns where it stored, in order."""
    real, given = run(original, None, *arguments), grading.run_answer(answer, arguments)
    for right, yours in zip(real.memory.values(), given.memory.values(), strict=True):
        place = ""
        while isinstance(right, list) and right != yours:
            at = next(at for at, part in enumerate(right) if part != yours[at])
            place, right, yours = f"{place}[{at}]", right[at], yours[at]
        require(right == yours, f"Yours leaves {yours} in cell {place}, and the original {right}.")
    return [effect.values[:-1] for effect in given.effects if effect.kind == "store"]


def _as_formula(answer: object) -> Expr:
    """Unlike a map's result, it may be written as at school: `max(0, 3n - 1)`, `ceil(n / 4)`."""
    try:
        return grading.expression(answer)
    except Failed:
        if isinstance(answer, str):
            with suppress(Error):
                return read_expression(answer.replace("math.", ""), "<answer>")
        raise


def _why_unproved(answer: object, given: str, claim: str, granted: Sequence[str] = ()) -> str:
    """Empty if the proof settles this claim. It need not settle the others."""
    require(not is_blank(answer), UNANSWERED)
    proof = verify(answer) if isinstance(answer, str) else answer
    goal = [*(f"given {each}" for each in granted), f"claim {claim}"]
    if isinstance(proof, Checked) and not proof:
        require(proof.lines or proof.status == "unreadable", UNANSWERED)
        proof = next(filter(None, _drafts(proof, goal)), proof)
    statement = "\n".join([f"given {given}"] * bool(given) + goal)
    return settles(proof, statement, forbid="all").reason


def _drafts(proof: Checked, goal: list[str]) -> Iterator[Checked]:
    """The proof with this goal alone, less whatever lines are refused or left blank."""
    lines = proof.text.split("\n")
    stated = [at for at, line in enumerate(lines) if re.match(r"\s*claim\b", line)]
    lines = ["" if at in stated or "..." in line else line for at, line in enumerate(lines)]
    if not stated:
        return
    lines[stated[-1] : stated[-1] + 1] = goal
    for _ in 2 * lines:  # Each round drops a line, or first what it cites, which may be gone.
        yield (draft := verify("\n".join(lines), proof.earlier))
        refused = [line.number for line in draft.lines if line.is_right is False]
        if draft.status == "unreadable":  # Its message begins `name:line:column: `.
            refused = [int(n) for n in re.findall(r"^[^\s:]*:(\d+):\d+: ", draft.message)]
        if not refused:
            return
        lines[refused[0] - 1] = lines[refused[0] - 1].rpartition(" from ")[0]


def _detailed(verdict: str, detail: str) -> str:
    return f"{verdict}\n{indent(detail, '    ')}".rstrip()


def _rounded(share: Fraction, points: float) -> float:
    return float(math.floor(share * Fraction(points) / SMALLEST_MARK) * SMALLEST_MARK)
