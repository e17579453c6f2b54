"""An exercise that is answered in a `%%proof name` cell."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from textwrap import dedent

from affine_lessons.course.exercise import Exercise
from affine_lessons.course.judging import is_blank
from affine_lessons.course.status import Status
from affine_lessons.proofs import Checked, settles, verify
from affine_lessons.views.view import preformatted

_GAP = re.compile(r"^([ \t]*)[^#\n]*(\.\.\.|…)", re.MULTILINE)


class ProofExercise(Exercise):
    """Its answer and its `solution` are the text of a proof, statement included.

    A proof may cite the exercises in `using` by name, answered or not, and the shipped theorems
    that `allow` names. The other shipped theorems would do the reader's work, so they are refused.
    """

    language = "text"
    answered_by = "proof"  # The cell magic.
    how = "Replace each `...` and run this cell again. You may add as many lines as you like."

    def __init__(
        self,
        name: str,
        *,
        hints: Sequence[str],
        solution: str,
        why: str = "",
        title: str = "",
        using: Sequence[ProofExercise] = (),
        allow: Sequence[str] = (),
    ) -> None:
        super().__init__(name, judge=str, hints=hints, solution=solution, why=why, title=title)
        self.using, self._allow = tuple(using), tuple(allow)
        self.at_hand: Sequence[Checked] = ()  # What the notebook's other cells have proved.

    @cached_property
    def theorem(self) -> Checked:
        """Our proof, checked, for later ones to cite."""
        proof = verify(self.source, [each.theorem for each in self.using])
        if not proof:
            raise ValueError(f"the solution of {self.name} is no proof:\n{proof!r}")
        return replace(proof, name=self.name, uses=frozenset(), earlier=())

    def model_answer(self) -> object:
        return self.source

    def _try(self, answer: object) -> tuple[Status, list[object]]:
        if is_blank(answer):
            return "unanswered", []
        if not isinstance(answer, str):
            return "wrong", [f"Write the proof in a cell that begins `%%proof {self.name}`."]
        text = dedent(answer)
        if gap := _GAP.search(text):  # The lines after a gap may rest on it, so they wait.
            text = f"{text[: gap.start()]}{gap[1]}..."
        theorems = [*self.at_hand, *(each.theorem for each in self.using)]
        proof = verify(text, theorems, self.name)
        if proof.status == "unfinished" and (gap or not proof.lines):
            return "unanswered", [proof] if proof.lines or not proof.statement else []
        if not proof:
            return "wrong", [proof]
        if not (settled := settles(proof, self.source, forbid="all", allow=self._allow)):
            statement = preformatted(str(self.theorem.statement))
            return "wrong", [f"{settled.reason} The task is:", statement]
        return "right", [proof]
