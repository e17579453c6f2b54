"""`affine-lessons course`: an nbgrader course whose tasks and answers depend on a seed."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

import nbformat

from affine_lessons.classroom.engine import ProblemSet
from affine_lessons.expr import Error
from affine_lessons.problem_sets import sets
from affine_lessons.progress import progress

MADE = ("source", "release", "gradebook.db", "nbgrader_config.py")
SETTINGS = Path(__file__).with_name("templates") / "nbgrader_config.txt"


def create(folder: Path, seed: str) -> list[str]:
    """Write the course, whole or not at all. Returns the names of its sets."""
    if not seed.strip():
        raise Error("the seed is empty; choose a phrase that your students cannot guess")
    _require_free(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".drawing-") as temporary:
        draft = Path(temporary)
        shutil.copyfile(SETTINGS, draft / "nbgrader_config.py")
        if (folder / "tasks").is_dir():
            shutil.copytree(folder / "tasks", draft / "tasks")
        with progress("drawing and checking the sets", len(sets.SETS)) as tick:
            for name in sets.SETS:
                (draft / "source" / name).mkdir(parents=True)
                path = draft / "source" / name / f"{name}.ipynb"
                nbformat.write(sets.source(name, seed), path)
                ProblemSet(draft, name).release()
                tick()
        _require_free(folder)
        for made in MADE:
            (draft / made).rename(folder / made)
    return list(sets.SETS)


def take_up_tasks(folder: Path) -> list[str]:
    """Release again each set that has a folder in `tasks/`. Returns their names."""
    names = sorted(each.name for each in folder.glob("tasks/[!._]*"))
    for name in names:
        if not (problem_set := ProblemSet(folder, name)).notebook("source").exists():
            raise Error(f"{folder / 'tasks' / name} is not named for a set, as tasks/ps1/ is")
        problem_set.release()
    if not names:
        raise Error(f"{folder} has nothing in tasks/; to draw a new course, give --seed")
    return names


def _require_free(folder: Path) -> None:
    for made in MADE:
        if os.path.lexists(folder / made):
            raise Error(f"{folder / made} exists, and nothing is overwritten; name a new folder")
