"""The process in which one notebook runs: cells come in as JSON, and outputs go out, a line each.

The process forks before each cell. If the cell ends well, the child carries on with the notebook.
If it dies or passes a limit, the parent does, as though that cell had never run.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import importlib
import io
import json
import linecache
import os
import re
import resource
import select
import signal
import sys
import time
import warnings
from types import ModuleType
from typing import Any

import psutil
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import affine_lessons as al

MOST_LETTERS = 10_000  # Of what one cell prints.
MOST_FILE_BYTES = 50 * 2**20
MOST_SCRATCH_CELLS_STOPPED = 5  # After that, scratch cells are skipped.
GLANCE = 0.05  # Seconds between two looks at a running cell.

Report = dict[str, Any]


class _Bounded(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, MOST_LETTERS - self.tell())])
        return len(text)


class Session:
    """Two sets of names, so that a student's `swap = 3` cannot replace the handout's `swap`."""

    def __init__(self) -> None:
        self.shell: Any = InteractiveShell.instance(
            config=Config({"HistoryManager": {"enabled": False}})
        )
        importlib.import_module("affine_lessons.views.notebook").install(self.shell)
        importlib.import_module("affine_lessons.course.marks")
        for name in al.__all__:  # Loaded now, so that `_library` sees them before any student does.
            getattr(al, name)
        self.students: dict[str, Any] = self.shell.user_ns
        self.students.update(exit=sys.exit, quit=sys.exit)
        self.judges = dict(self.students)
        self.handouts = set(vars(builtins))  # The names that the judges never take from students.
        self.answers = ""  # The text of those that have run.

    def run(self, kind: str, source: str, name: str) -> Report:
        if kind == "answer":
            self.answers += f"\n{source}"
        self._unshadow()
        if kind in ("given", "check"):
            return self._run_handouts(kind, source, name)
        library = _library()
        report = self._execute(source, name, self.students)
        for module, key, value in library:
            if vars(module).get(key) is not value:
                setattr(module, key, value)
                report["meddled"] = f"{module.__name__}.{key}"
        return report

    def _unshadow(self) -> None:
        """After a passing `min = 3`, an answer that calls `min(...)` still means the function."""
        for key in self.handouts & self.students.keys():
            meant = self.judges.get(key, vars(builtins).get(key))
            if _is_tool(meant) and not _is_tool(self.students[key]):
                use = r"\(" if callable(meant) else r"\."
                if re.search(rf"(?<![\w.]){key}{use}", self.answers):
                    self.students[key] = meant

    def _run_handouts(self, kind: str, source: str, name: str) -> Report:
        self.judges.update({k: v for k, v in self.students.items() if k not in self.handouts})
        students, judges = dict(self.students), dict(self.judges)
        report = self._execute(source, name, self.judges)
        if kind == "given":  # A magic such as %%mlir binds its name among the student's.
            made = _changed(self.students, students) | _changed(self.judges, judges)
            self.students.update(made)
            self.judges.update(made)
            self.handouts.update(made, _imported(source))
        return report

    def _execute(self, source: str, name: str, names: dict[str, Any]) -> Report:
        """Text is all that is kept, so no student's HTML reaches the grader's browser."""
        printed, report = _Bounded(), Report()
        try:
            with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
                code = self.shell.transform_cell(source)
                linecache.cache[name] = (len(code), None, code.splitlines(keepends=True), name)
                tree = ast.parse(code, name)
                last = tree.body.pop() if tree.body and type(tree.body[-1]) is ast.Expr else None
                exec(compile(tree, name, "exec", dont_inherit=True), names)
                if isinstance(last, ast.Expr):
                    value = eval(compile(ast.Expression(last.value), name, "eval"), names)
                    if value is not None:
                        report["value"] = repr(value)[:MOST_LETTERS]
        except MemoryError:
            os.kill(os.getpid(), signal.SIGUSR1)  # Only the parent has that memory back.
        except BaseException as error:
            message = getattr(error, "message", None) if type(error).__name__ == "Failed" else None
            report["error"] = [type(error).__name__, str(message or error)[:MOST_LETTERS]]
        return report | {"printed": printed.getvalue()}


def _is_tool(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _changed(now: dict[str, Any], before: dict[str, Any]) -> dict[str, Any]:
    return {key: held for key, held in now.items() if key not in before or before[key] is not held}


def _imported(source: str) -> list[str]:
    """An import binds the very object that an earlier one did, so `_changed` can miss it."""
    with contextlib.suppress(SyntaxError):
        found = ast.walk(ast.parse(source))
        return [node.asname or node.name for node in found if isinstance(node, ast.alias)]
    return []


def _library() -> list[tuple[ModuleType, str, object]]:
    """The functions and classes that the checks rest on."""
    return [
        (module, key, value)
        for name, module in list(sys.modules.items())
        if name.startswith("affine_lessons") or name == "builtins"
        for key, value in vars(module).items()
        if callable(value) and key != "_"
    ]


def _watch(child: int, pipe: int, seconds: float, megabytes: int) -> Report:
    """The child's report, or why there is none.

    A cell is charged for the time that it computes or sleeps, and not for the time that it waits
    for a processor. So a busy machine gives the same marks.
    """
    process, asleep, received = psutil.Process(child), 0.0, b""
    most_memory = psutil.Process().memory_info().rss + megabytes * 2**20
    too_big = f"used more than {megabytes} MB of memory"
    reason = None
    while reason is None:
        if select.select([pipe], [], [], GLANCE)[0]:
            received += (more := os.read(pipe, 2**16))
            if received.endswith(b"\n"):
                return dict(json.loads(received))
            if more:
                continue
            time.sleep(GLANCE)
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            is_full = os.waitstatus_to_exitcode(status) == -signal.SIGUSR1
            return {"stopped": too_big if is_full else "ended the kernel"}
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED):
                asleep += GLANCE
            if _processor_seconds(process) + asleep > seconds:
                reason = f"ran for more than {seconds:g} seconds"
            elif process.memory_info().rss > most_memory:
                reason = too_big
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    return {"stopped": reason}


def _processor_seconds(process: psutil.Process) -> float:
    spent = process.cpu_times()
    return float(spent.user + spent.system + spent.children_user + spent.children_system)


def _run_cells(job: dict[str, Any], reports: int) -> None:
    session, stopped = Session(), 0
    for number, (kind, source) in enumerate(job["cells"], start=1):
        if kind == "scratch" and stopped >= MOST_SCRATCH_CELLS_STOPPED:
            _send(reports, {"stopped": "was skipped, after so many others were stopped"})
            continue
        (reading, writing), (waiting, releasing) = os.pipe(), os.pipe()
        child = os.fork()
        if child == 0:
            me = os.getpid()
            report = session.run(kind, source, f"<cell {number}>")
            if os.getpid() != me:  # The cell itself forked.
                os._exit(0)
            _send(writing, report)
            os.read(waiting, 1)  # Reports stay in order, and a child that is stopped stays so.
        else:
            os.close(writing)
            seconds = job["check_seconds" if kind in ("given", "check") else "answer_seconds"]
            report = _watch(child, reading, seconds, job["megabytes"])
            _send(reports, report)
            if "stopped" not in report:
                os.write(releasing, b".")
                return
            stopped += kind == "scratch"
        for end in (reading, waiting, releasing, *([writing] if child == 0 else [])):
            os.close(end)


def _send(pipe: int, report: Report) -> None:
    with open(pipe, "w", encoding="ascii", closefd=False) as file:
        print(json.dumps(report), file=file)


def main() -> None:
    job = json.loads(sys.stdin.readline())
    if os.fork():  # This process stays, to end all the others when the grader hangs up or dies.
        os.close(1)
        sys.stdin.read()
        os.killpg(0, signal.SIGKILL)
    reports, nowhere = os.dup(1), os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    sys.path.append(os.getcwd())
    os.environ["NBGRADER_EXECUTION"] = job["mode"]
    warnings.simplefilter("ignore")
    for limit, most in (
        (resource.RLIMIT_AS, 4 * job["megabytes"] * 2**20),  # For a sudden, huge request.
        (resource.RLIMIT_FSIZE, MOST_FILE_BYTES),
        (resource.RLIMIT_CORE, 0),
    ):
        with contextlib.suppress(ValueError):  # macOS does not limit address space.
            resource.setrlimit(limit, (most, most))
    try:
        _run_cells(job, reports)
    except Exception as error:
        _send(reports, {"broken": f"{type(error).__name__}: {error}"})
    os._exit(0)


if __name__ == "__main__":
    main()
