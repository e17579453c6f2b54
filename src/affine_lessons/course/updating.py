"""Bring a learner's folder up to date. No step of it can lose a file, even if it is cut short."""

from __future__ import annotations

import json
from pathlib import Path

from affine_lessons.course.editions import Carried, as_bytes, carry_over, stamped
from affine_lessons.course.files import keep_copy, write_whole
from affine_lessons.course.status import read_notebook, reading
from affine_lessons.course.workspace import trust


def update(copy: Path, lesson: Path) -> str:
    """Replace `copy` by the new edition with its answers. Returns an account for the learner."""
    content = copy.read_bytes()
    new = json.loads(stamped(lesson))
    with reading(copy):
        carried = carry_over(read_notebook(copy), new, lesson.name)
    kept = keep_copy(copy, content)
    # Only now that the old is safe. A link stays a link.
    write_whole(copy.resolve(), as_bytes(carried.notebook), like=copy)
    trust([copy])  # Its outputs are all ours: the learner's cells came without theirs.
    return "\n  ".join([f"{copy.name}: updated; your old copy is {kept.name}", *_account(carried)])


def _account(carried: Carried) -> list[str]:
    lines = [f"answers carried over: {', '.join(carried.answers)}"] if carried.answers else []
    if carried.gone:
        lines += [f"at the end, as the exercise has gone: {', '.join(carried.gone)}"]
    elif carried.left_over:
        lines += ["at the end: cells of your own that stood beside no answer"]
    if carried.changed:
        lines += [f"only in the old copy: your changes to {carried.changed} of the lesson's cells"]
    return lines
