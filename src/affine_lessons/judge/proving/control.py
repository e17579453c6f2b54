"""Runs branches, loops and calls on unknowns. `Run.everything` gives a function's events.

Both arms of a branch are run, each under its guard. A loop's body is run once, for a trip whose
number is unknown. A function that has a body is run in place of the call.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations, zip_longest
from typing import Any

from affine_lessons.judge.attributes import promises
from affine_lessons.judge.proving.events import (
    RETURN,
    Carried,
    Event,
    Trips,
    Unknown,
    Val,
    chosen,
    may_stop,
)
from affine_lessons.judge.proving.execution import Setting, argument
from affine_lessons.judge.proving.loads_and_stores import WithMemory
from affine_lessons.judge.proving.obligations import NoProof, line_of
from affine_lessons.judge.signatures import signature
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import (
    KNOWN,
    Block,
    Op,
    Value,
    applied_maps,
    attribute,
    is_noalias,
    types,
    types_of,
    walk,
)
from affine_lessons.program import (
    Axis,
    Loop,
    Reduction,
    Ref,
    loop_of,
    over_values,
    reductions,
    row_of,
)
from affine_lessons.smt import F, apply, is_inside, substitute

Body = Callable[[list[Val], list[Val]], list[Val]]  # From counters and carried values to the next.


class Run(WithMemory):
    def __init__(self, version: Version, setting: Setting) -> None:
        super().__init__(version, setting)
        self.callers = [version.function]

    def everything(self) -> list[Event]:
        function = self.version.function
        if len(function.regions[0]) > 1 or function.body.ops[-1].name != "func.return":
            raise NoProof("branches between blocks are not followed")
        given = [Val(argument(k, self.bits(v))) for k, v in enumerate(function.body.arguments)]
        try:
            results = self.run_block(function.body, given)
        except RecursionError:
            raise NoProof("calls and regions nest too deeply") from None
        # Returning is a last call, which shows the results and the sizes of any new memrefs.
        sizes = [n for value in self.op.operands for n in self.shapes.get(value, ())]
        self.call(RETURN, [*results, *map(Val, sizes)], ())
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
        if callee in self.callers:
            raise NoProof("recursion is not followed")
        if callee.body.ops[-1].name != "func.return":
            raise NoProof("branches between blocks are not followed")
        if any(attribute(callee, "llvm.byval", each) for each in callee.body.arguments):
            raise NoProof(f"{line_of(op)} passes a copy, which is not followed")
        is_marked = any(is_noalias(callee, each) for each in callee.body.arguments)
        if is_marked and not self.version.is_original and not self._keeps_apart(op, callee):
            raise NoProof(f"{line_of(op)} may break the promise llvm.noalias")
        self.callers.append(callee)
        terms = [self.values[value].term for value in op.operands]
        for k, (parameter, given) in enumerate(
            zip(callee.body.arguments, op.operands, strict=True)
        ):
            self.keeps(promises(callee, parameter), f"argument {k}", terms)
            self.memories.pop(parameter, None)
            if given in self.memories:
                self.memories[parameter] = self.memories[given]
        results = self.run_block(callee.body, [self.values[value] for value in op.operands])
        self.callers.pop()
        return results

    def _keeps_apart(self, call: Op, callee: Op) -> bool:
        """Can the callee reach only the memrefs that it is given, and do none of those overlap?"""
        given = [self.memories.get(v) for v in call.operands if not types.is_scalar(v.type)]
        is_closed = all(op.name in KNOWN and op.name != "func.call" for op in walk([callee]))
        pairs = combinations(given, 2)
        return is_closed and all(a and b and a != b and not a.may_overlap(b) for a, b in pairs)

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
        return self.setting.from_identity and how.is_exact

    def _start(self, how: Reduction, initial: Val | None) -> Val:
        if initial and not self._is_from_identity(how):
            return initial
        if isinstance(how.start, int):
            return Val(how.start)
        type_ = how.block.arguments[0].type
        if how.start is None:
            return Val(apply(f"start of {how.block.ops[0].name} : {type_}", 0))
        return self.float_constant(how.start, type_)

    def _combined(self, how: Reduction, total: Val, part: Val) -> Val:
        op = how.block.ops[0]
        if self._is_from_identity(how) and (row := row_of(op, self.version.index_bits)):
            # Regrouping is exact only for sums that wrap, so none is taken not to overflow.
            ((term, poison),) = self.by_row(op, row, [total, part])
            return Val(term if row.stays_in_range else F.wrap(term, self.bits(op.result)), poison)
        return self.run_block(how.block, [total, part])[0]

    def nest(
        self, loop: Loop, ranges: list[Any], counters: list[Val], initial: list[Val], inner: Body
    ) -> list[Val]:
        """One `Trips` for each axis that is left. Gives the carried values as they end."""
        if not ranges:
            return inner(counters, initial)
        (start, uppers, step), axis = ranges[0], loop.axes[len(counters)]
        trip, bits = self.fresh("trip"), self.bits(axis.counter)
        value, head, body = start + trip * step, list[Event](), list[Event]()
        test = F.all(F.less(0, step), *(F.less(value, upper) for upper in uppers))
        count = -F.floor(start - reduce(F.least, uppers), step)  # ceil((upper - start) / step)
        current = list(map(self.unknown, loop.op.results[: len(initial)]))

        def fits(counter: Any) -> Any:
            return F.less(counter, 1 << bits) if loop.is_unsigned else F.fits(counter, bits)

        with self.within(True, body, F.at_most(0, trip), F.at_most(start, value), test):
            is_assumed = self._takes_counter_to_fit(loop, axis)
            is_safe = not self.version.is_original and self.is_plainly(fits(value + step))
            is_safe = is_safe and self.is_plainly(fits(start))
            self.setting.leaves_out |= is_assumed and not is_safe
            self.known.append(fits(value + step))  # Or else the loop is undefined from its start.
            if self.version.is_original and step != 1:
                self.need(fits(value + step))
            mine = Val(F.wrap(value, bits) if loop.is_unsigned else value)
            vals = [each.val for each in current]
            following = self.nest(loop, ranges[1:], [*counters, mine], vals, inner)
        with self.within(self.guard, head):  # The counter must fit, even as it fails the test.
            (self.leave_out_unless if is_assumed else self.need)(is_safe or fits(value))
        if may_stop(body) and not (is_assumed or is_safe):  # Then the last test may not be reached.
            self.op = loop.op
            self.need(F.implies(substitute(test, {trip: 0}), fits(start + count * step)))
        carried = self._carried(loop.op.results, current, initial, following)
        self.events.append(
            Trips(
                loop.op, self.guard, trip, head, test, body, carried, loop.is_parallel, value, count
            )
        )
        return vals

    def _takes_counter_to_fit(self, loop: Loop, axis: Axis) -> bool:
        """The rewrite's affine loops overflow as maps do. In the original, it is undefined."""
        if self.version.no_overflow:
            return axis.counter.type == types.INDEX
        is_affine = "maps" in loop.op.attributes and not self.version.is_original
        return is_affine and not self.magnitudes.may_overflow(Ref(axis.counter) + axis.step)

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
        with self.within(True, body, test):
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
        name = signature(op)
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
        return self.call(f"the end of {name} : {types_of(results)}", (), results)

    def _region(self, block: Block) -> None:
        """Its last op may be no terminator, so it is run like the others."""
        name, outer = f"a region takes {types_of(block.arguments)}", self.launch
        token, *given = self.call(name, (), [Value("%token", "none"), *block.arguments])
        self.launch = (token.term,)
        self.run_block(replace(block, ops=(*block.ops, Op("end"))), given)
        self.launch = outer
