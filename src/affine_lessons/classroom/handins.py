"""Find whose each file is, in a folder or in a bulk download from Canvas or Moodle.

A zip is read, never unpacked: no name inside it is ever used as a path.
"""

from __future__ import annotations

import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from affine_lessons.classroom.origin import LATE_FOLDER, MOODLE, Origin, origin_of
from affine_lessons.expr import Error

MOST_BYTES = 500 * 10**6  # Of a zip, once unpacked.
MOST_FILES = 10_000
MOST_FILE_BYTES = 50 * 10**6

# What systems and editors leave beside a student's files, and what grading itself does.
_LITTER = re.compile(r"(?i)__MACOSX|__pycache__|desktop\.ini|Thumbs\.db|Icon\r|~\$.*|\.[^.].*")
# Folders by which a teacher sorts a class. They are nobody's name.
_LATE = re.compile(r"(?i)late([-_ ]?(\d+|work|submissions?|hand-?ins))?")
_BATCH = re.compile(r"(?i)(on[-_ ]?time|extensions?|(re)?submi(tted|ssions?)|hand-?ins)[\W\d_]*")
_SECTION = re.compile(r"(?i)section[-_ ]?\w{1,3}")


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    content: bytes = b""
    when: tuple[int, ...] = ()
    problem: str = ""
    origin: Origin = Origin()  # noqa: RUF009


def collect(path: Path, problem_set: str, other_sets: set[str]) -> list[list[File]]:
    """The files of each student."""
    if not path.exists():
        raise Error(f"there is no {path}")
    room = _Room(path.name)
    if path.is_dir():
        inside = [each for each in path.rglob("*") if each.is_symlink() or not each.is_dir()]
        files = [_on_disk(each, path) for each in sorted(inside)]
    elif path.suffix.lower() == ".ipynb":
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
    sets = {problem_set, *other_sets}
    depth = _wrapping(files, sets)
    numbers = [origin.number for file in files if (origin := origin_of(file.path.name)).lms]
    is_from_lms = len({*numbers}) > 1 and 2 * len(numbers) > len(files)
    found: dict[tuple[str, str], list[File]] = {}
    for file in files:
        owner = _owner(file.path, depth, sets, is_from_lms)
        opened = [replace(each, origin=owner) for each in _opened(file, room)]
        found.setdefault((owner.lms or owner.name, owner.number), []).extend(opened)
    hand_ins = list(found.values())
    if any(hand_in[0].origin.lms for hand_in in hand_ins):  # A list of grades is not a student.
        hand_ins = [each for each in hand_ins if each[0].origin.lms or has_notebook(each)]
    if not hand_ins:
        raise Error(f"{path} holds no file for {problem_set}")
    return hand_ins


def has_notebook(files: list[File]) -> bool:
    return any(file.problem or ".ipynb" in file.path.name.lower() for file in files)


def _owner(path: PurePosixPath, depth: int, sets: set[str], is_from_lms: bool) -> Origin:
    """The first `depth` folders hold the whole class."""
    parts = [unicodedata.normalize("NFC", part) for part in path.parts if part not in ("/", "..")]
    *folders, name = parts or [""]
    late = LATE_FOLDER if any(map(_LATE.fullmatch, folders)) else ""
    sections = [each for each in folders[depth:] if _SECTION.fullmatch(each)]
    own = [
        each
        for each in folders[depth:]
        if not (_LATE.fullmatch(each) or _BATCH.fullmatch(each) or each in {*sections, *sets})
    ]
    by_lms = [origin for origin in map(origin_of, parts) if origin.lms == MOODLE]
    if is_from_lms or not own:  # In a folder of their own, a student may name a file anything.
        by_lms += [origin for origin in map(origin_of, [name]) if origin.lms]
    if by_lms:
        return replace(by_lms[0], note=by_lms[0].note or late)
    stem = re.sub(r"(\.ipynb)?(\.\w+)?$", "", name, count=1)
    if student := own[0] if own else _named(stem, sets):
        return Origin(student, "".join(sections[:1]), late)
    return Origin("/".join([*folders[depth:], stem]), "", "its name does not say whose it is")


def _named(stem: str, sets: set[str]) -> str:
    """What is left of `ps1_ada (2)` without the set and the copy's number."""
    rest = re.sub(r" ?\(\d+\)$|-Copy\d+$| copy( \d+)?$", "", stem)
    named = f"({'|'.join(map(re.escape, sets))})"
    rest = re.sub(rf"^{named}(-\d$|[-_ .]+|$)|[-_ .]+{named}(-\d)?$", "", rest, flags=re.IGNORECASE)
    return rest.strip()


def _wrapping(files: list[File], sets: set[str]) -> int:
    """How many folders hold the whole class, as when a folder of hand-ins is zipped."""
    depth = 0
    while True:
        paths = [file.path.parts[depth:] for file in files if not file.problem]
        if len({parts[0] for parts in paths}) != 1 or min(map(len, paths)) < 2:
            return depth
        inner = {parts[1] for parts in paths if parts[2:] or parts[1].endswith((".ipynb", ".zip"))}
        owners = {_named(name.rpartition(".")[0] or name, sets) for name in inner} - {""}
        is_class = len(owners) > 1 or any(origin_of(name).lms for name in inner)
        if origin_of(paths[0][0]).lms == MOODLE or not is_class:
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
        return [replace(file, problem="it is a zip that is damaged or too large")]
    # A student can give any time to what is inside, so that only says which of them is the latest.
    moved = [
        File(PurePosixPath(f"{file.path}/{f.path}"), f.content, file.when + f.when, f.problem)
        for f in inner
    ]
    return moved or [replace(file, problem="it is an empty zip")]


def _too_big(name: PurePosixPath) -> File:
    return File(name, problem=f"it is larger than {MOST_FILE_BYTES // 10**6} MB")


def _is_of(sets: set[str], path: PurePosixPath) -> bool:
    return bool(sets & {*path.parts[1:-1]}) and not any(origin_of(p).lms for p in path.parts)


def _is_litter(path: PurePosixPath) -> bool:
    return any(map(_LITTER.fullmatch, path.parts))
