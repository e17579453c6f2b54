"""Holds the verdict on each pair against native runs of its two sides."""

import re
import signal
import tempfile
import traceback
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import affine_lessons as al
from affine_lessons.mlir import types
from campaign import native
from campaign.inputs import (
    APART,
    LARGEST_SIZE,
    OVERLAPS,
    WIDTHS,
    Input,
    LeftOut,
    Witness,
    initial,
    is_excused,
    telling_inputs,
    witnessed,
)
from campaign.originals import SIDE
from campaign.pairs import Pair
from support import verdicts

SECONDS_TO_CHECK, SECONDS_TO_PROVE = 5, 0.5
GRACE = 5  # Seconds past its timeout, after which a check is broken off.
# What a refutation may rest on that leaves no sure trace in a native run.
TRACELESS = r"undefined|poison|race|parallel|overflow|noalias|promise|never|not end|endless"


class Outcome(NamedTuple):
    pair: Pair
    status: str
    truth: str  # "differs", "same" or "not run".
    fault: str
    remark: str  # Why a question about this pair stayed open.
    evidence: str


class TooSlow(BaseException):
    """Not an `Exception`, which the judge might catch."""


@contextmanager
def _within(seconds):
    """Seconds of CPU time, so that a busy machine gives the same counts."""

    def interrupt(_, frame):
        # An exception in a finalizer is lost, and one in z3's bindings may break them. So wait.
        if "affine_lessons" in Path(frame.f_code.co_filename).parts:
            raise TooSlow

    previous = signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.01)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


def _check(pair, timeout):
    """The status, all that the judge said, and its counterexample."""
    try:
        with _within(timeout + GRACE):
            verdict = al.check(pair.before, pair.after, assume=list(pair.assume), timeout=timeout)
    except TooSlow:
        return "too slow", "", None
    except al.Error as error:
        return "crashed" if "internal error" in str(error) else "no verdict", str(error), None
    except Exception:
        return "crashed", traceback.format_exc(), None
    return verdict.status, str(verdict), verdict.counterexample


def _as_inputs(pair, example):
    """A counterexample as the harness can give it. If memrefs overlap, in each way that it has."""
    names = [value.name for value in pair.before.functions()["f"].body.arguments]
    given = [example.inputs.get(name, 0) for name in names[3:]]
    numbers = tuple(map(types.wrap, given, WIDTHS))
    shapes = [example.inputs.get(f"shape of {name}", [LARGEST_SIZE]) for name in names[:2]]
    size = min(shapes[0][0], LARGEST_SIZE) if "memref<?" in str(pair.before) else SIDE
    every = OVERLAPS if getattr(example, "overlap", "") else [APART]
    return [Input(numbers, places, size) for places in every]


def _fits(values, others, mask):
    triples = zip(values, others, mask, strict=False)
    return len(values) == len(others) and all(a == b or known is None for a, b, known in triples)


def _same_calls(old, new, witness):
    if len(old.calls) != len(new.calls):
        return False
    if witness.is_ordered:
        return all(map(_fits, old.calls, new.calls, witness.calls))
    has_poison = any(None in call for call in witness.calls)
    return has_poison or sorted(old.calls) == sorted(new.calls)


def _agree(old, new, witness):
    """Are two runs alike in all that is not poison in the original?"""
    poison = {at for at, value in witness.run.cells.items() if value is None}
    return (
        old.end == new.end
        and _same_calls(old, new, witness)
        and _fits(old.results, new.results, witness.run.results)
        and all(
            old.cells.get(at, initial(at)) == new.cells.get(at, initial(at))
            for at in {*old.cells, *new.cells} - poison
        )
    )


def _job(text, at, witness):
    """Where the original goes on to be undefined, its last call does not return."""
    return text, at, len(witness.calls) + (witness.run.end != "stopped")


class _Case:
    """A pair with its verdict, which waits for the native runs of its batch."""

    def __init__(self, pair, texts, runs, timeout):
        self.pair, self.texts, self.runs = pair, texts, runs
        self.status, self.said, self.example = _check(pair, timeout)
        self.examples = _as_inputs(pair, self.example) if self.example else []
        self.witnesses = witnessed(pair.before, pair.assume, self.examples)
        self.witnesses |= telling_inputs(pair.before, pair.assume)

    def jobs(self, inputs):
        counted = filter(self.witnesses.__contains__, inputs)
        return [_job(text, at, self.witnesses[at]) for at in counted for text in self.texts]

    def difference(self, inputs):
        for at in filter(self.witnesses.__contains__, inputs):
            witness = self.witnesses[at]
            old, new = (self.runs[job] for job in self.jobs([at]))
            if not _agree(old, new, witness):
                has_only_hung = new.end == "hung" and new.calls == old.calls[: len(new.calls)]
                if not is_excused(self.pair.after, self.pair.assume, at, has_only_hung):
                    return f"{at}\noriginal: {old}\nrewrite:  {new}"
        return ""

    def _misreading(self):
        """The interpreter says what counts, so it must itself agree with MLIR on the original."""
        for at, witness in self.witnesses.items():
            old = self.runs.get(_job(self.texts[0], at, witness))
            if old and not _agree(witness.run, old, witness):
                return f"{at}\ninterpreted: {witness.run}\nnative:      {old}"
        return ""

    def _why_unseen(self):
        """Why a true counterexample might not show in the harness, or "" if it must."""
        if not self.example or re.search(TRACELESS, self.said.split("It is proved")[0]):
            return "refuted for undefined behaviour, poison, order or not ending"
        sides = self.pair.before, self.pair.after
        try:
            runs = [Witness(side, self.examples[0], self.pair.assume) for side in sides]
        except LeftOut:
            return "refuted on an input that the harness leaves out"
        if any(run.is_too_long for run in runs):
            return "refuted on an input that the harness leaves out"
        if not runs[0].is_ordered:
            return "refuted for undefined behaviour, poison, order or not ending"
        if re.search("(skips|adds) the store", self.said):  # The cell may hold that value already.
            return "refuted on memory or answers that the harness does not reproduce"
        has_sizes = any(side.walk("memref.dim") for side in sides)
        if has_sizes or len(self.examples) > 1 or any(run.has_asked for run in runs):
            return "refuted on memory or answers that the harness does not reproduce"
        return "" if runs[0].run.end != "stopped" else "refuted on memory of another size"

    def _prover_alone(self):
        """The judge's own tests come first, and could hide a false proof. A fault, and a remark."""
        try:
            with _within(SECONDS_TO_PROVE):
                is_proved = verdicts.is_proved(self.pair.before, self.pair.after)
        except TooSlow:
            return "", "the prover alone was too slow"
        except al.Error:
            return "", ""
        except Exception:
            self.said += "\n" + traceback.format_exc()
            return "the prover alone crashed", ""
        return "false proof by the prover alone" if is_proved else "", ""

    def outcome(self):
        shown = self.difference(self.examples)
        evidence, fault, remark = shown or self.difference(self.witnesses), "", ""
        truth = "differs" if evidence else "same" if self.witnesses else "not run"
        if self.status == "crashed":
            fault = "the judge crashed"
        elif misreading := self._misreading():
            fault, evidence = "the interpreter and MLIR disagree", misreading
        elif evidence and self.status == "proved":
            fault = "false proved"
        elif evidence:
            fault, remark = self._prover_alone()
        if self.status == "refuted" and not shown and not fault:
            remark = self._why_unseen()
            fault = "" if remark else "false counterexample"
        return Outcome(self.pair, self.status, truth, fault, remark, f"{self.said}\n{evidence}")


def judge(some_pairs, timeout=SECONDS_TO_CHECK):
    """The outcome of each pair that MLIR can compile."""
    texts = [(str(pair.before), str(pair.after)) for pair in some_pairs]
    with tempfile.TemporaryDirectory() as folder:
        harness = native.Harness([text for both in texts for text in both], folder)
        cases = [
            _Case(pair, both, harness.runs, timeout)
            for pair, both in zip(some_pairs, texts, strict=True)
            if all(text in harness.symbols for text in both)
        ]
        harness.run(job for case in cases for job in case.jobs(case.examples))
        open_cases = [case for case in cases if not case.difference(case.examples)]
        harness.run(job for case in open_cases for job in case.jobs(case.witnesses))
    return [case.outcome() for case in cases]
