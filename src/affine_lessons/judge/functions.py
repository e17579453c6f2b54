"""Judges two versions of one function: a few tests, a proof, and where that fails, many tests."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from affine_lessons.expr import NO_ALIAS, NO_OVERFLOW, Error, assignments
from affine_lessons.judge import unknowns
from affine_lessons.judge.attributes import require_same_attributes
from affine_lessons.judge.proving import Proof, events_of, prove
from affine_lessons.judge.proving.emptiness import conditions_to_be_defined, may_have_effect
from affine_lessons.judge.proving.obligations import NoProof, OutOfBudget, Prover, line_of
from affine_lessons.judge.signatures import fingerprint, signature
from affine_lessons.judge.testing import (
    OVERFLOWS,
    TOO_LONG,
    UNDEFINED,
    Budget,
    Finding,
    Tester,
)
from affine_lessons.judge.testing.choosing import Inputs
from affine_lessons.judge.testing.environment import MOST_NOTED
from affine_lessons.judge.verdict import CannotTell, Verdict
from affine_lessons.judge.versions import Version
from affine_lessons.mlir import types
from affine_lessons.progress import seconds_left, time_limit

# Steps of one run. A loop that counts tells early whether it will end in time. A `while` does not.
LONGEST_RUN, LONGEST_WITH_WHILE = 2_000_000, 400_000
FIRST_LOOK = Budget(in_all=12_000, per_run=3_000)
QUICK_LOOK = Budget(in_all=1_500, per_run=600)
HUGE_INPUTS = Budget(in_all=12_000, per_run=300)
OVERLAPS = Budget(in_all=100_000, per_run=30_000)
LONG_SEARCH = Budget(in_all=300_000, per_run=30_000)
PROOFS_SHARE = 2 / 3  # Of the time that is left. The rest is for tests.
MOST_DOUBTS = 8  # Failed goals of a proof, for each of which z3 proposes inputs.
EXHAUSTIVE_BITS = 10  # If all the arguments together have no more, every input is run.
MOST_MISSED = 3  # Loops and branches that a verdict lists as never run.
NOTHING_TO_SEE = "can be seen by its caller, so a proof would be empty"
MEANINGS = {NO_ALIAS: "the memrefs do not overlap", NO_OVERFLOW: "index does not overflow"}


class FunctionJudge:
    def __init__(self, original: Version, rewrite: Version) -> None:
        self.versions, self.name = (original, rewrite), f"@{original.function.attributes['name']}"
        self.inputs, self.tester = Inputs(original, rewrite), Tester(original, rewrite)
        self.prover = Prover()
        has_while = any(op.name == "scf.while" for op in self.inputs.ops)
        self.longest = LONGEST_WITH_WHILE if has_while else LONGEST_RUN

    def verdict(self) -> Verdict:
        if found := self.tester.search(self.inputs.likely(), FIRST_LOOK):
            return self.refuted(found)
        try:
            return self._by_proof()
        except NoProof as gap:
            return self._by_tests(str(gap))

    def quick_look(self) -> Finding | None:
        """A few short runs and no proof, for those who have many pairs to get through."""
        tester, inputs = self.tester, self.inputs
        for worlds in (inputs.likely(), inputs.overlapping(tester.witnesses), inputs.huge()):
            if found := tester.first_difference(worlds, QUICK_LOOK) or tester.avoidable:
                return found
        return None

    def _by_proof(self) -> Verdict:
        if is_same_text(*self.versions):
            proof = Proof("the two are the same text", [])
        else:
            with time_limit(seconds_left() * PROOFS_SHARE):
                proof = prove(self.prover, *self.versions)
            kept = require_same_attributes(*self.versions, is_proved=True)
            proof = proof._replace(method=proof.method + kept)
        tester, inputs = self.tester, self.inputs
        found = None if tester.steps else tester.search(inputs.likely(), FIRST_LOOK)
        found = found or tester.search(inputs.huge(), HUGE_INPUTS)
        found = found or tester.search(inputs.overlapping(tester.witnesses), FIRST_LOOK)
        is_empty = not tester.witnesses and self._is_empty(proof.facts)
        if found := found or tester.avoidable:
            raise Error(
                f"internal error: a run contradicts the proof of {self.name}, so the checker has "
                f"a fault. Please report this pair. The run: {tester.example(found)}"
            )
        return self._nothing_to_see() if is_empty else Verdict("proved", proof.method)

    def _is_empty(self, facts: list[Any]) -> bool:
        """No run showed anything. Is that so on all inputs? It is an error if none is defined."""
        tester, prover = self.tester, Prover()
        try:
            events = events_of(prover, self.versions[0])
            needed = conditions_to_be_defined(events)
            if not tester.compared:
                if prover.holds(needed, False) or prover.holds(facts, False):
                    raise self._never_compared("it is undefined on every input that is allowed")
                tester.search(self.inputs.proposed(prover, [[*needed, *facts]]), FIRST_LOOK)
                if not tester.compared and set() < set(tester.dropped) <= {UNDEFINED, OVERFLOWS}:
                    raise self._never_compared(tester.obstacle)
            may_return = self.versions[0].function.attributes["outputs"] and not tester.compared
            return not (tester.witnesses or may_return or may_have_effect(prover, events))
        except NoProof:  # It has branches between blocks, or other things that may well be seen.
            return False
        except OutOfBudget as limit:
            raise NoProof(f"{limit} before it was shown not to be empty") from None

    def _nothing_to_see(self) -> Verdict:
        return Verdict("tested", f"nothing that {self.name} does {NOTHING_TO_SEE}")

    def _never_compared(self, why: str) -> CannotTell:
        return CannotTell(f"{self.name} could not be compared on any input: {why}")

    def _by_tests(self, gap: str) -> Verdict:
        tester, inputs = self.tester, self.inputs
        if not tester.avoidable:
            unknowns.require_same_ops(*self.versions)
        if found := self._at_the_edges():
            return self.refuted(found)
        avoidable = tester.avoidable and tester.shrunk(tester.avoidable)
        if avoidable and (not avoidable.left_out_by or self._lifted_by):
            return self.refuted(avoidable)
        every = inputs.every(EXHAUSTIVE_BITS) if unknowns.one_run_tells_all(*self.versions) else []
        tester.compared = 0
        tester.dropped.clear()
        found = tester.search(every or inputs.likely(), LONG_SEARCH)
        settled = tester.compared + tester.dropped[UNDEFINED]
        is_cheap = tester.steps < self.longest
        if not found and not tester.compared and tester.dropped[TOO_LONG] and is_cheap:
            found = tester.search(inputs.likely(), Budget(in_all=1, per_run=self.longest))
        found = found or avoidable or (tester.avoidable and tester.shrunk(tester.avoidable))
        doubtful = tester.doubtful and tester.shrunk(tester.doubtful)
        if found := found or (doubtful if doubtful and not doubtful.unsure else None):
            return self.refuted(found)
        self._require_a_basis(doubtful, gap)
        if every and settled == len(every):
            kept = require_same_attributes(*self.versions)
            proved = Verdict("proved", f"by running both on every input{kept}")
            return proved if tester.witnesses else self._nothing_to_see()
        if not tester.endless and seconds_left():
            unknowns.require_tests_to_reach(*self.versions, tester.reached)
        return Verdict("tested", f"{self._coverage()}; no proof, as {gap}", advice=self._advice())

    def _at_the_edges(self) -> Finding | None:
        """Try memrefs that overlap, huge numbers, and the inputs on which the proof failed."""
        tester, inputs = self.tester, self.inputs
        tester.search(inputs.overlapping(tester.witnesses), OVERLAPS)
        found = tester.search(inputs.huge(), HUGE_INPUTS)
        if found or (tester.avoidable and self._lifted_by):  # The latter: there is no plainer one.
            return found
        doubts, known = self.prover.doubts[::-1][:MOST_DOUBTS], len(tester.witnesses)
        budget = LONG_SEARCH if tester.doubtful else Budget(self.longest // 2, self.longest)
        found = tester.search(inputs.proposed(self.prover, doubts), budget)
        return found or tester.search(inputs.overlapping(tester.witnesses[known:]), OVERLAPS)

    def _require_a_basis(self, doubtful: Finding | None, gap: str) -> None:
        """Tests say nothing if none ran, or if they rest on what we have made up."""
        tester = self.tester
        if doubtful:
            raise CannotTell(
                f"the two versions of {self.name} seem to differ ({tester.example(doubtful)}), but "
                f"that rests on {doubtful.unsure}, whose meaning is not known. {unknowns.ADVICE}"
            )
        if op := tester.guessed_at:
            name = op.name.strip('"')
            reason = f"no proof holds, as {gap}, and tests would rest on {name}, which is not known"
            raise CannotTell(f"{reason}. {self._advice() or unknowns.ADVICE}", op.place)
        if not tester.compared:
            why = f"{tester.obstacle}; and there is no proof, as {gap}. {self._advice()}"
            raise self._never_compared(why.strip())

    @cached_property
    def _lifted_by(self) -> tuple[str, ...]:
        """The fewest further assumptions under which there is a proof; none if there is none."""
        original = self.versions[0]
        has_index = any(v.type == types.INDEX for op in self.inputs.ops for v in op.operands)
        words = [NO_ALIAS] * bool(original.may_overlap)
        words += [NO_OVERFLOW] * (has_index and not original.no_overflow)

        def is_proved(*more: str) -> bool:
            versions = [replace(v, assumed=v.assumed.union(more)) for v in self.versions]
            try:
                with time_limit(seconds_left() / 2):
                    return FunctionJudge(*versions)._by_proof().status == "proved"
            except (NoProof, CannotTell):
                return False

        if not words or not is_proved(*words):
            return ()
        return next(((word,) for word in words if len(words) > 1 and is_proved(word)), tuple(words))

    def _advice(self) -> str:
        if not (words := self._lifted_by):
            return ""
        mark = "mark them llvm.noalias, or " if words == (NO_ALIAS,) else ""
        claims = " and ".join(MEANINGS[word] for word in words)
        return f"It is proved if {claims}: {mark}add {_flags(words)}."

    def refuted(self, found: Finding) -> Verdict:
        detail, cause = f"the two versions of {self.name} differ", self.tester.blame(found)
        if not cause and 0 < len(found.world.read) <= MOST_NOTED:
            cause = "say that " + ", ".join(f"{at} is {x}" for at, x in found.world.read.items())
        advice = f"On the way, {found.overflow}. " if found.overflow else ""
        if words := sorted(found.left_out_by):
            advice += (
                self._advice() or f"{_flags(words)} leaves this input out, but gives no proof."
            )
        detail = f"{detail}: {cause}" if cause else detail
        return Verdict("refuted", detail, self.tester.example(found), advice=advice)

    def _coverage(self) -> str:
        tester = self.tester
        parts = [f"no difference on {tester.compared} input{'s' if tester.compared > 1 else ''}"]
        if sizes := [f"{name} up to {value}" for name, value in tester.largest.items()]:
            parts[0] += f", with {', '.join(sizes)}"
        parts += [f"{count} more were {why}" for why, count in tester.dropped.items() if count]
        if not seconds_left():
            parts.append("the time limit stopped the tests")
        if tester.endless:
            at = assignments(tester.endless)
            parts.append(f"but at {at} the original finished and the rewrite did not")
        for whose, version in zip(("original", "rewrite"), self.versions, strict=True):
            for op in unknowns.never_run(version, tester.reached)[:MOST_MISSED]:
                parts.append(f"in the {whose}, a part of {line_of(op)} never ran")
        return "; ".join(parts)


def is_same_text(original: Version, rewrite: Version) -> bool:
    old, new = (
        [v.index_bits, *((signature(f), fingerprint(f)) for f in v.functions_and_declarations)]
        for v in (original, rewrite)
    )
    return old == new


def _flags(words: Iterable[str]) -> str:
    return " ".join(f"--assume {word}" for word in words)
