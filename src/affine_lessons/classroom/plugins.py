"""What nbgrader's own commands gain from `configure(c)` in a course's `nbgrader_config.py`."""

from __future__ import annotations

import contextlib
import csv
import hashlib
import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any, cast

from nbconvert.exporters import Exporter, NotebookExporter
from nbformat import NotebookNode, from_dict
from nbgrader import preprocessors as stock
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters.base import NbGraderException
from nbgrader.plugins import ExportPlugin
from traitlets import Bool, Float, Integer, default
from traitlets.config import Config

from affine_lessons.classroom import button, cells, isolation, pages, sandbox
from affine_lessons.classroom.lateness import LatePenalty
from affine_lessons.classroom.rebuild import Printed, rebuild
from affine_lessons.classroom.sheet import as_text
from affine_lessons.expr import Error

Resources = dict[str, Any]


def configure(c: Config) -> None:
    """Set nbgrader up for these problem sets. What the course has set already is left alone."""
    button.install()
    settings: dict[str, dict[str, object]] = {
        # An answer cell holds what the student starts from, then the model answer.
        "ClearSolutions": {"code_stub": {"python": ""}},
        "GenerateAssignment": {"exporter_class": Releasing},
        "Autograde": {
            "pre_convert_hook": _adopt_renamed,
            "exporter_class": Rebuilding,
            "sanitize_preprocessors": [stock.OverwriteKernelspec, stock.CheckCellMetadata],
            "autograde_preprocessors": [RunApart, stock.SaveAutoGrades, stock.AssignLatePenalties],
        },
        "GenerateFeedback": {"exporter_class": FeedbackPage, "preprocessors": [stock.GetGrades]},
        "Exporter": {"optimistic_validation": True},  # Once, and not after every step.
        "AssignLatePenalties": {"plugin_class": LatePenalty},
        "ExportApp": {"plugin_class": Export},
    }
    for section, values in settings.items():
        for key, value in values.items():
            if key not in c[section]:
                c[section][key] = value


def handout_in(gradebook: Gradebook, assignment: str, notebook: str) -> list[Printed]:
    """The gradebook keeps the handout as it was released, whatever became of `source/` since."""
    found = gradebook.find_notebook(notebook, assignment)
    points = {cell.name: cell.max_score for cell in (*found.grade_cells, *found.task_cells)}
    tasks = {cell.name for cell in found.task_cells}
    answers = {cell.name for cell in found.solution_cells}
    handout = []
    for cell in found.source_cells:
        marks = {
            "schema_version": 3,
            "grade_id": cell.name,
            "cell_type": cell.cell_type,
            "checksum": cell.checksum,
            "locked": cell.locked,
            "solution": cell.name in answers,
            "task": cell.name in tasks,
            "grade": cell.name in points and cell.name not in tasks,
        }
        marks |= {"points": points[cell.name]} if cell.name in points else {}
        handout.append(Printed(cell.cell_type == "code", cell.source, marks))
    return handout


def forget_marks(gradebook: Gradebook, assignment: str, notebook: str, student: str) -> None:
    """So that a regrade that fails leaves no old mark. Marks given by hand are kept."""
    with contextlib.suppress(MissingEntry):
        for grade in gradebook.find_submission_notebook(notebook, assignment, student).grades:
            grade.auto_score = None
        gradebook.db.commit()


def is_graded(work: Any) -> bool:
    """Has every check of a submitted notebook been recorded? The rest is marked by hand."""
    by_hand = {cell.name for cell in (*work.notebook.solution_cells, *work.notebook.task_cells)}
    return all(grade.auto_score is not None for grade in work.grades if grade.name not in by_hand)


class Releasing(NotebookExporter):
    """nbgrader deletes the old handout first. If the new one fails, this puts all back."""

    def __init__(self, **options: Any) -> None:
        cast(Any, super()).__init__(**options)
        converter: Any = self.parent
        convert, course = converter.convert_notebooks, converter.coursedir
        release = Path(course.root, course.release_directory)
        database = Path(course.root, course.db_url.removeprefix("sqlite:///"))

        def all_or_nothing() -> None:
            marks = database.read_bytes() if database.is_file() else None
            release.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory() as kept:
                shutil.copytree(release, kept, dirs_exist_ok=True)
                try:
                    convert()
                except BaseException:
                    shutil.copytree(kept, release, dirs_exist_ok=True)
                    if marks is not None and marks != database.read_bytes():
                        database.write_bytes(marks)
                    raise

        converter.convert_notebooks = all_or_nothing

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **options: Any) -> Any:
        """A cell that is left unmarked becomes read-only, or it would pass for a student's."""
        ids, plain = resources["nbgrader"], {f"cell-{at}": c for at, c in enumerate(nb.cells)}
        with Gradebook(ids["db_url"]) as gradebook, contextlib.suppress(MissingEntry):
            if (found := gradebook.find_notebook(ids["notebook"], ids["assignment"])).submissions:
                plain = {c.name: plain[c.name] for c in found.source_cells if c.name in plain}
        for name, cell in plain.items():
            if cell.source.strip() and not cells.marks_of(cell).get("grade_id"):
                marks = dict.fromkeys(("grade", "solution", "task"), False) | {"locked": True}
                cell.metadata.nbgrader = {**marks, "grade_id": name, "schema_version": 3}
        return NotebookExporter.from_notebook_node(self, nb, resources, **options)


class Rebuilding(NotebookExporter):
    """Reads a hand-in by rebuilding it. A preprocessor would be too late for a malformed one."""

    def __init__(self, **options: Any) -> None:
        cast(Any, super()).__init__(**options)
        try:  # Now, before nbgrader takes any old mark away.
            RunApart(config=self.config).require_isolation()
        except Error as error:
            self.log.error(error.message)
            raise NbGraderException(error.message) from None

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        ids, path = resources["nbgrader"], Path(filename)
        coursedir = cast(Any, self.parent).coursedir
        source = coursedir.format_path(
            coursedir.submitted_directory, ids["student"], ids["assignment"]
        )
        if path.parent != Path(source):  # The second of nbgrader's two passes.
            return super().from_filename(filename, resources=resources, **options)
        with Gradebook(ids["db_url"]) as gradebook:
            forget_marks(gradebook, ids["assignment"], ids["notebook"], ids["student"])
            handout = handout_in(gradebook, ids["assignment"], ids["notebook"])
        notebook = rebuild(handout, cells.read(path.read_bytes()))
        return NotebookExporter.from_notebook_node(self, notebook, resources, **options)


class RunApart(stock.NbGraderPreprocessor):  # type: ignore[misc]
    """Runs a rebuilt notebook in the sandbox, in place of nbgrader's `Execute`."""

    answer_seconds = Float(sandbox.Job.answer_seconds, help="For a student's cell.").tag(
        config=True
    )
    check_seconds = Float(sandbox.Job.check_seconds, help="For a test cell.").tag(config=True)
    megabytes = Integer(sandbox.Job.megabytes, help="That one cell may take.").tag(config=True)

    must_isolate = Bool(True, help="False is `grade --no-sandbox`.").tag(config=True)

    # The reports of a job that has been run ahead, while nbgrader was busy with another.
    ahead: tuple[sandbox.Job, list[dict[str, Any]]] | None = None

    @property
    def limits(self) -> tuple[float, float, int]:
        return self.answer_seconds, self.check_seconds, self.megabytes

    def require_isolation(self) -> None:
        if self.must_isolate:
            isolation.needs_deno()

    def job(self, notebook: NotebookNode) -> sandbox.Job:
        return sandbox.Job(sandbox.cells_of(notebook), *self.limits, must_isolate=self.must_isolate)

    def fingerprint(self, notebook: NotebookNode) -> str:
        """Of all that the marks depend on, so that work is not done twice."""
        parts = [(cell.source, cell.metadata.get("nbgrader")) for cell in notebook.cells]
        return hashlib.sha256(json.dumps([parts, self.limits], sort_keys=True).encode()).hexdigest()

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        job = self.job(nb)
        if self.ahead and self.ahead[0] == job:
            reports = self.ahead[1]
        else:
            course = self.parent.parent.coursedir
            given = course.format_path(
                course.release_directory, ".", resources["nbgrader"]["assignment"]
            )
            own = Path(resources["metadata"]["path"])
            reports = sandbox.run(job, Path(given), (Path(course.root),), own)
        ours = nb.metadata.affine_lessons
        ours.update(from_dict({"ran": sandbox.fill(nb, reports), "of": self.fingerprint(nb)}))
        for note in (*ours.notes, *ours.ran):
            self.log.warning("%s: %s", resources["nbgrader"]["student"], note)
        return nb, resources


class FeedbackPage(Exporter):
    """One page, by task, that needs no network and shows no hidden test."""

    @default("file_extension")
    def _html(self) -> str:
        return ".html"

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **options: Any) -> Any:
        nb, resources = super().from_notebook_node(nb, resources, **options)
        ids = resources["nbgrader"]
        with Gradebook(ids["db_url"]) as gradebook:
            work = gradebook.find_submission_notebook(
                ids["notebook"], ids["assignment"], ids["student"]
            )
            unmarked = {g.name for g in work.grades if g.auto_score is g.manual_score is None}
        for cell in nb.cells:
            if cell.metadata.get("nbgrader", {}).get("grade_id") in unmarked:
                cell.metadata.nbgrader.waits = True
        return pages.feedback(nb, ids), resources


class Export(ExportPlugin):  # type: ignore[misc]
    """nbgrader's columns and a `status`. Work that has not been graded gets no score."""

    PERSONAL = ("last_name", "first_name", "email")
    SCORES = ("raw_score", "late_submission_penalty", "score")
    COLUMNS = (
        *("assignment", "duedate", "timestamp", "student_id"),
        *(*PERSONAL, *SCORES, "max_score", "status"),
    )

    def export(self, gradebook: Gradebook) -> None:
        with open(self.to or "grades.csv", "w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, self.COLUMNS, lineterminator="\n")
            writer.writeheader()
            for assignment in gradebook.assignments:
                if not self.assignment or assignment.name in map(str, self.assignment):
                    for student in gradebook.students:
                        if not self.student or student.id in map(str, self.student):
                            writer.writerow(self._row(gradebook, assignment, student))

    def _row(self, gradebook: Gradebook, assignment: Any, student: Any) -> dict[str, object]:
        row = {key: as_text(getattr(student, key) or "") for key in self.PERSONAL}
        known: dict[str, object] = {
            **row,
            "assignment": assignment.name,
            "duedate": assignment.duedate,
            "student_id": as_text(student.id),
            "max_score": assignment.max_score,
        }
        try:
            work = gradebook.find_submission(assignment.name, student.id)
        except MissingEntry:
            course = self.parent.coursedir
            if os.path.isdir(
                course.format_path(course.submitted_directory, student.id, assignment.name)
            ):
                return known | {"status": "not graded"}
            return known | dict.fromkeys(self.SCORES, 0.0) | {"status": "no hand-in"}
        if not all(map(is_graded, work.notebooks)):
            return known | {"timestamp": work.timestamp, "status": "not graded"}
        return known | {
            "timestamp": work.timestamp,
            "raw_score": work.score,
            "late_submission_penalty": work.late_submission_penalty,
            "score": max(0.0, work.score - work.late_submission_penalty),
            "status": "to mark by hand" if work.needs_manual_grade else "graded",
        }


def _adopt_renamed(notebooks: list[str], **_: object) -> None:
    """nbgrader skips `ps1 (1).ipynb`. Where there is no `ps1.ipynb`, the newest is copied to it."""
    newest = max(map(Path, notebooks), key=lambda path: path.stat().st_mtime)
    expected = newest.with_name(f"{newest.parent.name}.ipynb")
    if not expected.exists():
        notebooks.append(str(shutil.copyfile(newest, expected)))
