"""What the checker answers. A verdict never claims more than was shown."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from affine_lessons.expr import Error, shown
from affine_lessons.mlir import Module
from affine_lessons.proofs import Checked
from affine_lessons.simplifier import Step


class CannotTell(Error):
    """The two differ in something whose meaning is not known, so any verdict might be false."""

    label = "error: cannot tell"


@dataclass(frozen=True)
class Counterexample:
    """Inputs on which two things differ, replayed on plain integers."""

    inputs: Mapping[str, object]
    original: object  # A value, or a few words such as "undefined".
    rewritten: object
    overlap: str = ""  # Which memrefs share memory, if any do.
    world: Any = field(default=None, compare=False, repr=False)  # For a program: the whole input.

    def __str__(self) -> str:
        at = ", ".join(f"{name} = {shown(value)}" for name, value in self.inputs.items())
        gives = (
            f"the original gives {shown(self.original)}, the rewrite gives {shown(self.rewritten)}"
        )
        parts = [at and f"at {at}", self.overlap and f"when {self.overlap}", gives]
        return ", ".join(filter(None, parts))


@dataclass(frozen=True, repr=False)
class Verdict:
    """`proved`, `refuted` or `tested`. It is true unless refuted.

    `detail` is the method of the proof, what was refuted, or the range that was tested.
    `step` is the step to blame, when a trace or a rule was refuted.
    """

    status: Literal["proved", "refuted", "tested"]
    detail: str
    counterexample: Counterexample | None = None
    step: Step | None = None
    proof: Checked | None = None  # Only if it was asked for.
    write_proof: Callable[[], Checked | None] | None = field(default=None, compare=False)
    advice: str = ""  # The assumption that would change the verdict, if there is one.
    program: Module | None = None  # For a pattern, the smallest one that it breaks.

    def __bool__(self) -> bool:
        return self.status != "refuted"

    def __repr__(self) -> str:
        lines = [f"{self.status}: {self.detail}", self.counterexample, self.advice]
        shown = (
            [f"{self.step.before}\n// becomes\n{self.step.after}"]
            if self.program and self.step
            else []
        )
        return "\n".join(["\n  ".join(str(line) for line in lines if line), *shown])
