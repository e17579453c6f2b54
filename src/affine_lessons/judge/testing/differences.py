"""What the caller could tell apart in two runs: `a` of the original, and `b` of the rewrite."""

from __future__ import annotations

import itertools
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from affine_lessons.judge.testing.environment import name_of
from affine_lessons.judge.testing.trial import NEVER_ENDS, RETURNS, Seen, Trial
from affine_lessons.program import Buffer, Poison, displayed


class Difference(NamedTuple):
    original: object
    rewritten: object


def difference(a: Trial, b: Trial, has_finished: bool = True) -> Difference | None:
    """The first one found. If the rewrite has not finished, only its calls so far can differ."""
    found = _in_calls(a.seen if has_finished else a.seen[: len(b.seen)], b.seen, has_finished)
    if not has_finished:
        return next(found, None)
    if (a.ending == NEVER_ENDS) != (b.ending == NEVER_ENDS):
        return Difference(returned(a), returned(b))
    if a.ending != RETURNS:
        return next(found, None)
    if not all(map(_refines, a.results, b.results)) or _repeats(a, a) != _repeats(b, a):
        return Difference(returned(a), returned(b))
    memrefs = zip(a.arguments + a.results, b.arguments + b.results, strict=True)
    # A function that was given a memref may have kept it.
    shared = zip(a.shared, b.shared, strict=False)
    kept = [(x, y) for x, y in shared if x.made_by != "memref.alloca"]
    finals = [_in_cells(x, y) for x, y in [*memrefs, *kept] if isinstance(x, Buffer)]
    return next(itertools.chain(found, *finals), None)


def _repeats(trial: Trial, original: Trial) -> list[int]:
    """Which of the memrefs that it returns are one. Any may take the place of poison."""
    pairs = zip(trial.results, original.results, strict=True)
    memrefs = [value for value, old in pairs if isinstance(old, Buffer)]
    return list(map(memrefs.index, memrefs))


def _refines(old: Any, new: Any) -> bool:
    if type(old) is Poison:  # Any value may take its place.
        return True
    if isinstance(old, Buffer) and isinstance(new, Buffer):
        return name_of(old) == name_of(new)
    return repr(old) == repr(new)  # By repr, NaN equals NaN, and 0.0 differs from -0.0.


def returned(trial: Trial) -> object:
    """The results, as a counterexample shows them."""
    if trial.ending != RETURNS:
        return "an endless loop" if trial.ending == NEVER_ENDS else _text(trial.seen[-1])
    outputs = trial.version.function.attributes["outputs"]
    values = [
        name_of(value) if isinstance(value, Buffer) else displayed(value, output.type)
        for value, output in zip(trial.results, outputs, strict=True)
    ]
    if len(set(repeats := _repeats(trial, trial))) < len(repeats):
        values.append("with one memref twice")
    return values[0] if len(values) == 1 else tuple(values) or "a normal return"


def _in_cells(a: Buffer, b: Any, when: str = "") -> Iterator[Difference]:
    if not isinstance(b, Buffer) or a.is_freed or b.is_freed:
        return
    for cell in sorted(a.cells.keys() | b.cells.keys()):
        if not _refines(old := a.held(cell), new := b.held(cell)):
            name = a.name_cell(cell) if a.name_cell else f"{a}{list(cell)}"
            yield Difference(*(f"{name} = {displayed(x)}{when}" for x in (old, new)))


def _text(seen: Seen | None) -> str:
    if seen and seen.target == "store":
        buffer, *index, value = seen.values
        return f"store {name_of(buffer)}{index} = {displayed(value)}"
    return f"{seen.target}({', '.join(map(name_of, seen.values))})" if seen else "nothing"


def _in_calls(old: list[Seen], new: list[Seen], has_finished: bool) -> Iterator[Difference]:
    start = 0
    # A group is all the calls of one run of an outermost parallel loop, or those between two runs.
    for within, group in itertools.groupby(old, lambda seen: seen.within and seen.within[0].run):
        mine = list(group)
        theirs, start = new[start : start + len(mine)], start + len(mine)
        if within:  # The calls of different trips of a parallel loop may come in any order.
            if not has_finished:
                return
            rests = _unpaired(mine, theirs)
            if not any(rests):
                yield from _out_of_turn(mine, theirs)
            mine, theirs = rests
        for x, y in itertools.zip_longest(mine, theirs):
            if not (x and y and _is_alike(x, y)):
                yield Difference(_text(x), _text(y))
                return
            for buffer, other in zip(x.memory, y.memory, strict=False):
                yield from _in_cells(buffer, other, f" at {_text(x)}")
    if start < len(new):
        yield Difference("nothing", _text(new[start]))


def _out_of_turn(mine: list[Seen], theirs: list[Seen]) -> Iterator[Difference]:
    """The calls of one trip must still come in their order."""
    places: dict[str, list[int]] = {}
    for number, seen in enumerate(theirs):
        places.setdefault(_text(seen), []).append(number)
    for _, calls in itertools.groupby(mine, lambda seen: seen.within):
        at, last = -1, ""
        for text in (text for text in map(_text, calls) if text in places and "poison" not in text):
            if (later := bisect_right(places[text], at)) == len(places[text]):
                yield Difference(f"{last} and then {text}", f"{text} first")
                return
            at, last = places[text][later], text


def _is_alike(x: Seen, y: Seen) -> bool:
    is_same_op = (x.target, x.text, len(x.values)) == (y.target, y.text, len(y.values))
    return is_same_op and all(map(_refines, x.values, y.values))


def _unpaired(mine: list[Seen], theirs: list[Seen]) -> tuple[list[Seen], list[Seen]]:
    """Those that the other side lacks. One that was given poison could pair with any."""
    rests = _without(mine, theirs), _without(theirs, mine)
    if len(mine) == len(theirs) and any(Poison in map(type, seen.values) for seen in rests[0]):
        return [], []
    return rests


def _without(calls: list[Seen], others: list[Seen]) -> list[Seen]:
    """The calls that are left when each of the others has cancelled one like it."""
    unused, left = Counter(map(_text, others)), []
    for seen in calls:
        if unused[_text(seen)]:
            unused[_text(seen)] -= 1
        else:
            left.append(seen)
    return left
