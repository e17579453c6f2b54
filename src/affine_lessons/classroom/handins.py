"""Find whose each file is, in a folder or in a bulk download from Canvas or Moodle.

A zip is read, never unpacked: no name inside it is ever used as a path.
"""

from __future__ import annotations

import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath

from affine_lessons.ir.errors import Error

MOST_BYTES = 500 * 10**6  # Of a zip, once unpacked.
MOST_FILES = 10_000
MOST_FILE_BYTES = 50 * 10**6

_CANVAS = re.compile(r"(?P<name>.+?)_(?P<late>(?i:late)_)?(?P<id>\d+)_(?:\d+_|text|link).*")
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*")
# What systems and editors leave beside a student's files, and what grading itself does.
_LITTER = re.compile(r"__MACOSX|\.DS_Store|Thumbs\.db|\.ipynb_checkpoints|\._.*|\.handin")


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    content: bytes = b""
    when: tuple[int, ...] = ()
    problem: str = ""


@dataclass
class HandIn:
    """All the files of one student. `number` is theirs in Canvas or Moodle."""

    name: str
    number: str = ""
    files: list[File] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def collect(path: Path, problem_set: str, other_sets: set[str]) -> list[HandIn]:
    if not path.exists():
        raise Error(f"there is no {path}")
    room = _Room(path.name)
    if path.is_dir():
        inside = [each for each in path.rglob("*") if each.is_symlink() or not each.is_dir()]
        files = [_on_disk(each, path) for each in sorted(inside)]
    elif path.suffix == ".ipynb":
        files = [_on_disk(path.resolve(), path.resolve().parent)]
    else:
        try:
            files = list(_in_zip(path, room))
        except zipfile.BadZipFile:
            raise Error(f"{path} is neither a folder nor a zip that can be read") from None
    files = [file for file in files if not _is_litter(file.path)]
    # Leave out other sets' files: nbgrader's own layout, STUDENT/SET/FILE, holds every set.
    files = [
        file for file in files if problem_set in file.path.name or not _is_of(other_sets, file.path)
    ]
    depth = _wrapping(files, problem_set)
    found: dict[tuple[str, str], HandIn] = {}
    for file in files:
        name, number, note = _owner(file.path.parts[depth:], problem_set)
        hand_in = found.setdefault((name, number), HandIn(name, number))
        hand_in.files += _opened(file, room)
        hand_in.notes += [note] if note and note not in hand_in.notes else []
    if not found:
        raise Error(f"{path} holds no file for {problem_set}")
    return list(found.values())


def _owner(parts: tuple[str, ...], problem_set: str) -> tuple[str, str, str]:
    """A student's name and number, and a note."""
    parts = tuple(unicodedata.normalize("NFC", part) for part in parts if part not in ("/", ".."))
    for part in parts:
        if moodle := _MOODLE.fullmatch(part):
            return moodle["name"], moodle["id"], ""
    if len(parts) > 1:
        return parts[0], "", ""
    if canvas := _CANVAS.fullmatch(parts[0] if parts else ""):
        return canvas["name"], canvas["id"], "late, says Canvas" if canvas["late"] else ""
    stem = re.sub(r"(\.ipynb)?(\.\w+)?$", "", parts[0] if parts else "", count=1)
    if name := _named(stem, problem_set):
        return name, "", ""
    return stem or "unnamed", "", "the file's name does not say whose it is"


def _named(stem: str, problem_set: str) -> str:
    """What is left of `ps1_ada (2)` without the set and the copy's number."""
    rest = re.sub(r" ?\(\d+\)$|-Copy\d+$| copy( \d+)?$", "", stem)
    named = re.escape(problem_set)
    rest = re.sub(rf"^{named}(-\d$|[-_ .]+|$)|[-_ .]+{named}(-\d)?$", "", rest, flags=re.IGNORECASE)
    return rest.strip()


def _wrapping(files: list[File], problem_set: str) -> int:
    """How many folders hold the whole class, as when a folder of hand-ins is zipped."""
    depth = 0
    while True:
        paths = [file.path.parts[depth:] for file in files if not file.problem]
        if len({parts[0] for parts in paths}) != 1 or min(map(len, paths)) < 2:
            return depth
        inner = {parts[1] for parts in paths if parts[2:] or parts[1].endswith((".ipynb", ".zip"))}
        owners = {_named(name.rpartition(".")[0] or name, problem_set) for name in inner} - {""}
        is_class = len(owners) > 1 or any(map(_CANVAS.fullmatch, inner))
        if _MOODLE.fullmatch(paths[0][0]) or not is_class:
            return depth
        depth += 1


def _on_disk(path: Path, top: Path) -> File:
    name = PurePosixPath(path.relative_to(top).as_posix().encode(errors="replace").decode())
    if path.is_symlink() or not path.is_file():  # A link might lead to the model answers.
        return File(name, problem="it is a link, not a file")
    try:
        if path.stat().st_size > MOST_FILE_BYTES:
            return _too_big(name)
        return File(
            name, path.read_bytes(), datetime.fromtimestamp(path.stat().st_mtime).timetuple()[:6]
        )
    except OSError as error:
        return File(name, problem=f"it cannot be read ({error.strerror})")


@dataclass
class _Room:
    """What is left of the limits, which zips inside the zip share."""

    name: str
    size: int = MOST_BYTES
    files: int = MOST_FILES

    def take(self, entries: list[zipfile.ZipInfo]) -> None:
        size, files = self.size - sum(e.file_size for e in entries), self.files - len(entries)
        if size < 0 or files < 0:
            limits = f"{MOST_BYTES // 10**6} MB or {MOST_FILES:,} files"
            raise Error(f"{self.name} is refused: it unpacks to more than {limits}")
        self.size, self.files = size, files


def _in_zip(source: Path | io.BytesIO, room: _Room) -> Iterator[File]:
    with zipfile.ZipFile(source) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        room.take(entries)
        for entry in entries:
            name = PurePosixPath(entry.filename.replace("\\", "/"))
            if name.is_absolute() or ".." in name.parts or not name.parts:
                yield File(name, problem="its path leads out of the zip")
            elif entry.file_size > MOST_FILE_BYTES:
                yield _too_big(name)
            else:
                try:
                    with archive.open(entry) as file:  # The stated size may be a lie.
                        content = file.read(entry.file_size)
                    yield File(name, content, entry.date_time)
                except Exception:  # Each kind of compression has errors of its own.
                    yield File(name, problem="it is damaged or locked with a password")


def _opened(file: File, room: _Room) -> list[File]:
    """The file; or what is in it, if a student zipped their work."""
    if file.problem or file.path.suffix.lower() != ".zip":
        return [file]
    try:
        inner = [f for f in _in_zip(io.BytesIO(file.content), room) if not _is_litter(f.path)]
    except (zipfile.BadZipFile, Error):
        return [File(file.path, problem="it is a zip that is damaged or too large")]
    moved = [
        File(PurePosixPath(f"{file.path}/{f.path}"), f.content, f.when, f.problem) for f in inner
    ]
    return moved or [File(file.path, problem="it is an empty zip")]


def _too_big(name: PurePosixPath) -> File:
    return File(name, problem=f"it is larger than {MOST_FILE_BYTES // 10**6} MB")


def _is_of(sets: set[str], path: PurePosixPath) -> bool:
    return bool(sets & {*path.parts[1:-1]}) and not any(map(_MOODLE.fullmatch, path.parts))


def _is_litter(path: PurePosixPath) -> bool:
    return any(map(_LITTER.fullmatch, path.parts))
