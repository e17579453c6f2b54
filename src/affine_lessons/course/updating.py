"""Bring a learner's folder up to date. No step of it can lose a file, even if it is cut short."""

from __future__ import annotations

import json
import os
import shutil
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from affine_lessons.course.editions import Carried, as_bytes, carry_over, stamped
from affine_lessons.course.status import read_notebook, reading
from affine_lessons.course.workspace import trust, write_if_new


def update(copy: Path, lesson: Path) -> str:
    """Replace `copy` by the new edition with its answers. Returns an account for the learner."""
    content = copy.read_bytes()
    new = json.loads(stamped(lesson))
    with reading(copy):
        carried = carry_over(read_notebook(copy), new, lesson.name)
    target = copy.resolve()  # A link stays a link.
    with TemporaryDirectory(prefix=".updating-", dir=target.parent) as scratch:
        draft = Path(scratch, "draft")
        write_if_new(draft, as_bytes(carried.notebook))
        shutil.copymode(target, draft)
        kept = _keep(copy, content)
        os.replace(draft, target)  # All at once or not at all, and only now that the old is safe.
    trust([copy])  # Its outputs are all ours: the learner's cells came without theirs.
    return "\n  ".join([f"{copy.name}: updated; your old copy is {kept.name}", *_account(carried)])


def _keep(copy: Path, content: bytes) -> Path:
    """Save the old file under a free name, unless an attempt that failed has done so already."""
    names = (copy.with_suffix(f".old{n if n > 1 else ''}.ipynb") for n in count(1))
    return next(
        name
        for name in names
        if write_if_new(name, content) or (name.is_file() and name.read_bytes() == content)
    )


def _account(carried: Carried) -> list[str]:
    lines = [f"answers carried over: {', '.join(carried.answers)}"] if carried.answers else []
    if carried.dropped:
        lines += [f"only in the old copy, as the exercise has gone: {', '.join(carried.dropped)}"]
    if carried.others:
        lines += [f"only in the old copy: {carried.others} other cell(s) that you wrote or changed"]
    return lines
