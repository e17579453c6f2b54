"""One set of an nbgrader course: its folders, its gradebook, and nbgrader's own steps on it."""

from __future__ import annotations

import contextlib
import logging
import os
import shutil
import sysconfig
import warnings
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.converters.base import NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from affine_lessons.classroom import plugins
from affine_lessons.classroom.rebuild import Printed
from affine_lessons.classroom.submitted import write_whole
from affine_lessons.expr import Error
from affine_lessons.problem_sets import own

_PLUG_INS = """

# Added by affine-lessons, so that nbgrader's own commands keep students' code apart too.
from affine_lessons.classroom.plugins import configure

configure(c)
"""


class _Complaints(logging.Handler):
    """nbgrader logs the cause of a failure, and then raises without it."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        lines = record.getMessage().strip().split("\n")
        if record.levelno >= logging.ERROR and (lines[1:] or not self.cause):
            self.cause = lines[-1].rpartition("Error: error: ")[2]


class ProblemSet:
    def __init__(self, course: Path, name: str) -> None:
        self.root, self.name = course.resolve(), name
        settings = self.root / "nbgrader_config.py"
        if not settings.is_file():
            raise Error(f"{course} is not a course: it has no {settings.name}")
        try:
            with contextlib.chdir(self.root):
                self.config: Config = PyFileConfigLoader(str(settings)).load_config()
        except Exception as error:
            raise Error(f"{settings} fails: {type(error).__name__}: {error}") from None
        # nbgrader runs `alembic` from the PATH, which lacks it unless the environment is active.
        if (scripts := sysconfig.get_path("scripts")) not in os.get_exec_path():
            os.environ["PATH"] = os.pathsep.join([scripts, *os.get_exec_path()])
        if b"configure(" not in settings.read_bytes():  # A course of the first release.
            with contextlib.suppress(OSError), settings.open("a", encoding="utf-8") as file:
                file.write(_PLUG_INS)
        plugins.configure(self.config)
        self.config.CourseDirectory.root = str(self.root)
        self.folders = CourseDirectory(config=self.config)

    def gradebook(self) -> Gradebook:
        with contextlib.chdir(self.root):
            return Gradebook(self.folders.db_url, self.folders.course_id or "default_course")

    def folder(self, step: str, student: str = ".") -> Path:
        """`step` is source, release, submitted, autograded or feedback."""
        top = getattr(self.folders, f"{step}_directory")
        return Path(self.folders.format_path(top, student, self.name))

    def notebook(self, step: str, student: str = ".") -> Path:
        return self.folder(step, student) / f"{self.name}.ipynb"

    def students(self) -> list[str]:
        """All who have handed this set in."""
        top = self.root / self.folders.submitted_directory
        return sorted(
            each.name for each in top.glob("*") if self.folder("submitted", each.name).is_dir()
        )

    def all_sets(self) -> set[str]:
        with self.gradebook() as gradebook:
            known = {assignment.name for assignment in gradebook.assignments}
        sources = Path(self.folders.format_path(self.folders.source_directory, ".", "SET")).parent
        return known | {each.name for each in sources.glob("*/") if each.is_dir()}

    def handout(self) -> list[Printed]:
        """As the gradebook has it. A set that was never released is released now."""
        if self.name not in (known := self.all_sets()):
            raise Error(f"{self.root} has no set '{self.name}'; it has {', '.join(sorted(known))}")
        with contextlib.suppress(MissingEntry), self.gradebook() as gradebook:
            return plugins.handout_in(gradebook, self.name, self.name)
        if not self.notebook("source").exists():
            raise Error(f"a set is one notebook of its own name, and there is no {self.name}.ipynb")
        self.release()
        return self.handout()

    def release(self) -> None:
        """Make the handout from `source/` and the teacher's `tasks/`. A failure changes nothing."""
        before = (path := self.notebook("source")).read_bytes()
        try:
            source = nbformat.reads(before, as_version=4)
        except (ValueError, AttributeError, nbformat.ValidationError):
            raise Error(f"{path} is not a notebook, or it is damaged") from None
        whole = own.taken_up(source, self.root / "tasks" / self.name)
        try:
            if whole != source:
                write_whole(path, nbformat.writes(whole).encode())
            self._convert(GenerateAssignment, ".")
        except BaseException:
            write_whole(path, before)
            raise

    def autograde(self, student: str, run: plugins.RunApart) -> None:
        steps = self.config.Autograde.autograde_preprocessors
        steps = [run if step is plugins.RunApart else step for step in steps]
        self._convert(Autograde, student, autograde_preprocessors=steps)

    def write_feedback(self, student: str) -> None:
        self._convert(GenerateFeedback, student)

    def forget(self, student: str) -> None:
        """Take away the automatic marks, and the pages that show them."""
        with self.gradebook() as gradebook:
            plugins.forget_marks(gradebook, self.name, self.name, student)
        for step in ("autograded", "feedback"):
            shutil.rmtree(self.folder(step, student), ignore_errors=True)

    def _convert(self, kind: Any, student: str, **settings: object) -> None:
        folders = CourseDirectory(config=self.config, assignment_id=self.name)
        folders.student_id, folders.notebook_id = student, "*"
        log, complaints = logging.Logger("nbgrader"), _Complaints()
        log.addHandler(complaints)
        converter = kind(coursedir=folders, config=self.config.copy(), log=log, force=True)
        for key, value in settings.items():
            setattr(converter, key, value)
        # Left to itself, nbgrader would also take any other notebook that it finds there.
        source = folders.format_path(converter._input_directory, student, self.name)
        found = {source: [os.path.join(source, f"{self.name}.ipynb")]}
        converter.init_notebooks = lambda: setattr(converter, "assignments", found)
        try:
            with warnings.catch_warnings(action="ignore"):  # SQLAlchemy's, about nbgrader.
                converter.start()
        except NbGraderException as error:
            raise Error(complaints.cause or str(error)) from None
