"""Min folding: drop each result of a min or max that provably never wins.

These patterns use only what the manual's page on patterns describes, so they can serve as a model.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import reduce

from affine_lessons.expr import Assume, Claim, Const, Expr, assignments
from affine_lessons.mlir import Module
from affine_lessons.passes.rewriting import Answer, Operation, Site, pattern, run_pass
from affine_lessons.progress import met_limit
from affine_lessons.simplifier import Declined, Result

MOST_RIVALS = 12  # A result is compared with this many of the others.
MOST_TOLD = 3  # Results that a refusal speaks of.


def fold_min(program: Module, *, assume: Assume = None) -> Result[Module]:
    """Fold each min and max as far as loops, branches and definitions allow.

    That covers `affine.min/max`, the bounds of affine loops, and the signed min and max of two
    `index` values.
    """
    return run_pass("fold-min", [fold_map, fold_pair, fold_bounds], program, assume)


@pattern("affine.min", "affine.max", name="fold-min")
def fold_map(op: Operation, at: Site) -> Answer:
    kind = op.name.removeprefix("affine.")
    kept = winners(kind, op.exprs, at)
    if len(kept) == 1:
        number = at.number(kept[0])
        return kept[0] if number is None or not Const(number).is_writable else number
    return at.edit([kept]) if kept != op.exprs else Declined(why_kept(kind, kept, at))


@pattern("arith.minsi", "index.mins", "arith.maxsi", "index.maxs", name="fold-min")
def fold_pair(op: Operation, at: Site) -> Answer:
    """Such an op more often holds data than a tile size, so a refusal would only be noise."""
    if op.result.type != "index":
        return None
    kept = winners("min" if "min" in op.name else "max", op.operands, at)
    return kept[0] if len(kept) == 1 else None


@pattern("affine.for", "affine.parallel", name="fold-min")
def fold_bounds(loop: Operation, at: Site) -> Answer:
    """The first half of the maps are lower bounds, and each of those is a max."""
    if len(loop.exprs) == len(loop.maps):
        return None
    half = len(loop.maps) // 2
    bounds = list(zip(["max"] * half + ["min"] * half, loop.maps, strict=True))
    kept = [winners(kind, results, at) for kind, results in bounds]
    if kept != loop.maps:
        return at.edit(kept)
    reasons = [why_kept(kind, results, at) for kind, results in bounds if len(results) > 1]
    return Declined(". And ".join(reasons)) if reasons else None


def winners(kind: str, results: Sequence[Expr], at: Site) -> list[Expr]:
    """The results that may win. One that is listed twice counts once."""
    kept = list(dict.fromkeys(results))
    # Of two results that always tie, the one that is tried first goes. So try the dearest first.
    for result in sorted(kept, key=price)[::-1]:
        if rivals := rivals_of(result, kept):
            saying = f"{result} never beats {' or '.join(map(str, rivals))}"
            if at.proves(never_wins(kind, result, rivals), saying=saying):
                kept.remove(result)
    return kept


def never_wins(kind: str, result: Expr, rivals: Sequence[Expr]) -> Claim:
    """Some rival is at least as good. It need not be the same one on every trip."""
    ties = [result >= rival if kind == "min" else result <= rival for rival in rivals]
    return reduce(operator.or_, ties)


def rivals_of(result: Expr, results: Sequence[Expr]) -> list[Expr]:
    rivals = sorted((each for each in results if each is not result), key=price)
    if len(rivals) > MOST_RIVALS:
        met_limit("the results that one result of a min is compared with")
    return rivals[:MOST_RIVALS]


def price(result: Expr) -> tuple[int, bool]:
    return result.cost, not isinstance(result, Const)


def why_kept(kind: str, results: Sequence[Expr], at: Site) -> str:
    reasons = []
    for result in results[:MOST_TOLD]:
        if values := at.counterexample(never_wins(kind, result, rivals_of(result, results))):
            reasons.append(f"nothing known stops {result} from winning at {assignments(values)}")
        else:
            reasons.append(f"could not prove that {result} never wins")
    return f"no one result is always the {kind}: {'; '.join(reasons)}"
