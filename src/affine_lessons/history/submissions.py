"""The patches of lesson 6. They are invented, and some of them are wrong: reading on spoils it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from affine_lessons.expr import Add, Const, Division, Expr, FloorDiv, Mod, Mul, Undefined, evaluate
from affine_lessons.mlir import Module, parse
from affine_lessons.program import find_function, run
from affine_lessons.simplifier import Result, Subject, rewrite, rule

Point = Mapping[str, int]


@dataclass(frozen=True)
class Patch:
    """A rewrite of `before` into `after`, with its author's message and tests."""

    title: str
    message: str
    before: str
    after: str
    tests: tuple[Point, ...]
    assume: str = ""
    claim: str = ""  # For a program: the arithmetic on which its soundness turns.

    @property
    def statement(self) -> str:
        """What an approval must prove."""
        given = f"given {self.assume}\n" if self.assume else ""
        return f"{given}claim {self.claim or f'{self.before} == {self.after}'}"

    @property
    def inputs(self) -> list[str]:
        return list(self.tests[0])

    def at(self, **point: int) -> tuple[object, object]:
        """What the original and the rewrite give. For a program, that is the calls it makes."""
        return _outcome(self.before, point), _outcome(self.after, point)


def _outcome(text: str, point: Point) -> object:
    subject = parse(text)
    try:
        if not isinstance(subject, Module):
            return evaluate(subject, **point)
        parameters = find_function(subject, None).body.arguments
        arguments = [point[each.name.removeprefix("%")] for each in parameters]
        return [effect.values for effect in run(subject, None, *arguments).effects]
    except Undefined:
        return "undefined"


_TILED = """\
func.func private @work(index, index)
func.func @tiles(%lb: index, %ub: index) {
  %tile = arith.constant 4 : index
  scf.for %i = %lb to %ub step %tile {
    %size = affine.min affine_map<(i)[ub] -> (4, ub - i)>(%i)[%ub]
    func.call @work(%i, %size) : (index, index) -> ()
  }
  return
}"""

_PEELED = """\
func.func private @work(index, index)
func.func @tiles(%lb: index, %ub: index) {
  %tile = arith.constant 4 : index
  %split = affine.apply affine_map<()[lb, ub] -> (ub - (ub - lb) mod 4)>()[%lb, %ub]
  scf.for %j = %lb to %split step %tile {
    func.call @work(%j, %tile) : (index, index) -> ()
  }
  scf.for %i = %split to %ub step %tile {
    %size = affine.apply affine_map<(i)[ub] -> (ub - i)>(%i)[%ub]
    func.call @work(%i, %size) : (index, index) -> ()
  }
  return
}"""

PATCHES = {
    "A": Patch(
        "Divide first",
        "Other code often needs `x floordiv 4` too. In this order, it can be shared.",
        "(x mod 12) floordiv 4",
        "(x floordiv 4) mod 3",
        ({"x": 5}, {"x": 23}),
    ),
    "B": Patch(
        "Divide in two stages",
        "We already merge two divisions into one. This is the same identity, read backwards.",
        "x floordiv (a * b)",
        "(x floordiv a) floordiv b",
        ({"x": 50, "a": 2, "b": 3}, {"x": -50, "a": 4, "b": 5}),
    ),
    "C": Patch(
        "One division for three",
        "A half and a third make five sixths, and I think that the rounding works out.",
        "(x floordiv 2 + x floordiv 3) floordiv 5",
        "x floordiv 6",
        ({"x": 11}, {"x": 60}),
    ),
    "D": Patch(
        "Multiply instead of dividing",
        "Dividing by 65536 is only a shift, and 9363 / 65536 is a seventh. For 16-bit sizes.",
        "x floordiv 7",
        "(x * 9363) floordiv 65536",
        ({"x": 6}, {"x": 7}, {"x": 9999}, {"x": 65535}),
        assume="0 <= x < 65536",
    ),
    "E": Patch(
        "Peel the last tile",
        "Run the full tiles in one loop, and any short one in another. Neither needs a min.",
        _TILED,
        _PEELED,
        ({"lb": 0, "ub": 8}, {"lb": -3, "ub": 7}, {"lb": 5, "ub": 5}),
        claim="ub - (ub - lb) mod 4 >= min(lb, ub)",
    ),
}


def multiplier(divisor: int, shift: int) -> int:
    """Patch D's constant: the least whole number that is at least `2**shift / divisor`."""
    return -(-(1 << shift) // divisor)


@rule("merge-quotients", "(x floordiv a) floordiv b = x floordiv (a * b)")
def _merge_quotients(expr: Expr) -> Expr | None:
    match expr:
        case FloorDiv(FloorDiv(x, Const(a)), Const(b)) if a > 0 and b > 0:
            return x // (a * b)
    return None


@rule("drop-multiple", "(x + k * d) mod d = x mod d")
def _drop_multiple(expr: Expr) -> Expr | None:
    match expr:
        case Mod(Add(x, Const(c)), Const(d)) if d > 0 and c % d == 0:
            return x % d
    return None


@rule("factor-out", "(x * c) mod (k * c) = (x mod k) * c")
def _factor_out(expr: Expr) -> Expr | None:
    match expr:
        case Mod(Mul(x, Const(c)), Const(d)) if d > 0 and c != 0 and d % c == 0:
            return x % (d // abs(c)) * c
    return None


@rule("sign-out", "(x * -c) floordiv d = -((x * c) floordiv d), and likewise for ceildiv and mod")
def _sign_out(expr: Expr) -> Expr | None:
    match expr:
        case Division(Mul(x, Const(c)), d) if c < 0:
            return type(expr)(x * -c, d) * -1
    return None


def newcomer(subject: Subject) -> Result[Subject]:
    """A small simplifier with one planted misconception, for the reader to hunt."""
    return rewrite(subject, [_merge_quotients, _drop_multiple, _factor_out, _sign_out])
