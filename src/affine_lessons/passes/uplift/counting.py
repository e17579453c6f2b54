"""Recognises an `scf.while` that counts: a test against a fixed bound, and a fixed step."""

from __future__ import annotations

from dataclasses import dataclass

from affine_lessons.ir.dialects.syntax import is_pure
from affine_lessons.ir.ops import Op, Value
from affine_lessons.passes.result import Refusal
from affine_lessons.semantics.scalars import relation_of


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
        return self.goes_up == (self.update.name == "arith.subi")


def match_counting_loop(op: Op) -> CountingLoop:
    before = op.body
    condition, *forwarded = before.ops[-1].operands
    test = next((inner for inner in before.ops if condition in inner.results), None)
    if test is None or test.name != "arith.cmpi" or condition in forwarded:
        raise Refusal(f"its condition {condition} is not an arith.cmpi used only as the condition")
    hoisted = _invariant_ops(op, test)
    fixed = _unchanged(op)
    changing = [v for v in test.operands if v in before.arguments and v not in fixed]
    if len(changing) != 1:
        both = " and ".join(map(str, test.operands))
        raise Refusal(
            f"the loop carries both {both}, and its bound may be changing"
            if changing
            else f"neither of {both} is a counter that the loop carries"
        )
    counter, predicate = changing[0], test.attributes["predicate"]
    if predicate in ("eq", "ne"):
        raise Refusal(f"its test is '{predicate}', and only <, <=, > and >= set a bound")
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
            raise Refusal(f"{inner.name} runs before each test, once more than the body does")
        if not changing.isdisjoint(inner.operands):
            raise Refusal(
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
    if update is None or update.name not in ("arith.addi", "arith.subi"):
        raise Refusal(f"the next counter, {moved}, is not an arith.addi or arith.subi in the body")
    left, right = update.operands
    if left not in copies and (right not in copies or update.name == "arith.subi"):
        raise Refusal(f"the next counter, {moved}, is not the counter plus or minus a step")
    step = right if left in copies else left
    step = fixed.get(step, step)
    if step in made and made[step].name == "arith.constant":
        return update, step, [made[step]]
    if step in made or step in after.arguments:
        raise Refusal(f"the step {step} is defined inside the loop, and may be changing")
    return update, step, []
