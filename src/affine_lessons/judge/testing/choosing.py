"""Chooses the inputs to run two functions on, from what the functions say."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from affine_lessons.expr import Const, nodes
from affine_lessons.judge.inputs import points
from affine_lessons.judge.proving.execution import argument, size
from affine_lessons.judge.proving.obligations import Prover
from affine_lessons.judge.proving.state import AT_THE_START
from affine_lessons.judge.testing.environment import ODD_FLOATS, Overlap, World, size_name
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import GPU, LOADS, SIZES, types
from affine_lessons.program import Index, bits_of, gpu_name, gpu_range, shape_of, without_bound
from affine_lessons.smt import F, Term, is_kind, variable

MOST_INPUTS = 800
FILLINGS = 36  # Of memory and of calls' answers, for a function that takes no numbers.
FAR_BITS = 31  # Of the largest random number.
FEW_TRIPS = 8  # Of each loop, when z3 is asked for an input that is quick to run.
LARGEST_TILE = 300  # A larger constant is not taken for a step or a tile.
FIRST_SIZES = (3, 5, 1, -1, 0, 2, -3)  # Each is tried for all the numbers at once,
MOST_EDGES_ALIKE = 12  # and so are this many of the sizes at the edge of a tile.
SOME_FLOAT = 5  # In quarters. z3 knows nothing of floats, so it proposes none.
SHIFTS = (0, 1, 2, 3, 4)  # Cells between the starts of two memrefs that overlap.
WORLDS_TO_OVERLAP = 8
HUGE = (2**63 - 1, -(2**63), 2**62, 2**61, 2**63 - 2, -(2**62) - 1, 2**32, 2**55, 200)
LARGEST_SMALL = (2**31 - 1, -(2**31), -2)  # On these, no overflow of a map is excused.


class Inputs:
    """An input is a point, with a coordinate for each number in `terms`, and a filling."""

    def __init__(self, original: Version, rewrite: Version) -> None:
        self.original, self.rewrite, self.ops = original, rewrite, original.ops + rewrite.ops
        self.parameters = original.function.body.arguments
        self.terms: dict[str, Term] = {}  # Each number of an input, as a proof calls it.
        self.floats: list[str] = []
        for number, value in enumerate(self.parameters):
            me = argument(number, bits_of(value.type, original.index_bits))
            if types.is_float(value.type):
                self.floats.append(value.name)
            if types.width(value.type) or types.is_float(value.type):
                self.terms[value.name] = me
            # If nothing asks for the size of a '?', it is just what the original needs.
            elif (found := types.shaped(value.type)) and (
                original.reads_sizes or rewrite.reads_sizes
            ):
                free = [axis for axis, fixed in enumerate(found.shape) if fixed is None]
                self.terms |= {size_name(value, axis): size(me, axis) for axis in free}
        gpu_names = [gpu_name(op) for op in self.ops if op.name in GPU]
        self.terms |= {name: variable(name, 64) for name in gpu_names}

    def world(self, point: Sequence[int], filling: int = 0, cells: Any = None) -> World:
        """The input at this point, with each number brought into its range."""
        numbers = dict(zip(self.terms, point, strict=True))
        arguments = {value.name for value in self.parameters}
        for name, term in self.terms.items():
            if name not in arguments:  # A size or a GPU id.
                numbers[name] = abs(numbers[name])
            elif term.bits:
                numbers[name] = types.wrap(numbers[name], term.bits)
        for op in (op for op in self.ops if op.name in GPU):
            if op not in self.original.ops:  # A bound in the rewrite is a claim to be tested.
                op = without_bound(op)
            least, most = gpu_range(op, [self.original.function])
            numbers[gpu_name(op)] = max(least, min(numbers[gpu_name(op)], most))
        bits = self.original.index_bits
        return World(self.parameters, bits, numbers, filling, cells or {}, self.landmarks)

    @cached_property
    def landmarks(self) -> list[int]:
        """Each integer that the functions mention, and where each narrow argument wraps."""
        exprs = [
            e for op in self.ops for each in op.attributes.get("maps", ()) for e in each.results
        ]
        exprs += [side for each in self.original.conditions for side in (each.lhs, each.rhs)]
        marks: list[Any] = [
            node.value for expr in exprs for node in nodes(expr) if isinstance(node, Const)
        ]
        for attributes in (op.attributes for op in self.ops):
            marks += [n for key in ("steps", "basis", "bounds") for n in attributes.get(key, ())]
            marks += [attributes.get("value"), attributes.get("upper_bound")]
        narrow = [types.width(value.type) or 64 for value in self.parameters]
        marks += [2 ** (bits - 1) for bits in narrow if bits < 64]
        return sorted({mark for mark in marks if type(mark) is int})

    def every(self, most_bits: int) -> list[World]:
        """All inputs, if they are integers with no more bits than this together; else none."""
        widths = [types.width(value.type) or most_bits + 1 for value in self.parameters]
        if sum(widths) > most_bits or len(self.terms) > len(widths):
            return []
        return list(map(self.world, itertools.product(*(range(2**bits) for bits in widths))))

    def likely(self) -> Iterator[World]:
        """Small ones, ones at the edge of each tile, and random ones, in turn."""
        marks, count, rng = self.landmarks, len(self.terms), random.Random(0)
        if not count:
            yield from (self.world((), filling) for filling in range(FILLINGS))
            return
        odd = list(ODD_FLOATS) if self.floats else []
        general = list(points(count, marks + odd, FAR_BITS, MOST_INPUTS))
        rng.shuffle(general)
        tiles = [mark for mark in map(abs, marks) if 1 < mark <= LARGEST_TILE]
        sizes = sorted({tile * k + near for tile in tiles for k in (1, 2) for near in (-1, 0, 1)})
        edges = [
            [size if axis == large else rng.choice((1, 2, 3)) for axis in range(count)]
            for size in sizes
            for large in range(count)
        ]
        alike = [[size] * count for size in (*FIRST_SIZES, *sizes[:MOST_EDGES_ALIKE])]
        mixed = [point for each in itertools.zip_longest(alike, general, edges) for point in each]
        for filling, point in enumerate(filter(None, mixed)):
            yield self.world(point, filling)

    def huge(self) -> Iterator[World]:
        """Inputs on which an `index` is likely to overflow: one number is huge, or all are."""
        axes = range(len(self.terms))
        for value in (*HUGE, *LARGEST_SMALL) if axes else ():
            yield from (self.world([value if k == large else 1 for k in axes]) for large in axes)
            yield self.world([value for _ in axes])
            yield from (self.world([value if k == large else 0 for k in axes]) for large in axes)

    def overlapping(self, worlds: Sequence[World]) -> Iterator[World]:
        """Some of these inputs again, each with two of the memrefs in one memory."""
        if self.original.frees_another:
            return
        written = {
            value for op in self.ops if op.name not in (*LOADS, *SIZES) for value in op.operands
        }
        memrefs = {
            v: types.memref(v.type) for v in (self.parameters[k] for k in self.original.may_overlap)
        }
        kinds = {v: (m.element, m.space) for v, m in memrefs.items() if m and m.layout is None}
        twins = dict(zip(self.parameters, self.rewrite.function.body.arguments, strict=True))
        pairs = [
            (a, b)
            for a, b in itertools.permutations(kinds, 2)
            if kinds[a] == kinds[b] and written & {a, b, twins[a], twins[b]}
            if "%" in (a.name[0], b.name[0])  # Two globals are never one.
        ]
        for shift, world, (a, b) in itertools.product(SHIFTS, worlds[:WORLDS_TO_OVERLAP], pairs):
            if shift or self.parameters.index(a) < self.parameters.index(b):
                yield world.but(overlap=Overlap(a, b, shift))
        # A long memref may be read to its end before the start of the other is written.
        for world, (a, b) in itertools.product(worlds[:WORLDS_TO_OVERLAP], pairs):
            if (last := math.prod(n or 1 for n in shape_of(a)) - 1) > max(SHIFTS):
                yield world.but(overlap=Overlap(a, b, last))

    def proposed(self, prover: Prover, doubts: Sequence[Sequence[Any]]) -> Iterator[World]:
        """The inputs on which, z3 believes, a proof failed. Some are real."""
        integers = {name: term for name, term in self.terms.items() if name not in self.floats}
        # Small inputs may still make long loops, so ask again for loops that are short.
        short = [F.at_most(count, FEW_TRIPS) for count in prover.counts]
        for doubt in [*doubts, *([*doubt, *short] for doubt in doubts if short)]:
            if (model := prover.example(doubt, list(integers.values()))) is not None:
                point = [model[integers[x]] if x in integers else SOME_FLOAT for x in self.terms]
                yield self.world(point, 0, self._cells(model))
                yield self.world(point, 1)

    def _cells(self, model: Mapping[Any, int]) -> dict[tuple[int, Index], int]:
        """What z3 has put into the integer cells of the arguments."""
        numbers = {f"argument {k} {AT_THE_START}": k for k in range(len(self.parameters))}
        return {
            (numbers[term.name], tuple(model[at] for at in term.parts)): value
            for term, value in model.items()
            if is_kind(term, "apply") and term.name in numbers and term.bits
        }
