"""Expressions in SymPy, for typesetting and derivations. SymPy never decides anything here."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from affine_lessons.expr import limits
from affine_lessons.expr.errors import LimitReached
from affine_lessons.expr.sources import as_expression
from affine_lessons.expr.trees import Add, Binary, Const, Division, Expr, Neg, Sub, Var
from affine_lessons.expr.walks import fold

MOD, SUM, PRODUCT, UNIT = range(4)  # How tightly a piece of LaTeX holds together.


def to_sympy(expr: Expr | str) -> Any:
    """The same expression in SymPy, over integer symbols, with `floor` and `ceiling`.

    `a mod b` becomes `Mod(a, b)` unevaluated, since SymPy's own rules for it are not all sound.
    """
    import sympy

    tree = as_expression(expr)
    if fold(tree, _depth) > limits.SYMPY_DEPTH:
        raise LimitReached(f"SymPy takes expressions nested at most {limits.SYMPY_DEPTH} deep")

    operators: dict[str, Callable[[Any, Any], Any]] = {
        "+": operator.add,
        "-": operator.sub,
        "*": operator.mul,
        "floordiv": lambda a, b: sympy.floor(a / b, evaluate=False),
        "ceildiv": lambda a, b: sympy.ceiling(a / b, evaluate=False),
        "mod": lambda a, b: sympy.Mod(a, b, evaluate=False),
        "min": sympy.Min,
        "max": sympy.Max,
    }

    def convert(node: Expr, parts: list[Any]) -> Any:
        match node:
            case Const(value):
                return sympy.Integer(value)
            case Var(name):
                return sympy.Symbol(name, integer=True)
        return operators[node.word](*parts) if isinstance(node, Binary) else -parts[0]

    return fold(tree, convert)


def _depth(node: Expr, below: list[int]) -> int:
    """To SymPy a sum of sums is one level, and so is a product of products."""

    def merges(child: Expr) -> bool:
        if isinstance(node, Division) or isinstance(child, Division):
            return False
        return isinstance(node, Add | Sub) == isinstance(child, Add | Sub)

    pairs = zip(node.children, below, strict=True)
    return max((depth if merges(child) else depth + 1 for child, depth in pairs), default=0)


def latex(expr: Expr) -> str:
    """LaTeX for the tree as it stands. SymPy would reorder and collect it, and hide the step."""
    import sympy

    def grouped(part: tuple[str, int], at_least: int) -> str:
        return part[0] if part[1] >= at_least else rf"\left({part[0]}\right)"

    def convert(node: Expr, parts: list[tuple[str, int]]) -> tuple[str, int]:
        """The text, and how tightly it holds."""
        if not parts:
            is_negative = isinstance(node, Const) and node.value < 0
            return sympy.latex(to_sympy(node)), SUM if is_negative else UNIT
        if isinstance(node, Neg):
            return f"-{grouped(parts[0], UNIT)}", SUM
        assert isinstance(node, Binary)
        a, b = parts
        match node.word:
            case "floordiv" | "ceildiv":
                bracket = "floor" if node.word == "floordiv" else "ceil"
                return rf"\left\l{bracket} \frac{{{a[0]}}}{{{b[0]}}} \right\r{bracket}", UNIT
            case "mod":
                return rf"{grouped(a, UNIT)} \bmod {grouped(b, UNIT)}", MOD
            case "*":
                return rf"{grouped(a, PRODUCT)} \cdot {grouped(b, UNIT)}", PRODUCT
            case "min" | "max":
                return rf"\{node.word}\left({a[0]}, {b[0]}\right)", UNIT
        return f"{grouped(a, SUM)} {node.word} {grouped(b, PRODUCT)}", SUM

    return fold(expr, convert)[0]
