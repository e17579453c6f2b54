"""Proves that one function may replace another, for all inputs. It trusts the rows and z3.

1. Each version is run once, on unknowns in place of numbers: `execution.py`, `accesses.py` and
   `control.py`. That gives its `events.py`: what it needs, loads, stores and calls, and its loops.
2. `lockstep.py` walks the two lists of events side by side. Where the loops do not pair up,
   `instances.py` matches the single runs of their stores and calls.
3. Each step is a question "do these facts imply this goal?", which `prover.py` puts to z3.

Throughout, what the original needs in order to be defined is a fact, and what the rewrite needs is
a goal. That is what it means for the rewrite to be right wherever the original is defined.
"""

from __future__ import annotations

from affine_lessons.checker.proving.cells import WithCells
from affine_lessons.checker.proving.control import Run
from affine_lessons.checker.proving.events import Trips, all_events
from affine_lessons.checker.proving.lockstep import Lockstep
from affine_lessons.checker.proving.prover import NoProof, Prover, in_place_of
from affine_lessons.checker.unknowns import fingerprint
from affine_lessons.checker.versions import Version
from affine_lessons.ir.ops import Op
from affine_lessons.semantics.loops import loop_of, reductions

METHODS = {
    "lockstep": "in lockstep: the loops make the same trips, and each trip does the same",
    "instances": (
        "by instances: each store and call of the original is made just once, no other is made, "
        "and any two that touch one cell keep their order"
    ),
}


def prove(prover: Prover, original: Version, rewrite: Version) -> Lockstep:
    """The state at the end. Raises `NoProof`, and leaves the prover with its doubts."""
    versions = original, rewrite
    has_identity = any(
        op.name == "affine.parallel" and op.results for v in versions for op in v.ops
    )
    if not _combiners(rewrite) <= _combiners(original):
        raise NoProof("the rewrite has a parallel reduction that may depend on how it is grouped")
    runs = [Run(version, has_identity) for version in versions]
    arguments = [memory for memory in runs[0].memories.values() if memory.is_argument]
    events = [run.everything() for run in runs]
    try:
        return Lockstep(prover, arguments, original.same_order).through(events[0], events[1])
    except NoProof as gap:
        if not any(isinstance(e, Trips) and e.carried for each in events for e in all_events(each)):
            raise
        with in_place_of(gap):  # Instances know no carried values, so make those into memory.
            old, new = (WithCells(version).everything() for version in versions)
            return Lockstep(prover, arguments, original.same_order).by_instances(old, new)


def _combiners(version: Version) -> set[str]:
    """The parallel reductions that are not known to be associative and commutative.

    A proof takes trips in their order. So the rewrite may have such a one only if the original has.
    """
    found = [how for loop in filter(None, map(loop_of, version.ops)) for how in reductions(loop)]
    return {
        repr(fingerprint(Op("scf.reduce", regions=((how.block,),))))
        for how in found
        if not how.kind
    }


def in_words(proof: Lockstep) -> str:
    return "; ".join(words for name, words in METHODS.items() if name in proof.methods) or "by z3"
