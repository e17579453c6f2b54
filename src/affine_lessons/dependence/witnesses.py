"""Checks a witness on plain integers, with the interpreter's meaning for every op.

The facts that led to a witness may leave something out, so none is believed until it is replayed.
A whole run could take billions of steps. So go straight to the one trip, and work out only the
values that decide whether the access runs there, and which cell it touches.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from affine_lessons.dependence.accesses import Survey, Touch, subscripts_of
from affine_lessons.expr import Error, Expr, as_function, contains, holds, variables
from affine_lessons.kernel import Poly
from affine_lessons.mlir import (
    ACCESSES,
    GPU,
    SCOPES,
    SIZES,
    Block,
    Op,
    Value,
    applied_maps,
    buffer_of,
    is_pure,
    types,
)
from affine_lessons.program import (
    Buffer,
    Machine,
    Ref,
    index_bits,
    observed,
    over_values,
    prepare,
    shape_of,
    size_of,
)

MOST_STEPS = 10_000  # In the functions that are called on the way.
ROOMY = 2**31


def _require(condition: object) -> None:
    if not condition:
        raise Error("the witness does not replay")


class Replay:
    """One run, visited at two trips. Raises `Error` wherever the witness is wrong, or unclear."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.scope = survey, survey.scope
        self.machine = Machine(survey.module, prepare, MOST_STEPS, index_wraps=False)
        self.given: dict[str, int] = {}  # What the run takes from its caller, by name.
        self.memory: dict[tuple[Value, tuple[int, ...]], int] = {}

    def reach(self, access: Touch, guess: Callable[[Poly], int]) -> Mapping[str, int]:
        """Go to the access. `guess` proposes the counters, and all that the caller chooses."""
        self.guess = guess
        self.held: dict[Value, Any] = {c: guess(self.scope.value(c)) for c in access.site.counters}
        for parent, block in access.site.blocks:
            self._enter(parent, block)
        named = access.site.named
        for condition in self.scope.conditions:
            if named.keys() >= set(condition.names):
                _require(holds(condition.tree, {n: self._get(named[n]) for n in condition.names}))
        return {counter.name: self.held[counter] for counter in access.site.counters}

    def cell(self, op: Op) -> tuple[int, ...]:
        """The subscripts of an access at the trip last reached. They must be in bounds."""
        at = tuple(self._evaluate(subscripts_of(op)))
        _require(all(0 <= k < n for k, n in zip(at, self._get(buffer_of(op)).shape, strict=True)))
        return at

    def _enter(self, op: Op, block: Block) -> None:
        is_first = block is op.body
        if op.name == "func.func":
            self.arguments = block.arguments
            self.machine.index_bits = index_bits(self.survey.module, op)
        if loop := self.scope.loop(op):
            for counter, lowers, uppers, step in loop.axes:
                start, end = max(self._evaluate(lowers)), min(self._evaluate(uppers))
                (stride,) = self._evaluate([step])
                _require(stride > 0 and self.held[counter] in range(start, end, stride))
                _require(start >= 0 or not loop.is_unsigned)
        elif op.name == "scf.if":
            _require(bool(self._get(op.operands[0])) == is_first)
        elif op.name == "affine.if":
            applied = applied_maps(op)[0]
            found = op.attributes["maps"][0]
            _require(contains(found, self._evaluate(over_values(applied))) == is_first)
        else:
            _require(op.name in SCOPES and is_first)

    def _evaluate(self, exprs: Sequence[Expr]) -> Sequence[int]:
        inputs = [var for var in variables(*exprs) if isinstance(var, Ref)]
        return as_function(exprs, inputs)([self._get(var.value) for var in inputs])

    def _get(self, wanted: Value) -> Any:
        waiting = [wanted]
        while waiting:
            value, op = waiting[-1], self.scope.producers.get(waiting[-1])
            if value in self.held:
                waiting.pop()
            elif shape_of(value) and None not in shape_of(value):  # Its type says all that matters.
                self.held[value] = self._from_outside(value)
            elif op is None:
                _require(value in self.arguments)
                self.held[value] = self._from_outside(value)
            elif missing := [each for each in op.operands if each not in self.held]:
                _require(len(waiting) < MOST_STEPS)
                waiting += missing
            else:
                self.held.update(zip(op.results, self._run(op), strict=True))
        return observed(self.held[wanted])

    def _run(self, op: Op) -> Sequence[Any]:
        if op.name in ACCESSES:
            _require(op in self.survey.inputs)
            found = types.memref(buffer_of(op).type)
            _require(found and found.layout is None)
            at = self.cell(op)
            is_fixed = not self.survey.depth[op.result]
            number = self.memory.setdefault((buffer_of(op), at), self._guessed(op.result))
            self.given[op.result.name if is_fixed else f"{buffer_of(op)}{list(at)}"] = number
            return [number]
        if op.name in GPU:
            return [self._from_outside(op.result)]
        operands = [self.held[value] for value in op.operands]
        is_call = op.name == "func.call" and not any(isinstance(x, Buffer) for x in operands)
        _require(is_pure(op) or is_call or op.result in self.survey.separate)
        results = prepare(self.machine, op)(operands, {})
        if op.name in SIZES and self.scope.value(op.result).number is None:
            self.given[op.result.name] = observed(results[0])
        return results

    def _from_outside(self, value: Value) -> Any:
        if shape_of(value) or types.memref(value.type):
            sizes = [size_of(self.scope, value, axis) for axis in range(len(shape_of(value)))]
            # A size that the program never asks for may be as large as it needs to be.
            is_asked = value in self.survey.measured
            shape = [
                self.guess(size) if is_asked or size.number is not None else ROOMY for size in sizes
            ]
            return Buffer(value.name, tuple(shape))
        return self.given.setdefault(value.name, self._guessed(value))

    def _guessed(self, value: Value) -> int:
        number, bits = self.guess(self.scope.value(value)), self.scope.bits(value.type)
        _require(bits and types.wrap(number, bits) == number)
        return number
