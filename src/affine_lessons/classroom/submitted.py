"""Put hand-ins where nbgrader looks for them, each with a receipt. Nothing there is ever lost."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PurePosixPath

from affine_lessons.classroom import cells
from affine_lessons.classroom.handins import File, has_notebook
from affine_lessons.classroom.origin import LATE_FOLDER, Origin, origin_of
from affine_lessons.classroom.rebuild import ANOTHER_SET, Printed, rebuild
from affine_lessons.expr import Error

OURS = ".handin"  # In a student's folder: the receipt, and the files that do not count.
TIMESTAMP = "timestamp.txt"  # nbgrader's record of when the work came in.


@dataclass
class Receipt:
    """What one student handed in. With a `problem`, none of it can be graded."""

    name: str
    number: str = ""
    files: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problem: str = ""
    unread: str = ""  # What is wrong with a file of another download, which was left out.
    prefix: str = ""  # Of their last file from an LMS, which is where marks and feedback go.
    lms: str = ""  # Where this hand-in came from.
    when: list[int] = field(default_factory=list)  # The date on the file.
    withdrawn: dict[str, str] = field(default_factory=dict)  # Marks of answers that have changed.

    @property
    def origin(self) -> Origin:
        return origin_of(self.prefix)

    def save(self, folder: Path) -> None:
        write_whole(folder / OURS / "receipt.json", json.dumps(asdict(self), indent=1).encode())


def receipt_in(folder: Path, student: str) -> Receipt:
    """A folder that was filled by hand has none."""
    path = folder / OURS / "receipt.json"
    try:
        receipt = Receipt(**json.loads(path.read_bytes())) if path.exists() else Receipt(student)
    except (ValueError, TypeError):
        raise Error(f"{path} is damaged; delete it, and run this again") from None
    if not receipt.prefix:  # The first format of receipt has only the files' names.
        origins = [origin_of(part) for file in receipt.files for part in PurePosixPath(file).parts]
        own = [o for o in origins if o.lms and (o.number == receipt.number or o.is_anonymous)]
        receipt.prefix = max(own, key=lambda origin: origin.upload, default=Origin()).prefix
    return receipt


@dataclass
class HandIn:
    """One student's files in a download, and the notebook among them that counts."""

    files: list[File]
    chosen: File | None
    receipt: Receipt

    @property
    def is_of_another_set(self) -> bool:
        return ANOTHER_SET in self.receipt.problem


def choose(files: list[File], handout: list[Printed]) -> HandIn:
    usable, refused = [], []
    for file in files:
        if file.path.name == TIMESTAMP:
            continue
        try:
            if file.problem:
                raise Error(file.problem)
            answers = rebuild(handout, cells.read(file.content)).metadata.affine_lessons.answers
            usable.append(((answers > 0, _version(file)), file))
        except Error as error:
            refused.append(f"{file.path.name}: {error.message}")
    chosen = max(usable, key=lambda each: each[0])[1] if usable else None
    last = chosen or max(files, key=_version)
    origin = last.origin
    receipt = Receipt(origin.name, origin.number, [str(file.path) for file in files])
    receipt.prefix, receipt.lms, receipt.when = origin.prefix, origin.lms, list(last.when)
    receipt.notes = [origin.note] if origin.note else []
    if chosen is None:
        receipt.problem = "; ".join(refused) or "there is no notebook"
    else:
        if len({file.content for _, file in usable}) > 1:
            receipt.notes.append(f"of {len(usable)} notebooks, took the latest: {chosen.path.name}")
        receipt.notes += [f"left out {reason}" for reason in refused]
    return HandIn(files, chosen, receipt)


def require_this_set(hand_ins: list[HandIn], source: Path, name: str) -> None:
    """One student may send the wrong notebook. When most have, it is the wrong download."""
    others = sum(each.is_of_another_set for each in hand_ins)
    if 2 * others > len(hand_ins):
        why = f"{others} of its {len(hand_ins)} hand-ins hold none of the tasks of {name}"
        raise Error(f"{source} is not a download of {name}: {why}. Nothing was changed")
    if not any(each.chosen or has_notebook(each.files) for each in hand_ins):
        raise Error(f"{source} holds no notebook. Nothing was changed")


def put(hand_in: HandIn, notebook: Path) -> str:
    """File a hand-in. If what is there already stands, say why.

    The newest notebook that can be read stands. A file that is none displaces no notebook.
    """
    folder, chosen = notebook.parent, hand_in.chosen
    old, new = receipt_in(folder, hand_in.receipt.name), hand_in.receipt
    standing = notebook.read_bytes() if notebook.exists() else None
    content = (chosen or hand_in.files[0]).content
    copy = _kept(folder, content).with_suffix(".ipynb" if chosen else ".unread")
    if standing and not chosen:
        write_whole(copy, content)
        replace(old, unread=new.problem).save(folder)
        return ""
    is_same = standing == content if chosen else old.problem == new.problem
    if (standing or not chosen) and _is_older(new, old, copy.exists() and not is_same):
        return "" if is_same else "left out an older hand-in that this download holds"
    if not is_same:
        if standing is not None:
            write_whole(_kept(folder, standing), standing)
        write_whole(notebook if chosen else copy, content, drafts=folder / OURS)
        if (folder / TIMESTAMP).exists():
            write_whole(folder / TIMESTAMP, b"")  # That was the time of another hand-in.
    if old.prefix and not new.prefix:  # Sent in some other way, its mark still goes to the LMS.
        new = replace(new, name=old.name, number=old.number, prefix=old.prefix)
    if new.lms or not is_same or not old.files:
        unread = (old.unread or old.problem) if chosen else ""
        replace(new, withdrawn=old.withdrawn, unread=unread).save(folder)
    for file in hand_in.files:
        if chosen and _is_time_of(chosen, file):
            write_whole(folder / TIMESTAMP, file.content)
    return ""


def _is_older(new: Receipt, old: Receipt, was_replaced: bool) -> bool:
    """Copying a folder gives its files new dates, so there a file that we know is the old one."""
    uploads = new.origin.upload, old.origin.upload
    if all(uploads) and uploads[0] != uploads[1]:
        return uploads[0] < uploads[1]
    if new.lms == old.lms and new.when and old.when and new.when != old.when:
        return new.when < old.when or (was_replaced and not new.lms)
    return was_replaced


def _is_time_of(notebook: File, file: File) -> bool:
    """A time counts only if the student cannot have put it there, by upload or in a zip."""
    is_students = file.origin.lms or ".zip/" in str(file.path).lower()
    return file.path == notebook.path.with_name(TIMESTAMP) and not is_students


def _version(file: File) -> tuple[object, ...]:
    """All files of a download from Canvas bear one date, so its own numbers come first."""
    return file.origin.upload, file.origin.note == LATE_FOLDER, file.when


def _kept(folder: Path, content: bytes) -> Path:
    return folder / OURS / f"earlier-{digest(content)}.ipynb"


def write_whole(path: Path, content: bytes, drafts: Path | None = None) -> None:
    """Whole or not at all, since a run may be stopped at any moment."""
    partial = (drafts or path.parent) / f".{path.name}.partial"
    partial.parent.mkdir(parents=True, exist_ok=True)
    partial.write_bytes(content)
    partial.replace(path)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:8]
