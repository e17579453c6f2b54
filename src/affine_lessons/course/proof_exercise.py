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
from affine_lessons.proofs import MOVES, Checked, Demands, Reach, settles, verify
from affine_lessons.views.view import preformatted

_GAP = re.compile(r"^([ \t]*)[^#\n]*(\.\.\.|…)", re.MULTILINE)
_AROUND_STEP = re.compile(r"^let\b.*|^\d+\.|\bby\b.*|#.*|\s")  # All but what a step says.


class ProofExercise(Exercise):
    """Its answer and its `solution` are the text of a proof, statement included.

    A proof may cite the exercises in `using` by name, answered or not, and the shipped theorems
    that `allow` names. The other shipped theorems would do the reader's work, so they are refused.

    `moves` are those at hand besides `algebra`. With `reach="short"`, a line by `quotient`,
    `round`, `cancel` or `multiply` must show its working, and the claim is no proof of itself.
    """

    language = "text"
    answered_by = "proof"  # The cell magic.
    how = "Write the missing steps, in place of each `...`, and run this cell again."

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
        moves: Sequence[str] = tuple(MOVES),
        reach: Reach = "far",
    ) -> None:
        super().__init__(name, judge=str, hints=hints, solution=solution, why=why, title=title)
        self.using, self._allow = tuple(using), tuple(allow)
        self.demands = Demands(tuple(moves), reach)
        if self.demands != Demands():
            names = ", ".join(f"`{name}`" for name in dict.fromkeys(["algebra", *moves, *allow]))
            self.how += f" The moves at hand are {names}."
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
        # A theorem from another cell was held to no demands, so it could be this very claim.
        others = self.at_hand if self.demands == Demands() else ()
        theorems = [*others, *(each.theorem for each in self.using)]
        proof = verify(text, theorems, self.name, self.demands)
        if proof.status == "unfinished" and (
            gap or not (proof.lines or (proof.loop and proof.loop.invariant))
        ):
            return "unanswered", [proof] if proof.lines or not proof.statement else []
        if not proof:
            return "wrong", [proof]
        if not (settled := settles(proof, self.source, forbid="all", allow=self._allow)):
            statement = preformatted(str(self.theorem.loop or self.theorem.statement))
            return "wrong", [f"{settled.reason} The task is:", statement]
        if self.demands.reach == "short" and not _shows_working(proof):
            return "wrong", ["That is true, but it shows no working. Add a line that tells why."]
        return "right", [proof]


def _shows_working(proof: Checked) -> bool:
    """Is there an invariant, or a step about some name that is not just the claim again?"""
    claim = re.sub(r"\s", "", "".join(map(str, proof.statement.claims if proof.statement else ())))
    steps = [_AROUND_STEP.sub("", line.text) for line in proof.lines]
    return bool(proof.loop) or any(re.search("[A-Za-z]", s) and s != claim for s in steps)
