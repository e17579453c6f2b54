"""Guesses what the values that two loops carry are on trip k, and keeps the guesses that hold.

A value of the rewrite may be one of the original's. A counter may be `initial + k * step`. A guess
is kept if it holds at the start, and if all the guesses together give it again after one trip.
Then they hold on every trip, by induction. The last guess for each value says nothing, so it holds.

Side 0, or `a`, is the original. Side 1, or `b`, is the rewrite.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from affine_lessons.judge.proving.events import Carried, Trips, Val, refines
from affine_lessons.judge.proving.obligations import Prover
from affine_lessons.smt import F, Term, Values, free, is_kind, substitute


class Guess(NamedTuple):
    twin: Carried | None = None  # The original's value that this one is.
    formula: Any = None  # Its term on trip k, unless it is poison.
    is_never_poison: bool = False


class Guesses:
    def __init__(
        self, a: Trips, b: Trips, in_a: Values, in_b: Values, prover: Prover, facts: Sequence[Any]
    ) -> None:
        self.loops, self.outer, self.trip = (a, b), (in_a, in_b), a.trip
        self.is_reached = F.any(substitute(a.guard, in_a), substitute(b.guard, in_b))
        self.prover, self.facts = prover, [*facts, self.is_reached]
        self.left: dict[Carried, list[Guess]] = {}  # For each value, those not yet ruled out.
        taken: list[Carried] = []
        for new in b.carried:
            twins = [old for old in a.carried if self._start_alike(old, new)]
            # Prefer a twin that is a counter if this value is one, and that no other has taken.
            twins.sort(key=lambda old: (_counts(old, a) != _counts(new, b), old in taken))  # noqa: B023
            if b.is_parallel and not isinstance(new.kind, int):  # Two totals may round apart.
                twins = [old for old in twins if old not in taken][:1]
            taken += twins[:1]
            self.left[new] = [*map(Guess, twins), *self._alone(new, 1, needs_formula=True)]
        for old in a.carried:
            self.left[old] = list(self._alone(old, 0, _counts(old, a) or old not in taken))

    def _start_alike(self, old: Carried, new: Carried) -> bool:
        same = refines(old.initial.at(self.outer[0]), new.initial.at(self.outer[1]))
        return old.kind == new.kind and self.prover.holds(self.facts, same)

    def _alone(self, value: Carried, side: int, needs_formula: bool) -> Iterator[Guess]:
        """What may be said of a value without a twin, the most telling first."""
        initial, formulas = value.initial.at(self.outer[side]), []
        moved = value.following.term  # A counter gains the same step on each trip, and may wrap.
        step = (moved.parts[0] if is_kind(moved, "wrap") else moved) - value.current.term
        step = substitute(step, {**self._unchanged(side), **self.outer[side]})
        # The order of a parallel loop's trips is not known, so trip k tells nothing there.
        is_counter = needs_formula and not self.loops[side].is_parallel
        if step == 0 or (is_counter and free(step).isdisjoint(self.loops[side].unknowns)):
            formulas = [initial.term + self.trip * step]
            if is_kind(moved, "wrap"):
                formulas.append(F.wrap(formulas[0], moved.bits))

        def starts_right(formula: Any) -> bool:
            first = Val(substitute(formula, {self.trip: 0}))
            return self.prover.holds(self.facts, refines(initial, first))

        formulas = list(filter(starts_right, formulas))
        starts_without_poison = self.prover.holds(self.facts, F.no(initial.poison))
        for formula in [*formulas, None]:
            if starts_without_poison:
                yield Guess(formula=formula, is_never_poison=True)
            yield Guess(formula=formula)

    def _unchanged(self, side: int) -> dict[Term, Any]:
        """A value that each trip hands on as it is stays what it was at the start."""
        return {
            each.current.term: substitute(each.initial.term, self.outer[side])
            for each in self.loops[side].carried
            if each.following.term is each.current.term
        }

    def _val(self, value: Carried) -> Val:
        twin, formula, is_never_poison = self.left[value][0]
        if twin:
            return self._val(twin)
        own = value.current.val
        return Val(own.term if formula is None else formula, not is_never_poison and own.poison)

    def values(self, side: int) -> dict[Term, Any]:
        """What one side's carried values are, by the present guesses."""
        pairs = [each.current.being(self._val(each)) for each in self.loops[side].carried]
        return {name: term for each in pairs for name, term in each.items()}

    def earlier_trips(self, *sides: Callable[[Any], Any]) -> Iterator[Any]:
        """If there was a trip before, it passed its test. That helps if it depends on k alone."""
        for loop, side in zip(self.loops, sides, strict=True):
            test = side(F.all(loop.guard, loop.test))
            unknowns = {*self.loops[0].unknowns, *self.loops[1].unknowns} - {self.trip}
            if free(test).isdisjoint(unknowns):
                yield F.implies(F.less(0, self.trip), substitute(test, {self.trip: self.trip - 1}))

    def ranges(self) -> Iterator[Any]:
        """The counter of a `while` whose update is marked nsw is poison, or else fits its type."""
        for value in self.loops[0].carried if self.loops[0].counter is None else ():
            if isinstance(bits := value.kind, int) and self.left[value][0].formula is not None:
                parts = value.initial.at(self.outer[0]), value.following, self._val(value)
                first, later, now = (F.any(x.poison, F.fits(x.term, bits)) for x in parts)
                if self.prover.holds(self.facts, first) and self.prover.holds([], later):
                    yield F.implies(self.is_reached, now)

    def still_hold(self, in_a: Values, in_b: Values, facts: Sequence[Any]) -> bool:
        """Do the present guesses hold again after one trip? Those that do not are dropped."""
        broken = []
        for loop, values in zip(self.loops, (in_a, in_b), strict=True):
            for value in loop.carried:
                twin, formula, is_never_poison = self.left[value][0]
                now = value.following.at(values)
                goal = refines(twin.following.at(in_a), now) if twin else True
                if formula is not None:
                    wanted = substitute(formula, {self.trip: self.trip + 1})
                    goal = F.any(now.poison, F.equal(now.term, wanted))
                if is_never_poison:
                    goal = F.all(goal, F.no(now.poison))
                if not self.prover.holds(facts, goal):
                    broken.append(value)
        for value in broken:
            del self.left[value][0]
        return not broken


def _counts(value: Carried, loop: Trips) -> bool:
    """Does the loop's test look at it?"""
    return value.current.term in free(loop.test)
