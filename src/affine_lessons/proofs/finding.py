"""Finds the proof of a statement: by the normal form if that is enough, or else by exploring."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from affine_lessons import kernel
from affine_lessons.expr import Undefined
from affine_lessons.kernel import (
    And,
    Atom,
    Formula,
    Poly,
    Statement,
    Theorem,
    TooLarge,
    inequalities,
    zero,
)
from affine_lessons.proofs.algebra import Known, each_part
from affine_lessons.proofs.explore import explore, lemma, solve, start
from affine_lessons.proofs.matching import used
from affine_lessons.proofs.verification import shipped
from affine_lessons.prover import Use, runs, traced

WORK = 2_000_000
SHORT = 50  # Claims that cost less than this are explored as they are written.


def find(statement: Statement, work: int = WORK) -> Theorem | None:
    """The statement as a theorem of the kernel, if a proof is found."""
    found = _by_normal_form(statement, work, explores=False)
    # Exploring what is written gives the proof that reads best, but only while it is short.
    methods: list[Callable[[Statement, int], Theorem | None]] = [
        explore,
        partial(_by_normal_form, explores=True),
    ]
    is_short = sum(claim.cost for claim in statement.claims) < SHORT
    for method in methods if is_short else reversed(methods):
        found = found or method(statement, work)
    return found if found and statement.is_proved_by(found) else None


def _by_normal_form(statement: Statement, work: int, explores: bool) -> Theorem | None:
    """Bring the claims to normal form. If that leaves something to show, perhaps explore it."""
    with suppress(TooLarge, Undefined):
        gaps = inequalities(And(statement.goal.parts[len(statement.obligations) :]))
        signs = [gap + 1 for gap in statement.signs if all(a.order[0] == 1 for a in gap.atoms())]
        forms, trace = traced([*gaps, *statement.obligations], signs)
        left = [form for form in forms[: len(gaps)] if form.number is None]
        if explores != bool(left) or (left and not trace):
            return None
        plain = start(statement.hypotheses, work)
        shown = _equations(trace, plain)
        zeros = [run for form in left for run, _ in runs(form)]
        left = [sum((run * -scale for run, scale in runs(form)), form) for form in left]
        goals: list[Formula] = [*map(zero, zeros), *left]
        for goal in dict.fromkeys(goals):
            if not (theorem := solve(plain, statement.hypotheses, And((goal,)))):
                return None
            shown.append(theorem)
        known = plain.plus(*shown)
        return each_part(statement.goal, lambda part: lemma(known, part))
    return None


def _equations(trace: Sequence[Use], plain: Known) -> list[Theorem]:
    """The theorems that the normal form says it uses, at the values at which it uses them."""
    equations: list[Theorem] = []
    shown: dict[Formula, Theorem | None] = {}

    def show(_: Known, needed: Formula) -> Theorem | None:
        if needed not in shown:
            shown[needed] = lemma(plain, needed) or lemma(plain.plus(*equations), needed)
        return shown[needed]

    for use in trace:
        named = shipped(use.theorem)
        assert named and named.statement and named.theorem
        values: dict[Atom, Poly] = {var: use.values[var.name] for var in named.statement.names}
        if isinstance(found := used(plain, named.theorem, values, show), Theorem):
            equations.append(kernel.noted(kernel.parts(found)[-1], use))
    return equations
