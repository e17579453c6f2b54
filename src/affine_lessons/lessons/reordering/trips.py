"""Loops as lists of trips. These are also the answers to lesson 7's exercises."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

Trip = tuple[int, int]  # The outer counter, and the inner one.
Arrow = tuple[Trip, Trip]  # The first must run before the second.


def by_rows(rows: int, columns: int) -> list[Trip]:
    return list(product(range(rows), range(columns)))


def by_columns(rows: int, columns: int) -> list[Trip]:
    return [(i, j) for j, i in by_rows(columns, rows)]


def tiled(rows: int, columns: int, tile: int) -> list[Trip]:
    return sorted(by_rows(rows, columns), key=lambda trip: (trip[0] // tile, trip[1] // tile))


def arrows_at(distance: Trip, trips: Sequence[Trip]) -> list[Arrow]:
    """An arrow between each two trips that are this far apart."""
    ends = [(i + distance[0], j + distance[1]) for i, j in trips]
    return [(start, end) for start, end in zip(trips, ends, strict=True) if end in trips]


def turned_round(order: Sequence[Trip], arrows: Sequence[Arrow]) -> list[Arrow]:
    return [(first, second) for first, second in arrows if order.index(first) > order.index(second)]
