"""Checks a proof about a loop, as three ordinary proofs. Runs of the loop give the feedback."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from affine_lessons.expr import (
    Expr,
    Undefined,
    assignments,
    comparisons,
    evaluate,
    holds,
    variables,
)
from affine_lessons.kernel import Induction, Poly, Statement
from affine_lessons.proofs.feedback import Checked
from affine_lessons.proofs.lines import PARTS, Script
from affine_lessons.proofs.samples import samples

STARTS, MOST_TRIPS = 200, 60  # Tries to find an input, and trips that are run on each.
LARGEST_VALUE = 256  # Bits. A run stops there.
State = dict[str, int]


def check_loop(script: Script, check: Callable[[Script], Checked]) -> Checked:
    loop = script.induction
    answer = Checked("refused", "", script.name, loop.at_the_exit, loop=script)
    for inputs in _inputs(loop):
        if why := _fault(loop, inputs):
            return replace(answer, message=why, counterexample=inputs)
    if not loop.invariant or not loop.claims:
        lacking = "claim" if loop.invariant else "invariant"
        return replace(answer, status="unfinished", message=f"There is no `{lacking}` line yet.")
    statements = loop.at_the_start, loop.each_trip, loop.at_the_exit
    for (part, where), statement in zip(PARTS.items(), statements, strict=True):
        own = check(
            Script(lines=script.parts[part], has_gap=script.has_gap, part_of_loop=statement)
        )
        answer = replace(answer, lines=(*answer.lines, *own.lines), uses=answer.uses | own.uses)
        if not own:
            message = _too_weak(loop, part, own) or f"{where}: {own.message}"
            return replace(own, message=message, name=script.name, lines=answer.lines, loop=script)
    if script.has_gap:
        return replace(answer, status="unfinished", message="Fill in each `...`.")
    return replace(answer, status="proved", theorem=own.theorem)


def _inputs(loop: Induction) -> list[State]:
    """Some that meet the givens, the smallest first."""
    exprs = [
        *loop.givens,
        loop.test,
        *loop.start.values(),
        *loop.step.values(),
        *loop.invariant,
        *loop.claims,
    ]
    names = [var for var in variables(*exprs) if var not in loop.start]
    points = samples(Statement(loop.givens, []).hypotheses, STARTS, list(map(Poly.of, names)))
    found = {tuple(point[var] for var in names) for point in points}
    ordered = sorted(found, key=lambda numbers: (sum(map(abs, numbers)), [-n for n in numbers]))
    return [dict(zip((var.name for var in names), numbers, strict=True)) for numbers in ordered]


def _states(loop: Induction, inputs: State) -> Iterator[State]:
    """Before each test. A run that divides by zero stops."""
    with suppress(Undefined):
        state = inputs | {str(name): _value(each, inputs) for name, each in loop.start.items()}
        for _ in range(MOST_TRIPS):
            goes_on = holds(loop.test, state)
            yield state
            if not goes_on or max(map(abs, state.values())).bit_length() > LARGEST_VALUE:
                return
            state = state | {str(name): _value(each, state) for name, each in loop.step.items()}


def _value(expr: Expr, state: State) -> int:
    return int(evaluate(expr, **{var.name: state[var.name] for var in variables(expr)}))


def _fault(loop: Induction, inputs: State) -> str:
    """Where a run on these inputs breaks the invariant or the claim."""
    given = f"With {assignments(inputs)}" if inputs else "When it is run"
    for trips, state in enumerate(_states(loop, inputs)):
        now = assignments({str(name): state[str(name)] for name in loop.start})
        if why := _broken(loop.invariant, state):
            when = f"after trip {trips}" if trips else "at the start"
            return f"The invariant is false. {given}, it fails {when}, where {now}: {why}."
        if not holds(loop.test, state) and (why := _broken(loop.claims, state)):
            return f"The claim is false. {given}, the loop ends with {now}: {why}."
    return ""


def _broken(conditions: Sequence[Expr], state: State) -> str:
    with suppress(Undefined):
        for each in conditions:
            if not holds(each, state):
                false = next(part for part in comparisons(each) if not holds(part, state))
                a, b = (_value(side, state) for side in false.children)
                return f"`{false}` says {a} {false.word} {b}"
    return ""


def _too_weak(loop: Induction, part: str, refusal: Checked) -> str:
    """Where a part's claim is false, either a run gets there or the invariant is weak."""
    if part == "start" or not refusal.counterexample or not refusal.message.startswith("The claim"):
        return ""
    every = [
        *loop.givens,
        loop.test,
        *loop.start,
        *loop.start.values(),
        *loop.step.values(),
        *loop.invariant,
        *loop.claims,
    ]
    state = {var.name: refusal.counterexample.get(var.name, 0) for var in variables(*every)}
    inputs = {name: number for name, number in state.items() if name not in map(str, loop.start)}
    failure = (
        "one more trip breaks it" if part == "trip" else "the loop stops, and the claim is false"
    )
    return _fault(loop, inputs) or (
        f"The invariant is too weak. It allows {assignments(refusal.counterexample)}, and from "
        f"there {failure}. No run was seen to reach that state, so add what rules it out."
    )
