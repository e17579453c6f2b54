"""Says which trip is to blame for a difference, from the logs of the two runs.

This only words a refutation that stands already, so a poor guess here cannot make a false verdict.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from affine_lessons.judge.testing.trial import Logged, describe


class Deed(NamedTuple):
    """A store or a call, in terms that the two versions share: their counters may differ."""

    what: str  # The cell that it writes, or the call.
    reads: tuple[str, ...]  # The cells that were read just before.
    repeat: int  # How often the same was done before, as it is in a loop over time.


def blame(old: Sequence[Logged], new: Sequence[Logged]) -> str:
    """Which trip is skipped, repeated, added or reordered, if that is all that is wrong."""
    before, after = _deeds(old), _deeds(new)
    if not before and not after:
        return _by_trips(old, new)
    missing = [deed for deed in before if deed not in after]
    extra = [deed for deed in after if deed not in before]
    if missing and extra:
        return ""
    if missing:
        return "the rewrite skips " + _named(before[missing[0]], "the original's")
    if extra:
        verb = "repeats" if extra[0]._replace(repeat=0) in before else "adds"
        return f"the rewrite {verb} {_named(after[extra[0]], 'its')}"
    return _reordered(before, after)


def _deeds(log: Sequence[Logged]) -> dict[Deed, Logged]:
    """In the order in which they were done."""
    found, loads, repeats = {}, set(), Counter[object]()
    for entry in log:
        if entry.kind == "load":
            loads.add(entry.what)
        elif entry.kind != "trip":
            key = entry.what, tuple(sorted(loads))
            found[Deed(*key, repeats[key])] = entry
            repeats[key] += 1
            loads = set()
    return found


def _by_trips(*logs: Sequence[Logged]) -> str:
    """Loops that only compute can still be told apart by how many trips they make."""
    old, new = ([entry.trips for entry in log if entry.kind == "trip"] for log in logs)
    if new and not old:
        return f"the original makes no trip, and the rewrite adds ({describe(new[0])})"
    if len(old) == len(new):
        return ""
    return f"the original's innermost loops make {len(old)} trip(s), and the rewrite's {len(new)}"


def _reordered(before: dict[Deed, Logged], after: dict[Deed, Logged]) -> str:
    """Two deeds of different trips that conflict, and that the rewrite does in the other order."""
    times = {deed: time for time, deed in enumerate(before)}  # By the original's clock.
    trips = [entry.trips for entry in before.values()]
    written: dict[str, int] = {}  # For each cell, the latest time among those that wrote it so far,
    touched: dict[str, int] = {}  # and among those that read or wrote it.
    for deed, entry in after.items():
        time = times[deed]
        target = deed.what if entry.kind == "store" else ""  # All calls write one made-up cell.
        rivals = [(target, touched.get(target, 0))]
        rivals += [(cell, written.get(cell, 0)) for cell in deed.reads]
        for cell, rival in rivals:
            if rival > time and trips[rival] != trips[time]:
                first, second = describe(trips[time]), describe(trips[rival])
                reason = f"both touch {cell}" if cell else "both make calls"
                return f"the rewrite reorders the trips ({first}) and ({second}), though {reason}"
        written[target] = max(written.get(target, 0), time)
        touched |= {cell: max(touched.get(cell, 0), time) for cell in (target, *deed.reads)}
    return ""


def _named(entry: Logged, whose: str) -> str:
    what = f"the store to {entry.what}" if entry.kind == "store" else f"the {entry.what}"
    return f"{what}, on {whose} trip ({describe(entry.trips)})" if entry.trips else what
