"""Figures and widgets for lesson 3, on flattening."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from affine_lessons.expr import Const, Dim, Error, Expr, Sym, Var, divisors, evaluate, variables
from affine_lessons.history.flattening import Key, as_submitted, row_of, sort_key
from affine_lessons.simplifier import FlattenStep, Result, flatten
from affine_lessons.views import Chart, Slider, Text, stack, table, widget
from affine_lessons.views.agreement import values_along
from affine_lessons.views.expression_tree import (
    Mark,
    lay_out,
    read_expression,
    tree,
)
from affine_lessons.views.view import View

D0 = Dim("d0")
# With these inputs a variable's position is the number in its name, and 9 is past them all.
INPUTS = (*(Dim(f"d{n}") for n in range(9)), *(Sym(f"s{n}") for n in range(9)))
SAMPLE = 7  # The value of d0 at which a widget tries an expression.

TO_FLATTEN = {
    "a local that cancels": "d0 * s0 + d1 - d0 * s0",
    "no locals": "(d0 + 2) * 3 - (d0 * 3 - d1)",
    "digits": "d0 mod 4 + (d0 floordiv 4) * 4",
    "a gcd": "(d0 * 2 + 4) floordiv 6",
    "a symbolic divisor": "d0 mod (s0 + s1 - s0)",
    "a hidden remainder": "d0 + 1 - s0 * (d0 floordiv s0)",
}
TO_REBUILD = {
    "products": "s1 + d1 * s1 + d0 * s0 + d0",
    "quotients": "d1 floordiv s0 + d0 floordiv s1 + d0",
    "like terms": "d0 * s0 + s0 + d0 * s0",
    "two digits": "d0 floordiv s0 + d0 mod s0",
    "two digits and d0": "d0 floordiv s0 + d0 mod s0 + d0",
    "a constant divisor": "s0 floordiv 2 + s0 + d0 * s0",
}


def far_apart(expr: Expr, var: Var) -> Chart:
    """A tree with each use of one variable picked out."""
    nodes = lay_out(expr)
    marks: list[Mark] = [("◆", "purple") if node.expr is var else ("", "grey") for node in nodes]
    uses = sum(node.expr is var for node in nodes)
    alt = f"The tree of {expr}, in which {var} occurs {uses} times."
    return tree(f"The uses of {var} (◆) are on different branches", nodes, marks, alt)


def above_minus_one(expr: Expr) -> Chart:
    """A tree with the operator picked out whose right operand is -1."""
    nodes = lay_out(expr)
    found = [node.expr.children[-1:] == (Const(-1),) for node in nodes]
    marks: list[Mark] = [("◆", "purple") if each else ("", "grey") for each in found]
    return tree(str(expr), nodes, marks, f"The tree of {expr}.")


def quotient_and_remainder(divisor: int) -> Chart:
    """The remainder, as the gap between d0 and the multiple below it."""
    xs = range(3 * divisor + 1)
    rounded = [(x, evaluate(D0 // divisor * divisor, d0=x)) for x in xs]
    chart = Chart(
        f"With q0 = d0 floordiv {divisor}, the remainder is d0 - {divisor} * q0",
        x="d0",
        y="value",
        alt=f"The gaps between d0 and {divisor} * q0 are {[x - low for x, low in rounded]}.",
    )
    chart.points([(x, x) for x in xs], "d0", "blue").points(rounded, f"{divisor} * q0", "purple")
    return chart.segments([[(x, low), (x, x)] for x, low in rounded], f"d0 mod {divisor}", "grey")


@lru_cache(maxsize=16)  # A step of the slider leaves the expression as it was.
def _flattened(text: str) -> Result[Expr]:
    expr = read_expression(text)
    for var in variables(expr):
        if re.fullmatch(r"q\d+", var.name):
            raise Error(f"{var} is the name of a local; use the names d0, d1, ... and s0, s1, ...")
    result = flatten(expr)
    for divisor in divisors(expr):
        if isinstance(flat := flatten(divisor).program, Const) and flat.value <= 0:
            raise Error(f"this divides by {flat}, so it is undefined; a divisor must be positive")
    return result


@widget(
    text=Text(TO_FLATTEN, label="expression"),
    step=Slider(1, 20, start=1, upto=lambda text: len(_flattened(text).steps)),
)
def step_through(text: str, step: int) -> list[object]:
    expr = read_expression(text)
    nodes = lay_out(expr)
    result = _flattened(text)
    steps = [each for each in result.steps if isinstance(each, FlattenStep)][:step]
    if not steps:
        raise Error(result.declined[0].reason)
    now, visited = steps[-1], nodes[:step]
    waiting: list[Expr] = []  # The part of the expression that each row on the stack stands for.
    for node in visited:
        waiting[len(waiting) - len(node.below) :] = [node.expr]
    marks: list[Mark] = [("✓", "green")] * len(visited)
    if len(steps) <= len(nodes):
        marks[-1] = ("◆", "purple")
    title = f"Step {len(steps)} of {len(result.steps)} (◆ this node, ✓ done)"
    caption = f"At `{now.before}`: {now.because[0]}."
    if len(steps) > len(nodes):
        caption += f" That gives `{now.after}`."
    return [tree(title, nodes, marks, caption), caption, _state(now, waiting)]


def _state(step: FlattenStep, parts: Sequence[Expr]) -> View:
    """The stack, newest row last, and what each local stands for."""
    rows = [[part, *row] for part, row in zip(parts, step.stack, strict=True)]
    heading = "row of" if len(rows) == 1 else "row of (newest last)"
    meanings = [f"`{name}` = `{local}`" for name, local in step.locals]
    return stack(table([heading, *step.columns], rows), *meanings)


def numbered_keys(expr: Expr) -> Chart:
    """Each term of the row, at the place that the patch's sort key gives it."""
    return _filed(terms_by_key(expr, INPUTS))


def _filed(places: dict[Key, list[Expr]]) -> Chart:
    if not places:
        raise Error("no term of this row has a key; try terms such as d0, s0 and d0 * s0")
    firsts, seconds = (sorted({key[part] for key in places}) for part in (0, 1))
    shared = [key for key, terms in places.items() if len(terms) > 1]
    tallest = max(map(len, places.values()))
    chart = Chart(
        "Where each term is filed",
        x="first number of the key",
        y="second number",
        alt=f"Terms share the keys {shared}." if shared else "Each term has a key to itself.",
        x_ticks=dict(enumerate(map(str, firsts))),
        y_ticks={-row: str(second) for row, second in enumerate(seconds)},
        height=len(seconds) * (26 * tallest + 14),
        width=max(460, 150 * len(firsts)),
    )
    for (first, second), terms in places.items():
        x, y = firsts.index(first), -seconds.index(second)
        for number, term in enumerate(terms):
            shift = (number - (len(terms) - 1) / 2) * 26 / (26 * tallest + 14)
            is_shared = len(terms) > 1
            chart.note((x, y - shift), f"{term}{' ✗' * is_shared}", "red" if is_shared else "blue")
    return chart


def terms_by_key(expr: Expr, inputs: Sequence[Var]) -> dict[Key, list[Expr]]:
    if strays := [var for var in variables(expr) if var not in inputs]:
        raise Error(f"{strays[0]} has no position; use the names d0, d1, ... and s0, s1, ...")
    places: dict[Key, list[Expr]] = {}
    for term in row_of(expr):
        if (key := sort_key(term, inputs)) is not None:
            places.setdefault(key, []).append(term)
    return places


@widget(
    text=Text(
        {f"sum {n}": text for n, text in enumerate(TO_REBUILD.values(), 1)}, label="expression"
    )
)
def filing(
    text: str, patch: Callable[[Expr], Expr] = lambda expr: as_submitted(expr).program
) -> list[object]:
    """Where each term is filed, and what the reader's patch reads back."""
    expr = read_expression(text)
    chart = numbered_keys(expr)
    rows = [
        [name, each, _shown(values_along(each, D0, [SAMPLE], others=4)[0][1])]
        for name, each in (("given", expr), ("rebuilt", patch(expr)))
    ]
    return [chart, table(["", "expression", f"at d0 = {SAMPLE}, the others 4"], rows)]


def _shown(value: int | None) -> object:
    return "undefined" if value is None else value
