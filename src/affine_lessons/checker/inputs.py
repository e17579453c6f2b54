"""Chooses the inputs to test on. The choice is seeded, so a verdict repeats."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence

from affine_lessons.ir.conditions import RELATIONS, Condition
from affine_lessons.ir.errors import Undefined
from affine_lessons.semantics.evaluate import evaluate

NEAR = (0, 1, 2, 3, -1, 4, 5, -2, 6, 7, -3, 8, 9, 10, 12, -4, -5, -7, 16)  # Plainest first.


def points(
    count: int, landmarks: Iterable[int], far_bits: int, most: int
) -> Iterator[tuple[int, ...]]:
    """A grid round the origin, then points near the input's own constants and far away."""
    side = max(2, min(len(NEAR), int((most / 2) ** (1 / max(count, 1)))))
    yield from itertools.islice(itertools.product(NEAR[:side], repeat=count), most // 2)
    rng = random.Random(0)
    marks = sorted({mark + offset for mark in landmarks for offset in (-1, 0, 1)}) or [0]

    def coordinate(kind: float) -> int:
        if kind < 0.3:
            return rng.randint(1, 9)
        if kind < 0.55:
            return rng.randint(-20, 40)
        if kind < 0.8:
            return rng.choice(marks) * rng.choice((1, 1, 1, -1, 2, rng.choice(marks)))
        return rng.choice((1, 1, -1)) * rng.getrandbits(rng.randint(1, far_bits))

    for number in range(most // 2 if count else 0):
        spread = (0.3, 0.55, 0.8, 1.0, 1.0)[number % 5]  # Some points are tame in every coordinate.
        yield tuple(coordinate(rng.random() * spread) for _ in range(count))


def satisfied(conditions: Sequence[Condition], values: Mapping[str, object]) -> bool:
    try:
        return all(
            RELATIONS[relation](evaluate(lhs, **values), evaluate(rhs, **values))
            for lhs, relation, rhs in conditions
        )
    except Undefined:
        return False
