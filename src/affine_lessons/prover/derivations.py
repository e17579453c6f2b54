"""What the prover's proofs are made of, and how one is told."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from affine_lessons.prover.facts import Cases, Fact
from affine_lessons.prover.reasons import Reason

OPPOSITE = "suppose the opposite"


class Split(NamedTuple):
    """A contradiction in each case."""

    cases: Cases
    branches: tuple[Proof, ...]


Proof = Fact | Split  # A fact such as -1 >= 0, with its ancestors; or one proof for each case.


def ancestry(fact: Fact) -> list[Fact]:
    """The fact and all that it came from, parents first."""
    found: dict[int, Fact] = {}
    stack = [(fact, False)]
    while stack:
        fact, parents_done = stack.pop()
        if parents_done:
            found.setdefault(id(fact), fact)
        elif id(fact) not in found:
            stack += [(fact, True), *((parent, False) for parent in reversed(fact.parents))]
    return list(found.values())


def explain(proof: Proof, indent: str = "") -> list[str]:
    """The chain of reasoning, one numbered line for each fact."""
    *lines, last = _lines(proof, len(indent) // 2)
    return [*lines, Reason(last.says, last.source, last.depth, proof)]


def _lines(proof: Proof, depth: int) -> list[Reason]:
    if isinstance(proof, Split):
        lines = [Reason(f"there are {len(proof.branches)} cases: {proof.cases.why}", "", depth)]
        for count, branch in enumerate(proof.branches, start=1):
            lines += [Reason(f"case {count}:", "", depth), *_lines(branch, depth + 1)]
        return lines
    chain = ancestry(proof)
    label = {id(fact): f"({count})" for count, fact in enumerate(chain, start=1)}
    lines = [
        Reason(f"{label[id(fact)]} {fact}", _how(fact, [label[id(p)] for p in fact.parents]), depth)
        for fact in chain
    ]
    return [*lines, Reason(f"{label[id(proof)]} is false, so that cannot happen", "", depth)]


def _how(fact: Fact, labels: Sequence[str]) -> str:
    """The move in words, such that a reader can do it again."""
    if not labels:
        return fact.why
    if fact.why == "add":
        pairs = zip(fact.by, labels, strict=True)
        return "add " + " and ".join(f"{n} times {label}" if n > 1 else label for n, label in pairs)
    if fact.why == "round":
        is_exact = fact.parents[0].poly.constant % fact.by[0] == 0
        rounding = "" if is_exact else " and round, since these are integers"
        return f"divide {labels[0]} by {fact.by[0]}{rounding}"
    if fact.why == "cut":
        return f"by {labels[0]}, this is a positive multiple of {fact.by[0]}, so at least that"
    return f"multiply {labels[0]} by {labels[1]}"
