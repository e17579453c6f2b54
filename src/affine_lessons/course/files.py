"""Write a learner's files so that nothing of theirs is lost."""

from __future__ import annotations

import os
import shutil
from itertools import count
from pathlib import Path


def write_whole(path: Path, content: bytes, like: Path | None = None) -> None:
    """Write a file all at once or not at all, with the permissions of `like`."""
    draft = path.with_name(f".draft-{os.getpid()}")
    try:
        with draft.open("wb") as file:
            if like:
                shutil.copymode(like, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def keep_copy(path: Path, content: bytes) -> Path:
    """Save the old file under a free name, unless an attempt that failed has done so already."""
    for number in count(1):
        name = path.with_suffix(f".old{number if number > 1 else ''}{path.suffix}")
        if not os.path.lexists(name):
            write_whole(name, content, like=path)
        if name.is_file() and name.read_bytes() == content:
            break
    return name
