"""The process of one side, the judge's or the student's. It answers each line of JSON with one."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import shutil
import sys
import threading
import warnings
from pathlib import Path
from typing import Any

from affine_lessons.course.sides import Judge, Student

MOST_FILE_BYTES = 50 * 2**20
MOST_TASKS = 32  # The processes and threads that a notebook may add.


class Runner:
    def __init__(self, side: Judge | Student) -> None:
        self.side = side

    def start(self, mode: str, megabytes: int) -> dict[str, Any]:
        if files := os.environ.pop("FILES", None):
            shutil.copytree(files, ".", symlinks=True, dirs_exist_ok=True)
        sys.path.append(os.getcwd())
        sys.modules["affine_lessons.problem_sets"] = None  # type: ignore[assignment]
        os.environ["NBGRADER_EXECUTION"] = mode
        warnings.simplefilter("ignore")
        if sys.platform == "linux":
            _limit(megabytes)
        return {}

    def answer(self, line: str) -> str:
        verb, *arguments = json.loads(line)
        return json.dumps(getattr(self if verb == "start" else self.side, verb)(*arguments))


def _limit(megabytes: int) -> None:
    """For what is too sudden for the grader, which looks only now and then."""
    import resource

    tasks = int(Path("/proc/loadavg").read_text().split()[3].split("/")[1])
    for limit, most in (
        (resource.RLIMIT_AS, 4 * max(megabytes, 250) * 2**20),
        (resource.RLIMIT_NPROC, tasks + 8 * MOST_TASKS),  # It may count the grader's as well.
        (resource.RLIMIT_FSIZE, MOST_FILE_BYTES),
        (resource.RLIMIT_CORE, 0),
    ):
        with contextlib.suppress(ValueError):  # It is lower already.
            resource.setrlimit(limit, (most, most))


def main(side: str) -> None:
    incoming, outgoing, me = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w"), os.getpid()
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    lines = queue.SimpleQueue[str]()

    def listen() -> None:
        for line in incoming:
            lines.put(line)
        os._exit(0)  # The grader is gone. A cell may be in an endless loop.

    def exchange(line: str) -> str:
        if os.getpid() != me:  # A cell has forked.
            os._exit(0)
        print(line, file=outgoing, flush=True)
        return lines.get()

    def ask(request: str) -> Any:
        return json.loads(exchange(json.dumps({"asks": request})))

    threading.Thread(target=listen, daemon=True).start()
    runner, line = Runner(Judge(ask) if side == "judge" else Student()), lines.get()
    while True:
        line = exchange(runner.answer(line))


if __name__ == "__main__":
    main(sys.argv[1])
