"""One run of one version, watched for all that the caller could see, and for races."""

from __future__ import annotations

import math
import zlib
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from affine_lessons.expr import (
    Divide,
    Endless,
    Error,
    Expr,
    LimitReached,
    Undefined,
    Var,
    as_function,
    checked_floor,
    operators,
)
from affine_lessons.judge.inputs import satisfied
from affine_lessons.judge.signatures import signature
from affine_lessons.judge.testing.environment import World, name_of
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import ALLOCATIONS, GPU, Block, Op, Value, basis, is_math, types, walk
from affine_lessons.program import (
    LOOPS,
    Action,
    Buffer,
    Frame,
    Index,
    Loop,
    Machine,
    Poison,
    gpu_name,
    gpu_range,
    has_room,
    points,
    prepare,
    reductions,
)
from affine_lessons.progress import seconds_left

# A launch may give these any values, each id below its size. The others follow from them somehow.
INDEPENDENT_IDS = {"gpu.thread_id", "gpu.block_dim", "gpu.block_id", "gpu.grid_dim"}
# About what it costs to write a call down, in steps, with a copy of each memref that it sees.
STEPS_PER_CALL, STEPS_PER_MEMREF, CELLS_PER_STEP = 8, 2, 8
STEPS_TO_ESTIMATE = 30_000  # After so many, a run stops if its loops are bound to pass the limit.
# How a run ends. A call may not return, so the calls that come before a fault are still behaviour.
RETURNS, STOPS_IN_A_CALL, NEVER_ENDS = "returns", "stops in a call", "never ends"


class Trip(NamedTuple):
    loop: Loop
    run: int  # Tells apart the runs of an inner loop: the machine's steps when this one began.
    point: Index  # The values of its counters.


class Violated(Exception):
    """An assumption does not hold on this input."""


class _DoesNotReturn(Exception):
    """A call has ended the program."""


class Seen(NamedTuple):
    """A call or an unknown op; or a store, where the order of stores counts."""

    target: str
    values: tuple[Any, ...]
    text: str = ""  # All that an unknown op says.
    memory: tuple[Buffer, ...] = ()  # A copy of each memref that it could see.
    within: tuple[Trip, ...] = ()  # The trips of parallel loops that it is a part of.


class Logged(NamedTuple):
    """A load, a store, a call or an innermost trip, for telling which trip went wrong."""

    kind: str
    what: str
    trips: tuple[Trip, ...]


def describe(trips: Sequence[Trip]) -> str:
    pairs = [zip(loop.axes, point, strict=True) for loop, _, point in trips]
    return ", ".join(f"{axis.counter} = {value}" for each in pairs for axis, value in each)


class Trial(Machine):
    """Calls, and the `announcements` that count as calls, are answered by the `world`."""

    def __init__(
        self,
        version: Version,
        world: World,
        max_steps: int,
        announcements: Container[str],
        original: Trial | None = None,  # The run that this one is to be held against.
        backwards: bool = False,
    ):
        super().__init__(version.module, _prepare, max_steps)
        self.version, self.world, self.index_bits = version, world, version.index_bits
        self.announcements, self.original, self.tick = announcements, original, _require_time
        self.backwards = backwards  # Run the trips of parallel loops last first.
        self.arguments = world.arguments()
        self.results: list[Any] = []
        self.ending = RETURNS
        self.cut_by: Error | None = None  # What would have followed, had the last call returned.
        self.calls = 0
        self.seen: list[Seen] = []
        self.log: list[Logged] | None = None  # Kept only once there is a difference to explain.
        self.inside: list[Trip] = []  # The present trip of each loop around the op that runs.
        self.parallel: tuple[Trip, ...] = ()  # Those of `inside` that may run at the same time.
        # For each cell, its last write and the reads since: whether it wrote, and on which trips.
        self.touched: dict[tuple[Buffer, Index], list[tuple[bool, tuple[Trip, ...]]]] = {}
        self.shared: dict[Buffer, None] = {}  # The memrefs that calls were given, or gave.
        self.counts = Counter[str]()  # Of each call so far, since a repeat may get a new answer.
        # Why this run does not tell what the program would really do.
        self.unsure = version.freedom
        self.guessed_at: Op | None = None  # An unknown op whose results or effects were made up.
        self.order_shows = False  # Another order of parallel trips might look different.
        self.map_overflow: Error | None = None
        self.passes_outer_bound = False  # Of a `delinearize_index`.

    def run(self) -> None:
        try:
            self.results = self._returned()
        except _DoesNotReturn:
            self.ending = STOPS_IN_A_CALL
        except Endless:
            self.ending = NEVER_ENDS
            if self.parallel:
                self._doubt("the order of parallel trips, of which one never ends")
        except (Undefined, LimitReached) as error:
            if self.original or not self._stop_in_last_call():
                raise
            self.ending, self.cut_by = STOPS_IN_A_CALL, error
        finally:
            visible = [*self.arguments, *self.results, *self.shared]
            self.seen = [s for s in self.seen if s.target != "store" or s.values[0] in visible]
        self.require_room(self.version.function.body.arguments, self.arguments)  # They may grow.

    def _returned(self) -> list[Any]:
        results = self.run_function(self.version.function, self.arguments)
        for value in results:
            if isinstance(value, Buffer) and (value.is_freed or value.made_by == "memref.alloca"):
                raise Undefined(f"{value} is returned, but is freed or on the stack")
        return results

    def _stop_in_last_call(self) -> bool:
        """Forget all since the last call that is sure to be made, if there is one."""
        while self.seen and (self.seen[-1].within or self.seen[-1].target == "store"):
            self.seen.pop()
        self.calls = sum(seen.target != "store" for seen in self.seen)
        return bool(self.calls)

    @property
    def shows_something(self) -> bool:
        written = any(isinstance(each, Buffer) and each.cells for each in self.arguments)
        returned = any(type(value) is not Poison for value in self.results)
        return bool(self.seen) or written or returned or self.ending == NEVER_ENDS

    def run_block(self, block: Block, frame: Frame, arguments: Sequence[Any] = ()) -> list[Any]:
        if block in self.version.due:
            self.assume(block, frame | dict(zip(block.arguments, arguments, strict=True)))
        return super().run_block(block, frame, arguments)

    def assume(self, where: Op | Block, frame: Mapping[Any, Any]) -> None:
        for condition, named in self.version.due[where]:
            values = {name: frame[value] for name, value in named.items()}
            if Poison not in map(type, values.values()) and not satisfied([condition], values):
                raise Violated

    def trips(self, loop: Loop, ranges: Sequence[range]) -> Iterator[Index]:
        run, outer, every = self.steps, self.parallel, points(ranges)
        is_parallel = loop.is_parallel
        may_reduce = loop.op.results and not self.version.same_order
        if may_reduce and not all(how.is_exact for how in reductions(loop)):
            self.order_shows = True
            self._doubt("a parallel reduction that may give another value in another order")
        if is_parallel and self.backwards:
            every = points([each[::-1] for each in ranges])
        count = math.prod((each[-1] - each[0]) // each.step + 1 if each else 0 for each in ranges)
        is_innermost = self.log is not None and sum(op.name in LOOPS for op in walk([loop.op])) == 1
        for done, point in enumerate(every):
            if self.steps > STEPS_TO_ESTIMATE and done and not self.original:
                self._require_an_end(run, done, count)
            self.inside.append(Trip(loop, run, point))
            if self.log is not None and is_innermost:
                self.log.append(Logged("trip", "", tuple(self.inside)))
            self.parallel = (*outer, self.inside[-1]) if is_parallel else outer
            yield point
            self.inside.pop()
        self.parallel = outer
        if is_parallel and not outer:
            self.touched = {}

    def _require_an_end(self, start: int, done: int, count: int) -> None:
        if (steps := start + (self.steps - start) * count // done) > self.max_steps:
            message = f"a run would take about {steps:,} steps, and the limit is {self.max_steps:,}"
            raise LimitReached(message)

    def note_overflow(self, op: Op, error: Error) -> None:
        if op in self.version.dead:
            return
        if op.name.startswith("affine."):
            self.map_overflow = self.map_overflow or error
        else:
            super().note_overflow(op, error)

    def affine(
        self, op: Op, exprs: Sequence[Expr], inputs: Sequence[Var]
    ) -> Callable[[Sequence[Any]], list[Any]]:
        """As a machine computes them, wrapping at each step."""
        low, high = types.signed_range(self.index_bits)

        def held(number: int) -> int:
            if low <= number <= high:
                return number
            self.note_overflow(op, Error(f"a map of {op.name} overflows index"))
            return types.wrap(number, self.index_bits)

        def holding(compute: Divide) -> Divide:
            return lambda a, b: held(compute(a, b))

        table = operators(lambda a, b: checked_floor(held(a), b))
        return as_function(exprs, inputs, {kind: holding(table[kind]) for kind in table})

    def below_outer_bound(
        self, op: Op, operands: list[Any], digits: Sequence[Any]
    ) -> Sequence[Any]:
        """MLIR may rely on that bound, so the rewrite may pass one only if the original does."""
        sizes = basis(op, operands)
        if math.prod(sizes[len(sizes) - len(digits) + 1 :]) >> self.index_bits - 1:
            self.note_overflow(op, Error(f"a stride of {op.name} overflows index"))
        if len(sizes) < len(digits) or type(digits[0]) is Poison or 0 <= digits[0] < sizes[0]:
            return digits
        self.passes_outer_bound = True
        if self.original and not self.original.passes_outer_bound:
            return [Poison(Undefined(f"{op.name} is past its outer bound", op.place))] * len(digits)
        return digits

    def require_room(self, values: Sequence[Value], held: Sequence[Any]) -> None:
        """An input is no input if it gives the original a memref that no machine has room for."""
        for value, buffer in zip(values, held, strict=True) if self.version.is_original else ():
            found = types.memref(value.type) if "?" in value.type else None
            if found and not has_room(found.element, buffer.shape, self.index_bits):
                raise Violated

    def _doubt(self, reason: str) -> None:
        """The rewrite must be right whatever it does: only the original's freedom excuses."""
        if self.version.is_original:
            self.unsure = self.unsure or reason

    def _cell(self, buffer: Buffer, index: Index, writes: bool) -> Index:
        try:
            cell = buffer.cell(index)
        except Undefined:
            if not (self.version.is_original and self.world.grow(buffer, index)):
                raise
            cell = buffer.cell(index)
        if self.log is not None:
            kind = "store" if writes else "load"
            self.log.append(Logged(kind, f"{name_of(buffer)}{list(index)}", tuple(self.inside)))
        if self.parallel:
            self._watch_for_races(buffer, cell, writes)
        return cell

    def _watch_for_races(self, buffer: Buffer, cell: Index, writes: bool) -> None:
        earlier = self.touched.setdefault((buffer.base or buffer, cell), [])
        # A read can race only with the last write, which comes first in the list.
        for wrote, trips in earlier if writes else earlier[:1]:
            if (wrote or writes) and (rivals := _at_once(trips, self.parallel)):
                a, b = (f"({describe([trip])})" for trip in rivals)
                verbs = ["writes" if each else "reads" for each in (wrote, writes)]
                raise Undefined(
                    f"a race: in a parallel loop, the trip {a} {verbs[0]} {buffer}{list(cell)} "
                    f"and the trip {b} {verbs[1]} it"
                )
        if writes:
            earlier.clear()
        earlier.append((writes, self.parallel))

    def load(self, buffer: Buffer, index: Index) -> Any:
        return buffer.held(self._cell(buffer, index, False))

    def store(self, buffer: Buffer, index: Index, value: Any, type_: str) -> None:
        cell = self._cell(buffer, index, True)
        self.changes += self.version.same_order or buffer.cells.get(cell) is not value
        buffer.cells[cell] = value
        if self.version.same_order:
            self.seen.append(Seen("store", (buffer, *index, value)))

    def outside(self, op: Op, operands: Sequence[Any]) -> Sequence[Any]:
        if op.name in GPU:
            return [self._gpu_id(op)]
        is_call = op.name == "func.call"
        target = f"call @{op.attributes['callee']}" if is_call else op.name.strip('"')
        if op.attributes.get("is_made_up"):  # Any function will do for it, so nothing is guessed.
            if poison := [each for each in operands if type(each) is Poison]:
                return poison[:1]
        elif not (is_call or signature(op) in self.announcements):
            self.unsure, self.guessed_at = self.unsure or target, self.guessed_at or op
        label = f"{target}({', '.join(map(name_of, operands))})"
        if not is_math(op):
            self._be_seen(
                op, Seen(target, tuple(operands), "" if is_call else signature(op)), label
            )
        seed = zlib.crc32(f"{label} {self.counts[label]}".encode())
        results = self.world.answer(op, operands, seed, self.arguments)
        if is_call and results:
            first = results[0]
            self.world.note(label, list(first.shape) if isinstance(first, Buffer) else first)
        self.shared |= dict.fromkeys(_memrefs(results, op.results))
        return results

    def _be_seen(self, op: Op, seen: Seen, label: str) -> None:
        given = _memrefs(seen.values, op.operands)
        if op.name != "memref.dealloc" and any(buffer.is_freed for buffer in given):
            raise Undefined(f"{seen.target} is given a memref after it is freed")
        self.shared |= dict.fromkeys(given)
        memory = tuple(replace(buffer, cells=dict(buffer.cells)) for buffer in self.shared)
        copying = sum(STEPS_PER_MEMREF + len(each.cells) // CELLS_PER_STEP for each in memory)
        self.spend(STEPS_PER_CALL + copying, op)
        within = () if self.version.same_order else self.parallel
        self.order_shows |= bool(within)
        if within and (memory or op.results):
            self._doubt("a call that may depend on the order of parallel trips")
        may_write = not all(types.is_scalar(value.type) for value in op.operands)
        if (may_write or op.results) and Poison in map(type, seen.values):
            self._doubt("what a call makes of poison")
        self.seen.append(seen._replace(memory=memory, within=within))
        self.counts[label] += 1
        if self.log is not None:
            self.log.append(Logged("call", label, tuple(self.inside)))
        self.calls, self.changes = self.calls + 1, self.changes + 1
        if self.original and self.original.cut_by and self.calls == self.original.calls:
            raise _DoesNotReturn

    def _gpu_id(self, op: Op) -> int:
        least, most = gpu_range(op, [self.version.function])
        if not least <= (value := self.world.numbers[gpu_name(op)]) <= most:
            raise Undefined(f"{gpu_name(op)} is {value}, which is not from {least} to {most}")
        kinds = {name.split()[0] for name in self.world.gpu_numbers()}  # Without their axes.
        if len(kinds) > 1 and not kinds <= INDEPENDENT_IDS:
            self.unsure = self.unsure or f"how {' and '.join(sorted(kinds))} are related"
        return value


def _require_time(steps: int) -> None:
    if not seconds_left():
        raise LimitReached("the time limit stopped the tests")


def _at_once(first: Sequence[Trip], second: Sequence[Trip]) -> tuple[Trip, Trip] | None:
    """Two trips of one run of a parallel loop, if that is where these two nests of trips part."""
    for a, b in zip(first, second, strict=False):
        if a.run != b.run:
            break
        if a.point != b.point:
            return a, b
    return None


def _memrefs(held: Sequence[Any], values: Sequence[Value]) -> list[Buffer]:
    pairs = zip(held, values, strict=True)
    return [
        x for x, value in pairs if isinstance(x, Buffer) and not value.type.startswith("tensor")
    ]


def _prepare(trial: Any, op: Op) -> Action:
    """As the interpreter runs the op, and then any promise or assumption about it is tested."""
    action, has_bound = prepare(trial, op), op.name == "affine.delinearize_index"
    if op not in trial.version.due and not has_bound and op.name not in ALLOCATIONS:
        return action

    def act_then_test(operands: list[Any], frame: Frame) -> Sequence[Any]:
        results = action(operands, frame)
        if has_bound:
            results = trial.below_outer_bound(op, operands, results)
        if op.name in ALLOCATIONS:
            trial.require_room(op.results, results)
        if op in trial.version.due:
            trial.assume(op, frame | dict(zip(op.results, results, strict=True)))
        return results

    return act_then_test
