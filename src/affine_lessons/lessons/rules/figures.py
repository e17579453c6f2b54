"""The figures and widgets of lesson 0b, on expressions and rules."""

from __future__ import annotations

from itertools import product

from affine_lessons.ir.expr import Dim, Expr, Operator
from affine_lessons.semantics.evaluate import as_function
from affine_lessons.views import Chart, Text, expression_tree, widget


def bracketed(expr: Expr) -> str:
    """The expression with every operator in brackets of its own."""
    if not isinstance(expr, Operator):
        return str(expr)
    *left, right = map(bracketed, expr.children)
    return f"({left[0]} {expr.word} {right})" if left else f"(-{right})"


def tree(expr: Expr, title: str = "") -> Chart:
    """An expression as a tree, with its root marked."""
    nodes = expression_tree.lay_out(expr)[::-1]
    alt = f"With every bracket written out, it is {bracketed(expr)}."
    return expression_tree.tree(title or str(expr), nodes, [("(root)", "blue")], alt)


tree_to_build = tree(4 * ((Dim("i") + 3) // 4), "The tree to build")


@widget(
    text=Text(
        ["i - j - 1", "i - (j - 1)", "i floordiv 4 * 4", "i floordiv (4 * 4)", "-i mod 4"],
        label="expression",
    )
)
def explore_trees(text: str) -> list[object]:
    expr = expression_tree.read_expression(text)
    return [tree(expr, text), f"It is read as `{bracketed(expr)}`."]


def agreement(original: Expr, rewritten: Expr) -> Chart:
    """Where two expressions of `i` and `j` agree."""
    both = as_function([original, rewritten], [Dim("i"), Dim("j")])
    places = list(product(range(12), range(8)))
    differ = [place for place in places if len(set(both(place))) > 1]
    alt = f"They differ at {len(differ)} of {len(places)} points."
    chart = Chart(f"{original} against {rewritten}", x="i", y="j", alt=alt)
    chart.cells([place for place in places if place not in differ], "agree", "green")
    return chart.cells(differ, "differ", "red")
