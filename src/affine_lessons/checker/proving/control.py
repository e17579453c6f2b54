"""Runs branches, loops and calls on unknowns. `Run.everything` gives a function's events.

Both arms of a branch are run, each under its guard. A loop's body is run once, for a trip whose
number is unknown. A function that has a body is run in place of the call.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import zip_longest
from typing import Any

from affine_lessons.checker.proving.accesses import WithMemory
from affine_lessons.checker.proving.events import Carried, Event, Trips, Unknown, Val, chosen
from affine_lessons.checker.proving.execution import argument
from affine_lessons.checker.proving.prover import NoProof
from affine_lessons.checker.versions import Version
from affine_lessons.ir.dialects.syntax import types_of
from affine_lessons.ir.ops import Block, Op, Value, applied_maps
from affine_lessons.ir.refs import over_values
from affine_lessons.ir.syntax.printer import own_text
from affine_lessons.semantics.loops import Axis, Loop, Reduction, loop_of, reductions
from affine_lessons.semantics.rows import row_of
from affine_lessons.semantics.solver import is_inside
from affine_lessons.semantics.terms import F, apply

Body = Callable[[list[Val], list[Val]], list[Val]]  # From counters and carried values to the next.


class Run(WithMemory):
    def __init__(self, version: Version, from_identity: bool = False) -> None:
        super().__init__(version)
        # An `affine.parallel` has no initial value: it sums from 0. To compare an `scf.parallel`
        # with one, sum from 0 there too, and add its initial value at the end.
        self.from_identity = from_identity
        self.callers = [version.function]

    def everything(self) -> list[Event]:
        function = self.version.function
        if len(function.regions[0]) > 1 or function.body.ops[-1].name != "func.return":
            raise NoProof("branches between blocks are not followed")
        given = [Val(argument(k, self.bits(v))) for k, v in enumerate(function.body.arguments)]
        results = self.run_block(function.body, given)
        # Returning is a last call, which shows the results and the sizes of any new memrefs.
        sizes = [n for value in self.op.operands for n in self.shapes.get(value, ())]
        self.call("return", [*results, *map(Val, sizes)], ())
        return self.events

    def run(self, op: Op) -> list[Val]:
        if loop := loop_of(op):
            return self._counted(loop)
        if op.name in ("scf.if", "affine.if"):
            return self._branch(op)
        if op.name == "scf.while":
            return self._while(op)
        if callee := self.version.callee(op):
            return self._inlined(op, callee)
        return self._unknown(op, op.results) if op.regions else super().run(op)

    def _inlined(self, op: Op, callee: Op) -> list[Val]:
        if callee in self.callers or callee.body.ops[-1].name != "func.return":
            raise NoProof("recursion, and branches between blocks, are not followed")
        self.callers.append(callee)
        for parameter, given in zip(callee.body.arguments, op.operands, strict=True):
            self.memories.pop(parameter, None)
            if given in self.memories:
                self.memories[parameter] = self.memories[given]
        results = self.run_block(callee.body, [self.values[value] for value in op.operands])
        self.callers.pop()
        return results

    def _branch(self, op: Op) -> list[Val]:
        if op.name == "scf.if":
            holds = F.no(F.equal(self.observed(op.operands[0]), 0))
        else:
            terms = self.subscripts(over_values(applied_maps(op)[0]))
            holds = is_inside(op.attributes["maps"][0], terms)
        arms = []
        for arm, truth in zip(op.regions, (holds, F.no(holds)), strict=True):
            with self.within(F.all(self.guard, truth)):
                arms.append(self.run_block(arm[0]) if arm else [])
        return [chosen(holds, a, b) for a, b in zip(*arms, strict=True)]

    def _counted(self, loop: Loop) -> list[Val]:
        ranges = [self._range(loop, axis) for axis in loop.axes]
        initial, block = [self.values[value] for value in loop.initial], loop.op.body
        how = reductions(loop, self.version.index_bits)
        starts = [self._start(*pair) for pair in zip_longest(how, initial)] if how else initial

        def body(counters: list[Val], carried: list[Val]) -> list[Val]:
            if how:  # The body gives its parts, and does not see the totals.
                return list(map(self._combined, how, carried, self.run_block(block, counters)))
            following = self.run_block(block, counters + carried)
            if loop.shares_tensors:
                return self._unknown(block.ops[-1], loop.op.results)
            return following

        totals = self.nest(loop, ranges, [], starts, body)
        for k, (each, first) in enumerate(zip(how, initial, strict=False)):
            if self._is_from_identity(each):
                totals[k] = self._combined(each, first, totals[k])
        return totals

    def _range(self, loop: Loop, axis: Axis) -> tuple[Any, Any, Any]:
        """The start, the upper bounds and the step."""
        terms = self.subscripts([*axis.lowers, *axis.uppers, axis.step])
        if loop.is_unsigned:
            terms = [F.unsigned(term, self.bits(axis.counter)) for term in terms]
        self.need(F.less(0, terms[-1]))
        middle = len(axis.lowers)
        return reduce(F.most, terms[:middle]), terms[middle:-1], terms[-1]

    def _is_from_identity(self, how: Reduction) -> bool:
        """Integers may be combined in any order, so the start may as well come last."""
        return self.from_identity and how.is_exact

    def _start(self, how: Reduction, initial: Val | None) -> Val:
        if initial and not self._is_from_identity(how):
            return initial
        if isinstance(how.start, int):
            return Val(how.start)
        return self.float_constant(how.start, how.block.arguments[0].type)

    def _combined(self, how: Reduction, total: Val, part: Val) -> Val:
        op = how.block.ops[0]
        if self._is_from_identity(how) and (row := row_of(op, self.version.index_bits)):
            # Regrouping is exact only for sums that wrap, so none is taken not to overflow.
            return self.by_row(op, row, [total, part], is_excused=False)[0]
        return self.run_block(how.block, [total, part])[0]

    def nest(
        self, loop: Loop, ranges: list[Any], counters: list[Val], initial: list[Val], inner: Body
    ) -> list[Val]:
        """One `Trips` for each axis that is left. Gives the carried values as they end."""
        if not ranges:
            return inner(counters, initial)
        (start, uppers, step), counter = ranges[0], loop.axes[len(counters)].counter
        trip, bits = self.fresh("trip"), self.bits(counter)
        value, head, body = start + trip * step, list[Event](), list[Event]()
        current = list(map(self.unknown, loop.op.results[: len(initial)]))
        with self.within(self.guard, head):  # The counter must fit, even as it fails the test.
            fits = F.less(value, 1 << bits) if loop.is_unsigned else F.fits(value, bits)
            self.need(fits, is_assumed=self.excuses(counter))
        with self.within(True, body):
            mine = Val(F.wrap(value, bits) if loop.is_unsigned else value)
            vals = [each.val for each in current]
            following = self.nest(loop, ranges[1:], [*counters, mine], vals, inner)
        test = F.all(F.less(0, step), *(F.less(value, upper) for upper in uppers))
        count = -F.floor(start - reduce(F.least, uppers), step)  # ceil((upper - start) / step)
        carried = self._carried(loop.op.results, current, initial, following)
        self.events.append(
            Trips(
                loop.op, self.guard, trip, head, test, body, carried, loop.is_parallel, value, count
            )
        )
        return vals

    def _carried(self, like: Sequence[Value], *parts: Sequence[Any]) -> list[Carried]:
        kinds = [self.bits(value) or value.type for value in like]
        return list(map(Carried, *parts, kinds))

    def _while(self, op: Op) -> list[Val]:
        before, after = op.regions[0][0], op.regions[1][0]
        current: list[Unknown] = list(map(self.unknown, before.arguments))
        head, body = list[Event](), list[Event]()
        with self.within(self.guard, head):
            forwarded = self.run_block(before, [each.val for each in current])[1:]
            test = F.no(F.equal(self.observed(before.ops[-1].operands[0]), 0))
        with self.within(True, body):
            following = self.run_block(after, forwarded)
        initial = [self.values[value] for value in op.operands]
        carried = self._carried(before.arguments, current, initial, following)
        self.events.append(Trips(op, self.guard, self.fresh("trip"), head, test, body, carried))
        return forwarded

    def _unknown(self, op: Op, results: Sequence[Value]) -> list[Val]:
        """An unknown op may run each of its regions any number of times, all at once.

        So it is a call, then a parallel loop for each region, then a call that gives its results.
        How many trips those loops make is an unknown function of the first call's answer.
        """
        self.op, token = op, Value("%token", "none")
        name = own_text(op)
        (begun,) = self.call(name, [self.values[value] for value in op.operands], [token])
        for number, region in enumerate(op.regions):
            if len(region) > 1:
                raise NoProof("branches between blocks are not followed")
            trip, body = self.fresh("trip"), list[Event]()
            with self.within(True, body):
                for block in region:
                    self._region(block)
            test = F.equal(apply("runs", 1, begun.term, number, trip), 0)
            self.events.append(Trips(op, self.guard, trip, (), test, body, (), is_parallel=True))
        return self.call(f"the end of {name}", (), results)

    def _region(self, block: Block) -> None:
        """Its last op may be no terminator, so it is run like the others."""
        given = self.call(f"a region takes {types_of(block.arguments)}", (), block.arguments)
        self.run_block(replace(block, ops=(*block.ops, Op("end"))), given)
