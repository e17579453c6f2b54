"""The kernel: a few rules of inference. Nothing else can make a `Theorem`.

Each rule checks what it is handed and builds its conclusion itself. So a search that calls these
rules may be as clever or as wrong as it likes: if it ends with a theorem, the theorem is true.

Every name stands for an integer. A polynomial `p`, used as a formula, says `p >= 0`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from affine_lessons.kernel.atoms import Floor, Least, Opaque, replaced
from affine_lessons.kernel.polynomials import ONE, Atom, Poly


@dataclass(frozen=True)
class And:
    parts: tuple[Formula, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Formula, ...]


Formula = Poly | And | Or
FALSE = -ONE  # -1 >= 0


def zero(p: Poly) -> And:
    """The formula `p == 0`."""
    return And((p, -p))


def negation(formula: Formula) -> Formula:
    if isinstance(formula, Poly):
        return -formula - 1  # An integer that is less than 0 is at most -1.
    return (Or if isinstance(formula, And) else And)(tuple(map(negation, formula.parts)))


class Invalid(Exception):
    """A rule was used where it does not apply."""


class Theorem:
    """Wherever all that is `given` holds, so does the `claim`. The rest is how it came about."""

    given: frozenset[Formula]
    claim: Formula
    rule: str
    parents: tuple[Theorem, ...]
    detail: Any

    def __init__(self, *_: object) -> None:
        raise Invalid("only the kernel's rules make theorems")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise Invalid("a theorem cannot be changed")


def _made(
    claim: Formula,
    rule: str,
    parents: Sequence[Theorem] = (),
    detail: object = None,
    given: Iterable[Formula] | None = None,
) -> Theorem:
    """Unless a rule says otherwise, a conclusion rests on all that its parents rest on."""
    rests_on: frozenset[Formula] = frozenset()
    for parent in parents:
        _require(type(parent) is Theorem)
        rests_on |= parent.given
    rests_on = rests_on if given is None else frozenset(given)
    made = object.__new__(Theorem)
    vars(made).update(given=rests_on, claim=claim, rule=rule, parents=tuple(parents), detail=detail)
    return made


def _require(holds: bool) -> None:
    if not holds:
        raise Invalid("this rule does not apply here")


def _poly(theorem: Theorem) -> Poly:
    if not isinstance(theorem.claim, Poly):
        raise Invalid("this rule needs an inequality")
    return theorem.claim


# Arithmetic


def add(terms: Sequence[tuple[int, Theorem]], slack: int = 0) -> Theorem:
    """a >= 0 and b >= 0 give 2*a + 3*b + 1 >= 0, or the same with any numbers from 0 up."""
    _require(type(slack) is int and slack >= 0)
    total = Poly.of(slack)
    for scale, theorem in terms:
        _require(type(scale) is int and scale >= 0)
        total = total.plus(_poly(theorem), scale)
    return _made(total, "add", [theorem for _, theorem in terms], [scale for scale, _ in terms])


def multiply(a: Theorem, b: Theorem) -> Theorem:
    """a >= 0 and b >= 0 give a*b >= 0."""
    return _made(_poly(a) * _poly(b), "multiply", [a, b])


def times_zero(above: Theorem, below: Theorem, factor: Poly) -> Theorem:
    """a >= 0 and -a >= 0 make a zero, and so a*b >= 0 whatever b is."""
    _require(_poly(above) == -_poly(below))
    return _made(_poly(above) * factor, "times zero", [above, below], factor)


def round_down(a: Theorem, n: int) -> Theorem:
    """4*x - 9 >= 0 gives x - 9/4 >= 0, and so x - 3 >= 0, since x is an integer."""
    _require(type(n) is int and n > 0 and all(c % n == 0 for m, c in _poly(a).terms.items() if m))
    return _made(_poly(a).scaled_down(n), "round", [a], n)


# What a quotient and a minimum are


def divide(p: Poly, positive: Theorem) -> Theorem:
    """If q - 1 >= 0, the remainder p - q*floor(p / q) lies in 0 .. q - 1."""
    q = _poly(positive) + 1
    remainder = p - q * Poly.of(Floor(p, q))
    return _made(And((remainder, q - 1 - remainder)), "divide", [positive])


def least(p: Poly, q: Poly) -> Theorem:
    """min(p, q) is at most p, at most q, and at least one of them."""
    m = Poly.of(Least(p, q))
    return _made(And((p - m, q - m, Or((m - p, m - q)))), "min")


def same(a: Opaque, b: Opaque, first: Theorem, second: Theorem) -> Theorem:
    """Equal arguments give equal results."""
    _require(type(a) is type(b))
    _require(first.claim == zero(a.p - b.p) and second.claim == zero(a.q - b.q))
    return _made(zero(Poly.of(a) - Poly.of(b)), "same", [first, second])


# Logic


def assume(formula: Formula) -> Theorem:
    """A holds where A is given."""
    return _made(formula, "assume", given=[formula])


def both(*theorems: Theorem) -> Theorem:
    """A and B give `A and B`."""
    return _made(And(tuple(theorem.claim for theorem in theorems)), "both", theorems)


def parts(theorem: Theorem) -> list[Theorem]:
    """`A and B` gives A, and B."""
    if not isinstance(theorem.claim, And):
        return [theorem]
    return [_made(part, "part", [theorem]) for part in theorem.claim.parts]


def either(theorem: Theorem, choice: Or) -> Theorem:
    """A gives `A or B`."""
    _require(isinstance(choice, Or) and theorem.claim in choice.parts)
    return _made(choice, "either", [theorem])


def split(formula: Formula) -> Theorem:
    """A holds, or it does not."""
    return _made(Or((formula, negation(formula))), "split")


def cases(choice: Theorem, branches: Sequence[Theorem]) -> Theorem:
    """What follows from A, and follows from B, follows from `A or B`. An empty `or` is false."""
    options = choice.claim.parts if isinstance(choice.claim, Or) else (choice.claim,)
    claim = branches[0].claim if branches else FALSE
    _require(len(options) == len(branches) and all(branch.claim == claim for branch in branches))
    rest = [branch.given - {option} for option, branch in zip(options, branches, strict=True)]
    return _made(claim, "cases", [choice, *branches], given=choice.given.union(*rest))


def suppose(formula: Formula, absurd: Theorem) -> Theorem:
    """If the opposite of A gives something such as -1 >= 0, then A holds."""
    _require((_poly(absurd).number or 0) < 0)
    return _made(formula, "suppose", [absurd], given=absurd.given - {negation(formula)})


def instance(theorem: Theorem, values: Mapping[Atom, Poly]) -> Theorem:
    """What holds for all integers holds with expressions put for its names."""

    def put(formula: Formula) -> Formula:
        if isinstance(formula, Poly):
            return replaced(formula, values.get)
        return type(formula)(tuple(map(put, formula.parts)))

    return _made(put(theorem.claim), "instance", [theorem], values, map(put, theorem.given))


def noted(theorem: Theorem, note: object) -> Theorem:
    """The same theorem, with a note for whoever writes its proof out."""
    return _made(theorem.claim, "noted", [theorem], note)
