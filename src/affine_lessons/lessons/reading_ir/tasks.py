"""The questions and exercises of the practice on reading affine IR."""

from __future__ import annotations

import math
import re
from collections.abc import Callable

from affine_lessons.course import (
    Exercise,
    NumberQuestion,
    Question,
    Right,
    Wrong,
    compare,
    require,
)
from affine_lessons.course.answers import program, text
from affine_lessons.expr import AffineMap, Error, evaluate
from affine_lessons.lessons.reading_ir.figures import HOUSE, WIDTH, screen
from affine_lessons.mlir import parse
from affine_lessons.program import run
from affine_lessons.views import Chart

lucky_row = NumberQuestion(
    "The row that hides the mistake",
    "A test looks at just one row of the picture, and finds that `row * (width + 1) + column` and "
    "`row * width + 1 + column` agree all along it. Which row is it?",
    1,
    why="Multiplied out properly, the original is `row * width + row + column`. The rewrite has 1 "
    "in place of `row`. So a test of row 1 passes, and the rewrite is still wrong.",
    mistakes={0: "At row 0 the original gives `column`, and the rewrite gives `1 + column`."},
    hints=["Multiply out `row * (width + 1)` yourself, and compare it with `row * width + 1`."],
)
which_column = NumberQuestion(
    "From a position to a column",
    "A table has 5 columns. In which column is position 23? Count from 0.",
    3,
    why="`23 = 5 * 4 + 3`: four whole rows, and then 3 more.",
    mistakes={4: "That is the row, `23 floordiv 5`. The column is what the whole rows leave over."},
    hints=["Take away as many whole rows of 5 as you can."],
)
below_zero = NumberQuestion(
    "A quotient below zero",
    "What is `(-7) floordiv 4`?",
    -2,
    why="-7 / 4 is -1.75, and the integer below that is -2.",
    mistakes={-1: "You rounded towards zero. Down means to the left on the number line."},
    hints=["-7 / 4 is -1.75. Which of the two integers beside it is the smaller?"],
)
left_over = NumberQuestion(
    "A remainder below zero",
    "And what is `(-7) mod 4`?",
    1,
    why="`-7 = 4 * -2 + 1`. The blocks overshoot to -8, and the remainder comes back up by 1.",
    mistakes={
        -3: "A remainder is never negative: it lies from 0 to 3 here.",
        3: "That is `7 mod 4`. Find the `r` that makes `-7 = 4 * q + r` true.",
        -1: "A remainder is never negative: it lies from 0 to 3 here.",
    },
    hints=["Put your last answer for `q` in `-7 = 4 * q + r`."],
)


def _judge_ceildiv(answer: Callable[..., object]) -> str:
    def meaning(a: int, b: int) -> int:
        return -(-a // b)

    mistakes: dict[str, Callable[..., object]] = {
        "That rounds down.": lambda a, b: a // b,
        "That is right unless `b` divides `a`: then it is one too many.": lambda a, b: a // b + 1,
        "That rounds to the nearest integer.": lambda a, b: round(a / b),
        "`/` does not round at all. Start from `//`.": lambda a, b: a / b,
        "The size is right, but not the sign.": lambda a, b: -a // b,
    }
    compare(answer, meaning, mistakes=mistakes, a=range(5, 13), b=[4, 5])
    said = compare(answer, meaning, a=range(-12, 13), b=range(1, 7))
    floats = "A float keeps only about 16 digits, so `/` fails on large numbers. Keep to `//`."
    large = [10**18 + 1, 10**18 + 7]
    compare(answer, meaning, mistakes={floats: lambda a, b: math.ceil(a / b)}, a=large, b=[4])
    return said


def _draw_ceildiv(answer: Callable[[int, int], int]) -> Chart:
    yours = {a: answer(a, 4) for a in range(-9, 10)}
    alt = f"From a = -9 upwards, yours gives {list(yours.values())}."
    chart = Chart("a ceildiv 4", x="a", y="value", alt=alt, height=130)
    chart.points([(a, -(-a // 4)) for a in yours], "right")
    return chart.points(yours.items(), "yours", "orange")


rounding = Exercise(
    "ceildiv",
    title="Write `ceildiv`",
    judge=_judge_ceildiv,
    picture=_draw_ceildiv,
    hints=[
        "`a // b + 1` is one too many when `b` divides `a`.",
        "Add something to `a` first: enough to reach the next multiple, unless `a` is one already.",
    ],
    solution="""
        def ceildiv(a, b):
            return (a + b - 1) // b
    """,
    why="`(a + b - 1) // b` and `-(-a // b)` both work.",
)
telling_apart = Question(
    "A test that catches truncation",
    "A patch computes `a floordiv 4` by truncating. Which test would show that it is wrong?",
    {
        "`a = 7`": "Both give 1. From zero upwards, down and towards zero are the same way.",
        "`a = -8`": "Both give -2. Nothing is rounded, because 4 divides -8.",
        "`a = -5`": Right(
            "`floordiv` gives -2 and truncation -1. It takes a negative non-multiple."
        ),
        "Every `a` from 0 to a million": "They agree on all of those. More tests need not help.",
    },
)
two_ops = NumberQuestion(
    "Read a function",
    "What does `@puzzle` return when `%a` is 5 and `%b` is 2?",
    13,
    why="`%x` is `5 * 3`, and `%y` is `15 - 2`.",
    mistakes={
        -13: "`arith.subi %x, %b` is `x - b`, in that order.",
        15: "That is `%x`. The function returns `%y`.",
    },
    hints=["Work out `%c3`, then `%x`, then `%y`."],
)


def _parses(source: str) -> bool:
    try:
        parse(source)
    except Error:
        return False
    return True


def _position(answer: object) -> Callable[[int, int, int], object]:
    module = program(answer)

    def position(row: int, column: int, width: int) -> object:
        results = run(module, None, row, column, width).results
        return results[0] if len(results) == 1 else results

    return position


# What a first op most often lacks. The parser can say only what it expected next.
_SLIPS = {
    r"= *%": "Each line holds one op, such as `arith.addi`. There is no `+` or `*`.",
    r"arith\.(add|sub|mul)i +(%\w+ *, *)?\d": "An op takes only values. For 1, write `%c1`.",
    r"arith\.[^:]*$": "Each `arith` op ends with its type, `: index`.",
}


def _judge_position(answer: object) -> str:
    for line in answer.splitlines() if isinstance(answer, str) else ():
        for slip, advice in _SLIPS.items():
            if re.search(slip, line.split("//")[0]) and not _parses(text(answer)):
                raise Wrong(f"`{line.strip()}` was refused. {advice}")
    return compare(
        _position(answer),
        lambda row, column, width: row * (width + 1) + column,
        mistakes={
            "You left out the newline that ends each row.": lambda r, c, w: r * w + c,
            "That is the broken rewrite: add the 1 before you multiply.": (
                lambda r, c, w: r * w + 1 + c
            ),
            "That is where the row starts. Add the column.": lambda r, c, w: r * (w + 1),
        },
        row=[2, 3, 6],
        column=[4, 5, 7],
        width=[9, 10, 13],
    )


locating = Exercise(
    "position_ir",
    title="Write a function in MLIR",
    judge=_judge_position,
    hints=[
        "It takes three ops: `width + 1`, then `row` times that, then plus `column`.",
        "The first is `%length = arith.addi %width, %c1 : index`. Each result needs a new name.",
    ],
    solution='''
        position_ir = """
        func.func @position(%row: index, %column: index, %width: index) -> index {
          %c1 = arith.constant 1 : index
          %length = arith.addi %width, %c1 : index
          %start = arith.muli %row, %length : index
          %position = arith.addi %start, %column : index
          return %position : index
        }
        """
    ''',
)


def _place(answer: object) -> Callable[[int, int], tuple[int, ...]]:
    shape = 'The answer should be a whole map: "affine_map<(p)[n] -> (ROW, COLUMN)>".'
    if not isinstance(answer, AffineMap):
        require("->" in text(answer), shape)
        answer = parse(text(answer))
    if not isinstance(found := answer, AffineMap):
        raise Wrong(shape)
    if (len(found.dims), len(found.symbols), len(found.results)) != (1, 1, 2):
        raise Wrong("The map should have one dim, one symbol and two results.")
    names = [var.name for var in found.inputs]
    return lambda p, n: tuple(evaluate(found, **dict(zip(names, (p, n), strict=True))))


def _judge_map(answer: object) -> str:
    def meaning(p: int, n: int) -> tuple[int, int]:
        return p // n, range(n)[::-1][p % n]

    mistakes: dict[str, Callable[..., object]] = {
        "That is the picture unflipped.": lambda p, n: (p // n, p % n),
        "The last column is `n - 1`, not `n`.": lambda p, n: (p // n, n - p % n),
        "That is one column off. Column 0 must move too.": lambda p, n: (p // n, -p % n),
        "That is right only for 4 columns. Use `n`.": lambda p, n: (p // n, 3 - p % 4),
        "The row comes first.": lambda p, n: meaning(p, n)[::-1],
    }
    compare(_place(answer), meaning, mistakes=mistakes, p=range(6, 16), n=[4, 5])
    return compare(_place(answer), meaning, p=range(30), n=range(1, 7))


def _draw_mirror(answer: object) -> Chart:
    place = _place(answer)

    def position(row: int, column: int) -> int:
        new_row, new_column = place(row * WIDTH + column, WIDTH)
        return new_row * (WIDTH + 1) + new_column

    return screen(HOUSE, position, "The house, by your map")


mirror = Exercise(
    "mirrored",
    title="Write a map that flips a picture",
    judge=_judge_map,
    picture=_draw_mirror,
    hints=[
        "The row is as before. Start from the ordinary column, `p mod n`.",
        "Column 0 should become `n - 1`, and column `n - 1` should become 0.",
    ],
    solution='mirrored = "affine_map<(p)[n] -> (p floordiv n, n - 1 - p mod n)>"',
    why="The chimney has changed sides.",
)
allowed = Question(
    "What a map may hold",
    "`i` and `j` are dims, and `n` is a symbol. Which of these does MLIR refuse?",
    {
        "`i * n + j`": "A dim may be multiplied by a symbol. That is semi-affine.",
        "`n floordiv i`": Right("The divisor is a dim. It must be made of constants and symbols."),
        "`(i + j) mod 4`": "Dims may be added, and the divisor is a constant. That is affine.",
        "`i floordiv (n + 1)`": "The divisor holds no dim, so it stays fixed. That is semi-affine.",
    },
)
last_box = NumberQuestion(
    "Read an `affine.min`",
    "What does `@in_box` return when `%packed` is 8 and `%eggs` is 11?",
    3,
    why="`d0` is 8 and `s0` is 11, so the map gives 4 and 3. The smaller is 3.",
    mistakes={
        4: "That is the first of the map's two results. Work out the second, and take the smaller.",
        -3: "`s0` is the value in square brackets, `%eggs`, and `d0` is `%packed`.",
    },
    hints=["`d0` takes the value in round brackets, and `s0` the one in square brackets."],
)
trips = NumberQuestion(
    "Count the trips",
    "How many trips does a loop make from `lb = 2` to `ub = 14` with `step = 4`?",
    3,
    why="The counter is 2, 6 and 10. The next value, 14, is not below `ub`.",
    mistakes={4: "The counter never reaches `ub`, so there is no trip at 14."},
    hints=["List the values of the counter, as `range(2, 14, 4)` would."],
)
stored = NumberQuestion(
    "Follow the loads and stores",
    "`%A` starts as `[10, 20, 30, 40]`. What is in its last cell after `@shift`?",
    10,
    why="Each trip loads what the trip before it has just stored, so the 10 is copied all the way "
    "along. The order of a loop's trips can matter.",
    mistakes={
        30: "Cell 2 held 30 at the start. But an earlier trip has stored into it since.",
        40: "The last trip has `%i = 3`, and it stores into cell 3.",
    },
    hints=["Write out all four cells after each of the three trips."],
)


def _judge_reading(answer: Callable[..., object]) -> str:
    def total(lb: int, ub: int, start: int = 1, step: int = 2, less: int = 1) -> int:
        return start + sum((counter - less) % 3 for counter in range(lb, ub, step))

    mistakes: dict[str, Callable[..., object]] = {
        "The carried value starts as `%c1`.": lambda lb, ub: total(lb, ub, start=0),
        "The step is `%c2`.": lambda lb, ub: total(lb, ub, step=1),
        "The counter never reaches `%ub`.": lambda lb, ub: total(lb, ub + 1),
        "The map's `s0` is `%c1`, which is 1.": lambda lb, ub: total(lb, ub, less=0),
        "You return after the first trip.": lambda lb, ub: total(lb, lb + 1),
        "Each trip must hand its `%next` on, as the following trip's `%acc`.": (
            lambda lb, ub: total(range(lb, ub, 2)[-1], ub)
        ),
        "Keep the brackets: `i - 1 % 3` means `i - (1 % 3)`.": (
            lambda lb, ub: 1 + sum(counter - 1 for counter in range(lb, ub, 2))
        ),
    }
    compare(answer, total, mistakes=mistakes, lb=[0, 1], ub=range(5, 12))
    return compare(answer, total, lb=range(-5, 6), ub=range(-5, 12))


reading = Exercise(
    "in_python",
    title="Turn a loop into Python",
    judge=_judge_reading,
    hints=[
        "`iter_args(%acc = %c1)` gives the carried value its start. What if there are no trips?",
        "The map's `d0` is `%i`, and its `s0` is `%c1`.",
    ],
    solution="""
        def in_python(lb, ub):
            acc = 1
            for i in range(lb, ub, 2):
                acc += (i - 1) % 3
            return acc
    """,
    why="A carried value is a variable that the loop updates. `scf.yield` is the assignment.",
)
