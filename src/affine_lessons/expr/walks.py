"""Walks over an expression's tree. None recurses, so a tree may be of any depth."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from affine_lessons.expr.trees import LARGEST_CACHED, RECENT, Division, Expr, Var

T = TypeVar("T")


def fold(
    expr: Expr,
    combine: Callable[[Expr, list[T]], T],
    children: Callable[[Expr], Sequence[Expr]] = operator.attrgetter("children"),
) -> T:
    """Compute `combine(node, its children's answers)` from the leaves up, once per distinct node.

    The other walks are built on this one, which keeps its own stack.
    """
    done: dict[Expr, T] = {}
    stack: list[tuple[Expr, Sequence[Expr]]] = [(expr, ())]  # With its children, once they wait.
    while stack:
        node, below = stack.pop()
        if below:
            done[node] = combine(node, list(map(done.__getitem__, below)))
        elif node in done:
            continue
        elif below := children(node):
            stack.append((node, below))
            for child in reversed(below):
                stack.append((child, ()))
        else:
            done[node] = combine(node, [])
    return done[expr]


def nodes(expr: Expr) -> list[Expr]:
    """Every distinct node, children before their parents, left to right."""
    return list(_cached_nodes(expr) if expr.size <= LARGEST_CACHED else _nodes(expr))


def _nodes(expr: Expr) -> tuple[Expr, ...]:
    found: list[Expr] = []
    fold(expr, lambda node, _: found.append(node))
    return tuple(found)


_cached_nodes = lru_cache(RECENT)(_nodes)


def variables(*exprs: Expr) -> list[Var]:
    """The dims and symbols that occur, in order of first use."""
    found: dict[Var, None] = {}
    for expr in exprs:
        for node in nodes(expr) if expr.children else (expr,):
            if isinstance(node, Var):
                found[node] = None
    return list(found)


def divisors(expr: Expr) -> list[Expr]:
    """What must be positive for the expression to be defined, innermost first."""
    return list({node.rhs: None for node in nodes(expr) if isinstance(node, Division)})


def with_children(node: Expr, children: Sequence[Expr]) -> Expr:
    """The same operator on other operands."""
    return node if tuple(children) == node.children else type(node)(*children)


def substitute(expr: Expr, replacements: Mapping[Any, Expr]) -> Expr:
    """Replace whole subtrees, all at once."""
    if not expr.children:
        return replacements.get(expr, expr)
    new: dict[Expr, Expr] = {}
    for node in nodes(expr):
        if (found := replacements.get(node)) is None and node.children:
            found = with_children(node, [new[child] for child in node.children])
        new[node] = node if found is None else found
    return new[expr]
