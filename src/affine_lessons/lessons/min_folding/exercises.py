"""The exercises of lesson 1, on folding a min."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import Any

from affine_lessons.course import Exercise, Wrong, compare
from affine_lessons.history.min_folding import Case, divides, i
from affine_lessons.ir.expr import Expr, substitute, symbols, variables
from affine_lessons.ir.ops import Module
from affine_lessons.ir.syntax.parser import load, parse, parse_module
from affine_lessons.passes.fold_min import fold_min
from affine_lessons.semantics.evaluate import evaluate
from affine_lessons.views import table

MOST_TRIPS = 1000  # In a case that the reader writes.
FAR = 10**15  # No answer can walk a loop that is this long.


def _judge_last(answer: Callable[..., object]) -> str:
    return compare(
        answer,
        lambda lb, ub, step: range(lb, ub, step)[-1],
        where=lambda lb, ub, step: lb < ub,
        lb=range(-6, 7),
        ub=range(-5, 14),
        step=range(1, 6),
    )


last = Exercise(
    "last_counter",
    judge=_judge_last,
    hints=[
        "The counter is `lb + step * k`. What is the largest `k` that keeps it below `ub`?",
        "For integers, below `ub` means at most `ub - 1`. How many whole steps fit up to there?",
    ],
    solution="""
        def last_counter(lb, ub, step):
            return lb + step * ((ub - 1 - lb) // step)
    """,
    why="The counter can travel at most `ub - 1 - lb`, and it travels in whole steps.",
)


def _judge_early(case: object) -> str:
    if not isinstance(case, Case):
        raise Wrong("The answer should be a `Case(range(lb, ub, step), tile, other)`.")
    if not case.loop[1:] or case.loop[MOST_TRIPS:]:
        raise Wrong(f"Give a loop that makes from 2 to {MOST_TRIPS} trips.")
    folded, (first, *later) = divides(case), case.real()
    evidence = table(["i", "real min"], list(zip(case.loop, case.real(), strict=True))[:8])
    if folded is None:
        raise Wrong("The rule declines your case, and declining is never wrong.", evidence)
    if first == folded:
        raise Wrong(f"The rule folds to {folded}, which is right on the first trip.", evidence)
    if any(size != folded for size in later):
        raise Wrong(f"The rule folds to {folded}, which is wrong on a later trip too.", evidence)
    return f"The rule folds to {folded}, but the first trip gives {first}."


early = Exercise(
    "early_failure",
    judge=_judge_early,
    hints=[
        "`n - i` shrinks as the loop runs, so it fails late. You want a result that grows.",
        "It must be a multiple of the tile on every trip, and a positive one on all but the first.",
    ],
    solution="""
        from affine_lessons.history.min_folding import Case, i

        early_failure = Case(range(0, 8, 2), 2, i)
    """,
    why="`i` is always even, so the rule folds to 2. But it starts at 0.",
)


def _judge_full(answer: Callable[..., object]) -> str:
    def every_trip(lb: int, ub: int, step: int, tile: int, n: int) -> bool:
        return all(n - counter >= tile for counter in range(lb, ub, step))

    def last_trip(lb: int, ub: int, step: int, tile: int, n: int) -> bool:
        return every_trip(range(lb, ub, step)[-1], ub, step, tile, n)

    small = range(-1, 6)
    remark = compare(
        answer, every_trip, lb=range(-1, 3), ub=small, step=(1, 2, 3), tile=(1, 2, 3), n=small
    )
    compare(answer, last_trip, lb=[1], ub=[FAR], step=[4], tile=[4], n=[FAR, FAR + 1])
    return f"{remark} It also copes with a very long loop."


full = Exercise(
    "always_full",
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
    split = parse(answer) if isinstance(answer, str) else answer
    if not isinstance(split, Expr):
        raise Wrong('The answer should be the text of an expression, such as "n - step".')
    known = {symbol.name: symbol for symbol in symbols("lb n step")}
    if strays := [var for var in variables(split) if var.name not in known]:
        raise Wrong(f"Use only `lb`, `n` and `step`. There is no `{strays[0]}` here.")
    bound = substitute(split, {var: known[var.name] for var in variables(split)})
    remark = compare(
        lambda lb, n, step: evaluate(bound, lb=lb, n=n, step=step),
        lambda lb, n, step: range(lb, n + 1, step)[-1],
        where=lambda lb, n, step: lb <= n,
        lb=range(-4, 7),
        n=range(-4, 14),
        step=range(1, 6),
    )
    if fold_min(_main_loop(bound)).program.walk("affine.min"):
        return f"{remark} `al.fold_min` cannot see through this spelling, though."
    return f"{remark} With it as `ub`, `al.fold_min` proves that every tile is full."


peel = Exercise(
    "split",
    judge=_judge_split,
    hints=[
        "There are `n - lb` elements. How many are left over after the last full tile?",
        "Step back from `n` by that many. `mod` binds more tightly than `-`, so use brackets.",
    ],
    solution='split = "n - (n - lb) mod step"',
    why="`split - lb` is a multiple of `step`, so `i < split` means `i + step <= split <= n`.",
)

# Where i occurs once and no mod wraps a sparse set, the true extremes are within reach.
_EXACT = [i + 2, 7 - i, i * 3, i * -2, i % 4, (i + 1) % 3, 5 - i % 4, (6 - i) % 4 * -2]
_SOUND = [i - i, i % 4 - i, (i * 2) % 4, (i % 5 + i) % 3, (i - 2) * (3 - i)]


def _judge_bounds(answer: Callable[..., Any]) -> str:
    if not callable(answer):
        raise Wrong("The answer should be a function of expr, low, high. Pass it uncalled.")
    spans = [(low, low + width) for width in range(6) for low in (0, 1, 2, 3, -1, -5)]
    for (low, high), expr in product(spans, _EXACT + _SOUND):
        values = [evaluate(expr, i=counter) for counter in range(low, high + 1)]
        given, true = answer(expr, low, high), (min(values), max(values))
        if fault := _fault(given, true, exact=expr in _EXACT):
            headers = ["expr", "low", "high", "yours gives", "true extremes"]
            raise Wrong(fault, table(headers, [[expr, low, high, given, true]]))
    return "Your bounds held in every case tried, and were exact wherever that was asked for."


def _fault(given: object, true: tuple[int, int], exact: bool) -> str | None:
    match given:
        case (int(least), int(most)):
            if least > true[0] or most < true[1]:
                return "A real value lies outside your bounds, so a fold could go wrong."
            if exact and (least, most) != true:
                return "Your bounds are sound here, but wider than they need be."
            return None
    return "It should return a pair of integers, `(least, most)`."


mend = Exercise(
    "bounds",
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
