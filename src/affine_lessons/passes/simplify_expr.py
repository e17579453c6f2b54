"""Simplifies one expression, from the leaves up.

Each division gets a normal form, using known ranges. Each sum is then spelled again from its normal
form, and the new spelling is kept only if it is cheaper.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from affine_lessons.ir.errors import Undefined
from affine_lessons.ir.expr import (
    Add,
    CeilDiv,
    Const,
    Division,
    Expr,
    FloorDiv,
    Mod,
    Mul,
    Sub,
    Var,
    fold,
    with_children,
)
from affine_lessons.ir.logic import relate
from affine_lessons.passes.result import Step
from affine_lessons.proof.poly import ONE, Atom, Poly, TooLarge
from affine_lessons.proof.statement import value
from affine_lessons.search.normal_form import MOST_DIVISORS, runs, traced
from affine_lessons.search.ranges import Context
from affine_lessons.search.reasons import Reason, spelled, told
from affine_lessons.search.spelling import Piece, Speller, least_cost_of_form
from affine_lessons.search.terms import collect, collected, least_cost, write

LONGEST_DIVIDEND = 64  # Terms. A division of anything longer is left as it stands.
MOST_PINS = 8  # Of those that other divisions have, how many a step may cite.
LARGEST_FACTOR = 400  # Nodes. A longer factor is simplified only along with its product.
TERMS_TO_PIN = 4  # Of a dividend, whose own remainders are asked about.
TERMS_TO_FACTOR = 6  # Of a dividend, whose coefficients are compared with the divisor.


def simplify_expr(expr: Expr, context: Context) -> tuple[Expr, list[Step]]:
    """Repeat until nothing gets cheaper, so that simplifying twice changes nothing.

    Raises `Undefined` if a divisor is never positive.
    """
    steps: list[Step] = []
    while expr.cost:
        one_round = _Round(context)
        cheaper = one_round.polish(fold(expr, one_round.visit))
        if cheaper is expr:
            break
        expr, steps = cheaper, steps + one_round.steps
    return expr, steps


class _Pin(NamedTuple):
    """The ranges leave a quotient or a remainder only one value."""

    kind: type[Division]
    dividend: Poly
    divisor: Poly
    number: int
    lines: Sequence[str]

    @property
    def says(self) -> Expr:
        x, is_plain = write(self.dividend), self.kind is FloorDiv and self.divisor == ONE
        return relate(x if is_plain else self.kind(x, write(self.divisor)), "==", self.number)


class _Round:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.speller = Speller()
        self.steps: list[Step] = []
        self.polished: dict[Expr, Expr] = {}
        self.pins: list[_Pin] = []
        self.pins_of: dict[Atom, list[_Pin]] = {}  # Those that a division's form rests on.
        self.signs: dict[Expr, None] = {}  # The divisors, and their factors, known to be positive.

    def _step(self, rule: str, before: Expr, after: Expr, pins: Sequence[_Pin] = ()) -> None:
        assumed = self.context.assumed
        if assumed is None:  # In a program, each range has a proof of its own among the reasons.
            pins = [*pins, *self.pins[-MOST_PINS:]]
        given = [*self.signs, *([pin.says for pin in pins] if assumed is None else assumed)]
        cited = pins or self.pins[-MOST_PINS:]
        lines = partial(_because, before, after, self.speller.positive, cited)
        self.steps.append(Step(rule, before, after, lines, given=given))

    def visit(self, node: Expr, children: list[Expr]) -> Expr:
        if isinstance(node, Var) and (pinned := self.context.pinned(node)):
            number = Const(pinned[0])
            if number.is_writable:
                pin = _Pin(FloorDiv, Poly.of(node), ONE, *pinned)
                self._step("known-range", node, number, [pin])
                return number
        if not children:
            return node
        if isinstance(node, Division):
            division = with_children(node, [self.polish(child) for child in children])
            assert isinstance(division, Division)
            try:
                self._learn(division)
            except TooLarge:
                return division
            return self.polish(division)
        if type(node) is Mul:
            children = [self._polish_factor(child) for child in children]
        if (plain := _unbracketed(node := with_children(node, children))) is not node:
            self._step("regroup", node, plain)
        return plain

    def _polish_factor(self, factor: Expr) -> Expr:
        is_sum = type(factor) is Add or type(factor) is Sub
        return self.polish(factor) if is_sum and factor.size <= LARGEST_FACTOR else factor

    def polish(self, expr: Expr) -> Expr:
        """The cheapest of the expression, its terms collected, and its normal form spelled out."""
        if not expr.cost or expr in self.polished:
            return self.polished.get(expr, expr)
        best, step = expr, None
        with suppress(TooLarge):
            for rule, candidate, pins in self._candidates(expr):
                if candidate.cost < best.cost and candidate.is_writable:
                    best, step = candidate, (rule, pins)
        if step:
            self._step(step[0], expr, best, step[1])
        self.polished[expr] = self.polished[best] = best
        return best

    def _candidates(self, expr: Expr) -> Iterator[tuple[str, Expr, list[_Pin]]]:
        terms = collect(expr)
        if not isinstance(expr, Division):
            yield "collect-terms", collected(expr), []
        if (form := self.speller.form(terms)) is terms:
            return
        if not self.pins and expr.cost <= least_cost_of_form(form):
            return
        pins = self._pins_under(terms)
        if least_cost(spelt := self.speller.spell(form)) < expr.cost:
            yield "known-range" if pins else "normal-form", write(spelt), pins
        if found := runs(form):
            shorter = sum((run * -scale for run, scale in found), form)
            yield "sum-of-run", write(self.speller.spell(shorter)), pins

    def _pins_under(self, *sums: Poly) -> list[_Pin]:
        atoms = [atom for terms in sums for atom in terms.atoms()] if self.pins else []
        return list({id(pin): pin for a in atoms for pin in self.pins_of.get(a, ())}.values())

    def _learn(self, node: Division) -> None:
        """Work out the node's normal form, and offer the speller ways to write it."""
        speller = self.speller
        n, d = collect(node.lhs), collect(node.rhs)
        divisor = speller.form(d)
        if divisor.number is not None and divisor.number <= 0:
            raise Undefined(f"{node.word} is undefined here: its divisor is {divisor}")
        if len(n.terms) + len(d.terms) > LONGEST_DIVIDEND or not node.is_writable:
            raise TooLarge
        if divisor.number is None:
            self._note_positive(node.rhs, d, divisor)
        inherited, start = self._pins_under(n, d), len(self.pins)
        # n ceildiv d = (n + d - 1) floordiv d, and n mod d = n - d * (n floordiv d).
        numerator = n + d - 1 if isinstance(node, CeilDiv) else n
        if isinstance(node, Mod):
            n = numerator = self._without_known_multiples(n, d)
        coarse = self._without_small_part(numerator, d)
        quotient = speller.floor(coarse, d)
        remainder = speller.form(numerator) - divisor * quotient
        speller.forms[node] = remainder if isinstance(node, Mod) else quotient
        speller.offer(Piece(type(node), n, d, speller.forms[node]))
        if isinstance(node, CeilDiv):  # What rounding up adds to n is (-n) mod d.
            speller.offer(Piece(Mod, -n, d, divisor - 1 - remainder))
        if not isinstance(node, Mod):
            self._offer_known_remainder(node, n, d, remainder)
        if own := inherited + self.pins[start:]:
            self.pins_of[node] = own
        if speller.floors(quotient):
            has_others = speller.offer_later(coarse, d, quotient)
            if not has_others and coarse is n and len(self.pins) == start:
                self.polished[node] = node  # There is no other way to write it.

    def _note_positive(self, written: Expr, d: Poly, form: Poly) -> None:
        """A symbolic divisor is positive. Note it, with those of its factors known to be so."""
        factors = [a for a in d.atoms() if d.degree > 1 and self.context.is_positive(a)]
        known = dict.fromkeys([*self.speller.positive, form, *map(Poly.of, factors)])
        self.speller.positive = list(known)[:MOST_DIVISORS]
        if len(self.signs) < 2 * MOST_DIVISORS:
            own = [write(Poly.of(a)) for a in factors] if self.context.assumed is None else []
            self.signs.update({relate(each, ">", 0): None for each in [written, *own]})

    def _offer_known_remainder(self, node: Division, n: Poly, d: Poly, remainder: Poly) -> None:
        """If the facts make n mod d a number r, then d * (n floordiv d) can be written n - r."""
        if pinned := self.context.remainder(n, d):
            self.pins.append(_Pin(Mod, n, d, *pinned))
            rest = Poly.of(pinned[0])
            if isinstance(node, CeilDiv):  # Adding d - 1 steps the remainder back by one.
                rest = (rest or d) - 1
            self.speller.offer(Piece(None, rest, ONE, remainder))

    def _without_known_multiples(self, n: Poly, d: Poly) -> Poly:
        """(a + b) mod d = (a mod d + b) mod d, which helps when the facts fix `a mod d`."""
        if self.context.is_blank:
            return n
        single_terms = [Poly({monomial: c}) for monomial, c in n.terms.items() if monomial]
        for part in dict.fromkeys([n, *single_terms[:TERMS_TO_PIN]]):
            if n.number is None and (pinned := self.context.remainder(part, d)):
                self.pins.append(_Pin(Mod, part, d, *pinned))
                n = n - part + pinned[0]
        return n

    def _without_small_part(self, n: Poly, d: Poly) -> Poly:
        """If g divides d and `big`, and 0 <= small < g, then `small` cannot change the quotient."""
        if self.context.is_blank and not any(atom.cost for atom in n.atoms()):
            return n
        for g in self._factors(n, d):
            for small, pins in self._small_parts(n, g):
                is_trivial = small.number is not None and g.number is not None
                if not is_trivial and (pinned := self.context.quotient(small, g)):
                    self.pins += [*pins, _Pin(FloorDiv, small, g, *pinned)]
                    return n - small + g * pinned[0]
        return n

    def _factors(self, n: Poly, d: Poly) -> list[Poly]:
        """Positive factors of d that a part of n might stay below."""
        found = [d]
        for monomial, coefficient in list(n.terms.items())[:TERMS_TO_FACTOR]:
            if monomial and (common := math.gcd(coefficient, d.content)) > 1:
                found.append(Poly.of(common))
        if d.number is None:
            known = [d.scaled_down(d.content), *self.speller.positive]
            found += [g for g in known if g.number is None and self._divides(g, d)]
        return list(dict.fromkeys(found))

    def _divides(self, g: Poly, d: Poly) -> bool:
        return not self.speller.floors(g) and d.exactly_over(g) is not None

    def _small_parts(self, n: Poly, g: Poly) -> Iterator[tuple[Poly, list[_Pin]]]:
        """What is left of n without some multiples of g: visible ones, none, or known ones."""
        small = n.divide(g, whole_terms=True)[1]
        yield small, []
        if self.context.is_blank:
            return
        if small != n:
            yield n, []
        for monomial, c in list(small.terms.items())[:TERMS_TO_PIN]:
            term = Poly({monomial: c})
            if monomial and term != small and (pinned := self.context.remainder(term, g)):
                yield small - term + pinned[0], [_Pin(Mod, term, g, *pinned)]


def _because(
    before: Expr, after: Expr, positive: Sequence[Poly], pins: Sequence[_Pin]
) -> list[str]:
    """The theorems that bring both sides to normal form, and the ranges that do the rest."""
    if collect(before) == collect(after):
        return [Reason(f"both multiply out to {write(collect(after))}", "by algebra")]
    lines: list[str] = []
    with suppress(TooLarge):
        (old, new), uses = traced([value(before), value(after)], positive)
        lines += told(uses)
        if old == new:
            return [*lines, f"both have the normal form {spelled(new)}"]
        if runs(old - new):
            lines.append("the quotients by n of n numbers in a row add up to the first number")
    for pin in {pin.says: pin for pin in pins}.values():
        is_small = pin.kind is FloorDiv and not pin.number
        theorem = "" if pin.divisor == ONE else "by small" if is_small else "by quotient"
        lines += [*pin.lines, Reason(f"so {pin.says}", theorem)]
    return lines or ["both were spelled from one normal form, which is too large to show"]


def _unbracketed(expr: Expr) -> Expr:
    """MLIR 22 misreads `x + ((x floordiv s) * s - 1)` as `x mod s`. Drop the outer brackets."""
    if type(expr) is not Add or not 4 < expr.rhs.cost < LARGEST_FACTOR // 4:
        return expr
    first = expr.rhs
    later: list[Add | Sub] = []
    while isinstance(first, Add | Sub):
        later.insert(0, first)
        first = first.lhs
    total = expr.lhs + first
    for node in later:
        total = type(node)(total, node.rhs)
    return total
