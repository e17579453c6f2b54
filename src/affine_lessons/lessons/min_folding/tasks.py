"""The practice of lesson 1."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import Any

from affine_lessons.course import Exercise, Wrong, compare, require, require_callable
from affine_lessons.course.answers import expression
from affine_lessons.expr import Expr, evaluate, load, substitute, symbols, variables
from affine_lessons.history.min_folding import Case, divides, i
from affine_lessons.lessons.min_folding.rules import (
    FAR,
    MOST_TRIPS,
)
from affine_lessons.lessons.rules.figures import bracketed
from affine_lessons.mlir import Module, parse_module
from affine_lessons.passes import fold_min
from affine_lessons.views import table

_TRIPS_SHOWN = 8


def _judge_early(case: object) -> str:
    if not isinstance(case, Case):
        raise Wrong("The answer should be a `Case(range(lb, ub, step), tile, other)`.")
    if not case.loop[1:] or case.loop[MOST_TRIPS:]:
        raise Wrong(f"Give a loop that makes from 2 to {MOST_TRIPS} trips.")
    folded, (first, *later) = divides(case), case.real()
    evidence = table(
        ["i", "real min"], list(zip(case.loop, case.real(), strict=True))[:_TRIPS_SHOWN]
    )
    if folded is None:
        raise Wrong("The rule declines your case, and declining is never wrong.", evidence)
    if first == folded:
        raise Wrong(f"The rule folds to {folded}, which is right on the first trip.", evidence)
    if any(size != folded for size in later):
        raise Wrong(f"The rule folds to {folded}, which is wrong on a later trip too.", evidence)
    return f"The rule folds to {folded}, but the first trip gives {first}."


early = Exercise(
    "early_failure",
    title="Wrong from the start",
    judge=_judge_early,
    hints=[
        "`n - i` shrinks as the loop runs, so it fails late. You want a result that grows.",
        "It must be a multiple of the tile on every trip, and a positive one on all but the first.",
    ],
    solution="""
        from affine_lessons.history.min_folding import Case, i

        early_failure = Case(range(0, 8, 2), 2, i)
    """,
    why="A rising `other` can start at 0 or below, and be a multiple of `tile` all the same.",
)


def _judge_full(answer: Callable[..., object]) -> str:
    def every_trip(lb: int, ub: int, step: int, tile: int, n: int) -> bool:
        return all(n - counter >= tile for counter in range(lb, ub, step))

    def last_trip(lb: int, ub: int, step: int, tile: int, n: int) -> bool:
        return every_trip(range(lb, ub, step)[-1], ub, step, tile, n)

    mistakes: dict[str, Callable[..., object]] = {
        "You test `i = ub - 1`, which the counter may step over.": lambda lb, ub, step, tile, n: (
            n - (ub - 1) >= tile
        ),
        "If exactly `tile` elements are left, the tile is full.": lambda lb, ub, step, tile, n: (
            every_trip(lb, ub, step, tile + 1, n)
        ),
    }
    typical: dict[str, Any] = {
        "lb": (0, 1),
        "ub": range(8, 13),
        "step": (3, 4),
        "tile": (3, 4),
        "n": range(8, 15),
    }
    compare(answer, every_trip, mistakes=mistakes, **typical)
    small = range(-1, 6)
    try:
        remark = compare(
            answer, every_trip, lb=range(-1, 3), ub=small, step=(1, 2, 3), tile=(1, 2, 3), n=small
        )
    except Wrong as wrong:
        advice = "It is right on everyday loops. Mind that a loop with no trips has no short tile."
        raise Wrong(f"{advice} {wrong}", *wrong.evidence) from None
    compare(answer, last_trip, lb=[1], ub=[FAR], step=[4], tile=[4], n=[FAR, FAR + 1])
    return f"{remark} It also copes with a very long loop."


full = Exercise(
    "always_full",
    title="The exact condition",
    judge=_judge_full,
    hints=[
        "`n - i` only shrinks, so one trip decides. Which?",
        "A loop with `lb >= ub` has no last trip. It has no short tile either.",
    ],
    solution="""
        def always_full(lb, ub, step, tile, n):
            last = lb + step * ((ub - 1 - lb) // step)
            return lb >= ub or n - last >= tile
    """,
    why="This is the endpoint rule, on a result for which it is exact. Nothing needs to divide.",
)


def _main_loop(split: Expr) -> Module:
    text = f"""
        func.func private @work(index, index)
        func.func @main_loop(%lb: index, %n: index, %step: index) {{
          %split = affine.apply affine_map<()[lb, n, step] -> ({split})>()[%lb, %n, %step]
          scf.for %i = %lb to %split step %step {{
            %size = affine.min affine_map<(i)[n, step] -> (step, n - i)>(%i)[%n, %step]
            func.call @work(%i, %size) : (index, index) -> ()
          }}
          return
        }}"""
    return parse_module(load(text, "<main loop>"))


def _judge_split(answer: object) -> str:
    split = expression(answer)
    known = {symbol.name: symbol for symbol in symbols("lb n step")}
    if strays := [var for var in variables(split) if var.name not in known]:
        raise Wrong(f"Use only `lb`, `n` and `step`. There is no `{strays[0]}` here.")
    bound = substitute(split, {var: known[var.name] for var in variables(split)})
    try:
        for lbs, ns, steps in (
            ((0, 1, 2), (10, 11, 12), (4,)),
            (range(-4, 7), range(-4, 14), (1, 2, 5)),
        ):
            remark = compare(
                lambda lb, n, step: evaluate(bound, lb=lb, n=n, step=step),
                lambda lb, n, step: range(lb, n + 1, step)[-1],
                where=lambda lb, n, step: lb <= n,
                mistakes={"Tiles start at `lb`, not at 0.": lambda lb, n, step: n - n % step},
                lb=lbs,
                n=ns,
                step=steps,
            )
    except Wrong as wrong:
        read = bracketed(split).removeprefix("(").removesuffix(")")
        raise Wrong(f"Yours was read as `{read}`. {wrong}", *wrong.evidence) from None
    if fold_min(_main_loop(bound)).program.walk("affine.min"):
        return f"{remark} `al.fold_min` cannot see through this spelling, though."
    return f"{remark} With it as `ub`, `al.fold_min` proves that every tile is full."


peel = Exercise(
    "split",
    title="Peel the loop",
    judge=_judge_split,
    hints=[
        "There are `n - lb` elements. How many are left over after the last full tile?",
        "Step back from `n` by that many. `mod` binds more tightly than `-`, so use brackets.",
    ],
    solution='split = "n - (n - lb) mod step"',
    why="`split - lb` is a multiple of `step`, so `i < split` means `i + step <= split <= n`.",
)

# Bounds must be exact on the first list, where i occurs once and each dividend moves in ones.
# On the second they need only hold.
_EXACT = [i + 2, 7 - i, i * 3, i * -2, i % 4, (i + 1) % 3, 5 - i % 4, (6 - i) % 4 * -2]
_SOUND = [i - i, i % 4 - i, (i * 2) % 4, (i % 5 + i) % 3, (i - 2) * (3 - i)]
_HEADERS = ["expr", "low", "high", "yours gives", "true extremes"]


def _judge_bounds(answer: Callable[..., Any]) -> str:
    require_callable(answer, "expr, low, high")
    spans = [(low, low + width) for width in (2, 3, 4, 5, 1, 0) for low in (1, 2, 3, 0, -1, -5)]
    loose = []
    for expr, (low, high) in product(_EXACT + _SOUND, spans):
        values = [evaluate(expr, i=counter) for counter in range(low, high + 1)]
        given, true = answer(expr, low, high), (min(values), max(values))
        require(_is_pair(given), "It should return a pair of integers, `(least, most)`.")
        row = [expr, low, high, given, true]
        if given[0] > true[0] or given[1] < true[1]:
            unsound = "A real value lies outside your bounds, so a fold could go wrong."
            raise Wrong(unsound, table(_HEADERS, [row]))
        if expr in _EXACT and tuple(given) != true:
            loose.append(row)
    if loose:
        wide = "Your bounds always held, but here they are wider than they need be."
        raise Wrong(wide, table(_HEADERS, loose[:1]))
    return "Your bounds held in every case tried, and were exact wherever that was asked for."


def _is_pair(given: object) -> bool:
    return isinstance(given, tuple | list) and [type(each) for each in given] == [int, int]


mend = Exercise(
    "bounds",
    title="Bounds for each operator",
    judge=_judge_bounds,
    hints=[
        "`a - b` is least where `a` is least and `b` is most. For a product, try all four corners.",
        "`a mod m` climbs with `a` until it wraps to 0. Does it wrap between the bounds of `a`?",
        "It does not wrap if both bounds have the same quotient by `m`. If it does, it takes the "
        "values `m - 1` and 0.",
    ],
    solution="""
        import affine_lessons as al


        def bounds(expr, low, high):
            match expr:
                case al.Const(value):
                    return value, value
                case al.Dim():
                    return low, high
            a, b = bounds(expr.lhs, low, high)
            c, d = bounds(expr.rhs, low, high)
            match expr:
                case al.Add():
                    return a + c, b + d
                case al.Sub():
                    return a - d, b - c
                case al.Mul():
                    corners = [a * c, a * d, b * c, b * d]
                    return min(corners), max(corners)
                case al.Mod(_, al.Const(m)):
                    return (a % m, b % m) if a // m == b // m else (0, m - 1)
    """,
    why="This is interval arithmetic. It is sound, but it forgets that two `i`s are the same "
    "number: it cannot tell that `i - i` is 0. The prover can.",
)
