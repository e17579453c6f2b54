"""What conditions add to expressions: `min`, `max`, comparisons, `and` and `or`.

A condition is a tree like any expression, whose value is 1 where it holds and 0 elsewhere.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from affine_lessons.expr.trees import Binary, Expr
from affine_lessons.expr.walks import nodes

RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class Extra(Binary):
    """An operator that affine maps lack. `compute` serves integers, grids and z3 alike."""

    def _fill(self, fields: dict[str, Any], parts: tuple[Any, ...]) -> None:
        super()._fill(fields, parts)
        fields["is_writable"] = False

    def __reduce__(self) -> tuple[Any, ...]:
        is_call = self.word in ("min", "max")
        return super().__reduce__() if is_call else (relate, (self.lhs, self.word, self.rhs))

    @property
    def takes_least(self) -> bool:
        """On 0 and 1, `and` is the min and `or` is the max."""
        return self.word in ("min", "and")

    def compute(self, a: Any, b: Any) -> Any:
        """`a if takes_a else b`, written as arithmetic since a grid cannot be asked `if`."""
        takes_a = a < b if self.takes_least else a > b
        return b + takes_a * (a - b)


class Min(Extra):
    """The lesser of two expressions."""

    word, price = "min", 1


class Max(Extra):
    """The greater of two expressions."""

    word, price = "max", 1


class Comparison(Extra):
    def compute(self, a: Any, b: Any) -> Any:
        return RELATIONS[self.word](a, b) * 1

    def __repr__(self) -> str:
        return f"{self.lhs} {self.word} {self.rhs}"


class Junction(Extra):
    """`and` or `or`."""

    def joined(self) -> list[Expr]:
        """`a`, `b` and `c`, for `a or b or c`."""
        return operands(self, self.word)

    def __repr__(self) -> str:
        parts = [f"({part})" if isinstance(part, Junction) else str(part) for part in self.joined()]
        return f" {self.word} ".join(parts)


# Expressions are told apart by their class, so each word gets a class of its own.
_KINDS: dict[str, type[Extra]] = {
    word: type(word, (Comparison if word in RELATIONS else Junction,), {"word": word})
    for word in (*RELATIONS, "and", "or")
}


def relate(lhs: Expr | int, word: str, rhs: Expr | int) -> Expr:
    """A comparison of two expressions, or the `and` or `or` of two conditions."""
    return _KINDS[word](lhs, rhs)


def operands(condition: Expr, word: str = "and") -> list[Expr]:
    """The conditions that this word joins, or the whole condition if it joins none."""
    found, stack = [], [condition]
    while stack:
        if isinstance(node := stack.pop(), Junction) and node.word == word:
            stack += [node.rhs, node.lhs]
        else:
            found.append(node)
    return found


def comparisons(condition: Expr) -> list[Comparison]:
    return [node for node in nodes(condition) if isinstance(node, Comparison)]
