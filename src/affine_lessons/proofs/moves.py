"""The moves of a written proof. Each searches for a way to have the kernel conclude one line."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from affine_lessons import kernel
from affine_lessons.expr import Add, Expr, Mul, Neg, Sub, comparisons, nodes
from affine_lessons.kernel import (
    FALSE,
    ZERO,
    And,
    Floor,
    Formula,
    Least,
    Or,
    Poly,
    Theorem,
    inequalities,
    leaves,
    negation,
    value,
)
from affine_lessons.proofs.algebra import (
    Known,
    by_cases,
    each_part,
    poly_of,
    product,
    prove,
    put_in,
    rounded,
)

FINE = 2**40  # Without `round`, the opposite of x >= 0 is x <= -1/FINE, and not x <= -1.
MOST_FACTORS = 40  # Rows that are multiplied in pairs.
HIGHEST_PRODUCT, LONGEST_PRODUCT = 8, 150  # The degree of such a product, and its terms.
MOST_CHOICES = 4  # The latest, which a move may split on unasked.
MOST_SIDES = 24  # Of the latest lines, in which a quotient is looked for.
RECENT_LINES = 3  # In which `cancel` looks for products.


class Task(NamedTuple):
    """One line to prove. The search takes its hints from how this and earlier lines are written."""

    goal: Formula
    written: Sequence[Expr] = ()
    earlier: Sequence[Expr] = ()
    cited: Sequence[Theorem] = ()

    @property
    def atoms(self) -> list[object]:
        return list(leaves(*inequalities(self.goal), *map(value, _sides(self.written))))

    @property
    def floors(self) -> list[Floor]:
        return [atom for atom in self.atoms if isinstance(atom, Floor)]


def _sides(conditions: Sequence[Expr]) -> list[Expr]:
    return [side for each in conditions for c in comparisons(each) for side in c.children]


Move = Callable[[Known, Task], Theorem | None]


def algebra(known: Known, task: Task) -> Theorem | None:
    """Expand, put equals for equals, and add multiples of what is known."""
    goal = task.goal
    is_strict = any(c.word in "<>" for e in task.written for c in comparisons(e))
    if isinstance(goal, And):
        return each_part(goal, lambda part: algebra(known, task._replace(goal=part)))
    if isinstance(goal, Or) or is_strict or goal.number is not None:
        return prove(known, goal, lambda k: _sum(k, task))
    opposite = kernel.add([(FINE, kernel.assume(negation(goal)))], FINE - 1)
    absurd = _sum(known.plus(opposite), task)
    return absurd and kernel.suppose(goal, absurd)


def _sum(known: Known, task: Task) -> Theorem | None:
    return by_cases(known, _plain_choices(known, task), Known.refute)


def _plain_choices(known: Known, task: Task) -> list[Theorem]:
    """Any move may look at both sides of a `!=`, or of an `or` that the line cites."""
    cited = [theorem.claim for theorem in task.cited]

    def is_unequal(choice: Formula) -> bool:
        first = inequalities(choice)[0]
        return choice == Or((first, -first - 2))

    plain = [each for each in known.choices if is_unequal(each.claim) or each.claim in cited]
    return plain[-MOST_CHOICES:]


def round_(known: Known, task: Task) -> Theorem | None:
    """Integers: 4*k > 8 gives k >= 3."""
    return prove(known, task.goal, lambda k: by_cases(k, _plain_choices(k, task), whole_numbers))


def whole_numbers(known: Known) -> Theorem | None:
    """A contradiction, once each bound is rounded to an integer."""
    return rounded(known).refute()


def multiply(known: Known, task: Task) -> Theorem | None:
    """Two factors that are not negative have a product that is not negative."""
    known = _with_signs(known.plus(about=inequalities(task.goal)), task.written)
    rows = list(known.rows.values())[-MOST_FACTORS:]

    def with_products(inner: Known) -> Theorem | None:
        pairs = itertools.combinations_with_replacement(rows, 2)
        return inner.refute([product(a, b) for a, b in pairs if fits(a, b)])

    return prove(known, task.goal, lambda k: _sum(k, task) or with_products(k))


def fits(a: Theorem, b: Theorem) -> bool:
    """Is their product small enough to be worth having?"""
    p, q = poly_of(a), poly_of(b)
    return p.degree + q.degree <= HIGHEST_PRODUCT and len(p.terms) * len(q.terms) <= LONGEST_PRODUCT


def _with_signs(known: Known, exprs: Sequence[Expr]) -> Known:
    """With the signs of the products that are written, where those of the factors are known."""
    for node in [node for expr in exprs for node in nodes(expr) if isinstance(node, Mul)]:
        a, b = value(node.lhs), value(node.rhs)
        if a.number is None and b.number is None:
            sign_a, sign_b = _sign(known, a), _sign(known, b)
            if sign_a and sign_b:
                (weak_a, strict_a), (weak_b, strict_b) = sign_a, sign_b
                whole = kernel.multiply(weak_a, weak_b)
                if strict_a and strict_b:  # a*b - 1 = (a - 1)*b + (b - 1)
                    whole = kernel.add([(1, kernel.multiply(strict_a, weak_b)), (1, strict_b)])
                known = known.plus(whole, strict_a or weak_a, strict_b or weak_b)
            elif a == b:
                known = known.plus(square(a))
    return known


def _sign(known: Known, p: Poly) -> tuple[Theorem, Theorem | None] | None:
    """A theorem that p, or else -p, is at least 0; and one that it is at least 1, if it is."""
    for signed in (p, -p):
        if weak := prove(known, signed):
            return weak, prove(known, signed - 1)
    return None


def square(p: Poly) -> Theorem:
    """p*p >= 0: either p or -p is at least 0, and each times itself is p*p."""
    above, below = kernel.assume(p), kernel.add([(1, kernel.assume(-p - 1))], 1)
    branches = [kernel.multiply(above, above), kernel.multiply(below, below)]
    return kernel.cases(kernel.split(p), branches)


def cancel(known: Known, task: Task) -> Theorem | None:
    """A positive factor can be dropped: the opposite of the line, times it, would be absurd."""
    if isinstance(task.goal, And):
        return each_part(task.goal, lambda part: cancel(known, task._replace(goal=part)))
    known = _with_signs(known, [*task.earlier[-RECENT_LINES:], *task.written])
    opposites = [kernel.assume(negation(task.goal))]
    if isinstance(task.goal, Or):
        opposites = [part for each in kernel.parts(opposites[0]) for part in kernel.parts(each)]
        if absurd := known.plus(*opposites).absurd:
            return kernel.suppose(task.goal, absurd)

    def scaled(inner: Known) -> Theorem | None:
        rows = list(inner.rows.values())[-MOST_FACTORS:]
        plain = [each for each in opposites if isinstance(each.claim, Poly)]
        pairs = [(a, b) for a in plain for b in rows if fits(a, b)]
        return inner.plus(*opposites).refute([product(a, b) for a, b in pairs])

    absurd = by_cases(known, _plain_choices(known, task), scaled)
    return absurd and kernel.suppose(task.goal, absurd)


def positive(known: Known, q: Poly) -> Theorem | None:
    """That q >= 1. A product of positive numbers needs no line of its own."""
    if q.number is not None and q.number > 0:
        return kernel.add([], q.number - 1)
    found = prove(known, q - 1, lambda k: _sum(k, Task(FALSE)))
    for atom in q.atoms() if not found and q.degree > 1 else ():
        factor = q.cofactor(atom)
        factor = factor.scaled_down(factor.content)
        other = q.exactly_over(factor) if factor.number is None else None
        if other and (a := positive(known, factor)) and (b := positive(known, other)):
            return kernel.add([(1, kernel.multiply(a, b)), (1, a), (1, b)])
    return found


def division(known: Known, atom: Floor) -> Theorem | None:
    """That the remainder is in range, if the divisor is known to be positive."""
    sign = positive(known, atom.q)
    return sign and kernel.both(sign, kernel.noted(kernel.divide(atom.p, sign), atom))


def divide(known: Known, task: Task) -> Theorem | None:
    """Division leaves a remainder that is at least 0, and less than the divisor."""
    for atom in dict.fromkeys([*task.atoms[::-1], *list(known.atoms)[::-1]]):
        if isinstance(atom, Floor) and (found := division(known, atom)):
            known = known.plus(found)
    return algebra(known, task)


def quotient(known: Known, task: Task) -> Theorem | None:
    """x == n*q + r and 0 <= r < n make q the quotient, and r the remainder."""
    known = known.plus(about=inequalities(task.goal))
    for atom in task.floors[::-1] or known.atoms:  # A given may have named it.
        if isinstance(atom, Floor):
            for guess in dict.fromkeys(guesses(known, atom, task)):
                if found := is_quotient(known, atom, guess):
                    known = known.plus(found)
                    break
    return algebra(known, task)


def guesses(known: Known, atom: Floor, task: Task) -> Iterator[Poly]:
    """What the line itself makes the quotient, and what multiplies the divisor in other lines."""
    found, n = [], atom.q
    sides = _sides([*task.written, *task.earlier[::-1]])
    gaps = inequalities(task.goal)
    if atom not in task.atoms:  # The line may call it by the name that a given has for it.
        namings = [each for each in known.equations if each.cofactor(atom)]
        gaps += [known.reduced(gap) for gap in gaps if namings]
        gaps += [form for each in namings for gap in gaps for form in put_in(each, gap)]
    for gap in gaps:
        if factor := gap.cofactor(atom):
            rest = factor * Poly.of(atom) - gap
            found.append(rest.exactly_over(factor))
            if task.earlier and known.reduced(factor):
                found.append(known.reduced(rest).exactly_over(known.reduced(factor)))
    for side in sides[:MOST_SIDES] if n else ():
        found += [total := sum(multiples_in(side, n), ZERO), -total]
    yield from (each for each in found if each is not None and atom not in each.atoms())


def multiples_in(side: Expr, n: Poly) -> list[Poly]:
    """What n is multiplied by, in the terms of a sum as they are written."""
    return list(filter(None, (term.exactly_over(n) for term in _terms(side))))


def _terms(side: Expr) -> list[Poly]:
    found, stack = [], [(side, 1)]
    while stack:
        node, sign = stack.pop()
        if isinstance(node, Add | Sub):
            stack += [(node.lhs, sign), (node.rhs, sign if isinstance(node, Add) else -sign)]
        elif isinstance(node, Neg):
            stack.append((node.operand, -sign))
        else:
            found.append(value(node) * sign)
    return found


def is_quotient(known: Known, atom: Floor, guess: Poly) -> Theorem | None:
    """That `atom == guess`, if what the guess leaves over is in range."""
    rest = atom.p - atom.q * guess
    bounds = prove(known, And((rest, atom.q - 1 - rest)), lambda k: _sum(k, Task(FALSE)))
    return bounds and fixed_by(atom, guess, bounds)


def fixed_by(atom: Floor, guess: Poly, bounds: Theorem) -> Theorem:
    """That `atom == guess`, from the two bounds on what the guess leaves over."""
    gap = Poly.of(atom) - guess
    low, high = kernel.parts(bounds)
    sign = kernel.add([(1, low), (1, high)])
    own_low, own_high = kernel.parts(kernel.divide(atom.p, sign))
    halves = []
    # If the two differed by 1 or more, their remainders would differ by n or more.
    for half, a, b in ((gap, low, own_high), (-gap, high, own_low)):
        far = kernel.multiply(kernel.assume(negation(half)), kernel.add([(1, sign)], 1))
        halves.append(kernel.suppose(half, kernel.add([(1, far), (1, a), (1, b)])))
    return kernel.both(*halves)


def with_minima(known: Known, atoms: Sequence[object]) -> Known:
    return known.plus(*[kernel.least(a.p, a.q) for a in atoms if isinstance(a, Least)])


def minimum(known: Known, task: Task) -> Theorem | None:
    """A minimum is at most each of its two operands, and is one of them. Likewise a maximum."""
    atoms = [*task.atoms, *leaves(*known.rows), *known.atoms]
    inner = with_minima(known, list(dict.fromkeys(atoms)))
    choices = [*inner.choices[len(known.choices) :], *_plain_choices(known, task)]
    return prove(inner, task.goal, lambda k: by_cases(k, choices, Known.refute))


def cases(known: Known, task: Task) -> Theorem | None:
    """What holds in every case holds. A case that is absurd does not happen."""
    inner = with_minima(known, list(dict.fromkeys([*task.atoms, *known.atoms])))
    own = len(known.choices)
    choices = inner.choices[:own][::-1] + inner.choices[own:]

    def refute(k: Known) -> Theorem | None:
        return by_cases(k, [*k.choices[len(inner.choices) :], *choices], whole_numbers)

    return prove(inner, task.goal, refute)


MOVES: dict[str, Move] = {
    "algebra": algebra,
    "round": round_,
    "divide": divide,
    "quotient": quotient,
    "multiply": multiply,
    "cancel": cancel,
    "min": minimum,
    "cases": cases,
}
OTHER_NAMES = {
    "algebra": "arithmetic substitution substituting expanding adding assumption",
    "round": "rounding integers",
    "divide": "division definition",
    "quotient": "remainder uniqueness",
    "multiply": "multiplying multiplication",
    "cancel": "cancelling canceling cancellation",
    "min": "max minimum maximum",
    "cases": "case suppose contradiction",
}
