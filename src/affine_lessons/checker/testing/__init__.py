"""Runs two versions of a function, and looks for an input on which they differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from affine_lessons.checker.shrink import shrink_point
from affine_lessons.checker.testing.differences import Difference, blame, difference, results_of
from affine_lessons.checker.testing.trial import Trial, Violated, announcements_of, describe
from affine_lessons.checker.testing.world import World
from affine_lessons.checker.verdict import Counterexample
from affine_lessons.checker.versions import Version
from affine_lessons.ir.errors import Error, IndexOverflow, LimitReached, Undefined
from affine_lessons.ir.ops import Block, Op
from affine_lessons.semantics.gpu import SIZE_OF

STEPS_TO_SHRINK = 300_000
STEPS_TO_BLAME = 600_000
SLOWER_REWRITE = 20  # The rewrite gets this many times the original's steps.


class Finding(NamedTuple):
    """An input on which the two differ."""

    world: World
    difference: Difference
    steps: int
    overflow: str  # The `index` that overflowed on the way, if one did.
    unsure: str  # What the difference may be due to, whose meaning is not known.
    where: str = ""


class Tester:
    def __init__(self, original: Version, rewrite: Version) -> None:
        self.versions = original, rewrite
        self.reads_sizes = any(
            op.name in ("memref.dim", "tensor.dim", "memref.copy") for op in original.ops
        )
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

    def search(self, worlds: Iterable[World], steps: int, per_run: int) -> Finding | None:
        """The first sure difference, shrunk, that is found within about this many steps."""
        limit = self.steps + steps
        for world in worlds:
            if self.steps > limit:
                break
            if found := self.compare(world, per_run):
                if self.is_sure(found):
                    return self.shrunk(found)
                self.doubtful = self.doubtful or (found if found.unsure else None)
                self.excused = self.excused or (None if found.unsure else found)
        return None

    def example(self, found: Finding) -> Counterexample:
        with_shapes = self.reads_sizes or "outside its shape" in str(found.difference.rewritten)
        return Counterexample(found.world.inputs(with_shapes), *found.difference)

    def is_sure(self, found: Finding) -> bool:
        return not found.unsure and (self.versions[0].exact_index or not found.overflow)

    def shrunk(self, found: Finding) -> Finding:
        limit, names, best = self.steps + STEPS_TO_SHRINK, list(found.world.numbers), [found]

        def fails(point: tuple[int, ...]) -> bool:
            world = replace(found.world, numbers=dict(zip(names, point, strict=True)), read={})
            is_affordable = self.steps + found.steps < limit
            other = self.compare(world, 2 * found.steps + 100) if is_affordable else None
            is_alike = other and (bool(other.overflow), other.unsure) <= (
                bool(found.overflow),
                found.unsure,
            )
            if other and is_alike and world.numbers == dict(zip(names, point, strict=True)):
                best.append(other)
            return best[-1] is other

        shrink_point(list(found.world.numbers.values()), fails)
        return best[-1]

    def blame(self, found: Finding) -> str:
        """In a student's words, which trip goes wrong."""
        if found.where or found.steps > STEPS_TO_BLAME:
            return found.where
        trials = [
            Trial(version, found.world, SLOWER_REWRITE * found.steps + 100, self.announcements)
            for version in self.versions
        ]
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
        except RecursionError:
            raise LimitReached("calls and regions nest too deeply") from None
        finally:
            self.steps += trial.steps + 20

    def _original(self, world: World, steps: int) -> Trial:
        """Its run, once each '?' has grown to what it needs."""
        for name, value in world.numbers.items():
            word, *axis = name.split()
            size = world.numbers.get(" ".join([SIZE_OF.get(word, ""), *axis]), value + 1)
            if (word == "size" and value < 0) or value >= size:
                raise Violated
        for _ in range(3):
            world.has_grown, trial = (
                False,
                Trial(self.versions[0], world, steps, self.announcements),
            )
            self._run(trial)
            if not (world.has_grown and self.reads_sizes):
                return trial
        raise Undefined("it goes past the end of a memref, however large that is")

    def compare(self, world: World, steps: int) -> Finding | None:
        try:
            a = self._original(world, steps)
            found = self._against(a, backwards=False)
        except Violated:
            return None
        except Error as error:
            is_undefined = isinstance(error, Undefined) and not isinstance(error, IndexOverflow)
            kind = "too long to run" if isinstance(error, LimitReached) else "not to be judged"
            self.dropped["undefined in the original" if is_undefined else kind] += 1
            self.obstacle = error.message
            return None
        self.compared += not found
        for name, value in world.sizes() if not found else ():
            self.largest[name] = max(self.largest.get(name, value), value)
        return found

    def _against(self, a: Trial, backwards: bool) -> Finding | None:
        b = Trial(
            self.versions[1],
            a.world,
            SLOWER_REWRITE * a.steps + 10_000,
            self.announcements,
            backwards,
        )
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
            found = Difference(results_of(a), f"undefined behaviour ({error.message})")
            where = f"the rewrite is undefined at line {error.place.line}" if error.place else ""
            where += f", on its trip ({describe(b.inside)})" if b.inside else ""
        overflow, unsure = a.overflow or b.overflow, a.unsure or b.unsure
        if found:
            steps = max(a.steps, b.steps)
            return Finding(
                a.world, found, steps, overflow.message if overflow else "", unsure, where
            )
        if endless:
            self.endless = self.endless or ({} if overflow else a.world.inputs())
            raise LimitReached("the rewrite did not finish")
        self.reached |= {*a.plans, *b.plans}
        self.guessed_at = self.guessed_at or a.guessed_at
        if b.order_shows and not backwards and (other := self._against(a, backwards=True)):
            return other._replace(where="the trips of its parallel loop may run last first")
        return None
