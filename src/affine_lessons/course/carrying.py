"""Find a learner's work in old notebooks, and give each piece its place in the new ones.

Notebooks go by their places in the learner's folder, such as `practice/04_loops.ipynb`. Work that
is in its place already is passed over, so carrying it a second time changes nothing.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import PurePosixPath

from affine_lessons.course.editions import RELEASED, Cell, Notebook, cells_as_given, digest, text_of
from affine_lessons.course.status import answer_cells, exercises_in

LEFT_OVER: Cell = {
    "cell_type": "markdown",
    "id": "left-over",
    "metadata": {},
    "source": "## Your work from an earlier edition\n\nThis edition has no place for these answers "
    "and cells of yours. Their code is kept as text, so that Run All passes over it.",
}


@dataclass(frozen=True)
class Work:
    """The attempts at one exercise with the cells added next to them, or one added cell alone."""

    lesson: str
    cells: list[Cell]
    exercise: str = ""
    best: Cell | None = None  # Of the attempts.


def work_in(lesson: str, notebook: Notebook) -> tuple[list[Work], int]:
    """What the learner wrote, and how many of the lesson's other cells they changed."""
    cells = [cell for cell in notebook["cells"] if text_of(cell).strip()]
    given = cells_as_given(lesson, notebook)
    ids, digests = {name for name, _ in given}, {each for _, each in given}
    digests.add(digest(text_of(LEFT_OVER)))
    written = {at for at, cell in enumerate(cells) if digest(text_of(cell)) not in digests}
    added = {at for at in written if cells[at].get("id") not in ids}
    attempts: dict[str, list[int]] = {}
    for at in sorted(written):
        for exercise in exercises_in(cells[at]):
            attempts.setdefault(exercise, []).append(at)
            added.discard(at)
    changed = len(written.difference(added, *attempts.values()))

    found = []
    for exercise, places in attempts.items():
        near = sorted({each for at in places for each in _with_neighbours(at, added)})
        added.difference_update(near)
        best = answer_cells({"cells": [cells[at] for at in places]})[exercise]
        found.append((near[0], Work(lesson, [cells[at] for at in near], exercise, best)))
    found += [(at, Work(lesson, [cells[at]])) for at in added]
    return [work for _, work in sorted(found, key=lambda pair: pair[0])], changed


def _with_neighbours(at: int, added: set[int]) -> list[int]:
    """An answer may call a helper in a cell above it, or have notes below."""
    above = takewhile(added.__contains__, count(at - 1, -1))
    return [*above, at, *takewhile(added.__contains__, count(at + 1))]


def carry(old: list[tuple[str, Notebook]], course: dict[str, Notebook]) -> list[list[str]]:
    """Put the work from `old` in the notebooks of `course`. Returns an account of each old one.

    An answer that is there already keeps its cell, so list the newest of `old` first.
    """
    accounts = []
    for lesson, notebook in old:
        pieces, changed = work_in(lesson, notebook)
        fates: dict[str, list[str]] = {}
        for work in pieces:
            fates.setdefault(_place(work, course), []).append(work.exercise or "cells of your own")
        lines = [f"{fate}: {', '.join(dict.fromkeys(names))}" for fate, names in fates.items()]
        if changed:
            lines += [f"only in the old copy: your changes to {changed} of the lesson's cells"]
        accounts.append(lines)
    return accounts


def successor(lesson: str, course: dict[str, Notebook]) -> str:
    """The lesson itself, or if it has gone, the first with its number."""
    return min(course, key=lambda name: (name != lesson, _number(name) != _number(lesson)))


def _place(work: Work, course: dict[str, Notebook]) -> str:
    """Put a piece of work in its exercise's cell, or else at the end. Says where."""
    home = _home(work, course)
    name = home or successor(work.lesson, course)
    cells, own = course[name]["cells"], work_in(name, course[name])[0]
    if {_kept_text(cell) for cell in work.cells} <= {_kept_text(cell) for cell in cells}:
        return f"already in {name}"
    if home and all(each.exercise != work.exercise for each in own):
        blank = answer_cells(course[name])[work.exercise]
        at = cells.index(blank)
        # The blank's id and metadata are how the lesson knows its answer.
        cells[at : at + 1] = [
            _not_yet_run(blank | {"source": _kept_text(cell)} if cell is work.best else copy)
            for cell, copy in zip(work.cells, _copies(work.cells, cells), strict=True)
        ]
        return "answers carried over" if name == work.lesson else f"answers moved to {name}"
    if all(cell.get("id") != LEFT_OVER["id"] for cell in cells):
        cells.append(LEFT_OVER)
    cells += [_as_text(copy) for copy in _copies(work.cells, cells)]
    reason = "you have a newer answer" if home else "this edition has no place for them"
    return f"at the end of {name}, as {reason}"


def _home(work: Work, course: dict[str, Notebook]) -> str | None:
    """The notebook that now has this exercise. A name alone settles it if no other shares it."""
    blanks = {name: answer_cells(course[name]).get(work.exercise) for name in course}
    namesakes = [name for name in course if blanks[name]]
    origin = _number(work.lesson, work.best)
    if kin := [name for name in namesakes if _number(name, blanks[name]) == origin]:
        return work.lesson if work.lesson in kin else kin[0]
    is_unique = len(namesakes) == 1 and work.exercise not in RELEASED["shared names"]
    return namesakes[0] if is_unique else None


def _number(lesson: str, answer: Cell | None = None) -> str:
    """A notebook's number, or for an answer with a tag such as `from-04`, that one."""
    tags = ((answer or {}).get("metadata") or {}).get("tags", [])
    moved = [tag.removeprefix("from-") for tag in tags if tag.startswith("from-")]
    return moved[0] if moved else PurePosixPath(lesson).name.partition("_")[0]


def _kept_text(cell: Cell) -> str:
    text = text_of(cell).encode(errors="replace").decode()  # As it will be saved.
    for line in RELEASED["retired lines"]:
        text = text.replace(line, "")
    return text


def _copies(originals: list[Cell], beside: list[Cell]) -> list[Cell]:
    """What the learner put in the cells, with all that Jupyter requires, and with ids unused."""
    taken = {cell.get("id") for cell in beside}
    ids = (name for number in count(1) if (name := f"yours-{number}") not in taken)
    return [
        {key: cell[key] for key in ("cell_type", "attachments") if key in cell}
        | {"id": next(ids), "metadata": cell.get("metadata") or {}, "source": _kept_text(cell)}
        for cell in originals
    ]


def _as_text(cell: Cell) -> Cell:
    return cell | {"cell_type": "raw"} if cell["cell_type"] == "code" else cell


def _not_yet_run(cell: Cell) -> Cell:
    """The old verdict on an answer may not be the new edition's."""
    return cell | {"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else cell
