"""`verify`, the shipped theorems, and whether a proof settles an exercise."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib import resources

from affine_lessons import kernel
from affine_lessons.expr import Error, Source, require_type, source_of
from affine_lessons.kernel import And, Or, Statement, formula, guarded
from affine_lessons.proofs import moves
from affine_lessons.proofs.algebra import Known, prove
from affine_lessons.proofs.checking import WORK, Checker
from affine_lessons.proofs.feedback import Checked
from affine_lessons.proofs.moves import Task
from affine_lessons.proofs.script import plain_name, read_scripts
from affine_lessons.prover import Budget


def verify(text: str, using: Iterable[Checked] = (), name: str = "<proof>") -> Checked:
    """Check a written proof. The answer is true only if it is proved, and says why if it is not.

    `using` are named proofs that this one may cite. `name` is what messages call the text.
    """
    source = source_of(text, name)
    using = list(using) if isinstance(using, Iterable) else [using]
    for proof in using:
        require_type(proof, Checked, "proofs that verify has checked, as using")
    done: list[Checked] = []
    try:
        for script in read_scripts(source):
            lemmas = {known: partial(shipped, known) for known in theorem_texts()}
            proved = [each for proof in (*using, *done) for each in (*proof.earlier, proof) if each]
            lemmas |= {each.name: partial(replace, each) for each in proved}
            proof = Checker(script, lemmas).run()
            if not proof and proof.lines and (signs := script.statement.unsure_signs):
                proof = Checker(script, lemmas, signs).run() or proof
            done.append(proof)
            if not done[-1]:
                break
    except Error as error:
        done.append(Checked("unreadable", str(error)))
    as_given = text if isinstance(text, str) else source.text
    return replace(done[-1], text=as_given, earlier=tuple(done[:-1]))


@cache
def theorem_texts() -> dict[str, str]:
    """The shipped theorems with their proofs, by name."""
    text = resources.files("affine_lessons.proofs").joinpath("theorems.txt").read_text("utf-8")
    return {
        part.split()[1]: part.strip() for part in text.split("\n\n") if part.startswith("theorem")
    }


@cache
def shipped(name: str) -> Checked:
    """A shipped theorem. It is checked like any other, when it is first used."""
    proof = verify(theorem_texts()[name])
    assert proof, proof
    return replace(proof, uses=proof.uses | {name})


@dataclass(frozen=True)
class Settled:
    """True if a proof settles a statement. If it does not, `reason` tells the student why."""

    reason: str = ""

    def __bool__(self) -> bool:
        return not self.reason


def settles(
    proof: object, statement: str, forbid: Iterable[str] | str = (), allow: Iterable[str] = ()
) -> Settled:
    """Does this proof, or its text, prove these `given` and `claim` lines?

    `forbid` names shipped theorems that it may not rest on, or is "all"; `allow` makes exceptions.
    """
    wanted = read_scripts(Source("<statement>", statement))[-1].statement
    proof = verify(proof) if isinstance(proof, str) else proof
    if not isinstance(proof, Checked):
        return Settled("This is no proof. Write one in a `%%proof` cell.")
    if not proof or not proof.statement or not proof.statement.is_proved_by(proof.theorem):
        return Settled(proof.message or "This is not proved.")
    names = theorem_texts() if forbid == "all" else [forbid] if isinstance(forbid, str) else forbid
    banned = set(map(plain_name, names)) - set(map(plain_name, allow))
    reasons = [_mismatch(each, wanted, banned) for each in (proof, *proof.earlier)]
    return Settled(reasons[0] if all(reasons) else "")


def _mismatch(proof: Checked, wanted: Statement, banned: set[str]) -> str:
    assert proof.statement
    if used := sorted(proof.uses & banned):
        return f"It rests on the theorem `{used[0]}`, which this task asks you to do without."
    have = {part for claim in proof.statement.claims for part in _pieces(formula(claim))}
    for claim in wanted.claims:
        if not have.issuperset(_pieces(formula(claim))):
            return f"It proves something else. The claim must be `{claim}`."
    known = Known(Budget(WORK)).plus(*map(kernel.assume, wanted.hypotheses))
    for given in proof.statement.givens:
        if not moves.cases(known, Task(guarded(given))):
            return f"It is given `{given}`, which the task does not give."
    for gap in proof.statement.hypotheses:
        if not (isinstance(gap, And | Or) or moves.positive(known, gap + 1) or prove(known, gap)):
            return f"It takes `{gap + 1}` to be positive, which the task does not give."
    shown = {*proof.statement.hypotheses, *proof.statement.obligations}
    if any(gap not in shown and not moves.positive(known, gap + 1) for gap in wanted.obligations):
        return "It does not show that the divisors on the claim's right are positive."
    return ""


def _pieces(found: kernel.Formula) -> list[object]:
    """The inequalities and choices that a formula joins with `and`, whatever their order."""
    if isinstance(found, And):
        return [piece for part in found.parts for piece in _pieces(part)]
    if isinstance(found, Or):
        return [frozenset(frozenset(_pieces(part)) for part in found.parts)]
    return [found]
