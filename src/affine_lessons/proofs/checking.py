"""Goes through the lines of one proof, checking each by the one move that it names."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from affine_lessons import kernel
from affine_lessons.expr import Error, Expr, divisors, operands, substitute
from affine_lessons.kernel import (
    FALSE,
    And,
    Floor,
    Or,
    Poly,
    Theorem,
    TooLarge,
    formula,
    leaves,
    negation,
    value,
)
from affine_lessons.progress import progress
from affine_lessons.proofs import feedback, moves
from affine_lessons.proofs.algebra import Known
from affine_lessons.proofs.explore import solve, start
from affine_lessons.proofs.feedback import Checked, Marked, Situation
from affine_lessons.proofs.lines import Line, Script, flat
from affine_lessons.proofs.matching import by_theorem
from affine_lessons.proofs.moves import MOVES, OTHER_NAMES, Task
from affine_lessons.proofs.reach import Demands
from affine_lessons.prover import Budget

WORK = 400_000  # For one line.
MOST_LINES = 500  # Of one theorem. Each line may use all before it, so time grows as the square.
_MOVE_OF = {
    other: move for move, others in OTHER_NAMES.items() for other in [move, *others.split()]
}


class _Refused(Exception):
    """Carries the answer out of the cases."""


@dataclass
class _Branch:
    """The proof as it stands inside one case."""

    known: Known
    supposed: list[Expr]
    names: dict[Expr, Expr]
    facts: list[str]  # As the student would write them.
    earlier: list[Expr] = field(default_factory=list)
    pending: list[tuple[Line, Floor]] = field(default_factory=list)  # Lets that wait for a sign.
    cases: list[tuple[Line, Known]] = field(default_factory=list)


class Checker:
    """The lines may take the `borrowed` divisors to be positive. The other cases are searched."""

    def __init__(
        self,
        script: Script,
        lemmas: Mapping[str, Callable[[], Checked]],
        demands: Demands,
        borrowed: Sequence[Poly] = (),
    ) -> None:
        self.demands, self.borrowed = demands, borrowed
        self.script, self.statement, self.lemmas = script, script.statement, lemmas
        self.budget = Budget(WORK)
        self.marks: dict[int, Marked] = {}
        self.by_label: dict[str, Theorem] = {}
        self.uses: set[str] = set()
        self.every = flat(script.lines)
        self.labels = {line.label for line, _ in self.every}

    def run(self) -> Checked:
        statement = self.statement
        if not statement.claims:
            why = "There is no claim yet. Start with a line such as `claim x + x == 2*x`."
            return Checked("unfinished", why)
        if len(self.every) > MOST_LINES:
            why = f"A proof may have at most {MOST_LINES} lines. Split it into named theorems."
            return self._answer("refused", why)
        try:
            hypotheses = [*self.borrowed, *statement.hypotheses]
            known = Known(self.budget).plus(*map(kernel.assume, hypotheses))
            positive = [d for expr in statement.defined for d in divisors(expr)]
            signs = [f"{d} > 0" for d in positive if value(d).number is None]
            facts = dict.fromkeys([*map(str, statement.givens), *signs])
            branch = _Branch(known, [], {}, list(facts))
            # A loop may make no trip, so in that part of its proof the givens may well be absurd.
            is_whole = not self.script.part_of_loop
            if not (is_vacuous := is_whole and feedback.is_vacuous(statement, known)):
                steps = sum(line.kind != "let" for line, _ in self.every)
                with progress("verify", steps) as self.tick:
                    self._lines(self.script.lines, branch)
            if is_vacuous or (is_whole and feedback.is_vacuous(statement, branch.known)):
                why = "The givens contradict each other, or leave no divisor positive."
                return self._answer("refused", why)
            return self._conclude(branch)
        except _Refused as refusal:
            answer: Checked = refusal.args[0]
            return answer
        except TooLarge:
            why = "This is too large to check. Split it into smaller steps."
            return self._answer("refused", why)

    def _answer(self, status: feedback.Status, message: str) -> Checked:
        lines = [
            self.marks.get(id(line)) or Marked(line.place.line, depth, line.text, None)
            for line, depth in self.every
        ]
        return Checked(
            status, message, self.script.name, self.statement, tuple(lines), frozenset(self.uses)
        )

    def _mark(self, line: Line, is_right: bool) -> None:
        depth = next(depth for each, depth in self.every if each is line)
        self.marks[id(line)] = Marked(line.place.line, depth, line.text, is_right)

    def _situation(self, branch: _Branch) -> Situation:
        self.budget.left = WORK // 2
        parts = self.statement, branch.supposed, branch.names, branch.known, branch.cases
        return Situation(*parts, self.demands)

    def _refuse(self, line: Line, branch: _Branch, why: feedback.Why) -> None:
        self._mark(line, False)
        where = f"Line {line.label}" if line.label else f"The line `{line.text}`"
        answer = self._answer("refused", f"{where} {why.message}")
        if false := replace(self._situation(branch), supposed=(), names={}).false_claim():
            # What a true line lacks is of no interest, if it leads to a false claim.
            also = f"\n{answer.message}" if why.example else ""
            answer = replace(answer, message=f"The claim {false.message}{also}")
            why = why if why.example else false
        elif self.script.has_gap and not why.example:
            answer = replace(answer, status="unfinished")
        known = () if why.example else tuple(branch.facts)
        raise _Refused(replace(answer, known=known, counterexample=why.example))

    def _conclude(self, branch: _Branch) -> Checked:
        statement, self.budget.left = self.statement, WORK
        move = moves.cases if branch.cases else moves.algebra
        found = [
            moves.positive(branch.known, gap + 1) or move(branch.known, Task(gap))
            for gap in statement.obligations
        ]
        found += [move(branch.known, Task(formula(claim), [claim])) for claim in statement.claims]
        is_written = self.script.part_of_loop or (self.script.lines and not self.script.has_gap)
        if is_written and all(found):
            theorem = kernel.both(*[each for each in found if each])
            for sign in self.borrowed:
                otherwise = [negation(sign), *statement.hypotheses]
                if not (rest := solve(start(otherwise, WORK), otherwise, statement.goal)):
                    return self._answer("refused", f"The case {sign + 1} <= 0 is left open.")
                theorem = kernel.cases(kernel.split(sign), [theorem, rest])
            if not statement.is_proved_by(theorem):
                raise kernel.Invalid("the theorem is not the one that was stated")
            return replace(self._answer("proved", ""), theorem=theorem)
        situation = self._situation(branch)
        if why := situation.false_claim():
            answer = self._answer("refused", f"The claim {why.message}")
            return replace(answer, counterexample=why.example)
        wanted = [
            *(f"{situation.text_of(gap + 1)} > 0" for gap in statement.obligations),
            *map(str, statement.claims),
        ]
        left = tuple(text for text, theorem in zip(wanted, found, strict=True) if not theorem)
        message = "The claim does not yet follow from these lines by algebra."
        claims = Task(And(tuple(map(formula, statement.claims))), statement.claims, branch.earlier)
        if not self.script.has_gap and (other := situation.other_move(claims, "algebra")):
            message += f" Write it as a last line, `by {other}`."
        if not self.script.lines and not self.script.part_of_loop:
            message = "There are no steps yet. Write a line, with a move such as `by algebra`."
        elif not left:
            message = "Fill in each `...`."
        answer = self._answer("unfinished", message)
        return replace(answer, known=tuple(branch.facts), left=left or tuple(wanted))

    def _lines(self, lines: Sequence[Line], branch: _Branch) -> list[Theorem]:
        """Check these lines, and return what they have shown."""
        shown: list[Theorem] = []
        for line in lines:
            if line.kind == "let":
                self._let(line, branch)
        todo = [line for line in lines if line.kind != "let"]
        while True:
            shown += self._divisions(branch)
            if not todo:
                break
            line = next((each for each in todo if not self._waits(each, todo)), todo[0])
            todo = [other for other in todo if other is not line]
            self.budget.left = WORK
            check = self._case if line.kind == "case" else self._step
            shown.append(check(line, branch))
            branch.known = branch.known.plus(shown[-1])
            self.by_label[line.label] = shown[-1]
            self._mark(line, True)
            self.tick()
        self._require_divisors(branch)
        return shown

    def _waits(self, line: Line, todo: Sequence[Line]) -> bool:
        """Does it cite a line that is still to be checked?"""
        others = {each.label for each in todo if each is not line}
        return any(cite in others and cite not in self.by_label for cite in line.cites)

    def _require_divisors(self, branch: _Branch) -> None:
        for line, atom in branch.pending:
            divisor = self._situation(branch).text_of(atom.q)
            how = " It follows `by cancel`." if moves.cancel(branch.known, Task(atom.q - 1)) else ""
            why = f"divides by {divisor}. What is missing is a line `{divisor} > 0`.{how}"
            unearned = {fact for let, _ in branch.pending for fact in feedback.facts_of(let)}
            branch.facts = [fact for fact in branch.facts if fact not in unearned]
            self._refuse(line, branch, feedback.Why(why))

    def _let(self, line: Line, branch: _Branch) -> None:
        exprs = [substitute(expr, line.names) for expr in line.values.values()]
        branch.names = branch.names | dict(zip(exprs, feedback.names_of(line), strict=True))
        branch.pending += [
            (line, a) for a in leaves(*map(value, exprs))[::-1] if isinstance(a, Floor)
        ]
        branch.facts += feedback.facts_of(line)
        self._mark(line, True)

    def _divisions(self, branch: _Branch) -> list[Theorem]:
        """What the lets say, once their divisors are known to be positive."""
        for _, atom in branch.pending:
            if found := moves.division(branch.known, atom):
                branch.known = branch.known.plus(found)
                branch.pending = [
                    (let, other) for let, other in branch.pending if other is not atom
                ]
                return [found, *self._divisions(branch)]
        return []

    def _case(self, line: Line, branch: _Branch) -> Theorem:
        """That either the case does not arise, or all its lines hold."""
        assert line.condition
        if why := self.demands.objection("cases", Task(FALSE), (), branch.known):
            self._refuse(line, branch, feedback.Why(why))
        condition = substitute(line.condition, line.names)
        supposed = kernel.assume(formula(condition))
        inner = _Branch(
            branch.known.plus(supposed),
            [*branch.supposed, condition],
            branch.names,
            [*branch.facts, str(line.condition)],
            [*branch.earlier, condition],
        )
        self._mark(line, True)
        shown = kernel.both(supposed, *self._lines(line.lines, inner))
        other = negation(supposed.claim)
        branch.cases.append((line, inner.known))
        if absurd := inner.known.refute():
            branch.facts.append(f"not ({line.condition})")
            return kernel.suppose(other, absurd)
        steps = [each.condition for each in line.lines if each.kind == "step" and each.condition]
        branch.facts += [f"if {line.condition}, then {last}" for last in steps[-1:]]
        choice = Or((shown.claim, other))
        branches = [kernel.either(each, choice) for each in (shown, kernel.assume(other))]
        return kernel.cases(kernel.split(supposed.claim), branches)

    def _require_cited(self, line: Line) -> None:
        """A number must be some line's label, or else count the steps that have none."""
        unlabelled = sum(not each.label for each, _ in self.every if each.kind == "step")
        for cite in line.cites:
            is_count = "" in self.labels and cite in map(str, range(unlabelled + 1))
            if cite[0].isdigit() and cite not in self.labels and not is_count:
                raise Error(f"there is no line {cite}", line.place)

    def _step(self, line: Line, branch: _Branch) -> Theorem:
        self._require_cited(line)
        written = [substitute(line.condition, line.names)] if line.condition else []
        cited = [self.by_label[cite] for cite in line.cites if cite in self.by_label]
        task = Task(formula(written[0]) if written else FALSE, written, branch.earlier, cited)
        known = branch.known
        if line.split:
            options = operands(substitute(line.split, line.names), "or")
            known = known.plus(*[kernel.split(formula(each)) for each in options])
        move = _MOVE_OF.get(line.move, "")
        if no := self.demands.objection(move, task, self.statement.givens, known):
            self._refuse(line, branch, self._situation(branch).if_false(task) or feedback.Why(no))
        found: Theorem | kernel.Formula | None
        if move:
            found = MOVES[move](known, task)
            if not found and line.move == "definition" and "min" in self.demands.moves:
                found = moves.minimum(known, task)
        else:
            lemma = self._lemma(line)
            assert lemma.statement and lemma.theorem
            values = {name: value(substitute(e, line.names)) for name, e in line.values.items()}
            found = by_theorem(known, task, lemma.statement, lemma.theorem, values)
            self.uses |= lemma.uses
        if not isinstance(found, Theorem):
            why = self._situation(branch).refusal(task, move or line.move, found)
            if not why.example and any(atom in task.atoms for _, atom in branch.pending):
                self._require_divisors(branch)
            self._refuse(line, branch, why)
        assert isinstance(found, Theorem)
        branch.earlier = [*branch.earlier, *written]
        branch.facts.append(str(line.condition or "a contradiction"))
        return found

    def _lemma(self, line: Line) -> Checked:
        if line.move not in self.lemmas:
            near = difflib.get_close_matches(line.move, [*MOVES, "suppose", *self.lemmas], 1)
            advice = f"did you mean {near[0]}?" if near else f"the moves are {', '.join(MOVES)}"
            raise Error(f"there is no move or proved theorem '{line.move}'; {advice}", line.place)
        lemma = self.lemmas[line.move]()
        assert lemma.statement
        names = [var.name for var in lemma.statement.names]
        if wrong := [name for name in line.values if name not in names]:
            message = f"{line.move} has no name {wrong[0]}; its names are {', '.join(names)}"
            raise Error(message, line.place)
        return lemma
