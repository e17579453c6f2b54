"""Questions whose answers stay hidden until one is given.

In a notebook the reader types the answer into the cell, so that it is saved. The book has no
kernel, so there a style sheet uncovers the reply to whatever is clicked or typed.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from zlib import crc32

from affine_lessons.course.answers import whole_number
from affine_lessons.course.exercise import TONES, Exercise, Feedback
from affine_lessons.course.judging import Wrong
from affine_lessons.course.status import HEADINGS, Status
from affine_lessons.views import stack
from affine_lessons.views.view import View, medium, panel, prose, show

_BOOK_STYLE = (
    "<style>.affine-ask label{display:block;cursor:pointer;margin:0;padding:4px 0}"
    ".affine-ask label:has(:checked)+.reply,.affine-ask input:valid~.if-right,"
    ".affine-ask input:invalid:not(:placeholder-shown)~.if-wrong{display:block!important}</style>"
)


class Right(str):
    """Marks the reply to the right option of a `Question`."""


class Question(Exercise):
    """A choice. `options` maps each to its reply: a diagnosis, or `Right(why)` for just one."""

    def __init__(
        self, title: str, prompt: str, options: Mapping[str, str], *, hints: Sequence[str] = ()
    ) -> None:
        self.prompt = prompt
        self.options = dict(zip(ascii_lowercase, options.items(), strict=False))
        right = [letter for letter, (_, reply) in self.options.items() if isinstance(reply, Right)]
        if len(right) != 1 or len(options) < 2 or not all(options.values()):
            raise ValueError(f"{title}: each option needs a reply, and just one must be Right(...)")
        self.right: object = right[0]
        self._pose(title, hints, self.options[right[0]][1])

    def _pose(self, title: str, hints: Sequence[str], why: str) -> None:
        solution = f"answer = {self.right!r}"
        Exercise.__init__(
            self, "answer", judge=self._mark, hints=hints, solution=solution, why=why, title=title
        )

    def unreadable(self, typed: str) -> Feedback:
        """In place of `check`, when Python would fail on what stands between its brackets."""
        self.status = "unanswered"
        advice = f"Python cannot read `.check({typed})`. {self._how()}"
        return Feedback(self.status, self._report([advice]))

    def _mark(self, answer: object) -> None:
        typed = str(answer).strip().lower()
        by_text = {option.replace("`", "").lower(): at for at, (option, _) in self.options.items()}
        letter = typed.strip("().") if typed.strip("().") in self.options else by_text.get(typed)
        if letter is None:
            raise Wrong(f"That is not one of the options. {self._how()}")
        if letter != self.right:
            raise Wrong(f"You chose ({letter}). {self.options[letter][1]}")

    def _how(self) -> str:
        return 'Put its letter in the brackets, in quotation marks: `.check("x")` for option (x).'

    def _report(self, parts: list[object]) -> View:
        if medium() == "book":
            form = f'<div class="affine-ask">{_BOOK_STYLE}{self._form()}</div>'
            return panel("plain", "Question", prose(self.prompt), View(form, ""), self._help())
        if self.status == "right":
            parts = [self._why]
        else:
            parts = [*(parts or [f"Choose an answer. {self._how()}"]), self._help()]
        reply = panel(TONES[self.status], HEADINGS[self.status], *map(show, parts))
        options = [f"({letter}) {option}" for letter, (option, _) in self.options.items()]
        return stack(panel("plain", "Question", *map(prose, [self.prompt, *options])), reply)

    def _help(self) -> View:
        """Only hints: a choice that is wrong has its own reply."""
        return self._behind_hints(View("", ""))

    def _form(self) -> str:
        group = crc32(repr((self.title, self.prompt, self.options)).encode())
        return "".join(
            f'<label><input type="radio" name="q{group}" autocomplete="off"> '
            f"({letter}) {prose(option).html}</label>"
            + _hidden("reply", "right" if letter == self.right else "wrong", reply)
            for letter, (option, reply) in self.options.items()
        )


class NumberQuestion(Question):
    """A whole number. `mistakes` maps each likely wrong one to its diagnosis."""

    def __init__(
        self,
        title: str,
        prompt: str,
        right: int,
        *,
        why: str,
        mistakes: Mapping[int, str] | None = None,
        hints: Sequence[str] = (),
    ) -> None:
        self.prompt, self.options, self.right = prompt, {}, right
        self.mistakes = dict(mistakes or {})
        if right in self.mistakes:
            raise ValueError(f"{title}: {right} is both the answer and a mistake")
        self._pose(title, hints, why)

    def _mark(self, answer: object) -> None:
        if (number := whole_number(answer)) != self.right:
            diagnosis = self.mistakes.get(number, "Work through it one step at a time.")
            raise Wrong(f"It is not {number}. {diagnosis}")

    def _how(self) -> str:
        return "Put the number in the brackets, in place of `...`."

    def _help(self) -> View:
        return Exercise._help(self)

    def _worked(self) -> View:
        return prose(f"It is {self.right}. {self._why}")

    def _form(self) -> str:
        return (
            f'<input required pattern=" *{self.right}([.]0*)? *" placeholder="a number" size="10" '
            'aria-label="Your answer" autocomplete="off">'
            + _hidden("if-right", "right", self._why)
            + _hidden("if-wrong", "wrong", "Work through it one step at a time.")
        )


def _hidden(kind: str, status: Status, reply: str) -> str:
    inside = panel(TONES[status], HEADINGS[status], prose(reply))
    return f'<div class="{kind}" style="display:none">{inside.html}</div>'
