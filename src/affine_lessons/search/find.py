"""Finds the proof of a statement: by the normal form if that is enough, or else by exploring."""

from __future__ import annotations

from contextlib import suppress

from affine_lessons.ir.errors import Undefined
from affine_lessons.proof import kernel
from affine_lessons.proof.kernel import And, Formula, Theorem
from affine_lessons.proof.poly import Atom, Poly, TooLarge
from affine_lessons.proof.statement import Statement, inequalities
from affine_lessons.search.algebra import Known
from affine_lessons.search.explore import each_part, explore, lemma, start
from affine_lessons.search.matching import used
from affine_lessons.search.normal_form import traced
from affine_lessons.search.verify import shipped

WORK = 2_000_000


def find(statement: Statement, work: int = WORK) -> Theorem | None:
    """The statement as a theorem of the kernel, if a proof is found."""
    found = None
    with suppress(TooLarge, Undefined):
        found = _by_normal_form(statement, start(statement, work))
    found = found or explore(statement, work)
    return found if found and statement.is_proved_by(found) else None


def _by_normal_form(statement: Statement, known: Known) -> Theorem | None:
    """Use, one by one, the theorems that the normal form says it uses."""
    gaps = inequalities(And(statement.goal.parts[len(statement.obligations) :]))
    signs = [gap + 1 for gap in statement.signs if all(a.order[0] == 1 for a in gap.atoms())]
    forms, trace = traced([*gaps, *statement.obligations], signs)
    if any(form.number is None for form in forms[: len(gaps)]):
        return None
    plain = known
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
        if not isinstance(found := used(plain, named.theorem, values, show), Theorem):
            return None
        equations.append(kernel.noted(kernel.parts(found)[-1], use))
    known = plain.plus(*equations)
    return each_part(statement.goal, lambda part: lemma(known, part))
