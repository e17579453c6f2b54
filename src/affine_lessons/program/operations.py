"""How the interpreter runs each operation. Integer ops are read from their rows."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from affine_lessons.expr import (
    Endless,
    Error,
    IndexOverflow,
    Undefined,
    contains,
    divisors,
    variables,
)
from affine_lessons.mlir import (
    ACCESSES,
    ALLOCATIONS,
    APPLIES,
    SIZES,
    Op,
    applied_maps,
    basis,
    has_flag,
    is_store,
    types,
)
from affine_lessons.program.floats import float_function
from affine_lessons.program.loops import Loop, loop_of, reductions
from affine_lessons.program.machine import Action, Frame, Machine, displayed, observed, points
from affine_lessons.program.memory import Buffer, Poison, layout_of
from affine_lessons.program.rows import Row, bits_of, row_of
from affine_lessons.smt import INTEGERS

Handler = Callable[[Machine, Op, list[Any], Frame], Sequence[Any]]
HANDLERS: dict[str, Handler] = {}


def handles(*names: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(names, handler))
        return handler

    return register


def prepare(machine: Machine, op: Op) -> Action:
    """The function that runs this op, from its operands' values to its results'."""
    if row := row_of(op, machine.index_bits):
        return _by_row(machine, op, row)
    if compute := float_function(op):
        return _on_floats(op, compute)
    if (loop := loop_of(op)) and not loop.shares_tensors:
        return _loop(machine, loop)
    if op.name in ACCESSES:
        return _access(machine, op)
    if op.name not in HANDLERS:
        return lambda operands, frame: machine.outside(op, operands)
    action = partial(HANDLERS[op.name], machine, op)
    return _after_maps(machine, op, action) if "maps" in op.attributes else action


def _first_poison(operands: Sequence[Any]) -> Poison:
    return next(operand for operand in operands if type(operand) is Poison)


def _by_row(machine: Machine, op: Op, row: Row) -> Action:
    count, type_ = len(op.results), op.result.type
    bits = bits_of(type_, machine.index_bits)
    low, high = types.signed_range(bits or 1)
    may_overflow = row.overflows and type_ == types.INDEX

    def act(operands: list[Any], frame: Frame) -> Sequence[Any]:
        if row.undefined:
            dividend, divisors = operands[0], list(map(observed, operands[1:]))
            if row.undefined(INTEGERS, low if type(dividend) is Poison else dividend, *divisors):
                by = _listed(basis(op, operands) if "basis" in op.attributes else divisors)
                raise Undefined(f"{op.name} divides {displayed(dividend)} by {by}")
        if Poison in map(type, operands[:1] if row.selects else operands):
            return [_first_poison(operands)] * count
        value = row.value(INTEGERS, *operands)
        if may_overflow and not low <= value <= high:
            error = IndexOverflow(f"{op.name} of {_listed(operands)} overflows index", op.place)
            machine.note_overflow(op, error)
            if not machine.index_wraps:
                return [Poison(error)]
        if row.poison and row.poison(INTEGERS, *operands):
            fault = "overflows, or breaks another promise, and so is poison"
            return [Poison(Undefined(f"{op.name} of {_listed(operands)} {fault}", op.place))]
        if type(value) is list:
            return value
        return [value if row.stays_in_range or low <= value <= high else types.wrap(value, bits)]

    return act


def _listed(numbers: Sequence[int]) -> str:
    return " and ".join(map(str, numbers))


def _on_floats(op: Op, compute: Callable[..., Any]) -> Action:
    promises = [
        each for each in (("nnan", math.isnan), ("ninf", math.isinf)) if has_flag(op, each[0])
    ]

    def act(operands: list[Any], frame: Frame) -> Sequence[Any]:
        if Poison in map(type, operands):
            return [_first_poison(operands)]
        if (value := compute(*operands)) is None:
            return [Poison(Undefined(f"{op.name} cannot convert {operands[0]}", op.place))]
        for flag, is_ruled_out in promises:
            if any(map(is_ruled_out, [*operands, value])):
                return [Poison(Undefined(f"{op.name} breaks its promise {flag}", op.place))]
        return [value]

    return act


def _used(op: Op, inputs: list[Any]) -> list[Any]:
    """With 0 for each input that the op's map ignores, since poison there does no harm."""
    for found in op.attributes.get("maps", ()):
        used = variables(*found.results)
        return [x if var in used else 0 for var, x in zip(found.inputs, inputs, strict=True)]
    return inputs


def _after_maps(machine: Machine, op: Op, action: Action) -> Action:
    """Hand the action the list of its map's results."""
    found = applied_maps(op)[0].map
    function = machine.affine(op, found.results, found.inputs)

    def evaluate_then_act(inputs: list[Any], frame: Frame) -> Sequence[Any]:
        if Poison not in map(type, inputs) or Poison not in map(type, inputs := _used(op, inputs)):
            return action([function(inputs)], frame)
        if op.name == "affine.if":
            raise _first_poison(inputs).error
        # Poison spreads to the result. But a divisor that is poison, or not positive, is undefined.
        for var, value in zip(found.inputs, inputs, strict=True):
            if var in variables(*(each for expr in found.results for each in divisors(expr))):
                observed(value)
        function([0 if type(value) is Poison else value for value in inputs])
        return [_first_poison(inputs)]

    return evaluate_then_act


@handles(*APPLIES)
def _apply(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    least, most = min(operands[0]), max(operands[0])
    low, high = types.signed_range(machine.index_bits)
    if least < low or most > high:
        return [Poison(IndexOverflow(f"a result of {op.name} overflows index", op.place))]
    return [most if op.name == "affine.max" else least]


@handles("scf.if", "affine.if")
def _if(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    test = observed(operands[0])
    holds = test if op.name == "scf.if" else contains(op.attributes["maps"][0], test)
    arm = op.regions[0 if holds else 1]
    return machine.run_block(arm[0], frame) if arm else ()


def _loop(machine: Machine, loop: Loop) -> Action:
    exprs = [expr for axis in loop.axes for expr in (*axis.lowers, *axis.uppers, axis.step)]
    inputs: list[Any] = variables(*exprs)
    bounds, body = machine.affine(loop.op, exprs, inputs), loop.op.body
    bits = bits_of(loop.axes[0].counter.type if loop.axes else types.INDEX, machine.index_bits)
    combiners = reductions(loop, machine.index_bits)

    def act(operands: list[Any], frame: Frame) -> Sequence[Any]:
        numbers = bounds([observed(frame[ref.value]) for ref in inputs])
        given = iter([INTEGERS.unsigned(x, bits) for x in numbers] if loop.is_unsigned else numbers)
        ranges: list[range] = []
        for axis in loop.axes:
            lower = max(next(given) for _ in axis.lowers)
            upper = min(next(given) for _ in axis.uppers)
            span = range(lower, upper) if all(ranges) else range(0)  # Or its counter never starts.
            ranges.append(_counts(machine, loop, span, next(given), bits))
        # An `affine.parallel` has no initial values: each total starts from its identity.
        held = [frame[value] for value in loop.initial] or [each.start for each in combiners]
        for point in machine.trips(loop, ranges):
            if loop.is_unsigned:
                point = (types.wrap(point[0], bits),)
            if loop.is_parallel:
                triples = zip(combiners, held, machine.run_block(body, frame, point), strict=True)
                held = [machine.run_block(how.block, frame, both)[0] for how, *both in triples]
            else:
                held = machine.run_block(body, frame, [*point, *held])
        return held

    return act


def _counts(machine: Machine, loop: Loop, span: range, step: int, bits: int) -> range:
    if step <= 0:
        raise Undefined(f"a loop's step must be positive, but it is {step}")
    counts = span[::step]
    top = 2**bits - 1 if loop.is_unsigned else types.signed_range(bits)[1]
    if counts and (counts[-1] + step > top or counts[0] < -top - 1):
        error = Undefined(f"the counter would pass {top}, the largest value of its type")
        if loop.axes[0].counter.type == types.INDEX:
            machine.note_overflow(loop.op, error)
        raise error
    return counts


@handles("scf.while")
def _while(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    saved = None
    for trip in itertools.count(1):
        # A loop that comes back to a state never ends. To meet any cycle, it is enough to keep
        # the state of trips 1, 2, 4, 8 and so on. By `repr`, 0.0 differs from -0.0.
        state = machine.changes, operands
        if state == saved and repr(state) == repr(saved):
            raise Endless("this loop never ends: it comes back to the same state", op.place)
        saved = state if trip.bit_count() == 1 else saved
        goes_on, *forwarded = machine.run_block(op.regions[0][0], frame, operands)
        if not observed(goes_on):
            break
        operands = machine.run_block(op.regions[1][0], frame, forwarded)
    return forwarded


def _buffer(value: Any) -> Buffer:
    if not isinstance(value, Buffer):
        observed(value)
        raise Error("the interpreter handles only memrefs of numbers, of known rank")
    return value


def _access(machine: Machine, op: Op) -> Action:
    """Most of a kernel's ops are these, so all that can be is worked out beforehand."""
    stores, type_, maps = is_store(op), op.operands[0].type, op.attributes.get("maps")
    at = 1 if stores else 0  # Where the memref stands among the operands.
    subscripts: Callable[[Any], Any] = tuple
    if maps and maps[0].results != maps[0].inputs:
        subscripts = machine.affine(op, maps[0].results, maps[0].inputs)

    def act(operands: list[Any], frame: Frame) -> Sequence[Any]:
        buffer, given = operands[at], operands[at + 1 :]
        if type(buffer) is not Buffer or Poison in map(type, given):
            buffer, given = _buffer(buffer), list(map(observed, _used(op, given)))
        if stores:
            machine.store(buffer, tuple(subscripts(given)), operands[0], type_)
            return ()
        if type(loaded := machine.load(buffer, tuple(subscripts(given)))) is Poison:
            loaded.error.place = loaded.error.place or op.place
        return (loaded,)

    return act


@handles("memref.copy")
def _copy(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    source, target = map(_buffer, operands)
    if source.shape != target.shape:
        raise Undefined(f"memref.copy has the shapes {list(source.shape)} and {list(target.shape)}")
    if source is not target and source.cells is target.cells:
        raise Error("what memref.copy does to memrefs that overlap is not defined")
    for index in points(list(map(range, source.shape))):
        machine.spend(1, op)
        machine.store(target, index, machine.load(source, index), "")
    return ()


@handles(*ALLOCATIONS)
def _allocate(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    found = types.memref(op.result.type)
    assert found
    shape = tuple(types.filled(found.shape, map(observed, operands)))
    if min(shape, default=0) < 0:
        raise Undefined(f"a memref cannot have the shape {list(shape)}")
    if len(operands) > op.attributes["sizes"]:
        raise Error("the interpreter does not follow a layout that has symbols")
    return [Buffer(op.result.name, shape, made_by=op.name, layout=layout_of(op.result.type))]


@handles("memref.dealloc")
def _free(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    buffer = operands[0]
    if isinstance(buffer, Buffer):
        if buffer.is_freed or buffer.made_by == "memref.alloca":
            raise Undefined(f"{buffer} cannot be freed: it is freed already, or is on the stack")
        buffer.is_freed = True
        machine.changes += 1
        if buffer.made_by:
            return ()
    return machine.outside(op, operands)  # The caller can tell that its own memref was freed.


@handles(*SIZES)
def _size(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    axis = observed(operands[1])  # Poison might be any number, and so no axis.
    if type(operands[0]) is Poison:
        return operands[:1]
    buffer = _buffer(operands[0])
    if not 0 <= axis < len(buffer.shape):
        raise Undefined(f"{buffer} has no axis {axis}")
    return [buffer.shape[axis]]


@handles("func.call")
def _call(machine: Machine, op: Op, operands: list[Any], frame: Frame) -> Sequence[Any]:
    callee = machine.module.callee(op)
    if not callee.regions[0]:
        return machine.outside(op, operands)
    results = machine.run_block(callee.body, {}, operands)
    for each in results:
        if isinstance(each, Buffer) and each.made_by == "memref.alloca" and each not in operands:
            each.is_freed = True  # It was on the callee's stack.
    return results
