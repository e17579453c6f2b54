"""Writes a theorem of the kernel out as a proof in the language.

A line is written as soon as one move gives it. Only where none does are its cases opened up.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from affine_lessons import kernel
from affine_lessons.expr import Error, Expr, Sym, relate, substitute
from affine_lessons.kernel import (
    FALSE,
    And,
    Floor,
    Formula,
    Or,
    Poly,
    Statement,
    Theorem,
    TooLarge,
    by_order,
    formula,
    inequalities,
    leaves,
    negation,
    zero,
)
from affine_lessons.proofs.algebra import Known, poly_of
from affine_lessons.proofs.checking import WORK
from affine_lessons.proofs.feedback import Checked
from affine_lessons.proofs.moves import MOVES, Task, algebra, division
from affine_lessons.proofs.verification import shipped, verify
from affine_lessons.prover import Budget, Names, Use

REASON_COLUMN = 44


class _Stuck(Exception):
    """No move gives a line."""


def written(statement: Statement, theorem: Theorem) -> Checked | None:
    """The proof as text, read back and checked."""
    with suppress(TooLarge, _Stuck, Error):
        return verify(_Writer(statement, theorem).text()) or None
    return None


@dataclass
class _Draft:
    """The proof as far as it is written, inside one case."""

    known: Known
    supposed: frozenset[Formula]
    have: set[Formula]  # What needs no further line.
    depth: int = 0


class _Writer:
    def __init__(self, statement: Statement, theorem: Theorem) -> None:
        self.statement, self.theorem = statement, theorem
        self.lines: list[str] = []
        self.count = 0
        self.names: dict[Expr, Expr] = {}
        self.wording = Names({})

    def text(self) -> str:
        statement, given = self.statement, frozenset(self.statement.hypotheses)
        known = Known(Budget(WORK)).plus(*map(kernel.assume, statement.hypotheses))
        draft = _Draft(known, given, set(given))
        parts = self.theorem.parents
        if not any(isinstance(each.detail, Use) for each in _below(self.theorem, given, deep=True)):
            # A proof that cites no theorem opens by naming every quotient.
            atoms = known.atoms | dict.fromkeys(leaves(*inequalities(statement.goal)))
            for atom in sorted(atoms, key=by_order):
                if isinstance(atom, Floor) and (found := division(draft.known, atom)):
                    self._let(atom, found.parents[1].claim, draft)
        for part in parts[: len(statement.obligations)]:
            self._want(part, draft)
        for part, claim in zip(parts[len(statement.obligations) :], statement.claims, strict=True):
            self._want(part, draft, claim)
        if not self.count:
            self._write(draft, f"1. {statement.claims[0]}", "algebra")
        return "\n".join([str(statement), *self.lines, ""])

    def _write(self, draft: _Draft, text: str, move: str = "") -> None:
        text = "    " * draft.depth + text
        self.lines.append(f"{text.ljust(REASON_COLUMN - 2)}  by {move}" if move else text)

    def _step(self, draft: _Draft, text: object, move: str, claim: Formula) -> None:
        self.count += 1
        self._write(draft, f"{self.count}. {text}", move)
        self._learn(draft, claim)

    def _learn(self, draft: _Draft, claim: Formula) -> None:
        draft.known = draft.known.plus(kernel.assume(claim))
        draft.have.add(claim)

    def _want(self, theorem: Theorem, draft: _Draft, text: Expr | None = None) -> None:
        """Write lines that end in the theorem's claim."""
        claim = theorem.claim
        if isinstance(claim, Poly) and claim.number is not None:
            claim = FALSE if claim.number < 0 else And(())
        if claim in draft.have or claim == And(()):
            return
        while text and theorem.rule == "noted" and isinstance(theorem.detail, str):
            theorem = theorem.parents[0]
        for each in _below(theorem, draft.supposed):
            self._want(each, draft)
        note = theorem.detail if theorem.rule == "noted" else ""
        hint = "divide" if isinstance(note, Floor) else note
        if isinstance(note, Floor) and not draft.depth:
            self._let(note, claim, draft)
        elif isinstance(note, Use):
            self._use(note, draft)
            draft.have.add(claim)
        elif isinstance(note, tuple) and note[0] not in note[1].atoms():
            self._quotient(note[0], note[1], draft)
            draft.have.add(claim)
        elif not self._line(theorem, claim, draft, text, hint):
            self._open(theorem, draft)
            if not self._line(theorem, claim, draft, text, "cases"):
                raise _Stuck

    def _let(self, atom: Floor, claim: Formula, draft: _Draft) -> None:
        taken = {str(name).lower() for name in (*self.statement.names, *self.names.values())}
        pairs = ((f"q{n}", f"r{n}") for n in itertools.count(1))
        q, r = next(filter(taken.isdisjoint, pairs))
        x, n = self.wording.expression(atom.p), self.wording.expression(atom.q)
        self._write(draft, f"let {q}, {r} = divide({x}, {n})")
        x, n = self._meant(x), self._meant(n)
        self.names |= {x // n: Sym(q), x % n: Sym(r)}
        self.wording = Names(self.names)
        self._learn(draft, claim)

    def _meant(self, expr: Expr) -> Expr:
        return substitute(expr, {name: meant for meant, name in self.names.items()})

    def _use(self, use: Use, draft: _Draft) -> None:
        lemma, worded = shipped(use.theorem), self.wording.expression
        assert lemma and lemma.statement
        at = ", ".join(f"{var} = {worded(use.values[var.name])}" for var in lemma.statement.names)
        text = relate(worded(use.p) // worded(use.q), "==", worded(use.result))
        self._step(draft, text, f"{use.theorem} with {at}", formula(self._meant(text)))

    def _quotient(self, atom: Floor, guess: Poly, draft: _Draft) -> None:
        """Write `x floordiv n == q`, after `x == n*q + r` if r has a shorter name."""
        worded, rest = self.wording.expression, atom.p - atom.q * guess
        remainders = [a.p - a.q * Poly.of(a) for a in draft.known.atoms]
        equal = [each for each in remainders if not draft.known.reduced(each - rest)]
        left = min(rest, draft.known.reduced(rest), *equal, key=lambda p: worded(p).size)
        if guess and worded(left).size < worded(rest).size + 2 * (len(guess.terms) > 1):
            text = relate(worded(atom.p), "==", worded(atom.q) * worded(guess) + worded(left))
            self._step(draft, text, "algebra", formula(self._meant(text)))
        text = relate(worded(Poly.of(atom)), "==", worded(guess))
        self._step(draft, text, "quotient", formula(self._meant(text)))

    def _line(
        self, theorem: Theorem, claim: Formula, draft: _Draft, text: Expr | None, hint: str
    ) -> bool:
        """Write the claim as one line, if some move gives it."""
        shown = text or (None if claim == FALSE else self.wording.condition(claim))
        if hint == "multiply" and claim != FALSE:
            a, b = (self.wording.expression(poly_of(each)) for each in theorem.parents[0].parents)
            shown = relate(a * b, ">=", 0)
        meant = [self._meant(shown)] if shown else []
        task = Task(formula(meant[0]) if meant else FALSE, meant)
        hinted = [hint] if hint in MOVES and hint != "cases" else []
        tries = ["algebra", *hinted, "round", "cancel", "multiply"]
        if hint == "cases" and draft.known.choices:
            tries = ["algebra", "cases"]
        for move in dict.fromkeys(tries):
            draft.known.budget.left = WORK // 4
            with suppress(TooLarge):
                if MOVES[move](draft.known, task):
                    draft.known.budget.left = WORK
                    # What follows by algebra goes unsaid, unless it is an equation.
                    is_plain = _is_bounds(claim) and algebra(draft.known, Task(claim))
                    if move != "algebra" or not (text or is_plain):
                        self._step(draft, shown or "contradiction", move, claim)
                    self._tie(claim, draft)
                    return True
        draft.known.budget.left = WORK
        return False

    def _tie(self, claim: Formula, draft: _Draft) -> None:
        """Two opposite bounds are an equation, which later lines may put in."""
        for gap in inequalities(claim) if _is_bounds(claim) else ():
            is_news = draft.known.reduced(gap) and not draft.known.refute()
            if is_news and algebra(draft.known, Task(-gap)):
                self._step(draft, self.wording.condition(zero(gap)), "algebra", zero(gap))

    def _open(self, theorem: Theorem, draft: _Draft) -> None:
        """Write the cases and suppositions that the theorem rests on."""
        if theorem.rule == "suppose" and not theorem.parents[0].given <= draft.supposed:
            self._block("suppose", negation(theorem.claim), theorem.parents[0], draft)
        elif theorem.rule == "cases" and isinstance(choice := theorem.parents[0].claim, Or):
            for option, branch in zip(choice.parts, theorem.parents[1:], strict=True):
                self._block("case", option, branch, draft)
        elif theorem.rule == "noted" or theorem.rule == "suppose":
            self._open(theorem.parents[0], draft)
        else:
            for parent in theorem.parents:
                self._want(parent, draft)

    def _block(self, word: str, option: Formula, theorem: Theorem, draft: _Draft) -> None:
        self._write(draft, f"{word} {self.wording.condition(option)}:")
        inner = _Draft(draft.known, draft.supposed | {option}, set(draft.have), draft.depth + 1)
        self._learn(inner, option)
        before = len(self.lines)
        self._want(theorem, inner)
        if len(self.lines) == before:
            self._step(inner, self.wording.condition(theorem.claim), "algebra", theorem.claim)
        if_so = Or((And((option, theorem.claim)), negation(option)))
        self._learn(draft, negation(option) if FALSE in inner.have else if_so)


def _is_bounds(claim: Formula) -> bool:
    """Is it made of inequalities alone, with no equation among them?"""
    if isinstance(claim, And):
        return all(isinstance(part, Poly) and -part not in claim.parts for part in claim.parts)
    return isinstance(claim, Poly) and claim != FALSE


def _below(theorem: Theorem, supposed: frozenset[Formula], deep: bool = False) -> Iterator[Theorem]:
    """The nearest noted theorems that this one rests on, and that hold where it stands."""
    seen, stack = set(), list(theorem.parents[::-1])
    while stack:
        if (each := stack.pop()) not in seen:
            seen.add(each)
            if is_line := each.rule == "noted" and each.given <= supposed:
                yield each
            if each.rule != "instance" and (deep or not is_line):
                stack += each.parents[::-1]
