"""The kinds of task. Their texts and code may be given indented."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import dedent, fill, indent
from typing import Any

import affine_lessons as al
from affine_lessons.expr import Error
from affine_lessons.problem_sets.draw import Draw

REVIEW_POINTS = 3
Kinds = Mapping[str, str]  # What each kind of case is called, and code that gives its cases.
Fault = Mapping[str, object]  # The parts of an answer that are written wrongly.


@dataclass(eq=False)
class Task:
    """`visible` is code that tries the examples. `hidden` is code that ends with the score."""

    name: str
    title: str
    points: int
    text: str
    given: list[str]
    starter: str
    model: str
    visible: str
    hidden: str
    near_miss: str = ""  # An honest answer that overlooks one kind of case.
    verdicts: Callable[[], Sequence[object]] = field(default=tuple)  # The checker's, all true.
    review: str = ""  # The model of a written review of this task's patch.

    def copied(self, other: Task) -> str:
        """Another draw's model answer, pasted into this one's cell. A proof keeps our claims."""
        is_proof = self.starter.startswith("%%proof")
        return self.starter + other.model.removeprefix(other.starter) if is_proof else other.model


def tidy(text: str) -> str:
    return dedent(text).strip("\n").rstrip()


def prose(*texts: str) -> str:
    """Paragraphs are filled afresh, since drawn names change the length of their lines."""
    parts = re.split(r"(```.*?```)", "\n\n".join(map(tidy, texts)), flags=re.DOTALL)
    for at in range(0, len(parts), 2):
        paragraphs = [each.strip() for each in parts[at].split("\n\n") if each.strip()]
        parts[at] = "\n\n".join(map(_filled, paragraphs))
    return "\n\n".join(filter(None, parts))


def _filled(paragraph: str) -> str:
    """Code is kept on one line, since Markdown takes a line that begins with `-` for a list."""
    glued = re.sub(r"`[^`]*`", lambda code: "\0".join(code[0].split()), paragraph)
    return fill(glued, 96, break_on_hyphens=False, break_long_words=False).replace("\0", " ")


def _parameters(function: str, code: str) -> str:
    if not (found := re.search(rf"def {function}\((.*)\):", code)):
        raise Error(f"the task's code has no `def {function}(...):`")
    return found[1]


def coverage(
    trial: str, points: int, kinds: Kinds, setup: str = "", traps: Kinds | None = None
) -> str:
    def listed(name: str, cases: Kinds) -> str:
        lines = [f'    "{kind}": {tidy(code)},' for kind, code in cases.items()]
        return "\n".join([f"{name} = {{", *lines, "}"])

    call = f"marks.by_coverage({trial}, kinds, points={points}{', traps=traps' * bool(traps)})"
    parts = [tidy(setup), listed("kinds", kinds), listed("traps", traps) if traps else "", call]
    return "\n".join(filter(None, parts))


def expressions(*texts: str) -> str:
    """Code for a list of expressions."""
    return 'grading.expressions("""\n' + indent("\n".join(texts), "    ") + '\n""")'


def within_a_billion(*arguments: str) -> list[str]:
    """What a task may assume, so that its answer need not guard against overflow."""
    return [f"-{10**9} <= %{name} <= {10**9}" for name in arguments]


def formula(
    name: str,
    title: str,
    text: str,
    *,
    given: list[str],
    real: str,
    model: str,
    examples: object,
    kinds: Kinds,
    divides: bool = True,
) -> Task:
    trial = f"marks.formula({name}, {real}{'' if divides else ', divides=False'})"
    variable = _parameters(real, given[-1])
    form = f'Write it as text, such as `"{variable}{" floordiv" if divides else " *"} 2 + 1"`.'
    return Task(
        *(name, title, 2, prose(f"{tidy(text)} {form}"), list(map(tidy, given))),
        starter=f"{name} = ...",
        model=f'{name} = "{model}"',
        visible=f"grading.does_the_job({trial}, {examples})",
        hidden=coverage(trial, 2, kinds),
    )


def condition(
    name: str,
    title: str,
    text: str,
    *,
    given: str,
    judge: str,
    model: str,
    examples: object,
    grid: str,
    kinds: Kinds,
    near_miss: str = "",
) -> Task:
    """`kinds` picks from the `grid` by the names of the judge's parameters."""
    trial = f"grading.condition({name}, {judge})"
    names = _parameters(judge, given)
    form = """
        Write the condition as text, with comparisons, `and`, `or` and brackets, as in
        `"0 <= a < 8 and b mod 2 == 1 or a == b"`. It should allow every case that is right, and no
        other.
    """
    where = "def where(holds):\n    return [case for case in grid if holds(*case)]"
    picked = {kind: f"where(lambda {names}: {test})" for kind, test in kinds.items()}
    return Task(
        *(name, title, 3, prose(text, form), [tidy(given)]),
        starter=f"{name} = ...",
        model=f'{name} = "{model}"',
        near_miss=near_miss and f'{name} = "{near_miss}"',
        visible=f"examples = {examples}\ngrading.does_the_job({trial}, examples)",
        hidden=coverage(trial, 3, picked, f"{where}\n\n\n{tidy(grid)}"),
    )


def mend(
    draw: Draw,
    name: str,
    title: str,
    text: str,
    *,
    given: list[str],
    write: Callable[..., str],
    loud: Sequence[Fault],
    quiet: Sequence[tuple[Fault, object]],
    kinds: Kinds,
    setup: str = "",
    traps: Kinds | None = None,
    verdicts: Callable[[], Sequence[object]] = tuple,
) -> Task:
    """`write(**parts)` is the answer cell, right by default. Two faults are planted in it.

    One is `loud`, and spoils every kind of case. The other is `quiet`, and comes with examples
    that do not show it. The last given cell defines the trial, `try_` and the task's name.
    """
    shown, (unshown, examples) = draw.pick(*loud), draw.pick(*quiet)
    assert not shown.keys() & unshown.keys()
    told = "It has two faults, and the examples show only one. Mend both."
    return Task(
        *(name, title, 3, prose(text, told), list(map(tidy, given))),
        starter=tidy(write(**shown, **unshown)),
        model=tidy(write()),
        near_miss=tidy(write(**unshown)),
        visible=f"grading.does_the_job(try_{name}, {examples})",
        hidden=coverage(f"try_{name}", 3, kinds, setup, traps),
        verdicts=verdicts,
    )


def mend_program(
    draw: Draw,
    name: str,
    title: str,
    text: str,
    *,
    original: str,
    trial: str,
    write: Callable[..., str],
    assume: Sequence[str] = (),
    **more: Any,
) -> Task:
    """The answer is the text of a program that must behave as the `original` does."""
    original = tidy(original)
    return mend(
        *(draw, name, title, text),
        given=[f"%%mlir {name}_original\n{original}", trial],
        write=lambda **parts: f'{name} = """\n{tidy(write(**parts))}\n"""',
        verdicts=lambda: [al.check(al.parse(original), al.parse(write()), assume=list(assume))],
        **more,
    )


def function(
    name: str,
    title: str,
    text: str,
    *,
    given: str,
    model: str,
    examples: object,
    kinds: Kinds,
    slip: tuple[str, str] | None = None,
    traps: Kinds | None = None,
    setup: str = "",
) -> Task:
    """`given` defines the trial, `try_` and the name. `slip` makes a near miss of the model."""
    model = tidy(model)
    return Task(
        *(name, title, 4, prose(text), [tidy(given)]),
        starter=f"def {name}({_parameters(name, model)}):\n    return ...",
        model=model,
        near_miss=model.replace(*slip) if slip else "",
        visible=f"examples = {examples}\ngrading.does_the_job(try_{name}, examples)",
        hidden=coverage(f"try_{name}", 4, kinds, setup, traps),
    )


def pattern(
    name: str,
    title: str,
    text: str,
    *,
    points: int,
    given: str,
    is_done: str,
    model: str,
    slip: tuple[str, str],
    examples: str,
    kinds: Kinds,
) -> Task:
    """A case is a program and whether to change it. `is_done` tests the result, called `after`."""
    model, told = tidy(model), "It will be judged on programs that you have not seen."
    trial = f"""
        def try_{name}(program, must_fire):
            after = marks.passed_over({name}, program, must_fire)
            return ({is_done}) if after else False if must_fire else None
    """
    return Task(
        *(name, title, points, prose(f"{tidy(text)} {told}"), [tidy(given), tidy(trial)]),
        starter="\n".join([*model.split("\n")[:2], "    return ..."]),
        model=model,
        near_miss=model.replace(*slip),
        visible=f"examples = {examples}\ngrading.does_the_job(try_{name}, examples)",
        hidden=coverage(f"try_{name}", points, kinds),
    )


def proof(
    name: str, title: str, text: str, *, given: str, claims: list[str], steps: list[str]
) -> Task:
    """`steps` has the lines that prove the first claim, then those that add the second."""
    stated = [f"%%proof {name}", *[f"given {given}"] * bool(given), *(f"claim {c}" for c in claims)]
    told = """
        Write your steps under the claims. Each claim is worth two points, even if the other is
        left unproved. Use the moves on the card of lesson 0, and no ready-made theorem.
    """
    asked = f'given = "{given}"\nclaims = [\n' + "".join(f'    "{c}",\n' for c in claims) + "]"
    return Task(
        *(name, title, 4, prose(text, told), []),
        starter="\n".join(stated),
        model="\n".join([*stated, *map(tidy, steps)]),
        near_miss="\n".join([*stated, tidy(steps[0])]),
        visible=f"{asked}\nmarks.proves({name}, given, claims)",
        hidden=f"marks.by_claims({name}, given, claims, points=4)",
    )


def review(
    name: str,
    title: str,
    text: str,
    *,
    given: str,
    both: str,
    witness: tuple[int, ...],
    written: str,
) -> Task:
    """A patch to break, and then to review in writing. `both` gives the real value and its."""
    check = f"grading.counterexample({name}, {both})"
    return Task(
        *(name, title, 1, prose(text), [tidy(given)]),
        starter=f"{name} = ...",
        model=f"{name} = {witness}",
        visible=check,
        hidden=f"{check}\n1.0",
        review=prose(written),
    )
