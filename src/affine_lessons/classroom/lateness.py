"""Due dates, extensions and late penalties, kept in nbgrader's own fields of the gradebook.

The date on a downloaded file is when it was downloaded or copied, so it never makes work late.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.utils import parse_utc
from traitlets import Float

from affine_lessons.classroom.origin import CANVAS, LATE_FOLDER, LATE_IN_CANVAS
from affine_lessons.classroom.submitted import TIMESTAMP, Receipt, write_whole
from affine_lessons.expr import Error

DAY = 24 * 60 * 60
UNTIMED = "taken to be on time, since nothing says when it came in"


class LatePenalty(LateSubmissionPlugin):  # type: ignore[misc]
    percent_a_day = Float(0, min=0, help="Of the score, for each day begun.").tag(config=True)

    def late_submission_penalty(self, student_id: str, score: float, seconds: float) -> float:
        daily = score * self.percent_a_day / 100 * math.ceil(seconds / DAY)
        return super().late_submission_penalty(student_id, score, seconds) or round(daily, 2)


@dataclass
class Dates:
    """What the teacher has just told us. Times are in UTC, as nbgrader's are."""

    due: datetime | None = None
    extensions: dict[str, timedelta] = field(default_factory=dict)
    times: dict[str, datetime] = field(default_factory=dict)

    def record(self, problem_set: Any, find: Callable[[str], str]) -> None:
        """`find` gives the gradebook's name for a student who has handed the set in, or none."""
        unknown = [name for name in self.extensions if not find(name)]
        # Moodle's worksheet also lists, by number, those who handed nothing in.
        unknown += [name for name in self.times if not (find(name) or name.isdigit())]
        if unknown:
            raise Error(f"'{unknown[0]}' is not the name or id of just one who handed this set in")
        with problem_set.gradebook() as gradebook:
            assignment = gradebook.find_assignment(problem_set.name)
            assignment.duedate = self.due or assignment.duedate
            if (self.extensions or self.times) and not assignment.duedate:
                raise Error(f"{problem_set.name} has no due date; give one with --due")
            for name, days in self.extensions.items():
                gradebook.update_or_create_student(find(name))
                gradebook.update_or_create_submission(problem_set.name, find(name)).extension = days
            gradebook.db.commit()
        for name in filter(find, self.times):
            stamp = problem_set.folder("submitted", find(name)) / TIMESTAMP
            write_whole(stamp, f"{self.times[name]} UTC".encode())


def time_in(folder: Path) -> datetime | None:
    try:
        text = (folder / TIMESTAMP).read_text(encoding="utf-8").strip()
        return parse_utc(text) if text else None
    except FileNotFoundError:
        return None
    except (ValueError, OverflowError):
        raise Error(f"its {TIMESTAMP} holds no time such as 2027-02-01 17:00:00 UTC") from None


def settle(work: Any, receipt: Receipt, folder: Path, policy: Any) -> str:
    """Work the penalty out afresh, since a mark or a date may have changed. Returns a remark."""
    if (folder / TIMESTAMP).exists():
        work.timestamp = time_in(folder)
    is_flagged = bool({LATE_IN_CANVAS, LATE_FOLDER} & {*receipt.notes})
    if not (work.assignment.duedate or is_flagged):
        return ""
    seconds, remark = _lateness(work, receipt, is_flagged)
    for notebook in work.notebooks:
        asked = seconds and policy.late_submission_penalty(work.student.id, notebook.score, seconds)
        notebook.late_submission_penalty = min(max(asked or 0, 0), notebook.score) or None
    return remark


def _lateness(work: Any, receipt: Receipt, is_flagged: bool) -> tuple[float, str]:
    if work.timestamp and work.assignment.duedate:
        days = math.ceil(work.total_seconds_late / DAY)
        return work.total_seconds_late, f"{days} day{'s' * (days > 1)} late" if days else ""
    if is_flagged:
        return (0, "excused by an extension") if work.extension else (DAY, "counted as one day")
    due = work.duedate.replace(tzinfo=UTC).astimezone().timetuple()[:6]
    is_on_time = receipt.origin.lms == CANVAS or () < tuple(receipt.when) <= due
    return 0, "" if is_on_time else UNTIMED
