"""`verify`, the shipped theorems, and whether a proof settles an exercise."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from affine_lessons import kernel
from affine_lessons.expr import Error, Source, require_type, source_of
from affine_lessons.kernel import And, Or, Statement, TooLarge, formula, guarded, value
from affine_lessons.proofs import moves
from affine_lessons.proofs.algebra import Known, prove
from affine_lessons.proofs.checking import WORK, Checker
from affine_lessons.proofs.feedback import Checked, is_vacuous
from affine_lessons.proofs.lines import Script
from affine_lessons.proofs.loops import check_loop
from affine_lessons.proofs.moves import Task
from affine_lessons.proofs.reach import Demands
from affine_lessons.proofs.script import plain_name, read_scripts
from affine_lessons.prover import Budget

_NO_DEMANDS = Demands()


def verify(
    text: str, using: Iterable[Checked] = (), name: str = "<proof>", demands: Demands = _NO_DEMANDS
) -> Checked:
    """Check a written proof. The answer is true only if it is proved, and says why if it is not.

    `using` are named proofs that this one may cite. `name` is what messages call the text.
    """
    source = source_of(text, name)
    require_type(demands, Demands, "an exercise's Demands")
    using = list(using) if isinstance(using, Iterable) else [using]
    for proof in using:
        require_type(proof, Checked, "proofs that verify has checked, as using")
    done: list[Checked] = []
    try:
        for script in read_scripts(source):
            lemmas = {known: partial(shipped, known) for known in theorem_texts()}
            proved = [each for proof in (*using, *done) for each in (*proof.earlier, proof) if each]
            lemmas |= {each.name: partial(replace, each) for each in proved}
            check = partial(_checked, lemmas, demands)
            done.append(_about_loop(script, check) if script.loop else check(script))
            if not done[-1]:
                break
    except Error as error:
        done.append(Checked("unreadable", str(error)))
    as_given = text if isinstance(text, str) else source.text
    return replace(done[-1], text=as_given, earlier=tuple(done[:-1]))


def _checked(
    lemmas: Mapping[str, Callable[[], Checked]], demands: Demands, script: Script
) -> Checked:
    proof = Checker(script, lemmas, demands).run()
    if not proof and proof.lines and (signs := script.statement.unsure_signs):
        return Checker(script, lemmas, demands, signs).run() or proof
    return proof


def _about_loop(script: Script, check: Callable[[Script], Checked]) -> Checked:
    """Givens that contradict each other are refused, as in any proof."""
    givens = Statement(script.givens, [])
    try:
        if is_vacuous(givens, Known(Budget(WORK)).plus(*map(kernel.assume, givens.hypotheses))):
            return Checked("refused", "The givens contradict each other.", loop=script)
        return check_loop(script, check)
    except TooLarge:
        return Checked("refused", "This is too large to check.", loop=script)


@cache
def theorem_texts() -> dict[str, str]:
    """The shipped theorems with their proofs, by name."""
    text = Path(__file__).with_name("theorems.txt").read_text("utf-8")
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
    wanted = read_scripts(Source("<statement>", statement))[-1]
    proof = verify(proof) if isinstance(proof, str) else proof
    if not isinstance(proof, Checked):
        return Settled("This is no proof. Write one in a `%%proof` cell.")
    if not proof or not proof.statement or not proof.statement.is_proved_by(proof.theorem):
        return Settled(proof.message or "This is not proved.")
    names = theorem_texts() if forbid == "all" else [forbid] if isinstance(forbid, str) else forbid
    banned = set(map(plain_name, names)) - set(map(plain_name, allow))
    reasons = [_mismatch(each, wanted, banned) for each in (proof, *proof.earlier)]
    return Settled(reasons[0] if all(reasons) else "")


def _mismatch(proof: Checked, task: Script, banned: set[str]) -> str:
    assert proof.statement
    if _meaning(proof.loop) != _meaning(task):
        return (
            f"It must be about this loop: `{task.loop.text}`."
            if task.loop
            else "The task has no loop."
        )
    proof, wanted = replace(proof, statement=(proof.loop or proof).statement), task.statement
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


def _meaning(script: Script | None) -> object:
    if not script or not (loop := script.loop):
        return None
    return formula(loop.test), [
        {name: value(x) for name, x in each.items()} for each in (loop.start, loop.step)
    ]


def _pieces(found: kernel.Formula) -> list[object]:
    """The inequalities and choices that a formula joins with `and`, whatever their order."""
    if isinstance(found, And):
        return [piece for part in found.parts for piece in _pieces(part)]
    if isinstance(found, Or):
        return [frozenset(frozenset(_pieces(part)) for part in found.parts)]
    return [found]
