"""A model of MLIR 22's `--scf-for-loop-range-folding`, for products. It is unsound."""

from __future__ import annotations

from affine_lessons.passes.rewriting import Answer, Operation, Site, pattern


@pattern("scf.for")
def fold_range(loop: Operation, at: Site) -> Answer:
    """If the counter's one use is to be multiplied by `k`, count in multiples of `k` instead."""
    users = [op for op in loop.walk() for each in op.operands if each is loop.counter]
    if len(users) != 1 or users[0].name != "arith.muli":
        return None
    (k,) = [each for each in users[0].operands if each is not loop.counter]
    if loop.defines(k) or users[0] not in loop.body:
        return None
    lower, upper, step = (
        at.op(f"arith.muli {each}, {k} : {k.type}") for each in (loop.lower, loop.upper, loop.step)
    )
    return at.copy(
        loop,
        lower=lower,
        upper=upper,
        step=step,
        body=lambda i, *carried: at.inline(loop, i, *carried, replacing={users[0].result: i}),
    )
