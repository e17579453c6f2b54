"""The figures and widgets of lesson 0, on reading affine IR."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product

from affine_lessons.ir.expr import CeilDiv, Dim, Expr, FloorDiv, Mod
from affine_lessons.ir.ops import Module, Value
from affine_lessons.ir.syntax.parser import load, parse_module
from affine_lessons.semantics.evaluate import as_function, evaluate
from affine_lessons.semantics.interpreter import Visit, run
from affine_lessons.semantics.scalars import SIGNED
from affine_lessons.views import Chart, Choice, Slider, Tick, table, widget
from affine_lessons.views.listing import listing
from affine_lessons.views.marks import Colour
from affine_lessons.views.view import View, tint

i, j = Dim("i"), Dim("j")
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
    return SIGNED["arith.remsi" if operator == "mod" else "arith.divsi"](a, b)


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


def sum_of_rows() -> Module:
    """The loop that the reader steps through."""
    return parse_module(load(SUM_OF_ROWS, "<sum_of_rows>"))


@widget(ops_run=Slider(1, 11, start=8, label="ops run"), ub=Slider(0, 12, start=10))
def step_through(ops_run: int, ub: int) -> list[object]:
    """The loop after some of its ops have run: which one ran last, and with what values."""
    visits: list[Visit] = []
    run(sum_of_rows(), None, ub, watch=visits.append)
    done = visits[:ops_run]
    op, values = done[-1]
    assert op.place

    def spelled(group: Iterable[Value]) -> str:
        return ", ".join(f"`{value} = {values[value.name]}`" for value in group) or "nothing"

    names = ["%i", "%sum", "%row", "%next"]
    ends = [visit.values for visit in done if visit.op.name == "arith.addi"]
    trips = [[number, *(end[name] for name in names)] for number, end in enumerate(ends, 1)]
    action = "has finished, and defines" if op.regions else f"reads {spelled(op.operands)}; defines"
    return [
        _pointing_at(SUM_OF_ROWS, op.place.line),
        f"Op {len(done)} of {len(visits)}: `{op.name}` {action} {spelled(op.results)}.",
        table(["trip", *names], trips),
    ]


def _pointing_at(text: str, line: int) -> View:
    lines = [f"{'>' if n == line else ' '} {each}" for n, each in enumerate(text.splitlines(), 1)]
    plain = listing("\n".join(lines))
    html = plain.html.split("\n")
    html[line - 1] = f'<span style="background-color:{tint("unsure", 0.3)}">{html[line - 1]}</span>'
    return View("\n".join(html), plain.text)


def agreement(original: Expr, rewritten: Expr) -> Chart:
    """Where two expressions of `i` and `j` agree."""
    both = as_function([original, rewritten], [i, j])
    places = list(product(range(12), range(8)))
    differ = [place for place in places if len(set(both(place))) > 1]
    alt = f"They differ at {len(differ)} of {len(places)} points."
    chart = Chart(f"{original} against {rewritten}", x="i", y="j", alt=alt)
    chart.cells([place for place in places if place not in differ], "agree", "green")
    return chart.cells(differ, "differ", "red")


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
