"""`affine-lessons grade`: from a download to a spreadsheet, feedback pages and a class report."""

from __future__ import annotations

import contextlib
import logging
import os
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, ValidationError, reads
from nbgrader.api import Gradebook, MissingEntry
from sqlalchemy.exc import DBAPIError
from traitlets import TraitError

from affine_lessons.classroom import cells, handins, pages, plugins, sandbox, sheet, submitted
from affine_lessons.classroom.engine import ProblemSet
from affine_lessons.classroom.rebuild import rebuild, task_of
from affine_lessons.classroom.sheet import Row
from affine_lessons.ir.errors import Error

GRADED, WAITING, PENDING = "graded", "graded, but for the written part", "not graded yet"
NO_PAGE = "no feedback page"


def grade(
    course: Path, name: str, source: Path, *, jobs: int = 0, force: bool = False
) -> list[Row]:
    """Grade what is new or changed, and write out the marks of the whole class."""
    try:
        return _grade(ProblemSet(course, name), source, jobs, force)
    except DBAPIError as error:
        raise Error(f"the gradebook of {course} cannot be used: {error.orig}") from None
    except TraitError as error:
        raise Error(f"{course / 'nbgrader_config.py'} has a wrong setting: {error}") from None


def _grade(problem_set: ProblemSet, source: Path, jobs: int, force: bool) -> list[Row]:
    name = problem_set.name
    with _alone(problem_set.root):
        if problem_set.root.is_relative_to(source.resolve()):
            raise Error(f"{source} is the course itself, or holds it; give only the hand-ins")
        marking = _Marking(problem_set)
        found = handins.collect(source, name, problem_set.all_sets() - {name})
        if warning := sandbox.warning():
            _say(f"warning: {warning}")
        marking.take_in(found, force)
        try:
            marking.write_sheet(marking.rows())  # Even if this run is killed, no old mark stands.
            marking.run(jobs or _cores(), (problem_set.root, source.resolve()))
            marking.write_feedback()
        finally:
            rows = marking.rows()
            marking.write_sheet(rows)
            marking.write_report(rows)
    return rows


class _Marking:
    def __init__(self, problem_set: ProblemSet) -> None:
        self.set, self.handout = problem_set, problem_set.handout()
        self.runner = plugins.RunApart(config=problem_set.config, log=logging.Logger("quiet"))
        self.runner.log.addHandler(logging.NullHandler())
        self.task_of = {
            printed.name: task_of(self.handout, at)
            for at, printed in enumerate(self.handout)
            if "points" in printed.marks
        }
        self.out = problem_set.root / "grades"
        self.fresh: set[str] = set()  # The students in this download.
        self.waiting: dict[str, NotebookNode] = {}
        self.problems: dict[str, str] = {}  # Why a student has no marks.
        self.unpaged: dict[str, str] = {}  # Why one has no feedback page.

    def take_in(self, found: list[handins.HandIn], force: bool) -> None:
        """File the hand-ins, and find whose marks are missing or out of date."""
        self.fresh = submitted.file_all(
            found, self.handout, lambda student: self.set.notebook("submitted", student)
        )
        with self.set.gradebook() as gradebook:
            done = {student for student in self.set.students() if self._grades(gradebook, student)}
        for student in self.set.students():
            path = self.set.notebook("submitted", student)
            last_run = self._graded(student).metadata.get("affine_lessons", {}).get("of")
            if student in done and not (last_run or force or student in self.fresh):
                continue  # Marks from before these plug-ins stand until someone asks for new ones.
            try:
                if not path.exists():
                    raise Error(self._receipt(student).problem or f"there is no {path.name}")
                notebook = rebuild(self.handout, cells.read(path.read_bytes()))
            except Error as error:
                self._give_up(student, error.message)
                continue
            if force or student not in done or last_run != self.runner.fingerprint(notebook):
                self.set.forget(student)
                self.waiting[student] = notebook
        before = len(self.set.students()) - len(self.waiting) - len(self.problems)
        _say(f"{self.set.name}: {len(self.waiting)} to grade, {before} graded already")

    def run(self, jobs: int, secret: tuple[Path, ...]) -> None:
        """Notebooks run side by side. nbgrader records them one by one, as its gradebook needs."""
        files, total = self.set.folder("release"), len(self.waiting)
        if total > jobs:
            sandbox.warm_up()
        pool = ThreadPoolExecutor(jobs)
        try:
            running = {
                pool.submit(sandbox.run, self.runner.job(notebook), files, secret): student
                for student, notebook in self.waiting.items()
            }
            for count, future in enumerate(as_completed(running), start=1):
                student = running[future]
                self._record(student, future)
                with self.set.gradebook() as gradebook:
                    row = self._row(gradebook, student)
                score = "" if row.score is None else f"{sheet.number(row.score)}, "
                _say(f"[{count}/{total}] {student}: {score}{row.status}")
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            sandbox.stop_all()

    def _record(self, student: str, future: Future[list[dict[str, Any]]]) -> None:
        try:
            self.runner.ahead = self.runner.job(self.waiting[student]), future.result()
            self.set.autograde(student, self.runner)
        except (Error, OSError) as error:
            self._give_up(student, getattr(error, "message", str(error)))
        del self.waiting[student]

    def _give_up(self, student: str, reason: str) -> None:
        self.problems[student] = reason
        self.set.forget(student)

    def write_feedback(self) -> None:
        """For everyone, since marks may have been given by hand since the last run."""
        for student in self.set.students():
            if self.set.notebook("autograded", student).exists():
                try:
                    self.set.write_feedback(student)
                except Error as error:
                    self.unpaged[student] = f"{NO_PAGE}: {error.message}"

    def write_sheet(self, rows: list[Row]) -> None:
        tasks = list(dict.fromkeys(self.task_of.values()))
        sheet.write(self.out / f"{self.set.name}.csv", rows, tasks)

    def write_report(self, rows: list[Row]) -> None:
        blank = rebuild(
            self.handout, [cells.Cell(p.is_code, p.source, p.name) for p in self.handout]
        )
        tasks = {
            self.task_of[task.parts[0].metadata.nbgrader.grade_id]: (task.title, task.points)
            for task in pages.tasks_in(blank)
        }
        page = pages.report(self.set.name, rows, tasks)
        submitted.write_whole(self.out / f"{self.set.name}.html", page.encode())

    def rows(self) -> list[Row]:
        with self.set.gradebook() as gradebook:
            everyone = {student.id for student in gradebook.students} | {*self.set.students()}
            return [self._row(gradebook, each) for each in sorted(everyone, key=str.casefold)]

    def _row(self, gradebook: Gradebook, student: str) -> Row:
        row = Row(student, self._receipt(student), GRADED)
        grades = self._grades(gradebook, student)
        if student in self.problems:
            row.state = f"could not be graded: {self.problems[student]}"
        elif student in self.waiting:
            row.state = PENDING
        elif not grades:
            row.state = "no hand-in"
        else:
            self._fill(row, gradebook.find_submission(self.set.name, student), grades)
        return row

    def _fill(self, row: Row, work: Any, grades: list[Any]) -> None:
        row.score = max(0.0, work.score - work.late_submission_penalty)
        for each in grades:
            task = self.task_of[each.name]
            if each.auto_score is None and each.manual_score is None:
                row.state = WAITING
                continue
            row.tasks[task] = (row.tasks.get(task) or 0) + each.score
            if each.manual_score is not None and each.needs_manual_grade:
                row.notes.append(f"{task}: the mark given by hand is from before a regrade")
        if work.late_submission_penalty:
            row.notes.append(f"{work.late_submission_penalty:g} off for lateness")
        if row.student in self.unpaged:
            row.notes.append(self.unpaged[row.student])
        if row.student not in self.fresh:
            row.notes.append("from an earlier download")
        notebook = self._graded(row.student)
        ours = notebook.metadata.get("affine_lessons", {})
        row.notes += [f"guessed: {note}" for note in ours.get("notes", [])] + ours.get("ran", [])
        for cell in notebook.cells:
            name = cell.metadata.get("nbgrader", {}).get("grade_id")
            if name in self.task_of and (fault := pages.first_fault(cell)):
                row.faults.setdefault(self.task_of[name], fault)
        page = self.set.notebook("feedback", row.student).with_suffix(".html")
        row.page = Path(os.path.relpath(page, self.out)).as_posix() if page.exists() else ""

    def _grades(self, gradebook: Gradebook, student: str) -> list[Any]:
        with contextlib.suppress(MissingEntry):
            work = gradebook.find_submission_notebook(self.set.name, self.set.name, student)
            return list(work.grades) if plugins.is_graded(work) else []
        return []

    def _graded(self, student: str) -> NotebookNode:
        """The notebook as it was last run; an empty one if a stopped run left none, or half."""
        try:
            text = self.set.notebook("autograded", student).read_text(encoding="utf-8")
            notebook: NotebookNode = reads(text, as_version=4)
        except (OSError, ValueError, ValidationError):
            return NotebookNode(cells=[], metadata={})
        return notebook

    def _receipt(self, student: str) -> submitted.Receipt:
        return submitted.receipt_in(self.set.folder("submitted", student), student)


@contextlib.contextmanager
def _alone(course: Path) -> Iterator[None]:
    """Two runs on one course would undo each other's work. The lock goes when its process does."""
    if sys.platform == "win32":
        raise Error("grading needs Linux or macOS; on Windows, use WSL")
    import fcntl

    with (course / "nbgrader_config.py").open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Error(f"another run is grading {course}; wait for it to end") from None
        yield


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def without_control_codes(text: str) -> str:
    """A file's name may hold a terminal's control codes."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _say(text: str) -> None:
    print(without_control_codes(text), file=sys.stderr, flush=True)
