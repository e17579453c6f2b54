"""The figures and widgets of the practice on reading affine IR."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from itertools import product

from affine_lessons.expr import load
from affine_lessons.mlir import Module, Value, parse_module
from affine_lessons.program import Visit, run
from affine_lessons.views import Chart, Slider, table, widget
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
WIDTH = 9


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
