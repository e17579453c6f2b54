"""The subcommands for problem sets. Each returns its exit status."""

from __future__ import annotations

import importlib.util
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from affine_lessons.ir.errors import Error

SHORTEST_SECRET = 12  # Characters. A shorter seed gets a warning.


def declare(command: Callable[[str, str], ArgumentParser]) -> None:
    new = command("course", "write an nbgrader course with its own tasks and answers")
    new.add_argument("folder", metavar="DIR", type=Path)
    new.add_argument("--seed", metavar="TEXT", required=True, help="a phrase to keep secret")

    saved = command("validate", "run a saved problem set as grading will, with its visible checks")
    saved.add_argument("notebook", metavar="NOTEBOOK", type=Path)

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


def course(options: Namespace) -> int:
    _need_nbgrader()
    from affine_lessons.classroom import new_course

    sets = new_course.create(options.folder, options.seed)
    print(f"Wrote {', '.join(sets)}, and checked that each task can be solved.")
    print(f"Hand out:     {options.folder / 'release'}\nKeep private: the rest, and the seed")
    if len(options.seed) < SHORTEST_SECRET:
        print("warning: whoever guesses so short a seed can draw your answers", file=sys.stderr)
    return 0


def validate(options: Namespace) -> int:
    from affine_lessons.classroom import validate as validating

    lines, is_ready = validating.validate(options.notebook)
    print("\n".join(lines))
    return 0 if is_ready else 1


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
            print(f"  {row.student}: {grading.without_control_codes(row.state)}")
    if guessed := sum(any(note.startswith("guessed") for note in row.notes) for row in rows):
        print(f"{guessed} needed a guess; the status column says which.")
    if waiting := sum(row.state == grading.WAITING for row in rows):
        print(f"{waiting} written answers wait in nbgrader's formgrader. Then run this again.")
    out = options.course / "grades" / options.set
    print(f"Marks:    {out}.csv\nReport:   {out}.html\nFeedback: {options.course / 'feedback'}")
    if unpaged := sum(any(note.startswith(grading.NO_PAGE) for note in row.notes) for row in rows):
        raise Error(f"{unpaged} feedback page(s) could not be written; the status column says why")
    return 0 if scored else 1


def _need_nbgrader() -> None:
    if importlib.util.find_spec("nbgrader") is None:
        raise Error(
            'this needs nbgrader; in the checkout, run: python -m pip install -e ".[course]"'
        )
