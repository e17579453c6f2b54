"""Recognises an `scf.while` that counts: a test against a fixed bound, and a fixed step."""

from __future__ import annotations

from dataclasses import dataclass

from affine_lessons.kernel import Poly
from affine_lessons.mlir import Op, Value, has_flag, is_pure, types
from affine_lessons.program.definitions import define
from affine_lessons.program.loops import Axis, Loop
from affine_lessons.program.refs import Ref
from affine_lessons.program.rows import relation_of, word_of
from affine_lessons.program.scope import Scope


class NotCounting(Exception):
    """Carries the reason why a loop is not one that counts."""


@dataclass(frozen=True)
class CountingLoop:
    counter: Value  # As the test sees it.
    start: Value
    bound: Value
    step: Value
    update: Op
    goes_up: bool
    is_inclusive: bool
    is_unsigned: bool
    hoisted: tuple[Op, ...]  # Ops in the loop that give the same on every trip, and must move out.

    @property
    def step_is_negated(self) -> bool:
        """Must the step be negative to move the counter toward the bound?"""
        return self.goes_up == (word_of(self.update) == "subi")


def match_counting_loop(op: Op) -> CountingLoop:
    before = op.body
    condition, *forwarded = before.ops[-1].operands
    test = next((inner for inner in before.ops if condition in inner.results), None)
    if test is None or word_of(test) != "cmpi" or condition in forwarded:
        raise NotCounting(
            f"its condition {condition} is not an arith.cmpi used only as the condition"
        )
    hoisted = _invariant_ops(op, test)
    fixed = _unchanged(op)
    changing = [v for v in test.operands if v in before.arguments and v not in fixed]
    if len(changing) != 1:
        both = " and ".join(map(str, test.operands))
        raise NotCounting(
            f"the loop carries both {both}, and its bound may be changing"
            if changing
            else f"neither of {both} is a counter that the loop carries"
        )
    counter, predicate = changing[0], test.attributes["predicate"]
    if predicate in ("eq", "ne"):
        raise NotCounting(f"its test is '{predicate}', and only <, <=, > and >= set a bound")
    relation, is_left = relation_of(predicate), test.operands[0] is counter
    bound = test.operands[is_left]
    update, step, constants = _update(op, counter, fixed)
    return CountingLoop(
        counter=counter,
        start=op.operands[before.arguments.index(counter)],
        bound=fixed.get(bound, bound),
        step=step,
        update=update,
        goes_up=(relation[0] == "<") == is_left,
        is_inclusive=relation[-1] == "=",
        is_unsigned=predicate[0] == "u",
        hoisted=(*hoisted, *constants),
    )


def as_loop(op: Op, scope: Scope) -> Loop:
    """The `Loop` that a while loop is, if it counts an index upward."""
    found = match_counting_loop(op)
    define_hoisted(scope, op, found)
    step = -Ref(found.step) if found.step_is_negated else Ref(found.step)
    stride, after = scope.form(step), op.regions[1][0]
    is_plain = found.goes_up and not found.is_unsigned and found.counter.type == types.INDEX
    if not is_plain or stride is None or not scope.prove(stride - 1):
        raise NotCounting("it is not known to count an index upward; uplift it to an scf.for first")
    if not is_taken_not_to_wrap(found, scope) and not _last_step_fits(found, scope, stride):
        raise NotCounting(f"its counter may wrap round before it passes {found.bound}")
    counter = after.arguments[op.body.ops[-1].operands[1:].index(found.counter)]
    upper = Ref(found.bound) + 1 if found.is_inclusive else Ref(found.bound)
    fixed = {found.counter, *_unchanged(op)}
    initial = tuple(
        v for v, inner in zip(op.operands, op.body.arguments, strict=True) if inner not in fixed
    )
    return Loop(op, (Axis(counter, (Ref(found.start),), (upper,), step),), initial, False, False)


def define_hoisted(scope: Scope, op: Op, loop: CountingLoop) -> None:
    """What is assumed of a value in the body holds only if the loop makes a trip."""
    is_in_body = any(loop.step in inner.results for inner in op.regions[1][0].ops)
    for condition in scope.conditions if is_in_body else ():
        if {loop.step.name} < set(condition.names):
            raise NotCounting(
                f"'{condition}' is assumed only inside it; define {loop.step} before it"
            )
    for invariant in loop.hoisted:
        define(scope, invariant)


def is_taken_not_to_wrap(loop: CountingLoop, scope: Scope) -> bool:
    """Does a mark on the update, or the user, promise that the counter does not wrap?"""
    if loop.is_unsigned:
        return has_flag(loop.update, "nuw") and not loop.step_is_negated
    return has_flag(loop.update, "nsw") or (scope.no_overflow and loop.counter.type == types.INDEX)


def _last_step_fits(loop: CountingLoop, scope: Scope, stride: Poly) -> bool:
    bound = scope.value(loop.bound)
    last = bound if loop.is_inclusive else bound - 1
    return scope.always_fits(last + stride, types.INDEX, scope.fits(bound, types.INDEX))


def _unchanged(op: Op) -> dict[Value, Value]:
    """The arguments of either region that are the same on every trip, each with that value."""
    after = op.regions[1][0]
    source = dict(zip(after.arguments, op.body.ops[-1].operands[1:], strict=True))
    rounds = zip(op.body.arguments, op.operands, after.ops[-1].operands, strict=True)
    fixed = {arg: start for arg, start, back in rounds if source.get(back, back) in (arg, start)}
    changing = set(op.body.arguments) - set(fixed)
    return fixed | {arg: fixed.get(v, v) for arg, v in source.items() if v not in changing}


def _invariant_ops(op: Op, test: Op) -> list[Op]:
    """What else stands before the test. That region runs at least once, so these may move out."""
    changing = {*op.body.arguments, test.result}
    others = [inner for inner in op.body.ops[:-1] if inner is not test]
    for inner in others:
        if not is_pure(inner):
            raise NotCounting(f"{inner.name} runs before each test, once more than the body does")
        if not changing.isdisjoint(inner.operands):
            raise NotCounting(
                f"{inner.result} is neither the counter nor a fixed bound: it keeps changing"
            )
    return others


def _update(op: Op, counter: Value, fixed: dict[Value, Value]) -> tuple[Op, Value, list[Op]]:
    """The op that moves the counter, its step, and the step's constant if that is in the body."""
    after, forwarded = op.regions[1][0], op.body.ops[-1].operands[1:]
    copies = [
        inner for inner, value in zip(after.arguments, forwarded, strict=True) if value is counter
    ]
    moved = after.ops[-1].operands[op.body.arguments.index(counter)]
    made = {value: inner for inner in after.ops for value in inner.results}
    update = made.get(moved)
    if update is None or word_of(update) not in ("addi", "subi"):
        raise NotCounting(
            f"the next counter, {moved}, is not an arith.addi or arith.subi in the body"
        )
    left, right = update.operands
    if left not in copies and (right not in copies or word_of(update) == "subi"):
        raise NotCounting(f"the next counter, {moved}, is not the counter plus or minus a step")
    step = right if left in copies else left
    step = fixed.get(step, step)
    if step in made and word_of(made[step]) == "constant":
        return update, step, [made[step]]
    if step in made or step in after.arguments:
        raise NotCounting(f"the step {step} is defined inside the loop, and may be changing")
    return update, step, []
