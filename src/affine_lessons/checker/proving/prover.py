"""Asks z3 whether facts imply a goal, and keeps each doubt so that it can propose an input."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from affine_lessons.checker.proving import smt
from affine_lessons.checker.proving.terms import F, Term, free, is_kind, subterms, variable
from affine_lessons.ir.ops import Op
from affine_lessons.semantics.solver import new_solver

# In z3's own units of work, so that the same question gets the same answer.
LINEAR_EFFORT, PRODUCT_EFFORT, VECTOR_EFFORT = 2_000_000, 400_000, 6_000_000
EFFORT_IN_ALL = 25_000_000
SIZES_TO_PROPOSE = (3, 10, 40, 140, 1100, 70_000, 300_000)  # The smaller, the sooner it is run.


class NoProof(Exception):
    """Says, in a student's words, what could not be shown."""


def line_of(op: Op) -> str:
    return f"the {op.name} of line {op.place.line}" if op.place else f"a {op.name}"


class Prover:
    def __init__(self) -> None:
        import z3

        self.z3, self.context = z3, z3.Context()
        self.effort = 0
        self.doubts: list[list[Any]] = []  # For each goal that failed, what would break it.
        self.answers: dict[Any, bool] = {}

    def holds(self, facts: Sequence[Any], goal: Any) -> bool:
        """Is the goal true wherever all the facts are?"""
        if goal is True or (against := F.all(*facts, F.no(goal))) is False:
            return True
        if against not in self.answers:
            self.answers[against] = against is not True and self._is_impossible(against, goal)
        return self.answers[against]

    def require(self, facts: Sequence[Any], goal: Any, complaint: str) -> None:
        for part in (
            goal.parts if is_kind(goal, "all") and not self._is_easy(facts, goal) else [goal]
        ):
            if not self.holds(facts, part):
                self.doubts.append([*facts, F.no(part)])
                raise NoProof(complaint)

    def _is_easy(self, facts: Sequence[Any], goal: Any) -> bool:
        """Without products, z3 does as well on many goals at once as on each."""
        return not any(map(_is_nonlinear, subterms(goal)))

    def _is_impossible(self, against: Term, goal: Any) -> bool:
        if self.effort > EFFORT_IN_ALL:
            raise NoProof("the solver's budget ran out")
        truths = _connected(against.parts if against.kind == "all" else [against], goal)
        return any(self._solve(*way)[0] == "unsat" for way in self._ways(truths))

    def _ways(
        self, truths: Sequence[Any], exact: bool = False
    ) -> Iterator[tuple[smt.Integers, int]]:
        """Each way to put the question, with the effort that it gets."""
        terms = subterms(*truths)
        bounded = [*truths, *smt.quotient_bounds(terms)]
        has_bits = any(term.kind in ("bitwise", "power") for term in terms)
        is_nonlinear = any(map(_is_nonlinear, terms))
        if not exact or not (has_bits or is_nonlinear):
            yield smt.Integers(bounded, is_linear=True), LINEAR_EFFORT
        if is_nonlinear and not exact:
            yield smt.Integers([*bounded, *smt.lemmas(bounded)], is_linear=True), LINEAR_EFFORT
        if is_nonlinear and not (exact and has_bits):
            yield smt.Integers(bounded, is_linear=False), PRODUCT_EFFORT
        if has_bits or (is_nonlinear and any(term.kind == "wrap" for term in terms)):
            with contextlib.suppress(smt.Unbounded):
                yield smt.Vectors(truths), VECTOR_EFFORT

    def _solve(self, question: smt.Integers, effort: int) -> tuple[str, Any]:
        solver = new_solver(self.context, effort, "QF_BV" * isinstance(question, smt.Vectors))
        solver.from_string("\n".join(question.lines))
        answer = str(solver.check())
        self.effort = solver.statistics().get_key_value("rlimit count")  # It counts on and on.
        return answer, solver

    def example(self, truths: Sequence[Any], inputs: Sequence[Term]) -> dict[Any, int] | None:
        """Values that z3 believes to make the truths hold, with the inputs as small as may be.

        It has the inputs, and each unknown function's operands and results.
        """
        if (best := self._model(truths, inputs)) is None:
            return None
        largest = max((abs(best[term]) for term in inputs), default=0)
        for size in (size for size in SIZES_TO_PROPOSE if size < largest):
            small = [F.within(term, -size, size) for term in inputs]
            if smaller := self._model([*truths, *small], inputs):
                return smaller
        return best

    def _model(self, truths: Sequence[Any], inputs: Sequence[Term]) -> dict[Any, int] | None:
        applied = [term for term in subterms(*truths) if term.kind == "apply"]
        wanted = [*inputs, *applied, *(x for term in applied for x in term.parts)]
        shown = [F.equal(x, variable(f"shown {k}", 66)) for k, x in enumerate(wanted)]
        for question, effort in self._ways([*truths, *shown], exact=True):
            answer, solver = self._solve(question, effort)
            if answer == "unsat":
                break
            if answer == "sat":
                model = solver.model()
                values = {str(each): model[each] for each in model.decls() if not each.arity()}
                return {
                    x: _number(values.get(question.constant(variable(f"shown {k}", 66))))
                    for k, x in enumerate(wanted)
                }
        return None


def _number(value: Any) -> int:
    if value is None:
        return 0
    return int(value.as_signed_long() if hasattr(value, "as_signed_long") else value.as_long())


def _is_nonlinear(term: Term) -> bool:
    if term.kind == "floor":
        return isinstance(term.parts[1], Term)
    return term.kind == "times" or (term.kind == "sum" and term.label[0][0] > 1)


def _connected(truths: Sequence[Term], goal: Any) -> list[Term]:
    """The truths that a chain of shared variables ties to the goal. The rest cannot help."""
    reached, size = set(free(goal)), 0
    while size < (size := len(reached)):
        reached.update(*(truth.free for truth in truths if not truth.free.isdisjoint(reached)))
    return [truth for truth in truths if not reached or truth.free <= reached]
