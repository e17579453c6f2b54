"""`affine-lessons grade`: from a download to marks in the gradebook."""

from __future__ import annotations

import contextlib
import logging
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import filelock
from nbformat import NotebookNode
from nbgrader.api import MissingEntry
from sqlalchemy.exc import DBAPIError
from traitlets import TraitError

from affine_lessons.classroom import cells, handins, plugins, sandbox, sheet, submitted
from affine_lessons.classroom.engine import ProblemSet
from affine_lessons.classroom.lateness import Dates, time_in
from affine_lessons.classroom.rebuild import rebuild
from affine_lessons.classroom.results import PENDING, Results, grades_of
from affine_lessons.classroom.roster import Roster
from affine_lessons.classroom.sheet import Row
from affine_lessons.expr import Error


@dataclass
class Request:
    source: Path | None = None  # Without a download, what was handed in before is graded.
    jobs: int = 0
    force: bool = False
    regrade: bool = False  # Take up what the teacher has mended in `source/`.
    dates: Dates = field(default_factory=Dates)
    no_sandbox: bool = False


def grade(course: Path, name: str, request: Request) -> list[Row]:
    """Grade what is new or changed, and write out the marks of the whole class."""
    try:
        problem_set = ProblemSet(course, name)
        with _alone(problem_set.root):
            return _grade(problem_set, request)
    except DBAPIError as error:
        raise Error(f"the gradebook of {course} cannot be used: {error.orig}") from None
    except TraitError as error:
        raise Error(f"{course / 'nbgrader_config.py'} has a wrong setting: {error}") from None


def _grade(problem_set: ProblemSet, request: Request) -> list[Row]:
    """A wrong download is refused before anything is changed."""
    root, source = problem_set.root, request.source
    if request.no_sandbox:
        problem_set.config.RunApart.must_isolate = False
    plugins.RunApart(config=problem_set.config).require_isolation()
    database = root / problem_set.folders.db_url.removeprefix("sqlite:///")
    before = database.read_bytes() if database.is_file() else b""
    roster = Roster(problem_set)
    arrivals = roster.enrol(_hand_ins(problem_set, source) if source else [])
    copies = root / "backups"
    if before and not any(copies.glob(f"*-{submitted.digest(before)}.db")):
        name = f"gradebook-{datetime.now():%Y%m%d-%H%M%S}-{submitted.digest(before)}.db"
        submitted.write_whole(copies / name, before)
    if request.regrade:
        problem_set.release()
    elif _is_mended(problem_set):
        _say("note: source/ differs from the set as it was released; --regrade takes that up")
    marking = _Marking(problem_set)
    results = marking.results
    for student, hand_in in arrivals.items():
        place = problem_set.notebook("submitted", student)
        results.remarks[student] = submitted.put(hand_in, place)
    if source:
        results.remarks |= dict.fromkeys(roster.here.keys() - arrivals, "from an earlier download")
    marking.take_in(set(arrivals), request.force or request.regrade)
    try:
        request.dates.record(problem_set, roster.find)
        results.write()  # Even if this run is killed, no old mark stands.
        marking.run(request.jobs or _cores(), (root, (source or root).resolve()))
        results.write_feedback()
    finally:
        rows = results.write()
    return rows


def _is_mended(problem_set: ProblemSet) -> bool:
    with contextlib.suppress(OSError, Error):
        now = {cell.source for cell in cells.read(problem_set.notebook("source").read_bytes())}
        return any(p.source not in now for p in problem_set.handout() if not p.is_answer)
    return False


def _hand_ins(problem_set: ProblemSet, source: Path) -> list[submitted.HandIn]:
    name, handout = problem_set.name, problem_set.handout()
    if problem_set.root.is_relative_to(source.resolve()):
        raise Error(f"{source} is the course itself, or holds it; give only the hand-ins")
    found = handins.collect(source, name, problem_set.all_sets() - {name})
    hand_ins = [submitted.choose(files, handout) for files in found]
    submitted.require_this_set(hand_ins, source, name)
    return hand_ins


class _Marking:
    def __init__(self, problem_set: ProblemSet) -> None:
        self.set, self.handout = problem_set, problem_set.handout()
        self.runner = plugins.RunApart(config=problem_set.config, log=logging.Logger("quiet"))
        self.runner.log.addHandler(logging.NullHandler())
        self.results = Results(problem_set)
        self.waiting: dict[str, NotebookNode] = {}

    def take_in(self, fresh: set[str], force: bool) -> None:
        """Find whose marks are missing or out of date."""
        students, name = self.set.students(), self.set.name
        with self.set.gradebook() as gradebook:
            done = {student for student in students if grades_of(gradebook, name, student)}
        for student in students:
            path, graded = self.set.notebook("submitted", student), self.results.graded(student)
            last_run = graded.metadata.get("affine_lessons", {}).get("of")
            if student in done and not (last_run or force or student in fresh):
                continue  # Marks from before these plug-ins stand until someone asks for new ones.
            try:
                if not path.exists():
                    raise Error(self.results.receipt(student).problem or f"there is no {path.name}")
                notebook = rebuild(self.handout, cells.read(path.read_bytes()))
            except Error as error:
                self._withdraw_marks(student, graded, NotebookNode(cells=[]))
                self._give_up(student, error.message)
                continue
            if force or student not in done or last_run != self.runner.fingerprint(notebook):
                self._withdraw_marks(student, graded, notebook)
                self.set.forget(student)
                self.waiting[student], self.results.states[student] = notebook, PENDING
        before = len(students) - len(self.results.states)
        _say(f"{name}: {len(self.waiting)} to grade, {before} graded already")

    def _withdraw_marks(self, student: str, old: NotebookNode, new: NotebookNode) -> None:
        """A marker's points and comment were for the answer as it was. The receipt keeps them."""
        changed = {task for task, _ in _answers(old).items() - _answers(new).items()}
        if not changed:
            return
        receipt, had = self.results.receipt(student), defaultdict[str, list[str]](list)
        with self.set.gradebook() as gradebook, contextlib.suppress(MissingEntry):
            work = gradebook.find_submission_notebook(self.set.name, self.set.name, student)
            for each in work.grades:
                task = self.results.task_of[each.name]
                if task in changed and each.manual_score is not None:
                    had[task].append(sheet.number(each.manual_score))
                    each.manual_score, each.needs_manual_grade = None, True
            for each in work.comments:
                if each.name in changed and each.manual_comment:
                    had[each.name].append(f'"{each.manual_comment}"')
                    each.manual_comment = None
            receipt.withdrawn |= {task: ", ".join(marks) for task, marks in had.items()}
            receipt.save(self.set.folder("submitted", student))
            gradebook.db.commit()

    def run(self, jobs: int, secret: tuple[Path, ...]) -> None:
        """Notebooks run side by side. nbgrader records them one by one, as its gradebook needs."""
        files, total = self.set.folder("release"), len(self.waiting)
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
                    for each in grades_of(gradebook, self.set.name, student):
                        # nbgrader wants every review marked again. A changed one has no mark left.
                        if each.auto_score is None and each.manual_score is not None:
                            each.needs_manual_grade = False
                    row = self.results.row(gradebook, student)
                score = "" if row.score is None else f"{sheet.number(row.score)}, "
                _say(f"[{count}/{total}] {student}: {score}{row.status}")
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            sandbox.stop_all()

    def _record(self, student: str, future: Future[list[dict[str, Any]]]) -> None:
        try:
            time_in(self.set.folder("submitted", student))  # nbgrader would crash on a bad one.
            self.runner.ahead = self.runner.job(self.waiting[student]), future.result()
            self.set.autograde(student, self.runner)
            del self.results.states[student]
        except (Error, OSError) as error:
            self._give_up(student, getattr(error, "message", str(error)))

    def _give_up(self, student: str, reason: str) -> None:
        self.results.states[student] = f"could not be graded: {reason}"
        self.set.forget(student)


def _answers(notebook: NotebookNode) -> dict[str, str]:
    marked = [(cells.marks_of(cell), cell.source.replace("\u2060", "")) for cell in notebook.cells]
    return {m["grade_id"]: cells.squeezed(source) for m, source in marked if m.get("solution")}


@contextlib.contextmanager
def _alone(course: Path) -> Iterator[None]:
    """Two runs on one course would undo each other's work. The lock goes when its process does."""
    try:
        held = filelock.FileLock(course / ".grading.lock").acquire(blocking=False)
    except filelock.Timeout:
        raise Error(f"another run is grading {course}; wait for it to end") from None
    with held:
        yield


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def without_control_codes(text: str) -> str:
    """A file's name may hold a terminal's control codes."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _say(text: str) -> None:
    print(without_control_codes(text), file=sys.stderr, flush=True)
