"""The interpreter's state, and the loop that steps through a block."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from affine_lessons.expr import Error, Expr, LimitReached, Undefined, Var, as_function, limits
from affine_lessons.mlir import TERMINATORS, Block, Module, Op, Value, attributes, walk
from affine_lessons.program.loops import Loop
from affine_lessons.program.memory import Buffer, Index, Poison, export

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


def displayed(value: Any, type_: str = "") -> Any:
    """The value as a message shows it. "?" is one that came from an op that we do not know."""
    if type(value) is Poison:
        return "poison" if isinstance(value.error, Undefined) else "?"
    return export(value, type_)


def points(ranges: Sequence[range]) -> Iterator[Index]:
    """Like itertools.product, which would first copy each range however long it is."""
    if not ranges:
        yield ()
    elif all(ranges):
        for start in points(ranges[:-1]):
            yield from ((*start, last) for last in ranges[-1])


def index_bits(module: Module, function: Op) -> int:
    """The width of `index` in a function: 64, unless a data layout around it says otherwise."""
    for op in reversed(module.walk("builtin.module")):  # The innermost first.
        if (width := attributes.index_width(op)) and function in walk([op]):
            return width
    return 64


class Machine:
    """Runs blocks. The checker's subclass replaces the methods that meet the world outside."""

    def __init__(
        self,
        module: Module,
        prepare: Callable[[Machine, Op], Action],
        max_steps: int,
        watch: Callable[[Op, Frame], None] | None = None,
        index_wraps: bool = True,  # If not, an `index` that overflows is poison.
    ) -> None:
        self.module = module
        self.prepare, self.watch, self.index_wraps = prepare, watch, index_wraps
        self.index_bits = 64
        self.max_steps, self.steps, self.depth = max_steps, 0, 0
        self.tick: Callable[[int], None] | None = None  # Told of the steps as they are spent.
        self.effects: list[Effect] = []
        self.changes = 0  # To memory or the world outside. While there are none, time stands still.
        self.overflow: Error | None = None  # The first `index` that wrapped.
        self.plans: dict[Block, list[tuple[Op, Action]]] = {}

    def load(self, buffer: Buffer, index: Index) -> Any:
        return buffer.held(buffer.cell(index))

    def store(self, buffer: Buffer, index: Index, value: Any, type_: str) -> None:
        buffer.cells[buffer.cell(index)] = value
        self.changes += 1
        self.effects.append(Effect("store", buffer, (*index, displayed(value, type_))))

    def trips(self, loop: Loop, ranges: Sequence[range]) -> Iterable[Index]:
        """The values of a loop's counters, in the order in which they are to run."""
        return points(ranges)

    def affine(
        self, op: Op, exprs: Sequence[Expr], inputs: Sequence[Var]
    ) -> Callable[[Sequence[Any]], list[Any]]:
        """How the op's affine expressions are computed: exactly, however large they grow."""
        return as_function(exprs, inputs)

    def note_overflow(self, op: Op, error: Error) -> None:
        self.overflow = self.overflow or error

    def outside(self, op: Op, operands: Sequence[Any]) -> Sequence[Any]:
        """A declared function or an unknown op: all we can do is note that it ran."""
        is_call = op.name == "func.call"
        target = f"@{op.attributes['callee']}" if is_call else op.name.strip('"')
        for value in operands:  # A value that we merely do not know may be passed on.
            if type(value) is Poison and isinstance(value.error, Undefined):
                raise value.error
        values = tuple(map(displayed, operands, [value.type for value in op.operands]))
        self.changes += 1
        self.effects.append(Effect("call" if is_call else "op", target, values))
        return [
            Poison(Error(f"the value of {result} is not known: it comes from {target}", op.place))
            for result in op.results
        ]

    def run_function(self, function: Op, arguments: Sequence[Any]) -> list[Any]:
        try:
            return self.run_block(function.body, {}, arguments)
        except RecursionError:
            raise LimitReached("calls and regions nest too deeply", function.place) from None

    def run_block(self, block: Block, frame: Frame, arguments: Sequence[Any] = ()) -> list[Any]:
        """Run the block's ops, and return the operands of the last."""
        op = end = block.ops[-1]
        self.depth += 1
        self.spend(len(block.ops), end)
        frame.update(zip(block.arguments, arguments, strict=True))
        held, watch = frame.__getitem__, self.watch
        try:
            for op, action in self.plans.get(block) or self._plan(block):
                results = action(list(map(held, op.operands)), frame)
                if len(op.results) == 1:
                    frame[op.results[0]] = results[0]
                elif op.results:
                    frame.update(zip(op.results, results, strict=True))
                if watch:
                    watch(op, frame)
        except Error as error:
            error.place = error.place or op.place
            raise
        self.depth -= 1
        return list(map(held, end.operands))

    def _plan(self, block: Block) -> list[tuple[Op, Action]]:
        """Work out what each op does once, not on every trip."""
        end = block.ops[-1]
        if end.name not in TERMINATORS:
            raise Error(f"the interpreter cannot follow {end.name}", end.place)
        self.plans[block] = [(op, self.prepare(self, op)) for op in block.ops[:-1]]
        return self.plans[block]

    def spend(self, steps: int, op: Op) -> None:
        self.steps += steps
        if self.tick:
            self.tick(steps)
        if self.steps > self.max_steps:
            raise LimitReached(f"stopped at the limit of {self.max_steps:,} steps", op.place)
        if self.depth > limits.INTERPRETER_DEPTH:
            message = f"calls and regions nest deeper than the limit of {limits.INTERPRETER_DEPTH}"
            raise LimitReached(message, op.place)
