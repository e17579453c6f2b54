"""Finds how many of each inequality add up to something false, by the simplex method.

The passes' prover could do this too. But a written proof may have hundreds of rows, and there
elimination blows up.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from affine_lessons.kernel import Monomial, Poly
from affine_lessons.prover import Budget

CONSTANT = -1


def multipliers(rows: Sequence[Poly], budget: Budget) -> dict[int, int] | None:
    """Positive numbers, by row, for which the rows add up to a negative constant.

    Row i is kept as the equation `row - s_i == 0`, with `s_i >= 0`. Columns from 0 up are the
    `s_i`; those below `CONSTANT` are monomials, which may have either sign. With all else at 0,
    a row with a negative constant is violated. Either some column can mend it, or none can, and
    then that row is the sum that we want. Taking the lowest numbers first rules out cycles.
    """
    columns: dict[Monomial, int] = {(): CONSTANT}
    table = {
        at: {columns.setdefault(m, -1 - len(columns)): c for m, c in rows[at].terms.items()}
        | {at: -1}
        for at in _useful(rows)
    }
    budget.spend(len(rows))
    while violated := [at for at, row in table.items() if row.get(CONSTANT, 0) < 0]:
        row = table.pop(min(violated))
        menders = [k for k, c in row.items() if k < CONSTANT or (k >= 0 and c > 0)]
        if not menders:
            return {at: -c for at, c in row.items() if at >= 0}
        pivot = min(menders)
        if row[pivot] > 0:
            row = {k: -c for k, c in row.items()}
        for at, other in table.items():
            if pivot in other:
                budget.spend(1 + (len(row) + len(other)) // 12)
                table[at] = _sum(other, -row[pivot], row, other[pivot])
        if pivot >= 0:
            table[pivot] = row
    return None


def _sum(a: dict[int, int], m: int, b: dict[int, int], n: int) -> dict[int, int]:
    """`m*a + n*b`, in lowest terms."""
    total = {k: c * m for k, c in a.items()}
    for k, c in b.items():
        total[k] = total.get(k, 0) + c * n
    common = math.gcd(*total.values())
    return {k: c // common for k, c in total.items() if c}


def _useful(rows: Sequence[Poly]) -> list[int]:
    """A row is of no use if it has a term that no other row can cancel."""
    signs = {at: {(m, c < 0) for m, c in row.terms.items() if m} for at, row in enumerate(rows)}
    while True:
        present = set().union(*signs.values())
        lonely = {(m, sign) for m, sign in present if (m, not sign) not in present}
        if not lonely:
            return list(signs)
        signs = {at: own for at, own in signs.items() if own.isdisjoint(lonely)}
