"""A stated rule: a shape to look for, what to put in its place, and a guard to prove first."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from affine_lessons.expr import (
    Add,
    Assume,
    CeilDiv,
    Comparison,
    Const,
    Error,
    Expr,
    FloorDiv,
    Junction,
    Max,
    Min,
    Mod,
    Mul,
    Neg,
    Sub,
    Sym,
    Undefined,
    Var,
    divisors,
    evaluate,
    fold,
    nodes,
    read_conditions,
    read_expression,
    relate,
    substitute,
    variables,
    with_children,
)
from affine_lessons.kernel import Poly, Statement, TooLarge
from affine_lessons.proofs import find
from affine_lessons.prover import collect, write
from affine_lessons.simplifier.steps import Declined

GUARD_WORK = 200_000
MOST_WITNESSES = 60  # Values tried for the names that only the guard has.
LONGEST_QUOTE = 60  # Nodes of an expression that a refusal spells out.
_KINDS: dict[str, type[Expr]] = {"c": Const, "s": Sym}  # What `c0` and `s0` may stand for.
Side = str | int | Expr
Sides = Side | list[Side]
Binding = dict[Expr, Expr]


class Pattern(NamedTuple):
    shapes: tuple[Expr, ...]
    after: Expr
    guard: tuple[Expr, ...]

    @staticmethod
    def read(before: Sides, after: Side, guard: Assume) -> Pattern:
        listed = before if isinstance(before, list | tuple) else [before]
        shapes = tuple(read_expression(str(shape), "<before>") for shape in listed)
        conditions = tuple(each.tree for each in read_conditions(guard, "<guard>"))
        found = Pattern(shapes, read_expression(str(after), "<after>"), conditions)
        if not shapes:
            raise Error("a rule needs a shape to look for")
        for shape, var in itertools.product(shapes, variables(found.after)):
            if var not in variables(shape, *conditions):
                why = f"the rule's after has the name {var}, which {shape} and the guard lack"
                raise Error(why)
        return found

    def __str__(self) -> str:
        guard = f", if {', '.join(map(str, self.guard))}" if self.guard else ""
        return " = ".join(map(str, [*self.shapes, self.after])) + guard

    def apply(self, expr: Expr, known: Sequence[Expr] = ()) -> Expr | Declined | None:
        notes: list[str] = []
        for shape in [x for x in self.shapes if type(x) is type(expr) or not x.children]:
            for bound in _matches([(shape, expr)], {}, notes):
                for full in itertools.islice(self._completed(bound, known), MOST_WITNESSES):
                    after = _folded(self.after, full)
                    if why := self._objection(expr, after, full, known):
                        notes.append(why)
                    else:
                        return after
        return Declined(notes[0]) if notes else None

    def _completed(self, bound: Binding, known: Sequence[Expr]) -> Iterator[Binding]:
        """With values for the guard's own names: solved for, or else taken from what is known."""
        free = [var for var in variables(*self.guard) if var not in bound]
        if not free:
            yield bound
            return
        for each in self.guard:
            own = [var for var in variables(each) if var in free]
            if isinstance(each, Comparison) and each.word == "==" and len(own) == 1:
                hole = Sym("?")
                gap = collect(substitute(each.lhs - each.rhs, bound | {own[0]: hole}))
                factor = gap.cofactor(hole)
                if min(factor.terms.values(), default=0) < 0:
                    factor, gap = -factor, -gap
                rest = factor * Poly.of(hole) - gap  # The equation is factor * hole == rest.
                if factor and hole not in variables(write(rest), write(factor)):
                    exact = rest.exactly_over(factor)
                    found = write(rest) // write(factor) if exact is None else write(exact)
                    yield from self._completed(bound | {own[0]: _folded(found, {})}, known)
                    return
        every = [node for each in known for node in nodes(each)]
        parts = [node for node in every if not isinstance(node, Comparison | Junction)]
        for value in dict.fromkeys([*parts, *bound.values(), Const(0), Const(1)]):
            yield from self._completed(bound | {free[0]: value}, known)

    def _objection(self, expr: Expr, after: Expr, bound: Binding, known: Sequence[Expr]) -> str:
        if not after.is_writable and expr.is_writable:
            return f"{after} would not be affine"
        guard = [substitute(each, bound) for each in self.guard]
        old = divisors(expr) if guard or divisors(after) else []
        signs = [relate(d, ">", 0) for d in divisors(after) if d not in old]
        for claim in [*guard, *signs]:
            with suppress(TooLarge):
                if find(Statement(known, [claim], subject=expr), GUARD_WORK):
                    continue
            return f"it needs {claim}, which could not be proved"
        return ""


def _folded(expr: Expr, bound: Binding) -> Expr:
    """With the names filled in, and the arithmetic on constants done."""

    def build(node: Expr, children: list[Expr]) -> Expr:
        node = bound.get(node) or with_children(node, children)
        if children and all(isinstance(child, Const) for child in children):
            with suppress(Undefined):
                return Const(evaluate(node))
        return node

    return fold(expr, build)


def _matches(todo: list[tuple[Expr, Expr]], bound: Binding, notes: list[str]) -> Iterator[Binding]:
    """Each way to fit the shapes to their expressions. `+` and `*` match either way round."""
    if not todo:
        yield bound
        return
    *rest, (shape, expr) = todo  # Right operands come first, so a divisor is known in its dividend.
    if isinstance(shape, Var):
        kind = _KINDS.get(shape.name[0], Expr) if shape.name[1:].isdecimal() else Expr
        if isinstance(expr, kind) and bound.get(shape, expr) is expr:
            yield from _matches(rest, bound | {shape: expr}, notes)
    elif isinstance(shape, Mul) and isinstance(symbol := bound.get(shape.rhs), Sym):
        if quotient := exact_quotient(expr, symbol):
            yield from _matches([*rest, (shape.lhs, quotient)], bound, notes)
        else:
            what = expr if expr.size < LONGEST_QUOTE else "the dividend"
            notes.append(f"{what} is not a visible multiple of {symbol}")
    elif shape is expr if isinstance(shape, Const) else type(shape) is type(expr):
        commutes = isinstance(shape, Add | Mul | Min | Max)
        orders = [expr.children, expr.children[::-1]] if commutes else [expr.children]
        for children in dict.fromkeys(orders):
            yield from _matches([*rest, *zip(shape.children, children, strict=True)], bound, notes)


def exact_quotient(expr: Expr, symbol: Expr) -> Expr | None:
    """`expr / symbol`, if `expr` is visibly a multiple of it.

    The test and the division are one function, so that they cannot disagree.
    """

    def divide(node: Expr, parts: list[Expr | None]) -> Expr | None:
        match node, parts:
            case Const(0), _:  # 0 = 0 * s
                return node
            case Sym(), _ if node is symbol:
                return Const(1)
            case Neg(), [Expr() as a]:
                return -a
            case Add() | Sub() | Mod(), [Expr() as a, Expr() as b]:
                return type(node)(a, b)  # (a*s) mod (b*s) = (a mod b) * s
            case Mul(_, factor), [Expr() as a, _]:
                return factor if a is Const(1) else a * factor
            case Mul(factor, _), [_, Expr() as b]:
                return factor if b is Const(1) else factor * b
        return None

    return fold(
        expr, divide, lambda node: () if isinstance(node, FloorDiv | CeilDiv) else node.children
    )
