"""Run a notebook in two processes: the student's cells in isolation, and the checks beside it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_output

from affine_lessons.classroom import isolation
from affine_lessons.classroom.process import TOO_MUCH_DISK, Process, Stopped
from affine_lessons.classroom.rebuild import visible
from affine_lessons.course.session import MOST_LETTERS, Report
from affine_lessons.expr import Error

OUR_ERRORS = ("Failed", "Stopped")  # Their messages read well without the error's name.
READ_IT = ": read it"  # Ends a note for the grader, and is cut from what the student sees.
MOST_LIMITS = 12  # Once a notebook has taken so many cells' time, its added cells are skipped.
PYODIDE_SLOWNESS = 4

_running: set[Process] = set()


@dataclass(frozen=True)
class Job:
    """Each cell's kind, task and source, and the limits on one cell."""

    cells: tuple[tuple[str, str, str], ...]
    answer_seconds: float = 10
    check_seconds: float = 60
    megabytes: int = 500
    mode: str = "autograde"  # Or "validate". Checks read it, as they do under nbgrader.
    must_isolate: bool = True


def cells_of(notebook: NotebookNode) -> tuple[tuple[str, str, str], ...]:
    """The code of a notebook that `rebuild` has made. A helper was added beside an answer."""
    found = []
    for cell in _code(notebook):
        ours = cell.metadata.affine_lessons
        is_helper = ours.kind == "answer" and "nbgrader" not in cell.metadata
        found.append(("helper" if is_helper else ours.kind, ours.task, cell.source))
    return tuple(found)


def run(
    job: Job, files: Path | None = None, secret: tuple[Path, ...] = (), own: Path | None = None
) -> list[Report]:
    """A report on each cell. They run beside a copy of `files`, and cannot see what is `secret`.

    The student's `own` files are kept from the judge, which might import one.
    """
    judge, student = (
        Process(partial(isolation.python, side, secret), folder, job.mode, job.megabytes)
        for side, folder in (("judge", files), ("student", own or files))
    )
    if job.must_isolate and isolation.needs_deno():
        student.command, student.slowness = partial(isolation.deno, secret), PYODIDE_SLOWNESS
    _running.update((judge, student))
    try:
        return [_run_cell(job, cell, judge, student) for cell in job.cells]
    finally:
        for process in (judge, student):
            _running.discard(process)
            process.stop()


def stop_all() -> None:
    """End every run that is under way, so that it raises."""
    for process in list(_running):
        process.is_cancelled = True


def _run_cell(job: Job, cell: tuple[str, str, str], judge: Process, student: Process) -> Report:
    kind, request = cell[0], ["run", *cell]
    if kind in ("scratch", "helper") and student.spent > MOST_LIMITS * job.answer_seconds:
        return {"stopped": "was skipped, since the notebook had taken so long"}
    try:
        if kind not in ("given", "check"):
            return _run_students(request, job.answer_seconds, student)
        report = _run_judges(request, job.check_seconds, judge, student)
        if kind == "given":  # A check holds the hidden cases, so it goes to the judge alone.
            judge.history.append(request)
            _run_students([*request[:-1], visible(cell[2])], job.check_seconds, student)
        return report
    except Stopped as stopped:
        return {"stopped": str(stopped)}


def _run_students(request: list[str], seconds: float, student: Process) -> Report:
    """The reply may be forged, so only some text is taken from it, to show."""
    student.allow(seconds)
    reply = student.ask(request)
    student.look()
    report: Report = {key: _valid(reply[key]) for key in ("printed", "value") if key in reply}
    match reply.get("error"):
        case "MemoryError", _:
            raise student.stop(f"used more than {student.megabytes} MB of memory")
        case "OSError", str(text) if re.search("No space left|File too large", text):
            raise student.stop(TOO_MUCH_DISK)
        case name, text:
            report["error"] = [_valid(name), _valid(text)]
    student.history.append(request)
    return report


def _run_judges(request: list[str], seconds: float, judge: Process, student: Process) -> Report:
    student.allow(seconds)
    judge.allow(seconds)
    reply = judge.ask(request, beside=student)
    try:
        while "asks" in reply:
            reply = judge.ask(student.ask(["reply", reply["asks"]]), beside=student)
    except Stopped:
        judge.stop()  # It is in the middle of the cell.
        raise
    return reply


def fill(notebook: NotebookNode, reports: list[Report]) -> list[str]:
    """Put the reports into the notebook as outputs. Returns what a grader should know of them."""
    notes, students_ran = [], False
    for number, (cell, report) in enumerate(zip(_code(notebook), reports, strict=True), start=1):
        kind, task = cell.metadata.affine_lessons.kind, cell.metadata.affine_lessons.task
        who = {"scratch": "a scratch cell", "check": f"the check of {task}"}.get(
            kind, f"a cell of {task}"
        )
        students_ran |= kind in ("answer", "scratch")
        error = report.get("error")
        if "stopped" in report:
            notes.append(f"{who} {report['stopped']}")
            error = ["Stopped", f"This code {report['stopped']}."]
        if error and kind == "answer" and error[0] in ("ImportError", "ModuleNotFoundError"):
            notes.append(f"{who} imports what grading lacks{READ_IT}")
        if error and kind == "given":
            if not students_ran:
                raise Error(f"the handout's own code fails here: {': '.join(error)}")
            notes.append(f"the handout's own code for {task} failed{READ_IT}")
        cell.execution_count, cell.outputs = number, []
        if report.get("printed"):
            cell.outputs.append(new_output("stream", name="stdout", text=_valid(report["printed"])))
        if error:
            name, text = map(_valid, error)
            lines = (text if name in OUR_ERRORS else f"{name}: {text}").split("\n")
            cell.outputs.append(new_output("error", ename=name, evalue=text, traceback=lines))
        elif "value" in report:
            data = {"text/plain": _valid(report["value"])}
            cell.outputs.append(new_output("execute_result", data, execution_count=number))
    return notes


def _code(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _valid(text: object) -> str:
    return str(text)[:MOST_LETTERS].encode(errors="replace").decode()
