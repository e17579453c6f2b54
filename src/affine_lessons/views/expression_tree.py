"""An expression drawn as a tree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from affine_lessons.expr import Error, Expr, Operator
from affine_lessons.mlir import parse
from affine_lessons.views.chart import Chart
from affine_lessons.views.marks import Colour

MOST_LEAVES = 24
DEEPEST = 24  # Levels.
_LEAF_WIDTH, _LEVEL_HEIGHT = 48, 36  # Pixels.
Mark = tuple[str, Colour]  # What follows a node's name, and the colour of its frame.


@dataclass(frozen=True)
class Node:
    """A node and its place. `path` lists the nodes above it, from the root down."""

    expr: Expr
    path: tuple[Expr, ...]
    at: tuple[float, float]
    below: tuple[tuple[float, float], ...]


def lay_out(expr: Expr) -> list[Node]:
    """Every node, repeats included, each after its operands. A leaf has a column to itself."""
    placed: list[Node] = []

    def place(node: Expr, path: tuple[Expr, ...]) -> tuple[float, float]:
        leaves = sum(not each.below for each in placed)
        if leaves >= MOST_LEAVES or len(path) > DEEPEST:
            raise Error(f"the picture has room for {MOST_LEAVES} leaves and {DEEPEST} levels")
        below = tuple(place(child, (*path, node)) for child in node.children)
        x = sum(x for x, _ in below) / len(below) if below else leaves
        placed.append(Node(node, path, (x, -len(path)), below))
        return placed[-1].at

    place(expr, ())
    return placed


def tree(title: str, nodes: Sequence[Node], marks: Sequence[Mark], alt: str) -> Chart:
    """Draw the nodes. The first few get the marks, and the rest stay grey."""
    width = max(node.at[0] for node in nodes)
    depth = max(len(node.path) for node in nodes)
    chart = Chart(title, x=None, y=None, alt=alt, x_range=(-0.2, width + 0.2))
    chart.height = _LEVEL_HEIGHT * (depth + 1)
    chart.width = max(chart.width, round(_LEAF_WIDTH * (width + 1)))
    chart.segments([node.at, child] for node in nodes for child in node.below)
    for number, node in enumerate(nodes):
        sign, colour = marks[number] if number < len(marks) else ("", "grey")
        name = node.expr.word if isinstance(node.expr, Operator) else str(node.expr)
        chart.note(node.at, f"{name} {sign}".strip(), frame=colour)
    return chart


def read_expression(text: str) -> Expr:
    found = parse(text)
    if not isinstance(found, Expr):
        raise Error("type a bare expression here, such as (d0 * s0) floordiv s0")
    return found
