"""A program's index arithmetic as a plain dictionary, for the reader to turn into expressions."""

from __future__ import annotations

from affine_lessons.expr import Const, Dim, Expr, Sym
from affine_lessons.mlir import Module, types

Recipe = Expr | tuple[str, ...]


def recipes(program: Module) -> dict[str, Recipe]:
    """How each index value is made: a symbol, a dim, a constant, or an op and its operands."""
    found: dict[str, Recipe] = {}
    for op in program.walk():
        leaf = Sym if op.name == "func.func" else Dim
        for value in op.block_arguments:
            if value.type == types.INDEX:
                found[value.name] = leaf(value.name.removeprefix("%"))
        if op.name.startswith("arith.") and op.result.type == types.INDEX:
            found[op.result.name] = (
                Const(op.attributes["value"])
                if op.name == "arith.constant"
                else (op.name, *(operand.name for operand in op.operands))
            )
    return found
