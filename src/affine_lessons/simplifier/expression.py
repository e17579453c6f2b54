"""Simplifies one expression, from the leaves up.

A division first sheds what it can by itself. Where divisions have to do with each other, or with
what is known, they get a normal form. That is spelled again, and kept only if it is cheaper.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from affine_lessons.expr import (
    Add,
    CeilDiv,
    Const,
    Division,
    Expr,
    FloorDiv,
    Mod,
    Mul,
    Sub,
    Undefined,
    Var,
    fold,
    relate,
    with_children,
)
from affine_lessons.kernel import ONE, Atom, Poly, TooLarge, value
from affine_lessons.prover import (
    MOST_DIVISORS,
    Reason,
    as_expression,
    collect,
    collected,
    least_cost,
    runs,
    told,
    traced,
    write,
)
from affine_lessons.simplifier.links import linked
from affine_lessons.simplifier.pins import Pin, without_known_multiples, without_small_part
from affine_lessons.simplifier.ranges import Context
from affine_lessons.simplifier.shortcuts import shortcut
from affine_lessons.simplifier.spelling import Piece, Speller, least_cost_of_form
from affine_lessons.simplifier.steps import Step

LONGEST_DIVIDEND = 64  # Terms. A division of anything longer is left as it stands.
MOST_PINS = 8  # Of those that other divisions have, how many a step may cite.
MOST_SIGNS = 16  # Divisors that a step is given as positive.
LARGEST_FACTOR = 400  # Nodes. A longer factor is simplified only along with its product.
DEAREST_TO_REGROUP = 100  # The cost of a sum in brackets.


def simplify_expr(expr: Expr, context: Context) -> tuple[Expr, list[Step]]:
    """Repeat until nothing gets cheaper, so that simplifying twice changes nothing.

    Raises `Undefined` if a divisor is never positive.
    """
    steps: list[Step] = []
    while expr.cost:
        one_round = _Round(context if context.is_informed(expr) else Context())
        cheaper = one_round.polish(fold(expr, one_round.visit))
        if cheaper is expr:
            break
        expr, steps = cheaper, steps + one_round.steps
    return expr, steps


class _Round:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.speller = Speller()
        self.steps: list[Step] = []
        self.polished: dict[Expr, Expr] = {}
        self.opened: set[Atom] = set()  # The divisions whose normal form has been asked for.
        # What a shortcut made each of. The way it was written may suit the terms around it better.
        self.origins: dict[Atom, Division] = {}
        self.pins: list[Pin] = []
        self.pins_of: dict[Atom, list[Pin]] = {}  # Those that a division's form rests on.
        self.signs: dict[Expr, Expr] = {}  # For divisors and their factors, that they are positive.

    def _step(self, rule: str, before: Expr, after: Expr, pins: Sequence[Pin] = ()) -> Expr:
        assumed = self.context.assumed
        if assumed is None:  # In a program, each range has a proof of its own among the reasons.
            pins = [*pins, *self.pins[-MOST_PINS:]]
            assumed = [pin.says for pin in pins]
        cited = pins or self.pins[-MOST_PINS:]
        lines = partial(_because, before, after, self.speller.positive, cited)
        self.steps.append(Step(rule, before, after, lines, given=[*self.signs.values(), *assumed]))
        return after

    def visit(self, node: Expr, children: list[Expr]) -> Expr:
        if not children:
            return node if self.context.is_blank else self._leaf(node)
        if isinstance(node, Division):
            division = with_children(node, list(map(self.polish, children)))
            assert isinstance(division, Division)
            return self.polished.get(division) or self._division(division)
        if type(node) is Mul:
            children = list(map(self._polish_factor, children))
        node = with_children(node, children)
        if type(node) is Add and (plain := _unbracketed(node)) is not node:
            return self._step("regroup", node, plain)
        return node

    def _leaf(self, node: Expr) -> Expr:
        pinned = self.context.pinned(node) if isinstance(node, Var) else None
        if pinned and (number := Const(pinned[0])).is_writable:
            pin = Pin(FloorDiv, Poly.of(node), ONE, *pinned)
            return self._step("known-range", node, number, [pin])
        return node

    def _division(self, node: Division) -> Expr:
        if type(node.rhs) is not Const and node.rhs not in self.signs:
            with suppress(TooLarge):
                self._note_positive(node.rhs)
        # Known ranges may do better than a shortcut, unless that is rid of the division altogether.
        if (short := shortcut(node)) and (self.context.is_blank or short.cost <= node.lhs.cost):
            self.polished[node] = self.polished[short] = short
            if short is node:
                return node
            self.origins.update(dict.fromkeys(collect(short).atoms(), node))
            return self._step("normal-form", node, short)
        self._open([node])
        return self._respelled(node, node, [node]) if node in self.speller.forms else node

    def _polish_factor(self, factor: Expr) -> Expr:
        is_sum = type(factor) is Add or type(factor) is Sub
        return self.polish(factor) if is_sum and factor.size <= LARGEST_FACTOR else factor

    def polish(self, expr: Expr) -> Expr:
        """The cheapest of a sum, its terms collected, and its normal form spelled out."""
        if not expr.cost or isinstance(expr, Division):
            return expr
        if expr not in self.polished:
            try:
                best = collected(expr)
            except TooLarge:
                best = expr
            divisions: list[Atom] = [*linked(expr)] if expr.cost > Division.price else []
            if self.pins_of:
                divisions += [atom for atom in collect(expr).atoms() if atom in self.pins_of]
            self._respelled(expr, best, divisions)
        return self.polished[expr]

    def _respelled(self, expr: Expr, best: Expr, divisions: Sequence[Atom]) -> Expr:
        """Put their normal forms for these divisions, and see if that can be spelled cheaper."""
        rule, pins, terms = "collect-terms", [], collect(expr)
        if divisions:
            self._open(divisions)
            with suppress(TooLarge):
                forms = self.speller.forms
                form = terms.substitute({atom: forms.get(atom) for atom in divisions}.get)
                for name, cheaper in self._spellings(form, best.cost):
                    if cheaper.cost < best.cost and cheaper.is_writable:
                        best, pins = cheaper, self._pins_under(terms)
                        rule = "known-range" if pins and name == "normal-form" else name
        self.polished[expr] = self.polished[best] = best
        return expr if best is expr else self._step(rule, expr, best, pins)

    def _spellings(self, form: Poly, to_beat: int) -> Iterable[tuple[str, Expr]]:
        if not self.pins and to_beat <= least_cost_of_form(form):
            return
        if least_cost(terms := self.speller.spell(form)) < to_beat:
            yield "normal-form", write(terms)
        if found := runs(form):
            shorter = sum((run * -scale for run, scale in found), form)
            yield "sum-of-run", write(self.speller.spell(shorter))

    def _pins_under(self, *sums: Poly) -> list[Pin]:
        if not self.pins:
            return []
        pins = [pin for terms in sums for a in terms.atoms() for pin in self.pins_of.get(a, ())]
        return list({id(pin): pin for pin in pins}.values())

    def _open(self, atoms: Iterable[Atom]) -> None:
        """Give these divisions a normal form, inner ones first. One too large stays as it is."""
        for atom in atoms:
            if atom.cost and atom not in self.opened and atom not in self.speller.forms:
                self.opened.add(atom)
                if isinstance(atom, Division):
                    n, d = collect(atom.lhs), collect(atom.rhs)
                    self._open(n.atoms() + d.atoms())
                    with suppress(TooLarge):
                        self._learn(atom, n, d)
                    if atom in self.origins:
                        self._open([self.origins[atom]])

    def _learn(self, node: Division, n: Poly, d: Poly) -> None:
        """Work out the node's normal form, and offer the speller ways to write it."""
        speller, context, kind = self.speller, self.context, type(node)
        divisor = speller.form(d)
        if divisor.number is not None and divisor.number <= 0:
            raise Undefined(f"{node.word} is undefined here: its divisor is {divisor}")
        if len(n.terms) + len(d.terms) > LONGEST_DIVIDEND or not node.is_writable:
            raise TooLarge
        inherited = self._pins_under(n, d)
        n, pins = without_known_multiples(context, n, d) if kind is Mod else (n, [])
        # n ceildiv d = (n + d - 1) floordiv d, and n mod d = n - d * (n floordiv d).
        numerator = n + d - 1 if kind is CeilDiv else n
        coarse, more_pins = without_small_part(context, numerator, d, speller.positive)
        pins += more_pins
        quotient = speller.floor(coarse, d)
        remainder = speller.form(numerator) - divisor * quotient
        speller.forms[node] = remainder if kind is Mod else quotient
        speller.offer(Piece(kind, n, d, speller.forms[node]))
        if kind is CeilDiv:  # What rounding up adds to n is (-n) mod d.
            speller.offer(Piece(Mod, -n, d, divisor - 1 - remainder))
        if kind is not Mod and (pinned := context.remainder(n, d)):
            # If the facts make n mod d a number r, then d * (n floordiv d) can be written n - r.
            pins.append(Pin(Mod, n, d, *pinned))
            rest = Poly.of(pinned[0])
            if kind is CeilDiv:  # Adding d - 1 steps the remainder back by one.
                rest = (rest or d) - 1
            speller.offer(Piece(None, rest, ONE, remainder))
        speller.offer_later(coarse, d, quotient, remainder if coarse is numerator else None)
        self.pins += pins
        if inherited or pins:
            self.pins_of[node] = inherited + pins

    def _note_positive(self, divisor: Expr) -> None:
        """A symbolic divisor is positive. Note it, with those of its factors known to be so."""
        d = collect(divisor)
        self._open(d.atoms())
        form = self.speller.form(d)
        if form.number is not None or len(self.signs) >= MOST_SIGNS:
            return
        factors = [Poly.of(a) for a in d.atoms() if d.degree > 1 and self.context.is_positive(a)]
        known = dict.fromkeys([*self.speller.positive, form, *factors])
        self.speller.positive = list(known)[:MOST_DIVISORS]
        for each in [divisor, *map(write, factors if self.context.assumed is None else ())]:
            self.signs[each] = relate(each, ">", 0)


def _because(before: Expr, after: Expr, positive: Sequence[Poly], pins: Sequence[Pin]) -> list[str]:
    """The theorems that bring both sides to normal form, and the ranges that do the rest."""
    if collect(before) == collect(after):
        return [Reason(f"both multiply out to {write(collect(after))}", "by algebra")]
    lines: list[str] = []
    with suppress(TooLarge):
        (old, new), uses = traced([value(before), value(after)], positive)
        lines += told(uses)
        if old == new:
            return [*lines, f"both have the normal form {as_expression(new)}"]
        if runs(old - new):
            lines.append("the quotients by n of n numbers in a row add up to the first number")
        elif not pins:
            lines.append(f"it remains that {as_expression(old - new)} = 0, as the proof shows")
    for pin in {pin.says: pin for pin in pins}.values():
        is_small = pin.kind is FloorDiv and not pin.number
        theorem = "" if pin.divisor == ONE else "by small" if is_small else "by quotient"
        lines += [*pin.lines, Reason(f"so {pin.says}", theorem)]
    return lines or ["both were spelled from one normal form, which is too large to show"]


def _unbracketed(expr: Add) -> Expr:
    """MLIR 22 misreads `x + ((x floordiv s) * s - 1)` as `x mod s`. Drop the outer brackets."""
    first = expr.rhs
    if not Division.price < first.cost < DEAREST_TO_REGROUP:
        return expr
    later: list[Add | Sub] = []
    while isinstance(first, Add | Sub):
        later.insert(0, first)
        first = first.lhs
    total = expr.lhs + first if later else expr
    for node in later:
        total = type(node)(total, node.rhs)
    return total
