"""The subcommands for problem sets. Each returns its exit status."""

from __future__ import annotations

import importlib.util
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from affine_lessons.ir.errors import Error


def declare(command: Callable[[str, str], ArgumentParser]) -> None:
    marks = command("grade", "grade a set, and write its marks, feedback pages and class report")
    marks.add_argument("course", metavar="COURSE", type=Path)
    marks.add_argument("set", metavar="SET", help="such as ps1")
    marks.add_argument(
        "handins", metavar="HANDINS", type=Path, help="a folder, or a zip from Canvas or Moodle"
    )
    marks.add_argument(
        "--jobs", type=int, metavar="N", default=0, help="default: one for each core"
    )
    marks.add_argument("--force", action="store_true", help="grade again what has not changed")


def grade(options: Namespace) -> int:
    _need_nbgrader()
    from affine_lessons.classroom import grade as grading

    if options.jobs < 0:
        raise Error(f"--jobs cannot be {options.jobs}")
    try:
        rows = grading.grade(
            options.course, options.set, options.handins, jobs=options.jobs, force=options.force
        )
    except KeyboardInterrupt:
        print("Stopped. Run the same command to go on from here.", file=sys.stderr)
        raise
    scored = [row for row in rows if row.score is not None]
    print(f"{len(scored)} of {len(rows)} students have a score.")
    for row in rows:
        if row.score is None:
            print(f"  {row.student}: {grading.printable(row.state)}")
    if guessed := sum(any(note.startswith("guessed") for note in row.notes) for row in rows):
        print(f"{guessed} needed a guess; the status column says which.")
    if waiting := sum(row.state == grading.WAITING for row in rows):
        print(f"{waiting} written answers wait in nbgrader's formgrader. Then run this again.")
    out = options.course / "grades" / options.set
    print(f"Marks:    {out}.csv\nReport:   {out}.html\nFeedback: {options.course / 'feedback'}")
    return 0 if scored else 1


def _need_nbgrader() -> None:
    if importlib.util.find_spec("nbgrader") is None:
        raise Error(
            'this needs nbgrader; in the checkout, run: python -m pip install -e ".[course]"'
        )
