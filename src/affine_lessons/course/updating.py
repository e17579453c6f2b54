"""Bring a learner's folder up to date.

Answers move between files, and only one file can be replaced at a time. So the old copies are kept
and listed first, and the list goes last. If that is cut short, the next update goes on from it.
"""

from __future__ import annotations

import json
from pathlib import Path

from affine_lessons.course.carrying import carry, work_in
from affine_lessons.course.editions import STAMP, Notebook, as_bytes, stamped
from affine_lessons.course.files import keep_copy, write_whole
from affine_lessons.course.status import no_lessons_in, read_notebook, reading
from affine_lessons.course.workspace import (
    UNFINISHED,
    copies_in,
    init,
    is_outdated,
    notebooks,
    trust,
)
from affine_lessons.expr import Error


def update(folder: Path) -> tuple[list[str], list[str]]:
    """Returns an account of what changed, and one of the files that could not be read."""
    if not copies_in(folder):
        raise no_lessons_in(folder)
    changes = [f"{copy.relative_to(folder).as_posix()}: new" for copy in init(folder)]
    mine, failures = _read_copies(folder)
    outdated = [name for name in mine if is_outdated(name, mine[name])]
    outdated.sort(key=lambda name: STAMP not in mine[name].get("metadata", {}))  # Newest first.
    kept = _keep_and_list(folder, outdated)

    blanks = {name: stamped(lesson) for name, lesson in notebooks().items() if name in mine}
    course = {name: blanks[name] if name in outdated else mine[name] for name in blanks}
    before = {name: as_bytes(mine[name]) for name in course}
    ours = [name for name in course if course[name] == blanks[name]]
    accounts = carry([(name, read_notebook(folder / old)) for old, name in kept.items()], course)
    for name, notebook in course.items():
        if (content := as_bytes(notebook)) != before[name]:
            write_whole((folder / name).resolve(), content, like=folder / name)  # A link stays one.
            if name in ours:  # So are all its outputs: the learner's cells came without theirs.
                trust([folder / name])
    for name in set(outdated) - set(course):
        (folder / name).unlink()
    (folder / UNFINISHED).unlink(missing_ok=True)

    for (old, name), lines in zip(kept.items(), accounts, strict=True):
        fate = "updated" if name in course else "no longer in the course"
        changes.append("\n  ".join([f"{name}: {fate}; your old copy is {old}", *lines]))
    return changes, failures


def _read_copies(folder: Path) -> tuple[dict[str, Notebook], list[str]]:
    mine, failures = {}, []
    for name in copies_in(folder):
        try:
            with reading(copy := folder / name):
                notebook = read_notebook(copy)
                is_outdated(name, notebook), work_in(name, notebook)  # A damaged stamp fails here.
            mine[name] = notebook
        except Error as error:
            failures.append(f"{error}; it is left as it was")
        except OSError as error:
            failures.append(f"error: {copy}: {error.strerror or error}; it is left as it was")
    return mine, failures


def _keep_and_list(folder: Path, outdated: list[str]) -> dict[str, str]:
    """The lesson of each old copy, with those that an update before this one did not finish."""
    copies = {keep_copy(folder / name, (folder / name).read_bytes()): name for name in outdated}
    kept = {copy.relative_to(folder).as_posix(): name for copy, name in copies.items()}
    if (unfinished := folder / UNFINISHED).exists():
        listed = json.loads(unfinished.read_bytes())
        kept |= {old: name for old, name in listed.items() if (folder / old).exists()}
    if kept:
        write_whole(unfinished, json.dumps(kept).encode())
    return kept
