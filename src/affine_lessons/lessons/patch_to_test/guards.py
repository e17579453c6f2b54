"""The exercises in which the reader of lesson 8 extracts the rule, breaks it and mends it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import product

from affine_lessons.course import Exercise, Wrong, answers, require
from affine_lessons.expr import assignments, evaluate, variables
from affine_lessons.judge import check
from affine_lessons.lessons.patch_to_test.pattern import (
    AFTER,
    BEFORE,
    FILLS,
    MENDED,
    NAMES,
    SUBMITTED,
)
from affine_lessons.simplifier import rule


def _constants() -> Iterator[dict[str, int]]:
    """Typical ones first."""
    sizes, offsets = [4, 8, 3, 1, 0, -4], [1, 0, 2, 3, 4, 5, 7, 8, 99, -1, -4, -5, -99]
    for each in product(sizes, offsets, [16, 4, 18, 24, 2, 1, 0, -16]):
        yield dict(zip(NAMES, each, strict=True))


def _sides(x: int, size: int, offset: int, block: int) -> tuple[int, int]:
    return (x * size + offset) // block, x // (block // size)


def _judge_sides(answer: object) -> str:
    if not isinstance(answer, Mapping) or set(answer) != {"before", "after"}:
        raise Wrong('Give a dict with the text of an expression for "before" and for "after".')
    advice = {
        "before": "Start at `op`, and follow each `getDefiningOp` inwards.",
        "after": "Write just what is built, whatever the guard says: look at what "
        "`replaceOpWithNewOp` is given, and how `count` is made.",
    }
    for at, side in enumerate(advice):
        require(
            "/" not in str(answer[side]).replace("//", ""),
            "Write `floordiv`: an expression has no `/`. C++'s `/` truncates, but this one sees "
            "only positive numbers, where the two agree.",
        )
        found = answers.expression(answer[side], writable=False)
        names = {each.name for each in variables(found)}
        require(names <= {"x", *NAMES}, f"Use only x, size, offset and block. {advice[side]}")
        for x, size, offset, block in product([7, -5, 30], [4, 3], [1, 9, -2], [12, 24, 5]):
            point = {"x": x, "size": size, "offset": offset, "block": block}
            yours = evaluate(found, **{name: point[name] for name in names})
            require(
                yours == _sides(**point)[at],
                f"Your `{side}` reads as `{found}`. At {assignments(point)} that is {yours}, and "
                f"the C++ has {_sides(**point)[at]}. {advice[side]}",
            )
    return "Both sides agree with the C++ on each input that was tried."


sides = Exercise(
    "sides",
    title="Extract the rule",
    judge=_judge_sides,
    hints=[
        "`op` is a `floordiv`. Its left operand is `add`, and the left operand of that is `mul`.",
        "The new op divides `x` by `count`. Write `count` in terms of `block` and `size`.",
    ],
    solution=f'sides = {{"before": "{BEFORE}", "after": "{AFTER}"}}',
)


def _judge_guard(answer: object) -> str:
    yours, real = answers.condition(answer, NAMES), answers.condition(SUBMITTED, NAMES)
    for at in _constants():
        require(
            yours(at) or not real(at),
            f"At {assignments(at)} the C++ fires, and your guard does not hold. Write what the "
            "code does, even if you would have done otherwise. "
            "Each `if` says when it does not fire.",
        )
        require(
            real(at) or not yours(at),
            f"At {assignments(at)} your guard holds, but the C++ declines. Which `if` stops it?",
        )
    return "It holds just where the C++ fires, of all the constants that were tried."


extracting = Exercise(
    "guard",
    title="Extract the guard",
    judge=_judge_guard,
    hints=[
        "The pattern fires if it gets past both `if`s, so turn each of their tests round.",
        "The opposite of `a <= 0 || b != 0` is `a > 0 and b == 0`.",
    ],
    solution=f'guard = "{SUBMITTED}"',
)


def _judge_counterexample(answer: object) -> str:
    shape = "Give a dict with a whole number for each of: x, size, offset, block."
    point = answers.point(answer, ["x", *NAMES], shape)
    reason = "the byte is too far away"
    if not answers.condition(FILLS, NAMES)(point):
        reason = "records do not fill a block"
    require(
        answers.condition(SUBMITTED, NAMES)(point),
        f'The pattern declines those constants, and says "{reason}".',
    )
    before, after = _sides(**point)
    advice = "Another `x` does break it." if point["offset"] < 0 else "Try other constants."
    require(before != after, f"The pattern fires, but both sides give {before} there. {advice}")
    return f"The original gives {before}, and the rewrite gives {after}."


breaking = Exercise(
    "counterexample",
    title="Judge the pattern",
    judge=_judge_counterexample,
    hints=[
        "The first item of your checklist. Which constant does the guard bound on one side only?",
        "Take the byte just before a record, and a record that starts a block.",
    ],
    solution='counterexample = {"x": 4, "size": 4, "offset": -1, "block": 16}',
    why="The byte is in an earlier record, and so it may be in an earlier block.",
)


def require_mended(guard: object) -> object:
    """The verdict on a guard that is sound, and that gives up none of the right folds."""
    yours, ours = answers.condition(guard, NAMES), answers.condition(MENDED, NAMES)
    fills = answers.condition(FILLS, NAMES)
    # `arith` may divide by a negative number. A rule may not, so `check` would never try one.
    for at in filter(lambda at: at["block"] and yours(at), _constants()):
        lets_in = f"The guard lets in {assignments(at)}."
        if not fills(at):
            lets_in += " The C++ declines that, so keep its tests too."
        require(at["size"] and at["block"] // at["size"], f"{lets_in} That divides by zero.")
        for x in sorted(range(-24, 25), key=abs):
            before, after = _sides(x, **at)
            require(before == after, f"{lets_in} At x = {x}, that turns {before} into {after}.")
    verdict = check(rule("the fold", before=BEFORE, after=AFTER, guard=answers.text(guard)))
    require(verdict.status == "proved", "With that guard, the rule is not proved.", verdict)
    for at in filter(ours, _constants()):
        require(yours(at), f"That is sound, but it gives up a right fold, at {assignments(at)}.")
    return verdict


mending = Exercise(
    "mended_guard",
    title="Mend the guard",
    judge=require_mended,
    hints=["Keep all of the old guard. The byte must also not lie before its record."],
    solution=f'mended_guard = "{MENDED}"',
)
