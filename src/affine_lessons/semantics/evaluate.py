"""The value of an affine expression. One definition serves integers, NumPy grids and z3."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

from affine_lessons.ir.errors import Error, Undefined
from affine_lessons.ir.expr import (
    Add,
    CeilDiv,
    Const,
    Expr,
    FloorDiv,
    Mod,
    Mul,
    Neg,
    Sub,
    Var,
    nodes,
    variables,
)
from affine_lessons.ir.logic import Extra
from affine_lessons.ir.maps import AffineMap, IntegerSet

Divide = Callable[[Any, Any], Any]


def checked_floor(dividend: Any, divisor: Any) -> Any:
    is_bad = divisor <= 0
    if is_bad is not False and (is_bad is True or is_bad.any()):
        raise Undefined(f"an affine divisor must be positive, but it is {divisor}")
    return dividend // divisor


def _operators(floor: Divide) -> dict[type, Divide]:
    """Each operator, in terms of one way to divide and round down."""
    return {
        Add: operator.add,
        Sub: operator.sub,
        Mul: operator.mul,
        Neg: lambda a, _: -a,
        FloorDiv: floor,
        CeilDiv: lambda a, b: -floor(-a, b),
        Mod: lambda a, b: a - b * floor(a, b),
    }


def as_function(
    exprs: Sequence[Expr], inputs: Sequence[Var], floor: Divide = checked_floor
) -> Callable[[Sequence[Any]], list[Any]]:
    """A function from the inputs' values to the expressions' values.

    The trees are walked once, here. What is left for each call is a flat list of operations.
    """
    every = list({node: None for expr in exprs for node in nodes(expr)})
    constants = [node for node in every if isinstance(node, Const)]
    operators = [node for node in every if node.children]
    slot = {node: number for number, node in enumerate([*inputs, *constants, *operators])}
    table = _operators(floor)
    table.update({type(n): n.compute for n in operators if isinstance(n, Extra)})
    plan = [(table[type(n)], slot[n.children[0]], slot[n.children[-1]]) for n in operators]
    numbers, wanted = [node.value for node in constants], [slot[expr] for expr in exprs]

    def function(arguments: Sequence[Any]) -> list[Any]:
        values = [*arguments, *numbers]
        for compute, left, right in plan:
            values.append(compute(values[left], values[right]))
        return [values[number] for number in wanted]

    return function


def contains(found: IntegerSet, results: Sequence[int]) -> bool:
    pairs = zip(results, found.relations, strict=True)
    return all(value == 0 if relation == "==" else value >= 0 for value, relation in pairs)


def evaluate(subject: Expr | AffineMap, /, **values: Any) -> Any:
    """The value at a point: `evaluate(expr, d0=7, s0=2)`. Values may be NumPy arrays.

    A map gives a tuple, and a set gives whether it holds the point.
    Raises `Undefined` where a divisor is not positive.
    """
    exprs = subject.results if isinstance(subject, AffineMap) else (subject,)
    inputs = variables(*exprs)
    for var in inputs:
        if var.name not in values:
            raise Error(f"no value is given for {var.name}")
    results = as_function(exprs, inputs)([values[var.name] for var in inputs])
    if isinstance(subject, IntegerSet):
        return contains(subject, results)
    return tuple(results) if isinstance(subject, AffineMap) else results[0]
