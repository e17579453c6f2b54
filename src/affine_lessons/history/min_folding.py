"""Models of the rules that https://reviews.llvm.org/D82009 went through, mistakes included.

Each takes a `Case` and returns the constant that it folds the min to, or None if it declines.
The real patch took any number of results and of nested loops. Two results show every mistake.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from affine_lessons.expr import (
    Const,
    Dim,
    Error,
    Expr,
    Mul,
    Neg,
    Sub,
    as_function,
    fold,
    load,
    substitute,
    variables,
    with_children,
)
from affine_lessons.mlir import Module, parse_module
from affine_lessons.prover import Fact, Knowledge, normal_form, refute

i = Dim("i")


@dataclass(frozen=True)
class Case:
    """`min(tile, other)` in a loop whose counter is `i`: `Case(range(0, 12, 4), 4, 12 - i)`.

    With `beside`, the loop is an `scf.parallel` that has a second counter, `j`, over that range.
    """

    loop: range
    tile: int
    other: Expr
    beside: range | None = None

    def __post_init__(self) -> None:
        if not all(isinstance(loop, range) and loop.step > 0 for loop in self.loops):
            raise Error("a loop is a range with a positive step, such as range(0, 12, 4)")
        if not isinstance(self.tile, int) or not isinstance(self.other, Expr):
            raise Error("the tile is an integer, and the other result an expression such as 12 - i")
        if strays := [var for var in variables(self.other) if var.has_dim and var is not i]:
            raise Error(f"the only dim here is the counter, i, so {strays[0]} has no value")

    @property
    def loops(self) -> list[range]:
        return [self.loop] if self.beside is None else [self.loop, self.beside]

    @property
    def symbols(self) -> list[str]:
        return [var.name for var in variables(self.other) if not var.has_dim]

    def other_at(self, counter: Expr) -> Expr:
        """The other result, with this in place of `i`."""
        return substitute(self.other, {i: counter})

    def real(self) -> list[int]:
        """The value of the min on each trip."""
        if self.symbols:
            raise Error(f"the min depends on {self.symbols[0]}; put a number in its place")
        other = as_function([self.other], [i])
        return [min(self.tile, *other([counter])) for counter in self.loop]

    def program(self, folded: int | None = None) -> Module:
        """The case as MLIR; or, given `folded`, with that constant in place of the min."""
        numbers = sorted({n for loop in self.loops for n in (loop.start, loop.stop, loop.step)})
        constants = "\n".join(f"%c{n} = arith.constant {n} : index" for n in numbers)
        lb, ub, step = (
            ", ".join(f"%c{getattr(loop, part)}" for loop in self.loops)
            for part in ("start", "stop", "step")
        )
        header = f"scf.for %i = {lb} to {ub} step {step}"
        if self.beside is not None:
            header = f"scf.parallel (%i, %j) = ({lb}) to ({ub}) step ({step})"
        operands = [f"%{name}" for name in self.symbols]
        results = f"affine_map<(i)[{', '.join(self.symbols)}] -> ({self.tile}, {self.other})>"
        size = f"affine.min {results}(%i)[{', '.join(operands)}]"
        text = f"""
            func.func private @work(index, index)
            func.func @tiles({", ".join(f"{name}: index" for name in operands)}) {{
              {constants}
              {header} {{
                %size = {size if folded is None else f"arith.constant {folded} : index"}
                func.call @work(%i, %size) : (index, index) -> ()
              }}
              return
            }}"""
        return parse_module(load(text, "<case>"))

    def __repr__(self) -> str:
        counters = (
            f"{name} from {loop.start} to {loop.stop} by {loop.step}"
            for name, loop in zip("ij", self.loops, strict=False)
        )
        return f"min({self.tile}, {self.other}), {', '.join(counters)}"


Version = Callable[[Case], int | None]


def counter_without_lb(loop: range) -> Expr:
    """What the first draft wrote for the counter. It is right only if 0 <= lb < step."""
    return loop.start + loop.step * (i // loop.step)


def counter_on_grid(loop: range) -> Expr:
    """The counter, spelled so as to show that it moves in whole steps from `lb`."""
    return loop.start + loop.step * ((i - loop.start) // loop.step)


def first_draft(case: Case) -> int | None:
    """The "divides" rule before a reviewer noticed the missing `- lb`."""
    return _if_tile_divides(case, counter_without_lb)


def divides(case: Case) -> int | None:
    """Fold if the tile divides the other result. Mistake: zero and below are multiples too."""
    return _if_tile_divides(case, counter_on_grid)


def _if_tile_divides(case: Case, counter: Callable[[range], Expr]) -> int | None:
    if case.tile <= 0:  # Here the patch built a mod by zero or less. The model declines.
        return None
    other = case.other
    for loop in case.loops:  # Mistake: only the first of these loops is i's own.
        other = substitute(other, {i: counter(loop)})
    return case.tile if _number(other % case.tile) == 0 else None


@lru_cache(maxsize=1024)  # A map of loops asks about the same expression many times.
def _number(expr: Expr) -> int | None:
    return normal_form(expr).number


def endpoints(case: Case) -> int | None:
    """The rule that landed: fold if the other result, at its supposed least, is not below the tile.

    This models it on `scf.for`, so it does not look at `case.beside`.
    """
    least = _number(supposed_least(case))
    return case.tile if least is not None and least >= case.tile else None


def supposed_least(case: Case) -> Expr:
    """The other result, with the first counter where `i` is added and the last where subtracted."""
    lb, ub, step = case.loop.start, case.loop.stop, case.loop.step
    first, last = Const(lb), Const(lb + step * ((ub - 1 - lb) // step))

    def extremes(node: Expr, below: list[tuple[Expr, Expr]]) -> tuple[Expr, Expr]:
        if node is i:
            return first, last
        # Mistake: mod does not grow with its operand, nor does a product with a negative symbol.
        pairs = [pair[::-1] if _flips(node, side) else pair for side, pair in enumerate(below)]
        lows, highs = [low for low, _ in pairs], [high for _, high in pairs]
        return with_children(node, lows), with_children(node, highs)

    return fold(case.other, extremes)[0]


def _flips(node: Expr, side: int) -> bool:
    """Is it plain to see that the node shrinks as this operand grows?"""
    match node:
        case Mul(Const(factor), _) | Mul(_, Const(factor)):
            return factor < 0
        case Sub():
            return side == 1
    return isinstance(node, Neg)


def by_proof(case: Case) -> int | None:
    """For comparison, the question that `fold_min` asks: can the other result be below the tile?"""
    k = Dim("k")
    counter = case.loop.start + case.loop.step * k
    facts = [
        Fact(normal_form(k), "k counts the trips so far"),
        Fact(normal_form(case.loop.stop - 1 - counter), "the counter is below ub"),
        Fact(normal_form(case.tile - 1 - case.other_at(counter)), "suppose the other result wins"),
    ]
    return case.tile if refute(Knowledge().around(facts)) else None


def outcome(case: Case, version: Version) -> str:
    """`agree` or `differ` if it folds. Else `declines`, or `misses` if a fold was there to make."""
    folded, real = version(case), case.real()
    if folded is None:
        return "misses" if all(size == case.tile for size in real) else "declines"
    return "agree" if all(size == folded for size in real) else "differ"
