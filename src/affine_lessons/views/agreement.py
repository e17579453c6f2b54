"""Where an expression and its rewrite agree: along one variable, or over two."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import product

from affine_lessons.expr import Expr, Undefined, Var, evaluate, variables
from affine_lessons.views.chart import Chart

Values = Sequence[tuple[int, int | None]]  # At each place, a value; None where it is undefined.


def value_at(expr: Expr, /, **point: int) -> int | None:
    try:
        return int(evaluate(expr, **point))
    except Undefined:
        return None


def values_along(expr: Expr, var: Var, values: Iterable[int], others: int) -> Values:
    """The value as one variable moves and the others stand still."""
    point = {each.name: others for each in variables(expr)}
    return [(value, value_at(expr, **point | {var.name: value})) for value in values]


def places_apart(original: Values, rewritten: Values) -> list[int]:
    """Where the original is defined, and the rewrite is something else."""
    pairs = zip(original, rewritten, strict=True)
    return [place for (place, old), (_, new) in pairs if old not in (None, new)]


def agreement_map(original: Expr, rewritten: Expr, **axes: range) -> Chart:
    """A cell for each value of two variables. The first keyword runs across, and the second up."""
    agree: list[tuple[int, int]] = []
    differ: list[tuple[int, int]] = []
    (x, xs), (y, ys) = axes.items()
    for a, b in product(xs, ys):
        old, new = (evaluate(each, **{x: a, y: b}) for each in (original, rewritten))
        (agree if old == new else differ).append((a, b))
    alt = f"They differ at {len(differ)} of {len(xs) * len(ys)} points."
    chart = Chart(f"{original} against {rewritten}", x=x, y=y, alt=alt)
    return chart.cells(agree, "agree", "green").cells(differ, "differ", "red")
