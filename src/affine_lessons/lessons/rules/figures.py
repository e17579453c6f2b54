"""The figures and widgets of the practice on expressions and rules."""

from __future__ import annotations

from affine_lessons.expr import Dim, Expr, Operator
from affine_lessons.views import Chart, Text, expression_tree, widget
from affine_lessons.views.agreement import agreement_map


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
    return agreement_map(original, rewritten, i=range(12), j=range(8))
