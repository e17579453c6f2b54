"""A teacher's own tasks: each is a file in the course's `tasks/SET/` that defines `TASK`."""

from __future__ import annotations

import copy
import re
import runpy
import traceback
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode

from affine_lessons.expr import Error
from affine_lessons.problem_sets import notebook, sets
from affine_lessons.problem_sets.task import Task

_MARK = "own_task"  # In the metadata of the cells that were made from a file.


def taken_up(source: NotebookNode, folder: Path) -> NotebookNode:
    """The instructor's notebook with just the folder's tasks, after those that were drawn."""
    made = copy.deepcopy(source)
    cells = made.cells = [cell for cell in made.cells if _MARK not in cell.metadata]
    for path in sorted(folder.glob("[!._]*.py")):
        task = _read(path)
        number = 1 + sum(bool(_marks(cell).get("solution")) for cell in cells)
        with_imports = replace(task, given=[notebook.imports(task), *task.given])
        added = notebook.cells_of(with_imports, number, review=f"{task.name}-review")
        names = [_marks(cell).get("grade_id") for cell in cells]
        if any(cell.id in names for cell in added):
            raise Error(f"{path}: this set has a task '{task.name}' already; choose another name")
        for cell in added:
            cell.metadata[_MARK] = path.name
        end = names.index("closing") if "closing" in names else len(cells)
        cells[end:end] = added
    if cells != source.cells:
        _count_again(cells)
    return made


def _read(path: Path) -> Task:
    try:
        task = runpy.run_path(str(path)).get("TASK")
        if not isinstance(task, Task):
            raise Error("it should set TASK, as in `TASK = task.condition(...)`")
        if not re.fullmatch(r"[A-Za-z_]\w{0,39}", task.name, re.ASCII):
            raise Error(f"a task's name is a short Python name, and '{task.name}' is none")
        if faults := sets.faults(task):
            raise Error(faults[0])
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = "".join([f":{each.lineno}" for each in frames if each.filename == str(path)][-1:])
        cause = error.message if isinstance(error, Error) else f"{type(error).__name__}: {error}"
        raise Error(f"{path}{line}: {cause}") from None
    return task


def _count_again(cells: list[NotebookNode]) -> None:
    """The introduction gives the points, and the last cell lists the tasks."""
    points = sum(_marks(cell).get("points", 0) for cell in cells)
    labels = re.findall(r'marks\.checking\((".*?")\)', "\n".join(cell.source for cell in cells))
    for cell in cells:
        if _marks(cell).get("grade_id") == "title":
            cell.source = re.sub(r"for [\d.]+ points", f"for {points:g} points", cell.source)
        elif _marks(cell).get("grade_id") == "summary":
            cell.source = f"marks.summary({', '.join(labels)})"


def _marks(cell: NotebookNode) -> NotebookNode:
    found: NotebookNode = cell.metadata.get("nbgrader", NotebookNode())
    return found
