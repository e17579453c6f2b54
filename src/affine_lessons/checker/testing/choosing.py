"""Chooses the inputs to run two functions on, from what the functions say."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from affine_lessons.checker.inputs import points
from affine_lessons.checker.proving.execution import argument, size
from affine_lessons.checker.proving.prover import Prover
from affine_lessons.checker.proving.state import AT_THE_START
from affine_lessons.checker.proving.terms import F, Term, variable
from affine_lessons.checker.testing.world import ODD_FLOATS, World, shaped, size_name
from affine_lessons.checker.versions import Version, gpu_name
from affine_lessons.ir import types
from affine_lessons.ir.dialects.index import GPU
from affine_lessons.ir.expr import Const, nodes
from affine_lessons.semantics.gpu import gpu_range, without_bound
from affine_lessons.semantics.rows import bits_of

MOST_INPUTS = 800
FILLINGS = 36  # Of memory and of calls' answers, for a function that takes no numbers.
FEW_TRIPS = 8
LARGEST_TILE = 300  # A larger constant is not taken for a step or a tile.
HUGE = (2**63 - 1, -(2**63), 2**62, 2**61, 2**63 - 2, -(2**62) - 1, 2**32, 2**56, 200)


class Inputs:
    def __init__(self, original: Version, rewrite: Version) -> None:
        self.original, self.ops = original, original.ops + rewrite.ops
        self.parameters = original.function.body.arguments
        self.terms: dict[str, Term] = {}  # Each number of an input, as a proof calls it.
        self.floats: list[str] = []
        has_sizes = any(op.name.endswith((".dim", ".copy")) for op in self.ops)
        for number, value in enumerate(self.parameters):
            me, found = argument(number, bits_of(value.type, original.index_bits)), shaped(value)
            if types.width(value.type) or types.is_float(value.type):
                self.terms[value.name] = me
                self.floats += [value.name] * types.is_float(value.type)
            for axis, fixed in enumerate(found.shape if found and has_sizes else ()):
                if fixed is None:  # If nothing asks for a size, it is just what the original needs.
                    self.terms[size_name(value, axis)] = size(me, axis)
        self.terms |= {
            gpu_name(op): variable(gpu_name(op), 64) for op in self.ops if op.name in GPU
        }

    def world(self, point: Sequence[int], filling: int = 0, cells: Any = None) -> World:
        numbers = dict(zip(self.terms, point, strict=True))
        for name, term in self.terms.items():
            if term.kind == "apply" or name.startswith("gpu."):
                numbers[name] = abs(numbers[name])
            elif term.label[1]:
                numbers[name] = types.wrap(numbers[name], term.label[1])
        for op in (op for op in self.ops if op.name in GPU):
            if op not in self.original.ops:  # A bound in the rewrite is a claim to be tested.
                op = without_bound(op)
            least, most = gpu_range(op, [self.original.function])
            numbers[gpu_name(op)] = max(least, min(numbers[gpu_name(op)], most))
        return World(self.parameters, numbers, filling, cells or {}, self.landmarks)

    @cached_property
    def landmarks(self) -> list[int]:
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

    def every(self, most_bits: int) -> list[World] | None:
        """All inputs, if they are this few."""
        widths = [types.width(value.type) or most_bits + 1 for value in self.parameters]
        if sum(widths) > most_bits or len(self.terms) > len(widths):
            return None
        return list(map(self.world, itertools.product(*(range(2**bits) for bits in widths))))

    def likely(self) -> Iterator[World]:
        """Small ones, ones at the edge of each tile, and random ones, in turn."""
        marks, count, rng = self.landmarks, len(self.terms), random.Random(0)
        general = list(points(count, marks + list(ODD_FLOATS) * bool(self.floats), 31, MOST_INPUTS))
        rng.shuffle(general)
        tiles = [mark for mark in map(abs, marks) if 1 < mark <= LARGEST_TILE]
        sizes = sorted({tile * k + near for tile in tiles for k in (1, 2) for near in (-1, 0, 1)})
        edges = [
            [size if axis == large else rng.choice((1, 2, 3)) for axis in range(count)]
            for size in sizes
            for large in range(count)
        ]
        alike = [[size] * count for size in (3, 5, 1, -1, 0, 2, -3, *sizes[:12])]
        general *= FILLINGS if not count else 1
        mixed = [point for each in itertools.zip_longest(alike, general, edges) for point in each]
        for filling, point in enumerate(point for point in mixed if point is not None):
            if count or filling < FILLINGS:
                yield self.world(point, filling)

    def huge(self) -> Iterator[World]:
        """Inputs on which an `index` is likely to overflow."""
        count = len(self.terms)
        for value, others in itertools.product(HUGE if count else (), (1, None, 0)):
            for large in range(count if others is not None else 1):
                yield self.world(
                    [value if others is None or k == large else others for k in range(count)]
                )

    def proposed(self, prover: Prover, doubts: Sequence[Sequence[Any]]) -> Iterator[World]:
        """The inputs on which, z3 believes, a proof failed. Some are real."""
        integers = {name: term for name, term in self.terms.items() if name not in self.floats}
        # Small inputs may still make long loops, so ask again for loops that are short.
        short = [F.at_most(count, FEW_TRIPS) for count in prover.counts]
        for doubt in [*doubts, *([*doubt, *short] for doubt in doubts if short)]:
            if (model := prover.example(doubt, list(integers.values()))) is not None:
                cells = {}
                for term, value in model.items():
                    words = term.label[0].split() if getattr(term, "kind", "") == "apply" else []
                    if (
                        " ".join(words[2:]) == AT_THE_START
                        and words[0] == "argument"
                        and term.label[1]
                    ):
                        cells[int(words[1]), tuple(model[at] for at in term.parts)] = value
                point = [model[integers[name]] if name in integers else 5 for name in self.terms]
                yield self.world(point, 0, cells)
                yield self.world(point, 1)
