"""`check`: the one way in to the checker."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from affine_lessons.expr import (
    NO_OVERFLOW,
    Assume,
    Const,
    Error,
    Expr,
    as_formula,
    assumption_texts,
    blanket_assumptions,
    divisors,
    has_extreme,
    inputs_of,
    read_expression,
    require_type,
    results_of,
    variables,
)
from affine_lessons.judge.expressions import ExpressionJudge, with_proof
from affine_lessons.judge.patterns import check_pattern
from affine_lessons.judge.programs import compare_programs
from affine_lessons.judge.real_mlir import MlirRun
from affine_lessons.judge.rules import check_rule
from affine_lessons.judge.verdict import Verdict
from affine_lessons.mlir import Module, as_program, as_subject
from affine_lessons.passes import Pattern
from affine_lessons.program import conditions_for
from affine_lessons.progress import time_limit
from affine_lessons.simplifier import Result, Rule, Step

TIMEOUT = 60  # Seconds.


def check(
    a: Any,
    b: Any = None,
    /,
    *,
    assume: Assume = None,
    proof: bool = False,
    same_order: bool = False,
    exact_index: bool = False,
    timeout: float | None = TIMEOUT,
) -> Verdict:
    """Is a rewrite right? The answer is `proved`, `refuted` with a counterexample, or `tested`.

    - `check(a, b)`: wherever `a` is defined, is `b` defined and the same? Both are expressions,
      maps, sets or programs, or the text of one. Maps pair their inputs by position.
    - `check(result)` or `check([a, b, c])`: a trace. A refutation names the first wrong step.
    - `check(rule)` or `check(rule, examples)`: a stated rule is judged for all values. One that is
      a function is tried on generated expressions and yours.
    - `check(pattern)` or `check(pattern, programs)`: it is tried on generated programs and yours.

    With `proof=True`, the verdict's `proof` is a written one, as `verify` returns it, if there is
    one to show. After `timeout` seconds it stops, and says what was left undone. Assumptions
    that nothing satisfies are an error. So is a difference of unknown meaning: "cannot tell".

    For programs, `assume` may hold `"no-overflow"` and `"no-alias"`, and `same_order` also compares
    the order of stores. `exact_index` lets `index` wrap, as by default, whatever is assumed.
    """
    terms = {"same_order": same_order, "exact_index": exact_index}
    for name, flag in {**terms, "proof": proof}.items():
        require_type(flag, int | None, f"True or False as {name}")
    require_type(timeout, int | float | None, "seconds as the timeout")
    if timeout is not None and not timeout > 0:
        raise Error(f"the timeout must be more than 0 seconds, not {timeout}")
    with time_limit(timeout or math.inf):
        verdict = _check(a, b, assumption_texts(assume), **terms)
        return with_proof(verdict) if proof else verdict


def _check(a: Any, b: Any, assume: list[str], **terms: bool) -> Verdict:
    if isinstance(a, Pattern):
        given = [] if b is None else b if isinstance(b, list | tuple) else [b]
        return check_pattern(a, list(map(as_program, given)), assume)
    if isinstance(a, Rule):
        return check_rule(a, _examples(b), assume)
    if b is not None:
        return _compare(_subject(a), _subject(b), assume, **terms)
    if isinstance(a, Result):
        stated = [*a.assumed, *assume]
        is_program = isinstance(a.original, Module)
        return _check_program_steps(a, stated, **terms) if is_program else _check_steps(a, stated)
    if isinstance(a, list | tuple) and len(a) > 1:
        return _check_stages(list(map(_subject, a)), assume, **terms)
    if callable(a):
        raise Error("to check a function, first mark it with @al.pattern(...) or @al.rule(...)")
    raise Error(
        "check needs two things to compare, or a pass's result, a list of stages, or a rule"
    )


def _subject(given: Any) -> Any:
    if isinstance(given, MlirRun) and given.program is None:
        raise Error(f"there is nothing to check: {given}")
    if isinstance(given, str) and has_extreme(given):
        return read_expression(given, "<text>")
    return Const(given) if isinstance(given, int) else as_subject(given)


def _examples(given: Any) -> list[Expr]:
    """The expressions in one example or several."""
    if given is None:
        return []
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [expr for each in several for expr in results_of(as_formula(_subject(each)))]


def _compare(
    a: Any, b: Any, assume: Assume, same_order: bool = False, exact_index: bool = False
) -> Verdict:
    if isinstance(a, Module) != isinstance(b, Module):
        raise Error("a program can only be compared with a program")
    if isinstance(a, Module):
        assumed = blanket_assumptions(assume) - {NO_OVERFLOW if exact_index else None}
        conditions = conditions_for(a, assume)
        return compare_programs(a, b, conditions, same_order=same_order, assumed=assumed)
    return ExpressionJudge(a, b, assume).verdict()


def _blame(verdict: Verdict, number: int, step: Step) -> Verdict:
    detail = (
        f"step {number} ({step.rule}) changed the meaning, turning {step.before} into {step.after}"
    )
    return replace(verdict, detail=detail, step=step)


def _check_stages(stages: Sequence[Any], assume: Assume, **terms: bool) -> Verdict:
    """Each stage against the first, since a later one may lean on what the first one implies."""
    for number, stage in enumerate(stages[1:], start=1):
        if not (verdict := _compare(stages[0], stage, assume, **terms)):
            before, after = (
                x if isinstance(x, Expr) else str(x) for x in (stages[number - 1], stage)
            )
            return _blame(verdict, number, Step("as given", before, after))
    return verdict


def _check_steps(result: Result[Any], assume: list[str]) -> Verdict:
    overall = _compare(result.original, result.program, assume)
    # A step may use what the whole implies: that each of its divisors is positive.
    positive = [d for expr in results_of(result.original) for d in divisors(expr) if variables(d)]
    for number, step in enumerate(result.steps, start=1):
        before, after = step.before, step.after
        if isinstance(before, Expr) and isinstance(after, Expr) and before is not after:
            judge = ExpressionJudge(before, after, assume, positive, inputs_of(result.original))
            if not (verdict := judge.verdict(use_z3=not overall)):
                return _blame(verdict, number, step)
    return overall


def _check_program_steps(result: Result[Any], assume: list[str], **terms: bool) -> Verdict:
    overall = _compare(result.original, result.program, assume, **terms)
    if overall:
        return overall
    for number, step in enumerate(result.steps, start=1):
        if step.snapshot:
            verdict = _compare(result.original, step.snapshot(), assume, **terms)
            if not verdict:
                return _blame(verdict, number, step)
    return overall
