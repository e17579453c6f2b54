"""What the writer of a proof is told: that it holds, or numbers that break it, or what it lacks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Literal, NamedTuple

from affine_lessons.expr import (
    CeilDiv,
    Expr,
    FloorDiv,
    Mod,
    Sym,
    assignments,
    comparisons,
    divisors,
    nodes,
    opposite,
    relate,
)
from affine_lessons.kernel import (
    FALSE,
    Floor,
    Formula,
    Poly,
    Statement,
    Theorem,
    TooLarge,
    formula,
    inequalities,
    leaves,
    positive,
    value,
)
from affine_lessons.proofs import moves
from affine_lessons.proofs.algebra import Known, by_cases, prove, put_in
from affine_lessons.proofs.explore import explore, lemma
from affine_lessons.proofs.lines import Line, Script
from affine_lessons.proofs.moves import MOVES, Task
from affine_lessons.proofs.reach import Demands
from affine_lessons.proofs.samples import Sample, example, samples
from affine_lessons.prover import naming
from affine_lessons.smt import solve, truth_of

Status = Literal["proved", "unfinished", "refused", "unreadable"]
TRUTH_WORK = 100_000  # To find out whether a refused line is true.
HINT_WORK = 100_000  # To find out what it lacks.
FEW_STARTS = 60  # Of a quick look for an example.
Z3_EFFORT, Z3_MILLISECONDS = 150_000, 400


class Marked(NamedTuple):
    number: int  # In the text.
    depth: int
    text: str
    is_right: bool | None  # None: it was not reached.


@dataclass(frozen=True, repr=False)
class Checked:
    """What `verify` answers. It is true only if the claim is proved."""

    status: Status
    message: str
    name: str = ""
    statement: Statement | None = None
    lines: tuple[Marked, ...] = ()
    uses: frozenset[str] = frozenset()  # The shipped theorems that it rests on.
    theorem: Theorem | None = None
    known: tuple[str, ...] = ()
    left: tuple[str, ...] = ()
    counterexample: Mapping[str, int] | None = None
    text: str = ""
    earlier: tuple[Checked, ...] = ()  # The theorems before it in the same text.
    loop: Script | None = None  # If it is about a loop. Its `statement` is then that of one part.

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __repr__(self) -> str:
        if self.status == "unreadable":
            return self.message
        claims = "; ".join(map(str, self.statement.claims)) if self.statement else ""
        if self.loop:
            claims = "; ".join(map(str, self.loop.claims)) + ", when the loop ends"
        if self.statement and self.statement.hidden_signs:
            claims += f"; {self.statement.hidden_signs}"
        name = f" {self.name}" if self.name else ""
        out = [*map(repr, self.earlier), f"{self.status}{name}: {self.message or claims}"]
        out += [f"  line {m.number}: {m.text}" for m in self.lines if m.is_right is False]
        for heading, facts in (("known", self.known), ("left to show", self.left)):
            out += [f"  {heading}:", *(f"    {fact}" for fact in facts)] if facts else []
        return "\n".join(out)


class Why(NamedTuple):
    message: str
    example: dict[str, int] | None = None


def names_of(let: Line) -> list[Expr]:
    return [Sym(name) for name in let.values]


def facts_of(let: Line) -> list[str]:
    match list(let.values.values()), names_of(let):
        case [FloorDiv(x, n), Mod() as rest], [q, r] if rest is x % n:
            return [f"{x} == {n * q + r}", f"0 <= {r} < {n}"]
    return [f"{name} == {expr}" for name, expr in let.values.items()]


def is_vacuous(statement: Statement, known: Known) -> bool:
    """Are the hypotheses shown to contradict each other?"""
    if next(samples(statement.hypotheses, FEW_STARTS), None) is not None:
        return False
    for atom in list(known.atoms)[::-1]:
        if isinstance(atom, Floor) and (found := moves.division(known, atom)):
            known = known.plus(found)
    known = moves.with_minima(known, list(known.atoms))
    refuter = moves.whole_numbers
    return bool(by_cases(known, known.choices, refuter) or lemma(known, FALSE, thorough=True))


def _signs(exprs: Sequence[Expr]) -> list[Expr]:
    return [relate(d, ">", 0) for expr in exprs for d in divisors(expr)]


def _where(at: Mapping[str, int]) -> str:
    values = assignments(at)
    return f"At {values}, " if values else "Here "


def _is_ceiling(atom: Floor, exprs: Sequence[Expr]) -> bool:
    """Was this quotient written as a `ceildiv`? To the kernel, that is -(-x floordiv n)."""
    ceilings = [e for each in exprs for e in nodes(each) if isinstance(e, CeilDiv)]
    return any(value(e) == -Poly.of(atom) for e in ceilings)


@dataclass
class Situation:
    """A point in a proof."""

    statement: Statement
    supposed: Sequence[Expr]
    names: Mapping[Expr, Expr]  # The name that a `let` gave to each expression.
    known: Known
    cases: Sequence[tuple[Line, Known]]  # Each with what is known at its end.
    demands: Demands

    def text_of(self, poly: Poly) -> str:
        return str(naming.Names(self.names).expression(poly))

    def false_claim(self) -> Why | None:
        claim = reduce(lambda a, b: relate(a, "and", b), self.statement.claims)
        for divisor in divisors(claim):
            is_new = value(divisor) - 1 in self.statement.obligations
            if is_new and (point := self._breaking([relate(divisor, ">", 0)])[0]) is not None:
                at, number = self._at(point), point.value(value(divisor))
                return Why(f"is false. {_where(at)}it divides by {number}.", at)
        point = self._breaking([claim])[0]
        return None if point is None else self._false([claim], point)

    def _breaking(self, written: Sequence[Expr]) -> tuple[Sample | None, bool]:
        """Numbers that break a line. If there are none to give: is it sure that there are none?"""
        conditions = [*self.supposed, *map(opposite, written)]
        formulas = [*self.statement.hypotheses, *positive(conditions), *map(formula, conditions)]
        names = self.statement.names
        point = example(formulas, FEW_STARTS)
        if point is None and self._is_provable(written):
            return None, True
        if (point := example(formulas) if point is None else point) is not None:
            return Sample({name: point[name] for name in names}), False
        truth = truth_of([*self.statement.givens, *_signs(self.statement.defined), *conditions])
        try:
            answer, numbers = solve([truth], [x.name for x in names], Z3_EFFORT, Z3_MILLISECONDS)
        except ImportError:
            return None, False
        point = Sample(zip(names, numbers, strict=False))
        if answer == "sat" and all(map(point.holds, formulas)):
            return point, False
        return None, answer == "unsat"

    def _is_provable(self, written: Sequence[Expr]) -> bool:
        signs = _signs([*self.statement.defined, *written])
        givens = [*self.statement.givens, *signs, *self.supposed]
        return bool(explore(Statement(givens, written or [relate(0, "==", 1)]), TRUTH_WORK))

    def _at(self, point: Sample) -> dict[str, int]:
        at = {name.name: point[name] for name in self.statement.names}
        return at | {
            str(name): point.value(value(e)) for e, name in self.names.items() if str(name) != "_"
        }

    def _false(self, written: Sequence[Expr], point: Sample) -> Why:
        at = self._at(point)
        broken = [c for each in written for c in comparisons(each) if not point.holds(formula(c))]
        if not broken:
            return Why(f"is false. {_where(at)}all that is known holds.", at)
        a, b = (point.value(value(side)) for side in broken[0].children)
        return Why(f"is false. {_where(at)}it says {a} {broken[0].word} {b}.", at)

    def other_move(self, task: Task, tried: str) -> str | None:
        situation = task, self.statement.givens, self.known
        with suppress(TooLarge):
            allowed = [m for m in MOVES if not self.demands.objection(m, *situation)]
            return next((m for m in allowed if m != tried and MOVES[m](self.known, task)), None)
        return None

    def if_false(self, task: Task) -> Why | None:
        point = self._breaking(task.written)[0]
        return None if point is None else self._false(task.written, point)

    def refusal(self, task: Task, move: str, missing: Formula | None) -> Why:
        """Why a move did not give a line."""
        other = self.other_move(task, move)
        point, is_true = (None, True) if other else self._breaking(task.written)
        if point is not None:
            return self._false(task.written, point)
        self.known.budget.left = HINT_WORK
        hint = "Put a smaller step before it."
        with suppress(TooLarge):
            hint = self._missing(task, move, missing) or hint
        if other and not missing and not (move == "cases" and self.cases):
            hint = f"What is missing is another move: it follows by `{other}`."
        verdict = "is true" if is_true else "may be true (no numbers were found that break it)"
        return Why(f"{verdict}, but too far for `{move}`. {hint}")

    def _missing(self, task: Task, move: str, missing: Formula | None) -> str:
        names = naming.Names(self.names)
        if missing is not None:
            return f"What is missing is `{names.condition(missing)}`, which that theorem needs."
        if move not in MOVES:
            return (
                "No way was found to make that theorem's claim into this line. If you see one, "
                f"say what the theorem's names stand for: `by {move} with x = ...`."
            )
        if move == "cases" and self.cases:
            return self._missing_case(task)
        floors = task.floors
        for atom in floors:
            if not moves.positive(self.known, atom.q):
                return (
                    f"What is missing is `{self.text_of(atom.q)} > 0`: a divisor must be positive."
                )
        tied = leaves(*self.known.rows, *self.known.equations)
        loose = [atom for atom in floors if atom not in tied]
        if move == "quotient" and (meant := loose or floors or self._named_floors(task)):
            return self._missing_for_quotient(task, meant[0])
        for atom in loose[-1:]:
            if _is_ceiling(atom, task.written):
                ceiling = self.text_of(-Poly.of(atom))
                return f"What is missing is any fact about `{ceiling}`. Bound it `by divide`."
            x, n = self.text_of(atom.p), self.text_of(atom.q)
            return (
                f"What is missing is any fact about the quotient of {x} by {n}. "
                f"Name it with `let q, r = divide({x}, {n})`, or fix it `by quotient`."
            )
        for gap in inequalities(task.goal):
            if gap.number is None and not prove(self.known, gap):
                return self._missing_bound(gap)
        return ""

    def _missing_bound(self, gap: Poly) -> str:
        names = naming.Names(self.names)
        for n in [a.q for a in self.known.atoms if isinstance(a, Floor) and a.q.number is None]:
            # A multiple of n that is more than -n is at least 0.
            if gap.exactly_over(n) and prove(self.known, gap + n - 1):
                return (
                    f"Adding up what is known gives only `{names.condition(gap + n - 1)}`. "
                    f"Write that, then drop the factor {self.text_of(n)} `by cancel`."
                )
        rest = names.condition(self.known.reduced(gap))
        return f"What is missing is `{rest}`: adding up what is known does not give it."

    def _named_floors(self, task: Task) -> list[Floor]:
        """The quotients that the line speaks of by a given's name for them."""
        floors = [atom for atom in self.known.atoms if isinstance(atom, Floor)]
        return [atom for atom in floors if any(moves.guesses(self.known, atom, task))]

    def _shortest(self, poly: Poly) -> Poly:
        """With known equations put in, where that makes it easier to read."""
        names = naming.Names(self.names)
        for equation in self.known.equations:
            forms = [poly, *put_in(equation, poly)]
            poly = min(forms, key=lambda each: names.expression(each).cost)
        return poly

    def _missing_case(self, task: Task) -> str:
        for line, known in self.cases:
            if not moves.cases(known, task):
                return f"What is missing is a line that gives it in the case `{line.condition}`."
        rest = [opposite(line.condition) for line, _ in self.cases if line.condition]
        gaps = list(map(formula, rest))
        if len(gaps) == 2 and isinstance(gaps[0], Poly) and -gaps[0] == gaps[1]:
            lhs, rhs = rest[0].children  # a >= b and a <= b leave only a == b.
            if value(lhs) - value(rhs) in gaps:
                rest = [relate(lhs, "==", rhs)]
        return f"What is missing is the case `{' and '.join(map(str, rest))}`."

    def _missing_for_quotient(self, task: Task, atom: Floor) -> str:
        sign = -1 if _is_ceiling(atom, [*task.written, *self.statement.givens]) else 1
        x, n = self.text_of(atom.p * sign), self.text_of(atom.q)
        for guess in list(moves.guesses(self.known, atom, task))[:1]:
            rest = self._shortest(atom.p - atom.q * guess)
            bounds = {
                rest: f"`0 <= {self.text_of(rest)}`",
                atom.q - 1 - rest: f"`{self.text_of(rest)} < {n}`",
            }
            lacking = [text for bound, text in bounds.items() if not prove(self.known, bound)]
            if guess and lacking:
                what = f"the quotient of {x} by {n}" + (", rounded up," if sign < 0 else "")
                return (
                    f"For {what} to be {self.text_of(guess * sign)}, what is left over "
                    f"must be in range. What is missing is {' and '.join(lacking)}."
                )
        form = f"{x} == {f'({n})' if ' ' in n else n}*(...) {'+' if sign > 0 else '-'} rest"
        return f"What is missing is a line `{form}`, with `0 <= rest < {n}`."
