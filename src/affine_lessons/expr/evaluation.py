"""The value of an affine expression. One definition serves integers, NumPy grids and z3."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from affine_lessons.expr.conditions import RELATIONS, Extra, Junction
from affine_lessons.expr.errors import Error, Undefined, shown, wrong_type
from affine_lessons.expr.maps import AffineMap, IntegerSet, results_of
from affine_lessons.expr.sources import as_formula
from affine_lessons.expr.trees import Add, CeilDiv, Const, Expr, FloorDiv, Mod, Mul, Neg, Sub, Var
from affine_lessons.expr.walks import fold, nodes, variables

Divide = Callable[[Any, Any], Any]


def checked_floor(dividend: Any, divisor: Any) -> Any:
    is_bad = divisor <= 0  # One truth, or a grid of them.
    if is_bad is not False and (is_bad is True or is_bad.any()):
        raise Undefined(f"an affine divisor must be positive, but it is {shown(divisor)}")
    return dividend // divisor


def operators(floor: Divide) -> dict[type, Divide]:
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
    exprs: Sequence[Expr], inputs: Sequence[Var], table: dict[type, Divide] | None = None
) -> Callable[[Sequence[Any]], list[Any]]:
    """A function from the inputs' values to the expressions' values.

    The trees are walked once, here. What is left for each call is a flat list of operations.
    `table` may give the operators another meaning than they have over the integers.
    """
    every = list({node: None for expr in exprs for node in nodes(expr)})
    constants = [node for node in every if isinstance(node, Const)]
    inner = [node for node in every if node.children]
    slot = {node: number for number, node in enumerate([*inputs, *constants, *inner])}
    table = dict(table or operators(checked_floor))
    table.update({type(n): n.compute for n in inner if isinstance(n, Extra)})
    plan = [(table[type(n)], slot[n.children[0]], slot[n.children[-1]]) for n in inner]
    numbers, wanted = [node.value for node in constants], [slot[expr] for expr in exprs]

    def function(arguments: Sequence[Any]) -> list[Any]:
        values = [*arguments, *numbers]
        for compute, left, right in plan:
            values.append(compute(values[left], values[right]))
        return [values[number] for number in wanted]

    return function


def contains(found: IntegerSet, results: Sequence[Any]) -> Any:
    """Does the set hold the point at which its expressions have these values?"""
    pairs = zip(results, found.relations, strict=True)
    tests = [RELATIONS[relation](value, 0) for value, relation in pairs]
    return functools.reduce(operator.and_, tests, True)  # Unlike `all`, this serves arrays too.


def evaluate(subject: Expr | AffineMap | str, /, **values: Any) -> Any:
    """The value at a point: `evaluate(expr, d0=7, s0=2)`. Values may be NumPy arrays.

    A map gives a tuple, and a set gives whether it holds the point.
    Raises `Undefined` where a divisor is not positive.
    """
    subject = as_formula(subject)
    exprs = results_of(subject)
    inputs = variables(*exprs)
    for var in inputs:
        if var.name not in values:
            raise Error(f"no value is given for {var.name}")
    point = {var: _whole(var.name, values[var.name]) for var in inputs}
    if not all(isinstance(value, int) for value in point.values()):
        point = _wide_enough(exprs, point)
    results = as_function(exprs, inputs)(list(point.values()))
    if isinstance(subject, IntegerSet):
        return contains(subject, results)
    return tuple(results) if isinstance(subject, AffineMap) else results[0]


def holds(condition: Expr, values: Mapping[str, Any]) -> bool:
    """A comparison fails where a divisor in it is not positive. The rest of an `or` may hold."""
    if isinstance(condition, Junction):
        parts = (holds(part, values) for part in condition.joined())
        return all(parts) if condition.word == "and" else any(parts)
    try:
        return bool(evaluate(condition, **values))
    except Undefined:
        return False


def _whole(name: str, value: Any) -> Any:
    """A Python integer, or an array of whole numbers."""
    if hasattr(value, "__array__"):
        array = value.__array__()
        if array.ndim == 0:
            value = array.item()
        elif array.dtype.kind in "biu":
            return array
        else:
            import numpy

            return numpy.frompyfunc(functools.partial(_whole, name), 1, 1)(array)
    if hasattr(value, "__index__") or (isinstance(value, float) and value.is_integer()):
        return int(value)
    raise wrong_type(f"an integer or a NumPy array of integers for {name}", value)


def _wide_enough(exprs: Sequence[Expr], point: dict[Var, Any]) -> dict[Var, Any]:
    """NumPy wraps round in silence. Use int64 if no step can leave it, else Python's integers."""
    import numpy

    def largest(node: Expr, below: list[int]) -> int:
        """A bound on the node's size. But for `*`, no result is above |a| + |b|."""
        if isinstance(node, Var):
            array = numpy.asarray(point[node])
            return max(int(array.max(initial=1)), -int(array.min(initial=0)))
        if isinstance(node, Const):
            return max(abs(node.value), 1)
        return min(below[0] * below[1] if isinstance(node, Mul) else sum(below), 2**63)

    try:
        numpy.broadcast_shapes(*map(numpy.shape, point.values()))
    except ValueError:
        shapes = ", ".join(f"{var} is {numpy.shape(value)}" for var, value in point.items())
        raise Error(f"the arrays' shapes do not fit together: {shapes}") from None
    kind = "int64" if all(fold(expr, largest) < 2**63 for expr in exprs) else "object"
    return {var: v if isinstance(v, int) else v.astype(kind) for var, v in point.items()}
