"""An exercise: a judge, hints that open one at a time, and a worked solution."""

from __future__ import annotations

import linecache
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from math import inf
from textwrap import dedent
from types import ModuleType, SimpleNamespace
from typing import Any

from affine_lessons.course.answers import plain
from affine_lessons.course.guard import Unanswered, watched
from affine_lessons.course.judging import Wrong, explained, is_blank
from affine_lessons.course.status import HEADINGS, Status
from affine_lessons.views import stack, table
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

TONES: dict[Status, Tone] = {"right": "good", "wrong": "bad", "unanswered": "plain"}
_TURNS = count()


@dataclass(frozen=True, repr=False)
class Feedback:
    """What `check` found. It is true only for a right answer."""

    status: Status
    view: View

    def __bool__(self) -> bool:
        return self.status == "right"

    def __repr__(self) -> str:
        return self.view.text

    def __str__(self) -> str:
        return str(self.view)

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return self.view._repr_mimebundle_()


class Exercise:
    """A task for the reader.

    `judge(answer)` raises `Wrong`, or returns and may say or show what it established. `solution`
    is Python source, with its own imports, that gives the variable `name` a right answer. `why`
    explains it. `picture(answer)` draws the reader's answer, right or wrong.
    """

    language = "python"
    how = "Fill in `{name}` and run this cell again."

    def __init__(
        self,
        name: str,
        *,
        judge: Callable[[Any], object],
        hints: Sequence[str],
        solution: str,
        why: str = "",
        title: str = "",
        picture: Callable[[Any], object] | None = None,
    ) -> None:
        self.name, self.title, self.hints = name, title or f"`{name}`", tuple(hints)
        self.source = dedent(solution).strip()
        self.status: Status = "unanswered"  # Of the last answer that was checked.
        self.turn: float = inf  # When it was first checked, which is its place in the notebook.
        self._judge, self._why, self._picture = judge, why, picture
        self.answer: object = None
        self._hints_shown = 0

    def check(self, answer: object) -> Feedback:
        """Judge an answer. A blank, an exception or an endless loop gets a message too."""
        self.turn = min(self.turn, next(_TURNS))
        self.answer = answer = plain(answer)
        self.status, parts = self._try(answer)
        return Feedback(self.status, self._report(parts))

    def use(self) -> Any:
        """The reader's answer if it was right, and ours until then. It says which."""
        from IPython.display import display

        if self.status == "right":
            note, answer = f"This runs your `{self.name}`.", self.answer
        else:
            note, answer = f"Our `{self.name}` stands in until yours is right.", self.model_answer()
        display(prose(note))  # type: ignore[no-untyped-call]
        return answer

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
        linecache.cache[filename] = (0, None, f"{self.source}\n".splitlines(True), filename)
        namespace: dict[str, object] = {"__name__": "__main__"}
        exec(compile(self.source, filename, "exec"), namespace)
        return namespace[self.name]

    def __repr__(self) -> str:
        return f"Exercise {self.name}: use .check({self.name}), .hint() or .solution()"

    def _try(self, answer: object) -> tuple[Status, list[object]]:
        status: Status
        if is_blank(answer):
            return "unanswered", []
        try:
            with explained(), watched() as printed:
                status, parts = "right", [self._judge(answer)]
        except Unanswered:
            return "unanswered", []
        except Wrong as wrong:
            status, parts = "wrong", [str(wrong), *wrong.evidence]
        if output := printed.getvalue().rstrip():
            parts.append(folded("The start of what your code printed", preformatted(output)))
        return status, [part for part in (*parts, self._drawn(answer)) if part not in (None, "")]

    def _drawn(self, answer: object) -> View | None:
        try:
            with explained(), watched():
                return show(self._picture(answer)) if self._picture else None
        except (Wrong, Unanswered):  # The judge has already said what is amiss.
            return None

    def _report(self, parts: list[object]) -> View:
        heading = HEADINGS[self.status]
        if self.status == "right":
            ours = folded("Our solution", listing(self.source, self.language))
            parts = [*parts, *filter(None, [self._why]), out_of_sight(ours)]
        elif self.status == "wrong":
            parts = [*parts, self._help()]
        elif medium() == "book":
            heading = "Your turn"
            parts = ["In the notebook, this cell checks your answer.", self._help()]
        else:
            parts = [self.how.format(name=self.name), *parts, self._help()]
        return panel(TONES[self.status], heading, *map(show, parts))

    def _worked(self) -> View:
        return stack(listing(self.source, self.language), *filter(None, [self._why]))

    def _help(self) -> View:
        """Each hint holds the next, and the last holds the solution. No kernel is needed."""
        return self._behind_hints(folded("Solution", self._worked()))

    def _behind_hints(self, inner: View) -> View:
        for number, hint in reversed(list(enumerate(self.hints, 1))):
            inner = folded(f"Hint {number} of {len(self.hints)}", stack(hint, inner))
        return out_of_sight(inner)


def out_of_sight(view: View) -> View:
    """Plain text cannot fold, so it leaves out what would give an answer away."""
    return View(view.html, "")


class Progress:
    """Shows which of a lesson's exercises and questions are done, and which are left."""

    def __init__(self, *exercises: Exercise) -> None:
        self.exercises = exercises

    def __repr__(self) -> str:
        return self._view().text

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return self._view()._repr_mimebundle_()

    def _view(self) -> View:
        tasks = sorted(self.exercises, key=lambda each: each.turn)
        if medium() == "book":
            return table(["Your part in this lesson"], [[each.title] for each in tasks])
        done = sum(each.status == "right" for each in tasks)
        rows = table(["task", "state"], [[e.title, HEADINGS[e.status]] for e in tasks])
        heading = f"{done} of {len(tasks)} done"
        if done == len(tasks):
            return panel("good", heading, rows)
        advice = "This counts the cells run since the kernel started. Run All brings it up to date."
        return panel("plain", heading, rows, prose(advice))


def gather(*homes: ModuleType | Mapping[str, object], practice: str = "") -> SimpleNamespace:
    """What a notebook calls `exercises`: each exercise of these modules, and their `progress`.

    Those that `practice` names are in the lesson's practice notebook, and are counted apart.
    """
    found = {
        name: value
        for home in homes
        for name, value in (vars(home) if isinstance(home, ModuleType) else home).items()
        if isinstance(value, Exercise)
    }
    optional = [found[name] for name in practice.split()]
    progress = Progress(*(each for each in found.values() if each not in optional))
    return SimpleNamespace(**found, progress=progress, practice=Progress(*optional))
