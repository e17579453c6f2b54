"""The interpreter's state, and the loop that steps through a block."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from affine_lessons.ir import limits
from affine_lessons.ir.errors import Error, LimitReached
from affine_lessons.ir.ops import TERMINATORS, Block, Module, Op, Value
from affine_lessons.semantics.scalars import Poison

Frame = dict[Value, Any]
Action = Callable[[list[Any], Frame], Sequence[Any]]  # From operands to results.


class Effect(NamedTuple):
    """Something that the outside can see: a `store`, a `call`, or an unknown `op`."""

    kind: str
    target: Any
    values: tuple[Any, ...]  # For a store: the subscripts, then the value.

    def __repr__(self) -> str:
        if self.kind == "store":
            return f"store {self.target}{list(self.values[:-1])} = {self.values[-1]}"
        return f"{self.kind} {self.target}({', '.join(map(str, self.values))})"


def observed(value: Any) -> Any:
    """The value, now that something depends on it."""
    if type(value) is Poison:
        raise value.error
    return value


def _not_known(op: Op, result: Value, count: int) -> Any:
    source = f"@{op.attributes['callee']}" if op.name == "func.call" else op.name
    return Poison(Error(f"the value of {result} is not known: it comes from {source}", op.place))


class Machine:
    """`outside` supplies the results of calls and ops whose meaning we do not have."""

    def __init__(
        self,
        module: Module,
        prepare: Callable[[Machine, Op], Action],
        max_steps: int,
        outside: Callable[[Op, Value, int], Any] = _not_known,
        watch: Callable[[Op, Frame], None] | None = None,
        index_wraps: bool = True,
    ) -> None:
        self.functions = module.functions()
        self.prepare, self.outside, self.watch = prepare, outside, watch
        self.index_wraps = index_wraps
        self.max_steps, self.steps, self.depth = max_steps, 0, 0
        self.effects: list[Effect] = []
        self.outside_results = 0
        self.plans: dict[Block, list[tuple[Op, Action]]] = {}

    def run_block(self, block: Block, frame: Frame, arguments: Sequence[Any] = ()) -> list[Any]:
        """Run the block's ops, and return the operands of the last."""
        end = block.ops[-1]
        self.steps += len(block.ops)
        self.depth += 1
        if self.steps > self.max_steps or self.depth > limits.INTERPRETER_DEPTH:
            raise self._limit(end)
        frame.update(zip(block.arguments, arguments, strict=True))
        op = end
        try:
            for op, action in self.plans.get(block) or self._plan(block):
                results = action([frame[value] for value in op.operands], frame)
                for number, value in enumerate(op.results):
                    frame[value] = results[number]
                if self.watch:
                    self.watch(op, frame)
        except Error as error:
            error.place = error.place or op.place
            raise
        self.depth -= 1
        return [frame[value] for value in end.operands]

    def _plan(self, block: Block) -> list[tuple[Op, Action]]:
        """Work out what each op does once, not on every trip."""
        end = block.ops[-1]
        if end.name not in TERMINATORS:
            raise Error(f"the interpreter cannot follow {end.name}", end.place)
        self.plans[block] = [(op, self.prepare(self, op)) for op in block.ops[:-1]]
        return self.plans[block]

    def _limit(self, op: Op) -> LimitReached:
        if self.steps > self.max_steps:
            message = f"stopped at the limit of {self.max_steps:,} steps; the loop may be endless"
            return LimitReached(message, op.place)
        message = f"calls and regions nest deeper than the limit of {limits.INTERPRETER_DEPTH}"
        return LimitReached(message, op.place)
