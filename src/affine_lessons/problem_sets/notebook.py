"""Lay drawn tasks out as an nbgrader notebook, and mark an answer to one without a kernel."""

from __future__ import annotations

import json
from collections.abc import Callable
from textwrap import indent
from types import ModuleType

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from affine_lessons.course.sides import Judge, Student
from affine_lessons.expr import Error
from affine_lessons.problem_sets.task import REVIEW_POINTS, Task, tidy

INTRODUCTION = """\
# Problem set {number}: {title}

{motto}

**You need** lessons {needs}. Their practice notebooks are good preparation.
**Time:** about two hours, for {points} points.

**How to answer.** Replace each `...`, or mend the code that is there. Then run the checks under
it, which try a few examples. Add cells of your own wherever you like.

**How it is marked.** Grading tries many more cases, of a few kinds: negative numbers, say, or exact
multiples. Each kind earns the share of its cases that your answer covers, or nothing if your answer
is ever wrong there. So a near miss keeps most of its points, and knowing only the examples earns
none. A function that you write may not call the course's passes or its checker, such as
`al.simplify` or `al.check`. In grading, each cell of yours gets 10 seconds."""

REVIEW = """\
## Task {number}: review that patch ({points} points)

Write the comment that you would leave on the patch of task {patch}, in at most 150 words. A person
marks it, with one point for each of these:

- **Evidence:** a failing input, with the right value and the patch's, so that the author \
can repeat it.
- **Cause:** which step of the author's reasoning fails, and for which inputs in general.
- **Remedy:** a change that is right for all inputs, and a test that would have caught the fault."""

CLOSING = """\
## Before you hand in

Choose **Kernel > Restart Kernel and Run All Cells**, read the list below, and save. To see the
saved file just as grading will read it, run `affine-lessons validate {name}.ipynb` in a \
terminal."""


def notebook(name: str, module: ModuleType, tasks: list[Task]) -> NotebookNode:
    *most, last = module.NEEDS
    about = {"title": module.TITLE, "motto": module.MOTTO, "needs": f"{', '.join(most)} and {last}"}
    points = sum(task.points + REVIEW_POINTS * bool(task.review) for task in tasks)
    cells = [
        _cell("title", INTRODUCTION.format(number=name[2:], points=points, **about), is_code=False),
        _cell("imports", imports(*tasks)),
    ]
    for number, task in enumerate(tasks, start=1):
        cells += cells_of(task, number)
    labels = ", ".join(f'"Task {number}"' for number in range(1, len(tasks) + 1))
    cells += [
        _cell("closing", CLOSING.format(name=name), is_code=False),
        _cell("summary", f"marks.summary({labels})"),
    ]
    kernel = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    made: NotebookNode = new_notebook(cells=cells, metadata=from_dict(metadata))
    return made


def imports(*tasks: Task) -> str:
    code = "\n".join(part for task in tasks for part in (*task.given, task.visible, task.hidden))
    used = [f"import {name}\n" for name in ("itertools", "math", "operator") if f"{name}." in code]
    ours = "import affine_lessons as al\nfrom affine_lessons.course import grading, marks"
    return "".join([*used, "\n", ours])


def cells_of(task: Task, number: int, review: str = "review") -> list[NotebookNode]:
    worth = f"{task.points} point{'s' * (task.points != 1)}"
    heading = f"## Task {number}: {task.title} ({worth})\n\n{task.text}"
    checks = (
        f'# The checks: {worth}\nwith marks.checking("Task {number}"):\n'
        f"{indent(task.visible, '    ')}\n"
        f"### BEGIN HIDDEN TESTS\n{task.hidden}\n### END HIDDEN TESTS"
    )
    # A proof goes on from its starter. Any other model answer takes the starter's place.
    model = task.model.removeprefix(f"{task.starter}\n")
    answer = f"{task.starter}\n### BEGIN SOLUTION\n{model}\n### END SOLUTION"
    cells = [
        _cell(f"{task.name}-task", heading, is_code=False),
        *(_cell(f"{task.name}-given-{at}", code) for at, code in enumerate(task.given, start=1)),
        _cell(task.name, answer, solution=True),
        _cell(f"{task.name}-checks", checks, points=task.points),
    ]
    if task.review:
        asked = REVIEW.format(number=number + 1, patch=number, points=REVIEW_POINTS)
        cells += [
            _cell(f"{review}-task", asked, is_code=False),
            _cell(review, task.review, is_code=False, solution=True, points=REVIEW_POINTS),
        ]
    return cells


def _cell(
    name: str, source: str, is_code: bool = True, solution: bool = False, points: int = 0
) -> NotebookNode:
    marks = {"grade_id": name, "schema_version": 3, "task": False, "grade": bool(points)}
    marks |= {"solution": solution, "locked": not solution} | ({"points": points} if points else {})
    # With this tag, Run All goes on past an error in an answer.
    tags = {"tags": ["raises-exception"]} if solution and is_code else {}
    make: Callable[..., NotebookNode] = new_code_cell if is_code else new_markdown_cell
    return make(tidy(source), id=name, metadata=from_dict({"nbgrader": marks, **tags}))


def earned(task: Task, answer: str) -> tuple[float, bool]:
    """The points for an answer cell, and whether it passes the checks that the student sees."""
    return marked(task, answer)[:2]


def marked(task: Task, answer: str) -> tuple[float, bool, str]:
    """As `earned`, and what the hidden tests say."""
    student = Student()
    judge = Judge(lambda request: json.loads(json.dumps(student.reply(request))))
    for code in (imports(task), *task.given):
        student.run("given", task.name, code)
        if error := judge.run("given", task.name, code).get("error"):
            raise Error(f"the code that '{task.name}' gives fails: {': '.join(error)}")
    student.run("answer", task.name, answer)
    passes = "error" not in judge.run("check", task.name, task.visible)
    report = judge.run("check", task.name, task.hidden)
    match report.get("error"):
        case "Failed", message:
            return 0, passes, message
        case name, message:
            return 0, passes, f"{name}: {message}"
    return float(report.get("value", task.points)), passes, report["printed"]
