"""What a pattern is handed as `at`: what is known where the op stands, and how to build there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from affine_lessons.dependence import Dependence
from affine_lessons.expr import (
    OPPOSITES,
    Claim,
    Const,
    Error,
    Expr,
    Max,
    Min,
    as_expr,
    divisors,
    nodes,
    require_type,
    substitute,
    wrong_type,
)
from affine_lessons.kernel import Poly, leaves
from affine_lessons.mlir import Op, Value
from affine_lessons.passes.rewriting.building import Builder
from affine_lessons.passes.rewriting.operation import Operation
from affine_lessons.program import Poisoning, Ref, trips_name, values_in, word_of
from affine_lessons.prover import (
    Cases,
    Clause,
    Fact,
    Point,
    Proof,
    Reason,
    compare,
    explain,
    find_example,
    refute,
    sample,
    value_at,
)
from affine_lessons.simplifier import Declined, Refusal

# The op that takes the place of the old one, or what takes the place of its results.
Answer = Operation | Expr | int | Sequence[Expr | int] | Declined | None
MOST_VALUES = 6  # In a counterexample.
_IN_WORDS = {"<": "is less than", ">": "is more than"}


class Site(Builder):
    """Ops are built in order, just before the op that the pattern is asked about."""

    rule: str  # The name of the step.
    analysis: Any  # The pass's own, if it has one.
    dependences: Callable[[], Mapping[Op, Dependence]]

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.tried: dict[Claim, Point | None] = {}  # Each with a point that broke it, if one did.

    def proves(self, *claims: Claim, saying: str = "") -> bool:
        """Do all the claims hold whenever the program gets here? The step shows the proofs."""
        return all(self._proves(_as_claim(claim), saying) for claim in claims)

    def _proves(self, claim: Claim, saying: str) -> bool:
        with self._op_is_defined():
            if not self._is_defined(claim.sides) or not (opposite := self._opposite(claim)):
                return False
            clauses = self.scope.knowledge.around(opposite)
            self.tried[claim] = point = sample(clauses, self.scope.knowledge.age)
            proof = refute(clauses) if point is None else None
        if proof:
            forms = {value: self.scope.value(value) for value in values_in(*claim.sides)}
            self.because.append(Reason(f"{saying or claim}:", more=partial(_told, forms, proof)))
        return proof is not None

    def counterexample(self, claim: Claim) -> dict[str, int] | None:
        """Values that break the claim, and that nothing known here rules out."""
        forms = {v: self.scope.value(v) for v in values_in(*_as_claim(claim).sides)[:MOST_VALUES]}
        if not (atoms := leaves(*forms.values())):
            return None
        if not (point := self.tried.get(claim)) or not point.keys() >= set(atoms):
            point = self._breaking(claim, [Fact(form, "") for form in forms.values()])
        return None if point is None else {v.name: value_at(x, point) for v, x in forms.items()}

    def _breaking(self, claim: Claim, mentions: list[Fact]) -> Point | None:
        """It meets what is known of all that is mentioned too."""
        with self._op_is_defined():
            if not (opposite := self._opposite(claim)):
                return None
            clauses = self.scope.knowledge.around([*mentions, *opposite])[len(mentions) :]
        return sample(clauses, self.scope.knowledge.age) or find_example(clauses)

    def number(self, expr: Expr | int) -> int | None:
        """Its value, if that is the same whenever the program gets here."""
        form = self._form(expr := as_expr(expr))
        return form.number if form is not None and self._is_defined([expr]) else None

    def role(self, value: Ref) -> str:
        """What an affine map may take it for: "symbol", "dim" or "neither"."""
        require_type(value, Ref, "a value of the program")
        return self.scope.roles[value.value].value.replace("unknown", "neither")

    @property
    def index_bits(self) -> int:
        return self.scope.index_bits

    def may_fail(self, expr: Expr) -> bool:
        """May it be poison, overflow, or divide by something that is not positive?"""
        poisoning = Poisoning(self.module, self.scope)
        if not self._is_defined([expr]) or poisoning.may_overflow([expr]):
            return True
        return any(map(poisoning.source, values_in(expr)))

    def is_safe(self, op: Operation) -> bool:
        """May the op run where it would not have? It must have no effect, and never fail."""
        largest = 2 ** (self.index_bits - 1) - 1
        by_constants = all(isinstance(x, Const) and 0 < x.value <= largest for x in op.divisors)
        return by_constants and self.scope.cannot_fail(op.ir)

    def dependence(self, loop: Operation) -> Dependence:
        """What `dependences` says of this loop, or of one inside it."""
        if loop.axis and loop.ir not in self.dependences():
            raise Refusal("the loop has just changed")  # So another round is sure to follow.
        return self.dependences()[loop.ir]

    def _op_is_defined(self) -> AbstractContextManager[None]:
        """The program is undefined unless a loop's step is positive. A min of poison is poison."""
        scope, op = self.scope, self.subject
        if (loop := scope.loop(op.ir)) and not loop.is_unsigned:
            steps = [form for axis in loop.axes if (form := scope.form(axis.step)) is not None]
            unknown = [step for step in steps if step.number is None]
            return scope.supposing([Fact(step - 1, "a step is positive") for step in unknown])
        is_extreme = word_of(op.ir) in ("minsi", "maxsi")
        return scope.trusting(op.operands if is_extreme else op.exprs if op.is_pure else ())

    def _is_defined(self, exprs: Iterable[Expr]) -> bool:
        """The prover takes each divisor that it meets to be positive, so that comes first."""
        new = [d for expr in exprs for d in divisors(expr) if d not in self.subject.divisors]
        forms = map(self._form, new)
        return all(form is not None and self.scope.prove(form - 1) for form in forms)

    def _form(self, expr: Expr) -> Poly | None:
        has_extreme = any(isinstance(node, Min | Max) for node in nodes(expr))
        return None if has_extreme else self.scope.form(expr)

    def _opposite(self, claim: Claim) -> tuple[Clause, ...]:
        """What would hold if the claim did not. A part that is too large is left out."""
        lhs, word, rhs = claim.lhs, claim.word, claim.rhs
        if isinstance(lhs, Claim) and isinstance(rhs, Claim):
            both = self._opposite(lhs), self._opposite(rhs)
            return sum(both, ()) if word == "or" else (Cases(both, "one of two claims fails"),)
        for node in [n for side in (lhs, rhs) for n in nodes(side) if isinstance(n, Min | Max)][:1]:
            a, b = node.children
            with_a, with_b = (
                Claim(substitute(lhs, {node: x}), word, substitute(rhs, {node: x})) for x in (a, b)
            )
            a_loses, b_loses = (a > b, a <= b) if isinstance(node, Min) else (a < b, a >= b)
            return self._opposite((a_loses | with_a) & (b_loses | with_b))
        left, word, right = self.scope.form(lhs), OPPOSITES[word], self.scope.form(rhs)
        if left is None or right is None:
            return ()
        return compare(left, word, right, f"suppose {lhs} {_IN_WORDS.get(word, word)} {rhs}")


def _as_claim(given: object) -> Claim:
    if isinstance(given, bool):
        raise Error(
            f"Python has already answered {given}. On expressions, == and != only tell whether two "
            "are written alike: use a.equals(b), or (a < b) | (a > b)"
        )
    if not isinstance(given, Claim):
        raise wrong_type("a comparison, such as loop.step > 0", given)
    return given


def _told(forms: dict[Value, Poly], proof: Proof) -> list[str]:
    """The proof, after the definitions that were substituted before it began."""
    lines = []
    for value, form in forms.items():
        trips = trips_name(value)
        if trips in map(str, form.atoms()):
            lines.append(f"{value} = {form}, where {trips} counts the trips so far")
        elif str(form) != value.name:
            lines.append(f"{value} = {form}")
    return lines + explain(proof)
