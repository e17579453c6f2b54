"""The times that a teacher gives to `grade`. They are read as local, and returned in UTC."""

from __future__ import annotations

import contextlib
import csv
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from affine_lessons.expr import Error

# Who, and when: in a teacher's own sheet, and in Moodle's grading worksheet.
_COLUMNS = [("student", "time"), ("identifier", "last modified (submission)")]
_MOODLES = ("%A, %d %B %Y, %I:%M %p", "%A, %B %d, %Y, %I:%M %p", "%A, %d %B %Y, %H:%M")


def days(text: str) -> timedelta:
    if not re.fullmatch(r"\d{1,4}(\.\d+)?", text):
        raise Error(f"--extend: '{text}' is not a number of days, such as 2 or 0.5")
    return timedelta(days=float(text))


def moment(text: str, place: str) -> datetime:
    """A day alone means its end. 01/02/2027 is refused, since it has two readings."""
    for form in _MOODLES:
        with contextlib.suppress(ValueError):
            text = str(datetime.strptime(text, form))
    try:
        local = datetime.fromisoformat(text if ":" in text else f"{text} 23:59:59")
        return local.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        raise Error(f"{place}: write '{text}' as a time such as 2027-02-01 17:00") from None


def read(path: Path) -> dict[str, datetime]:
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    delimiter = max(",;\t", key="".join(lines[:1]).count)
    rows = csv.DictReader(lines, delimiter=delimiter, restval="", skipinitialspace=True)
    rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
    who, when = next((pair for pair in _COLUMNS if {*pair} <= {*rows.fieldnames}), ("", ""))
    if not who:
        raise Error(f"{path}: the first line must name `student` and `time`, or Moodle's columns")
    times = {}
    for row in rows:
        if text := row[when].strip(" -"):
            student = row[who].strip().removeprefix("Participant ")
            times[student] = moment(text, f"{path}, line {rows.line_num}")
    return times
