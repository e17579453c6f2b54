"""Tell the editions of a lesson apart, and what a learner wrote from what the lesson gave.

An edition is a digest of what the cells say, so outputs do not count and nobody numbers it. Each
copy is stamped with its edition, and with a digest of each cell, to tell what the learner wrote.
"""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any

Notebook = dict[str, Any]
Cell = dict[str, Any]

DIGEST_LENGTH = 8  # Learners' copies hold digests, so this is fixed for good.
STAMP = "affine_lessons"  # The key in a notebook's metadata.
# What learners' copies do not say of the releases that they came from:
# - "cells": the first release stamped nothing, and these are what its stamps would have listed;
# - "retired lines": what it put in answer cells, and no longer runs;
# - "former lessons": file names that the course may no longer have;
# - "shared names": those that stood for different exercises in different lessons.
RELEASED = json.loads(Path(__file__).with_name("released.json").read_bytes())


def stamp_of(notebook: Notebook) -> dict[str, str]:
    """The stamp for a lesson as its author left it."""
    digests = [digest(text_of(cell)) for cell in notebook["cells"]]
    names = [cell.get("id", "") for cell in notebook["cells"]]
    listed = " ".join(f"{name}:{each}" for name, each in zip(names, digests, strict=True))
    return {"edition": digest(" ".join(digests)), "cells": listed}


def stamped(lesson: Path) -> Notebook:
    """A lesson, with a stamp that is up to date."""
    notebook: Notebook = json.loads(lesson.read_bytes())
    notebook["metadata"][STAMP] = stamp_of(notebook)
    return notebook


def as_bytes(notebook: Notebook) -> bytes:
    """Laid out as Jupyter does it. Half a character would keep it from opening, so becomes `?`."""
    text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode(errors="replace")


def edition(notebook: Notebook) -> str:
    """The edition that a copy was made from. Without a stamp, only its cells can tell."""
    return str((notebook.get("metadata", {}).get(STAMP) or stamp_of(notebook))["edition"])


def cells_as_given(name: str, notebook: Notebook) -> list[tuple[str, str]]:
    """The id and the digest of each cell, before the learner began."""
    stamp = notebook.get("metadata", {}).get(STAMP)
    listed = stamp["cells"] if stamp else RELEASED["cells"].get(name, "")
    return [entry.partition(":")[::2] for entry in listed.split()]


def text_of(cell: Cell) -> str:
    return "".join(cell["source"])  # One string, or a list of lines.


def digest(text: str) -> str:
    return hashlib.sha256(text.strip().encode(errors="replace")).hexdigest()[:DIGEST_LENGTH]
