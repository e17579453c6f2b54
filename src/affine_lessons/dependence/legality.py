"""May the trips of a loop run in any order, and may the loops of a nest be swapped or tiled?

Two accesses conflict if one is a write and they touch the same cell. A loop carries the conflict if
that happens on two of its trips. A new order of the trips is legal if it turns no conflict round.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal

from affine_lessons.dependence.accesses import Survey
from affine_lessons.dependence.conflicts import Conflicts, Directions, Finding, Witness
from affine_lessons.expr import NO_ALIAS, NO_OVERFLOW, Assume, Error
from affine_lessons.mlir import Module, Op, Value, as_program, is_pure, walk
from affine_lessons.program import advice_on, assumptions_for
from affine_lessons.progress import progress

LONGEST_BAND = 8  # In a longer one, the report swaps only loops that are neighbours.


@dataclass(frozen=True, repr=False)
class Legality:
    """Whether a nest may be reordered. It is true only if legal.

    With "illegal", the new order can run `second` before `first`, and both touch `cell`.
    """

    change: str
    status: Literal["legal", "illegal", "cannot tell"]
    reason: str
    first: Mapping[str, int] = field(default_factory=dict)
    second: Mapping[str, int] = field(default_factory=dict)
    symbols: Mapping[str, int] = field(default_factory=dict)
    cell: tuple[str, tuple[int, ...]] | None = None

    def __bool__(self) -> bool:
        return self.status == "legal"

    def __repr__(self) -> str:
        return f"{self.change}: {self.status}: {self.reason}"


@dataclass(frozen=True, repr=False)
class Dependence:
    """The answer for one loop counter.

    With "carries", `first` and `second` are two iterations (each counter's value, by name) that
    touch the same `cell` when the symbols have the values in `symbols`.
    """

    counter: str
    loop: Op
    status: Literal["parallel", "carries", "cannot tell"]
    reason: str
    first: Mapping[str, int] = field(default_factory=dict)
    second: Mapping[str, int] = field(default_factory=dict)
    symbols: Mapping[str, int] = field(default_factory=dict)
    cell: tuple[str, tuple[int, ...]] | None = None
    _survey: Survey = field(kw_only=True, compare=False)
    _value: Value = field(kw_only=True)

    @cached_property
    def directions(self) -> tuple[Directions, ...]:
        """The direction vectors that this loop may carry, each from the outermost loop inward.

        "<" says that the later access has the larger counter, and ">" that it has the smaller.
        """
        around = ("=",) * len(self._nest[:-1])
        # An unsigned counter that seems to fall may be rising, so nothing is said of the others.
        is_unsigned = any(op.attributes.get("unsigned") for op in walk([self.loop]))
        if self._value in self._survey.uncounted or (is_unsigned and self.status != "parallel"):
            return ((*around, "<"),)
        found = (
            () if self.status == "parallel" else Conflicts(self._survey, self._value).directions()
        )
        return tuple(around + vector for vector in sorted(found))

    def can_swap(self, other: Dependence) -> Legality:
        """May this loop and another, inside or around it, change places?"""
        band = self._band(other)
        last = len(band) - 1
        # The inner counter now comes first. Either it runs backward, or it ties and the next does.
        turned = [(k, ("*",) * (last - k - 1) + (">",)) for k in range(last)]
        turned += [
            (0, ("=",) * (k - 1) + (">",) + ("*",) * (last - k - 1) + ("=",))
            for k in range(1, last)
        ]
        return self._legality(f"swapping {band[0]} and {band[-1]}", band, turned)

    def can_tile(self, other: Dependence) -> Legality:
        """May the loops from this one to another be tiled together, whatever the tile sizes?"""
        band = self._band(other)
        pairs = itertools.combinations(range(len(band)), 2)
        turned = [(outer, ("*",) * (inner - outer - 1) + (">",)) for outer, inner in pairs]
        return self._legality(f"tiling {', '.join(map(str, band))}", band, turned)

    @property
    def _nest(self) -> list[Value]:
        """The counters from the outermost one down to this."""
        op, site = self._survey.loops[self._value]
        loop = self._survey.scope.loop(op)
        own = [axis.counter for axis in loop.axes] if loop else [self._value]
        return [*site.counters, *own[: own.index(self._value) + 1]]

    def _band(self, other: Dependence) -> list[Value]:
        if not isinstance(other, Dependence) or other._survey is not self._survey:
            raise Error("give another answer from the same call of dependences()")
        outer, inner = sorted((self._nest, other._nest), key=len)
        if outer != inner[: len(outer)]:
            raise Error(f"{self.counter} and {other.counter} are not one inside the other")
        return inner[len(outer) - 1 :]

    def _legality(
        self, change: str, band: list[Value], turned: list[tuple[int, Directions]]
    ) -> Legality:
        """`turned` has the conflicts that it would turn round: each one's loop, and directions."""
        if doubt := _why_not_a_band(self._survey, band):
            return Legality(change, "cannot tell", doubt)

        def look(survey: Survey) -> Finding:
            doubt = None
            for carrier, directions in turned:
                found = Conflicts(survey, band[carrier]).find(directions)
                if isinstance(found, Witness):
                    return found
                doubt = doubt or found
            return doubt

        if isinstance(found := _advised(look, self._survey), Witness):
            return Legality(change, "illegal", *found)
        if found:
            return Legality(change, "cannot tell", found)
        return Legality(change, "legal", "any two trips that conflict stay in their order")

    def __repr__(self) -> str:
        return f"{self.counter}: {self.status}: {self.reason}"


def _advised(look: Callable[[Survey], Finding], survey: Survey) -> Finding:
    """What is found. A doubt says which assumptions would settle it, if any would."""
    found = look(survey)
    lacking = [word for word in (NO_ALIAS, NO_OVERFLOW) if word not in survey.assumptions.words]

    def is_settled_by(*words: str) -> bool:
        with suppress(Error):  # The other assumptions may hold only where something overflows.
            return not isinstance(look(survey.assuming(*words)), str)
        return False

    if not (isinstance(found, str) and lacking and is_settled_by(*lacking)):
        return found
    enough = next(([word] for word in lacking if is_settled_by(word)), lacking)
    return f"{found}. {advice_on(enough)}"


def _why_not_a_band(survey: Survey, band: Sequence[Value]) -> str | None:
    """Only loops with nothing but arithmetic between them can be reordered as they stand."""
    ops = [survey.loops[counter][0] for counter in band]
    for counter, op in zip(band, ops, strict=True):
        loop = survey.scope.loop(op)
        if not loop or loop.is_unsigned or op.name == "scf.while":
            return f"{counter} is not the counter of a plain for loop"
        if op.results:
            return f"{counter} hands values on from trip to trip"
    for outer, inner in itertools.pairwise(dict.fromkeys(ops)):
        for op in outer.body.ops[:-1]:
            if op is not inner and not is_pure(op):
                return f"the nest is not perfect: {op.name} stands between its loops"
    for op in walk([ops[-1]]):  # A trip that is undefined must not move above one that never ends.
        if op.name == "scf.while" and not survey.scope.loop(op):
            return "a while loop inside it may never end"
    return None


def dependences(program: Module, *, assume: Assume = None) -> list[Dependence]:
    """For each counter of each loop, in reading order: is that loop parallel?

    Two memref arguments may overlap, unless one is marked `llvm.noalias` or `no-alias` is assumed.
    """
    program = as_program(program)
    survey, answers = Survey(program, assumptions_for(program, assume)), []
    with progress("dependences", len(survey.loops)) as tick:
        for counter in survey.loops:
            answers.append(_answer(survey, counter))
            tick()
    return answers


def _answer(survey: Survey, counter: Value) -> Dependence:
    says = partial(
        Dependence, counter.name, survey.loops[counter][0], _survey=survey, _value=counter
    )
    found = _advised(partial(_look, survey.loops[counter][0], counter), survey)
    if found is None:
        return says("parallel", "no two of its trips touch a cell that one of them writes")
    return says("carries", *found) if isinstance(found, Witness) else says("cannot tell", found)


def _look(loop: Op, counter: Value, survey: Survey) -> Finding:
    if counter not in survey.loops:  # A while loop goes by another name once it is known to count.
        counter = next(each for each, (op, _) in survey.loops.items() if op is loop)
    return survey.uncounted.get(counter) or Conflicts(survey, counter).find()


def report(answers: Sequence[Dependence]) -> Iterator[str]:
    """Each loop's answer; and for each perfect nest, whether it may be swapped and tiled."""
    bands: list[list[Dependence]] = []
    for answer in answers:
        above = bands[-1][-1] if bands else answer
        is_next = answer._nest[:-1] == above._nest
        if is_next and not _why_not_a_band(answer._survey, answer._band(above)):
            bands[-1].append(answer)
        else:
            bands.append([answer])
    for band in bands:
        indent = "  " * (len(band[0]._nest) - 1)
        if not indent:
            yield f"{band[0].loop.place}:"
        for answer in band:
            yield f"{indent}{answer}"
            if vectors := [f"({', '.join(vector)})" for vector in answer.directions]:
                yield f"{indent}  directions: {' '.join(vectors)}"
        pairs = itertools.combinations(band, 2)
        for outer, inner in pairs if len(band) <= LONGEST_BAND else itertools.pairwise(band):
            yield f"{indent}{outer.can_swap(inner)}"
        if len(band) > 1:
            yield f"{indent}{band[0].can_tile(band[-1])}"
