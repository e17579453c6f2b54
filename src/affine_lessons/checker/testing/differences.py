"""What the caller could tell apart in two runs, and which trip is to blame."""

from __future__ import annotations

import itertools
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from affine_lessons.checker.testing.trial import Seen, Touch, Trial, describe
from affine_lessons.checker.testing.world import name_of
from affine_lessons.semantics.machine import shown
from affine_lessons.semantics.memory import Buffer, Poison


class Difference(NamedTuple):
    original: object
    rewritten: object


def difference(a: Trial, b: Trial, has_finished: bool = True) -> Difference | None:
    """The first one found. If the rewrite has not finished, only its calls so far can differ."""
    found = _in_calls(a.seen if has_finished else a.seen[: len(b.seen)], b.seen, has_finished)
    if not has_finished:
        return next(found, None)
    if not all(map(_refines, a.results, b.results)) or _repeats(a) != _repeats(b):
        return Difference(results_of(a), results_of(b))
    memrefs = zip(a.arguments + a.results, b.arguments + b.results, strict=True)
    # A function that was given a memref may have kept it.
    kept = [(x, y) for x, y in zip(a.shown, b.shown, strict=False) if x.made_by != "memref.alloca"]
    finals = [_in_cells(x, y) for x, y in [*memrefs, *kept] if isinstance(x, Buffer)]
    return next(itertools.chain(found, *finals), None)


def _repeats(trial: Trial) -> list[int]:
    """Which of the memrefs that it returns are one and the same."""
    return [trial.results.index(value) for value in trial.results if isinstance(value, Buffer)]


def _refines(old: Any, new: Any) -> bool:
    if type(old) is Poison:
        return True
    if isinstance(old, Buffer) and isinstance(new, Buffer):
        return name_of(old) == name_of(new)
    return repr(old) == repr(new)  # By repr, NaN equals NaN, and 0.0 differs from -0.0.


def results_of(trial: Trial) -> object:
    outputs = trial.version.function.attributes["outputs"]
    values = [
        name_of(value) if isinstance(value, Buffer) else shown(value, output.type)
        for value, output in zip(trial.results, outputs, strict=True)
    ]
    values += ["with one memref twice"] * (len(set(_repeats(trial))) < len(_repeats(trial)))
    return values[0] if len(values) == 1 else tuple(values) or "no result"


def _in_cells(a: Buffer, b: Any, when: str = "") -> Iterator[Difference]:
    is_alive = isinstance(b, Buffer) and not (a.is_freed or b.is_freed)
    for cell in sorted(a.cells.keys() | b.cells.keys()) if is_alive else ():
        if not _refines(old := a.held(cell), new := b.held(cell)):
            yield Difference(*(f"{a}{list(cell)} = {shown(value)}{when}" for value in (old, new)))


def _text(seen: Seen | None) -> str:
    if seen and seen.target == "store":
        return (
            f"store {name_of(seen.values[0])}{list(seen.values[1:-1])} = {shown(seen.values[-1])}"
        )
    return f"{seen.target}({', '.join(map(name_of, seen.values))})" if seen else "nothing"


def _in_calls(old: list[Seen], new: list[Seen], has_finished: bool) -> Iterator[Difference]:
    start = 0
    for within, group in itertools.groupby(old, lambda seen: seen.within and seen.within[0][1]):
        mine = list(group)
        theirs, start = new[start : start + len(mine)], start + len(mine)
        if within:  # The calls of different trips of a parallel loop may come in any order.
            if not has_finished:
                return
            rests = _unpaired(mine, theirs)
            yield from _out_of_turn(mine, theirs) if not any(rests) else ()
            mine, theirs = rests
        for x, y in itertools.zip_longest(mine, theirs):
            if not (x and y and _is_alike(x, y)):
                yield Difference(_text(x), _text(y))
                return
            for buffer, other in zip(x.memory, y.memory, strict=False):
                yield from _in_cells(buffer, other, f" at {_text(x)}")
    for extra in new[start : start + 1]:
        yield Difference("nothing", _text(extra))


def _out_of_turn(mine: list[Seen], theirs: list[Seen]) -> Iterator[Difference]:
    """The calls of one trip must still come in their order."""
    places: dict[str, list[int]] = {}
    for number, seen in enumerate(theirs):
        places.setdefault(_text(seen), []).append(number)
    for _, calls in itertools.groupby(mine, lambda seen: [trip[1:] for trip in seen.within]):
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
    shared = Counter(map(_text, mine)) & Counter(map(_text, theirs))
    rests = []
    for side in (mine, theirs):
        left = shared.copy()
        rests.append(
            [seen for seen in side if left.subtract([_text(seen)]) or left[_text(seen)] < 0]
        )
    if len(mine) == len(theirs) and any(Poison in map(type, seen.values) for seen in rests[0]):
        return [], []
    return rests[0], rests[1]


def blame(old: Sequence[Touch], new: Sequence[Touch]) -> str:
    """Which trip is skipped, repeated, added or reordered, if that is all that is wrong."""
    before, after = _instances(old), _instances(new)
    if not before and not after:
        trips = [[touch.trips for touch in side if touch.kind == "trip"] for side in (old, new)]
        if not trips[0] and trips[1]:
            return f"the original makes no trip, and the rewrite adds ({describe(trips[1][0])})"
        counts = "the original's innermost loops make {} trip(s), and the rewrite's {}"
        return counts.format(*map(len, trips)) if len(trips[0]) != len(trips[1]) else ""
    were, are = (Counter(key for key, _ in side) for side in (before, after))
    missing, extra = were - are, are - were
    if missing and not extra:
        return f"the rewrite skips {_named(_last(before, next(iter(missing))), 'the original')}"
    if extra and not missing:
        key = next(iter(extra))
        return (
            f"the rewrite {'repeats' if were[key] else 'adds'} {_named(_last(after, key), 'its')}"
        )
    return "" if missing else _reordered(*map(_numbered, (before, after)))


def _numbered(instances: list[tuple[Any, Touch]]) -> list[tuple[Any, Touch]]:
    """A loop over time does the same again and again. Tell those apart by counting them."""
    counts: dict[Any, Iterator[int]] = defaultdict(itertools.count)
    return [((*key, next(counts[key])), touch) for key, touch in instances]


def _reordered(before: list[tuple[Any, Touch]], after: list[tuple[Any, Touch]]) -> str:
    number = {key: k for k, (key, _) in enumerate(before)}
    # For each cell, the latest trip to read it, and to write it.
    latest: dict[tuple[str, bool], int] = {}
    for key, touch in after:
        cells = [
            (touch.what if touch.kind == "store" else "", True),
            *((at, False) for at in key[1]),
        ]
        for cell, writes in cells:
            rival = max(
                latest.get((cell, True), -1), latest.get((cell, False), -1) if writes else -1
            )
            if rival > number[key] and before[rival][1].trips != before[number[key]][1].trips:
                first, second = (describe(before[k][1].trips) for k in (number[key], rival))
                reason = f"both touch {cell}" if cell else "both make calls"
                return f"the rewrite reorders the trips ({first}) and ({second}), though {reason}"
        for each in cells:
            latest[each] = max(latest.get(each, -1), number[key])
    return ""


def _instances(log: Sequence[Touch]) -> list[tuple[Any, Touch]]:
    """Each store and call, known by what it writes and by the cells that were read just before."""
    found, loads = [], []
    for touch in log:
        if touch.kind == "load":
            loads.append(touch.what)
        elif touch.kind != "trip":
            found.append(((touch.what, tuple(sorted(set(loads)))), touch))
            loads = []
    return found


def _last(instances: Sequence[tuple[Any, Touch]], key: Any) -> Touch:
    return [touch for each, touch in instances if each == key][-1]


def _named(touch: Touch, whose: str) -> str:
    what = f"the store to {touch.what}" if touch.kind == "store" else f"the {touch.what}"
    whose = whose if whose == "its" else f"{whose}'s"
    return f"{what}, on {whose} trip ({describe(touch.trips)})" if touch.trips else what
