"""What a saved notebook tells of its reader's progress. Nothing is run, and nothing is written."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from affine_lessons.expr import Error

Status = Literal["right", "wrong", "unanswered"]

# Saved notebooks hold these words, so they are fixed for good.
HEADINGS: dict[Status, str] = {
    "right": "✓ Right",
    "wrong": "✗ Not yet",
    "unanswered": "Not answered yet",
}
_CHECK = re.compile(r"^[^#\n]*\bexercises\.(\w+)\.check\(", re.MULTILINE)
_PROOF = re.compile(r"\s*%%proof[ \t]+(\w+)")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Any part of a learner's file may be missing, or be of another kind than Jupyter writes."""
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise Error(f"{path} cannot be read as a notebook") from None


def read_notebook(path: Path) -> Any:
    with reading(path):
        notebook = json.loads(path.read_bytes())
        answer_cells(notebook)
    return notebook


def answer_cells(notebook: Any) -> dict[str, Any]:
    """The cell that answers each exercise, by the exercise's name, in the lesson's order.

    It has the id `answer-NAME`. In the first edition, or once pasted, it is known by its call of
    `exercises.NAME.check`, or as a `%%proof NAME` tagged `answer`. Of several, the best counts.
    """
    found: dict[str, Any] = {}
    for cell in notebook["cells"]:
        for name in exercises_in(cell):
            found[name] = min(found.get(name, cell), cell, key=_rank)
    return found


def status_of(cell: Any) -> Status:
    """What the cell said when it was last run."""
    for output in reversed(cell.get("outputs", [])):
        if output["output_type"] == "error":
            return "wrong"
        text = output.get("data", {}).get("text/plain") or output.get("text", "")
        for status, heading in HEADINGS.items():
            if heading in "".join(text).splitlines():
                return status
    return "unanswered"


def report(folder: Path) -> Iterator[str]:
    """A few lines on each notebook that has exercises. An unreadable one raises, after the rest."""
    lines: list[str] = []
    unread = []
    for path in sorted([*folder.glob("*.ipynb"), *folder.glob("practice/*.ipynb")]):
        name = path.relative_to(folder).as_posix()
        try:
            lines += [] if path.match("*.old*.ipynb") else _summary(name, read_notebook(path))
        except (Error, OSError):
            unread.append(name)
    yield from lines
    if unread:
        raise Error(f"{', '.join(unread)}: cannot be read as a notebook")
    if not lines:
        raise no_lessons_in(folder)


def no_lessons_in(folder: Path) -> Error:
    return Error(f"{folder} holds no lessons; 'affine-lessons init {folder}' puts them there")


def _summary(title: str, notebook: Any) -> Iterator[str]:
    cells = answer_cells(notebook)
    names = {kind: [name for name in cells if status_of(cells[name]) == kind] for kind in HEADINGS}
    if cells:
        yield f"{title}: {len(names['right'])} of {len(cells)} done"
    if names["right"] or names["wrong"]:
        for label, group in zip(("done", "tried", "left"), names.values(), strict=True):
            if group:
                yield f"  {label}: {', '.join(group)}"


def exercises_in(cell: Any) -> list[str]:
    if cell["cell_type"] != "code":
        return []
    source = "".join(cell["source"])
    if cell.get("id", "").startswith("answer-"):
        return [cell["id"].removeprefix("answer-")]
    if proof := _PROOF.match(source):
        return [proof[1]] if "answer" in (cell.get("metadata") or {}).get("tags", []) else []
    return _CHECK.findall(source)


def _rank(cell: Any) -> int:
    """Right comes first, then wrong, then unanswered."""
    return list(HEADINGS).index(status_of(cell))
