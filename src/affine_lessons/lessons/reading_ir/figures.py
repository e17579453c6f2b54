"""The figures and widgets of lesson 0, on reading affine IR."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from itertools import product

from affine_lessons.history.uplift import divsi
from affine_lessons.ir.expr import CeilDiv, Dim, Expr, FloorDiv, Mod
from affine_lessons.ir.ops import Module, Value
from affine_lessons.ir.syntax.parser import load, parse_module
from affine_lessons.lessons.rules.figures import agreement as agreement  # For the first edition.
from affine_lessons.semantics.evaluate import evaluate
from affine_lessons.semantics.interpreter import Visit, run
from affine_lessons.views import Chart, Choice, Slider, Tick, table, widget
from affine_lessons.views.listing import listing
from affine_lessons.views.marks import Colour
from affine_lessons.views.view import View, tint

MARKED: Colour = "blue"
PLAIN: Colour = "grey"


ADD_UP = """\
func.func @add_up(%ub: index) -> index {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c100 = arith.constant 100 : index
  %total = scf.for %i = %c2 to %ub step %c3 iter_args(%sum = %c100) -> (index) {
    %next = arith.addi %sum, %i : index
    scf.yield %next : index
  }
  return %total : index
}"""

HOUSE = """\
....#..#.
...###.#.
..######.
.#######.
..#...#..
..#.#.#..
..#.#.#..
"""
HEIGHT, WIDTH = 7, 9


def screen(memory: str, position: Callable[[int, int], int], title: str) -> Chart:
    """What appears when each pixel is fetched from `memory[position(row, column)]`."""

    def lit(row: int, column: int) -> bool:
        at = position(row, column)
        return 0 <= at < len(memory) and memory[at] == "#"

    lines = memory.splitlines()
    rows, columns = range(len(lines)), range(len(lines[0]))
    drawn = ["".join(".#"[lit(row, column)] for column in columns) for row in rows]
    chart = Chart(
        title,
        x="column",
        y="row",
        alt=f"Row by row, with # for a lit pixel: {' '.join(drawn)}",
        x_range=(0, columns[-1]),
        y_range=(-rows[-1], 0),
        x_ticks={x: str(x) for x in columns},
        y_ticks={-y: str(y) for y in rows},
        height=22 * len(rows),
        width=280,
    )
    return chart.cells((x, -y) for y, x in product(rows, columns) if lit(y, x))


def in_memory(rows: int, columns: int, mark: int) -> Chart:
    """A table, and under it the line of memory that holds it."""
    row, column = divmod(mark, columns)
    left, line = (rows - 1) * columns / 2, -rows - 1
    chart = Chart(
        f"A {rows} by {columns} table, and its positions in memory",
        x=None,
        y=None,
        alt=f"The rows lie end to end. Row {row}, column {column} is at position {mark}.",
        x_range=(0, rows * columns - 1),
        y_range=(line - 1, 1),
        height=30 * (rows + 3),
    )
    chart.note((left + (columns - 1) / 2, 0.9), f"columns 0 to {columns - 1}")
    for y in range(rows):
        first, last = y * columns, (y + 1) * columns - 1
        chart.note((left - 1.3, -y), f"row {y}").note(((first + last) / 2, line - 1), f"row {y}")
        chart.segments([[(first - 0.3, line - 0.6), (last + 0.3, line - 0.6)]])
    for position in range(rows * columns):
        y, x = divmod(position, columns)
        text, colour = (f"[{position}]", MARKED) if position == mark else (str(position), PLAIN)
        chart.note((left + x, -y), text, colour).note((position, line), text, colour)
    return chart.note((0.5, line + 0.9), "memory")


@widget(a=Slider(-12, 12, start=11), b=Slider(1, 6, start=4))
def explore_blocks(a: int, b: int) -> list[object]:
    """A dividend as whole blocks from zero, and then a remainder that always goes right."""
    q, r = divmod(a, b)
    said = f"`{a} floordiv {b}` is {q}, and `{a} mod {b}` is {r}."
    title = f"{a} = {b} * {q} + {r}"
    chart = Chart(
        title, x="number", y=None, alt=said, x_range=(-15, 13), y_range=(-0.5, 1.5), height=70
    )
    chart.x_ticks = {x: str(x) for x in range(-15, 14) if x % (b if b > 1 else 2) == 0}
    chart.y_ticks = {1: "quotient", 0: "remainder"}
    way = 1 if q > 0 else -1
    blocks = [((b * k, 1), (b * (k + way), 1)) for k in range(0, q, way)]
    chart.arrows(blocks, colour="blue")
    chart.arrows([((b * q, 0), (a, 0))] if r else [], colour="orange")
    return [chart.guide(x=a, label="a"), said]


def _visits(text: str, ub: int) -> list[Visit]:
    visits: list[Visit] = []
    run(_program(text), None, ub, watch=visits.append)
    return visits


@cache
def _program(text: str) -> Module:
    return parse_module(load(text, "<loop>"))


@widget(
    ops_run=Slider(1, 8, start=1, label="ops run", upto=lambda ub: len(_visits(ADD_UP, ub))),
    ub=Slider(0, 12, start=12),
)
def follow_the_total(ops_run: int, ub: int) -> list[object]:
    return _stopped(ADD_UP, ["%i", "%sum", "%next"], ops_run, ub)


def _stopped(text: str, names: list[str], ops_run: int, ub: int) -> list[object]:
    """A loop after some of its ops have run: which one ran last, and with what values."""
    visits = _visits(text, ub)
    done = visits[:ops_run]
    op, values = done[-1]
    assert op.place

    def spelled(group: Iterable[Value]) -> str:
        return ", ".join(f"`{value} = {values[value.name]}`" for value in group) or "nothing"

    ends = [visit.values for visit in done if visit.op.name == "arith.addi"]
    trips = [[number, *(end[name] for name in names)] for number, end in enumerate(ends, 1)]
    action = "has finished, and defines" if op.regions else f"reads {spelled(op.operands)}; defines"
    return [
        _pointing_at(text, op.place.line),
        f"Op {len(done)} of {len(visits)}: `{op.name}` {action} {spelled(op.results)}.",
        table(["trip", *names], trips),
    ]


def _pointing_at(text: str, line: int) -> View:
    lines = [f"{'>' if n == line else ' '} {each}" for n, each in enumerate(text.splitlines(), 1)]
    plain = listing("\n".join(lines))
    html = plain.html.split("\n")
    html[line - 1] = f'<span style="background-color:{tint("unsure", 0.3)}">{html[line - 1]}</span>'
    return View("\n".join(html), plain.text)


# Only the first edition's notebook, which learners may still have, shows the rest.

i = Dim("i")
DIVIDENDS = range(-9, 10)
DIVISIONS = {"floordiv": FloorDiv, "ceildiv": CeilDiv, "mod": Mod}
SUM_OF_ROWS = """\
func.func @sum_of_rows(%ub: index) -> index {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %total = scf.for %i = %c0 to %ub step %c3 iter_args(%sum = %c0) -> (index) {
    %row = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%i)
    %next = arith.addi %sum, %row : index
    scf.yield %next : index
  }
  return %total : index
}"""


def grid(rows: int, columns: int, mark: int) -> Chart:
    """A table that is stored row after row, with the position of each element in memory."""
    row, column = divmod(mark, columns)
    chart = Chart(
        f"A {rows} by {columns} table, numbered as it lies in memory",
        x="column",
        y="row",
        alt=f"Position {mark} is in row {row} and column {column}.",
        x_range=(-0.3, columns - 0.7),
        y_range=(0.7 - rows, 0.3),
        x_ticks={x: str(x) for x in range(columns)},
        y_ticks={-y: str(y) for y in range(rows)},
        height=40 * rows,
    )
    for y, x in product(range(rows), range(columns)):
        position = y * columns + x
        if position == mark:
            chart.note((x, -y), f"→ {position} ←", "blue")
        else:
            chart.note((x, -y), str(position), "grey")
    return chart


def as_in_c(operator: str, a: int, b: int) -> int:
    """What C's `/` or `%` gives in place of this operator, for a positive `b`."""
    quotient = divsi(a, b)
    return a - b * quotient if operator == "mod" else quotient


@widget(
    operator=Choice(list(DIVISIONS)),
    divisor=Slider(1, 6, start=4),
    with_c=Tick(True, label="compare with C"),
)
def explore_divisions(operator: str, divisor: int, with_c: bool) -> list[object]:
    """One of the three divisions as a staircase, against division that truncates."""
    expr = DIVISIONS[operator](i, divisor)
    real = {a: evaluate(expr, i=a) for a in DIVIDENDS}
    in_c = {a: as_in_c(operator, a, divisor) for a in DIVIDENDS}
    alt = f"From i = {DIVIDENDS[0]} upwards, the values are {list(real.values())}."
    chart = Chart(str(expr), x="i", y="value", alt=alt, y_range=(-5, 5))
    treads = [[(a - 0.5, value), (a + 0.5, value)] for a, value in real.items()]
    chart.segments(treads, colour="blue").points(real.items(), str(expr))
    if not with_c:
        return [chart]
    spelling = f"i {'%' if operator == 'mod' else '/'} {divisor}"
    chart.points(in_c.items(), f"{spelling} in C", "orange")
    apart = ", ".join(str(a) for a in DIVIDENDS if real[a] != in_c[a])
    return [chart, f"They differ at i = {apart}." if apart else "They agree everywhere."]


def fixed_symbol(expr: Expr, n: tuple[int, int, int]) -> Chart:
    """An expression of `i` and `n`, drawn over `i` for each of three values of `n`."""
    lines = {value: [(a, evaluate(expr, i=a, n=value)) for a in range(6)] for value in n}
    alt = " ".join(f"At n = {value}: {[y for _, y in line]}." for value, line in lines.items())
    chart = Chart(f"{expr}, once n is fixed", x="i", y="value", alt=alt, height=160)
    colours: list[Colour] = ["blue", "green", "purple"]
    for (value, line), colour in zip(lines.items(), colours, strict=True):
        chart.line(line, f"n = {value}", colour)
    return chart


def counters(lb: int, ub: int, step: int) -> Chart:
    """The values of a loop's counter on a number line, and the one that ends the loop."""
    loop = range(lb, ub, step)
    chart = Chart(
        f"The counter, from {lb} to {ub} by {step}",
        x="i",
        y=None,
        alt=f"The loop makes {len(loop)} trips, at {list(loop)}.",
        height=50,
    )
    chart.arrows([((a, 0), (a + step, 0)) for a in loop])
    chart.points([(a, 0) for a in loop], "a trip")
    chart.points([(lb + len(loop) * step, 0)], "not below ub: stop", "red")
    return chart.guide(x=ub, label="ub")


@widget(ops_run=Slider(1, 11, start=8, label="ops run"), ub=Slider(0, 12, start=10))
def step_through(ops_run: int, ub: int) -> list[object]:
    return _stopped(SUM_OF_ROWS, ["%i", "%sum", "%row", "%next"], ops_run, ub)


@widget(j=Slider(0, 8, start=4), divisor=Slider(1, 6, start=4))
def explore_split(j: int, divisor: int) -> list[object]:
    """The quotient of a sum, against the sum of the quotients."""
    real = {a: (a + j) // divisor for a in range(12)}
    split = {a: a // divisor + j // divisor for a in real}
    wrong = [a for a in real if real[a] != split[a]]
    verdict = f"They differ at i = {', '.join(map(str, wrong))}." if wrong else "They agree here."
    title = f"(i + j) floordiv {divisor}, at j = {j}"
    chart = Chart(title, x="i", y="value", alt=verdict, y_range=(0, 5), height=160)
    chart.points(real.items(), "original").points(split.items(), "rewritten", "orange")
    return [chart, verdict]
