"""An op as a pattern sees it: each value is a variable, so `loop.upper - 1` is an expression."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce

from affine_lessons.expr import Error, Expr, Max, Min, divisors
from affine_lessons.mlir import Block, Op, Value, applied_maps, is_pure, print_ops, walk
from affine_lessons.program import (
    Axis,
    CountingLoop,
    NotCounting,
    Ref,
    loop_of,
    match_counting_loop,
    over_values,
)
from affine_lessons.simplifier import Refusal


def refs(values: Iterable[Value]) -> list[Ref]:
    return list(map(Ref, values))


@dataclass(frozen=True, repr=False)
class Operation:
    ir: Op

    @property
    def name(self) -> str:
        return self.ir.name

    @property
    def operands(self) -> list[Ref]:
        return refs(self.ir.operands)

    @property
    def results(self) -> list[Ref]:
        return refs(self.ir.results)

    @property
    def result(self) -> Ref:
        if len(self.ir.results) != 1:
            raise Error(f"this {self.name} has {len(self.ir.results)} results, so use .results")
        return Ref(self.ir.result)

    @property
    def flags(self) -> frozenset[str]:
        return frozenset(self.ir.attributes.get("flags", ()))

    @property
    def is_pure(self) -> bool:
        return is_pure(self.ir)

    @cached_property
    def maps(self) -> list[list[Expr]]:
        """The results of each of its affine maps."""
        return list(map(over_values, applied_maps(self.ir)))

    @property
    def exprs(self) -> list[Expr]:
        """Those of all its maps together: for an `affine.min`, what it chooses among."""
        return [expr for results in self.maps for expr in results]

    @property
    def divisors(self) -> list[Expr]:
        """What its maps divide by."""
        return [each for expr in self.exprs for each in divisors(expr)]

    @property
    def block(self) -> Block:
        """For a `while`, that is the block after `do`."""
        if not any(self.ir.regions):
            raise Error(f"this {self.name} has no body")
        return self.ir.regions[self.name == "scf.while"][0]

    @property
    def body(self) -> list[Operation]:
        """The ops in it, without the `yield` at the end."""
        return list(map(Operation, self.block.ops[:-1]))

    def walk(self, name: str | None = None) -> list[Operation]:
        """The ops inside it at any depth, or those of them with this name."""
        return [
            Operation(op) for op in walk([self.ir]) if op is not self.ir and name in (None, op.name)
        ]

    def defines(self, value: Expr) -> bool:
        """Is the value made inside this op, as a loop's counter is?"""
        return value in self._inner_values

    @cached_property
    def _inner_values(self) -> set[Ref]:
        every = [v for op in walk([self.ir]) for v in (*op.block_arguments, *op.results)]
        return set(refs(every)).difference(self.results)

    # The parts of a loop

    @property
    def counter(self) -> Ref:
        return Ref(self.axis.counter)

    @property
    def lower(self) -> Expr:
        return reduce(Max, self._signed_axis.lowers)

    @property
    def upper(self) -> Expr:
        return reduce(Min, self._signed_axis.uppers)

    @property
    def step(self) -> Expr:
        return self._signed_axis.step

    @property
    def initial(self) -> list[Ref]:
        """What the carried values start from."""
        loop = loop_of(self.ir)
        return refs(loop.initial) if self.axis and loop else self.operands[1:]

    @property
    def carried(self) -> list[Ref]:
        return refs(v for v in self.block.arguments if v is not self.axis.counter)

    @property
    def yielded(self) -> list[Ref]:
        """What the carried values are on the next trip."""
        return refs(self.block.ops[-1].operands[self.name == "scf.while" :])

    @property
    def update(self) -> Operation:
        """The op that moves the counter of a `while`."""
        return Operation(self._counting.update)

    @cached_property
    def axis(self) -> Axis:
        if self.name == "scf.while":
            found = self._counting
            bounds = (Ref(found.start),), (Ref(found.bound),), Ref(found.step)
            return Axis(self.block.arguments[0], *bounds)
        if self.name not in ("scf.for", "affine.for") or not (loop := loop_of(self.ir)):
            raise Error(f"only a for or a while loop has these parts, and this is {self.name}")
        return loop.axes[0]

    @property
    def _signed_axis(self) -> Axis:
        if self.ir.attributes.get("unsigned"):
            raise Refusal("the loop is unsigned, and expressions read its bounds as signed")
        return self.axis

    @cached_property
    def _counting(self) -> CountingLoop:
        if self.name != "scf.while":
            raise Error(f"only a while loop has an update, and this is {self.name}")
        try:
            found, test = match_counting_loop(self.ir), self.ir.body
        except NotCounting as reason:
            raise Refusal(str(reason)) from None
        is_less = found.goes_up and not (found.is_inclusive or found.is_unsigned)
        is_plain = (
            found.counter is test.arguments[0] and test.ops[-1].operands[1:] == test.arguments
        )
        if not is_less or not is_plain or found.step_is_negated or found.hoisted:
            raise Refusal(
                "it is not of the form `while i < upper: ...; i = i + step`, with i first"
            )
        return found

    def __repr__(self) -> str:
        return print_ops([self.ir], outline=True)
