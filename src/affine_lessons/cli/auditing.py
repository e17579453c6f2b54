"""The `audit` command. Each function is judged in another process, which can be stopped."""

from __future__ import annotations

import json
import multiprocessing
import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from multiprocessing.pool import Pool, ThreadPool
from queue import SimpleQueue
from typing import TypeVar

from affine_lessons import auditor
from affine_lessons.auditor import Audit, Case, Finding
from affine_lessons.cli import files
from affine_lessons.expr import Error, require_names
from affine_lessons.mlir import as_program
from affine_lessons.program import read_assumptions, value_names
from affine_lessons.progress import one_job, progress

T = TypeVar("T")
STAGES = 7  # Of a report. Each may take the whole time-out.


@one_job()
def audit(options: Namespace) -> int:
    if options.jobs < 1 or options.generate < 0:
        raise Error("--jobs and --generate need a number above 0")
    if options.generate and options.flags is None:
        raise Error("--generate needs --pass, to say which pass to hunt in")
    if not options.files and not options.generate:
        raise Error("name a file to audit, or give --generate N")
    terms = auditor.terms_for(options.flags, options.assume, options.timeout)
    cases, is_all_read = _cases(options, terms)
    findings = []
    with progress("audit", len(cases)) as tick:
        for case, answer in _in_workers(auditor.judge, cases, options.jobs, options.timeout):
            findings.append(answer or Finding(case, "cannot tell", "the time limit was reached"))
            if not options.json:
                _erase_progress()
                print(findings[-1], flush=True)
            tick()
    found, out = Audit(findings), sys.stderr if options.json else sys.stdout
    if options.json:
        print(json.dumps([finding.as_json() for finding in found], indent=1), flush=True)
    print(found.summary, file=out, flush=True)
    if options.report:
        work, refuted = partial(_report, options.report), [each.case for each in found.refuted]
        for case, told in _in_workers(work, refuted, options.jobs, STAGES * options.timeout):
            print(
                f"{case.file} @{case.function}: {told or 'no report in the time limit'}", file=out
            )
    if found.refuted or not is_all_read:
        return 1 if found.refuted else 2
    is_proved = all(finding.status in ("proved", "unchanged") for finding in found)
    return 3 if options.require_proof and not is_proved else 0


def _report(folder: str, case: Case) -> str:
    try:
        report = auditor.report(auditor.judge(case))
    except Error as error:
        return f"no report: {error.message}"
    how = "confirmed natively" if report.is_confirmed else "not confirmed natively"
    return f"{how}; see {report.write(folder) / 'report.md'}"


def _erase_progress() -> None:
    if sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _cases(options: Namespace, terms: Case) -> tuple[list[Case], bool]:
    """And whether every file could be read."""
    cases, is_all_read = auditor.generated_cases(options.generate, terms), True
    for path in options.files:
        try:
            cases += auditor.cases_in(files.read(path), terms)
        except (Error, OSError) as error:
            is_ours = isinstance(error, Error)
            print(error if is_ours else f"error: {path}: {error.args[1]}", file=sys.stderr)
            is_all_read = False
    for condition in read_assumptions(terms.assume):  # A name that is nowhere is a mistake.
        programs = map(as_program, {case.program for case in cases if case.program})
        require_names(condition, sorted({name for p in programs for name in value_names(p)}))
    return cases, is_all_read


def _in_workers(
    work: Callable[[Case], T], cases: Sequence[Case], jobs: int, seconds: float
) -> Iterator[tuple[Case, T | None]]:
    """Each case with its answer, in order. One that takes too long, or dies, has None."""
    idle: SimpleQueue[Pool | None] = SimpleQueue()
    started: list[Pool] = []

    def answer(case: Case) -> T | None:
        if (worker := idle.get()) is None:
            started.append(worker := multiprocessing.get_context("spawn").Pool(1))
            worker.apply(_get_ready)
        try:
            return worker.apply_async(work, [case]).get(seconds)
        except multiprocessing.TimeoutError:
            worker.terminate()
            worker = None
            return None
        finally:
            idle.put(worker)

    for _ in range(jobs):
        idle.put(None)
    try:
        with ThreadPool(jobs) as threads:
            yield from zip(cases, threads.imap(answer, cases), strict=True)
    finally:
        for each in started:
            each.terminate()


def _get_ready() -> None:
    """To call this, a worker imports the engine, so that is not counted against a function."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The command itself ends its workers.
