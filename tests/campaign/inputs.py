"""Inputs for a pair, and how much of a native run on each one counts.

A compiled program does not tell where it was undefined, nor which of its values are poison. So the
interpreter is asked for that. The values that are compared all come from the native runs.
"""

import random
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import affine_lessons as al
from affine_lessons.expr.errors import LimitReached
from affine_lessons.expr.evaluation import as_function
from affine_lessons.expr.walks import nodes
from affine_lessons.mlir import types
from affine_lessons.mlir.ops import applied_maps
from affine_lessons.program.machine import Machine, observed, points
from affine_lessons.program.memory import Buffer, Poison
from affine_lessons.program.operations import prepare
from campaign.native import Run
from campaign.originals import SIDE

# The cells at which %A, %B and %M start.
APART = (200, 400, 600)
OVERLAPS = [(200, 200, 600), (200, 201, 600), (201, 200, 600), (600, 400, 600), (200, 608, 600)]
LARGEST_SIZE = 150
WIDTHS = (64, 64, 32, 8)  # Of %n, %m, %x and %y.
TRIED, KEPT = 60, 28
STEPS = 800
MANY_TRIPS = 40


class Input(NamedTuple):
    numbers: tuple[int, ...]
    places: tuple[int, ...] = APART
    size: int = SIDE

    @property
    def is_small(self):
        return all(-(2**31) <= number < 2**31 for number in self.numbers)


class LeftOut(Exception):
    """The meaning of "right" does not cover this input."""


class Overflow(LeftOut):
    """A live map overflows, or an `index` does which was assumed not to."""


class Cut(Exception):
    """Only the calls so far count."""


class Endless(Exception):
    """A loop has come back to the same state."""


def initial(at):
    return at * 7919 % 1009 - 300 if at % 3 else at % 7


def _number(rng, bits, landmarks, wildness):
    if rng.random() >= wildness:
        return rng.choice((-3, -1, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9))
    top = 2 ** (bits - 1)
    edges = [top, top, top, top // 2, top // 4, 2**31, 2**32, -1, *rng.sample(landmarks, 1) * 3]
    return types.wrap(rng.choice(edges) + rng.choice((-3, -2, -1, -1, 0, 0, 1)), bits)


def candidates(program):
    """Small numbers and edges, in memrefs that lie apart, are the same, or overlap in part."""
    text = str(program)
    rng, landmarks = random.Random(text), [0, *map(int, re.findall(r"(?<= )-?\d+\b", text))]
    for count in range(TRIED):
        numbers = [_number(rng, bits, landmarks, (0, 0.25, 0.6)[count % 3]) for bits in WIDTHS]
        if count % 12 == 2:  # A short range at an edge.
            numbers[1] = types.wrap(numbers[0] + rng.choice((-5, -2, -1, 1, 3)), 64)
        places = rng.choice([APART] * 7 + OVERLAPS[:1] * 3 + OVERLAPS)
        size = rng.choice((3, SIDE, 12, 20)) if "memref<?" in text else SIDE
        yield Input(tuple(numbers), places, size)


class Witness(Machine):
    """An interpreted run. Its `run` has None for poison, and stops where anything may follow."""

    def __init__(self, program, at, assume):
        super().__init__(program, _prepare, STEPS)
        self.at, self.assume = at, assume
        self.used = {value for op in program.walk() for value in op.operands}
        self.cells, self.calls = {}, []
        self.changes = 0  # To memory or to the world. A loop that repeats with none is endless.
        self.parallel = []  # For each parallel loop around: its trip, and who touched which cell.
        self.is_ordered = True  # No call was made in a parallel loop.
        self.has_asked = False  # For a cell's first contents, or for a call's answer.
        self.longest_while = 0
        self.is_too_long = False
        self.run = self._run(program.functions()["f"])

    def _memrefs(self, parameters):
        def first(cell):
            self.has_asked = True
            return initial(*cell)

        (a, b, m), row = self.at.places, (self.at.size,)
        spans = [range(a, a + row[0]), range(b, b + row[0]), range(m, m + SIDE * SIDE)]
        for value, span in zip(parameters, spans, strict=False):
            is_alone = "noalias" in value.note or "no-alias" in self.assume
            if is_alone and sum(bool(set(span) & set(other)) for other in spans) > 1:
                raise LeftOut
        layouts = [
            lambda i: (a + i[0],),
            lambda i: (b + i[0],),
            lambda i: (m + SIDE * i[0] + i[1],),
        ]
        return [
            Buffer(name, shape, self.cells, first, layout=layout)
            for name, shape, layout in zip("ABM", (row, row, (SIDE, SIDE)), layouts, strict=True)
        ]

    def _run(self, function):
        end, results = "returned", []
        arguments = [*self._memrefs(function.body.arguments), *self.at.numbers]
        try:
            results = self.run_function(function, arguments)
        except Endless:
            end = "hung"
        except (al.Undefined, LimitReached, Cut) as error:
            end, self.is_too_long = "stopped", isinstance(error, LimitReached)
        if self.overflow and "no-overflow" in self.assume:
            raise Overflow
        if not (self.is_ordered or results):
            raise LeftOut
        cells = {at: _known(value) for (at,), value in self.cells.items()} if results else {}
        return Run(self.calls, end, tuple(map(_known, results)), cells)

    def trips(self, loop, ranges):
        if not loop.is_parallel:
            yield from points(ranges)
            return
        touched = {}
        for point in points(ranges):
            self.parallel.append((point, touched))
            yield point
            self.parallel.pop()

    def _touch(self, buffer, index, writes):
        for trip, touched in self.parallel:
            others = touched.setdefault((id(buffer.cells), buffer.cell(index)), set())
            if any(other != trip and (writes or wrote) for other, wrote in others):
                raise LeftOut  # A race.
            others.add((trip, writes))

    def load(self, buffer, index):
        self._touch(buffer, index, False)
        return buffer.held(buffer.cell(index))

    def store(self, buffer, index, value, type_):
        self._touch(buffer, index, True)
        self.changes += buffer.cells.get(cell := buffer.cell(index)) != value
        buffer.cells[cell] = value

    def outside(self, op, operands):
        name = op.attributes.get("callee")
        if name is None or (self.parallel and name in ("get", "touch")):
            raise LeftOut
        self.is_ordered &= not self.parallel
        self.changes += 1
        if name in ("use", "stop"):
            self.calls.append((name, *map(_known, operands)))
            return []
        self.has_asked = True
        return self._get(*operands) if name == "get" else self._touched(*operands)

    def _get(self, number):
        self.calls.append(("get", _known(number)))
        if type(number) is Poison:
            raise Cut
        return [((number & 7) + 3 * len(self.calls)) % 8]

    def _touched(self, row):
        if row.made_by:
            raise LeftOut  # The harness names a memref by its place among the arguments' cells.
        held = [_known(self.load(row, (k,))) for k in range(*row.shape)]
        if None in held:
            raise Cut
        self.calls.append(("touch", *row.cell((0,)), sum(k * x for k, x in enumerate(held, 1))))
        for k in range(*row.shape):
            self.store(row, (k,), len(self.calls) + k, "i32")
        return []

    def while_loop(self, op, operands, frame):
        states = set()
        while (state := (self.changes, *map(_known, operands))) not in states:
            states.add(state)
            self.longest_while = max(self.longest_while, len(states))
            goes_on, *forwarded = self.run_block(op.regions[0][0], frame, operands)
            if not observed(goes_on):
                return forwarded
            operands = self.run_block(op.regions[1][0], frame, forwarded)
        raise Endless


def _known(value):
    return None if type(value) is Poison else value


def _overflows(op):
    """A test of whether any part of the op's maps, or its counter, leaves the range of `index`."""
    if "linearize_index" in op.name:
        return lambda frame: any(abs(_known(frame[v]) or 0) >= 2**31 for v in op.operands)
    limit = 2**63 - max(op.attributes.get("steps", [0]))
    parts = [
        (as_function([e for r in found.results for e in nodes(r)], found.inputs), values)
        for found, values in applied_maps(op)
    ]
    return lambda frame: any(
        abs(number) >= limit
        for function, values in parts
        for number in function([_known(frame[value]) or 0 for value in values])
    )


def _prepare(witness, op):
    if op.name == "scf.while":
        return lambda operands, frame: witness.while_loop(op, operands, frame)
    action = prepare(witness, op)
    is_dead = op.results and not op.regions and witness.used.isdisjoint(op.results)
    if not op.name.startswith("affine.") or op.name == "affine.delinearize_index":
        return action
    if is_dead and op.name != "affine.load":
        return action
    overflows = _overflows(op)

    def act(operands, frame):
        if overflows(frame):
            raise Overflow
        return action(operands, frame)

    return act


def witnessed(program, assume, inputs):
    """The original's run on each of the first inputs on which it shows anything."""
    found = {}
    for at in inputs:
        try:
            witness = Witness(program, at, assume)
        except LeftOut:
            continue
        if witness.calls or witness.run.end != "stopped":
            found[at] = witness
        if len(found) == KEPT:
            break
    return found


@lru_cache(maxsize=256)
def telling_inputs(program, assume):
    return witnessed(program, assume, candidates(program))


def is_lively(program, assume):
    """Does it return on a fair share of inputs? If not, the judge spends long, and shows little."""
    runs = [witness.run for witness in telling_inputs(program, assume).values()]
    return sum(run.end == "returned" for run in runs) >= KEPT // 3


def seem_to_differ(original, rewrite, assume):
    """The interpreter's guess, for choosing pairs. It is never taken for the truth."""
    for at, witness in telling_inputs(original, assume).items():
        with suppress(LeftOut):
            old, new = witness.run, Witness(rewrite, at, assume).run
            if old.calls != new.calls[: len(old.calls)] or (old.end != "stopped" and old != new):
                return True
    return False


def is_excused(rewrite, assume, at, has_only_hung):
    """Is an input on which the two differ left out, because of what the rewrite does on it?"""
    try:
        witness = Witness(rewrite, at, assume)
    except Overflow:
        return not at.is_small or "no-overflow" in assume
    except LeftOut:
        return False
    # A `for` ends, however long it takes.
    return has_only_hung and witness.is_too_long and witness.longest_while < MANY_TRIPS
