"""What a loop or a branch tells us inside its body."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from affine_lessons.expr import OPPOSITES, Division, Expr, divisors
from affine_lessons.kernel import ZERO, Poly, TooLarge
from affine_lessons.mlir import Block, Op, Value, applied_maps, types
from affine_lessons.program.definitions import define_extreme
from affine_lessons.program.loops import Axis, Loop
from affine_lessons.program.refs import Ref, over_values
from affine_lessons.program.rows import word_of
from affine_lessons.program.scope import Scope
from affine_lessons.prover import Cases, Clause, Fact, compare

MOST_DIVISORS = 8  # In one counter's bounds, that are noted as positive.


@contextmanager
def entering(scope: Scope, op: Op, region_number: int, block: Block) -> Iterator[None]:
    """Meanwhile, the scope holds what is known at the start of this block of the op."""
    with scope.inside(op, block, _facts_inside(scope, op, region_number)):
        scope.ranges.append(partial(_fitting, scope, op))
        yield


def _fitting(scope: Scope, op: Op) -> Iterator[Expr]:
    """What must fit `index` for the op to be defined: to branch or loop on poison is not."""
    test = scope.producers.get(op.operands[0]) if op.name == "scf.if" else None
    if test and word_of(test) == "cmpi" and test.operands[0].type == types.INDEX:
        yield from map(Ref, test.operands)
    loop = scope.loop(op)
    for axis in loop.axes if loop and not loop.is_unsigned and op.name != "scf.while" else ():
        if axis.counter.type == types.INDEX:
            yield from (*axis.lowers, *axis.uppers, axis.step, Ref(axis.counter) + axis.step)


def _facts_inside(scope: Scope, op: Op, region_number: int) -> Sequence[Clause]:
    is_first = region_number == 0
    if loop := scope.loop(op):
        facts = [fact for axis in loop.axes for fact in _counting(scope, loop, axis)]
        return facts if region_number == len(op.regions) - 1 else ()  # A while's body comes last.
    if op.name == "scf.if":
        return scope.knowledge.with_definitions(scope.test(op.operands[0]).given(is_first))
    if op.name == "affine.if":
        return scope.knowledge.with_definitions(_constraints(scope, op, holds=is_first))
    return ()


def _counting(scope: Scope, loop: Loop, axis: Axis) -> list[Clause]:
    """The counter is `start + k*step` for some k >= 0, and it is below every upper bound."""
    counter, step = axis.counter, scope.form(axis.step)
    lowers, uppers = ([scope.form(e) for e in side] for side in (axis.lowers, axis.uppers))
    if step is None or not counts_as_signed(scope, loop, axis):
        return []
    if step.number is not None and step.number <= 0:  # Such a loop is undefined.
        return []
    scope.axes.setdefault(counter, axis)
    clauses = _defined_bounds(scope, axis)
    if step.number is None:
        clauses.append(Fact(step - 1, f"the step of {counter} is positive"))
    if len(lowers) > 1 or (start := lowers[0]) is None:
        define_extreme(scope, helper := scope.helper(f"{counter}.start", counter), "max", lowers)
        start = scope.value(helper)
    ends = [upper for upper in uppers if upper is not None]
    second = start + step
    if any((gap := (end - second).number) is not None and gap <= 0 for end in ends):  # One trip.
        scope.equate(counter, start)
    elif step.number != 1:
        trips = Poly.of(Ref(scope.helper(trips_name(counter), counter)))
        with suppress(TooLarge):
            scope.equate(counter, start + trips * step)
    value = scope.value(counter)
    if (Ref(counter),) in value.terms:
        clauses.append(Fact(value - start, f"{counter} starts at its lower bound"))
    elif value != start:
        clauses.append(Fact(trips, f"{counter} = {value}, after {trips} whole steps"))
    why = f"{counter} is below its upper bound"
    return clauses + [Fact(end - value - 1, why) for end in ends]


def trips_name(counter: Value) -> str:
    """What proofs call the number of trips that a loop has made so far."""
    return f"k_{counter.name[1:]}"


def counts_as_signed(scope: Scope, loop: Loop, axis: Axis) -> bool:
    """An unsigned loop compares as a signed one only while nothing looks negative."""
    forms = map(scope.form, (*axis.lowers, *axis.uppers, axis.step)) if loop.is_unsigned else ()
    return all(form is not None and scope.prove(form) for form in forms)


def _defined_bounds(scope: Scope, axis: Axis) -> list[Clause]:
    """The body runs only if the bounds were defined."""
    bounds = [bound for bound in axis.lowers + axis.uppers if bound.cost >= Division.price]
    forms = map(scope.form, [d for bound in bounds for d in divisors(bound)][:MOST_DIVISORS])
    return [Fact(f - 1, "a divisor is positive") for f in forms if f and f.number is None]


def _constraints(scope: Scope, op: Op, holds: bool) -> Sequence[Clause]:
    applied = applied_maps(op)[0]
    why = f"the affine.if condition {'holds' if holds else 'fails'} here"
    parts = [
        () if form is None else compare(form, relation if holds else OPPOSITES[relation], ZERO, why)
        for form, relation in zip(
            map(scope.form, over_values(applied)), op.attributes["maps"][0].relations, strict=True
        )
    ]
    if holds or len(parts) == 1:
        return [clause for part in parts for clause in part]
    return [Cases(tuple(parts), "one of the affine.if's constraints fails")]
