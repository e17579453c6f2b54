"""The figures and widgets of lesson 7."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from affine_lessons.lessons.reordering import trips
from affine_lessons.lessons.reordering.trips import Arrow, Trip
from affine_lessons.views import Chart, Choice, Slider, widget
from affine_lessons.views.drawing import Point

ROWS, COLUMNS = 4, 6
DISTANCES = {
    "A[i - 1][j + 1]": (1, -1),
    "A[i - 1][j]": (1, 0),
    "A[i - 1][j - 1]": (1, 1),
    "A[i][j - 1]": (0, 1),
}
_TRIPS_NAMED = 8  # In a figure's description.
_CLEARANCE = 0.28  # Of an arrow's length, left free at each end for the trip's number.

Finder = Callable[[list[Trip], list[Arrow]], Sequence[Arrow]]


def trip_map(
    title: str,
    order: Sequence[Trip],
    arrows: Sequence[Arrow] = (),
    turned: Sequence[Arrow] = (),
    counters: str = "ij",
) -> Chart:
    """Each trip where its counters put it, with its place in the order. Rows go downwards."""
    rows, columns = (sorted({trip[axis] for trip in order}) for axis in (0, 1))
    alt = f"The trips run in the order {', '.join(map(str, order[:_TRIPS_NAMED]))}, and so on."
    if arrows:
        alt += f" Arrows turned round: {len(turned)} of {len(arrows)}."
    chart = Chart(
        title,
        x=counters[1],
        y=counters[0],
        alt=alt,
        x_ticks={j: str(j) for j in columns},
        y_ticks={-i: str(i) for i in rows},
        height=230,
    )
    if kept := [each for each in arrows if each not in turned]:
        chart.arrows(map(_shaft, kept), "must run before, and does", "blue")
    if turned:
        chart.arrows(map(_shaft, turned), colour="red")
        chart.points([_along(each, 0.45) for each in turned], "turned round", "red")
    for place, (i, j) in enumerate(order, 1):
        chart.note((j, -i), str(place), frame="grey")
    return chart


def _along(arrow: Arrow, part: float) -> Point:
    (i, j), (to_i, to_j) = arrow
    return j + part * (to_j - j), -i - part * (to_i - i)


def _shaft(arrow: Arrow) -> tuple[Point, Point]:
    return _along(arrow, _CLEARANCE), _along(arrow, 1 - _CLEARANCE)


def _judged(title: str, order: list[Trip], reads: Trip, turned_round: Finder) -> list[object]:
    arrows = trips.arrows_at(reads, trips.by_rows(ROWS, COLUMNS))
    turned = [(first, second) for first, second in turned_round(order, arrows)]
    caption = f"The distance is {reads}. Arrows turned round: {len(turned)} of {len(arrows)}."
    return [trip_map(title, order, arrows, turned), caption]


def stripes() -> Chart:
    order = trips.by_rows(ROWS, COLUMNS)
    return trip_map("A[i][j] = A[i - 1][j + 1], by rows", order, trips.arrows_at((1, -1), order))


@widget(reads=Choice(DISTANCES), order=Choice(["by columns", "by rows"]))
def explore_swap(
    reads: Trip, order: str, turned_round: Finder = trips.turned_round
) -> list[object]:
    walk = trips.by_rows if order == "by rows" else trips.by_columns
    return _judged(f"The trips {order}", walk(ROWS, COLUMNS), reads, turned_round)


@widget(reads=Choice(DISTANCES), tile=Slider(1, COLUMNS, start=2))
def explore_tiles(
    reads: Trip,
    tile: int,
    tiled: Callable[[int, int, int], Sequence[Trip]] = trips.tiled,
    turned_round: Finder = trips.turned_round,
) -> list[object]:
    order = [(i, j) for i, j in tiled(ROWS, COLUMNS, tile)]
    return _judged(f"The trips in tiles of {tile} by {tile}", order, reads, turned_round)


def sweeps_in_tiles() -> list[Trip]:
    """The trips of the lesson's `@smooth`, in the order that MLIR 22 gives them."""
    return [(t, j + 1) for t, j in trips.tiled(ROWS, COLUMNS, 2)]


def tiled_sweeps(turned: Sequence[Arrow] = ()) -> Chart:
    return trip_map("The order that MLIR 22 chose", sweeps_in_tiles(), turned, turned, "ti")
