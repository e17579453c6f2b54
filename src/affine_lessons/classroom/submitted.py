"""Put hand-ins where nbgrader looks for them, each with a receipt. Nothing there is ever lost."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from affine_lessons.classroom import cells
from affine_lessons.classroom.handins import File, HandIn
from affine_lessons.classroom.rebuild import Printed, rebuild
from affine_lessons.ir.errors import Error

OURS = ".handin"  # In a student's folder: the receipt, and the notebooks that were replaced.
LONGEST_NAME = 60
_MOST_DIGITS = 18  # Of an upload's number. `int` refuses thousands.


@dataclass
class Receipt:
    """What one student handed in. With a `problem`, none of it can be graded."""

    name: str
    number: str = ""
    files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problem: str = ""


def receipt_in(folder: Path, student: str) -> Receipt:
    """A folder that was filled by hand has none."""
    path = folder / OURS / "receipt.json"
    try:
        return Receipt(**json.loads(path.read_bytes())) if path.exists() else Receipt(student)
    except (ValueError, TypeError):
        raise Error(f"{path} is damaged; delete it, and run this again") from None


def file_all(
    hand_ins: list[HandIn], handout: list[Printed], notebook_of: Callable[[str], Path]
) -> set[str]:
    """Returns the students' names in the gradebook."""
    namesakes = Counter(_safe(hand_in.name).casefold() for hand_in in hand_ins)
    filed: dict[str, str] = {}
    for hand_in in hand_ins:
        student = _safe(hand_in.name)
        tag = hand_in.number or _digest(hand_in.name.encode())
        earlier = receipt_in(notebook_of(student).parent, hand_in.name)
        is_anothers = earlier.number and hand_in.number not in ("", earlier.number)
        is_shared = namesakes[student.casefold()] > 1 or student.casefold() in filed
        was_tagged = notebook_of(f"{student}_{tag}").parents[1].exists()
        is_theirs = hand_in.number and earlier.number == hand_in.number
        if (is_shared or is_anothers or was_tagged) and not is_theirs:
            student = f"{student}_{tag}"
        filed[student.casefold()] = student
        _file(hand_in, handout, notebook_of(student))
    return set(filed.values())


def _file(hand_in: HandIn, handout: list[Printed], notebook: Path) -> None:
    receipt = Receipt(hand_in.name, hand_in.number, [str(file.path) for file in hand_in.files])
    usable, refused = [], []
    for file in hand_in.files:
        if file.path.name == "timestamp.txt":  # nbgrader's own, from which it counts lateness.
            continue
        try:
            if file.problem:
                raise Error(file.problem)
            answers = rebuild(handout, cells.read(file.content)).metadata.affine_lessons.answers
            usable.append(((answers > 0, _version(file), file.when), file))
        except Error as error:
            refused.append(f"{file.path.name}: {error.message}")
    chosen = max(usable, key=lambda each: each[0])[1] if usable else None
    receipt.notes = list(hand_in.notes)
    if chosen is None:
        receipt.problem = "; ".join(refused) or "there is no notebook"
    else:
        if len({file.content for _, file in usable}) > 1:
            receipt.notes.append(f"of {len(usable)} notebooks, took the latest: {chosen.path.name}")
        receipt.notes += [f"left out {reason}" for reason in refused]
    ours = notebook.parent / OURS
    ours.mkdir(parents=True, exist_ok=True)
    is_new = not (chosen and notebook.exists() and notebook.read_bytes() == chosen.content)
    if is_new and notebook.exists():
        notebook.replace(ours / f"earlier-{_digest(notebook.read_bytes())}.ipynb")
    if is_new and chosen:
        write_whole(notebook, chosen.content, drafts=ours)
    write_whole(ours / "receipt.json", json.dumps(asdict(receipt), indent=1).encode())


def _version(file: File) -> tuple[int, ...]:
    """Canvas's number for an upload. All files of a download bear one time, so this comes first."""
    upload = re.search(r"_\d+_(\d+)_", file.path.name)
    return (int(upload[1][:_MOST_DIGITS]),) if upload else ()


def write_whole(path: Path, content: bytes, drafts: Path | None = None) -> None:
    """Whole or not at all, since a run may be stopped at any moment."""
    path.parent.mkdir(exist_ok=True)
    partial = (drafts or path.parent) / f".{path.name}.partial"
    partial.write_bytes(content)
    partial.replace(path)


def _safe(name: str) -> str:
    """nbgrader puts a student's name into paths and glob patterns as it is."""
    return re.sub(r"[^\w .,'@-]", "_", name)[:LONGEST_NAME].strip(" .") or "unnamed"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]
