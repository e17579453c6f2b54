"""The four parts of the fuzzer that the reader of lesson 6 writes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from random import Random
from typing import Any

from affine_lessons.course import Exercise, Wrong, answers, compare, require
from affine_lessons.course.guard import Unanswered
from affine_lessons.expr import (
    Add,
    CeilDiv,
    Const,
    Division,
    Expr,
    FloorDiv,
    Mod,
    Mul,
    Sub,
    Sym,
    Undefined,
    evaluate,
    nodes,
    variables,
    with_children,
)
from affine_lessons.history.semi_affine import Crash
from affine_lessons.views import table

_SAMPLES = 200  # Expressions on which a maker is judged.
_DEPTH = 4  # That it is asked for.


def _called(answer: Any, *arguments: object) -> Any:
    require(callable(answer), "The answer should be a function. Pass it uncalled.")
    if (given := answer(*arguments)) is None:
        raise Unanswered
    return given


def _depth(expr: Expr) -> int:
    return max((1 + _depth(child) for child in expr.children), default=0)


def _judge_grow(answer: Any) -> str:
    try:
        made = [
            answers.expression(_called(answer, Random(seed), _DEPTH)) for seed in range(_SAMPLES)
        ]
    except RecursionError:
        raise Wrong("It calls itself without end. Pass `depth - 1` down.") from None
    for expr in sorted(made, key=lambda expr: expr.size):
        require({var.name for var in variables(expr)} <= {"d0", "s0"}, "Use only `d0` and `s0`.")
        require(_depth(expr) <= _DEPTH, f"`{expr}` is deeper than `depth`. Pass `depth - 1` down.")
        for node in nodes(expr):
            if isinstance(node, Division) and node.rhs != Sym("s0"):
                is_positive = isinstance(node.rhs, Const) and node.rhs.value > 0
                require(is_positive, f"In `{node}`, the divisor is not `s0` or a positive number.")
    again = [answers.expression(answer(Random(seed), _DEPTH)) for seed in range(_SAMPLES)]
    require(made == again, "The same seed gives another expression. Choose only with `rng`.")
    parts = [node for expr in made for node in nodes(expr)]
    for kind in (Add, Sub, Mul, FloorDiv, CeilDiv, Mod):
        own = [node for node in parts if isinstance(node, kind)]
        require(own, f"It never builds `{kind.word}`.")
        advice = f"Its `{kind.word}` never has an operator on its left. Call `grow` for that side."
        require(any(node.lhs.children for node in own), advice)
        if kind in (Add, Sub):
            advice = f"Its `{kind.word}` never has an operator on its right. Grow both sides."
            require(any(node.rhs.children for node in own), advice)
        else:
            advice = (
                f"Its `{kind.word}` should have `s0` on its right at times, and a number at times."
            )
            require({Sym, Const} <= {type(node.rhs) for node in own}, advice)
    return f"All {_SAMPLES} expressions that it made are valid, and {len(set(made))} are different."


growing = Exercise(
    "grow",
    title="The fuzzer's maker",
    judge=_judge_grow,
    hints=[
        "`node(left, right)` builds the operator, and `grow(rng, depth - 1)` builds an operand.",
        "For the last line's right operand, use `rng.choice([s0, s0, rng.randint(2, 4)])`.",
    ],
    solution="""
        import affine_lessons as al

        (d0,), (s0,) = al.dims("d0"), al.symbols("s0")


        def grow(rng, depth):
            if depth == 0 or rng.random() < 0.2:
                return rng.choice([d0, s0, s0, al.Const(rng.randint(1, 4))])
            node = rng.choice([al.Add, al.Sub, al.Mul, al.FloorDiv, al.CeilDiv, al.Mod])
            if node in (al.Add, al.Sub):
                return node(grow(rng, depth - 1), grow(rng, depth - 1))
            return node(grow(rng, depth - 1), rng.choice([s0, s0, rng.randint(2, 4)]))
    """,
)


def _oracle(if_original_undefined: bool, if_rewrite_undefined: bool) -> Callable[..., bool]:
    def is_counterexample(before: Expr, after: Expr, point: Mapping[str, int]) -> bool:
        try:
            wanted = evaluate(before, **point)
        except Undefined:
            return if_original_undefined
        try:
            return bool(evaluate(after, **point) != wanted)
        except Undefined:
            return if_rewrite_undefined

    return is_counterexample


def judge_oracle(answer: Any) -> str:
    sides = [answers.expression(text) for text in ("d0", "0", "d0 mod s0", "d0 floordiv (s0 + 1)")]
    points = [{"d0": d0, "s0": s0} for d0 in (5, 0) for s0 in (2, 0, -1)]
    free = "Where the original is undefined, the rewrite may do anything."
    mistakes = {
        "A rewrite that takes a value away is unsound.": _oracle(False, False),
        free: _oracle(True, True),
        f"The two sides are the wrong way round. {free}": _oracle(True, False),
    }
    right = _oracle(False, True)

    def caught(before: Expr, after: Expr, point: Mapping[str, int]) -> object:
        try:
            return answer(before, after, point)
        except Undefined:
            raise Wrong("`al.evaluate` raised `al.Undefined`. Catch it, and decide.") from None

    mistakes[f"It treats the two sides alike. {free}"] = lambda before, after, point: (
        right(before, after, point) or right(after, before, point)
    )
    tried = caught if callable(answer) else answer
    return compare(tried, right, mistakes=mistakes, before=sides, after=sides, point=points)


oracle = Exercise(
    "is_counterexample",
    title="The fuzzer's oracle",
    judge=judge_oracle,
    hints=[
        "There are three cases: the original is undefined, only the rewrite is, or neither is.",
        "The two sides are not treated alike, so give each its own `try`.",
    ],
    solution="""
        import affine_lessons as al


        def is_counterexample(before, after, point):
            try:
                wanted = al.evaluate(before, **point)
            except al.Undefined:
                return False
            try:
                return al.evaluate(after, **point) != wanted
            except al.Undefined:
                return True
    """,
    why="A rewrite may give a value where there was none. It may not take one away.",
)

_TOY = {"d0 + 0": "d0", "d0 * 2": "d0", "d0 mod 1": "Crash", "d0 - 3": "d0", "s0": "s0"}


def _judge_fuzz(answer: Any) -> str:
    def simplify(expr: Expr) -> Expr:
        if _TOY[str(expr)] == "Crash":
            raise Crash("the toy simplifier crashed")
        return answers.expression(_TOY[str(expr)])

    def differ(before: Expr, after: Expr) -> bool:
        require(str(before) in _TOY, "`differ` takes the expression first, and then the answer.")
        return bool(evaluate(before - after, d0=7, s0=1))

    exprs = [answers.expression(text) for text in _TOY]
    wanted = [(exprs[1], "wrong value"), (exprs[2], "crash"), (exprs[3], "wrong value")]
    toy = table(["a toy simplifier is given", "and gives"], _TOY.items())
    try:
        given = list(_called(answer, simplify, exprs, differ))
    except Crash:
        raise Wrong("A `Crash` stopped the whole run. Catch it, note it and go on.", toy) from None
    advice = "Go on after a failure. " if given and given == wanted[: len(given)] else ""
    require(given == wanted, f"{advice}It should return `{wanted}`, but returns `{given}`.", toy)
    return "It finds a toy simplifier's two wrong values and its crash, and nothing else."


fuzzing = Exercise(
    "fuzz",
    title="The fuzzer's loop",
    judge=_judge_fuzz,
    hints=[
        "Start with an empty list. Put `simplify(expr)` inside `try`, with `except Crash`.",
        "If it did not crash, ask `differ(expr, answer)`. A change of spelling is no failure.",
    ],
    solution="""
        from affine_lessons.history.semi_affine import Crash


        def fuzz(simplify, exprs, differ):
            failures = []
            for expr in exprs:
                try:
                    if differ(expr, simplify(expr)):
                        failures.append((expr, "wrong value"))
                except Crash:
                    failures.append((expr, "crash"))
            return failures
    """,
)


def _smaller(expr: Expr) -> Iterator[Expr]:
    for n, child in enumerate(expr.children):
        yield child
        for part in _smaller(child):
            yield with_children(expr, [*expr.children[:n], part, *expr.children[n + 1 :]])


def _judge_shrink(answer: Any) -> str:
    def fails(expr: Expr) -> bool:
        return {Mod, Mul} <= set(map(type, nodes(expr)))

    for text in ("((d0 + 1) mod 4 - s0) * 3 + d0 floordiv 2", "(d0 mod 4) * 3"):
        start = answers.expression(text)
        trail = _called(answer, start, fails, lambda expr: list(_smaller(expr)))
        is_trail = isinstance(trail, list) and trail[:1] == [start]
        require(is_trail, "It should return a list that starts with `expr` itself.")
        test = "In this test, whatever has both a `mod` and a `*` fails. Your list is:"
        shown = test, table(["round", "expression"], enumerate(trail))
        for before, after in pairwise(trail):
            advice = f"`{after}` is not one of `smaller({before})`. Go on from the newest."
            require(after in _smaller(before), advice, *shown)
            require(fails(after), f"`{after}` no longer fails, so do not keep it.", *shown)
        more = next(filter(fails, _smaller(trail[-1])), None)
        require(more is None, f"It stops too soon: `{more}` is smaller, and still fails.", *shown)
    return "Each round keeps the failure, and it stops only when nothing smaller fails."


shrinking = Exercise(
    "shrink",
    title="Shrink a failure",
    judge=_judge_shrink,
    hints=[
        "Start with `trail = [expr]`. Which of `smaller(trail[-1])` still fail?",
        "If none does, return `trail`. Otherwise append one of them, and go round again.",
    ],
    solution="""
        def shrink(expr, fails, smaller):
            trail = [expr]
            while True:
                failing = [option for option in smaller(trail[-1]) if fails(option)]
                if not failing:
                    return trail
                trail.append(failing[0])
    """,
)
