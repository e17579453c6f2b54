"""Tell the editions of a lesson apart, and carry a learner's answers from one to the next.

An edition is a digest of what the cells say, so outputs do not count and nobody numbers it. Each
copy is stamped with its edition, and with a digest of each cell, to tell what the learner wrote.
"""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from affine_lessons.course.status import answer_cells, exercises_in

Notebook = dict[str, Any]
Cell = dict[str, Any]

DIGEST_LENGTH = 8  # Learners' copies hold digests, so this is fixed for good.
STAMP = "affine_lessons"  # The key in a notebook's metadata.
# The first release stamped nothing. This has the cells that its stamps would have listed, and the
# lines that it put in answer cells but that no longer run.
_FIRST = json.loads(Path(__file__).with_name("first_edition.json").read_bytes())
_LEFT_OVER: Cell = {
    "cell_type": "markdown",
    "id": "left-over",
    "metadata": {},
    "source": "## Your work from an earlier edition\n\nThis edition has no place for these answers "
    "and cells of yours. Their code is kept as text, so that Run All passes over it.",
}


@dataclass(frozen=True)
class Carried:
    """The new edition with the learner's answers in it."""

    notebook: Notebook
    answers: list[str]  # The exercises whose answers came along.
    gone: list[str]  # Those that are no longer in the lesson. Their answers stand at its end.
    left_over: int  # How many cells stand there.
    changed: int  # How many of the lesson's own cells the learner changed. They do not come along.


def stamp_of(notebook: Notebook) -> dict[str, str]:
    """The stamp for a lesson as its author left it."""
    digests = [_digest(_source(cell)) for cell in notebook["cells"]]
    names = [cell.get("id", "") for cell in notebook["cells"]]
    listed = " ".join(f"{name}:{digest}" for name, digest in zip(names, digests, strict=True))
    return {"edition": _digest(" ".join(digests)), "cells": listed}


def stamped(lesson: Path) -> bytes:
    """The content of a lesson's file, with a stamp that is up to date."""
    content = lesson.read_bytes()
    notebook = json.loads(content)
    if notebook["metadata"].get(STAMP) == (stamp := stamp_of(notebook)):
        return content
    notebook["metadata"][STAMP] = stamp
    return as_bytes(notebook)


def as_bytes(notebook: Notebook) -> bytes:
    """Laid out as Jupyter does it. Half a character would keep it from opening, so becomes `?`."""
    text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode(errors="replace")


def edition(notebook: Notebook) -> str:
    """The edition that a copy was made from. Without a stamp, only its cells can tell."""
    return str((notebook.get("metadata", {}).get(STAMP) or stamp_of(notebook))["edition"])


def carry_over(old: Notebook, new: Notebook, name: str) -> Carried:
    """Put each answer in `old`, and the cells that were added next to it, in its place in `new`.

    Answers and added cells that have no place there go to the end.
    """
    cells = [cell for cell in old["cells"] if _source(cell).strip()]
    written, added = _learners_cells(cells, _cells_as_given(old, name))
    attempts: dict[str, list[int]] = {}
    for at in sorted(written):
        for tried in exercises_in(cells[at]) if cells[at]["cell_type"] == "code" else ():
            attempts.setdefault(tried, []).append(at)
            added.discard(at)

    result: list[Cell] = []
    answers, blanks = [], answer_cells(new)
    for blank in new["cells"]:
        exercise = next((it for it in attempts if blanks.get(it) is blank), None)
        if exercise is None:
            result.append(blank)
            continue
        answers.append(exercise)
        places = attempts[exercise]
        best = answer_cells({"cells": [cells[at] for at in places]})[exercise]
        for at in sorted({near for place in places for near in _with_neighbours(place, added)}):
            written.discard(at)
            added.discard(at)
            # The new cell's id and metadata are how the lesson knows its answer.
            shell = blank if cells[at] is best else _copy(cells[at], f"yours-{len(result)}")
            result.append(_not_yet_run(shell | {"source": _without_retired_lines(cells[at])}))

    gone = [exercise for exercise in attempts if exercise not in answers]
    rest = sorted(written & added.union(*attempts.values()))
    result += [_LEFT_OVER] if rest else []
    result += [_as_text(_copy(cells[at], f"left-over-{at}")) for at in rest]
    return Carried(new | {"cells": result}, answers, gone, len(rest), len(written) - len(rest))


def _cells_as_given(notebook: Notebook, name: str) -> list[tuple[str, str]]:
    """The id and the digest of each cell, before the learner began."""
    stamp = notebook.get("metadata", {}).get(STAMP)
    listed = stamp["cells"] if stamp else _FIRST["cells"].get(name, "")
    return [entry.partition(":")[::2] for entry in listed.split()]


def _learners_cells(cells: list[Cell], given: list[tuple[str, str]]) -> tuple[set[int], set[int]]:
    """The places of the cells that the learner wrote in, and of those that the lesson never had."""
    names, digests = {name for name, _ in given}, {digest for _, digest in given}
    digests.add(_digest(_source(_LEFT_OVER)))
    written = {at for at, cell in enumerate(cells) if _digest(_source(cell)) not in digests}
    return written, {at for at in written if cells[at].get("id") not in names}


def _with_neighbours(at: int, added: set[int]) -> list[int]:
    """An answer may call a helper in a cell above it, or have notes below."""
    above = takewhile(added.__contains__, count(at - 1, -1))
    return [*above, at, *takewhile(added.__contains__, count(at + 1))]


def _without_retired_lines(cell: Cell) -> list[str]:
    source = _source(cell)
    for line in _FIRST["retired lines"]:
        source = source.replace(line, "")
    return source.splitlines(keepends=True)


def _copy(cell: Cell, name: str) -> Cell:
    """What the learner put in the cell, with all that Jupyter requires of one."""
    kept = {key: cell[key] for key in ("cell_type", "source", "attachments") if key in cell}
    return kept | {"id": name, "metadata": dict(cell.get("metadata") or {})}


def _as_text(cell: Cell) -> Cell:
    return cell | {"cell_type": "raw"} if cell["cell_type"] == "code" else cell


def _not_yet_run(cell: Cell) -> Cell:
    """The old verdict on an answer may not be the new edition's."""
    return cell | {"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else cell


def _source(cell: Cell) -> str:
    return "".join(cell["source"])  # One string, or a list of lines.


def _digest(text: str) -> str:
    return hashlib.sha256(text.strip().encode(errors="replace")).hexdigest()[:DIGEST_LENGTH]
