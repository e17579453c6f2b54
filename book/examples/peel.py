"""Peel the last trip off each innermost `scf.for`. Only it can fall short of a whole step."""

import affine_lessons as al


@al.pattern("scf.for")
def peel(loop, at):
    if loop.walk("scf.for"):
        return None
    lower, upper, step = loop.lower, loop.upper, loop.step
    if at.proves(upper <= lower + step):
        return al.Declined("it makes at most one trip")

    # The last trip is the last whole step that stays below the upper bound. If the loop is empty,
    # `split` must be the lower bound, or the first of the two loops would gain trips.
    kind, one = step.type, at.value(1, step.type)
    is_empty = at.op(f"arith.cmpi sle, {upper}, {lower} : {kind}")
    below = at.op(f"arith.subi {upper}, {one} : {kind}")
    top = at.op(f"arith.select {is_empty}, {lower}, {below} : {kind}")
    # The distance may be too large for a signed number, so the remainder is an unsigned one.
    distance = at.op(f"arith.subi {top}, {lower} : {kind}")
    past_last = at.op(f"arith.remui {distance}, {step} : {kind}")
    split = at.op(f"arith.subi {top}, {past_last} : {kind}")

    most = at.copy(loop, upper=split)
    return at.copy(loop, lower=split, initial=most.results)
