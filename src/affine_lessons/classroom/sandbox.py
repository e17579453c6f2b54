"""Run a notebook's cells apart from the grader: under limits, and in bubblewrap if that works."""

from __future__ import annotations

import functools
import json
import os
import shutil
import signal
import site
import subprocess
import sys
import tempfile
import threading
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import psutil
from nbformat import NotebookNode
from nbformat.v4 import new_output

from affine_lessons.ir.errors import Error

PACKAGE = Path(__file__).resolve().parents[1]
# Only for a runner that has itself been broken: cells have their own limits, in processor time.
MOST_SILENT_SECONDS = 1800
LONGEST_REPORT = 2**20  # Bytes, on one cell.
OUR_ERRORS = ("Failed", "Stopped")  # Their messages read well without the error's name.
READ_IT = ": read it"  # Ends a note for the grader, and is cut from what the student sees.
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")

_running: set[subprocess.Popen[bytes]] = set()


@dataclass(frozen=True)
class Job:
    """Each cell's kind and source, and the limits on one cell."""

    cells: tuple[tuple[str, str], ...]
    answer_seconds: float = 10
    check_seconds: float = 60
    megabytes: int = 500
    mode: str = "autograde"  # Or "validate". Checks read it, as they do under nbgrader.


def cells_of(notebook: NotebookNode) -> tuple[tuple[str, str], ...]:
    """The code of a notebook that `rebuild` has made."""
    return tuple((cell.metadata.affine_lessons.kind, cell.source) for cell in _code(notebook))


def run(job: Job, files: Path | None = None, secret: tuple[Path, ...] = ()) -> list[dict[str, Any]]:
    """A report on each cell. They run beside a copy of `files`, and cannot see what is `secret`."""
    if not hasattr(os, "fork"):
        raise Error("running a notebook apart needs Linux or macOS; on Windows, use WSL")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work:
        if files and files.is_dir():
            skipped = shutil.ignore_patterns("*.ipynb")
            shutil.copytree(files, work, symlinks=True, ignore=skipped, dirs_exist_ok=True)
        wrapper = [] if why_not_sealed() else _bubblewrap(work, secret)
        with subprocess.Popen(
            [*wrapper, sys.executable, "-P", "-m", f"{__package__}.runner"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=work,
            env=_environment("/tmp" if wrapper else work),
            start_new_session=True,
        ) as process:
            _running.add(process)
            try:
                return _converse(process, job)
            finally:
                _running.discard(process)
                _end(process)


def warm_up() -> None:
    """Have Python compile the runner's modules now. In the sandbox it could not keep the result."""
    with tempfile.TemporaryDirectory() as home:
        code = f"from {__package__}.runner import Session; Session()"
        subprocess.run([sys.executable, "-P", "-c", code], env=_environment(home), check=False)


def stop_all() -> None:
    """End every run that is under way, so that it raises."""
    for process in list(_running):
        _end(process)


def fill(notebook: NotebookNode, reports: list[dict[str, Any]]) -> list[str]:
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
        if "meddled" in report:
            notes.append(f"{who} replaced {report['meddled']}, which was put back{READ_IT}")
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


@functools.cache
def why_not_sealed() -> str | None:
    """None if bubblewrap works here. Many containers have it, and forbid what it needs."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    with tempfile.TemporaryDirectory() as work:
        trial = [*_bubblewrap(work, ()), sys.executable, "-c", "import affine_lessons, psutil"]
        done = subprocess.run(trial, capture_output=True, text=True, env=_environment("/tmp"))
    if done.returncode == 0:
        return None
    last_line = done.stderr.strip().rpartition("\n")[2]
    return f"bubblewrap does not work here ({last_line})"


def warning() -> str | None:
    reason = why_not_sealed()
    return reason and f"{reason}, so students' code can reach the network and all of your files"


def _converse(process: subprocess.Popen[bytes], job: Job) -> list[dict[str, Any]]:
    assert process.stdin and process.stdout
    process.stdin.write(json.dumps(asdict(job)).encode() + b"\n")
    process.stdin.flush()
    reports = []
    for _ in job.cells:
        alarm = threading.Timer(MOST_SILENT_SECONDS, _end, [process])
        alarm.start()
        try:
            report = dict(json.loads(process.stdout.readline(LONGEST_REPORT)))
        except (ValueError, TypeError):
            raise Error("the process that ran the notebook ended early") from None
        finally:
            alarm.cancel()
        if "broken" in report:
            raise Error(f"the process that ran the notebook failed: {report['broken']}")
        reports.append(report)
    return reports


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None and psutil.pid_exists(process.pid):
        os.killpg(process.pid, signal.SIGKILL)


def _bubblewrap(work: str, secret: tuple[Path, ...]) -> list[str]:
    """No network, and no files but the system's, Python's and this package's, all read-only."""
    pythons = (sys.prefix, sys.base_prefix, *site.getsitepackages(), site.getusersitepackages())
    shown = {Path(path) for path in (*_SYSTEM, *pythons)} | {PACKAGE}
    # A course, or the checkout with its answers, may lie inside one of those, as in /usr/src.
    checkout = [PACKAGE.parents[1]] if PACKAGE.parent.name == "src" else []
    hidden = {path.resolve() for path in (*secret, *checkout) if path.exists()} - shown
    mounts = {path: ["--ro-bind-try", str(path), str(path)] for path in shown}
    for path in hidden:
        if any(path.is_relative_to(each) for each in shown):
            cover = ["--tmpfs"] if path.is_dir() else ["--ro-bind", os.devnull]
            mounts[path] = [*cover, str(path)]
    return [
        str(shutil.which("bwrap")),
        *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        *("--proc", "/proc", "--dev", "/dev", "--bind", work, "/tmp", "--chdir", "/tmp"),
        *(word for path in sorted(mounts) for word in mounts[path]),
        *("--remount-ro", "/"),
    ]


def _environment(home: str) -> dict[str, str]:
    """None of the grader's own variables, which may hold passwords."""
    return {
        "HOME": home,
        "TMPDIR": home,
        "PATH": os.defpath,
        "PYTHONPATH": "" if PACKAGE.parent.name == "site-packages" else str(PACKAGE.parent),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MPLBACKEND": "agg",
        "OPENBLAS_NUM_THREADS": "1",
    }


def _code(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _valid(text: object) -> str:
    return str(text).encode(errors="replace").decode()
