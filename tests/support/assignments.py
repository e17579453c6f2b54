"""Read the first release's problem sets, and mark an answer to one task without a kernel."""

import re
from pathlib import Path

import nbformat

import affine_lessons as al
from affine_lessons.course.grading import Failed

ROOT = Path(__file__).parents[2]
COURSE = ROOT / "tests" / "classroom" / "released"  # The course as it was first released.
SETS = sorted(path.name for path in (COURSE / "source").iterdir())
SOLUTION = re.compile(r"### BEGIN SOLUTION\n(.*?)### END SOLUTION", re.DOTALL)
HIDDEN = re.compile(r"### BEGIN HIDDEN TESTS\n(.*?)### END HIDDEN TESTS", re.DOTALL)


def source(name):
    return nbformat.read(COURSE / "source" / name / f"{name}.ipynb", as_version=4)


def cells(notebook, kind):
    """The `solution` or `grade` cells, by their nbgrader id."""
    marked = [cell for cell in notebook.cells if cell.metadata.nbgrader[kind]]
    return {cell.metadata.nbgrader.grade_id: cell for cell in marked}


TASKS = {task: name for name in SETS for task in cells(source(name), "solution")}


def model(task):
    return SOLUTION.search(cells(source(TASKS[task]), "solution")[task].source)[1]


def handout(task):
    return SOLUTION.sub("", cells(source(TASKS[task]), "solution")[task].source)


def parts(task):
    """The points for each part of a task, such as `sound`."""
    return {
        name.removeprefix(f"{task}-"): cell.metadata.nbgrader.points
        for name, cell in cells(source(TASKS[task]), "grade").items()
        if name.startswith(f"{task}-")
    }


def failures(task, answer, hidden=True):
    """The message for each part of the task that this answer fails."""
    namespace, messages = {"__name__": "__main__"}, {}
    for cell in source(TASKS[task]).cells:
        name = cell.metadata.nbgrader.grade_id
        if cell.cell_type != "code" or name.split("-")[0] not in ("imports", task):
            continue
        code = answer if name == task else cell.source if hidden else HIDDEN.sub("", cell.source)
        if magic := re.fullmatch(r"%%mlir (\w+)\n(.*)", code, re.DOTALL):
            namespace[magic[1]] = al.parse(magic[2])
            continue
        try:
            exec(compile(code, name, "exec"), namespace)
        except Failed as failed:
            messages[name.removeprefix(f"{task}-")] = failed.message
    return messages
