"""The figures and widgets of lesson 6."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import cast

from affine_lessons.expr import Expr
from affine_lessons.history.submissions import PATCHES, multiplier
from affine_lessons.lessons.review.workbench import workbench as workbench
from affine_lessons.views import Chart, Slider, stack, table, widget
from affine_lessons.views.agreement import places_apart
from affine_lessons.views.expression_tree import Mark, lay_out, tree
from affine_lessons.views.listing import diff
from affine_lessons.views.view import View, panel, preformatted, show
from affine_lessons.views.widgets import Widget


def patch(letter: str) -> View:
    """One patch, and what an approval of it must prove."""
    statement = preformatted(PATCHES[letter].statement)
    return stack(_submission(letter), "To approve it, prove this:", statement)


def _submission(letter: str) -> View:
    patch = PATCHES[letter]
    rows = [[*point.values(), *patch.at(**point)] for point in patch.tests]
    parts = [
        f"“{patch.message}”",
        diff(patch.before, patch.after),
        *([f"It applies only where `{patch.assume}`."] if patch.assume else []),
        table([*patch.inputs, "before", "after"], rows),
    ]
    return panel("plain", f"Patch {letter}: {patch.title}", *map(show, parts))


def two_stages() -> Chart:
    """Patch B over its two divisors."""
    kinds: dict[str, list[tuple[int, int]]] = {"agree": [], "differ": [], "free": []}
    for a, b in product(range(-4, 5), repeat=2):
        before, after = PATCHES["B"].at(x=50, a=a, b=b)
        kind = "free" if before == "undefined" else "agree" if before == after else "differ"
        kinds[kind].append((a, b))
    alt = f"{len(kinds['agree'])} pairs agree, and {len(kinds['differ'])} negative pairs differ."
    chart = Chart("Patch B at x = 50", x="a", y="b", alt=alt)
    chart.cells(kinds["agree"], "agree", "green")
    chart.cells(kinds["differ"], "only the rewrite is undefined", "red")
    return chart.cells(kinds["free"], "the original is undefined", "grey")


@widget(shift=Slider(12, 20, start=16))
def explore_multiplier(shift: int) -> list[object]:
    factor, scale, limit, top = multiplier(7, shift), 2**shift, 2**16, 3
    wrong = [x for x in range(limit) if x * factor // scale != x // 7]
    slope = 7 * factor / scale - 1  # Sevenths of overshoot for each unit of x.
    end = min(limit, top / slope)
    found = f"wrong for {len(wrong):,} of the {limit:,} sizes, first at {wrong[0]}" if wrong else ""
    caption = f"`(x * {factor}) floordiv {scale}` is {found or f'right for all {limit:,} sizes'}."
    chart = Chart(
        f"How far x * {factor} / {scale} overshoots x / 7",
        x="x",
        y="overshoot",
        alt=caption.replace("`", ""),
        x_range=(0, limit),
        y_range=(0, top),
        x_ticks={x: str(x) for x in range(0, limit, 20_000)},
        y_ticks={n: f"{n}/7" if n else "0" for n in range(top + 1)},
    )
    chart.arrows([((0, 0), (end, end * slope))], "overshoot", "orange")
    chart.guide(y=1, label="enough to change a quotient")
    if wrong:
        chart.points([(wrong[0], wrong[0] * slope)], "first wrong answer", "red")
    return [chart, caption]


def sevenths() -> Chart:
    """Where `x / 7` lies between two whole numbers, and how little may be added to it."""
    alt = "20/7 lies one seventh under 3, so adding a seventh changes its quotient from 2 to 3."
    ticks: dict[float, str] = {x: f"{x}/7" if x % 7 else str(x // 7) for x in range(14, 22)}
    chart = Chart(
        "Sevenths on the number line", x="x / 7", y=None, alt=alt, x_ticks=ticks, height=50
    )
    chart.points([(x, 0) for x in range(14, 21)], "rounds down to 2")
    chart.points([(21, 0)], "rounds down to 3", "green")
    return chart.arrows([((20, 0), (21, 0))], "an overshoot of 1/7", "red")


def peeled_work(lb: int) -> Chart:
    """How many elements each version of patch E's loop works on, as `ub` varies."""
    before, after = [], []
    for ub in range(lb - 8, lb + 9):
        old, new = cast(list[list[tuple[int, int]]], PATCHES["E"].at(lb=lb, ub=ub))
        before.append((ub, sum(size for _, size in old)))
        after.append((ub, sum(size for _, size in new)))
    differ = places_apart(before, after)
    alt = f"The two differ where ub is one of {differ}."
    chart = Chart(f"Patch E: the work done when lb = {lb}", x="ub", y="elements", alt=alt)
    return (
        chart.points(after, "peeled", "orange").points(before, "original").guide(x=lb, label="lb")
    )


def watch_shrinking(trail: Sequence[Expr]) -> Widget:
    """A slider through the rounds in which one expression shrinks."""
    slider = Slider(0, len(trail) - 1, start=0, label="round")
    return widget(done=slider)(partial(_round, trail))


def _round(trail: Sequence[Expr], done: int) -> list[object]:
    """One expression of a trail as a tree, with the part that the next round cuts away."""
    expr, is_last = trail[done], done == len(trail) - 1
    cut = [False] * expr.size if is_last else _cut(expr, trail[done + 1])
    marks: list[Mark] = [("✗", "red") if goes else ("", "blue") for goes in cut]
    fate = "Nothing smaller fails." if is_last else f"The {sum(cut)} marked ✗ go next."
    story = f"`{expr}` has {len(cut)} nodes. {fate}"
    title = f"After {done} of {len(trail) - 1} rounds"
    return [tree(title, lay_out(expr), marks, story.replace("`", "")), story]


def _cut(before: Expr, after: Expr | None) -> list[bool]:
    """For each node, operands first: is it gone once one operator gives way to an operand?"""
    if after is None or after == before:
        return [after is None] * before.size
    kept: list[Expr | None] = list(after.children)
    if gives_way := after in before.children:
        place = before.children.index(after)
        kept = [after if n == place else None for n in range(len(before.children))]
    pairs = zip(before.children, kept, strict=True)
    return [goes for pair in pairs for goes in _cut(*pair)] + [gives_way]
