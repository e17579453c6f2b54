"""Runs two versions of a function, and looks for an input on which they differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from affine_lessons.checker.shrink import shrink_point
from affine_lessons.checker.testing.blaming import blame
from affine_lessons.checker.testing.differences import Difference, difference, returned
from affine_lessons.checker.testing.trial import Trial, Violated, announcements_of, describe
from affine_lessons.checker.testing.world import World
from affine_lessons.checker.verdict import Counterexample
from affine_lessons.checker.versions import Version
from affine_lessons.ir.errors import Error, IndexOverflow, LimitReached, Undefined
from affine_lessons.ir.ops import Block, Op

STEPS_TO_SHRINK = 300_000
STEPS_TO_BLAME = 600_000
STEPS_TO_START = 20  # About what it costs to set a run up.
SLOWER_REWRITE, SPARE_FOR_REWRITE = 20, 10_000  # It gets that times the original's steps, and more.
SPARE_FOR_RERUN = 100  # Steps, when a known difference is run again.
MOST_RUNS_TO_GROW = 3
# Why an input may be dropped, in the words of a verdict.
UNDEFINED, TOO_LONG, UNJUDGED = "undefined in the original", "too long to run", "not to be judged"


class Budget(NamedTuple):
    """Steps of the interpreter for a search."""

    in_all: int
    per_run: int


class Finding(NamedTuple):
    """An input on which the two differ."""

    world: World
    difference: Difference
    steps: int
    overflow: str  # The `index` that overflowed on the way, if one did.
    unsure: str  # What the difference may be due to, whose meaning is not known.
    where: str = ""  # What is to blame, if the run itself told.


class Tester:
    def __init__(self, original: Version, rewrite: Version) -> None:
        self.versions = original, rewrite
        self.reads_sizes = original.reads_sizes
        self.announcements = announcements_of(original, rewrite)
        self.steps = self.compared = 0
        self.largest: dict[str, int] = {}  # Of each number, among the inputs compared.
        self.reached: set[Block] = set()
        self.dropped = Counter[str]()
        self.obstacle = "no input that was tried meets the assumptions"
        self.guessed_at: Op | None = None  # An unknown op that was not run, but only compared.
        self.endless: Mapping[str, object] = {}  # An input on which only the original finished.
        self.excused: Finding | None = None  # One that rests on an overflow of index.
        self.doubtful: Finding | None = None  # One that rests on something unknown.

    def search(self, worlds: Iterable[World], budget: Budget) -> Finding | None:
        """The first sure difference, shrunk. One of each other kind is kept for later."""
        limit = self.steps + budget.in_all
        for world in worlds:
            if self.steps > limit:
                break
            if found := self.compare(world, budget.per_run):
                if self.is_sure(found):
                    return self.shrunk(found)
                if found.unsure:
                    self.doubtful = self.doubtful or found
                else:
                    self.excused = self.excused or found
        return None

    def shrink_the_rest(self) -> Finding | None:
        """Shrink the differences that were kept. A smaller input may turn out to be a sure one."""
        self.doubtful = self.doubtful and self.shrunk(self.doubtful)
        self.excused = self.excused and self.shrunk(self.excused)
        return next(filter(self.is_sure, filter(None, (self.doubtful, self.excused))), None)

    def example(self, found: Finding) -> Counterexample:
        with_shapes = self.reads_sizes or "outside its shape" in str(found.difference.rewritten)
        return Counterexample(found.world.inputs(with_shapes), *found.difference)

    def is_sure(self, found: Finding) -> bool:
        return not found.unsure and (self.versions[0].exact_index or not found.overflow)

    def shrunk(self, found: Finding) -> Finding:
        """A difference on smaller numbers, which rests on no more than this one does."""
        limit, names, best = self.steps + STEPS_TO_SHRINK, list(found.world.numbers), found

        def fails(point: tuple[int, ...]) -> bool:
            nonlocal best
            if self.steps + found.steps >= limit:
                return False
            numbers = dict(zip(names, point, strict=True))
            world = replace(found.world, numbers=dict(numbers), read={})
            other = self.compare(world, 2 * found.steps + SPARE_FOR_RERUN)
            if not other or world.numbers != numbers:  # The latter: a '?' has grown back.
                return False
            if (other.overflow and not found.overflow) or other.unsure not in ("", found.unsure):
                return False
            best = other
            return True

        shrink_point(list(found.world.numbers.values()), fails)
        return best

    def blame(self, found: Finding) -> str:
        """In a student's words, which trip goes wrong."""
        if found.where or found.steps > STEPS_TO_BLAME:
            return found.where
        steps = SLOWER_REWRITE * found.steps + SPARE_FOR_RERUN
        trials = [Trial(each, found.world, steps, self.announcements) for each in self.versions]
        try:
            for trial in trials:
                trial.log = []
                trial.run()
        except Error:
            return ""
        return blame(trials[0].log or [], trials[1].log or [])

    def _run(self, trial: Trial) -> None:
        try:
            trial.run()
        finally:
            self.steps += trial.steps + STEPS_TO_START

    def _original(self, world: World, steps: int) -> Trial:
        """Its run, once each '?' has grown to what it needs."""
        if not world.is_possible():
            raise Violated
        for _ in range(MOST_RUNS_TO_GROW):
            world.has_grown = False
            trial = Trial(self.versions[0], world, steps, self.announcements)
            self._run(trial)
            if not (world.has_grown and self.reads_sizes):  # Else it saw sizes that are now stale.
                return trial
        raise Undefined("it goes past the end of a memref, however large that is")

    def compare(self, world: World, steps: int) -> Finding | None:
        """Run both on one input. Count it as compared, or as dropped, unless they differ."""
        try:
            a = self._original(world, steps)
            found = self._against(a, backwards=False)
        except Violated:
            return None
        except Error as error:
            is_undefined = isinstance(error, Undefined) and not isinstance(error, IndexOverflow)
            kind = TOO_LONG if isinstance(error, LimitReached) else UNJUDGED
            self.dropped[UNDEFINED if is_undefined else kind] += 1
            self.obstacle = error.message
            return None
        if not found:
            self.compared += 1
            for name, value in world.sizes():
                self.largest[name] = max(self.largest.get(name, value), value)
        return found

    def _against(self, a: Trial, backwards: bool) -> Finding | None:
        """Run the rewrite, and hold it against `a`, the original's run."""
        steps = SLOWER_REWRITE * a.steps + SPARE_FOR_REWRITE
        b = Trial(self.versions[1], a.world, steps, self.announcements, backwards)
        where, endless = "", None
        try:
            self._run(b)
            read = dict(a.world.read)
            found, a.world.read = difference(a, b), read  # Comparing reads cells too.
        except LimitReached as error:
            found, endless = difference(a, b, has_finished=False), error
        except IndexOverflow:
            raise
        except Undefined as error:
            found = Difference(returned(a), f"undefined behaviour ({error.message})")
            where = f"the rewrite is undefined at line {error.place.line}" if error.place else ""
            where += f", on its trip ({describe(b.inside)})" if b.inside else ""
        overflow = next((each.overflow.message for each in (a, b) if each.overflow), "")
        if found:
            unsure = a.unsure or b.unsure
            return Finding(a.world, found, max(a.steps, b.steps), overflow, unsure, where)
        if endless:
            self.endless = self.endless or ({} if overflow else a.world.inputs())
            raise LimitReached("the rewrite did not finish")
        self.reached |= {*a.plans, *b.plans}
        self.guessed_at = self.guessed_at or a.guessed_at
        if b.order_shows and not backwards and (other := self._against(a, backwards=True)):
            return other._replace(where="the trips of its parallel loop may run last first")
        return None
