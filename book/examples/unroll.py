"""Unroll each innermost `scf.for` by two."""

import affine_lessons as al


@al.pattern("scf.for")
def unroll(loop, at):
    """One loop makes the trips in pairs, and a second makes those that are left over."""
    if loop.walk("scf.for"):
        return None
    lower, upper, step = loop.lower, loop.upper, loop.step
    if step.type != "index":
        return al.Declined(f"twice the step may not fit {step.type}")

    # An empty loop has upper <= lower, and must stay empty. So measure up to the larger bound.
    # That distance may be too large for a signed number, so the remainder is an unsigned one.
    top = at.op(f"arith.maxsi {lower}, {upper} : index")
    distance = at.op(f"arith.subi {top}, {lower} : index")
    largest = 2 ** (at.index_bits - 2) - 1  # Twice a larger step would not fit an index.
    if at.proves(step <= largest):
        twice = at.op(f"arith.addi {step}, {step} : index")
        left_over = at.op(f"arith.remui {distance}, {twice} : index")
    else:  # If the step turns out to be too large, leave every trip to the second loop.
        capped = at.op(f"arith.minsi {step}, {at.value(largest)} : index")
        twice = at.op(f"arith.addi {capped}, {capped} : index")
        fits = at.op(f"arith.cmpi eq, {capped}, {step} : index")
        rest = at.op(f"arith.remui {distance}, {twice} : index")
        left_over = at.op(f"arith.select {fits}, {rest}, {distance} : index")
    split = at.op(f"arith.subi {top}, {left_over} : index")

    def two_trips(i, *carried):
        carried = at.inline(loop, i, *carried)
        return at.inline(loop, at.op(f"arith.addi {i}, {step} : index"), *carried)

    pairs = at.copy(loop, upper=split, step=twice, body=two_trips)
    return at.copy(loop, lower=split, initial=pairs.results)
