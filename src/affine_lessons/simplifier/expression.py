"""Simplifies one expression, from the leaves up.

A division is first offered to the stated rules, and then reduced like a fraction. Where divisions
have to do with each other, or with what is known, they get a normal form. That is written out again
as an expression, and kept only if it is cheaper.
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
from affine_lessons.simplifier.bounded import (
    KnownValue,
    without_known_multiples,
    without_small_part,
)
from affine_lessons.simplifier.identities import IDENTITIES
from affine_lessons.simplifier.interaction import linked
from affine_lessons.simplifier.ranges import Context
from affine_lessons.simplifier.reduction import reduced
from affine_lessons.simplifier.spelling import Piece, Speller, least_cost_of_form
from affine_lessons.simplifier.steps import Step

LONGEST_DIVIDEND = 64  # Terms. A division of anything longer is left as it stands.
MOST_CITED = 8  # Of those that other divisions have, how many a step may cite.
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
        # What each was before it was reduced. That form may suit its neighbours better.
        self.origins: dict[Atom, Division] = {}
        self.known: list[KnownValue] = []
        self.known_of: dict[Atom, list[KnownValue]] = {}  # Those that a division's form rests on.
        self.signs: dict[Expr, Expr] = {}  # For divisors and their factors, that they are positive.

    def _step(self, rule: str, before: Expr, after: Expr, known: Sequence[KnownValue] = ()) -> Expr:
        assumed = self.context.assumed
        if assumed is None:  # In a program, each range has a proof of its own among the reasons.
            known = [*known, *self.known[-MOST_CITED:]]
            assumed = [fact.says for fact in known]
        cited = known or self.known[-MOST_CITED:]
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
        fixed = self.context.fixed(node) if isinstance(node, Var) else None
        if fixed and (number := Const(fixed[0])).is_writable:
            fact = KnownValue(FloorDiv, Poly.of(node), ONE, *fixed)
            return self._step("known-range", node, number, [fact])
        return node

    def _division(self, node: Division) -> Expr:
        if type(node.rhs) is not Const and node.rhs not in self.signs:
            with suppress(TooLarge):
                self._note_positive(node.rhs)
        if not isinstance(node.rhs, Const) or node.rhs.value > 0:  # Or else it is undefined.
            for rule in IDENTITIES:
                if isinstance(new := rule(node), Expr) and new.cost < node.cost:
                    self.steps.append(Step(rule.name, node, new, (rule.statement,)))
                    return new
        # Known ranges may do better than reducing, unless that is rid of the division altogether.
        if (short := reduced(node)) and (self.context.is_blank or short.cost <= node.lhs.cost):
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
            if self.known_of:
                divisions += [atom for atom in collect(expr).atoms() if atom in self.known_of]
            self._respelled(expr, best, divisions)
        return self.polished[expr]

    def _respelled(self, expr: Expr, best: Expr, divisions: Sequence[Atom]) -> Expr:
        """Put their normal forms for these divisions, and see if that can be spelled cheaper."""
        rule, known, terms = "collect-terms", [], collect(expr)
        if divisions:
            self._open(divisions)
            with suppress(TooLarge):
                forms = self.speller.forms
                form = terms.substitute({atom: forms.get(atom) for atom in divisions}.get)
                for name, cheaper in self._spellings(form, best.cost):
                    if cheaper.cost < best.cost and cheaper.is_writable:
                        best, known = cheaper, self._known_under(terms)
                        rule = "known-range" if known and name == "normal-form" else name
        self.polished[expr] = self.polished[best] = best
        return expr if best is expr else self._step(rule, expr, best, known)

    def _spellings(self, form: Poly, to_beat: int) -> Iterable[tuple[str, Expr]]:
        if not self.known and to_beat <= least_cost_of_form(form):
            return
        if least_cost(terms := self.speller.spell(form)) < to_beat:
            yield "normal-form", write(terms)
        if found := runs(form):
            shorter = sum((run * -scale for run, scale in found), form)
            yield "sum-of-run", write(self.speller.spell(shorter))

    def _known_under(self, *sums: Poly) -> list[KnownValue]:
        if not self.known:
            return []
        known = [fact for terms in sums for a in terms.atoms() for fact in self.known_of.get(a, ())]
        return list({id(fact): fact for fact in known}.values())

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
        inherited = self._known_under(n, d)
        n, known = without_known_multiples(context, n, d) if kind is Mod else (n, [])
        # n ceildiv d = (n + d - 1) floordiv d, and n mod d = n - d * (n floordiv d).
        numerator = n + d - 1 if kind is CeilDiv else n
        coarse, more = without_small_part(context, numerator, d, speller.positive)
        known += more
        quotient = speller.floor(coarse, d)
        remainder = speller.form(numerator) - divisor * quotient
        speller.forms[node] = remainder if kind is Mod else quotient
        speller.offer(Piece(kind, n, d, speller.forms[node]))
        if kind is CeilDiv:  # What rounding up adds to n is (-n) mod d.
            speller.offer(Piece(Mod, -n, d, divisor - 1 - remainder))
        if kind is not Mod and (fixed := context.remainder(n, d)):
            # If the facts make n mod d a number r, then d * (n floordiv d) can be written n - r.
            known.append(KnownValue(Mod, n, d, *fixed))
            rest = Poly.of(fixed[0])
            if kind is CeilDiv:  # Adding d - 1 steps the remainder back by one.
                rest = (rest or d) - 1
            speller.offer(Piece(None, rest, ONE, remainder))
        speller.offer_later(coarse, d, quotient, remainder if coarse is numerator else None)
        self.known += known
        if inherited or known:
            self.known_of[node] = inherited + known

    def _note_positive(self, divisor: Expr) -> None:
        """A symbolic divisor is positive. Note it, with those of its factors known to be so."""
        d = collect(divisor)
        self._open(d.atoms())
        form = self.speller.form(d)
        if form.number is not None or len(self.signs) >= MOST_SIGNS:
            return
        factors = [Poly.of(a) for a in d.atoms() if d.degree > 1 and self.context.is_positive(a)]
        positive = dict.fromkeys([*self.speller.positive, form, *factors])
        self.speller.positive = list(positive)[:MOST_DIVISORS]
        for each in [divisor, *map(write, factors if self.context.assumed is None else ())]:
            self.signs[each] = relate(each, ">", 0)


def _because(
    before: Expr, after: Expr, positive: Sequence[Poly], known: Sequence[KnownValue]
) -> list[str]:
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
        elif not known:
            lines.append(f"it remains that {as_expression(old - new)} = 0, as the proof shows")
    for fact in {fact.says: fact for fact in known}.values():
        is_small = fact.kind is FloorDiv and not fact.number
        theorem = "" if fact.divisor == ONE else "by small" if is_small else "by quotient"
        lines += [*fact.lines, Reason(f"so {fact.says}", theorem)]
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
