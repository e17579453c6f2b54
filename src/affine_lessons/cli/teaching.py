"""The subcommands for problem sets. Each returns its exit status."""

from __future__ import annotations

import importlib.util
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from affine_lessons.expr import Error

SHORTEST_SECRET = 12  # Characters. A shorter seed gets a warning.


def declare(command: Callable[[str, str], ArgumentParser]) -> None:
    new = command("course", "write an nbgrader course with its own tasks and answers")
    new.add_argument("folder", metavar="DIR", type=Path)
    new.add_argument(
        "--seed", metavar="TEXT", help="a phrase to keep secret; without it, take up DIR/tasks"
    )
    command("sandbox", "set up an isolation for students' code, where bubblewrap does not work")

    saved = command("validate", "run a saved problem set as grading will, with its visible checks")
    saved.add_argument("notebook", metavar="NOTEBOOK", type=Path)

    marks = command("grade", "grade a set, and write its marks, feedback pages and class report")
    marks.add_argument("course", metavar="COURSE", type=Path)
    marks.add_argument("set", metavar="SET", help="such as ps1")
    marks.add_argument(
        "handins",
        metavar="HANDINS",
        type=Path,
        nargs="?",
        help="a folder, or a zip from Canvas or Moodle; default: what was handed in before",
    )
    marks.add_argument(
        "--jobs", type=int, metavar="N", default=0, help="default: one for each core"
    )
    marks.add_argument("--force", action="store_true", help="grade again what has not changed")
    marks.add_argument(
        "--regrade", action="store_true", help="take up the tasks as source/ has them now"
    )
    marks.add_argument(
        "--no-sandbox", action="store_true", help="without bubblewrap, run code with your rights"
    )
    marks.add_argument("--due", metavar="TIME", help="set the due date, such as '2027-02-01 17:00'")
    marks.add_argument(
        "--extend",
        nargs=2,
        metavar=("STUDENT", "DAYS"),
        action="append",
        default=[],
        help="give a student, by name or id, so many days past the due date",
    )
    marks.add_argument(
        "--times",
        metavar="FILE",
        type=Path,
        help="when work came in: Moodle's grading worksheet, or a CSV of student and time",
    )


def course(options: Namespace) -> int:
    _need_nbgrader()
    from affine_lessons.classroom import new_course

    if options.seed is None:
        sets = new_course.take_up_tasks(options.folder)
        print(f"Checked your tasks, and wrote the handouts of {', '.join(sets)} again.")
        return 0
    sets = new_course.create(options.folder, options.seed)
    print(f"Wrote {', '.join(sets)}, and checked that each task can be solved.")
    print(f"Hand out:     {options.folder / 'release'}\nKeep private: the rest, and the seed")
    if len(options.seed) < SHORTEST_SECRET:
        print("warning: whoever guesses so short a seed can draw your answers", file=sys.stderr)
    return 0


def sandbox(options: Namespace) -> int:
    from affine_lessons.classroom import isolation

    isolation.set_up()
    used = (
        "Pyodide, under Deno" if isolation.needs_deno() else "bubblewrap, or failing that, Pyodide"
    )
    print(f"Ready. Students' code will run in {used}.")
    return 0


def validate(options: Namespace) -> int:
    from affine_lessons.classroom import validate as validating

    lines, is_ready = validating.validate(options.notebook)
    print("\n".join(lines))
    return 0 if is_ready else 1


def grade(options: Namespace) -> int:
    _need_nbgrader()
    from affine_lessons.classroom import grade as grading
    from affine_lessons.classroom import lateness, results
    from affine_lessons.cli import times

    if options.jobs < 0:
        raise Error(f"--jobs cannot be {options.jobs}")
    dates = lateness.Dates(
        due=times.moment(options.due, "--due") if options.due else None,
        extensions={student: times.days(count) for student, count in options.extend},
        times=times.read(options.times) if options.times else {},
    )
    request = grading.Request(options.handins, options.jobs, options.force, options.regrade, dates)
    request.no_sandbox = options.no_sandbox
    try:
        rows = grading.grade(options.course, options.set, request)
    except KeyboardInterrupt:
        print("Stopped. Run the same command to go on from here.", file=sys.stderr)
        raise
    scored = [row for row in rows if row.score is not None]
    print(f"{len(scored)} of {len(rows)} students have a score.")
    for row in rows:
        if row.score is None:
            print(grading.without_control_codes(f"  {row.student}: {row.state}"))
    remarks = {
        "guessed": "Needed a guess, which the status column names",
        "left out an older": "Already had a newer hand-in, which stands",
        "off for lateness": "Lost points for lateness",
        lateness.UNTIMED: "Taken to be on time, since nothing says when they came (see --times)",
        results.WAITING: "Written answers to mark in nbgrader's formgrader before you upload",
        results.CHANGED: "Changed an answer after you marked it",
    }
    for words, remark in remarks.items():
        if count := sum(words in row.status for row in rows):
            print(f"{remark}: {count}")
    if any(row.receipt.origin.is_anonymous for row in rows):
        print("Canvas imports no marks of anonymous students. Grade a download with their names.")
    out = options.course / "grades"
    print(f"Marks:    {out / options.set}.csv\nTotals:   {out / 'totals.csv'}")
    print(f"Report:   {out / options.set}.html\nFeedback: {options.course / 'feedback'}")
    for lms in sorted({row.receipt.origin.lms for row in rows} - {""}):
        stem = out / f"{options.set}-{lms.lower()}"
        print(f"{lms}:   {stem}.csv and {stem}-feedback.zip")
    if unpaged := sum(results.NO_PAGE in row.status for row in rows):
        raise Error(f"{unpaged} feedback page(s) could not be written; the status column says why")
    return 0 if scored else 1


def _need_nbgrader() -> None:
    if importlib.util.find_spec("nbgrader") is None:
        raise Error('this needs nbgrader; install the package again, as "affine-lessons[course]"')
