"""What a statement says, in the kernel's terms. This is trusted, as the kernel is."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from affine_lessons.expr import (
    Comparison,
    Const,
    Division,
    Expr,
    Junction,
    Max,
    Min,
    Mul,
    Var,
    comparisons,
    divisors,
    fold,
    nodes,
    operands,
    variables,
)
from affine_lessons.expr import trees as ir
from affine_lessons.kernel.atoms import Floor, Least
from affine_lessons.kernel.inference import And, Formula, Or, Theorem, negation, zero
from affine_lessons.kernel.polynomials import Poly, TooLarge

DEEPEST_ATOM = 120  # Divisions inside one another.
LARGEST_NUMBER = 4096  # Bits.
_MEANINGS: dict[type, Callable[..., Poly]] = {
    ir.Neg: lambda a: -a,
    ir.Add: lambda a, b: a + b,
    ir.Sub: lambda a, b: a - b,
    ir.Mul: lambda a, b: a * b,
    ir.FloorDiv: Floor.of,
    ir.CeilDiv: lambda a, b: -Floor.of(-a, b),
    ir.Mod: lambda a, b: a - b * Floor.of(a, b),
    Min: Least.of,
    Max: lambda a, b: -Least.of(-a, -b),
}


@lru_cache(maxsize=4096)
def value(expr: Expr) -> Poly:
    """An expression multiplied out. Each quotient stays as it is written."""
    return fold(expr, _value)


def _value(node: Expr, operands: list[Poly]) -> Poly:
    if isinstance(node, Const | Var):
        return Poly.of(node.value if isinstance(node, Const) else node)
    result = _MEANINGS[type(node)](*operands)
    if isinstance(node, Mul | Division):
        for monomial, c in result.terms.items():
            depth = monomial[-1].order[0] if monomial else 0
            if c.bit_length() > LARGEST_NUMBER or depth > DEEPEST_ATOM:
                raise TooLarge
    return result


def formula(condition: Expr) -> Formula:
    if isinstance(condition, Junction):
        kind = And if condition.word == "and" else Or
        return kind(tuple(map(formula, condition.joined())))
    assert isinstance(condition, Comparison)
    gap, relation = value(condition.lhs) - value(condition.rhs), condition.word
    if relation in ("==", "!="):
        return zero(gap) if relation == "==" else negation(zero(gap))
    gap = gap if relation[0] == ">" else -gap
    return gap if relation[-1] == "=" else gap - 1


def positive(exprs: Iterable[Expr]) -> list[Poly]:
    """The formulas that say that these are defined, innermost divisor first."""
    gaps = dict.fromkeys(value(divisor) - 1 for expr in exprs for divisor in divisors(expr))
    return [gap for gap in gaps if gap.number is None or gap.number < 0]


def guarded(condition: Expr) -> Formula:
    """The formula of an assumption: a comparison holds only where its own divisors are positive."""
    if isinstance(condition, Junction):
        kind = And if condition.word == "and" else Or
        return kind(tuple(map(guarded, condition.joined())))
    signs = positive([condition])
    return And((*signs, formula(condition))) if signs else formula(condition)


def certain_divisions(condition: Expr) -> list[Expr]:
    """Those that are defined wherever the condition holds: each side of an `or` has the divisor."""
    if not isinstance(condition, Junction):
        return [node for node in nodes(condition) if isinstance(node, Division)]
    sides = list(map(certain_divisions, condition.joined()))
    found = [division for side in sides for division in side]
    if condition.word == "and":
        return found
    signs = [set(positive(side)) for side in sides]
    return [each for each in found if all(own.issuperset(positive([each])) for own in signs)]


def inequalities(found: Formula) -> list[Poly]:
    if isinstance(found, Poly):
        return [found]
    return [poly for part in found.parts for poly in inequalities(part)]


@dataclass(frozen=True)
class Statement:
    """Where what is given holds and the claims' left sides are defined, the claims hold."""

    givens: Sequence[Expr]
    claims: Sequence[Expr]
    subject: Expr | None = None  # If there is one, it is defined in place of the left sides.

    @cached_property
    def defined(self) -> list[Expr]:
        """The expressions whose divisors are taken to be positive."""
        left = [each.lhs for claim in self.claims for each in comparisons(claim)]
        given = [each for condition in self.givens for each in certain_divisions(condition)]
        return [*given, *([self.subject] if self.subject else left)]

    @cached_property
    def signs(self) -> list[Poly]:
        return positive(self.defined)

    @cached_property
    def hypotheses(self) -> list[Formula]:
        unsure = [each for each in self.givens if set(positive([each])) & set(self.unsure_signs)]
        return [*self.signs, *map(formula, self.givens), *map(guarded, unsure)]

    @cached_property
    def unsure_signs(self) -> list[Poly]:
        """Those of the divisors that stand on only one side of a given `or`."""
        known = {*self.signs, *map(formula, self.givens)}
        return [sign for sign in positive(self.givens) if sign not in known]

    @cached_property
    def obligations(self) -> list[Poly]:
        """The divisors on the right, which must be shown to be positive."""
        return [gap for gap in positive(self.claims) if gap not in self.hypotheses]

    @cached_property
    def goal(self) -> And:
        return And((*self.obligations, *map(formula, self.claims)))

    @property
    def names(self) -> list[Var]:
        return variables(*self.claims, *self.givens)

    @property
    def hidden_signs(self) -> str:
        """A divisor on one side of a claim's `or` is positive on the other too: say so."""
        plain = [p.lhs for each in self.claims for p in operands(each) if isinstance(p, Comparison)]
        given = [each for condition in self.givens for each in certain_divisions(condition)]
        evident = [*positive([*plain, *given]), *map(formula, self.givens)]
        new = [d for e in self.defined for d in divisors(e) if value(d) - 1 not in evident]
        names = ", ".join(dict.fromkeys(f"{d} > 0" for d in new if value(d).number is None))
        return names and f"taking {names}, as for every divisor"

    def is_proved_by(self, theorem: object) -> bool:
        """The last word on every proof."""
        return (
            type(theorem) is Theorem
            and theorem.claim == self.goal
            and theorem.given <= set(self.hypotheses)
        )

    def __str__(self) -> str:
        lines = [f"given {each}" for each in self.givens]
        return "\n".join(lines + [f"claim {each}" for each in self.claims])
