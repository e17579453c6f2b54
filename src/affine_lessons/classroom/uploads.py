"""The marks and the feedback, in the forms that Canvas and Moodle take back."""

from __future__ import annotations

import io
import json
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from nbformat.v4 import new_code_cell, new_notebook, new_output

from affine_lessons.classroom.origin import CANVAS, MOODLE
from affine_lessons.classroom.sheet import Row, as_text, number, write_csv
from affine_lessons.classroom.submitted import write_whole


def write(out: Path, name: str, points: float, rows: list[Row]) -> None:
    """A student with no score has no line, since an empty one would erase what the LMS has."""
    for lms, table in ((CANVAS, _for_canvas), (MOODLE, _for_moodle)):
        own = [row for row in rows if row.receipt.origin.lms == lms]
        if own:
            scored = [row for row in own if row.score is not None]
            write_csv(out / f"{name}-{lms.lower()}.csv", table(name, number(points), scored))
            write_whole(out / f"{name}-{lms.lower()}-feedback.zip", _feedback(out, name, scored))


def _for_canvas(name: str, points: str, rows: list[Row]) -> list[list[str]]:
    """Canvas finds a student by ID, and wants `Section` last before the assignments."""
    lines = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", name]]
    lines.append(["Points Possible", "", "", "", "", points])
    for row in rows:
        if user := row.receipt.origin.canvas_user:
            lines.append([as_text(row.receipt.name), user, "", "", "", number(row.score)])
    return lines


def _for_moodle(name: str, points: str, rows: list[Row]) -> list[list[str]]:
    """Moodle leaves alone a grade that was changed there after the time in the last column."""
    now = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
    lines = [["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]]
    for row in rows:
        who = [f"Participant {row.receipt.origin.number}", as_text(row.receipt.name)]
        lines.append([*who, number(row.score), points, now])
    return lines


def _feedback(out: Path, name: str, rows: list[Row]) -> bytes:
    """Each LMS knows whose a file is by the prefix that it gave to the hand-in."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for row in filter(lambda row: row.page, rows):
            origin, page = row.receipt.origin, (out / row.page).read_text(encoding="utf-8")
            if origin.lms == CANVAS:
                archive.writestr(f"{origin.prefix}{name}.ipynb", _as_notebook(page))
            else:  # Moodle cuts the prefix at its underscores, so the name may have none.
                whose = f"{origin.name.replace('_', ' ')}_{origin.number}"
                archive.writestr(f"{whose}_assignsubmission_file_/{name}-feedback.html", page)
    return content.getvalue()


def _as_notebook(page: str) -> str:
    """Canvas gives feedback the name of the student's own file, so it has to open as a notebook."""
    body = page.partition("<body>")[2].rpartition("</body>")[0]
    cell = new_code_cell(outputs=[new_output("display_data", {"text/html": body})])
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps(new_notebook(cells=[cell], metadata={"kernelspec": kernel}))
