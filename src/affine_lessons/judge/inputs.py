"""Chooses the inputs to test on. The choice is seeded, so a verdict repeats."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence

from affine_lessons.expr import Condition, holds

NEAR = (0, 1, 2, 3, -1, 4, 5, -2, 6, 7, -3, 8, 9, 10, 12, -4, -5, -7, 16)  # Plainest first.
# A draw from 0 to 1 gives a coordinate of the first of these kinds that it is below.
DIGIT, SMALL, LANDMARK, FAR = 0.3, 0.55, 0.8, 1.0


def points(
    count: int, landmarks: Iterable[int], far_bits: int, most: int
) -> Iterator[tuple[int, ...]]:
    """Up to `most` points with `count` coordinates: half on a grid round the origin, half random.

    `landmarks` are the input's own constants, near which its behaviour is likely to change.
    """
    side = max(2, min(len(NEAR), int((most / 2) ** (1 / max(count, 1)))))
    yield from itertools.islice(itertools.product(NEAR[:side], repeat=count), most // 2)
    rng = random.Random(0)
    marks = sorted({mark + offset for mark in landmarks for offset in (-1, 0, 1)}) or [0]

    def coordinate(kind: float) -> int:
        if kind < DIGIT:
            return rng.randint(1, 9)
        if kind < SMALL:
            return rng.randint(-20, 40)
        if kind < LANDMARK:
            return rng.choice(marks) * rng.choice((1, 1, 1, -1, 2, rng.choice(marks)))
        return rng.choice((1, 1, -1)) * rng.getrandbits(rng.randint(1, far_bits))

    # Some points are to be tame in every coordinate, so the wildest kind allowed takes turns.
    spreads = itertools.cycle((DIGIT, SMALL, LANDMARK, FAR, FAR))
    for spread in itertools.islice(spreads, most // 2 if count else 0):
        yield tuple(coordinate(rng.random() * spread) for _ in range(count))


def satisfied(conditions: Sequence[Condition], values: Mapping[str, object]) -> bool:
    return all(holds(condition.tree, values) for condition in conditions)
