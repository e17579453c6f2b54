"""Can two accesses touch one cell on two trips of a loop, within one trip of each loop around it?

All of that is inequalities. So the prover can refute it, or an example can bear witness.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import inf
from typing import NamedTuple

from affine_lessons.dependence.accesses import Survey, Touch
from affine_lessons.dependence.witnesses import Replay
from affine_lessons.expr import Error, assignments
from affine_lessons.kernel import Atom, Floor, Poly, TooLarge
from affine_lessons.mlir import ACCESSES, Value, types
from affine_lessons.program import Ref
from affine_lessons.prover import (
    Cases,
    Clause,
    Fact,
    Point,
    atoms_in,
    bounds_of,
    compare,
    find_example,
    refute,
    rename,
    value_at,
)

MOST_PAIRS = 2_000
MOST_DIRECTIONS = 6  # In one vector, from the loop that carries it inward. The others are "*".
DEEPEST = 10  # Loops around an access. Past that, directions and reorderings are not worked out.
Pair = tuple[Touch, Touch]
# For each loop from one inward, how the first trip's counter compares with the second's:
# "<", "=", ">", or "*" for any of these.
Directions = tuple[str, ...]


class Witness(NamedTuple):
    """Two trips that conflict, in the order of the fields of an answer."""

    reason: str
    first: Mapping[str, int]
    second: Mapping[str, int]
    symbols: Mapping[str, int]
    cell: tuple[str, tuple[int, ...]] | None


Finding = Witness | str | None  # A conflict; or a doubt; or None if there can be no conflict.


class Conflicts:
    """Those of one loop. The second trip gets its own copy of each variable that may vary."""

    def __init__(self, survey: Survey, counter: Value) -> None:
        self.survey, self.scope, self.counter = survey, survey.scope, counter
        self.level = survey.depth[counter] - 1  # How many counters are around it.
        self.copies: dict[Value, Ref] = {}
        self.later_clauses: dict[Clause, Clause] = {}
        shared = (a for a in survey.accesses[counter] if not self._is_private(a.target))
        unlike = {(a.target, a.writes, a.cell, a.site.blocks): a for a in list(shared)[::-1]}
        self.accesses = list(unlike.values())[::-1]
        self.is_too_deep = any(len(access.site.counters) > DEEPEST for access in self.accesses)

    def _varies(self, value: Value) -> bool:
        return self.survey.depth.get(self.scope.owners.get(value, value), inf) > self.level

    def _is_private(self, target: Value | None) -> bool:
        return target is not None and target in self.survey.separate and self._varies(target)

    def _pairs(self) -> list[Pair]:
        """Those that may conflict: a write and then a read, a read and then a write, two writes."""
        writes, reads = ([a for a in self.accesses if a.writes == way] for way in (True, False))
        if len(writes) * len(self.accesses) > MOST_PAIRS:
            raise TooLarge
        orders = (writes, reads), (reads, writes), (writes, writes)
        pairs = [pair for order in orders for pair in itertools.product(*order)]
        return sorted(filter(self._may_overlap, pairs), key=lambda pair: _is_value(pair[0]))

    def _may_overlap(self, pair: Pair) -> bool:
        a, b = pair[0].target, pair[1].target
        return a is b or not (any(map(_is_value, pair)) or self.survey.are_apart(a, b))

    def find(self, inner: Directions = ()) -> Finding:
        """Look for a conflict that has these directions further in."""
        if inner and self.is_too_deep:
            return f"the nest is more than {DEEPEST} loops deep"
        doubt = None
        try:
            pairs = self._pairs()
        except TooLarge:
            return f"it has more than {MOST_PAIRS:,} pairs of accesses"
        for pair in pairs:
            clauses = self._meeting(pair, ("<", *inner))
            if clauses is not None and refute(clauses):
                continue
            if (
                clauses
                and not self._doubt(pair)
                and (witness := self._witness(pair, clauses, inner))
            ):
                return witness
            unsettled = f"two uses of {pair[0].target} were neither kept apart nor brought together"
            doubt = doubt or self._doubt(pair) or unsettled
        return doubt

    def directions(self) -> set[Directions]:
        """All that cannot be ruled out, over the loops that both accesses of a pair are in."""
        try:
            return {vector for pair in self._pairs() for vector in self._refined(pair, ("<",))}
        except TooLarge:
            return {("<",)}

    def _refined(self, pair: Pair, start: Directions) -> Iterator[Directions]:
        clauses, left = self._meeting(pair, start), len(self._common(pair)) - len(start)
        if clauses is not None and refute(clauses):
            return
        if not left or len(start) == MOST_DIRECTIONS or self.is_too_deep:
            yield start + ("*",) * left
        else:
            for direction in "<=>":
                yield from self._refined(pair, (*start, direction))

    def _common(self, pair: Pair) -> list[Value]:
        both = zip(pair[0].site.counters, pair[1].site.counters, strict=False)
        return [a for a, b in both if a is b][self.level :]

    def _doubt(self, pair: Pair) -> str | None:
        """Why the cells of these two cannot be compared, if they cannot."""
        for access in pair:
            if access.target is None:
                return f"{access.op.name} may touch any memory"
            if access.cell is None:
                return f"it is not known which cell of {access.target} {access.op.name} touches"
        a, b = pair[0].target, pair[1].target
        assert a
        is_same = a is b and (_is_value(pair[0]) or not self._varies(a))
        return None if is_same else f"{a} and {b} may overlap"

    def _meeting(self, pair: Pair, directions: Directions) -> list[Clause] | None:
        """What must hold for the two to meet, or None if that is too large to say."""
        first, second = pair
        try:
            clauses = [*first.clauses, *map(self._later_clause, second.clauses)]
            for counter, direction in zip(self._common(pair), directions, strict=False):
                now, relation = self.scope.value(counter), direction.replace("=", "==")
                clauses += compare(now, relation, self._later(now), "") if direction != "*" else ()
            cells = zip(first.cell or (), second.cell or (), strict=False)
            for a, b in () if self._doubt(pair) else cells:
                clauses += compare(a, "==", self._later(b), "the same cell")
        except TooLarge:
            return None
        floors = [atom for atom in atoms_in(clauses) if isinstance(atom, Floor)]
        return list(dict.fromkeys(clauses + [fact for atom in floors for fact in bounds_of(atom)]))

    def _later(self, poly: Poly) -> Poly:
        def copy(atom: Atom) -> Atom:
            if not isinstance(atom, Ref) or not self._varies(atom.value):
                return atom
            if atom.value not in self.copies:
                self.copies[atom.value] = Ref(Value(f"{atom}'", types.INDEX))
            return self.copies[atom.value]

        return rename(poly, copy)

    def _later_clause(self, clause: Clause) -> Clause:
        if clause not in self.later_clauses:
            self.later_clauses[clause] = (
                Fact(self._later(clause.poly), clause.why)
                if isinstance(clause, Fact)
                else Cases(
                    tuple(tuple(map(self._later_clause, o)) for o in clause.options), clause.why
                )
            )
        return self.later_clauses[clause]

    def _witness(self, pair: Pair, clauses: list[Clause], inner: Directions) -> Witness | None:
        """The replay works out each min itself, so a point that ignores the cases often does."""
        facts: list[Clause] = [clause for clause in clauses if isinstance(clause, Fact)]
        for attempt in [facts, clauses] if len(facts) < len(clauses) else [facts]:
            if (point := find_example(attempt)) is not None:
                with suppress(Error):
                    return self._replayed(pair, point, ("<", *inner))
        return None

    def _replayed(self, pair: Pair, point: Point, directions: Directions) -> Witness:
        replay, trips, cells = Replay(self.survey), [], []
        guesses = (lambda p: value_at(p, point), lambda p: value_at(self._later(p), point))
        for access, guess in zip(pair, guesses, strict=True):
            trips.append(replay.reach(access, guess))
            cells.append(() if _is_value(access) else replay.cell(access.op))
        found = [
            "<=>"[(a >= b) + (a > b)] for a, b in zip(*(t.values() for t in trips), strict=False)
        ]
        wanted = ("=",) * self.level + directions
        if cells[0] != cells[1] or any(
            w not in ("*", f) for w, f in zip(wanted, found, strict=False)
        ):
            raise Error("the two do not meet")
        target, cell = pair[0].target, None
        does = [f"computes the next {target}", "depends on it"]
        if target and not _is_value(pair[0]):
            verbs = ["writes" if access.writes else "reads" for access in pair]
            does = [f"{verbs[0]} {target}{list(cells[0])}", f"{verbs[1]} it"]
            cell = (target.name, cells[0])
        story = f"({assignments(trips[0])}) {does[0]}, and ({assignments(trips[1])}) {does[1]}"
        story += f", when {assignments(replay.given)}" if replay.given else ""
        return Witness(story, trips[0], trips[1], replay.given, cell)


def _is_value(access: Touch) -> bool:
    """Is it the handing on of a value to the next trip, and no access to memory?"""
    return access.cell == () and access.op.name not in ACCESSES
