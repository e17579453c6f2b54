"""A student's feedback page, and the report on a class."""

from __future__ import annotations

import functools
import re
from collections import Counter
from dataclasses import dataclass, field
from statistics import mean, median
from typing import Any

import jinja2
import mistune
from markupsafe import Markup
from nbformat import NotebookNode

from affine_lessons.classroom.cells import marks_of
from affine_lessons.classroom.rebuild import visible
from affine_lessons.classroom.sandbox import OUR_ERRORS, READ_IT
from affine_lessons.classroom.sheet import Row, number

MOST_FAULTS = 3  # Listed for each task in the report.
LONGEST_FAULT = 200  # Characters.
_markdown = mistune.create_markdown(escape=True, plugins=["table"])


@dataclass
class Task:
    """The cells of one task in a graded notebook: those that set it, answer it and mark it."""

    given: list[NotebookNode] = field(default_factory=list)
    answers: list[NotebookNode] = field(default_factory=list)
    parts: list[NotebookNode] = field(default_factory=list)

    @property
    def title(self) -> str:
        prose = "\n".join(cell.source for cell in self.given if cell.cell_type == "markdown")
        headings = re.findall(r"^#+ (.*?)(?: \([\d.]+ points?\))?$", prose, re.MULTILINE)
        return str(headings[-1] if headings else marks_of(self.parts[0])["grade_id"])

    @property
    def points(self) -> float:
        return float(sum(marks_of(cell)["points"] for cell in self.parts))

    @property
    def score(self) -> float:
        return float(sum(marks_of(cell)["score"] for cell in self.parts))


def tasks_in(notebook: NotebookNode) -> list[Task]:
    tasks = [Task()]
    for cell in notebook.cells:
        marks, kind = marks_of(cell), cell.metadata.get("affine_lessons", {}).get("kind")
        is_marked = marks.get("grade") or marks.get("task")
        is_answer = marks.get("solution") or kind == "answer"
        if tasks[-1].parts and (is_answer or (marks.get("locked") and not is_marked)):
            tasks.append(Task())
        if is_answer:
            tasks[-1].answers.append(cell)
        elif marks.get("locked") and not marks.get("grade"):
            if cell.source.startswith("## ") and not tasks[-1].answers:
                tasks[-1].given.clear()  # What came before was the set's introduction.
            tasks[-1].given.append(cell)
        if is_marked:
            tasks[-1].parts.append(cell)
    return [task for task in tasks if task.parts]


def told(cell: NotebookNode) -> str:
    """What a cell said, as text. Now that the mark is final, nothing is "not yet" right."""
    lines = []
    for output in cell.get("outputs", []):
        if output.output_type == "stream":
            lines.append(output.text.rstrip("\n"))
        elif output.output_type == "error":
            is_ours = output.ename in OUR_ERRORS
            lines.append(f"✗ {output.evalue}" if is_ours else f"✗ {output.ename}: {output.evalue}")
    text = "\n".join(lines).replace("✗ Not yet: ", "")
    return re.sub(r"There is no answer yet|Not answered yet", "There is no answer", text)


def first_fault(cell: NotebookNode) -> str:
    """The first thing that a check found wrong. Students who fail alike get the same words."""
    head, _, rest = told(cell).partition("✗ ")[2].partition("\n")
    detail = rest.strip().partition("\n")[0]
    if detail.startswith("At "):  # After the name of a kind of case.
        head = f"{head.rpartition(': ')[0]}. {detail}"
    elif head.endswith(":") and not head.startswith("At "):
        head = f"{head} {detail}"
    return "" if head.startswith("There is no answer") else head.rstrip(":")[:LONGEST_FAULT]


def feedback(notebook: NotebookNode, about: dict[str, Any]) -> str:
    ours = notebook.metadata.get("affine_lessons", {})
    notes = [note.removesuffix(READ_IT) for note in (*ours.get("notes", ()), *ours.get("ran", ()))]
    return _template("feedback.html").render(about, tasks=tasks_in(notebook), notes=notes)


def report(name: str, rows: list[Row], tasks: dict[str, tuple[str, float]]) -> str:
    """`tasks` gives the title and the points of each."""
    scores = [row.score for row in rows if row.score is not None]
    total = sum(points for _, points in tasks.values())
    by_task = []
    for task, (title, points) in tasks.items():
        marks = [mark for row in rows if (mark := row.tasks.get(task)) is not None]
        faults = Counter(row.faults[task] for row in rows if row.faults.get(task))
        full, none = sum(mark >= points for mark in marks), marks.count(0)
        by_task.append(
            {"name": task, "title": title, "points": points, "count": len(marks)}
            | {"mean": mean(marks) if marks else None, "faults": faults.most_common(MOST_FAULTS)}
            | {"full": full, "some": len(marks) - full - none, "none": none}
        )
    spread = Counter(min(int(score), int(total)) for score in scores)
    return _template("report.html").render(
        name=name,
        rows=rows,
        tasks=by_task,
        total=total,
        graded=len(scores),
        mean=mean(scores) if scores else None,
        median=median(scores) if scores else None,
        spread=[spread[score] for score in range(int(total) + 1)],
    )


def _part(cell: NotebookNode) -> str:
    """A test cell begins with a comment that names it, such as `# Sound: 2 points`."""
    named = re.match(r"# (.*?): [\d.]+ points?", cell.source)
    return str(named[1] if named else marks_of(cell)["grade_id"])


@functools.cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.PackageLoader(__package__)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters.update(
        number=number,
        told=told,
        part=_part,
        visible=visible,
        markdown=lambda text: Markup(_markdown(text)),
    )
    return environment.get_template(name)
