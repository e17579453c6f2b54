"""Swap each `affine.for` with the one that is its whole body, where that is legal."""

import affine_lessons as al


@al.pattern("affine.for")
def interchange(outer, at):
    if [op.name for op in outer.body] != ["affine.for"]:
        return None
    (inner,) = outer.body
    if any(outer.defines(value) for value in inner.operands):
        return al.Declined("the inner loop's bounds depend on the outer loop")
    # The inner bounds are about to be worked out even where the outer loop makes no trip.
    # So is the last step of its counter, which may go up to step - 1 past the upper bound.
    if at.may_fail(inner.lower) or at.may_fail(inner.upper + (inner.step - 1)):
        return al.Declined("the inner loop's bounds may be poison, overflow, or divide by zero")
    legality = at.dependence(outer).can_swap(at.dependence(inner))
    if not legality:
        return al.Declined(legality.reason)

    def new_body(j):
        at.copy(outer, body=lambda i: at.inline(inner, j, replacing={outer.counter: i}))

    return at.copy(inner, body=new_body)
