"""What each operation does when it runs."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from affine_lessons.ir import types
from affine_lessons.ir.dialects.arith import DIVISIONS
from affine_lessons.ir.dialects.memref import is_store
from affine_lessons.ir.errors import Error, Undefined
from affine_lessons.ir.ops import Op, Value, applied_maps, plain_operands
from affine_lessons.semantics import scalars
from affine_lessons.semantics.evaluate import as_function, contains
from affine_lessons.semantics.machine import Action, Effect, Frame, Machine, observed
from affine_lessons.semantics.memory import Buffer, export
from affine_lessons.semantics.scalars import Poison

Handler = Callable[[Machine, Op, list[Any], Frame], Sequence[Any]]
HANDLERS: dict[str, Handler] = {}


def handles(*names: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(names, handler))
        return handler

    return register


def prepare(machine: Machine, op: Op) -> Action:
    if op.name == "arith.constant" and (value := op.attributes["value"]) is not None:
        constant = [scalars.rounded(value, op.result.type) if type(value) is float else value]
        return lambda operands, frame: constant
    if compute := scalars.meaning(op, machine.index_wraps):
        if op.name in DIVISIONS:  # A poison divisor might be zero.
            return lambda both, frame: _poisoned([both[0], observed(both[1])]) or (compute(*both),)
        return lambda operands, frame: _poisoned(operands) or (compute(*operands),)
    action = partial(HANDLERS.get(op.name, _outside), machine, op)
    return _after_maps(op, action) if "maps" in op.attributes else action


def _poisoned(operands: Sequence[Any]) -> Sequence[Any]:
    for operand in operands:
        if type(operand) is Poison:
            return (operand,)
    return ()


def _after_maps(op: Op, action: Action) -> Action:
    """Hand the action its plain operands, then a list of results for each map."""
    plain = len(plain_operands(op))
    maps = [
        (as_function(each.map.results, each.map.inputs), each.operands) for each in applied_maps(op)
    ]
    is_pure = op.name in ("affine.apply", "affine.min", "affine.max")

    def evaluate_then_act(operands: list[Any], frame: Frame) -> Sequence[Any]:
        if bad := _poisoned(operands[plain:]):
            return bad if is_pure else observed(bad[0])
        results = [function([frame[value] for value in values]) for function, values in maps]
        return action(operands[:plain] + results, frame)

    return evaluate_then_act


@handles("affine.apply", "affine.min", "affine.max")
def _apply(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    (results,) = operands
    if min(results) < -(2**63) or max(results) >= 2**63:
        return [scalars.overflow(f"a result of {op.name}", op)]
    return [max(results) if op.name == "affine.max" else min(results)]


@handles("arith.select")
def _select(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    return _poisoned(operands[:1]) or [operands[1] if operands[0] else operands[2]]


@handles("scf.if", "affine.if")
def _if(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    test = observed(operands[0])
    holds = test if op.name == "scf.if" else contains(op.attributes["maps"][0], test)
    arm = op.regions[0 if holds else 1]
    return machine.run_block(arm[0], frame) if arm else ()


def _counts(lower: int, upper: int, step: int, bits: int = 64, unsigned: bool = False) -> range:
    if observed(step) <= 0 and not (unsigned and step):
        raise Undefined(f"a loop's step must be positive, but it is {step}")
    lower, upper, top = observed(lower), observed(upper), (1 << bits - 1) - 1
    if unsigned:
        lower, upper, step, top = *(x % (1 << bits) for x in (lower, upper, step)), 2 * top + 1
    counts = range(lower, upper, step)
    if counts and counts[-1] + step > top:
        raise Undefined(f"the counter would pass {top}, the largest value of its type")
    return counts


@handles("scf.for")
def _for(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    lower, upper, step, *carried = operands
    bits = scalars.bits_of(op.operands[0].type)
    for counter in _counts(lower, upper, step, bits, op.attributes["unsigned"]):
        carried = machine.run_block(op.body, frame, [types.wrap(counter, bits), *carried])
    return carried


@handles("affine.for")
def _affine_for(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    *carried, lower, upper = operands
    for counter in _counts(max(lower), min(upper), op.attributes["steps"][0]):
        carried = machine.run_block(op.body, frame, [counter, *carried])
    return carried


def _points(ranges: Sequence[range]) -> Iterator[tuple[int, ...]]:
    """Like itertools.product, which would first copy each range however long it is."""
    if not ranges:
        yield ()
    elif all(ranges):
        for start in _points(ranges[:-1]):
            yield from ((*start, last) for last in ranges[-1])


@handles("scf.parallel")
def _parallel(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    count = len(op.body.arguments)
    totals = operands[3 * count :]
    for point in _points([_counts(*operands[k : 3 * count : count]) for k in range(count)]):
        parts = machine.run_block(op.body, frame, point)
        triples = zip(op.body.ops[-1].regions, totals, parts, strict=True)
        totals = [machine.run_block(how[0], frame, both)[0] for how, *both in triples]
    return totals


# What affine.parallel starts each kind of reduction from. The kind also names its arith op.
IDENTITIES = {"addi": 0, "muli": 1, "andi": -1, "ori": 0, "xori": 0, "addf": 0.0, "mulf": 1.0}
IDENTITIES |= {"maximumf": -math.inf, "minimumf": math.inf}


@handles("affine.parallel")
def _affine_parallel(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    steps, kinds = op.attributes["steps"], op.attributes["reductions"]
    if unknown := set(kinds) - set(IDENTITIES):
        raise Error(f"the interpreter has no reduction called {min(unknown)}")
    lowers, uppers = map(max, operands[: len(steps)]), map(min, operands[len(steps) :])
    totals: list[Any] = [IDENTITIES[kind] for kind in kinds]
    combiners = [
        prepare(machine, Op(f"arith.{kind}", (result, result), (result,), place=op.place))
        for kind, result in zip(kinds, op.results, strict=True)
    ]
    for point in _points(list(map(_counts, lowers, uppers, steps))):
        triples = zip(combiners, totals, machine.run_block(op.body, frame, point), strict=True)
        totals = [combine(both, frame)[0] for combine, *both in triples]
    return totals


@handles("scf.while")
def _while(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    while True:
        goes_on, *forwarded = machine.run_block(op.regions[0][0], frame, operands)
        if not observed(goes_on):
            return forwarded
        operands = machine.run_block(op.regions[1][0], frame, forwarded)


@handles("memref.load", "memref.store", "affine.load", "affine.store")
def _access(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    buffer, *subscripts = map(observed, operands[is_store(op) :])
    index = tuple(subscripts[0] if "maps" in op.attributes else subscripts)
    if not is_store(op):
        if type(loaded := buffer.load(index)) is Poison:
            loaded.error.place = loaded.error.place or op.place
        return [loaded]
    buffer.store(index, _passed_out(operands[0]))
    machine.effects.append(Effect("store", buffer, (*index, _shown(operands[0], op.operands[0]))))
    return ()


@handles("memref.alloc", "memref.alloca")
def _allocate(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    layout, sizes = types.memref(op.result.type), map(observed, operands)
    assert layout
    shape = tuple(next(sizes) if size is None else size for size in layout.shape)
    if min(shape, default=0) < 0:
        raise Undefined(f"a memref cannot have the shape {list(shape)}")
    return [Buffer(op.result.name, shape, is_local=True)]


@handles("memref.dim")
def _size(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    buffer, axis = map(observed, operands)
    if not isinstance(buffer, Buffer):
        raise Error("the interpreter handles only memrefs of known rank")
    if not 0 <= axis < len(buffer.shape):
        raise Undefined(f"{buffer} has no axis {axis}")
    return [buffer.shape[axis]]


@handles("func.call")
def _call(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    callee = machine.functions[op.attributes["callee"].strip('"')]
    if callee.regions[0]:
        return machine.run_block(callee.body, {}, operands)
    return _outside(machine, op, operands, frame)


def _outside(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    """A declared function or an unknown op: all we can do is note that it ran. Regions do not."""
    is_call = op.name == "func.call"
    target = f"@{op.attributes['callee']}" if is_call else op.name.strip('"')
    values = tuple(itertools.starmap(_shown, zip(operands, op.operands, strict=True)))
    machine.effects.append(Effect("call" if is_call else "op", target, values))
    machine.outside_results += len(op.results)
    return [machine.outside(op, result, machine.outside_results) for result in op.results]


def _passed_out(value: Any) -> Any:
    """A value that we merely do not know may be passed on. True poison may not."""
    is_undefined = type(value) is Poison and isinstance(value.error, Undefined)
    return observed(value) if is_undefined else value


def _shown(value: Any, operand: Value) -> Any:
    return "?" if type(_passed_out(value)) is Poison else export(value, operand.type)
