"""`affine-lessons validate`: a student's saved notebook, read and run as grading will."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from affine_lessons.classroom import cells, pages, sandbox
from affine_lessons.classroom.rebuild import Printed, rebuild
from affine_lessons.expr import Error

_UNWRITTEN = "YOUR ANSWER HERE"


def validate(path: Path) -> tuple[list[str], bool]:
    """What to tell the student, and whether every task passes its visible checks."""
    content = path.read_bytes()
    try:
        students = cells.read(content)
    except Error as error:
        raise Error(f"{path}: {error.message}") from None
    handout = list(_handout_in(json.loads(content)["cells"]))
    if not any(printed.marks.get("grade") for printed in handout):
        raise Error(f"{path} is no problem set, or has lost the metadata that marks its cells")
    # The copy does not show how its answer cells began, so only a plain blank counts as one.
    notebook = rebuild(handout, students)
    job = sandbox.Job(sandbox.cells_of(notebook), mode="validate", must_isolate=False)
    notes = [*notebook.metadata.affine_lessons.notes, *sandbox.fill(notebook, sandbox.run(job))]
    lines, is_ready = [], True
    for task in pages.tasks_in(notebook):
        errors = [cell for cell in task.answers + task.parts if _has_error(cell)]
        if not all(cell.cell_type == "code" for cell in task.parts):
            passes = any(cell.source.strip() != _UNWRITTEN for cell in task.answers)
            told = "written; a person will mark it" if passes else "not written yet"
        else:
            passes = not any(map(_has_error, task.parts))
            told = "passes its checks" if passes else pages.told(errors[0]).rpartition("✗ ")[2]
        lines.append(f"{'✓' if passes else '✗'} {task.title}: " + told.replace("\n", "\n    "))
        is_ready &= passes
    lines += [f"Note: {note.removesuffix(sandbox.READ_IT)}" for note in notes]
    return [*lines, "Grading tries more cases than these checks do."], is_ready


def _handout_in(found: list[Any]) -> Iterator[Printed]:
    """A student has no gradebook, so the first cell to bear each name stands for the handout's."""
    seen = {""}
    for cell in found:
        marks = cells.marks_of(cell)
        if str(marks.get("grade_id", "")) not in seen:
            seen.add(str(marks["grade_id"]))
            is_code = marks.get("cell_type", cell.get("cell_type")) == "code"
            source = "".join(cell.get("source") or "")
            if marks.get("solution"):
                names = cells.Cell(True, source).defines
                source = "\n".join(f"{name} = ..." for name in names) if is_code else _UNWRITTEN
            yield Printed(is_code, source or "...", marks)


def _has_error(cell: Any) -> bool:
    return any(output.output_type == "error" for output in cell.get("outputs", []))
