"""Runs two versions of a function, and looks for an input on which they differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from affine_lessons.expr import NO_ALIAS, NO_OVERFLOW, Error, IndexOverflow, LimitReached, Undefined
from affine_lessons.judge.shrinking import shrink_point
from affine_lessons.judge.testing.blaming import blame
from affine_lessons.judge.testing.differences import Difference, difference, returned
from affine_lessons.judge.testing.environment import World
from affine_lessons.judge.testing.made_up import announcements_of
from affine_lessons.judge.testing.trial import (
    RETURNS,
    Trial,
    Violated,
    describe,
)
from affine_lessons.judge.verdict import Counterexample
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import Block, Op
from affine_lessons.progress import seconds_left

STEPS_TO_SHRINK = 300_000
STEPS_TO_BLAME = 600_000
STEPS_TO_START = 20  # About what it costs to set a run up.
SLOWER_REWRITE, SPARE_FOR_REWRITE = 20, 10_000  # It gets that times the original's steps, and more.
SPARE_FOR_RERUN = 100  # Steps, when a known difference is run again.
MOST_RUNS_TO_GROW = 3
# Why an input may be dropped, in the words of a verdict.
UNDEFINED, TOO_LONG, UNJUDGED = "undefined in the original", "too long to run", "not to be judged"
OVERFLOWS = "left out for an overflow"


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

    @property
    def left_out_by(self) -> frozenset[str]:
        """The assumptions that would leave this input out."""
        causes = {NO_OVERFLOW: self.overflow, NO_ALIAS: self.world.overlap}
        return frozenset(word for word, cause in causes.items() if cause)


class Tester:
    def __init__(self, original: Version, rewrite: Version) -> None:
        self.versions = original, rewrite
        self.reads_sizes = original.reads_sizes
        self.announcements = announcements_of(original, rewrite)
        self.steps = self.compared = 0
        self.largest: dict[str, int] = {}  # Of each number, among the inputs compared.
        self.reached: set[Block] = set()
        self.dropped = Counter[str]()
        self.too_long: dict[object, int] = {}  # Numbers on which the original passed so many steps.
        self.obstacle = "no input that was tried meets the assumptions"
        self.witnesses: list[World] = []  # Inputs on which the original does something to be seen.
        self.guessed_at: Op | None = None  # An unknown op that was not run, but only compared.
        self.endless: Mapping[str, object] = {}  # An input on which only the original finished.
        self.avoidable: Finding | None = None  # One that an assumption would leave out.
        self.doubtful: Finding | None = None  # One that rests on something unknown.

    def search(self, worlds: Iterable[World], budget: Budget) -> Finding | None:
        found = self.first_difference(worlds, budget)
        return found and self.shrunk(found)

    def first_difference(self, worlds: Iterable[World], budget: Budget) -> Finding | None:
        """The first plain one. One of each other kind is kept for later."""
        limit = self.steps + budget.in_all
        for world in worlds:
            if found := self.compare(world, budget.per_run):
                if found.unsure:
                    self.doubtful = self.doubtful or found
                elif found.left_out_by:
                    self.avoidable = self.avoidable or found
                else:
                    return found
            if self.steps > limit or not seconds_left() or (world.overlap and self.avoidable):
                break
        return None

    def example(self, found: Finding) -> Counterexample:
        world = found.world
        is_outside = "outside its shape" in str(found.difference.rewritten)
        inputs = world.inputs(with_shapes=self.reads_sizes or is_outside or bool(world.overlap))
        return Counterexample(inputs, *found.difference, str(world.overlap or ""), world)

    def shrunk(self, found: Finding) -> Finding:
        """A difference on smaller numbers, which rests on no more than this one does."""
        limit, names, best = self.steps + STEPS_TO_SHRINK, list(found.world.numbers), found

        def fails(point: tuple[int, ...]) -> bool:
            nonlocal best
            if self.steps + found.steps >= limit:
                return False
            numbers = dict(zip(names, point, strict=True))
            world = found.world.but(numbers=dict(numbers))
            other = self.compare(world, 2 * found.steps + SPARE_FOR_RERUN)
            if not other or world.numbers != numbers:  # The latter: a '?' has grown back.
                return False
            if other.left_out_by - best.left_out_by or other.unsure not in ("", best.unsure):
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
        a = Trial(self.versions[0], found.world, steps, self.announcements)
        b = Trial(self.versions[1], found.world, steps, self.announcements, a)
        a.log, b.log = [], []
        try:
            a.run()
            b.run()
        except Error:
            return ""
        return blame(a.log, b.log) if a.ending == b.ending == RETURNS else ""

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
            if not (world.has_grown and (self.reads_sizes or world.overlap)):  # Else it is stale.
                return trial
        raise Undefined("it goes past the end of a memref, however large that is")

    def compare(self, world: World, steps: int) -> Finding | None:
        """Run both on one input. Count it as compared, or as dropped, unless they differ."""
        numbers = tuple(world.numbers.values())
        if self.too_long.get(numbers, 0) >= steps:
            self.dropped[TOO_LONG] += 1
            return None
        try:
            a = self._original(world, steps)
            self._require_no_excuse(a)
            found = self._against(a, backwards=False)
            if a.shows_something and not world.overlap:
                self.witnesses.append(world)
            if not found and isinstance(a.cut_by, LimitReached):
                raise a.cut_by
        except Violated:
            return None
        except Error as error:
            kinds = {IndexOverflow: OVERFLOWS, Undefined: UNDEFINED, LimitReached: TOO_LONG}
            self.dropped[kinds.get(type(error), UNJUDGED)] += 1
            self.obstacle = error.message
            if isinstance(error, LimitReached):
                self.too_long[numbers] = steps
            return None
        if not found:
            self.compared += 1
            for name, value in world.sizes():
                self.largest[name] = max(self.largest.get(name, value), value)
        return found

    def _require_no_excuse(self, trial: Trial) -> None:
        """Only the rewrite's maps, on small inputs, are held to what a machine makes of them."""
        is_held = trial.original and trial.world.is_small
        excuse = None if is_held else trial.map_overflow
        if trial.version.no_overflow:
            excuse = trial.overflow or trial.map_overflow
        if excuse:
            raise IndexOverflow(excuse.message)

    def _against(self, a: Trial, backwards: bool) -> Finding | None:
        """Run the rewrite, and hold it against `a`, the original's run."""
        steps = min(SLOWER_REWRITE * a.steps, 2 * a.max_steps) + SPARE_FOR_REWRITE
        b = Trial(self.versions[1], a.world, steps, self.announcements, a, backwards)
        where, is_unfinished = "", False
        try:
            self._run(b)
            read = dict(a.world.read)
            found, a.world.read = difference(a, b), read  # Comparing reads cells too.
        except LimitReached:
            found, is_unfinished = difference(a, b, has_finished=False), True
        except Undefined as error:
            found = Difference(returned(a), f"undefined behaviour ({error.message})")
            where = f"the rewrite is undefined at line {error.place.line}" if error.place else ""
            where += f", on its trip ({describe(b.inside)})" if b.inside else ""
        self._require_no_excuse(b)
        if found:
            if isinstance(a.cut_by, Undefined):
                where = f"{where or 'their calls differ'}, and a call may not return"
            cause, unsure = _overflow(a, b), a.unsure or b.unsure
            return Finding(a.world, found, max(a.steps, b.steps), cause, unsure, where)
        if is_unfinished:
            if a.ending == RETURNS and seconds_left():
                self.endless = self.endless or a.world.inputs()
            raise LimitReached("the rewrite did not finish")
        self.reached |= {*a.plans, *b.plans}
        self.guessed_at = self.guessed_at or a.guessed_at
        if b.order_shows and not backwards and (other := self._against(a, backwards=True)):
            return other._replace(where="the trips of its parallel loop may run last first")
        return None


def _overflow(a: Trial, b: Trial) -> str:
    if a.overflow:
        return f"the original's {a.overflow.message}, and no overflow<nsw> rules that out"
    error = b.overflow or b.map_overflow
    return f"in the rewrite, {error.message}" if error else ""
