"""Hoist out of each `scf.for` the ops that give the same on every trip."""

import affine_lessons as al


@al.pattern("scf.for", repeat=True)  # What leaves an inner loop may then leave the outer one.
def hoist(loop, at):
    moved = {}  # For each result that has left the loop, its copy outside.
    for op in loop.body:
        is_invariant = all(value in moved or not loop.defines(value) for value in op.operands)
        # The loop may make no trip. A division that it would never have reached must stay in it.
        if is_invariant and at.is_safe(op):
            copy = at.copy(op, replacing=moved)
            moved.update(zip(op.results, copy.results, strict=True))
    if not moved:
        return None
    return at.copy(loop, body=lambda *values: at.inline(loop, *values, replacing=moved))
