"""Judges two versions of one function: a few tests, a proof, and where that fails, many tests."""

from __future__ import annotations

import contextlib
from dataclasses import replace

from affine_lessons.checker import unknowns
from affine_lessons.checker.promises import require_same_attributes
from affine_lessons.checker.proving import in_words, prove
from affine_lessons.checker.proving.prover import NoProof, Prover, line_of
from affine_lessons.checker.testing import TOO_LONG, UNDEFINED, UNJUDGED, Budget, Finding, Tester
from affine_lessons.checker.testing.choosing import Inputs
from affine_lessons.checker.testing.world import MOST_NOTED
from affine_lessons.checker.verdict import CannotTell, Verdict
from affine_lessons.checker.versions import Version
from affine_lessons.ir import types
from affine_lessons.ir.errors import Error, assignments
from affine_lessons.semantics.loops import LOOPS

FIRST_LOOK = Budget(in_all=12_000, per_run=3_000)
HUGE_INPUTS = Budget(in_all=12_000, per_run=300)
PROPOSALS = Budget(in_all=8_000_000, per_run=6_000_000)
LONG_SEARCH = Budget(in_all=300_000, per_run=30_000)
LAST_RESORT = Budget(in_all=1, per_run=3_000_000)  # One input, if all were too long.
MOST_DOUBTS = 8  # Failed goals of a proof, for each of which z3 proposes inputs.
EXHAUSTIVE_BITS = 10  # If all the arguments together have no more, every input is run.
MOST_MISSED = 3  # Loops and branches that a verdict lists as never run.


class FunctionJudge:
    def __init__(self, original: Version, rewrite: Version) -> None:
        self.versions, self.name = (original, rewrite), f"@{original.function.attributes['name']}"
        self.inputs, self.tester = Inputs(original, rewrite), Tester(original, rewrite)

    def verdict(self) -> Verdict:
        tester, inputs = self.tester, self.inputs
        if found := tester.search(inputs.likely(), FIRST_LOOK):
            return self._refuted(found)
        prover = Prover()
        try:
            proof = prove(prover, *self.versions)
        except NoProof as gap:
            unknowns.require_same_ops(*self.versions)
            doubts = prover.doubts[::-1][:MOST_DOUBTS]
            budget = LONG_SEARCH if tester.doubtful else PROPOSALS
            found = tester.search(inputs.proposed(prover, doubts), budget)
            return self._refuted(found) if found else self._without_proof(str(gap))
        require_same_attributes(*self.versions, is_proved=True)
        # If the facts contradict each other, the original is never defined, and anything follows.
        if not tester.compared and prover.holds(proof.facts, False):
            raise Error(f"{self.name} could not be compared on any input: {tester.obstacle}")
        return Verdict("proved", in_words(proof) + self._overflow_in_proof())

    def _without_proof(self, gap: str) -> Verdict:
        tester, inputs = self.tester, self.inputs
        every = inputs.every(EXHAUSTIVE_BITS) if unknowns.one_run_tells_all(*self.versions) else []
        tester.compared = 0
        tester.dropped.clear()
        found = tester.search(every or inputs.likely(), LONG_SEARCH)
        settled = tester.compared + tester.dropped[UNDEFINED]
        if not found and not tester.compared and tester.dropped[TOO_LONG]:
            found = tester.search(inputs.likely(), LAST_RESORT)
        if found := found or tester.search(inputs.huge(), HUGE_INPUTS) or tester.shrink_the_rest():
            return self._refuted(found)
        if tester.doubtful:
            example = tester.example(tester.doubtful)
            raise CannotTell(
                f"the two versions of {self.name} seem to differ ({example}), but that rests on "
                f"{tester.doubtful.unsure}, whose meaning is not known. {unknowns.ADVICE}"
            )
        if op := tester.guessed_at:
            name = op.name.strip('"')
            reason = f"no proof holds, as {gap}, and tests would rest on {name}, which is not known"
            raise CannotTell(f"{reason}. {unknowns.ADVICE}", op.place)
        if not tester.compared:
            kind = CannotTell if tester.dropped[UNJUDGED] else Error
            raise kind(f"{self.name} could not be compared on any input: {tester.obstacle}")
        if every and settled == len(every):
            return Verdict("proved", "by running both on every input" + self._excuse())
        if not tester.endless:
            unknowns.require_tests_to_reach(*self.versions, tester.reached)
        return Verdict("tested", f"{self._coverage()}; no proof, as {gap}{self._excuse()}")

    def _refuted(self, found: Finding) -> Verdict:
        detail, cause = f"the two versions of {self.name} differ", self.tester.blame(found)
        if not cause and 0 < len(found.world.read) <= MOST_NOTED:
            cause = "say that " + ", ".join(f"{at} is {x}" for at, x in found.world.read.items())
        example = self.tester.example(found)
        return Verdict("refuted", f"{detail}: {cause}" if cause else detail, example)

    def _overflow_in_proof(self) -> str:
        """Says so if the proof takes `index` not to overflow, with an input if that matters."""
        tester, ops = self.tester, self.inputs.ops
        has_index = any(value.type == types.INDEX for op in ops for value in op.results)
        if self.versions[0].exact_index or not has_index:
            return ""
        if not tester.excused:
            tester.search(self.inputs.huge(), HUGE_INPUTS)
        # Without loops, it is cheap to see whether the proof goes through without that excuse.
        if not tester.excused and not any(op.name in (*LOOPS, "scf.while") for op in ops):
            prover = Prover()
            with contextlib.suppress(NoProof):
                prove(prover, *(replace(version, exact_index=True) for version in self.versions))
                return ""
            tester.search(self.inputs.proposed(prover, prover.doubts), HUGE_INPUTS)
        tester.excused = tester.excused and tester.shrunk(tester.excused)
        return self._excuse() or " (where index does not overflow)"

    def _excuse(self) -> str:
        """The input on which the two differ after an overflow of `index`, if one was found."""
        if not (found := self.tester.excused):
            return ""
        return (
            f"\n  but only because index is taken not to overflow, and {found.overflow}:"
            f"\n  {self.tester.example(found)}; --exact-index refutes it"
        )

    def _coverage(self) -> str:
        tester = self.tester
        parts = [f"no difference on {tester.compared} input{'s' if tester.compared > 1 else ''}"]
        if sizes := [f"{name} up to {value}" for name, value in tester.largest.items()]:
            parts[0] += f", with {', '.join(sizes)}"
        parts += [f"{count} more were {why}" for why, count in tester.dropped.items() if count]
        if tester.endless:
            at = assignments(tester.endless)
            parts.append(f"but at {at} the original finished and the rewrite did not")
        for whose, version in zip(("original", "rewrite"), self.versions, strict=True):
            for op in unknowns.never_run(version, tester.reached)[:MOST_MISSED]:
                parts.append(f"in the {whose}, a part of {line_of(op)} never ran")
        return "; ".join(parts)
