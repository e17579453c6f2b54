"""Asks z3 whether facts imply a goal, and keeps each doubt so that it can propose an input.

They do if z3 finds the facts and the goal's opposite impossible together. Each way to put that
question may leave something out, such as what a product is. That only allows more solutions, so
"impossible" is to be believed from any of them, while a solution is only a lead for testing.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from affine_lessons.judge.proving.lemmas import WithLemmas
from affine_lessons.mlir import Op
from affine_lessons.progress import seconds_left
from affine_lessons.smt import (
    F,
    Term,
    decided,
    degree,
    encoding,
    free,
    is_kind,
    new_solver,
    subterms,
    variable,
)

# In z3's own units of work, so that the same question gets the same answer.
LINEAR_EFFORT, PRODUCT_EFFORT, VECTOR_EFFORT = 2_000_000, 400_000, 6_000_000
PLAIN_EFFORT, MOST_PLAIN_QUESTIONS = 20_000, 600
LEMMA_ROUNDS = 30
EFFORT_IN_ALL = 25_000_000
SMALL_INPUT, TRIES_TO_SHRINK = 6, 14  # The smaller an input is, the sooner it is run.
GROWTH = 4  # Of the bound on the inputs, while no example is found within it.


class NoProof(Exception):
    """Says, in a student's words, what could not be shown."""


class OutOfReach(NoProof):
    """A method does not apply at all. What an earlier one could not show then says more."""


class OutOfBudget(Exception):
    """No method may go on. It is no `NoProof`, so that no other is tried in its place."""


def require_time() -> None:
    if not seconds_left():
        raise OutOfBudget("the time limit stopped it")


@contextlib.contextmanager
def in_place_of(first: NoProof) -> Iterator[None]:
    """Try another method. If it does not even apply, report why the first one failed."""
    try:
        yield
    except OutOfReach:
        raise first from None


def line_of(op: Op) -> str:
    return f"the {op.name} of line {op.place.line}" if op.place else f"a {op.name}"


class Prover:
    def __init__(self) -> None:
        import z3

        self.z3, self.context = z3, z3.Context()
        self.effort = 0
        self.doubts: list[list[Any]] = []  # For each goal that failed, what would break it.
        self.counts: list[Any] = []  # How many trips each loop of the original makes.
        self.answers: dict[Any, bool] = {}
        self.plain_answers: dict[Any, bool] = {}
        self.undecided: set[Any] = set()  # The questions on which z3 gave up.

    def holds(self, facts: Sequence[Any], goal: Any) -> bool:
        """Is the goal true wherever all the facts are?"""
        if goal is True or (against := F.all(*facts, F.no(goal))) is False:
            return True
        if against not in self.answers:
            self.answers[against] = against is not True and self._is_impossible(against, goal)
        return self.answers[against]

    def holds_plainly(self, facts: Sequence[Any], goal: Any) -> bool:
        """The same, but only if linear reasoning shows it at once."""
        if not isinstance(goal, Term) or (against := F.all(*facts, F.no(goal))) is False:
            return goal is not False
        truths = _connected(against.parts if against.kind == "all" else [against], goal)
        answers, key = self.plain_answers, F.all(*truths)
        if key not in answers and len(answers) < MOST_PLAIN_QUESTIONS:
            question = encoding.Integers(encoding.bounded(truths), is_linear=True)
            answers[key] = self._solve(question, PLAIN_EFFORT)[0] == "unsat"
        return answers.get(key, False)

    def require(self, facts: Sequence[Any], goal: Any, complaint: str) -> None:
        # Without products, z3 does as well on many goals at once as on each.
        for part in goal.parts if is_kind(goal, "all") and _has_products(goal) else [goal]:
            if not self.holds(facts, part):
                self.doubts.append([*facts, F.no(part)])
                is_undecided = F.all(*facts, F.no(part)) in self.undecided
                raise NoProof(
                    f"z3 could not rule out that {complaint}" if is_undecided else complaint
                )

    def _is_impossible(self, against: Term, goal: Any) -> bool:
        """The ways to ask, from the cheapest to the dearest."""
        require_time()
        if self.effort > EFFORT_IN_ALL:
            raise OutOfBudget("z3 used up the work that one proof is allowed")
        truths = _connected(against.parts if against.kind == "all" else [against], goal)
        answer = self._solve(
            encoding.Integers(encoding.bounded(truths), is_linear=True), LINEAR_EFFORT
        )[0]
        if answer == "unsat":
            return True
        if _has_products(*truths):
            truths = self.simplified(truths, truths)
            if self._with_lemmas(truths)()[0] == "unsat":
                return True
        if _has_products(*truths) or _has_bits(*truths):  # Else that answer left nothing out.
            for way in self._ways(truths):
                if (answer := self._solve(*way)[0]) == "unsat":
                    return True
        if answer == "unknown":
            require_time()
            self.undecided.add(against)
        return False

    def _with_lemmas(self, truths: Sequence[Any]) -> Callable[..., tuple[str, Any]]:
        """A function that solves the truths. It gives z3's answer, and each variable's value.

        It may be asked again, and given pairs (variable, number) that are to differ this time.
        """
        question = WithLemmas(encoding.bounded(truths))
        solver = new_solver(self.context, question, LINEAR_EFFORT)
        watched = {name: self.z3.Int(name, self.context) for name in question.watched}

        def constant(name: Term) -> Any:
            return self.z3.Int(question.constant(name), self.context)

        def solve(*others: tuple[Term, int]) -> tuple[str, Any]:
            for _ in range(LEMMA_ROUNDS):
                answer = self._check(solver, *(constant(name) != x for name, x in others))
                if answer != "sat":
                    return answer, None
                model = solver.model()
                values = {name: _number(model[each]) for name, each in watched.items()}
                if not (lemmas := question.broken(values)):
                    break
                solver.from_string(" ".join(lemmas))
            return answer, lambda name: _number(model[constant(name)])

        return solve

    def simplified(self, facts: Sequence[Any], terms: Sequence[Any]) -> list[Any]:
        """Without the `if`s that the facts decide. A signed division by a symbol has several."""
        known: dict[Term, bool | None] = {}
        while _has_products(*terms):
            tests = [test for test in _tests(*terms) if known.get(test, True) is not None]
            # The innermost first: each that is decided makes those around it simpler.
            tests = [test for test in tests if set(tests).isdisjoint(subterms(*test.parts))]
            if not tests:
                break
            if new := [test for test in tests if test not in known]:
                known |= self._decide(facts, new)
            sure = {test: truth for test, truth in known.items() if truth is not None}
            facts, terms = ([decided(each, sure) for each in group] for group in (facts, terms))
        return list(terms)

    def _decide(self, facts: Sequence[Any], tests: list[Term]) -> dict[Term, bool | None]:
        """Whether the facts make each test true, or false, or neither."""
        flags = {test: variable(f"test {k}", 1) for k, test in enumerate(tests)}
        named = [F.equal(flag, F.choose(test, -1, 0)) for test, flag in flags.items()]
        plain = [fact for fact in facts if flags.keys().isdisjoint(_tests(fact))]
        solve, found = self._with_lemmas([*plain, *named]), dict.fromkeys(tests)
        value = solve()[1]  # One way that each test can go. Is it the only way?
        for test, flag in flags.items():
            if value and solve((flag, value(flag)))[0] == "unsat":
                found[test] = bool(value(flag))
        return found

    def _ways(self, truths: Sequence[Any]) -> Iterator[tuple[encoding.Integers, int]]:
        """The ways to put the question that leave the least out, each with its effort."""
        has_products, has_bits = _has_products(*truths), _has_bits(*truths)
        if has_products or not has_bits:
            effort = PRODUCT_EFFORT if has_products else LINEAR_EFFORT
            yield encoding.Integers(encoding.bounded(truths), is_linear=False), effort
        if has_bits or (has_products and any(term.kind == "wrap" for term in subterms(*truths))):
            with contextlib.suppress(encoding.Unbounded):
                yield encoding.Vectors(truths), VECTOR_EFFORT

    def _check(self, solver: Any, *given: Any) -> str:
        answer = str(solver.check(*given)) if seconds_left() else "unknown"
        self.effort = getattr(solver.statistics(), "rlimit_count", self.effort)  # A running total.
        return answer

    def _solve(self, question: encoding.Integers, effort: int) -> tuple[str, Any]:
        solver = new_solver(self.context, question, effort)
        return self._check(solver), solver

    def example(self, truths: Sequence[Any], inputs: Sequence[Term]) -> dict[Any, int] | None:
        """Values that z3 believes to make the truths hold, with the inputs as small as may be.

        It has the inputs, and each unknown function's operands and results.
        """
        if (best := self._model(truths, inputs)) is None:
            return None
        too_small, size, limit = 0, SMALL_INPUT, self.effort + LINEAR_EFFORT
        for _ in range(TRIES_TO_SHRINK):  # Raise the bound until there is an example, then bisect.
            largest = max((abs(best[term]) for term in inputs), default=0)
            size = min(size, (too_small + largest) // 2)
            if largest <= max(too_small + 1, SMALL_INPUT) or self.effort > limit:
                break
            small = [F.within(term, -size, size) for term in inputs]
            if smaller := self._model([*truths, *small], inputs):
                best = smaller
            else:
                too_small, size = size, size * GROWTH
        return best

    def _model(self, truths: Sequence[Any], inputs: Sequence[Term]) -> dict[Any, int] | None:
        applied = [term for term in subterms(*truths) if term.kind == "apply"]
        wanted = [*inputs, *applied, *(x for term in applied for x in term.parts)]
        # A model gives values to variables only. So set one, with bits to spare, to each of these.
        bits = 2 + max([64, *(term.bits for term in [*inputs, *applied])])
        probes = [variable(f"shown {k}", bits) for k in range(len(wanted))]
        ways = list(self._ways([*truths, *map(F.equal, wanted, probes)]))
        for question, effort in ways[::-1] if _has_bits(*truths) else ways:
            answer, solver = self._solve(question, effort)
            if answer == "unsat":
                break
            if answer == "sat":
                model = solver.model()
                values = {str(each): model[each] for each in model.decls() if not each.arity()}
                numbers = [_number(values.get(question.constant(probe))) for probe in probes]
                return dict(zip(wanted, numbers, strict=True))
        return None


def _number(value: Any) -> int:
    if value is None:
        return 0
    return int(value.as_signed_long() if hasattr(value, "as_signed_long") else value.as_long())


def _tests(*terms: Any) -> list[Term]:
    """The condition of each `if` in these."""
    return list({term.parts[0]: None for term in subterms(*terms) if term.kind == "if"})


def _has_products(*terms: Any) -> bool:
    found = subterms(*terms)
    by_a_term = [isinstance(x.parts[1], Term) for x in found if x.kind in ("floor", "times")]
    return any(by_a_term) or any(degree(x) > 1 for x in found)


def _has_bits(*terms: Any) -> bool:
    return any(term.kind in ("bitwise", "power") for term in subterms(*terms))


def _connected(truths: Sequence[Term], goal: Any) -> list[Term]:
    """The truths that a chain of shared variables ties to the goal. The rest cannot help."""
    reached, size = set(free(goal)), 0
    while size < len(reached):
        size = len(reached)
        reached.update(*(truth.free for truth in truths if not truth.free.isdisjoint(reached)))
    return [truth for truth in truths if not reached or truth.free <= reached]
