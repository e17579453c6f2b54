"""One side's process, kept within its limits from outside, where its code has no say."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import psutil

from affine_lessons.classroom import isolation
from affine_lessons.classroom.runner import MOST_FILE_BYTES, MOST_TASKS
from affine_lessons.expr import Error

GLANCE = 0.1  # Seconds between two looks at a process that is at work.
CLOCK_FACTOR = 10  # How much longer than its limit a cell may take by the clock.
START_SECONDS = 60
LONGEST_REPLY = 2**20  # Bytes.
TOO_MUCH_DISK = f"wrote more than {MOST_FILE_BYTES // 2**20} MB"


class Stopped(Exception):
    """The process passed a limit or died. The argument ends a sentence about the cell."""


class Process:
    """After a stop it starts afresh and runs its `history` again, as if that cell had never run."""

    def __init__(
        self, command: Callable[[Path], list[str]], files: Path | None, mode: str, megabytes: int
    ) -> None:
        self.command, self.files, self.mode, self.megabytes = command, files, mode, megabytes
        self.history: list[object] = []
        self.family: list[psutil.Process] = []
        self.cleanup = contextlib.ExitStack()
        self.slowness, self.spent, self.is_cancelled = 1, 0.0, False

    def allow(self, seconds: float) -> None:
        """Be ready for a cell that may take this long."""
        while not self.family:
            self._start()
            for request in list(self.history):
                try:
                    self.allow(START_SECONDS)
                    self.ask(request)
                except Stopped:
                    self.history.remove(request)
                    break
        self.seconds, self.asleep, self.began = seconds, 0.0, time.monotonic()
        self.before, self.charged = self._measure()[0], 0.0

    def ask(self, request: object, beside: Process | None = None) -> dict[str, Any]:
        """The reply. Meanwhile the process `beside` this one is watched too."""
        reply = self.pipes.submit(self._exchange, json.dumps(request).encode() + b"\n")
        while not wait([reply], GLANCE).done:
            self.look(is_awaited=True)
            if beside:
                beside.look()
        try:
            return {**json.loads(reply.result())}
        except (OSError, ValueError, TypeError, RecursionError):
            raise self.stop("ended the kernel") from None

    def look(self, is_awaited: bool = False) -> None:
        """A cell is charged for computing and sleeping, and not for waiting for a processor.

        So a busy machine gives the same marks. Only Linux tells sleep apart; hence the clock.
        """
        if self.is_cancelled:
            raise Error("grading was stopped")
        with contextlib.suppress(psutil.Error):
            self.family[1:] = self.family[0].children(recursive=True)
        used, memory, tasks, is_busy = self._measure()
        self.asleep += GLANCE * (is_awaited and not is_busy)
        charged = (used - self.before + self.asleep) / self.slowness
        self.spent, self.charged = self.spent + charged - self.charged, charged
        clock = (time.monotonic() - self.began) / CLOCK_FACTOR * is_awaited
        if max(charged, clock / self.slowness) > self.seconds:
            raise self.stop(f"ran for more than {self.seconds:g} seconds")
        if tasks > self.at_start[2] + MOST_TASKS:
            raise self.stop(f"started more than {MOST_TASKS} processes or threads")
        if memory > self.at_start[1] + self.megabytes * 2**20:
            raise self.stop(f"used more than {self.megabytes} MB of memory")
        if _size(self.work) > self.given_bytes + MOST_FILE_BYTES:
            raise self.stop(TOO_MUCH_DISK)

    def stop(self, reason: str = "") -> Stopped:
        if self.family and hasattr(os, "killpg"):
            with contextlib.suppress(OSError):
                os.killpg(self.family[0].pid, signal.SIGKILL)
        for each in self.family:
            with contextlib.suppress(psutil.Error):
                each.kill()
        self.family = []
        with contextlib.suppress(OSError):  # What was still to be written has no reader.
            self.cleanup.close()
        return Stopped(reason)

    def _start(self) -> None:
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.work = Path(self.cleanup.enter_context(folder))
        (files := self.work / "files").mkdir()
        if self.files and self.files.is_dir():
            skipped = shutil.ignore_patterns("*.ipynb")
            shutil.copytree(self.files, files, symlinks=True, ignore=skipped, dirs_exist_ok=True)
        started = subprocess.Popen(
            self.command(self.work),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=files,
            env=isolation.environment(self.work),
            start_new_session=True,
        )
        self.popen: Any = self.cleanup.enter_context(started)
        self.pipes = self.cleanup.enter_context(ThreadPoolExecutor(1))
        self.family, self.given_bytes = [psutil.Process(started.pid)], _size(self.work)
        self.at_start = (0.0, 2**63, 2**63, False)
        try:
            self.allow(START_SECONDS)
            self.ask(["start", self.mode, self.megabytes])
            self.look()
        except Stopped:
            raise Error("the process for the notebook did not start") from None
        self.at_start = self._measure()

    def _exchange(self, line: bytes) -> bytes:
        self.popen.stdin.write(line)
        self.popen.stdin.flush()
        return bytes(self.popen.stdout.readline(LONGEST_REPLY))

    def _measure(self) -> tuple[float, int, int, bool]:
        """Processor seconds, bytes of memory, threads, and whether any of them is running."""
        used, memory, tasks, is_busy = 0.0, 0, 0, False
        for each in self.family:
            with contextlib.suppress(psutil.Error), each.oneshot():
                used += sum(each.cpu_times()[:4])
                memory += each.memory_info().rss
                tasks += each.num_threads()
                is_busy |= each.status() not in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)
        return used, memory, tasks, is_busy


def _size(folder: Path) -> int:
    with contextlib.suppress(OSError):
        return sum(max(path.lstat().st_size, 4096) for path in folder.rglob("*"))
    return 0
