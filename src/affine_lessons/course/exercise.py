"""An exercise: a judge, hints that come one at a time, and a worked solution."""

from __future__ import annotations

import linecache
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import dedent
from typing import Any, Literal

from affine_lessons.course.guard import Endless, Unanswered, watched
from affine_lessons.course.judging import Wrong, explain_failure, is_blank, met_a_blank
from affine_lessons.ir.errors import Error
from affine_lessons.views import stack
from affine_lessons.views.listing import listing
from affine_lessons.views.view import (
    Bundle,
    Tone,
    View,
    folded,
    medium,
    panel,
    preformatted,
    prose,
    show,
)

Status = Literal["right", "wrong", "unanswered"]

_HEADINGS: dict[Status, tuple[Tone, str]] = {
    "right": ("good", "✓ Right"),
    "wrong": ("bad", "✗ Not yet"),
    "unanswered": ("plain", "Not answered yet"),
}


@dataclass(frozen=True, repr=False)
class Feedback:
    """What `check` found. It is true only for a right answer."""

    status: Status
    view: View

    def __bool__(self) -> bool:
        return self.status == "right"

    def __repr__(self) -> str:
        return self.view.text

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return self.view._repr_mimebundle_()


class Exercise:
    """A task for the reader.

    `judge(answer)` raises `Wrong`, or returns and may say what it established. `solution` is
    Python source, with its own imports, that gives the variable `name` a right answer. `why`
    explains it.
    """

    def __init__(
        self,
        name: str,
        *,
        judge: Callable[[Any], str | None],
        hints: Sequence[str],
        solution: str,
        why: str = "",
    ) -> None:
        self.name, self.hints = name, tuple(hints)
        self._judge, self._why = judge, why
        self._source = dedent(solution).strip()
        self._hints_shown = 0

    def check(self, answer: object) -> Feedback:
        """Judge an answer. A blank, an exception or an endless loop gets a message too."""
        status, parts = self._try(answer)
        tone, heading = _HEADINGS[status]
        if medium() == "book":
            if status == "unanswered":
                heading, parts = "Your turn", ["In the notebook, this cell checks your answer."]
            # A page cannot run `hint()` or `solution()`, so it carries them folded.
            parts = [*parts, *self._folded_help()]
        return Feedback(status, panel(tone, heading, *map(show, parts)))

    def hint(self) -> View:
        """The hints so far, and one more with each call."""
        self._hints_shown = min(self._hints_shown + 1, len(self.hints))
        hints = [
            panel("plain", f"Hint {number} of {len(self.hints)}", prose(hint))
            for number, hint in enumerate(self.hints[: self._hints_shown], 1)
        ]
        if self._hints_shown < len(self.hints):
            return stack(*hints, "Run this again for the next hint.")
        return stack(*hints, "There are no more hints. `.solution()` shows a worked solution.")

    def solution(self) -> View:
        """A worked solution."""
        return panel("plain", "Solution", self._worked())

    def model_answer(self) -> object:
        """Run the solution, and return the answer that it defines."""
        filename = f"solution of {self.name}"
        # `inspect` looks here for the source, which a rule needs in order to display itself.
        linecache.cache[filename] = (0, None, f"{self._source}\n".splitlines(True), filename)
        namespace: dict[str, object] = {"__name__": "__main__"}
        exec(compile(self._source, filename, "exec"), namespace)
        return namespace[self.name]

    def __repr__(self) -> str:
        return f"Exercise {self.name}: use .check({self.name}), .hint() or .solution()"

    def _try(self, answer: object) -> tuple[Status, list[object]]:
        try:
            if not is_blank(answer):
                with watched():
                    remark = self._judge(answer)
                return "right", [remark] if remark else []
        except Unanswered:
            pass
        except Wrong as wrong:
            return "wrong", [str(wrong), *wrong.evidence]
        except (Exception, Endless, SystemExit) as error:
            if not met_a_blank(error):
                return "wrong", [f"Your answer {explain_failure(error)}", *_faulty_line(error)]
        advice = "If you are stuck, this exercise has a `.hint()` and a `.solution()`."
        return "unanswered", [f"Fill in `{self.name}` and run this again. {advice}"]

    def _worked(self) -> View:
        return stack(listing(self._source, "python"), *([self._why] if self._why else []))

    def _folded_help(self) -> list[View]:
        hints = [folded(f"Hint {n}", prose(hint)) for n, hint in enumerate(self.hints, 1)]
        return [*hints, folded("Solution", self._worked())]


def _faulty_line(error: BaseException) -> list[View]:
    """For a fault in MLIR text, its line with a caret under it."""
    return [preformatted(error.place.excerpt())] if isinstance(error, Error) and error.place else []
