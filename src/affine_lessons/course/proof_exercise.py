"""An exercise that is answered in a `%%proof name` cell."""

from __future__ import annotations

import re

from affine_lessons.course.exercise import Exercise
from affine_lessons.course.status import Status
from affine_lessons.views.view import preformatted

_STATEMENT = re.compile(r"(given|claim)\b")


class ProofExercise(Exercise):
    """Its answer and its `solution` are the text of a proof, which `judge(text)` must check.

    The judge sees only a proof with no `...` left, and with the solution's own statement.
    """

    language = "text"
    answered_by = "proof"  # The cell magic.

    def model_answer(self) -> object:
        return self.source

    def _try(self, answer: object) -> tuple[Status, list[object]]:
        if answer is None or answer is ...:
            return "unanswered", []
        statement, steps = _parts(str(answer))
        wanted, _ = _parts(self.source)
        if _squeezed(statement) != _squeezed(wanted):
            advice = "Keep the `given` and `claim` lines as they were:"
            return "wrong", [advice, preformatted("\n".join(wanted))]
        if not steps or any("..." in step for step in steps):
            return "unanswered", []
        return super()._try(answer)


def _parts(proof: str) -> tuple[list[str], list[str]]:
    """The lines of the statement, and the other lines, without comments."""
    lines = [kept for line in proof.splitlines() if (kept := line.split("#")[0].strip())]
    statement = [line for line in lines if _STATEMENT.match(line)]
    return statement, [line for line in lines if line not in statement]


def _squeezed(lines: list[str]) -> list[list[str]]:
    return [re.findall(r"\w+|\S", line) for line in lines]
