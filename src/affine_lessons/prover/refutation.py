"""Proves inequalities, by showing that their opposite contradicts the facts.

Elimination alone handles constant steps and divisors. Two more moves handle symbolic ones:
the cut, and multiplying facts. Work is bounded, and running out means "could not prove".
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from affine_lessons.expr import Condition, Error
from affine_lessons.kernel import Monomial, Poly, TooLarge, times
from affine_lessons.prover.derivations import OPPOSITE, Proof, Split, ancestry
from affine_lessons.prover.elimination import Budget, Contradiction, System
from affine_lessons.prover.facts import (
    MOST_CHOICES,
    Cases,
    Clause,
    Fact,
    Knowledge,
    assumed,
    facts_in,
)
from affine_lessons.prover.replay import require_absurd
from affine_lessons.prover.sampling import sample

WORK = 16_000
DEEPEST_SPLIT = 8


def prove(goal: Poly, knowledge: Knowledge, most_choices: int = MOST_CHOICES) -> Proof | None:
    """Show that `goal >= 0`."""
    opposite = Fact(-goal - 1, OPPOSITE)
    if goal.number is not None:
        return opposite if goal.number >= 0 else None
    clauses = knowledge.around([opposite], most_choices)
    return refute(clauses) if sample(clauses, knowledge.age) is None else None


def refute(clauses: Sequence[Clause]) -> Proof | None:
    """Show that no integers satisfy all the clauses. The kernel checks what the search finds."""
    try:
        proof = _refute(clauses, Budget(WORK, "the prover's work"), DEEPEST_SPLIT)
        if proof:
            require_absurd(proof, clauses)
    except TooLarge:
        return None
    return proof


def _refute(clauses: Sequence[Clause], budget: Budget, splits: int) -> Proof | None:
    facts = [clause for clause in clauses if isinstance(clause, Fact)]
    choices = [clause for clause in clauses if isinstance(clause, Cases)]
    try:
        _derive(System(facts, budget))
    except Contradiction as found:
        return found.fact
    if not choices or not splits:
        return None
    branches = []
    for option in choices[0].options:
        branch = _refute([*facts, *option, *choices[1:]], budget, splits - 1)
        if branch is None or not _rests_on(branch, option):
            return branch  # A proof that does not use this case covers the others too.
        branches.append(branch)
    return Split(choices[0], tuple(branches))


def _derive(system: System) -> None:
    """Draw conclusions until there is a contradiction, or nothing is left."""
    in_products = {atom for m in system.unknowns() if len(m) > 1 for atom in m}
    if in_products:
        _add_cuts(system, list(system.rows.values()))
        # Unknowns outside all products go first: they hide the rows that a cut can sharpen.
        while unknown := system.cheapest(in_products.isdisjoint):
            _add_cuts(system, system.eliminate(unknown)[1])
        _add_products(system)
    while unknown := system.cheapest():
        _add_cuts(system, system.eliminate(unknown)[1])


def _add_cuts(system: System, facts: Sequence[Fact]) -> None:
    """The cut: a positive multiple of q is at least q. So q*A >= 1 gives q*A >= q."""
    for fact in facts:
        # In a product of two sums, each atom is multiplied by some other.
        multiplied = {
            atom for monomial in fact.poly.terms if len(monomial) > 1 for atom in monomial
        }
        if not multiplied or len(multiplied) < len(fact.poly.atoms()):
            continue
        system.budget.spend(len(fact.poly.terms) ** 2 // 2)
        for factor, multiple in _factorings(fact.poly):
            for q in (factor, -factor):
                if system.gone.isdisjoint((sharper := multiple - q).terms):
                    system.add(Fact(sharper, "cut", (fact,), (q,)))


def _factorings(poly: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Each `(q, q*A)` where `poly` is `q*A` less a positive constant."""
    monomials = [monomial for monomial in poly.terms if monomial]
    common = tuple(atom for atom in monomials[0] if all(atom in other for other in monomials))
    guesses = [Poly({common: 1})] + [poly.cofactor(atom) for atom in poly.atoms()]
    seen: set[Poly] = set()
    for guess in dict.fromkeys(g.scaled_down(g.content) for g in guesses if g.number is None):
        if guess in seen:
            continue
        quotient, rest = poly.divide(guess)
        if (rest.number or 0) < 0:
            for factor in (guess, quotient):
                if factor.number is None and factor not in seen:
                    seen.update((factor, -factor))
                    yield factor, poly - rest


def _add_products(system: System) -> None:
    """a >= 0 and b >= 0 give a*b >= 0. Only products in the unknowns at hand are of use."""
    known = set(system.unknowns())
    top = max(map(len, known), default=0)
    small = [fact for fact in system.rows.values() if fact.poly.degree < top]
    system.budget.spend(len(small) ** 2 // 16)
    for a, b in itertools.combinations_with_replacement(small, 2):
        if all(times(m, n) in known for m in _variables(a) for n in _variables(b)):
            system.add(Fact(a.poly * b.poly, "multiply", (a, b)))


def _variables(fact: Fact) -> Iterator[Monomial]:
    return filter(None, fact.poly.terms)


def _rests_on(proof: Proof, option: Sequence[Clause]) -> bool:
    """Does the proof use any fact of this case?"""
    if isinstance(proof, Split):
        # Splitting on a choice uses it, even one whose options are empty or absurd.
        nested = any(isinstance(clause, Cases) for clause in option)
        return nested or any(_rests_on(branch, option) for branch in proof.branches)
    own = {id(fact) for fact in facts_in(option)}
    return any(id(fact) in own for fact in ancestry(proof))


def require_consistent(conditions: Sequence[Condition]) -> None:
    if conditions and refute(
        Knowledge().around([clause for each in conditions for clause in assumed(each)])
    ):
        raise Error(f"the assumptions contradict each other: {', '.join(map(str, conditions))}")
