"""The marks of a class, and the spreadsheet of them."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import dataclass, field
from pathlib import Path

from affine_lessons.classroom.submitted import Receipt, write_whole

# What a spreadsheet would take for a formula, or would change: 007, 1e5, 3-4, or 16 digits.
_NOT_TEXT = re.compile(r"\s*[=+\-@].*|[\t\r].*|(?![1-9]\d{0,10}$)\d[\d.,:/eE-]*", re.DOTALL)


@dataclass
class Row:
    """One student's marks. A score of None is not a 0: the status says why there is none."""

    student: str
    receipt: Receipt
    state: str
    notes: list[str] = field(default_factory=list)
    score: float | None = None
    tasks: dict[str, float | None] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)  # The first in each task.
    comments: dict[str, str] = field(default_factory=dict)  # The marker's.
    page: str = ""

    @property
    def status(self) -> str:
        unread = self.receipt.unread and f"left out {self.receipt.unread}"
        parts = [self.state, unread, *self.receipt.notes, *self.notes]
        return "; ".join(dict.fromkeys(filter(None, parts)))


def as_text(text: str) -> str:
    return f"'{text}" if _NOT_TEXT.fullmatch(text) else text


def number(score: float | None) -> str:
    return "" if score is None else f"{round(score, 2):g}"


def write(path: Path, rows: list[Row], tasks: list[str]) -> None:
    lines = [["student", "score", "status", *tasks, "id", "files", "comments"]]
    for row in rows:
        # Namesakes are told apart as the gradebook tells them apart.
        is_shared = sum(other.receipt.name == row.receipt.name for other in rows) > 1
        name = row.student if is_shared else row.receipt.name
        marks = [number(row.tasks.get(task)) for task in tasks]
        comments = "\n".join(f"{task}: {comment}" for task, comment in row.comments.items())
        rest = map(as_text, [row.receipt.number, "; ".join(row.receipt.files), comments])
        lines.append([as_text(name), number(row.score), row.status, *marks, *rest])
    write_csv(path, lines)


def write_csv(path: Path, lines: list[list[str]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    # Excel garbles accents unless the file begins with a byte-order mark.
    encoding = "ascii" if text.getvalue().isascii() else "utf-8-sig"
    write_whole(path, text.getvalue().encode(encoding))
