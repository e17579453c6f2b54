"""Teach IPython the `%%mlir` and `%%proof` cell magics, and how to display the package's values."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from dataclasses import replace
from keyword import iskeyword
from typing import Any

from affine_lessons.expr import Error
from affine_lessons.mlir import parse
from affine_lessons.proofs import Checked, verify
from affine_lessons.simplifier import Declined, Step
from affine_lessons.views.plots import png
from affine_lessons.views.records import RECORDS
from affine_lessons.views.view import medium, show, without_mathjax


def install(shell: Any) -> None:
    """Set up an IPython shell. Doing so twice does no harm."""

    def mlir(line: str, cell: str) -> object:
        """`%%mlir name` reads the rest of the cell as MLIR, shows it, and calls it `name`."""
        name = _without_comment(line)
        if _is_bad_name(name):
            raise Error(f"%%mlir takes one Python name, as in '%%mlir loop', not {name!r}")
        # The line break stands for the %%mlir line, so that line numbers match the cell's.
        program = parse("\n" + cell, name=name or "<cell>")
        if name:
            shell.user_ns[name] = program
        return None if medium() == "book" else program  # The book highlights the cell itself.

    theorems: dict[str, Checked] = {}

    def proof(line: str, cell: str) -> object:
        """`%%proof name` checks the rest of the cell, shows how it went, and calls that `name`."""
        name = _without_comment(line)
        if _is_bad_name(name):
            return Checked("unreadable", f"%%proof takes one Python name, not {name!r}")
        known = [*_lessons_theorems(shell), *theorems.values()]
        checked = verify("\n" + cell, known, name or "<cell>")
        theorems.update({each.name: each for each in (*checked.earlier, checked) if each.name})
        if name:
            shell.user_ns[name] = checked
            theorems[name.lower()] = replace(checked, name=name.lower())
        return checked

    shell.register_magic_function(mlir, magic_kind="cell")
    shell.register_magic_function(proof, magic_kind="cell")
    formatters = shell.display_formatter.formatters
    for kind in RECORDS:
        formatters["text/html"].for_type(kind, lambda value: without_mathjax(show(value).html))
    # Without pyplot, IPython would show a figure as its name.
    formatters["image/png"].for_type_by_name("matplotlib.figure", "Figure", png)
    for kind in (Step, Declined):
        formatters["text/plain"].for_type(kind, lambda value, out, _: out.text(str(value)))
    _send_answers_to_exercises(shell, theorems.values())
    _keep_questions_in_view(shell)


def _without_comment(line: str) -> str:
    return re.sub(r"(#|//).*", "", line).strip()


def _is_bad_name(name: str) -> bool:
    """A cell may have no name at all."""
    return bool(name) and (not name.isidentifier() or iskeyword(name))


def _lessons_theorems(shell: Any) -> list[Checked]:
    """What the lesson's proof exercises cite of earlier lessons, and those that are answered."""
    tasks = getattr(shell.user_ns.get("exercises"), "__dict__", {}).values()
    proofs = [task for task in tasks if getattr(task, "answered_by", None) == "proof"]
    earlier = dict.fromkeys(each for task in proofs for each in task.using if each not in proofs)
    answered = [task for task in proofs if task.status == "right"]
    return [task.theorem for task in (*earlier, *answered)]


def _send_answers_to_exercises(shell: Any, theorems: Iterable[Checked]) -> None:
    """A cell that begins `%%proof name` is an answer, if the lesson has such an exercise."""

    def as_check(lines: list[str]) -> list[str]:
        if lines and (head := re.fullmatch(r"%%(\w+)\s+(\w+)", _without_comment(lines[0]))):
            exercise: Any = getattr(shell.user_ns.get("exercises"), head[2], None)
            if getattr(exercise, "answered_by", None) == head[1]:
                exercise.at_hand = list(theorems)
                text = "".join(["\n", *lines[1:]])  # So that line numbers match the cell's.
                return [f"exercises.{head[2]}.check({text!r})\n"]
        return lines

    shell.input_transformers_cleanup.append(as_check)


def _keep_questions_in_view(shell: Any) -> None:
    """A question is its cell's output, so an error, as from `.check(c)`, would take its place."""

    def as_hint(lines: list[str]) -> list[str]:
        code = "".join(line for line in lines if not line.startswith("#"))
        if call := re.fullmatch(r"\s*exercises\.(\w+)\.check\((.*?)\)\s*(#.*\s*)?", code):
            question = getattr(shell.user_ns.get("exercises"), call[1], None)
            if hasattr(question, "unreadable") and not _can_be_read(call[2], shell.user_ns):
                return [f"exercises.{call[1]}.unreadable({call[2]!r})\n"]
        return lines

    shell.input_transformers_cleanup.append(as_hint)


def _can_be_read(code: str, namespace: dict[str, object]) -> bool:
    """A bare word must be a name that is defined, and anything else must be Python."""
    try:
        tree = ast.parse(code.strip(), mode="eval").body
    except SyntaxError:
        return False
    return not isinstance(tree, ast.Name) or tree.id in namespace
