"""What a loop or a branch tells us inside its body."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from affine_lessons.analysis.definitions import define_extreme
from affine_lessons.analysis.scope import Scope
from affine_lessons.ir.dialects.scf import ranges
from affine_lessons.ir.expr import divisors
from affine_lessons.ir.ops import Op, Value, applied_maps
from affine_lessons.ir.refs import Ref, over_values
from affine_lessons.proof.poly import ZERO, Poly, TooLarge
from affine_lessons.search.facts import NEGATION, Cases, Clause, Fact, compare


def facts_inside(scope: Scope, op: Op, region_number: int) -> Sequence[Clause]:
    if op.name == "scf.if":
        test = scope.tests.get(op.operands[0], ((), ()))[region_number]
        return scope.knowledge.with_definitions(test)
    if op.name == "affine.if":
        return scope.knowledge.with_definitions(_constraints(scope, op, holds=region_number == 0))
    if op.name in ("scf.for", "scf.parallel"):
        return _scf_loop(scope, op)
    if op.name in ("affine.for", "affine.parallel"):
        return _affine_loop(scope, op)
    return ()


def _scf_loop(scope: Scope, op: Op) -> list[Clause]:
    clauses: list[Clause] = []
    for counter, *bounds in ranges(op):
        lower, upper, step = map(scope.value, bounds)
        # An unsigned loop compares as a signed one only while nothing looks negative.
        if not op.attributes.get("unsigned") or all(map(scope.prove, (lower, upper, step))):
            clauses += _counting(scope, counter, lower, [upper], step)
    return clauses


def _affine_loop(scope: Scope, op: Op) -> list[Clause]:
    steps = op.attributes["steps"]
    bounds = [[scope.form(expr) for expr in over_values(each)] for each in applied_maps(op)]
    # The body runs only if the bounds were defined.
    inner = [d for each in applied_maps(op) for e in over_values(each) for d in divisors(e)]
    forms = [form for form in map(scope.form, inner[:8]) if form is not None]
    clauses: list[Clause] = [Fact(form - 1, "a divisor is positive") for form in forms]
    for axis, step in enumerate(steps):
        counter = op.body.arguments[axis]
        start = scope.helper(f"{counter}.start", counter)
        define_extreme(scope, start, "max", bounds[axis])
        uppers = [form for form in bounds[len(steps) + axis] if form is not None]
        clauses += _counting(scope, counter, scope.value(start), uppers, Poly.of(step))
    return clauses


def _counting(
    scope: Scope, counter: Value, lower: Poly, uppers: Sequence[Poly], step: Poly
) -> list[Clause]:
    """The counter is `lower + k*step` for some k >= 0, and it is below every upper bound."""
    if step.number is not None and step.number <= 0:
        return []
    clauses: list[Clause] = [Fact(step - 1, f"the step of {counter} is positive")]
    trips = Poly.of(Ref(scope.helper(f"k_{counter.name[1:]}", counter)))
    spans = [(upper - lower - step).number for upper in uppers]
    if any(span is not None and span <= 0 for span in spans):  # There is no second trip.
        scope.equate(counter, lower)
    elif step.number != 1:
        with suppress(TooLarge):
            scope.equate(counter, lower + trips * step)
    value = scope.value(counter)
    if value == Poly.of(Ref(counter)):
        clauses.append(Fact(value - lower, f"{counter} starts at its lower bound"))
    elif value != lower:
        clauses.append(Fact(trips, f"{counter} = {value}, after {trips} whole steps"))
    why = f"{counter} is below its upper bound"
    return clauses + [Fact(upper - value - 1, why) for upper in uppers]


def _constraints(scope: Scope, op: Op, holds: bool) -> Sequence[Clause]:
    applied = applied_maps(op)[0]
    why = f"the affine.if condition {'holds' if holds else 'fails'} here"
    parts = [
        () if form is None else compare(form, relation if holds else NEGATION[relation], ZERO, why)
        for form, relation in zip(
            map(scope.form, over_values(applied)), op.attributes["maps"][0].relations, strict=True
        )
    ]
    if holds or len(parts) == 1:
        return [clause for part in parts for clause in part]
    return [Cases(tuple(parts), "one of the affine.if's constraints fails")]
