"""Has the kernel redo a proof that the passes' prover found, move by move."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from affine_lessons import kernel
from affine_lessons.kernel import FALSE, And, Formula, Invalid, Or, Poly, Theorem, negation
from affine_lessons.prover.derivations import OPPOSITE, Proof, Split, ancestry
from affine_lessons.prover.facts import Clause, Fact


def replay(proof: Proof) -> Theorem:
    """What the proof set out to show, given its premises. Raises `Invalid` at a wrong move."""
    absurd = redone(proof, {})
    goals = [negation(fact.poly) for fact in premises(proof) if fact.why == OPPOSITE]
    return kernel.suppose(goals[0] if goals else FALSE, absurd)


def require_absurd(proof: Proof, clauses: Sequence[Clause]) -> None:
    """Raises `Invalid` unless the kernel gets a contradiction from just these clauses."""
    absurd = kernel.suppose(FALSE, redone(proof, {}))
    if not absurd.given <= set(map(_formula, clauses)):
        raise Invalid("the proof rests on something that was not given")


def premises(proof: Proof) -> list[Fact]:
    if isinstance(proof, Split):
        return [fact for branch in proof.branches for fact in premises(branch)]
    return [fact for fact in ancestry(proof) if not fact.parents]


def redone(proof: Proof, shown: Mapping[Formula, Theorem]) -> Theorem:
    """That the premises are absurd. Those that are not among the `shown` are assumed."""
    if isinstance(proof, Split):
        choice = _formula(proof.cases)
        assert isinstance(choice, Or)
        branches = []
        for option, branch in zip(choice.parts, proof.branches, strict=False):
            own = {part.claim: part for part in kernel.parts(kernel.assume(option))}
            branches.append(kernel.suppose(FALSE, redone(branch, {**shown, **own})))
        return kernel.cases(shown.get(choice) or kernel.assume(choice), branches)
    done: dict[int, Theorem] = {}
    for fact in ancestry(proof):
        known = None if fact.parents else shown.get(fact.poly)
        done[id(fact)] = known or _move(fact, [done[id(parent)] for parent in fact.parents])
        if done[id(fact)].claim != fact.poly:
            raise Invalid(f"{fact} is not what its move gives")
    return done[id(proof)]


def _formula(clause: Clause) -> Formula:
    if isinstance(clause, Fact):
        return clause.poly
    return Or(tuple(And(tuple(map(_formula, option))) for option in clause.options))


def _move(fact: Fact, parents: list[Theorem]) -> Theorem:
    if not parents and fact.by:  # One of the two bounds on a remainder.
        atom, side = fact.by[0], int(fact.by[1])
        sign = kernel.add([], atom.q.number - 1) if atom.q.number else kernel.assume(atom.q - 1)
        return kernel.parts(kernel.divide(atom.p, sign))[side]
    if not parents:
        return kernel.assume(fact.poly)
    if fact.why == "add":
        return kernel.add(list(zip(fact.by, parents, strict=True)))
    if fact.why == "round":
        return kernel.noted(kernel.round_down(parents[0], fact.by[0]), "round")
    if fact.why == "cut":
        return kernel.noted(_cut(parents[0], fact.poly, fact.by[0]), "cut")
    return kernel.noted(kernel.multiply(*parents), "multiply")


def _cut(parent: Theorem, goal: Poly, q: Poly) -> Theorem:
    """q*A >= 1 gives q*A >= q. If q <= 0, that is less. If not, then A >= 1."""
    assert isinstance(parent.claim, Poly)
    a, slack = (goal + q).divide(q)[0], (goal + q - parent.claim).constant
    sign = kernel.add([(1, kernel.assume(q - 1))], 1)
    absurd = kernel.add([(1, parent), (1, kernel.multiply(sign, kernel.assume(-a)))])
    positive = kernel.multiply(sign, kernel.noted(kernel.suppose(a - 1, absurd), "cancel"))
    other = kernel.add([(1, parent), (1, kernel.assume(-q))], slack)
    return kernel.cases(kernel.split(q - 1), [positive, other])
