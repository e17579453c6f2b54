"""Expressions in SymPy, for typesetting and derivations. SymPy never decides anything here."""

from __future__ import annotations

from typing import Any

from affine_lessons.ir import limits
from affine_lessons.ir.errors import LimitReached
from affine_lessons.ir.expr import Add, Binary, Const, Division, Expr, Mod, Neg, Sub, Var, fold
from affine_lessons.ir.syntax.parser import as_expression


def to_sympy(expr: Expr | str) -> Any:
    """The same expression in SymPy, over integer symbols, with `floor` and `ceiling`.

    `a mod b` becomes `Mod(a, b)` unevaluated, since SymPy's own rules for it are not all sound.
    """
    import sympy

    tree = as_expression(expr)
    if fold(tree, _depth) > limits.SYMPY_DEPTH:
        raise LimitReached(f"SymPy takes expressions nested at most {limits.SYMPY_DEPTH} deep")

    def convert(node: Expr, parts: list[Any]) -> Any:
        match node:
            case Const(value):
                return sympy.Integer(value)
            case Var(name):
                return sympy.Symbol(name, integer=True)
            case Neg():
                return -parts[0]
            case Mod():
                return sympy.Mod(*parts, evaluate=False)
        assert isinstance(node, Binary)
        a, b = parts
        if node.word in ("floordiv", "ceildiv"):
            return (sympy.floor if node.word == "floordiv" else sympy.ceiling)(
                a / b, evaluate=False
            )
        return a + b if node.word == "+" else a - b if node.word == "-" else a * b

    return fold(tree, convert)


def _depth(node: Expr, below: list[int]) -> int:
    """To SymPy a sum of sums is one level, and so is a product of products."""

    def merges(child: Expr) -> bool:
        is_sum = isinstance(node, Add | Sub)
        return (
            not isinstance(node, Division)
            and is_sum == isinstance(child, Add | Sub)
            and not isinstance(child, Division)
        )

    pairs = zip(node.children, below, strict=True)
    return max((depth + (not merges(child)) for child, depth in pairs), default=0)


def latex(expr: Expr) -> str:
    """LaTeX for the tree as it stands. SymPy would reorder and collect it, and hide the step."""
    import sympy

    def grouped(part: tuple[str, int], at_least: int) -> str:
        return part[0] if part[1] >= at_least else rf"\left({part[0]}\right)"

    def convert(node: Expr, parts: list[tuple[str, int]]) -> tuple[str, int]:
        """The text, and how tightly it holds: 0 for mod, 1 a sum, 2 a product, 3 a unit."""
        if not parts:
            is_negative = isinstance(node, Const) and node.value < 0
            return sympy.latex(to_sympy(node)), 1 if is_negative else 3
        if isinstance(node, Neg):
            return f"-{grouped(parts[0], 3)}", 1
        assert isinstance(node, Binary)
        a, b = parts
        if node.word in ("floordiv", "ceildiv"):
            bracket = node.word.removesuffix("div")
            return rf"\left\l{bracket} \frac{{{a[0]}}}{{{b[0]}}} \right\r{bracket}", 3
        if node.word == "mod":
            return rf"{grouped(a, 3)} \bmod {grouped(b, 3)}", 0
        if node.word == "*":
            return rf"{grouped(a, 2)} \cdot {grouped(b, 3)}", 2
        return f"{grouped(a, 1)} {node.word} {grouped(b, 2)}", 1

    return fold(expr, convert)[0]
