"""What the gradebook says of each student, and all the files that `grade` writes from it."""

from __future__ import annotations

import contextlib
import logging
import os
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, ValidationError, reads
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.preprocessors import AssignLatePenalties

from affine_lessons.classroom import cells, lateness, pages, plugins, sheet, submitted, uploads
from affine_lessons.classroom.engine import ProblemSet
from affine_lessons.classroom.rebuild import rebuild, task_of
from affine_lessons.classroom.roster import receipts
from affine_lessons.classroom.sheet import Row
from affine_lessons.expr import Error

GRADED, WAITING, PENDING = "graded", "graded, but for the written part", "not graded yet"
NO_PAGE, CHANGED = "no feedback page", "changed after it was marked, so mark it again"


class Results:
    def __init__(self, problem_set: ProblemSet) -> None:
        self.set, self.out = problem_set, problem_set.root / "grades"
        handout = problem_set.handout()
        marked = [at for at, printed in enumerate(handout) if "points" in printed.marks]
        self.task_of = {handout[at].name: task_of(handout, at) for at in marked}
        blank = rebuild(handout, [cells.Cell(p.is_code, p.source, p.name) for p in handout])
        self.tasks = {
            self.task_of[task.parts[0].metadata.nbgrader.grade_id]: (task.title, task.points)
            for task in pages.tasks_in(blank)
        }
        self.penalties = AssignLatePenalties(config=problem_set.config, log=logging.Logger("quiet"))
        self.penalties.init_plugin()
        self.states: dict[str, str] = {}  # Why a student has no marks.
        self.remarks: dict[str, str] = {}  # On this run alone.

    def write_feedback(self) -> None:
        """For everyone, since marks may have been given by hand since the last run."""
        for student in self.set.students():
            if self.set.notebook("autograded", student).exists():
                try:
                    self.set.write_feedback(student)
                except Error as error:
                    self.remarks[student] = f"{NO_PAGE}: {error.message}"

    def write(self) -> list[Row]:
        name, points = self.set.name, sum(points for _, points in self.tasks.values())
        with self.set.gradebook() as gradebook:
            # Canvas's anonymous names hold for one set only.
            named = {each.id for each in gradebook.students if not each.id.startswith("anon_")}
            everyone = named | {*self.set.students()}
            rows = [self.row(gradebook, each) for each in sorted(everyone, key=str.casefold)]
            sheet.write_csv(self.out / "totals.csv", self._totals(gradebook))
        sheet.write(self.out / f"{name}.csv", rows, list(self.tasks))
        page = pages.report(name, rows, self.tasks)
        submitted.write_whole(self.out / f"{name}.html", page.encode())
        uploads.write(self.out, name, points, rows)
        return rows

    def row(self, gradebook: Gradebook, student: str) -> Row:
        row = Row(student, self.receipt(student), self.states.get(student, GRADED))
        if student in self.states:
            return row
        if grades := grades_of(gradebook, self.set.name, student):
            work = gradebook.find_submission(self.set.name, student)
            folder, policy = self.set.folder("submitted", student), self.penalties.plugin_inst
            row.notes.append(lateness.settle(work, row.receipt, folder, policy))
            self._fill(row, work, grades)
            gradebook.db.commit()
        else:
            row.state = "no hand-in"
        return row

    def _fill(self, row: Row, work: Any, grades: list[Any]) -> None:
        row.score = _score(work)
        if work.late_submission_penalty:
            row.notes.append(f"{work.late_submission_penalty:g} off for lateness")
        withdrawn = dict(row.receipt.withdrawn)
        for each in grades:
            task = self.task_of[each.name]
            if each.auto_score is None and each.manual_score is None:
                row.state = WAITING
                continue
            row.tasks[task] = (row.tasks.get(task) or 0) + each.score
            if each.manual_score is not None:
                withdrawn.pop(task, None)
                if each.needs_manual_grade:
                    row.notes.append(f"{task}: the mark given by hand is from before a regrade")
        row.notes += [f"{task}: {CHANGED} (it had {had})" for task, had in withdrawn.items()]
        comments = [each for notebook in work.notebooks for each in notebook.comments]
        row.comments = {each.name: each.manual_comment for each in comments if each.manual_comment}
        row.notes.append(self.remarks.get(row.student, ""))
        notebook = self.graded(row.student)
        ours = notebook.metadata.get("affine_lessons", {})
        row.notes += [f"guessed: {note}" for note in ours.get("notes", [])] + ours.get("ran", [])
        for cell in notebook.cells:
            name = cell.metadata.get("nbgrader", {}).get("grade_id")
            if name in self.task_of and (fault := pages.first_fault(cell)):
                row.faults.setdefault(self.task_of[name], fault)
        page = self.set.notebook("feedback", row.student).with_suffix(".html")
        row.page = Path(os.path.relpath(page, self.out)).as_posix() if page.exists() else ""

    def _totals(self, gradebook: Gradebook) -> list[list[str]]:
        """One line for each person, whom Canvas's number identifies where there is one."""
        filed = {name: receipts(self.set, name) for name in sorted(self.set.all_sets())}
        sets = [name for name in filed if filed[name]]
        people: dict[str, dict[str, str]] = {}
        for name in sets:
            for student, receipt in filed[name].items():
                people.setdefault(receipt.origin.canvas_user or student, {})[name] = student
        lines = []
        for own in people.values():
            scores, unfinished = dict[str, float](), []
            for name, student in own.items():
                grades = grades_of(gradebook, name, student)
                if grades:
                    scores[name] = _score(gradebook.find_submission(name, student))
                if not grades or any(g.auto_score is g.manual_score is None for g in grades):
                    unfinished.append(name)
            marks = map(sheet.number, [sum(scores.values()), *map(scores.get, sets)])
            user = filed[name][student].origin.canvas_user
            shown = sheet.as_text(filed[name][student].name if user else student)
            lines.append([shown, *marks, ", ".join(unfinished), user])
        return [["student", "total", *sets, "unfinished", "id"], *sorted(lines)]

    def graded(self, student: str) -> NotebookNode:
        """The notebook as it was last run; an empty one if a stopped run left none, or half."""
        try:
            text = self.set.notebook("autograded", student).read_text(encoding="utf-8")
            notebook: NotebookNode = reads(text, as_version=4)
        except (OSError, ValueError, ValidationError):
            return NotebookNode(cells=[], metadata={})
        return notebook

    def receipt(self, student: str) -> submitted.Receipt:
        return submitted.receipt_in(self.set.folder("submitted", student), student)


def grades_of(gradebook: Gradebook, name: str, student: str) -> list[Any]:
    """None, unless the student's work on the set `name` has been graded."""
    with contextlib.suppress(MissingEntry):
        work = gradebook.find_submission_notebook(name, name, student)
        return list(work.grades) if plugins.is_graded(work) else []
    return []


def _score(work: Any) -> float:
    return max(0.0, float(work.score - work.late_submission_penalty))
