"""The exercises of lesson 7."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from itertools import product
from typing import Any

from affine_lessons.course import Exercise, Wrong, answers, compare, require
from affine_lessons.course.answers import rejection
from affine_lessons.course.guard import Unanswered
from affine_lessons.course.judging import is_blank
from affine_lessons.lessons.reordering import figures, trips
from affine_lessons.lessons.reordering.trips import Trip
from affine_lessons.views import Chart, stack


def _same_arrows(given: Any, wanted: Any) -> bool:
    if not isinstance(given, Collection):
        return False
    found = [tuple(each) if isinstance(each, list) else each for each in given]
    return len(found) == len(wanted) and all(each in found for each in wanted)


def _judge_turned(answer: Any) -> str:
    square = trips.by_rows(2, 2)
    return compare(
        answer,
        trips.turned_round,
        same=_same_arrows,
        mistakes={
            "Those are the right arrows, but leave each as it was given.": lambda order, arrows: [
                (second, first) for first, second in trips.turned_round(order, arrows)
            ],
            "You list the arrows that are kept.": lambda order, arrows: [
                each for each in arrows if each not in trips.turned_round(order, arrows)
            ],
            "You find none. Of two trips, compare their places in `order`.": lambda _, arrows: [],
        },
        order=[trips.by_columns(2, 2), square, square[::-1], square[1:] + square[:1]],
        arrows=[
            *(trips.arrows_at(each, square) for each in figures.DISTANCES.values()),
            [(first, second) for first, second in product(square, square) if first < second],
        ],
    )


turning = Exercise(
    "turned_round",
    title="Find the arrows that are turned round",
    judge=_judge_turned,
    hints=[
        "`order.index(trip)` is the place of a trip in the order.",
        "Keep `(first, second)` if the place of `first` is after the place of `second`.",
    ],
    solution="""
        def turned_round(order, arrows):
            return [(a, b) for a, b in arrows if order.index(a) > order.index(b)]
    """,
)

_DIRECTIONS = [("<", "<"), ("<", "="), ("<", ">"), ("=", "<")]


def _judge_swap(answer: Any) -> str:
    return compare(
        answer,
        lambda directions: ("<", ">") not in directions,
        same=lambda given, wanted: bool(given) == wanted,
        mistakes={
            "You say when the swap is wrong, not when it is right.": lambda found: (
                ("<", ">") in found
            ),
            "One bad direction spoils the swap, whatever the others are.": lambda found: any(
                each != ("<", ">") for each in found
            ),
            'You allow every swap. Each item of the list is a pair, such as `("=", "<")`.': (
                lambda _: True
            ),
            "A bad direction spoils the swap also when it is not alone.": lambda found: (
                found != [("<", ">")]
            ),
            "A dependence does no harm if its arrows are kept.": lambda found: not found,
            "An arrow along a row is kept too: the columns run from left to right.": lambda found: (
                all(each in _DIRECTIONS[:2] for each in found)
            ),
        },
        directions=[
            [each for each, is_in in zip(_DIRECTIONS, chosen, strict=True) if is_in]
            for chosen in product([False, True], repeat=len(_DIRECTIONS))
        ],
    )


swapping = Exercise(
    "may_swap",
    title="Write the test for a swap",
    judge=_judge_swap,
    hints=[
        "The four bodies in the picture have the four directions. Which of them went red?",
        "After the swap, `j` is the outer counter. An arrow must not lead to a smaller `j`.",
    ],
    solution="""
        def may_swap(directions):
            return ("<", ">") not in directions
    """,
    why="Swapping the loops swaps the two signs. `(>, <)` would lead back to an earlier trip of "
    "the outer loop.",
)


def _require_same_trips(at: str, wanted: list[Any], made: list[Any]) -> None:
    """The first three of the four questions."""
    faults = {
        "`in`: it adds": [each for each in made if each not in wanted],
        "`once`: it repeats": [each for each, times in Counter(made).items() if times > 1],
        "`all`: it skips": [each for each in wanted if each not in made],
    }
    for fault, found in faults.items():
        if found:
            raise Wrong(f"At {at}, your answer fails {fault} the trip {found[0]}.")


def _trips_of(answer: Any, rows: int, columns: int, tile: int) -> list[Trip]:
    made = answer(rows, columns, tile)
    if is_blank(made):
        raise Unanswered
    made = list(made)
    are_pairs = all(isinstance(each, list | tuple) and len(each) == 2 for each in made)
    require(are_pairs, "Return one flat list, in which each trip is a pair `(i, j)`.")
    return [(i, j) for i, j in made]


def _judge_tiled(answer: Any) -> str:
    sizes = [(4, 6, 2), (4, 6, 3), *product(range(8), range(8), range(1, 5))]
    for size in sizes:
        at, made = "rows = {}, columns = {}, tile = {}".format(*size), _trips_of(answer, *size)
        _require_same_trips(at, trips.by_rows(*size[:2]), made)
        for place, (yours, wanted) in enumerate(zip(made, trips.tiled(*size), strict=True), 1):
            require(
                yours == wanted,
                f"At {at}, the trips are right, but place {place} should go to {wanted}, not to "
                f"{yours}. Finish each tile, row by row, before you start the one on its right.",
            )
    return f"It makes the right trips, in the right order, for all {len(sizes)} sizes tried."


def _draw_tiled(answer: Any) -> Chart:
    """The size that the judge's message speaks of, if that is one of its first two."""
    tile = 3 if _trips_of(answer, 4, 6, 2) == trips.tiled(4, 6, 2) else 2
    return figures.trip_map(f"Your tiled(4, 6, {tile})", _trips_of(answer, 4, 6, tile))


tiling = Exercise(
    "tiled",
    title="Tile a nest",
    judge=_judge_tiled,
    picture=_draw_tiled,
    hints=[
        "Two more loops go inside: `i` starts at `top`, and `j` starts at `left`.",
        "The last tile may be short. As in lesson 1, `i` stops at `min(top + tile, rows)`.",
    ],
    solution="""
        def tiled(rows, columns, tile):
            trips = []
            for top in range(0, rows, tile):
                for left in range(0, columns, tile):
                    for i in range(top, min(top + tile, rows)):
                        for j in range(left, min(left + tile, columns)):
                            trips.append((i, j))
            return trips
    """,
)


def _judge_culprits(answer: Any) -> object:
    order = figures.sweeps_in_tiles()
    is_pair = isinstance(answer, list | tuple) and len(answer) == 2
    if not is_pair or not all(isinstance(each, list | tuple) for each in answer):
        raise Wrong(
            "Give two trips by their counters `(t, i)`, not by the numbers in their boxes: "
            "`[(0, 1), (3, 6)]`, say."
        )
    if any(map(is_blank, answer)):
        raise Unanswered
    for trip in answer:
        require(tuple(trip) in order, f"{trip} is no trip: `t` is 0 to 3, and `i` is 1 to 6.")
    first, second = sorted(map(tuple, answer))
    require(first != second, "That is one trip, twice.")
    require(
        order.index(first) > order.index(second),
        f"{first} runs before {second} in the original, and in the tiles too. Look for a trip "
        "whose box has a lower number than a box in the row above.",
    )
    require(
        abs(first[1] - second[1]) == 1,
        f"Those two do change places, but neither touches the cell that the other writes: {first} "
        f"writes `A[{first[1]}]`, and {second} writes `A[{second[1]}]`.",
    )
    return stack(
        f"{second} should read the `A[{first[1]}]` that {first} writes. In the tiles it runs "
        "too early, and reads a value that is one sweep old.",
        figures.tiled_sweeps([(first, second)]),
    )


culprits = Exercise(
    "two_trips",
    title="Review MLIR 22's tiling",
    judge=_judge_culprits,
    hints=[
        "Trip `(t, i)` reads `A[i + 1]`. In the original, which trip wrote that cell last?",
        "That arrow has the distance `(1, -1)`. Find a place where it crosses from one tile into "
        "the tile on its left.",
    ],
    solution="two_trips = [(0, 3), (1, 2)]",
)


def peeled_trips(lb: int, ub: int, step: int, split: int) -> list[int]:
    return [*range(lb, split, step), *range(split, ub, step)]


def _judge_extra(answer: Any) -> str:
    point = answers.point(
        answer, ["n", "i"], 'Give a dict with a whole number for "n" and for "i".'
    )
    n, i = point["n"], point["i"]
    split = n - (n - 1) % 4
    require(
        split < min(1, n),
        f"At n = {n} the split is {split}, and both programs make the same calls.",
    )
    require(
        i == split,
        f"That `n` does break it. But the split is {split}: where does the second loop start?",
    )
    return f"The original does nothing, and MLIR 22's version calls `work({i})`. It fails `in`."


extra_trip = Exercise(
    "verdict",
    title="Review MLIR 22's peeling",
    judge=lambda answer: _judge_extra(rejection(answer)),
    hints=[
        "Can the split lie before the start of the loop?",
        "Take an `n` for which the original makes no trip. `mod` is never negative.",
    ],
    solution='verdict = {"n": 0, "i": -3}',
    why="The guard `lb <= ub` would rescue it. To see that proved, add a cell with "
    '`al.check(rest, peeled, assume="n >= 1")`.',
)


def _judge_split(answer: Any) -> str:
    loops = [(1, 11, 4), (1, 9, 4), (1, 0, 4), *product(range(-5, 6), range(-9, 12), range(1, 5))]
    for lb, ub, step in loops:
        split = answers.whole_number(answer(lb, ub, step))
        at = f"lb = {lb}, ub = {ub}, step = {step}, where your split is {split}"
        _require_same_trips(at, list(range(lb, ub, step)), peeled_trips(lb, ub, step, split))
        for i in range(lb, ub, step):
            kind, loop = ("full", "first") if i + step <= ub else ("short", "second")
            require(
                (i < split) == (kind == "full"),
                f"At {at}, the trips are right. But the tile at {i} is {kind}, so it belongs in "
                f"the {loop} loop.",
            )
    return f"It is right for all {len(loops):,} loops that were tried, empty ones included."


mending = Exercise(
    "split_at",
    title="Mend the peeling",
    judge=_judge_split,
    hints=[
        "`ub - (ub - lb) % step` is right whenever `lb <= ub`.",
        "Otherwise both loops must be empty. A split that is never under `lb` sees to that.",
    ],
    solution="""
        def split_at(lb, ub, step):
            return max(lb, ub - (ub - lb) % step)
    """,
)
