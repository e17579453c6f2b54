"""Figures and widgets for lesson 2, on dividing by a symbol."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, reduce

from affine_lessons.expr import (
    Add,
    CeilDiv,
    Const,
    Dim,
    Division,
    Error,
    Expr,
    FloorDiv,
    Mod,
    Mul,
    Neg,
    Sub,
    Sym,
    as_expr,
    variables,
)
from affine_lessons.history.constructors import as_built
from affine_lessons.history.semi_affine import as_landed, kind_below, passes_test
from affine_lessons.passes import divide_by_symbols
from affine_lessons.simplifier import exact_quotient
from affine_lessons.views import Chart, Choice, Slider, Text, table, widget
from affine_lessons.views.agreement import places_apart, values_along
from affine_lessons.views.drawing import box as rectangle
from affine_lessons.views.expression_tree import (
    Mark,
    Node,
    lay_out,
    read_expression,
    tree,
)

D0, S0 = Dim("d0"), Sym("s0")
OTHERS = 5  # The value of every variable but the divisor, where a figure needs one.
YES: Mark = ("✓", "green")
NO: Mark = ("✗", "red")

# The expressions that the patch's tests use, in the thread's order.
TESTS = {
    "test 1": "(-((d0 floordiv s0) * s0) + s0 * s0) mod s0",
    "test 2": "(-((d0 floordiv s0) * s0) + (2 * s0) mod (3 * s0)) floordiv s0",
    "test 3": "(-((d0 floordiv s0) * s0) + s0 * 42) ceildiv s0",
    "test 4": "(((s0 * 2) ceildiv 4) * 5 + s0 * 42) ceildiv s0",
    "test 5": "s0 mod (2 * s0 - s0)",
}
MORE_EXAMPLES = {
    "a chain of floordivs": "((d0 * s0) floordiv 3) floordiv s0",
    "a mixed chain": "((d0 * s0) ceildiv 3) floordiv s0",
    "not a multiple": "(d0 * s0 + 1) floordiv s0",
}


def packed(eggs: int, box: int, crate: int) -> Chart:
    """Eggs in boxes, one box to a column, and the full boxes in crates."""
    boxes, crates = eggs // box, eggs // box // crate
    chart = Chart(
        f"{eggs} eggs in boxes of {box}, and the boxes in crates of {crate}",
        x=None,
        y=None,
        alt=f"{boxes} full boxes make {crates} full crates.",
        height=28 * box + 30,
    )

    def outline(first: int, last: int, gap: float) -> list[tuple[float, float]]:
        return rectangle(first - gap, -2 * gap, last + gap, box - 1 + 2 * gap)

    chart.points([divmod(egg, box) for egg in range(eggs)], "egg")
    chart.segments([outline(n, n, 0.25) for n in range(boxes)], "full box")
    whole = [outline(n * crate, (n + 1) * crate - 1, 0.4) for n in range(crates)]
    return chart.segments(whole, "full crate", "purple")


def marked_tree(expr: Expr, passes: Callable[[Expr], bool]) -> Chart:
    """A tree with the answer that a divisibility test gives at each node."""
    nodes = lay_out(expr)
    marks = [YES if passes(node.expr) else NO for node in nodes]
    alt = f"The tree of {expr}. The root gets a {'yes' if passes(expr) else 'no'}."
    return tree("Is it divisible? Yes (✓) or no (✗) at each node", nodes, marks, alt)


def true_and_claimed(expr: Expr, others: int = OTHERS) -> Chart:
    """An expression and the patch's rewrite of it, as s0 grows."""
    return _compared(expr, as_landed(expr).program, others)


def _compared(expr: Expr, rewritten: Expr, others: int) -> Chart:
    true, claimed = (values_along(each, S0, range(1, 13), others) for each in (expr, rewritten))
    wrong = places_apart(true, claimed)
    alt = f"They differ at s0 = {wrong}." if wrong else "They agree at every s0 shown."
    fixed = "".join(f", {var} = {others}" for var in variables(expr) if var is not S0)
    chart = Chart(f"The true value and the patch's{fixed}", x="s0", y="value", alt=alt, height=150)
    return chart.points(true, "true value", "blue").points(claimed, "the patch's value", "orange")


@widget(
    text=Text({"test 2": TESTS["test 2"]} | TESTS | MORE_EXAMPLES, label="expression"),
    others=Slider(-10, 20, start=7, label="d0", book=range(-4, 13)),
)
def explore_values(
    text: str, others: int, patch: Callable[[Expr], Expr] = lambda expr: as_landed(expr).program
) -> list[object]:
    expr = read_expression(text)
    rewritten = _patched(patch, expr)
    caption = f"The patch turns `{expr}` into `{rewritten}`."
    if not set(variables(expr)) - {S0}:
        caption += " There is no `d0` here, so its slider changes nothing."
    elif set(variables(expr)) - {D0, S0}:
        caption += " Every variable but `s0` has the value of `d0`."
    return [_compared(expr, rewritten, others), caption]


@lru_cache(maxsize=32)  # A step of the slider leaves the expression as it was.
def _patched(patch: Callable[[Expr], Expr], expr: Expr) -> Expr:
    return as_expr(patch(expr))


def _nodes_in_dividend(text: str) -> int:
    expr = as_built(read_expression(text))
    return expr.lhs.size if isinstance(expr, Division) else 1


@widget(
    text=Text({"test 4": TESTS["test 4"]} | TESTS | MORE_EXAMPLES, label="expression"),
    version=Choice({"the patch": "the patch", "the sound walk": "the sound test"}),
    step=Slider(1, 18, start=1, upto=_nodes_in_dividend),
)
def walk_the_tree(text: str, version: str, step: int) -> list[object]:
    expr = as_built(read_expression(text))
    if not isinstance(expr, Division) or not isinstance(symbol := expr.rhs, Sym):
        raise Error("end the expression with a floordiv, ceildiv or mod by one symbol")
    is_patch = version == "the patch"

    def passes(node: Node) -> bool:
        if is_patch:
            return passes_test(node.expr, symbol, _kind_at(node, type(expr)))
        return exact_quotient(node.expr, symbol) is not None

    nodes = lay_out(expr.lhs)
    seen = nodes[:step]
    node, verb = seen[-1], "gets a ✓" if passes(seen[-1]) else "gets a ✗"
    marks = [YES if passes(each) else NO for each in seen]
    rule = _rule_for(node.expr, symbol, _kind_at(node, type(expr)) if is_patch else None)
    title = f"Is the dividend divisible by {symbol}? Node {len(seen)} of {len(nodes)}"
    parts: list[object] = [
        tree(title, nodes, marks, f"{node.expr} {verb}."),
        f"`{node.expr}` {verb}. {rule}.",
        _really_a_multiple(node.expr, symbol),
    ]
    if len(seen) == len(nodes):
        result = (as_landed if is_patch else divide_by_symbols)(expr).program
        parts.append(f"That was the last node. The whole expression comes out as `{result}`.")
    return parts


def _kind_at(node: Node, outermost: type[Division]) -> type[Division]:
    return reduce(lambda kind, above: kind_below(above, kind), node.path, outermost)


def _rule_for(expr: Expr, symbol: Sym, kind: type[Division] | None) -> str:
    """The case of the test that applies. The sound test has no `kind`."""
    match expr:
        case Add() | Sub():
            return "A sum needs a ✓ on both terms"
        case Neg():
            return "A negation needs a ✓ on its operand"
        case Mul():
            return "A product needs a ✓ on either factor"
        case Mod():
            return "A remainder needs a ✓ on its dividend and on its divisor"
        case FloorDiv() | CeilDiv() if kind in (None, Mod):
            return "No quotient gets a ✓" + (" under a `mod`" if kind else "")
        case FloorDiv() | CeilDiv():
            return "A quotient needs a ✓ on its dividend, and must round as the outer one does"
        case Const(0):
            return "0 is a multiple of everything"
    return f"A leaf gets a ✓ if it is `{symbol}`"


def _really_a_multiple(expr: Expr, symbol: Sym) -> object:
    points = values_along(expr, symbol, range(1, 7), OTHERS)
    values = ["undefined" if value is None else value for _, value in points]
    answers = ["" if value is None else "no" if value % s else "yes" for s, value in points]
    heading = f"`{symbol}`"
    if others := [f"`{var}`" for var in variables(expr) if var is not symbol]:
        heading += f" (with {' = '.join(others)} = {OTHERS})"
    rows: list[list[object]] = [
        ["this node's value", *values],
        [f"a multiple of `{symbol}`?", *answers],
    ]
    return table([heading, *(s for s, _ in points)], rows)
